//! The changes that might remove an obstacle, smallest first. Whether they do is for a run to say.

mod storage;

use serde_json::{Value as Json, json};

use super::object_texts::ObjectTexts;
use crate::api::{DO_NOT_SCHEDULE, Quantity, REQUIRED, SCHEDULE_ANYWAY, Taint, hostname_label};
use crate::base::{Edit, Fix, Span, Sym};
use crate::trace::{Held, Obstacle, Refusal, Storage};
use crate::yaml::{Change, Editor, Path, Value, path, to_yaml};

/// No obstacle has more remedies than this.
const ALTERNATIVES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Pod,
    Node,
    /// The object with its name here.
    Other(Option<Span>),
    /// A document to add, which is the value of the change.
    New,
}

#[derive(Clone)]
struct Remedy {
    label: String,
    target: Target,
    changes: Vec<(Path, Change)>,
}

/// The text that remedies change: mostly a pod or the workload that makes it, and one node.
pub struct Subjects<'a> {
    pub texts: &'a ObjectTexts<'a>,
    pub pod: Option<&'a Editor<'a>>,
    pub node: Option<&'a Editor<'a>>,
}

impl Subjects<'_> {
    /// Each removes everything that keeps the pod off this node.
    pub fn fixes(&self, refusal: &Refusal) -> Vec<Fix> {
        let options: Vec<Vec<Remedy>> = obstacles(refusal)
            .map(|obstacle| self.remedies(obstacle, refusal.node))
            .collect();
        let fix = |rank: usize| {
            let chosen = options.iter().map(|it| it.get(rank).or(it.last()).cloned());
            self.combine(chosen.collect::<Option<_>>()?)
        };
        (0..ALTERNATIVES).filter_map(fix).collect()
    }

    /// For a pod that never reached the queue.
    pub fn release(&self, held: &Held, profile: Sym) -> Option<Fix> {
        self.combine(vec![match held {
            Held::Gated { .. } => self.on_pod(
                "remove the pod's schedulingGates".into(),
                "schedulingGates",
                Change::Remove,
            ),
            Held::OtherScheduler => self.on_pod(
                format!("set the pod's schedulerName to {profile}"),
                "schedulerName",
                Change::Set(json!(profile)),
            ),
            Held::NotSimulated(_) => return None,
        }])
    }

    /// A copy of the refused node, moved to where the pod's volumes are.
    pub fn another_node(
        &self,
        refusal: &Refusal,
        mut name: Sym,
        is_taken: &dyn Fn(Sym) -> bool,
    ) -> Option<Fix> {
        let old = self.node?.root.to_json();
        let mut labels = old["metadata"]["labels"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        let mut moved = Vec::new();
        for obstacle in obstacles(refusal) {
            if let Obstacle::Storage(Storage::Elsewhere(wanted)) = obstacle {
                for &(key, value) in wanted {
                    if key == hostname_label() {
                        name = Some(value).filter(|&host| !is_taken(host))?;
                    }
                    if labels.insert(key.to_string(), json!(value)) != Some(json!(value)) {
                        moved.push(format!(", with {key}={value}"));
                    }
                }
            }
        }
        labels.insert(hostname_label().to_string(), json!(name));
        let room = old["status"]
            .get("allocatable")
            .or(old["status"].get("capacity"))?;
        let metadata = json!({"name": name, "labels": labels});
        let mut node = json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata});
        if let Some(taints) = old["spec"].get("taints") {
            node["spec"] = json!({"taints": taints});
        }
        node["status"] = json!({"allocatable": room});
        Some(Fix {
            label: format!("Add an empty node like {}{}", refusal.node, moved.concat()),
            edits: vec![Edit::AddDocuments {
                text: to_yaml(&node),
            }],
        })
    }

    fn combine(&self, mut remedies: Vec<Remedy>) -> Option<Fix> {
        let mut seen = Vec::new();
        remedies.retain(|remedy| {
            let is_new = !seen.contains(&remedy.label);
            seen.push(remedy.label.clone());
            is_new
        });
        let mut changes: Vec<(Target, Path, Change)> = Vec::new();
        for remedy in &remedies {
            for (path, change) in remedy.changes.iter().cloned() {
                let earlier = changes
                    .iter_mut()
                    .find(|it| it.0 == remedy.target && it.1 == path);
                match (earlier, change) {
                    (Some((_, _, Change::Append(items))), Change::Append(more)) => {
                        items.extend(more)
                    }
                    (_, change) => changes.push((remedy.target, path, change)),
                }
            }
        }
        let edits = changes.iter().map(|(target, path, change)| match target {
            Target::Pod => self.pod?.edit(path, change),
            Target::Node => self.node?.edit(path, change),
            Target::Other(span) => self.texts.object((*span)?)?.edit(path, change),
            Target::New => match change {
                Change::Set(document) => Some(Edit::AddDocuments {
                    text: to_yaml(document),
                }),
                _ => None,
            },
        });
        let labels: Vec<_> = remedies
            .iter()
            .map(|remedy| remedy.label.as_str())
            .collect();
        let mut label = labels.join(", and ");
        label.get_mut(..1)?.make_ascii_uppercase();
        let edits = edits.collect::<Option<_>>()?;
        Some(Fix { label, edits })
    }

    fn remedies(&self, obstacle: &Obstacle, node: Sym) -> Vec<Remedy> {
        let drop_required = |what: &str, field: &str| {
            let label = format!("drop the pod's required {what}");
            vec![self.on_pod(
                label,
                &format!("affinity.{field}.{REQUIRED}"),
                Change::Remove,
            )]
        };
        match *obstacle {
            Obstacle::Cordon => {
                let mut remedy = on_node(
                    format!("uncordon {node}"),
                    path("spec.unschedulable"),
                    Change::Set(json!(false)),
                );
                let taint = self.taint_path(&Taint::unschedulable());
                remedy
                    .changes
                    .extend(taint.map(|path| (path, Change::Remove)));
                vec![remedy]
            }
            // It is the cordon's own taint, which goes with the cordon.
            Obstacle::Taint(ref taint) if *taint == Taint::unschedulable() => {
                self.remedies(&Obstacle::Cordon, node)
            }
            Obstacle::Taint(ref taint) => {
                let toleration = match taint.value.as_str() {
                    "" => json!({"key": taint.key, "operator": "Exists", "effect": taint.effect}),
                    value => json!({"key": taint.key, "value": value, "effect": taint.effect}),
                };
                let tolerate = self.on_pod(
                    format!("tolerate {taint}"),
                    "tolerations",
                    Change::Append(vec![toleration]),
                );
                let untaint = |path| {
                    on_node(
                        format!("remove the taint {taint} from {node}"),
                        path,
                        Change::Remove,
                    )
                };
                [tolerate]
                    .into_iter()
                    .chain(self.taint_path(taint).map(untaint))
                    .collect()
            }
            Obstacle::Shortage {
                resource,
                missing,
                allocatable,
            } => {
                let enough = quantity(resource, allocatable.saturating_add(missing), true);
                let has_allocatable = self
                    .node
                    .is_some_and(|it| it.at(&path("status.allocatable")).is_some());
                let field = if has_allocatable {
                    "status.allocatable"
                } else {
                    "status.capacity"
                };
                let grow = on_node(
                    format!("give {node} {enough} {resource}"),
                    under(path(field), resource),
                    Change::Set(json!(enough)),
                );
                self.smaller_request(resource, missing)
                    .into_iter()
                    .chain([grow])
                    .collect()
            }
            Obstacle::NodeSelector { key, value } => vec![
                Remedy {
                    label: format!("drop {key} from the pod's nodeSelector"),
                    target: Target::Pod,
                    changes: vec![(under(self.in_spec("nodeSelector"), key), Change::Remove)],
                },
                on_node(
                    format!("label {node} {key}={value}"),
                    under(path("metadata.labels"), key),
                    Change::Set(json!(value)),
                ),
            ],
            Obstacle::NodeAffinity => drop_required("node affinity", "nodeAffinity"),
            Obstacle::PodAffinity => drop_required("pod affinity", "podAffinity"),
            Obstacle::PodAntiAffinity => drop_required("pod anti-affinity", "podAntiAffinity"),
            Obstacle::HostPort(port) => self.without_host_port(port).into_iter().collect(),
            Obstacle::Spread { key, skew } => self.looser_spread(key, skew),
            Obstacle::Storage(ref storage) => self.storage_remedies(storage, node),
        }
    }

    /// Takes the shortage out of the container that asks for most.
    fn smaller_request(&self, resource: Sym, missing: i64) -> Option<Remedy> {
        let amount = |container: &Value, field: &str| {
            let written = container
                .get("resources")?
                .get(field)?
                .get(&resource)?
                .to_json();
            let text = written
                .as_str()
                .map_or_else(|| written.to_string(), str::to_owned);
            let quantity: Quantity = text.parse().ok()?;
            Some(if resource == "cpu" {
                quantity.milli_value()
            } else {
                quantity.value()
            })
        };
        let request =
            |container| amount(container, "requests").or_else(|| amount(container, "limits"));
        let (place, container) = self
            .containers()
            .max_by_key(|(_, container)| request(container))?;
        let left = request(container)?
            .checked_sub(missing)
            .filter(|&left| left > 0)?;
        let smaller = quantity(resource, left, false);
        // Other resources cannot be overcommitted, so their limit must equal the request.
        let is_native = ["cpu", "memory", "ephemeral-storage"].contains(&resource.as_str());
        let fields = if is_native {
            &["requests"][..]
        } else {
            &["requests", "limits"]
        };
        let fields = fields
            .iter()
            .filter(|field| is_native || amount(container, field).is_some());
        let change = |field| {
            let path = under(
                self.in_spec(&format!("{place}.resources.{field}")),
                resource,
            );
            (path, Change::Set(json!(smaller)))
        };
        Some(Remedy {
            label: format!(
                "lower the {resource} request of container {} to {smaller}",
                container.text_at("name")?
            ),
            target: Target::Pod,
            changes: fields.map(change).collect(),
        })
    }

    fn without_host_port(&self, port: i32) -> Option<Remedy> {
        self.containers().find_map(|(place, container)| {
            let is_it = |it: &Value| it.get("hostPort").is_some_and(|it| it.to_json() == port);
            let index = container.get("ports")?.items().iter().position(is_it)?;
            let field = format!("{place}.ports.{index}.hostPort");
            Some(self.on_pod(format!("drop hostPort {port}"), &field, Change::Remove))
        })
    }

    fn looser_spread(&self, key: Sym, skew: Option<i32>) -> Vec<Remedy> {
        let is_it = |rule: &Value| {
            rule.text_at("topologyKey") == Some(&key)
                && rule.text_at("whenUnsatisfiable") == Some(DO_NOT_SCHEDULE)
        };
        let Some(index) = self
            .pod_items("topologySpreadConstraints")
            .iter()
            .position(is_it)
        else {
            return Vec::new();
        };
        let set = |(field, value): (&str, Json)| {
            let shown = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            let label = format!("set {field}: {shown} on the spread over {key}");
            self.on_pod(
                label,
                &format!("topologySpreadConstraints.{index}.{field}"),
                Change::Set(value),
            )
        };
        let skewed = skew.map(|skew| {
            [
                ("nodeTaintsPolicy", json!("Honor")),
                ("maxSkew", json!(skew)),
            ]
        });
        let settings = skewed.into_iter().flatten();
        settings
            .chain([("whenUnsatisfiable", json!(SCHEDULE_ANYWAY))])
            .map(set)
            .collect()
    }

    fn taint_path(&self, taint: &Taint) -> Option<Path> {
        let is_it = |it: &Value| {
            it.text_at("key") == Some(&taint.key)
                && it.get("effect").map(Value::to_json) == Some(json!(taint.effect))
        };
        let index = self
            .node?
            .items(&path("spec.taints"))
            .iter()
            .position(is_it)?;
        Some(path(&format!("spec.taints.{index}")))
    }

    /// Each with its path from the pod's spec.
    fn containers(&self) -> impl Iterator<Item = (String, &Value<'_>)> {
        ["initContainers", "containers"]
            .into_iter()
            .flat_map(|list| {
                let containers = self.pod_items(list).iter().enumerate();
                containers.map(move |(index, container)| (format!("{list}.{index}"), container))
            })
    }

    fn pod_items(&self, field: &str) -> &[Value<'_>] {
        self.pod.map_or(&[], |pod| pod.items(&self.in_spec(field)))
    }

    fn in_spec(&self, field: &str) -> Path {
        let is_written = |spec: &&str| self.pod.is_some_and(|pod| pod.at(&path(spec)).is_some());
        let templates = ["spec.template.spec", "spec.jobTemplate.spec.template.spec"];
        path(&format!(
            "{}.{field}",
            templates.into_iter().find(is_written).unwrap_or("spec")
        ))
    }

    fn on_pod(&self, label: String, field: &str, change: Change) -> Remedy {
        Remedy {
            label,
            target: Target::Pod,
            changes: vec![(self.in_spec(field), change)],
        }
    }
}

fn obstacles(refusal: &Refusal) -> impl Iterator<Item = &Obstacle> {
    let findings = refusal.objections.iter().flat_map(|it| &it.findings);
    findings.filter_map(|finding| finding.obstacle.as_deref())
}

fn on_node(label: String, path: Path, change: Change) -> Remedy {
    Remedy {
        label,
        target: Target::Node,
        changes: vec![(path, change)],
    }
}

/// For a key that may have dots in it.
fn under(mut path: Path, key: Sym) -> Path {
    path.push(key.to_string());
    path
}

/// Bytes are rounded to whole Mi, in the direction that keeps the pod fitting.
fn quantity(resource: Sym, amount: i64, round_up: bool) -> String {
    const MI: i64 = 1 << 20;
    match resource.as_str() {
        "cpu" if amount % 1000 == 0 => (amount / 1000).to_string(),
        "cpu" => format!("{amount}m"),
        "memory" | "ephemeral-storage" if amount > MI => {
            let rounded = amount.saturating_add(if round_up { MI - 1 } else { 0 }) / MI * MI;
            Quantity::from_value(rounded).to_string()
        }
        _ => amount.to_string(),
    }
}

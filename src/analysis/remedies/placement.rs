//! The remedies for labels, taints, ports, affinity and spreading.

use rustc_hash::FxBuildHasher;
use serde_json::{Value as Json, json};

use super::subject::under;
use super::{Disturbance, Remedy, Subject};
use crate::analysis::triage::diagnosis::partners;
use crate::analysis::writes::Write;
use crate::api::{DO_NOT_SCHEDULE, Object, PREFERRED, REQUIRED, SCHEDULE_ANYWAY, Taint};
use crate::base::{Sym, listed, nearest, sym};
use crate::trace::Obstacle;
use crate::yaml::{Change, Path, path};

/// More partners than this are no slip that a restart mends.
const MAX_RESTARTED: usize = 3;

impl Subject<'_> {
    /// Mends every label that the pod asks for and no node has, if each is a near miss of one.
    pub(super) fn corrections(&self) -> Option<Remedy> {
        let mut all = Vec::new();
        for (key, value) in self.spec["nodeSelector"].as_object().into_iter().flatten() {
            if let Some((meant_key, meant)) = self.meant_label(key, value.as_str()?) {
                let mut selector = self.spec["nodeSelector"].clone();
                selector.as_object_mut()?.shift_remove(key);
                selector[meant_key] = json!(meant);
                let change = match meant_key == key {
                    true => (under("nodeSelector", key), Change::Set(json!(meant))),
                    false => (path("nodeSelector"), Change::Set(selector)),
                };
                let label = format!("select {meant_key}={meant}");
                all.push(self.on_pod(label, Disturbance::CORRECTION, vec![change]));
            }
        }
        let terms = &self.spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"];
        for (number, term) in terms.as_array().into_iter().flatten().enumerate() {
            let rules = term["matchExpressions"].as_array().into_iter().flatten();
            for (index, rule) in rules.enumerate().filter(|it| it.1["operator"] == "In") {
                let (mut new, key) = (rule.clone(), rule["key"].as_str()?);
                for (place, value) in rule["values"].as_array()?.iter().enumerate() {
                    if let Some((key, value)) = self.meant_label(key, value.as_str()?) {
                        (new["key"], new["values"][place]) = (json!(key), json!(value));
                    }
                }
                if new != *rule {
                    let values = listed(new["values"].as_array()?.iter().filter_map(Json::as_str));
                    let label = format!("require {} in {values}", new["key"].as_str()?);
                    let field = format!(
                        "affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms.{number}.matchExpressions.{index}"
                    );
                    all.push(self.set(label, Disturbance::CORRECTION, &field, new));
                }
            }
        }
        all.into_iter().reduce(Remedy::and)
    }

    /// `None` if a node has this label, or one like it cannot be told.
    fn meant_label(&self, key: &str, value: &str) -> Option<(&'static str, &'static str)> {
        let labels = || {
            self.cluster
                .nodes()
                .flat_map(|it| it.node.metadata.labels.iter())
        };
        let keys = indexmap::IndexSet::<_, FxBuildHasher>::from_iter(labels().map(|it| it.0));
        let meant_key = nearest(key, keys.iter().map(Sym::as_str))?;
        let values = indexmap::IndexSet::<_>::from_iter(
            labels()
                .filter(|it| it.0 == meant_key)
                .map(|it| it.1.as_str()),
        );
        let meant = values.get(value).copied().or_else(|| {
            // Names such as zone-a and zone-b are near each other, and mean different things.
            let mut near = values
                .iter()
                .filter(|it| it.len() > 2 && nearest(value, [**it]).is_some());
            near.next().filter(|_| near.next().is_none()).copied()
        })?;
        ((meant_key, meant) != (key, value)).then_some((meant_key, meant))
    }

    pub(super) fn placement_remedies(&self, obstacle: &Obstacle, node: Sym) -> Vec<Remedy> {
        match *obstacle {
            Obstacle::Taint(ref taint) if *taint != Taint::unschedulable() => {
                self.taint_remedies(taint, node)
            }
            // The cordon's own taint goes with it.
            Obstacle::Cordon | Obstacle::Taint(_) => {
                let mut changes = vec![(path("spec.unschedulable"), Change::Set(json!(false)))];
                changes.extend(self.untaint(node, Taint::unschedulable().key));
                self.on_node(
                    format!("uncordon {node}"),
                    Disturbance::MODEST,
                    node,
                    changes,
                )
            }
            Obstacle::NodeSelector { key, value } => {
                let label = format!("drop {key} from the nodeSelector");
                let removal = vec![(under("nodeSelector", &key), Change::Remove)];
                let drop = self.on_pod(label, Disturbance::DROPPED_RULE, removal);
                let change = (under("metadata.labels", &key), Change::Set(json!(value)));
                let label = format!("label {node} {key}={value}");
                [
                    vec![drop],
                    self.on_node(label, Disturbance::SHARED_NODE, node, vec![change]),
                ]
                .concat()
            }
            // A DaemonSet's pod has an affinity that its template lacks, and so gets none.
            Obstacle::NodeAffinity => Vec::from_iter(self.prefer("nodeAffinity", "node affinity")),
            Obstacle::PodAffinity => {
                let prefer = self.prefer("podAffinity", "pod affinity");
                self.restart_partners().into_iter().chain(prefer).collect()
            }
            Obstacle::PodAntiAffinity => {
                Vec::from_iter(self.prefer("podAntiAffinity", "anti-affinity"))
            }
            Obstacle::HostPort(port) => Vec::from_iter(self.without_host_port(port)),
            Obstacle::Spread { key, skew } => self.looser_spread(key, skew),
            Obstacle::Shortage { .. } | Obstacle::Storage(_) => Vec::new(),
        }
    }

    fn taint_remedies(&self, taint: &Taint, node: Sym) -> Vec<Remedy> {
        let untaint = Vec::from_iter(self.untaint(node, taint.key));
        // A pod that tolerated a sick node would not run there.
        if taint.key.starts_with("node.kubernetes.io/") {
            let label = format!("mend {node}, so that it loses the taint {}", taint.key);
            return self.on_node(label, Disturbance::DROPPED_RULE, node, untaint);
        }
        let guards_system =
            taint.key.starts_with("node-role.kubernetes.io/") || taint.key == "CriticalAddonsOnly";
        let (mild, harsh) = match guards_system {
            true => (Disturbance::DRASTIC, Disturbance::DRASTIC),
            false => (Disturbance::SETTING, Disturbance::SHARED_NODE),
        };
        let toleration = match taint.value.as_str() {
            "" => json!({"key": taint.key, "operator": "Exists", "effect": taint.effect}),
            value => json!({"key": taint.key, "value": value, "effect": taint.effect}),
        };
        let change = (path("tolerations"), Change::Append(vec![toleration]));
        let tolerate = self.on_pod(format!("tolerate {taint}"), mild, vec![change]);
        let label = format!("remove the taint {} from {node}", taint.key);
        [vec![tolerate], self.on_node(label, harsh, node, untaint)].concat()
    }

    fn untaint(&self, node: Sym, key: Sym) -> Option<(Path, Change)> {
        let taints = &self.cluster.node_named(node)?.node.spec.taints;
        let others: Vec<_> = taints.iter().filter(|it| it.key != key).collect();
        let change = match others.is_empty() {
            true => Change::Remove,
            false => Change::Set(json!(others)),
        };
        (others.len() < taints.len()).then(|| (path("spec.taints"), change))
    }

    fn on_node(
        &self,
        label: String,
        disturbance: Disturbance,
        node: Sym,
        changes: Vec<(Path, Change)>,
    ) -> Vec<Remedy> {
        let node = self
            .cluster
            .node_named(node)
            .map(|it| Object::Node(it.node.clone()));
        Vec::from_iter(
            node.map(|it| Remedy::new(label, disturbance, vec![Write::Change(it, changes)])),
        )
    }

    fn prefer(&self, field: &str, words: &str) -> Option<Remedy> {
        let old = &self.spec["affinity"][field];
        let (required, key) = match field {
            "nodeAffinity" => (&old[REQUIRED]["nodeSelectorTerms"], "preference"),
            _ => (&old[REQUIRED], "podAffinityTerm"),
        };
        let softened = required
            .as_array()?
            .iter()
            .map(|term| json!({"weight": 100, key: term}));
        let preferred: Json = old[PREFERRED]
            .as_array()
            .into_iter()
            .flatten()
            .cloned()
            .chain(softened)
            .collect();
        let label = format!("make its {words} preferred, not required");
        Some(self.set(
            label,
            Disturbance::WEAKER_RULE,
            &format!("affinity.{field}"),
            json!({PREFERRED: preferred}),
        ))
    }

    /// Made anew, they may follow the pod.
    fn restart_partners(&self) -> Option<Remedy> {
        let partners = partners(self.pod, self.cluster);
        let come_back = partners
            .iter()
            .all(|it| it.pod.metadata.controller().is_some());
        let label = format!(
            "delete {}, to be placed again",
            listed(partners.iter().map(|it| it.name))
        );
        let writes = partners
            .iter()
            .map(|it| Write::Delete(Object::Pod(it.pod.clone())));
        (come_back && (1..=MAX_RESTARTED).contains(&partners.len()))
            .then(|| Remedy::new(label, Disturbance::MODEST, writes.collect()))
    }

    fn without_host_port(&self, port: i32) -> Option<Remedy> {
        self.containers().find_map(|(place, container)| {
            let ports = container["ports"].as_array()?;
            let index = ports.iter().position(|it| it["hostPort"] == port)?;
            // A patch cannot tell apart two ports with one number.
            let twins = ports
                .iter()
                .filter(|it| it["containerPort"] == ports[index]["containerPort"]);
            (twins.count() == 1).then_some(())?;
            let change = (
                path(&format!("{place}.ports.{index}.hostPort")),
                Change::Remove,
            );
            Some(self.on_pod(
                format!("drop hostPort {port}"),
                Disturbance::DRASTIC,
                vec![change],
            ))
        })
    }

    fn looser_spread(&self, key: Sym, skew: Option<i32>) -> Vec<Remedy> {
        let is_it = |it: &Json| {
            it["topologyKey"] == key.as_str() && it["whenUnsatisfiable"] == DO_NOT_SCHEDULE
        };
        let Some(index) = self
            .items("topologySpreadConstraints")
            .iter()
            .position(is_it)
        else {
            return Vec::new();
        };
        let set = |(field, value, disturbance): (&str, Json, _)| {
            let shown = value.as_str().map_or_else(|| sym(&value.to_string()), sym);
            let label = format!("set {field}: {shown} on the spread over {key}");
            self.set(
                label,
                disturbance,
                &format!("topologySpreadConstraints.{index}.{field}"),
                value,
            )
        };
        let skewed = skew.map(|skew| {
            let with_all = skew as usize + self.standing.pending.len() - 1;
            [
                ("nodeTaintsPolicy", json!("Honor"), Disturbance::SETTING),
                ("maxSkew", json!(with_all), Disturbance::WEAKER_RULE),
            ]
        });
        let anyway = (
            "whenUnsatisfiable",
            json!(SCHEDULE_ANYWAY),
            Disturbance::WEAKER_RULE,
        );
        // The API server allows one soft constraint on a key.
        let on_key = self
            .items("topologySpreadConstraints")
            .iter()
            .filter(|it| it["topologyKey"] == key.as_str());
        let anyway = (on_key.count() == 1).then_some(anyway);
        skewed
            .into_iter()
            .flatten()
            .chain(anyway)
            .map(set)
            .collect()
    }
}

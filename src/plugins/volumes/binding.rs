//! VolumeBinding: rejects a node that cannot reach the pod's bound volumes, or where its unbound
//! claims can be neither matched nor provisioned. It then reserves the chosen volumes, and holds
//! the binding until the volume controller has bound them. Upstream: `plugins/volumebinding`.

use std::rc::Rc;

use super::binding_findings::{of_claim, of_unbound};
use super::capacity_score::{self, Usage, has_existing_volume};
use super::claims::{Claim, claim, class_of, not_owner, unresolvable, waits_for_consumer};
use super::matching::{Assignment, Shortfall, Unbound, assign, reaches};
use crate::api::{
    Object, ObjectReference, Operator, PersistentVolume, Volume, hostname_label,
    selected_node_annotation,
};
use crate::base::{Order, SimTime};
use crate::config::{UtilizationShapePoint, VolumeBindingArgs};
use crate::plugins::prelude::*;
use crate::plugins::shape::{check_shape, scaled};

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "VolumeBinding",
        "Finds or provisions volumes for the pod's claims, and rejects nodes that cannot reach \
         them.",
        &[
            Point::PreFilter,
            Point::Filter,
            Point::Score,
            Point::Reserve,
            Point::PreBind,
        ],
        |args| Ok(VolumeBinding::new(&args)),
    )
    .in_tree_args::<VolumeBindingArgs>(release)
    .also_at(
        Point::PreScore,
        release.has(Behaviour::VolumeBindingPreScore),
    );
    Some(descriptor)
}

impl InTreeArgs for VolumeBindingArgs {
    fn defaulted(mut self, release: Release) -> Args {
        if release.has(Behaviour::VolumeCapacityScoring)
            && self.shape.as_ref().is_none_or(Vec::is_empty)
        {
            let points = match release.has(Behaviour::StorageCapacityScoringGate) {
                true => [(0, 10), (100, 0)],
                false => [(0, 0), (100, 10)],
            };
            let point = |(utilization, score)| UtilizationShapePoint { utilization, score };
            self.shape = Some(points.map(point).into());
        }
        Args::VolumeBinding(self)
    }

    fn problems(&self, release: Release) -> Vec<FieldError> {
        let mut errors = Vec::new();
        if self.bind_timeout_seconds < 0 {
            errors.push(FieldError::invalid(
                "bindTimeoutSeconds",
                self.bind_timeout_seconds,
                "invalid BindTimeoutSeconds, should not be a negative value",
            ));
        }
        if release.has(Behaviour::VolumeCapacityScoring) {
            check_shape(
                "shape",
                self.shape.as_deref().unwrap_or_default(),
                release,
                &mut errors,
            );
        } else if let Some(shape) = &self.shape {
            let points: Vec<_> = shape
            .iter()
            .map(
                |point| serde_json::json!({"Utilization": point.utilization, "Score": point.score}),
            )
            .collect();
            errors.push(FieldError::invalid(
                "shape",
                points,
                format!(
                    "unexpected field `shape`, remove it or turn on the feature gate {}",
                    if release.has(Behaviour::StorageCapacityScoringGate) {
                        "StorageCapacityScoring"
                    } else {
                        "VolumeCapacityPriority"
                    }
                ),
            ));
        }
        errors
    }
}

const fn reasons(conflict: &'static str) -> [&'static str; 4] {
    [
        conflict,
        "node(s) didn't find available persistent volumes to bind",
        "node(s) did not have enough free storage",
        "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)",
    ]
}

const REASONS: [&str; 4] = reasons("node(s) didn't match PersistentVolume's node affinity");
const OLDER_REASONS: [&str; 4] = reasons("node(s) had volume node affinity conflict");

pub struct VolumeBinding {
    timeout: SimTime,
    /// Only the feature gate for scoring allows one.
    shape: Option<Vec<(i64, i64)>>,
}

#[derive(Default)]
pub struct State {
    claims: Option<Claims>,
    /// `None` until Reserve has run.
    reserved: Option<Vec<Assignment>>,
    deadline: Option<SimTime>,
}

#[derive(Default)]
struct Claims {
    /// The volume of each bound claim, if it exists.
    bound: Vec<Option<Rc<PersistentVolume>>>,
    unbound: Vec<Unbound>,
}

impl State {
    fn claims(&self) -> Result<&Claims, Failure> {
        self.claims
            .as_ref()
            .ok_or_else(|| Failure::error("not found"))
    }

    fn assignments(&self, cx: &Cx, node: &NodeInfo) -> Result<Vec<Assignment>, Failure> {
        Ok(assign(cx, &self.claims()?.unbound, &node.node).unwrap_or_default())
    }

    fn usages(&self, cx: &Cx, node: &NodeInfo) -> Result<Vec<Usage>, Failure> {
        Ok(capacity_score::usages(
            cx,
            &self.assignments(cx, node)?,
            &node.node,
        ))
    }
}

impl VolumeBinding {
    pub fn new(args: &VolumeBindingArgs) -> Self {
        Self {
            timeout: SimTime::from_seconds(args.bind_timeout_seconds as u64),
            shape: args.shape.as_deref().map(scaled),
        }
    }
}

pub fn usable_claim<'a>(cx: &Cx<'a>, volume: &Volume, name: Sym) -> Result<&'a Claim, Failure> {
    let quoted = format!("persistentvolumeclaim {:?}", name.as_str());
    let found = claim(cx, name).map_err(|missing| match volume.ephemeral {
        Some(_) => unresolvable(format!(
            "waiting for ephemeral volume controller to create the {quoted}"
        )),
        None => missing,
    })?;
    if found.status.phase == "Lost" {
        Err(unresolvable(format!(
            "{quoted} bound to non-existent persistentvolume {:?}",
            found.spec.volume_name.as_str()
        )))
    } else if found.metadata.is_terminating() {
        Err(unresolvable(format!("{quoted} is being deleted")))
    } else if volume.ephemeral.is_some() && !found.is_owned_by(cx.pod()) {
        Err(unresolvable(not_owner(cx, found)))
    } else {
        Ok(found)
    }
}

/// The hostnames that all of the volumes are pinned to, if any is pinned.
fn pinned_hosts(volumes: &[Option<Rc<PersistentVolume>>]) -> Option<Vec<Sym>> {
    let hosts = |volume: &Rc<PersistentVolume>| {
        let terms = volume
            .spec
            .node_affinity
            .required
            .iter()
            .flat_map(|selector| selector.terms());
        let rules = terms
            .flat_map(|term| &term.match_expressions)
            .filter(|rule| rule.key == hostname_label() && rule.operator == Operator::In);
        Some(
            rules
                .flat_map(|rule| rule.values().iter().copied())
                .collect::<Vec<_>>(),
        )
        .filter(|hosts| !hosts.is_empty())
    };
    volumes
        .iter()
        .flatten()
        .filter_map(hosts)
        .reduce(|all, next| all.into_iter().filter(|host| next.contains(host)).collect())
}

impl Plugin for VolumeBinding {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        let named = cx
            .pod()
            .spec
            .volumes
            .iter()
            .filter_map(|volume| Some((volume, volume.claim_name(cx.pod())?)));
        let all = named
            .map(|(volume, name)| usable_claim(cx, volume, name))
            .collect::<Result<Vec<_>, _>>()?;
        let mut claims = Claims::default();
        for &claim in &all {
            if claim.is_bound() {
                claims.bound.push(
                    cx.cluster
                        .store
                        .volumes
                        .named(claim.spec.volume_name)
                        .cloned(),
                );
            } else if claim.spec.volume_name.is_empty()
                && class_of(cx, claim).is_some_and(|class| waits_for_consumer(class))
            {
                claims.unbound.push(Unbound::new(cx, claim));
            } else {
                return Err(Failure::unresolvable(
                    "pod has unbound immediate PersistentVolumeClaims",
                ));
            }
        }
        claims.unbound.order_by_key(|unbound| unbound.claim.size());
        let hosts = pinned_hosts(&claims.bound).filter(|_| cx.has(Behaviour::LocalVolumesNarrow));
        state.claims = Some(claims);
        Ok(hosts.map_or(Prepared::skip_if(all.is_empty(), cx), Prepared::Only))
    }

    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        let (claims, node) = (state.claims()?, &node.info.node);
        let bound = claims.bound.iter().find_map(|volume| match volume {
            Some(volume) => (!reaches(volume, node)).then_some(0b0001),
            None => Some(0b1000),
        });
        let unbound = match assign(cx, &claims.unbound, node) {
            Ok(_) => 0,
            Err(Shortfall::NoVolume) => 0b0010,
            Err(Shortfall::NoCapacity) => 0b0100,
        };
        let texts = if cx.has(Behaviour::VolumeAffinityReworded) {
            &REASONS
        } else {
            &OLDER_REASONS
        };
        match bound.unwrap_or(0) | unbound {
            0 => Ok(()),
            bits => Err(Failure::Rejected(Rejection {
                reason: Reason::Flags(texts, bits),
                unresolvable: true,
            })),
        }
    }

    fn pre_score(
        &self,
        cx: &Cx,
        state: &mut State,
        nodes: &[&NodeInfo],
    ) -> Result<Prepared, Failure> {
        if self.shape.is_none() {
            return Ok(Prepared::Skip);
        }
        state.claims()?;
        let has_volume = |node: &&NodeInfo| {
            state
                .assignments(cx, node)
                .is_ok_and(|it| has_existing_volume(&it))
        };
        let scores = cx.has(Behaviour::StorageCapacityScoringGate) || nodes.iter().any(has_volume);
        Ok(Prepared::skip_if(!scores, cx))
    }

    fn score(&self, cx: &Cx, state: &State, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        if let Some(shape) = &self.shape {
            for (node, score) in nodes.iter().zip(scores) {
                *score = capacity_score::score(&state.usages(cx, node)?, shape);
            }
        }
        Ok(())
    }

    fn reserve(
        &self,
        cx: &Cx,
        state: &mut State,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Verdict {
        let assignments = state.assignments(cx, node)?;
        for (claim, volume) in &*state.reserved.insert(assignments) {
            effects.push(Effect::Assume(match volume.clone() {
                Some(mut volume) => {
                    let (namespace, name) = claim.metadata.key();
                    Rc::make_mut(&mut volume).spec.claim_ref = Some(ObjectReference {
                        namespace,
                        name,
                        uid: claim.metadata.uid.clone(),
                    });
                    Object::PersistentVolume(volume)
                }
                None => {
                    let mut claim = claim.clone();
                    Rc::make_mut(&mut claim)
                        .metadata
                        .annotations
                        .insert(selected_node_annotation(), node.name().to_string());
                    Object::PersistentVolumeClaim(claim)
                }
            }));
        }
        Ok(())
    }

    /// Once PreBind has written to the API server, there is nothing to take back.
    fn unreserve(&self, _: &Cx, state: &mut State, effects: &mut Effects) {
        let assumed = state
            .reserved
            .take()
            .into_iter()
            .flatten()
            .filter(|_| state.deadline.is_none());
        effects.extend(assumed.map(|(claim, volume)| {
            Effect::Assume(volume.map_or(
                Object::PersistentVolumeClaim(claim),
                Object::PersistentVolume,
            ))
        }));
    }

    fn pre_bind(
        &self,
        cx: &Cx,
        state: &mut State,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<PreBind, Failure> {
        let claims = state.claims()?;
        if state.reserved.is_none() {
            if claims.bound.is_empty() && claims.unbound.is_empty() {
                return Err(Failure::error(&format!(
                    "no pod volume found for node {:?}",
                    node.name().as_str()
                )));
            }
            state.reserved = assign(cx, &claims.unbound, &node.node).ok();
        }
        let deadline = *state.deadline.get_or_insert_with(|| {
            effects.extend(state.reserved.iter().flatten().map(|(claim, volume)| {
                Effect::BindClaim {
                    claim: claim.metadata.key(),
                    volume: volume.as_ref().map(|volume| volume.metadata.name),
                    node: node.name(),
                }
            }));
            cx.now + self.timeout
        });
        let mut done = true;
        for (reserved, _) in state.reserved.iter().flatten() {
            let failed = |failure: Failure| {
                Failure::error(&format!(
                    "binding volumes: failed to check binding: {}",
                    failure.message(cx.info)
                ))
            };
            done &= claim(cx, reserved.metadata.name)
                .map_err(failed)?
                .is_bound();
        }
        match done {
            true => Ok(PreBind::Done),
            false if cx.now >= deadline => {
                Err(Failure::error("binding volumes: context deadline exceeded"))
            }
            false => Ok(PreBind::Poll),
        }
    }

    fn explain_rejection(&self, cx: &Cx, state: &State, node: &NodeView) -> Vec<Finding> {
        let (volumes, node) = (cx.pod().spec.volumes.iter(), &node.info.node);
        let mut findings: Vec<_> = volumes.filter_map(|it| of_claim(cx, it, node)).collect();
        if let Some(claims) = &state.claims {
            findings.extend(of_unbound(cx, &claims.unbound, node));
        }
        findings
    }

    fn explain_score(&self, cx: &Cx, state: &State, scored: &ScoredNode) -> Vec<String> {
        match (&self.shape, state.usages(cx, scored.node)) {
            (Some(shape), Ok(usages)) => capacity_score::explain(&usages, shape),
            _ => vec![
                "scoring by volume capacity is behind a feature gate that is off, so 0".to_owned(),
            ],
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["VolumeBinding"]);
        let on_a = "nodeAffinity: {required: {nodeSelectorTerms:
            [{matchExpressions: [{key: disk, operator: Exists}]}]}}";
        let cluster = |storage: String| {
            [
                node("a", "disk: ssd", ""),
                plain_node("b"),
                storage,
                mounting("p", "data", ""),
            ]
        };
        table.nodes(
            "a node must reach a bound volume",
            &cluster(bound_claim("data", "ReadWriteOnce", "", on_a)),
            &[
                "a: fits",
                "b: node(s) didn't match PersistentVolume's node affinity (unresolvable)",
            ],
        );
        let class =
            "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer";
        let wanted = "storageClassName: local, accessModes: [ReadWriteOnce]";
        let volume = format!("spec: {{{wanted}, capacity: {{storage: 1Gi}}, {on_a}}}");
        let claim = format!("spec: {{{wanted}, resources: {{requests: {{storage: 1Gi}}}}}}");
        let unbound = [
            object("StorageClass", "local", "", class),
            object("PersistentVolume", "free", "", &volume),
            object("PersistentVolumeClaim", "data", "", &claim),
        ];
        table.nodes(
            "an unbound claim needs a free volume that the node reaches",
            &cluster(unbound.join("\n---\n")),
            &[
                "a: fits",
                "b: node(s) didn't find available persistent volumes to bind (unresolvable)",
            ],
        );
        table.pods(
            "a claim must exist",
            &[plain_node("a"), mounting("p", "data", "")],
            &["p: 0/1 nodes are available: persistentvolumeclaim \"data\" not found."],
        );
        table.with_args("bindTimeoutSeconds: -1").refuses(
            "a timeout cannot be negative",
            "should not be a negative value",
        );
    }
}

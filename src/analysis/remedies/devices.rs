//! The remedies for device claims: each edit of a claim after which the allocator finds devices.

use std::rc::Rc;

use serde_json::json;

use super::{Disturbance, Remedy, Subject};
use crate::analysis::devices::aimed_nodes;
use crate::analysis::triage::diagnosis::Diagnosis;
use crate::analysis::writes::{Write, changed};
use crate::api::{ExactDeviceRequest, Kind, Object, POD_CLAIM_NAME, ResourceClaim};
use crate::base::{Sym, counted, nearest};
use crate::cluster::NodeInfo;
use crate::devices::{Allocator, Selectors, pod_claims};
use crate::yaml::{Change, path};

/// An edit is tried on this many of the nearest misses.
const MAX_NODES: usize = 20;
/// No claim can have more.
const MAX_COUNT: u64 = 32;

struct ClaimEdit {
    label: String,
    disturbance: Disturbance,
    /// From the claim's `spec.devices`.
    field: String,
    change: Change,
}

impl Subject<'_> {
    pub(super) fn device_remedies(&self, diagnoses: &[Diagnosis]) -> Vec<Remedy> {
        let (cluster, selectors) = (self.cluster, Selectors::default());
        let mut claims = pod_claims(cluster, &self.pod.pod).unwrap_or_default();
        claims.retain(|it| it.status.allocation.is_none());
        let nodes = diagnoses.iter().flat_map(|it| aimed_nodes(it, cluster));
        let nodes = nodes.filter(|it| !cluster.devices_of(it).pools.is_empty());
        let nodes: Vec<_> = nodes
            .take(if claims.is_empty() { 0 } else { MAX_NODES })
            .collect();
        let fitting_nodes = |claims: Vec<_>| {
            let allocator = Allocator::new(cluster, claims);
            nodes
                .iter()
                .filter(|it| allocator.check(cluster, &selectors, it).is_ok())
                .count()
        };
        let (before, mut remedies) = (fitting_nodes(claims.clone()), Vec::<Remedy>::new());
        for (index, claim) in claims.iter().enumerate() {
            let Some((source, root)) = self.source_of(claim) else {
                continue;
            };
            for edit in self.edits_of(claim, &nodes) {
                let at = |root| {
                    vec![(
                        path(&format!("{root}.devices.{}", edit.field)),
                        edit.change.clone(),
                    )]
                };
                let edited = changed(&Object::ResourceClaim(claim.clone()), &at("spec"));
                let Ok(edited) = serde_json::from_value(edited) else {
                    continue;
                };
                let mut all = claims.clone();
                all[index] = Rc::new(edited);
                let family = format!("{} {}", claim.metadata.name, edit.field);
                if remedies.iter().all(|it| it.family != family) && fitting_nodes(all) > before {
                    let label = format!("{}, in {}", edit.label, source.title());
                    let writes = vec![Write::Change(source.clone(), at(root))];
                    remedies.push(Remedy::new(label, edit.disturbance, writes).of_family(&family));
                }
            }
        }
        remedies
    }

    /// The template that the claim was made from, or else the claim, with the path of its spec.
    fn source_of(&self, claim: &Rc<ResourceClaim>) -> Option<(Object, &'static str)> {
        let Some(entry) = claim.metadata.annotation(POD_CLAIM_NAME.into()) else {
            return Some((Object::ResourceClaim(claim.clone()), "spec"));
        };
        let entry = self
            .pod
            .pod
            .spec
            .claim_sources
            .iter()
            .find(|it| it.name == entry)?;
        let key = (claim.metadata.namespace, entry.resource_claim_template_name);
        Some((
            self.cluster.get(Kind::ResourceClaimTemplate, key)?,
            "spec.spec",
        ))
    }

    fn edits_of(&self, claim: &ResourceClaim, nodes: &[&NodeInfo]) -> Vec<ClaimEdit> {
        let (devices, mut edits) = (&claim.spec.devices, Vec::new());
        let mut add = |label, disturbance, field: String, change| {
            edits.push(ClaimEdit {
                label,
                disturbance,
                field,
                change,
            })
        };
        for (index, constraint) in devices.constraints.iter().enumerate() {
            let attribute = constraint
                .match_attribute
                .max(constraint.distinct_attribute);
            let label = format!("drop the constraint on {attribute}");
            add(
                label,
                Disturbance::DROPPED_RULE,
                format!("constraints.{index}"),
                Change::Remove,
            );
        }
        for (index, request) in devices.requests.iter().enumerate() {
            for (place, wanted) in request.alternatives().iter().enumerate() {
                let field = match request.first_available.is_empty() {
                    true => format!("requests.{index}.exactly"),
                    false => format!("requests.{index}.firstAvailable.{place}"),
                };
                self.edit_request(
                    wanted,
                    request.name_of(wanted),
                    nodes,
                    &mut |label, by, rest, change| {
                        add(label, by, format!("{field}.{rest}"), change)
                    },
                );
            }
        }
        edits
    }

    fn edit_request(
        &self,
        wanted: &ExactDeviceRequest,
        name: Sym,
        nodes: &[&NodeInfo],
        add: &mut dyn FnMut(String, Disturbance, String, Change),
    ) {
        let classes = &self.cluster.store.device_classes;
        let class = wanted.device_class_name;
        if classes.named(class).is_none()
            && let Some(meant) = nearest(&class, classes.iter().map(|it| it.metadata.name.as_str()))
        {
            let label = format!("use class {meant} in place of {class}");
            add(
                label,
                Disturbance::CORRECTION,
                "deviceClassName".into(),
                Change::Set(json!(meant)),
            );
        }
        let pools: Vec<_> = nodes.iter().map(|it| self.cluster.devices_of(it)).collect();
        let devices = || pools.iter().flat_map(|it| &it.devices);
        let values = devices()
            .flat_map(|it| it.device().attributes.iter())
            .filter_map(|it| it.1.string);
        let values = indexmap::IndexSet::<_>::from_iter(values.map(|it| it.as_str()));
        for (index, selector) in wanted.selectors.iter().enumerate() {
            let expression = selector.expression();
            let literals = expression.as_str().split(['"', '\'']).skip(1).step_by(2);
            for literal in literals.filter(|it| !values.contains(it)) {
                // Models differ by a character or two, so only the spelling is corrected.
                let plain = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
                for meant in values.iter().filter(|it| plain(it) == plain(literal)) {
                    let label = format!("select {meant:?} in place of {literal:?}");
                    let corrected = Change::Set(json!(expression.replace(literal, meant)));
                    add(
                        label,
                        Disturbance::CORRECTION,
                        format!("selectors.{index}.cel.expression"),
                        corrected,
                    );
                }
            }
            let label = format!("drop selector #{index} of request {name}");
            add(
                label,
                Disturbance::DROPPED_RULE,
                format!("selectors.{index}"),
                Change::Remove,
            );
        }
        let selectors = Selectors::default();
        let taints = devices()
            .flat_map(|it| selectors.taints(self.cluster, it))
            .map(|it| it.0)
            .filter(|it| !wanted.tolerates(it));
        for key in indexmap::IndexSet::<_>::from_iter(taints.map(|it| it.key)) {
            let toleration = Change::Append(vec![json!({"key": key, "operator": "Exists"})]);
            let label = format!("let request {name} tolerate the device taint {key}");
            add(
                label,
                Disturbance::DROPPED_RULE,
                "tolerations".into(),
                toleration,
            );
        }
        for count in (1..wanted.exact_count().min(MAX_COUNT + 1)).rev() {
            let label = format!(
                "ask for {} in request {name}",
                counted(count as usize, "device")
            );
            add(
                label,
                Disturbance::WEAKER_RULE,
                "count".into(),
                Change::Set(json!(count)),
            );
        }
    }
}

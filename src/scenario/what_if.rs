//! The `WhatIf` document: what is done to the cluster, beside the Scenario's events.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::document::full_pod_name;
use super::{Command, Event};
use crate::api::{Key, Kind, Object, Pod, ResourceClaim, Store};
use crate::base::{Diagnostic, Span, Sym, counted, listed};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WhatIf {
    /// Places every pod again.
    reschedule: bool,
    drain: Vec<Sym>,
    /// The drain evicts whatever the PodDisruptionBudgets say.
    ignore_budgets: bool,
    /// The nodes of these zones stop answering, and stay.
    fail_zones: Vec<Sym>,
    /// The nodes of these zones go, and their pods are placed again.
    lose_zones: Vec<Sym>,
    /// A pod, whose workload is scaled up after the run until one does not fit.
    how_many_more: Option<Sym>,
    #[serde(skip)]
    pub span: Option<Span>,
    /// What applying the scenario's manifests writes.
    #[serde(skip)]
    pub(crate) applied: Vec<Event>,
    /// The workloads that are applied, with whether a field that is not read makes them roll out.
    #[serde(skip)]
    pub(crate) restarts: FxHashMap<(Kind, Key), bool>,
    /// The objects as they would be if the lost zones' nodes stayed.
    #[serde(skip)]
    with_lost_zones: Vec<Object>,
    /// The objects as they were, if `prepare` changed them.
    #[serde(skip)]
    unprepared: Option<Vec<Object>>,
}

/// No scheduler would place a DaemonSet's pod or a static pod anywhere else.
pub fn belongs_to_its_node(pod: &Pod) -> bool {
    pod.metadata
        .controller()
        .is_some_and(|owner| owner.kind == "DaemonSet" || owner.kind == "Node")
        || pod
            .metadata
            .annotations
            .contains(crate::sym!("kubernetes.io/config.mirror"))
}

impl WhatIf {
    /// `namespace/name`.
    pub fn pod_to_copy(&self) -> Option<Sym> {
        self.how_many_more.map(|pod| full_pod_name(&pod))
    }

    /// `prepared` are the scenario's.
    pub(crate) fn objects_before<'a>(&'a self, prepared: &'a [Object]) -> &'a [Object] {
        self.unprepared.as_deref().unwrap_or(prepared)
    }

    /// What it does, to start a sentence.
    pub(crate) fn in_words(&self) -> String {
        let budgets = if self.ignore_budgets {
            " whatever the budgets"
        } else {
            ""
        };
        let deeds = [
            (self.reschedule, "placing every pod again".to_owned()),
            (
                !self.lose_zones.is_empty(),
                format!("removing the nodes of {}", listed(&self.lose_zones)),
            ),
            (
                !self.applied.is_empty(),
                format!("applying {}", counted(self.applied.len(), "manifest")),
            ),
            (
                !self.fail_zones.is_empty(),
                format!("an outage of {}", listed(&self.fail_zones)),
            ),
            (
                !self.drain.is_empty(),
                format!("draining {}{budgets}", listed(&self.drain)),
            ),
        ];
        let deeds: Vec<_> = deeds.into_iter().filter(|it| it.0).map(|it| it.1).collect();
        let mut words = Some(deeds.join(", then "))
            .filter(|it| !it.is_empty())
            .unwrap_or("the what-if".to_owned());
        words[..1].make_ascii_uppercase();
        words
    }

    pub(crate) fn commands(&self) -> Vec<Command> {
        let drain = Command::Drain {
            nodes: self.drain.clone(),
            ignore_budgets: self.ignore_budgets,
        };
        let commands = [
            (!self.applied.is_empty()).then(|| Command::Apply(self.applied.clone())),
            (!self.fail_zones.is_empty()).then(|| Command::FailZones(self.fail_zones.clone())),
            (!self.drain.is_empty()).then_some(drain),
            (!self.drain.is_empty() || !self.fail_zones.is_empty())
                .then_some(Command::RecreateBarePods),
        ];
        commands.into_iter().flatten().collect()
    }

    /// The objects and the what-if in which the zones that this one loses fail instead.
    pub(crate) fn as_outage(&self) -> Option<(&[Object], Self)> {
        let outage = Self {
            fail_zones: [&self.fail_zones[..], &self.lose_zones].concat(),
            drain: self.drain.clone(),
            ignore_budgets: self.ignore_budgets,
            applied: self.applied.clone(),
            ..Self::default()
        };
        (!self.lose_zones.is_empty()).then_some((&self.with_lost_zones, outage))
    }

    /// Checks the names, and does what comes before time 0: `reschedule` and `loseZones`.
    pub(crate) fn prepare(
        &mut self,
        objects: &mut Vec<Object>,
        store: &Store,
        problems: &mut Vec<Diagnostic>,
    ) {
        let nodes = || objects.iter().filter_map(Object::node);
        let unknown_nodes = (self.drain.iter())
            .filter(|&&name| nodes().all(|node| node.metadata.name != name))
            .map(|name| format!("there is no node {name} to drain"));
        let unknown_zones = (self.lose_zones.iter().chain(&self.fail_zones))
            .filter(|&&zone| nodes().all(|node| node.zone() != Some(zone)))
            .map(|zone| format!("no node is in zone {zone}"));
        let unknown = unknown_nodes.chain(unknown_zones);
        problems.extend(unknown.map(|message| Diagnostic::error(message).at(self.span)));
        if !self.reschedule && self.lose_zones.is_empty() {
            return;
        }
        self.unprepared = Some(objects.clone());
        let lost = nodes().filter(|it| {
            it.zone()
                .is_some_and(|zone| self.lose_zones.contains(&zone))
        });
        let lost: FxHashSet<Sym> = lost.map(|node| node.metadata.name).collect();
        if !lost.is_empty() {
            self.with_lost_zones = objects.clone();
            take_off_nodes(&mut self.with_lost_zones, store, |_| self.reschedule);
        }
        let moved = take_off_nodes(objects, store, |node| {
            self.reschedule || lost.contains(&node)
        });
        objects.retain(|object| match object {
            Object::Node(node) => !lost.contains(&node.metadata.name),
            Object::Pod(pod) => !lost.contains(&pod.spec.node_name),
            _ => true,
        });
        let note = format!(
            "the WhatIf takes {} off their nodes at once, whatever their disruption budgets",
            counted(moved, "pod")
        );
        let hint = "a real cluster recreates only the pods that have a controller";
        problems.push(Diagnostic::note(note).at(self.span).hint(hint));
    }
}

/// Makes the pods of some nodes pending again, and says how many. As when a pod is deleted, its
/// attachments and its ephemeral claims go, and it gives up its devices.
fn take_off_nodes(
    objects: &mut Vec<Object>,
    store: &Store,
    is_emptied: impl Fn(Sym) -> bool,
) -> usize {
    let (mut moved, mut detached, mut claims) = (0, FxHashSet::default(), FxHashSet::default());
    let mut left = FxHashMap::default();
    for object in objects.iter_mut() {
        if let Object::Pod(pod) = object
            && pod.is_assigned()
            && is_emptied(pod.spec.node_name)
            && !(belongs_to_its_node(pod) || pod.is_finished() || pod.metadata.is_terminating())
        {
            detached.extend(
                store
                    .volumes_of(pod)
                    .map(|volume| (pod.spec.node_name, volume)),
            );
            claims.extend(
                store
                    .ephemeral_claims_of(pod)
                    .iter()
                    .map(|it| it.metadata.key()),
            );
            left.insert(pod.metadata.key(), pod.clone());
            let mut pending = pod.unscheduled();
            pending.status.resource_claim_statuses = pod.status.resource_claim_statuses.clone();
            (*pod, moved) = (Rc::new(pending), moved + 1);
        }
    }
    objects.retain_mut(|object| match object {
        Object::VolumeAttachment(it) => {
            !detached.contains(&(it.spec.node_name, it.spec.source.persistent_volume_name))
        }
        Object::PersistentVolumeClaim(claim) => !claims.contains(&claim.metadata.key()),
        Object::ResourceClaim(claim) => release(claim, &left),
        Object::PersistentVolume(volume) => {
            if (volume.spec.claim_ref.as_ref())
                .is_some_and(|it| claims.contains(&(it.namespace, it.name)))
            {
                *volume = Rc::new(volume.released());
            }
            true
        }
        _ => true,
    });
    moved
}

/// Takes the pods that have `left` their nodes off a ResourceClaim. False if it goes with them.
fn release(claim: &mut Rc<ResourceClaim>, left: &FxHashMap<Key, Rc<Pod>>) -> bool {
    let namespace = claim.metadata.namespace;
    for user in claim.status.reserved_for.clone() {
        if let Some(pod) = left.get(&(namespace, user.name)).filter(|it| user.is(it)) {
            *claim = Rc::new(claim.released_by(pod));
        }
    }
    let owner = claim.owning_pod().and_then(|it| left.get(&(namespace, it)));
    // A claim from a template stays, so that its pod can do without a template that is gone.
    owner.is_none() || !claim.is_for_extended_resources()
}

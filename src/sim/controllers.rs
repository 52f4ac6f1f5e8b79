//! The parts that kubelets and controllers play, as far as a binding needs them to end.

use std::rc::Rc;

use super::Sim;
use super::changes::Cause;
use crate::api::*;
use crate::base::{SimTime, Sym, sym};
use crate::cluster::PodInfo;
use crate::sym;

/// How long the volume controllers take to act.
pub const LATENCY: SimTime = SimTime::from_seconds(1);

impl Sim<'_> {
    /// A pod of the same name that was created meanwhile is not terminating, and stays.
    pub(super) fn finish_termination(&mut self, pod: Key) {
        if let Some(object) = self
            .cluster
            .get(Kind::Pod, pod)
            .filter(|object| object.metadata().is_terminating())
        {
            self.delete(object, Cause::Consequence("terminated"));
        }
    }

    /// The pod garbage collector: a bound pod goes with its node.
    pub(super) fn collect_if_orphaned(&mut self, info: &PodInfo) {
        let assumed = self
            .ids
            .get(&info.name)
            .is_some_and(|id| self.in_flight.contains_key(id));
        if !assumed && self.cluster.node_named(info.pod.spec.node_name).is_none() {
            self.delete(
                Object::Pod(info.pod.clone()),
                Cause::Consequence("went with its node"),
            );
        }
    }

    /// The ephemeral volume controller: one claim for each generic ephemeral volume, unless the
    /// scenario plays that part itself.
    pub(super) fn create_ephemeral_claims(&mut self, key: Key) {
        let Some(Object::Pod(pod)) = self.cluster.get(Kind::Pod, key) else {
            return;
        };
        for (source, name) in pod
            .spec
            .volumes
            .iter()
            .filter_map(|volume| volume.ephemeral.as_ref().zip(volume.claim_name(&pod)))
        {
            if self
                .scenario
                .header
                .events
                .iter()
                .any(|event| event.creates(Kind::PersistentVolumeClaim, (key.0, name)))
            {
                continue;
            }
            let mut claim = source.volume_claim_template.clone();
            (claim.metadata.namespace, claim.metadata.name) = (key.0, name);
            claim.metadata.owner_references = vec![OwnerReference {
                api_version: sym!("v1"),
                kind: sym!("Pod"),
                name: key.1,
                uid: sym(&pod.metadata.uid),
                controller: true,
            }];
            // A claim of that name that is there already is left as it is, owned or not.
            self.create(
                Object::PersistentVolumeClaim(Rc::new(claim)),
                Cause::Consequence("created for an ephemeral volume"),
            )
            .ok();
        }
    }

    /// The volume controller: binds the claim to the volume that the scheduler chose, or to a new one.
    pub(super) fn bind_claim(&mut self, key: Key, chosen: Option<Sym>, node: Sym) {
        let store = &self.cluster.store;
        let Some(claim) = store
            .claims
            .get(key.0, key.1)
            .filter(|claim| !claim.is_bound())
            .cloned()
        else {
            return;
        };
        let existing = chosen.and_then(|name| store.volumes.named(name)).cloned();
        let Some(mut volume) = (if chosen.is_some() {
            existing.as_deref().cloned()
        } else {
            self.provision(&claim, node)
        }) else {
            return;
        };
        volume.spec.claim_ref = Some(ObjectReference {
            namespace: key.0,
            name: key.1,
            uid: claim.metadata.uid.clone(),
        });
        volume.status.phase = sym!("Bound");
        let mut bound = (*claim).clone();
        bound.bind_to(volume.metadata.name);
        let volume = Object::PersistentVolume(Rc::new(volume));
        match existing {
            Some(old) => self.replace(Object::PersistentVolume(old), volume, Cause::Minor("bound")),
            None if self
                .create(volume, Cause::Consequence("provisioned"))
                .is_err() =>
            {
                return;
            }
            None => {}
        }
        self.replace(
            Object::PersistentVolumeClaim(claim),
            Object::PersistentVolumeClaim(Rc::new(bound)),
            Cause::Consequence("bound"),
        );
    }

    /// A volume that is reachable from the node's place in the driver's topology: the keys in its
    /// CSINode, or else those in the class's `allowedTopologies`, or else the zone.
    fn provision(&self, claim: &PersistentVolumeClaim, node: Sym) -> Option<PersistentVolume> {
        let store = &self.cluster.store;
        let (class, info) = (
            store.storage_classes.named(claim.class_name()?)?,
            self.cluster.node_named(node)?,
        );
        let drivers = store
            .csi_nodes
            .named(node)
            .into_iter()
            .flat_map(|csi_node| &csi_node.spec.drivers);
        let reported: Vec<Sym> = drivers
            .filter(|driver| driver.name == class.provisioner)
            .flat_map(|driver| driver.topology_keys.clone())
            .collect();
        let allowed = class
            .allowed_topologies
            .iter()
            .flat_map(|term| &term.match_label_expressions)
            .map(|rule| rule.key)
            .collect();
        let keys = [reported, allowed]
            .into_iter()
            .find(|keys| !keys.is_empty())
            .unwrap_or_else(|| vec![zone_label()]);
        let rules: Vec<_> = keys
            .into_iter()
            .filter_map(|key| Some(Requirement::new(key, Operator::In, info.label(key)?)))
            .collect();
        let term = Some(rules)
            .filter(|rules| !rules.is_empty())
            .map(|match_expressions| NodeSelectorTerm {
                match_expressions,
                match_fields: Vec::new(),
            });
        let name = sym(&format!(
            "pvc-{}-{}-{}",
            claim.metadata.namespace,
            claim.metadata.name,
            self.now.0 / 1000
        ));
        Some(PersistentVolume {
            metadata: ObjectMeta {
                name,
                ..ObjectMeta::default()
            },
            spec: PersistentVolumeSpec {
                capacity: claim.spec.resources.requests.clone(),
                access_modes: claim.spec.access_modes.clone(),
                storage_class_name: class.metadata.name,
                volume_mode: claim.spec.volume_mode,
                node_affinity: VolumeNodeAffinity {
                    required: term.map(|term| NodeSelector::new(vec![term])),
                },
                csi: Some(CsiSource {
                    driver: class.provisioner,
                    volume_handle: name,
                }),
                ..PersistentVolumeSpec::default()
            },
            status: PhaseStatus::default(),
        })
    }
}

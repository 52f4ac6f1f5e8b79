//! The volume controller and the provisioners: they bind a claim to the volume that the scheduler
//! chose, or to a new one.

use std::rc::Rc;

use super::{Context, Controller};
use crate::api::*;
use crate::base::{SimTime, Sym, sym};
use crate::scheduler::Cause;
use crate::sym;

/// How long the volume controllers take to act.
pub(super) const LATENCY: SimTime = SimTime::from_seconds(1);

/// The scheduler's choice for one claim. With no volume, one is provisioned for the node.
#[derive(Clone)]
pub(super) struct Request {
    volume: Option<Sym>,
    node: Sym,
}

pub(crate) fn request_binding(claim: Key, volume: Option<Sym>, node: Sym, cx: &mut dyn Context) {
    (cx.memory_mut().binding_requests).push_back(Request { volume, node });
    cx.sync_at(cx.now() + LATENCY, &VolumeBinder, claim);
}

pub(super) struct VolumeBinder;

impl Controller for VolumeBinder {
    fn sync(&self, claim: Key, cx: &mut dyn Context) {
        // Each takes as long, so the requests fall due in the order in which they were made.
        if let Some(request) = cx.memory_mut().binding_requests.pop_front() {
            bind(claim, request, cx);
        }
    }
}

/// `None` if the claim, the volume or the means to provision one has gone meanwhile.
fn bind((namespace, name): Key, request: Request, cx: &mut dyn Context) -> Option<()> {
    let store = &cx.cluster().store;
    let claim = store.claims.get(namespace, name);
    let claim = claim.filter(|claim| !claim.is_bound())?.clone();
    let existing = match request.volume {
        Some(chosen) => Some(store.volumes.named(chosen)?.clone()),
        None => None,
    };
    let provisioned = || provision(&claim, request.node, cx);
    let mut volume = existing.as_deref().cloned().or_else(provisioned)?;
    volume.spec.claim_ref = Some(ObjectReference {
        namespace,
        name,
        uid: claim.metadata.uid.clone(),
    });
    volume.status.phase = sym!("Bound");
    let mut bound = (*claim).clone();
    bound.bind_to(volume.metadata.name);
    let volume = Object::PersistentVolume(Rc::new(volume));
    match existing {
        Some(old) => cx.update(Object::PersistentVolume(old), volume, Cause::Minor("bound")),
        None => cx.create(volume, Cause::Consequence("provisioned")).ok()?,
    }
    let [old, new] = [claim, Rc::new(bound)].map(Object::PersistentVolumeClaim);
    cx.update(old, new, Cause::Consequence("bound"));
    Some(())
}

/// A volume that is reachable from the node's place in the driver's topology: the keys in its
/// CSINode, or else those in the class's `allowedTopologies`, or else the zone.
fn provision(
    claim: &PersistentVolumeClaim,
    node: Sym,
    cx: &dyn Context,
) -> Option<PersistentVolume> {
    let store = &cx.cluster().store;
    let class = store.storage_classes.named(claim.class_name()?)?;
    let info = cx.cluster().node_named(node)?;
    let reported: Vec<Sym> = (store.csi_nodes.named(node).into_iter())
        .flat_map(|csi_node| &csi_node.spec.drivers)
        .filter(|driver| driver.name == class.provisioner)
        .flat_map(|driver| driver.topology_keys.clone())
        .collect();
    let allowed = (class.allowed_topologies.iter())
        .flat_map(|term| &term.match_label_expressions)
        .map(|rule| rule.key)
        .collect();
    let keys = [reported, allowed].into_iter().find(|it| !it.is_empty());
    let rules: Vec<_> = (keys.unwrap_or_else(|| vec![zone_label()]).into_iter())
        .filter_map(|key| Some(Requirement::new(key, Operator::In, info.label(key)?)))
        .collect();
    let required = (!rules.is_empty()).then(|| {
        NodeSelector::new(vec![NodeSelectorTerm {
            match_expressions: rules,
            match_fields: Vec::new(),
        }])
    });
    let ((namespace, claim_name), second) = (claim.metadata.key(), cx.now().0 / 1000);
    let name = sym(&format!("pvc-{namespace}-{claim_name}-{second}"));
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
            node_affinity: VolumeNodeAffinity { required },
            csi: Some(CsiSource {
                driver: class.provisioner,
                volume_handle: name,
            }),
            ..PersistentVolumeSpec::default()
        },
        status: PhaseStatus::default(),
    })
}

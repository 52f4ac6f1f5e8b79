//! The volume controller and the provisioners. They bind a claim to a volume that suits it, or to
//! the one that the scheduler chose, or to a new one for the scheduler's node.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Context, Controller, LATENCY};
use crate::api::*;
use crate::base::{Order, Sym, sym};
use crate::cluster::Change;
use crate::plugins::csi_driver_of;
use crate::scenario::Operation;
use crate::scheduler::Cause;
use crate::sym;

/// Their volumes are folders on one node, and they have no CSINode to say so.
const NODE_LOCAL_PROVISIONERS: [&str; 3] = [
    "rancher.io/local-path",
    "openebs.io/local",
    "microk8s.io/hostpath",
];

#[derive(Clone, Default)]
pub(super) struct Claims {
    requests: VecDeque<Request>,
    /// The claims that events will create or bind, which no controller is to do first.
    pub to_be_created: FxHashSet<Key>,
    to_be_bound: FxHashSet<Key>,
}

impl Claims {
    pub fn expect(&mut self, operation: &Operation) {
        match operation {
            Operation::Create(Object::PersistentVolumeClaim(claim)) => {
                self.to_be_created.insert(claim.metadata.key());
            }
            Operation::Patch(Kind::PersistentVolumeClaim, key, patch)
                if patch["spec"]["volumeName"].is_string() || !patch["status"].is_null() =>
            {
                self.to_be_bound.insert(*key);
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
enum Request {
    /// The scheduler's choice. With no volume, one is provisioned for the node.
    Chosen {
        volume: Option<Sym>,
        node: Sym,
    },
    AnyThatSuits,
}

fn request(claim: Key, request: Request, cx: &mut dyn Context) {
    cx.memory_mut().claims.requests.push_back(request);
    cx.sync_at(cx.now() + LATENCY, &VolumeBinder, claim);
}

pub(crate) fn request_binding(claim: Key, volume: Option<Sym>, node: Sym, cx: &mut dyn Context) {
    request(claim, Request::Chosen { volume, node }, cx);
}

/// Claims are served in the order in which they are written.
fn look_for_volumes(mut claims: Vec<Rc<PersistentVolumeClaim>>, cx: &mut dyn Context) {
    claims.retain(|claim| {
        !claim.is_bound()
            && !cx
                .memory()
                .claims
                .to_be_bound
                .contains(&claim.metadata.key())
            && cx.cluster().store.volume_to_bind(claim).is_some()
    });
    claims.order_by_key(|claim| claim.metadata.span.map(|span| (span.file, span.start)));
    for claim in claims {
        request(claim.metadata.key(), Request::AnyThatSuits, cx);
    }
}

fn unbound_claims(cx: &dyn Context) -> Vec<Rc<PersistentVolumeClaim>> {
    cx.cluster()
        .store
        .claims
        .iter()
        .filter(|it| !it.is_bound())
        .cloned()
        .collect()
}

pub(super) struct VolumeBinder;

impl Controller for VolumeBinder {
    fn start(&self, cx: &mut dyn Context) {
        look_for_volumes(unbound_claims(cx), cx);
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        match (&change.old, &change.new) {
            (_, Some(Object::PersistentVolumeClaim(claim))) => {
                look_for_volumes(vec![claim.clone()], cx)
            }
            (_, Some(Object::PersistentVolume(volume))) if volume.status.phase != "Bound" => {
                look_for_volumes(unbound_claims(cx), cx)
            }
            // A claim that asked for the default class gets one that comes later.
            (_, Some(Object::StorageClass(_))) => {
                for old in unbound_claims(cx) {
                    let mut new = PersistentVolumeClaim::clone(&old);
                    new.take_default_class(&cx.cluster().store);
                    if new != *old && new.spec.volume_name.is_empty() {
                        let [old, new] = [old, Rc::new(new)].map(Object::PersistentVolumeClaim);
                        cx.update(
                            old,
                            new,
                            Cause::Consequence("given the default StorageClass"),
                        );
                    }
                }
            }
            (Some(Object::PersistentVolumeClaim(gone)), None) => {
                let volume = cx
                    .cluster()
                    .store
                    .volumes
                    .named(gone.spec.volume_name)
                    .cloned();
                if let Some(volume) = volume.filter(|it| it.is_reserved_for(gone)) {
                    let [new, old] =
                        [Rc::new(volume.released()), volume].map(Object::PersistentVolume);
                    cx.update(old, new, Cause::Routine("released"));
                }
            }
            _ => {}
        }
    }

    fn sync(&self, claim: Key, cx: &mut dyn Context) {
        // Each takes as long, so the requests fall due in the order in which they were made.
        if let Some(request) = cx.memory_mut().claims.requests.pop_front() {
            bind(claim, request, cx);
        }
    }
}

/// `None` if the claim, the volume or the means to provision one has gone meanwhile.
fn bind((namespace, name): Key, request: Request, cx: &mut dyn Context) -> Option<()> {
    let store = &cx.cluster().store;
    let claim = store.claims.get(namespace, name);
    let claim = claim.filter(|claim| !claim.is_bound())?.clone();
    let (existing, node) = match request {
        Request::AnyThatSuits => (Some(store.volume_to_bind(&claim)?), Sym::default()),
        Request::Chosen {
            volume: Some(chosen),
            node,
        } => (Some(store.volumes.named(chosen)?.clone()), node),
        Request::Chosen { volume: None, node } => (None, node),
    };
    let provisioned = || provision(&claim, node, cx);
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
    let driver = csi_driver_of(class.provisioner);
    let is_node_local = NODE_LOCAL_PROVISIONERS.contains(&driver.as_str());
    let reported: Vec<Sym> = (store.csi_nodes.named(node).into_iter())
        .flat_map(|csi_node| &csi_node.spec.drivers)
        .filter(|it| it.name == driver)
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
    let mut term = NodeSelectorTerm::default();
    match info.label(hostname_label()) {
        _ if !is_node_local => term.match_expressions = rules,
        Some(host) => {
            term.match_expressions = vec![Requirement::new(hostname_label(), Operator::In, host)]
        }
        None => {
            term.match_fields = vec![Requirement::new(sym!("metadata.name"), Operator::In, node)]
        }
    }
    let required = (term != NodeSelectorTerm::default()).then(|| NodeSelector::new(vec![term]));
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
                driver,
                volume_handle: name,
            }),
            ..PersistentVolumeSpec::default()
        },
        status: PhaseStatus::default(),
    })
}

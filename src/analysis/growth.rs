//! How many new nodes some Pending pods need, by Cluster Autoscaler's estimate: a pod goes on any
//! node that its filters pass, and else on one more.

use std::rc::Rc;

use super::pools::Model;
use crate::api::{Key, Kind, Node, Object, Pod, ResourceName, admit, hostname_label};
use crate::base::{Order, Sym, sym};
use crate::cluster::{Cluster, PodInfo};
use crate::devices::with_generated_claims;
use crate::scenario::belongs_to_its_node;
use crate::sim::Sandbox;
use crate::trace::Refusal;

/// Cluster Autoscaler's own limit for one estimate.
const MAX_NEW_NODES: usize = 1_000;
/// Nodes that each have a label of their own would otherwise all be tried.
const MAX_MODELS: usize = 24;

pub(crate) struct Growth<'a> {
    sandbox: Sandbox<'a>,
    pub added: Vec<(Model, Sym)>,
}

impl<'a> Growth<'a> {
    pub fn new(sandbox: Sandbox<'a>) -> Self {
        let added = Vec::new();
        Self { sandbox, added }
    }

    pub fn fork(&self) -> Option<Self> {
        let (sandbox, added) = (self.sandbox.fork()?, self.added.clone());
        Some(Self { sandbox, added })
    }

    /// Returns the pods that found no place.
    pub fn place(&mut self, pods: &[Rc<PodInfo>], models: &[&Model]) -> Vec<Rc<PodInfo>> {
        let mut left: Vec<Rc<PodInfo>> = Vec::new();
        for pod in pods {
            let is_hopeless = left.last().is_some_and(|it| it.pod.spec == pod.pod.spec);
            let node = match is_hopeless {
                true => None,
                false => (self.sandbox.fitting_node(pod)).or_else(|| self.grow_for(pod, models)),
            };
            match node {
                Some(node) => self.sandbox.place(pod, node),
                None => left.push(pod.clone()),
            }
        }
        left
    }

    /// The unused share of cpu plus that of memory, over the nodes added since the first `known`.
    pub fn waste(&self, known: usize) -> f64 {
        let cluster = self.sandbox.cluster();
        let nodes = || {
            self.added[known..]
                .iter()
                .filter_map(|it| cluster.node_named(it.1))
        };
        let unused = |resource| {
            let all: f64 = nodes().map(|it| it.allocatable.get(resource) as f64).sum();
            let used: f64 = nodes().map(|it| it.requested.get(resource) as f64).sum();
            (all - used) / all.max(1.0)
        };
        unused(ResourceName::Cpu) + unused(ResourceName::Memory)
    }

    /// What keeps the pod off a new node of this kind.
    pub fn refusal(&mut self, pod: &Rc<PodInfo>, model: &Model) -> Option<Refusal> {
        let name = self.add(model)?;
        let refusals = self.sandbox.refusals(pod, Some(name));
        self.remove(name);
        refusals.into_iter().find(|it| it.node == name)
    }

    fn grow_for(&mut self, pod: &Rc<PodInfo>, models: &[&Model]) -> Option<Sym> {
        let spec = &pod.pod.spec;
        let mut models = models.to_vec();
        models.retain(|model| {
            let name = model.moved.iter().find(|it| it.0 == hostname_label());
            let node = model.new_node(name.map_or(Sym::default(), |it| it.1));
            spec.selects(&node) && node.untolerated_taint(&spec.tolerations).is_none()
        });
        // The zones take turns.
        models.order_by_key(|model| {
            let is_beside = |it: &&(Model, Sym)| it.0.node.zone() == model.node.zone();
            self.added.iter().filter(is_beside).count()
        });
        for model in models.into_iter().take(MAX_MODELS) {
            let Some(name) = self.add(model) else {
                continue;
            };
            if let Some(node) = self.sandbox.fitting_node(pod) {
                self.added.push((model.clone(), name));
                return Some(node);
            }
            self.remove(name);
        }
        None
    }

    fn add(&mut self, model: &Model) -> Option<Sym> {
        let cluster = self.sandbox.cluster_mut();
        let name = model
            .free_name(cluster)
            .filter(|_| self.added.len() < MAX_NEW_NODES)?;
        let (objects, node) = (model.objects(name, cluster), model.new_node(name));
        let overhead = overhead(model, &node, cluster);
        objects.into_iter().for_each(|it| cluster.put(it));
        for (index, mut pod) in overhead.into_iter().enumerate() {
            (pod.metadata.name, pod.spec.node_name) = (sym(&format!("{name}:{index}")), name);
            self.add_overhead_pod(pod);
        }
        Some(name)
    }

    /// It gets new claims from its templates. A claim that it names is the old node's.
    fn add_overhead_pod(&mut self, mut pod: Pod) {
        let cluster = self.sandbox.cluster_mut();
        (pod.spec.claim_sources).retain(|it| it.resource_claim_name.is_empty());
        pod.status.resource_claim_statuses.clear();
        let (pod, claims) = with_generated_claims(cluster, &pod).unwrap_or((pod, Vec::new()));
        (claims.into_iter()).for_each(|it| cluster.put(Object::ResourceClaim(it)));
        let node = pod.spec.node_name;
        let info = Rc::new(PodInfo::new(Rc::new(pod), cluster.release));
        self.sandbox.place(&info, node);
    }

    fn remove(&mut self, name: Sym) {
        let cluster = self.sandbox.cluster_mut();
        let pods = cluster.node_named(name).into_iter().flat_map(|it| &it.pods);
        let mut gone: Vec<(Kind, Key)> = Vec::new();
        for info in pods {
            let claims = cluster.claims_owned_by(&info.pod);
            gone.extend(claims.map(|it| (Kind::ResourceClaim, it.metadata.key())));
            gone.push((Kind::Pod, info.pod.metadata.key()));
        }
        let slices = cluster.local_slices(name).iter();
        gone.extend(slices.map(|it| (Kind::ResourceSlice, it.metadata.key())));
        gone.into_iter()
            .for_each(|(kind, key)| cluster.remove(kind, key));
        for kind in [Kind::Node, Kind::CSINode] {
            cluster.remove(kind, (Sym::default(), name));
        }
    }
}

/// The pods that a new node starts with: those of the DaemonSets that fit it, and any others that
/// belong to the node that it is like.
fn overhead(model: &Model, node: &Node, cluster: &Cluster) -> Vec<Pod> {
    let sets = &cluster.store.daemon_sets;
    let of_sets = sets.iter().filter_map(|set| {
        let mut pod = set.spec.template.clone();
        pod.metadata.namespace = set.metadata.namespace;
        let mut object = Object::Pod(Rc::new(pod));
        admit(&mut object, &cluster.store, cluster.release).ok()?;
        let pod = object.pod_or_template()?;
        let fits =
            pod.spec.selects(node) && node.untolerated_taint(&pod.spec.tolerations).is_none();
        fits.then(|| pod.clone())
    });
    let like = cluster
        .node_named(model.node.metadata.name)
        .filter(|_| model.is_real);
    let others = like.into_iter().flat_map(|it| &it.pods).filter(|it| {
        let metadata = &it.pod.metadata;
        let set = metadata
            .controller()
            .and_then(|owner| sets.get(metadata.namespace, owner.name));
        belongs_to_its_node(&it.pod) && set.is_none()
    });
    of_sets
        .chain(others.map(|it| Pod::clone(&it.pod)))
        .collect()
}

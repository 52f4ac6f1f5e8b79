//! Finds, for one node, an existing volume or a provisioner for each unbound claim.
//! Upstream: `volumebinding/binder.go` and `FindMatchingVolume`.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::claims::{Claim, class_of};
use crate::api::{
    CSIStorageCapacity, Node, Operator, PersistentVolume, Quantity, Requirement, StorageClass,
    selected_node_annotation,
};
use crate::plugins::prelude::*;

/// A claim that waits for its first consumer.
pub struct Unbound {
    pub claim: Claim,
    /// The volumes that suit it apart from where they are: one reserved for it, or else the
    /// available ones, smallest first.
    pub candidates: Vec<Rc<PersistentVolume>>,
    /// The indexes of the candidates that only nodes with a certain label reach, by its key and
    /// value.
    by_label: IndexMap<Sym, FxHashMap<Sym, Vec<usize>>, FxBuildHasher>,
    others: Vec<usize>,
}

/// A claim with the volume that it gets, or `None` if one is to be provisioned.
pub type Assignment = (Claim, Option<Rc<PersistentVolume>>);

pub enum Shortfall {
    NoVolume,
    NoCapacity,
}

pub fn reaches(volume: &PersistentVolume, node: &Node) -> bool {
    volume
        .spec
        .node_affinity
        .required
        .as_ref()
        .is_none_or(|selector| selector.matches(node))
}

/// A rule that every node that reaches the volume meets.
fn needed_label(volume: &PersistentVolume) -> Option<&Requirement> {
    match volume.spec.node_affinity.required.as_ref()?.terms() {
        [only] => (only.match_expressions.iter()).find(|it| it.operator == Operator::In),
        _ => None,
    }
}

impl Unbound {
    pub fn new(cx: &Cx, claim: &Claim) -> Self {
        let mut unbound = Self {
            claim: claim.clone(),
            candidates: cx.cluster.store.volumes_for(claim),
            by_label: IndexMap::default(),
            others: Vec::new(),
        };
        for (index, volume) in unbound.candidates.iter().enumerate() {
            match needed_label(volume).filter(|_| !cx.cluster.fast_paths_off) {
                Some(rule) => {
                    let by_value = unbound.by_label.entry(rule.key).or_default();
                    (rule.values().iter())
                        .for_each(|&it| by_value.entry(it).or_default().push(index));
                }
                None => unbound.others.push(index),
            }
        }
        unbound
    }

    /// The first candidate that the node reaches, of those that are free.
    fn first_on(
        &self,
        node: &Node,
        is_free: impl Fn(&Rc<PersistentVolume>) -> bool,
    ) -> Option<&Rc<PersistentVolume>> {
        let suits =
            |&at: &usize| is_free(&self.candidates[at]) && reaches(&self.candidates[at], node);
        let near = (self.by_label.iter())
            .filter_map(|(&key, by_value)| by_value.get(&node.metadata.label(key)?));
        let firsts =
            (near.chain([&self.others])).filter_map(|list| list.iter().copied().find(suits));
        firsts.min().map(|index| &self.candidates[index])
    }

    pub fn selected_node(&self) -> Option<&str> {
        self.claim.metadata.annotation(selected_node_annotation())
    }
}

/// `claims` are sorted smallest first, so that a small claim does not take a large one's volume.
pub fn assign(cx: &Cx, claims: &[Unbound], node: &Node) -> Result<Vec<Assignment>, Shortfall> {
    if claims.iter().any(|unbound| {
        unbound
            .selected_node()
            .is_some_and(|selected| node.metadata.name != selected)
    }) {
        return Err(Shortfall::NoVolume);
    }
    let assignments = match_volumes(claims, node);
    assignments
        .iter()
        .filter(|(_, volume)| volume.is_none())
        .try_for_each(|(claim, _)| check_provisioning(cx, claim, node))?;
    Ok(assignments)
}

pub fn match_volumes(claims: &[Unbound], node: &Node) -> Vec<Assignment> {
    let mut assignments: Vec<Assignment> = Vec::new();
    for unbound in claims {
        let is_free = |volume: &Rc<PersistentVolume>| {
            !assignments.iter().any(|(_, taken)| {
                taken
                    .as_ref()
                    .is_some_and(|taken| Rc::ptr_eq(taken, volume))
            })
        };
        let found = (unbound.first_on(node, is_free)).filter(|_| unbound.selected_node().is_none());
        assignments.push((unbound.claim.clone(), found.cloned()));
    }
    assignments
}

pub fn check_provisioning(cx: &Cx, claim: &Claim, node: &Node) -> Result<(), Shortfall> {
    let labels = &node.metadata.labels;
    let class = class_of(cx, claim)
        .filter(|class| class.can_provision())
        .ok_or(Shortfall::NoVolume)?;
    let allowed = class
        .allowed_topologies
        .iter()
        .map(|term| &term.match_label_expressions)
        .any(|rules| {
            !rules.is_empty()
                && rules.iter().all(|rule| {
                    labels
                        .get(rule.key)
                        .is_some_and(|value| rule.values.contains(value))
                })
        });
    if !allowed && !class.allowed_topologies.is_empty() {
        return Err(Shortfall::NoVolume);
    }
    let needs_capacity = tracks_capacity(cx, class) && claim.size().is_some();
    match needs_capacity && capacity_for(cx, class, claim, node).is_none() {
        true => Err(Shortfall::NoCapacity),
        false => Ok(()),
    }
}

fn tracks_capacity(cx: &Cx, class: &StorageClass) -> bool {
    let driver = cx.cluster.store.csi_drivers.named(class.provisioner);
    driver.is_some_and(|driver| driver.spec.storage_capacity)
}

/// The first CSIStorageCapacity from which the node could get the claim's volume.
pub fn capacity_for<'a>(
    cx: &Cx<'a>,
    class: &StorageClass,
    claim: &Claim,
    node: &Node,
) -> Option<&'a CSIStorageCapacity> {
    let size = claim.size().filter(|_| tracks_capacity(cx, class))?;
    let mut pools = cx.cluster.store.storage_capacities.iter().map(Rc::as_ref);
    pools.find(|pool| {
        room(pool, class.metadata.name, node).is_some_and(|it| it.value() >= size.value())
    })
}

fn room(pool: &CSIStorageCapacity, class: Sym, node: &Node) -> Option<Quantity> {
    let is_reached = pool.storage_class_name == class
        && (pool.node_topology.as_ref()).is_some_and(|it| it.matches(&node.metadata.labels));
    (pool.maximum_volume_size.or(pool.capacity)).filter(|_| is_reached)
}

/// The largest volume that each of the class's CSIStorageCapacities could give the node.
pub fn rooms(cx: &Cx, class: Sym, node: &Node) -> impl Iterator<Item = Quantity> {
    (cx.cluster.store.storage_capacities.iter()).filter_map(move |pool| room(pool, class, node))
}

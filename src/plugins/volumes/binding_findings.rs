//! VolumeBinding's explanations: which claim keeps the pod off a node, and why.

use std::rc::Rc;

use super::binding::usable_claim;
use super::claims::{Claim, class_of, missing, waits_for_consumer};
use super::matching::{Shortfall, Unbound, check_provisioning, match_volumes, reaches, rooms};
use crate::api::{Node, Operator, Volume};
use crate::base::listed;
use crate::plugins::node_affinity::{label_found, mismatch};
use crate::plugins::prelude::*;
use crate::trace::Storage;

/// For any claim but one that waits for its first consumer.
pub fn of_claim(cx: &Cx, volume: &Volume, node: &Node) -> Option<Finding> {
    let name = volume.claim_name(cx.pod())?;
    let claim = match usable_claim(cx, volume, name) {
        Ok(claim) => claim,
        Err(failure) => {
            let missing = volume
                .ephemeral
                .is_none()
                .then(|| missing(cx, name))
                .flatten();
            return missing.or_else(|| Some(Finding::new(failure.message(cx.info), None)));
        }
    };
    if !claim.is_bound() {
        return immediate(cx, claim);
    }
    let bound = format!("claim {name} is bound to volume {}", claim.spec.volume_name);
    let Some(volume) = cx.cluster.store.volumes.named(claim.spec.volume_name) else {
        return Some(Finding::new(format!("{bound}, which does not exist"), None));
    };
    let selector = volume.spec.node_affinity.required.as_ref();
    let selector = selector.filter(|_| !reaches(volume, node))?;
    let rules = selector
        .terms()
        .iter()
        .take(1)
        .flat_map(|it| &it.match_expressions);
    let labels = rules
        .filter(|rule| rule.operator == Operator::In)
        .filter_map(|rule| Some((rule.key, *rule.values().first()?)));
    let text = format!("{bound}, which needs {}", mismatch(selector, node));
    Some(Finding::new(text, Storage::Elsewhere(labels.collect())))
}

fn immediate(cx: &Cx, claim: &Claim) -> Option<Finding> {
    let (class, volume) = (class_of(cx, claim), claim.spec.volume_name);
    let why = match (claim.class_name().unwrap_or_default(), class) {
        _ if !volume.is_empty() => {
            format!("it names volume {volume}, but the binding is not complete")
        }
        (_, Some(class)) if waits_for_consumer(class) => return None,
        (name, Some(class)) => format!(
            "its class {name} binds Immediately, so the pod waits for {}",
            class.provisioner
        ),
        (name, None) if name.is_empty() => "it has no storage class".to_owned(),
        (name, None) => format!("its class {name} does not exist"),
    };
    Some(Finding::new(
        format!("claim {} is not bound: {why}", claim.metadata.name),
        Storage::Immediate {
            claim: Box::new((**claim).clone()),
            class: class.and_then(|it| Some((it.metadata.name, it.metadata.span?))),
        },
    ))
}

/// For the claims that wait for their first consumer.
pub fn of_unbound(cx: &Cx, claims: &[Unbound], node: &Node) -> Vec<Finding> {
    let finding = |(unbound, (claim, volume)): (&Unbound, (Claim, Option<_>))| {
        if let Some(other) = unbound
            .selected_node()
            .filter(|&it| node.metadata.name != it)
        {
            let text = format!(
                "claim {} is being provisioned for {other}",
                claim.metadata.name
            );
            return Some(Finding::new(text, None));
        }
        let shortfall = check_provisioning(cx, &claim, node).err();
        no_volume(cx, &claim, node, shortfall.filter(|_| volume.is_none())?)
    };
    claims
        .iter()
        .zip(match_volumes(claims, node))
        .filter_map(finding)
        .collect()
}

fn no_volume(cx: &Cx, claim: &Claim, node: &Node, shortfall: Shortfall) -> Option<Finding> {
    let (class, size) = (class_of(cx, claim)?, claim.size().unwrap_or_default());
    let (class_name, node_name) = (class.metadata.name, node.metadata.name);
    let mut any_size = claim.clone();
    Rc::make_mut(&mut any_size).spec.resources = Default::default();
    let free = Unbound::new(cx, &any_size).candidates;
    let best = free.iter().rfind(|volume| reaches(volume, node));
    let mut largest = best.map(|volume| volume.size());
    let has = match best {
        None => format!("{node_name} reaches no free volume that suits it"),
        Some(volume) => format!(
            "the largest free volume that {node_name} reaches is {}, {}",
            volume.metadata.name,
            match volume.size() {
                less if less < size => format!("with {less}"),
                _ => "which another of the pod's claims takes".to_owned(),
            }
        ),
    };
    let why = match shortfall {
        Shortfall::NoCapacity => {
            let room = rooms(cx, class_name, node).max();
            largest = largest.max(room);
            room.map_or("reports no capacity there".to_owned(), |room| {
                format!("has room for {room} there")
            })
        }
        Shortfall::NoVolume if !class.can_provision() => "has no provisioner".to_owned(),
        Shortfall::NoVolume => {
            let (mut allowed, mut found) = (Vec::new(), Vec::new());
            for rule in class
                .allowed_topologies
                .iter()
                .flat_map(|it| &it.match_label_expressions)
            {
                allowed.extend(
                    rule.values
                        .iter()
                        .map(|value| format!("{}={value}", rule.key)),
                );
                found.push(label_found(node, rule.key));
            }
            found.dedup();
            format!(
                "provisions only for {}, while the node has {}",
                listed(allowed),
                listed(found)
            )
        }
    };
    let name = claim.metadata.name;
    Some(Finding::new(
        format!("claim {name} needs {size} of class {class_name}; {has}, and the class {why}"),
        Storage::NoVolume {
            claim: Box::new((**claim).clone()),
            largest: largest.filter(|&largest| largest < size && largest.value() > 0),
        },
    ))
}

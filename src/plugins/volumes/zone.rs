//! VolumeZone: rejects a node outside the zones or regions in the labels of a bound volume. A node
//! with no such label at all passes. Upstream: `plugins/volumezone`.

use super::claims::{claim, if_own_claim, not_found, unresolvable, waits_for_consumer};
use crate::api::{
    Object, PersistentVolume, beta_region_label, beta_zone_label, region_label, zone_label,
};
use crate::plugins::node_affinity::label_found;
use crate::plugins::prelude::*;
use crate::trace::Storage;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::new(
        "VolumeZone",
        "Rejects nodes outside the zones in a bound volume's labels.",
        &[Point::Filter],
        || VolumeZone,
    )
    .also_at(Point::PreFilter, release.has(Behaviour::VolumePreFilters));
    Some(descriptor)
}

pub struct VolumeZone;

/// A topology label, the label that succeeded it, and its value, such as `a__b` for two zones.
type Topology = (Sym, Sym, Sym);

fn keys() -> [(Sym, Sym); 4] {
    [
        (beta_zone_label(), zone_label()),
        (beta_region_label(), region_label()),
        (zone_label(), zone_label()),
        (region_label(), region_label()),
    ]
}

fn topologies_of(volume: &PersistentVolume) -> Vec<Topology> {
    keys()
        .into_iter()
        .filter_map(|(key, successor)| Some((key, successor, volume.metadata.label(key)?)))
        .collect()
}

fn topologies(cx: &Cx) -> Result<Vec<Topology>, Failure> {
    let (store, mut all) = (&cx.cluster.store, Vec::new());
    for name in cx.info.claim_names() {
        let claim = claim(cx, name)?;
        let volume = claim.spec.volume_name;
        if !volume.is_empty() {
            all.extend(topologies_of(store.volumes.named(volume).ok_or_else(
                || unresolvable(not_found("persistentvolume", volume)),
            )?));
            continue;
        }
        let class = claim.class_name().filter(|class| !class.is_empty());
        let class = class.ok_or(Failure::unresolvable(
            "PersistentVolumeClaim had no pv name and storageClass name",
        ))?;
        if !waits_for_consumer(
            store
                .storage_classes
                .named(class)
                .ok_or_else(|| unresolvable(not_found("storageclass.storage.k8s.io", class)))?,
        ) {
            return Err(Failure::unresolvable("PersistentVolume had no name"));
        }
    }
    Ok(all)
}

fn reaches(cx: &Cx, node: &NodeInfo, &(key, successor, zones): &Topology) -> bool {
    node.label(key)
        .or(node
            .label(successor)
            .filter(|_| cx.has(Behaviour::BetaZoneLabelTranslated)))
        .is_some_and(|own| zones.split("__").any(|zone| own == zone.trim()))
}

impl QueuePlugin for VolumeZone {
    fn events(&self, kind: Kind, _: Release) -> Action {
        match kind {
            Kind::StorageClass => Action::ADD,
            Kind::Node => Action::ADD | Action::LABEL,
            Kind::PersistentVolume | Kind::PersistentVolumeClaim => Action::ADD | Action::UPDATE,
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match (&change.old, &change.new) {
            (_, Some(Object::PersistentVolumeClaim(_))) => if_own_claim(cx, change),
            (_, Some(Object::StorageClass(class))) => Hint::queue_if(
                waits_for_consumer(class),
                "the new class waits for a consumer",
                "the new class binds at once",
            ),
            (Some(Object::PersistentVolume(old)), Some(Object::PersistentVolume(new))) => {
                Hint::queue_if(
                    topologies_of(old) != topologies_of(new),
                    "the volume's zones changed",
                    "the volume's zones are as they were",
                )
            }
            _ => Hint::Queue(ANY_SUCH_EVENT),
        }
    }
}

impl Plugin for VolumeZone {
    type State = Option<Vec<Topology>>;

    fn pre_filter(&self, cx: &Cx, state: &mut Self::State) -> Result<Prepared, Failure> {
        Ok(Prepared::skip_if(
            state.insert(topologies(cx)?).is_empty(),
            cx,
        ))
    }

    fn filter(&self, cx: &Cx, state: &Self::State, node: &NodeView) -> Verdict {
        let recomputed;
        let wanted = match state {
            Some(wanted) => wanted,
            None => {
                recomputed = topologies(cx)?;
                &recomputed
            }
        };
        if wanted
            .iter()
            .all(|topology| reaches(cx, node.info, topology))
            || keys()
                .iter()
                .all(|&(key, _)| node.info.label(key).is_none())
        {
            return Ok(());
        }
        Err(Failure::unresolvable(
            "node(s) had no available volume zone",
        ))
    }

    fn explain_rejection(&self, cx: &Cx, _: &Self::State, node: &NodeView) -> Vec<Finding> {
        let finding = |name| {
            let volume = claim(cx, name).ok()?.spec.volume_name;
            let wanted = topologies_of(cx.cluster.store.volumes.named(volume)?);
            let (key, _, zones) = wanted.iter().find(|it| !reaches(cx, node.info, it))?;
            let text = format!(
                "claim {name} is bound to volume {volume}, labelled {key}={zones}; {} has {}",
                node.info.name(),
                label_found(&node.info.node, *key)
            );
            let first =
                |&(key, _, zones): &Topology| Some((key, zones.split("__").next()?.trim().into()));
            Some(Finding::new(
                text,
                Storage::Elsewhere(wanted.iter().filter_map(first).collect()),
            ))
        };
        // A failed lookup is its own explanation.
        let names = cx.info.claim_names().filter(|_| topologies(cx).is_ok());
        names.filter_map(finding).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["VolumeZone"]);
        let zone = |zone| format!("topology.kubernetes.io/zone: {zone}");
        let cluster = |zones| {
            [
                node("a", &zone("east"), ""),
                node("b", &zone("west"), ""),
                plain_node("c"),
                bound_claim("data", "ReadWriteOnce", &zone(zones), ""),
                mounting("p", "data", ""),
            ]
        };
        table.nodes(
            "a node in another zone is rejected, and one in no zone is not",
            &cluster("east"),
            &[
                "a: fits",
                "b: node(s) had no available volume zone (unresolvable)",
                "c: fits",
            ],
        );
        table.nodes(
            "a volume may be in several zones",
            &cluster("east__west"),
            &["a: fits", "b: fits", "c: fits"],
        );
    }
}

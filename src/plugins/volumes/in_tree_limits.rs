//! EBSLimits, GCEPDLimits, AzureDiskLimits and CinderLimits, from before CSI: each rejects a node
//! that would have too many disks of its kind, unless the node has handed that kind to a CSI
//! driver.
//! Upstream: `plugins/nodevolumelimits/non_csi.go`, removed in 1.32.

use rustc_hash::FxHashSet;

use super::claims::class_of;
use super::limits::{
    Excess, MIGRATED, check_claims, inline_disks, migrated_driver, persistent_disks,
};
use crate::api::{Disk, Pod};
use crate::base::sym;
use crate::plugins::prelude::*;

/// Each plugin's name, the allocatable resource that sets its limit, and the limit otherwise.
/// In the order of [`MIGRATED`].
const KINDS: [(&str, &str, i64); 4] = [
    ("EBSLimits", "attachable-volumes-aws-ebs", 39),
    ("GCEPDLimits", "attachable-volumes-gce-pd", 16),
    ("AzureDiskLimits", "attachable-volumes-azure-disk", 16),
    ("CinderLimits", "attachable-volumes-cinder", 256),
];
const EBS_LIMIT_ON_NITRO: i64 = 25;

pub fn descriptor<const KIND: usize>(release: Release) -> Option<Descriptor> {
    let disks = ["EBS", "GCE", "Azure", "Cinder"][KIND];
    let about = format!("Limits the in-tree {disks} disks attached to a node.");
    let descriptor = Descriptor::new(KINDS[KIND].0, &about, &[Point::Filter], || {
        InTreeLimits(KIND)
    })
    .also_at(Point::PreFilter, release.has(Behaviour::VolumePreFilters));
    release.has(Behaviour::InTreeLimits).then_some(descriptor)
}

/// An index into [`KINDS`].
pub struct InTreeLimits(usize);

impl InTreeLimits {
    /// A claim that has no volume yet counts under its own name, if this kind would provision it.
    fn disks(&self, cx: &Cx, pod: &Pod) -> impl Iterator<Item = Sym> {
        let id = |disk: &Option<Box<Disk>>| {
            disk.as_ref().and_then(|disk| {
                [disk.volume_id, disk.pd_name, disk.disk_name]
                    .into_iter()
                    .find(|id| !id.is_empty())
            })
        };
        let store = &cx.cluster.store;
        pod.spec.volumes.iter().filter_map(move |volume| {
            let Some(name) = volume.claim_name(pod) else {
                return id(inline_disks(volume)[self.0]);
            };
            let claim = store.claims.get(pod.metadata.namespace, name)?;
            match store.volumes.named(claim.spec.volume_name) {
                Some(volume) => id(persistent_disks(volume)[self.0]),
                None => (class_of(cx, claim)?.provisioner == MIGRATED[self.0].0)
                    .then(|| sym(&claim.metadata.full_name())),
            }
        })
    }

    fn excess(&self, cx: &Cx, node: &NodeInfo) -> Option<Excess> {
        let (plugin, _) = MIGRATED[self.0];
        let csi_node = cx.cluster.store.csi_nodes.named(node.name());
        let migrated = csi_node.and_then(|csi_node| migrated_driver(cx, plugin, csi_node));
        if self.disks(cx, cx.pod()).next().is_none() || migrated.is_some() {
            return None;
        }
        let mut disks: FxHashSet<Sym> = (node.pods.iter())
            .flat_map(|other| self.disks(cx, &other.pod))
            .collect();
        let used = disks.len();
        disks.extend(self.disks(cx, cx.pod()));
        Excess::if_any(sym(plugin), used, disks.len() - used, self.limit(node))
    }

    fn limit(&self, node: &NodeInfo) -> i64 {
        let (name, resource, default) = KINDS[self.0];
        let instance_type = [
            "beta.kubernetes.io/instance-type",
            "node.kubernetes.io/instance-type",
        ]
        .into_iter()
        .find_map(|key| node.label(key.into()));
        let is_nitro = instance_type.is_some_and(|kind| {
            ["c5", "m5", "r5"]
                .iter()
                .any(|family| kind.starts_with(family))
                || kind.contains("t3")
                || kind.contains("z1d")
        });
        let reported = node
            .node
            .status
            .allocatable
            .get(resource.into())
            .map(|limit| limit.value());
        reported.unwrap_or(if name == "EBSLimits" && is_nitro {
            EBS_LIMIT_ON_NITRO
        } else {
            default
        })
    }
}

impl QueuePlugin for InTreeLimits {
    fn events(&self, kind: Kind, _: Release) -> Action {
        match kind {
            Kind::Node | Kind::PersistentVolumeClaim => Action::ADD,
            Kind::Pod => Action::DELETE,
            _ => Action::NONE,
        }
    }
}

impl Plugin for InTreeLimits {
    type State = ();

    fn pre_filter(&self, cx: &Cx, (): &mut ()) -> Result<Prepared, Failure> {
        Ok(Prepared::skip_if(self.passes_every_node(cx, &()), cx))
    }

    fn passes_every_node(&self, cx: &Cx, (): &()) -> bool {
        cx.pod().spec.volumes.iter().all(|volume| {
            volume.claim_name(cx.pod()).is_none() && inline_disks(volume)[self.0].is_none()
        })
    }

    fn filter(&self, cx: &Cx, (): &(), node: &NodeView) -> Verdict {
        check_claims(cx)?;
        match self.excess(cx, node.info) {
            Some(_) => Err(Failure::unschedulable("node(s) exceed max volume count")),
            None => Ok(()),
        }
    }

    fn explain_rejection(&self, cx: &Cx, (): &(), node: &NodeView) -> Vec<Finding> {
        Vec::from_iter(self.excess(cx, node.info).map(|excess| {
            let obstacle = Obstacle::Shortage {
                resource: KINDS[self.0].1.into(),
                missing: ((excess.used + excess.wanted) as i64).saturating_sub(excess.limit),
                allocatable: excess.limit,
            };
            Finding::new(excess.words(node.info), obstacle)
        }))
    }

    fn shortfall(&self, cx: &Cx, (): &(), node: &NodeView) -> f64 {
        self.excess(cx, node.info).map_or(1.0, |it| it.share())
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        for (plugin, resource, source) in [
            (&["EBSLimits"], "aws-ebs", "awsElasticBlockStore: {volumeID"),
            (&["GCEPDLimits"], "gce-pd", "gcePersistentDisk: {pdName"),
            (&["AzureDiskLimits"], "azure-disk", "azureDisk: {diskName"),
            (&["CinderLimits"], "cinder", "cinder: {volumeID"),
        ] {
            let table = Table::of(plugin).on("1.30");
            let status = format!("status: {{allocatable: {{attachable-volumes-{resource}: 1}}}}");
            let volumes = |disk| format!("volumes: [{{name: v, {source}: {disk}}}}}]");
            let cluster = |disk| {
                [
                    node("a", "", &status),
                    pod("holder", "", &format!("nodeName: a, {}", volumes("held"))),
                    pod("p", "", &volumes(disk)),
                ]
            };
            table.nodes(
                &format!("{plugin:?} rejects a disk beyond the node's limit"),
                &cluster("other"),
                &["a: node(s) exceed max volume count"],
            );
            table.nodes(
                &format!("{plugin:?} counts a shared disk once"),
                &cluster("held"),
                &["a: fits"],
            );
        }
    }
}

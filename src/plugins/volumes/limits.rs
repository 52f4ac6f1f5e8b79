//! NodeVolumeLimits: rejects a node that would have more volumes of a CSI driver than its CSINode
//! allows. Upstream: `plugins/nodevolumelimits/csi.go`.

use super::claims::{class_of, if_own_claim, not_found, not_owner, unresolvable};
use crate::api::{CSINode, Disk, Object, PersistentVolume, PersistentVolumeClaim, Pod, Volume};
use crate::base::{Order, counted, sym};
use crate::plugins::prelude::*;
use crate::trace::Storage;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::new(
        "NodeVolumeLimits",
        "Rejects nodes that cannot attach more volumes of a CSI driver.",
        &[Point::Filter],
        || NodeVolumeLimits,
    )
    .also_at(Point::PreFilter, release.has(Behaviour::VolumePreFilters));
    Some(descriptor)
}

pub struct NodeVolumeLimits;

/// A driver and a volume handle.
type Attachment = (Sym, Sym);

/// The in-tree plugins that CSI drivers have replaced, in the order of [`InTree`].
pub const MIGRATED: [(&str, &str); 5] = [
    ("kubernetes.io/aws-ebs", "ebs.csi.aws.com"),
    ("kubernetes.io/gce-pd", "pd.csi.storage.gke.io"),
    ("kubernetes.io/azure-disk", "disk.csi.azure.com"),
    ("kubernetes.io/cinder", "cinder.csi.openstack.org"),
    ("kubernetes.io/portworx-volume", "pxd.portworx.com"),
];

/// The driver that makes a StorageClass's volumes, which for an in-tree provisioner is another
/// name.
pub(crate) fn csi_driver_of(provisioner: Sym) -> Sym {
    let migrated = MIGRATED.iter().find(|(plugin, _)| provisioner == *plugin);
    migrated.map_or(provisioner, |(_, driver)| sym(driver))
}

type InTree<'a> = [&'a Option<Box<Disk>>; 5];

pub fn inline_disks(volume: &Volume) -> InTree<'_> {
    [
        &volume.aws_elastic_block_store,
        &volume.gce_persistent_disk,
        &volume.azure_disk,
        &volume.cinder,
        &volume.portworx_volume,
    ]
}

pub fn persistent_disks(volume: &PersistentVolume) -> InTree<'_> {
    let spec = &volume.spec;
    [
        &spec.aws_elastic_block_store,
        &spec.gce_persistent_disk,
        &spec.azure_disk,
        &spec.cinder,
        &spec.portworx_volume,
    ]
}

/// The in-tree plugin's name and the disk's handle.
fn in_tree(disks: InTree) -> Option<(&'static str, Sym)> {
    disks
        .into_iter()
        .zip(MIGRATED)
        .find_map(|(disk, (plugin, _))| {
            let disk = disk.as_ref()?;
            Some((
                plugin,
                [disk.volume_id, disk.pd_name]
                    .into_iter()
                    .find(|id| !id.is_empty())
                    .unwrap_or(disk.disk_uri),
            ))
        })
}

/// The CSI driver that an in-tree volume counts against on this node, if it has migrated.
pub fn migrated_driver(cx: &Cx, plugin: &str, node: &CSINode) -> Option<Sym> {
    let (_, driver) = MIGRATED.iter().find(|(known, _)| *known == plugin)?;
    let taken_for_granted = match plugin {
        "kubernetes.io/cinder" => true,
        "kubernetes.io/portworx-volume" => cx.has(Behaviour::PortworxMigrationTakenForGranted),
        _ => cx.has(Behaviour::MigrationTakenForGranted),
    };
    let listed = node
        .metadata
        .annotation(crate::sym!("storage.alpha.kubernetes.io/migrated-plugins"))
        .unwrap_or_default();
    (taken_for_granted || listed.split(',').any(|name| name == plugin)).then(|| sym(driver))
}

fn may_attach(volume: &Volume) -> bool {
    volume.persistent_volume_claim.is_some()
        || volume.ephemeral.is_some()
        || in_tree(inline_disks(volume)).is_some()
}

fn attachment_of_claim(
    cx: &Cx,
    claim: &PersistentVolumeClaim,
    node: &CSINode,
) -> Option<Attachment> {
    let Some(volume) = cx.cluster.store.volumes.named(claim.spec.volume_name) else {
        // No volume yet: the one to be provisioned counts, under a handle of its own.
        let provisioner = class_of(cx, claim)?.provisioner;
        let is_in_tree = MIGRATED.iter().any(|(plugin, _)| provisioner == *plugin);
        let driver = if is_in_tree {
            migrated_driver(cx, &provisioner, node)?
        } else {
            provisioner
        };
        return Some((driver, sym(&claim.metadata.full_name())));
    };
    match &volume.spec.csi {
        Some(csi) => Some((csi.driver, csi.volume_handle)),
        None => in_tree(persistent_disks(volume))
            .and_then(|(plugin, handle)| Some((migrated_driver(cx, plugin, node)?, handle))),
    }
}

fn attachments<'a>(
    cx: &'a Cx,
    pod: &'a Pod,
    node: &'a CSINode,
) -> impl Iterator<Item = Attachment> {
    pod.spec
        .volumes
        .iter()
        .filter_map(|volume| match volume.claim_name(pod) {
            Some(name) => attachment_of_claim(
                cx,
                cx.cluster.store.claims.get(pod.metadata.namespace, name)?,
                node,
            ),
            None => in_tree(inline_disks(volume))
                .and_then(|(plugin, handle)| Some((migrated_driver(cx, plugin, node)?, handle))),
        })
}

pub fn check_claims(cx: &Cx) -> Verdict {
    let namespace = cx.pod().metadata.namespace;
    for volume in &cx.pod().spec.volumes {
        let Some(name) = volume.claim_name(cx.pod()) else {
            continue;
        };
        match cx.cluster.store.claims.get(namespace, name) {
            None => {
                return Err(unresolvable(format!(
                    "looking up PVC {namespace}/{name}: {}",
                    not_found("persistentvolumeclaim", name)
                )));
            }
            Some(claim) if volume.ephemeral.is_some() && !claim.is_owned_by(cx.pod()) => {
                return Err(Failure::error(&not_owner(cx, claim)));
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn limit(node: &CSINode, driver: Sym) -> Option<i32> {
    node.spec
        .drivers
        .iter()
        .find(|known| known.name == driver)?
        .allocatable
        .count
}

/// A kind of volume of which a node cannot attach all that the pod wants.
pub struct Excess {
    pub driver: Sym,
    pub used: usize,
    /// Those that are not attached already.
    pub wanted: usize,
    pub limit: i64,
}

impl Excess {
    pub fn if_any(driver: Sym, used: usize, wanted: usize, limit: i64) -> Option<Self> {
        ((used + wanted) as i64 > limit).then_some(Self {
            driver,
            used,
            wanted,
            limit,
        })
    }

    pub fn words(&self, node: &NodeInfo) -> String {
        let Self {
            driver,
            used,
            wanted,
            limit,
        } = self;
        let (wanted, node) = (counted(*wanted, "more volume"), node.name());
        format!("needs {wanted} of {driver}; {node} has {used} attached, of at most {limit}")
    }

    /// The share of the volumes that are over the limit.
    pub fn share(&self) -> f64 {
        1.0 - self.limit.max(0) as f64 / (self.used + self.wanted).max(1) as f64
    }
}

fn excesses(cx: &Cx, node: &NodeInfo) -> Vec<Excess> {
    let store = &cx.cluster.store;
    let Some(csi_node) = store.csi_nodes.named(node.name()) else {
        return Vec::new();
    };
    let mut wanted: Vec<_> = attachments(cx, cx.pod(), csi_node)
        .filter(|&(driver, _)| limit(csi_node, driver).is_some())
        .collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    let mut all: Vec<_> = node
        .pods
        .iter()
        .flat_map(|other| attachments(cx, &other.pod, csi_node))
        .collect();
    wanted.retain(|attachment| !all.contains(attachment));
    let recorded = store.volume_attachments.iter().filter(|attachment| {
        attachment.spec.node_name == node.name() && cx.has(Behaviour::CountsVolumeAttachments)
    });
    all.extend(recorded.filter_map(|attachment| {
        let volume = store
            .volumes
            .named(attachment.spec.source.persistent_volume_name)?;
        Some((
            attachment.spec.attacher,
            volume.spec.csi.as_ref()?.volume_handle,
        ))
    }));
    for list in [&mut all, &mut wanted] {
        list.order();
        list.dedup();
    }
    let excess = |wanted: &[Attachment]| {
        let (driver, _) = *wanted.first()?;
        let used = all.iter().filter(|(other, _)| *other == driver).count();
        Excess::if_any(driver, used, wanted.len(), limit(csi_node, driver)?.into())
    };
    wanted
        .chunk_by(|a, b| a.0 == b.0)
        .filter_map(excess)
        .collect()
}

impl QueuePlugin for NodeVolumeLimits {
    fn events(&self, kind: Kind, release: Release) -> Action {
        match kind {
            Kind::CSINode => {
                Action::ADD | Action::UPDATE.when(release.has(Behaviour::RaisedVolumeLimitWakes))
            }
            Kind::Pod | Kind::VolumeAttachment => Action::DELETE,
            Kind::PersistentVolumeClaim => Action::ADD,
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match (&change.old, &change.new) {
            (Some(Object::Pod(deleted)), _) => Hint::queue_if(
                deleted.spec.volumes.iter().any(may_attach),
                "the deleted pod may have had a volume attached",
                "the deleted pod had no attachable volume",
            ),
            (_, Some(Object::PersistentVolumeClaim(_))) => if_own_claim(cx, change),
            (Some(Object::CSINode(old)), Some(Object::CSINode(new))) => {
                let raised = new.spec.drivers.iter().any(|driver| {
                    driver.allocatable.count.unwrap_or(0) > limit(old, driver.name).unwrap_or(0)
                });
                Hint::queue_if(
                    raised,
                    "a driver's limit went up",
                    "no driver's limit went up",
                )
            }
            _ => Hint::Queue(ANY_SUCH_EVENT),
        }
    }
}

impl Plugin for NodeVolumeLimits {
    type State = ();

    fn pre_filter(&self, cx: &Cx, (): &mut ()) -> Result<Prepared, Failure> {
        Ok(Prepared::skip_if(self.passes_every_node(cx, &()), cx))
    }

    fn passes_every_node(&self, cx: &Cx, (): &()) -> bool {
        !cx.pod().spec.volumes.iter().any(may_attach)
    }

    fn filter(&self, cx: &Cx, (): &(), node: &NodeView) -> Verdict {
        check_claims(cx)?;
        if excesses(cx, node.info).is_empty() {
            Ok(())
        } else {
            Err(Failure::unschedulable("node(s) exceed max volume count"))
        }
    }

    fn explain_rejection(&self, cx: &Cx, (): &(), node: &NodeView) -> Vec<Finding> {
        let csi_node = cx.cluster.store.csi_nodes.named(node.info.name());
        let finding = |excess: &Excess| {
            let (drivers, csi_node) = csi_node.map(|it| (&it.spec.drivers, it.metadata.span))?;
            let index = drivers.iter().position(|it| it.name == excess.driver)?;
            let count = excess.used + excess.wanted;
            let obstacle = Storage::AttachLimit {
                csi_node,
                index,
                count,
            };
            Some(Finding::new(excess.words(node.info), obstacle))
        };
        excesses(cx, node.info).iter().filter_map(finding).collect()
    }

    fn shortfall(&self, cx: &Cx, (): &(), node: &NodeView) -> f64 {
        excesses(cx, node.info).first().map_or(1.0, Excess::share)
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeVolumeLimits"]);
        let drivers = "spec: {drivers: [{name: disks, allocatable: {count: 1}}]}";
        let cluster = |claim| {
            [
                plain_node("a"),
                object("CSINode", "a", "", drivers),
                bound_claim("held", "ReadWriteOnce", "", ""),
                bound_claim("other", "ReadWriteOnce", "", ""),
                mounting("holder", "held", "nodeName: a"),
                mounting("p", claim, ""),
            ]
        };
        table.nodes(
            "a volume beyond the driver's limit is rejected",
            &cluster("other"),
            &["a: node(s) exceed max volume count"],
        );
        table.nodes(
            "a volume that is attached already is not counted again",
            &cluster("held"),
            &["a: fits"],
        );
    }
}

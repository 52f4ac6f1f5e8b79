//! VolumeRestrictions: rejects a node where another pod has the same inline disk, and every node
//! while a ReadWriteOncePod claim is in use. Upstream: `plugins/volumerestrictions`.

use std::cell::OnceCell;

use super::claims::{claim, if_own_claim, missing};
use crate::api::{AccessMode, Disk, Pod, Volume};
use crate::base::listed;
use crate::cluster::PodInfo;
use crate::plugins::prelude::*;
use crate::trace::Storage;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "VolumeRestrictions",
        "Rejects nodes where a disk, or a ReadWriteOncePod claim, is in use.",
        &[Point::PreFilter, Point::Filter],
        || VolumeRestrictions,
    ))
}

pub struct VolumeRestrictions;

#[derive(Default)]
pub struct State {
    pre_filtered: bool,
    exclusive_claims: Vec<Sym>,
    in_use: i32,
    /// The same for every node, and worked out only for an explanation.
    about_claims: OnceCell<Vec<Finding>>,
}

fn has_restricted_disk(volume: &Volume) -> bool {
    volume.gce_persistent_disk.is_some()
        || volume.aws_elastic_block_store.is_some()
        || volume.iscsi.is_some()
        || volume.rbd.is_some()
}

/// EBS cannot be shared at all; the others can if both pods only read.
fn conflict(a: &Volume, b: &Volume) -> bool {
    let same = |a: &Option<Box<Disk>>, b: &Option<Box<Disk>>, test: fn(&Disk, &Disk) -> bool| {
        a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| test(a, b))
    };
    fn writes(a: &Disk, b: &Disk) -> bool {
        !(a.read_only && b.read_only)
    }
    same(
        &a.aws_elastic_block_store,
        &b.aws_elastic_block_store,
        |a, b| a.volume_id == b.volume_id,
    ) || same(&a.gce_persistent_disk, &b.gce_persistent_disk, |a, b| {
        a.pd_name == b.pd_name && writes(a, b)
    }) || same(&a.iscsi, &b.iscsi, |a, b| a.iqn == b.iqn && writes(a, b))
        || same(&a.rbd, &b.rbd, |a, b| {
            let image = |disk: &Disk| (disk.pool.map_or("rbd", |pool| pool.as_str()), disk.image);
            image(a) == image(b)
                && a.monitors
                    .iter()
                    .any(|monitor| b.monitors.contains(monitor))
                && writes(a, b)
        })
}

fn shares_disk(pod: &Pod, other: &Pod) -> bool {
    pod.spec.volumes.iter().any(|own| {
        other
            .spec
            .volumes
            .iter()
            .any(|theirs| conflict(own, theirs))
    })
}

/// Who uses a ReadWriteOncePod claim, if anyone does.
fn holders(cx: &Cx, name: Sym) -> Option<Finding> {
    let metadata = &claim(cx, name).ok()?.metadata;
    let pods = cx
        .cluster
        .nodes()
        .flat_map(|node| &node.pods)
        .filter(|other| {
            other.pod.metadata.namespace == metadata.namespace
                && other.claim_names().any(|it| it == name)
        });
    let users = listed(pods.map(|other| format!("{} on {}", other.name, other.pod.spec.node_name)));
    let obstacle = Storage::Held {
        claim: name,
        span: metadata.span,
    };
    let text = format!("claim {name} is ReadWriteOncePod, and is held by {users}");
    (!users.is_empty()).then(|| Finding::new(text, obstacle))
}

impl QueuePlugin for VolumeRestrictions {
    fn events(&self, kind: Kind, _: Release) -> Action {
        match kind {
            Kind::Pod => Action::DELETE,
            Kind::Node => Action::ADD,
            Kind::PersistentVolumeClaim => Action::ADD,
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match (change.kind, change.pods()) {
            (_, (Some(deleted), _)) => {
                let shares_claim = || {
                    deleted
                        .spec
                        .volumes
                        .iter()
                        .filter_map(|volume| volume.persistent_volume_claim.as_ref())
                        .any(|source| cx.info.claim_names().any(|own| own == source.claim_name))
                };
                let freed = deleted.metadata.namespace == cx.pod().metadata.namespace
                    && (shares_disk(cx.pod(), deleted) || shares_claim());
                Hint::queue_if(
                    freed,
                    "the deleted pod used one of this pod's volumes",
                    "the deleted pod used none of this pod's volumes",
                )
            }
            (Kind::PersistentVolumeClaim, _) => if_own_claim(cx, change),
            _ => Hint::Queue(ANY_SUCH_EVENT),
        }
    }
}

impl Plugin for VolumeRestrictions {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        for name in cx
            .info
            .claim_names()
            .filter(|_| cx.has(Behaviour::ReadWriteOncePod))
        {
            let claim = claim(cx, name)?;
            if claim
                .spec
                .access_modes
                .contains(&AccessMode::ReadWriteOncePod)
                && !state.exclusive_claims.contains(&name)
            {
                state.exclusive_claims.push(name);
                state.in_use += i32::from(cx.cluster.is_claim_in_use(claim.metadata.key()));
            }
        }
        state.pre_filtered = true;
        Ok(Prepared::skip_if(
            state.in_use == 0 && !cx.pod().spec.volumes.iter().any(has_restricted_disk),
            cx,
        ))
    }

    fn check_pods_are_counted(&self, cx: &Cx, state: &State) -> Verdict {
        if !state.pre_filtered && cx.has(Behaviour::ReadWriteOncePod) {
            return Err(Failure::error(
                "cannot read \"PreFilterVolumeRestrictions\" from cycleState",
            ));
        }
        Ok(())
    }

    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        if cx.pod().spec.volumes.iter().any(has_restricted_disk)
            && node
                .info
                .pods
                .iter()
                .any(|other| shares_disk(cx.pod(), &other.pod))
        {
            return Err(Failure::unschedulable("node(s) had no available disk"));
        }
        self.check_pods_are_counted(cx, state)?;
        let uses = |other: &PodInfo| {
            other
                .claim_names()
                .filter(|name| state.exclusive_claims.contains(name))
                .count() as i32
        };
        match state.in_use + node.changes(uses) {
            ..=0 => Ok(()),
            _ if cx.has(Behaviour::ReadWriteOncePodReworded) => Err(Failure::unschedulable(
                "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access \
                 mode already in-use by another pod",
            )),
            _ => Err(Failure::unschedulable(
                "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod \
                 access mode",
            )),
        }
    }

    fn explain_rejection(&self, cx: &Cx, state: &State, node: &NodeView) -> Vec<Finding> {
        let mut findings = (state.about_claims)
            .get_or_init(|| {
                let held = state.exclusive_claims.iter().map(|&name| holders(cx, name));
                let missing = cx.info.claim_names().map(|name| missing(cx, name));
                held.chain(missing).flatten().collect()
            })
            .clone();
        for own in &cx.pod().spec.volumes {
            let mut others = node.info.pods.iter();
            if let Some(other) = others.find(|it| {
                it.pod
                    .spec
                    .volumes
                    .iter()
                    .any(|theirs| conflict(own, theirs))
            }) {
                let rule = match own.aws_elastic_block_store {
                    Some(_) => "an EBS disk cannot be shared",
                    None => "it can be shared only if both are readOnly",
                };
                let (volume, other, node) = (own.name, other.name, node.info.name());
                let text =
                    format!("volume {volume} is a disk that {other} uses on {node}, and {rule}");
                findings.push(Finding::new(text, None));
            }
        }
        findings
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["VolumeRestrictions"]);
        let sharing_a_disk = |read_only| {
            let disk = format!("gcePersistentDisk: {{pdName: d, readOnly: {read_only}}}");
            let volumes = format!("volumes: [{{name: v, {disk}}}]");
            [
                plain_node("a"),
                plain_node("b"),
                pod("holder", "", &format!("nodeName: a, {volumes}")),
                pod("p", "", &volumes),
            ]
        };
        table.nodes(
            "two writers cannot share a disk on a node",
            &sharing_a_disk(false),
            &["a: node(s) had no available disk", "b: fits"],
        );
        table.nodes(
            "two readers can",
            &sharing_a_disk(true),
            &["a: fits", "b: fits"],
        );
        let in_use = |node| {
            format!(
                "{node}: node(s) unavailable due to PersistentVolumeClaim with \
                 ReadWriteOncePod access mode already in-use by another pod"
            )
        };
        table.nodes(
            "a ReadWriteOncePod claim that is in use rejects every node",
            &[
                plain_node("a"),
                plain_node("b"),
                bound_claim("data", "ReadWriteOncePod", "", ""),
                mounting("holder", "data", "nodeName: a"),
                mounting("p", "data", ""),
            ],
            &[&in_use("a"), &in_use("b")],
        );
    }
}

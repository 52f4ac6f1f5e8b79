//! The remedies for claims, volumes and attach limits.

use serde_json::{Value as Json, json};

use super::{Change, Remedy, Subjects, Target, path};
use crate::api::{PersistentVolumeClaim, hostname_label};
use crate::base::Sym;
use crate::lint::volume_for;
use crate::trace::Storage;

impl Subjects<'_> {
    pub(super) fn storage_remedies(&self, obstacle: &Storage, node: Sym) -> Vec<Remedy> {
        match obstacle {
            Storage::Misspelt { claim, meant } => {
                let is_it =
                    |volume: &Json| volume["persistentVolumeClaim"]["claimName"] == claim.as_str();
                let index = self
                    .pod_items("volumes")
                    .iter()
                    .position(|it| is_it(&it.to_json()));
                Vec::from_iter(index.map(|index| {
                    self.on_pod(
                        format!("use claim {meant} in place of {claim}"),
                        &format!("volumes.{index}.persistentVolumeClaim.claimName"),
                        Change::Set(json!(meant)),
                    )
                }))
            }
            Storage::Immediate { claim, class } => {
                let label = format!("add a volume bound to claim {}", claim.metadata.name);
                let wait = class.map(|(class, span)| {
                    set(
                        format!("make class {class} WaitForFirstConsumer"),
                        Target::Other(Some(span)),
                        "volumeBindingMode",
                        json!("WaitForFirstConsumer"),
                    )
                });
                wait.into_iter()
                    .chain([set(label, Target::New, "", volume_for(claim))])
                    .collect()
            }
            Storage::NoVolume { claim, largest } => {
                let (name, size) = (claim.metadata.name, claim.size().unwrap_or_default());
                let shrink = largest.map(|largest| {
                    set(
                        format!("lower claim {name} to {largest}"),
                        Target::Other(claim.metadata.span),
                        "spec.resources.requests.storage",
                        json!(largest),
                    )
                });
                let label = format!("add a {size} volume on {node} for claim {name}");
                let add = set(label, Target::New, "", self.local_volume(claim, node));
                shrink.into_iter().chain([add]).collect()
            }
            // A volume does not move; `another_node` goes to it.
            Storage::Elsewhere(_) => Vec::new(),
            Storage::AttachLimit {
                csi_node,
                index,
                count,
            } => vec![set(
                format!("raise the attach limit of {node} to {count}"),
                Target::Other(*csi_node),
                &format!("spec.drivers.{index}.allocatable.count"),
                json!(count),
            )],
            Storage::Held { claim, span } => vec![set(
                format!("make claim {claim} ReadWriteOnce"),
                Target::Other(*span),
                "spec.accessModes",
                json!(["ReadWriteOnce"]),
            )],
        }
    }

    /// Reserved for the claim, which is bound to it once the scheduler has chosen the node.
    fn local_volume(&self, claim: &PersistentVolumeClaim, node: Sym) -> Json {
        let key = hostname_label();
        let labels = self.node.and_then(|it| it.at(&path("metadata.labels")));
        let host = labels.and_then(|it| it.text_at(&key)).unwrap_or(&node);
        let rule = json!({"key": key, "operator": "In", "values": [host]});
        let mut volume = volume_for(claim);
        volume["metadata"]["name"] = json!(format!("{}-on-{node}", claim.metadata.name));
        volume["spec"]["volumeMode"] = json!(claim.spec.volume_mode);
        volume["spec"]["nodeAffinity"] =
            json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}});
        volume["status"]["phase"] = json!("Available");
        volume
    }
}

fn set(label: String, target: Target, field: &str, value: Json) -> Remedy {
    let changes = vec![(path(field), Change::Set(value))];
    Remedy {
        label,
        target,
        changes,
    }
}

//! The remedies for claims and volumes.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::{Disturbance, Remedy, Subject};
use crate::analysis::writes::Write;
use crate::api::{Kind, Object, PersistentVolumeClaim, hostname_label};
use crate::base::Sym;
use crate::lint::volume_for;
use crate::trace::Storage;
use crate::yaml::{Change, path};

impl Subject<'_> {
    pub(super) fn storage_remedies(&self, obstacle: &Storage, node: Sym) -> Vec<Remedy> {
        match obstacle {
            Storage::Misspelt { claim, meant } => {
                let is_it = |it: &Json| it["persistentVolumeClaim"]["claimName"] == claim.as_str();
                Vec::from_iter(self.items("volumes").iter().position(is_it).map(|index| {
                    let label = format!("use claim {meant} in place of {claim}");
                    let field = format!("volumes.{index}.persistentVolumeClaim.claimName");
                    self.set(label, Disturbance::CORRECTION, &field, json!(meant))
                }))
            }
            Storage::Immediate { claim, class } => {
                let class = class
                    .and_then(|it| self.cluster.get(Kind::StorageClass, (Sym::default(), it.0)));
                let wait = class.map(|class| {
                    let label =
                        format!("make class {} WaitForFirstConsumer", class.metadata().name);
                    set(
                        label,
                        class,
                        "volumeBindingMode",
                        json!("WaitForFirstConsumer"),
                    )
                });
                let label = format!("add a volume bound to claim {}", claim.metadata.name);
                wait.into_iter()
                    .chain([add(label, volume_for(claim))])
                    .collect()
            }
            Storage::NoVolume { claim, largest } => {
                let (name, size) = (claim.metadata.name, claim.size().unwrap_or_default());
                let shrink = largest.map(|largest| {
                    let claim = Object::PersistentVolumeClaim(Rc::new((**claim).clone()));
                    set(
                        format!("lower claim {name} to {largest}"),
                        claim,
                        "spec.resources.requests.storage",
                        json!(largest),
                    )
                });
                let label = format!("add a {size} volume on {node} for claim {name}");
                shrink
                    .into_iter()
                    .chain([add(label, self.local_volume(claim, node))])
                    .collect()
            }
            // A volume does not move, and a node's limit is its machine's: a new node mends these.
            Storage::Elsewhere(_) | Storage::AttachLimit { .. } => Vec::new(),
            // A bound claim cannot change without losing its data.
            Storage::Held { .. } => Vec::new(),
        }
    }

    /// Reserved for the claim, which is bound to it once the scheduler has chosen the node.
    fn local_volume(&self, claim: &PersistentVolumeClaim, node: Sym) -> Json {
        let key = hostname_label();
        let host = self
            .cluster
            .node_named(node)
            .and_then(|it| it.label(key))
            .unwrap_or(node);
        let rule = json!({"key": key, "operator": "In", "values": [host]});
        let mut volume = volume_for(claim);
        volume["metadata"]["name"] = json!(format!("{}-on-{node}", claim.metadata.name));
        volume["spec"]["volumeMode"] = json!(claim.spec.volume_mode);
        volume["spec"]["nodeAffinity"] =
            json!({"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}});
        volume
    }
}

fn set(label: String, object: Object, field: &str, value: Json) -> Remedy {
    let write = Write::Change(object, vec![(path(field), Change::Set(value))]);
    Remedy::new(label, Disturbance::MODEST, vec![write])
}

/// The API server takes no volume without a source.
fn add(label: String, mut volume: Json) -> Remedy {
    let folder = format!(
        "/mnt/{}",
        volume["metadata"]["name"].as_str().unwrap_or_default()
    );
    volume.as_object_mut().map(|it| it.shift_remove("status"));
    volume["spec"]["hostPath"] = json!({"path": folder});
    Remedy::new(label, Disturbance::WEAKER_RULE, vec![Write::Create(volume)])
}

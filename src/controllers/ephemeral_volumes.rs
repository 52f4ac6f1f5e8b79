//! The ephemeral volume controller: one claim for each generic ephemeral volume of a pending pod,
//! unless the scenario's events play that part.

use std::rc::Rc;

use super::{Context, Controller, LATENCY};
use crate::api::{Key, Kind, Object, OwnerReference, Pod};
use crate::base::sym;
use crate::cluster::Change;
use crate::scheduler::Cause;
use crate::sym;

pub(super) struct EphemeralVolumeController;

fn needs_claims(pod: &Pod) -> bool {
    !pod.is_assigned() && pod.spec.volumes.iter().any(|it| it.ephemeral.is_some())
}

impl Controller for EphemeralVolumeController {
    fn start(&self, cx: &mut dyn Context) {
        let pods = cx.cluster().pods().filter(|info| needs_claims(&info.pod));
        for key in pods.map(|it| it.pod.metadata.key()).collect::<Vec<_>>() {
            cx.sync_at(LATENCY, &Self, key);
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (None, Some(pod)) = change.pods()
            && needs_claims(pod)
        {
            cx.sync_at(cx.now() + LATENCY, &Self, pod.metadata.key());
        }
    }

    fn sync(&self, key @ (namespace, pod_name): Key, cx: &mut dyn Context) {
        let Some(Object::Pod(pod)) = cx.cluster().get(Kind::Pod, key) else {
            return;
        };
        let volumes = pod.spec.volumes.iter();
        for (source, name) in
            volumes.filter_map(|it| it.ephemeral.as_ref().zip(it.claim_name(&pod)))
        {
            if cx
                .memory()
                .claims
                .to_be_created
                .contains(&(namespace, name))
            {
                continue;
            }
            let mut claim = source.volume_claim_template.clone();
            (claim.metadata.namespace, claim.metadata.name) = (namespace, name);
            claim.metadata.owner_references = vec![OwnerReference {
                api_version: sym!("v1"),
                kind: sym!("Pod"),
                name: pod_name,
                uid: sym(&pod.metadata.uid),
                controller: true,
            }];
            // A claim of that name that is there already is left as it is, owned or not.
            let cause = Cause::Consequence("created for an ephemeral volume");
            _ = cx.create(Object::PersistentVolumeClaim(Rc::new(claim)), cause);
        }
    }
}

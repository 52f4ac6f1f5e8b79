//! When a pod with claims may enter the queue, and which events can undo its rejections.

use super::{DynamicResources, unresolvable};
use crate::api::Object;
use crate::devices::pod_claims;
use crate::plugins::prelude::*;

impl QueuePlugin for DynamicResources {
    fn pre_enqueue(&self, cx: &Cx) -> Verdict {
        match cx.has(Behaviour::DynamicResources) {
            true => (pod_claims(cx.cluster, cx.pod()).map(drop)).map_err(|why| unresolvable(&why)),
            false => Ok(()),
        }
    }

    fn events(&self, kind: Kind, release: Release) -> Action {
        let taints = Action::TAINT.when(!release.has(Behaviour::QueueingHints));
        let events = match kind {
            Kind::Node => Action::ADD | Action::LABEL | Action::ALLOCATABLE | taints,
            Kind::Pod => Action::GENERATED_CLAIM,
            Kind::ResourceClaim | Kind::DeviceClass | Kind::ResourceSlice => {
                Action::ADD | Action::UPDATE
            }
            _ => Action::NONE,
        };
        events.when(release.has(Behaviour::DynamicResources))
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        let (old, new) = change.sides(|object| match object {
            Object::ResourceClaim(claim) => Some(claim),
            _ => None,
        });
        if new.is_none() && change.kind != Kind::Pod {
            return Hint::Queue(ANY_SUCH_EVENT);
        }
        let Ok(claims) = pod_claims(cx.cluster, cx.pod()) else {
            return Hint::Skip("not all of the pod's claims can be used yet");
        };
        let Some(new) = new else {
            return Hint::queue_if(
                change.is_about(cx.pod()),
                "the pod's claims have been made",
                "the claims are another pod's",
            );
        };
        let is_own = (claims.iter()).any(|it| it.metadata.key() == new.metadata.key());
        match old {
            Some(old) if old.status.allocation.is_some() && new.status.allocation.is_none() => {
                Hint::Queue("a claim gave up its devices")
            }
            _ if !is_own => Hint::Skip("the pod does not use that claim"),
            None => Hint::Queue("the pod's claim has been created"),
            Some(old) => Hint::queue_if(
                old.status != new.status,
                "the status of the pod's claim changed",
                "the status of the pod's claim is as it was",
            ),
        }
    }
}

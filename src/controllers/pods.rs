//! Making pods from a template, and deleting them.

use std::rc::Rc;

use super::ownership::{OwnedPod, is_bound};
use super::workload_state::scalable_owner;
use super::workloads::{WorkloadId, record};
use super::{Context, unmanaged_pods};
use crate::api::*;
use crate::base::limits::{MAX_MADE_POD_BYTES, MAX_MADE_PODS};
use crate::base::{SimTime, Sym, sym};
use crate::framework::Random;
use crate::scheduler::Cause;
use crate::sym;

/// The metadata of something that `owner` makes from its template.
pub(super) fn owned_by(kind: Kind, owner: &Workload) -> ObjectMeta {
    ObjectMeta {
        namespace: owner.metadata.namespace,
        labels: owner.spec.template.metadata.labels.clone(),
        owner_references: vec![OwnerReference {
            api_version: if kind == Kind::Job {
                sym!("batch/v1")
            } else {
                sym!("apps/v1")
            },
            kind: sym(kind.name()),
            name: owner.metadata.name,
            uid: sym(&owner.metadata.uid),
            controller: true,
        }],
        span: owner.metadata.span,
        ..ObjectMeta::default()
    }
}

/// A pod with no name yet.
pub(super) fn from_template(kind: Kind, workload: &Workload) -> Pod {
    let template = &workload.spec.template;
    Pod {
        metadata: ObjectMeta {
            annotations: template.metadata.annotations.clone(),
            ..owned_by(kind, workload)
        },
        spec: template.spec.clone(),
        ..Pod::default()
    }
}

/// Where upstream has five random characters, this counts up, so that events can name a pod.
pub(super) fn generate_name(id: WorkloadId, prefix: &str, cx: &mut dyn Context) -> Sym {
    loop {
        let serial = &mut record(id, cx).serial;
        *serial += 1;
        let name = sym(&format!("{prefix}-{serial:05}"));
        if cx.cluster().get(Kind::Pod, (id.1.0, name)).is_none() {
            return name;
        }
    }
}

/// What is made at time 0 is part of the starting state, and not news.
fn made_by_controller(cx: &dyn Context) -> Cause {
    const VERB: &str = "created by its controller";
    if cx.memory().workloads.started {
        Cause::Consequence(VERB)
    } else {
        Cause::Routine(VERB)
    }
}

/// Whether the API server took the pod.
pub(super) fn make_pod(id: WorkloadId, mut pod: Pod, cx: &mut dyn Context) -> bool {
    if cx.memory().workloads.pods_made >= MAX_MADE_PODS {
        cx.cut_short(format!("the workloads made {MAX_MADE_PODS} pods"));
        return false;
    }
    let bytes = pod.bytes_in_a_run();
    if cx.memory().workloads.bytes_made + bytes > MAX_MADE_POD_BYTES {
        let limit = MAX_MADE_POD_BYTES >> 20;
        cx.cut_short(format!("the workloads' pods reached {limit} MiB of memory"));
        return false;
    }
    if (cx.memory().never_preempts).is_some_and(|it| Some(it) == scalable_owner(&pod, cx)) {
        pod.spec.preemption_policy = Some(PreemptionPolicy::Never);
    }
    let is_made = make(id, Object::Pod(Rc::new(pod)), cx);
    if is_made {
        cx.memory_mut().workloads.pods_made += 1;
        cx.memory_mut().workloads.bytes_made += bytes;
    }
    is_made
}

/// Whether the API server took the object. If not, the workload remembers why.
pub(super) fn make(id: WorkloadId, object: Object, cx: &mut dyn Context) -> bool {
    let Err(refusal) = cx.create(object, made_by_controller(cx)) else {
        return true;
    };
    record(id, cx).failed_create = Some(refusal);
    cx.memory_mut().workloads.refused.insert(id);
    false
}

pub(super) fn delete_pod(owned: &OwnedPod, cx: &mut dyn Context) {
    let Some(pod) = cx.cluster().pod(owned.name).map(|info| info.pod.clone()) else {
        return;
    };
    if !is_bound(owned.name, &pod, cx) {
        cx.delete(
            Object::Pod(pod),
            Cause::Consequence("deleted by its controller"),
        );
    } else if !pod.metadata.is_terminating() {
        let mut marked = (*pod).clone();
        marked.metadata.deletion_timestamp = Some(Timestamp::default());
        let cause = Cause::Consequence("deleted by its controller, and terminating");
        cx.update(Object::Pod(pod), Object::Pod(Rc::new(marked)), cause);
    }
}

/// `reason` goes into the pod's DisruptionTarget condition, and `words` into the timeline.
pub(super) fn evict(pod: &Rc<Pod>, reason: Sym, words: &'static str, cx: &mut dyn Context) {
    unmanaged_pods::note_eviction(pod, cx);
    let evicted = Object::Pod(Rc::new(pod.disrupted(reason)));
    cx.update(Object::Pod(pod.clone()), evicted, Cause::Consequence(words));
}

/// For what a real cluster does in no fixed order. The scenario's seed decides it here.
pub(super) fn shuffle<T>(items: &mut [T], name: impl Fn(&T) -> Sym, cx: &dyn Context) {
    items.sort_by_cached_key(|item| draw(name(item), u32::MAX as usize, cx));
}

/// A number below `bound` that depends only on the seed, the name and the time.
pub(super) fn draw(name: Sym, bound: usize, cx: &dyn Context) -> usize {
    draw_at(cx.now(), name, bound, cx)
}

pub(super) fn draw_at(time: SimTime, name: Sym, bound: usize, cx: &dyn Context) -> usize {
    Random::for_attempt(cx.seed(), &name, time.0 as u32).below(bound)
}

//! Whether an event is worth another attempt for a pod (upstream's `isPodWorthRequeuing`).

use std::fmt;

use super::{Now, QueuedPod};
use crate::api::Kind;
use crate::base::Sym;
use crate::cluster::{Action, Change, TermKind};
use crate::features::Behaviour;
use crate::framework::{ANY_SUCH_EVENT, AnyPlugin, Cx, EXTENDER, Hint};
use crate::plugins::fits;

#[derive(Clone, Copy, Debug)]
pub struct Decision {
    pub wakes: bool,
    /// The plugin that decided, if one did.
    by: Option<Sym>,
    why: &'static str,
}

impl Decision {
    pub(crate) const FLUSHED: Self = Self {
        wakes: true,
        by: None,
        why: "it had waited five minutes for an event",
    };
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.by
            .iter()
            .try_for_each(|plugin| write!(f, "{plugin}: "))?;
        f.write_str(self.why)
    }
}

pub fn decide(pod: &QueuedPod, change: &Change, now: Now) -> Decision {
    let cx = now.cx(&pod.entry.info);
    let hinted = cx.has(Behaviour::QueueingHints);
    let by_queue = |wakes, why| Decision {
        wakes,
        by: None,
        why,
    };
    if !hinted && change.is_about(cx.pod()) {
        return by_queue(true, "any change to the pod itself gets it another attempt");
    }
    if let Some(why) = pre_check(&cx, pod, change).filter(|_| !hinted) {
        return by_queue(false, why);
    }
    let plugins = pod.waits_on();
    if plugins.is_empty() {
        return by_queue(true, "no plugin rejected the pod, so any event may help");
    }
    let by = Some(plugins[0]).filter(|_| plugins.len() == 1);
    let mut decision = Decision {
        wakes: false,
        by,
        why: if by.is_some() {
            "it does not watch this kind of event"
        } else {
            "no plugin that rejected the pod watches this kind of event"
        },
    };
    for &name in plugins {
        let hint = match pod.framework.plugins().find(|(known, _)| *known == name) {
            Some((_, plugin)) => ask(plugin, &cx, change),
            None => (name == EXTENDER).then_some(Hint::Queue(
                "an extender cannot say which events matter, so any event wakes the pod",
            )),
        };
        let Some(hint) = hint else { continue };
        match hint {
            Hint::Queue(why) => {
                return Decision {
                    wakes: true,
                    by: Some(name),
                    why,
                };
            }
            Hint::Skip(why) => {
                decision = Decision {
                    wakes: false,
                    by: Some(name),
                    why,
                }
            }
        }
    }
    decision
}

/// `None` if the plugin does not watch this kind of event.
fn ask(plugin: &dyn AnyPlugin, cx: &Cx, change: &Change) -> Option<Hint> {
    let watched = plugin.events(change.kind, cx.cluster.release);
    let waits_for_nodes = change.kind == Kind::Node
        && watched.intersects(Action::ADD)
        && !watched.intersects(Action::TAINT);
    if waits_for_nodes
        && change.action.intersects(Action::TAINT)
        && cx.has(Behaviour::TaintChangeStandsForArrival)
    {
        return Some(Hint::Queue(
            "new nodes arrive tainted, so any change of taints counts as an arrival",
        ));
    }
    watched.intersects(change.action).then(|| {
        if cx.has(Behaviour::QueueingHints) {
            plugin.hint(cx, change)
        } else {
            Hint::Queue(ANY_SUCH_EVENT)
        }
    })
}

/// Before queueing hints, the queue itself passed over pods for which an event looked hopeless.
fn pre_check(cx: &Cx, pod: &QueuedPod, change: &Change) -> Option<&'static str> {
    if let (_, Some(node)) = change.nodes() {
        let spec = &cx.pod().spec;
        let tainted = node.spec.taints.iter().any(|taint| {
            taint.effect == crate::api::TaintEffect::NoSchedule
                && !taint.is_tolerated(&spec.tolerations)
        });
        let info = cx.cluster.node_named(node.metadata.name)?;
        let port_taken = cx
            .info
            .host_ports
            .iter()
            .any(|wanted| info.used_ports.iter().any(|port| port.conflicts(wanted)));
        let admits = fits(&cx.info.requests, info) && spec.selects(node) && !tainted && !port_taken;
        return (!admits).then_some("the kubelet would not admit the pod on this node");
    }
    let (_, Some(other)) = change.pods() else {
        return None;
    };
    if change.action.intersects(Action::SCALE_DOWN) && cx.has(Behaviour::InPlaceResize) {
        return None;
    }
    let wanted = cx
        .info
        .terms_of(TermKind::Required)
        .any(|term| term.matcher.matches(other, &cx.cluster.store));
    let spreads = cx.has(Behaviour::PlacedPodWakesSpreading)
        && other.metadata.namespace == cx.pod().metadata.namespace
        && pod
            .rejected_by
            .iter()
            .any(|plugin| *plugin == "PodTopologySpread");
    (change.kind == Kind::Pod && change.action != Action::DELETE && !wanted && !spreads)
        .then_some("the pod has no affinity for that pod")
}

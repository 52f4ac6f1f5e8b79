//! Coscheduling: the pods of a PodGroup wait at Permit, each holding its room, until `minMember` of
//! them have a node. If one times out or fails, all that wait are rejected.
//! Upstream: `pkg/coscheduling`.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::api::{Key, Pod, PodGroup, Quantity, ResourceName};
use crate::base::SimTime;
use crate::cluster::{Cluster, PodInfo};
use crate::plugins::prelude::*;
use crate::sym;

pub fn descriptor() -> Descriptor {
    Descriptor::with_args(
        NAME,
        "Binds the pods of a PodGroup together or not at all.",
        &[
            Point::QueueSort,
            Point::PreFilter,
            Point::PostFilter,
            Point::Reserve,
            Point::Permit,
        ],
        Coscheduling::new,
    )
}

const NAME: &str = "Coscheduling";

#[derive(Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Args {
    permit_waiting_time_seconds: i64,
    pod_group_backoff_seconds: i64,
    pod_group_reject_percentage: i32,
}

impl Default for Args {
    fn default() -> Self {
        Self {
            permit_waiting_time_seconds: 60,
            pod_group_backoff_seconds: 0,
            pod_group_reject_percentage: 10,
        }
    }
}

#[derive(Clone)]
pub struct Coscheduling {
    args: Args,
    groups: RefCell<FxHashMap<Key, History>>,
}

#[derive(Clone, Copy, Default)]
struct History {
    last_failure: Option<SimTime>,
    backed_off_until: SimTime,
    /// The check of `minResources` holds until then.
    permitted_until: SimTime,
}

fn group_key(pod: &Pod) -> Option<Key> {
    let name = pod
        .metadata
        .label(sym!("scheduling.x-k8s.io/pod-group"))
        .filter(|name| !name.is_empty())?;
    Some((pod.metadata.namespace, name))
}

fn group_of<'a>(cluster: &'a Cluster, pod: &Pod) -> Option<&'a Rc<PodGroup>> {
    group_key(pod).and_then(|(namespace, name)| cluster.store.pod_groups.get(namespace, name))
}

fn members<'a>(cx: &Cx<'a>) -> impl Iterator<Item = &'a Rc<PodInfo>> {
    let key = group_key(cx.pod());
    cx.cluster
        .pods()
        .filter(move |other| group_key(&other.pod) == key)
}

fn placed<'a>(cx: &Cx<'a>) -> impl Iterator<Item = Sym> {
    members(cx)
        .filter(|member| member.pod.is_assigned())
        .map(|member| member.name)
}

/// What `minResources` lacks in the whole cluster, were the group's own pods not there.
fn resource_gap(cx: &Cx, group: &PodGroup) -> Vec<String> {
    let is_other = |pod: &&Rc<PodInfo>| group_key(&pod.pod) != Some(group.metadata.key());
    let nodes: Vec<NodeInfo> = cx
        .cluster
        .nodes()
        .map(|node| node.with_pods(node.pods.iter().filter(is_other).cloned()))
        .collect();
    let mut wanted = group.spec.min_resources.clone();
    wanted.insert(
        sym!("pods"),
        Quantity::from_value(group.spec.min_member.into()),
    );
    let gap = |(name, amount): (Sym, &Quantity)| {
        let resource = ResourceName::parse(name);
        let free = |node: &NodeInfo| {
            resource.map_or(node.allowed_pods - node.pods.len() as i64, |name| {
                node.allocatable.get(name) - node.requested.get(name)
            })
        };
        let free = nodes.iter().map(free).fold(0, i64::saturating_add);
        let gap = if name == "cpu" {
            Quantity::from_milli(amount.milli_value().saturating_sub(free))
        } else {
            Quantity::from_value(amount.value().saturating_sub(free))
        };
        (gap > Quantity::default()).then(|| format!("{name}:{gap}"))
    };
    wanted.iter().filter_map(gap).collect()
}

impl Coscheduling {
    pub fn new(args: Args) -> Result<Self, String> {
        if args.permit_waiting_time_seconds < 0 || args.pod_group_backoff_seconds < 0 {
            return Err(
                "permitWaitingTimeSeconds and podGroupBackoffSeconds must not be negative"
                    .to_owned(),
            );
        }
        if !(0..=100).contains(&args.pod_group_reject_percentage) {
            return Err("podGroupRejectPercentage must be between 0 and 100".to_owned());
        }
        Ok(Self {
            args,
            groups: RefCell::default(),
        })
    }

    fn history<T>(&self, group: &PodGroup, with: impl FnOnce(&mut History) -> T) -> T {
        with(
            self.groups
                .borrow_mut()
                .entry(group.metadata.key())
                .or_default(),
        )
    }

    fn reject_gang(&self, cx: &Cx, group: &PodGroup, message: &'static str, effects: &mut Effects) {
        effects.extend(placed(cx).map(|pod| Effect::Reject {
            pod,
            plugin: sym!(NAME),
            message,
        }));
        self.history(group, |history| {
            (history.last_failure, history.permitted_until) = (Some(cx.now), SimTime::ZERO)
        });
    }

    /// A group stands in the queue by its creation, or else by its last failure.
    fn queue_time(&self, cluster: &Cluster, entry: &QueueEntry) -> (Option<SimTime>, i64) {
        let Some(group) = group_of(cluster, &entry.info.pod) else {
            return (Some(entry.first_queued), entry.timestamp.1 as i64);
        };
        let created = match group.metadata.creation_timestamp {
            Some(time) => time
                .time_in_run()
                .map_or((None, time.0), |at| (Some(at), 0)),
            None => (None, i64::MAX),
        };
        self.history(group, |history| history.last_failure)
            .map_or(created, |failed| (Some(failed), i64::MAX))
    }
}

impl QueuePlugin for Coscheduling {
    fn fork(&self) -> Option<Rc<dyn AnyPlugin>> {
        Some(Rc::new(self.clone()))
    }

    fn less(&self, cluster: &Cluster, _: SimTime, a: &QueueEntry, b: &QueueEntry) -> bool {
        (b.info.priority, self.queue_time(cluster, a), a.info.name)
            < (a.info.priority, self.queue_time(cluster, b), b.info.name)
    }

    fn events(&self, kind: Kind, _: Release) -> Action {
        match kind {
            Kind::Pod => Action::ADD,
            Kind::PodGroup => Action::ADD | Action::UPDATE,
            _ => Action::NONE,
        }
    }
}

impl Plugin for Coscheduling {
    type State = ();

    fn pre_filter(&self, cx: &Cx, (): &mut ()) -> Result<Prepared, Failure> {
        let Some(group) = group_of(cx.cluster, cx.pod()) else {
            return Ok(Prepared::Run);
        };
        let (name, needed, history) = (
            cx.pod().metadata.name,
            group.spec.min_member.max(0) as usize,
            self.history(group, |history| *history),
        );
        let (count, gated) = (
            members(cx).count(),
            members(cx)
                .filter(|member| !member.pod.spec.scheduling_gates.is_empty())
                .count(),
        );
        let refuse = |reason: String| Err(Failure::unresolvable(interned(&reason)));
        if cx.now < history.backed_off_until {
            return refuse(format!(
                "podGroup {} failed recently",
                group.metadata.full_name()
            ));
        } else if count < needed {
            return refuse(format!(
                "pre-filter pod {name} cannot find enough sibling pods, current pods number: \
                 {count}, minMember of group: {needed}"
            ));
        } else if count - gated < needed {
            return refuse(format!(
                "pre-filter pod {name} cannot proceed due to gated pods in the same PodGroup"
            ));
        }
        if !group.spec.min_resources.is_empty() && cx.now >= history.permitted_until {
            if let gap @ [_, ..] = resource_gap(cx, group).as_slice() {
                return refuse(format!("resource gap: map[{}]", gap.join(" ")));
            }
            self.history(group, |history| {
                history.permitted_until =
                    cx.now + SimTime::from_seconds(self.args.permit_waiting_time_seconds as u64)
            });
        }
        Ok(Prepared::Run)
    }

    fn post_filter(&self, cx: &Cx, (): &(), _: &mut Failed, effects: &mut Effects) -> PostFiltered {
        let Some(group) = group_of(cx.cluster, cx.pod()) else {
            return PostFiltered::failed(Failure::unschedulable("can not find pod group"));
        };
        let needed = i64::from(group.spec.min_member);
        // A gang that is nearly whole keeps waiting, in case the other members fit.
        if (needed - placed(cx).count() as i64) * 100
            <= needed.max(0) * i64::from(self.args.pod_group_reject_percentage)
        {
            return PostFiltered::failed(Failure::unschedulable(""));
        }
        self.reject_gang(cx, group, "optimistic rejection in PostFilter", effects);
        if members(cx).count() as i64 >= needed {
            let until = cx.now + SimTime::from_seconds(self.args.pod_group_backoff_seconds as u64);
            self.history(group, |history| {
                history.backed_off_until = if cx.now < history.backed_off_until {
                    history.backed_off_until
                } else {
                    until
                }
            });
        }
        let reason = format!(
            "PodGroup {} gets rejected due to Pod {} is unschedulable even after PostFilter",
            group.metadata.full_name(),
            cx.pod().metadata.name
        );
        PostFiltered::failed(Failure::unschedulable(interned(&reason)))
    }

    fn unreserve(&self, cx: &Cx, (): &mut (), effects: &mut Effects) {
        if let Some(group) = group_of(cx.cluster, cx.pod()) {
            self.reject_gang(cx, group, "rejection in Unreserve", effects);
        }
    }

    fn permit(
        &self,
        cx: &Cx,
        (): &mut (),
        _: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<Permit, Failure> {
        if group_key(cx.pod()).is_none() {
            return Ok(Permit::Allow);
        }
        let group =
            group_of(cx.cluster, cx.pod()).ok_or(Failure::unschedulable("PodGroup not found"))?;
        let count = placed(cx).count();
        if count as i64 >= group.spec.min_member.into() {
            self.history(group, |history| history.last_failure = None);
            effects.extend(placed(cx).map(|pod| Effect::Allow {
                pod,
                plugin: sym!(NAME),
            }));
            return Ok(Permit::Allow);
        }
        if count == 1 {
            effects.extend(members(cx).map(|member| Effect::Activate(member.name)));
        }
        let choices = [
            group.spec.schedule_timeout_seconds.unwrap_or(0).into(),
            self.args.permit_waiting_time_seconds,
        ];
        Ok(Permit::Wait(SimTime::from_seconds(
            choices
                .into_iter()
                .find(|&seconds| seconds > 0)
                .unwrap_or(60) as u64,
        )))
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["Coscheduling"]);
        let cluster = |members: &[&str]| {
            let api = "apiVersion: scheduling.x-k8s.io/v1alpha1";
            let group = object(
                "PodGroup",
                "gang",
                "",
                &format!("{api}, spec: {{minMember: 2}}"),
            );
            let member = |name: &&str| pod(name, "scheduling.x-k8s.io/pod-group: gang", "");
            let mut objects = vec![plain_node("a"), group];
            objects.extend(members.iter().map(member));
            objects
        };
        table.pods(
            "a whole group is bound",
            &cluster(&["p", "q"]),
            &["p: bound to a", "q: bound to a"],
        );
        table.nodes(
            "a group with too few pods is not tried on any node",
            &cluster(&["p"]),
            &[
                "a: pre-filter pod p cannot find enough sibling pods, current pods number: 1, \
                 minMember of group: 2 (unresolvable)",
            ],
        );
        table
            .with_args("podGroupRejectPercentage: 101")
            .refuses("a percentage is at most 100", "must be between 0 and 100");
    }
}

//! NodeResourcesFit: rejects a node without room for the pod's requests, and scores by how full the
//! node would be. For the score alone, a container with no request counts as 100m and 200Mi.

use std::borrow::Cow;

use super::explain;
use super::strategy::Strategy;
use super::usage::{Gauge, Gauges, default_resources};
use crate::api::{Node, Pod, ResourceName, Resources, is_extended_resource};
use crate::cluster::{Compute, Pair};
use crate::config::{NodeResourcesFitArgs, ScoringStrategy};
use crate::devices::{class_serving, is_left_to_devices};
use crate::plugins::prelude::*;
use crate::plugins::shape::check_shape;
use crate::trace::Curve;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "NodeResourcesFit",
        "Rejects nodes without room for the pod's requests, and scores by how full a node would \
         be.",
        &[Point::PreFilter, Point::Filter, Point::Score],
        |args| Ok(Fit::new(&args)),
    )
    .in_tree_args::<NodeResourcesFitArgs>(release)
    .also_at(Point::PreScore, release.has(Behaviour::ResourcePreScores));
    Some(descriptor)
}

impl InTreeArgs for NodeResourcesFitArgs {
    /// Upstream's table of validators misspells the plugin's name.
    const VALIDATED_AT_START: bool = true;

    fn defaulted(mut self, _: Release) -> Args {
        default_resources(&mut self.scoring_strategy.resources);
        Args::NodeResourcesFit(self)
    }

    fn problems(&self, release: Release) -> Vec<FieldError> {
        let mut errors = Vec::new();
        for (index, &name) in self.ignored_resources.iter().enumerate() {
            errors.extend(label_name(format!("ignoredResources[{index}]"), name));
        }
        for (index, &group) in self.ignored_resource_groups.iter().enumerate() {
            let path = format!("ignoredResourceGroups[{index}]");
            if group.contains('/') {
                errors.push(
                    FieldError::invalid(&path, group, "resource group name can't contain '/'")
                        .hint("a whole name belongs in ignoredResources"),
                );
            }
            errors.extend(label_name(path, group));
        }
        let strategy = &self.scoring_strategy;
        let types = [
            "LeastAllocated",
            "MostAllocated",
            "RequestedToCapacityRatio",
        ];
        if !types.contains(&strategy.r#type.as_str()) {
            errors.push(FieldError::unsupported(
                "scoringStrategy.type",
                &strategy.r#type,
                &types,
            ));
        }
        for (index, resource) in strategy.resources.iter().enumerate() {
            if !(1..=100).contains(&resource.weight) {
                let why = format!(
                    "resource weight of {} not in valid range (0, 100]",
                    resource.name
                );
                errors.push(FieldError::invalid(
                    format!("scoringStrategy.resources[{index}].weight"),
                    resource.weight,
                    why,
                ));
            }
        }
        check_ratio(strategy, release, &mut errors);
        errors
    }
}

fn check_ratio(strategy: &ScoringStrategy, release: Release, errors: &mut Vec<FieldError>) {
    let path = "scoringStrategy.requestedToCapacityRatio";
    let is_wanted = strategy.r#type == "RequestedToCapacityRatio";
    let is_strict = release.has(Behaviour::RatioOnlyWithItsType);
    match &strategy.requested_to_capacity_ratio {
        Some(ratio) if !is_strict => {
            check_shape("scoringStrategy.shape", &ratio.shape, release, errors)
        }
        Some(ratio) if is_wanted => {
            check_shape(&format!("{path}.shape"), &ratio.shape, release, errors)
        }
        Some(_) => errors.push(
            FieldError::forbidden(
                path,
                "must be nil when type is not RequestedToCapacityRatio",
            )
            .hint("earlier releases ignored it; remove it, or change the type"),
        ),
        None if is_wanted && is_strict => errors.push(FieldError::required(
            path,
            "must be specified when type is RequestedToCapacityRatio",
        )),
        None if is_wanted && errors.is_empty() => {
            errors.push(FieldError::required(path, "this type needs a shape").hint(
                "kube-scheduler crashes on this config at start-up, with a nil pointer panic",
            ))
        }
        None => {}
    }
}

pub struct Fit {
    ignored: Vec<Sym>,
    ignored_groups: Vec<Sym>,
    gauges: Gauges,
    strategy: Strategy,
}

#[derive(Default)]
pub struct State {
    /// What must fit. Ignored requests are zero, so that each keeps its bit in a rejection.
    requests: Option<Resources>,
    /// The same, if that is only cpu and memory.
    pair: Option<Pair>,
}

impl Fit {
    pub fn new(args: &NodeResourcesFitArgs) -> Self {
        Self {
            ignored: args.ignored_resources.clone(),
            ignored_groups: args.ignored_resource_groups.clone(),
            gauges: Gauges::new(&args.scoring_strategy.resources),
            strategy: Strategy::new(&args.scoring_strategy),
        }
    }

    fn gauges(&self, cx: &Cx) -> Vec<Gauge> {
        let Pod { spec, status, .. } = cx.pod();
        // Without these, the requests that are scored equal those that the pod holds on a node.
        let is_plain = spec.init_containers.is_empty()
            && spec.resources.requests.is_empty()
            && status.container_statuses.is_empty()
            && status.init_container_statuses.is_empty();
        let mut requests = cx.info.requests.clone();
        match is_plain {
            true => (requests.milli_cpu, requests.memory) = cx.info.non_zero_requests,
            false => requests = cx.pod().requests_for_fit_score(cx.cluster.release),
        }
        self.gauges.for_pod(cx, &requests)
    }

    fn ignores(&self, name: Sym) -> bool {
        let in_group = |group: &Sym| name.split('/').next() == Some(group);
        (self.ignored.contains(&name) || self.ignored_groups.iter().any(in_group))
            && is_extended_resource(&name)
    }
}

/// The bits of [`Reason::Insufficient`], counting what the node's pods hold only if `occupied`.
#[inline(always)]
fn shortages(requests: &Resources, node: &NodeInfo, occupied: bool) -> u64 {
    let lacks = |name| {
        let (wanted, held) = (
            requests.get(name),
            if occupied {
                node.requested.get(name)
            } else {
                0
            },
        );
        u64::from(wanted > 0 && wanted > node.allocatable.get(name) - held)
    };
    let mut bits = u64::from(occupied && node.pods.len() as i64 >= node.allowed_pods)
        | lacks(ResourceName::Cpu) << 1
        | lacks(ResourceName::Memory) << 2
        | lacks(ResourceName::EphemeralStorage) << 3;
    for (index, &(name, _)) in requests.scalars.iter().enumerate() {
        bits |= lacks(ResourceName::Scalar(name)) << (4 + index).min(63);
    }
    bits
}

/// The same bits, for a pod that asks for nothing but cpu and memory.
#[inline(always)]
fn pair_shortages(request: Pair, held: Pair, compute: &Compute) -> u64 {
    let lacks = |it: usize| {
        u64::from((request[it] > 0.0) & (held[it] + request[it] > compute.allocatable[it]))
    };
    lacks(0) << 1 | lacks(1) << 2
}

/// The same bits, for the basic resources of which the node's pods hold more than it has.
fn overcommitments(requests: &Resources, node: &NodeInfo) -> u64 {
    let basics = [
        ResourceName::Cpu,
        ResourceName::Memory,
        ResourceName::EphemeralStorage,
    ];
    let over = basics
        .into_iter()
        .zip(1..)
        .filter(|&(name, _)| node.requested.get(name) > node.allocatable.get(name));
    if *requests == Resources::default() {
        0
    } else {
        over.map(|(_, bit)| 1 << bit).sum()
    }
}

#[inline(never)]
fn check(cx: &Cx, state: &State, node: &NodeInfo) -> Verdict {
    let Some(requests) = &state.requests else {
        return Err(Failure::error(
            "error reading \"PreFilterNodeResourcesFit\" from cycleState: not found",
        ));
    };
    let requests = &*less_devices(cx, requests, &node.node);
    let mut bits = shortages(requests, node, true);
    if cx.has(Behaviour::ZeroRequestMustFit) {
        bits |= overcommitments(requests, node);
    }
    match bits {
        0 => Ok(()),
        bits => Err(Failure::Rejected(Rejection {
            reason: Reason::Insufficient(bits),
            unresolvable: cx.has(Behaviour::OversizedPodUnresolvable)
                && shortages(requests, node, false) != 0,
        })),
    }
}

/// The requests with zero for each extended resource that DynamicResources finds devices for.
fn less_devices<'a>(cx: &Cx, requests: &'a Resources, node: &Node) -> Cow<'a, Resources> {
    let mut rest = Cow::Borrowed(requests);
    if !cx.has(Behaviour::DraExtendedResource) {
        return rest;
    }
    let is_extended = |&(name, amount): &(Sym, i64)| amount > 0 && is_extended_resource(&name);
    // Upstream looks up no classes for such a pod, and then takes every name to have one.
    let skips_unlisted = cx.has(Behaviour::DraFitSkipsUnlistedResources)
        && !cx.info.requests.scalars.iter().any(is_extended);
    for (index, &(name, _)) in requests.scalars.iter().enumerate() {
        if is_left_to_devices(cx.cluster, name, node)
            || skips_unlisted && !node.status.allocatable.contains(name)
        {
            rest.to_mut().scalars[index].1 = 0;
        }
    }
    rest
}

pub fn fits(requests: &Resources, node: &NodeInfo) -> bool {
    shortages(requests, node, true) == 0
}

pub(super) fn requested_names(requests: &Resources) -> impl Iterator<Item = ResourceName> {
    let scalars = requests
        .scalars
        .iter()
        .map(|&(name, _)| ResourceName::Scalar(name));
    [
        ResourceName::Cpu,
        ResourceName::Memory,
        ResourceName::EphemeralStorage,
    ]
    .into_iter()
    .chain(scalars)
    .filter(|&name| requests.get(name) > 0)
}

impl QueuePlugin for Fit {
    fn events(&self, kind: Kind, release: Release) -> Action {
        match kind {
            Kind::Node => node_events(release, Action::ALLOCATABLE),
            Kind::Pod => {
                Action::DELETE | Action::SCALE_DOWN.when(release.has(Behaviour::InPlaceResize))
            }
            Kind::DeviceClass => (Action::ADD | Action::UPDATE).when(
                release.has(Behaviour::DraExtendedResource)
                    && release.has(Behaviour::DraClassWakesFit),
            ),
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        let wanted = &cx.info.requests;
        let any_grew = |before: &Resources, after: &Resources| {
            requested_names(wanted).any(|name| after.get(name) > before.get(name))
        };
        let requests = |pod: &Pod| pod.requests(cx.cluster.release);
        match (change.nodes(), change.pods()) {
            _ if change.kind == Kind::DeviceClass => Hint::queue_if(
                (wanted.scalars.iter()).any(|it| class_serving(cx.cluster, it.0).is_some()),
                "a DeviceClass serves a resource that the pod needs",
                "no DeviceClass serves a resource that the pod needs",
            ),
            ((_, Some(new)), _)
                if !fits(&less_devices(cx, wanted, new), &NodeInfo::vacant(new)) =>
            {
                Hint::Skip("the pod would not fit on the node even if it were empty")
            }
            ((Some(old), Some(new)), _) => {
                let (old, new) = (NodeInfo::vacant(old), NodeInfo::vacant(new));
                let grew = new.allowed_pods > old.allowed_pods
                    || any_grew(&old.allocatable, &new.allocatable)
                    || *less_devices(cx, wanted, &new.node) != *wanted;
                Hint::queue_if(
                    grew,
                    "the node has more of a resource that the pod needs",
                    "the node has no more of anything that the pod needs",
                )
            }
            ((None, Some(_)), _) => Hint::Queue("the new node is large enough for the pod"),
            _ if change.is_about(cx.pod()) => Hint::Queue("the pod asks for less now"),
            (_, (Some(old), Some(new))) => Hint::queue_if(
                any_grew(&requests(new), &requests(old)),
                "a pod gave up some of a resource that this pod needs",
                "the resized pod gave up nothing that this pod needs",
            ),
            _ => Hint::Queue("a pod left its node"),
        }
    }
}

impl Plugin for Fit {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        let mut requests = cx.info.requests.clone();
        requests
            .scalars
            .iter_mut()
            .filter(|(name, _)| self.ignores(*name))
            .for_each(|(_, amount)| *amount = 0);
        let is_plain = requests.ephemeral_storage == 0 && requests.scalars.is_empty();
        state.pair = Compute::pair(requests.milli_cpu, requests.memory)
            .filter(|_| is_plain && !cx.cluster.fast_paths_off);
        state.requests = Some(requests);
        Ok(Prepared::Run)
    }

    #[inline(always)]
    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        match (state.pair, &node.info.compute) {
            (Some(request), Some(compute)) if compute.has_room_for(request) => Ok(()),
            (Some(request), Some(compute))
                if !cx.has(Behaviour::ZeroRequestMustFit)
                    && let bits @ 1.. = pair_shortages(request, compute.requested, compute) =>
            {
                Err(Failure::Rejected(Rejection {
                    reason: Reason::Insufficient(bits),
                    unresolvable: cx.has(Behaviour::OversizedPodUnresolvable)
                        && pair_shortages(request, [0.0; 2], compute) != 0,
                }))
            }
            _ => check(cx, state, node.info),
        }
    }

    fn score(&self, cx: &Cx, _: &State, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        let gauges = self.gauges(cx);
        let request = Gauge::as_pair(cx, &gauges);
        self.strategy.score(&gauges, request, nodes, scores);
        Ok(())
    }

    fn explain_rejection(&self, cx: &Cx, state: &State, node: &NodeView) -> Vec<Finding> {
        state
            .requests
            .iter()
            .flat_map(|requests| {
                explain::findings(&less_devices(cx, requests, &node.info.node), node)
            })
            .collect()
    }

    fn shortfall(&self, _: &Cx, state: &State, node: &NodeView) -> f64 {
        state
            .requests
            .as_ref()
            .map_or(1.0, |requests| explain::shortfall(requests, node.info))
    }

    fn explain_score(&self, cx: &Cx, _: &State, scored: &ScoredNode) -> Vec<String> {
        explain::steps(cx, &self.strategy, &self.gauges(cx), scored)
    }

    fn curve(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Option<Curve> {
        explain::curve(&self.strategy, &self.gauges(cx), nodes)
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeResourcesFit"]);
        let cluster = |requests| {
            [
                plain_node("a"),
                plain_node("b"),
                requesting("resident", "cpu: 2, memory: 4Gi", "nodeName: a"),
                requesting("p", requests, ""),
            ]
        };
        table.nodes(
            "each resource that is short is named, and an exact fit is a fit",
            &cluster("cpu: 4, memory: 8Gi"),
            &["a: Insufficient cpu, Insufficient memory", "b: fits"],
        );
        table.nodes(
            "no eviction helps a pod that is larger than the node",
            &cluster("cpu: 5"),
            &[
                "a: Insufficient cpu (unresolvable)",
                "b: Insufficient cpu (unresolvable)",
            ],
        );
        let small = cluster("cpu: 1, memory: 1Gi");
        table.nodes("the emptier node wins", &small, &["a: 31", "b: 81"]);
        table
            .with_args("scoringStrategy: {type: MostAllocated}")
            .nodes(
                "MostAllocated prefers the fuller node",
                &small,
                &["a: 68", "b: 18"],
            );
        table
            .with_args(
                "scoringStrategy: {type: MostAllocated, resources: [{name: cpu, weight: 101}]}",
            )
            .refuses(
                "a weight is at most 100",
                "resource weight of cpu not in valid range (0, 100]",
            );
    }
}

//! DynamicResources: rejects a node that cannot reach the pod's allocated ResourceClaims, or that
//! has no devices for the others. It then holds the devices, and writes them into the claims before
//! the binding. No rejection is one that preemption could undo. Upstream:
//! `plugins/dynamicresources`.

mod args;
mod binding_conditions;
mod claims;
mod hints;
mod slow_search;
mod verdicts;

use std::cell::Cell;
use std::rc::Rc;

use self::args::Timeouts;
use self::binding_conditions::{Wait, is_given_up};
use self::claims::{Claim, Claims, NodeSearch};
use self::verdicts::VerdictCache;
use super::prelude::*;
use crate::api::{AllocationResult, Object, ResourceClaim, ResourceClaimConsumer, Timestamp};
use crate::base::{Diagnostic, listed};
use crate::devices::{Selectors, waits_for_drivers};

const MAX_ALTERNATIVES: i64 = 8;
const MAX_CONSUMERS: usize = 256;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "DynamicResources",
        "Finds devices for the pod's ResourceClaims, and rejects nodes that lack them.",
        &[
            Point::PreEnqueue,
            Point::PreFilter,
            Point::Filter,
            Point::PostFilter,
            Point::Reserve,
        ],
        |args| Ok(DynamicResources::new(args)),
    )
    .also_at(
        Point::PreBind,
        release.has(Behaviour::DynamicResourcesPreBind),
    )
    .also_at(
        Point::PreScore,
        release.has(Behaviour::DynamicResourcesPreScore),
    )
    .also_at(
        Point::PostBind,
        release.has(Behaviour::DynamicResourcesPreScore),
    )
    .also_at(Point::Score, release.has(Behaviour::DraScoresAlternatives));
    if release.has(Behaviour::DynamicResourcesArgs) {
        return Some(descriptor.in_tree_args::<Timeouts>(release));
    }
    release
        .has(Behaviour::DynamicResourcesRegistered)
        .then_some(descriptor)
}

#[derive(Default)]
pub struct DynamicResources {
    timeouts: Timeouts,
    selectors: Selectors,
    verdicts: VerdictCache,
}

#[derive(Default)]
pub struct State {
    /// `None` if PreFilter has not run.
    claims: Option<Claims>,
    has_filtered: Cell<bool>,
    /// A node on which upstream's search may time out, and how many devices it would look at.
    slow_search: Cell<Option<(Sym, f64)>>,
    /// From Reserve on: each claim as it was, with the devices that it is to get.
    reserved: Vec<(Claim, AllocationResult)>,
    /// The claims that PreBind has written.
    written: Vec<Claim>,
    /// If they have binding conditions.
    wait: Option<Wait>,
}

impl State {
    /// `None` if there is nothing to do. Behind its gate, the plugin never looks for its state.
    fn claims(&self, cx: &Cx) -> Result<Option<&Claims>, Failure> {
        match &self.claims {
            None if cx.has(Behaviour::DynamicResources) => Err(Failure::error("not found")),
            claims => Ok(claims.as_ref().filter(|it| !it.is_empty())),
        }
    }

    /// `None` if Filter makes no search there.
    fn search_on(&self, cx: &Cx, node: &NodeInfo) -> Option<Rc<NodeSearch>> {
        self.claims.as_ref()?.search_on(cx, node).ok()?
    }
}

fn unresolvable(reason: &str) -> Failure {
    Failure::unresolvable(interned(reason))
}

fn write(claim: &Claim, change: impl FnOnce(&mut ResourceClaim)) -> Effect {
    let mut claim = ResourceClaim::clone(claim);
    change(&mut claim);
    Effect::Assume(Object::ResourceClaim(Rc::new(claim)))
}

/// With no devices, a claim has no finalizer to keep it.
fn delete(claim: &Claim) -> Effect {
    write(claim, |it| {
        (it.status, it.in_flight) = Default::default();
        it.metadata.deletion_timestamp = Some(Timestamp::default());
    })
}

/// The claim as the cluster has it now.
fn current<'a>(cx: &Cx<'a>, claim: &ResourceClaim) -> Option<&'a Claim> {
    (cx.cluster.store.resource_claims).get(claim.metadata.namespace, claim.metadata.name)
}

impl DynamicResources {
    /// A release on which the plugin takes no arguments lets it be given any.
    fn new(args: serde_json::Value) -> Self {
        Self {
            timeouts: serde_json::from_value(args).unwrap_or_default(),
            ..Self::default()
        }
    }

    /// The claims that need devices on a node that Filter has passed, with what they get. The
    /// search is made again, which costs less than keeping its result for every node.
    fn allocations(
        &self,
        cx: &Cx,
        state: &State,
        node: &NodeInfo,
    ) -> Result<Vec<(Claim, AllocationResult)>, Failure> {
        let search = state.claims(cx)?.map(|it| it.search_on(cx, node));
        let Some(search) = search.transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        if !state.has_filtered.get() {
            return Err(Failure::error("claim allocation not found for node"));
        }
        let results = search.allocate(cx, &self.selectors, node)?;
        Ok(search.claims.iter().cloned().zip(results).collect())
    }

    /// For each `firstAvailable` request, the alternative that it gets and its place among them.
    fn chosen_alternatives(&self, cx: &Cx, state: &State, node: &NodeInfo) -> Vec<(Sym, i64)> {
        let new = self.allocations(cx, state, node).unwrap_or_default();
        let named = state.claims.iter().flat_map(|it| &it.named);
        let old = (named.filter(|_| !new.is_empty()))
            .filter_map(|claim| Some((claim, claim.status.allocation.as_ref()?)));
        let mut chosen = Vec::new();
        for (claim, allocation) in old.chain(new.iter().map(|it| (&it.0, &it.1))) {
            let results = &allocation.devices.results;
            for request in &claim.spec.devices.requests {
                let names = request.first_available.iter().map(|it| request.name_of(it));
                let is_met = |it: &(Sym, i64)| results.iter().any(|result| result.request == it.0);
                chosen.extend(names.zip(0..).filter(is_met));
            }
        }
        chosen
    }
}

impl Plugin for DynamicResources {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        let claims = state.claims.insert(Claims::default());
        if cx.has(Behaviour::DynamicResources) {
            *claims = Claims::of_pod(cx)?;
        }
        Ok(match claims.is_empty() {
            true => Prepared::Skip,
            false => Prepared::Run,
        })
    }

    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        let Some(claims) = state.claims(cx)? else {
            return Ok(());
        };
        state.has_filtered.set(true);
        if let Some(search) = claims.search_on(cx, node.info)? {
            let (verdict, looks) = search.check(cx, &self.selectors, &self.verdicts, node.info);
            if slow_search::may_time_out(looks, self.timeouts.filter()) {
                (state.slow_search).update(|first| first.or(Some((node.info.name(), looks))));
            }
            verdict?;
        }
        match claims.are_available_on(cx, node.info, self.timeouts.binding()) {
            true => Ok(()),
            false => Err(Failure::unresolvable(
                "resourceclaim not available on the node",
            )),
        }
    }

    fn caveat(&self, cx: &Cx, state: &State) -> Option<Diagnostic> {
        let slow = state.slow_search.get()?;
        let node = cx.cluster.node_named(slow.0)?;
        let search = state.search_on(cx, node)?;
        Some(slow_search::warning(
            cx,
            &search.claims,
            slow,
            self.timeouts.filter(),
        ))
    }

    fn explain_rejection(&self, cx: &Cx, state: &State, node: &NodeView) -> Vec<Finding> {
        let lines = (state.search_on(cx, node.info))
            .and_then(|it| {
                it.allocator
                    .shortfall(cx.cluster, &self.selectors, node.info)
            })
            .map(|it| it.lines())
            .unwrap_or_default()
            .into_iter();
        let named = state.claims.iter().flat_map(|it| &it.named);
        let elsewhere = named.filter_map(|claim| {
            let allocation = claim.status.allocation.as_ref()?;
            let why = match &allocation.node_selector {
                Some(nodes) if !nodes.matches(&node.info.node) => "which this node cannot use",
                _ if is_given_up(cx, claim, self.timeouts.binding()) => {
                    "whose bindingConditions have failed or timed out"
                }
                _ => return None,
            };
            let devices = listed(claim.devices().iter().map(|it| it.id()));
            Some(format!(
                "claim {} has {devices} already, {why}",
                claim.metadata.name
            ))
        });
        lines
            .chain(elsewhere)
            .map(|it| Finding::new(it, None))
            .collect()
    }

    fn shortfall(&self, cx: &Cx, state: &State, node: &NodeView) -> f64 {
        let search = state.search_on(cx, node.info).filter(|search| {
            let (verdict, _) = search.check(cx, &self.selectors, &self.verdicts, node.info);
            verdict.is_err()
        });
        search.map_or(1.0, |it| {
            it.allocator
                .distance(cx.cluster, &self.selectors, node.info)
        })
    }

    fn post_filter(
        &self,
        cx: &Cx,
        state: &State,
        _: &mut Failed,
        effects: &mut Effects,
    ) -> PostFiltered {
        let outcome = match state.claims(cx) {
            Err(failure) => return PostFiltered::failed(failure),
            Ok(_) if !cx.has(Behaviour::DynamicResources) => "plugin disabled",
            Ok(None) => "no new claims to deallocate",
            Ok(Some(claims)) => match (claims.to_deallocate.get(), claims.left_over()) {
                (Some(index), _) => {
                    effects.push(write(&claims.named[index], |it| {
                        it.status = Default::default()
                    }));
                    "deallocation of ResourceClaim completed"
                }
                (None, Some(claim)) => {
                    effects.push(delete(claim));
                    "deletion of ResourceClaim completed"
                }
                (None, None) => "still not schedulable",
            },
        };
        PostFiltered::failed(Failure::unschedulable(outcome))
    }

    fn scores_nodes_alike(&self, _: &Cx, state: &State) -> bool {
        let claims = state.claims.iter().flat_map(|it| &it.named);
        (claims.flat_map(|it| &it.spec.devices.requests)).all(|it| it.first_available.is_empty())
    }

    fn score(&self, cx: &Cx, state: &State, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        if cx.has(Behaviour::DraPrioritizedList) && state.claims(cx)?.is_some() {
            for (node, score) in nodes.iter().zip(scores) {
                let chosen = self.chosen_alternatives(cx, state, node);
                *score = chosen
                    .iter()
                    .map(|it| (MAX_ALTERNATIVES - it.1).max(0))
                    .sum();
            }
        }
        Ok(())
    }

    fn normalize_score(
        &self,
        _: &Cx,
        _: &State,
        _: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        normalize_by_maximum(scores, false);
        Some(Ok(()))
    }

    fn explain_score(&self, cx: &Cx, state: &State, scored: &ScoredNode) -> Vec<String> {
        let step = |&(name, place): &(Sym, i64)| {
            let points = MAX_ALTERNATIVES - place;
            format!(
                "{name} is choice {}: {MAX_ALTERNATIVES} − {place} = {points}",
                place + 1
            )
        };
        match self.chosen_alternatives(cx, state, scored.node).as_slice() {
            [] => vec!["the pod has no claim with alternatives, so 0".to_owned()],
            chosen => (chosen.iter().map(step))
                .chain(["the sum is scaled so that the best node has 100".to_owned()])
                .collect(),
        }
    }

    fn reserve(
        &self,
        cx: &Cx,
        state: &mut State,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Verdict {
        state.reserved = self.allocations(cx, state, node)?;
        effects.extend(state.reserved.iter().map(|(claim, allocation)| {
            write(claim, |it| {
                it.in_flight = Some(Box::new(allocation.clone()))
            })
        }));
        Ok(())
    }

    /// What PreBind has allocated stays, though it is no longer reserved for the pod.
    fn unreserve(&self, cx: &Cx, state: &mut State, effects: &mut Effects) {
        let reserved = state.reserved.drain(..).map(|it| it.0);
        for claim in reserved.chain(state.written.drain(..)) {
            effects.extend(current(cx, &claim).map(
                |claim| match claim.is_for_extended_resources() {
                    true => delete(claim),
                    false => write(claim, |it| {
                        it.in_flight = None;
                        it.status.reserved_for.retain(|user| !user.is(cx.pod()));
                    }),
                },
            ));
        }
    }

    fn pre_bind(
        &self,
        cx: &Cx,
        state: &mut State,
        _: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<PreBind, Failure> {
        if let Some(wait) = &state.wait {
            return wait.poll(cx);
        }
        let named = state.claims(cx)?.map_or(&[][..], |it| &it.named).iter();
        let made =
            (state.reserved.iter().map(|it| &it.0)).filter(|it| it.is_for_extended_resources());
        let mut claims: Vec<_> = named.chain(made).cloned().collect();
        for claim in claims.iter_mut().filter(|it| !it.is_reserved_for(cx.pod())) {
            let is_same = |it: &Claim| it.metadata.name == claim.metadata.name;
            let allocation = state.reserved.iter().find(|it| is_same(&it.0));
            let latest = (state.written.iter().find(|it| is_same(it))).or(current(cx, claim));
            let bound = bound_claim(cx, claim, latest, allocation.map(|it| &it.1))
                .map_err(|why| Failure::error(&why))?;
            effects.push(Effect::Assume(Object::ResourceClaim(bound.clone())));
            state.written.push(bound.clone());
            *claim = bound;
        }
        if !waits_for_drivers(cx.cluster) || !claims.iter().any(|it| it.has_binding_conditions()) {
            return Ok(PreBind::Done);
        }
        let wait = Wait {
            claims,
            since: cx.now,
            timeout: self.timeouts.binding(),
        };
        state.wait.insert(wait).poll(cx)
    }
}

/// Upstream's `bindClaim`: the `latest` version of the claim, allocated and reserved for the pod.
fn bound_claim(
    cx: &Cx,
    claim: &ResourceClaim,
    latest: Option<&Claim>,
    allocation: Option<&AllocationResult>,
) -> Result<Claim, String> {
    let name = || claim.metadata.full_name();
    let Some(mut bound) = latest.filter(|it| !it.metadata.is_terminating()).cloned() else {
        return Err(format!("claim {} got deleted in the meantime", name()));
    };
    let refused = |why: &str| {
        Err(format!(
            "add reservation to claim {}: ResourceClaim.resource.k8s.io \"{}\" is invalid: \
             status.reservedFor{why}",
            name(),
            claim.metadata.name
        ))
    };
    match (
        allocation,
        &bound.status.allocation,
        bound.status.reserved_for.len(),
    ) {
        (Some(_), Some(_), _) => {
            return Err(format!(
                "claim {} got allocated elsewhere in the meantime",
                name()
            ));
        }
        (None, None, _) => {
            return refused(": Forbidden: may not be specified when `allocated` is not set");
        }
        (.., users) if bound.is_reserved_for(cx.pod()) => {
            return refused(&format!(
                "[{users}]: Duplicate value: \"{}\"",
                cx.pod().metadata.uid
            ));
        }
        (.., users @ MAX_CONSUMERS..) => {
            let users = users + 1;
            return refused(&format!(
                ": Too many: {users}: must have at most {MAX_CONSUMERS} items"
            ));
        }
        _ => {}
    }
    let ResourceClaim {
        status, in_flight, ..
    } = Rc::make_mut(&mut bound);
    *in_flight = None;
    status.allocation = status.allocation.take().or_else(|| allocation.cloned());
    if let Some(allocation) = &mut status.allocation
        && waits_for_drivers(cx.cluster)
    {
        (allocation.allocation_timestamp).get_or_insert(Timestamp::in_run(cx.now));
    }
    status
        .reserved_for
        .push(ResourceClaimConsumer::of(cx.pod()));
    Ok(bound)
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["DynamicResources", "NodeResourcesFit"]);
        let too_large = [plain_node("a"), requesting("p", "cpu: 5", "")];
        let failed = |ending| format!("p: 0/1 nodes are available: 1 Insufficient cpu. {ending}");
        table.pods(
            "its PostFilter has nothing to give back",
            &too_large,
            &[&failed("no new claims to deallocate")],
        );
        table.on("1.33").pods(
            "behind its gate it says so",
            &too_large,
            &[&failed("plugin disabled")],
        );
        let claiming = |name| {
            pod(
                name,
                "",
                &format!("resourceClaims: [{{name: c, resourceClaimName: {name}}}]"),
            )
        };
        let one_device =
            "spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu}}]}}";
        let published = "spec: {driver: x.io, nodeName: a, pool: {name: a, resourceSliceCount: 1}, \
                         devices: [{name: gpu-0}]}";
        let cluster = [
            plain_node("a"),
            plain_node("b"),
            object("ResourceSlice", "a", "", published),
            object("ResourceClaim", "p", "", one_device),
            claiming("p"),
            object("DeviceClass", "gpu", "", ""),
        ];
        table.nodes(
            "a node needs a free device for each request",
            &cluster,
            &["a: fits", "b: cannot allocate all claims (unresolvable)"],
        );
        table.pods(
            "the class must exist",
            &cluster[..5],
            &[
                "p: 0/2 nodes are available: request r: device class gpu does not exist. \
               no new claims to deallocate",
            ],
        );
        table
            .with_args("filterTimeout: -1s")
            .refuses("a timeout cannot be negative", "must be zero or positive");
        let binding = table.with_args("bindingTimeout: 0s");
        binding.refuses(
            "1.34 has no binding timeout",
            "unknown field \"bindingTimeout\"",
        );
        binding
            .on("1.35")
            .refuses("1.35 has it behind a gate", "feature gate is disabled");
        binding
            .on("1.36")
            .refuses("1.36 wants a second", "must be at least 1 second");
    }
}

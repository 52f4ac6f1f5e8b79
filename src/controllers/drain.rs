//! `kubectl drain --ignore-daemonsets --delete-emptydir-data --force`, with no timeout: it cordons
//! all of its nodes, and then empties one after another.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::disruption::{EvictionRefusal, check_eviction, count_eviction};
use super::kubelet::pods_on;
use super::pods::evict;
use super::{Context, Controller};
use crate::api::{IntOrPercent, Key, Kind, Node, Object, PodDisruptionBudget};
use crate::base::{Diagnostic, Problem, SimTime, Span, Sym, counted, listed};
use crate::cluster::Change;
use crate::scenario::belongs_to_its_node;
use crate::scheduler::Cause;
use crate::sym;

/// How long kubectl waits before it tries a refused eviction again.
const RETRY_PERIOD: SimTime = SimTime::from_seconds(5);

/// How far the drain of one node has come.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NodeDrain {
    pub node: Sym,
    /// When its last pod had gone.
    pub finished_at: Option<SimTime>,
    pub evicted: usize,
    /// The PodDisruptionBudgets whose refusals kubectl is still waiting out.
    pub blocked_by: BTreeSet<Key>,
    /// All that refused an eviction at some time, or that made one fail by overlapping.
    pub refused_by: BTreeSet<Key>,
    /// The pods that have yet to go, once kubectl has come to this node.
    remaining: Option<IndexMap<Key, Option<EvictionRefusal>, FxBuildHasher>>,
}

impl NodeDrain {
    /// kubectl goes on to the next node once only pods that it has given up on are left.
    fn is_over(&self) -> bool {
        let is_hopeless = |it: &_| matches!(it, Some(EvictionRefusal::SeveralBudgets(_)));
        (self.remaining.as_ref()).is_some_and(|pods| pods.values().all(is_hopeless))
    }
}

/// One call of kubectl.
#[derive(Clone)]
struct Drain {
    nodes: Vec<NodeDrain>,
    /// How many of the first nodes are empty.
    finished: usize,
    ignores_budgets: bool,
    span: Option<Span>,
}

#[derive(Clone, Default)]
pub(super) struct Drains {
    all: Vec<Drain>,
    /// How many of the first have finished with every node.
    finished: usize,
    retry_is_due: bool,
}

impl Drains {
    pub fn nodes(&self) -> impl Iterator<Item = &NodeDrain> {
        self.all.iter().flat_map(|drain| &drain.nodes)
    }

    pub fn forget_finished(&mut self) {
        (self.all).retain(|drain| drain.finished < drain.nodes.len());
        self.finished = 0;
    }

    /// The nodes that kubectl has come to, from the first that is not empty.
    fn unfinished(&mut self) -> impl Iterator<Item = &mut NodeDrain> {
        let is_finished = |drain: &&Drain| drain.finished == drain.nodes.len();
        self.finished += self.all[self.finished..]
            .iter()
            .take_while(is_finished)
            .count();
        self.all[self.finished..].iter_mut().flat_map(|drain| {
            (drain.nodes[drain.finished..].iter_mut()).take_while(|it| it.remaining.is_some())
        })
    }
}

pub(crate) fn start_drain(
    nodes: &[Sym],
    ignores_budgets: bool,
    span: Option<Span>,
    cx: &mut dyn Context,
) {
    for &name in nodes {
        let old = cx.cluster().node_named(name).map(|info| info.node.clone());
        if let Some(old) = old.filter(|node| !node.spec.unschedulable) {
            let mut new = Node::clone(&old);
            new.spec.unschedulable = true;
            cx.update(
                Object::Node(old),
                Object::Node(Rc::new(new)),
                Cause::Consequence("cordoned"),
            );
        }
    }
    let not_begun = |&node: &Sym| NodeDrain {
        node,
        ..NodeDrain::default()
    };
    cx.memory_mut().drains.all.push(Drain {
        nodes: nodes.iter().map(not_begun).collect(),
        finished: 0,
        ignores_budgets,
        span,
    });
    cx.sync_at(cx.now(), &Kubectl, Key::default());
}

/// kubectl retries for ever. A retry can only succeed after a change, so only those are played.
pub(super) fn retry_later(cx: &mut dyn Context) {
    let drains = &mut cx.memory_mut().drains;
    let is_refused = drains.unfinished().any(|it| !it.blocked_by.is_empty());
    if is_refused && !std::mem::replace(&mut drains.retry_is_due, true) {
        cx.sync_at(cx.now() + RETRY_PERIOD, &Kubectl, Key::default());
    }
}

pub(super) struct Kubectl;

impl Controller for Kubectl {
    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (Some(gone), None) = change.pods() {
            let nodes = cx.memory_mut().drains.unfinished();
            let mut ends_a_node = false;
            for drain in nodes.filter(|it| it.node == gone.spec.node_name) {
                let removed = drain
                    .remaining
                    .as_mut()
                    .and_then(|it| it.shift_remove(&gone.metadata.key()));
                ends_a_node |= removed.is_some() && drain.is_over();
            }
            if ends_a_node {
                cx.sync_at(cx.now(), &Self, Key::default());
            }
        }
        retry_later(cx);
    }

    fn sync(&self, _: Key, cx: &mut dyn Context) {
        // The evictions must not ask for another retry, and they are observed as they happen.
        cx.memory_mut().drains.retry_is_due = true;
        for index in cx.memory().drains.finished..cx.memory().drains.all.len() {
            let drain = &cx.memory().drains.all[index];
            _ = (drain.finished..drain.nodes.len()).all(|place| evict_pods((index, place), cx));
            let drain = &mut cx.memory_mut().drains.all[index];
            let rest = drain.nodes[drain.finished..].iter();
            drain.finished += rest.take_while(|it| it.finished_at.is_some()).count();
        }
        cx.memory_mut().drains.retry_is_due = false;
    }

    fn findings(&self, cx: &dyn Context) -> Vec<Problem> {
        let of_drain = |drain: &Drain| {
            let mut findings: Vec<_> = drain
                .nodes
                .iter()
                .filter_map(|it| hindrance(it, cx))
                .collect();
            let waiting = listed(
                drain
                    .nodes
                    .iter()
                    .filter(|it| it.remaining.is_none())
                    .map(|it| it.node),
            );
            if let Some(last) = findings.last_mut().filter(|_| !waiting.is_empty()) {
                last.hints.push(format!(
                    "kubectl has cordoned {waiting} too, and waits here first"
                ));
            }
            let done = drain.nodes.iter().filter(|it| it.finished_at.is_some());
            if let Some(time) = done.clone().filter_map(|it| it.finished_at).max() {
                let pods = counted(done.clone().map(|it| it.evicted).sum(), "pod");
                let nodes = listed(done.map(|it| it.node));
                let how = if drain.ignores_budgets {
                    ", whatever their budgets"
                } else {
                    ""
                };
                findings.push(Diagnostic::note(format!(
                    "the drain of {nodes} ends at {time}, with {pods} evicted{how}"
                )));
            }
            Vec::from_iter(findings.into_iter().map(|it| it.at(drain.span).into()))
        };
        cx.memory().drains.all.iter().flat_map(of_drain).collect()
    }
}

/// Tries each pod that is still on one node of one drain. True if kubectl is done with the node.
fn evict_pods((index, place): (usize, usize), cx: &mut dyn Context) -> bool {
    fn state(cx: &mut dyn Context, (index, place): (usize, usize)) -> &mut NodeDrain {
        &mut cx.memory_mut().drains.all[index].nodes[place]
    }
    let (at, now) = ((index, place), cx.now());
    let ignores_budgets = cx.memory().drains.all[index].ignores_budgets;
    if state(cx, at).remaining.is_none() {
        let pods = pods_on(state(cx, at).node, cx).into_iter();
        let movable = pods.filter(|pod| !belongs_to_its_node(pod));
        state(cx, at).remaining = Some(movable.map(|pod| (pod.metadata.key(), None)).collect());
    }
    let mut blocked_by = BTreeSet::new();
    for (key, before) in state(cx, at).remaining.clone().unwrap_or_default() {
        let Some(Object::Pod(pod)) = cx.cluster().get(Kind::Pod, key) else {
            continue;
        };
        let refusal = match before {
            _ if ignores_budgets || pod.metadata.is_terminating() => None,
            Some(EvictionRefusal::SeveralBudgets(_)) => before,
            _ => check_eviction(&pod, cx).err(),
        };
        match &refusal {
            Some(EvictionRefusal::ByBudget(budget)) => _ = blocked_by.insert(*budget),
            Some(EvictionRefusal::SeveralBudgets(all)) => state(cx, at).refused_by.extend(all),
            None if pod.metadata.is_terminating() => {}
            None => {
                state(cx, at).evicted += 1;
                evict(
                    &pod,
                    sym!("EvictionByEvictionAPI"),
                    "evicted by the drain",
                    cx,
                );
                count_eviction(&pod, cx);
            }
        }
        if let Some(entry) = state(cx, at)
            .remaining
            .as_mut()
            .and_then(|it| it.get_mut(&key))
        {
            *entry = refusal;
        }
    }
    let state = state(cx, at);
    state.refused_by.extend(&blocked_by);
    state.blocked_by = blocked_by;
    if state.remaining.as_ref().is_some_and(IndexMap::is_empty) {
        state.finished_at.get_or_insert(now);
    }
    state.is_over()
}

/// Why the drain of a node that kubectl has come to does not end.
fn hindrance(drain: &NodeDrain, cx: &dyn Context) -> Option<Diagnostic> {
    let (node, remaining) = (drain.node, drain.remaining.as_ref()?);
    let name = |(namespace, name): &Key| format!("{namespace}/{name}");
    // While kubectl waits on a budget, that is the news.
    let mut refused: Vec<_> = (remaining.iter())
        .filter_map(|(pod, it)| Some((pod, it.as_ref()?)))
        .collect();
    refused
        .retain(|it| drain.blocked_by.is_empty() || matches!(it.1, EvictionRefusal::ByBudget(_)));
    let culprits = refused.iter().flat_map(|(_, refusal)| match refusal {
        EvictionRefusal::ByBudget(budget) => std::slice::from_ref(budget),
        EvictionRefusal::SeveralBudgets(all) => all,
    });
    let culprits: BTreeSet<_> = culprits.collect();
    let pods = listed(refused.iter().map(|(pod, _)| name(pod)));
    let budgets = listed(culprits.iter().copied().map(name));
    let warning = Diagnostic::warning(match (remaining.first()?, drain.is_over()) {
        _ if cx.is_cut_short() => {
            format!("the drain of {node} had not ended when the run was cut short")
        }
        ((pod, _), _) if pods.is_empty() => format!(
            "the drain of {node} never ends: the node is not ready, so pod {} stays Terminating",
            name(pod)
        ),
        (_, true) => format!(
            "the drain of {node} fails: no pod with more than one PodDisruptionBudget can be \
             evicted, and {budgets} overlap on {pods}"
        ),
        _ => format!(
            "the drain of {node} is blocked: PodDisruptionBudget {budgets} allows no eviction \
             of {pods}"
        ),
    });
    let budgets = (culprits.iter()).filter_map(|it| cx.cluster().store.budgets.get(it.0, it.1));
    Some(budgets.fold(warning, |warning, budget| warning.hint(figures(budget))))
}

fn figures(budget: &PodDisruptionBudget) -> String {
    let (spec, status) = (&budget.spec, budget.status.clone().unwrap_or_default());
    let written = |field, value: IntOrPercent| match value {
        IntOrPercent::Int(count) => format!("{field}: {count}"),
        IntOrPercent::Percent(share) => format!("{field}: {share}%"),
    };
    let rule = (spec.max_unavailable.map(|it| written("maxUnavailable", it)))
        .or(spec.min_available.map(|it| written("minAvailable", it)))
        .unwrap_or("no rule".to_owned());
    let state = match status.expected_pods {
        Some(1..) => format!(
            "it has {} and needs {}",
            counted(status.current_healthy.max(0) as usize, "healthy pod"),
            status.desired_healthy
        ),
        None if status.disruptions_allowed == 0
            && matches!(spec.min_available, Some(IntOrPercent::Int(_))) =>
        {
            "its status allows no disruption".to_owned()
        }
        _ => "it allows nothing, since its pods have no controller with replicas".to_owned(),
    };
    format!("{} has {rule}; {state}", budget.metadata.full_name())
}

//! New nodes for the Pending pods: the largest pods first, each workload in the pool that wastes
//! least.

use std::rc::Rc;

use indexmap::IndexSet;

use super::{Pools, Unhelped, karpenter};
use crate::analysis::census::Census;
use crate::analysis::growth::Growth;
use crate::analysis::pools::Model;
use crate::analysis::triage::diagnosis::obstacles;
use crate::api::ResourceName;
use crate::base::{Order, listed};
use crate::cluster::PodInfo;
use crate::load::pools::DeclaredPools;
use crate::plugins::amount;
use crate::scenario::belongs_to_its_node;
use crate::sim::{Sandbox, Sim};
use crate::trace::{Held, Obstacle, Refusal, Storage};

/// Cluster Autoscaler adds no node for a pod of a lower priority.
const EXPENDABLE_BELOW: i32 = -10;
/// The kinds of new node that are asked why they refuse a pod.
const MAX_ASKED: usize = 12;

pub(super) fn estimate(
    sim: &Sim,
    census: &Census,
    models: &[Model],
    declared: &DeclaredPools,
    pools: &mut Pools,
) -> Option<Vec<Unhelped>> {
    let pods_of = |names: &[_]| {
        Vec::from_iter(
            names
                .iter()
                .filter_map(|&it| sim.cluster().pod(it).cloned()),
        )
    };
    let mut workloads: Vec<_> = census
        .0
        .iter()
        .map(|(name, it)| (name, pods_of(&it.pending)))
        .collect();
    workloads.retain(|it| !it.1.is_empty());
    workloads.order_by_key(|it| {
        std::cmp::Reverse((it.1[0].requests.milli_cpu, it.1[0].requests.memory))
    });
    let (mut growth, mut unhelped) = (Growth::new(Sandbox::of(sim)?), Vec::new());
    for (workload, mut pods) in workloads {
        let excuse = ignored_because(&pods[0], sim);
        let first = pods[0].clone();
        let is_refused = |pool: &str| {
            let mut declared = declared
                .karpenter
                .iter()
                .filter(|it| it.metadata.name == pool);
            declared.any(|it| karpenter::refusal(it, &first.pod).is_some())
        };
        let mut open = IndexSet::<_>::from_iter(models.iter().map(|it| it.pool.as_str()));
        open.retain(|it| excuse.is_none() && !is_refused(it));
        while !pods.is_empty() {
            let known = growth.added.len();
            let attempt = |&pool: &&'_ str| {
                let (mut grown, own) = (growth.fork()?, models.iter().filter(|it| it.pool == pool));
                let left = grown.place(&pods, &Vec::from_iter(own));
                (left.len() < pods.len()).then(|| (left, grown.waste(known), grown))
            };
            let attempts = open.iter().filter_map(attempt);
            let best = attempts.min_by(|a, b| a.0.len().cmp(&b.0.len()).then(a.1.total_cmp(&b.1)));
            let Some(best) = best else { break };
            (pods, _, growth) = best;
            for (model, _) in &growth.added[known..] {
                pools.named(&model.pool).to_add += 1;
            }
            if let Some((model, _)) = growth.added.last() {
                pools.named(&model.pool).to_add_for.push(workload.clone());
            }
        }
        if let Some(pod) = pods.first() {
            let reason =
                excuse.unwrap_or_else(|| why_no_new_node(pod, &mut growth, models, declared));
            unhelped.push(Unhelped {
                workload: workload.clone(),
                pods: pods.len(),
                reason,
            });
        }
    }
    Some(unhelped)
}

fn ignored_because(pod: &PodInfo, sim: &Sim) -> Option<String> {
    let traced = sim.trace().pods.iter().rfind(|it| it.name == pod.name)?;
    Some(match &traced.held {
        Some(Held::NotSimulated(why)) => format!("not simulated: {why}"),
        Some(_) => "the scheduler has not tried it".to_owned(),
        None if belongs_to_its_node(&pod.pod) => "its DaemonSet ties it to one node".to_owned(),
        None if pod.priority < EXPENDABLE_BELOW => {
            format!("its priority is below {EXPENDABLE_BELOW}")
        }
        None => return None,
    })
}

fn why_no_new_node(
    pod: &Rc<PodInfo>,
    growth: &mut Growth,
    models: &[Model],
    declared: &DeclaredPools,
) -> String {
    let mut models: Vec<_> = models.iter().collect();
    models.order_by_key(|it| !pod.pod.spec.selects(&it.node));
    let refusals = models
        .iter()
        .take(MAX_ASKED)
        .filter_map(|it| Some((*it, growth.refusal(pod, it)?)));
    let nearest =
        refusals.min_by_key(|it| (!pod.pod.spec.selects(&it.0.node), it.1.objections.len()));
    let mut reasons =
        Vec::from_iter(nearest.map(|(model, refusal)| in_words(pod, model, &refusal)));
    let (open, shut): (Vec<_>, Vec<_>) = (declared.karpenter.iter())
        .map(|it| (it.metadata.name, karpenter::refusal(it, &pod.pod)))
        .partition(|it| it.1.is_none());
    match open.is_empty() {
        true => reasons.extend(
            shut.into_iter()
                .take(3)
                .filter_map(|(name, why)| Some(format!("NodePool {name} {}", why?))),
        ),
        false => reasons.push(format!(
            "NodePool {} allows it, so Karpenter may find another instance that does",
            listed(open.iter().map(|it| it.0))
        )),
    }
    match reasons.is_empty() {
        true => "there is no pool to add a node to".to_owned(),
        false => reasons.join("; "),
    }
}

fn in_words(pod: &PodInfo, model: &Model, refusal: &Refusal) -> String {
    let (pool, objection) = (&model.pool, &refusal.objections[0]);
    match obstacles(refusal).next() {
        Some(Obstacle::NodeSelector { key, value }) => format!("no pool has {key}={value}"),
        Some(Obstacle::NodeAffinity) => "no pool matches its node affinity".to_owned(),
        Some(Obstacle::Taint(taint)) => {
            format!("it does not tolerate the taint {taint} of pool {pool}")
        }
        Some(&Obstacle::Shortage {
            resource, missing, ..
        }) if let Some(name) = ResourceName::parse(resource) => {
            let wanted = pod.requests.get(name);
            let [wanted, room] = [wanted, (wanted - missing).max(0)].map(|it| amount(name, it));
            format!(
                "it needs {wanted} {resource}, and a new node of pool {pool} has {room} \
             beside its DaemonSets"
            )
        }
        Some(Obstacle::Storage(Storage::Elsewhere(labels))) if !labels.is_empty() => {
            let labels = listed(labels.iter().map(|(key, value)| format!("{key}={value}")));
            format!("its volume needs {labels}, which no node of pool {pool} has")
        }
        _ => {
            let why = objection
                .findings
                .first()
                .map_or(&objection.reason, |it| &it.text);
            format!("a new node of pool {pool} is refused too: {why}")
        }
    }
}

//! For each pool, how many more nodes the Pending pods need, and which nodes can go. The rules are
//! read from Cluster Autoscaler's source.

mod karpenter;
mod scale_down;
mod scale_up;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::caveats::Caveats;
use super::census::Census;
use super::pools::{KARPENTER_LABEL, Model, pool_of};
use crate::base::{Order, Pace, Sym, counted, listed, sym};
use crate::load::pools::DeclaredPools;
use crate::sim::Sim;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Capacity {
    pub verdict: String,
    pub pools: Vec<Pool>,
    /// The Pending pods that no new node would take.
    pub unhelped: Vec<Unhelped>,
    /// Where the rules come from, and what is not played.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Pool {
    pub name: String,
    pub nodes: usize,
    /// These can go together, with those of the other pools.
    pub removable: Vec<Sym>,
    /// How many of them are at most half full, as Cluster Autoscaler asks by default.
    pub under_threshold: usize,
    pub to_add: usize,
    /// The workloads that the new nodes are for.
    pub to_add_for: Vec<String>,
    pub pinned: Vec<Pinned>,
}

/// The nodes that stay for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pinned {
    pub reason: String,
    pub nodes: Vec<Sym>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unhelped {
    pub workload: String,
    pub pods: usize,
    pub reason: String,
}

#[derive(Default)]
struct Pools(IndexMap<String, Pool>);

impl Pools {
    fn named(&mut self, name: &str) -> &mut Pool {
        let new = || Pool {
            name: name.to_owned(),
            ..Pool::default()
        };
        self.0.entry(name.to_owned()).or_insert_with(new)
    }
}

/// `None` if the run cannot be continued.
pub(crate) async fn capacity(
    sim: &Sim<'_>,
    declared: &DeclaredPools,
    caveats: &mut Caveats,
    pace: &Pace,
) -> Option<Capacity> {
    let (cluster, census, mut pools) = (sim.cluster(), Census::of(sim), Pools::default());
    let models = Model::all(cluster, declared);
    cluster
        .nodes()
        .for_each(|it| pools.named(&pool_of(&it.node)).nodes += 1);
    models.iter().for_each(|it| _ = pools.named(&it.pool));
    declared
        .karpenter
        .iter()
        .for_each(|it| _ = pools.named(&it.metadata.name));
    let unhelped = scale_up::estimate(sim, &census, &models, declared, &mut pools)?;
    scale_down::search(sim, &census, &mut pools, caveats, pace).await?;
    let mut pools: Vec<_> = pools.0.into_values().collect();
    pools.order_by_key(|it| (std::cmp::Reverse(it.nodes), it.name.clone()));

    let mut notes = vec![
        "The rules are read from Cluster Autoscaler's source, and have not \
     been run against it."
            .to_owned(),
    ];
    let labelled = cluster
        .nodes()
        .filter_map(|it| it.label(sym(KARPENTER_LABEL)));
    let karpenters = labelled.chain(declared.karpenter.iter().map(|it| it.metadata.name));
    let karpenters = listed(indexmap::IndexSet::<_>::from_iter(karpenters));
    if !karpenters.is_empty() {
        notes.push(format!(
            "Karpenter's choice of instance is not played for {karpenters}: new \
         nodes are like those that are there."
        ));
    }
    Some(Capacity {
        verdict: verdict(&pools, &unhelped),
        pools,
        unhelped,
        notes,
    })
}

fn verdict(pools: &[Pool], unhelped: &[Unhelped]) -> String {
    let sum = |count: fn(&Pool) -> usize| pools.iter().map(count).sum::<usize>();
    let mut sentences = Vec::new();
    if let more @ 1.. = sum(|it| it.to_add) {
        sentences.push(format!(
            "The Pending pods need {}.",
            counted(more, "more node")
        ));
    }
    if let pods @ 1.. = unhelped.iter().map(|it| it.pods).sum() {
        sentences.push(format!(
            "No new node would help {}.",
            counted(pods, "Pending pod")
        ));
    }
    let all = counted(sum(|it| it.nodes), "node");
    sentences.push(match sum(|it| it.removable.len()) {
        0 => format!("None of the {all} can go."),
        some => format!(
            "{some} of {all} can go{}; Cluster Autoscaler's default threshold would take {}.",
            if some > 1 { " together" } else { "" },
            sum(|it| it.under_threshold)
        ),
    });
    sentences.join(" ")
}

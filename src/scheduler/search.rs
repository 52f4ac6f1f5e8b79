//! The search for feasible nodes (upstream's `findNodesThatFitPod`), as one worker would do it.

use crate::base::{Order, Point, Sym, counted, sym};
use crate::cluster::{NodeId, NodeInfo};
use crate::features::Behaviour;
use crate::framework::{
    Cx, Cycle, Diagnosis, EXTENDER, Narrowing, NodeRejection, Reason, Rejection, interned,
};
use crate::trace::{Answer, Role};

const MIN_FEASIBLE_NODES_TO_FIND: usize = 100;
const MIN_PERCENTAGE_TO_FIND: usize = 5;

#[derive(Default)]
pub struct Search<'a> {
    pub feasible: Vec<&'a NodeInfo>,
    pub diagnosis: Diagnosis,
    /// The nodes that the PreFilters left, if they narrowed the search, and the plugin to thank.
    pub narrowed: Option<(Vec<NodeId>, Sym)>,
    /// Where in the searched list it began.
    pub start: usize,
    pub quota: usize,
    /// The feasible node beyond the quota, on meeting which the search stops.
    pub surplus: Option<NodeId>,
    pub nominated_node_fitted: bool,
    /// Whether the feasible nodes are an extender's copies, which have no pods.
    nodes_came_from_extender: bool,
    pub rejected_by_extender: bool,
}

/// How many feasible nodes are enough. With no percentage it falls from 50% to 5% as nodes grow.
pub fn num_feasible_nodes_to_find(percentage: i32, nodes: usize) -> usize {
    let percentage = match percentage {
        ..=0 => 50usize
            .saturating_sub(nodes / 125)
            .max(MIN_PERCENTAGE_TO_FIND),
        given => given as usize,
    };
    (nodes * percentage / 100)
        .max(MIN_FEASIBLE_NODES_TO_FIND)
        .min(nodes)
}

impl<'a> Search<'a> {
    /// `Err` is an error's message.
    pub fn run(cx: &Cx<'a>, cycle: &mut Cycle, next_start: &mut usize) -> Result<Self, String> {
        let mut search = Self::default();
        let narrowing = cycle.run_pre_filters(cx, &mut search.diagnosis)?;
        if let Some((plugin, _)) = search.diagnosis.others {
            search.diagnosis.blame(plugin);
            search.diagnosis.rejected_at_pre_filter = !cx.has(Behaviour::PreFilterRejectionPerNode);
            return Ok(search);
        }
        let nominated_rejection = search.try_nominated_node(cx, cycle);
        if search.nominated_node_fitted {
            return Ok(search);
        }
        let mut named = narrowing
            .iter()
            .filter(|_| cx.has(Behaviour::MissingNamedNodeFails))
            .flat_map(|narrowing| &narrowing.nodes);
        if let Some(name) = named.find(|&&name| cx.cluster.node_named(name).is_none()) {
            return Err(format!(
                "nodeinfo not found for node name {:?}",
                name.as_str()
            ));
        }
        search.narrowed = narrowing.map(|narrowing| search.narrow(cx, &narrowing));
        search.start = *next_start;
        search.filter(cx, cycle)?;
        let rejections = &mut search.diagnosis.rejections;
        rejections.extend(nominated_rejection.filter(|first| {
            rejections.iter().all(|entry| entry.node != first.node)
                && search.feasible.iter().all(|node| node.id != first.node)
        }));
        let wrap = search
            .narrowed
            .as_ref()
            .filter(|_| !cx.has(Behaviour::StartWrapsAtAllNodes))
            .map_or(cx.cluster.order().len(), |(nodes, _)| nodes.len().max(1));
        *next_start = (*next_start + search.evaluated_nodes()) % wrap;
        search.blame_filters();
        search.ask_extenders(cx, cycle)?;
        Ok(search)
    }

    pub fn hides_load(&self, cx: &Cx) -> bool {
        self.nodes_came_from_extender && cx.has(Behaviour::ExtenderHidesLoad)
    }

    pub fn evaluated_nodes(&self) -> usize {
        self.feasible.len() + self.diagnosis.rejections.len()
    }

    /// A pod tries the node that it preempted for before any other. An error here is only logged.
    fn try_nominated_node(&mut self, cx: &Cx<'a>, cycle: &Cycle) -> Option<NodeRejection> {
        let mut trial = Self {
            feasible: vec![cx.cluster.node_named(cx.pod().status.nominated_node_name)?],
            quota: 1,
            ..Self::default()
        };
        cycle
            .filter_nodes(cx, &mut trial.feasible, &mut trial.diagnosis.rejections)
            .and_then(|()| trial.ask_extenders(cx, cycle))
            .ok()?;
        if trial.feasible.is_empty() {
            return trial.diagnosis.rejections.pop();
        }
        *self = Self {
            nominated_node_fitted: true,
            ..trial
        };
        None
    }

    fn narrow(&mut self, cx: &Cx, narrowing: &Narrowing) -> (Vec<NodeId>, Sym) {
        let plugin = narrowing.plugins[0];
        if cx.has(Behaviour::NarrowedNodesInMessage) {
            let reason = Reason::Text(interned(&format!(
                "node(s) didn't satisfy plugin(s) {}",
                narrowing.plugin_list()
            )));
            self.diagnosis.others = Some((
                plugin,
                Rejection {
                    reason,
                    unresolvable: true,
                },
            ));
        }
        let mut nodes: Vec<_> = narrowing
            .nodes
            .iter()
            .filter_map(|&name| Some(cx.cluster.node_named(name)?.id))
            .collect();
        nodes.order();
        nodes.dedup();
        (nodes, plugin)
    }

    /// Upstream's `findNodesThatPassFilters`. Each block is no larger than the number of feasible
    /// nodes still wanted, so no node is filtered that a node-by-node search would not reach.
    fn filter(&mut self, cx: &Cx<'a>, cycle: &Cycle) -> Result<(), String> {
        let framework = &cycle.framework;
        let nodes = self
            .narrowed
            .as_ref()
            .map_or(cx.cluster.order(), |(nodes, _)| nodes);
        let nobody_chooses = framework.at(Point::Score).is_empty()
            && [Point::Filter, Point::Score]
                .iter()
                .all(|&point| framework.extenders_at(point).next().is_none());
        self.quota = match nobody_chooses && cx.has(Behaviour::StopsAtFirstFitWithoutScorers) {
            true => 1,
            false => {
                num_feasible_nodes_to_find(framework.percentage_of_nodes_to_score, nodes.len())
            }
        };
        let wanted = self.quota + usize::from(!framework.at(Point::Filter).is_empty());
        self.start %= nodes.len().max(1);
        let (before, after) = nodes.split_at(self.start);
        let mut block = Vec::new();
        self.feasible.reserve(wanted);
        for mut unvisited in [after, before] {
            while !unvisited.is_empty() && self.feasible.len() < wanted {
                let (next, rest) =
                    unvisited.split_at(unvisited.len().min(wanted - self.feasible.len()));
                cx.cluster.append_nodes(next, &mut block);
                cycle.filter_nodes(cx, &mut block, &mut self.diagnosis.rejections)?;
                self.feasible.append(&mut block);
                unvisited = rest;
            }
        }
        if self.feasible.len() > self.quota {
            self.surplus = self.feasible.pop().map(|node| node.id);
        }
        Ok(())
    }

    fn blame_filters(&mut self) {
        let mut last = None;
        for index in 0..self.diagnosis.rejections.len() {
            let plugin = self.diagnosis.rejections[index].by;
            if last.replace(plugin) != Some(plugin) {
                self.diagnosis.blame(plugin);
            }
        }
    }

    /// Upstream's `findNodesThatPassExtenders`.
    fn ask_extenders(&mut self, cx: &Cx, cycle: &Cycle) -> Result<(), String> {
        for extender in cycle.extenders(cx, Point::Filter) {
            if self.feasible.is_empty() {
                break;
            }
            let (by, ignorable) = (extender.name(), extender.config().ignorable);
            let reply = extender.filter(cx, &self.feasible);
            cycle
                .lens
                .called(Point::Filter, Role::Extender, by, 1, || match &reply {
                    Ok(verdicts) => {
                        let passed = verdicts.iter().filter(|verdict| verdict.is_none()).count();
                        (
                            if passed < verdicts.len() {
                                Answer::Rejected
                            } else {
                                Answer::Success
                            },
                            format!("passed {passed} of {}", counted(verdicts.len(), "node")),
                        )
                    }
                    Err(error) => (
                        Answer::Error,
                        if ignorable {
                            format!("ignored: {error}")
                        } else {
                            error.to_string()
                        },
                    ),
                });
            let verdicts = match reply {
                Ok(verdicts) => verdicts,
                Err(_) if ignorable => continue,
                Err(error) => return Err(error.to_string()),
            };
            self.nodes_came_from_extender |= !extender.config().node_cache_capable;
            for (node, verdict) in std::mem::take(&mut self.feasible).into_iter().zip(verdicts) {
                let Some(rejection) = verdict else {
                    self.feasible.push(node);
                    continue;
                };
                self.diagnosis.rejections.push(NodeRejection {
                    node: node.id,
                    by,
                    rejection,
                });
                self.rejected_by_extender = true;
                if cx.has(Behaviour::ExtenderRejectionWakes) {
                    self.diagnosis.blame(sym(EXTENDER));
                }
            }
        }
        Ok(())
    }
}

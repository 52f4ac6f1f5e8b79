//! DefaultPreemption: when no node fits, finds the node where evicting pods of lower priority does
//! the least harm, and nominates it. The pod is bound in a later attempt, once the victims are
//! gone.
//! Upstream: `plugins/defaultpreemption` and `framework/preemption`.

mod choice;
mod victims;

use victims::Victims;

use crate::api::PreemptionPolicy;
use crate::base::counted;
use crate::cluster::NodeId;
use crate::config::DefaultPreemptionArgs;
use crate::plugins::prelude::*;
use crate::trace::{Answer, Candidate, Preemption, Role};

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "DefaultPreemption",
        "Evicts pods of lower priority to make room for a pod that fits nowhere.",
        &[Point::PostFilter],
        |args| Ok(DefaultPreemption(args)),
    )
    .in_tree_args::<DefaultPreemptionArgs>(release)
    .also_at(
        Point::PreEnqueue,
        release.has(Behaviour::PreemptionAtPreEnqueue),
    );
    Some(descriptor)
}

impl InTreeArgs for DefaultPreemptionArgs {
    fn defaulted(self, _: Release) -> Args {
        Args::DefaultPreemption(self)
    }

    fn problems(&self, _: Release) -> Vec<FieldError> {
        let percentage = (
            "minCandidateNodesPercentage",
            self.min_candidate_nodes_percentage,
        );
        let absolute = (
            "minCandidateNodesAbsolute",
            self.min_candidate_nodes_absolute,
        );
        let mut errors = Vec::from_iter(in_range(percentage.0, percentage.1, 100));
        if absolute.1 < 0 {
            let why = "not in valid range [0, inf)";
            errors.push(FieldError::invalid(absolute.0, absolute.1, why));
        }
        if (percentage.1, absolute.1) == (0, 0) {
            for (one, other) in [(percentage.0, absolute.0), (absolute.0, percentage.0)] {
                let why = format!("cannot be zero at the same time as {other}");
                errors.push(FieldError::invalid(one, 0, why));
            }
        }
        errors
    }
}

pub struct DefaultPreemption(pub DefaultPreemptionArgs);

impl QueuePlugin for DefaultPreemption {}

impl Plugin for DefaultPreemption {
    type State = ();

    fn post_filter(&self, cx: &Cx, (): &(), failed: &mut Failed, _: &mut Effects) -> PostFiltered {
        self.preempt(cx, failed).unwrap_or_else(|why| {
            let (nomination, message) = match why {
                NoPreemption::Failed(Failure::Error(error)) => {
                    return PostFiltered::failed(Failure::error(&format!("preemption: {error}")));
                }
                NoPreemption::Failed(failure) => (Nomination::Keep, failure.message(cx.info)),
                NoPreemption::NoCandidates(message) => (Nomination::Clear, message),
            };
            let message = format!("preemption: {message}");
            PostFiltered {
                nomination,
                ..PostFiltered::failed(failed.cycle.unschedulable_at_post_filter(message))
            }
        })
    }
}

enum NoPreemption {
    Failed(Failure),
    /// With the message that counts why each node is none.
    NoCandidates(String),
}

impl DefaultPreemption {
    fn preempt(&self, cx: &Cx, failed: &mut Failed) -> Result<PostFiltered, NoPreemption> {
        check_eligible(cx, failed.diagnosis).map_err(NoPreemption::Failed)?;
        let candidates = self.find_candidates(cx, failed)?;
        let candidates =
            ask_extenders(cx, failed.cycle, candidates).map_err(NoPreemption::Failed)?;
        let none_left =
            NoPreemption::Failed(Failure::unschedulable("no candidate node for preemption"));
        let (best, rule) = choice::pick(&candidates, failed.random).ok_or(none_left)?;
        let node = cx.cluster.node(best.node).name();
        failed.cycle.lens.with(|detail| {
            let candidate = |victims: &Victims| Candidate {
                node: cx.cluster.node(victims.node).name(),
                victims: victims
                    .pods
                    .iter()
                    .map(|pod| (pod.name, pod.priority))
                    .collect(),
                budget_violations: victims.budget_violations,
            };
            detail.preemption = Some(Preemption {
                candidates: candidates.iter().map(candidate).collect(),
                chosen: Some(node),
                rule: rule.to_owned(),
            });
        });
        Ok(PostFiltered {
            verdict: Ok(()),
            nomination: Nomination::Node(node),
            victims: best.pods.clone(),
        })
    }

    /// Tries the nodes where eviction might help, from a random one on, until it has enough.
    fn find_candidates(&self, cx: &Cx, failed: &mut Failed) -> Result<Vec<Victims>, NoPreemption> {
        let mut potential = resolvable_nodes(cx, failed.diagnosis);
        let share = potential.len() * self.0.min_candidate_nodes_percentage as usize / 100;
        let enough = share.max(self.0.min_candidate_nodes_absolute as usize);
        let offset = failed.random.among(potential.len(), &|it| potential[it]);
        potential.rotate_left(offset);
        let (mut candidates, mut harmless, mut error) = (Vec::new(), false, None);
        let by = crate::sym!("DefaultPreemption");
        let not_helpful = Rejection {
            reason: Reason::Text("Preemption is not helpful for scheduling"),
            unresolvable: true,
        };
        let mut diagnosis = Diagnosis {
            rejections: Vec::with_capacity(potential.len()),
            others: Some((by, not_helpful)),
            ..Diagnosis::default()
        };
        for node in potential {
            match victims::select(cx, failed.cycle, cx.cluster.node(node)) {
                Ok(victims) => {
                    harmless |= victims.budget_violations == 0;
                    candidates.push(victims);
                    if harmless && candidates.len() >= enough {
                        break;
                    }
                }
                Err(Failure::Rejected(rejection)) => diagnosis.rejections.push(NodeRejection {
                    node,
                    by,
                    rejection,
                }),
                Err(failure) => error = error.or(Some(failure)),
            }
        }
        match error {
            _ if !candidates.is_empty() => Ok(candidates),
            Some(failure) => Err(NoPreemption::Failed(failure)),
            None => Err(NoPreemption::NoCandidates(
                diagnosis.message(cx.info, cx.cluster.order().len()),
            )),
        }
    }
}

fn check_eligible(cx: &Cx, diagnosis: &Diagnosis) -> Verdict {
    if cx.pod().spec.preemption_policy == Some(PreemptionPolicy::Never) {
        return Err(Failure::unschedulable(
            "not eligible due to preemptionPolicy=Never.",
        ));
    }
    let Some(nominated) = cx.cluster.node_named(cx.pod().status.nominated_node_name) else {
        return Ok(());
    };
    let hopeless = diagnosis
        .rejection_of(nominated.id)
        .is_some_and(|rejection| rejection.unresolvable);
    let victim_is_leaving = nominated.pods.iter().any(|other| {
        let preempted = other
            .pod
            .condition("DisruptionTarget")
            .is_some_and(|condition| condition.reason == "PreemptionByScheduler");
        other.priority < cx.info.priority
            && other.pod.metadata.is_terminating()
            && (preempted || !cx.has(Behaviour::OnlyVictimsDelayPreemption))
    });
    if victim_is_leaving && !hopeless {
        return Err(Failure::unschedulable(
            "not eligible due to a terminating pod on the nominated node.",
        ));
    }
    Ok(())
}

/// In search order.
fn resolvable_nodes(cx: &Cx, diagnosis: &Diagnosis) -> Vec<NodeId> {
    let by_default = diagnosis.others.map_or(
        !cx.has(Behaviour::NarrowedNodesUnresolvable),
        |(_, rejection)| !rejection.unresolvable,
    );
    let mut resolvable = vec![by_default; cx.cluster.node_slots()];
    diagnosis
        .rejections
        .iter()
        .for_each(|entry| resolvable[entry.node.index()] = !entry.rejection.unresolvable);
    cx.cluster
        .order()
        .iter()
        .copied()
        .filter(|node| resolvable[node.index()])
        .collect()
}

fn ask_extenders(
    cx: &Cx,
    cycle: &Cycle,
    mut candidates: Vec<Victims>,
) -> Result<Vec<Victims>, Failure> {
    for extender in cycle.extenders(cx, Point::PostFilter) {
        let nodes: Vec<_> = candidates
            .iter()
            .map(|victims| cx.cluster.node(victims.node))
            .collect();
        let reply = extender.preempt(cx, &nodes);
        cycle.lens.called(
            Point::PostFilter,
            Role::Extender,
            extender.name(),
            1,
            || match &reply {
                Ok(kept) => (
                    Answer::Success,
                    format!(
                        "kept {} of {}",
                        kept.iter().filter(|&&kept| kept).count(),
                        counted(kept.len(), "candidate")
                    ),
                ),
                Err(error) => (Answer::Error, error.to_string()),
            },
        );
        match reply {
            Ok(kept) => {
                candidates = candidates
                    .into_iter()
                    .zip(kept)
                    .filter_map(|(victims, kept)| kept.then_some(victims))
                    .collect()
            }
            Err(_) if extender.config().ignorable => {}
            Err(error) => return Err(Failure::Error(error)),
        }
        if candidates.is_empty() {
            break;
        }
    }
    Ok(candidates)
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["DefaultPreemption", "NodeResourcesFit"]);
        let cluster = |cpu, spec| {
            [
                plain_node("a"),
                plain_node("b"),
                requesting("least", "cpu: 2", "nodeName: a, priority: 1"),
                requesting("less", "cpu: 2", "nodeName: a, priority: 2"),
                requesting("more", "cpu: 4", "nodeName: b, priority: 3"),
                requesting("p", cpu, spec),
            ]
        };
        let failed =
            |why| format!("p: 0/2 nodes are available: 2 Insufficient cpu. preemption: {why}");
        table.pods(
            "only as many pods are evicted as must be, the least important first",
            &cluster("cpu: 2", "priority: 9"),
            &["p: evicts [\"least\"] from a"],
        );
        table.pods(
            "two lesser victims are preferred to one that is more important",
            &cluster("cpu: 4", "priority: 9"),
            &["p: evicts [\"less\", \"least\"] from a"],
        );
        table.pods(
            "a pod of the same priority is no victim",
            &cluster("cpu: 2", "priority: 1"),
            &[&failed(
                "0/2 nodes are available: 2 No preemption victims found for incoming pod.",
            )],
        );
        table.pods(
            "a pod may decline to preempt",
            &cluster("cpu: 2", "priority: 9, preemptionPolicy: Never"),
            &[&failed("not eligible due to preemptionPolicy=Never.")],
        );
        table
            .with_args("minCandidateNodesAbsolute: -1")
            .refuses("a count cannot be negative", "not in valid range [0, inf)");
    }
}

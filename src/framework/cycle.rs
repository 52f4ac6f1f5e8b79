//! One attempt's plugin state, and the calls from PreFilter to PostFilter.

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use super::erased::Running;
use super::profile::Enabled;
use super::*;
use crate::base::{Order, Point, Sym, counted, sym};
use crate::cluster::{NodeInfo, PodInfo};
use crate::features::Behaviour;
use crate::trace::{Answer, Role};

pub struct Cycle {
    pub framework: Rc<Framework>,
    pub lens: Lens,
    /// A node that gets its figures under the lens, whatever its rank.
    pub focus: Option<Sym>,
    running: Vec<Box<dyn Running>>,
    /// The filters whose PreFilter did not say Skip, and whether each passes every node.
    filters: Vec<(Enabled, bool)>,
    post_filter_message: Cell<Option<String>>,
}

/// The only nodes worth trying, and the PreFilters that said so.
pub struct Narrowing {
    pub nodes: Vec<Sym>,
    pub plugins: Vec<Sym>,
}

impl Narrowing {
    /// As Go prints a sorted list.
    pub fn plugin_list(&self) -> String {
        let mut names: Vec<_> = self.plugins.iter().map(Sym::as_str).collect();
        names.order();
        format!("[{}]", names.join(" "))
    }
}

impl Drop for Cycle {
    fn drop(&mut self) {
        self.running.iter_mut().for_each(|plugin| plugin.reset());
        self.framework.spare.set(std::mem::take(&mut self.running));
    }
}

impl Cycle {
    pub fn new(framework: Rc<Framework>, lens: Lens) -> Self {
        let mut running = framework.spare.take();
        if running.is_empty() {
            let plugins = framework.plugins.iter();
            running.extend(plugins.map(|(_, plugin)| plugin.clone().start()));
        }
        Self {
            framework,
            lens,
            focus: None,
            running,
            filters: Vec::with_capacity(8),
            post_filter_message: Cell::default(),
        }
    }

    pub fn plugin(&self, enabled: &Enabled) -> &dyn Running {
        self.running[enabled.slot].as_ref()
    }

    pub fn plugin_mut(&mut self, enabled: &Enabled) -> &mut dyn Running {
        self.running[enabled.slot].as_mut()
    }

    /// The extenders with a verb at `point` that want to hear of this pod.
    pub fn extenders<'a>(
        &'a self,
        cx: &'a Cx,
        point: Point,
    ) -> impl Iterator<Item = &'a dyn Extender> {
        self.framework.extenders_at(point).filter(move |extender| {
            let interested = extender.is_interested(cx);
            if !interested {
                self.lens.missed(
                    point,
                    Role::Extender,
                    extender.name(),
                    "the pod asks for none of its managedResources",
                    None,
                );
            }
            interested
        })
    }

    /// A rejection is written into `diagnosis`; `Err` is an error's message.
    pub fn run_pre_filters(
        &mut self,
        cx: &Cx,
        diagnosis: &mut Diagnosis,
    ) -> Result<Option<Narrowing>, String> {
        let framework = self.framework.clone();
        let (mut narrowing, mut skipped) = (None::<Narrowing>, Vec::with_capacity(16));
        for enabled in framework.at(Point::PreFilter) {
            let result = self.plugin_mut(enabled).pre_filter(cx);
            self.lens.answered(
                cx,
                Point::PreFilter,
                enabled.name,
                &result,
                describe_prepared,
            );
            match result {
                Ok(Prepared::Run) => {}
                Ok(Prepared::Skip) => skipped.push(enabled.name),
                Ok(Prepared::Only(nodes)) => {
                    let narrowed = narrowing.get_or_insert_with(|| Narrowing {
                        nodes: nodes.clone(),
                        plugins: Vec::new(),
                    });
                    narrowed.nodes.retain(|node| nodes.contains(node));
                    narrowed.plugins.push(enabled.name);
                    if narrowed.nodes.is_empty() {
                        let reason = match narrowed.plugins.as_slice() {
                            [only] => format!("node(s) didn't satisfy plugin {only}"),
                            _ => format!(
                                "node(s) didn't satisfy plugin(s) {} simultaneously",
                                narrowed.plugin_list()
                            ),
                        };
                        diagnosis.others = Some((
                            enabled.name,
                            Rejection {
                                reason: Reason::Text(interned(&reason)),
                                unresolvable: cx.has(Behaviour::NarrowedNodesUnresolvable),
                            },
                        ));
                        break;
                    }
                }
                Err(Failure::Rejected(rejection)) => {
                    diagnosis.others = Some((enabled.name, rejection));
                    if rejection.unresolvable || !cx.has(Behaviour::PreFiltersRunOn) {
                        break;
                    }
                }
                Err(Failure::Error(error)) => {
                    return Err(format!(
                        "running PreFilter plugin {:?}: {error}",
                        enabled.name.as_str()
                    ));
                }
            }
        }
        for enabled in framework.at(Point::Filter) {
            if skipped.contains(&enabled.name) {
                self.lens.missed(
                    Point::Filter,
                    Role::Plugin,
                    enabled.name,
                    "its PreFilter said Skip",
                    None,
                );
            } else {
                let passes_all =
                    !cx.cluster.fast_paths_off && self.plugin(enabled).passes_every_node(cx);
                self.filters.push((*enabled, passes_all));
            }
        }
        narrowing
            .iter()
            .flat_map(|narrowed| &narrowed.plugins)
            .for_each(|&plugin| diagnosis.blame(plugin));
        Ok(narrowing)
    }

    /// The filters that run in this attempt.
    pub fn filters(&self) -> impl Iterator<Item = Sym> {
        self.filters.iter().map(|(enabled, _)| enabled.name)
    }

    /// Moves the nodes that do not fit from `nodes` to `rejections`, one plugin at a time.
    pub fn filter_nodes(
        &self,
        cx: &Cx,
        nodes: &mut Vec<&NodeInfo>,
        rejections: &mut Vec<NodeRejection>,
    ) -> Result<(), String> {
        let one_by_one = cx.has(Behaviour::AllFiltersRun) || cx.cluster.fast_paths_off;
        if one_by_one || cx.cluster.has_nominations() {
            let entered = std::mem::replace(nodes, Vec::with_capacity(nodes.len()));
            for node in entered {
                let view = NodeView::of(node);
                let with_nominated = match cx.cluster.node_with_nominated(node.id) {
                    None => Ok(()),
                    Some((info, added))
                        if added.iter().all(|other| must_leave_room_for(cx, other)) =>
                    {
                        self.filter_one(
                            cx,
                            &NodeView {
                                added,
                                ..NodeView::of(info)
                            },
                            &self.lens,
                        )
                    }
                    Some(_) => self.filter_with_nominated(cx, &view, &self.lens),
                };
                match with_nominated.and_then(|()| {
                    if one_by_one {
                        self.filter_one(cx, &view, &self.lens)
                    } else {
                        Ok(())
                    }
                }) {
                    Ok(()) => nodes.push(node),
                    Err((by, Failure::Rejected(rejection))) => rejections.push(NodeRejection {
                        node: node.id,
                        by,
                        rejection,
                    }),
                    Err((_, Failure::Error(error))) => return Err(error.to_string()),
                }
            }
        }
        for (enabled, passes_all) in self.filters.iter().filter(|_| !one_by_one) {
            let entered = nodes.len();
            if entered == 0 {
                break;
            }
            let result = if *passes_all {
                Ok(())
            } else {
                self.plugin(enabled)
                    .filter_block(cx, enabled.name, nodes, rejections)
            };
            self.lens.called(
                Point::Filter,
                Role::Plugin,
                enabled.name,
                entered,
                || match result {
                    Err(error) => (Answer::Error, error.to_string()),
                    Ok(()) => (
                        if nodes.len() < entered {
                            Answer::Rejected
                        } else {
                            Answer::Success
                        },
                        String::new(),
                    ),
                },
            );
            result.map_err(|error| filter_error(enabled.name, error))?;
        }
        Ok(())
    }

    /// Upstream's `RunPreFilterExtensionRemovePod`. It fails if an earlier PreFilter's rejection
    /// kept a plugin from counting the pods.
    pub(crate) fn check_pods_are_counted(&self, cx: &Cx) -> Verdict {
        for enabled in self.framework.at(Point::PreFilter) {
            if let Err(Failure::Error(error)) = self.plugin(enabled).check_pods_are_counted(cx) {
                let (step, name) = ("running RemovePod on PreFilter plugin", enabled.name);
                return Err(Failure::error(&format!("{step} \"{name}\": {error}")));
            }
        }
        Ok(())
    }

    /// Whether the pod would fit on a node that preemption has altered. Not recorded.
    pub fn what_if(&self, cx: &Cx, node: &NodeView) -> Verdict {
        let unseen = Lens::default();
        self.filter_with_nominated(cx, node, &unseen)
            .and_then(|()| self.filter_one(cx, node, &unseen))
            .map_err(|(_, failure)| failure)
    }

    /// The extra pass of upstream's `RunFilterPluginsWithNominatedPods`: a pod must also fit beside
    /// the nominated pods of its priority or higher. It cannot count on them, so both passes run.
    fn filter_with_nominated(
        &self,
        cx: &Cx,
        node: &NodeView,
        lens: &Lens,
    ) -> Result<(), (Sym, Failure)> {
        if cx.cluster.node_with_nominated(node.info.id).is_none() {
            return Ok(());
        }
        let (info, added) = with_nominated_pods(cx, node.info);
        if added.is_empty() {
            return Ok(());
        }
        self.filter_one(
            cx,
            &NodeView {
                info: &info,
                added: &added,
                removed: node.removed,
            },
            lens,
        )
    }

    fn filter_one(&self, cx: &Cx, node: &NodeView, lens: &Lens) -> Result<(), (Sym, Failure)> {
        let is_watched = lens.is_open();
        let filters = self
            .filters
            .iter()
            .filter(|(_, passes_all)| is_watched || !passes_all);
        let mut verdicts = filters.map(|(enabled, passes_all)| {
            let verdict = if *passes_all {
                Ok(())
            } else {
                self.plugin(enabled).filter(cx, node)
            };
            lens.answered(cx, Point::Filter, enabled.name, &verdict, Lens::success);
            verdict.map_err(|failure| match failure {
                Failure::Error(error) => (
                    enabled.name,
                    Failure::Error(sym(&filter_error(enabled.name, error))),
                ),
                rejected => (enabled.name, rejected),
            })
        });
        if cx.has(Behaviour::AllFiltersRun) {
            return verdicts
                .filter_map(Result::err)
                .reduce(|first, next| merge(cx, first, next))
                .map_or(Ok(()), Err);
        }
        verdicts.try_for_each(|verdict| verdict)
    }

    /// A PostFilter's rejection with a message that differs from attempt to attempt. A `Failure`
    /// can hold only interned text, which is never freed, so the message travels beside it.
    pub(crate) fn unschedulable_at_post_filter(&self, message: String) -> Failure {
        self.post_filter_message.set(Some(message));
        Failure::unschedulable("")
    }

    /// The decision of the PostFilters, and their part of the FailedScheduling message.
    pub fn run_post_filters(
        &self,
        cx: &Cx,
        diagnosis: &Diagnosis,
        random: &mut Random,
        effects: &mut Effects,
    ) -> (PostFiltered, String) {
        let mut failed = Failed {
            cycle: self,
            diagnosis,
            random,
        };
        let (mut overall, mut reasons) =
            (PostFiltered::failed(Failure::unschedulable("")), Vec::new());
        for enabled in self.framework.at(Point::PostFilter) {
            let result = self.plugin(enabled).post_filter(cx, &mut failed, effects);
            let message = (self.post_filter_message.take())
                .or_else(|| Some(result.verdict.err()?.message(cx.info)))
                .unwrap_or_default();
            let describe = || match (result.verdict, result.nomination) {
                (Err(failure), _) => (Lens::failure(cx, &failure).0, message.clone()),
                (_, Nomination::Node(node)) => {
                    let victims = counted(result.victims.len(), "victim");
                    (Answer::Success, format!("nominated {node}, with {victims}"))
                }
                _ => (Answer::Success, String::new()),
            };
            (self.lens).called(Point::PostFilter, Role::Plugin, enabled.name, 1, describe);
            match result.verdict {
                Err(Failure::Rejected(rejection)) if !rejection.unresolvable => {
                    reasons.extend((!message.is_empty()).then_some(message));
                    if result.nomination != Nomination::Keep {
                        overall = result;
                    }
                }
                _ => {
                    self.lens
                        .explain_rest(Point::PostFilter..=Point::PostFilter, || {
                            format!("{} had the last word", enabled.name)
                        });
                    return (result, message);
                }
            }
        }
        (overall, reasons.join(", "))
    }
}

/// Upstream's `PluginToStatus.Merge`: two filters' failures as one. An error outweighs an
/// unresolvable rejection, which outweighs a resolvable one.
fn merge(cx: &Cx, first: (Sym, Failure), next: (Sym, Failure)) -> (Sym, Failure) {
    match (first.1, next.1) {
        (Failure::Error(_), _) => first,
        (_, Failure::Error(_)) => next,
        (Failure::Rejected(a), Failure::Rejected(b)) => {
            let reason = Reason::Lines(interned(
                &[a.reason.words(cx.info), b.reason.words(cx.info)]
                    .concat()
                    .join("\n"),
            ));
            let by = if b.unresolvable && !a.unresolvable {
                next.0
            } else {
                first.0
            };
            (
                by,
                Failure::Rejected(Rejection {
                    reason,
                    unresolvable: a.unresolvable || b.unresolvable,
                }),
            )
        }
    }
}

/// Whether `other`, a nominated pod, counts as running when this pod is filtered.
fn must_leave_room_for(cx: &Cx, other: &PodInfo) -> bool {
    other.priority >= cx.info.priority && other.name != cx.info.name
}

/// The node with the nominated pods that this pod must leave room for, and those pods.
pub(super) fn with_nominated_pods<'a>(
    cx: &Cx,
    node: &'a NodeInfo,
) -> (Cow<'a, NodeInfo>, Vec<Rc<PodInfo>>) {
    let nominated = cx.cluster.nominated_for(node.name()).iter();
    let added: Vec<Rc<PodInfo>> = nominated
        .filter(|other| must_leave_room_for(cx, other))
        .cloned()
        .collect();
    let mut info = Cow::Borrowed(node);
    added
        .iter()
        .for_each(|pod| info.to_mut().add_pod(pod.clone()));
    (info, added)
}

fn filter_error(plugin: Sym, error: Sym) -> String {
    format!("running {:?} filter plugin: {error}", plugin.as_str())
}

pub(super) fn describe_prepared(prepared: &Prepared) -> (Answer, String) {
    match prepared {
        Prepared::Run => (Answer::Success, String::new()),
        Prepared::Skip => (Answer::Skip, "nothing to do for this pod".to_owned()),
        Prepared::Only(nodes) => (
            Answer::Success,
            format!("narrowed the search to {}", counted(nodes.len(), "node")),
        ),
    }
}

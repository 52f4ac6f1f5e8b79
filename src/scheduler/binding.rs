//! From Reserve to PostBind, for a pod that is assumed on a node.

use super::SchedulingFailure;
use super::resource_claims::DEVICES_PLUGIN;
use crate::base::{Point, SimTime, Sym};
use crate::cluster::NodeId;
use crate::features::Behaviour;
use crate::framework::{Bind, Cx, Cycle, Effects, Failure, Lens, Permit, PreBind};
use crate::trace::{Answer, Role};

/// Upstream caps every wait at Permit.
const MAX_PERMIT_WAIT: SimTime = SimTime::from_seconds(15 * 60);

pub struct Binding {
    pub cycle: Cycle,
    pub node: NodeId,
    /// The Permit plugins that have yet to allow the pod, each with its timeout.
    pub waits: Vec<(Sym, SimTime)>,
    /// How many PreBind plugins are done, and whether the next has been called before.
    pre_bound: (usize, bool),
}

/// A failure after a node was chosen.
#[derive(Clone, Copy, Debug)]
pub struct BindingFailure {
    pub point: Point,
    pub plugin: Sym,
    pub failure: Failure,
}

impl Binding {
    pub fn new(cycle: Cycle, node: NodeId) -> Self {
        Self {
            cycle,
            node,
            waits: Vec::new(),
            pre_bound: (0, false),
        }
    }

    pub fn reserve(&mut self, cx: &Cx, effects: &mut Effects) -> Result<(), BindingFailure> {
        self.cycle
            .framework
            .clone()
            .at(Point::Reserve)
            .iter()
            .try_for_each(|enabled| {
                let verdict =
                    self.cycle
                        .plugin_mut(enabled)
                        .reserve(cx, cx.cluster.node(self.node), effects);
                self.checked(cx, Point::Reserve, enabled.name, verdict, Lens::success)
            })
    }

    /// A plugin that waits does not stop the later ones; `waits` lists them all.
    pub fn permit(&mut self, cx: &Cx, effects: &mut Effects) -> Result<(), BindingFailure> {
        for enabled in self.cycle.framework.clone().at(Point::Permit) {
            let answer =
                self.cycle
                    .plugin_mut(enabled)
                    .permit(cx, cx.cluster.node(self.node), effects);
            let describe = |answer: &Permit| match answer {
                Permit::Allow => Lens::success(&()),
                Permit::Wait(timeout) => (
                    Answer::Wait,
                    format!("for up to {}", MAX_PERMIT_WAIT.min(*timeout)),
                ),
            };
            if let Permit::Wait(timeout) =
                self.checked(cx, Point::Permit, enabled.name, answer, describe)?
            {
                self.waits
                    .push((enabled.name, timeout.min(MAX_PERMIT_WAIT)));
            }
        }
        Ok(())
    }

    /// Goes on from the plugin that last asked to be polled.
    pub fn pre_bind(&mut self, cx: &Cx, effects: &mut Effects) -> Result<PreBind, BindingFailure> {
        for enabled in &self.cycle.framework.clone().at(Point::PreBind)[self.pre_bound.0..] {
            let (done, resumed) = self.pre_bound;
            let answer =
                self.cycle
                    .plugin_mut(enabled)
                    .pre_bind(cx, cx.cluster.node(self.node), effects);
            self.cycle.lens.called(
                Point::PreBind,
                Role::Plugin,
                enabled.name,
                usize::from(!resumed),
                || match &answer {
                    Ok(PreBind::Poll) if enabled.name == DEVICES_PLUGIN => {
                        (Answer::Wait, "waiting for the devices' drivers".to_owned())
                    }
                    Ok(PreBind::Poll) => {
                        (Answer::Wait, "waiting for the volume controller".to_owned())
                    }
                    Ok(PreBind::Done) => (
                        Answer::Success,
                        if resumed {
                            format!("waited until {}", cx.now)
                        } else {
                            String::new()
                        },
                    ),
                    Err(failure) => Lens::failure(cx, failure),
                },
            );
            if answer.map_err(|failure| BindingFailure {
                point: Point::PreBind,
                plugin: enabled.name,
                failure,
            })? == PreBind::Poll
            {
                self.pre_bound = (done, true);
                return Ok(PreBind::Poll);
            }
            self.pre_bound = (done + 1, false);
        }
        Ok(PreBind::Done)
    }

    /// The PreBind plugin that has asked to be polled, if the pod waits for one.
    pub(super) fn waits_at_pre_bind(&self) -> Option<Sym> {
        let (done, is_waiting) = self.pre_bound;
        let plugin = self.cycle.framework.at(Point::PreBind).get(done);
        plugin.filter(|_| is_waiting).map(|it| it.name)
    }

    /// Whether PreBind has come as far as this plugin.
    pub(super) fn has_reached(&self, plugin: &str) -> bool {
        let (done, is_waiting) = self.pre_bound;
        let called = self.cycle.framework.at(Point::PreBind).iter();
        (called.take(done + usize::from(is_waiting))).any(|it| it.name == plugin)
    }

    /// An interested extender with a bind verb takes the place of all the Bind plugins.
    pub fn bind(&mut self, cx: &Cx) -> Result<(), BindingFailure> {
        let (node, lens) = (cx.cluster.node(self.node), self.cycle.lens.clone());
        let bound_by = |binder: Sym| {
            lens.explain_rest(Point::Bind..=Point::Bind, || {
                format!("{binder} had bound the pod")
            })
        };
        if let Some(extender) = self.cycle.extenders(cx, Point::Bind).next() {
            let reply = extender.bind(cx, node).map_err(Failure::Error);
            lens.called(Point::Bind, Role::Extender, extender.name(), 1, || {
                reply
                    .as_ref()
                    .map_or_else(|failure| Lens::failure(cx, failure), Lens::success)
            });
            if reply.is_ok()
                || !(extender.config().ignorable && cx.has(Behaviour::IgnorableBindFallsThrough))
            {
                return reply
                    .map(|()| bound_by(extender.name()))
                    .map_err(|failure| BindingFailure {
                        point: Point::Bind,
                        plugin: extender.name(),
                        failure,
                    });
            }
        }
        let mut last = Sym::default();
        for enabled in self.cycle.framework.clone().at(Point::Bind) {
            let answer = self.cycle.plugin_mut(enabled).bind(cx, node);
            let describe = |answer: &Bind| {
                (
                    if *answer == Bind::Skip {
                        Answer::Skip
                    } else {
                        Answer::Success
                    },
                    String::new(),
                )
            };
            if self.checked(cx, Point::Bind, enabled.name, answer, describe)? == Bind::Bound {
                bound_by(enabled.name);
                return Ok(());
            }
            last = enabled.name;
        }
        Err(BindingFailure {
            point: Point::Bind,
            plugin: last,
            failure: Failure::error("every Bind plugin skipped the pod"),
        })
    }

    pub fn post_bind(&mut self, cx: &Cx) {
        for enabled in self.cycle.framework.clone().at(Point::PostBind) {
            let note = self
                .cycle
                .plugin_mut(enabled)
                .post_bind(cx, cx.cluster.node(self.node));
            self.cycle
                .lens
                .called(Point::PostBind, Role::Plugin, enabled.name, 1, || {
                    (Answer::Success, note)
                });
        }
    }

    /// Runs Unreserve in reverse order, and words the failure as upstream does.
    pub fn roll_back(
        &mut self,
        cx: &Cx,
        failed: BindingFailure,
        effects: &mut Effects,
    ) -> SchedulingFailure {
        let BindingFailure {
            point,
            plugin,
            failure,
        } = failed;
        let framework = self.cycle.framework.clone();
        if point == Point::Permit
            && framework
                .at(point)
                .iter()
                .any(|enabled| enabled.name == plugin)
        {
            self.cycle.lens.called(point, Role::Plugin, plugin, 0, || {
                Lens::failure(cx, &failure)
            });
        }
        self.cycle
            .lens
            .explain_rest(Point::Reserve..=Point::PostBind, || {
                format!("{plugin} ended the attempt at {point}")
            });
        for enabled in framework.at(Point::Reserve).iter().rev() {
            self.cycle.plugin_mut(enabled).unreserve(cx, effects);
            self.cycle
                .lens
                .called(Point::Reserve, Role::Unreserve, enabled.name, 1, || {
                    Lens::success(&())
                });
        }
        let words = failure.message(cx.info);
        let mut failed = match (failure, point) {
            (Failure::Rejected(_), Point::Reserve | Point::Permit) => {
                let reason = if words.is_empty() {
                    words
                } else {
                    format!(" 1 {words}.")
                };
                SchedulingFailure {
                    is_error: false,
                    rejected_by: vec![plugin],
                    ..SchedulingFailure::error(format!("0/1 nodes are available:{reason}"))
                }
            }
            (Failure::Rejected(_), _) => SchedulingFailure {
                is_error: false,
                ..SchedulingFailure::error(words)
            },
            _ if framework
                .at(point)
                .iter()
                .all(|enabled| enabled.name != plugin) =>
            {
                SchedulingFailure::error(words)
            }
            _ => SchedulingFailure::error(format!(
                "running {point} plugin {:?}: {words}",
                plugin.as_str()
            )),
        };
        if point == Point::Bind && cx.has(Behaviour::BindErrorSaysRejected) {
            failed.message.insert_str(0, "binding rejected: ");
        }
        failed.sparing_nomination(cx)
    }

    fn checked<T>(
        &self,
        cx: &Cx,
        point: Point,
        plugin: Sym,
        answer: Result<T, Failure>,
        describe: impl FnOnce(&T) -> (Answer, String),
    ) -> Result<T, BindingFailure> {
        self.cycle
            .lens
            .answered(cx, point, plugin, &answer, describe);
        answer.map_err(|failure| BindingFailure {
            point,
            plugin,
            failure,
        })
    }
}

//! The one way in which an extender's replies enter a run.

use super::{Cx, Rejection, ScoredNode};
use crate::base::{Point, Sym};
use crate::cluster::NodeInfo;
use crate::config;
use crate::trace::Finding;

/// The name that stands for all extenders among the plugins that rejected a pod.
pub const EXTENDER: &str = "Extender";

/// Each verb answers for the given nodes in order, or fails with the reply's error.
pub trait Extender {
    fn config(&self) -> &config::Extender;
    fn filter(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<Option<Rejection>>, Sym>;
    /// Scores are meant to be from 0 to 10; upstream does not check.
    fn prioritize(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<i64>, Sym>;
    /// Whether each preemption candidate stays one.
    fn preempt(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<bool>, Sym>;
    fn bind(&self, cx: &Cx, node: &NodeInfo) -> Result<(), Sym>;
    /// Only when explaining, as [`super::Plugin::explain_rejection`].
    fn explain_rejection(&self, cx: &Cx, node: &NodeInfo) -> Vec<Finding>;
    /// Only when explaining, as [`super::Plugin::explain_score`].
    fn explain_score(&self, cx: &Cx, scored: &ScoredNode) -> Vec<String>;

    fn name(&self) -> Sym {
        self.config().url_prefix
    }

    /// Whether it has the verb that is called at `point`.
    fn serves(&self, point: Point) -> bool {
        let config = self.config();
        match point {
            Point::Filter => !config.filter_verb.is_empty(),
            Point::PostFilter => !config.preempt_verb.is_empty(),
            Point::Score => !config.prioritize_verb.is_empty(),
            Point::Bind => !config.bind_verb.is_empty(),
            _ => false,
        }
    }

    /// An extender that manages resources hears only of pods that name one of them.
    fn is_interested(&self, cx: &Cx) -> bool {
        let managed = &self.config().managed_resources;
        managed.is_empty()
            || cx.pod().spec.all_containers().any(|container| {
                let resources = &container.resources;
                managed.iter().any(|resource| {
                    resources.requests.contains(resource.name)
                        || resources.limits.contains(resource.name)
                })
            })
    }
}

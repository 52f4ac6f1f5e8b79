//! Asks a pod's filters about the cluster as it is, outside any attempt.

use std::rc::Rc;

use super::search::Search;
use super::{KubeScheduler, verdicts};
use crate::base::Sym;
use crate::cluster::PodInfo;
use crate::framework::{Cx, Cycle, Lens};
use crate::trace::Refusal;

impl KubeScheduler {
    /// The first node that passes every filter.
    pub fn fitting_node(&self, info: &Rc<PodInfo>) -> Option<Sym> {
        let framework = self.profiles.named(info.pod.spec.scheduler_name)?;
        let mut cycle = Cycle::new(framework.clone(), Lens::default());
        let search = Search::run(&self.cx(info)?, &mut cycle, &mut 0).ok()?;
        Some(search.feasible.first()?.name())
    }

    /// The nearest miss first. `focus` gets its figures, however far it is from that.
    pub fn refusals(&self, info: &Rc<PodInfo>, focus: Option<Sym>) -> Option<Vec<Refusal>> {
        let framework = self.profiles.named(info.pod.spec.scheduler_name)?;
        let (cx, lens) = (self.cx(info)?, Lens::open(framework));
        let mut cycle = Cycle::new(framework.clone(), lens.clone());
        cycle.focus = focus;
        let search = Search::run(&cx, &mut cycle, &mut 0).ok()?;
        verdicts::record_search(&cx, &cycle, &search);
        cycle.record_refusals(&cx);
        Some(lens.detail()?.refusals)
    }

    fn cx<'a>(&'a self, info: &'a Rc<PodInfo>) -> Option<Cx<'a>> {
        let (cluster, now) = (&self.cluster, self.now);
        (!cluster.order().is_empty()).then_some(Cx { cluster, info, now })
    }
}

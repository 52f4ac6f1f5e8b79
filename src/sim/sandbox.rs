//! A copy of the cluster in which only the filters run, as in Cluster Autoscaler's estimates.

use std::rc::Rc;

use super::Sim;
use crate::base::Sym;
use crate::cluster::{Cluster, PodInfo};
use crate::trace::Refusal;

/// Nobody hears of its changes, so it cannot be run on.
pub(crate) struct Sandbox<'a>(Sim<'a>);

impl<'a> Sandbox<'a> {
    pub fn of(sim: &Sim<'a>) -> Option<Self> {
        sim.trial().map(Self)
    }

    pub fn fork(&self) -> Option<Self> {
        Self::of(&self.0)
    }

    pub fn cluster(&self) -> &Cluster {
        self.0.cluster()
    }

    pub fn cluster_mut(&mut self) -> &mut Cluster {
        &mut self.0.scheduler.cluster
    }

    pub fn fitting_node(&self, pod: &Rc<PodInfo>) -> Option<Sym> {
        self.0.scheduler.fitting_node(pod)
    }

    /// Puts the pod on the node, with the devices that it needs.
    pub fn place(&mut self, pod: &Rc<PodInfo>, node: Sym) {
        self.0.scheduler.allocate_devices(pod, node);
        self.cluster_mut().put_pod(Rc::new(pod.on(node)));
    }

    pub fn refusals(&self, pod: &Rc<PodInfo>, focus: Option<Sym>) -> Vec<Refusal> {
        self.0.scheduler.refusals(pod, focus).unwrap_or_default()
    }
}

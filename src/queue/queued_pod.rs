//! A pending pod with what the queue remembers of it (upstream's `QueuedPodInfo`).

use std::cell::Cell;
use std::rc::Rc;

use crate::base::{Point, SimTime, Sym};
use crate::cluster::PodInfo;
use crate::framework::{Cx, Framework, Lens, QueueEntry};
use crate::trace::{Answer, Role};

#[derive(Clone)]
pub struct QueuedPod {
    /// Whether its latest attempt evicted pods.
    pub(crate) preempted: bool,
    /// The caller's name for the pod.
    pub id: u32,
    pub entry: QueueEntry,
    pub framework: Rc<Framework>,
    /// The plugins whose events can wake it. Empty after an error.
    pub rejected_by: Vec<Sym>,
    /// The PreEnqueue plugin that holds it, and what it said.
    pub gate: Option<(Sym, String)>,
    pub(super) rejections: u32,
    pub(super) errors_in_a_row: u32,
    /// The time of its latest attempt, and how many it has had at that instant.
    pub(super) burst: (SimTime, u32),
    /// Calls since its latest attempt.
    pub(super) less_calls: Cell<u32>,
    pre_enqueue_calls: Vec<u32>,
}

impl QueuedPod {
    pub fn new(id: u32, info: Rc<PodInfo>, framework: Rc<Framework>, now: SimTime) -> Self {
        Self {
            preempted: false,
            id,
            entry: QueueEntry {
                info,
                timestamp: (now, 0),
                first_queued: now,
                attempts: 0,
            },
            pre_enqueue_calls: vec![0; framework.at(Point::PreEnqueue).len()],
            framework,
            rejected_by: Vec::new(),
            gate: None,
            rejections: 0,
            errors_in_a_row: 0,
            burst: (now, 0),
            less_calls: Cell::new(0),
        }
    }

    /// The plugins that are asked whether an event wakes it.
    pub(super) fn waits_on(&self) -> &[Sym] {
        match &self.gate {
            Some((plugin, _)) => std::slice::from_ref(plugin),
            None => &self.rejected_by,
        }
    }

    pub(super) fn run_pre_enqueue(&mut self, cx: &Cx) {
        let mut plugins = self
            .framework
            .at(Point::PreEnqueue)
            .iter()
            .zip(&mut self.pre_enqueue_calls);
        self.gate = plugins.find_map(|(enabled, calls)| {
            *calls += 1;
            let failure = self.framework.plugin(enabled).pre_enqueue(cx).err()?;
            Some((enabled.name, failure.message(cx.info)))
        });
    }

    /// Records the PreEnqueue and QueueSort calls that led up to now.
    pub fn report_calls(&self, lens: &Lens) {
        for (enabled, &calls) in self
            .framework
            .at(Point::PreEnqueue)
            .iter()
            .zip(&self.pre_enqueue_calls)
            .filter(|(_, calls)| **calls > 0)
        {
            lens.called(
                Point::PreEnqueue,
                Role::Plugin,
                enabled.name,
                calls as usize,
                || match &self.gate {
                    Some((plugin, message)) if *plugin == enabled.name => {
                        (Answer::Rejected, message.clone())
                    }
                    _ => (Answer::Success, String::new()),
                },
            );
        }
        if let Some((plugin, _)) = self.gate {
            lens.explain_rest(Point::PreEnqueue..=Point::PostBind, || {
                format!("{plugin} keeps the pod out of the queue")
            });
        }
        for enabled in self
            .framework
            .at(Point::QueueSort)
            .iter()
            .filter(|_| self.less_calls.get() > 0)
        {
            lens.called(
                Point::QueueSort,
                Role::Plugin,
                enabled.name,
                self.less_calls.get() as usize,
                || {
                    (
                        Answer::Success,
                        "compared this pod with others in the queue".to_owned(),
                    )
                },
            );
        }
        lens.explain_rest(Point::QueueSort..=Point::QueueSort, || {
            "the pod was alone in the active queue, so there was nothing to compare it with"
                .to_owned()
        });
    }

    pub(super) fn forget_calls(&mut self) {
        self.pre_enqueue_calls.fill(0);
        self.less_calls.set(0);
    }
}

//! The page's side of the worker: one request at a time, and only the newest of each kind.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker};

use crate::base::{Diagnostic, Fix, SimTime, SourceFile};
use crate::explain::{ClusterView, Fixes, Inspection, PluginRow, ProfileChange, Report};
use crate::trace::{Attempt, PodTrace};
use crate::ui::glue;
use crate::ui::protocol::{Reply, Request, decode, encode};

const SLOW_AFTER: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Fine,
    Slow,
    Cancelled,
    Crashed,
}

/// An attempt in detail, with the run that it belongs to.
pub struct Inspected {
    pub report: Arc<Report>,
    pub pod: usize,
    pub attempt: usize,
    pub inspection: Inspection,
}

impl Inspected {
    pub fn pod(&self) -> &PodTrace {
        &self.report.trace.pods[self.pod]
    }

    pub fn attempt(&self) -> Option<&Attempt> {
        self.pod().attempts.get(self.attempt)
    }

    /// The plugins of the profile that schedules this pod.
    pub fn plugins(&self) -> &[PluginRow] {
        let mut profiles = self.report.profiles.iter();
        let profile = profiles.find(|profile| profile.scheduler_name == self.pod().scheduler_name);
        profile.map_or(&[], |profile| &profile.rows)
    }
}

#[derive(Clone, Copy)]
pub struct Engine {
    pub status: RwSignal<Status>,
    /// The text has changed since `diagnostics` were found.
    pub behind: RwSignal<bool>,
    pub diagnostics: RwSignal<Arc<Vec<Diagnostic>>>,
    /// The last good result.
    pub report: RwSignal<Option<Arc<Report>>>,
    pub inspected: RwSignal<Option<Arc<Inspected>>>,
    pub cluster: RwSignal<Option<Arc<ClusterView>>>,
    /// For the Pending pod with this index in `report`.
    pub fixes: RwSignal<Option<(usize, Arc<Fixes>)>>,
    /// The edit for the latest change in the profile's grid, if one could be made.
    pub configured: RwSignal<Option<Option<Fix>>>,
    line: StoredValue<Line, LocalStorage>,
}

#[derive(Default)]
struct Line {
    worker: Option<Connection>,
    asked: Option<Asked>,
    /// The text that the worker is running has been edited since.
    outdated: bool,
    /// The worker's last good run is the one in `report`, so it can be asked about it.
    holds_report: bool,
    next_run: Option<Vec<SourceFile>>,
    next_inspection: Option<(usize, usize)>,
    next_cluster: Option<SimTime>,
    next_fixes: Option<usize>,
    next_change: Option<ProfileChange>,
}

struct Asked {
    request: Request,
    slow_timer: Option<TimeoutHandle>,
}

impl Drop for Asked {
    fn drop(&mut self) {
        if let Some(timer) = self.slow_timer {
            timer.clear();
        }
    }
}

struct Connection {
    worker: Worker,
    ready: bool,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn(Event)>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Line {
    fn next_request(&mut self) -> Option<Request> {
        if let Some(files) = self.next_run.take() {
            return Some(Request::Run(files));
        }
        if !self.holds_report {
            return None;
        }
        match self.next_inspection.take() {
            Some((pod, attempt)) => Some(Request::Inspect { pod, attempt }),
            None => (self.next_change.take().map(Request::Configure))
                .or_else(|| self.next_cluster.take().map(Request::Cluster))
                .or_else(|| self.next_fixes.take().map(|pod| Request::Fixes { pod })),
        }
    }
}

impl Engine {
    pub fn new() -> Self {
        Self {
            status: RwSignal::new(Status::Fine),
            behind: RwSignal::new(true),
            diagnostics: RwSignal::default(),
            report: RwSignal::default(),
            inspected: RwSignal::default(),
            cluster: RwSignal::default(),
            fixes: RwSignal::default(),
            configured: RwSignal::default(),
            line: StoredValue::new_local(Line::default()),
        }
    }

    /// Whether `report` is that of the text as it stands, so that its spans can be trusted.
    pub fn is_current(self) -> bool {
        !self.behind.get() && !self.diagnostics.read().iter().any(Diagnostic::is_error)
    }

    pub fn text_changed(self) {
        self.behind.set(true);
        self.line.write_value().outdated = true;
    }

    /// Results of one scenario are no "last good result" for another.
    pub fn clear(self) {
        self.text_changed();
        self.line.write_value().holds_report = false;
        self.diagnostics.set(Arc::default());
        self.report.set(None);
        self.inspected.set(None);
        self.cluster.set(None);
    }

    pub fn run(self, files: Vec<SourceFile>) {
        self.status.set(Status::Fine);
        self.line.update_value(|line| {
            // A busy worker cannot be interrupted, only replaced.
            if line.asked.is_some() {
                *line = Line::default();
            }
            line.worker.get_or_insert_with(|| self.connect());
            line.next_run = Some(files);
            line.outdated = false;
        });
        self.send_next();
    }

    pub fn inspect(self, pod: usize, attempt: usize) {
        self.line.write_value().next_inspection = Some((pod, attempt));
        self.send_next();
    }

    pub fn configure(self, change: ProfileChange) {
        self.line.write_value().next_change = Some(change);
        self.send_next();
    }

    pub fn look_at_cluster(self, time: SimTime) {
        self.line.write_value().next_cluster = Some(time);
        self.send_next();
    }

    pub fn stop(self, why: Status) {
        self.line.set_value(Line::default());
        self.behind.set(true);
        self.status.set(why);
    }

    fn connect(self) -> Connection {
        let worker = glue::spawn_worker();
        let on_message =
            Closure::new(move |event: MessageEvent| self.receive(decode(event.data())));
        let on_error = Closure::new(move |event: Event| {
            event.prevent_default();
            self.stop(Status::Crashed);
        });
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        Connection {
            worker,
            ready: false,
            _on_message: on_message,
            _on_error: on_error,
        }
    }

    fn send_next(self) {
        let mut line = self.line.write_value();
        let worker = match &line.worker {
            Some(connection) if connection.ready && line.asked.is_none() => {
                connection.worker.clone()
            }
            _ => return,
        };
        let Some(request) = line.next_request() else {
            return;
        };
        worker
            .post_message(&encode(&request))
            .expect("a request can be cloned");
        let slow = move || self.status.set(Status::Slow);
        line.asked = Some(Asked {
            request,
            slow_timer: set_timeout_with_handle(slow, SLOW_AFTER).ok(),
        });
    }

    fn receive(self, reply: Reply) {
        self.status.set(Status::Fine);
        self.line.update_value(|line| self.accept(line, reply));
        self.send_next();
    }

    fn accept(self, line: &mut Line, reply: Reply) {
        let asked = line.asked.take();
        match (reply, asked.as_ref().map(|asked| &asked.request)) {
            (Reply::Ready, _) => line.worker.iter_mut().for_each(|it| it.ready = true),
            (Reply::Ran(analysis), _) if line.outdated => {
                line.holds_report &= analysis.report.is_none();
            }
            (Reply::Ran(analysis), _) => {
                self.diagnostics.set(Arc::new(analysis.diagnostics));
                self.behind.set(false);
                if let Some(report) = analysis.report {
                    line.holds_report = true;
                    glue::know_plugins(glue::to_js(&report.plugins));
                    (line.next_inspection, line.next_cluster) = (None, None);
                    (line.next_fixes, line.next_change) = (None, None);
                    self.fixes.set(None);
                    self.report.set(Some(Arc::new(report)));
                }
            }
            (Reply::Inspected(inspection), Some(&Request::Inspect { pod, attempt })) => {
                let parts = inspection.zip(self.report.get_untracked());
                let is_pending = parts
                    .as_ref()
                    .is_some_and(|it| it.1.trace.pods[pod].is_pending());
                let is_known = self.fixes.get_untracked().is_some_and(|it| it.0 == pod);
                line.next_fixes = (is_pending && !is_known).then_some(pod);
                self.inspected.set(parts.map(|(inspection, report)| {
                    Arc::new(Inspected {
                        report,
                        pod,
                        attempt,
                        inspection: *inspection,
                    })
                }));
            }
            (Reply::Inspected(_), _) => unreachable!("an inspection answers Request::Inspect"),
            (Reply::Redacted(_), _) => unreachable!("sharing has a worker of its own"),
            (Reply::Fixes(pod, fixes), _) => self.fixes.set(Some((pod, Arc::new(fixes)))),
            (Reply::Configured(fix), _) => self.configured.set(Some(fix)),
            (Reply::Cluster(cluster), _) => self.cluster.set(cluster.map(Arc::new)),
        }
    }
}

//! What the page asks of its worker, and the answers as signals. Only the newest request of each
//! kind is sent.

use std::sync::Arc;
use std::time::Duration;

use futures_channel::oneshot;
use leptos::prelude::*;
use web_sys::File;

use super::connection::{Connection, WorkerHandle};
use crate::analysis::{Answer, Fixes, Question};
use crate::base::{Diagnostic, Fix, Progress, Severity, SimTime, SourceFile, Span, Sym};
use crate::load::evidence::Evidence;
use crate::picture::tiles::Tile;
use crate::report::{Analysis, ClusterView, Inspection, PluginRow, Report};
use crate::scenario::ProfileChange;
use crate::trace::{Attempt, Folds, PodTrace};
use crate::ui::glue;
use crate::ui::protocol::{
    Besides, DumpFile, Examined, Found, Opened, Opening, Paste, Reply, Request, Rewritten, Subject,
    Tiles,
};
use crate::ui::widgets::short_name;

const SLOW_AFTER: Duration = Duration::from_millis(600);
const WARNINGS_IN_AN_EXPORT: usize = 3;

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

    /// The index of the profile that schedules this pod.
    pub fn profile(&self) -> Option<usize> {
        let mut profiles = self.report.profiles.iter();
        profiles.position(|profile| profile.scheduler_name == self.pod().scheduler_name)
    }

    pub fn plugins(&self) -> &[PluginRow] {
        self.profile()
            .map_or(&[], |it| &self.report.profiles[it].rows)
    }

    /// The verdict, with the pod's name for a reader who sees nothing else.
    pub fn summary(&self) -> String {
        format!(
            "{}: {}",
            short_name(self.pod().name),
            self.inspection.verdict
        )
    }

    pub fn span_of(&self, node: Sym) -> Option<Span> {
        let mut nodes = self.inspection.detail.nodes.iter();
        self.inspection.node_spans[nodes.position(|it| it.name == node)?]
    }
}

type MappedCluster = (ClusterView, Vec<Tile>);

/// The error says why there is no answer.
type Answered = (Question, Result<Arc<Answer>, String>);

#[derive(Clone, Copy)]
pub struct Engine {
    pub status: RwSignal<Status>,
    /// How far the job is, while the status is `Slow`.
    pub progress: RwSignal<Option<Progress>>,
    /// How long the worker took over the latest run.
    pub run_ms: RwSignal<Option<u32>>,
    /// The text has changed since `diagnostics` were found.
    pub is_outdated: RwSignal<bool>,
    pub diagnostics: RwSignal<Arc<Vec<Diagnostic>>>,
    /// The last good result.
    pub report: RwSignal<Option<Arc<Report>>>,
    /// Whether the scenario of `report` has any ResourceSlice.
    pub has_devices: RwSignal<bool>,
    /// The attempts that `report` leaves out.
    pub(crate) folds: StoredValue<Folds>,
    /// The nodes of `report`, for its maps.
    pub tiles: RwSignal<Arc<Tiles>>,
    /// What the text as it stands has from a real cluster.
    pub evidence: RwSignal<Option<Arc<Evidence>>>,
    /// The latest paste that was turned into objects.
    pub rewritten: RwSignal<Option<Rewritten>>,
    pub inspected: RwSignal<Option<Arc<Inspected>>>,
    pub cluster: RwSignal<Option<Arc<MappedCluster>>>,
    /// For the Pending pod with this index in `report`.
    pub fixes: RwSignal<Option<(usize, Arc<Fixes>)>>,
    /// Those about `report`.
    pub answers: RwSignal<Vec<Answered>>,
    /// The first part of the answer that is being worked out.
    pub so_far: RwSignal<Option<(Question, Arc<Answer>)>>,
    /// The edit for the latest change in the profile's grid, if one could be made.
    pub configured: RwSignal<Option<Result<Fix, String>>>,
    /// The dumps' objects that match the latest search, and the one that was opened.
    pub found: RwSignal<Option<Arc<Found>>>,
    pub opened: RwSignal<Option<Opened>>,
    connection: StoredValue<Connection, LocalStorage>,
}

impl Engine {
    pub fn new() -> Self {
        Self {
            status: RwSignal::new(Status::Fine),
            progress: RwSignal::default(),
            run_ms: RwSignal::default(),
            is_outdated: RwSignal::new(true),
            diagnostics: RwSignal::default(),
            report: RwSignal::default(),
            has_devices: RwSignal::default(),
            folds: StoredValue::default(),
            tiles: RwSignal::default(),
            evidence: RwSignal::default(),
            rewritten: RwSignal::default(),
            inspected: RwSignal::default(),
            cluster: RwSignal::default(),
            fixes: RwSignal::default(),
            answers: RwSignal::default(),
            so_far: RwSignal::default(),
            configured: RwSignal::default(),
            found: RwSignal::default(),
            opened: RwSignal::default(),
            connection: StoredValue::new_local(Connection::default()),
        }
    }

    /// Whether `report` is that of the text as it stands, so that its spans can be trusted.
    pub fn is_current(self) -> bool {
        !self.is_outdated.get() && !self.diagnostics.read().iter().any(Diagnostic::is_error)
    }

    /// As lines to go with whatever is taken out of the page.
    pub fn first_warnings(self) -> Vec<String> {
        let diagnostics = self.diagnostics.get_untracked();
        let serious = diagnostics
            .iter()
            .filter(|it| it.severity != Severity::Note);
        let mut lines = Vec::from_iter(serious.map(|it| format!("Warning: {}", it.message)));
        if lines.len() > WARNINGS_IN_AN_EXPORT {
            let more = lines.drain(WARNINGS_IN_AN_EXPORT..).count();
            lines.push(format!("And {more} more."));
        }
        lines
    }

    pub fn text_changed(self) {
        self.is_outdated.set(true);
        self.connection.write_value().is_run_outdated = true;
    }

    /// Results of one scenario are no "last good result" for another.
    pub fn clear(self) {
        self.text_changed();
        self.connection.update_value(|connection| {
            (connection.holds_report, connection.on_examined) = (false, None);
            connection.on_unpacked = None;
        });
        self.evidence.set(None);
        self.diagnostics.set(Arc::default());
        self.report.set(None);
        self.inspected.set(None);
        self.cluster.set(None);
        self.found.set(None);
        self.opened.set(None);
    }

    pub fn run(self, files: Vec<SourceFile>, paste: Option<Paste>, dumps: Vec<DumpFile>) {
        self.connect();
        self.connection.update_value(|connection| {
            (connection.next_run, connection.is_run_outdated) =
                (Some((files, paste, dumps)), false);
        });
        self.send_next();
    }

    /// `None` if it is cancelled, or something else is opened meanwhile. It takes the place of any
    /// run, so the caller has to start one afterwards.
    pub async fn examine(self, opening: Opening, dumps: Vec<DumpFile>) -> Option<Examined> {
        self.connect();
        let (sender, receiver) = oneshot::channel();
        self.connection.update_value(|connection| {
            (connection.next_opening, connection.on_examined) =
                (Some((opening, dumps)), Some(sender));
        });
        self.send_next();
        receiver.await.ok()
    }

    /// The plain files in archives and folders. `None` as for [`Self::examine`].
    pub async fn unpack(self, files: Vec<File>) -> Option<Result<Vec<File>, String>> {
        self.connect();
        let (sender, receiver) = oneshot::channel();
        self.connection.update_value(|connection| {
            connection.next_unpacking = Some((0..).zip(files).collect());
            connection.on_unpacked = Some(sender);
        });
        self.send_next();
        receiver.await.ok()
    }

    pub fn inspect(self, subject: Subject) {
        self.connection.write_value().next_inspection = Some(subject);
        self.send_next();
    }

    pub fn ask(self, question: Question) {
        if self
            .answers
            .read_untracked()
            .iter()
            .all(|it| it.0 != question)
        {
            self.connection.write_value().next_question = Some(question);
            self.send_next();
        }
    }

    pub fn configure(self, change: ProfileChange) {
        self.connection.write_value().next_change = Some(change);
        self.send_next();
    }

    pub fn look_at_cluster(self, time: SimTime) {
        self.connection.write_value().next_cluster = Some(time);
        self.send_next();
    }

    pub fn find(self, words: String) {
        self.connection
            .write_value()
            .post(&Request::Find(words), &[]);
    }

    /// Asks for the object of a dump that is written at `span`.
    pub fn open(self, span: Span) {
        self.connection
            .write_value()
            .post(&Request::Open(span), &[]);
    }

    pub fn stop(self, why: Status) {
        self.connection.set_value(Connection::default());
        self.is_outdated.set(true);
        self.status.set(why);
    }

    fn connect(self) {
        self.connection.write_value().worker.get_or_insert_with(|| {
            self.status.set(Status::Fine);
            WorkerHandle::new(
                move |serial, reply| self.receive(serial, reply),
                move || self.stop(Status::Crashed),
            )
        });
    }

    fn send_next(self) {
        let mut connection = self.connection.write_value();
        if let Some(in_flight) = connection
            .send_next()
            .filter(|in_flight| in_flight.fixes_of.is_none())
        {
            let slow = move || self.status.set(Status::Slow);
            in_flight.slow_timer = set_timeout_with_handle(slow, SLOW_AFTER).ok();
        }
    }

    fn receive(self, serial: u32, reply: Reply) {
        let mut connection = self.connection.write_value();
        let is_awaited = connection
            .in_flight
            .as_ref()
            .is_some_and(|it| it.serial == serial);
        match reply {
            Reply::Ready => connection
                .worker
                .iter_mut()
                .for_each(|it| it.is_ready = true),
            Reply::Found(found) => self.found.set(Some(Arc::new(found))),
            Reply::Opened(opened) => self.opened.set(opened),
            Reply::Busy(progress) => self.progress.set(Some(progress)),
            Reply::SoFar(question, answer) => {
                if is_awaited && connection.holds_report {
                    self.so_far.set(Some((question, answer.into())));
                }
            }
            reply if is_awaited => {
                connection.in_flight = None;
                self.status.set(Status::Fine);
                self.progress.set(None);
                self.accept(&mut connection, reply);
            }
            Reply::Ran(analysis, ..) => connection.holds_report &= analysis.report.is_none(),
            _ => {}
        }
        drop(connection);
        self.send_next();
    }

    fn accept(self, connection: &mut Connection, reply: Reply) {
        match reply {
            Reply::Ran(analysis, ..) if connection.is_run_outdated => {
                connection.holds_report &= analysis.report.is_none()
            }
            Reply::Read(_) if connection.is_run_outdated => {}
            Reply::Read(rewritten) => self.rewritten.set(Some(rewritten)),
            Reply::Unpacked(result, files) => {
                if let Some(sender) = connection.on_unpacked.take() {
                    _ = sender.send(result.map(|()| files.into_iter().map(|it| it.1).collect()));
                }
            }
            Reply::Ran(
                analysis,
                Besides {
                    evidence,
                    has_devices,
                    folds,
                    tiles,
                    ms,
                },
            ) => {
                if analysis.report.is_some() {
                    self.has_devices.set(has_devices);
                    self.folds.set_value(folds);
                    self.tiles.set(Arc::new(tiles));
                }
                if evidence.as_ref().is_some_and(|it| it.stands_alone) {
                    connection.holds_report = false;
                    self.report.set(None);
                }
                self.evidence.set(evidence.map(Arc::new));
                self.run_ms.set(Some(ms));
                self.show(connection, *analysis);
            }
            Reply::Examined(examined) => {
                if let Some(sender) = connection.on_examined.take() {
                    // A run without the new dumps would make the worker forget them.
                    connection.next_run = None;
                    _ = sender.send(examined);
                }
            }
            Reply::Inspected(Subject { pod, attempt, .. }, inspection) => {
                let parts = inspection.zip(
                    self.report
                        .get_untracked()
                        .filter(|_| connection.holds_report),
                );
                let is_pending = parts
                    .as_ref()
                    .is_some_and(|it| it.1.trace.pods[pod].is_pending());
                let is_known = self.fixes.get_untracked().is_some_and(|it| it.0 == pod);
                connection.next_fixes = (is_pending && !is_known).then_some(pod);
                self.inspected.set(parts.map(|(inspection, report)| {
                    Arc::new(Inspected {
                        report,
                        pod,
                        attempt,
                        inspection: *inspection,
                    })
                }));
            }
            Reply::Fixes(pod, fixes) => self.fixes.set(Some((pod, Arc::new(fixes)))),
            Reply::Answered(question, answer) if connection.holds_report => {
                self.answers.write().push((question, answer.map(Arc::from)))
            }
            Reply::Answered(..) => {}
            Reply::Configured(fix) => self.configured.set(Some(fix)),
            Reply::Cluster(cluster) => self.cluster.set(cluster.map(Arc::new)),
            _ => unreachable!("the other replies end no job of this worker"),
        }
    }

    fn show(self, connection: &mut Connection, analysis: Analysis) {
        self.diagnostics.set(Arc::new(analysis.diagnostics));
        self.is_outdated.set(false);
        if let Some(report) = analysis.report {
            connection.holds_report = true;
            glue::set_known_plugins(glue::to_js(&report.plugins));
            (connection.next_inspection, connection.next_cluster) = (None, None);
            (connection.next_fixes, connection.next_change) = (None, None);
            // It may have gained or lost its copy.
            if let Some(opened) = self.opened.get_untracked() {
                connection.post(&Request::Open(opened.span), &[]);
            }
            self.fixes.set(None);
            connection.next_question = None;
            self.answers.set(Vec::new());
            self.so_far.set(None);
            self.report.set(Some(Arc::new(report)));
        }
    }
}

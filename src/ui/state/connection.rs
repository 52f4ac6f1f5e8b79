//! The page's connection to its worker, and which request goes next.

use futures_channel::oneshot::Sender;
use leptos::prelude::TimeoutHandle;
use wasm_bindgen::prelude::*;
use web_sys::{Event, File, MessageEvent, Worker};

use crate::analysis::Question;
use crate::base::{SimTime, SourceFile};
use crate::scenario::ProfileChange;
use crate::ui::glue;
use crate::ui::protocol::{
    DumpFile, Examined, Opening, Paste, Reply, Request, Subject, decode, encode,
};

#[derive(Default)]
pub struct Connection {
    pub worker: Option<WorkerHandle>,
    pub in_flight: Option<InFlight>,
    /// The text that the worker is running has been edited since.
    pub is_run_outdated: bool,
    /// The worker's last good run is the one in the report, so it can be asked about it.
    pub holds_report: bool,
    pub next_opening: Option<(Opening, Vec<DumpFile>)>,
    /// Set until the worker has examined the files that are being opened. Nothing interrupts that.
    pub on_examined: Option<Sender<Examined>>,
    pub next_unpacking: Option<Vec<DumpFile>>,
    /// As `on_examined`.
    pub on_unpacked: Option<Sender<Result<Vec<File>, String>>>,
    pub next_run: Option<(Vec<SourceFile>, Option<Paste>, Vec<DumpFile>)>,
    pub next_inspection: Option<Subject>,
    pub next_cluster: Option<SimTime>,
    pub next_fixes: Option<usize>,
    pub next_question: Option<Question>,
    pub next_change: Option<ProfileChange>,
    serial: u32,
}

pub struct InFlight {
    pub serial: u32,
    /// The pod, if the request is for its fixes. Any other request interrupts those.
    pub fixes_of: Option<usize>,
    /// Any other request drops it, since its view has been left.
    pub is_question: bool,
    pub slow_timer: Option<TimeoutHandle>,
}

impl Drop for InFlight {
    fn drop(&mut self) {
        if let Some(timer) = self.slow_timer {
            timer.clear();
        }
    }
}

pub struct WorkerHandle {
    worker: Worker,
    pub is_ready: bool,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn(Event)>,
}

impl WorkerHandle {
    pub fn new(on_reply: impl Fn(u32, Reply) + 'static, on_crash: impl Fn() + 'static) -> Self {
        let worker = glue::spawn_worker();
        let on_message = Closure::new(move |event: MessageEvent| match decode(event.data()) {
            (serial, Reply::Unpacked(result, _), files) => {
                on_reply(serial, Reply::Unpacked(result, files))
            }
            (serial, reply, _) => on_reply(serial, reply),
        });
        let on_error = Closure::new(move |event: Event| {
            event.prevent_default();
            on_crash();
        });
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        Self {
            worker,
            is_ready: false,
            _on_message: on_message,
            _on_error: on_error,
        }
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Connection {
    /// Sends the most urgent request, if the worker is free or its job may be interrupted.
    pub fn send_next(&mut self) -> Option<&mut InFlight> {
        self.worker.as_ref().filter(|it| it.is_ready)?;
        let (request, dumps) = self.next_request()?;
        self.post(&request, &dumps);
        let fixes_of = match request {
            Request::Fixes { pod } => Some(pod),
            _ => None,
        };
        Some(self.in_flight.insert(InFlight {
            serial: self.serial,
            fixes_of,
            is_question: matches!(request, Request::Ask(_)),
            slow_timer: None,
        }))
    }

    /// A request that is lost if the worker is not ready.
    pub fn post(&mut self, request: &Request, dumps: &[DumpFile]) {
        self.serial += 1;
        if let Some(handle) = self.worker.as_ref().filter(|it| it.is_ready) {
            let message = encode(self.serial, request, dumps);
            handle
                .worker
                .post_message(&message)
                .expect("a request can be cloned");
        }
    }

    fn next_request(&mut self) -> Option<(Request, Vec<DumpFile>)> {
        if self.on_unpacked.is_some() {
            return Some((Request::Unpack, self.next_unpacking.take()?));
        } else if self.on_examined.is_some() {
            let (opening, dumps) = self.next_opening.take()?;
            return Some((Request::Examine(opening), dumps));
        } else if let Some((files, paste, dumps)) = self.next_run.take() {
            return Some((Request::Run(files, paste), dumps));
        }
        let interrupted = self.in_flight.as_ref().map(|in_flight| in_flight.fixes_of);
        let must_finish =
            (self.in_flight.as_ref()).is_some_and(|it| it.fixes_of.is_none() && !it.is_question);
        if !self.holds_report || must_finish {
            return None;
        }
        let urgent = (self.next_inspection.take().map(Request::Inspect))
            .or_else(|| self.next_change.take().map(Request::Configure))
            .or_else(|| self.next_cluster.take().map(Request::Cluster))
            .or_else(|| self.next_question.take().map(Request::Ask));
        let request = match (urgent, interrupted) {
            (Some(request), _) => {
                self.next_fixes = self.next_fixes.or(interrupted.flatten());
                request
            }
            (None, None) => Request::Fixes {
                pod: self.next_fixes.take()?,
            },
            (None, Some(_)) => return None,
        };
        Some((request, Vec::new()))
    }
}

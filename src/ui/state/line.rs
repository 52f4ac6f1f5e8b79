//! The page's connection to its worker, and which request goes next.

use leptos::prelude::TimeoutHandle;
use wasm_bindgen::prelude::*;
use web_sys::{Event, File, MessageEvent, Worker};

use crate::base::{SimTime, SourceFile};
use crate::explain::ProfileChange;
use crate::ui::glue;
use crate::ui::protocol::{Attachment, Reply, Request, Subject, decode, encode};

#[derive(Default)]
pub struct Line {
    pub worker: Option<Connection>,
    pub asked: Option<Asked>,
    /// The text that the worker is running has been edited since.
    pub outdated: bool,
    /// The worker's last good run is the one in the report, so it can be asked about it.
    pub holds_report: bool,
    /// The latest run. It is kept, in case another engine has to take it.
    pub run: (Vec<SourceFile>, Vec<(Attachment, File)>),
    pub run_is_next: bool,
    pub next_inspection: Option<Subject>,
    pub next_cluster: Option<SimTime>,
    pub next_fixes: Option<usize>,
    pub next_change: Option<ProfileChange>,
    serial: u32,
}

pub struct Asked {
    pub serial: u32,
    /// The pod, if the request is for its fixes. Those give way to any other request.
    pub fixes_of: Option<usize>,
    pub slow_timer: Option<TimeoutHandle>,
}

impl Drop for Asked {
    fn drop(&mut self) {
        if let Some(timer) = self.slow_timer {
            timer.clear();
        }
    }
}

pub struct Connection {
    worker: Worker,
    pub is_full: bool,
    pub is_ready: bool,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn(Event)>,
}

impl Connection {
    pub fn new(
        is_full: bool,
        on_reply: impl Fn(u32, Reply) + 'static,
        on_crash: impl Fn() + 'static,
    ) -> Self {
        let worker = glue::spawn_worker(is_full);
        let on_message = Closure::new(move |event: MessageEvent| {
            let (serial, reply, _) = decode(event.data());
            on_reply(serial, reply)
        });
        let on_error = Closure::new(move |event: Event| {
            event.prevent_default();
            on_crash();
        });
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        Self {
            worker,
            is_full,
            is_ready: false,
            _on_message: on_message,
            _on_error: on_error,
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Line {
    /// Sends the most urgent request, if the worker is free or its job should give way.
    pub fn send_next(&mut self) -> Option<&mut Asked> {
        self.worker.as_ref().filter(|it| it.is_ready)?;
        let (request, files) = self.next_request()?;
        self.post(&request, &files);
        let fixes_of = match request {
            Request::Fixes { pod } => Some(pod),
            _ => None,
        };
        Some(self.asked.insert(Asked {
            serial: self.serial,
            fixes_of,
            slow_timer: None,
        }))
    }

    /// A request that is lost if the worker is not ready.
    pub fn post(&mut self, request: &Request, files: &[File]) {
        self.serial += 1;
        if let Some(connection) = self.worker.as_ref().filter(|it| it.is_ready) {
            let message = encode(self.serial, request, files);
            connection
                .worker
                .post_message(&message)
                .expect("a request can be cloned");
        }
    }

    fn next_request(&mut self) -> Option<(Request, Vec<File>)> {
        if std::mem::take(&mut self.run_is_next) {
            let (attachments, files) = self.run.1.iter().cloned().unzip();
            return Some((Request::Run(self.run.0.clone(), attachments), files));
        }
        let interrupted = self.asked.as_ref().map(|asked| asked.fixes_of);
        if !self.holds_report || interrupted == Some(None) {
            return None;
        }
        let urgent = (self.next_inspection.take().map(Request::Inspect))
            .or_else(|| self.next_change.take().map(Request::Configure))
            .or_else(|| self.next_cluster.take().map(Request::Cluster));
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

//! The worker's side: answers the page's requests from the engine.

use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::protocol::{Reply, Request, decode, encode};
use crate::explain::Session;
use crate::scenario::redact::redact;

pub fn serve() {
    let mut last_good = None;
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        post(&answer(decode(event.data()), &mut last_good));
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    post(&Reply::Ready);
}

/// The last good run is kept, since the page goes on showing it while the text has an error.
fn answer(request: Request, last_good: &mut Option<Session>) -> Reply {
    match request {
        Request::Run(files) => {
            let session = Session::open(files);
            let analysis = session.analysis().clone();
            if analysis.report.is_some() {
                *last_good = Some(session);
            }
            Reply::Ran(Box::new(analysis))
        }
        Request::Inspect { pod, attempt } => {
            let inspection = last_good.as_ref().and_then(|run| run.inspect(pod, attempt));
            Reply::Inspected(inspection.map(Box::new))
        }
        Request::Redact(files) => Reply::Redacted(match redact(&files) {
            Ok(redacted) => {
                let left_out = redacted.summary();
                Ok((redacted.files, left_out))
            }
            Err(error) => Err(error.message),
        }),
        Request::Fixes { pod } => Reply::Fixes(
            pod,
            last_good
                .as_ref()
                .and_then(|run| run.fixes(pod))
                .unwrap_or_default(),
        ),
        Request::Configure(change) => {
            Reply::Configured(last_good.as_ref().and_then(|run| run.configure(change)))
        }
        Request::Cluster(time) => {
            Reply::Cluster(last_good.as_ref().and_then(|run| run.cluster_at(time)))
        }
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(reply: &Reply) {
    scope()
        .post_message(&encode(reply))
        .expect("a reply can be cloned");
}

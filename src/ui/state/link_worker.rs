//! A worker that makes one link, so that no run is interrupted.

use js_sys::Promise;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{MessageEvent, Worker};

use crate::base::SourceFile;
use crate::share::prepare::{Choices, Prepared};
use crate::ui::glue;
use crate::ui::protocol::{DumpFile, Reply, Request, decode, encode};

const STOPPED: &str = "the engine stopped while taking out what is sensitive";

#[derive(Clone)]
pub struct LinkWorker(Worker);

impl LinkWorker {
    pub fn spawn() -> Self {
        Self(glue::spawn_worker())
    }

    /// Whoever waits for its answer waits for ever.
    pub fn cancel(&self) {
        self.0.terminate();
    }

    /// The files, and what was left out of them.
    pub async fn redact(
        self,
        files: Vec<SourceFile>,
    ) -> Result<(Vec<SourceFile>, Option<String>), String> {
        match self.ask(&Request::Redact(files), &[]).await {
            Some(Reply::Redacted(result)) => result,
            _ => Err(STOPPED.to_owned()),
        }
    }

    pub async fn prepare(
        self,
        files: Vec<SourceFile>,
        dumps: &[DumpFile],
        choices: &Choices,
    ) -> Result<Prepared, String> {
        let choices = serde_json::to_string(choices).expect("they are plain data");
        match self.ask(&Request::Prepare(files, choices), dumps).await {
            Some(Reply::Prepared(json)) => {
                Ok(serde_json::from_str(&json?).expect("the worker wrote it"))
            }
            _ => Err(STOPPED.to_owned()),
        }
    }

    /// `None` if the worker fails.
    async fn ask(self, request: &Request, dumps: &[DumpFile]) -> Option<Reply> {
        let reply = async {
            loop {
                match self.next_reply().await? {
                    Reply::Ready => self.0.post_message(&encode(0, request, dumps)).ok()?,
                    Reply::Busy(_) => {}
                    reply => return Some(reply),
                }
            }
        };
        let reply = reply.await;
        self.0.terminate();
        reply
    }

    async fn next_reply(&self) -> Option<Reply> {
        let event = Promise::new(&mut |resolve, reject| {
            self.0.set_onmessage(Some(&resolve));
            self.0.set_onerror(Some(&reject));
        });
        let event: MessageEvent = JsFuture::from(event).await.ok()?.unchecked_into();
        Some(decode(event.data()).1)
    }
}

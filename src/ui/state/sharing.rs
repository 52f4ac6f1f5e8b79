//! Making a link. A worker of its own takes out what is sensitive, so no run is interrupted.

use js_sys::Promise;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{MessageEvent, Worker};

use super::workspace::{Notice, Workspace, page_address, set_address};
use crate::base::{SourceFile, listed};
use crate::load::dump::names_in;
use crate::share::link::{LONGEST_FOR_CHAT, Snapshot};
use crate::ui::glue;
use crate::ui::protocol::{Reply, Request, decode, encode};

/// What Share has to say and to offer.
#[derive(Clone, Default)]
pub struct Sharing {
    pub text: String,
    pub is_warning: bool,
    /// The link does not hold the text as it is.
    pub offers_as_is: bool,
    /// What the link holds. Empty if none was made.
    pub files: Vec<SourceFile>,
    /// It is too long for a chat, and better sent as a file.
    pub is_long: bool,
}

impl Workspace {
    pub fn share(self) {
        self.finish_typing();
        self.notice.set(None);
        let Snapshot { files, view } = self.snapshot();
        self.sharing.set(Some(Sharing {
            text: "Preparing…".into(),
            ..Sharing::default()
        }));
        spawn_local(async move {
            let redacted = redact(files).await;
            if self.sharing.read_untracked().is_none() {
                return;
            }
            match redacted {
                Ok((files, left_out)) => self.publish(Snapshot { files, view }, left_out).await,
                Err(why) => self.sharing.set(Some(Sharing {
                    text: format!("Nothing was shared: {why}."),
                    is_warning: true,
                    offers_as_is: true,
                    ..Sharing::default()
                })),
            }
        });
    }

    /// Copies `markdown` and a link, from which is left out what Share leaves out.
    pub fn copy_with_link(self, markdown: String) {
        let Snapshot { files, view } = self.snapshot();
        spawn_local(async move {
            let redacted = redact(files).await;
            let link = redacted.and_then(|(files, _)| {
                Snapshot { files, view }
                    .url(&page_address())
                    .map_err(|error| error.to_string())
            });
            self.notice.set(Some(match link {
                Ok(link) => {
                    match glue::copy(&format!("{markdown}\n[Open in schedlab]({link})\n")).await {
                        Ok(()) => Notice::Done(format!(
                            "Copied as Markdown, with a link that holds the scenario.{}",
                            self.missing_from_links()
                        )),
                        Err(_) => Notice::Warning("The browser refused the clipboard.".into()),
                    }
                }
                Err(why) => Notice::Warning(format!("Nothing was copied: {why}")),
            }));
        });
    }

    pub fn copy(self, text: String) {
        spawn_local(async move {
            self.notice.set(Some(match glue::copy(&text).await {
                Ok(()) => Notice::Done("Copied.".into()),
                Err(_) => Notice::Warning("The browser refused the clipboard.".into()),
            }));
        });
    }

    pub fn share_as_is(self) {
        spawn_local(self.publish(self.snapshot(), None));
    }

    pub(super) fn forget_sharing(self) {
        self.sharing.set(None);
        self.own_link.set_value(None);
    }

    fn missing_from_links(self) -> String {
        match listed(names_in(&self.editors.read())) {
            none if none.is_empty() => none,
            names => format!(" It does not hold {names}: whoever opens the link needs that too."),
        }
    }

    async fn publish(self, snapshot: Snapshot, left_out: Option<String>) {
        let link = snapshot.url(&page_address());
        let mut text = match &link {
            Err(error) => error.to_string(),
            Ok(link) => {
                set_address(link);
                self.own_link.set_value(Some(link.clone()));
                let copied = glue::copy(link).await;
                copied
                    .map_or("The link is in the address bar.", |()| "Link copied.")
                    .to_owned()
            }
        };
        text += &match &left_out {
            Some(what) => format!(" Left out: {what}. Names, labels and images stay in."),
            None => " It holds all the text in the editors.".to_owned(),
        };
        let missing = self.missing_from_links();
        text += &missing;
        let length = link.as_ref().map(String::len);
        if let Ok(length @ LONGEST_FOR_CHAT..) = length {
            text += &format!(" At {length} characters it may be cut off in a chat.");
        }
        let is_long = !length.is_ok_and(|length| length < LONGEST_FOR_CHAT);
        let is_warning = is_long || !missing.is_empty();
        if !is_warning && left_out.is_none() {
            self.sharing.set(None);
            return self.notice.set(Some(Notice::Done(text)));
        }
        self.sharing.set(Some(Sharing {
            text,
            is_warning,
            offers_as_is: left_out.is_some(),
            files: snapshot.files,
            is_long,
        }));
    }
}

async fn redact(files: Vec<SourceFile>) -> Result<(Vec<SourceFile>, Option<String>), String> {
    let worker = glue::spawn_worker();
    let mut redacted = Err("the engine stopped while taking out what is sensitive".to_owned());
    let request = encode(0, &Request::Redact(files), &[]);
    if let Some(Reply::Ready) = next_reply(&worker).await
        && worker.post_message(&request).is_ok()
        && let Some(Reply::Redacted(result)) = next_reply(&worker).await
    {
        redacted = result;
    }
    worker.terminate();
    redacted
}

/// `None` if the worker fails.
async fn next_reply(worker: &Worker) -> Option<Reply> {
    let event = Promise::new(&mut |resolve, reject| {
        worker.set_onmessage(Some(&resolve));
        worker.set_onerror(Some(&reject));
    });
    let event: MessageEvent = JsFuture::from(event).await.ok()?.unchecked_into();
    Some(decode(event.data()).1)
}

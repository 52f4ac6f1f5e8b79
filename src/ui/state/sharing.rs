//! Making a link, and copying it.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::link_worker::LinkWorker;
use super::workspace::{Notice, Workspace, page_address, set_address};
use crate::base::{SourceFile, Sym, listed};
use crate::load::dump::names_in;
use crate::report::text::markdown;
use crate::share::link::{LONGEST_FOR_CHAT, Snapshot};
use crate::share::prepare::{Choices, Prepared};
use crate::ui::glue;

/// What Share has to say and to offer.
#[derive(Clone, Default)]
pub struct Sharing {
    pub text: String,
    pub is_warning: bool,
    /// The link does not hold the text as it is.
    pub offers_as_is: bool,
    /// What the link holds. Empty if none was made.
    pub files: Vec<SourceFile>,
    pub link: Option<String>,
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
            let redacted = LinkWorker::spawn().redact(files).await;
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

    /// Opens the dialog that makes a link short and anonymous.
    pub fn share_excerpt(self, only: Option<String>) {
        self.finish_typing();
        // A smaller scenario might open on another view.
        self.selection.show(self.selection.tab.get_untracked());
        self.excerpt.set(Some(Choices {
            only,
            anonymous: true,
            view: self.selection.view.get_untracked(),
        }));
    }

    pub async fn prepare(self, worker: LinkWorker, choices: &Choices) -> Result<Prepared, String> {
        let files = self.snapshot().files;
        let dumps = self.dumps.for_run(&files);
        worker.prepare(files, &dumps, choices).await
    }

    /// Copies `lines` about a pod, with a link, as one message for a chat.
    pub fn copy_with_link(self, pod: Sym, lines: Vec<String>) {
        self.notice.set(None);
        self.sharing.set(Some(Sharing {
            text: "Preparing…".into(),
            ..Sharing::default()
        }));
        spawn_local(async move {
            let copied = async {
                let (snapshot, holds) = self.short_snapshot(pod).await?;
                let link = snapshot.url(&page_address()).map_err(|it| it.to_string())?;
                let copied = glue::copy(&markdown_with_link(&lines, &link)).await;
                copied.or(Err("the browser refused the clipboard"))?;
                Ok::<_, String>(Sharing {
                    text: format!("Copied as Markdown, with a link that holds {holds}"),
                    files: snapshot.files,
                    ..Sharing::default()
                })
            };
            self.sharing
                .set(Some(copied.await.unwrap_or_else(|why| Sharing {
                    text: format!("Nothing was copied: {why}."),
                    is_warning: true,
                    ..Sharing::default()
                })));
        });
    }

    /// The whole scenario if its link leaves room for words, and else the pod's problem alone.
    /// The text says which.
    async fn short_snapshot(self, pod: Sym) -> Result<(Snapshot, String), String> {
        let Snapshot { files, view } = self.snapshot();
        let lacks = self.missing_from_links();
        let (files, _) = LinkWorker::spawn().redact(files).await?;
        let whole = Snapshot { files, view };
        let is_short = (whole.url("")).is_ok_and(|it| it.len() <= LONGEST_FOR_CHAT * 3 / 4);
        if is_short && lacks.is_empty() {
            return Ok((whole, "the scenario.".to_owned()));
        }
        let choices = Choices {
            only: Some(pod.to_string()),
            anonymous: false,
            view: whole.view.clone(),
        };
        Ok(match self.prepare(LinkWorker::spawn(), &choices).await {
            Ok(it) => (
                it.snapshot,
                format!("just this problem. {}", it.notes.join(" ")),
            ),
            Err(why) => (whole, format!("the scenario, since {why}.{lacks}")),
        })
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

    pub fn missing_from_links(self) -> String {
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
        self.sharing.set(Some(Sharing {
            text,
            is_warning: is_long || !missing.is_empty(),
            link: link.ok(),
            offers_as_is: left_out.is_some(),
            files: snapshot.files,
            is_long,
        }));
    }
}

/// As many of the first lines as fit in a chat message beside the link, and the link.
pub fn markdown_with_link(lines: &[String], link: &str) -> String {
    let with_first = |count: usize| {
        let cut = if count < lines.len() { "    …\n" } else { "" };
        let text = markdown(&lines[..count]);
        format!("{text}{cut}\n[Open in schedlab]({link})\n")
    };
    let fits = |it: &String| it.len() <= LONGEST_FOR_CHAT;
    let shortened = (1..=lines.len()).rev().map(with_first).find(fits);
    shortened.unwrap_or_else(|| with_first(lines.len()))
}

//! Answers the page's requests from the engine.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Date;
use web_sys::File;

use super::shelf::Shelf;
use crate::base::{Pace, SourceFile, Span};
use crate::explain::{Input, Session};
use crate::scenario::{Loader, NEEDS_SCRIPTS, panes};
use crate::share::redact::redact;
use crate::ui::protocol::{Attachment, Found, Opened, Reply, Request};

/// Only the full engine is given dumps, so the compact one leaves their code out.
const READS_DUMPS: bool = cfg!(feature = "full");

pub struct Answerer {
    pub pace: Pace,
    loader: Loader,
    shelf: Shelf,
    /// The page goes on showing it while the text has an error.
    last_good: RefCell<Option<Rc<Session>>>,
}

impl Answerer {
    pub fn new(pace: Pace) -> Self {
        Self {
            pace,
            loader: Loader::remembering(),
            shelf: Shelf::default(),
            last_good: RefCell::default(),
        }
    }

    pub async fn answer(self: Rc<Self>, request: Request, dumps: Vec<File>) -> Reply {
        let pace = &self.pace;
        let last_good = || self.last_good.borrow().clone();
        match request {
            Request::Run(files, attachments) => self.run(files, &attachments, &dumps).await,
            Request::Redact(files) => Reply::Redacted(match redact(&files) {
                Ok(redacted) => {
                    let left_out = redacted.summary();
                    Ok((redacted.files, left_out))
                }
                Err(error) => Err(match error.span {
                    Some(span) => {
                        let file = &files[span.file as usize];
                        let (editor, line) = (&file.name, file.line_column(span.start).0);
                        let editor = editor.trim_start_matches("pane:");
                        format!("{} (line {line} of the {editor} editor)", error.message)
                    }
                    None => error.message,
                }),
            }),
            Request::Inspect(it) => {
                let inspect = async {
                    last_good()?
                        .inspect_paced(it.pod, it.attempt, it.focus, pace)
                        .await
                };
                Reply::Inspected(it, inspect.await.map(Box::new))
            }
            Request::Fixes { pod } => {
                let fixes = async { last_good()?.fixes_paced(pod, pace).await };
                Reply::Fixes(pod, fixes.await.unwrap_or_default())
            }
            Request::Cluster(time) => {
                Reply::Cluster(async { last_good()?.cluster_at_paced(time, pace).await }.await)
            }
            Request::Configure(change) => {
                Reply::Configured(last_good().and_then(|run| run.configure(change)))
            }
            Request::Find(words) => self.find(&words),
            Request::Open(span) => self.open(span),
        }
    }

    async fn run(
        &self,
        files: Vec<SourceFile>,
        attachments: &[Attachment],
        dumps: &[File],
    ) -> Reply {
        if self
            .shelf
            .keep_only(|id| attachments.iter().any(|it| it.id == id))
        {
            // There may be no room for two large clusters.
            self.last_good.take();
        }
        let started = Date::now();
        let mut input = Input {
            files,
            loader: self.loader.clone(),
            ..Input::default()
        };
        let mut to_adopt = String::new();
        for (attachment, file) in attachments.iter().zip(dumps).filter(|_| READS_DUMPS) {
            let dump = self.shelf.get(attachment.id, file, &self.pace).await;
            if attachment.is_new {
                to_adopt += &panes::continuation(&to_adopt, &dump.other_documents);
            }
            input.loader.dumps.push(dump);
        }
        if !to_adopt.is_empty() {
            return Reply::Adopt(to_adopt);
        }
        let session = Session::open_paced(input, &self.pace).await;
        let analysis = session.analysis().clone();
        if analysis
            .diagnostics
            .iter()
            .any(|it| it.message == NEEDS_SCRIPTS)
        {
            return Reply::NeedsFullEngine;
        } else if analysis.report.is_some() {
            self.last_good.replace(Some(Rc::new(session)));
        }
        Reply::Ran(Box::new(analysis), (Date::now() - started) as u32)
    }

    pub fn find(&self, words: &str) -> Reply {
        let mut found = Found::default();
        for dump in self.shelf.dumps().iter().filter(|_| READS_DUMPS) {
            let (matches, rows) = dump.find(words);
            found.objects += dump.len();
            found.matches += matches;
            found.rows.extend(rows);
        }
        Reply::Found(found)
    }

    pub fn open(&self, span: Span) -> Reply {
        let dumps = self.shelf.dumps();
        let dump = dumps
            .iter()
            .find(|dump| READS_DUMPS && dump.file == span.file);
        Reply::Opened(
            dump.and_then(|dump| dump.open(span))
                .map(|(kind, key, text)| {
                    let written = self
                        .last_good
                        .borrow()
                        .as_ref()
                        .and_then(|run| run.span_of(kind, key));
                    let copy = written.filter(|it| it.file != span.file);
                    Opened { span, text, copy }
                }),
        )
    }
}

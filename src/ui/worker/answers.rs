//! Answers the page's requests from the engine.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use js_sys::Date;

use super::dump_cache::DumpCache;
use super::examine::examine;
use super::pastes;
use super::unpacking::unpack;
use crate::base::{Diagnostic, Pace, SourceFile, Span};
use crate::load::Loader;
use crate::load::dump::Dump;
use crate::picture::tiles::tiles;
use crate::session::{Input, Session};
use crate::share::prepare::prepare;
use crate::share::redact::redact;
use crate::sim::Sim;
use crate::ui::protocol::{
    Besides, DumpFile, Found, Opened, Opening, Paste, Reply, Request, Tiles,
};

pub struct RequestHandler {
    pub pace: Pace,
    /// To be sent at the next pause.
    pub so_far: Cell<Option<Reply>>,
    loader: Loader,
    cache: DumpCache,
    /// Spent on dumps before their first run, whose time includes it.
    reading_ms: Cell<f64>,
    /// The page goes on showing it while the text has an error.
    last_good: RefCell<Option<Rc<Session>>>,
}

impl RequestHandler {
    pub fn new(pace: Pace) -> Self {
        Self {
            pace,
            so_far: Cell::default(),
            loader: Loader::remembering(),
            cache: DumpCache::default(),
            reading_ms: Cell::default(),
            last_good: RefCell::default(),
        }
    }

    pub async fn answer(self: Rc<Self>, request: Request, dumps: Vec<DumpFile>) -> Reply {
        let pace = &self.pace;
        let last_good = || self.last_good.borrow().clone();
        pace.reach(0, 0);
        match request {
            Request::Run(files, paste) => self.run(files, paste, &dumps).await,
            Request::Unpack => match unpack(dumps.into_iter().map(|it| it.1)) {
                Ok(files) => Reply::Unpacked(Ok(()), (0..).zip(files).collect()),
                Err(why) => Reply::Unpacked(Err(why), Vec::new()),
            },
            Request::Examine(opening) => self.examine(opening, &dumps).await,
            Request::Redact(files) => Reply::Redacted(match redact(&files) {
                Ok(redacted) => {
                    let left_out = redacted.summary();
                    Ok((redacted.files, left_out))
                }
                Err(error) => Err(in_the_editors(error, &files)),
            }),
            Request::Prepare(files, choices) => {
                let choices = serde_json::from_str(&choices).expect("the page wrote them");
                let mut input = Input::new(files, Default::default());
                input.loader.dumps = self.read(&dumps).await;
                Reply::Prepared(match prepare(&input, &choices) {
                    Ok(prepared) => Ok(serde_json::to_string(&prepared).expect("it is plain data")),
                    Err(error) => Err(in_the_editors(error, &input.files)),
                })
            }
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
            Request::Ask(question) => {
                let show =
                    |it| (self.so_far).set(Some(Reply::SoFar(question.clone(), Box::new(it))));
                let ask = async {
                    let session = last_good()?;
                    Some(session.inquiry()?.ask_showing(&question, pace, &show).await)
                };
                let answer = ask
                    .await
                    .unwrap_or(Err("the scenario is refused".to_owned()));
                Reply::Answered(question, answer.map(Box::new))
            }
            Request::Cluster(time) => {
                Reply::Cluster(async { last_good()?.cluster_with_tiles_at(time, pace).await }.await)
            }
            Request::Configure(change) => {
                let run = last_good().ok_or("There is no config to change yet.".to_owned());
                Reply::Configured(run.and_then(|run| run.try_configure(change)))
            }
            Request::Find(words) => self.find(&words),
            Request::Open(span) => self.open(span),
        }
    }

    async fn read(&self, dumps: &[DumpFile]) -> Vec<Rc<Dump>> {
        let mut read = Vec::new();
        for (id, file) in dumps {
            read.push(self.cache.get(*id, file, &self.pace).await);
        }
        read
    }

    async fn examine(&self, opening: Opening, dumps: &[DumpFile]) -> Reply {
        let started = Date::now();
        let dumps = self.read(dumps).await;
        self.reading_ms.set(Date::now() - started);
        Reply::Examined(examine(opening, &dumps))
    }

    async fn run(&self, files: Vec<SourceFile>, paste: Option<Paste>, dumps: &[DumpFile]) -> Reply {
        let read = paste.and_then(|it| Some((pastes::read(&files, it)?, it)));
        let read = match read {
            Some((read, paste)) if pastes::starts_a_line(&files, paste) => {
                return Reply::Read(read);
            }
            other => other.map(|it| it.0),
        };
        if self.cache.keep_only(|id| dumps.iter().any(|it| it.0 == id)) {
            // There may be no room for two large clusters.
            self.last_good.take();
            self.loader.forget_admitted();
        }
        let started = Date::now();
        let mut input = Input {
            files,
            loader: self.loader.clone(),
            ..Input::default()
        };
        input.loader.dumps = self.read(dumps).await;
        let mut at_the_end = Vec::new();
        let mut observe = |sim: &Sim| at_the_end = tiles(sim);
        let (earlier, pace) = (self.last_good.borrow().clone(), &self.pace);
        let session = Session::open_observed(
            input,
            earlier.as_deref(),
            pace,
            |it| it.folding_repeats(),
            &mut observe,
        )
        .await;
        let tiles = Tiles {
            at_the_end,
            before_what_if: session.tiles_before_what_if(&self.pace).await,
        };
        let analysis = session.analysis().clone();
        let (evidence, has_devices) = (session.evidence().cloned(), session.has_devices());
        let folds = session.folds.clone();
        if analysis.report.is_some() {
            self.last_good.replace(Some(Rc::new(session)));
        } else if let Some(read) = read {
            return Reply::Read(read);
        }
        let ms = Date::now() - started + self.reading_ms.take();
        Reply::Ran(
            Box::new(analysis),
            Besides {
                evidence,
                has_devices,
                folds,
                tiles,
                ms: ms as u32,
            },
        )
    }

    pub fn find(&self, words: &str) -> Reply {
        let mut found = Found::default();
        for dump in self.cache.dumps() {
            let (matches, rows) = dump.find(words);
            found.objects += dump.len();
            found.matches += matches;
            found.rows.extend(rows);
        }
        Reply::Found(found)
    }

    pub fn open(&self, span: Span) -> Reply {
        let dumps = self.cache.dumps();
        let dump = dumps.iter().find(|dump| dump.file == span.file);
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

/// The error's message, with its place if that is in an editor.
fn in_the_editors(error: Diagnostic, editors: &[SourceFile]) -> String {
    let place = error.span.and_then(|span| {
        let file = editors.get(span.file as usize)?;
        let (editor, line) = (&file.name, file.line_column(span.start).0);
        let editor = editor.trim_start_matches("pane:");
        Some(format!(" (line {line} of the {editor} editor)"))
    });
    error.message + &place.unwrap_or_default()
}

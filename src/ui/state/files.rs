//! Opening files. A large one is attached as a dump, and the editors hold only its name.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList};

use super::workspace::{Notice, Workspace};
use crate::base::limits::MAX_FILE_BYTES;
use crate::base::{Edit, Fix, SourceFile, Span, into_text};
use crate::scenario::dump::{is_named_in, reference_to};
use crate::scenario::panes::{self, Pane};
use crate::ui::glue;
use crate::ui::protocol::Attachment;

/// More text than this makes typing and saving slow.
pub const MAX_EDITED_BYTES: f64 = 2e6;
/// On request a dump is opened as text, which is then held several times over.
pub const MAX_TEXT_BYTES: f64 = 256.0 * 1024.0 * 1024.0;

#[derive(Clone, Copy)]
pub struct Dumps {
    attached: StoredValue<Vec<(Attachment, File)>, LocalStorage>,
    next_id: StoredValue<u32>,
    /// The names and sizes of those that the editors name.
    pub in_use: RwSignal<Vec<(String, f64)>>,
}

impl Dumps {
    pub fn new() -> Self {
        Self {
            attached: StoredValue::new_local(Vec::new()),
            next_id: StoredValue::new(0),
            in_use: RwSignal::default(),
        }
    }

    /// What goes with a run of `files`. One whose name was deleted is kept, since undo may bring
    /// that back.
    pub fn for_run(self, files: &[SourceFile]) -> Vec<(Attachment, File)> {
        let attached = self.attached.get_value();
        let all = attached.iter().map(|(_, file)| (file.name(), file.size()));
        let in_use: Vec<_> = all.filter(|(name, _)| is_named(files, name)).collect();
        if *self.in_use.read_untracked() != in_use {
            self.in_use.set(in_use);
        }
        attached
    }

    pub fn clear(self) {
        self.attached.write_value().clear();
    }

    pub fn mark_adopted(self) {
        let mut attached = self.attached.write_value();
        attached.iter_mut().for_each(|it| it.0.is_new = false);
    }

    fn attach(self, file: File, is_new: bool) {
        let id = self.next_id.get_value();
        self.next_id.set_value(id + 1);
        self.attached
            .write_value()
            .push((Attachment { id, is_new }, file));
    }

    fn has(self, name: &str) -> bool {
        self.attached
            .read_value()
            .iter()
            .any(|it| it.1.name() == name)
    }
}

impl Workspace {
    /// Several files make one scenario.
    pub fn open_files(self, list: Option<FileList>) {
        let list = list.iter();
        let picked = list.flat_map(|list| (0..list.length()).filter_map(|n| list.get(n)));
        self.open_picked(picked.collect(), MAX_EDITED_BYTES);
    }

    /// Starts anew, with the dumps in the editors, where they can be shared and saved.
    pub fn open_dumps_as_text(self) {
        const QUESTION: &str = "Start anew, with the whole file in the editors? A file of many MB makes the page slow. Any edits that you made stay under My work.";
        if window().confirm_with_message(QUESTION) != Ok(true) {
            return;
        }
        let attached = self.dumps.attached.get_value();
        self.open_picked(
            attached.into_iter().map(|it| it.1).collect(),
            MAX_TEXT_BYTES,
        );
    }

    /// Attaches a large paste, and returns the text to put in its place.
    pub(super) fn attach_paste(self, text: js_sys::JsString) -> String {
        let mut names = (1..).map(|number| format!("pasted-{number}"));
        let name = names.find(|name| !self.dumps.has(name)).unwrap_or_default();
        if let Ok(file) = File::new_with_str_sequence(&js_sys::Array::of1(&text), &name) {
            self.dumps.attach(file, true);
        }
        reference_to(&name)
    }

    /// Adds a dump's object to the Cluster editor, where it takes the place of the dump's.
    pub fn edit_copy(self, text: String) {
        let end_of = |files: [SourceFile; 3]| files[Pane::Cluster as usize].text.len() as u32;
        let length = text.len() as u32;
        self.editors.read();
        self.add_documents(text);
        let (file, start) = (
            Pane::Cluster as u32,
            end_of(self.editors.read()).saturating_sub(length),
        );
        self.engine.opened.set(None);
        self.editors.light(Some(Span {
            file,
            start,
            end: start,
        }));
    }

    pub(super) fn add_documents(self, text: String) {
        let (label, edits) = (String::new(), vec![Edit::AddDocuments { text }]);
        self.editors.apply(&Fix { label, edits });
    }

    /// A dump is slow to open, so a config that is opened after it is taken to be meant for it.
    fn take_as_config(self, files: &[SourceFile], before: &SourceFile) -> bool {
        let [config, cluster, scenario] = panes::split(files).map(|pane| pane.text);
        let is_config = !config.is_empty() && cluster.is_empty() && scenario.is_empty();
        if !is_config || self.dumps.in_use.read_untracked().is_empty() {
            return false;
        }
        let (file, end) = (Pane::Config as u32, before.text.len() as u32);
        let edits = vec![Edit::Replace {
            span: Span {
                file,
                start: 0,
                end,
            },
            text: config,
        }];
        self.editors.apply(&Fix {
            label: String::new(),
            edits,
        });
        true
    }

    fn open_picked(self, picked: Vec<File>, most_as_text: f64) {
        if !picked.is_empty() {
            spawn_local(async move {
                if let Err(why) = self.try_to_open(picked, most_as_text).await {
                    self.complain(why);
                }
            });
        }
    }

    async fn try_to_open(self, picked: Vec<File>, most_as_text: f64) -> Result<(), String> {
        let written = self.editors.read();
        let is_missed =
            |file: &File| is_named(&written, &file.name()) && !self.dumps.has(&file.name());
        if picked.iter().all(is_missed) {
            for file in picked {
                self.dumps.attach(as_dump(&file).await?, false);
            }
            let text = "The file is open again, and your edits apply to it.";
            self.notice.set(Some(Notice::Done(text.into())));
            self.engine.text_changed();
            self.run();
            return Ok(());
        }
        let (mut texts, mut dumps) = (Vec::new(), Vec::new());
        for file in &picked {
            // The smallest files are the ones that go to the editors.
            let no_larger = picked
                .iter()
                .map(|it| it.size())
                .filter(|&size| size <= file.size());
            if no_larger.sum::<f64>() <= most_as_text {
                texts.push(as_text(file).await?);
            } else {
                dumps.push(as_dump(file).await?);
            }
        }
        if dumps.is_empty() && self.take_as_config(&texts, &written[Pane::Config as usize]) {
            return Ok(());
        }
        let dumps = dumps.into_iter().map(|file| {
            let is_new = !is_named(&texts, &file.name());
            texts.extend(is_new.then(|| SourceFile::new("", reference_to(&file.name()))));
            (file, is_new)
        });
        let dumps: Vec<_> = dumps.collect();
        if self.open(texts) && !dumps.is_empty() {
            dumps
                .into_iter()
                .for_each(|(file, is_new)| self.dumps.attach(file, is_new));
            self.run();
        }
        Ok(())
    }
}

fn is_named(files: &[SourceFile], name: &str) -> bool {
    files.iter().any(|file| is_named_in(&file.text, name))
}

async fn as_text(file: &File) -> Result<SourceFile, String> {
    let name = file.name();
    let buffer = JsFuture::from(file.array_buffer()).await;
    let buffer = buffer.map_err(|_| format!("{name} could not be read."))?;
    let text = into_text(js_sys::Uint8Array::new(&buffer).to_vec());
    let text = text.map_err(|why| format!("{name} could not be opened: {why}"))?;
    Ok(SourceFile { name, text })
}

async fn as_dump(file: &File) -> Result<File, String> {
    let name = file.name();
    let file = glue::in_utf8(file).await;
    let file: File = file
        .map_err(|_| format!("{name} could not be read."))?
        .unchecked_into();
    match file.size() > MAX_FILE_BYTES as f64 {
        true => Err(format!(
            "{name} is too large: a file holds at most {} MiB.",
            MAX_FILE_BYTES >> 20
        )),
        false => Ok(file),
    }
}

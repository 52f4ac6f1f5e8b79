//! Opening files. The worker reads them first, and says how they relate to the open work.

use std::borrow::Cow;

use js_sys::{Array, JsString, Promise, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::dumps::Attachment;
use super::saved_work::{DumpInfo, Work};
use super::workspace::{Notice, Workspace};
use crate::base::limits::MAX_FILE_BYTES;
use crate::base::{SourceFile, listed, not_text};
use crate::load::dump::{names_in, reference_to};
use crate::load::panes;
use crate::load::pasted::first_damage;
use crate::ui::glue;
use crate::ui::protocol::{Advice, DumpFile, Examined, Offer, Opening, Relation};
use crate::ui::widgets::confirm;

/// More text than this makes typing and saving slow.
pub const MAX_EDITED_BYTES: f64 = 2e6;
/// On request a dump is opened as text, which is then held several times over.
pub const MAX_TEXT_BYTES: f64 = 256.0 * 1024.0 * 1024.0;

/// Files that have been picked and examined.
#[derive(Clone)]
pub struct Picked {
    pub names: Vec<String>,
    /// The editors as the files alone would fill them.
    alone: Vec<SourceFile>,
    dumps: Vec<(u32, Attachment)>,
}

impl Workspace {
    /// Several files make one scenario. `from` is a drop's data, or the files of a picker.
    pub fn open_files(self, from: &JsValue) {
        // A drop can be read only during its event.
        self.open_listed(glue::files_of(from));
    }

    /// For a paste with no editor in focus.
    pub fn open_text(self, text: &str) {
        let file = File::new_with_str_sequence(&Array::of1(&text.into()), "pasted text");
        if let Some(file) = file.ok().filter(|_| !text.trim().is_empty()) {
            self.open_listed(Promise::resolve(&JsValue::from(Array::of1(&file))));
        }
    }

    fn open_listed(self, listing: Promise) {
        self.finish_typing();
        let was_current = !self.engine.is_outdated.get_untracked();
        let shown = was_current.then(|| self.editors.read());
        self.engine.text_changed();
        self.is_opening.set(true);
        spawn_local(async move {
            let opened = self.examine_and_open(listing).await;
            self.is_opening.set(false);
            if let Err(why) = opened {
                self.warn(why);
                self.run();
            } else if self.question.read_untracked().is_some() && shown == Some(self.editors.read())
            {
                self.engine.is_outdated.set(false);
            }
        });
    }

    async fn examine_and_open(self, listing: Promise) -> Result<(), String> {
        let listed_files = JsFuture::from(listing)
            .await
            .map_err(|_| "The folder could not be read.")?;
        let files: Vec<File> = Array::from(&listed_files)
            .iter()
            .map(JsCast::unchecked_into)
            .collect();
        let top_name = |file: &File| file.name().split('/').next().unwrap_or_default().to_owned();
        let mut names: Vec<_> = files.iter().map(top_name).collect();
        names.dedup();
        let mut in_utf8 = Vec::new();
        for file in &files {
            in_utf8.push(as_dump(file).await?);
        }
        let Some(files) = self.engine.unpack(in_utf8).await.transpose()? else {
            return Ok(());
        };
        let mut missing = names_in(&self.editors.read());
        missing.retain(|name| self.dumps.get(name).is_none_or(|it| it.file.is_none()));
        let are_missing_dumps = files.iter().all(|file| missing.contains(&file.name()));
        let (mut texts, mut dumps) = (Vec::new(), Vec::new());
        let sizes: Vec<_> = files.iter().map(|it| it.size()).collect();
        for (file, own_size) in files.iter().zip(&sizes) {
            // The smallest files are the ones that go to the editors.
            let no_larger = sizes.iter().filter(|&size| size <= own_size);
            if no_larger.sum::<f64>() <= MAX_EDITED_BYTES && !are_missing_dumps {
                texts.push(as_text(file).await?);
            } else {
                dumps.push((self.dumps.new_id(), as_dump(file).await?));
            }
        }
        let examined = loop {
            let mut opening = Opening {
                texts: texts.clone(),
                are_missing_dumps,
                ..Opening::default()
            };
            let work = self.editors.read();
            if !is_untouched(&work) {
                let known = |name: &String| self.dumps.get(name)?.info.fingerprint;
                opening.work_dumps = names_in(&work).iter().map(known).collect();
                opening.as_opened = self.saving.work.read_value().as_opened.clone();
                opening.work = work.to_vec();
            }
            let Some(examined) = self.engine.examine(opening, dumps.clone()).await else {
                return Ok(());
            };
            // A large file takes long enough for the user to type meanwhile.
            if self.editors.read() == work {
                break examined;
            }
        };
        let picked = Picked {
            names,
            dumps: attachments(dumps, &examined),
            alone: examined.alone,
        };
        match examined.advice {
            Advice::StartAnew => {
                if self.start_anew(picked).await && !examined.summary.is_empty() {
                    self.notice.set(Some(Notice::Done(format!(
                        "schedlab {}.",
                        examined.summary
                    ))));
                }
            }
            Advice::OtherCluster => {
                let text = format!(
                    "The cluster in {} is another one, so it opened as new work. \
                     Your edits to the earlier one are under My work.",
                    listed(&picked.names)
                );
                // A link that nobody has edited is not in My work.
                let is_in_my_work = self.saving.work.read_value().version.is_some();
                if self.start_anew(picked).await && is_in_my_work {
                    self.notice.set(Some(Notice::Done(text)));
                }
            }
            Advice::Reattach { is_verified } => {
                let mut text = "The file is open again, and your edits apply to it.".to_owned();
                if !is_verified {
                    text += " It was recognised by its name alone.";
                }
                self.notice.set(Some(Notice::Done(text)));
                self.attach_and_run(picked.dumps);
            }
            Advice::Ask(offer) => self.question.set(Some((picked, offer))),
        }
        Ok(())
    }

    /// Whether the files were opened.
    pub async fn start_anew(self, picked: Picked) -> bool {
        let mut work = Work::of(picked.alone.clone());
        (work.file_names, work.as_opened) = (picked.names, picked.alone);
        // Opening the same files again makes no second entry.
        let is_same = |saved: &Work| {
            saved.snapshot.files == work.snapshot.files
                && saved.file_names == work.file_names
                && picked.dumps.iter().all(|it| saved.has_dump(&it.1.info.key))
        };
        let work = Work::all().await.into_iter().find(is_same).unwrap_or(work);
        if !self.may_leave().await {
            self.run();
            return false;
        }
        self.leave_link();
        self.load_without_running(work);
        self.attach_and_run(picked.dumps);
        true
    }

    pub async fn accept(self, picked: Picked, offer: Offer) {
        let is_addition = offer.relation == Relation::Addition;
        let mut has_dump_of = picked.names.iter().map(|name| self.dumps.get(name));
        if !is_addition || !offer.replaced.is_empty() || has_dump_of.any(|it| it.is_some()) {
            // What is about to be replaced stays in My work.
            self.save().await;
            if !self.may_leave().await {
                return self.run();
            }
            self.saving.fork();
        }
        self.saving.work.update_value(|work| {
            work.file_names
                .retain(|name| is_addition && !picked.names.contains(name));
            work.file_names.extend(picked.names);
            if offer.brings_the_cluster {
                work.as_opened = picked.alone;
            }
        });
        if is_addition {
            self.editors.rewrite(&offer.merged);
        } else {
            // Undo could not bring the earlier file back, so this is no edit.
            self.editors.load(&offer.merged);
            self.dumps.clear();
            self.engine.clear();
        }
        self.notice.set(None);
        self.attach_and_run(picked.dumps);
    }

    fn attach_and_run(self, dumps: Vec<(u32, Attachment)>) {
        for (id, dump) in dumps {
            self.dumps.attach_and_store(id, dump);
        }
        self.edited();
        self.finish_typing();
    }

    /// Starts anew, with the dumps in the editors, where a link can hold them.
    pub fn open_dumps_as_text(self) {
        const QUESTION: &str = "Start anew, with the whole file in the editors? A file of many MB \
            makes the page slow. Any edits that you made stay under My work.";
        if !confirm(QUESTION) {
            return;
        }
        let dumps = self.dumps.named_in(&self.editors.read());
        spawn_local(async move {
            let mut texts = Vec::new();
            for file in dumps.filter_map(|dump| dump.file) {
                match as_text(&file).await {
                    Ok(text) => texts.push(text),
                    Err(why) => return self.warn(why),
                }
            }
            let picked = Picked {
                names: texts.iter().map(|file| file.name.clone()).collect(),
                alone: panes::split(&texts).into(),
                dumps: Vec::new(),
            };
            self.start_anew(picked).await;
        });
    }

    /// Attaches a large paste as a dump, and returns the text to put in its place.
    pub(super) fn attach_paste(self, text: JsString) -> String {
        let mut names = (1..).map(|number| format!("pasted-{number}"));
        let name = names.find(|name| self.dumps.get(name).is_none());
        let name = name.unwrap_or_default();
        let file = File::new_with_str_sequence(&Array::of1(&text), &name);
        let file = file.expect("any string makes a file");
        let attach = move |file: File| {
            let (id, info) = (self.dumps.new_id(), DumpInfo::of(&file, None));
            self.dumps.attach_and_store(
                id,
                Attachment {
                    info,
                    file: Some(file),
                },
            );
            id
        };
        let mut id = attach(file.clone());
        spawn_local(async move {
            let unpacked = self
                .engine
                .unpack(vec![file.clone()])
                .await
                .and_then(Result::ok);
            let Some(read) = unpacked.and_then(|mut it| it.pop()) else {
                return;
            };
            if read.size() != file.size() {
                id = attach(read.clone());
            }
            if let Some(examined) = self
                .engine
                .examine(Opening::default(), vec![(id, read)])
                .await
            {
                self.dumps.identify(id, examined.fingerprints.first());
                self.editors.add_documents(examined.other_documents);
                self.edited();
            }
        });
        reference_to(&name)
    }
}

/// Whether the editors are empty, or hold an example just as it came.
pub(super) fn is_untouched(editors: &[SourceFile; 3]) -> bool {
    let mut examples = glue::gallery().into_iter();
    editors.iter().all(|it| it.text.trim().is_empty())
        || examples.any(|example| panes::split(&[example.file]) == *editors)
}

fn attachments(dumps: Vec<DumpFile>, examined: &Examined) -> Vec<(u32, Attachment)> {
    let attachment = |((id, file), fingerprint): (DumpFile, _)| {
        let (info, file) = (DumpInfo::of(&file, Some(fingerprint)), Some(file));
        (id, Attachment { info, file })
    };
    let fingerprints = examined.fingerprints.iter().cloned();
    let dumps = dumps.into_iter().zip(fingerprints);
    dumps.map(attachment).collect()
}

async fn as_text(file: &File) -> Result<SourceFile, String> {
    let name = file.name();
    // The browser decodes it, since the command's decoder would add 126 kB to the download.
    let buffer = JsFuture::from(as_dump(file).await?.array_buffer()).await;
    let buffer = buffer.map_err(|_| format!("{name} could not be read."))?;
    let bytes = Uint8Array::new(&buffer).to_vec();
    let text = String::from_utf8_lossy(&bytes);
    if let Some(at) = first_damage(&text).filter(|_| matches!(text, Cow::Owned(_))) {
        return Err(format!(
            "{name} could not be opened: {}",
            not_text(&text, at, "UTF-8")
        ));
    }
    let text = text.trim_start_matches('\u{feff}');
    // The editors would change the line ends, which would then look like edits.
    Ok(SourceFile::new(name, text.replace("\r\n", "\n")))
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

//! The `Dump` document, which names a file that the scenario builds on. An object written beside it
//! takes the place of the file's object of that kind and name.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Dump;
use crate::api::{Key, Kind, Object};
use crate::base::{Diagnostic, Problem, SourceFile, Span, listed};
use crate::load::kinds::Ignored;
use crate::load::own_documents::decode_strictly;
use crate::yaml::{Value, documents, read};

pub const KIND: &str = "Dump";

pub struct Reference {
    file: String,
    span: Span,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    file: String,
}

impl Reference {
    pub fn read(document: &Value, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let Shape { file } = decode_strictly(document, problems)?;
        let span = document.span_of("file");
        Some(Self { file, span })
    }

    fn is_to(&self, path: &str) -> bool {
        is_name_of(&self.file, path)
    }

    /// An error if its file is not there. The file that holds the reference does not count.
    fn missing(&self, dumps: &[Rc<Dump>], files: &[SourceFile]) -> Option<Diagnostic> {
        let others = (0..).zip(files).filter(|it| it.0 != self.span.file);
        let mut names = (dumps.iter().map(|it| &it.name)).chain(others.map(|it| &it.1.name));
        (!names.any(|name| self.is_to(name))).then(|| {
            let file = &self.file;
            let message = format!("this scenario builds on the file {file:?}, which is not open");
            let hint = "a link or a download does not hold a large file; open it too";
            Diagnostic::error(message).at(self.span).hint(hint)
        })
    }
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub(crate) fn is_name_of(name: &str, path: &str) -> bool {
    path == name || base_name(path) == name
}

/// The document that names a dump.
pub fn reference_to(name: &str) -> String {
    let name = serde_json::Value::from(name);
    format!(
        "# This file is too large for an editor. An object\n# written here replaces the file's \
         of the same name.\napiVersion: schedlab/v1\nkind: {KIND}\nfile: {name}\n"
    )
}

/// The files that `Dump` documents name. The other documents need not parse.
pub fn names_in(files: &[SourceFile]) -> Vec<String> {
    let texts = files.iter().filter(|file| file.text.contains(KIND));
    let documents = texts.flat_map(|file| documents(&file.text));
    let mut names = Vec::new();
    for (_, text) in documents.filter(|(_, text)| text.contains(KIND)) {
        _ = read(text, 0, &mut |document, _| {
            if document.text_at("kind") == Some(KIND) {
                names.extend(document.text_at("file").map(str::to_owned));
            }
        });
    }
    names
}

/// Whether a `Dump` document in the text names this file.
pub fn is_named_in(text: &str, name: &str) -> bool {
    names_in(&[SourceFile::new("", text)]).contains(&name.to_owned())
}

/// `objects`, with those of the files that `references` name, which are among `dumps` or `files`.
/// `None` if a file is missing.
pub fn lay_over(
    mut objects: Vec<Object>,
    references: &[Reference],
    (dumps, files): (&[Rc<Dump>], &[SourceFile]),
    ignored: &mut Ignored,
    problems: &mut Vec<Problem>,
) -> Option<Vec<Object>> {
    if let Some(error) = references.iter().find_map(|it| it.missing(dumps, files)) {
        problems.push(error.into());
        return None;
    }
    // A text with the very name of a dump stands in for it, and asks for no replacements.
    let stands_in = |file: &SourceFile| dumps.iter().any(|dump| dump.name == file.name);
    let mut written = Vec::from_iter(references);
    written.retain(|it| !files.get(it.span.file as usize).is_some_and(stands_in));
    let is_named = |name: &str| written.iter().any(|it| it.is_to(name));
    let file_of = |object: &Object| Some(object.metadata().span?.file as usize);
    for dump in dumps.iter().filter(|dump| !is_named(&dump.name)) {
        if let Some(file) = files.iter().position(|file| file.name == dump.name) {
            let is_later = |it| file_of(it).is_some_and(|it| (file + 1..files.len()).contains(&it));
            let at = objects.iter().position(is_later).unwrap_or(objects.len());
            objects.splice(at..at, dump.objects().cloned());
            pass_on(dump, &Places::default(), ignored, problems);
        }
    }
    if written.is_empty() {
        return Some(objects);
    }
    let named_files: Vec<_> = files.iter().map(|file| is_named(&file.name)).collect();
    let is_base = |it: &Object| file_of(it).is_some_and(|it| named_files.get(it) == Some(&true));
    let (mut base, own): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_base);
    let places: Places = own.iter().map(id).zip(0..).collect();
    for dump in dumps.iter().filter(|dump| is_named(&dump.name)) {
        base.extend(dump.objects().cloned());
        pass_on(dump, &places, ignored, problems);
    }
    Some(replace(base, own, &places, problems))
}

/// Where each of the objects that are written beside a `Dump` is among them.
type Places = FxHashMap<(Kind, Key), usize>;

fn id(object: &Object) -> (Kind, Key) {
    (object.kind(), object.metadata().key())
}

/// What reading the dump found, but for the problems of objects that are replaced.
fn pass_on(dump: &Dump, replaced: &Places, ignored: &mut Ignored, problems: &mut Vec<Problem>) {
    let unmended = (dump.problems.iter())
        .filter(|(about, _)| about.is_none_or(|about| !replaced.contains_key(&about)));
    problems.extend(unmended.map(|(_, problem)| problem.clone()));
    for (kind, &(count, span)) in &dump.ignored {
        ignored.entry(kind.clone()).or_insert((0, span)).0 += count;
    }
}

/// `base`, and then the rest of `own`. A replacement keeps the place of the original, since order
/// decides ties.
fn replace(
    mut base: Vec<Object>,
    own: Vec<Object>,
    places: &Places,
    problems: &mut Vec<Problem>,
) -> Vec<Object> {
    let (mut own, mut replacements) = (Vec::from_iter(own.into_iter().map(Some)), Vec::new());
    // Where the file has an object twice, the one replacement stands for both.
    base.retain_mut(|object| match places.get(&id(object)) {
        Some(&at) => own[at]
            .take()
            .map(|replacement| {
                problems.extend(not_rolled_out(object, &replacement));
                replacements.push(replacement.clone());
                *object = replacement
            })
            .is_some(),
        None => true,
    });
    if let Some(first) = replacements.first() {
        let titles = listed(replacements.iter().map(Object::title));
        let note = Diagnostic::note(format!("used in place of the Dump's own: {titles}"));
        problems.push(note.at(first.metadata().span).into());
    }
    base.extend(own.into_iter().flatten());
    base
}

/// A Deployment sees the change against its ReplicaSets, and rolls out. These have no such record.
fn not_rolled_out(original: &Object, replacement: &Object) -> Option<Problem> {
    let is_changed = matches!(original, Object::StatefulSet(_) | Object::DaemonSet(_))
        && original.pod_or_template() != replacement.pod_or_template();
    is_changed.then(|| {
        let message = format!(
            "{} has a new template, but keeps the pods that it has",
            original.title()
        );
        let hint = "to roll it out, apply it: --apply, or an Apply document";
        Diagnostic::warning(message)
            .at(replacement.metadata().span)
            .hint(hint)
            .into()
    })
}

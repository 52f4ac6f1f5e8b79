//! The `Dump` document, which names a file that the scenario builds on. An object written beside it
//! takes the place of the file's object of that kind and name.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Dump;
use crate::api::Object;
use crate::base::{Diagnostic, Problem, SourceFile, Span};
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

/// The objects of the files that `references` name, which are among `dumps` or `files`, and then
/// the rest of `objects`. A replacement keeps the place of the original, since order decides ties.
/// `None` if a file is missing.
pub fn lay_over(
    objects: Vec<Object>,
    references: &[Reference],
    (dumps, files): (&[Rc<Dump>], &[SourceFile]),
    ignored: &mut Ignored,
    problems: &mut Vec<Problem>,
) -> Option<Vec<Object>> {
    let is_named = |name: &str| references.iter().any(|it| it.is_to(name));
    for reference in references {
        // A file that names itself only stands in for the large one.
        let others = (0..).zip(files).filter(|it| it.0 != reference.span.file);
        let mut names = (dumps.iter().map(|it| &it.name)).chain(others.map(|it| &it.1.name));
        if !names.any(|name| reference.is_to(name)) {
            let message = format!(
                "this scenario builds on the file {:?}, which is not open",
                reference.file
            );
            let hint = "a link or a download does not hold a large file; open it too";
            problems.push(
                Diagnostic::error(message)
                    .at(reference.span)
                    .hint(hint)
                    .into(),
            );
            return None;
        }
    }
    let named_files: Vec<_> = files.iter().map(|file| is_named(&file.name)).collect();
    let (mut base, own): (Vec<_>, Vec<_>) = objects.into_iter().partition(|object| {
        let file = object.metadata().span.map(|span| span.file as usize);
        file.is_some_and(|file| named_files.get(file) == Some(&true))
    });
    let id = |object: &Object| (object.kind(), object.metadata().key());
    let places: FxHashMap<_, usize> = own.iter().map(id).zip(0..).collect();
    for dump in dumps.iter().filter(|dump| is_named(&dump.name)) {
        base.extend(dump.objects().cloned());
        let unmended = (dump.problems.iter())
            .filter(|(about, _)| about.is_none_or(|about| !places.contains_key(&about)));
        problems.extend(unmended.map(|(_, problem)| problem.clone()));
        for (kind, &(count, span)) in &dump.ignored {
            ignored.entry(kind.clone()).or_insert((0, span)).0 += count;
        }
    }
    let mut own: Vec<_> = own.into_iter().map(Some).collect();
    // Where the file has an object twice, the one replacement stands for both.
    base.retain_mut(|object| match places.get(&id(object)) {
        Some(&at) => own[at]
            .take()
            .map(|replacement| {
                problems.extend(not_rolled_out(object, &replacement));
                *object = replacement
            })
            .is_some(),
        None => true,
    });
    base.extend(own.into_iter().flatten());
    Some(base)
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

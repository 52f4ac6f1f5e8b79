//! What of a scenario travels in a link: what the result can depend on, and nothing else.
//!
//! A document that says no more than that keeps its text and its prose comments. Any other is
//! written anew. Text that is not understood is refused, since anything could be in it.

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::allowlist::Allowlist;
use super::left_out::{LeftOut, Omission};
use super::same_result::{have_same_result, load_with_stand_ins};
use super::typed_text::{Vocabulary, folded_value};
use crate::base::{Diagnostic, SourceFile, Span};
use crate::load::kinds::keep_own_words;
use crate::load::wrappers::{embedded_configs, printed_config};
use crate::load::{apply, dump, pasted};
use crate::yaml::{Value, append, documents, read, read_as_written, to_yaml};

#[derive(Debug, Default)]
pub struct Redacted {
    pub files: Vec<SourceFile>,
    left_out: LeftOut,
}

impl Redacted {
    /// Such as "1 Secret, 4 env values", unless nothing was left out.
    pub fn summary(&self) -> Option<String> {
        self.left_out.summary()
    }
}

/// Refuses text that is not understood, and a scenario whose result rests on what is left out.
pub fn redact(files: &[SourceFile]) -> Result<Redacted, Diagnostic> {
    let (mut allowlist, texts) = survey_all(files);
    let mut shared = Vec::new();
    for (index, (file, text)) in (0..).zip(files.iter().zip(texts)) {
        let text = redact_file(&text, index, &mut allowlist)
            .map_err(|error| not_understood(error, text == file.text))?;
        shared.push(SourceFile::new(shared_name(&file.name, files), text));
    }
    if allowlist.left_out.total() > 0 && !have_same_result(files, &shared) {
        return Err(Diagnostic::error(format!(
            "the result depends on something that a link leaves out ({})",
            allowlist.left_out.summary().unwrap_or_default()
        )));
    }
    Ok(Redacted {
        files: shared,
        left_out: allowlist.left_out,
    })
}

/// What a link may hold of each file, as documents with no comments.
pub(super) fn kept_documents(files: &[SourceFile]) -> Result<Vec<Vec<Json>>, Diagnostic> {
    let (mut allowlist, texts) = survey_all(files);
    let mut kept = Vec::new();
    for (index, (file, text)) in (0..).zip(files.iter().zip(texts)) {
        let mut results = Vec::new();
        let parsed = read_as_written(&text, index, &mut |mut document, implied_kind| {
            keep_own_words(&mut document, &text);
            results.push(allowlist.document(&document, implied_kind, &text));
        });
        let documents: Result<Vec<_>, _> = parsed.and(results.into_iter().collect());
        let documents = documents.map_err(|error| not_understood(error, text == file.text))?;
        kept.push(documents.into_iter().flatten().collect());
    }
    Ok(kept)
}

/// Positions hold only if no pasted lines were taken out.
pub(super) fn not_understood(error: Diagnostic, positions_hold: bool) -> Diagnostic {
    let message = format!(
        "schedlab cannot tell what is sensitive in text that it does not understand: {}",
        error.message
    );
    Diagnostic::error(message).at(error.span.filter(|_| positions_hold))
}

/// An allowlist that knows what each document needs of the others, and each file's text.
fn survey_all(files: &[SourceFile]) -> (Allowlist, Vec<String>) {
    let mut allowlist = Allowlist::default();
    if files.iter().any(|file| file.text.contains(apply::KIND))
        && let Some(what_if) = load_with_stand_ins(files).and_then(|it| it.what_if)
    {
        allowlist.applied = what_if.restarts;
    }
    let texts = files.iter().map(|file| survey(&file.text, &mut allowlist));
    let texts = texts.collect();
    (allowlist, texts)
}

/// The large files that `files` build on and do not include, which whoever opens a link needs too.
pub fn needed_files(files: &[SourceFile]) -> Vec<String> {
    let mut needed = IndexSet::new();
    for file in files {
        for name in dump::names_in(std::slice::from_ref(file)) {
            let has_the_name = |file: &SourceFile| dump::is_name_of(&name, &file.name);
            // A file that names itself only stands in for the large one.
            if has_the_name(file) || !files.iter().any(has_the_name) {
                needed.insert(name);
            }
        }
    }
    Vec::from_iter(needed)
}

/// A file's folders say something of its owner, and matter only if a `Dump` names them.
fn shared_name<'a>(path: &'a str, files: &[SourceFile]) -> &'a str {
    match files.iter().any(|file| dump::is_named_in(&file.text, path)) {
        true => path,
        false => dump::base_name(path),
    }
}

/// Notes what one document makes another need. Returns the text without Markdown, prompts or logs.
fn survey(text: &str, allowlist: &mut Allowlist) -> String {
    let mut survey_text = |text: &str| {
        let mut all_are_objects = true;
        let parsed = read_as_written(text, 0, &mut |document, implied_kind| {
            allowlist.expressions.collect_from(&document);
            match document.text_at("kind").or(implied_kind) {
                Some(kind) => allowlist.annotations.collect_from(kind, &document),
                None => all_are_objects &= matches!(printed_config(&document, text), Ok(Some(_))),
            }
        });
        parsed.is_ok() && all_are_objects
    };
    if survey_text(text) {
        return text.to_owned();
    }
    let (cleared, ignored_lines) = pasted::clear(text).compacted();
    survey_text(&cleared);
    allowlist.left_out.add(Omission::PastedLine, ignored_lines);
    cleared
}

fn redact_file(text: &str, file: u32, allowlist: &mut Allowlist) -> Result<String, Diagnostic> {
    let before = allowlist.left_out.total();
    let mut kept = String::new();
    for (range, document) in documents(text) {
        let offset = range.start;
        let safe = redact_document(document, allowlist).map_err(|error| {
            let span = error.span.map(|span| Span {
                file,
                start: span.start + offset as u32,
                end: span.end + offset as u32,
            });
            error.at(span)
        })?;
        append(&mut kept, &safe);
    }
    let is_whole = allowlist.left_out.total() == before;
    Ok(if is_whole { text.to_owned() } else { kept })
}

/// `text` is one YAML document, or a run of JSON ones.
fn redact_document(text: &str, allowlist: &mut Allowlist) -> Result<String, Diagnostic> {
    let before = allowlist.left_out.total();
    let (mut kept, mut error, mut vocabulary) = (Vec::new(), None, Vocabulary::default());
    read_as_written(text, 0, &mut |mut document, implied_kind| {
        keep_own_words(&mut document, text);
        match allowlist.document(&document, implied_kind, text) {
            Ok(documents) => kept.extend(documents),
            Err(refusal) => _ = error.get_or_insert(refusal),
        }
        if allowlist.left_out.total() == before {
            add_layout(&mut vocabulary, &document, implied_kind, text);
        }
    })?;
    error.map_or(Ok(()), Err)?;
    if let Some(value) = kept.iter().find_map(|json| folded_value(json, text)) {
        let first_word = value.split_whitespace().next().unwrap_or_default();
        let start = text.find(first_word).unwrap_or(0) as u32;
        let (file, end) = (0, start + first_word.len() as u32);
        let message = format!("the value {first_word:?} runs on to the next line");
        return Err(Diagnostic::error(message).at(Span { file, start, end }));
    }
    kept.iter().for_each(|json| vocabulary.add_kept(json));
    let left_out = &mut allowlist.left_out;
    if left_out.total() == before {
        if !vocabulary.covers_values_of(text) {
            left_out.add(Omission::StrayText, 1);
        } else if let (typed, comments) = vocabulary.without_data_comments(text)
            && (comments == 0 || read(&typed, 0, &mut |_, _| {}).is_ok())
        {
            left_out.add(Omission::Comment, comments);
            return Ok(typed);
        }
    }
    left_out.add(Omission::Comment, vocabulary.count_comments(text));
    Ok(written_anew(&kept))
}

/// Adds the words that only give a document its form: a List's kind, a wrapper's name and keys.
fn add_layout(vocabulary: &mut Vocabulary, document: &Value, list: Option<&str>, source: &str) {
    vocabulary.add_spellings(document, source);
    vocabulary.add(&format!("{}List", list.unwrap_or_default()));
    let has_a_config = || embedded_configs(document, source).is_ok_and(|it| !it.is_empty());
    if document.text_at("kind").is_some() && has_a_config() {
        for entry in document.entries() {
            vocabulary.add(&entry.key);
            vocabulary.add(entry.value.text().unwrap_or_default());
            for inner in entry.value.entries() {
                let name = inner.value.text().filter(|_| entry.key == "metadata");
                vocabulary.add(&inner.key);
                vocabulary.add(name.unwrap_or_default());
            }
        }
    }
}

pub(super) fn written_anew(documents: &[Json]) -> String {
    let texts: Vec<_> = documents.iter().map(to_yaml).collect();
    texts.join("---\n")
}

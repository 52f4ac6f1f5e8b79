//! Sets one top-level field of one of schedlab's own documents. It looks at that document alone, so
//! a control in the page still works while the scenario is refused.

use super::pasted;
use crate::base::{Edit, SourceFile, Span};
use crate::yaml::{Change, Editor, block, documents, kind};

/// An edit that gives the first document of this kind `key: value`, adding the document if there
/// is none. A `value` of several lines must be indented. If that document does not parse, the edit
/// changes nothing.
pub fn set(files: &[SourceFile], wanted: &str, key: &str, value: &str) -> Edit {
    let space = if value.starts_with('\n') { "" } else { " " };
    let field = format!("{key}:{space}{value}\n");
    change(
        files,
        (wanted, key),
        Change::Write(value.to_owned()),
        &field,
    )
}

/// As [`set`], but adds to the list that the field is.
pub(crate) fn append(
    files: &[SourceFile],
    wanted: &str,
    key: &str,
    items: &[serde_json::Value],
) -> Edit {
    let field = block(key, &items.into()).trim_matches('\n').to_owned() + "\n";
    change(files, (wanted, key), Change::Append(items.to_vec()), &field)
}

/// `field` is what a new document gets.
fn change(files: &[SourceFile], (wanted, key): (&str, &str), change: Change, field: &str) -> Edit {
    let Some(span) = span_of(files, wanted) else {
        let text = format!("apiVersion: schedlab/v1\nkind: {wanted}\n{field}");
        return Edit::AddDocuments { text };
    };
    let text = &files[span.file as usize].text;
    let edit = |text: &str, span| Editor::document(text, span)?.edit(&[key.to_owned()], &change);
    let without_pasted_lines = || {
        let cleared = [SourceFile::new("", pasted::clear(text).text)];
        let file = span.file;
        edit(
            &cleared[0].text,
            Span {
                file,
                ..span_of(&cleared, wanted)?
            },
        )
    };
    let nothing = || {
        removal(Span {
            end: span.start,
            ..span
        })
    };
    edit(text, span)
        .or_else(without_pasted_lines)
        .unwrap_or_else(nothing)
}

/// An edit that removes the first document of this kind.
pub fn remove(files: &[SourceFile], wanted: &str) -> Option<Edit> {
    span_of(files, wanted).map(removal)
}

/// Edits that remove every document of these kinds.
pub fn remove_all(files: &[SourceFile], kinds: &[&str]) -> Vec<Edit> {
    let spans = kinds.iter().flat_map(|wanted| spans_of(files, wanted));
    spans.map(removal).collect()
}

/// The first document of this kind, with its file and its offset there.
pub fn find<'a>(files: &'a [SourceFile], wanted: &str) -> Option<(u32, usize, &'a str)> {
    let span = span_of(files, wanted)?;
    let text = span.text_in(&files[span.file as usize].text);
    Some((span.file, span.start as usize, text))
}

fn span_of(files: &[SourceFile], wanted: &str) -> Option<Span> {
    spans_of(files, wanted).next()
}

fn spans_of(files: &[SourceFile], wanted: &str) -> impl Iterator<Item = Span> {
    let mentions = (0..)
        .zip(files)
        .filter(move |(_, file)| file.text.contains(wanted));
    mentions.flat_map(move |(index, file)| {
        let documents = documents(&file.text).into_iter();
        let of_kind = documents.filter(move |(_, text)| kind(text) == Some(wanted));
        of_kind.map(move |(range, _)| Span::new(index, range))
    })
}

fn removal(span: Span) -> Edit {
    let text = String::new();
    Edit::Replace { span, text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_replaced_or_added_in_the_style_of_its_document() {
        for (before, after) in [
            (
                "kind: Pod\n---\nkind: WhatIf # mine\n",
                "kind: Pod\n---\nkind: WhatIf # mine\ndrain: [x]\n",
            ),
            (
                "kind: WhatIf\ndrain:\n- a\n- b\n\n# why\nother: 1\n",
                "kind: WhatIf\ndrain: [x]\n\n# why\nother: 1\n",
            ),
            (
                "inner:\n  drain: a\nkind: WhatIf",
                "inner:\n  drain: a\nkind: WhatIf\ndrain: [x]",
            ),
            (
                "{kind: WhatIf, drain: [a, b], c: ','}",
                "{kind: WhatIf, drain: [x], c: ','}",
            ),
            (
                "--- {kind: WhatIf, c: {drain: 1}}",
                "--- {kind: WhatIf, drain: [x], c: {drain: 1}}",
            ),
            ("{kind: WhatIf}", "{kind: WhatIf, drain: [x]}"),
            (
                "kind: WhatIf\ndrain:\n# why\n- a # old\n",
                "kind: WhatIf\n# why\ndrain: [x] # old\n",
            ),
            (
                "```\nkind: WhatIf\n```",
                "```\nkind: WhatIf\ndrain: [x]\n```",
            ),
            ("kind: WhatIf\na: [", "kind: WhatIf\na: ["),
        ] {
            let Edit::Replace { span, text } =
                set(&[SourceFile::new("", before)], "WhatIf", "drain", "[x]")
            else {
                panic!("{before}")
            };
            assert_eq!(
                [
                    &before[..span.start as usize],
                    &text,
                    &before[span.end as usize..]
                ]
                .concat(),
                after
            );
        }
    }
}

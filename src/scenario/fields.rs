//! Sets one top-level field of one of schedlab's own documents. It works on text, so comments
//! survive, and so that a control in the page still works while the scenario is refused.

use std::ops::Range;

use super::panes::{documents, kind};
use crate::base::{Edit, SourceFile, Span};

/// An edit that gives the first document of this kind `key: value`, adding the document if there
/// is none. A `value` of several lines must be indented.
pub fn set(files: &[SourceFile], wanted: &str, key: &str, value: &str) -> Edit {
    let Some((file, start, document)) = find(files, wanted) else {
        return Edit::AddDocuments {
            text: format!(
                "apiVersion: schedlab/v1\nkind: {wanted}\n{}\n",
                entry(key, value)
            ),
        };
    };
    let (range, text) = match flow_start(document) {
        Some(open) => set_in_flow(document, open, key, value),
        None => set_in_block(document, key, value),
    };
    Edit::Replace {
        span: Span {
            file,
            start: (start + range.start) as u32,
            end: (start + range.end) as u32,
        },
        text,
    }
}

/// An edit that removes the first document of this kind.
pub fn remove(files: &[SourceFile], wanted: &str) -> Option<Edit> {
    let (file, start, document) = find(files, wanted)?;
    Some(Edit::Replace {
        span: Span {
            file,
            start: start as u32,
            end: (start + document.len()) as u32,
        },
        text: String::new(),
    })
}

/// The first document of this kind, with its file and its offset there.
pub fn find<'a>(files: &'a [SourceFile], wanted: &str) -> Option<(u32, usize, &'a str)> {
    (0..)
        .zip(files)
        .filter(|(_, file)| file.text.contains(wanted))
        .find_map(|(index, file)| {
            let document = documents(&file.text)
                .into_iter()
                .find(|document| kind(document) == Some(wanted))?;
            Some((
                index,
                document.as_ptr() as usize - file.text.as_ptr() as usize,
                document,
            ))
        })
}

fn entry(key: &str, value: &str) -> String {
    format!(
        "{key}:{}{value}",
        if value.starts_with('\n') { "" } else { " " }
    )
}

fn lines(document: &str) -> impl Iterator<Item = (usize, &str)> {
    document
        .split_inclusive('\n')
        .map(move |line| (line.as_ptr() as usize - document.as_ptr() as usize, line))
}

/// Where the opening brace is, if the document is written as `{…}`.
fn flow_start(document: &str) -> Option<usize> {
    let content = |(start, line): (usize, &str)| {
        let rest = line.trim_start_matches("---").trim_start();
        (!rest.is_empty() && !rest.starts_with('#'))
            .then(|| (start + line.len() - rest.len(), rest.starts_with('{')))
    };
    lines(document)
        .find_map(content)
        .and_then(|(start, is_flow)| is_flow.then_some(start))
}

fn set_in_block(document: &str, key: &str, value: &str) -> (Range<usize>, String) {
    let starts_with = |line: &str, key: &str| {
        line.trim_start()
            .strip_prefix(key)
            .is_some_and(|rest| rest.starts_with(':'))
    };
    let depth = |line: &str| line.len() - line.trim_start().len();
    let (kind_start, kind_line) = lines(document)
        .filter(|(_, line)| starts_with(line, "kind"))
        .min_by_key(|(_, line)| depth(line))
        .unwrap_or_default();
    let indent = &kind_line[..depth(kind_line)];
    let text = format!(
        "{indent}{}",
        entry(key, value).replace('\n', &format!("\n{indent}"))
    );
    let mut rest = lines(document)
        .skip_while(|(_, line)| !(depth(line) == indent.len() && starts_with(line, key)));
    let Some((start, first)) = rest.next() else {
        let end = kind_start + kind_line.trim_end().len();
        return (end..end, format!("\n{text}"));
    };
    let belongs = |line: &str| {
        line.trim().is_empty() || depth(line) > indent.len() || line.trim_start().starts_with("- ")
    };
    let (last_start, last) = rest
        .take_while(|(_, line)| belongs(line))
        .filter(|(_, line)| !line.trim().is_empty())
        .last()
        .unwrap_or((start, first));
    (start..last_start + last.trim_end().len(), text)
}

fn set_in_flow(document: &str, open: usize, key: &str, value: &str) -> (Range<usize>, String) {
    let value = if value.starts_with('\n') {
        serde_json::Value::from(value).to_string()
    } else {
        value.to_owned()
    };
    let text = format!("\"{key}\": {value}");
    let (mut depth, mut quote, mut start) = (0, None, open + 1);
    for (at, c) in document.char_indices().skip_while(|&(at, _)| at < open) {
        match (c, quote) {
            (_, Some(closing)) => {
                quote = quote.filter(|_| c != closing || document[..at].ends_with('\\'))
            }
            ('"' | '\'', _) => quote = Some(c),
            ('{' | '[', _) => depth += 1,
            (',' | '}', _) if depth == 1 => {
                let field = document[start.min(at)..at].trim_start();
                if field
                    .split(':')
                    .next()
                    .is_some_and(|name| name.trim().trim_matches(['"', '\'']) == key)
                {
                    return (at - field.len()..at, text);
                }
                start = at + 1;
            }
            ('}' | ']', _) => depth -= 1,
            _ => {}
        }
    }
    (open + 1..open + 1, format!("{text}, "))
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
                "{kind: WhatIf, \"drain\": [x], c: ','}",
            ),
            (
                "--- {kind: WhatIf, c: {drain: 1}}",
                "--- {\"drain\": [x], kind: WhatIf, c: {drain: 1}}",
            ),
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

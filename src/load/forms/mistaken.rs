//! Text that is refused, and for which a YAML error would name no cause.

use super::as_copied::is_diff;
use super::parts::{Part, parts_of};
use crate::base::{Diagnostic, Edit, SourceFile, Span, line_column};
use crate::load::fragments::RENDER_THE_CHART;

/// An error that says more than `refusal` does.
pub(in crate::load) fn explain_refusal(
    files: &[SourceFile],
    refusal: &Diagnostic,
) -> Option<Diagnostic> {
    let at = refusal.span?;
    let file = files.get(at.file as usize)?;
    let has_a_form = super::read(std::slice::from_ref(file)).is_some();
    match has_a_form {
        true => unread_form(files, refusal),
        false => cause_in(&file.text, at),
    }
}

fn unread_form(files: &[SourceFile], refusal: &Diagnostic) -> Option<Diagnostic> {
    let reading = super::read(files)?;
    let changed = (0..)
        .zip(files.iter().zip(reading.files))
        .filter(|(_, (a, b))| a.text != b.text);
    let mut edits = Vec::from_iter(changed.map(|(file, (old, new))| Edit::Replace {
        span: Span::new(file, 0..old.text.len()),
        text: new.text,
    }));
    let mut error = match reading.documents {
        text if text.is_empty() => refusal.clone(),
        text => {
            edits.push(Edit::AddDocuments { text });
            Diagnostic::error("this is not plain YAML, but schedlab can make it so")
        }
    };
    error
        .hints
        .push("schedlab read prints it as plain YAML".to_owned());
    Some(error.at(refusal.span).fix("Read it", edits))
}

fn cause_in(text: &str, at: Span) -> Option<Diagnostic> {
    let first_line = |is_it: &dyn Fn(&str) -> bool| {
        let mut start = 0;
        text.split_inclusive('\n').find_map(|whole| {
            let (line, from) = (whole.trim_end(), start);
            start += whole.len();
            is_it(line).then(|| Span::new(at.file, from..from + line.len()))
        })
    };
    let is_action = |line: &str| {
        let actions = line
            .split("{{")
            .skip(1)
            .map(|it| it.trim_start_matches(['-', ' ']));
        let starts = [
            ".Values", ".Release", ".Chart", "include ", "toYaml ", "if ", "range ",
        ];
        actions
            .into_iter()
            .any(|action| starts.iter().any(|it| action.starts_with(it)))
    };
    let line_of = |offset: u32| line_column(text, offset).0;
    let (span, message, hint) = if let Some(span) = first_line(&|it| it.starts_with("<<<<<<< ")) {
        let hint = "keep one side, and delete the lines with <<<<<<<, ======= and >>>>>>>";
        (span, "this file has a merge conflict", hint)
    } else if let Some(span) = first_line(&|it| it.starts_with("@@ ")).filter(|_| is_diff(text)) {
        (
            span,
            "this diff shows only a part of its file",
            "paste the whole file",
        )
    } else if let Some(span) = first_line(&is_action)
        // A rendered chart may hold another program's templates, in strings that are not refused.
        .filter(|it| line_of(it.start).abs_diff(line_of(at.start)) <= 1)
    {
        (
            span,
            "this is a Helm template that has not been rendered",
            RENDER_THE_CHART,
        )
    } else if parts_of(text)
        .iter()
        .any(|it| matches!(it, Part::Described(_)))
    {
        let span = first_line(&|it| it.trim_start().starts_with("Name:"))?;
        let hint = "for any other kind, paste: kubectl get KIND NAME -o yaml";
        (
            span,
            "of kubectl describe, only nodes and pods are read",
            hint,
        )
    } else {
        let is_head = |line: &str| {
            let starts = ["NAME ", "NAMESPACE ", "LAST SEEN "];
            starts.iter().any(|it| line.starts_with(it)) && !line.contains(char::is_lowercase)
        };
        let hint = "paste: kubectl describe nodes, and kubectl describe pod for the Pending one";
        (
            first_line(&is_head)?,
            "this table has nothing that scheduling reads",
            hint,
        )
    };
    Some(Diagnostic::error(message).at(span).hint(hint))
}

//! Turns a paste that is no YAML into objects, each in its own editor.

use crate::base::SourceFile;
use crate::load::forms;
use crate::load::panes::{self, Pane};
use crate::ui::protocol::{Paste, Rewritten};
use crate::yaml::{append, kind};

/// Anywhere else it may be a part of some string, so it is read only if the YAML is refused.
pub fn starts_a_line(editors: &[SourceFile], paste: Paste) -> bool {
    let text = &editors[paste.span.file as usize].text;
    (text.get(..paste.span.start as usize)).is_some_and(|it| it.is_empty() || it.ends_with('\n'))
}

/// The paste is read apart from the text around it, which it may have cut in two.
pub fn read(editors: &[SourceFile], paste: Paste) -> Option<Rewritten> {
    let (pane, range) = (paste.span.file as usize, paste.span.range());
    let pasted = SourceFile::new("", editors[pane].text.get(range.clone())?);
    let alone = forms::read(std::slice::from_ref(&pasted))?;
    let mut files = editors.to_vec();
    if alone.documents.is_empty() {
        let (text, is_whole) = (&alone.files[0].text, kind(&alone.files[0].text).is_some());
        let text = if is_whole || pasted.text.ends_with('\n') {
            text
        } else {
            text.trim_end()
        };
        files[pane].text.replace_range(range, text);
        return Some(Rewritten {
            files,
            summary: alone.summary,
        });
    }
    files[pane].text.replace_range(range, "");
    if paste.is_into_an_example {
        files.iter_mut().for_each(|it| it.text.clear());
    }
    read_into(files, vec![pasted])
}

/// `texts` join the work in the `editors`, and add to the objects that were read before.
pub fn read_into(editors: Vec<SourceFile>, texts: Vec<SourceFile>) -> Option<Rewritten> {
    let reading = forms::read(&[editors, texts].concat())?;
    let mut files = reading.files;
    let mut added = files.split_off(Pane::ALL.len());
    added.push(SourceFile::new("", reading.documents));
    for (editor, added) in files.iter_mut().zip(panes::split(&added)) {
        if editor.text.trim().is_empty() && !added.text.is_empty() {
            editor.text.clear();
        }
        append(&mut editor.text, &added.text);
    }
    Some(Rewritten {
        files,
        summary: reading.summary,
    })
}

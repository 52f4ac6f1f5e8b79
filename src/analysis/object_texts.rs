//! The text of the objects that a fix may change. A dump is never edited, so a fix to one of its
//! objects adds an edited copy, which takes that object's place.

use std::cell::OnceCell;

use super::input::Input;
use crate::base::{Edit, SourceFile, Span};
use crate::yaml::{Editor, apply};

const MAX_COPIES: usize = 32;

pub struct ObjectTexts<'a> {
    input: &'a Input,
    /// Each with the span that it was found by. In edits they count as the files after the input's.
    copies: [OnceCell<(Span, String)>; MAX_COPIES],
}

impl<'a> ObjectTexts<'a> {
    pub fn new(input: &'a Input) -> Self {
        let copies = Default::default();
        Self { input, copies }
    }

    /// The object whose `metadata.name` is at `span`.
    pub fn object(&self, span: Span) -> Option<Editor<'_>> {
        let Input { files, loader, .. } = self.input;
        let Some(dump) = loader.dumps.iter().find(|dump| dump.file == span.file) else {
            return Editor::object(files, span);
        };
        let is_usable = |copy: &OnceCell<(Span, _)>| copy.get().is_none_or(|it| it.0 == span);
        let slot = self.copies.iter().position(is_usable)?;
        let text = dump.open(span)?.2;
        let (_, text) = self.copies[slot].get_or_init(|| (span, text));
        Editor::document(text, Span::new((files.len() + slot) as u32, 0..text.len()))
    }

    /// The edits, with those to copies turned into the edited copies.
    pub fn settle(&self, edits: Vec<Edit>) -> Option<Vec<Edit>> {
        let first_copy = self.input.files.len();
        let (of_copies, mut edits): (Vec<_>, Vec<_>) = edits.into_iter().partition(
            |edit| matches!(edit, Edit::Replace { span, .. } if span.file as usize >= first_copy),
        );
        let mut before = vec![SourceFile::default(); first_copy];
        let copies = self.copies.iter().filter_map(OnceCell::get);
        before.extend(copies.map(|(_, text)| SourceFile::new("", text)));
        for (after, before) in apply(&before, &of_copies)?.into_iter().zip(&before) {
            if after != *before {
                edits.push(Edit::AddDocuments { text: after.text });
            }
        }
        Some(edits)
    }
}

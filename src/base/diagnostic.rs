//! Problems found in the input, with where they are and what to do about them.

use serde::{Deserialize, Serialize};

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The run goes ahead, but its answer may not be what the author meant.
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Upstream's own words, where it has any.
    pub message: String,
    pub span: Option<Span>,
    pub hints: Vec<String>,
    pub fix: Option<Fix>,
}

/// A change to the input that can be applied with one click.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub label: String,
    /// Replacements do not overlap, and their spans refer to the text before any is applied.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Replace {
        span: Span,
        text: String,
    },
    /// YAML documents to add to the scenario, without a leading `---`.
    AddDocuments {
        text: String,
    },
}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Self {
        Self {
            severity,
            message,
            span: None,
            hints: Vec::new(),
            fix: None,
        }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message.into())
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message.into())
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self::new(Severity::Note, message.into())
    }

    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = span.into();
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn fix(mut self, label: impl Into<String>, edits: Vec<Edit>) -> Self {
        self.fix = Some(Fix {
            label: label.into(),
            edits,
        });
        self
    }

    /// Offers `word` in place of the underlined text.
    pub(crate) fn correct_to(mut self, word: &str) -> Self {
        let hint = format!("did you mean {word}?");
        if !self.hints.contains(&hint) {
            self.hints.push(hint);
        }
        let Some(span) = self.span else { return self };
        let text = word.to_owned();
        self.fix(
            format!("Change to {word}"),
            vec![Edit::Replace { span, text }],
        )
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

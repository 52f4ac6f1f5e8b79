//! A plugin's or an extender stub's expression, with its place in the file.

use cel::common::ast::Expr;

use super::check::{CompileError, Scope, locate, parse_and_check};
use super::invariants::{Split, split};
use super::program::Program;
use super::tree::{free_names, string_literal, walk};
use super::{Dialect, objects};
use crate::base::{Diagnostic, Edit, Span};
use crate::yaml::{Data, Embedded, Value};

const MAX_LENGTH: usize = 4096;

#[derive(Debug)]
pub struct Expression {
    pub(super) program: Program,
    pub(super) split: Option<Split>,
    /// The variables that it reads.
    pub(super) variables: Vec<&'static str>,
    /// Each field name and string in it, and where, for placing a missing key.
    pub(super) keys: Vec<(String, Span)>,
    pub span: Span,
    pub text: String,
}

impl Expression {
    /// `source` is the text of the file that `value` is in.
    pub fn compile(
        value: &Value,
        source: &str,
        variables: &[&'static str],
    ) -> Result<Self, Diagnostic> {
        let text = text_of(value)?;
        let embedded = Embedded::new(&text, value.span, source);
        let span = embedded.span(0, text.trim_end().len());
        if text.len() > MAX_LENGTH {
            let message = format!("an expression may have at most {MAX_LENGTH} bytes");
            return Err(Diagnostic::error(message).at(span));
        }
        let scope = Scope {
            dialect: Dialect::Plugin,
            variables,
            fields_of: objects::fields_of,
        };
        let mut tree = parse_and_check(&text, &scope).map_err(|it| diagnostic(it, &embedded))?;
        let mut keys = Vec::new();
        walk(&mut tree, &mut |node, _| {
            let key = match &node.expr {
                Expr::Select(select) => Some(select.field.as_str()),
                _ => string_literal(node),
            };
            keys.extend(key.map(|key| {
                let range = locate(key, &text);
                (key.to_owned(), embedded.span(range.start, range.end))
            }));
            true
        });
        let (read, mut variables) = (free_names(&mut tree), variables.to_vec());
        variables.retain(|variable| read.iter().any(|name| name == variable));
        Ok(Self {
            split: split(tree.clone(), &variables),
            program: Program::new(tree, Dialect::Plugin),
            variables,
            keys,
            span,
            text,
        })
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.variables.contains(&variable)
    }

    /// Whether it names this field anywhere.
    pub fn mentions(&self, field: &str) -> bool {
        self.keys.iter().any(|(key, _)| key == field)
    }
}

fn text_of(value: &Value) -> Result<String, Diagnostic> {
    match &value.data {
        Data::Text(text) => Ok(text.to_string()),
        Data::Bool(_) | Data::Int(_) | Data::Float(_) => Ok(value.to_json().to_string()),
        _ => {
            let message = format!("expected a CEL expression, found {}", value.type_name());
            let hint = "put it in quotes, or after `|`, if it starts with [ or {, or has a colon";
            Err(Diagnostic::error(message).at(value.span).hint(hint))
        }
    }
}

fn diagnostic(error: CompileError, embedded: &Embedded) -> Diagnostic {
    let span = embedded.span(error.range.start, error.range.end);
    let mut diagnostic = Diagnostic::error(error.message).at(span);
    diagnostic.hints.extend(error.hint);
    match error.replacement {
        Some(text) => diagnostic.fix(
            format!("Change to {text}"),
            vec![Edit::Replace { span, text }],
        ),
        None => diagnostic,
    }
}

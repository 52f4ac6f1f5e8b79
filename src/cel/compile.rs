//! From the text of an expression to a checked and metered program.

use cel::common::ast::{Expr, IdedExpr};
use cel::parser::PrattParser;

use super::meter::{children, instrument, size};
use super::{functions, objects};
use crate::base::{Diagnostic, Edit, Span, nearest};
use crate::yaml::{Data, Embedded, Value};

const MAX_LENGTH: usize = 4096;
/// Evaluation recurses, and the browser's stack is small.
const MAX_DEPTH: usize = 64;
const TYPE_NAMES: [&str; 11] = [
    "int",
    "uint",
    "double",
    "bool",
    "string",
    "bytes",
    "list",
    "map",
    "null_type",
    "type",
    "optional",
];

#[derive(Debug)]
pub struct Expression {
    pub(super) program: IdedExpr,
    pub(super) base_cost: u64,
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
        let text = match &value.data {
            Data::Text(text) => text.to_string(),
            Data::Bool(_) | Data::Int(_) | Data::Float(_) => value.to_json().to_string(),
            _ => {
                let error = Diagnostic::error(format!(
                    "expected a CEL expression, found {}",
                    value.type_name()
                ))
                .at(value.span);
                return Err(error.hint(
                    "put it in quotes, or after `|`, if it starts with [ or {, or has a colon",
                ));
            }
        };
        let embedded = Embedded::new(&text, value.span, source);
        let span = embedded.span(0, text.trim_end().len());
        if text.len() > MAX_LENGTH {
            return Err(Diagnostic::error(format!(
                "an expression may have at most {MAX_LENGTH} bytes"
            ))
            .at(span));
        }
        let mut program = parse(&text, &embedded)?;
        let mut checker = Checker {
            text: &text,
            embedded: &embedded,
            variables,
            used: Vec::new(),
            keys: Vec::new(),
            bound: Vec::new(),
        };
        checker.check(&mut program, 0)?;
        let (variables, keys, base_cost) = (checker.used, checker.keys, size(&mut program));
        instrument(&mut program, false);
        Ok(Self {
            program,
            base_cost,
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

fn parse(text: &str, embedded: &Embedded) -> Result<IdedExpr, Diagnostic> {
    let parser = PrattParser::new()
        .enable_optional_syntax(true)
        .max_recursion_depth(MAX_DEPTH as u16 / 2);
    parser.parse(text).map_err(|errors| {
        let (message, (line, column)) = errors
            .errors
            .first()
            .map_or(("", (1, 1)), |error| (&error.msg, error.pos));
        let line_start: usize = text
            .split_inclusive('\n')
            .take((line.max(1) - 1) as usize)
            .map(str::len)
            .sum();
        let last = text.trim_end().len().saturating_sub(1);
        let start = text.floor_char_boundary((line_start + (column.max(1) - 1) as usize).min(last));
        Diagnostic::error(format!("invalid expression: {message}"))
            .at(embedded.span(start, text.ceil_char_boundary(start + 1)))
    })
}

struct Checker<'a> {
    text: &'a str,
    embedded: &'a Embedded<'a>,

    variables: &'a [&'static str],
    used: Vec<&'static str>,
    keys: Vec<(String, Span)>,
    /// The loop variables in scope.
    bound: Vec<String>,
}

impl Checker<'_> {
    /// The parser keeps no positions, so this finds where `word` first stands as a whole word.
    fn locate(&self, word: &str) -> Span {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let is_whole = |&start: &usize| {
            !self.text[..start].ends_with(in_word)
                && !self.text[start + word.len()..].starts_with(in_word)
        };
        let start = self
            .text
            .match_indices(word)
            .map(|(start, _)| start)
            .find(is_whole);
        start.map_or(self.embedded.span(0, self.text.len()), |start| {
            self.embedded.span(start, start + word.len())
        })
    }

    fn unknown<'k>(
        &self,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Diagnostic {
        let span = self.locate(name);
        let error = Diagnostic::error(format!("unknown {what} {name:?}")).at(span);
        match nearest(name, known.clone()) {
            Some(likely) => error.hint(format!("did you mean {likely}?")).fix(
                format!("Change to {likely}"),
                vec![Edit::Replace {
                    span,
                    text: likely.to_owned(),
                }],
            ),
            None => error.hint(format!(
                "here there are: {}",
                known.collect::<Vec<_>>().join(", ")
            )),
        }
    }

    fn check(&mut self, expr: &mut IdedExpr, depth: usize) -> Result<(), Diagnostic> {
        let scope = self.bound.len();
        if depth > MAX_DEPTH {
            return Err(Diagnostic::error(format!(
                "an expression may nest at most {MAX_DEPTH} operators"
            ))
            .at(self.embedded.span(0, self.text.len())));
        }
        match &mut expr.expr {
            Expr::Ident(name)
                if self.bound.contains(name) || TYPE_NAMES.contains(&name.as_str()) => {}
            Expr::Ident(name) => match self.variables.iter().find(|variable| *variable == name) {
                Some(variable) if !self.used.contains(variable) => self.used.push(variable),
                Some(_) => {}
                None => return Err(self.unknown("variable", name, self.variables.iter().copied())),
            },
            Expr::Call(call)
                if call.func_name.starts_with(char::is_alphabetic)
                    && functions::names().all(|name| name != call.func_name) =>
            {
                return Err(self.unknown(
                    "function",
                    &call.func_name,
                    functions::names().collect::<Vec<_>>().into_iter(),
                ));
            }
            Expr::Select(select) => {
                self.keys
                    .push((select.field.clone(), self.locate(&select.field)));
                if let Some(fields) = self
                    .fields_under(&select.operand)
                    .filter(|fields| !fields.contains(&select.field))
                {
                    return Err(self.unknown(
                        "field",
                        &select.field,
                        fields.iter().map(String::as_str),
                    ));
                }
            }
            Expr::Literal(cel::common::ast::LiteralValue::String(text)) => self
                .keys
                .push((text.inner().to_owned(), self.locate(text.inner()))),
            Expr::Comprehension(fold) => {
                self.check(&mut fold.iter_range, depth + 1)?;
                self.bound.extend(
                    [fold.iter_var.clone(), fold.accu_var.clone()]
                        .into_iter()
                        .chain(fold.iter_var2.clone()),
                );
            }
            Expr::Struct(_) | Expr::Unspecified => {
                return Err(Diagnostic::error(
                    "there are no message types here; write a map as {\"key\": value}",
                )
                .at(self.locate("{")));
            }
            _ => {}
        }
        let checked = usize::from(matches!(expr.expr, Expr::Comprehension(_)));
        children(&mut expr.expr)
            .into_iter()
            .skip(checked)
            .try_for_each(|child| self.check(child, depth + 1))?;
        self.bound.truncate(scope);
        Ok(())
    }

    fn fields_under(&self, mut operand: &IdedExpr) -> Option<Vec<String>> {
        let mut path = Vec::new();
        while let Expr::Select(select) = &operand.expr {
            path.insert(0, select.field.as_str());
            operand = &select.operand;
        }
        let Expr::Ident(root) = &operand.expr else {
            return None;
        };
        objects::fields_of(root, &path)
            .filter(|_| !self.bound.contains(root) && self.variables.contains(&root.as_str()))
    }
}

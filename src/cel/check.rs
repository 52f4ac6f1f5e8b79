//! From the text of an expression to a tree whose names all exist.

use std::ops::Range;

use cel::common::ast::{CallExpr, Expr, IdedExpr};
use cel::parser::PrattParser;

use super::tree::{is_deeper_than, is_named, operands, path, string_literal, walk};
use super::{Dialect, library, macros};
use crate::base::nearest;

/// Evaluation recurses, and the browser's stack is small.
const MAX_DEPTH: usize = 64;
const TYPE_NAMES: &str = "int uint double bool string bytes list map null_type type optional";
const NAMESPACES: [&str; 7] = [
    "cel", "optional", "sets", "lists", "strings", "ip", "format",
];

/// Why an expression cannot be compiled.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CompileError {
    pub message: String,
    /// In bytes of the expression's text.
    pub range: Range<usize>,
    pub hint: Option<String>,
    /// What was probably meant in place of `range`.
    pub replacement: Option<String>,
    /// Kubernetes may well accept it, but schedlab cannot run it.
    pub is_unsupported: bool,
}

impl CompileError {
    pub(super) fn new(message: String, range: Range<usize>) -> Self {
        Self {
            message,
            range,
            hint: None,
            replacement: None,
            is_unsupported: false,
        }
    }

    pub(super) fn hint(self, hint: impl Into<String>) -> Self {
        let hint = Some(hint.into());
        Self { hint, ..self }
    }

    fn unsupported(mut self) -> Self {
        self.is_unsupported = true;
        self
    }
}

/// What an expression may name.
pub(super) struct Scope<'a> {
    pub dialect: Dialect,
    pub variables: &'a [&'static str],
    /// The fields under a variable and its keys, where they are fixed.
    pub fields_of: fn(&str, &[&str]) -> Option<Vec<String>>,
}

/// The tree has its macros expanded.
pub(super) fn parse_and_check(text: &str, scope: &Scope) -> Result<IdedExpr, CompileError> {
    let limit_depth = |tree: &mut IdedExpr| {
        if is_deeper_than(tree, MAX_DEPTH) {
            let message = format!("an expression may nest at most {MAX_DEPTH} operators");
            return Err(CompileError::new(message, 0..text.len()).unsupported());
        }
        Ok(())
    };
    let mut tree = parse(text)?;
    limit_depth(&mut tree)?;
    macros::expand(&mut tree, &mut 0);
    limit_depth(&mut tree)?;
    let mut result = Ok(());
    walk(&mut tree, &mut |node, bound| {
        if result.is_ok() {
            result = check_node(node, bound, text, scope);
        }
        result.is_ok()
    });
    result.map(|()| tree)
}

fn parse(text: &str) -> Result<IdedExpr, CompileError> {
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
        let range = start..text.ceil_char_boundary(start + 1);
        CompileError::new(format!("invalid expression: {message}"), range)
    })
}

/// The parser keeps no positions, so this finds where `word` first stands as a whole word.
pub(super) fn locate(word: &str, text: &str) -> Range<usize> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_whole = |range: &Range<usize>| {
        !text[..range.start].ends_with(in_word) && !text[range.end..].starts_with(in_word)
    };
    let mut places = (text.match_indices(word)).map(|(start, _)| start..start + word.len());
    places.find(is_whole).unwrap_or(0..text.len())
}

fn unknown(what: &str, name: &str, known: &[&str], text: &str) -> CompileError {
    let mut error = CompileError::new(format!("unknown {what} {name:?}"), locate(name, text));
    error.replacement = nearest(name, known.iter().copied()).map(str::to_owned);
    let hint = match &error.replacement {
        Some(likely) => format!("did you mean {likely}?"),
        None => format!("here there are: {}", known.join(", ")),
    };
    error.hint(hint)
}

fn check_node(
    node: &mut IdedExpr,
    bound: &[String],
    text: &str,
    scope: &Scope,
) -> Result<(), CompileError> {
    let is_bound = |name: &str| bound.iter().any(|it| it == name);
    let is_variable = |name: &str| scope.variables.contains(&name) && !is_bound(name);
    match &mut node.expr {
        Expr::Ident(name) if is_bound(name) || is_variable(name) => Ok(()),
        Expr::Ident(name) if TYPE_NAMES.split(' ').any(|it| it == name) => Ok(()),
        Expr::Ident(name) => Err(unknown("variable", name, scope.variables, text)),
        Expr::Call(call) if is_named(call) => {
            if let Some(Expr::Ident(name)) = call.target.as_ref().map(|it| &it.expr)
                && NAMESPACES.contains(&name.as_str())
                && !is_bound(name)
            {
                (call.func_name, call.target) = (format!("{name}.{}", call.func_name), None);
            }
            check_call(call, text, scope.dialect)
        }
        Expr::Select(select) => {
            let keys = path(&select.operand).filter(|keys| is_variable(keys[0]));
            match keys.and_then(|keys| (scope.fields_of)(keys[0], &keys[1..])) {
                Some(fields) if !fields.contains(&select.field) => {
                    let fields = Vec::from_iter(fields.iter().map(String::as_str));
                    Err(unknown("field", &select.field, &fields, text))
                }
                _ => Ok(()),
            }
        }
        Expr::Struct(_) | Expr::Unspecified => Err(CompileError::new(
            "there are no message types here; write a map as {\"key\": value}".to_owned(),
            locate("{", text),
        )),
        _ => Ok(()),
    }
}

fn check_call(call: &mut CallExpr, text: &str, dialect: Dialect) -> Result<(), CompileError> {
    let name = call.func_name.clone();
    let here = |message| CompileError::new(message, locate(&name, text));
    if let Some(library) = library::lacking(&name) {
        let message = format!("schedlab does not have Kubernetes' {library}, such as {name}()");
        return Err(here(message).unsupported());
    }
    if macros::names().any(|it| it == name) {
        let hint = "its variables come first, as in list.all(x, x > 0) or cel.bind(x, 1, x + x)";
        return Err(here(format!("wrong arguments for the macro {name}")).hint(hint));
    }
    let mut known = library::names(dialect);
    if !known.contains(&name.as_str()) {
        known.extend(macros::names());
        known.dedup();
        return Err(unknown("function", &name, &known, text));
    }
    let pattern = operands(call).nth(1).and_then(|it| string_literal(it));
    match pattern.filter(|_| library::regex::takes_pattern(&name)) {
        Some(pattern) => library::regex::validate(pattern).map_err(|why| CompileError {
            is_unsupported: library::regex::needs_more_than_we_have(pattern),
            ..CompileError::new(why, locate(pattern, text))
        }),
        None => Ok(()),
    }
}

//! The functions of cel-go's string extension whose work can outgrow their arguments. The crate
//! has the others.

use super::*;
use crate::cel::meter::spend_on_product;

pub(super) const FUNCTIONS: &[Overload] = &[
    method("replace", 2..=3, replace),
    method("join", 0..=1, join),
    method("indexOf", 1..=2, index_of),
    method("lastIndexOf", 1..=2, last_index_of),
];

fn replace<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let (text, old, new) = (text_at(&args, 0)?, text_at(&args, 1)?, text_at(&args, 2)?);
    let count = text.matches(old).take(limit_at(&args, 3)?).count();
    spend_on_product(count, new.len())?;
    string(text.replacen(old, new, count))
}

fn join<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let separator = args.get(1).map_or(Ok(""), |_| text_at(&args, 1))?;
    let parts = (list_at(&args, 0)?.iter()).map(|it| Ok(cast::<CelString>(it.as_ref())?.inner()));
    let parts = parts.collect::<Fallible<Vec<_>>>()?;
    spend_on_product(parts.len(), separator.len())?;
    string(parts.join(separator))
}

/// The byte at which the search starts. The argument counts code points.
fn start_of_search(args: &Args, function: &str) -> Fallible<Option<usize>> {
    let (text, Some(offset)) = (text_at(args, 0)?, int_at(args, 2)?) else {
        return Ok(None);
    };
    let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let start = usize::try_from(offset).ok().and_then(|it| starts.nth(it));
    let error =
        || ExecutionError::function_error(function, format!("index out of range: {offset}"));
    start.map(Some).ok_or_else(error)
}

fn position<'b, 'v>(text: &str, byte: Option<usize>) -> Outcome<'b, 'v> {
    int(byte.map_or(-1, |byte| text[..byte].chars().count() as i64))
}

fn index_of<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let (text, sought) = (text_at(&args, 0)?, text_at(&args, 1)?);
    let start = start_of_search(&args, "indexOf")?.unwrap_or(0);
    position(text, text[start..].find(sought).map(|at| start + at))
}

fn last_index_of<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let (text, sought) = (text_at(&args, 0)?, text_at(&args, 1)?);
    let start = start_of_search(&args, "lastIndexOf")?.unwrap_or(text.len());
    let end = text.floor_char_boundary(start + sought.len());
    position(text, text[..end].rfind(sought))
}

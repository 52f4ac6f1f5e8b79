//! `matches`, and Kubernetes' `find` and `findAll`. regex-lite keeps the download small. It has
//! RE2's syntax without the Unicode classes.

use std::cell::RefCell;
use std::rc::Rc;

use regex_lite::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::*;
use crate::cel::meter::{spend, spend_on_product};
use crate::cel::objects::text;

const MAX_REMEMBERED: usize = 64;
const MAX_STATES: usize = 20_000;

pub(super) const FUNCTIONS: &[Overload] = &[
    global("matches", 2..=2, matches),
    method("matches", 1..=1, matches),
    method("find", 1..=1, |args| {
        let found = paid_for(&args)?.regex.find(text_at(&args, 0)?);
        string(found.map_or("", |it| it.as_str()).to_owned())
    }),
    method("findAll", 1..=2, find_all),
];

struct Pattern {
    regex: Regex,
    /// At most. A search may visit each of them at each byte.
    states: usize,
}

thread_local! {
    static COMPILED: RefCell<FxHashMap<String, Rc<Pattern>>> = RefCell::default();
}

pub fn takes_pattern(function: &str) -> bool {
    FUNCTIONS.iter().any(|it| it.name == function)
}

pub fn validate(pattern: &str) -> Result<(), String> {
    compile(pattern).map(drop)
}

/// Whether Go may take a pattern that is refused here.
pub fn needs_more_than_we_have(pattern: &str) -> bool {
    states_at_most(pattern) > MAX_STATES
        || [r"\p", r"\P", r"\Q", r"\C", "{"]
            .iter()
            .any(|it| pattern.contains(it))
}

/// A count such as `{3}` copies what is before it. The compiled size would be more exact, but it
/// differs between the browser and the command.
fn states_at_most(pattern: &str) -> usize {
    let (mut groups, mut total, mut last) = (Vec::new(), 4_usize, 0_usize);
    let mut letters = pattern.char_indices();
    while let Some((at, letter)) = letters.next() {
        last = match letter {
            '(' => {
                groups.push(std::mem::take(&mut total));
                1
            }
            ')' if !groups.is_empty() => std::mem::replace(&mut total, groups.pop().unwrap_or(0)),
            '{' => {
                let counts = pattern[at + 1..]
                    .split(['}', '{'])
                    .next()
                    .unwrap_or_default();
                let counts = counts.split(',').filter_map(|it| it.trim().parse().ok());
                last.saturating_mul(counts.max().unwrap_or(1))
            }
            '\\' => letters.next().map_or(1, |_| 1),
            _ => 1,
        };
        total = total.saturating_add(last);
    }
    groups.into_iter().fold(total, usize::saturating_add)
}

fn compile(pattern: &str) -> Result<Rc<Pattern>, String> {
    COMPILED.with_borrow_mut(|compiled| {
        if let Some(known) = compiled.get(pattern) {
            return Ok(known.clone());
        }
        let states = states_at_most(pattern);
        if states > MAX_STATES {
            return Err("error parsing regexp: expression too large".to_owned());
        }
        // Generous, and only a guard against a pattern that misleads the estimate.
        let regex = RegexBuilder::new(pattern).size_limit(states * 512).build();
        let regex = regex.map_err(|error| format!("error parsing regexp: {error}"))?;
        if compiled.len() == MAX_REMEMBERED {
            compiled.clear();
        }
        let entry = compiled.entry(pattern.to_owned());
        Ok(entry.or_insert(Rc::new(Pattern { regex, states })).clone())
    })
}

/// The pattern, with one search paid for. The price does not depend on what is remembered.
fn paid_for(args: &Args) -> Fallible<Rc<Pattern>> {
    let pattern = text_at(args, 1)?;
    spend(states_at_most(pattern).min(MAX_STATES) as u64)?;
    let pattern = compile(pattern).map_err(|why| ExecutionError::function_error("matches", why))?;
    spend_on_product(pattern.states, text_at(args, 0)?.len()).map(|()| pattern)
}

fn matches<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    boolean(paid_for(&args)?.regex.is_match(text_at(&args, 0)?))
}

fn find_all<'b, 'v>(args: Args<'b, 'v>) -> Outcome<'b, 'v> {
    let (pattern, haystack) = (paid_for(&args)?, text_at(&args, 0)?);
    let found = (pattern.regex.find_iter(haystack).take(limit_at(&args, 2)?)).map(|found| {
        spend_on_product(pattern.states, haystack.len() - found.end())?;
        Ok(text(found.as_str()))
    });
    list(found.collect::<Fallible<_>>()?)
}

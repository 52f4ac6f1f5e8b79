//! Renames the strings, keys and variables of a CEL expression, and drops its comments.

use super::names::Names;
use crate::api::schema::Shape;

/// Keywords, types, the names of libraries, and the variables that expressions are given.
const OWN_WORDS: &str = "true false null in bool bytes double dyn int list map null_type string \
    type uint cel lists optional sets strings a b args device feasible new node nodes now old pod \
    pods score scores state";
/// The fields that expressions have beside those of the schema.
const ADDED_FIELDS: &str = "requested requests arrival attempts pods driver attributes capacity \
    allowMultipleAllocations conditions type status reason message";
/// What is selected from these is a key, whatever it looks like.
const MAPS: &str = "args state labels annotations matchLabels nodeSelector attributes capacity \
    allocatable requested requests limits overhead";
/// These read a string as a number, a version or a duration.
const CONVERSIONS: &str = "int uint double quantity isQuantity semver isSemver wait";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

enum Token<'a> {
    /// Its opening, with any `r` or `b`, its content and its closing.
    Literal([&'a str; 3]),
    Name(&'a str),
    Other(&'a str),
}

fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_');
        let word = word.unwrap_or(rest.len());
        let is_prefix = word <= 2 && rest[..word].chars().all(|it| "rRbB".contains(it));
        let mut quotes = ["\"\"\"", "'''", "\"", "'"].into_iter();
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(quote) = quotes.find(|it| is_prefix && rest[word..].starts_with(it)) {
            let (opening, body) = rest.split_at(word + quote.len());
            let content = &body[..closing(body, quote, opening.contains(['r', 'R']))];
            tokens.push(Token::Literal([opening, content, quote]));
            (opening.len() + content.len() + quote.len()).min(rest.len())
        } else if word > 0 && !first.is_ascii_digit() {
            tokens.push(Token::Name(&rest[..word]));
            word
        } else {
            let length = word.max(first.len_utf8());
            tokens.push(Token::Other(&rest[..length]));
            length
        };
        rest = &rest[length..];
    }
    tokens
}

fn closing(body: &str, quote: &str, is_raw: bool) -> usize {
    let mut is_escaped = false;
    let end = body.char_indices().find(|&(at, it)| {
        let is_end = !is_escaped && body[at..].starts_with(quote);
        is_escaped = !is_escaped && !is_raw && it == '\\';
        is_end
    });
    end.map_or(body.len(), |it| it.0)
}

/// The strings and names inside calls such as `int(…)`: figures, or the keys that have them.
pub(super) fn converted(expression: &str) -> Vec<&str> {
    let (mut found, mut calls, mut last) = (Vec::new(), Vec::new(), "");
    for token in tokens(expression) {
        match token {
            Token::Other("(") => calls.push(is_in(CONVERSIONS, std::mem::take(&mut last))),
            Token::Other(")") => _ = calls.pop(),
            Token::Other(_) => {}
            Token::Name(text) | Token::Literal([_, text, _]) => {
                found.extend(calls.contains(&true).then_some(text));
                last = text;
            }
        }
    }
    found
}

pub(super) fn rename(expression: &str, names: &mut Names) -> String {
    let (tokens, mut new, mut is_in_map) = (tokens(expression), String::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        match *token {
            Token::Other(text) => new += text,
            Token::Literal([opening, content, closing]) => {
                new += &[opening, &literal(content, names), closing].concat()
            }
            Token::Name(name) => {
                let is_selected = new.trim_end().trim_end_matches('?').ends_with('.');
                // An expression that calls an unknown function is refused.
                let is_call = matches!(tokens.get(index + 1), Some(Token::Other("(")));
                is_in_map &= is_selected && !is_call;
                let is_field = || Shape::is_field_of_any(name) || is_in(ADDED_FIELDS, name);
                let is_kept = match is_selected {
                    _ if is_call => true,
                    true => !is_in_map && is_field(),
                    false => is_in(OWN_WORDS, name),
                };
                new += &if is_kept {
                    name.to_owned()
                } else {
                    names.text(name)
                };
                is_in_map |= is_kept && is_in(MAPS, name);
            }
        }
    }
    new
}

/// The letter of an escape or of a format's verb belongs to no word.
fn literal(content: &str, names: &mut Names) -> String {
    let (mut new, mut rest) = (String::new(), content);
    while let Some(at) = rest.find(['\\', '%']) {
        let marks = rest[at..].trim_start_matches(['\\', '%']);
        let after = marks
            .strip_prefix(['n', 't', 'd', 's', 'w', 'f'])
            .unwrap_or(marks);
        new += &names.text(&rest[..at]);
        new += &rest[at..rest.len() - after.len()];
        rest = after;
    }
    new + &names.text(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn renamed(expression: &str) -> String {
        let mut names = Names::new();
        rename(expression, &mut names);
        names.assign();
        rename(expression, &mut names)
    }

    #[test]
    fn keys_literals_and_variables_are_renamed_and_fields_are_not() {
        for (old, new) in [
            (
                r#"pod.metadata.labels.name == 'name' && pod.metadata.name == "a\"b" // acme"#,
                r#"pod.metadata.labels.x03 == 'x03' && pod.metadata.name == "d01\"d02" "#,
            ),
            (
                r#"cel.bind(acme, device.attributes["acme.io"], acme.?tier.hasValue())"#,
                r#"cel.bind(d01, device.attributes["d01.x02"], d01.?x03.hasValue())"#,
            ),
            (
                "node.requested.cpu < 1e3 + args.top",
                "node.requested.cpu < 1e3 + args.x01",
            ),
        ] {
            assert_eq!(renamed(old), new);
        }
    }
}

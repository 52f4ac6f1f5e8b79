//! A label selector as kubectl takes and prints it, such as `app=web,zone in (a,b),!spot`.

use serde_json::{Value as Json, json};

/// A `LabelSelector`, or the term that is not understood.
pub(crate) fn selector_from_text(text: &str) -> Result<Json, &str> {
    let mut depth = 0;
    let ends_a_term = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    let terms = text
        .split(ends_a_term)
        .map(str::trim)
        .filter(|it| !it.is_empty());
    let rules: Result<Vec<_>, _> = terms.map(|it| requirement(it).ok_or(it)).collect();
    Ok(json!({"matchExpressions": rules?}))
}

fn requirement(term: &str) -> Option<Json> {
    let is_in_a_word = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let negated = term.strip_prefix('!').map(str::trim);
    let term = negated.unwrap_or(term);
    let (key, rest) = term.split_at(term.find(|c| !is_in_a_word(c)).unwrap_or(term.len()));
    let rest = rest.trim();
    if key.is_empty() || negated.is_some() && !rest.is_empty() {
        return None;
    } else if rest.is_empty() {
        return Some(json!({"key": key, "operator": negated.map_or("Exists", |_| "DoesNotExist")}));
    }
    let set = |word| {
        rest.strip_prefix(word)?
            .trim()
            .strip_prefix('(')?
            .strip_suffix(')')
    };
    let wanted = rest
        .strip_prefix("==")
        .or(rest.strip_prefix('='))
        .or(set("in"));
    let values = wanted.or(rest.strip_prefix("!=")).or(set("notin"))?;
    let values: Vec<_> = values.split(',').map(str::trim).collect();
    (values.iter().all(|it| it.chars().all(is_in_a_word))).then(
        || json!({"key": key, "operator": wanted.map_or("NotIn", |_| "In"), "values": values}),
    )
}

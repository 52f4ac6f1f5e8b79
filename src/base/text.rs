//! Helpers for wording messages.

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > 200 {
        return None;
    }
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            (
                strsim::osa_distance(&word, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|&(distance, candidate)| distance <= candidate.len().div_ceil(3))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Whether `word` is so close to `known` that it is hardly a name of its own. `GPUResourcesFit` and
/// `MyPrioritySort` are names of their own; `NodeResourceFit` is a typo.
pub(crate) fn is_typo(word: &str, known: &str) -> bool {
    let humps = |name: &str| {
        name.chars()
            .skip(1)
            .filter(char::is_ascii_uppercase)
            .count()
    };
    match strsim::osa_distance(&word.to_lowercase(), &known.to_lowercase()) {
        0 => true,
        1 => known.len() > 3,
        2 => known.len() >= 12 && humps(word) <= humps(known),
        _ => false,
    }
}

/// "1 node", "2 nodes".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c", or "a, b, c and 7 more".
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > 4 {
        let more = items.drain(3..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

//! Whether a document can be shared as it was typed: its text may say nothing but what is kept of
//! it, and prose in comments.

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use crate::config::CONFIG_KIND;
use crate::load::apply::LAST_APPLIED;
use crate::yaml::{Data, Value, comments};

/// Words that a document needs, and that are no value of it.
const SYNTAX: [&str; 8] = [
    "apiVersion",
    "v1",
    "kind",
    "List",
    "items",
    "null",
    "str",
    "YAML",
];
const LONG_TEXTS: [&str; 5] = ["annotations", "description", "message", "title", "when"];
const CREDENTIAL_WORDS: [&str; 4] = ["password", "passwd", "apikey", "bearer"];
/// A word this long that mixes letters and digits is likelier to be a key than to be English.
const KEY_LENGTH: usize = 16;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// The words of what a link holds anyway.
#[derive(Default)]
pub(super) struct Vocabulary(FxHashSet<String>);

impl Vocabulary {
    pub fn add_kept(&mut self, json: &Json) {
        match json {
            Json::Object(fields) => fields.iter().for_each(|(key, value)| {
                self.add(key);
                self.add_kept(value);
            }),
            Json::Array(items) => items.iter().for_each(|item| self.add_kept(item)),
            Json::String(text) => {
                self.add(text);
                // Between quotes, a line break is `\n` and runs into the next word.
                self.add(&json.to_string());
            }
            other => self.add(&other.to_string()),
        }
    }

    /// Adds how the numbers and booleans of a document that is kept whole are spelt, such as `1e9`.
    pub fn add_spellings(&mut self, value: &Value, source: &str) {
        match &value.data {
            Data::List(items) => items.iter().for_each(|it| self.add_spellings(it, source)),
            Data::Map(entries) => {
                (entries.iter()).for_each(|it| self.add_spellings(&it.value, source))
            }
            Data::Bool(_) | Data::Int(_) | Data::Float(_) => {
                let typed = source.get(value.span.start as usize..value.span.end as usize);
                self.add(typed.unwrap_or_default());
            }
            Data::Null | Data::Text(_) => {}
        }
    }

    pub fn add(&mut self, text: &str) {
        self.0.extend(words(text).map(str::to_owned));
    }

    fn has(&self, word: &str) -> bool {
        self.0.contains(word) || SYNTAX.contains(&word)
    }

    fn covers(&self, text: &str) -> bool {
        words(text).all(|word| self.has(word))
    }

    /// Whether all but the comments and the anchors' names is accounted for.
    pub fn covers_values_of(&self, text: &str) -> bool {
        let is_anchor = |token: &str| {
            let name = token.strip_prefix('&').or(token.strip_prefix('*'));
            name.is_some_and(|name| text.contains(&format!("*{name}")))
        };
        let mut tokens = lines(text).flat_map(|(_, content, _)| {
            content.split([' ', '\t', '\r', '\n', ',', '[', ']', '{', '}'])
        });
        tokens.all(|token| self.covers(token) || is_anchor(token))
    }

    /// `text` without the comments that hold data, and how many there were. Commented-out YAML
    /// goes on to the end of its block, since a line inside it may look like anything.
    pub fn without_data_comments(&self, text: &str) -> (String, usize) {
        let (mut kept, mut dropped, mut in_data) = (String::new(), 0, false);
        for (line, content, comment) in lines(text) {
            let is_own_line = content.trim().is_empty();
            in_data = in_data && is_own_line || !comment.is_empty() && !is_prose(comment);
            if !in_data || self.covers(comment) {
                kept.push_str(line);
                continue;
            }
            dropped += 1;
            if !is_own_line {
                kept.push_str(content.trim_end());
                kept.push_str(&line[line.trim_end().len()..]);
            }
        }
        (kept, dropped)
    }

    pub fn count_comments(&self, text: &str) -> usize {
        let comments = lines(text).map(|(.., comment)| comment);
        comments.filter(|comment| !self.covers(comment)).count()
    }
}

/// A value of `kept` that runs on to another line of `source`. YAML folds a line that is indented
/// too far into the value above it, whatever that line was meant to be.
pub(super) fn folded_value<'a>(kept: &'a Json, source: &str) -> Option<&'a str> {
    match kept {
        Json::String(text) => {
            (text.contains([' ', '\n']) && !source.contains(text)).then_some(text)
        }
        Json::Array(items) => items.iter().find_map(|item| folded_value(item, source)),
        Json::Object(fields) => {
            let has_expressions = kept["kind"] == "Plugin" || kept["kind"] == "ExtenderStub";
            let may_be_long = |key: &str, value: &Json| {
                LONG_TEXTS.contains(&key)
                    || key == LAST_APPLIED
                    || has_expressions && value.is_string() && key != "name" && key != "urlPrefix"
            };
            let mut short = fields
                .iter()
                .filter(|(key, value)| !may_be_long(key, value));
            short.find_map(|(_, value)| folded_value(value, source))
        }
        _ => None,
    }
}

/// Each line with its end, then what it has before its comment, and the comment. A run of JSON
/// values is no YAML, and has no comments.
fn lines(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let comments = comments(text, |block| block.contains(CONFIG_KIND)).unwrap_or_default();
    let (mut comments, mut end) = (comments.into_iter().peekable(), 0);
    text.split_inclusive('\n').map(move |line| {
        let start = end;
        end += line.len();
        let comment = comments.next_if(|comment| comment.start < end);
        let (content, comment) = line.split_at(comment.map_or(line.len(), |it| it.start - start));
        (line, content, comment)
    })
}

fn is_prose(comment: &str) -> bool {
    let text = comment.trim_start_matches('#').trim();
    let tokens: Vec<&str> = text.split_whitespace().collect();
    let is_key = |index: usize| {
        let (token, words_after) = (tokens[index], tokens.len() - index - 1);
        let is_capitalised = token.starts_with(char::is_uppercase) && token != token.to_uppercase();
        let opens_the_line = tokens[..index].iter().all(|&it| it == "-" || it == "#");
        // "Note: this is why" and "it fails: the node is full" are sentences.
        token.ends_with(':')
            && (opens_the_line && !is_capitalised || (1..=2).contains(&words_after))
    };
    let is_data = |token: &&str| {
        token.contains(['{', '}', '[', ']', '$'])
            || token.len() > 1 && token.contains('=')
            || token.contains("://") && token.contains(['@', '?'])
            || token.starts_with("--") && token.contains(char::is_alphanumeric)
            || token.contains("\":")
    };
    let is_credential = |word: &str| {
        let is_mixed = word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
        CREDENTIAL_WORDS.contains(&word.to_lowercase().as_str())
            || is_mixed && word.len() >= KEY_LENGTH
    };
    let is_list_item = tokens.first() == Some(&"-") && tokens.len() <= 3;
    !is_list_item
        && !(0..tokens.len()).any(is_key)
        && !tokens.iter().any(is_data)
        && !words(text).any(is_credential)
}

#[cfg(test)]
mod tests {
    use super::is_prose;

    #[test]
    fn sentences_are_prose_and_commented_out_yaml_is_not() {
        for comment in [
            "# mine",
            "# Note: this node is nearly full.",
            "# It stays Pending: no node has room for it.",
            "# See https://kubernetes.io/docs/concepts/ for more",
            "# 2 + 2 = 4 cpu, as kube-scheduler counts",
            "# The pools:",
            "# - one pool for batch work",
            "# ---------",
        ] {
            assert!(is_prose(comment), "{comment}");
        }
        for comment in [
            "# env:",
            "#   value: a long pass phrase here",
            "# - name: PW",
            "# - hunter2",
            "# DB_PASS: not so very short",
            "# Token: hunter2",
            "# it was value: hunter2",
            "# old env: [{name: PW}]",
            "# export PW=hunter2",
            "# postgres://app:hunter2@db",
            "# run it with --key hunter2",
            "# \"value\":\"hunter2\"",
            "# the password is hunter2",
            "# aHVudGVyMmh1bnRlcjI",
        ] {
            assert!(!is_prose(comment), "{comment}");
        }
    }
}

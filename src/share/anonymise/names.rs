//! The new name of every word.
//!
//! Words are renamed rather than whole strings, since Kubernetes builds names from names:
//! `data-db-0` has to stay the claim of pod `db-0`. New words sort as the old ones did.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::Kind;
use crate::base::Order;
use crate::config::{Catalog, successor};
use crate::features::Release;
use crate::load::apply::LAST_APPLIED;
use crate::load::kinds::OWN_KINDS;
use crate::share::annotations::READ;

const MAX_WORDS_IN_A_PHRASE: usize = 16;
/// A name of so many words is replaced whole, which hides its form and is easier to read.
const WORDS_IN_A_LONG_NAME: usize = 3;

/// Where the words of a text are.
fn words(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, it) in text.char_indices() {
        match found.last_mut() {
            _ if it.is_ascii() && !it.is_ascii_alphanumeric() => {}
            Some(last) if last.end == at => last.end += it.len_utf8(),
            _ => found.push(at..at + it.len_utf8()),
        }
    }
    found
}

fn is_number(word: &str, max_digits: usize) -> bool {
    (1..=max_digits).contains(&word.len()) && word.bytes().all(|it| it.is_ascii_digit())
}

/// First it is shown every text, then it is told to [`assign`](Self::assign), and then it renames.
#[derive(Default)]
pub(in crate::share) struct Names {
    /// The public words and phrases, which stand for themselves, and the long names.
    phrases: FxHashMap<String, String>,
    words: FxHashMap<String, String>,
    /// Each with the noun that its new name starts with.
    long_names: BTreeSet<(&'static str, String)>,
    /// The public words in objects' names, which new words have to sort around.
    landmarks: BTreeSet<String>,
    /// The names that ordinals follow, such as a StatefulSet's.
    pub(super) numbered: FxHashSet<String>,
    /// The strings that are read as numbers or versions, with how many of their bytes are that.
    pub(super) figures: FxHashMap<String, usize>,
    /// The words that are renamed, and those that they become.
    changing: FxHashSet<String>,
    is_assigned: bool,
}

impl Names {
    pub(super) fn new() -> Self {
        let lines = include_str!("public.txt").lines();
        let listed = (lines.filter(|it| !it.starts_with('#'))).flat_map(str::split_whitespace);
        let kinds = Kind::ALL.iter().map(|it| it.name()).chain(OWN_KINDS);
        let public = listed.chain(kinds).chain(READ).chain([LAST_APPLIED]);
        let mut public: Vec<_> = public.map(str::to_owned).collect();
        for &release in Release::SIMULATED.iter() {
            let catalog = Catalog::with_out_of_tree(release);
            let names = catalog.iter().map(|it| it.name);
            public.extend(names.flat_map(|it| [it.to_string(), format!("{it}Args")]));
        }
        Self {
            phrases: public.into_iter().map(|it| (it.clone(), it)).collect(),
            landmarks: ["default".to_owned()].into(),
            ..Self::default()
        }
    }

    pub(super) fn is_public(&self, text: &str) -> bool {
        self.phrases.get(text).is_some_and(|it| it == text)
    }

    pub(super) fn add_landmarks(&mut self, name: &str) {
        for word in words(name).into_iter().map(|it| &name[it]).chain([name]) {
            if self.is_public(word) && word.starts_with(|it: char| it.is_ascii_lowercase()) {
                self.landmarks.insert(word.to_owned());
            }
        }
    }

    /// Call it once `numbered` is complete.
    pub(super) fn add_long_name(&mut self, noun: &'static str, name: &str) {
        let words = words(name);
        if (WORDS_IN_A_LONG_NAME..=MAX_WORDS_IN_A_PHRASE).contains(&words.len())
            && !self.is_ordinal(name, &words, words.len() - 1)
            && !self.phrases.contains_key(name)
        {
            self.phrases.insert(name.to_owned(), String::new());
            self.long_names.insert((noun, name.to_owned()));
            (self.changing).extend(words.into_iter().map(|it| name[it].to_owned()));
        }
    }

    pub(super) fn assign(&mut self) {
        let long_names = Vec::from_iter(std::mem::take(&mut self.long_names));
        for alike in long_names.chunk_by(|a, b| a.0 == b.0) {
            let width = alike.len().to_string().len();
            for ((noun, old), number) in alike.iter().zip(1..) {
                let new = format!("{noun}{number:0width$}");
                self.changing.insert(new.clone());
                self.phrases.insert(old.clone(), new);
            }
        }
        let mut old_words: Vec<_> = self.words.keys().cloned().collect();
        old_words.order();
        let width = old_words.len().to_string().len().max(2);
        for (old, number) in old_words.into_iter().zip(1..) {
            let new = format!("{}{number:0width$}", self.stem(&old));
            self.set(old, new);
        }
        self.is_assigned = true;
    }

    fn set(&mut self, old: String, new: String) -> bool {
        self.changing.extend([old.clone(), new.clone()]);
        self.words.insert(old, new.clone()) != Some(new)
    }

    /// What sorts between the same landmarks as `word`, once digits follow it.
    fn stem(&self, word: &str) -> &str {
        let before = self.landmarks.iter().rfind(|it| it.as_str() < word);
        let after = self.landmarks.iter().find(|it| it.as_str() >= word);
        let letter = after.map_or("x", |it| &it[..1]);
        match before.map(|it| it.split(['-', '.']).next().unwrap_or(it)) {
            Some(before) if before >= letter => before,
            _ => letter,
        }
    }

    /// A pod that a Deployment makes has its template's hash in its name, and only a run tells
    /// what that becomes. Says whether there was anything to learn.
    pub(super) fn learn_hash(&mut self, old_name: &str, new_name: &str) -> bool {
        let hash = |name: &str| {
            let word = name.rsplit('-').nth(1)?;
            let is_hash = word.len() > 4 && word.chars().all(|it| "456789bcdf".contains(it));
            is_hash.then(|| word.to_owned())
        };
        let Some((old, new)) = hash(old_name).zip(hash(new_name)) else {
            return false;
        };
        let expected = self.as_run(old_name);
        expected.rsplitn(3, '-').last() == new_name.rsplitn(3, '-').last() && self.set(old, new)
    }

    pub(super) fn text(&mut self, text: &str) -> String {
        let mut unseen = Vec::new();
        let renamed = self.replace(text, &mut |word| {
            unseen.push(word.to_owned());
            "x".to_owned()
        });
        if !self.is_assigned {
            (self.words).extend(unseen.into_iter().map(|it| (it, String::new())));
        }
        renamed
    }

    /// For a name from a run, which may have words that the run made up. They stay, so this is
    /// not for writing, unless the renamed run is seen to have the same name.
    pub fn as_run(&self, name: &str) -> String {
        self.replace(name, &mut str::to_owned)
    }

    fn replace(&self, text: &str, unseen: &mut dyn FnMut(&str) -> String) -> String {
        let mut done = self.figures.get(text).copied().unwrap_or(0);
        let (words, mut new) = (words(text), text[..done].to_owned());
        let has_spaces = text.contains(' ');
        for (index, at) in words.iter().enumerate() {
            if at.start < done {
                continue;
            }
            new += &text[done..at.start];
            let (word, ends) = (&text[at.clone()], words[index..].iter().map(|it| it.end));
            let phrase = (ends.take(MAX_WORDS_IN_A_PHRASE).rev())
                .find_map(|end| Some((self.phrases.get(&text[at.start..end])?, end)));
            done = phrase.map_or(at.end, |it| it.1);
            let is_count = || {
                let is_alone = |beside: Option<char>| beside.is_none_or(|it| it == ' ');
                is_alone(text[..at.start].chars().next_back())
                    && is_alone(text[done..].chars().next())
            };
            let is_kept = self.is_ordinal(text, &words, index)
                || has_spaces && is_number(word, 2) && is_count()
                || successor(word).is_some();
            match (phrase, self.words.get(word)) {
                (Some((phrase, _)), _) => new += phrase,
                _ if is_kept => new += word,
                (_, Some(renamed)) => new += renamed,
                _ => new += &unseen(word),
            }
        }
        new + &text[done..]
    }

    /// Or the serial number that schedlab gives to a generated name.
    fn is_ordinal(&self, text: &str, words: &[Range<usize>], index: usize) -> bool {
        let (word, before) = (&text[words[index].clone()], &text[..words[index].start]);
        let Some(before) = before.strip_suffix('-') else {
            return false;
        };
        let is_serial = ["00", "g0", "e0"].iter().any(|start| {
            (word.strip_prefix(start)).is_some_and(|it| it.len() == 3 && is_number(it, 3))
        });
        let follows = |it: &Range<usize>| self.numbered.contains(&before[it.start..]);
        is_serial || is_number(word, 5) && words[..index].iter().any(follows)
    }

    /// Whether they differ only in names. Upstream sorts its reasons, so order does not count.
    pub fn say_the_same(&self, old: &str, new: &str) -> bool {
        self.wording(old) == self.wording(new)
    }

    fn wording<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let mut kept = Vec::new();
        for run in text.split_whitespace() {
            let words = words(run).into_iter().map(|it| &run[it]);
            kept.extend(words.filter(|it| is_number(run, 5) || !self.changing.contains(*it)));
        }
        // It is put before a node's name only if that has no digit.
        kept.retain(|it| *it != "node");
        kept.order();
        kept
    }

    /// A scheduler's message keeps its own words and its counts.
    pub(super) fn message(&mut self, text: &str) -> String {
        let mut rename = |run: &str| {
            let word = run.trim_end_matches(['.', ',', ':']);
            let mut known = include_str!("messages.txt").split_whitespace();
            match word.split('/').all(|it| is_number(it, 5)) || known.any(|it| it == word) {
                true => run.to_owned(),
                false => self.text(run),
            }
        };
        Vec::from_iter(text.split(' ').map(&mut rename)).join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    fn renamed<const N: usize>(texts: [&str; N]) -> [String; N] {
        let mut names = Names::new();
        names.numbered.insert("db".to_owned());
        for text in texts {
            names.add_landmarks(text);
            names.text(text);
        }
        names.assign();
        texts.map(|it| names.text(it))
    }

    #[test]
    fn names_that_are_built_from_names_still_are_and_only_ordinals_stay() {
        let [set, claim, other] = renamed(["db", "data-db-12", "ip-12"]);
        assert!(claim.ends_with(&format!("-{set}-12")) && !claim.contains("data"));
        assert!(!other.contains("12"), "{other}");
    }

    #[test]
    fn names_keep_their_order_among_those_that_stay() {
        let names = [
            "a",
            "a-b",
            "ab",
            "cpu",
            "cq",
            "default",
            "dz",
            "kafka",
            "kube-system",
            "web",
            "web-10",
            "web-9",
            "zone",
            "zz",
        ];
        assert!(names.is_sorted() && renamed(names).is_sorted());
    }

    #[test]
    fn a_key_of_ones_own_in_a_public_domain_is_renamed() {
        let [known, own] = renamed(["kubernetes.io/hostname", "node-role.kubernetes.io/acme"]);
        assert_eq!(known, "kubernetes.io/hostname");
        assert_eq!(own, "node-role.kubernetes.io/d01");
    }
}

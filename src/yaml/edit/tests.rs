use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};

use super::*;

fn edited(text: &str, changes: &[(Path, Change)]) -> Option<String> {
    let editor = Editor::document(text, Span::new(0, 0..text.len()))?;
    let edit = match changes {
        [(path, change)] => editor.edit(path, change)?,
        _ => editor.edit_in_turn(changes)?,
    };
    Some(apply(&[SourceFile::new("", text)], &[edit])?.remove(0).text)
}

#[test]
fn only_the_field_changes() {
    let set = || Change::Set(json!("2Gi"));
    let add = || Change::Append(vec![json!({"k": "no"})]);
    let remove = || Change::Remove;
    #[rustfmt::skip]
    let cases = [
        ("a: '1' # why\n", "a", set(), "a: 2Gi # why\n"),
        ("a: # why\n  1\n", "a", set(), "a: # why\n  2Gi\n"),
        ("a:\n  b: 1 # why\nc: 2\n", "a.d.e", set(), "a:\n  b: 1 # why\n  d:\n    e: 2Gi\nc: 2\n"),
        ("a: 1\r\n", "b.c", set(), "a: 1\r\nb:\r\n  c: 2Gi\r\n"),
        ("a: {b: 'x,}'}\n", "a.c", set(), "a: {b: 'x,}', c: 2Gi}\n"),
        ("a: {}\nb: 1\n", "a.c", set(), "a:\n  c: 2Gi\nb: 1\n"),
        ("- # note\n  a: 1\n", "0.b", set(), "- # note\n  a: 1\n  b: 2Gi\n"),
        (r#"{"a": {"b": 1}}"#, "a.c", set(), r#"{"a": {"b": 1, "c": "2Gi"}}"#),
        ("a:\n- b: 1\n  c: 2\nd: 3\n", "a", add(), "a:\n- b: 1\n  c: 2\n- {k: \"no\"}\nd: 3\n"),
        ("a: [{b: 1}]\n", "a", add(), "a: [{b: 1}, {k: \"no\"}]\n"),
        ("a: [\n  b\n]\n", "a", add(), "a: [\n  b,\n  {k: \"no\"}\n]\n"),
        ("a: 1\n# why\nb:\n  c:\n  - 2\nd: 3\n", "b.c.0", remove(), "a: 1\n# why\nd: 3\n"),
        ("a:\n  # why\n  b: 1 # so\nc: 2\n", "a.b", remove(), "# why\n# so\nc: 2\n"),
        ("a:\n- b: 1\n  c: 2\n", "a.0.b", remove(), "a:\n- c: 2\n"),
        ("a: {b: [1, 2], c: 3}\n", "a.c", remove(), "a: {b: [1, 2]}\n"),
        ("a: [1, 2]\n", "a.0", remove(), "a: [2]\n"),
        ("- a: 1\n  b: 2\n- c\n", "0", Change::CommentOut, "# off: - a: 1\n#        b: 2\n- c\n"),
    ];
    for (before, dotted, change, after) in cases {
        let result = edited(before, &[(path(dotted), change)]);
        assert_eq!(result.as_deref(), Some(after), "{before}");
    }
}

#[test]
fn a_value_that_an_alias_shares_is_left_alone() {
    let set = |text, dotted| edited(text, &[(path(dotted), Change::Set(json!(2)))]);
    let items = "a:\n- &x # shared\n  b: 1\n- *x\n- <<: *x\n  c: {d: 1}\n";
    for (text, paths) in [
        ("a: &x {b: 1}\nc: *x\n", "a.b c.b"),
        ("a: [&x {b: 1}, *x]\n", "a.0.b a.1.b"),
        (items, "a.0.b a.0.e a.1.b a.2.b"),
    ] {
        for dotted in paths.split(' ') {
            assert_eq!(set(text, dotted), None, "{dotted} of {text}");
        }
    }
    assert_eq!(set(items, "a.2.c.d"), Some(items.replace("d: 1", "d: 2")));
}

/// Makes up documents, and writes them in a mixture of styles with numbered comments.
struct Author {
    random: TestRng,
    comments: usize,
}

impl Author {
    fn pick(&mut self, choices: usize) -> usize {
        self.random.next_u32() as usize % choices
    }

    fn value(&mut self, depth: usize) -> Json {
        let words = ["web", "no", "a # b", "x, ]}", "é: 'q'", "two\nlines\n", "1"];
        match self.pick(if depth == 0 { 2 } else { 6 }) {
            0 => json!(self.pick(100)),
            1 => json!(words[self.pick(words.len())]),
            2 | 3 => (0..self.pick(4)).map(|_| self.value(depth - 1)).collect(),
            _ => self.map(depth - 1),
        }
    }

    /// Each has a name of its own, by which a commented-out one is found.
    fn map(&mut self, depth: usize) -> Json {
        let mut map = json!({"name": self.random.next_u32()});
        for key in &["a", "b", "c"][..self.pick(4)] {
            map[key] = self.value(depth);
        }
        map
    }

    /// The end of a line, with comments on and below it now and then, and the next indentation.
    fn line_break(&mut self, indent: usize) -> String {
        let mut text = String::new();
        for start in [
            " ".to_owned(),
            format!("\n{}", " ".repeat(self.pick(indent + 1))),
        ] {
            if self.pick(4) == 0 {
                self.comments += 1;
                text += &format!("{start}# <{}> - [it's: \"x", self.comments);
            }
        }
        text + ["\n", "\n", "\n\n"][self.pick(3)] + &" ".repeat(indent)
    }

    fn flow(&mut self, value: &Json, indent: usize) -> String {
        let (children, [open, close]) = match value {
            Json::Array(_) => (children(value), ["[", "]"]),
            Json::Object(_) => (children(value), ["{", "}"]),
            Json::String(text) if !text.contains('\n') && self.pick(2) == 0 => {
                return format!("'{}'", text.replace('\'', "''"));
            }
            _ => return super::super::write::flow(value),
        };
        let mut text = open.to_owned();
        for (index, (key, child)) in children.iter().enumerate() {
            text += &self.gap(indent);
            if value.is_object() {
                text += &format!("{key}: {}", self.gap(indent));
            }
            text += &self.flow(child, indent);
            if index + 1 < children.len() || self.pick(4) == 0 {
                text += &format!("{},", self.gap(indent));
            }
        }
        text + &self.gap(indent) + close
    }

    fn gap(&mut self, indent: usize) -> String {
        match self.pick(5) {
            0 => self.line_break(indent),
            spaces => " ".repeat(spaces % 2),
        }
    }

    /// A list or a map with something in it, whose first line is indented already.
    fn block(&mut self, value: &Json, indent: usize) -> String {
        let mut text = String::new();
        let mut may_comment = true;
        for (index, (key, child)) in children(value).into_iter().enumerate() {
            text += &match (index, may_comment) {
                (0, _) => String::new(),
                (_, true) => self.line_break(indent),
                _ => format!("\n{}", " ".repeat(indent)),
            };
            text += &if value.is_object() {
                key + ":"
            } else {
                "-".to_owned()
            };
            let (deeper, style) = (indent + 1 + self.pick(4), self.pick(5));
            let written = match children(child).is_empty() || style == 0 {
                true if child == "two\nlines\n" && style > 2 => {
                    format!(" |\n{0}two\n{0}lines", " ".repeat(deeper))
                }
                true => format!(" {}{}", self.gap(deeper), self.flow(child, deeper)),
                false if value.is_array() && style > 2 => {
                    format!(" {}", self.block(child, indent + 2))
                }
                false if value.is_object() && child.is_array() && style > 2 => {
                    self.line_break(indent) + &self.block(child, indent)
                }
                false => self.line_break(deeper) + &self.block(child, deeper),
            };
            may_comment = !written.ends_with("lines");
            text += &written;
        }
        text
    }

    /// A change somewhere in `value`, which is made to `value` too.
    fn change(&mut self, value: &mut Json) -> (Path, Change) {
        let steps: Path = children(value).into_iter().map(|(step, _)| step).collect();
        let new = self.value(2);
        let Some(step) = steps.get(self.pick(steps.len() + 1)).cloned() else {
            let Json::Array(items) = value else {
                value["d"] = json!({"e": new});
                return (path("d.e"), Change::Set(new));
            };
            items.push(new.clone());
            return (Path::new(), Change::Append(vec![new]));
        };
        let child = value.pointer_mut(&format!("/{step}")).unwrap();
        if (child.is_array() || child.is_object()) && self.pick(4) > 0 {
            let (below, change) = self.change(child);
            return ([vec![step], below].concat(), change);
        } else if steps.len() == 1 || self.pick(2) == 0 {
            *child = new.clone();
            return (vec![step], Change::Set(new));
        }
        match value {
            Json::Array(items) => _ = items.remove(step.parse().unwrap()),
            _ => _ = value.as_object_mut().unwrap().shift_remove(&step),
        }
        let is_kept = value.is_array() && self.pick(2) == 0;
        (
            vec![step],
            if is_kept {
                Change::CommentOut
            } else {
                Change::Remove
            },
        )
    }
}

fn children(value: &Json) -> Vec<(String, &Json)> {
    match value {
        Json::Array(items) => (0..)
            .map(|index: u8| index.to_string())
            .zip(items)
            .collect(),
        Json::Object(fields) => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        _ => Vec::new(),
    }
}

fn meaning(text: &str) -> Json {
    whole(text).unwrap_or_else(|| panic!("{text}")).to_json()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edit_of_any_layout_parses_means_what_was_asked_and_keeps_every_comment(
        random in Just(()).prop_perturb(|(), random| random),
    ) {
        let mut author = Author { random, comments: 0 };
        let mut value = author.map(3);
        let (before, style) = (value.clone(), author.pick(6));
        let text = match style {
            0 => format!("{value:#}"),
            1 => author.flow(&value, 0),
            2 => author.block(&value, 0).replace('\n', "\r\n") + "\r\n",
            _ => author.block(&value, 0) + "\n",
        };
        assert_eq!(meaning(&text), before, "{text}");

        let (at, change) = author.change(&mut value);
        let context = format!("{at:?} {change:?} of\n{text}");
        let after = edited(&text, &[(at.clone(), change.clone())]).expect(&context);
        assert_eq!(meaning(&after), value, "{context}\ngave\n{after}");
        assert!(style != 0 || serde_json::from_str::<Json>(&after).is_ok(), "{after}");
        let found = super::super::comments(&after, |_| false).unwrap();
        for comment in (1..=author.comments).map(|number| format!("# <{number}> - [it's: \"x")) {
            let is_it = |range: &&Range<usize>| after[(*range).clone()].contains(&comment);
            assert_eq!(found.iter().filter(is_it).count(), 1, "{context}\ngave\n{after}");
        }

        let item = before.pointer(&format!("/{}", at.join("/")));
        if change == Change::CommentOut && style != 0 && let Some(item @ Json::Object(_)) = item {
            let restore = (at[..at.len() - 1].to_vec(), Change::Restore(item.clone()));
            let restored = edited(&after, &[restore]).expect(&after);
            assert_eq!(meaning(&restored), before, "{context}\ngave\n{after}");
        }
    }
}

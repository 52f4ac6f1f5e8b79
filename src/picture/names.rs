//! Shortens a set of names by leaving out what they all have in common.

use super::text::Font;

pub struct Shortener {
    /// In bytes, and up to a separator.
    prefix: usize,
    suffix: usize,
    longest: String,
}

impl Shortener {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<_> = names.into_iter().collect();
        let first = names.first().copied().unwrap_or_default();
        let separators = || first.match_indices(['-', '.']).map(|it| it.0);
        let ends_all = |&at: &usize| {
            let is_shared =
                |name: &&str| name.len() > first.len() - at && name.ends_with(&first[at..]);
            // A lone name has all in common with itself, and can spare only its domain.
            names.iter().all(is_shared) && (names.len() > 1 || first[at..].starts_with('.'))
        };
        let suffix = separators().find(ends_all).map_or(0, |at| first.len() - at);
        let starts_all = |&at: &usize| {
            let is_shared =
                |name: &&str| name.len() > at + 1 + suffix && name.starts_with(&first[..=at]);
            names.len() > 1 && names.iter().all(is_shared)
        };
        let longest = names.iter().max_by_key(|name| name.len()).unwrap_or(&first);
        Self {
            prefix: separators().rfind(starts_all).map_or(0, |at| at + 1),
            suffix,
            longest: longest.to_string(),
        }
    }

    /// `name` must be one of the set. All lose the same parts, so that they can be compared.
    pub fn fit(&self, name: &str, font: Font, room: i32) -> String {
        let without = |name: &str, prefix: usize, suffix: usize| {
            let mark = if prefix > 0 { "…" } else { "" };
            format!("{mark}{}", &name[prefix..name.len() - suffix])
        };
        let is_enough = |&(prefix, suffix): &(usize, usize)| {
            font.width(&without(&self.longest, prefix, suffix)) <= room
        };
        let milder = [(0, 0), (0, self.suffix)].into_iter().find(is_enough);
        let (prefix, suffix) = milder.unwrap_or((self.prefix, self.suffix));
        font.fit_name(&without(name, prefix, suffix), room)
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn names_keep_what_differs_among_them() {
        let aws = ["ip-10-42-7-201.ec2.internal", "ip-10-42-130-4.ec2.internal"];
        let gke = ["gke-prod-eu-main-1a2b-x7k2", "gke-prod-eu-main-9f3c-p0q1"];
        let rows: [(&[&str], i32, &str); 7] = [
            (&aws, 300, aws[0]),
            (&aws, 100, "ip-10-42-7-201"),
            (&aws, 60, "…7-201"),
            (&aws[..1], 100, "ip-10-42-7-201"),
            (&gke, 90, "…1a2b-x7k2"),
            (&["a-1", "a-1-1"], 100, "a-1"),
            (&["größe-ähnlich-langer-name-é", "b"], 80, "grö…ame-é"),
        ];
        for (names, room, expected) in rows {
            let shortener = Shortener::of(names.iter().copied());
            assert_eq!(shortener.fit(names[0], Font::Body, room), expected);
        }
    }
}

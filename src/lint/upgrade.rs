//! Offers the upgrade of an old config as a fix on kube-scheduler's refusal of it.

use crate::base::{Code, Edit, Fix, Problem, SourceFile, Span};
use crate::config::{API_VERSION, Catalog, Upgraded, Written, upgrade_with};
use crate::features::Release;
use crate::yaml::{Value, comments, documents, read, to_yaml};

pub struct Upgrade {
    /// Where the config's `apiVersion` is, if that is old.
    old_version: Option<Span>,
    hints: Vec<String>,
    fix: Option<Fix>,
}

impl Upgrade {
    /// `None` for a config that needs none.
    pub fn of(config: &Value, files: &[SourceFile], release: Release) -> Option<Self> {
        let version = config.text_at("apiVersion")?.strip_prefix(API_VERSION)?;
        let old_version = (!version.is_empty()).then(|| config.span_of("apiVersion"));
        let mut hints = Vec::new();
        let fix = match upgrade_with(config.to_json(), &Catalog::built_in(release)) {
            Ok(upgraded) if upgraded.changes.is_empty() && old_version.is_none() => return None,
            Ok(upgraded) => fix_for(config, &upgraded, files, release, &mut hints),
            Err(why) => {
                hints.extend(old_version.map(|_| format!("a new apiVersion is not enough: {why}")));
                None
            }
        };
        if matches!(version, "alpha1" | "alpha2" | "beta1" | "beta2") {
            hints.push(
                "v1 has other default weights: TaintToleration 3, NodeAffinity 2 and \
                 InterPodAffinity 2, where each had 1"
                    .to_owned(),
            );
        }
        Some(Self {
            old_version,
            hints,
            fix,
        })
    }

    pub fn offer(self, problems: &mut [Problem]) {
        let is_about_age = |Problem {
                                code, diagnostic, ..
                            }: &&mut Problem| {
            let is_at_version = self.old_version.is_some() && diagnostic.span == self.old_version;
            diagnostic.is_error() && is_at_version || *code == Code::RemovedPlugin
        };
        if let Some(Problem {
            diagnostic: refusal,
            ..
        }) = problems.iter_mut().find(is_about_age)
        {
            refusal.hints.extend(self.hints);
            refusal.fix = self.fix;
        }
    }
}

fn fix_for(
    config: &Value,
    upgraded: &Upgraded,
    files: &[SourceFile],
    release: Release,
    hints: &mut Vec<String>,
) -> Option<Fix> {
    let result = Value::from_json(&upgraded.config, config.span).into_owned();
    if let Err(errors) = Written::decode_with(result, true, &Catalog::built_in(release), release) {
        hints.extend(
            errors
                .first()
                .map(|error| format!("a new apiVersion is not enough: {}", error.message)),
        );
        return None;
    }
    if upgraded.changes.is_empty() {
        let replace = |span| Edit::Replace {
            span,
            text: API_VERSION.to_owned(),
        };
        return Some(Fix {
            label: "Change to v1".to_owned(),
            edits: version_spans(config).map(replace).collect(),
        });
    }
    let changes = upgraded.changes.join("; ");
    let Some(span) = own_text(config, files) else {
        hints.push(format!(
            "an upgrade {changes}; paste the config on its own to have that done"
        ));
        return None;
    };
    hints.push(format!(
        "the upgrade {changes}; it writes the config anew, below its comments"
    ));
    let old = span.text_in(&files[span.file as usize].text);
    let comments = comments(old, |_| false)?
        .into_iter()
        .flat_map(|range| [&old[range], "\n"]);
    let text = comments.collect::<String>() + &to_yaml(&upgraded.config);
    Some(Fix {
        label: "Upgrade the config".to_owned(),
        edits: vec![Edit::Replace { span, text }],
    })
}

/// The config's own, and those in its plugins' arguments.
fn version_spans<'a>(config: &'a Value) -> impl Iterator<Item = Span> + 'a {
    let profiles = config.get("profiles").into_iter().flat_map(Value::items);
    let entries = profiles
        .filter_map(|profile| profile.get("pluginConfig"))
        .flat_map(Value::items);
    let holders = [config]
        .into_iter()
        .chain(entries.filter_map(|entry| entry.get("args")));
    holders.filter_map(|holder| Some(holder.get("apiVersion")?.span))
}

/// The text of the config, if it is a document of its own and not inside or beside another.
fn own_text(config: &Value, files: &[SourceFile]) -> Option<Span> {
    let (file, text) = (
        config.span.file,
        &files.get(config.span.file as usize)?.text,
    );
    let mut documents = documents(text).into_iter();
    let (range, document) = documents.find(|(range, _)| range.end > config.span.start as usize)?;
    let mut found = Vec::new();
    read(document, file, &mut |value, listed| {
        found.push((value.to_json(), listed.is_some()))
    })
    .ok()?;
    let marker = document
        .split_inclusive('\n')
        .next()
        .filter(|line| line.starts_with("---"));
    let stands_alone =
        found == [(config.to_json(), false)] && marker.is_none_or(|line| line.trim() == "---");
    let start = range.start + marker.map_or(0, str::len);
    stands_alone.then(|| Span::new(file, start..range.end))
}

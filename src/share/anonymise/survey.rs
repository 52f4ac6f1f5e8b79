//! Finds what has to be known before any word is renamed: which names have ordinals, which
//! strings are read as figures, and which names are replaced whole.

use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json};

use super::cel::converted;
use super::documents::is_expression;
use super::names::Names;
use crate::api::Quantity;
use crate::base::parse_go_duration;

/// The labels, annotations and fields whose values Kubernetes or schedlab reads as figures.
const READ_AS_FIGURES: &str = "apps.kubernetes.io/pod-index \
    batch.kubernetes.io/job-completion-index controller.kubernetes.io/pod-deletion-cost \
    deployment.kubernetes.io/revision pod-template-generation";

type Fields = Map<String, Json>;

/// Visits every map, with the kind of the document that it is in.
fn each_map<'a>(json: &'a Json, kind: &'a str, visit: &mut dyn FnMut(&'a str, &'a Fields)) {
    match json {
        Json::Array(items) => items.iter().for_each(|it| each_map(it, kind, visit)),
        Json::Object(fields) => {
            let kind = text_at(fields, "kind").unwrap_or(kind);
            visit(kind, fields);
            fields.values().for_each(|it| each_map(it, kind, visit));
        }
        _ => {}
    }
}

fn text_at<'a>(fields: &'a Fields, key: &str) -> Option<&'a str> {
    fields.get(key)?.as_str()
}

/// The string, or those in the list.
fn texts(json: Option<&Json>) -> impl Iterator<Item = &str> {
    let items = json.and_then(Json::as_array).into_iter().flatten();
    items.chain(json).filter_map(Json::as_str)
}

/// The name of an object, or of the one that a reference is to.
fn name_of(fields: &Fields) -> Option<&str> {
    fields.get("kind")?;
    (fields.get("metadata").and_then(|it| it["name"].as_str())).or(text_at(fields, "name"))
}

pub(super) fn survey(documents: &Json, replaces_long_names: bool) -> Names {
    let mut names = Names::new();
    let mut keys: FxHashSet<&str> = READ_AS_FIGURES.split(' ').collect();
    each_map(documents, "", &mut |kind, fields| {
        if let ("StatefulSet" | "Job" | "NodeTemplate", Some(name)) = (kind, name_of(fields)) {
            names.numbered.insert(name.to_owned());
        }
        for name in [name_of(fields), text_at(fields, "namespace")]
            .into_iter()
            .flatten()
        {
            names.add_landmarks(name);
        }
        if let Some("Gt" | "Lt") = text_at(fields, "operator") {
            keys.extend(text_at(fields, "key"));
        }
        for (_, expression) in fields.iter().filter(|it| is_expression(kind, it.0)) {
            keys.extend(converted(expression.as_str().unwrap_or_default()));
        }
    });
    // An argument may hold the key, as in `int(labels[args.key])`.
    each_map(documents, "", &mut |_, fields| {
        for (key, value) in fields
            .get("args")
            .and_then(Json::as_object)
            .into_iter()
            .flatten()
        {
            keys.extend(value.as_str().filter(|_| keys.contains(key.as_str())));
        }
    });
    keys.iter().for_each(|it| add_figure(it, &mut names));
    each_map(documents, "", &mut |kind, fields| {
        let is_figure = |key: &str| keys.contains(key) || keys.contains(last_part(key));
        for (_, value) in fields.iter().filter(|it| is_figure(it.0)) {
            texts(value.get("string").or(Some(value))).for_each(|it| add_figure(it, &mut names));
        }
        if text_at(fields, "key").is_some_and(is_figure) {
            let values = texts(fields.get("value")).chain(texts(fields.get("values")));
            values.for_each(|it| add_figure(it, &mut names));
        }
        if replaces_long_names {
            add_long_names(kind, fields, &mut names);
        }
    });
    names
}

/// A device's attribute may be written with its domain.
fn last_part(key: &str) -> &str {
    key.rsplit('/').next().unwrap_or(key)
}

/// How many bytes of it are a version such as `v1.32.3`.
pub(super) fn version_length(text: &str) -> usize {
    let digits = text.strip_prefix('v').unwrap_or(text);
    let rest = digits.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
    let is_version = digits[..digits.len() - rest.len()].contains('.')
        && (rest.is_empty() || rest.starts_with(['-', '+']));
    if is_version {
        text.len() - rest.len()
    } else {
        0
    }
}

fn add_figure(text: &str, names: &mut Names) {
    let length = match text.parse::<Quantity>().is_ok() || parse_go_duration(text).is_ok() {
        true => text.len(),
        false => version_length(text),
    };
    if text[..length].contains(|it: char| it.is_ascii_digit()) {
        names.figures.insert(text.to_owned(), length);
    }
}

fn add_long_names(kind: &str, fields: &Fields, names: &mut Names) {
    match (kind, name_of(fields)) {
        ("Node", Some(name)) => names.add_long_name("node", name),
        ("PersistentVolume", Some(name)) => names.add_long_name("volume", name),
        _ => {}
    }
    for (field, noun) in [("uid", "uid"), ("volumeHandle", "handle")] {
        texts(fields.get(field)).for_each(|it| names.add_long_name(noun, it));
    }
    // The tag stays apart, since an image without one is `:latest`.
    for image in texts(fields.get("image")).chain(texts(fields.get("names"))) {
        let image = image.split('@').next().unwrap_or(image);
        let untagged = image.rsplit_once(':').filter(|it| !it.1.contains('/'));
        names.add_long_name("image", untagged.map_or(image, |it| it.0));
    }
}

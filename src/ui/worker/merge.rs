//! The editors' texts as lists of objects, so that one text can be laid over another. A document
//! in which nothing changes keeps its text.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::base::SourceFile;
use crate::load::dump::parsable;
use crate::load::panes::{self, Pane};
use crate::yaml::{append, documents, kind, read_as_written, to_yaml};

const CONFIG: &str = "the scheduler config";

pub struct Object<'a> {
    /// Such as "Deployment shop/web". Objects with the same name replace each other.
    pub name: Option<String>,
    pub pane: Pane,
    pub json: Json,
    /// `None` for an item of a List.
    text: Option<&'a str>,
}

struct Document<'a> {
    pane: Pane,
    text: &'a str,
    objects: Vec<Object<'a>>,
}

pub struct Objects<'a>(Vec<Document<'a>>);

pub type ById<'o, 'a> = FxHashMap<String, &'o Object<'a>>;

/// The name of an object in an API group. The default namespace goes without saying.
pub fn name_of(kind: &str, namespace: &str, name: &str) -> String {
    match namespace {
        "" | "default" => format!("{kind} {name}"),
        _ => format!("{kind} {namespace}/{name}"),
    }
}

impl<'a> Object<'a> {
    fn new(pane: Pane, json: Json, text: Option<&'a str>) -> Self {
        let field = |pointer| json.pointer(pointer).and_then(Json::as_str);
        let name = match field("/kind").unwrap_or_default() {
            kind @ ("Scenario" | "WhatIf" | "Comparison") => Some(format!("the {kind}")),
            kind @ "ExtenderStub" => field("/urlPrefix").map(|url| name_of(kind, "", url)),
            kind @ "Dump" => field("/file").map(|file| name_of(kind, "", file)),
            "KubeSchedulerConfiguration" => Some(CONFIG.to_owned()),
            "ConfigMap" if json.to_string().contains("KubeSchedulerConfiguration") => {
                Some(CONFIG.to_owned())
            }
            "" | "SchedulerConfiguration" if pane == Pane::Config && !json.is_null() => {
                Some(CONFIG.to_owned())
            }
            kind => {
                let namespace = field("/metadata/namespace").unwrap_or_default();
                let name = field("/metadata/name").or(field("/name"));
                name.map(|name| name_of(kind, namespace, name))
            }
        };
        Self {
            name,
            pane,
            json,
            text,
        }
    }

    /// An object with no name is known by all that it says.
    pub fn id(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.content())
    }

    pub fn is(&self, kind: &str) -> bool {
        self.json["kind"] == kind
    }

    pub fn uid(&self) -> Option<&str> {
        self.json["metadata"]["uid"].as_str()
    }

    /// A changed comment is a difference too.
    pub fn is_same_as(&self, other: &Object) -> bool {
        self.json == other.json
            && (self.text.is_none() || other.text.is_none() || self.content() == other.content())
    }

    fn content(&self) -> String {
        match self.text {
            Some(text) => text.trim_start_matches("---").trim().to_owned(),
            None => self.json.to_string(),
        }
    }
}

impl<'a> Document<'a> {
    fn read(pane: Pane, text: &'a str) -> Self {
        let (mut values, mut is_list) = (Vec::new(), false);
        let clean = parsable(text.to_owned());
        let parsed = read_as_written(&clean, 0, &mut |value, implied_kind| {
            let mut json = value.to_json();
            is_list |= implied_kind.is_some();
            if let (Some(kind), Some(fields)) = (implied_kind, json.as_object_mut()) {
                fields.entry("kind").or_insert(kind.into());
            }
            values.push(json);
        });
        if parsed.is_err() {
            // All that can be told of it is its kind, which is enough to know a config.
            let kind = kind(text).map(|kind| serde_json::json!({ "kind": kind }));
            (values, is_list) = (vec![kind.unwrap_or_default()], false);
        }
        let own_text = (!is_list && values.len() == 1).then_some(text);
        let object = |json| Object::new(pane, json, own_text);
        Self {
            pane,
            text,
            objects: values.into_iter().map(object).collect(),
        }
    }
}

impl<'a> Objects<'a> {
    /// `editors` has a file for each of `Pane::ALL`, or none.
    pub fn read(editors: &'a [SourceFile]) -> Self {
        let of_pane = |(pane, file): (Pane, &'a SourceFile)| {
            let documents = documents(&file.text).into_iter();
            documents.map(move |(_, text)| Document::read(pane, text))
        };
        let editors = Pane::ALL.into_iter().zip(editors);
        Self(editors.flat_map(of_pane).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Object<'a>> {
        self.0.iter().flat_map(|document| &document.objects)
    }

    pub fn by_id(&self) -> ById<'_, 'a> {
        self.iter().map(|object| (object.id(), object)).collect()
    }

    /// The editors with these objects, less those that `is_removed` names, and with the chosen
    /// objects of `upper` over them. A replacement keeps the original's place, since order
    /// decides ties.
    pub fn under(
        &self,
        upper: &Objects<'a>,
        is_chosen: impl Fn(&Object) -> bool,
        is_removed: impl Fn(&str) -> bool,
    ) -> Vec<SourceFile> {
        let mut editors = panes::split(&[]).to_vec();
        let mut unplaced = upper.by_id();
        unplaced.retain(|_, object| is_chosen(object));
        self.write(&mut editors, |object| {
            let id = object.id();
            match unplaced.get(&id) {
                Some(other) if other.pane == object.pane => unplaced.remove(&id),
                Some(_) => None,
                None => (!is_removed(&id)).then_some(object),
            }
        });
        upper.write(&mut editors, |object| {
            unplaced.contains_key(&object.id()).then_some(object)
        });
        editors
    }

    /// Appends what `choose` gives for each object.
    fn write<'o>(
        &'o self,
        editors: &mut [SourceFile],
        mut choose: impl FnMut(&'o Object<'a>) -> Option<&'o Object<'a>>,
    ) {
        for document in &self.0 {
            let editor = &mut editors[document.pane as usize].text;
            let chosen: Vec<_> = document.objects.iter().filter_map(&mut choose).collect();
            let own = document.objects.iter().map(std::ptr::from_ref);
            if own.eq(chosen.iter().copied().map(std::ptr::from_ref)) {
                append(editor, document.text);
                continue;
            }
            for object in chosen {
                match object.text {
                    Some(text) => append(editor, text),
                    None => append(editor, &to_yaml(&object.json)),
                }
            }
        }
    }
}

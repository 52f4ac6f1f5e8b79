//! From one document to the part of it that a result can depend on.
//!
//! The decoders that load a scenario also decide what is kept, so a field that schedlab does not
//! read is never shared. What they refuse is not understood, and is an error here too.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use super::annotations::{self, Annotations, OF_OBJECT, OF_TEMPLATE};
use super::expressions::Expressions;
use super::left_out::{LeftOut, Omission};
use crate::api::{ANNOTATIONS_DIGEST, DeviceTaintRule, Key, Kind, Object};
use crate::base::Diagnostic;
use crate::config::{Args, CONFIG_KIND, Catalog, Provenance, check_args_schema, check_schema};
use crate::features::Release;
use crate::load::documents::Documents;
use crate::load::dump::key_of;
use crate::load::kinds::OWN_KINDS;
use crate::load::pools::NodePool;
use crate::load::wrappers::{embedded_configs, printed_config};
use crate::load::{apply, node_template, objects, other_workloads, own_documents};
use crate::yaml::{Entry, Oddity, Value, merge_patch};

/// The fields of a config's parts that can change a result. Other parts are kept whole.
const CONFIG_FIELDS: [(&str, &[&str]); 3] = [
    ("clientConnection", &["qps", "burst"]),
    ("tlsConfig", &["insecure"]),
    (
        "leaderElection",
        &[
            "leaderElect",
            "leaseDuration",
            "renewDeadline",
            "retryPeriod",
            "resourceLock",
        ],
    ),
];

/// No decoder reads it, but a Job cannot be applied without it.
const JOB_RESTART_POLICY: &str = "spec.template.spec.restartPolicy";

#[derive(Default)]
pub(super) struct Allowlist {
    pub expressions: Expressions,
    pub annotations: Annotations,
    pub left_out: LeftOut,
    /// The objects that manifests are applied to, with whether what is left out restarts their
    /// pods.
    pub applied: FxHashMap<(Kind, Key), bool>,
}

impl Allowlist {
    /// The documents that take this one's place. `source` is the text that it was read from.
    pub fn document(
        &mut self,
        document: &Value,
        implied_kind: Option<&str>,
        source: &str,
    ) -> Result<Vec<Json>, Diagnostic> {
        let implied_kind = implied_kind.filter(|kind| !kind.is_empty());
        let Some(name) = document.text_at("kind").or(implied_kind) else {
            return match printed_config(document, source)? {
                Some(config) => {
                    // A Talos patch or a chart's values may hold anything beside the config.
                    let is_printed = document.entries().iter().all(|it| {
                        it.key == "componentconfig"
                            || it.key == "config" && it.value.text().is_some()
                    });
                    self.left_out.add(Omission::Field, usize::from(!is_printed));
                    Ok(vec![self.config(&config)?])
                }
                None => objects::identify(document).map(|_| Vec::new()),
            };
        };
        let version = document.text_at("apiVersion");
        let is_ours =
            OWN_KINDS.contains(&name) && version.is_none_or(|it| it.starts_with("schedlab"));
        Ok(vec![match Kind::parse(name, version) {
            Some(kind) => self.object(kind, document, false)?,
            None if name == CONFIG_KIND => self.config(document)?,
            None if node_template::is_one(document) => self.node_template(document)?,
            None if is_ours => self.own_document(document, source)?,
            None => return self.other_kind(name, document, source),
        }])
    }

    /// Only the config inside a wrapper is kept, or the workloads that stand for the object.
    fn other_kind(
        &mut self,
        kind: &str,
        document: &Value,
        source: &str,
    ) -> Result<Vec<Json>, Diagnostic> {
        if let Some(kept) = NodePool::read(document)
            .map(|it| it.to_json())
            .or_else(|| DeviceTaintRule::kept_of(document))
        {
            self.left_out
                .add(Omission::Elsewhere, usize::from(kept != document.to_json()));
            return Ok(vec![kept]);
        }
        let configs = embedded_configs(document, source)?;
        if configs.is_empty() {
            return self.stand_ins(kind, document);
        }
        let unread = unread_fields_of_wrapper(document, "");
        self.left_out.add(Omission::Field, unread);
        configs.iter().map(|config| self.config(config)).collect()
    }

    fn stand_ins(&mut self, kind: &str, document: &Value) -> Result<Vec<Json>, Diagnostic> {
        let what = match kind {
            "Secret" => Omission::Secret,
            _ => Omission::Object,
        };
        self.left_out.add(what, 1);
        let workloads = other_workloads::workloads_of(document);
        (workloads
            .iter()
            .map(|(kind, it)| self.object(*kind, it, false)))
        .collect()
    }

    fn manifests(&mut self, manifests: &Value) -> Result<Json, Diagnostic> {
        let mut kept = Vec::new();
        for manifest in manifests.items().iter().filter(|it| !it.is_null()) {
            let Some(kind) = objects::identify(manifest)? else {
                kept.extend(DeviceTaintRule::kept_of(manifest));
                kept.extend(
                    self.stand_ins(manifest.text_at("kind").unwrap_or_default(), manifest)?,
                );
                continue;
            };
            let mut json = self.object(kind, manifest, false)?;
            let restarts = self.applied.get(&(kind, key_of(kind, manifest)));
            let has_lost_some = json["spec"]["template"] != manifest.to_json()["spec"]["template"];
            if (has_lost_some || restarts == Some(&true)) && json["metadata"].is_object() {
                self.left_out.add(Omission::Elsewhere, 1);
                let told = restarts.map_or("unknown".to_owned(), bool::to_string);
                merge_patch(
                    &mut json["metadata"],
                    &json!({"annotations": {apply::RESTARTS_PODS: told}}),
                );
            }
            kept.push(json);
        }
        Ok(kept.into())
    }

    /// It says which fields a manifest removes, so it stays where one is applied, less the rest.
    fn last_applied(&mut self, kind: Kind, object: &Value) -> Option<Json> {
        self.applied.get(&(kind, key_of(kind, object)))?;
        let text = object
            .at("metadata.annotations")?
            .text_at(apply::LAST_APPLIED)?;
        let json: Json = serde_json::from_str(text).ok()?;
        let kept = self.object(kind, &Value::from_json(&json, object.span), false);
        Some(kept.ok()?.to_string().into())
    }

    fn object(&mut self, kind: Kind, object: &Value, is_patch: bool) -> Result<Json, Diagnostic> {
        let (_, unknown) =
            Object::decode(kind, object, |_, _| true).map_err(|error| error.to_diagnostic())?;
        let policy = object.at(JOB_RESTART_POLICY).and_then(Value::text);
        let has_policy = kind == Kind::Job && matches!(policy, Some("Never" | "OnFailure"));
        let unread: FxHashSet<&str> = (unknown.iter())
            .filter(|field| field.oddity == Oddity::Unknown)
            .map(|field| field.path.as_str())
            .filter(|&path| path != "kind" && path != "apiVersion")
            .filter(|&path| !(has_policy && path == JOB_RESTART_POLICY))
            .collect();
        // A List may have implied the kind.
        let mut json = json!({"apiVersion": object.text_at("apiVersion"), "kind": kind.name()});
        for entry in object.entries() {
            if entry.key != "kind" && entry.key != "apiVersion" {
                json[&*entry.key] = entry.value.to_json();
            }
        }
        if let (Json::Object(fields), None) = (&mut json, object.text_at("apiVersion")) {
            fields.shift_remove("apiVersion");
        }
        let digests = [OF_OBJECT, OF_TEMPLATE].map(|place| {
            let pointer = format!("/{}", place.replace('.', "/"));
            let all = match json.pointer(&pointer)? {
                patch if is_patch => {
                    let target = (kind.name(), object);
                    self.annotations.patched(target, place, patch)
                }
                written if place == OF_TEMPLATE => written.clone(),
                _ => return None,
            };
            Some((pointer, annotations::digest(&all, &self.expressions)))
        });
        let annotations_before = self.left_out.count(Omission::Annotation);
        self.retain_read(&mut json, "", &unread);
        // A patch that removes the last unread annotation has to remove the digest too.
        let lost_some = self.left_out.count(Omission::Annotation) > annotations_before;
        for (pointer, digest) in digests.into_iter().flatten() {
            if let Some(kept @ Json::Object(_)) = json.pointer_mut(&pointer)
                && (!digest.is_null() || is_patch && lost_some)
            {
                kept[ANNOTATIONS_DIGEST] = digest;
            }
        }
        if let Some(kept) = self.last_applied(kind, object) {
            json["metadata"]["annotations"][apply::LAST_APPLIED] = kept;
        }
        Ok(json)
    }

    fn retain_read(&mut self, json: &mut Json, path: &str, unread: &FxHashSet<&str>) {
        let path_of = |key: &str| match path {
            "" => key.to_owned(),
            _ => format!("{path}.{key}"),
        };
        match json {
            _ if path.ends_with(OF_OBJECT) => {
                annotations::retain_read(json, &self.expressions, &mut self.left_out)
            }
            Json::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.retain_read(item, &format!("{path}[{index}]"), unread);
                }
            }
            Json::Object(fields) => {
                // Of the conditions' messages, only the scheduler's own is shown.
                let drops_message = path.contains("status.conditions[")
                    && fields.get("type").is_none_or(|it| it != "PodScheduled")
                    && !self.expressions.mention("message");
                fields.retain(|key, value| {
                    let is_unread =
                        unread.contains(path_of(key).as_str()) || drops_message && key == "message";
                    match (is_unread, key.as_str(), value.as_array()) {
                        (false, ..) => {}
                        (_, "env", Some(all)) if !all.is_empty() => {
                            self.left_out.add(Omission::EnvValue, all.len())
                        }
                        _ => self.left_out.add(Omission::Field, 1),
                    }
                    !is_unread
                });
                for (key, value) in fields {
                    self.retain_read(value, &path_of(key), unread);
                }
            }
            _ => {}
        }
    }

    fn node_template(&mut self, template: &Value) -> Result<Json, Diagnostic> {
        check_own_document(template, "")?;
        let mut node = template.clone();
        let own_fields = ["count", "zones"].map(|key| node.take(key));
        let mut json = self.object(Kind::Node, &node, false)?;
        json["kind"] = node_template::KIND.into();
        for entry in own_fields.into_iter().flatten() {
            json[&*entry.key] = entry.value.to_json();
        }
        Ok(json)
    }

    /// These are decoded strictly, so all of their fields are read, except for `metadata`.
    fn own_document(&mut self, document: &Value, source: &str) -> Result<Json, Diagnostic> {
        check_own_document(document, source)?;
        let mut json = document.to_json();
        let Json::Object(fields) = &mut json else {
            return Ok(json);
        };
        let before = fields.len();
        fields.retain(|key, value| match key.as_str() {
            "metadata" => value.is_object(),
            "apiVersion" | "description" => value.is_string(),
            "standIn" => value.is_boolean(),
            _ => true,
        });
        self.left_out.add(Omission::Field, before - fields.len());
        for (key, value) in fields {
            let Some(written) = document.get(key) else {
                continue;
            };
            match (document.text_at("kind"), key.as_str()) {
                (_, "metadata") => {
                    self.retain_fields(value, |key, value| key == "name" && value.is_string())
                }
                // A bare 1.30 would come back as 1.3.
                (_, "kubernetes") if !value.is_string() => {
                    let span = written.span;
                    *value = source.get(span.start as usize..span.end as usize).into();
                }
                (_, "urlPrefix") => self.drop_url_password(value),
                (Some("Scenario"), "events") => *value = self.events(written)?,
                (Some(apply::KIND), "manifests") => *value = self.manifests(written)?,
                (Some("Comparison"), "config") => {
                    *value = self.config(&own_documents::read_config(written, source)?)?
                }
                _ => {}
            }
        }
        Ok(json)
    }

    fn events(&mut self, events: &Value) -> Result<Json, Diagnostic> {
        let mut kept = Vec::new();
        for event in events.items() {
            let mut verbs = ["create", "patch", "delete"].into_iter();
            let Some((verb, target)) = verbs.find_map(|verb| Some((verb, event.get(verb)?))) else {
                continue;
            };
            let targets = match objects::identify(target)? {
                Some(kind) => vec![self.object(kind, target, verb == "patch")?],
                None if verb == "create" && node_template::is_one(target) => {
                    vec![self.node_template(target)?]
                }
                None => {
                    let stand_ins =
                        self.stand_ins(target.text_at("kind").unwrap_or_default(), target)?;
                    stand_ins.into_iter().filter(|_| verb == "create").collect()
                }
            };
            let at = event.get("at").map(Value::to_json);
            kept.extend(
                targets
                    .into_iter()
                    .map(|target| json!({"at": at, verb: target})),
            );
        }
        Ok(kept.into())
    }

    fn config(&mut self, config: &Value) -> Result<Json, Diagnostic> {
        check_schema(config)?;
        let mut json = config.to_json();
        self.retain_config_fields(&mut json);
        for extender in items_at(&mut json, "extenders") {
            self.retain_config_fields(extender);
            if let Some(url) = extender.get_mut("urlPrefix") {
                self.drop_url_password(url);
            }
        }
        let written = config.get("profiles").map_or(&[][..], Value::items);
        for (profile, written) in items_at(&mut json, "profiles").zip(written) {
            let written = written.get("pluginConfig").map_or(&[][..], Value::items);
            for (entry, written) in items_at(profile, "pluginConfig").zip(written) {
                let name = written.text_at("name").unwrap_or_default();
                if let Some((args, written)) = entry.get_mut("args").zip(written.get("args")) {
                    self.plugin_args(name, args, written)?;
                }
            }
        }
        Ok(json)
    }

    fn plugin_args(
        &mut self,
        plugin: &str,
        args: &mut Json,
        written: &Value,
    ) -> Result<(), Diagnostic> {
        let catalog = Catalog::with_out_of_tree(Release::NEWEST);
        let is_out_of_tree =
            (catalog.get(plugin.into())).is_some_and(|it| it.provenance == Provenance::OutOfTree);
        if let Some(checked) = check_args_schema(plugin, written, &catalog) {
            checked
        } else if is_out_of_tree
            && let Some(started) = catalog.start(plugin, &Args::Opaque(args.clone()))
        {
            (started.map(drop)).map_err(|why| Diagnostic::error(why).at(written.span))
        } else {
            let unread = self.expressions.retain_read_arguments(plugin, args);
            self.left_out.add(Omission::Field, unread);
            Ok(())
        }
    }

    fn retain_config_fields(&mut self, parent: &mut Json) {
        for (part, kept) in CONFIG_FIELDS {
            if let Some(part) = parent.get_mut(part) {
                self.retain_fields(part, |key, _| kept.contains(&key));
            }
        }
    }

    fn retain_fields(&mut self, json: &mut Json, keeps: impl Fn(&str, &Json) -> bool) {
        let Json::Object(fields) = json else { return };
        fields.retain(|key, value| {
            let what = match key.as_str() {
                "keyData" => Omission::TlsKey,
                _ => Omission::Field,
            };
            let is_kept = keeps(key, value);
            self.left_out.add(what, usize::from(!is_kept));
            is_kept
        });
    }

    fn drop_url_password(&mut self, url: &mut Json) {
        if let Some(safe) = url.as_str().and_then(without_user_info) {
            *url = safe.into();
            self.left_out.add(Omission::UrlPassword, 1);
        }
    }
}

/// All but its type, its name and the string that holds the config. `parent` is the key above.
fn unread_fields_of_wrapper(value: &Value, parent: &str) -> usize {
    let unread = |entry: &Entry| match (parent, &*entry.key, entry.value.text()) {
        ("", "apiVersion" | "kind", _) | ("metadata", "name" | "namespace", _) => {
            usize::from(entry.value.text().is_none_or(|text| text.contains(' ')))
        }
        ("", "metadata" | "data" | "spec", None) if !entry.value.entries().is_empty() => {
            unread_fields_of_wrapper(&entry.value, &entry.key)
        }
        ("data" | "spec", _, Some(text)) if text.contains(CONFIG_KIND) => 0,
        _ => 1,
    };
    value.entries().iter().map(unread).sum()
}

/// `None` if the URL has no `user:password@`.
pub(super) fn without_user_info(url: &str) -> Option<String> {
    let (before, host) = url.rsplit_once('@')?;
    let scheme = before.find("://").map_or("", |at| &before[..at + 3]);
    Some([scheme, host].concat())
}

fn items_at<'a>(json: &'a mut Json, key: &str) -> impl Iterator<Item = &'a mut Json> {
    let items = json.get_mut(key).and_then(Json::as_array_mut);
    items.into_iter().flatten()
}

fn check_own_document(document: &Value, source: &str) -> Result<(), Diagnostic> {
    let mut documents = Documents::default();
    documents.sort(document, None, source);
    let mut problems = documents.problems.into_iter().map(Diagnostic::from);
    problems.find(Diagnostic::is_error).map_or(Ok(()), Err)
}

//! Lays a scenario's manifests over its objects, one after another, and refuses what the API
//! server would.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::apply::{Applied, refused};
use super::documents::Documents;
use super::loader::Loader;
use super::objects::{decode_object, identify};
use super::{node_template, other_workloads};
use crate::api::{Kind, Object, QuotaUsage, Refusal, Store, admit, refusals};
use crate::base::{Diagnostic, Order, SourceFile};
use crate::features::Release;
use crate::scenario::{Event, Operation};
use crate::yaml::{Editor, Value, read_as_written};

/// All that is written of one of the scenario's objects, read by schedlab or not.
fn written(object: &Object, loader: &Loader, files: &[SourceFile]) -> Option<Json> {
    let span = object.metadata().span?;
    let mut json = None;
    match loader.dumps.iter().find(|dump| dump.file == span.file) {
        Some(dump) => read_as_written(&dump.open(span)?.2, 0, &mut |it, _| {
            json = Some(it.to_json())
        })
        .ok()?,
        None => json = Some(Editor::object(files, span)?.root.to_json()),
    }
    // It may stand for this object without being it, as a NodeTemplate does.
    json.filter(|it| it["metadata"]["name"] == object.metadata().name.as_str())
}

impl Documents {
    /// Puts the writes in the what-if. Returns the objects as the manifests leave them.
    pub(super) fn apply_manifests(
        &mut self,
        (objects, store): (&[Object], &Store),
        (loader, files): (&Loader, &[SourceFile]),
        release: Release,
    ) -> Vec<Object> {
        let manifests = self.decode_manifests(objects);
        if manifests.is_empty() {
            return Vec::new();
        }
        let id = |object: &Object| (object.kind(), object.metadata().key());
        let last: FxHashMap<_, _> = manifests
            .iter()
            .map(|(object, _)| id(object))
            .zip(0..)
            .collect();
        let live = objects.iter().filter(|it| last.contains_key(&id(it)));
        let live: FxHashMap<_, _> = live.map(|it| (id(it), it)).collect();
        let (mut store, mut usage, mut applied) =
            (store.clone(), QuotaUsage::default(), Vec::<Object>::new());
        (store.quotas.iter()).for_each(|quota| usage.recount(quota, objects.iter(), release));
        let lists_namespaces = store.namespaces.iter().any(|it| it.metadata.is_stored());
        for (index, (decoded, manifest)) in manifests.into_iter().enumerate() {
            let (name, span) = (id(&decoded), manifest.span_of("metadata.name"));
            if last[&name] != index {
                let note = Diagnostic::note(format!(
                    "a later manifest of {} takes the place of this one",
                    decoded.title()
                ));
                self.problems.push(note.at(span).into());
                continue;
            }
            let namespace = decoded.metadata().namespace;
            if lists_namespaces
                && !matches!(namespace.as_str(), "" | "default")
                && store.namespaces.named(namespace).is_none()
            {
                let warning = Diagnostic::warning(format!(
                    "a real API server would refuse this: namespaces {:?} not found",
                    namespace.as_str()
                ));
                self.problems.push(warning.at(span).into());
            }
            let old = live.get(&name).map(|&old| {
                (
                    old,
                    written(old, loader, files).unwrap_or_else(|| old.to_json()),
                )
            });
            let old = old.as_ref().map(|(object, json)| (*object, json));
            let Some(Applied {
                mut object,
                operation,
                restarts_pods,
            }) = Applied::new(decoded, &manifest, old, &mut self.problems)
            else {
                continue;
            };
            let mut found = match admit(&mut object, &store, release) {
                Ok(()) => refusals(&object, &store, release),
                Err(error) => vec![Refusal::forbidden(error.path, error.problem)],
            };
            if found.is_empty() && matches!(operation, Operation::Create(_)) {
                found.extend(usage.refusal(&object, &store, release));
                usage.add(&object, &store, release);
            }
            self.problems
                .extend(found.iter().map(|it| refused(&object, it, &manifest)));
            store.insert(object.clone());
            applied.push(object);
            let what_if = self.what_if.get_or_insert_default();
            what_if.restarts.insert(name, restarts_pods);
            what_if.applied.push(Event {
                at: Default::default(),
                operation,
                span,
            });
        }
        applied
    }

    /// In the order of admission, but with quotas before what they limit.
    fn decode_manifests(&mut self, objects: &[Object]) -> Vec<(Object, Value<'static>)> {
        let mut decoded = Vec::new();
        for manifest in std::mem::take(&mut self.manifests) {
            let parts = match identify(&manifest) {
                Ok(Some(kind)) => vec![(kind, manifest)],
                Ok(None) if node_template::is_one(&manifest) => {
                    let error = Diagnostic::error(
                        "a NodeTemplate is no manifest: give it with the cluster",
                    );
                    self.problems
                        .push(error.at(manifest.span_of("kind")).into());
                    continue;
                }
                Ok(None) => {
                    self.other_kind(&manifest, other_workloads::has_children(&manifest, objects))
                }
                Err(error) => {
                    self.problems.push(error.into());
                    continue;
                }
            };
            for (kind, manifest) in parts {
                let Some(object) = decode_object(kind, &manifest, false, &mut self.problems) else {
                    continue;
                };
                if object.metadata().name.is_empty() {
                    let message = format!(
                        "from {}: cannot use generate name with apply",
                        object.metadata().generate_name
                    );
                    self.problems
                        .push(Diagnostic::error(message).at(object.metadata().span).into());
                    continue;
                }
                decoded.push((object, manifest));
            }
        }
        decoded.order_by_key(|(object, _)| {
            Some(object.kind()).filter(|&it| it != Kind::ResourceQuota)
        });
        decoded
    }
}

//! `kubectl apply`: from manifests and the objects that are there to the writes that it makes.

use std::rc::Rc;

use serde_json::Value as Json;

use super::objects::decode_object;
use super::strategic_merge::{difference, three_way};
use crate::api::{FieldError, Kind, Object, Pod, Refusal, WorkloadSpec, missing_fields, validate};
use crate::base::{Diagnostic, Problem, SourceFile, listed};
use crate::scenario::Operation;
use crate::yaml::{Oddity, Value, documents, read_as_written, to_yaml};

pub(crate) const KIND: &str = "Apply";
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// On a manifest in a link, which lacks `env` and the like: whether those differ from the
/// cluster's. It is `true`, `false` or `unknown`.
pub(crate) const RESTARTS_PODS: &str = "schedlab/restarts-pods";

/// Values that the API server fills in, so that writing them out changes nothing.
const DEFAULTS: [(&str, &str); 5] = [
    (".imagePullPolicy", "IfNotPresent"),
    (".terminationMessagePath", "/dev/termination-log"),
    (".terminationMessagePolicy", "File"),
    (".dnsPolicy", "ClusterFirst"),
    (".restartPolicy", "Always"),
];

/// The file's manifests as one `Apply` document, with their comments.
pub fn as_document(file: &SourceFile) -> SourceFile {
    let mut wrapped = format!("apiVersion: schedlab/v1\nkind: {KIND}\nmanifests:\n");
    for (_, text) in documents(&file.text) {
        let mut items = Vec::new();
        let parsed = read_as_written(text, 0, &mut |item, implied_kind| {
            items.push((
                with_kind(item, implied_kind).to_json(),
                implied_kind.is_some(),
            ));
        });
        let texts = match items[..] {
            _ if parsed.is_err() => vec![text.to_owned()],
            [(_, false)] => vec![text.to_owned()],
            _ => items.iter().map(|(json, _)| to_yaml(json)).collect(),
        };
        for text in texts {
            let lines = text
                .lines()
                .map(|line| line.strip_prefix("---").unwrap_or(line));
            let lines = lines
                .skip_while(|line| line.is_empty())
                .filter(|line| *line != "...");
            wrapped += "-\n";
            wrapped.extend(lines.map(|line| format!("  {line}\n")));
        }
    }
    SourceFile::new(&file.name, wrapped)
}

/// An item of a List may have no `kind` of its own.
pub(super) fn with_kind(item: Value, implied_kind: Option<&str>) -> Value<'static> {
    let mut item: Value = item;
    implied_kind
        .filter(|it| !it.is_empty())
        .inspect(|kind| item.default_to("kind", kind));
    item.into_owned()
}

/// An object that is in the cluster, with all that is written of it, read by schedlab or not.
pub type Live<'a> = (&'a Object, &'a Json);

/// The write that applies `manifest`, or why the API server would not take the result. Its
/// admission plugins have their say when the write is made.
pub fn operation(
    kind: Kind,
    manifest: &Value,
    live: Option<Live>,
) -> Result<Operation, Vec<Diagnostic>> {
    let mut problems = Vec::new();
    let decoded = decode_object(kind, manifest, false, &mut problems);
    let applied = decoded.and_then(|object| Applied::new(object, manifest, live, &mut problems));
    (applied.map(|it| it.operation))
        .ok_or_else(|| problems.into_iter().map(Diagnostic::from).collect())
}

pub(super) struct Applied {
    /// As it is once the manifest is applied.
    pub object: Object,
    pub operation: Operation,
    /// A field that schedlab does not read has changed in the pod template.
    pub restarts_pods: bool,
}

impl Applied {
    /// `decoded` is what `manifest` itself says.
    pub fn new(
        decoded: Object,
        manifest: &Value,
        live: Option<Live>,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let (kind, span) = (decoded.kind(), decoded.metadata().span);
        let json = as_sent(kind, manifest.to_json());
        let mut last_applied = Json::Null;
        let merged = live.map_or(json.clone(), |(object, written)| {
            last_applied = last_applied_to(kind, written);
            three_way("", &object.to_json(), &json, &last_applied)
        });
        let mut object = Object::decode(kind, &Value::from_json(&merged, manifest.span), |_, _| {
            false
        })
        .map_err(|error| problems.push(error.to_diagnostic().into()))
        .ok()?
        .0;
        let metadata = object.metadata_mut();
        (metadata.namespace, metadata.span) = (decoded.metadata().namespace, span);
        let mut errors: Vec<_> = validate(&object).into_iter().map(Refusal::from).collect();
        errors.extend(missing_fields(&object));
        errors.extend(restart_policy(kind, &json, live.is_some()).map(Refusal::from));
        errors.extend(
            live.and_then(|(old, _)| immutable(old, &object))
                .map(Refusal::from),
        );
        problems.extend(errors.iter().map(|it| refused(&object, it, manifest)));
        if !errors.is_empty() {
            return None;
        }
        let Some((old, written)) = live else {
            let operation = Operation::Create(object.clone());
            return Some(Self {
                object,
                operation,
                restarts_pods: false,
            });
        };
        if last_applied.is_null() {
            problems.extend(leftovers(&decoded, &object).map(Problem::from));
        }
        let told = json["metadata"]["annotations"][RESTARTS_PODS].as_str();
        let restarts_pods = told.map_or_else(
            || {
                unread_template(kind, written)
                    != unread_template(kind, &three_way("", written, &json, &last_applied))
            },
            |told| told == "true",
        );
        if let Object::Deployment(it) | Object::StatefulSet(it) | Object::DaemonSet(it) =
            &mut object
            && Some(&it.spec.template) == old.pod_or_template()
        {
            if restarts_pods {
                Rc::make_mut(it).spec.template.metadata.renew_digest();
            } else if told == Some("unknown") {
                let message = format!(
                    "{} is not rolled out: a link does not say whether its env or the like changed",
                    old.title()
                );
                problems.push(Diagnostic::warning(message).at(span).into());
            }
        }
        let patch = difference(&old.to_json(), &object.to_json());
        let operation = Operation::Patch(kind, old.metadata().key(), patch);
        Some(Self {
            object,
            operation,
            restarts_pods,
        })
    }
}

/// An error in the API server's words, at its place in the manifest.
pub(super) fn refused(object: &Object, refusal: &Refusal, manifest: &Value) -> Problem {
    let message = Refusal::message(
        std::slice::from_ref(refusal),
        object.kind(),
        &object.metadata().name,
    );
    let mut error = Diagnostic::error(message).at(manifest.span_of(&refusal.error.path));
    error.hints.extend(refusal.error.hint.clone());
    error.into()
}

/// Less what only the API server and the controllers write. A node is created with its status.
fn as_sent(kind: Kind, mut json: Json) -> Json {
    if let Some(fields) = json.as_object_mut().filter(|_| kind != Kind::Node) {
        fields.shift_remove("status");
    }
    if let Some(Json::Object(metadata)) = json.get_mut("metadata") {
        metadata.retain(|key, _| {
            !matches!(
                key.as_str(),
                "uid" | "creationTimestamp" | "deletionTimestamp"
            )
        });
    }
    json
}

/// An object that was written by hand counts as having been applied. Null if nothing is known.
fn last_applied_to(kind: Kind, written: &Json) -> Json {
    match written["metadata"]["annotations"][LAST_APPLIED].as_str() {
        Some(text) => as_sent(kind, serde_json::from_str(text).unwrap_or_default()),
        None if written["metadata"]["uid"].is_null() => as_sent(kind, written.clone()),
        None => Json::Null,
    }
}

/// The fields of a pod template that schedlab does not read, by path.
fn unread_template(kind: Kind, object: &Json) -> Json {
    let value = Value::from_json(object, Default::default());
    let unknown = Object::decode(kind, &value, |_, _| true)
        .map(|it| it.1)
        .unwrap_or_default();
    let unread = unknown
        .into_iter()
        .filter(|it| it.oddity == Oddity::Unknown && it.path.starts_with("spec.template."));
    let fields = unread.filter_map(|it| Some((value.at(&it.path)?.to_json(), it.path)));
    let is_set = |json: &Json| {
        !json.is_null() && !matches!(json.to_string().as_str(), "[]" | "{}" | "false" | "\"\"")
    };
    let is_default = |json: &Json, path: &str| {
        DEFAULTS
            .iter()
            .any(|it| path.ends_with(it.0) && json == it.1)
    };
    fields
        .filter(|(json, path)| is_set(json) && !is_default(json, path))
        .map(|(json, path)| (path, json))
        .collect()
}

fn restart_policy(kind: Kind, manifest: &Json, exists: bool) -> Option<FieldError> {
    let path = "spec.template.spec.restartPolicy";
    match (
        kind,
        manifest["spec"]["template"]["spec"]["restartPolicy"].as_str(),
    ) {
        (Kind::Job, None | Some("Always")) if !exists => Some(FieldError::required(
            path,
            r#"valid values: "OnFailure", "Never""#,
        )),
        (Kind::Job, _) | (_, None | Some("Always")) => None,
        (_, Some(other)) => Some(FieldError::unsupported(path, other, &["Always"])),
    }
}

fn immutable(old: &Object, new: &Object) -> Option<FieldError> {
    if let (Object::Pod(old), Object::Pod(new)) = (old, new) {
        let placement = |pod: &Pod| {
            let (spec, requests) = (&pod.spec, pod.requests(Default::default()));
            (
                spec.node_selector.clone(),
                spec.affinity.clone(),
                spec.volumes.clone(),
                requests,
            )
        };
        let why =
            "Forbidden: pod updates may not change fields other than `spec.containers[*].image`";
        return (placement(old) != placement(new)).then(|| FieldError::new("spec", why));
    }
    let (kind, old, new) = (old.kind(), &old.workload()?.spec, &new.workload()?.spec);
    let claims = |spec: &WorkloadSpec| {
        Vec::from_iter(
            spec.volume_claim_templates
                .iter()
                .map(|it| (it.metadata.name, it.spec.clone())),
        )
    };
    match kind {
        Kind::StatefulSet => (old.selector != new.selector
            || old.pod_management_policy != new.pod_management_policy
            || claims(old) != claims(new))
        .then(|| {
            let why = "Forbidden: updates to statefulset spec for fields other than \
                 'replicas', 'ordinals', \
                    'template', 'updateStrategy', 'revisionHistoryLimit', \
                    'persistentVolumeClaimRetentionPolicy' and \
                    'minReadySeconds' are forbidden";
            FieldError::new("spec", why)
        }),
        Kind::Job if old.template != new.template && !old.suspend => Some(FieldError::new(
            "spec.template",
            "Invalid value: field is immutable",
        )),
        _ => (old.selector != new.selector)
            .then(|| FieldError::invalid("spec.selector", &new.selector, "field is immutable")),
    }
}

/// kubectl removes a field only if it knows that it once applied it. Helm would remove these.
fn leftovers(manifest: &Object, merged: &Object) -> Option<Diagnostic> {
    let [own, all] = [manifest, merged].map(|it| it.to_json()["spec"]["template"]["spec"].take());
    let fields = [
        "nodeSelector",
        "affinity",
        "tolerations",
        "topologySpreadConstraints",
        "priorityClassName",
    ];
    let kept = listed(fields.into_iter().filter(|&field| own[field] != all[field]));
    let message = format!(
        "{} keeps the {kept} that its manifest lacks, as with kubectl apply: it has no \
         {LAST_APPLIED} annotation",
        merged.title()
    );
    let hint = "to remove a field, set it to null in the manifest";
    (!kept.is_empty()).then(|| {
        Diagnostic::warning(message)
            .at(manifest.metadata().span)
            .hint(hint)
    })
}

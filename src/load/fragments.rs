//! Documents with no `kind`: a piece of a pod, a node or a config, or a chart's values.

use serde_json::{Value as Json, json};

use super::unknowns::{ANNOTATION, Unknown};
use crate::base::{Diagnostic, Edit, Span};
use crate::config::{API_VERSION, CONFIG_KIND};
use crate::yaml::{Value, block, documents, merge_patch, read};

pub(super) const RENDER_THE_CHART: &str =
    "render it, and paste the result: helm template NAME CHART -f values.yaml";

#[derive(Clone, Copy, PartialEq)]
enum Whole {
    Pod,
    Node,
    Config,
}

const POD_SPEC: &str = "affinity tolerations nodeSelector topologySpreadConstraints containers \
    initContainers priorityClassName priority schedulerName nodeName hostNetwork volumes overhead \
    runtimeClassName schedulingGates resourceClaims preemptionPolicy restartPolicy dnsPolicy \
    serviceAccountName securityContext terminationGracePeriodSeconds imagePullSecrets";

/// The keys of a fragment, and the path at which it stands in its object. A number is an index.
const PLACES: [(&str, Whole, &str); 11] = [
    (POD_SPEC, Whole::Pod, "spec"),
    (
        "nodeAffinity podAffinity podAntiAffinity",
        Whole::Pod,
        "spec affinity",
    ),
    ("resources", Whole::Pod, "spec containers 0"),
    ("requests limits", Whole::Pod, "spec containers 0 resources"),
    (
        "taints unschedulable podCIDR podCIDRs providerID",
        Whole::Node,
        "spec",
    ),
    ("allocatable capacity", Whole::Node, "status"),
    (
        "profiles extenders percentageOfNodesToScore parallelism",
        Whole::Config,
        "",
    ),
    (
        "plugins pluginConfig schedulerName",
        Whole::Config,
        "profiles 0",
    ),
    (
        "multiPoint filter score preScore postFilter",
        Whole::Config,
        "profiles 0 plugins",
    ),
    ("metadata spec status", Whole::Pod, ""),
    ("metadata spec status", Whole::Node, ""),
];

fn has_only(keys: &str, value: &Value) -> bool {
    let entries = value.entries();
    !entries.is_empty()
        && entries
            .iter()
            .all(|it| keys.split_whitespace().any(|key| it.key == key))
}

fn place_of(fragment: &Value) -> Option<(Whole, &'static str)> {
    let fits = |(keys, whole, path): &(&str, Whole, &str)| {
        let is_spec = |spec| {
            PLACES
                .iter()
                .any(|it| it.1 == *whole && it.2 == "spec" && has_only(it.0, spec))
        };
        let needs_a_spec = path.is_empty() && *whole != Whole::Config;
        has_only(keys, fragment) && (!needs_a_spec || fragment.get("spec").is_some_and(is_spec))
    };
    PLACES
        .into_iter()
        .find(fits)
        .map(|(_, whole, path)| (whole, path))
}

pub(super) fn is_one(text: &str) -> bool {
    let mut is_one = false;
    read(text, 0, &mut |it, _| is_one = place_of(&it).is_some()).is_ok() && is_one
}

/// Whether the line, in the first column, is a key that only a fragment has.
pub(super) fn starts_one(line: &str) -> bool {
    let keys = [
        "affinity:",
        "tolerations:",
        "nodeSelector:",
        "topologySpreadConstraints:",
        "spec:",
    ];
    keys.iter().any(|it| line.starts_with(it))
}

/// The error for a map with no `kind`, if more can be said than that. `source` is the file's text.
pub(super) fn explain(document: &Value, source: &str) -> Option<Diagnostic> {
    let Some((whole, path)) = place_of(document) else {
        let is_values = !document.entries().is_empty()
            && ["apiVersion", "metadata", "spec", "items"]
                .iter()
                .all(|it| document.get(it).is_none())
            && document
                .entries()
                .iter()
                .any(|it| !it.value.entries().is_empty());
        let error =
            Diagnostic::error("Object 'Kind' is missing: this looks like a Helm chart's values");
        return is_values.then(|| error.at(document.span).hint(RENDER_THE_CHART));
    };
    let (name, surroundings) = surroundings(whole, document, source);
    let nested = path
        .split_whitespace()
        .rev()
        .fold(document.to_json(), |inner, step| match step {
            "0" => json!([inner]),
            key => json!({key: inner}),
        });
    let mut object = surroundings;
    merge_patch(&mut object, &nested);
    if let Some(Json::Object(first)) = object.pointer_mut("/spec/containers/0") {
        first.entry("name").or_insert("app".into());
        first.entry("image").or_insert("app".into());
    }
    let fields = object.as_object()?.iter();
    let wrapped: String = fields
        .map(|(key, value)| block(key, value) + "\n")
        .collect();

    let start = document.span.start as usize;
    let (range, text) = documents(source)
        .into_iter()
        .find(|it| it.0.contains(&start))?;
    let kept = text
        .lines()
        .filter(|it| it.starts_with("---") || it.trim_start().starts_with('#'));
    let kept: String = kept
        .flat_map(|it| [if it.starts_with("---") { "---" } else { it }, "\n"])
        .collect();
    let edit = Edit::Replace {
        span: Span::new(document.span.file, range),
        text: kept + &wrapped,
    };
    let error = Diagnostic::error(format!(
        "Object 'Kind' is missing: this is a piece of a {name}"
    ));
    let place = if path.is_empty() {
        "its top".to_owned()
    } else {
        path.replace(" 0", "[0]").replace(' ', ".")
    };
    let hint = format!(
        "it belongs in a {name}, at {place}. If it is a chart's values, {RENDER_THE_CHART}"
    );
    Some(
        error
            .at(document.span)
            .hint(hint)
            .fix(format!("Wrap it in a {name}"), vec![edit]),
    )
}

/// The rest of the object. What is made up is marked as unknown.
fn surroundings(whole: Whole, fragment: &Value, source: &str) -> (&'static str, Json) {
    let (line, _) = crate::base::line_column(source, fragment.span.start);
    let given = fragment.to_json().to_string();
    let metadata = |name: &str, unknown: Unknown, key: &str| {
        let mut metadata = json!({"name": format!("{name}-{line}")});
        if !given.contains(key) {
            metadata["annotations"] = json!({ANNOTATION: unknown.name()});
        }
        metadata
    };
    match whole {
        Whole::Config => (
            CONFIG_KIND,
            json!({"apiVersion": API_VERSION, "kind": CONFIG_KIND}),
        ),
        Whole::Node => {
            let status = json!({"allocatable": {"cpu": 4, "memory": "16Gi", "pods": 110}});
            let metadata = metadata("node", Unknown::Allocatable, "allocatable");
            (
                "Node",
                json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}),
            )
        }
        Whole::Pod => {
            let mut metadata = metadata("pod", Unknown::Requests, "requests");
            // A spread constraint nearly always counts the pod's own kind.
            let constraints = [
                "topologySpreadConstraints",
                "spec.topologySpreadConstraints",
            ];
            let first = constraints
                .iter()
                .find_map(|it| fragment.at(it)?.items().first());
            if let Some(labels) = first.and_then(|it| it.at("labelSelector.matchLabels")) {
                metadata["labels"] = labels.to_json();
            }
            let spec = json!({"containers": [{"name": "app", "image": "app"}]});
            (
                "Pod",
                json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}),
            )
        }
    }
}

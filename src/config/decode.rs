//! Strict decoding of a configuration, with upstream's words for what it refuses.

use super::args::{Args, PluginArgs};
use super::raw::{KubeSchedulerConfiguration, KubeSchedulerProfile};
use crate::base::{Diagnostic, Edit, Span};
use crate::document::{DecodeError, UnknownField, Value, decode};
use crate::release::{Behaviour, Release};
use crate::sym;

pub const API_VERSION: &str = "kubescheduler.config.k8s.io/v1";
const SCHEME: &str = "pkg/scheduler/apis/config/scheme/scheme.go:29";

/// A configuration that has been decoded and defaulted, but not validated.
#[derive(Debug)]
pub struct Written {
    pub(super) raw: KubeSchedulerConfiguration,
    /// Each profile's `pluginConfig`.
    pub(super) args: Vec<Vec<PluginArgs>>,
    document: Option<Value<'static>>,
}

impl Default for Written {
    /// What kube-scheduler runs with when it is given no file.
    fn default() -> Self {
        Self {
            raw: with_defaults(KubeSchedulerConfiguration::default()),
            args: vec![Vec::new()],
            document: None,
        }
    }
}

impl Written {
    pub fn decode(document: &Value, release: Release) -> Result<Self, Vec<Diagnostic>> {
        check_version(document, release).map_err(|error| vec![error])?;
        let (raw, mut unknown): (KubeSchedulerConfiguration, _) =
            decode(document, |_, _| true).map_err(|error| vec![in_go_words("", &error)])?;
        let mut args = Vec::new();
        let mut refusals = Vec::new();
        for (index, profile) in document
            .get("profiles")
            .iter()
            .flat_map(|list| list.items())
            .enumerate()
        {
            unknown.extend(newer_fields(profile, index, release));
            args.push(
                decode_plugin_config(profile, index, release, &mut refusals)
                    .map_err(|error| vec![error])?,
            );
        }
        refusals.splice(0..0, unknown.iter().map(|field| strict_error("", field)));
        if !refusals.is_empty() {
            return Err(refusals);
        }
        let raw = with_defaults(raw);
        args.resize(raw.profiles.len(), Vec::new());
        Ok(Self {
            raw,
            args,
            document: Some(document.clone().into_owned()),
        })
    }

    pub(super) fn span_of(&self, path: &str) -> Option<Span> {
        self.document
            .as_ref()
            .map(|document| document.span_of(path))
    }
}

fn with_defaults(mut raw: KubeSchedulerConfiguration) -> KubeSchedulerConfiguration {
    if raw.profiles.is_empty() {
        raw.profiles.push(KubeSchedulerProfile::default());
    }
    if let [only] = raw.profiles.as_mut_slice() {
        only.scheduler_name.get_or_insert(sym!("default-scheduler"));
    }
    raw
}

fn check_version(document: &Value, release: Release) -> Result<(), Diagnostic> {
    let Some(version) = document.text_at("apiVersion") else {
        return Err(Diagnostic::error("Object 'apiVersion' is missing")
            .at(document.span)
            .hint(format!("add apiVersion: {API_VERSION}")));
    };
    let beta = matches!(version.strip_prefix(API_VERSION), Some("beta2" | "beta3"));
    if version == API_VERSION || beta && release.has(Behaviour::BetaConfigVersions) {
        return Ok(());
    }
    let span = document.span_of("apiVersion");
    Err(Diagnostic::error(format!("no kind \"KubeSchedulerConfiguration\" is registered for version {version:?} in scheme {SCHEME:?}"))
        .at(span)
        .hint(format!("Kubernetes {release} reads {API_VERSION}"))
        .fix("Change to v1", vec![Edit::Replace { span, text: API_VERSION.to_owned() }]))
}

/// Fields of today's schema that this release does not have.
fn newer_fields(
    profile: &Value,
    index: usize,
    release: Release,
) -> impl Iterator<Item = UnknownField> {
    let sampling = profile
        .entry("percentageOfNodesToScore")
        .filter(|_| !release.has(Behaviour::ProfileSampling));
    let gates = profile
        .get("plugins")
        .and_then(|plugins| plugins.entry("preEnqueue"))
        .filter(|_| !release.has(Behaviour::SchedulingGates));
    [("", sampling), ("plugins.", gates)]
        .into_iter()
        .filter_map(move |(parent, entry)| {
            let path = format!("profiles[{index}].{parent}{}", entry?.key);
            Some(UnknownField {
                path,
                span: entry?.key_span,
                duplicate: false,
                nearest: None,
            })
        })
}

/// Unknown fields are collected in `refusals`; anything worse ends the decoding.
fn decode_plugin_config(
    profile: &Value,
    index: usize,
    release: Release,
    refusals: &mut Vec<Diagnostic>,
) -> Result<Vec<PluginArgs>, Diagnostic> {
    let mut all = Vec::new();
    for (position, entry) in profile
        .get("pluginConfig")
        .iter()
        .flat_map(|list| list.items())
        .enumerate()
    {
        let name = entry.text_at("name").unwrap_or_default();
        let path = format!("profiles[{index}].pluginConfig[{position}]");
        let prefix = format!("decoding .{path}: decoding args for plugin {name}: ");
        let absent = Value::default();
        let written = entry.get("args").unwrap_or(&absent);
        let (args, unknown) =
            Args::decode(name, written, release).map_err(|error| in_go_words(&prefix, &error))?;
        if !matches!(args, Args::Opaque(_)) {
            check_args_kind(name, written, &path)?;
        }
        refusals.extend(
            unknown
                .iter()
                .map(|field| strict_error(&format!("strict decoding error: {prefix}"), field)),
        );
        all.push(PluginArgs {
            plugin: name.into(),
            args,
            path: format!("{path}.args"),
            span: Some(entry.span_of("name")),
        });
    }
    Ok(all)
}

fn check_args_kind(plugin: &str, args: &Value, path: &str) -> Result<(), Diagnostic> {
    let own = format!("{plugin}Args");
    let kind = args.text_at("kind").unwrap_or(&own);
    let version = args.text_at("apiVersion").unwrap_or(API_VERSION);
    let registered = kind.strip_suffix("Args").and_then(Args::defaults).is_some();
    let group = "kubescheduler.config.k8s.io";
    let (field, problem) = if !registered || !version.starts_with(API_VERSION) {
        let field = if registered { "apiVersion" } else { "kind" };
        (
            field,
            format!(
                "decoding args for plugin {plugin}: no kind {kind:?} is registered for version {version:?} in scheme {SCHEME:?}"
            ),
        )
    } else if kind != own {
        (
            "kind",
            format!("args for plugin {plugin} were not of type {own}.{group}, got {kind}.{group}"),
        )
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("decoding .{path}: {problem}"))
        .at(args.span_of(field))
        .hint("args need neither apiVersion nor kind"))
}

fn strict_error(prefix: &str, field: &UnknownField) -> Diagnostic {
    let what = if field.duplicate {
        "duplicate"
    } else {
        "unknown"
    };
    field.explain(Diagnostic::error(format!(
        "{prefix}strict decoding error: {what} field {:?}",
        field.path
    )))
}

fn in_go_words(prefix: &str, error: &DecodeError) -> Diagnostic {
    let mut plain = error.to_diagnostic();
    let Some((found, wanted, owner)) = error.mismatch() else {
        return Diagnostic::error(format!("{prefix}{error}")).at(error.span());
    };
    let fields: Vec<_> = error
        .path()
        .split('.')
        .filter_map(|step| step.split('[').next())
        .collect();
    let wanted = match wanted {
        "array" => format!(
            "[]{}",
            element_type(fields.last().copied().unwrap_or_default())
        ),
        name if name.starts_with(char::is_uppercase) => format!("v1.{name}"),
        name => name.to_owned(),
    };
    let target = if owner.is_empty() {
        "value".to_owned()
    } else {
        format!("struct field {owner}.{}", fields.join("."))
    };
    let message =
        format!("{prefix}json: cannot unmarshal {found} into Go {target} of type {wanted}");
    plain
        .hints
        .insert(0, std::mem::replace(&mut plain.message, message));
    plain
}

fn element_type(field: &str) -> &'static str {
    match field {
        "profiles" => "v1.KubeSchedulerProfile",
        "extenders" => "v1.Extender",
        "enabled" | "disabled" => "v1.Plugin",
        "pluginConfig" => "v1.PluginConfig",
        "managedResources" => "v1.ExtenderManagedResource",
        "resources" => "v1.ResourceSpec",
        "shape" => "v1.UtilizationShapePoint",
        "defaultConstraints" => "v1.TopologySpreadConstraint",
        "nodeSelectorTerms" => "v1.NodeSelectorTerm",
        "matchExpressions" | "matchFields" => "v1.NodeSelectorRequirement",
        crate::api::PREFERRED => "v1.PreferredSchedulingTerm",
        _ => "string",
    }
}

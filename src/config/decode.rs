//! Strict decoding of a configuration, with upstream's words for what it refuses.

use super::Catalog;
use super::args::{Args, PluginArgs};
use super::raw::{API_VERSION, KubeSchedulerConfiguration, KubeSchedulerProfile};
use crate::base::{Diagnostic, Edit, Span};
use crate::features::{Behaviour, Release};
use crate::sym;
use crate::yaml::{DecodeError, Oddity, UnknownField, Value, decode};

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
    pub(crate) fn decode_with(
        mut document: Value<'static>,
        is_yaml: bool,
        catalog: &Catalog,
        release: Release,
    ) -> Result<Self, Vec<Diagnostic>> {
        if is_yaml {
            document.sort_keys();
        }
        check_version(&document, release)
            .and_then(|()| check_null_durations(&document))
            .map_err(|error| vec![error])?;
        let version = document
            .text_at("apiVersion")
            .and_then(|version| version.rsplit('/').next())
            .unwrap_or_default()
            .to_owned();
        let mut oddities: Vec<_> = take_foreign_fields(&mut document, &version, release)
            .into_iter()
            .map(|field| (String::new(), field))
            .collect();
        let (raw, unknown): (KubeSchedulerConfiguration, _) = decode(&document, |_, _| true)
            .map_err(|error| vec![in_go_words("", &error, &version)])?;
        oddities.extend(unknown.into_iter().map(|field| (String::new(), field)));
        let mut args = Vec::new();
        for (index, profile) in document
            .get("profiles")
            .iter()
            .flat_map(|list| list.items())
            .enumerate()
        {
            args.push(
                decode_plugin_config(profile, index, &version, catalog, release, &mut oddities)
                    .map_err(|error| vec![error])?,
            );
        }
        if !oddities.is_empty() {
            return Err(oddities
                .iter()
                .map(|(prefix, field)| strict_error(prefix, field, is_yaml))
                .collect());
        }
        let raw = with_defaults(raw);
        args.resize(raw.profiles.len(), Vec::new());
        Ok(Self {
            raw,
            args,
            document: Some(document),
        })
    }

    /// The refusal of any other kind in the scheduler's API group.
    pub(crate) fn wrong_kind_with(kind: &str, version: &str, catalog: &Catalog) -> Diagnostic {
        Diagnostic::error(match is_args_kind(kind, catalog) {
            true => format!(
                "couldn't decode as KubeSchedulerConfiguration, got {version}, Kind={kind}: "
            ),
            false => not_registered(kind, version),
        })
        .hint("a scheduler config has kind: KubeSchedulerConfiguration")
    }

    pub(super) fn is_v1beta2(&self) -> bool {
        self.raw.api_version.ends_with("beta2")
    }

    pub(super) fn text_at(&self, path: &str) -> Option<&str> {
        self.document.as_ref()?.at(path)?.text()
    }

    pub(super) fn span_of(&self, path: &str) -> Option<Span> {
        self.document
            .as_ref()
            .map(|document| document.span_of(path))
    }
}

/// Whether a config has only fields that some release knows, each of the right type.
pub(crate) fn check_schema(config: &Value) -> Result<(), Diagnostic> {
    only_known_fields(decode::<KubeSchedulerConfiguration>(config, |_, _| true))
}

/// The same for a plugin's arguments. `None` if kube-scheduler passes them on without looking.
pub(crate) fn check_args_schema(
    plugin: &str,
    args: &Value,
    catalog: &Catalog,
) -> Option<Result<(), Diagnostic>> {
    let (schema, release) = (catalog.schema(plugin)?, Release::default());
    let decoded = || only_known_fields(schema.decode(args));
    let mut unversioned = args.clone();
    // Each release has its own versions, so any that is one of the scheduler's will do.
    if (args.text_at("apiVersion")).is_some_and(|version| version.starts_with(API_VERSION)) {
        unversioned.take("apiVersion");
    }
    Some(check_args_kind(plugin, &unversioned, "args", catalog, release).and_then(|()| decoded()))
}

fn only_known_fields<T>(
    decoded: Result<(T, Vec<UnknownField>), DecodeError>,
) -> Result<(), Diagnostic> {
    let (_, unknown) = decoded.map_err(|error| error.to_diagnostic())?;
    (unknown.first()).map_or(Ok(()), |field| Err(strict_error("", field, false)))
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
    let span = document.span_of("apiVersion");
    if is_served(version, release) {
        return Ok(());
    }
    let message = if version.matches('/').count() > 1 {
        format!("unexpected GroupVersion string: {version}")
    } else {
        not_registered("KubeSchedulerConfiguration", version)
    };
    Err(Diagnostic::error(message)
        .at(span)
        .hint(format!("Kubernetes {release} reads {API_VERSION}"))
        .fix(
            "Change to v1",
            vec![Edit::Replace {
                span,
                text: API_VERSION.to_owned(),
            }],
        ))
}

fn is_served(version: &str, release: Release) -> bool {
    match version.strip_prefix(API_VERSION) {
        Some("beta2" | "beta3") => release.has(Behaviour::BetaConfigVersions),
        suffix => suffix == Some(""),
    }
}

fn is_args_kind(kind: &str, catalog: &Catalog) -> bool {
    (kind.strip_suffix("Args")).is_some_and(|plugin| catalog.schema(plugin).is_some())
}

fn not_registered(kind: &str, version: &str) -> String {
    format!("no kind {kind:?} is registered for version {version:?} in scheme {SCHEME:?}")
}

/// To Go, a null duration is an empty one rather than an absent one.
fn check_null_durations(document: &Value) -> Result<(), Diagnostic> {
    let holders = document
        .get("extenders")
        .into_iter()
        .flat_map(Value::items)
        .chain(document.get("leaderElection"));
    let is_duration = |key: &str| {
        matches!(
            key,
            "httpTimeout" | "leaseDuration" | "renewDeadline" | "retryPeriod"
        )
    };
    let null = holders
        .flat_map(Value::entries)
        .find(|entry| entry.value.is_null() && is_duration(&entry.key));
    null.map_or(Ok(()), |entry| {
        Err(Diagnostic::error("time: invalid duration \"\"")
            .at(entry.key_span)
            .hint("give it a value, or remove it"))
    })
}

/// Removes the fields of the schema that this release or config version does not have.
fn take_foreign_fields(document: &mut Value, version: &str, release: Release) -> Vec<UnknownField> {
    let mut paths = Vec::new();
    if version != "v1beta2" {
        paths.extend(["healthzBindAddress", "metricsBindAddress"].map(str::to_owned));
    }
    if !release.has(Behaviour::DelayCacheUntilActive) {
        paths.push("delayCacheUntilActive".to_owned());
    }
    let profiles = document.get("profiles").map_or(&[][..], Value::items);
    for index in 0..profiles.len() {
        for (field, behaviour) in [
            ("percentageOfNodesToScore", Behaviour::ProfileSampling),
            ("plugins.preEnqueue", Behaviour::SchedulingGates),
            ("plugins.placementGenerate", Behaviour::PlacementPoints),
            ("plugins.placementScore", Behaviour::PlacementPoints),
        ] {
            if !release.has(behaviour) {
                paths.push(format!("profiles[{index}].{field}"));
            }
        }
    }
    paths
        .into_iter()
        .filter_map(|path| Some(UnknownField::at(&document.take(&path)?, path)))
        .collect()
}

/// Unknown fields are collected in `oddities`, each with the start of its message; anything worse
/// ends the decoding.
fn decode_plugin_config(
    profile: &Value,
    index: usize,
    version: &str,
    catalog: &Catalog,
    release: Release,
    oddities: &mut Vec<(String, UnknownField)>,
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
        let schema = catalog.schema(name);
        if schema.is_some() {
            check_args_kind(name, written, &path, catalog, release)?;
        }
        if let Some(own) = written
            .text_at("apiVersion")
            .and_then(|own| own.rsplit('/').next())
            .filter(|&own| own != version && schema.is_some())
        {
            let message = format!(
                "converting .Profiles[{index}].PluginConfig[{position}].Args into internal \
                 type: no kind is registered for the type {own}.{name}Args in scheme \
                 \"pkg/scheduler/apis/config/{version}/conversion.go\""
            );
            return Err(Diagnostic::error(message)
                .at(written.span_of("apiVersion"))
                .hint("args have the same apiVersion as their config, or none"));
        }
        let (args, unknown) = match schema {
            Some(schema) => {
                (schema.decode(written)).map_err(|it| in_go_words(&prefix, &it, version))?
            }
            None => (Args::Opaque(written.to_json()), Vec::new()),
        };
        oddities.extend(
            unknown
                .into_iter()
                .map(|field| (format!("strict decoding error: {prefix}"), field)),
        );
        all.push(PluginArgs {
            plugin: name.into(),
            args,
            path: format!("{path}.args"),
            span: Some(entry.span_of("name")),
            schema,
        });
    }
    Ok(all)
}

fn check_args_kind(
    plugin: &str,
    args: &Value,
    path: &str,
    catalog: &Catalog,
    release: Release,
) -> Result<(), Diagnostic> {
    let own = format!("{plugin}Args");
    let kind = args.text_at("kind").unwrap_or(&own);
    let version = args.text_at("apiVersion").unwrap_or(API_VERSION);
    let group = "kubescheduler.config.k8s.io";
    let unreadable = |found: &Value, target: &str| {
        format!(
            "decoding args for plugin {plugin}: couldn't get version/kind; json parse error: \
             json: cannot unmarshal {} into Go {target}",
            found.type_name()
        )
    };
    let mistyped = ["apiVersion", "kind"].into_iter().find_map(|field| {
        Some((
            field,
            args.get(field).filter(|value| value.text().is_none())?,
        ))
    });
    let (field, problem) = if !matches!(args.type_name(), "object" | "null") {
        (
            "",
            unreadable(
                args,
                concat!(
                    r#"value of type struct { APIVersion string "json:\"apiVersion,omitempty\""; "#,
                    r#"Kind string "json:\"kind,omitempty\"" }"#
                ),
            ),
        )
    } else if let Some((field, value)) = mistyped {
        (
            field,
            unreadable(value, &format!("struct field .{field} of type string")),
        )
    } else if !is_args_kind(kind, catalog) || !is_served(version, release) {
        (
            if is_args_kind(kind, catalog) {
                "apiVersion"
            } else {
                "kind"
            },
            format!(
                "decoding args for plugin {plugin}: {}",
                not_registered(kind, version)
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
        .hint("args is a map of fields, and needs neither apiVersion nor kind"))
}

fn strict_error(prefix: &str, field: &UnknownField, is_yaml: bool) -> Diagnostic {
    let key = field.path.rsplit('.').next().unwrap_or_default();
    let error = Diagnostic::error(match field.oddity {
        Oddity::Unknown => format!(
            "{prefix}strict decoding error: unknown field {:?}",
            field.path
        ),
        _ if is_yaml => {
            format!("strict decoding error: yaml: unmarshal errors: key {key:?} already set in map")
        }
        _ => format!(
            "{prefix}strict decoding error: duplicate field {:?}",
            field.path
        ),
    });
    field.explain(if field.oddity == Oddity::Overrides {
        error.hint("kube-scheduler does not let a key override one that `<<` brought in")
    } else {
        error
    })
}

fn in_go_words(prefix: &str, error: &DecodeError, version: &str) -> Diagnostic {
    let mut plain = error.to_diagnostic();
    let Some((found, wanted, owner)) = error.mismatch() else {
        return Diagnostic::error(format!("{prefix}{error}")).at(error.span());
    };
    let fields: Vec<_> = error
        .path()
        .split('.')
        .filter_map(|step| step.split('[').next())
        .collect();
    let wanted = match (wanted, fields.last().copied().unwrap_or_default()) {
        ("array", field) => format!("[]{}", element_type(field)),
        ("string", "type") => "v1.ScoringStrategyType".to_owned(),
        ("string", "defaultingType") => "v1.PodTopologySpreadConstraintsDefaulting".to_owned(),
        ("string", "whenUnsatisfiable") => "v1.UnsatisfiableConstraintAction".to_owned(),
        ("string", "operator") => "v1.NodeSelectorOperator".to_owned(),
        (name, "leaderElection" | "clientConnection") => format!("v1alpha1.{name}"),
        (name, _) if name.starts_with(char::is_uppercase) => format!("v1.{name}"),
        (name, _) => name.to_owned(),
    };
    let wanted = if wanted.contains("v1.Plugin")
        || wanted.contains("v1.Kube")
        || wanted.contains("v1.Extender")
    {
        wanted.replace("v1.", &format!("{version}."))
    } else {
        wanted
    };
    let owner = if owner == "Requirement" {
        "NodeSelectorRequirement"
    } else {
        owner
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

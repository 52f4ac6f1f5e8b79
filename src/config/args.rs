//! Plugin arguments, and the types that the config's API group has for the in-tree plugins.
//! A plugin's own file says which type it takes, and completes and validates it.

use std::any::Any;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::raw::Duration;
use crate::api::{FieldError, NodeAffinity, TopologySpreadConstraint};
use crate::base::{Span, Sym};
use crate::features::Release;
use crate::sym;
use crate::yaml::{DecodeError, UnknownField, Value, decode};

/// Arguments that kube-scheduler decodes, defaults and validates with the rest of the config.
/// It passes any others to their plugin unread.
pub(crate) trait InTreeArgs: DeserializeOwned + 'static {
    /// Whether validation waits until the plugin starts, and so passes over a disabled one.
    const VALIDATED_AT_START: bool = false;

    /// Fills in the defaults that depend on what was written, or on feature gates.
    fn defaulted(self, release: Release) -> Args;

    fn problems(&self, release: Release) -> Vec<FieldError>;

    /// A field that only later releases have.
    fn newer_field(_release: Release) -> Option<&'static str> {
        None
    }
}

type Decoded = Result<(Args, Vec<UnknownField>), DecodeError>;

/// One type of [`InTreeArgs`], on one release.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArgsSchema {
    release: Release,
    newer_field: Option<&'static str>,
    validated_at_start: bool,
    decode: fn(&Value, Release) -> Decoded,
    problems: fn(&Args, Release) -> Vec<FieldError>,
}

impl ArgsSchema {
    pub fn of<A: InTreeArgs>(release: Release) -> Self {
        Self {
            release,
            newer_field: A::newer_field(release),
            validated_at_start: A::VALIDATED_AT_START,
            decode: |value, release| {
                let report = |owner: &str, field: &str| {
                    !(owner.ends_with("Args") && matches!(field, "apiVersion" | "kind"))
                };
                decode(value, report).map(|(args, unknown)| (A::defaulted(args, release), unknown))
            },
            problems: |args, release| match args.read::<A>() {
                Ok(args) => args.problems(release),
                Err(error) => vec![FieldError::new("", error)],
            },
        }
    }

    pub(super) fn decode(&self, value: &Value) -> Decoded {
        let mut value = value.clone();
        let newer = self.newer_field.and_then(|field| value.take(field));
        let (args, mut unknown) = (self.decode)(&value, self.release)?;
        unknown.extend(newer.map(|entry| UnknownField::at(&entry, entry.key.to_string())));
        Ok((args, unknown))
    }

    pub fn defaults(&self) -> Option<Args> {
        Some(self.decode(&Value::default()).ok()?.0)
    }
}

#[derive(Clone, Debug)]
pub struct PluginArgs {
    pub plugin: Sym,
    pub args: Args,
    /// Where they stand in the config; empty if they are the defaults.
    pub(super) path: String,
    pub span: Option<Span>,
    pub(super) schema: Option<ArgsSchema>,
}

impl PluginArgs {
    /// As the release's scheduler prints them: without the fields that it does not have.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        let mut json = self.args.to_json();
        if let Some(fields) = json.as_object_mut()
            && let Some(newer) = self.schema.and_then(|schema| schema.newer_field)
        {
            fields.shift_remove(newer);
        }
        json
    }

    /// What is refused when the plugin starts, or else what is refused with the rest of the config.
    pub(super) fn problems(&self, at_start: bool) -> Vec<FieldError> {
        (self.schema.iter())
            .filter(|schema| schema.validated_at_start == at_start)
            .flat_map(|schema| (schema.problems)(&self.args, schema.release))
            .collect()
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Args {
    DefaultPreemption(DefaultPreemptionArgs),
    DynamicResources(DynamicResourcesArgs),
    InterPodAffinity(InterPodAffinityArgs),
    NodeAffinity(NodeAffinityArgs),
    NodeResourcesBalancedAllocation(NodeResourcesBalancedAllocationArgs),
    NodeResourcesFit(NodeResourcesFitArgs),
    PodTopologySpread(PodTopologySpreadArgs),
    VolumeBinding(VolumeBindingArgs),
    /// For any other plugin. kube-scheduler passes these on without looking.
    Opaque(serde_json::Value),
}

impl Args {
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// As the type that their plugin takes.
    pub(crate) fn read<A: DeserializeOwned + 'static>(&self) -> Result<A, String> {
        let decoded: Box<dyn Any> = match self.clone() {
            Self::DefaultPreemption(args) => Box::new(args),
            Self::DynamicResources(args) => Box::new(args),
            Self::InterPodAffinity(args) => Box::new(args),
            Self::NodeAffinity(args) => Box::new(args),
            Self::NodeResourcesBalancedAllocation(args) => Box::new(args),
            Self::NodeResourcesFit(args) => Box::new(args),
            Self::PodTopologySpread(args) => Box::new(args),
            Self::VolumeBinding(args) => Box::new(args),
            Self::Opaque(json) => Box::new(json),
        };
        if let Ok(args) = decoded.downcast() {
            return Ok(*args);
        }
        let report = |_: &str, field: &str| !matches!(field, "apiVersion" | "kind");
        let (args, unknown) = decode(&Value::from_json(&self.to_json(), Span::default()), report)
            .map_err(|error| error.to_diagnostic().message)?;
        let refusal = |path| format!("strict decoding error: unknown field {path:?}");
        (unknown.first()).map_or(Ok(args), |field| Err(refusal(&field.path)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DefaultPreemptionArgs {
    pub min_candidate_nodes_percentage: i32,
    pub min_candidate_nodes_absolute: i32,
}

impl Default for DefaultPreemptionArgs {
    fn default() -> Self {
        Self {
            min_candidate_nodes_percentage: 10,
            min_candidate_nodes_absolute: 100,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DynamicResourcesArgs {
    pub filter_timeout: Duration,
}

impl Default for DynamicResourcesArgs {
    fn default() -> Self {
        Self {
            filter_timeout: Duration::from_seconds(10),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InterPodAffinityArgs {
    pub hard_pod_affinity_weight: i32,
    pub ignore_preferred_terms_of_existing_pods: bool,
}

impl Default for InterPodAffinityArgs {
    fn default() -> Self {
        Self {
            hard_pod_affinity_weight: 1,
            ignore_preferred_terms_of_existing_pods: false,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeAffinityArgs {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added_affinity: Option<NodeAffinity>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeResourcesBalancedAllocationArgs {
    pub resources: Vec<ResourceSpec>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeResourcesFitArgs {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_resources: Vec<Sym>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored_resource_groups: Vec<Sym>,
    pub scoring_strategy: ScoringStrategy,
}

impl Default for NodeResourcesFitArgs {
    /// The type has a default only when the whole strategy is left out.
    fn default() -> Self {
        let scoring_strategy = ScoringStrategy {
            r#type: sym!("LeastAllocated"),
            ..ScoringStrategy::default()
        };
        Self {
            ignored_resources: Vec::new(),
            ignored_resource_groups: Vec::new(),
            scoring_strategy,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScoringStrategy {
    pub r#type: Sym,
    pub resources: Vec<ResourceSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requested_to_capacity_ratio: Option<RequestedToCapacityRatioParam>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestedToCapacityRatioParam {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shape: Vec<UtilizationShapePoint>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UtilizationShapePoint {
    pub utilization: i32,
    pub score: i32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceSpec {
    pub name: Sym,
    pub weight: i64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodTopologySpreadArgs {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub default_constraints: Vec<TopologySpreadConstraint>,
    pub defaulting_type: Sym,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct VolumeBindingArgs {
    pub bind_timeout_seconds: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Vec<UtilizationShapePoint>>,
}

impl Default for VolumeBindingArgs {
    fn default() -> Self {
        Self {
            bind_timeout_seconds: 600,
            shape: None,
        }
    }
}

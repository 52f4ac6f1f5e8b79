//! The arguments of the in-tree plugins: their schemas and defaults.

use serde::{Deserialize, Serialize};

use super::raw::Duration;
use crate::api::{NodeAffinity, TopologySpreadConstraint};
use crate::base::{Span, Sym};
use crate::features::{Behaviour, Release};
use crate::sym;
use crate::yaml::{DecodeError, UnknownField, Value, decode};

#[derive(Clone, Debug)]
pub struct PluginArgs {
    pub plugin: Sym,
    pub args: Args,
    /// Where they stand in the config; empty if they are the defaults.
    pub(super) path: String,
    pub span: Option<Span>,
    pub(super) release: Release,
}

impl PluginArgs {
    /// As the release's scheduler prints them: without the fields that it does not have.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        let mut json = self.args.to_json();
        if let Some(fields) = json.as_object_mut()
            && let Some(newer) = newer_field(&self.plugin, self.release)
        {
            fields.shift_remove(newer);
        }
        json
    }
}

/// A field of the plugin's arguments that only later releases have.
fn newer_field(plugin: &str, release: Release) -> Option<&'static str> {
    (plugin == "InterPodAffinity" && !release.has(Behaviour::IgnorePreferredTermsArg))
        .then_some("ignorePreferredTermsOfExistingPods")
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
    /// In the default release. `None` for a plugin that has no arguments of its own.
    pub fn defaults(plugin: &str) -> Option<Self> {
        Self::defaults_in(plugin, Release::default())
    }

    pub(crate) fn defaults_in(plugin: &str, release: Release) -> Option<Self> {
        let (args, _) = Self::decode(plugin, &Value::default(), release).ok()?;
        Some(args).filter(|args| !matches!(args, Self::Opaque(_)))
    }

    pub(super) fn decode(
        plugin: &str,
        value: &Value,
        release: Release,
    ) -> Result<(Self, Vec<UnknownField>), DecodeError> {
        fn typed<T: serde::de::DeserializeOwned>(
            value: &Value,
            wrap: fn(T) -> Args,
        ) -> Result<(Args, Vec<UnknownField>), DecodeError> {
            let report = |owner: &str, field: &str| {
                !(owner.ends_with("Args") && matches!(field, "apiVersion" | "kind"))
            };
            decode(value, report).map(|(args, unknown)| (wrap(args), unknown))
        }
        let mut value = value.clone();
        let newer = newer_field(plugin, release).and_then(|field| value.take(field));
        let value = &value;
        let (mut args, mut unknown) = match plugin {
            "DefaultPreemption" => typed(value, Self::DefaultPreemption)?,
            "DynamicResources" if release.has(Behaviour::DynamicResources) => {
                typed(value, Self::DynamicResources)?
            }
            "InterPodAffinity" => typed(value, Self::InterPodAffinity)?,
            "NodeAffinity" => typed(value, Self::NodeAffinity)?,
            "NodeResourcesBalancedAllocation" => {
                typed(value, Self::NodeResourcesBalancedAllocation)?
            }
            "NodeResourcesFit" => typed(value, Self::NodeResourcesFit)?,
            "PodTopologySpread" => typed(value, Self::PodTopologySpread)?,
            "VolumeBinding" => typed(value, Self::VolumeBinding)?,
            _ => (Self::Opaque(value.to_json()), Vec::new()),
        };
        match &mut args {
            Self::NodeResourcesBalancedAllocation(args) => default_resources(&mut args.resources),
            Self::NodeResourcesFit(args) => default_resources(&mut args.scoring_strategy.resources),
            Self::PodTopologySpread(args) if args.defaulting_type.is_empty() => {
                args.defaulting_type = sym!("System")
            }
            _ => {}
        }
        unknown.extend(newer.map(|entry| UnknownField::at(&entry, entry.key.to_string())));
        Ok((args, unknown))
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

fn default_resources(resources: &mut Vec<ResourceSpec>) {
    if resources.is_empty() {
        resources
            .extend([sym!("cpu"), sym!("memory")].map(|name| ResourceSpec { name, weight: 1 }));
    }
    resources
        .iter_mut()
        .filter(|resource| resource.weight == 0)
        .for_each(|resource| resource.weight = 1);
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

//! The plugins that a config may name, with the extension points that each implements.

use std::any::Any;
use std::fmt;
use std::num::NonZeroU32;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{API_VERSION, Args, ArgsSchema};
use crate::api::DeviceTaintRule;
use crate::base::{PointSet, Sym, nearest};
use crate::features::{Behaviour, Release};

#[derive(Clone, Debug)]
pub struct PluginInfo {
    pub name: Sym,
    pub points: PointSet,
    pub about: String,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    InTree,
    /// In-tree, and listed and called as upstream's is, but its decisions are not modelled.
    NotSimulated,
    /// From kubernetes-sigs/scheduler-plugins, written from its source and never recorded.
    OutOfTree,
    /// The user's own: declared in the scenario, or registered by a program.
    Scripted,
    /// Declared only so that a config that names it can start.
    StandIn,
}

impl Provenance {
    /// A word of warning, for anything but a faithful in-tree plugin.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::InTree => None,
            Self::NotSimulated => Some("not simulated"),
            Self::OutOfTree => Some("out-of-tree"),
            Self::Scripted => Some("yours"),
            Self::StandIn => Some("stand-in"),
        }
    }
}

/// Starts a plugin from its arguments. The plugin is boxed as `Any`, since its trait belongs to the
/// framework, which comes after the config.
pub(crate) type Factory =
    Arc<dyn Fn(&Args) -> Result<Box<dyn Any>, String> + Send + Sync + RefUnwindSafe>;

/// All that a scheduler needs to know of a plugin: its name, its extension points, a line of help,
/// its arguments, and how to start it.
#[derive(Clone)]
pub struct Descriptor {
    pub(crate) info: PluginInfo,
    pub(crate) schema: Option<ArgsSchema>,
    /// `None` for a plugin that a scenario declares, which starts from its document.
    pub(crate) factory: Option<Factory>,
}

impl Descriptor {
    pub(crate) fn without_factory(info: PluginInfo) -> Self {
        Self {
            info,
            schema: None,
            factory: None,
        }
    }
}

impl fmt::Debug for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.info.fmt(f)
    }
}

/// The registry of plugins.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    plugins: Vec<Descriptor>,
    /// Multiplies the steps that the plugins written in CEL may take.
    pub(crate) cel_budget_factor: Option<NonZeroU32>,
    /// For DynamicResources. They are no objects of the cluster, since no event changes them.
    pub(crate) device_taint_rules: Vec<DeviceTaintRule>,
    pub(crate) ties: Ties,
}

/// A Scenario's `ties`: by `namespace/name`, the nodes that win a pod's ties, whatever the seed.
pub(crate) type Ties = Arc<FxHashMap<Sym, Vec<Sym>>>;

impl Catalog {
    /// Adds a plugin, in place of any of the same name.
    pub(crate) fn register(&mut self, plugin: Descriptor) {
        self.plugins
            .retain(|known| known.info.name != plugin.info.name);
        self.plugins.push(plugin);
    }

    /// Lets a config name a plugin that is started elsewhere.
    pub fn add(&mut self, info: PluginInfo) {
        self.register(Descriptor::without_factory(info));
    }

    pub(crate) fn descriptor(&self, name: &str) -> Option<&Descriptor> {
        self.plugins.iter().find(|plugin| plugin.info.name == name)
    }

    pub(crate) fn schema(&self, plugin: &str) -> Option<ArgsSchema> {
        self.descriptor(plugin)?.schema
    }

    pub fn get(&self, name: Sym) -> Option<&PluginInfo> {
        self.iter().find(|plugin| plugin.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &PluginInfo> {
        self.plugins.iter().map(|plugin| &plugin.info)
    }

    pub fn stand_ins(&self) -> impl Iterator<Item = Sym> {
        self.iter()
            .filter(|plugin| plugin.provenance == Provenance::StandIn)
            .map(|plugin| plugin.name)
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<&'static str> {
        nearest(name, self.iter().map(|plugin| plugin.name.as_str()))
    }
}

/// The config version that dropped the plugin, if validation refuses it by name before any lookup.
pub(super) fn invalid_since(version: &str, plugin: &str, release: Release) -> Option<&'static str> {
    match plugin {
        "SelectorSpread" if version == API_VERSION && release.has(Behaviour::SelectorSpread) => {
            Some("v1")
        }
        "EBSLimits" | "GCEPDLimits" | "AzureDiskLimits" | "CinderLimits"
            if release.has(Behaviour::InTreeLimitsRefused) =>
        {
            Some("v1")
        }
        _ => None,
    }
}

/// What took the place of a plugin that Kubernetes has removed.
pub fn successor(plugin: &str) -> Option<String> {
    let replacement = match plugin {
        "NodeResourcesLeastAllocated" => {
            "NodeResourcesFit with scoringStrategy.type: LeastAllocated"
        }
        "NodeResourcesMostAllocated" => "NodeResourcesFit with scoringStrategy.type: MostAllocated",
        "RequestedToCapacityRatio" => {
            "NodeResourcesFit with scoringStrategy.type: RequestedToCapacityRatio"
        }
        "SelectorSpread" | "DefaultPodTopologySpread" => {
            "PodTopologySpread and its default constraints"
        }
        "EBSLimits" | "GCEPDLimits" | "AzureDiskLimits" | "CinderLimits" => "NodeVolumeLimits",
        "NodeLabel" => "NodeAffinity with addedAffinity",
        "ServiceAffinity" => "InterPodAffinity",
        "NodePreferAvoidPods" => "a PreferNoSchedule taint",
        _ => return None,
    };
    Some(format!(
        "{plugin} was removed from Kubernetes; use {replacement}"
    ))
}

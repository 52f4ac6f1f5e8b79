//! The plugins that a config may name, with the extension points that each implements.

use super::API_VERSION;
use crate::base::{Point, PointSet, Sym, nearest};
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
    /// Declared in the scenario.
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

#[derive(Clone, Debug)]
pub struct Catalog(Vec<PluginInfo>);

impl Catalog {
    pub fn built_in(release: Release) -> Self {
        use Point::*;
        let has = |behaviour| release.has(behaviour);
        let with = |behaviour, point| has(behaviour).then_some(point);
        let mut catalog = Self(Vec::new());
        let mut add = |name: &str, points: &[Point], newer: Option<Point>, about: &str| {
            let provenance = match name {
                "DynamicResources" => Provenance::NotSimulated,
                _ => Provenance::InTree,
            };
            let points = points.iter().copied().chain(newer).collect();
            catalog.add(PluginInfo {
                name: name.into(),
                points,
                about: about.to_owned(),
                provenance,
            });
        };
        let (pre_filter, pre_score) = (
            with(Behaviour::VolumePreFilters, PreFilter),
            with(Behaviour::ResourcePreScores, PreScore),
        );
        let filters_and_scores = [PreFilter, Filter, PreScore, Score];
        if has(Behaviour::SchedulingGates) {
            add(
                "SchedulingGates",
                &[PreEnqueue],
                None,
                "Keeps a pod out of the queue while it has scheduling gates.",
            );
        }
        add(
            "PrioritySort",
            &[QueueSort],
            None,
            "Orders the queue by priority, then by arrival.",
        );
        add(
            "NodeUnschedulable",
            &[Filter],
            None,
            "Rejects cordoned nodes.",
        );
        add(
            "NodeName",
            &[Filter],
            None,
            "Rejects nodes other than the one that the pod names.",
        );
        add(
            "TaintToleration",
            &[Filter, PreScore, Score],
            None,
            "Rejects nodes with taints that the pod does not tolerate, and avoids PreferNoSchedule ones.",
        );
        add(
            "NodeAffinity",
            &filters_and_scores,
            None,
            "Applies nodeSelector and node affinity, required and preferred.",
        );
        add(
            "NodePorts",
            &[PreFilter, Filter],
            None,
            "Rejects nodes where a host port that the pod needs is taken.",
        );
        add(
            "NodeResourcesFit",
            &[PreFilter, Filter, Score],
            pre_score,
            "Rejects nodes without room for the pod's requests, and scores by how full a node would be.",
        );
        add(
            "VolumeRestrictions",
            &[PreFilter, Filter],
            None,
            "Rejects nodes where a disk, or a ReadWriteOncePod claim, is in use.",
        );
        for (name, disks) in [
            ("EBSLimits", "EBS"),
            ("GCEPDLimits", "GCE"),
            ("AzureDiskLimits", "Azure"),
            ("CinderLimits", "Cinder"),
        ] {
            if has(Behaviour::InTreeLimits) {
                add(
                    name,
                    &[Filter],
                    pre_filter,
                    &format!("Limits the in-tree {disks} disks attached to a node."),
                );
            }
        }
        add(
            "NodeVolumeLimits",
            &[Filter],
            pre_filter,
            "Rejects nodes that cannot attach more volumes of a CSI driver.",
        );
        add(
            "VolumeBinding",
            &[PreFilter, Filter, Score, Reserve, PreBind],
            with(Behaviour::VolumeBindingPreScore, PreScore),
            "Finds or provisions volumes for the pod's claims, and rejects nodes that cannot reach them.",
        );
        add(
            "VolumeZone",
            &[Filter],
            pre_filter,
            "Rejects nodes outside the zones in a bound volume's labels.",
        );
        add(
            "PodTopologySpread",
            &filters_and_scores,
            None,
            "Spreads matching pods over nodes, zones or other domains.",
        );
        add(
            "InterPodAffinity",
            &filters_and_scores,
            None,
            "Places pods near, or away from, other pods.",
        );
        if has(Behaviour::DynamicResourcesRegistered) {
            let newer = [
                with(Behaviour::DynamicResourcesPreBind, PreBind),
                with(Behaviour::DynamicResourcesPreScore, PreScore),
                with(Behaviour::DynamicResourcesPreScore, PostBind),
            ];
            let points: Vec<_> = [PreEnqueue, PreFilter, Filter, PostFilter, Reserve]
                .into_iter()
                .chain(newer.into_iter().flatten())
                .collect();
            add(
                "DynamicResources",
                &points,
                None,
                "Allocates devices to resource claims. Pods with claims are not simulated.",
            );
        }
        add(
            "DefaultPreemption",
            &[PostFilter],
            with(Behaviour::PreemptionAtPreEnqueue, PreEnqueue),
            "Evicts pods of lower priority to make room for a pod that fits nowhere.",
        );
        add(
            "NodeResourcesBalancedAllocation",
            &[Score],
            pre_score,
            "Prefers nodes whose resources would be equally full.",
        );
        add(
            "ImageLocality",
            &[Score],
            None,
            "Prefers nodes that already hold the pod's images.",
        );
        add("DefaultBinder", &[Bind], None, "Binds the pod to its node.");
        if has(Behaviour::SelectorSpread) {
            add(
                "SelectorSpread",
                &[PreScore, Score],
                None,
                "Spreads the pods of a Service or controller over nodes and zones.",
            );
        }
        catalog
    }

    /// Adds a plugin, in place of any of the same name.
    pub fn add(&mut self, plugin: PluginInfo) {
        self.0.retain(|known| known.name != plugin.name);
        self.0.push(plugin);
    }

    pub fn get(&self, name: Sym) -> Option<&PluginInfo> {
        self.0.iter().find(|plugin| plugin.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &PluginInfo> {
        self.0.iter()
    }

    pub fn stand_ins(&self) -> impl Iterator<Item = Sym> {
        self.iter()
            .filter(|plugin| plugin.provenance == Provenance::StandIn)
            .map(|plugin| plugin.name)
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<&'static str> {
        nearest(name, self.0.iter().map(|plugin| plugin.name.as_str()))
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

//! The plugins that a profile has before its own sets are merged in. A weight of 0 is none given.

use crate::base::Point;
use crate::features::{Behaviour, Release};

/// The multiPoint list of v1 and v1beta3.
pub fn multi_point(release: Release) -> Vec<(&'static str, i32)> {
    let (gates, gates_first) = (
        release.has(Behaviour::SchedulingGates),
        release.has(Behaviour::GatesListedFirst),
    );
    let limits = release.has(Behaviour::InTreeLimitsByDefault);
    [
        ("SchedulingGates", 0, gates_first),
        ("PrioritySort", 0, true),
        ("NodeUnschedulable", 0, true),
        ("NodeName", 0, true),
        ("TaintToleration", 3, true),
        ("NodeAffinity", 2, true),
        ("NodePorts", 0, true),
        ("NodeResourcesFit", 1, true),
        ("VolumeRestrictions", 0, true),
        ("EBSLimits", 0, limits),
        ("GCEPDLimits", 0, limits),
        ("NodeVolumeLimits", 0, true),
        ("AzureDiskLimits", 0, limits),
        ("VolumeBinding", 0, true),
        ("VolumeZone", 0, true),
        ("PodTopologySpread", 2, true),
        ("InterPodAffinity", 2, true),
        (
            "DynamicResources",
            2 * i32::from(release.has(Behaviour::DraScoresAlternatives)),
            release.has(Behaviour::DynamicResources),
        ),
        ("DefaultPreemption", 0, true),
        ("NodeResourcesBalancedAllocation", 1, true),
        ("ImageLocality", 1, true),
        ("DefaultBinder", 0, true),
        ("SchedulingGates", 0, gates && !gates_first),
        (
            "NodeDeclaredFeatures",
            0,
            release.has(Behaviour::NodeDeclaredFeatures),
        ),
    ]
    .into_iter()
    .filter(|&(_, _, present)| present)
    .map(|(name, weight, _)| (name, weight))
    .collect()
}

/// v1beta2 has no multiPoint, and lists each point.
pub fn v1beta2(point: Point) -> Vec<(&'static str, i32)> {
    let names = match point {
        Point::QueueSort => "PrioritySort",
        Point::PreFilter => {
            "NodeResourcesFit NodePorts VolumeRestrictions PodTopologySpread InterPodAffinity \
             VolumeBinding NodeAffinity"
        }
        Point::Filter => {
            "NodeUnschedulable NodeName TaintToleration NodeAffinity NodePorts NodeResourcesFit \
             VolumeRestrictions EBSLimits GCEPDLimits NodeVolumeLimits AzureDiskLimits \
             VolumeBinding VolumeZone PodTopologySpread InterPodAffinity"
        }
        Point::PostFilter => "DefaultPreemption",
        Point::PreScore => "InterPodAffinity PodTopologySpread TaintToleration NodeAffinity",
        Point::Score => {
            "NodeResourcesBalancedAllocation ImageLocality InterPodAffinity NodeResourcesFit \
             NodeAffinity PodTopologySpread TaintToleration"
        }
        Point::Reserve | Point::PreBind => "VolumeBinding",
        Point::Bind => "DefaultBinder",
        Point::PreEnqueue | Point::Permit | Point::PostBind => "",
    };
    names
        .split_whitespace()
        .map(|name| (name, if name == "PodTopologySpread" { 2 } else { 0 }))
        .collect()
}

//! How full each scored resource of a node would be with the pod on it.

use crate::api::{ResourceName, Resources};
use crate::cluster::{Compute, NodeInfo, Pair};
use crate::config::ResourceSpec;
use crate::features::Behaviour;
use crate::framework::Cx;

/// cpu and memory unless others are listed, each with a weight of 1 unless it has one.
pub fn default_resources(resources: &mut Vec<ResourceSpec>) {
    if resources.is_empty() {
        let names = ["cpu".into(), "memory".into()];
        resources.extend(names.map(|name| ResourceSpec { name, weight: 1 }));
    }
    for resource in resources.iter_mut().filter(|it| it.weight == 0) {
        resource.weight = 1;
    }
}

/// One scored resource, for one pod.
#[derive(Clone, Copy)]
pub struct Gauge {
    pub name: ResourceName,
    pub weight: i64,
    pub request: i64,
}

pub struct Gauges(Vec<Gauge>);

impl Gauges {
    pub fn new(specs: &[ResourceSpec]) -> Self {
        Self(
            specs
                .iter()
                .filter_map(|spec| {
                    Some(Gauge {
                        name: ResourceName::parse(spec.name)?,
                        weight: spec.weight,
                        request: 0,
                    })
                })
                .collect(),
        )
    }

    /// A pod is not scored on an extended resource that it does not ask for.
    pub fn for_pod(&self, cx: &Cx, requests: &Resources) -> Vec<Gauge> {
        let overhead = cx
            .pod()
            .spec
            .overhead
            .get(crate::sym!("cpu"))
            .filter(|_| cx.has(Behaviour::OverheadInWholeCores));
        let lost = overhead.map_or(0, |cpu| cpu.milli_value() - cpu.value());
        let gauges = self.0.iter().map(|gauge| Gauge {
            request: requests.get(gauge.name)
                - if gauge.name == ResourceName::Cpu {
                    lost
                } else {
                    0
                },
            ..*gauge
        });
        gauges
            .filter(|gauge| gauge.request != 0 || !matches!(gauge.name, ResourceName::Scalar(_)))
            .collect()
    }
}

impl Gauge {
    /// The pod's request, if the gauges are the usual two, which a [`Compute`] can answer.
    pub fn as_pair(cx: &Cx, gauges: &[Gauge]) -> Option<Pair> {
        match gauges {
            _ if cx.cluster.fast_paths_off => None,
            [cpu, memory]
                if (cpu.name, memory.name) == (ResourceName::Cpu, ResourceName::Memory) =>
            {
                Compute::pair(cpu.request, memory.request)
            }
            _ => None,
        }
    }

    /// Requested and allocatable, unless the node has none of the resource.
    #[inline]
    pub fn read(&self, node: &NodeInfo, non_zero: bool) -> Option<(i64, i64)> {
        let held = match self.name {
            ResourceName::Cpu if non_zero => node.non_zero_requested.0,
            ResourceName::Memory if non_zero => node.non_zero_requested.1,
            name => node.requested.get(name),
        };
        let allocatable = node.allocatable.get(self.name);
        (allocatable > 0).then_some((held.saturating_add(self.request), allocatable))
    }
}

//! What a pod asks of a node, summed as upstream's `resource.PodRequests` does.

use super::field_error::qualified_name_problems;
use super::{Container, Pod, Quantity, ResourceList, ResourceRequirements};
use crate::base::Sym;
use crate::features::{Behaviour, Release};
use crate::sym;

/// What a container with no request counts as when NodeResourcesFit scores.
const STAND_IN_CPU: Quantity = Quantity::from_milli(100);
const STAND_IN_MEMORY: Quantity = Quantity::from_value(200 << 20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceName {
    Cpu,
    Memory,
    EphemeralStorage,
    /// Extended resources, huge pages and the like.
    Scalar(Sym),
}

impl ResourceName {
    /// `None` for a name that the scheduler does not count, such as `pods` or a bare `gpu`.
    pub fn parse(name: Sym) -> Option<Self> {
        match name.as_str() {
            "cpu" => Some(Self::Cpu),
            "memory" => Some(Self::Memory),
            "ephemeral-storage" => Some(Self::EphemeralStorage),
            "pods" => None,
            text => (text.starts_with("hugepages-")
                || text.starts_with("attachable-volumes-")
                || text.contains("kubernetes.io/")
                || is_extended_resource(text))
            .then_some(Self::Scalar(name)),
        }
    }
}

pub fn is_extended_resource(name: &str) -> bool {
    name.contains('/')
        && !name.contains("kubernetes.io/")
        && !name.starts_with("requests.")
        && qualified_name_problems(name).is_empty()
}

/// Amounts as the scheduler counts them. Sums stop at `i64::MAX` instead of wrapping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    pub milli_cpu: i64,
    pub memory: i64,
    pub ephemeral_storage: i64,
    pub scalars: Vec<(Sym, i64)>,
}

impl Resources {
    pub fn from_list(list: &ResourceList) -> Self {
        let mut resources = Self::default();
        for (name, quantity) in list.iter() {
            match ResourceName::parse(name) {
                Some(ResourceName::Cpu) => resources.milli_cpu = quantity.milli_value(),
                Some(ResourceName::Memory) => resources.memory = quantity.value(),
                Some(ResourceName::EphemeralStorage) => {
                    resources.ephemeral_storage = quantity.value()
                }
                Some(ResourceName::Scalar(name)) => {
                    resources.scalars.push((name, quantity.value()))
                }
                None => {}
            }
        }
        resources
    }

    #[inline]
    pub fn get(&self, name: ResourceName) -> i64 {
        match name {
            ResourceName::Cpu => self.milli_cpu,
            ResourceName::Memory => self.memory,
            ResourceName::EphemeralStorage => self.ephemeral_storage,
            ResourceName::Scalar(name) => self
                .scalars
                .iter()
                .find(|(known, _)| *known == name)
                .map_or(0, |&(_, amount)| amount),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.milli_cpu = self.milli_cpu.saturating_add(other.milli_cpu);
        self.memory = self.memory.saturating_add(other.memory);
        self.ephemeral_storage = self
            .ephemeral_storage
            .saturating_add(other.ephemeral_storage);
        for &(name, amount) in &other.scalars {
            match self.scalars.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total = total.saturating_add(amount),
                None => self.scalars.push((name, amount)),
            }
        }
    }
}

pub(super) fn combine(
    total: &mut ResourceList,
    other: &ResourceList,
    merge: fn(Quantity, Quantity) -> Quantity,
) {
    for (name, &quantity) in other.iter() {
        total.insert(
            name,
            total
                .get(name)
                .map_or(quantity, |&held| merge(held, quantity)),
        );
    }
}

/// Whether `spec.resources` may speak for the whole pod about this resource.
pub(super) fn is_pod_level(name: Sym) -> bool {
    name == "cpu" || name == "memory" || name.starts_with("hugepages-")
}

impl Pod {
    pub fn requests(&self, release: Release) -> Resources {
        Resources::from_list(&self.request_list(release, &ResourceList::default(), true))
    }

    /// The requests that NodeResourcesFit scores a node's pods by: a container that does not name
    /// cpu or memory counts as 100m or 200Mi.
    pub fn non_zero_requests(&self, release: Release) -> Resources {
        let mut stand_ins = stand_ins();
        if !release.has(Behaviour::SidecarsCountInNodeScore) {
            return self.non_zero_requests_without_sidecars(&stand_ins);
        }
        if !self.spec.resources.requests.is_empty() {
            // With pod-level requests, only a resource that nothing asks for gets a stand-in.
            let asked = self.request_list(release, &ResourceList::default(), true);
            asked.iter().for_each(|(name, _)| stand_ins.remove(name));
        }
        Resources::from_list(&self.request_list(release, &stand_ins, true))
    }

    /// Sidecars count only as init containers here, and get their stand-ins after being summed.
    fn non_zero_requests_without_sidecars(&self, stand_ins: &ResourceList) -> Resources {
        let [mut total, mut sidecars] = <[ResourceList; 2]>::default();
        let mut count = |mut requests: ResourceList, merge: fn(Quantity, Quantity) -> Quantity| {
            requests.fill_from(stand_ins);
            combine(&mut total, &requests, merge);
        };
        self.spec.containers.iter().for_each(|container| {
            count(
                container.resources.requests.clone(),
                Quantity::saturating_add,
            )
        });
        for container in &self.spec.init_containers {
            let mut own = container.resources.requests.clone();
            combine(&mut own, &sidecars, Quantity::saturating_add);
            if container.is_sidecar() {
                sidecars = own.clone();
            }
            count(own, Quantity::max);
        }
        combine(&mut total, &self.spec.overhead, Quantity::saturating_add);
        Resources::from_list(&total)
    }

    /// The requests that NodeResourcesFit scores the incoming pod by.
    pub fn requests_for_fit_score(&self, release: Release) -> Resources {
        let pod_level = !release.has(Behaviour::FitScoreIgnoresPodLevel);
        Resources::from_list(&self.request_list(release, &stand_ins(), pod_level))
    }

    /// What a ResourceQuota or a LimitRange counts as the pod's requests and its limits.
    pub(super) fn totals(&self, release: Release) -> ResourceRequirements {
        let total = |pod: &Pod| pod.request_list(release, &ResourceList::default(), true);
        let mut limited = Pod::default();
        let spec = &mut limited.spec;
        spec.containers.clone_from(&self.spec.containers);
        spec.init_containers.clone_from(&self.spec.init_containers);
        spec.resources.requests = self.spec.resources.limits.clone();
        for container in spec.containers.iter_mut().chain(&mut spec.init_containers) {
            container.resources.requests = std::mem::take(&mut container.resources.limits);
        }
        let mut limits = total(&limited);
        let overhead = self.spec.overhead.iter();
        let overhead = overhead.filter(|&(name, _)| limits.contains(name));
        let overhead = overhead.map(|(name, &amount)| (name, amount)).collect();
        combine(&mut limits, &overhead, Quantity::saturating_add);
        ResourceRequirements {
            requests: total(self),
            limits,
        }
    }

    fn request_list(
        &self,
        release: Release,
        stand_ins: &ResourceList,
        pod_level: bool,
    ) -> ResourceList {
        let mut total = self.container_requests(release, stand_ins);
        let resized = self.resized_pod_level_requests(release);
        for (name, &quantity) in self.spec.resources.requests.iter() {
            if pod_level && is_pod_level(name) {
                let held = resized
                    .as_ref()
                    .map(|it| it.get(name).copied().unwrap_or_default());
                total.insert(name, held.unwrap_or(quantity));
            }
        }
        combine(&mut total, &self.spec.overhead, Quantity::saturating_add);
        total
    }

    /// The larger of what runs together and of what any init container needs beside earlier
    /// sidecars.
    pub(super) fn container_requests(
        &self,
        release: Release,
        stand_ins: &ResourceList,
    ) -> ResourceList {
        let requests = |container: &Container, long_lived: bool| {
            let mut list = container.resources.requests.clone();
            if long_lived && release.has(Behaviour::InPlaceResize) {
                self.apply_resize_status(container, &mut list, release);
            }
            list.fill_from(stand_ins);
            list
        };
        let [mut running, mut sidecars, mut init_peak] = <[ResourceList; 3]>::default();
        for container in &self.spec.containers {
            combine(
                &mut running,
                &requests(container, true),
                Quantity::saturating_add,
            );
        }
        for container in &self.spec.init_containers {
            let mut own = requests(container, container.is_sidecar());
            if container.is_sidecar() {
                combine(&mut running, &own, Quantity::saturating_add);
                combine(&mut sidecars, &own, Quantity::saturating_add);
            } else {
                combine(&mut own, &sidecars, Quantity::saturating_add);
                combine(&mut init_peak, &own, Quantity::max);
            }
        }
        combine(&mut running, &init_peak, Quantity::max);
        running
    }

    /// While a resize is under way, a container holds the larger of its old and new requests.
    fn apply_resize_status(
        &self,
        container: &Container,
        requests: &mut ResourceList,
        release: Release,
    ) {
        let mut statuses = self
            .status
            .container_statuses
            .iter()
            .chain(&self.status.init_container_statuses);
        let Some(status) = statuses.find(|status| status.name == container.name) else {
            return;
        };
        match &status.resources {
            Some(actual) if release.has(Behaviour::ResizeHasConditions) => {
                self.hold_the_largest(requests, actual, &status.allocated_resources)
            }
            Some(_) if container.is_sidecar() => {}
            Some(actual) if self.status.resize == "Infeasible" => {
                requests.clone_from(&actual.requests)
            }
            Some(actual) => combine(requests, &actual.requests, Quantity::max),
            None => {}
        }
    }

    fn resized_pod_level_requests(&self, release: Release) -> Option<ResourceList> {
        let actual =
            (self.status.resources.as_ref()).filter(|_| release.has(Behaviour::PodLevelResize))?;
        let mut requests = self.spec.resources.requests.clone();
        self.hold_the_largest(&mut requests, actual, &self.status.allocated_resources);
        Some(requests)
    }

    /// The spec's `requests` do not count if the kubelet has found them infeasible.
    fn hold_the_largest(
        &self,
        requests: &mut ResourceList,
        actual: &ResourceRequirements,
        allocated: &ResourceList,
    ) {
        if self
            .condition("PodResizePending")
            .is_some_and(|pending| pending.reason == "Infeasible")
        {
            *requests = ResourceList::default();
        }
        combine(requests, &actual.requests, Quantity::max);
        combine(requests, allocated, Quantity::max);
    }
}

fn stand_ins() -> ResourceList {
    [
        (sym!("cpu"), STAND_IN_CPU),
        (sym!("memory"), STAND_IN_MEMORY),
    ]
    .into_iter()
    .collect()
}

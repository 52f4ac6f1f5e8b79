//! Plain requests such as `nvidia.com/gpu` that a DeviceClass serves, through a claim that the
//! scheduler makes for the pod.

use std::cmp::Reverse;
use std::rc::Rc;

use crate::api::{
    Container, DeviceClass, DeviceRequest, EXTENDED_RESOURCE_CLAIM, ExactDeviceRequest, Node, Pod,
    ResourceClaim,
};
use crate::base::{Order, Sym, sym};
use crate::cluster::{Cluster, PodInfo};
use crate::features::Behaviour;

const IMPLICIT_PREFIX: &str = "deviceclass.resource.kubernetes.io/";

/// Of several classes that name the resource, the newest.
pub(crate) fn class_serving(cluster: &Cluster, resource: Sym) -> Option<&Rc<DeviceClass>> {
    let has = |behaviour| cluster.release.has(behaviour);
    if !has(Behaviour::DraExtendedResource) || !has(Behaviour::DynamicResources) {
        return None;
    }
    let implied = (resource.strip_prefix(IMPLICIT_PREFIX))
        .filter(|_| has(Behaviour::DraImplicitResourceNames));
    (cluster.store.device_classes.iter())
        .filter(|it| {
            it.spec.extended_resource_name == resource || implied == Some(it.metadata.name.as_str())
        })
        .min_by_key(|it| Reverse(it.metadata.creation_timestamp))
}

/// Whether the node's devices provide the resource, and its allocatable does not.
pub(crate) fn is_left_to_devices(cluster: &Cluster, resource: Sym, node: &Node) -> bool {
    class_serving(cluster, resource).is_some()
        && node.status.allocatable.get(resource).is_none_or(|it| {
            it.value() == 0 && cluster.release.has(Behaviour::DraServesZeroAllocatable)
        })
}

/// If a class serves any of the pod's requests: the claim that an earlier attempt has left, or else
/// a new one with no requests.
pub(crate) fn extended_resource_claim(
    cluster: &Cluster,
    info: &PodInfo,
) -> Option<Rc<ResourceClaim>> {
    let mut asked = info.requests.scalars.iter();
    asked.find(|&&(name, amount)| amount > 0 && class_serving(cluster, name).is_some())?;
    let left = (cluster.claims_owned_by(&info.pod)).find(|it| it.is_for_extended_resources());
    Some(left.cloned().unwrap_or_else(|| {
        let mark = (EXTENDED_RESOURCE_CLAIM, "true");
        Rc::new(ResourceClaim::generated(
            &info.pod,
            "extended-resources",
            mark,
        ))
    }))
}

/// Those of the pod's requests that are to come from devices on this node.
pub(crate) fn resources_from_devices(
    cluster: &Cluster,
    info: &PodInfo,
    node: &Node,
    has_claims: bool,
) -> Vec<Sym> {
    let asked = || info.requests.scalars.iter();
    let left = asked().filter(|it| it.1 > 0 && is_left_to_devices(cluster, it.0, node));
    let left = Vec::from_iter(left.map(|it| it.0));
    if left.is_empty() && !has_claims || cluster.release.has(Behaviour::DraServesZeroAllocatable) {
        return left;
    }
    // 1.34 takes all that classes serve from devices, as soon as it needs them for anything.
    let served = asked().filter(|it| class_serving(cluster, it.0).is_some());
    served.map(|it| it.0).collect()
}

/// The claims that need devices: those of `named` that have none, and `extended` for `resources`.
pub(crate) fn claims_to_allocate(
    cluster: &Cluster,
    pod: &Pod,
    named: &[Rc<ResourceClaim>],
    extended: Option<&Rc<ResourceClaim>>,
    resources: &[Sym],
) -> Vec<Rc<ResourceClaim>> {
    let mut claims = named.to_vec();
    claims.retain(|it| it.status.allocation.is_none());
    if let Some(mut claim) = extended.filter(|_| !resources.is_empty()).cloned() {
        Rc::make_mut(&mut claim).spec.devices.requests =
            extended_resource_requests(cluster, pod, resources);
        claims.push(claim);
    }
    claims
}

fn extended_resource_requests(
    cluster: &Cluster,
    pod: &Pod,
    resources: &[Sym],
) -> Vec<DeviceRequest> {
    let reuses_devices = cluster
        .release
        .has(Behaviour::DraInitContainersReuseDevices);
    let containers: Vec<&Container> = pod.spec.all_containers().collect();
    let mut requests = Vec::new();
    for &resource in resources {
        let Some(class) = class_serving(cluster, resource) else {
            continue;
        };
        let asked = |it: &&Container| it.resources.requests.get(resource).map(|it| it.value());
        let mut counts: Vec<_> = containers.iter().map(|it| asked(it).unwrap_or(0)).collect();
        if reuses_devices {
            reuse_for_init_containers(&mut counts, &pod.spec.init_containers);
        }
        for (index, &count) in counts.iter().enumerate().filter(|it| *it.1 > 0) {
            let names = containers[index].resources.requests.iter();
            let place = names.take_while(|it| it.0 != resource).count();
            requests.push(DeviceRequest {
                name: sym(&format!("container-{index}-request-{place}")),
                exactly: Some(ExactDeviceRequest {
                    device_class_name: class.metadata.name,
                    count,
                    ..ExactDeviceRequest::default()
                }),
                first_available: Vec::new(),
            });
        }
    }
    if reuses_devices {
        requests.order_by_key(|it| it.name);
    }
    requests
}

/// An init container borrows the devices of the containers that start after it. Only the one that
/// still lacks the most keeps a request, for what it lacks.
fn reuse_for_init_containers(counts: &mut [i64], init_containers: &[Container]) {
    let ends_early = |index: &usize| {
        init_containers
            .get(*index)
            .is_some_and(|it| !it.is_sidecar())
    };
    let lacking = |index: usize| {
        let later = (index..counts.len()).filter(|it| !ends_early(it));
        (
            index,
            later.fold(counts[index], |left, it| left.saturating_sub(counts[it])),
        )
    };
    let early = (0..counts.len()).filter(ends_early);
    let neediest = early.clone().map(lacking).min_by_key(|it| Reverse(it.1));
    early.for_each(|index| counts[index] = 0);
    if let Some((index, count)) = neediest {
        counts[index] = count;
    }
}

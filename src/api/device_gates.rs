//! The fields of devices that the API server drops while their feature gates are off.

use std::rc::Rc;

use super::{DeviceClaim, Object, ResourceSliceSpec};
use crate::features::{Behaviour, Release};

/// An object from a cluster keeps its fields: that cluster had the gates on.
pub(super) fn drop_disabled_fields(object: &mut Object, release: Release) {
    match object {
        _ if object.metadata().is_stored() => {}
        Object::DeviceClass(class) if !release.has(Behaviour::DraExtendedResource) => {
            Rc::make_mut(class).spec.extended_resource_name = Default::default()
        }
        Object::ResourceSlice(slice) => of_slice(&mut Rc::make_mut(slice).spec, release),
        Object::ResourceClaim(claim) => of_claim(&mut Rc::make_mut(claim).spec.devices, release),
        Object::ResourceClaimTemplate(template) => {
            of_claim(&mut Rc::make_mut(template).spec.spec.devices, release)
        }
        _ => {}
    }
}

fn of_slice(slice: &mut ResourceSliceSpec, release: Release) {
    let has_partitions = release.has(Behaviour::DraPartitionableDevices);
    if !has_partitions {
        (slice.shared_counters, slice.per_device_node_selection) = Default::default();
    }
    for device in &mut slice.devices {
        if !has_partitions {
            (device.consumes_counters, device.all_nodes) = Default::default();
            (device.node_name, device.node_selector) = Default::default();
        }
        if !release.has(Behaviour::DraDeviceTaints) {
            device.taints.clear();
        }
        if !(release.has(Behaviour::DraBindingConditions)
            && release.has(Behaviour::DraDeviceStatus))
        {
            (device.binding_conditions, device.binds_to_node) = Default::default();
            device.binding_failure_conditions.clear();
        }
        if !release.has(Behaviour::DraConsumableCapacity) {
            device.allow_multiple_allocations = false;
        }
    }
}

fn of_claim(claim: &mut DeviceClaim, release: Release) {
    for request in &mut claim.requests {
        if !release.has(Behaviour::DraPrioritizedList) {
            request.first_available.clear();
        }
        for wanted in request
            .exactly
            .iter_mut()
            .chain(&mut request.first_available)
        {
            wanted.admin_access &= release.has(Behaviour::DraAdminAccess);
            if !release.has(Behaviour::DraConsumableCapacity) {
                wanted.capacity = Default::default();
            }
        }
    }
}

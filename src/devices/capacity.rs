//! How much of a device's capacity a request takes. Upstream: `consumable_capacity.go`.

use crate::api::{
    CapacityRange, Device, DeviceCapacity, ExactDeviceRequest, Quantity, ResourceList,
};

/// What the request would take of each of the device's capacities. `None` if the device lacks one
/// that is asked for, or if its `requestPolicy` allows no such amount.
pub(crate) fn share_of(device: &Device, wanted: &ExactDeviceRequest) -> Option<ResourceList> {
    let asked = &wanted.capacity.requests;
    if asked
        .iter()
        .any(|(name, _)| !device.capacity.contains(name))
    {
        return None;
    }
    (device.capacity.iter())
        .map(|(name, capacity)| Some((name, rounded(asked.get(name).copied(), capacity)?)))
        .collect()
}

fn rounded(asked: Option<Quantity>, capacity: &DeviceCapacity) -> Option<Quantity> {
    let Some(policy) = &capacity.request_policy else {
        return Some(asked.unwrap_or(capacity.value));
    };
    let Some(asked) = asked else {
        return Some(policy.default.unwrap_or(capacity.value));
    };
    match (&policy.valid_range, policy.valid_values.as_slice()) {
        (Some(range), _) => {
            Some(next_step(asked, range)).filter(|&it| range.max.is_none_or(|max| it <= max))
        }
        (None, []) => Some(asked),
        (None, values) => values.iter().copied().find(|&it| asked <= it),
    }
}

fn next_step(asked: Quantity, range: &CapacityRange) -> Quantity {
    match range.step.map(Quantity::value) {
        _ if asked < range.min => range.min,
        Some(step @ 1..) => {
            let above_min = asked.value().abs_diff(range.min.value());
            let rest = (step - (above_min % step as u64) as i64) % step;
            Quantity::from_value(asked.value().saturating_add(rest))
        }
        _ => asked,
    }
}

//! A claim's constraints, as devices are chosen and given back.

use crate::api::DeviceConstraint;
use crate::base::Sym;
use crate::cel::device::DeviceAttribute;

#[derive(Clone)]
pub(super) struct Constraint {
    pub attribute: Sym,
    pub is_distinct: bool,
    chosen_devices: usize,
    /// For `matchAttribute`, the first device's value.
    value: Option<DeviceAttribute>,
    /// For `distinctAttribute`. Upstream remembers only the latest device of each request, and
    /// forgets that too when it gives one back.
    latest: Vec<(usize, DeviceAttribute)>,
}

impl Constraint {
    pub fn new(written: &DeviceConstraint) -> Self {
        let is_distinct = written.match_attribute.is_empty();
        Self {
            attribute: match is_distinct {
                true => written.distinct_attribute,
                false => written.match_attribute,
            },
            is_distinct,
            chosen_devices: 0,
            value: None,
            latest: Vec::new(),
        }
    }

    /// The value that every further device must have, once one is chosen.
    pub fn required_value(&self) -> Option<DeviceAttribute> {
        self.value.filter(|_| self.chosen_devices > 0)
    }

    /// False, and nothing changes, if a device with this value breaks the constraint.
    pub fn add(&mut self, request: usize, value: Option<DeviceAttribute>) -> bool {
        let Some(value) = value else { return false };
        if self.is_distinct {
            if self.chosen_devices > 0 && self.latest.iter().any(|it| it.1 == value) {
                return false;
            }
            self.latest.retain(|it| it.0 != request);
            self.latest.push((request, value));
        } else if self.required_value().is_some_and(|it| it != value) {
            return false;
        } else {
            self.value = Some(value);
        }
        self.chosen_devices += 1;
        true
    }

    pub fn remove(&mut self, request: usize) {
        self.latest.retain(|it| it.0 != request);
        self.chosen_devices = self.chosen_devices.saturating_sub(1);
    }
}

//! Stands in for the drivers of devices that have binding conditions, and reports each device
//! ready. It leaves alone a claim whose `status.devices` an event writes.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Context, Controller, LATENCY};
use crate::api::{AllocatedDeviceStatus, Condition, Key, Kind, Object, Readiness};
use crate::base::{Code, Diagnostic};
use crate::cluster::Change;
use crate::devices::waits_for_drivers;
use crate::scenario::Operation;
use crate::scheduler::Cause;
use crate::sym;

pub(super) struct DeviceDrivers;

/// The claims for which the scenario plays the driver.
#[derive(Clone, Default)]
pub(super) struct ReportedByEvents(FxHashSet<Key>);

impl ReportedByEvents {
    pub fn expect(&mut self, operation: &Operation) {
        if let Operation::Patch(Kind::ResourceClaim, key, patch) = operation
            && patch["status"]["devices"].is_array()
        {
            self.0.insert(*key);
        }
    }
}

impl Controller for DeviceDrivers {
    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let Some(Object::ResourceClaim(claim)) = &change.new
            && matches!(claim.readiness(), Readiness::Awaits(_))
            && waits_for_drivers(cx.cluster())
            && !(cx.memory().device_reports.0).contains(&claim.metadata.key())
        {
            cx.sync_at(cx.now() + LATENCY, &Self, claim.metadata.key());
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        let Some(Object::ResourceClaim(old)) = cx.cluster().get(Kind::ResourceClaim, key) else {
            return;
        };
        let Readiness::Awaits(awaited) = old.readiness() else {
            return;
        };
        let name = old.metadata.full_name();
        let warning = Diagnostic::warning(format!(
            "ResourceClaim {name} waits for the bindingConditions of device {}, and its driver is \
             taken to meet them at once",
            awaited.id()
        ));
        let warning = (warning.at(old.metadata.span))
            .hint("to play the driver, patch the claim's status.devices in an event");
        cx.warn(warning.code(Code::Lint("binding conditions")).about(name));
        let mut new = old.clone();
        let statuses = &mut Rc::make_mut(&mut new).status.devices;
        statuses.clear();
        for result in old.devices() {
            let met = result.binding_conditions.iter().map(|&it| Condition {
                r#type: it,
                status: sym!("True"),
                ..Condition::default()
            });
            statuses.push(AllocatedDeviceStatus {
                driver: result.driver,
                pool: result.pool,
                device: result.device,
                conditions: met.collect(),
            });
        }
        // A claim may have several results for a shared device, each with the first one's status.
        if matches!(new.readiness(), Readiness::Ready) {
            let [old, new] = [old.clone(), new].map(Object::ResourceClaim);
            cx.update(
                old,
                new,
                Cause::Consequence("has its devices reported ready"),
            );
        }
    }
}

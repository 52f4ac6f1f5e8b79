//! A device's taints: those of its slice, and those of the DeviceTaintRules that select it.
//! Upstream: `resourceslice/tracker`.

use super::Selectors;
use crate::api::{DeviceTaint, DeviceTaintRule};
use crate::base::Sym;
use crate::cluster::{Cluster, PoolDevice};
use crate::features::{Behaviour, Release};

pub(crate) fn has_taint_rules(release: Release) -> bool {
    release.has(Behaviour::DraDeviceTaints) && release.has(Behaviour::DraDeviceTaintRules)
}

impl Selectors {
    /// Each with the name of its rule, if it is from one.
    pub fn taints<'a>(
        &self,
        cluster: &'a Cluster,
        device: &'a PoolDevice,
    ) -> Vec<(&'a DeviceTaint, Option<Sym>)> {
        let mut taints = Vec::from_iter(device.device().taints.iter().map(|it| (it, None)));
        for rule in &cluster.device_taint_rules {
            if self.rule_selects(rule, cluster, device) {
                taints.push((&rule.spec.taint, Some(rule.metadata.name)));
            }
        }
        taints
    }

    /// A selector that fails on a device does not select it.
    fn rule_selects(&self, rule: &DeviceTaintRule, cluster: &Cluster, device: &PoolDevice) -> bool {
        let wanted = &rule.spec.device_selector;
        let is_named = wanted.names(device.id);
        if !is_named || !cluster.release.has(Behaviour::DraTaintRulesHaveSelectors) {
            return is_named;
        }
        let of_class = match cluster.store.device_classes.named(wanted.device_class_name) {
            Some(class) => class.spec.selectors.as_slice(),
            None if wanted.device_class_name.is_empty() => &[],
            None => return false,
        };
        (of_class.iter().chain(&wanted.selectors))
            .all(|it| matches!(self.matches(it.expression(), device), Ok(true)))
    }
}

//! One profile's plugins, started and in call order.

use std::cell::Cell;
use std::rc::Rc;

use super::erased::Running;
use super::{AnyPlugin, Cx, Extender};
use crate::base::{Point, Sym};
use crate::config::Profile;
use crate::features::Behaviour;

pub struct Framework {
    pub scheduler_name: Sym,
    pub percentage_of_nodes_to_score: i32,
    pub extenders: Rc<[Box<dyn Extender>]>,
    pub(super) plugins: Vec<(Sym, Rc<dyn AnyPlugin>)>,
    /// The cycle state of a finished attempt, reset, so that the next one need not allocate it.
    pub(super) spare: Cell<Vec<Box<dyn Running>>>,
    order: [Vec<Enabled>; 12],
}

/// A plugin's place at one point.
#[derive(Clone, Copy)]
pub struct Enabled {
    pub name: Sym,
    pub weight: i64,
    /// Its index among the profile's plugins, each of which is started once.
    pub(super) slot: usize,
}

impl Framework {
    pub fn new(
        profile: &Profile,
        extenders: Rc<[Box<dyn Extender>]>,
        start: impl Fn(Sym) -> Rc<dyn AnyPlugin>,
    ) -> Self {
        let mut plugins: Vec<(Sym, Rc<dyn AnyPlugin>)> = Vec::new();
        let order = Point::ALL.map(|point| {
            let enable = |entry: &crate::config::Entry| {
                let slot = plugins
                    .iter()
                    .position(|(name, _)| *name == entry.plugin)
                    .unwrap_or_else(|| {
                        plugins.push((entry.plugin, start(entry.plugin)));
                        plugins.len() - 1
                    });
                Enabled {
                    name: entry.plugin,
                    weight: entry.weight,
                    slot,
                }
            };
            profile.plugins.at(point).iter().map(enable).collect()
        });
        Self {
            scheduler_name: profile.scheduler_name,
            percentage_of_nodes_to_score: profile.percentage_of_nodes_to_score,
            extenders,
            plugins,
            spare: Cell::default(),
            order,
        }
    }

    /// Takes over what the plugins of `other`, which has the same profile, remember.
    pub(crate) fn copy_memory_of(&mut self, other: &Self) {
        for ((_, ours), (_, theirs)) in self.plugins.iter_mut().zip(&other.plugins) {
            if let Some(copy) = theirs.fork() {
                *ours = copy;
            }
        }
    }

    pub fn at(&self, point: Point) -> &[Enabled] {
        &self.order[point as usize]
    }

    pub fn plugin(&self, enabled: &Enabled) -> &dyn AnyPlugin {
        self.plugins[enabled.slot].1.as_ref()
    }

    /// The plugins that are enabled at any point.
    pub fn plugins(&self) -> impl Iterator<Item = (Sym, &dyn AnyPlugin)> {
        self.plugins
            .iter()
            .map(|(name, plugin)| (*name, plugin.as_ref()))
    }

    /// Why the profile's answer for this pod is beyond the simulation, if it is.
    pub fn not_simulated(&self, cx: &Cx) -> Option<&'static str> {
        if !cx.pod().spec.claim_sources.is_empty() && cx.pod().metadata.is_stored() {
            // Its cluster has the gate on, so placing it without devices would mislead.
            if !cx.has(Behaviour::DynamicResources) {
                return Some(
                    "it has resourceClaims, and the feature gate DynamicResourceAllocation is off",
                );
            }
            let store = &cx.cluster.store;
            if store.device_classes.iter().next().is_none()
                && store.resource_slices.iter().next().is_none()
            {
                return Some(
                    "it has resourceClaims, and the dump has no DeviceClass and no ResourceSlice",
                );
            }
        }
        self.plugins()
            .find_map(|(_, plugin)| plugin.not_simulated(cx))
    }

    pub fn extenders_at(&self, point: Point) -> impl Iterator<Item = &dyn Extender> {
        self.extenders
            .iter()
            .map(Box::as_ref)
            .filter(move |extender| extender.serves(point))
    }
}

//! From the names in a config to running plugins and extenders.

use std::rc::Rc;

use super::extender_stub::StubbedExtender;
use super::*;
use crate::base::Sym;
use crate::config::{Args, Config, Profile};
use crate::framework::{AnyPlugin, Extender, Framework};
use crate::script::Runtime;

/// What a scenario adds to the built-in plugins.
#[derive(Default)]
pub struct Registry {
    pub stubs: Vec<Rc<ExtenderStub>>,
    pub scripts: Vec<Rc<Script>>,
}

impl Registry {
    /// Whether a plugin may answer differently only because time has passed.
    pub fn reads_clock(&self) -> bool {
        self.stubs.iter().any(|stub| stub.reads_clock())
            || self.scripts.iter().any(|script| script.reads_clock())
    }

    pub fn frameworks(&self, config: &Config, runtime: &Rc<Runtime>) -> Vec<Rc<Framework>> {
        let extender = |config: &crate::config::Extender| {
            let stub = self
                .stubs
                .iter()
                .find(|stub| stub.url_prefix == config.url_prefix)
                .cloned()
                .unwrap_or_default();
            Box::new(StubbedExtender {
                config: config.clone(),
                stub,
                runtime: runtime.clone(),
            }) as Box<dyn Extender>
        };
        let extenders: Rc<[_]> = config.extenders.iter().map(extender).collect();
        let framework = |profile| {
            Rc::new(Framework::new(profile, extenders.clone(), |name| {
                self.start(name, profile, runtime)
            }))
        };
        config.profiles.iter().map(framework).collect()
    }

    fn start(&self, name: Sym, profile: &Profile, runtime: &Rc<Runtime>) -> Rc<dyn AnyPlugin> {
        let args = profile.args_of(name).map(|entry| &entry.args);
        if let Some(script) = self.scripts.iter().find(|script| script.name == name) {
            return Rc::new(scripted::Scripted::new(
                script.clone(),
                args.map(Args::to_json),
                runtime.clone(),
            ));
        }
        if let Some(Ok(plugin)) =
            out_of_tree::start(&name, &args.map(Args::to_json).unwrap_or_default())
        {
            return plugin;
        }
        match (name.as_str(), args) {
            (_, Some(Args::DefaultPreemption(args))) => {
                Rc::new(preemption::DefaultPreemption(args.clone()))
            }
            (_, Some(Args::InterPodAffinity(args))) => {
                Rc::new(inter_pod_affinity::InterPodAffinity(args.clone()))
            }
            (_, Some(Args::NodeAffinity(args))) => Rc::new(node_affinity::NodeAffinity::new(args)),
            (_, Some(Args::NodeResourcesBalancedAllocation(args))) => {
                Rc::new(node_resources::BalancedAllocation::new(args))
            }
            (_, Some(Args::NodeResourcesFit(args))) => Rc::new(node_resources::Fit::new(args)),
            (_, Some(Args::PodTopologySpread(args))) => {
                Rc::new(pod_topology_spread::PodTopologySpread::new(args))
            }
            (_, Some(Args::VolumeBinding(args))) => Rc::new(volumes::VolumeBinding::new(args)),
            ("DefaultBinder", _) => Rc::new(default_binder::DefaultBinder),

            ("ImageLocality", _) => Rc::new(image_locality::ImageLocality),
            ("NodeName", _) => Rc::new(node_name::NodeName),
            ("NodePorts", _) => Rc::new(node_ports::NodePorts),
            ("NodeUnschedulable", _) => Rc::new(node_unschedulable::NodeUnschedulable),
            ("NodeVolumeLimits", _) => Rc::new(volumes::NodeVolumeLimits),
            ("PrioritySort", _) => Rc::new(priority_sort::PrioritySort),
            ("SchedulingGates", _) => Rc::new(scheduling_gates::SchedulingGates),
            ("TaintToleration", _) => Rc::new(taint_toleration::TaintToleration),
            ("VolumeRestrictions", _) => Rc::new(volumes::VolumeRestrictions),
            ("VolumeZone", _) => Rc::new(volumes::VolumeZone),
            ("SelectorSpread", _) => Rc::new(selector_spread::SelectorSpread),
            _ => match volumes::InTreeLimits::named(&name) {
                Some(limits) => Rc::new(limits),
                None => {
                    debug_assert_eq!(
                        name, "DynamicResources",
                        "the catalog names a plugin that cannot be started"
                    );
                    Rc::new(dynamic_resources::DynamicResources)
                }
            },
        }
    }
}

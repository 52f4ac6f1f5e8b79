//! From the names in a config to running plugins and extenders.

use std::rc::Rc;

use super::extender_stub::StubbedExtender;
use super::scripted::Scripted;
use super::{ExtenderStub, Script, in_tree, out_of_tree};
use crate::base::Sym;
use crate::cel::Runtime;
use crate::config::{Catalog, Config, Profile};
use crate::features::Release;
use crate::framework::{AnyPlugin, Cx, Extender, Framework, Plugin, QueuePlugin, interned};

impl Catalog {
    /// The release's in-tree plugins.
    pub fn built_in(release: Release) -> Self {
        let mut catalog = Self::default();
        in_tree(release).for_each(|plugin| catalog.register(plugin));
        catalog
    }

    /// Those, and the out-of-tree plugins that schedlab has.
    pub(crate) fn with_out_of_tree(release: Release) -> Self {
        let mut catalog = Self::built_in(release);
        let plugins = out_of_tree::descriptors().into_iter();
        plugins.for_each(|plugin| catalog.register(plugin));
        catalog
    }
}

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

    pub(crate) fn start_profiles(
        &self,
        catalog: &Catalog,
        config: &Config,
        runtime: &Rc<Runtime>,
    ) -> Vec<Rc<Framework>> {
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
                self.start(name, catalog, profile, runtime)
            }))
        };
        config.profiles.iter().map(framework).collect()
    }

    fn start(
        &self,
        name: Sym,
        catalog: &Catalog,
        profile: &Profile,
        runtime: &Rc<Runtime>,
    ) -> Rc<dyn AnyPlugin> {
        if let Some(script) = self.scripts.iter().find(|script| script.name == name) {
            let args = profile.args_of(name).map(|entry| entry.args.to_json());
            return Rc::new(Scripted::new(script.clone(), args, runtime.clone()));
        }
        let started = catalog.start_in(name, profile);
        (started.unwrap_or_else(|| Err("it is not registered".to_owned()))).unwrap_or_else(|why| {
            let error = format!("plugin {name} cannot be started: {why}");
            Rc::new(NotStarted(interned(&error)))
        })
    }
}

/// Loading refuses a plugin that cannot be started, but a program can put a scenario together
/// itself. Then no pod of that profile is tried, and each says why.
struct NotStarted(&'static str);

impl QueuePlugin for NotStarted {
    fn not_simulated(&self, _: &Cx) -> Option<&'static str> {
        Some(self.0)
    }
}

impl Plugin for NotStarted {
    type State = ();
}

//! How a plugin describes itself, and how it is started.

use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{AnyPlugin, Plugin};
use crate::base::{Point, Sym};
use crate::config::{
    Args, ArgsSchema, Catalog, Descriptor, Factory, InTreeArgs, PluginInfo, Profile, Provenance,
};
use crate::features::Release;

impl Descriptor {
    /// A plugin with no arguments. It is called at `points` only, and `about` is its line of help.
    pub fn new<P: Plugin>(name: &str, about: &str, points: &[Point], start: fn() -> P) -> Self {
        Self::of(name, about, points, Arc::new(move |_| Ok(erase(start()))))
    }

    /// A plugin whose `pluginConfig` arguments are decoded as an `A`, with no unknown field
    /// allowed. `start` validates them: its error refuses the config.
    pub fn with_args<A: DeserializeOwned + 'static, P: Plugin>(
        name: &str,
        about: &str,
        points: &[Point],
        start: fn(A) -> Result<P, String>,
    ) -> Self {
        let factory = move |args: &Args| args.read().and_then(start).map(erase);
        Self::of(name, about, points, Arc::new(factory))
    }

    fn of(name: &str, about: &str, points: &[Point], factory: Factory) -> Self {
        let info = PluginInfo {
            name: name.into(),
            points: points.iter().copied().collect(),
            about: about.to_owned(),
            provenance: Provenance::InTree,
        };
        Self {
            info,
            schema: None,
            factory: Some(factory),
        }
    }

    /// Has the config decode, default and validate the arguments as an `A`.
    pub(crate) fn in_tree_args<A: InTreeArgs>(mut self, release: Release) -> Self {
        self.schema = Some(ArgsSchema::of::<A>(release));
        self
    }

    /// Adds a point that the plugin implements only on some releases.
    pub(crate) fn also_at(mut self, point: Point, implemented: bool) -> Self {
        let points = self.info.points.iter();
        self.info.points = points.chain(implemented.then_some(point)).collect();
        self
    }

    pub(crate) fn provenance(mut self, provenance: Provenance) -> Self {
        self.info.provenance = provenance;
        self
    }
}

fn erase(plugin: impl Plugin) -> Box<dyn std::any::Any> {
    Box::<Rc<dyn AnyPlugin>>::new(Rc::new(plugin))
}

impl Catalog {
    /// `None` if no such plugin is registered, and `Err` if it refuses its arguments.
    pub(crate) fn start(
        &self,
        name: &str,
        args: &Args,
    ) -> Option<Result<Rc<dyn AnyPlugin>, String>> {
        let started = self.descriptor(name)?.factory.as_ref()?(args);
        Some(started.map(|plugin| *plugin.downcast().expect("`erase` boxes every plugin")))
    }

    /// The same, with the arguments that `profile` has for the plugin.
    pub(crate) fn start_in(
        &self,
        name: Sym,
        profile: &Profile,
    ) -> Option<Result<Rc<dyn AnyPlugin>, String>> {
        let none = Args::Opaque(serde_json::Value::Null);
        self.start(&name, profile.args_of(name).map_or(&none, |it| &it.args))
    }
}

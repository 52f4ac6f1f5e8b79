//! A configuration that is ready to run.

use super::args::PluginArgs;
use super::expand::Expansion;
use super::raw::Extender;
use crate::base::{Point, SimTime, Span, Sym};

/// A configuration that kube-scheduler would start with.
#[derive(Clone, Debug)]
pub struct Config {
    pub initial_backoff: SimTime,
    pub max_backoff: SimTime,
    pub profiles: Vec<Profile>,
    /// In call order: the ignorable ones come last.
    pub extenders: Vec<Extender>,
}

impl Config {
    /// Whether some profile calls the plugin at this point.
    pub fn enables(&self, plugin: Sym, point: Point) -> bool {
        self.profiles.iter().any(|profile| {
            profile
                .plugins
                .at(point)
                .iter()
                .any(|entry| entry.plugin == plugin)
        })
    }
}

#[derive(Clone, Debug)]
pub struct Profile {
    pub scheduler_name: Sym,
    pub span: Option<Span>,
    /// 0 lets the size of the cluster decide.
    pub percentage_of_nodes_to_score: i32,
    pub plugins: Expansion,
    pub args: Vec<PluginArgs>,
}

impl Profile {
    pub fn args_of(&self, plugin: Sym) -> Option<&PluginArgs> {
        self.args.iter().find(|args| args.plugin == plugin)
    }
}

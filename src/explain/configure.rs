//! Turns a change made in the profile's grid into an edit of the config's text.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::render::block;
use super::rewrite::{Change, Path, Written, path};
use crate::base::{Edit, Fix, Point, SourceFile, Sym};
use crate::config::{API_VERSION, Origin, Profile};
use crate::document::Value;
use crate::scenario::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileChange {
    /// An index into the config's profiles.
    pub profile: usize,
    pub plugin: Sym,
    pub point: Point,
    pub enabled: bool,
    /// For a plugin that stays enabled at Score.
    pub weight: Option<i32>,
}

impl ProfileChange {
    /// `None` if the config is written in a way that cannot be edited safely.
    pub fn fix(&self, files: &[SourceFile], scenario: &Scenario) -> Option<Fix> {
        let profile = scenario.config.profiles.get(self.profile)?;
        let (plugin, point) = (self.plugin, self.point);
        let label = match (self.enabled, self.weight) {
            (true, Some(weight)) => format!("Set the weight of {plugin} to {weight}"),
            (true, None) => format!("Enable {plugin} at {point}"),
            (false, _) => format!("Disable {plugin} at {point}"),
        };
        let edits = match profile.span {
            None => vec![self.new_config(profile)],
            Some(span) => {
                let written = Written::config(files, span)?;
                let changes = self.changes(&written, profile);
                let edits = changes
                    .iter()
                    .map(|(path, change)| written.edit(path, change));
                edits.collect::<Option<_>>()?
            }
        };
        Some(Fix { label, edits })
    }

    fn new_config(&self, profile: &Profile) -> Edit {
        let list = if self.enabled { "enabled" } else { "disabled" };
        let plugins = json!({ self.point.key(): { list: [self.entry(profile)] } });
        let profiles = block("profiles", &json!([{"plugins": plugins}]), "");
        let text =
            format!("apiVersion: {API_VERSION}\nkind: KubeSchedulerConfiguration\n{profiles}\n");
        Edit::AddDocuments { text }
    }

    /// A scorer is listed with the weight that it had, since without one it would drop to 1.
    fn entry(&self, profile: &Profile) -> Json {
        let inherited = profile
            .plugins
            .multi_point
            .iter()
            .find(|it| it.plugin == self.plugin);
        match self.weight.map(i64::from).or(inherited.map(|it| it.weight)) {
            Some(weight) if self.enabled && self.point == Point::Score => {
                json!({"name": self.plugin, "weight": weight})
            }
            _ => json!({"name": self.plugin}),
        }
    }

    fn changes(&self, written: &Written, profile: &Profile) -> Vec<(Path, Change)> {
        let list =
            |set: &str, list: &str| format!("profiles.{}.plugins.{set}.{list}", self.profile);
        let [enabled, disabled] = ["enabled", "disabled"].map(|name| list(self.point.key(), name));
        let find = |list: &str, name: &str| {
            let is_it = |entry: &Value| entry.text_at("name") == Some(name);
            Some(format!(
                "{list}.{}",
                written.items(&path(list)).iter().position(is_it)?
            ))
        };
        let inherits = find(&disabled, "*").is_none()
            && (profile.plugins.multi_point.iter())
                .any(|it| it.plugin == self.plugin && it.origin != Origin::Disabled);
        let add = |list: &str| (path(list), Change::Append(vec![self.entry(profile)]));
        let (listed, barred) = (find(&enabled, &self.plugin), find(&disabled, &self.plugin));
        if !self.enabled {
            let bar = (inherits && barred.is_none()).then(|| add(&disabled));
            // Removing the last entry would take with it the map that `bar` is written into.
            let unlist = listed.map(|entry| match written.items(&path(&enabled)).len() {
                1 if bar.is_some() => (path(&enabled), Change::Set(json!([]))),
                _ => (path(&entry), Change::Remove),
            });
            return unlist.into_iter().chain(bar).collect();
        }
        let in_multi_point =
            || find(&list("multiPoint", "enabled"), &self.plugin).filter(|_| inherits);
        vec![
            match (self.weight, listed.or_else(in_multi_point), barred) {
                (Some(weight), Some(entry), _) => {
                    (path(&format!("{entry}.weight")), Change::Set(json!(weight)))
                }
                (None, _, Some(entry)) if inherits => (path(&entry), Change::Remove),
                _ => add(&enabled),
            },
        ]
    }
}

//! Turns a change made in the profile's grid into an edit of the config's text.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Scenario;
use crate::base::{Edit, Fix, Point, SourceFile, Sym};
use crate::config::{API_VERSION, CONFIG_KIND, Origin, Profile, defaults};
use crate::yaml::{Change, Editor, Path, Value, block, path};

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
    /// A weight of 0 switches the plugin off at Score.
    #[cfg(any(test, all(target_arch = "wasm32", feature = "ui")))]
    pub(crate) fn of_weight(profile: usize, plugin: Sym, weight: i32) -> Self {
        Self {
            profile,
            plugin,
            point: Point::Score,
            enabled: weight != 0,
            weight: (weight != 0).then_some(weight),
        }
    }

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
                let is_config = |value: &Value, _| {
                    value.text_at("kind") == Some(CONFIG_KIND) || value.entry("profiles").is_some()
                };
                let editor =
                    Editor::around(&files.get(span.file as usize)?.text, span, &is_config)?;
                let mut changes = self.changes(&editor, profile);
                if self.enabled && point == Point::QueueSort {
                    // A profile has exactly one, so the others have to go.
                    for other in profile
                        .plugins
                        .at(point)
                        .iter()
                        .filter(|it| it.plugin != plugin)
                    {
                        let (plugin, enabled) = (other.plugin, false);
                        let off = Self {
                            plugin,
                            enabled,
                            ..*self
                        };
                        changes.splice(0..0, off.changes(&editor, profile));
                    }
                }
                vec![editor.edit_in_turn(&changes)?]
            }
        };
        Some(Fix { label, edits })
    }

    fn new_config(&self, profile: &Profile) -> Edit {
        let list = if self.enabled { "enabled" } else { "disabled" };
        let plugins =
            json!({ self.point.key(): { list: [self.entry(self.inherited_weight(profile))] } });
        let profiles = block("profiles", &json!([{"plugins": plugins}]));
        let text = format!("apiVersion: {API_VERSION}\nkind: {CONFIG_KIND}\n{profiles}\n");
        Edit::AddDocuments { text }
    }

    fn inherited_weight(&self, profile: &Profile) -> Option<i64> {
        let mut entries = profile.plugins.multi_point.iter();
        Some(entries.find(|it| it.plugin == self.plugin)?.weight)
    }

    /// A scorer is listed with the weight that it had, since without one it would drop to 1.
    fn entry(&self, had: Option<i64>) -> Json {
        match self.weight.map(i64::from).or(had) {
            Some(weight) if self.enabled && self.point == Point::Score => {
                json!({"name": self.plugin, "weight": weight})
            }
            _ => json!({"name": self.plugin}),
        }
    }

    /// A listed plugin that is switched off stays in its list as a comment where it can, and gets
    /// an entry under `disabled` that holds its weight, 0 for none. Switching it on undoes both.
    fn changes(&self, editor: &Editor, profile: &Profile) -> Vec<(Path, Change)> {
        let list =
            |set: &str, list: &str| format!("profiles.{}.plugins.{set}.{list}", self.profile);
        let [enabled, disabled] = ["enabled", "disabled"].map(|name| list(self.point.key(), name));
        // The path and the weight of the last entry with this name.
        let find = |list: &str, name: &str| {
            let entries = editor.items(&path(list));
            let index = entries
                .iter()
                .rposition(|it| it.text_at("name") == Some(name))?;
            let weight = entries[index]
                .get("weight")
                .and_then(|it| it.to_json().as_i64());
            Some((format!("{list}.{index}"), weight))
        };
        let (listed, barred) = (find(&enabled, &self.plugin), find(&disabled, &self.plugin));
        // v1beta2 has no multiPoint, and default plugins at each point.
        let is_beta2 = (editor.root.text_at("apiVersion")).is_some_and(|it| it.ends_with("beta2"));
        let inherits = find(&disabled, "*").is_none()
            && match is_beta2 {
                true => (defaults::v1beta2(self.point).iter()).any(|it| self.plugin == it.0),
                false => (profile.plugins.multi_point.iter())
                    .any(|it| it.plugin == self.plugin && it.origin != Origin::Disabled),
            };
        let in_multi_point = find(&list("multiPoint", "enabled"), &self.plugin)
            .filter(|_| self.enabled && inherits && barred.is_none() && !is_beta2);
        let to_weigh = listed.clone().or(in_multi_point);
        let changes = match (self.enabled, self.weight.zip(to_weigh), listed, barred) {
            (false, _, Some((entry, weight)), _) => {
                let held = json!({"name": self.plugin, "weight": weight.unwrap_or(0)});
                vec![
                    (disabled, Change::Append(vec![held])),
                    (entry, Change::CommentOut),
                ]
            }
            (false, _, None, None) => vec![(disabled, Change::Append(vec![self.entry(None)]))],
            (true, Some((weight, (entry, _))), ..) => {
                vec![(format!("{entry}.weight"), Change::Set(json!(weight)))]
            }
            (false, ..) | (true, _, Some(_), _) => Vec::new(),
            (true, .., Some((held, Some(weight)))) if self.weight.is_none() => {
                let entry = self.entry(Some(weight).filter(|&weight| weight != 0));
                vec![(enabled, Change::Restore(entry)), (held, Change::Remove)]
            }
            (true, .., Some((entry, _))) if inherits && self.weight.is_none() => {
                vec![(entry, Change::Remove)]
            }
            (true, ..) => {
                let entry = self.entry(self.inherited_weight(profile));
                vec![(enabled, Change::Append(vec![entry]))]
            }
        };
        (changes.into_iter().map(|(at, change)| (path(&at), change))).collect()
    }
}

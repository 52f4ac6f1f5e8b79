//! What the scenario's CEL expressions may read, beyond what schedlab itself does.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use crate::config::CONFIG_KIND;
use crate::yaml::Value;

#[derive(Default)]
pub(super) struct Expressions {
    /// The names and string literals in every `Plugin` and `ExtenderStub`.
    names: FxHashSet<String>,
    /// The strings in plugin arguments, which an expression may use as keys.
    arguments: FxHashSet<String>,
    /// The text of each `Plugin`, by its name.
    plugins: FxHashMap<String, String>,
}

impl Expressions {
    pub fn collect_from(&mut self, document: &Value) {
        match document.text_at("kind") {
            Some("Plugin" | "ExtenderStub") => {
                let text = document.to_json().to_string();
                self.names.extend(names_in(&text).map(str::to_owned));
                let metadata_name = || document.get("metadata")?.text_at("name");
                if let Some(name) = document.text_at("name").or_else(metadata_name) {
                    self.plugins.insert(name.to_owned(), text);
                }
            }
            Some(CONFIG_KIND) => {
                let profiles = document.get("profiles").map(Value::to_json);
                let text = profiles.unwrap_or_default().to_string();
                self.arguments.extend(names_in(&text).map(str::to_owned));
            }
            _ => {}
        }
    }

    pub fn mention(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn read_annotation(&self, key: &str) -> bool {
        self.mention("annotations")
            && (self.mention(key) || self.mention("args") && self.arguments.contains(key))
    }

    /// Removes the arguments that `plugin` does not read, and says how many there were.
    pub fn retain_read_arguments(&self, plugin: &str, args: &mut Json) -> usize {
        let text = self.plugins.get(plugin).map_or("", String::as_str);
        let uses = || (text.match_indices("args")).map(|(at, word)| &text[at + word.len()..]);
        // With `args[zone]` or `args.exists(…)`, any of them may be read.
        let names_a_field = |rest: &str| {
            let field = rest.trim_start_matches(['.', '?']);
            let after = field.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            rest.starts_with('.') && !after.starts_with('(')
        };
        if !uses().all(names_a_field) {
            return 0;
        }
        let Json::Object(fields) = args else {
            return usize::from(!args.take().is_null());
        };
        let is_read =
            |key: &str| uses().any(|it| it.trim_start_matches(['.', '?']).starts_with(key));
        let before = fields.len();
        fields.retain(|key, _| is_read(key));
        before - fields.len()
    }
}

/// Each run of the characters of an annotation's key, whole and cut at its dots.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"./-_".contains(c))
        .flat_map(|run| run.split('.').chain([run]))
}

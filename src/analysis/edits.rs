//! A fix as edits to the scenario's text.

use serde_json::Value as Json;

use super::input::Input;
use super::object_texts::ObjectTexts;
use super::writes::Write;
use crate::base::{Edit, SourceFile};
use crate::load::fields;
use crate::yaml::to_yaml;

/// Changes each object where it is written. `None` if one cannot be.
pub(super) fn in_place(input: &Input, writes: &[Write]) -> Option<Vec<Edit>> {
    let (texts, mut edits) = (ObjectTexts::new(input), Vec::new());
    for write in writes {
        match write {
            Write::Create(object) => edits.push(Edit::AddDocuments {
                text: to_yaml(object),
            }),
            Write::Change(object, changes) => {
                let editor = texts.object(object.metadata().span?)?;
                for (path, change) in changes {
                    edits.push(editor.edit(path, change)?);
                }
            }
            Write::Delete(_) => return None,
        }
    }
    texts.settle(edits)
}

pub(super) fn as_events(files: &[SourceFile], events: &[Json]) -> Edit {
    fields::append(files, "Scenario", "events", events)
}

//! The fix for a Job that is suspended, which shows where its pods would go.

use crate::api::Object;
use crate::base::{Diagnostic, SourceFile};
use crate::yaml::{Change, Editor, path};

/// Adds the fix to those of `warnings` that are about such a Job.
pub(crate) fn offer_to_resume(
    warnings: &mut [Diagnostic],
    objects: &[Object],
    files: &[SourceFile],
) {
    let suspended = objects
        .iter()
        .filter(|it| it.workload().is_some_and(|it| it.spec.suspend));
    for span in suspended.filter_map(|job| job.metadata().span) {
        if let Some(warning) = warnings.iter_mut().find(|it| it.span == Some(span))
            && let Some(editor) = Editor::object(files, span)
            && let Some(switch) = ["spec.suspend", "spec.runPolicy.suspend"]
                .map(path)
                .iter()
                .find(|it| editor.at(it).is_some())
            && let Some(edit) = editor.edit(switch, &Change::Set(false.into()))
        {
            *warning = warning.clone().fix("Resume it", vec![edit]);
        }
    }
}

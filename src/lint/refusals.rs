//! Hand-written objects that a real API server would refuse. They still run as they are written.

use crate::api::{Object, QuotaUsage, Refusal, Store, refusals};
use crate::base::{Code, Diagnostic, Problem, SourceFile};
use crate::features::Release;
use crate::yaml::{Change, Editor};

/// A fix takes another look at the text, so only this many warnings get one.
const MAX_FIXES: usize = 50;

pub(crate) fn check(
    objects: &[Object],
    store: &Store,
    release: Release,
    files: &[SourceFile],
) -> Vec<Problem> {
    // A pod that is on a node got in, whatever the quota says now.
    let is_new = |object: &&Object| match object {
        Object::Pod(pod) if pod.is_assigned() || pod.is_finished() => false,
        _ => !object.metadata().is_stored(),
    };
    let mut usage = QuotaUsage::default();
    for quota in store.quotas.iter() {
        usage.recount(quota, objects.iter().filter(|it| !is_new(it)), release);
    }
    let mut warnings = Vec::new();
    for object in objects.iter().filter(|it| !it.metadata().is_stored()) {
        let mut found = refusals(object, store, release);
        if found.is_empty() && is_new(&object) {
            found.extend(usage.refusal(object, store, release));
            usage.add(object, store, release);
        }
        for refusal in found {
            let files = if warnings.len() < MAX_FIXES {
                files
            } else {
                &[]
            };
            let code = Code::Refused(refusal.error.problem.clone());
            let mut warning = explain(object, &refusal, files);
            warning
                .message
                .insert_str(0, "a real API server would refuse this: ");
            warnings.push(warning.code(code).about(object.title()));
        }
    }
    let counts_sets = store
        .quotas
        .iter()
        .filter(|it| it.spec.hard.contains("count/replicasets.apps".into()));
    warnings.extend(counts_sets.map(|quota| {
        let name = quota.metadata.full_name();
        let message = format!(
            "ResourceQuota {name} limits ReplicaSets, which is not \
         simulated; it could block a rollout"
        );
        Diagnostic::warning(message)
            .at(quota.metadata.span)
            .code(Code::Lint("counts sets"))
            .about(name)
    }));
    warnings
}

/// A warning in the API server's words. It has its exact place and a fix if `files` hold the
/// object.
pub(crate) fn explain(object: &Object, refusal: &Refusal, files: &[SourceFile]) -> Diagnostic {
    let metadata = object.metadata();
    let message = Refusal::message(std::slice::from_ref(refusal), object.kind(), &metadata.name);
    let mut warning = Diagnostic::warning(message).at(metadata.span);
    warning.hints.extend(refusal.error.hint.clone());
    let Some(editor) = metadata.span.and_then(|span| Editor::object(files, span)) else {
        return warning;
    };
    let mended = refusal.mend.as_ref().and_then(|mend| editor.at(&mend.path));
    let span = mended.map_or(editor.root.span_of(&refusal.error.path), |value| value.span);
    warning = warning.at(editor.placed(span));
    if let Some(mend) = &refusal.mend
        && let change = Some(mend.value.clone())
            .filter(|it| !it.is_null())
            .map_or(Change::Remove, Change::Set)
        && let Some(edit) = editor.edit(&mend.path, &change)
    {
        warning = warning.fix(&mend.label, vec![edit]);
    }
    warning
}

//! Nodes that run another release than the one that is simulated.

use crate::api::Object;
use crate::base::{Diagnostic, Edit, Sym};
use crate::features::Release;

pub fn newest_kubelet<'a>(objects: impl Iterator<Item = &'a Object>) -> Option<Sym> {
    let versions = (objects.filter_map(Object::node))
        .map(|node| node.status.node_info.kubelet_version)
        .filter(|version| !version.is_empty());
    versions.max_by_key(|version| Release::minor_of(version))
}

/// A warning if the nodes' newest kubelet is newer than the release `used` and than every recorded
/// one. If the user has not `chosen` a release, also if that kubelet suggests another.
pub fn check(
    objects: &[Object],
    used: Release,
    chosen: bool,
    choose: impl FnOnce(Release) -> Edit,
) -> Option<Diagnostic> {
    let version = newest_kubelet(objects.iter())?;
    let (nearest, _) = Release::nearest(&version).ok()?;
    let is_other = nearest.to_string() != used.to_string();
    let is_ahead = !nearest.is_recorded() && used.is_older_than(&version);
    if !is_ahead && (chosen || !is_other) {
        return None;
    }
    let mut warning = Diagnostic::warning(format!(
        "the nodes run kubelet {version}, but these are the answers of {}",
        used.patch_version()
    ));
    if Release::NEWEST.is_older_than(&version) {
        warning = warning.hint(format!(
            "no release after {nearest} is simulated, and a newer scheduler may decide otherwise"
        ));
    }
    if is_other {
        let edit = choose(nearest);
        let hint = format!(
            "set kubernetes: \"{nearest}\" in the Scenario, or pass --kubernetes {nearest}"
        );
        warning = (warning.hint(hint)).fix(format!("Use {}", nearest.label()), vec![edit]);
    }
    Some(warning)
}

//! Nodes that run another release than the one that is simulated.

use crate::api::Object;
use crate::base::{Diagnostic, Edit};
use crate::features::Release;

/// A warning if the nodes' newest kubelet is newer than every recorded release. If the user has
/// not `chosen` a release, also if that kubelet suggests another than the one `used`.
pub fn check(
    objects: &[Object],
    used: Release,
    chosen: bool,
    choose: impl FnOnce(Release) -> Edit,
) -> Option<Diagnostic> {
    let versions = (objects.iter().filter_map(Object::node))
        .map(|node| node.status.node_info.kubelet_version)
        .filter(|version| !version.is_empty());
    let version = versions.max_by_key(|version| Release::minor_of(version))?;
    let (nearest, _) = Release::nearest(&version).ok()?;
    let is_too_new = Release::NEWEST.is_older_than(&version);
    if !is_too_new && (chosen || nearest == used) {
        return None;
    }
    let mut warning = Diagnostic::warning(format!(
        "the nodes run kubelet {version}, but these are the answers of {}",
        used.patch_version()
    ));
    if is_too_new {
        warning = warning.hint(format!(
            "no release after {nearest} is simulated, and a newer scheduler may decide otherwise"
        ));
    }
    if !chosen && nearest != used {
        let edit = choose(nearest);
        let hint = format!(
            "set kubernetes: \"{nearest}\" in the Scenario, or pass --kubernetes {nearest}"
        );
        warning = (warning.hint(hint)).fix(format!("Use {}", nearest.patch_version()), vec![edit]);
    }
    Some(warning)
}

//! The three-way merge of a client-side `kubectl apply`, and the patch that it amounts to.

use serde_json::{Map, Value as Json};

/// The field by which the items of a list are matched. Any other list is replaced whole.
pub(crate) fn merge_key(list: &str) -> Option<&'static str> {
    Some(match list {
        "containers" | "initContainers" | "volumes" | "env" | "imagePullSecrets"
        | "schedulingGates" | "resourceClaims" => "name",
        "ports" => "containerPort",
        "volumeMounts" => "mountPath",
        "volumeDevices" => "devicePath",
        "topologySpreadConstraints" => "topologyKey",
        "hostAliases" => "ip",
        _ => return None,
    })
}

/// `live` with all that `manifest` says, less what `last_applied` said and `manifest` no longer
/// does. `field` is the key under which the three stand.
pub(super) fn three_way(field: &str, live: &Json, manifest: &Json, last_applied: &Json) -> Json {
    match (live, manifest, merge_key(field)) {
        (Json::Object(old), Json::Object(new), _) => {
            // Of these, one alternative takes the place of another.
            let keeps_others = !matches!(field, "strategy" | "volumes");
            let is_kept = |key: &String| match new.get(key) {
                Some(value) => !value.is_null(),
                None => {
                    last_applied.get(key).is_none()
                        && (keeps_others
                            || new.get("type") == old.get("type") && field == "strategy")
                }
            };
            let merged = |key: &String| match new.get(key) {
                Some(value) => (
                    key.clone(),
                    three_way(key, &live[key], value, &last_applied[key]),
                ),
                None => (key.clone(), live[key].clone()),
            };
            let keys = old.keys().chain(new.keys());
            Json::Object(keys.filter(|key| is_kept(key)).map(merged).collect())
        }
        (Json::Array(old), Json::Array(new), Some(key)) => {
            let twin = |list: &Json, item: &Json| {
                let mut items = list.as_array().into_iter().flatten();
                items
                    .find(|it| it[key] == item[key])
                    .cloned()
                    .unwrap_or_default()
            };
            let merge = |item| three_way(field, &twin(live, item), item, &twin(last_applied, item));
            let mut merged: Vec<_> = new.iter().map(merge).collect();
            for (index, item) in old.iter().enumerate() {
                if twin(manifest, item).is_null() && twin(last_applied, item).is_null() {
                    merged.insert(index.min(merged.len()), item.clone());
                }
            }
            merged.into()
        }
        _ => manifest.clone(),
    }
}

/// The JSON merge patch that turns `old` into `new`.
pub(crate) fn difference(old: &Json, new: &Json) -> Json {
    let (Json::Object(before), Json::Object(after)) = (old, new) else {
        return new.clone();
    };
    let changed = before
        .keys()
        .chain(after.keys())
        .filter(|&key| old[key] != new[key]);
    let patch: Map<_, _> = changed
        .map(|key| (key.clone(), difference(&old[key], &new[key])))
        .collect();
    patch.into()
}

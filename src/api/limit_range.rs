//! The bounds of a LimitRange, as the LimitRanger admission plugin holds them.

use super::strict_validation::containers;
use super::*;
use crate::base::Sym;
use crate::features::Release;

/// Only the first LimitRange that refuses is heard.
pub(super) fn check(object: &Object, store: &Store, release: Release) -> Vec<Refusal> {
    let of_range = |range: &std::rc::Rc<LimitRange>| {
        let mut found = Vec::new();
        for item in &range.spec.limits {
            match (item.r#type.as_str(), object) {
                ("Container", Object::Pod(pod)) => containers(&pod.spec, "spec")
                    .for_each(|(path, it)| bounds(item, &it.resources, &path, &mut found)),
                ("Pod", Object::Pod(pod)) => bounds(item, &pod.totals(release), "spec", &mut found),
                ("PersistentVolumeClaim", Object::PersistentVolumeClaim(claim)) => {
                    bounds(item, &claim.spec.resources, "spec", &mut found)
                }
                _ => {}
            }
        }
        (!found.is_empty()).then_some(found)
    };
    let mut ranges = store.limit_ranges.in_namespace(object.metadata().namespace);
    ranges.find_map(of_range).unwrap_or_default()
}

/// `owner` is the path of what has the `resources`.
fn bounds(
    item: &LimitRangeItem,
    asked: &ResourceRequirements,
    owner: &str,
    found: &mut Vec<Refusal>,
) {
    let per = item.r#type;
    let sides = [("request", &asked.requests), ("limit", &asked.limits)];
    // The first side must be given, and the second is held to the bound if it is.
    let mut hold = |word, list: &ResourceList, sides: &[(&'static str, &ResourceList)], beyond| {
        for (name, bound) in list.iter() {
            let shown = bound.canonical(&name);
            let breach = |(index, &(side, amounts)): (usize, &(&'static str, &ResourceList))| {
                let but = match amounts.get(name) {
                    None if index == 0 => format!(".  No {side} is specified"),
                    Some(it) if it.cmp(bound) == beyond => {
                        format!(", but {side} is {}", it.canonical(&name))
                    }
                    _ => return None,
                };
                let parent = format!("{owner}.resources.{side}s");
                let why = format!("{word} {name} usage per {per} is {shown}{but}");
                let refusal = Refusal::forbidden(&parent, why);
                let label = format!("Set the {name} {side} to {shown}");
                Some(match per == "Pod" {
                    true => refusal,
                    false => refusal.mended(label, &parent, &name, shown.as_str()),
                })
            };
            found.extend(sides.iter().enumerate().find_map(breach));
        }
    };
    hold("minimum", &item.min, &sides, std::cmp::Ordering::Less);
    let [request, limit] = sides;
    let sides: &[_] = match per == "PersistentVolumeClaim" {
        true => &[request],
        false => &[limit, request],
    };
    hold("maximum", &item.max, sides, std::cmp::Ordering::Greater);
    for (name, &most) in item.max_limit_request_ratio.iter() {
        found.extend(excess_ratio(asked, name, most).map(|but| {
            let why = format!("{name} max limit to request ratio per {per} is {most}, but {but}");
            Refusal::forbidden(format!("{owner}.resources"), why)
        }));
    }
}

fn excess_ratio(asked: &ResourceRequirements, name: Sym, most: Quantity) -> Option<String> {
    let given = |list: &ResourceList| list.get(name).map(|it| it.to_f64()).filter(|&it| it > 0.0);
    match (given(&asked.requests), given(&asked.limits)) {
        (None, _) => Some("no request is specified or request is 0".to_owned()),
        (_, None) => Some("no limit is specified or limit is 0".to_owned()),
        (Some(request), Some(limit)) => (limit / request > most.to_f64())
            .then(|| format!("provided ratio is {:.6}", limit / request)),
    }
}

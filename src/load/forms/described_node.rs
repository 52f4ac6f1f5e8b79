//! From `kubectl describe node` to a Node, and a stand-in for each pod on it.

use serde_json::{Map, Value as Json, json};

use super::description::{Description, field};
use super::sketches::{Sketch, stand_in};
use crate::api::Quantity;
use crate::load::unknowns::{MADE_UP_POD, Unknown};

/// No kubelet is set up for more, so a larger count is damage.
const MAX_PODS_ON_A_NODE: usize = 2000;

pub(super) type Amounts = Map<String, Json>;

pub(super) fn read(description: &Description, unnamed: &str) -> Vec<Sketch> {
    let labels = description.pairs("Labels");
    let hostname = labels.get("kubernetes.io/hostname").and_then(Json::as_str);
    let name = description.name().or(hostname).unwrap_or(unnamed);
    let taints: Vec<_> = description
        .lines("Taints")
        .iter()
        .filter_map(|it| taint(it))
        .collect();
    let (allocatable, is_exact) = allocatable(description);
    let (mut pods, are_all_pods) = pods(description, name, &allocatable);
    if taints.iter().any(|it| it["effect"] == "NoExecute") {
        // They are still there, so they tolerate it.
        for pod in &mut pods {
            pod.json["spec"]["tolerations"] = json!([{"operator": "Exists"}]);
        }
    }
    let are_all_taints =
        description.is_whole("Taints") && description.lines("Taints").len() == taints.len();
    let system = description
        .lines("System Info")
        .iter()
        .filter_map(|it| field(it));
    let version = system
        .filter(|it| it.0.starts_with("Kubelet"))
        .map(|it| it.1)
        .next_back();
    let node = json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "unschedulable": (description.word("Unschedulable") == Some("true")).then_some(true),
            "taints": taints,
        },
        "status": {"allocatable": allocatable, "nodeInfo": {"kubeletVersion": version}},
    });
    let unknown = [
        (!is_exact, Unknown::Allocatable),
        (!description.is_whole("Labels"), Unknown::Labels),
        (!are_all_taints, Unknown::Taints),
        (!are_all_pods, Unknown::Pods),
        (true, Unknown::Images),
    ];
    std::iter::once(Sketch::new(node, &unknown))
        .chain(pods)
        .collect()
}

fn taint(line: &str) -> Option<Json> {
    let (pair, effect) = line.rsplit_once(':')?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    matches!(effect, "NoSchedule" | "PreferNoSchedule" | "NoExecute")
        .then(|| json!({"key": key, "value": value, "effect": effect}))
}

fn thousandths(amount: &str) -> Option<i64> {
    amount
        .parse()
        .ok()
        .map(Quantity::milli_value)
        .filter(|it| *it >= 0)
}

/// The leading `name: quantity` lines.
pub(super) fn amounts(lines: &[&str]) -> Amounts {
    let amount = |line: &&str| {
        let (name, amount) = field(line).filter(|it| thousandths(it.1).is_some())?;
        name.starts_with(|c: char| !c.is_ascii_uppercase())
            .then(|| (name.into(), amount.into()))
    };
    lines.iter().map_while(amount).collect()
}

/// The capacity stands in for what is cut off. Empty if that is not enough.
fn allocatable(description: &Description) -> (Amounts, bool) {
    let [capacity, mut allocatable] = ["Capacity", "Allocatable"].map(|heading| {
        let mut amounts = amounts(description.lines(heading));
        let is_cut = description
            .section(heading)
            .is_some_and(|it| !it.is_followed());
        // A node has far more than 9 pods, and any other figure may have lost its end.
        let is_sound = |(name, it): (&String, &Json)| {
            name == "pods" && it.as_str().is_some_and(|it| it.len() > 1)
        };
        if let Some(last) = amounts
            .iter()
            .next_back()
            .filter(|it| is_cut && !is_sound(*it))
        {
            amounts.shift_remove(&last.0.clone());
        }
        amounts
    });
    let given = allocatable.len();
    for (name, amount) in capacity {
        allocatable.entry(name).or_insert(amount);
    }
    if !["cpu", "memory", "pods"]
        .iter()
        .all(|it| allocatable.contains_key(*it))
    {
        return (Amounts::new(), false);
    }
    let is_exact = allocatable.len() == given;
    (allocatable, is_exact)
}

/// The words of a row, without its percentages.
fn cells(row: &str) -> Vec<&str> {
    row.split_whitespace()
        .filter(|it| !it.starts_with('('))
        .collect()
}

/// What the pods request in all. A row counts only if its limit follows, so it is not cut short.
fn totals<'a>(description: &Description<'a>) -> Vec<(&'a str, i64)> {
    let mut totals = Vec::new();
    for row in description.lines("Allocated resources") {
        let cells = cells(row);
        match Vec::from_iter(cells.iter().map(|it| thousandths(it)))[..] {
            // Before 1.11 the four figures shared one row.
            [Some(cpu), Some(_), Some(memory), Some(_)] => {
                totals.extend([("cpu", cpu), ("memory", memory)])
            }
            [None, Some(requested), Some(_)] => totals.push((cells[0], requested)),
            _ => {}
        }
    }
    totals
}

/// Also says whether they add up to all that the node holds.
fn pods(description: &Description, node: &str, allocatable: &Amounts) -> (Vec<Sketch>, bool) {
    let rows = description.lines("Non-terminated Pods");
    let mut pods = Vec::new();
    let mut rest = totals(description);
    let has_total = |name: &str| rest.iter().any(|it| it.0 == name);
    let is_totalled = |(name, amount): (&String, &Json)| {
        name == "pods" || amount == "0" || has_total(name) || name.starts_with("attachable-")
    };
    let are_all_totals = has_total("cpu")
        && has_total("memory")
        && (description.is_whole("Allocated resources") || allocatable.iter().all(is_totalled));
    for row in rows {
        let [namespace, name, cpu, _, memory, _, ..] = cells(row)[..] else {
            continue;
        };
        let (Some(cpu_value), Some(memory_value)) = (thousandths(cpu), thousandths(memory)) else {
            continue;
        };
        let mut requests = Amounts::new();
        for (resource, text, value) in [("cpu", cpu, cpu_value), ("memory", memory, memory_value)] {
            rest.iter_mut()
                .filter(|it| it.0 == resource)
                .for_each(|it| it.1 = it.1.saturating_sub(value));
            requests.extend((value > 0).then(|| (resource.into(), text.into())));
        }
        pods.push((namespace, name.to_owned(), requests));
    }

    let count = rows
        .first()
        .and_then(|it| it.strip_prefix('(')?.split(' ').next()?.parse().ok());
    let count = count.filter(|it| *it <= MAX_PODS_ON_A_NODE);
    let room = allocatable
        .get("pods")
        .and_then(|it| it.as_str()?.parse::<usize>().ok());
    rest.retain(|it| it.1 > 0);
    let mut unlisted = count.unwrap_or(0).saturating_sub(pods.len());
    // The table has only cpu and memory. One more pod holds the rest, unless it would fill the node.
    if !rest.is_empty() && (pods.is_empty() || room != Some(pods.len() + 1)) {
        unlisted = unlisted.max(1);
    }
    let others = (0..unlisted)
        .rev()
        .map(|it| ("default", format!("{MADE_UP_POD}{it}-on-{node}")));
    pods.extend(others.map(|(namespace, name)| (namespace, name, Amounts::new())));
    if let Some((_, _, requests)) = pods.last_mut() {
        for (resource, value) in rest {
            let own = requests
                .get(resource)
                .and_then(|it| thousandths(it.as_str()?));
            let sum = format!("{}m", value.saturating_add(own.unwrap_or(0))).parse::<Quantity>();
            requests.extend(sum.ok().map(|it| (resource.into(), it.to_string().into())));
        }
    }
    let pods = pods
        .into_iter()
        .map(|(namespace, name, it)| stand_in(namespace, &name, node, it));
    (pods.collect(), are_all_totals)
}

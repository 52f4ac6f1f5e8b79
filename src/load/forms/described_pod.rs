//! From `kubectl describe pod` to a Pod. Its commands, environment and annotations are not read.

use serde_json::{Value as Json, json};

use super::described_node::amounts;
use super::description::{Description, field};
use super::event_lines::EventLine;
use super::sketches::Sketch;
use crate::api::selector_from_text;
use crate::load::unknowns::Unknown;

/// The volumes that tie a pod to no node, as describe names them.
const LOCAL_VOLUMES: [&str; 7] = [
    "Projected",
    "ConfigMap",
    "Secret",
    "EmptyDir",
    "HostPath",
    "DownwardAPI",
    "NFS",
];

pub(super) fn read(description: &Description, unnamed: &str, event: Option<&EventLine>) -> Sketch {
    let lines = |heading| description.lines(heading).iter().copied();
    let is_whole = |heading| description.is_whole(heading);
    let node = description.word("Node").and_then(|it| it.split('/').next());
    let [init_containers, containers] =
        ["Init Containers", "Containers"].map(|it| containers(description.lines(it)));
    let tolerations: Vec<_> = lines("Tolerations").map_while(toleration).collect();
    let spreading: Vec<_> = lines("Topology Spread Constraints")
        .map_while(constraint)
        .collect();
    let (claims, are_all_volumes) = claims(description.lines("Volumes"));
    let class = description
        .word("Priority Class Name")
        .or(description.word("PriorityClassName"));
    let priority = description
        .word("Priority")
        .and_then(|it| it.parse::<i32>().ok());
    let phase = description
        .word("Status")
        .filter(|it| matches!(*it, "Succeeded" | "Failed"));
    let has_the_end = description.section("Events").is_some();
    let unknown = [
        (
            containers.is_empty() || !is_whole("Containers"),
            Unknown::Requests,
        ),
        (!is_whole("Labels"), Unknown::Labels),
        (!is_whole("Node-Selectors"), Unknown::NodeSelector),
        (!is_whole("Tolerations"), Unknown::Tolerations),
        (!has_the_end || !spreading.is_empty(), Unknown::Spreading),
        (!is_whole("Volumes") || !are_all_volumes, Unknown::Volumes),
        (!init_containers.is_empty(), Unknown::Sidecars),
        (
            description.section("Runtime Class Name").is_some(),
            Unknown::Overhead,
        ),
        (node.is_none() && event.is_none(), Unknown::Gates),
        (true, Unknown::Affinity),
    ];
    let pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": description.name().unwrap_or(unnamed),
            "namespace": description.word("Namespace").unwrap_or("default"),
            "labels": description.pairs("Labels"),
            "ownerReferences": Vec::from_iter(description.word("Controlled By").and_then(owner)),
        },
        "spec": {
            "nodeName": node,
            "priority": priority.filter(|it| *it != 0 || class.is_some()),
            "priorityClassName": class.filter(|_| priority.is_some()),
            "resources": resources(description.lines("Resources")),
            "initContainers": init_containers,
            "containers": containers,
            "nodeSelector": description.pairs("Node-Selectors"),
            "tolerations": tolerations,
            "topologySpreadConstraints": spreading,
            "volumes": claims,
        },
        "status": {"phase": phase},
    });
    let mut sketch = Sketch::new(pod, &unknown);
    if let Some(event) = event.filter(|_| node.is_none()) {
        sketch.record(&event.message);
    }
    sketch
}

fn owner(text: &str) -> Option<Json> {
    let (kind, name) = text.split_once('/')?;
    let version = match kind {
        "ReplicaSet" | "StatefulSet" | "DaemonSet" => "apps/v1",
        "Job" => "batch/v1",
        _ => "v1",
    };
    Some(json!({"apiVersion": version, "kind": kind, "name": name, "controller": true}))
}

/// Each starts with its name, alone on the line above its ID or its image.
fn containers(lines: &[&str]) -> Vec<Json> {
    let is_start = |at: &usize| {
        let next = lines.get(at + 1).and_then(|it| field(it)).map(|it| it.0);
        field(lines[*at]).is_some_and(|it| it.1.is_empty() && !it.0.contains(' '))
            && next.is_some_and(|it| it == "Image" || it.starts_with("Container"))
    };
    let starts: Vec<_> = (0..lines.len())
        .filter(is_start)
        .chain([lines.len()])
        .collect();
    starts
        .windows(2)
        .map(|it| container(&lines[it[0]..it[1]]))
        .collect()
}

fn container(lines: &[&str]) -> Json {
    let value = |keys: &[&str]| {
        let mut fields = lines.iter().filter_map(|it| field(it));
        let is_wanted = |key: &str| {
            keys.iter()
                .any(|it| it.split(' ').eq(key.split_whitespace()))
        };
        fields.find(|it| is_wanted(it.0)).map_or("", |it| it.1)
    };
    let ports = |keys| value(keys).split(',').map(port);
    let both = ports(&["Port", "Ports"]).zip(ports(&["Host Port", "Host Ports"]));
    let on_the_host = both.filter_map(|(own, host)| {
        let ((own, _), (host, protocol)) = (own?, host.filter(|it| it.0 != 0)?);
        Some(json!({"containerPort": own, "hostPort": host, "protocol": protocol}))
    });
    json!({
        "name": lines[0].trim_end_matches(':'),
        "image": Some(value(&["Image"])).filter(|it| !it.is_empty()).unwrap_or("unknown"),
        "ports": Vec::from_iter(on_the_host),
        "resources": resources(lines),
    })
}

/// Such as `80/TCP (http)`.
fn port(text: &str) -> Option<(u16, &str)> {
    let (number, protocol) = text.split_whitespace().next()?.split_once('/')?;
    matches!(protocol, "TCP" | "UDP" | "SCTP").then_some((number.parse().ok()?, protocol))
}

/// A command comes before them and a probe after, and either may say anything.
fn resources(lines: &[&str]) -> Json {
    let is_later = |line: &&str| {
        ["Liveness:", "Readiness:", "Startup:", "Environment"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    let lines = &lines[..lines.iter().position(is_later).unwrap_or(lines.len())];
    let under = |heading| {
        let at = lines.iter().rposition(|it| *it == heading)?;
        Some(amounts(&lines[at + 1..]))
    };
    json!({"requests": under("Requests:"), "limits": under("Limits:")})
}

/// Such as `key=value:NoExecute op=Exists for 300s`, of which any part may be missing.
fn toleration(line: &str) -> Option<Json> {
    let mut toleration = json!({});
    for (at, word) in line.split_whitespace().enumerate() {
        if let Some(operator) = word.strip_prefix("op=") {
            toleration["operator"] = matches!(operator, "Exists" | "Gt" | "Lt")
                .then_some(operator)?
                .into();
        } else if at == 0 {
            let (pair, effect) = word.split_once(':').unwrap_or((word, ""));
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            matches!(effect, "" | "NoSchedule" | "PreferNoSchedule" | "NoExecute").then_some(())?;
            // Older releases print no operator, and with no key it can only be this one.
            let operator = key.is_empty().then_some("Exists");
            toleration =
                json!({"key": key, "operator": operator, "value": value, "effect": effect});
        } else if word != "for" {
            toleration["tolerationSeconds"] = word.strip_suffix('s')?.parse::<i64>().ok()?.into();
        }
    }
    Some(toleration)
}

/// Such as `zone:DoNotSchedule when max skew 1 is exceeded for selector app=web`.
fn constraint(line: &str) -> Option<Json> {
    let words: Vec<_> = line.split_whitespace().collect();
    let [
        rule,
        "when",
        "max",
        "skew",
        skew,
        "is",
        "exceeded",
        ref rest @ ..,
    ] = words[..]
    else {
        return None;
    };
    let (key, action) = rule.rsplit_once(':')?;
    let selector = match rest {
        ["for", "selector", "<none>"] => json!({"matchLabels": {}}),
        ["for", "selector", terms @ ..] => selector_from_text(&terms.join(" ")).ok()?,
        _ => Json::Null,
    };
    Some(json!({
        "topologyKey": key,
        "whenUnsatisfiable": action,
        "maxSkew": skew.parse::<u32>().ok()?,
        "labelSelector": selector,
    }))
}

/// Also says whether no other volume can matter.
fn claims(lines: &[&str]) -> (Vec<Json>, bool) {
    let (mut claims, mut are_all, mut volume) = (Vec::new(), true, "");
    let mut previous = "";
    for (key, value) in lines.iter().filter_map(|it| field(it)) {
        let first_word = value.split_whitespace().next().unwrap_or_default();
        match key {
            "Type" => {
                volume = previous;
                are_all &=
                    first_word == "PersistentVolumeClaim" || LOCAL_VOLUMES.contains(&first_word);
            }
            "ClaimName" => {
                claims.push(json!({"name": volume, "persistentVolumeClaim": {"claimName": value}}))
            }
            _ => {}
        }
        previous = key;
    }
    (claims, are_all)
}

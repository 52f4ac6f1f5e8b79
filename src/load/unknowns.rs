//! Objects that were read from a paste, which shows only a part of each. An annotation lists what
//! is not known, so that a link and an edited copy still say so.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::evidence::{Explained, command_for, explain};
use crate::api::{Kind, Object, ObjectMeta, Pod};
use crate::base::{Diagnostic, counted, listed};
use crate::sym;
use crate::trace::PodTrace;

pub(crate) const ANNOTATION: &str = "schedlab/unknown";

/// Starts the name of a pod that holds what a node's totals have beyond its table.
pub(crate) const MADE_UP_POD: &str = "others-";

macro_rules! unknowns {
    ($($variant:ident: $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) enum Unknown { $($variant),* }

        const NAMES: &[(Unknown, &str)] = &[$((Unknown::$variant, $name)),*];
    };
}

unknowns! {
    Allocatable: "allocatable",
    Requests: "requests",
    Labels: "labels",
    Taints: "taints",
    Pods: "pods",
    Images: "images",
    Priority: "priority",
    HostPorts: "host ports",
    NodeSelector: "nodeSelector",
    Tolerations: "tolerations",
    Spreading: "spread rules",
    Volumes: "volumes",
    Sidecars: "sidecars",
    Overhead: "overhead",
    Gates: "scheduling gates",
    Affinity: "affinity",
}

impl Unknown {
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub fn list(text: &str) -> Vec<Self> {
        let known = |name: &str| NAMES.iter().find(|it| it.1 == name.trim()).map(|it| it.0);
        text.split(',').filter_map(known).collect()
    }

    /// Where that is more than "there are none".
    fn assumption(self) -> Option<&'static str> {
        Some(match self {
            Self::Allocatable => "the capacity stands in for what is allocatable",
            Self::Priority => "none of them is taken to be preempted",
            Self::Sidecars => "every init container is taken to finish first",
            Self::Spreading => "minDomains and the node policies are taken to be the defaults",
            _ => return None,
        })
    }
}

fn annotation(metadata: &ObjectMeta) -> Option<&str> {
    metadata.annotation(sym!(ANNOTATION))
}

pub(super) fn is_sketch(object: &Object) -> bool {
    annotation(object.metadata()).is_some()
}

pub(crate) fn is_described(pod: &Pod) -> bool {
    annotation(&pod.metadata).is_some()
}

fn lacks_figures(object: &Object) -> bool {
    match object {
        Object::Node(node) => node.status.allocatable.is_empty() && node.status.capacity.is_empty(),
        Object::Pod(pod) => pod.spec.containers.is_empty(),
        _ => false,
    }
}

/// Whether the document is of a pod that has a name and little else, which no API server takes.
pub(super) fn is_only_named(document: &crate::yaml::Value) -> bool {
    let annotations = document.at("metadata.annotations");
    annotations.is_some_and(|it| it.get(ANNOTATION).is_some())
        && document.at("spec.containers").is_none()
}

/// Leaves out those with no figures, and says what the rest lack.
pub(super) fn settle(objects: &mut Vec<Object>) -> Vec<Diagnostic> {
    if !objects.iter().any(is_sketch) {
        return Vec::new();
    }
    give_way_to_whole_objects(objects);
    let mut alike: IndexMap<_, Vec<&Object>> = IndexMap::new();
    for object in objects.iter().filter(|it| is_sketch(it)) {
        let parts = annotation(object.metadata()).filter(|_| !lacks_figures(object));
        alike
            .entry((object.kind(), parts))
            .or_default()
            .push(object);
    }
    let said = alike
        .into_iter()
        .filter_map(|((_, parts), objects)| tell(parts, &objects));
    let said: Vec<_> = said.collect();
    let is_left_out = |it: &Object| is_sketch(it) && lacks_figures(it);
    let left_out = objects
        .iter()
        .filter(|it| is_left_out(it))
        .filter_map(Object::node);
    let left_out: FxHashSet<_> = left_out.map(|it| it.metadata.name).collect();
    objects.retain(|object| match object {
        Object::Pod(pod) if left_out.contains(&pod.spec.node_name) => false,
        _ => !is_left_out(object),
    });
    outrank_the_pending(objects);
    said
}

/// The warnings ask for the objects' YAML, which then stands beside what was read before.
fn give_way_to_whole_objects(objects: &mut Vec<Object>) {
    let id = |object: &Object| (object.kind(), object.metadata().key());
    let whole: FxHashSet<_> = objects.iter().filter(|it| !is_sketch(it)).map(id).collect();
    objects.retain(|it| !is_sketch(it) || !whole.contains(&id(it)));

    // Once a node has all its real pods, they hold what was put on the made-up ones.
    let is_made_up = |pod: &Pod| is_described(pod) && pod.metadata.name.starts_with(MADE_UP_POD);
    let nodes_with = |is_it: &dyn Fn(&Pod) -> bool| {
        let pods = objects.iter().filter_map(|object| match object {
            Object::Pod(pod) if is_it(pod) => Some(pod.spec.node_name),
            _ => None,
        });
        FxHashSet::from_iter(pods)
    };
    let known = &nodes_with(&|it| it.metadata.is_stored())
        - &nodes_with(&|it| is_described(it) && !is_made_up(it));
    objects.retain(|object| {
        !matches!(object, Object::Pod(pod) if is_made_up(pod) && known.contains(&pod.spec.node_name))
    });
}

fn tell(parts: Option<&str>, objects: &[&Object]) -> Option<Diagnostic> {
    let (first, is_one) = (objects[0], objects.len() == 1);
    let is_node = first.kind() == Kind::Node;
    let names = listed(objects.iter().map(|it| it.metadata().full_name()));
    let subject = format!(
        "{}{} {names}",
        first.kind().name().to_lowercase(),
        if is_one { "" } else { "s" }
    );
    let own_name = Some(first.metadata().full_name()).filter(|_| is_one && !is_node);
    let Some(parts) = parts.map(Unknown::list) else {
        let (figures, command) = match is_node {
            true => ("allocatable", "kubectl describe nodes"),
            false => (
                "requests",
                "kubectl describe pod, or kubectl describe nodes if it is running",
            ),
        };
        let message = format!("left out {subject}, since the paste shows no {figures}");
        let warning = Diagnostic::warning(message).hint(format!("add the output of: {command}"));
        return Some(warning.at(first.metadata().span));
    };
    let command = match own_name {
        _ if parts == [Unknown::Images] => "kubectl get nodes -o yaml".to_owned(),
        _ if is_node => "kubectl describe nodes".to_owned(),
        Some(name) if !parts.contains(&Unknown::HostPorts) => command_for("", Some(&name)),
        _ => "kubectl get pods -A -o yaml".to_owned(),
    };
    let (last, others) = parts.split_last()?;
    let others = Vec::from_iter(others.iter().map(|it| it.name())).join(", ");
    let or = if others.is_empty() { "" } else { " or " };
    let message = format!(
        "the paste does not show the {others}{or}{} of {subject}",
        last.name()
    );
    // Images move a score, and no verdict.
    let said = match parts[..] {
        [Unknown::Images] => Diagnostic::note(message),
        _ => Diagnostic::warning(message),
    };
    let assumed = parts.iter().filter_map(|it| it.assumption());
    let assumed = std::iter::once("that is taken to be absent").chain(assumed);
    let hint = format!(
        "{}. For the whole, paste: {command}",
        Vec::from_iter(assumed).join("; ")
    );
    Some(said.hint(hint).at(first.metadata().span))
}

/// A pod is still Pending, so most likely it found nobody to preempt.
fn outrank_the_pending(objects: &mut [Object]) {
    let priority = |object: &Object| match object {
        Object::Pod(pod) if !pod.is_assigned() => pod.spec.priority,
        Object::PriorityClass(class) => Some(class.value),
        _ => None,
    };
    let highest = objects
        .iter()
        .filter_map(priority)
        .max()
        .filter(|it| *it > 0);
    for object in objects {
        let is_unknown =
            annotation(object.metadata()).is_some_and(|it| it.contains(Unknown::Priority.name()));
        if let Object::Pod(pod) = object
            && is_unknown
            && pod.spec.priority.is_none()
        {
            Rc::make_mut(pod).spec.priority = highest;
        }
    }
}

/// For a described pod whose event gives other reasons than the run does.
pub(crate) fn disagreement(traced: &PodTrace, pod: &Pod, nodes: usize) -> Option<Diagnostic> {
    let parts = Unknown::list(annotation(&pod.metadata)?);
    let recorded = traced.recorded_message.as_ref()?;
    let real = explain(recorded, None);
    let ours = traced.first_message().map(|it| explain(it, None));
    let counts =
        |it: &Explained| Vec::from_iter(it.stages.iter().map(|it| (it.plugin.clone(), it.most)));
    let ours = ours.as_ref().map(counts).unwrap_or_default();
    if ours == counts(&real) && !ours.is_empty() && real.nodes.is_none_or(|it| it == nodes) {
        return None;
    }
    let is_short = |stage: &&super::evidence::Stage| {
        ours.iter()
            .all(|(plugin, count)| *plugin != stage.plugin || *count < stage.fewest)
    };
    let is_tied = real.nodes > Some(real.stages.iter().map(|it| it.most).sum());
    // A pod that is placed here has no counts to go by, so the blame is on what describe hides.
    let is_shown =
        |it: &str| ["NodeUnschedulable", "TaintToleration", "NodeResourcesFit"].contains(&it);
    let stage = match ours.is_empty() {
        true => (real.stages.iter().rfind(|it| !is_shown(&it.plugin))).or(real.stages.last()),
        false => real.stages.iter().find(is_short),
    };
    let plugin = stage.map_or("", |it| &it.plugin);
    let missing = match plugin {
        _ if let Some(all) = real.nodes.filter(|it| *it != nodes) => {
            format!("the event counts {}, and {nodes} are here", counted(all, "node"))
        }
        _ if is_tied || plugin == "PreFilter" => {
            "the pod must be tied to a node by its affinity or by a local volume".to_owned()
        }
        "NodeAffinity" => "the pod must have a node affinity, which describe does not print".to_owned(),
        "InterPodAffinity" => {
            "it or another pod must have pod affinity or anti-affinity, which describe does not print"
                .to_owned()
        }
        "PodTopologySpread" => "the labels of the running pods must be missing".to_owned(),
        "NodePorts" => "the host ports of the running pods must be missing".to_owned(),
        "DynamicResources" => "the pod must have device claims, which describe does not print".to_owned(),
        _ if plugin.contains("Volume") => "the pod's claims and volumes must be missing".to_owned(),
        "NodeResourcesFit" if parts.contains(&Unknown::Sidecars) => {
            "an init container must be a sidecar, or a node had less room then".to_owned()
        }
        "NodeResourcesFit" if parts.contains(&Unknown::Overhead) => {
            "the pod's RuntimeClass must add overhead, or a node had less room then".to_owned()
        }
        _ => "the nodes or the pod have changed since, or the paste is cut off".to_owned(),
    };
    let plugin = if is_tied { "" } else { plugin };
    let command = match real.nodes.is_some_and(|it| it != nodes) {
        true => "kubectl describe nodes".to_owned(),
        false => command_for(plugin, Some(&traced.name)),
    };
    let message = format!(
        "the event of {} disagrees with this answer: {missing}",
        traced.name
    );
    let warning = Diagnostic::warning(message).hint(format!("the event says: {recorded}"));
    Some(
        warning
            .hint(format!("add the output of: {command}"))
            .at(traced.span),
    )
}

//! The admission plugins that are off by default: where a dump shows one at work, and where one
//! would change the answer.

use rustc_hash::FxHashMap;

use crate::api::*;
use crate::base::{Diagnostic, Edit, Sym};
use crate::features::{Behaviour, Release};

pub(crate) const PLUGINS: [(&str, Behaviour); 2] = [
    (
        "ExtendedResourceToleration",
        Behaviour::ExtendedResourceToleration,
    ),
    ("PodNodeSelector", Behaviour::PodNodeSelector),
];

/// What the plugin would add to a pod of this spec.
fn additions(
    plugin: Behaviour,
    spec: &PodSpec,
    namespace: Sym,
    store: &Store,
) -> (Vec<Toleration>, Labels) {
    let mut selector = Labels::default();
    if plugin == Behaviour::ExtendedResourceToleration {
        return (spec.missing_resource_tolerations(), selector);
    }
    for (key, &value) in namespace_node_selector(namespace, store).iter() {
        if spec.node_selector.get(key) != Some(&value) {
            selector.insert(key, value);
        }
    }
    (Vec::new(), selector)
}

/// The plugins whose work a stored pod has and its owner's template lacks, each with a note.
pub(crate) fn infer(objects: &[Object]) -> Vec<(Behaviour, Diagnostic)> {
    let mut store = Store::default();
    (objects.iter().filter(|it| it.kind() == Kind::Namespace))
        .for_each(|it| store.insert(it.clone()));
    let evidence = |(name, plugin): (&str, Behaviour)| {
        let would_add = |object: &Object| {
            let (metadata, template) = (object.metadata(), &object.workload()?.spec.template);
            let added = additions(plugin, &template.spec, metadata.namespace, &store);
            (added != Default::default()).then(|| ((object.kind().name(), metadata.key()), added))
        };
        let owners: FxHashMap<_, _> = objects.iter().filter_map(would_add).collect();
        let has_additions = |pod: &Pod| {
            let owner = pod
                .metadata
                .controller()
                .filter(|_| pod.metadata.is_stored())?;
            let (tolerations, selector) =
                owners.get(&(owner.kind.as_str(), (pod.metadata.namespace, owner.name)))?;
            (tolerations
                .iter()
                .all(|it| pod.spec.tolerations.contains(it))
                && pod.spec.node_selector.includes(selector))
            .then_some(())
        };
        let mut pods = objects
            .iter()
            .filter(|it| !owners.is_empty() && it.kind() == Kind::Pod);
        let pod = pods.find(|it| it.pod_or_template().and_then(has_additions).is_some())?;
        let message = format!(
            "the {name} admission plugin is taken to be on, since {} has what it adds",
            pod.title()
        );
        let hint = "a Scenario's `admission` list takes the place of this guess";
        Some((
            plugin,
            Diagnostic::note(message).at(pod.metadata().span).hint(hint),
        ))
    };
    PLUGINS.into_iter().filter_map(evidence).collect()
}

/// For each plugin that is off, a warning about the first of `objects` whose pods it would send
/// elsewhere. `turn_on` writes a list into the Scenario.
pub(crate) fn hints<'a>(
    objects: impl Iterator<Item = &'a Object> + Clone,
    store: &Store,
    release: Release,
    turn_on: impl Fn(&str) -> Edit,
) -> Vec<Diagnostic> {
    let nodes = objects.clone().filter_map(Object::node);
    let taints = nodes
        .flat_map(|node| &node.spec.taints)
        .filter(|it| is_extended_resource(&it.key));
    let taints: SymMap<&Taint> = taints.map(|taint| (taint.key, taint)).collect();
    let hint = |(name, plugin): (&str, Behaviour)| {
        let effect = |object: &Object| {
            let (metadata, pod) = (object.metadata(), object.pod_or_template()?);
            if pod.is_assigned() || object.workload().is_some_and(|it| it.replicas() == 0) {
                return None;
            }
            let (tolerations, selector) = additions(plugin, &pod.spec, metadata.namespace, store);
            let mut taints = taints.iter().map(|(_, taint)| taint);
            let lifted = taints.find(|it| {
                it.is_tolerated(&tolerations) && !it.is_tolerated(&pod.spec.tolerations)
            });
            let selected = selector.iter().next();
            (lifted
                .map(|taint| format!("would tolerate the taint {taint}; GKE and EKS have it on")))
            .or(selected.map(|(key, value)| {
                format!("would need a node with {key}={value}, as its namespace says")
            }))
        };
        // A pod from the cluster that lacks what the plugin adds shows that it is off.
        let shows_it_off = |object: &Object| match object {
            Object::Pod(pod) if pod.metadata.is_stored() => {
                additions(plugin, &pod.spec, pod.metadata.namespace, store) != Default::default()
            }
            _ => false,
        };
        let (object, effect) = objects.clone().find_map(|it| Some((it, effect(it)?)))?;
        if objects.clone().any(shows_it_off) {
            return None;
        }
        let on = PLUGINS
            .iter()
            .filter(|it| it.1 == plugin || release.has(it.1));
        let list = format!("[{}]", Vec::from_iter(on.map(|it| it.0)).join(", "));
        let message = format!(
            "with the {name} admission plugin on, {} {effect}",
            object.title()
        );
        let warning = Diagnostic::warning(message).at(object.metadata().span);
        let warning = warning.hint(format!(
            "to turn it on, give the Scenario `admission: {list}`"
        ));
        Some(warning.fix(format!("Turn on {name}"), vec![turn_on(&list)]))
    };
    (PLUGINS.into_iter().filter(|it| !release.has(it.1)))
        .filter_map(hint)
        .collect()
}

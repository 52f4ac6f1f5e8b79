//! The API server's defaulting and admission, as far as scheduling depends on them.

use std::rc::Rc;

use super::requests::is_pod_level;
use super::*;
use crate::base::{Sym, sym};
use crate::features::{Behaviour, Release};
use crate::sym;

const DEFAULT_TOLERATION_SECONDS: i64 = 300;

/// Makes a new `object` what the API server would store, given the objects that it already has.
pub fn admit(object: &mut Object, store: &Store, release: Release) -> Result<(), FieldError> {
    if let Object::Pod(shared) = object
        && Rc::strong_count(shared) > 1
    {
        // A pod from a cluster seldom changes here, and a large dump should be in memory only once.
        let mut copy = Object::Pod(Rc::new(Pod::clone(shared)));
        let result = admit(&mut copy, store, release);
        if copy != *object {
            *object = copy;
        }
        return result;
    }
    check_toleration_operators(object, release)?;
    set_defaults(object, release);
    match object {
        Object::Pod(pod) => return admit_pod(Rc::make_mut(pod), store, release),
        Object::PersistentVolumeClaim(claim) => admit_claim(Rc::make_mut(claim), store),
        // `kubectl create --dry-run` prints a status of zeros. Any other is kept, so that a fixture
        // can say what a budget allows.
        Object::PodDisruptionBudget(budget)
            if !budget.metadata.is_stored()
                && (budget.status.as_ref()).is_some_and(|it| {
                    (it.expected_pods, it.disruptions_allowed) == (Some(0), 0)
                }) =>
        {
            Rc::make_mut(budget).status = None
        }
        _ => {}
    }
    Ok(())
}

fn check_toleration_operators(object: &Object, release: Release) -> Result<(), FieldError> {
    let is_checked =
        !release.has(Behaviour::TolerationComparisons) && !object.metadata().is_stored();
    let pod = object.pod_or_template().filter(|_| is_checked);
    let mut tolerations = pod
        .iter()
        .flat_map(|it| it.spec.tolerations.iter().enumerate());
    let Some((index, toleration)) = tolerations.find(|(_, it)| it.compares()) else {
        return Ok(());
    };
    let within = object.workload().map_or("", |_| "spec.template.");
    let path = format!("{within}spec.tolerations[{index}].operator");
    let operator = format!("{:?}", toleration.operator);
    Err(
        FieldError::unsupported(path, &operator, &["Equal", "Exists"])
            .hint(COMPARISONS_NEED_A_GATE),
    )
}

pub fn admit_claim(claim: &mut PersistentVolumeClaim, store: &Store) {
    if !claim.metadata.is_stored() {
        claim.take_default_class(store);
    }
    if !claim.is_bound()
        && let name = sym(&claim.binding_volume_name())
        && store
            .volumes
            .named(name)
            .is_some_and(|volume| volume.is_reserved_for(claim))
    {
        claim.bind_to(name);
    }
}

/// The defaulting that every write gets, a patch too.
pub fn set_defaults(object: &mut Object, release: Release) {
    drop_attributes_class(object, release);
    device_gates::drop_disabled_fields(object, release);
    match object {
        Object::Pod(pod) => set_pod_defaults(Rc::make_mut(pod), release),
        Object::Node(node) if node.status.allocatable.is_empty() => {
            let status = &mut Rc::make_mut(node).status;
            status.allocatable = status.capacity.clone();
        }
        Object::Namespace(namespace) => {
            let metadata = &mut Rc::make_mut(namespace).metadata;
            metadata
                .labels
                .insert(sym!("kubernetes.io/metadata.name"), metadata.name);
        }
        Object::LimitRange(range) => {
            for item in &mut Rc::make_mut(range).spec.limits {
                item.default.fill_from(&item.max);
                item.default_request.fill_from(&item.default);
                item.default_request.fill_from(&item.min);
            }
        }
        Object::ReplicationController(controller) if controller.spec.selector.is_empty() => {
            let spec = &mut Rc::make_mut(controller).spec;
            spec.selector = spec.template.metadata.labels.clone();
        }
        // The volume controller's first act.
        Object::PersistentVolume(volume) if volume.status.phase.is_empty() => {
            Rc::make_mut(volume).status.phase = sym!("Available");
        }
        _ => {}
    }
}

/// An object from a cluster keeps its class: that cluster had the feature gate on.
fn drop_attributes_class(object: &mut Object, release: Release) {
    if release.has(Behaviour::VolumeAttributesClass) || object.metadata().is_stored() {
        return;
    }
    match object {
        Object::PersistentVolume(it) => {
            Rc::make_mut(it).spec.volume_attributes_class_name = sym!("")
        }
        Object::PersistentVolumeClaim(it) => {
            Rc::make_mut(it).spec.volume_attributes_class_name = sym!("")
        }
        _ => {}
    }
}

impl PersistentVolumeClaim {
    pub(crate) fn take_default_class(&mut self, store: &Store) {
        if self.class_name().is_none() {
            self.spec.storage_class_name = default_storage_class(store).map(|it| it.metadata.name);
        }
    }
}

fn default_storage_class(store: &Store) -> Option<&Rc<StorageClass>> {
    let marks = [
        sym!("storageclass.kubernetes.io/is-default-class"),
        sym!("storageclass.beta.kubernetes.io/is-default-class"),
    ];
    let defaults = store.storage_classes.iter().filter(|class| {
        marks
            .iter()
            .any(|&mark| class.metadata.annotation(mark) == Some("true"))
    });
    defaults.min_by_key(|class| std::cmp::Reverse(class.metadata.creation_timestamp))
}

fn admit_pod(pod: &mut Pod, store: &Store, release: Release) -> Result<(), FieldError> {
    if pod.metadata.is_stored() {
        // Its classes and limit ranges may have changed since, or be missing from the dump.
        return if pod.spec.priority.is_some() {
            Ok(())
        } else {
            resolve_priority(&mut pod.spec, store)
        };
    }
    apply_limit_ranges(pod, store);
    if release.has(Behaviour::PodNodeSelector) {
        let selector = namespace_node_selector(pod.metadata.namespace, store);
        pod.spec.node_selector.fill_from(&selector);
    }
    resolve_priority(&mut pod.spec, store)?;
    tolerate_node_trouble(&mut pod.spec);
    if release.has(Behaviour::ExtendedResourceToleration) {
        let missing = pod.spec.missing_resource_tolerations();
        pod.spec.tolerations.extend(missing);
    }
    apply_runtime_class(&mut pod.spec, store)?;
    merge_label_keys(pod, release);
    Ok(())
}

/// An older API server silently drops the fields of features that it has switched off.
/// `resourceClaims` stay, so that the run can say that the pod gets no devices.
fn drop_disabled_fields(spec: &mut PodSpec, release: Release) {
    if !release.has(Behaviour::PodLevelResources) {
        spec.resources = ResourceRequirements::default();
    }
    if !release.has(Behaviour::Sidecars) {
        spec.init_containers
            .iter_mut()
            .for_each(|container| container.restart_policy = sym!(""));
    }
    if !release.has(Behaviour::SchedulingGates) {
        spec.scheduling_gates.clear();
    }
    let has_refinements = release.has(Behaviour::SpreadRefinements);
    for constraint in &mut spec.topology_spread_constraints {
        constraint.min_domains.take_if(|_| !has_refinements);
        if !has_refinements || !release.has(Behaviour::SpreadInclusionPolicies) {
            (
                constraint.node_affinity_policy,
                constraint.node_taints_policy,
            ) = (None, None);
        }
    }
    if !release.has(Behaviour::SpreadLabelKeys) {
        (spec.topology_spread_constraints.iter_mut()).for_each(|it| it.match_label_keys.clear());
    }
    // A stored pod keeps these, but to the scheduler they tolerate nothing.
    if !release.has(Behaviour::TolerationComparisons) {
        spec.tolerations.retain(|it| !it.compares());
    }
}

fn set_pod_defaults(pod: &mut Pod, release: Release) {
    drop_disabled_fields(&mut pod.spec, release);
    let spec = &mut pod.spec;
    let names = spec.claim_sources.iter().map(|it| Named { name: it.name });
    spec.resource_claims = names.collect();
    if spec.scheduler_name.is_empty() {
        spec.scheduler_name = sym!("default-scheduler");
    }
    for container in spec.containers.iter_mut().chain(&mut spec.init_containers) {
        container
            .resources
            .requests
            .fill_from(&container.resources.limits);
        for port in container
            .ports
            .iter_mut()
            .filter(|port| spec.host_network && port.host_port == 0)
        {
            port.host_port = port.container_port;
        }
    }
    if !pod.spec.resources.limits.is_empty() {
        // A missing pod-level request is what the containers ask for, and only then the limit.
        let asked = pod.container_requests(release, &ResourceList::default());
        let shared = asked
            .iter()
            .filter(|&(name, _)| is_pod_level(name) && !name.starts_with("hugepages-"));
        let resources = &mut pod.spec.resources;
        resources
            .requests
            .fill_from(&shared.map(|(name, &quantity)| (name, quantity)).collect());
        let limits = resources
            .limits
            .iter()
            .filter(|&(name, _)| is_pod_level(name));
        let limits = limits.map(|(name, &quantity)| (name, quantity)).collect();
        resources.requests.fill_from(&limits);
    }
}

fn apply_limit_ranges(pod: &mut Pod, store: &Store) {
    let items = store
        .limit_ranges
        .in_namespace(pod.metadata.namespace)
        .flat_map(|range| &range.spec.limits);
    for item in items.filter(|item| item.r#type == "Container") {
        for container in pod
            .spec
            .containers
            .iter_mut()
            .chain(&mut pod.spec.init_containers)
        {
            container.resources.limits.fill_from(&item.default);
            container
                .resources
                .requests
                .fill_from(&item.default_request);
        }
    }
}

/// A `priority` that is written out is kept, so that a fixture needs no PriorityClass.
fn resolve_priority(spec: &mut PodSpec, store: &Store) -> Result<(), FieldError> {
    let name = spec.priority_class_name;
    let class = if name.is_empty() {
        store
            .priority_classes
            .iter()
            .filter(|class| class.global_default)
            .min_by_key(|class| class.value)
    } else {
        store.priority_classes.named(name)
    };
    let value = match name.as_str() {
        "system-cluster-critical" => Some(2_000_000_000),
        "system-node-critical" => Some(2_000_001_000),
        "" if class.is_none() => Some(0),
        _ => class.map(|class| class.value),
    };
    spec.priority = Some(spec.priority.or(value).ok_or_else(|| {
        FieldError::new(
            "spec.priorityClassName",
            format!("no PriorityClass with name {name} was found"),
        )
        .hint("add the PriorityClass, or give the pod a spec.priority")
    })?);
    spec.preemption_policy = spec
        .preemption_policy
        .or(class.map(|class| class.preemption_policy));
    Ok(())
}

/// The DefaultTolerationSeconds admission plugin.
fn tolerate_node_trouble(spec: &mut PodSpec) {
    for key in [
        sym!("node.kubernetes.io/not-ready"),
        sym!("node.kubernetes.io/unreachable"),
    ] {
        let covered = spec.tolerations.iter().any(|toleration| {
            (toleration.key == key || toleration.key.is_empty())
                && matches!(toleration.effect, TaintEffect::NoExecute | TaintEffect::Any)
        });
        if !covered {
            spec.tolerations.push(Toleration {
                toleration_seconds: Some(DEFAULT_TOLERATION_SECONDS),
                ..Toleration::of_key(key, TaintEffect::NoExecute)
            });
        }
    }
}

/// What the PodNodeSelector admission plugin adds to the pods of a namespace.
pub(crate) fn namespace_node_selector(namespace: Sym, store: &Store) -> Labels {
    let key = sym!("scheduler.alpha.kubernetes.io/node-selector");
    let written = (store.namespaces.named(namespace)).and_then(|it| it.metadata.annotation(key));
    let pairs = written.unwrap_or_default().split(',');
    let pairs = pairs.filter_map(|pair| pair.split_once('='));
    pairs
        .map(|(key, value)| (sym(key.trim()), sym(value.trim())))
        .collect()
}

impl PodSpec {
    /// What the ExtendedResourceToleration admission plugin adds.
    pub(crate) fn missing_resource_tolerations(&self) -> Vec<Toleration> {
        let resources = self.all_containers().map(|container| &container.resources);
        let asked = resources.flat_map(|it| it.requests.iter().chain(it.limits.iter()));
        let extended: SymMap<_> = asked
            .filter(|(name, _)| is_extended_resource(name))
            .collect();
        (extended
            .iter()
            .map(|(name, _)| Toleration::of_key(name, TaintEffect::NoSchedule)))
        .filter(|toleration| !self.tolerations.contains(toleration))
        .collect()
    }
}

fn apply_runtime_class(spec: &mut PodSpec, store: &Store) -> Result<(), FieldError> {
    let name = spec.runtime_class_name;
    if name.is_empty() {
        return Ok(());
    }
    let refuse = |why: String| FieldError::new("spec.runtimeClassName", why);
    let class = store.runtime_classes.named(name).ok_or_else(|| {
        refuse(format!(
            "pod rejected: RuntimeClass {:?} not found",
            name.as_str()
        ))
        .hint("add the RuntimeClass: its overhead, node selector and tolerations affect scheduling")
    })?;
    spec.overhead.fill_from(&class.overhead.pod_fixed);
    for (key, &value) in class.scheduling.node_selector.iter() {
        if let Some(own) = spec.node_selector.get(key).filter(|&&own| own != value) {
            return Err(refuse(format!(
                "conflict: runtimeClass.scheduling.nodeSelector[{key}] = {value}; \
                 pod.spec.nodeSelector[{key}] = {own}"
            )));
        }
        spec.node_selector.insert(key, value);
    }
    spec.tolerations
        .extend(class.scheduling.tolerations.iter().cloned());
    Ok(())
}

/// Folds `matchLabelKeys` into the selectors, where they stay as they are if the pod is relabelled.
fn merge_label_keys(pod: &mut Pod, release: Release) {
    let labels = &pod.metadata.labels;
    for constraint in pod
        .spec
        .topology_spread_constraints
        .iter_mut()
        .filter(|_| release.has(Behaviour::SpreadKeysMergedOnCreate))
    {
        if let Some(selector) = &mut constraint.label_selector {
            selector.require_keys(&constraint.match_label_keys, Operator::In, labels);
        }
    }
    let Some(affinity) = pod
        .spec
        .affinity
        .as_mut()
        .filter(|_| release.has(Behaviour::AffinityLabelKeys))
    else {
        return;
    };
    for rules in affinity
        .pod_affinity
        .iter_mut()
        .chain(&mut affinity.pod_anti_affinity)
    {
        let preferred = rules
            .preferred
            .iter_mut()
            .map(|weighted| &mut weighted.pod_affinity_term);
        for term in rules.required.iter_mut().chain(preferred) {
            if let Some(selector) = &mut term.label_selector {
                selector.require_keys(&term.match_label_keys, Operator::In, labels);
                selector.require_keys(&term.mismatch_label_keys, Operator::NotIn, labels);
            }
        }
    }
}

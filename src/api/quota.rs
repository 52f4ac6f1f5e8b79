//! ResourceQuotas: what pods and claims count for, and when one more is refused.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::requests::combine;
use super::*;
use crate::base::{Sym, sym};
use crate::features::Release;
use crate::sym;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceQuota {
    pub metadata: ObjectMeta,
    pub spec: QuotaSpec,
    pub status: QuotaStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct QuotaSpec {
    pub hard: ResourceList,
    pub scopes: Vec<Sym>,
    pub scope_selector: QuotaScopes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct QuotaScopes {
    pub match_expressions: Vec<QuotaScope>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct QuotaScope {
    pub scope_name: Sym,
    pub operator: Operator,
    pub values: Vec<Sym>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct QuotaStatus {
    pub used: ResourceList,
}

impl ResourceQuota {
    fn selects(&self, object: &Object) -> bool {
        let plain = (self.spec.scopes.iter()).map(|&name| (name, Operator::Exists, &[][..]));
        let selected = self.spec.scope_selector.match_expressions.iter();
        let selected = selected.map(|it| (it.scope_name, it.operator, &it.values[..]));
        plain.chain(selected).all(|(scope, operator, values)| {
            let named = |name: Sym| match operator {
                Operator::In => values.contains(&name),
                Operator::NotIn => !values.contains(&name),
                _ => name.is_empty() == (operator == Operator::DoesNotExist),
            };
            match (scope.as_str(), object) {
                ("Terminating", Object::Pod(pod)) => pod.spec.active_deadline_seconds.is_some(),
                ("NotTerminating", Object::Pod(pod)) => pod.spec.active_deadline_seconds.is_none(),
                ("BestEffort", Object::Pod(pod)) => is_best_effort(&pod.spec),
                ("NotBestEffort", Object::Pod(pod)) => !is_best_effort(&pod.spec),
                ("PriorityClass", Object::Pod(pod)) => named(pod.spec.priority_class_name),
                ("CrossNamespacePodAffinity", Object::Pod(pod)) => looks_at_other_namespaces(pod),
                ("VolumeAttributesClass", Object::PersistentVolumeClaim(claim)) => {
                    named(claim.spec.volume_attributes_class_name)
                }
                _ => false,
            }
        })
    }

    /// What the object counts for, of the resources that this quota limits.
    fn charge(&self, object: &Object, release: Release) -> ResourceList {
        let mut all = match object {
            _ if !self.selects(object) => Vec::new(),
            Object::Pod(pod) => usage_of_pod(pod, release),
            Object::PersistentVolumeClaim(claim) => usage_of_claim(claim),
            _ => vec![(sym(&format!("count/{}", object.kind().resource())), ONE)],
        };
        all.retain(|&(name, _)| self.spec.hard.contains(name));
        all.into_iter().collect()
    }

    /// Where cpu or memory is limited, every container has to state it.
    fn unstated(&self, pod: &Pod) -> Option<String> {
        let pod_level = &pod.spec.resources;
        if !pod_level.requests.is_empty() || !pod_level.limits.is_empty() {
            return None;
        }
        let lacking = |(key, _): (Sym, _)| {
            let (side, name) = key.split_once('.').unwrap_or(("requests", &key));
            let lacks = |it: &&Container| match side {
                "limits" => !it.resources.limits.contains(sym(name)),
                _ => !it.resources.requests.contains(sym(name)),
            };
            let names: SymMap<()> = (pod.spec.all_containers().filter(lacks))
                .map(|it| (it.name, ()))
                .collect();
            let names: Vec<_> = names.iter().map(|(name, _)| name.as_str()).collect();
            (matches!(name, "cpu" | "memory") && !names.is_empty())
                .then(|| format!("{key} for: {}", names.join(",")))
        };
        let all: Vec<_> = self.spec.hard.iter().filter_map(lacking).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }
}

fn is_best_effort(spec: &PodSpec) -> bool {
    let all = spec
        .all_containers()
        .map(|it| &it.resources)
        .chain([&spec.resources]);
    all.flat_map(|it| it.requests.iter().chain(it.limits.iter()))
        .all(|(name, &amount)| name != "cpu" && name != "memory" || amount == Quantity::default())
}

fn looks_at_other_namespaces(pod: &Pod) -> bool {
    let affinity = pod.spec.affinity.iter();
    let rules = affinity.flat_map(|it| it.pod_affinity.iter().chain(&it.pod_anti_affinity));
    rules
        .flat_map(|it| (it.preferred.iter().map(|it| &it.pod_affinity_term)).chain(&it.required))
        .any(|term| !term.namespaces.is_empty() || term.namespace_selector.is_some())
}

const ONE: Quantity = Quantity::from_value(1);

fn usage_of_pod(pod: &Pod, release: Release) -> Vec<(Sym, Quantity)> {
    let mut usage = vec![(sym!("count/pods"), ONE)];
    if pod.is_finished() {
        return usage;
    }
    usage.push((sym!("pods"), ONE));
    let ResourceRequirements { requests, limits } = pod.totals(release);
    for (name, &amount) in requests.iter() {
        usage.push((sym(&format!("requests.{name}")), amount));
        usage.extend((!is_extended_resource(&name)).then_some((name, amount)));
    }
    let limits = limits
        .iter()
        .filter(|(name, _)| !is_extended_resource(name));
    usage.extend(limits.map(|(name, &amount)| (sym(&format!("limits.{name}")), amount)));
    usage
}

fn usage_of_claim(claim: &PersistentVolumeClaim) -> Vec<(Sym, Quantity)> {
    let class = claim.class_name().unwrap_or_default();
    let amounts = [
        ("persistentvolumeclaims", ONE),
        ("requests.storage", claim.size().unwrap_or_default()),
    ];
    let of_class = amounts.map(|(name, it)| {
        (
            sym(&format!("{class}.storageclass.storage.k8s.io/{name}")),
            it,
        )
    });
    let plain = amounts.map(|(name, amount)| (sym(name), amount));
    [
        &plain[..],
        &of_class,
        &[(sym!("count/persistentvolumeclaims"), ONE)],
    ]
    .concat()
}

/// How much of each quota is used.
#[derive(Clone, Default)]
pub(crate) struct QuotaUsage(FxHashMap<Key, ResourceList>);

impl QuotaUsage {
    /// Counts anew. A dump may lack some of what its quota's status has counted.
    pub fn recount<'a>(
        &mut self,
        quota: &ResourceQuota,
        all: impl Iterator<Item = &'a Object>,
        release: Release,
    ) {
        let mut used = ResourceList::default();
        for object in all.filter(|it| it.metadata().namespace == quota.metadata.namespace) {
            combine(
                &mut used,
                &quota.charge(object, release),
                Quantity::saturating_add,
            );
        }
        combine(&mut used, &quota.status.used, Quantity::max);
        self.0.insert(quota.metadata.key(), used);
    }

    pub fn add(&mut self, object: &Object, store: &Store, release: Release) {
        self.change(object, store, release, Quantity::saturating_add);
    }

    pub fn remove(&mut self, object: &Object, store: &Store, release: Release) {
        self.change(object, store, release, Quantity::saturating_sub);
    }

    fn change(
        &mut self,
        object: &Object,
        store: &Store,
        release: Release,
        by: fn(Quantity, Quantity) -> Quantity,
    ) {
        for quota in store.quotas.in_namespace(object.metadata().namespace) {
            let used = self.0.entry(quota.metadata.key()).or_default();
            combine(used, &quota.charge(object, release), by);
        }
    }

    /// Why a quota has no room for this new object.
    pub fn refusal(&self, object: &Object, store: &Store, release: Release) -> Option<Refusal> {
        let quotas = || store.quotas.in_namespace(object.metadata().namespace);
        let unstated = |quota: &std::rc::Rc<ResourceQuota>| match object {
            Object::Pod(pod) if quota.selects(object) => {
                let name = quota.metadata.name;
                Some(format!(
                    "failed quota: {name}: must specify {}",
                    quota.unstated(pod)?
                ))
            }
            _ => None,
        };
        let exceeded = |quota: &std::rc::Rc<ResourceQuota>| {
            self.exceeded(quota, &quota.charge(object, release))
        };
        let why = quotas()
            .find_map(unstated)
            .or_else(|| quotas().find_map(exceeded))?;
        Some(Refusal::forbidden("metadata.name", why))
    }

    fn exceeded(&self, quota: &ResourceQuota, asked: &ResourceList) -> Option<String> {
        let (used, hard) = (self.0.get(&quota.metadata.key())?, &quota.spec.hard);
        let of = |list: &ResourceList, name| list.get(name).copied().unwrap_or_default();
        let is_over = |&(name, &amount): &(Sym, &Quantity)| {
            amount > Quantity::default() && of(used, name).saturating_add(amount) > of(hard, name)
        };
        let over: Vec<_> = asked.iter().filter(is_over).map(|(name, _)| name).collect();
        let [asked, used, hard] = [asked, used, hard].map(|list| {
            let shown = over
                .iter()
                .map(|&it| format!("{it}={}", of(list, it).canonical(&it)));
            shown.collect::<Vec<_>>().join(",")
        });
        let name = quota.metadata.name;
        (!over.is_empty()).then(|| {
            format!("exceeded quota: {name}, requested: {asked}, used: {used}, limited: {hard}")
        })
    }
}

//! One request's way through one node's devices: how many are left after each test, and why the
//! others are not. The allocator decides; this only counts.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::allocator::{Allocator, Alternative};
use super::search::Search;
use super::{Selectors, waits_for_drivers};
use crate::api::DeviceSelector;
use crate::base::{Sym, listed, sym};
use crate::cel::device::DeviceAttribute;
use crate::cluster::{Cluster, NodeDevices, PoolDevice};
use crate::features::Behaviour;

/// For a request, or for one of its alternatives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RequestFunnel {
    pub claim: Sym,
    pub request: Sym,
    /// `None` if it wants all that match.
    pub wanted: Option<usize>,
    /// Those with a device of its class, or else all that reach the node.
    pub pools: Vec<PoolFunnel>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PoolFunnel {
    /// `driver/pool`.
    pub pool: String,
    /// The same tests in each pool of a request.
    pub steps: Vec<FunnelStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunnelStep {
    /// Such as "free" or "in class gpu".
    pub test: String,
    pub left: usize,
    /// What those that it turned away have in common, or nothing.
    pub why_not: String,
    /// Whether it was a device's being in use that the test was about.
    pub(crate) is_about_holders: bool,
}

impl RequestFunnel {
    pub(super) fn left_after(&self, step: usize) -> usize {
        self.pools.iter().map(|it| it.steps[step].left).sum()
    }

    pub(super) fn steps(&self) -> &[FunnelStep] {
        self.pools.first().map_or(&[], |it| &it.steps)
    }
}

/// The pods that use the device, or the claim if none does.
pub(crate) fn holders(cluster: &Cluster, device: &PoolDevice) -> Vec<String> {
    let mut names = Vec::new();
    for claim in cluster.holders_of(device.id) {
        let (namespace, users) = (claim.metadata.namespace, &claim.status.reserved_for);
        names.extend(users.iter().map(|it| format!("{namespace}/{}", it.name)));
        names.extend(
            users
                .is_empty()
                .then(|| format!("claim {}", claim.metadata.full_name())),
        );
    }
    names
}

pub(super) fn attribute_text(value: Option<DeviceAttribute>) -> String {
    match value {
        Some(DeviceAttribute::Int(number)) => number.to_string(),
        Some(DeviceAttribute::Bool(truth)) => truth.to_string(),
        Some(DeviceAttribute::String(text) | DeviceAttribute::Version(text)) => text.to_string(),
        None => "none".to_owned(),
    }
}

/// Such as "a ×2 and b".
pub(super) fn tallied(texts: impl Iterator<Item = String>) -> String {
    let mut counts = IndexMap::<String, usize>::new();
    texts.for_each(|it| *counts.entry(it).or_default() += 1);
    listed(counts.into_iter().map(|(text, count)| match count {
        1 => text,
        _ => format!("{text} ×{count}"),
    }))
}

pub(super) struct Sifter<'a> {
    search: Search<'a>,
    selectors: &'a Selectors,
    /// Whether each step says why devices fail it, which costs far more than counting them.
    pub gives_reasons: bool,
}

/// The devices of one pool that are left, by their indexes, and the steps so far.
struct Sieve {
    left: Vec<usize>,
    steps: Vec<FunnelStep>,
    gives_reasons: bool,
}

impl Sieve {
    fn sift(
        &mut self,
        test: String,
        keeps: &dyn Fn(usize) -> bool,
        why: &dyn Fn(&[usize]) -> String,
    ) {
        let (kept, gone): (Vec<_>, Vec<_>) = self.left.iter().partition(|&&it| keeps(it));
        self.steps.push(FunnelStep {
            is_about_holders: test == "free",
            test,
            left: kept.len(),
            why_not: if gone.is_empty() || !self.gives_reasons {
                String::new()
            } else {
                why(&gone)
            },
        });
        self.left = kept;
    }
}

impl<'a> Sifter<'a> {
    pub fn new(
        allocator: &'a Allocator,
        cluster: &'a Cluster,
        selectors: &'a Selectors,
        node: &'a NodeDevices,
    ) -> Self {
        let mut search = Search::new(allocator, cluster, selectors, node);
        search.start_over(0);
        Self {
            search,
            selectors,
            gives_reasons: true,
        }
    }

    fn device(&self, index: usize) -> &'a PoolDevice {
        &self.search.node.devices[index]
    }

    /// For each alternative, with the devices that pass every test before the constraints.
    pub fn funnels(&self) -> Vec<(RequestFunnel, Vec<&'a PoolDevice>)> {
        let alternatives = 0..self.search.allocator.alternatives.len();
        let sieves: Vec<_> = alternatives.map(|it| self.sieves(it)).collect();
        let left = |pools: &Vec<(_, Sieve)>| {
            Vec::from_iter(
                pools
                    .iter()
                    .flat_map(|it| &it.1.left)
                    .map(|&it| self.device(it)),
            )
        };
        let usable: Vec<_> = sieves.iter().map(left).collect();
        let funnels = sieves
            .into_iter()
            .enumerate()
            .map(|(index, it)| self.funnel(index, it, &usable));
        Vec::from_iter(funnels).into_iter().zip(usable).collect()
    }

    fn sieves(&self, index: usize) -> Vec<(String, Sieve)> {
        let mut sieves: Vec<_> = (self.search.node.pools.iter())
            .map(|pool| {
                let published = FunnelStep {
                    test: "published".to_owned(),
                    left: pool.devices.len(),
                    why_not: match &pool.flaw {
                        Some(flaw) => format!("the pool is invalid: {flaw}"),
                        None if pool.is_incomplete => {
                            "the pool lacks some of its slices".to_owned()
                        }
                        None => String::new(),
                    },
                    is_about_holders: false,
                };
                let (left, steps) = (pool.devices.clone().collect(), vec![published]);
                (
                    format!("{}/{}", pool.driver, pool.name),
                    Sieve {
                        left,
                        steps,
                        gives_reasons: self.gives_reasons,
                    },
                )
            })
            .collect();
        sieves
            .iter_mut()
            .for_each(|it| self.sift_pool(&mut it.1, index));
        let is_of_interest =
            |it: &(_, Sieve)| it.1.steps[1].left > 0 || !it.1.steps[0].why_not.is_empty();
        if sieves.iter().any(is_of_interest) {
            sieves.retain(is_of_interest);
        }
        sieves
    }

    fn funnel(
        &self,
        index: usize,
        mut sieves: Vec<(String, Sieve)>,
        usable: &[Vec<&PoolDevice>],
    ) -> RequestFunnel {
        let (allocator, alternative) = (self.search.allocator, self.search.alternative(index));
        for &constraint in &alternative.constraints {
            let attribute = allocator.constraints[constraint].attribute;
            let allows = |other: usize, value| {
                !allocator.alternatives[other]
                    .constraints
                    .contains(&constraint)
                    || usable[other]
                        .iter()
                        .any(|it| it.attribute(attribute) == Some(value))
            };
            let suits_all = |value| {
                allocator
                    .requests
                    .iter()
                    .all(|it| it.alternatives.clone().any(|it| allows(it, value)))
            };
            self.sift_by_constraint(&mut sieves, constraint, &suits_all);
        }
        let pools = sieves.into_iter().map(|(pool, it)| PoolFunnel {
            pool,
            steps: it.steps,
        });
        let wanted = &alternative.wanted;
        let claim = &allocator.claims[allocator.claim_of(index)];
        let resource = alternative.class.spec.extended_resource_name;
        RequestFunnel {
            claim: claim.metadata.name,
            // The scheduler has named such a request, and its user knows only the resource.
            request: match claim.is_for_extended_resources() && !resource.is_empty() {
                true => sym(&format!("{} ({resource})", alternative.name)),
                false => alternative.name,
            },
            wanted: (!wanted.wants_all()).then(|| wanted.exact_count() as usize),
            pools: pools.collect(),
        }
    }

    fn sift_pool(&self, sieve: &mut Sieve, index: usize) {
        let (search, Alternative { wanted, class, .. }) =
            (&self.search, self.search.alternative(index));
        let all = || search.node.devices.iter();
        self.select(
            sieve,
            format!("in class {}", class.metadata.name),
            &class.spec.selectors,
        );
        if all().any(|it| !it.reaches_node) {
            let test = "usable from this node".to_owned();
            sieve.sift(test, &|it| self.device(it).reaches_node, &|_| String::new());
        }
        for selector in &wanted.selectors {
            let words = Vec::from_iter(selector.expression().as_str().split_whitespace()).join(" ");
            self.select(
                sieve,
                format!("passing {words}"),
                std::slice::from_ref(selector),
            );
        }
        let waits = |it: &PoolDevice| !it.device().binding_conditions.is_empty();
        if all().any(waits) && !waits_for_drivers(search.cluster) {
            let why = |_: &_| "they need the gate DRADeviceBindingConditions".to_owned();
            sieve.sift(
                "without binding conditions".to_owned(),
                &|it| !waits(self.device(it)),
                &why,
            );
        }
        if (0..all().len()).any(|it| !search.is_tolerated(index, it)) {
            let taints = |gone: &[usize]| {
                let of_device =
                    |&it: &usize| self.selectors.taints(search.cluster, self.device(it));
                let taints = gone.iter().flat_map(of_device);
                let said = taints
                    .filter(|it| !wanted.tolerates(it.0))
                    .map(|(taint, rule)| {
                        let by = rule.map(|it| format!(" by DeviceTaintRule {it}"));
                        format!("{}:{}{}", taint.key, taint.effect, by.unwrap_or_default())
                    });
                format!("tainted {}", tallied(said))
            };
            sieve.sift(
                "tolerated".to_owned(),
                &|it| search.is_tolerated(index, it),
                &taints,
            );
        }
        let held_by = |gone: &[usize]| {
            let users = gone
                .iter()
                .flat_map(|&it| holders(search.cluster, self.device(it)));
            Some(tallied(users))
                .filter(|it| !it.is_empty())
                .map(|it| format!("held by {it}"))
        };
        sieve.sift("free".to_owned(), &|it| !search.is_held(index, it), &|it| {
            held_by(it).unwrap_or_default()
        });
        if (0..all().len()).any(|it| !search.has_room(index, it)) {
            let why =
                |gone: &_| held_by(gone).unwrap_or("they cannot give such a share".to_owned());
            sieve.sift(
                "with capacity to spare".to_owned(),
                &|it| search.has_room(index, it),
                &why,
            );
        }
        if all().any(|it| !it.device().consumes_counters.is_empty()) {
            let why = |gone: &[usize]| self.short_counters(gone);
            sieve.sift(
                "within the shared counters".to_owned(),
                &|it| search.has_counters(it),
                &why,
            );
        }
    }

    fn select(&self, sieve: &mut Sieve, test: String, selectors: &[DeviceSelector]) {
        let failed = |index: usize| {
            let mut expressions = selectors.iter().map(DeviceSelector::expression);
            expressions
                .find(|&it| !matches!(self.selectors.matches(it, self.device(index)), Ok(true)))
        };
        let values_read = |&index: &usize| {
            let compiled = self.selectors.compile(failed(index)?);
            let reads = compiled
                .as_ref()
                .as_ref()
                .ok()?
                .reads(&self.device(index).variable());
            let reads = reads.into_iter().map(|it| match it.value {
                Some(value) => format!("{} = {value}", it.name),
                None => format!("no {}", it.name),
            });
            Some(Vec::from_iter(reads).join(", ")).filter(|it| !it.is_empty())
        };
        let why = |gone: &[usize]| match tallied(gone.iter().filter_map(values_read)) {
            none if none.is_empty() => none,
            values => format!("it read {values}"),
        };
        sieve.sift(test, &|it| failed(it).is_none(), &why);
    }

    fn short_counters(&self, gone: &[usize]) -> String {
        let Search { cluster, node, .. } = self.search;
        if !self.search.has(Behaviour::DraPartitionableDevices) {
            return "partitions need the gate DRAPartitionableDevices".to_owned();
        }
        let needs = gone.iter().flat_map(|&it| &self.device(it).consumes);
        let short = needs.filter(|it| it.1 > node.counters[it.0].left_in(cluster));
        let said = IndexSet::<_>::from_iter(short.map(|it| it.0))
            .into_iter()
            .map(|index| {
                let counter = &node.counters[index];
                let users = node
                    .devices
                    .iter()
                    .filter(|it| it.consumes.iter().any(|it| it.0 == index));
                let users = tallied(users.flat_map(|it| holders(cluster, it)));
                let (left, by) = (
                    counter.left_in(cluster),
                    if users.is_empty() { "" } else { ", after " },
                );
                format!(
                    "{} has {left} {} left{by}{users}",
                    counter.set, counter.name
                )
            });
        listed(said)
    }

    /// Keeps the most that could be chosen together. `suits_all` says whether every request has
    /// a device with a value.
    fn sift_by_constraint(
        &self,
        sieves: &mut [(String, Sieve)],
        constraint: usize,
        suits_all: &dyn Fn(DeviceAttribute) -> bool,
    ) {
        let constraint = &self.search.allocator.constraints[constraint];
        let value_of = |index: usize| self.device(index).attribute(constraint.attribute);
        let mut groups = Vec::<(DeviceAttribute, Vec<usize>)>::new();
        for &index in sieves.iter().flat_map(|it| &it.1.left) {
            let Some(value) = value_of(index) else {
                continue;
            };
            match groups.iter_mut().find(|it| it.0 == value) {
                Some(group) => group.1.push(index),
                None => groups.push((value, vec![index])),
            }
        }
        let (kept, word) = match constraint.is_distinct {
            true => (groups.iter().map(|it| it.1[0]).collect(), "different"),
            false => {
                let largest = groups
                    .into_iter()
                    .rev()
                    .filter(|it| suits_all(it.0))
                    .max_by_key(|it| it.1.len());
                (largest.map(|it| it.1).unwrap_or_default(), "the same")
            }
        };
        for (_, sieve) in sieves {
            let entered = sieve.left.clone();
            let values = || tallied(entered.iter().map(|&it| attribute_text(value_of(it))));
            let test = format!("with {word} {}", constraint.attribute);
            sieve.sift(test, &|it| kept.contains(&it), &|_| {
                format!("they have {}", values())
            });
        }
    }
}

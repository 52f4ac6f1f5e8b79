//! The blocker among the nodes that a pod aims for, in a sentence about pools, zones and pods.

use indexmap::{IndexMap, IndexSet};

use super::diagnosis::{Diagnosis, differ_in_template, nodes_of, obstacles, partners};
use crate::analysis::census::Standing;
use crate::analysis::pools::place_of;
use crate::api::{Node, ResourceName, hostname_label};
use crate::base::{Sym, counted, listed};
use crate::cluster::{Cluster, PodInfo, TermKind};
use crate::plugins::amount;
use crate::scenario::belongs_to_its_node;
use crate::sym;
use crate::trace::{Objection, Obstacle, Refusal, Storage};

pub(super) struct Narrator<'a> {
    pub diagnosis: &'a Diagnosis,
    pub standing: &'a Standing,
    pub cluster: &'a Cluster,
}

impl Narrator<'_> {
    /// The plugin, and what it objects to.
    pub fn headline(&self) -> (Sym, String) {
        let mut rest: Vec<&Refusal> = self.diagnosis.aimed.iter().collect();
        if rest.is_empty() {
            return (sym!("NodeAffinity"), self.selects_nothing());
        }
        let (mut first, mut parts) = (None, Vec::new());
        if belongs_to_its_node(&self.pod().pod) {
            parts.push(format!("its DaemonSet ties it to node {}", rest[0].node));
        }
        while let Some(plugin) = commonest_objector(&rest).filter(|_| parts.len() < 3) {
            let (refused, others): (Vec<_>, _) =
                rest.iter().partition(|it| objection(it, plugin).is_some());
            let lead = if first.replace(first.unwrap_or(plugin)).is_some() {
                "elsewhere, "
            } else {
                ""
            };
            parts.push(format!("{lead}{}", self.blocker(plugin, &refused)));
            rest = others;
        }
        (first.unwrap_or_default(), parts.join("; "))
    }

    /// One line on the nodes that the pod does not aim for.
    pub fn elsewhere(&self) -> String {
        let part = |(why, refusals): &(&str, Vec<Refusal>)| {
            format!("{}, {why}", self.share(&nodes_of(refusals, self.cluster)))
        };
        let parts: Vec<_> = self.diagnosis.others.iter().map(part).collect();
        match parts.is_empty() || self.diagnosis.aimed.is_empty() {
            true => String::new(),
            false => format!("Also ruled out: {}.", parts.join("; ")),
        }
    }

    fn pod(&self) -> &PodInfo {
        &self.diagnosis.pod
    }

    /// Such as "12 nodes in pool data".
    fn share(&self, nodes: &[&Node]) -> String {
        match place_of(nodes) {
            pools if pools.starts_with("pool") => {
                format!("{} in {pools}", counted(nodes.len(), "node"))
            }
            nodes => nodes,
        }
    }

    fn selects_nothing(&self) -> String {
        let selector = &self.pod().pod.spec.node_selector;
        let pair = |(key, value): (Sym, &Sym)| format!("{key}={value}");
        let nodes = || self.cluster.nodes();
        let unknown = selector
            .iter()
            .filter(|&(key, value)| nodes().all(|it| it.label(key) != Some(*value)));
        let unknown = listed(unknown.map(pair));
        let refusals = self.diagnosis.others.iter().flat_map(|it| &it.1);
        let findings = refusals
            .flat_map(|it| &it.objections)
            .flat_map(|it| &it.findings);
        let mut of_affinity =
            findings.filter(|it| it.obstacle.as_deref() == Some(&Obstacle::NodeAffinity));
        if nodes().next().is_none() {
            "the cluster has no nodes".to_owned()
        } else if !unknown.is_empty() {
            format!("no node has {unknown}")
        } else if nodes().all(|it| !it.node.metadata.labels.includes(selector)) {
            format!("no node has all of {}", listed(selector.iter().map(pair)))
        } else {
            let wish = of_affinity.next().and_then(|it| it.text.split(';').next());
            format!(
                "no node matches: {}",
                wish.unwrap_or("its node affinity names none that exists")
            )
        }
    }

    fn blocker(&self, plugin: Sym, refused: &[&Refusal]) -> String {
        let nodes = nodes_of(refused.iter().copied(), self.cluster);
        let Some(nearest) = objection(refused[0], plugin) else {
            return String::new();
        };
        let finding = nearest.findings.first();
        let in_its_words = || finding.map_or(&nearest.reason, |it| &it.text).clone();
        let share = self.share(&nodes);
        match finding.and_then(|it| it.obstacle.as_deref()) {
            Some(Obstacle::Cordon) => format!("a cordon closes {share}"),
            Some(Obstacle::Taint(_)) => self.taints(refused),
            Some(Obstacle::Shortage { .. }) if plugin == "NodeResourcesFit" => {
                self.shortage(refused, &nodes)
            }
            Some(&Obstacle::HostPort(port)) => {
                let uses_it = |it: &PodInfo| it.host_ports.iter().any(|it| it.port == port);
                format!(
                    "host port {port} is held by {}",
                    self.holders(refused, &uses_it)
                )
            }
            Some(Obstacle::PodAntiAffinity) => {
                self.keeps_apart(&share).unwrap_or_else(in_its_words)
            }
            Some(Obstacle::PodAffinity) => self.pulled_away(&nodes).unwrap_or_else(in_its_words),
            Some(Obstacle::Spread { key, skew: Some(_) }) => {
                let mut all = self
                    .cluster
                    .nodes()
                    .filter(|it| self.pod().pod.spec.selects(&it.node));
                let is_shut = all.any(|it| {
                    nodes
                        .iter()
                        .all(|node| node.metadata.label(*key) != it.label(*key))
                });
                let lag = if is_shut {
                    format!(" until the other {}s catch up", domain_noun(*key))
                } else {
                    String::new()
                };
                format!(
                    "its spread over {key} allows no more in {}{lag}",
                    domains(*key, &nodes)
                )
            }
            Some(Obstacle::Storage(Storage::Elsewhere(wanted))) if !wanted.is_empty() => {
                let places = wanted
                    .iter()
                    .map(|&(key, value)| format!("{} {value}", domain_noun(key)));
                format!(
                    "its volume is in {}, where it has no node",
                    listed(IndexSet::<_>::from_iter(places))
                )
            }
            // Such a finding speaks of one node, and may not say which.
            None if finding.is_some() => match nodes[..] {
                [only] => format!("on node {}, {}", only.metadata.name, in_its_words()),
                _ => format!("on the nearest miss of {share}, {}", in_its_words()),
            },
            _ => in_its_words(),
        }
    }

    fn taints(&self, refused: &[&Refusal]) -> String {
        let mut tainted: IndexMap<String, Vec<&Refusal>> = IndexMap::new();
        for &refusal in refused {
            let taint = obstacles(refusal).find_map(|it| match it {
                Obstacle::Taint(taint) => Some(taint.to_string()),
                _ => None,
            });
            taint
                .into_iter()
                .for_each(|it| tainted.entry(it).or_default().push(refusal));
        }
        let part = |(taint, refusals): (String, Vec<&Refusal>)| {
            format!("{taint} on {}", place_of(&nodes_of(refusals, self.cluster)))
        };
        format!(
            "it does not tolerate the taint {}",
            listed(tainted.into_iter().map(part))
        )
    }

    fn shortage(&self, refused: &[&Refusal], nodes: &[&Node]) -> String {
        let mut missing: IndexMap<Sym, Vec<i64>> = IndexMap::new();
        for obstacle in refused.iter().flat_map(|it| obstacles(it)) {
            if let Obstacle::Shortage {
                resource,
                missing: by,
                ..
            } = obstacle
            {
                missing.entry(*resource).or_default().push(*by);
            }
        }
        let place = place_of(nodes);
        let commonest = missing.iter().rev().max_by_key(|it| it.1.len());
        let named = commonest.and_then(|(&it, by)| {
            Some((it, ResourceName::parse(it).filter(|_| it != "pods")?, by))
        });
        let Some((resource, name, by)) = named else {
            return format!("no more pods are allowed on {}", self.share(nodes));
        };
        let wanted = self.pod().requests.get(name);
        let free = amount(name, (wanted - by.iter().min().unwrap_or(&0)).max(0));
        let needs = format!("it needs {} {resource}", amount(name, wanted));
        // In a large cluster only the nearest misses have figures.
        let is_shortage = |it: &Obstacle| matches!(it, Obstacle::Shortage { .. });
        let with_figures = refused.iter().filter(|it| obstacles(it).any(is_shortage));
        let mut text = match nodes {
            _ if by.len() < with_figures.count() => format!(
                "{needs}, and no node has that free with \
             its other requests in {place}"
            ),
            [_] if belongs_to_its_node(&self.pod().pod) => {
                format!("{needs}, and {free} is free there")
            }
            [only] => format!("{needs}, and node {} has {free} free", only.metadata.name),
            _ => format!(
                "{needs}, and the most free among {} is {free}",
                self.share(nodes)
            ),
        };
        let uses_it = |it: &PodInfo| it.requests.get(name) > 0;
        let is_old_user = |it: &PodInfo| uses_it(it) && self.is_old(it);
        let holds: &dyn Fn(&PodInfo) -> bool = match name {
            ResourceName::Scalar(_) => &uses_it,
            _ => &is_old_user,
        };
        let would_make_room = |refusal: &&Refusal| {
            self.cluster.node_named(refusal.node).is_some_and(|node| {
                let held = node
                    .pods
                    .iter()
                    .filter(|it| holds(it))
                    .map(|it| it.requests.get(name));
                let free = node
                    .allocatable
                    .get(name)
                    .saturating_sub(node.requested.get(name));
                held.fold(free, i64::saturating_add) >= wanted
            })
        };
        let holders = self.holders(
            &Vec::from_iter(refused.iter().copied().filter(would_make_room)),
            holds,
        );
        if !holders.is_empty() {
            text += &format!("; room is held by {holders}");
        }
        text
    }

    /// Whether it is a pod of the same workload, from an earlier template.
    fn is_old(&self, other: &PodInfo) -> bool {
        differ_in_template(other, self.pod())
            && self.standing.running.iter().any(|it| it.0 == other.name)
    }

    fn holders(&self, refused: &[&Refusal], holds: &dyn Fn(&PodInfo) -> bool) -> String {
        let nodes = refused
            .iter()
            .filter_map(|it| self.cluster.node_named(it.node));
        let all: Vec<_> = nodes
            .flat_map(|it| &it.pods)
            .filter(|it| holds(it))
            .collect();
        let old: Vec<_> = all
            .iter()
            .filter(|it| self.is_old(it))
            .map(|it| it.name)
            .collect();
        let until = "until a new one is ready";
        match old.as_slice() {
            [] => listed(all.iter().map(|it| it.name)),
            [only] => format!("its own old pod {only}, which the rollout keeps {until}"),
            _ => format!(
                "{} of its own old pods, which the rollout keeps {until}",
                old.len()
            ),
        }
    }

    fn keeps_apart(&self, share: &str) -> Option<String> {
        let (pod, store) = (self.pod(), &self.cluster.store);
        let mut terms = pod.terms_of(TermKind::RequiredAnti);
        let key = terms
            .find(|it| it.matcher.matches(&pod.pod, store))?
            .topology_key;
        let mut own = self
            .standing
            .running
            .iter()
            .filter_map(|it| self.cluster.pod(it.0));
        let whose = if own.any(|it| self.is_old(it)) {
            ", old pods included"
        } else {
            ""
        };
        let noun = domain_noun(key);
        (!self.standing.running.is_empty()).then(|| {
            format!(
                "its anti-affinity allows one pod to a {noun}{whose}, which rules \
             out {share}"
            )
        })
    }

    fn pulled_away(&self, nodes: &[&Node]) -> Option<String> {
        let key = self.pod().terms_of(TermKind::Required).next()?.topology_key;
        let partners = partners(self.pod(), self.cluster);
        let theirs = partners
            .iter()
            .filter_map(|it| self.cluster.node_named(it.pod.spec.node_name));
        let theirs: Vec<&Node> = theirs.map(|it| &*it.node).collect();
        let is_pinned = self
            .diagnosis
            .others
            .iter()
            .any(|it| it.0.contains("volumes"));
        let reason = if is_pinned {
            "its volume is in"
        } else {
            "it may only run in"
        };
        let is_apart = nodes.len() == self.diagnosis.aimed.len() && !theirs.is_empty();
        let (names, there) = (
            listed(partners.iter().map(|it| it.name)),
            domains(key, &theirs),
        );
        match is_apart {
            true => Some(format!(
                "its affinity pulls it to {names} in {there}, but \
             {reason} {}",
                domains(key, nodes)
            )),
            false => {
                (!theirs.is_empty()).then(|| format!("its affinity pulls it to {names} in {there}"))
            }
        }
    }
}

fn objection(refusal: &Refusal, plugin: Sym) -> Option<&Objection> {
    refusal.objections.iter().find(|it| it.by == plugin)
}

/// Of equals, the one that the scheduler asks first.
fn commonest_objector(refusals: &[&Refusal]) -> Option<Sym> {
    let mut counts: IndexMap<Sym, usize> = IndexMap::new();
    for objection in refusals.iter().flat_map(|it| &it.objections) {
        *counts.entry(objection.by).or_default() += 1;
    }
    // A volume that is out of reach of all of them stays so, whatever else is mended.
    let is_astray = |it: &Obstacle| matches!(it, Obstacle::Storage(Storage::Elsewhere(_)));
    let astray = refusals.first()?.objections.iter().find(|it| {
        it.findings
            .iter()
            .filter_map(|it| it.obstacle.as_deref())
            .any(is_astray)
    });
    astray
        .map(|it| it.by)
        .or(Some(counts.into_iter().rev().max_by_key(|it| it.1)?.0))
}

fn domain_noun(key: Sym) -> &'static str {
    match key.as_str() {
        _ if key == hostname_label() => "node",
        key if key.ends_with("/zone") => "zone",
        key => key,
    }
}

fn domains(key: Sym, nodes: &[&Node]) -> String {
    let values: IndexSet<Sym> = nodes
        .iter()
        .filter_map(|it| it.metadata.label(key))
        .collect();
    match values.len() {
        _ if key == hostname_label() && nodes.len() > 2 => counted(nodes.len(), "node"),
        0 => format!("nodes with no {key}"),
        1 => format!("{} {}", domain_noun(key), listed(values)),
        _ => format!("{}s {}", domain_noun(key), listed(values)),
    }
}

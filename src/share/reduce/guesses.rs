//! Guesses at the part of a cluster that a verdict rests on, from the smallest to all of it.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use super::excerpt::{Excerpt, Part, Replica, Role};
use super::source::Source;
use crate::analysis::diagnosis::{Diagnosis, obstacles, partners};
use crate::analysis::{Census, pool_label};
use crate::api::{Key, Kind, Object, ObjectMeta, Pod};
use crate::base::{Sym, sym};
use crate::cluster::Cluster;
use crate::share::verdict::{Subject, Verdict};
use crate::sim::Sim;
use crate::trace::{Obstacle, Refusal};

/// A cause names two nodes, and counts three or more.
const ALIKE: usize = 3;
/// For each reason to look at a node.
const MAX_NODES: usize = 24;
/// A scenario of so few objects is tried whole before the count of Pending pods is given up.
const FEW_OBJECTS: usize = 300;
/// No link of use holds more.
const MAX_OBJECTS: usize = 5000;

pub(super) struct Guess {
    /// How many of the likeliest nodes. `None` for the whole scenario.
    nodes: Option<usize>,
    /// Other workloads' pods are taken from the end of the run, which may have made or placed them.
    is_settled: bool,
    pub keeps_counts: bool,
}

pub(super) struct Guesser<'a> {
    subject: &'a Subject,
    cluster: &'a Cluster,
    /// The likeliest first.
    nodes: IndexSet<Sym>,
    /// How many of them the verdict speaks of.
    witnesses: usize,
    /// The kind and the key of the subject's workload, and of its ReplicaSets.
    owners: Vec<(Sym, Key)>,
    /// The workload's pods at the end of the run.
    own_pods: FxHashSet<Sym>,
    ties: Json,
    is_small: bool,
}

impl<'a> Guesser<'a> {
    pub fn new(
        subject: &'a Subject,
        verdict: &Verdict,
        source: &Source,
        (sim, census): (&'a Sim, &Census),
    ) -> Self {
        let workload = subject.workload(census).map_or("", |it| it.0);
        let (standing, cluster) = (census.get(workload), sim.cluster());
        let running = standing.running.iter().map(|it| it.0);
        let mut guesser = Self {
            subject,
            cluster,
            nodes: verdict.nodes.iter().copied().collect(),
            witnesses: 0,
            owners: owners(workload, source),
            own_pods: running.chain(standing.pending.iter().copied()).collect(),
            ties: Json::Null,
            is_small: source.objects.len() <= FEW_OBJECTS,
        };
        let traced = sim.trace().pods.iter();
        for pod in traced.filter(|it| guesser.own_pods.contains(&it.name)) {
            if let Some(last) = pod.attempts.last().filter(|it| it.tied_nodes > 1) {
                guesser.ties[pod.name.as_str()] = json!(Vec::from_iter(last.node));
            }
        }
        verdict
            .diagnoses
            .iter()
            .for_each(|it| guesser.add_witnesses(it));
        let own_nodes = standing.running.iter().map(|it| it.1);
        guesser.nodes.extend(own_nodes.clone().take(ALIKE));
        let mut named = Vec::new();
        (source.documents.iter()).for_each(|it| add_strings(&it.json, &mut named));
        let nodes = source.objects.iter().filter_map(|it| it.node());
        let nodes = nodes.map(|it| it.metadata.name);
        let named: FxHashSet<_> = named.into_iter().collect();
        let named = nodes.clone().filter(|it| named.contains(it.as_str()));
        guesser
            .nodes
            .extend(named.take(MAX_NODES).chain(nodes.take(1)));
        guesser.witnesses = guesser.nodes.len();

        guesser.nodes.extend(own_nodes.take(MAX_NODES));
        let mut places = FxHashSet::default();
        let nodes = cluster.nodes().map(|it| &it.node);
        let one_of_each = nodes.filter(|it| places.insert((pool_label(it), it.zone())));
        (guesser.nodes).extend(one_of_each.take(MAX_NODES).map(|it| it.metadata.name));
        for diagnosis in verdict.diagnoses.iter().take(ALIKE) {
            (guesser.nodes).extend(diagnosis.aimed.iter().take(MAX_NODES).map(|it| it.node));
        }
        guesser
    }

    /// The nodes that the sentence about the cause can rest on.
    fn add_witnesses(&mut self, diagnosis: &Diagnosis) {
        let cluster = self.cluster;
        let mut closest: FxHashMap<Sym, (i64, Sym)> = FxHashMap::default();
        for refusal in &diagnosis.aimed {
            for obstacle in obstacles(refusal) {
                if let &Obstacle::Shortage {
                    resource, missing, ..
                } = obstacle
                {
                    let best = closest.entry(resource).or_insert((missing, refusal.node));
                    *best = (*best).min((missing, refusal.node));
                }
            }
        }
        self.nodes.extend(closest.into_values().map(|it| it.1));
        let mut seen = FxHashMap::default();
        let is_news = |it: &&Refusal| {
            let pool = cluster
                .node_named(it.node)
                .and_then(|it| pool_label(&it.node));
            let objectors = Vec::from_iter(it.objections.iter().map(|it| it.by));
            let count = seen.entry((pool, objectors)).or_insert(0);
            *count += 1;
            *count <= ALIKE
        };
        let aimed = diagnosis.aimed.iter().filter(is_news).take(MAX_NODES);
        let others = diagnosis.others.iter().filter_map(|it| it.1.first());
        self.nodes.extend(aimed.chain(others).map(|it| it.node));
        let partners = partners(&diagnosis.pod, cluster).into_iter();
        (self.nodes).extend(partners.take(MAX_NODES).map(|it| it.pod.spec.node_name));
    }

    /// Lower for a node that is of more use to a reader.
    pub fn rank(&self, node: Sym) -> usize {
        self.nodes.get_index_of(&node).unwrap_or(usize::MAX)
    }

    pub fn ladder(&self) -> Vec<Guess> {
        let mut ladder = Vec::new();
        for keeps_counts in [true, false] {
            let mut add = |nodes, is_settled| {
                ladder.push(Guess {
                    nodes,
                    is_settled,
                    keeps_counts,
                })
            };
            for nodes in [self.witnesses, self.nodes.len()] {
                add(Some(nodes), false);
                add(Some(nodes), true);
            }
            if self.is_small || !keeps_counts {
                add(None, false);
            }
        }
        ladder
    }

    /// `None` if it is too large.
    pub fn excerpt(&self, guess: &Guess, source: &mut Source) -> Option<Excerpt> {
        let objects = match guess.nodes {
            Some(count) => self.near(count, guess.is_settled, source),
            None => source.objects.iter().map(|&it| it.clone()).collect(),
        };
        if objects.len() > MAX_OBJECTS {
            return None;
        }
        let mut parts = source.documents.clone();
        if !self.ties.is_null() {
            crate::yaml::merge_patch(&mut Rc::make_mut(&mut parts[0].json)["ties"], &self.ties);
        }
        for object in &objects {
            let requests = match object {
                Object::Pod(pod) if is_running(pod) => Some(pod.requests(self.cluster.release)),
                _ => None,
            };
            parts.push(Part {
                kind: Some(object.kind()),
                node: node_of(object),
                requests: requests.map(Rc::new),
                ..Part::document(source.written(object)?, self.role(object))
            });
        }
        let replicas = source.objects.iter().filter_map(|object| match object {
            Object::Pod(pod) if is_running(pod) && self.role(object) == Role::Own => {
                Some(Replica {
                    name: pod.metadata.name,
                    owner: pod
                        .metadata
                        .controller()
                        .map(|it| it.name)
                        .unwrap_or_default(),
                })
            }
            _ => None,
        });
        let replicas = Rc::new(replicas.collect());
        Some(Excerpt { parts, replicas })
    }

    fn role(&self, object: &Object) -> Role {
        let (kind, metadata) = (object.kind(), object.metadata());
        let id = (sym(kind.name()), metadata.key());
        let name = || sym(&metadata.full_name());
        let is_owned = controller(metadata).is_some_and(|it| self.owners.contains(&it));
        match (self.subject, kind) {
            (Subject::Pod(pod), Kind::Pod) if *pod == name() => Role::Subject,
            (Subject::Workload(_), _) if self.owners.first() == Some(&id) => Role::Subject,
            (_, Kind::Pod) if is_owned || self.own_pods.contains(&name()) => Role::Own,
            _ if self.owners.contains(&id) => Role::Own,
            _ => Role::Other,
        }
    }

    /// The subject, the first `count` nodes with their pods, and what all those may refer to.
    fn near(&self, count: usize, is_settled: bool, source: &Source) -> Vec<Object> {
        let is_near = |node: Sym| self.rank(node) < count;
        let is_other = |it: &Object| self.role(it) == Role::Other;
        let pods = source.objects.iter().filter(|it| it.kind() == Kind::Pod);
        let pods = pods.filter(|it| match node_of(it) {
            node if node.is_empty() => !is_other(it),
            node => is_near(node) && !(is_settled && is_other(it)),
        });
        let mut pods: Vec<_> = pods.map(|&it| it.clone()).collect();
        let nodes = self.nodes.iter().take(count).filter(|_| is_settled);
        let residents = nodes.filter_map(|&it| self.cluster.node_named(it));
        let residents = residents.flat_map(|it| &it.pods);
        pods.extend(
            residents
                .map(|it| Object::Pod(it.pod.clone()))
                .filter(is_other),
        );

        let own = self.own_pods.iter().filter_map(|&it| self.cluster.pod(it));
        let own = own.map(|it| &*it.pod);
        let own = own.filter(|it| !it.is_assigned() || is_near(it.spec.node_name));
        let mut claims = FxHashSet::default();
        for pod in pods.iter().filter_map(Object::pod_or_template).chain(own) {
            let devices =
                (pod.spec.claim_sources.iter()).chain(&pod.status.resource_claim_statuses);
            let names = (pod.claim_names()).chain(devices.map(|it| it.resource_claim_name));
            claims.extend(names.map(|it| (pod.metadata.namespace, it)));
        }
        let mut volumes = FxHashSet::default();
        for object in &source.objects {
            if let Object::PersistentVolumeClaim(claim) = object
                && claims.contains(&claim.metadata.key())
            {
                volumes.insert(claim.spec.volume_name);
            }
        }
        let namespace = self.owners.first().map(|it| it.1.0);
        let is_wanted = |object: &&&Object| match object {
            Object::Pod(_) => false,
            Object::PersistentVolumeClaim(_) | Object::ResourceClaim(_) => {
                claims.contains(&object.metadata().key())
            }
            Object::PersistentVolume(it) => {
                volumes.contains(&it.metadata.name)
                    || (it.spec.claim_ref.as_ref())
                        .is_none_or(|it| claims.contains(&(it.namespace, it.name)))
            }
            Object::Service(it) => Some(it.metadata.namespace) == namespace,
            _ if object.pod_or_template().is_some() => !is_other(object),
            _ => node_of(object).is_empty() || is_near(node_of(object)),
        };
        let others = source.objects.iter().filter(is_wanted);
        others.map(|&it| it.clone()).chain(pods).collect()
    }
}

fn is_running(pod: &Pod) -> bool {
    pod.is_assigned() && !pod.is_finished() && !pod.metadata.is_terminating()
}

fn controller(metadata: &ObjectMeta) -> Option<(Sym, Key)> {
    (metadata.controller()).map(|it| (it.kind, (metadata.namespace, it.name)))
}

fn owners(workload: &str, source: &Source) -> Vec<(Sym, Key)> {
    let [kind, namespace, name] = workload.splitn(3, '/').collect::<Vec<_>>()[..] else {
        return Vec::new();
    };
    let top = (sym(kind), (sym(namespace), sym(name)));
    let workloads = source.objects.iter().filter(|it| it.workload().is_some());
    let owned = workloads.filter(|it| controller(it.metadata()) == Some(top));
    let owned = owned.map(|it| (sym(it.kind().name()), it.metadata().key()));
    std::iter::once(top).chain(owned).collect()
}

fn node_of(object: &Object) -> Sym {
    match object {
        Object::Node(_) | Object::CSINode(_) => object.metadata().name,
        Object::Pod(pod) => pod.spec.node_name,
        Object::ResourceSlice(slice) => slice.spec.node_name,
        Object::VolumeAttachment(attachment) => attachment.spec.node_name,
        _ => Sym::default(),
    }
}

fn add_strings<'a>(json: &'a Json, found: &mut Vec<&'a str>) {
    match json {
        Json::String(text) => found.push(text),
        Json::Array(items) => items.iter().for_each(|it| add_strings(it, found)),
        Json::Object(fields) => fields.values().for_each(|it| add_strings(it, found)),
        _ => {}
    }
}

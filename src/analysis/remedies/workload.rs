//! The remedies that concern no one node: gates, the rollout's strategy, priority and replicas.

use serde_json::{Value as Json, json};

use super::{Disturbance, Remedy, Subject};
use crate::analysis::triage::diagnosis::{Diagnosis, differ_in_template, obstacles};
use crate::analysis::writes::Write;
use crate::api::{Kind, PreemptionPolicy};
use crate::base::{Order, counted, nearest};
use crate::cluster::TermKind;
use crate::scenario::Scenario;
use crate::trace::{Held, Obstacle};
use crate::yaml::{Change, path};

/// Higher values are reserved for the system's classes.
const HIGHEST_USER_PRIORITY: i32 = 1_000_000_000;
const PRIORITY_STEP: i32 = 1_000;

impl Subject<'_> {
    /// For pods that never reached the queue.
    pub(super) fn releases(&self, scenario: &Scenario) -> Vec<Remedy> {
        match self.trace.and_then(|it| it.held.as_ref()) {
            Some(Held::Gated { .. }) => {
                let change = (path("schedulingGates"), Change::Remove);
                vec![self.on_pod(
                    "remove its schedulingGates".into(),
                    Disturbance::MODEST,
                    vec![change],
                )]
            }
            Some(Held::OtherScheduler) => {
                let profiles = || {
                    scenario
                        .config
                        .profiles
                        .iter()
                        .map(|it| it.scheduler_name.as_str())
                };
                let meant =
                    nearest(&self.pod.pod.spec.scheduler_name, profiles()).or(profiles().next());
                let set = |it| {
                    self.set(
                        format!("set its schedulerName to {it}"),
                        Disturbance::CORRECTION,
                        "schedulerName",
                        json!(it),
                    )
                };
                Vec::from_iter(meant.map(set))
            }
            Some(Held::NotSimulated(_)) | None => Vec::new(),
        }
    }

    pub(super) fn workload_remedies(&self, diagnoses: &[Diagnosis]) -> Vec<Remedy> {
        let mut found = diagnoses
            .iter()
            .flat_map(|it| &it.aimed)
            .flat_map(obstacles);
        let mut all = match found.any(|it| matches!(it, Obstacle::Shortage { .. })) {
            true => self.higher_priorities(),
            false => Vec::new(),
        };
        let Some((owner, workload)) = self
            .owner
            .as_ref()
            .and_then(|it| Some((it, it.workload()?)))
        else {
            return all;
        };
        let set = |label: &str, disturbance, field: &str, value: Json| {
            let write = Write::Change(owner.clone(), vec![(path(field), Change::Set(value))]);
            Remedy::new(label.to_owned(), disturbance, vec![write])
        };
        let label = "roll out with maxSurge: 0 and maxUnavailable: 1";
        let in_place =
            json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}});
        let mut running = self
            .standing
            .running
            .iter()
            .filter_map(|it| self.cluster.pod(it.0));
        let is_rolling = running.any(|it| differ_in_template(it, self.pod));
        let replicas = self.standing.running.len();
        match owner.kind() {
            Kind::Deployment if is_rolling => {
                let recreate = json!({"type": "Recreate", "rollingUpdate": null});
                all.push(set(label, Disturbance::SETTING, "spec.strategy", in_place));
                all.push(set(
                    "roll out with strategy Recreate",
                    Disturbance::MODEST,
                    "spec.strategy",
                    recreate,
                ));
            }
            Kind::DaemonSet if is_rolling => all.push(set(
                label,
                Disturbance::SETTING,
                "spec.updateStrategy",
                in_place,
            )),
            Kind::Deployment | Kind::StatefulSet | Kind::ReplicaSet
                if (1..workload.replicas()).contains(&replicas) =>
            {
                let label = format!("run {}", counted(replicas, "replica"));
                all.push(set(
                    &label,
                    Disturbance::FEWER_REPLICAS,
                    "spec.replicas",
                    json!(replicas),
                ));
            }
            _ => {}
        }
        all
    }

    /// Pending pods use up a Deployment's `maxUnavailable`. Where its old pods keep the new ones
    /// away, a better template then never rolls out, unless one more pod may go.
    pub fn with_room_to_roll(&self, remedy: Remedy) -> Option<Remedy> {
        let owner = self
            .owner
            .as_ref()
            .filter(|it| it.kind() == Kind::Deployment)?;
        let keeps_apart = self.pod.terms_of(TermKind::RequiredAnti).next().is_some();
        let edits_template = |write: &Write| matches!(write, Write::Change(_, changes) if changes.iter().any(|it| it.0.starts_with(&path("spec.template"))));
        let count = self.standing.pending.len() + 1;
        let change = (
            path("spec.strategy.rollingUpdate.maxUnavailable"),
            Change::Set(json!(count)),
        );
        let write = Write::Change(owner.clone(), vec![change]);
        let room = Remedy::new(
            format!("roll out with maxUnavailable: {count}"),
            Disturbance(0),
            vec![write],
        );
        (keeps_apart && remedy.leads_a_cause && remedy.writes.iter().any(edits_template))
            .then(|| remedy.and(room))
    }

    /// The next classes up, and then a new one.
    fn higher_priorities(&self) -> Vec<Remedy> {
        let own = self.pod.priority;
        let mut classes: Vec<_> = self.cluster.store.priority_classes.iter().collect();
        classes.retain(|it| {
            it.value > own
                && it.value <= HIGHEST_USER_PRIORITY
                && it.preemption_policy != PreemptionPolicy::Never
        });
        classes.order_by_key(|it| it.value);
        let assign = |label, name: &str| {
            let mut changes = vec![(path("priorityClassName"), Change::Set(json!(name)))];
            // It has to agree with the class's.
            let never_preempts = self.spec["preemptionPolicy"] == "Never";
            changes.extend(never_preempts.then(|| (path("preemptionPolicy"), Change::Remove)));
            self.on_pod(label, Disturbance::PREEMPTION, changes)
                .of_family("priority")
        };
        let existing = classes.iter().take(2).map(|it| {
            assign(
                format!("give it PriorityClass {}", it.metadata.name),
                &it.metadata.name,
            )
        });
        let value = own.saturating_add(PRIORITY_STEP);
        let name = format!("priority-{}", value.unsigned_abs());
        let mut new = assign(
            format!("give it a new PriorityClass of value {value}"),
            &name,
        );
        let class = json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name}, "value": value});
        new.writes.insert(0, Write::Create(class));
        let is_possible = value <= HIGHEST_USER_PRIORITY
            && classes.iter().all(|it| it.metadata.name != name.as_str());
        existing.chain(is_possible.then_some(new)).collect()
    }
}

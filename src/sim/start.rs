//! Time 0, recorded once. On a large cluster it takes far longer than the rest of a run, and what
//! the controllers do in it depends on the objects alone. So a replay of the scenario, or a run of
//! it under another config, repeats their writes and takes over what they learnt.

use std::rc::Rc;

use super::Sim;
use super::api_server::Action;
use crate::api::Object;
use crate::cluster::{Cluster, PodInfo};
use crate::controllers::{self, Memory};
use crate::scenario::Scenario;

/// Beyond this many, the record would take more memory than it saves time.
const MAX_ACTIONS: usize = 20_000;

pub(crate) struct Start {
    /// With the scenario's objects, and before the controllers have seen them.
    cluster: Cluster,
    pending: Vec<Rc<PodInfo>>,
    actions: Vec<Action>,
    /// After their actions.
    controllers: Memory,
}

#[derive(Default)]
pub(super) enum Recorder {
    #[default]
    Off,
    Recording(Vec<Action>),
    /// The controllers hear of nothing.
    Replaying,
}

impl Recorder {
    pub fn note(&mut self, action: &Action) {
        match self {
            Self::Recording(actions) if actions.len() < MAX_ACTIONS => actions.push(action.clone()),
            Self::Recording(_) => *self = Self::Off,
            _ => {}
        }
    }
}

impl Start {
    /// Whether the start of one scenario is that of the other too.
    pub fn is_shared(a: &Scenario, b: &Scenario) -> bool {
        fn settings(it: &Scenario) -> impl PartialEq {
            // A pod that names no profile loses its nomination.
            let profiles = Vec::from_iter(it.config.profiles.iter().map(|it| it.scheduler_name));
            let (header, rules) = (&it.header, &it.catalog.device_taint_rules);
            let clock = (header.until, &header.events);
            (header.release, header.seed, clock, profiles, rules)
        }
        let mut pairs = a.objects.iter().zip(&b.objects);
        settings(a) == settings(b)
            && a.objects.len() == b.objects.len()
            && pairs.all(|(a, b)| Object::ptr_eq(a, b))
    }
}

impl<'a> Sim<'a> {
    /// As [`Self::new`], with a record of time 0 unless too much happens in it.
    pub(crate) fn recording_start(scenario: &'a Scenario) -> (Self, Option<Start>) {
        let mut sim = Self::empty(scenario).playing(scenario.what_if.as_ref());
        let pending = sim.scheduler.populate(sim.objects);
        let cluster = sim.cluster().clone();
        sim.recorder = Recorder::Recording(Vec::new());
        sim.play_time_zero(&pending);
        let start = match std::mem::take(&mut sim.recorder) {
            Recorder::Recording(actions) => {
                controllers::prepare_for_trials(&mut sim);
                Some(Start {
                    cluster,
                    pending,
                    actions,
                    controllers: sim.controllers.clone(),
                })
            }
            _ => None,
        };
        sim.finish_step();
        (sim, start)
    }

    /// As [`Self::new`]. `start` is that of this scenario, or of one that shares it.
    pub(crate) fn from_start(scenario: &'a Scenario, start: Option<&Start>) -> Self {
        let Some(start) = start else {
            return Self::new(scenario);
        };
        let mut sim = Self::empty(scenario).playing(scenario.what_if.as_ref());
        start.cluster.tidy_tallies();
        sim.scheduler.cluster = start.cluster.clone();
        sim.scheduler.enqueue_all(&start.pending);
        sim.recorder = Recorder::Replaying;
        (start.actions.iter()).for_each(|it| sim.perform(it.clone()));
        (sim.recorder, sim.controllers) = (Recorder::Off, start.controllers.clone());
        sim.finish_step();
        sim
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use crate::base::SourceFile;
    use crate::config::CONFIG_KIND;
    use crate::load::Loader;
    use crate::load::examples::examples;

    fn files(profile: &str, rest: &str) -> [SourceFile; 2] {
        let version = "kubescheduler.config.k8s.io/v1";
        let config =
            format!("{{apiVersion: {version}, kind: {CONFIG_KIND}, profiles: [{profile}]}}");
        [
            SourceFile::new("config", config),
            SourceFile::new("rest", rest),
        ]
    }

    #[test]
    fn an_edited_config_gives_the_run_that_a_fresh_load_gives() {
        let edited = "{plugins: {preEnqueue: {disabled: [{name: '*'}]}, \
            filter: {disabled: [{name: TaintToleration}]}, \
            score: {enabled: [{name: NodeResourcesFit, weight: 9}]}}}";
        let mut compared = 0;
        for rest in examples() {
            let loader = Loader::remembering();
            let load =
                |loader: &Loader, profile| loader.load(&files(profile, &rest), Default::default());
            let (first, second) = (load(&loader, "{}"), load(&loader, edited));
            let fresh = load(&Loader::default(), edited);
            assert_eq!(second.1, fresh.1);
            let (Some(first), Some(second), Some(fresh)) = (first.0, second.0, fresh.0) else {
                continue;
            };
            let (recorded, start) = Sim::recording_start(&first);
            assert_eq!(recorded.run().trace(), Sim::new(&first).run().trace());
            assert!(
                start.is_some() && Start::is_shared(&first, &second),
                "{rest}"
            );
            let quick = Sim::from_start(&second, start.as_ref()).run();
            let plain = Sim::new(&fresh).run();
            assert_eq!(
                (quick.trace(), quick.warnings()),
                (plain.trace(), plain.warnings())
            );
            compared += 1;
        }
        assert!(compared > 60, "{compared}");
    }

    #[test]
    fn another_object_seed_event_or_profile_has_a_start_of_its_own() {
        let loader = Loader::remembering();
        let load = |profile, rest| {
            loader
                .load(&files(profile, rest), Default::default())
                .0
                .unwrap()
        };
        let node = "{kind: Node, metadata: {name: a}}";
        let [first, renamed] = ["{}", "{schedulerName: other}"].map(|it| load(it, node));
        assert!(!Start::is_shared(&first, &renamed));
        assert!(!Start::is_shared(
            &first,
            &load("{}", "{kind: Node, metadata: {name: b}}")
        ));
        let event =
            "{kind: Scenario, events: [{at: 1s, delete: {kind: Node, metadata: {name: a}}}]}";
        let plain = load("{}", "{kind: Scenario}");
        for other in ["{kind: Scenario, seed: 1}", event] {
            assert!(!Start::is_shared(&plain, &load("{}", other)));
        }
    }
}

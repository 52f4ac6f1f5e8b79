//! Plugins that another crate registers.

use schedlab::base::{Point, SourceFile};
use schedlab::config::Catalog;
use schedlab::features::Release;
use schedlab::framework::{Descriptor, Plugin, QueuePlugin};
use schedlab::load::{Options, load};
use schedlab::session::Session;
use schedlab::sim::Sim;
use schedlab::trace::Held;

#[allow(dead_code, reason = "its `main` is not called here")]
#[path = "../../examples/custom_plugin.rs"]
mod example;

fn open(text: &str, plugins: Vec<Descriptor>) -> Session {
    let files = vec![SourceFile::new("test.yaml", text)];
    Session::open_with_plugins(files, Options::default(), plugins)
}

fn refusal(text: &str, plugins: Vec<Descriptor>) -> String {
    let session = open(text, plugins);
    assert!(session.analysis().report.is_none());
    session.analysis().diagnostics[0].message.clone()
}

#[test]
fn score_reads_what_filter_kept_for_each_node() {
    let session = open(example::SCENARIO, vec![example::descriptor()]);
    let detail = session.inspect(0, 0).unwrap().detail;
    let column = detail.scorers.iter().position(|it| it.name == "CoolNodes");
    let scores: Vec<_> = (detail.nodes.iter())
        .map(|node| {
            (
                node.name.as_str(),
                node.scores.get(column.unwrap()).map(|it| it.raw),
            )
        })
        .collect();
    assert_eq!(
        scores,
        [("hot", None), ("warm", Some(10)), ("cool", Some(35))]
    );
    assert_eq!(
        detail.refusals[0].objections[0].reason,
        "node(s) may be too hot"
    );
}

#[test]
fn arguments_that_the_plugin_does_not_accept_refuse_the_config() {
    for (written, instead, words) in [
        ("maxDegrees: 70", "maxDegrees: 0", "must be from 1 to 100"),
        (
            "maxDegrees: 70",
            "maxDegrees: 70, unit: F",
            "unknown field \"unit\"",
        ),
        ("  pluginConfig", "#  pluginConfig", "maxDegrees"),
    ] {
        let text = example::SCENARIO.replace(written, instead);
        let message = refusal(&text, vec![example::descriptor()]);
        assert!(
            message.starts_with("initializing plugin \"CoolNodes\": "),
            "{message}"
        );
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_plugin_cannot_take_the_name_of_another() {
    struct Idle;
    impl QueuePlugin for Idle {}
    impl Plugin for Idle {
        type State = ();
    }
    for name in ["NodePorts", "CoolNodes"] {
        let namesake = Descriptor::new(name, "", &[Point::Filter], || Idle);
        let message = refusal(example::SCENARIO, vec![example::descriptor(), namesake]);
        assert_eq!(message, format!("a plugin named {name} already exists"));
    }
}

#[test]
fn a_plugin_that_is_not_registered_is_an_error() {
    let message = refusal(example::SCENARIO, Vec::new());
    assert!(
        message.ends_with("\"CoolNodes\" does not exist"),
        "{message}"
    );

    // A program can also take a plugin away after loading.
    let text = example::SCENARIO.replace("CoolNodes", "NodeName");
    let (scenario, _) = load(&[SourceFile::new("test.yaml", text)], Options::default());
    let mut scenario = scenario.unwrap();
    scenario.catalog = Catalog::built_in(Release::ALL[0]);
    let sim = Sim::new(&scenario).run();
    let why = "plugin SchedulingGates cannot be started: it is not registered";
    assert_eq!(
        sim.trace().pods[0].held,
        Some(Held::NotSimulated(why.to_owned()))
    );
}

//! A program written against the first release's library, as an outsider would write it.
//! It must keep compiling and passing: never adapt it to a change.

use std::rc::Rc;

use schedlab::api::{Kind, Object, Quantity};
use schedlab::base::{Diagnostic, Point, Severity, SimTime, SourceFile, sym};
use schedlab::cluster::{Cluster, NodeInfo};
use schedlab::compare::compare;
use schedlab::config::{Catalog, Written};
use schedlab::document::{Value, read, to_yaml};
use schedlab::explain::{Input, Session, causes, json, run_verdict, traps};
use schedlab::framework::{
    AnyPlugin, Cx, Failure, Framework, NodeView, Plugin, QueuePlugin, Verdict,
};
use schedlab::release::{Behaviour, Release};
use schedlab::scenario::link::{self, Snapshot};
use schedlab::scenario::redact::redact;
use schedlab::scenario::{Header, Loader, Options, Scenario, load, panes, read_object};
use schedlab::script::Runtime;
use schedlab::sim::Sim;
use schedlab::trace::{Ending, Outcome};

const CLUSTER: &str = "\
kind: Scenario
title: Two pods
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: 2, memory: 4Gi, pods: 110}}
---
kind: Pod
metadata: {name: small}
spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
---
kind: Pod
metadata: {name: large}
spec: {containers: [{name: app, resources: {requests: {cpu: 3}}}]}
";

fn files() -> Vec<SourceFile> {
    vec![SourceFile {
        name: "cluster.yaml".to_owned(),
        text: CLUSTER.to_owned(),
    }]
}

fn scenario_on(release: &str) -> Scenario {
    let options = Options {
        release: Some(Release::nearest(release).unwrap().0),
        stand_ins: false,
    };
    load(&files(), options).0.unwrap()
}

#[test]
fn loads_runs_and_prints() {
    let scenario = scenario_on("1.34");
    let header: &Header = &scenario.header;
    assert_eq!(header.title.as_deref(), Some("Two pods"));
    assert!(header.release.has(Behaviour::QueueingHints));
    assert_eq!(traps(&scenario, &files()), []);

    let sim = Sim::new(&scenario).with_seed(7).keeping_scores().run();
    let trace = sim.trace();
    assert_eq!(trace.ending, Ending::Settled);
    assert_eq!(trace.pods[0].final_node(), Some(sym("a")));
    assert_eq!(trace.pods[1].attempts[0].outcome, Outcome::Rejected);
    assert_eq!(run_verdict(trace), "1 pod scheduled, 1 pod left Pending.");
    assert_eq!(json::pod(&sim, 0, &trace.pods[0])["node"], "a");
    assert_eq!(json::config(&scenario)["kubernetes"], "1.34.3");
    assert_eq!(sim.cluster().node_named(sym("a")).unwrap().pods.len(), 1);
    let headroom: String = sim.headroom(sym("default/small"));
    assert!(headroom.contains("1 more pod"), "{headroom}");

    let comparison = compare(&scenario, &scenario_on("1.29"), 2);
    assert_eq!(comparison.kubernetes, ["1.34.3", "1.29.4"]);
}

#[test]
fn explains_through_a_session() {
    let input = Input {
        files: files(),
        options: Options::default(),
        loader: Loader::remembering(),
    };
    let session = Session::open_with(input.files, input.options);
    let inspection = session.inspect(1, 0).unwrap();
    let objection = &causes(&inspection.detail)[0][0].objections[0];
    assert_eq!(objection.reason, "Insufficient cpu");
    assert!(!session.fixes(1).unwrap().working.is_empty());
    assert_eq!(session.cluster_at(SimTime::ZERO).unwrap().nodes.len(), 1);
}

#[test]
fn reads_documents_and_reports_problems() {
    let mut documents: Vec<Value> = Vec::new();
    read(CLUSTER, 0, &mut |document, _| documents.push(document)).unwrap();
    let node = read_object(Kind::Node, &documents[1], true, &mut Vec::new());
    let Some(Object::Node(node)) = node else {
        panic!("not a node");
    };
    let cpu = node.status.allocatable.get(sym("cpu"));
    assert_eq!(cpu, Some(&"2000m".parse::<Quantity>().unwrap()));
    assert!(to_yaml(&documents[0].to_json()).contains("title: Two pods"));

    let (scenario, problems) = load(&[SourceFile::new("a", "kind: [")], Options::default());
    let Diagnostic {
        severity,
        message: _,
        span,
        hints: _,
        fix: _,
    } = &problems[0];
    assert!(scenario.is_none() && *severity == Severity::Error && span.is_some());
}

#[test]
fn makes_and_opens_a_link() {
    let shared = redact(&files()).unwrap();
    assert_eq!(shared.summary(), None);
    let url = link::url("https://example.com/", &shared.files).unwrap();
    let opened = Snapshot::from_fragment(url.split_once('#').unwrap().1).unwrap();
    assert_eq!(opened.files, files());
    assert!(panes::split(&opened.files)[1].text.contains("kind: Node"));
}

struct NoNode;

impl QueuePlugin for NoNode {}

impl Plugin for NoNode {
    type State = ();

    fn filter(&self, _: &Cx, _: &(), _: &NodeView) -> Verdict {
        Err(Failure::unschedulable("never"))
    }
}

#[test]
fn implements_a_plugin() {
    let release = Release::default();
    let config = Written::default().resolve(&Catalog::built_in(release), release);
    let start = |_| Rc::new(NoNode) as Rc<dyn AnyPlugin>;
    let framework = Framework::new(&config.unwrap().profiles[0], Rc::new([]), start);
    assert_eq!(framework.at(Point::Bind)[0].name, "DefaultBinder");

    let scenario = scenario_on("1.34");
    let mut cluster = Cluster::new(release);
    for object in &scenario.objects {
        cluster.put(object.clone());
    }
    let node: &NodeInfo = cluster.nodes().next().unwrap();
    let cx = Cx {
        cluster: &cluster,
        info: cluster.pods().next().unwrap(),
        now: SimTime::ZERO,
    };
    let failure = NoNode.filter(&cx, &(), &NodeView::of(node)).unwrap_err();
    assert_eq!(failure.message(cx.info), "never");

    let runtime = Rc::new(Runtime::default());
    let frameworks = scenario.registry.frameworks(&scenario.config, &runtime);
    assert_eq!(frameworks[0].scheduler_name, "default-scheduler");
}

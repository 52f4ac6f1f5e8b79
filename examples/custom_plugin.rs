//! A scheduler plugin written in Rust, outside schedlab.
//!
//! `cargo run --example custom_plugin`

use schedlab::base::{Point, SourceFile};
use schedlab::cluster::NodeInfo;
use schedlab::framework::{
    Cx, Descriptor, Failure, NodeView, PerNode, Plugin, QueuePlugin, Verdict,
};
use schedlab::load::Options;
use schedlab::session::Session;
use serde::Deserialize;

/// Rejects a node whose `temperature` label is above a limit, and prefers the coolest of the rest.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CoolNodes {
    max_degrees: i64,
}

pub fn descriptor() -> Descriptor {
    let (about, points) = ("Keeps pods off hot nodes.", [Point::Filter, Point::Score]);
    Descriptor::with_args(
        "CoolNodes",
        about,
        &points,
        |plugin: CoolNodes| match plugin.max_degrees {
            1..=100 => Ok(plugin),
            _ => Err("maxDegrees must be from 1 to 100".to_owned()),
        },
    )
}

impl QueuePlugin for CoolNodes {}

impl Plugin for CoolNodes {
    /// Filter keeps each node's degrees below the limit, for Score.
    type State = PerNode<i64>;

    fn filter(&self, _: &Cx, margins: &PerNode<i64>, node: &NodeView) -> Verdict {
        let label = node.info.label("temperature".into());
        match label.and_then(|degrees| degrees.parse::<u8>().ok()) {
            Some(degrees) if i64::from(degrees) <= self.max_degrees => {
                margins.keep(node, self.max_degrees - i64::from(degrees));
                Ok(())
            }
            _ => Err(Failure::unresolvable("node(s) may be too hot")),
        }
    }

    fn score(
        &self,
        _: &Cx,
        margins: &PerNode<i64>,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Verdict {
        for (node, score) in nodes.iter().zip(scores) {
            *score = margins.get(node).unwrap_or(0);
        }
        Ok(())
    }
}

pub const SCENARIO: &str = "
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins: {multiPoint: {enabled: [{name: CoolNodes}]}}
  pluginConfig: [{name: CoolNodes, args: {maxDegrees: 70}}]
---
kind: List
items:
- {kind: Node, metadata: {name: hot, labels: {temperature: '85'}}, status: {capacity: {pods: 9}}}
- {kind: Node, metadata: {name: warm, labels: {temperature: '60'}}, status: {capacity: {pods: 9}}}
- {kind: Node, metadata: {name: cool, labels: {temperature: '35'}}, status: {capacity: {pods: 9}}}
- {kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: nginx}]}}
";

fn main() {
    let files = vec![SourceFile::new("cluster.yaml", SCENARIO)];
    let session = Session::open_with_plugins(files, Options::default(), vec![descriptor()]);
    let analysis = session.analysis();
    match &analysis.report {
        Some(report) => println!("{}", report.verdict),
        None => eprintln!("{:#?}", analysis.diagnostics),
    }
}

//! The table tests beside each plugin: a row is a claim, a few objects, and the exact answer.

use crate::base::SourceFile;
use crate::load::{Options, load};
use crate::scenario::Scenario;
use crate::sim::Sim;
use crate::trace::{Held, NodeDetail, NodeVerdict, PodTrace};

/// A profile with only the plugins under test, beside those that any profile here needs.
#[derive(Clone, Copy)]
pub struct Table {
    plugins: &'static [&'static str],
    args: &'static str,
    release: &'static str,
    config_version: &'static str,
}

impl Table {
    pub fn of(plugins: &'static [&'static str]) -> Self {
        Self {
            plugins,
            args: "",
            release: "1.34",
            config_version: "v1",
        }
    }

    /// The first plugin's arguments, as the fields of a YAML flow map.
    pub fn with_args(self, args: &'static str) -> Self {
        Self { args, ..self }
    }

    pub fn on(self, release: &'static str) -> Self {
        Self { release, ..self }
    }

    pub fn in_config_version(self, config_version: &'static str) -> Self {
        Self {
            config_version,
            ..self
        }
    }

    fn load(self, objects: &[String]) -> Result<Scenario, String> {
        let (plugin, args, version) = (self.plugins[0], self.args, self.config_version);
        let mut names = self.plugins.to_vec();
        let sorts = matches!(plugin, "PrioritySort" | "Coscheduling");
        names.extend((!sorts).then_some("PrioritySort"));
        names.extend((plugin != "DefaultBinder").then_some("DefaultBinder"));
        // With no Score plugin the search would stop at the first fit. This one skips a plain pod.
        names.extend((plugin != "NodeAffinity").then_some("NodeAffinity"));
        let enabled = names.join("}, {name: ");
        let header = format!(
            "{{apiVersion: schedlab/v1, kind: Scenario, kubernetes: '{}'}}
---
apiVersion: kubescheduler.config.k8s.io/{version}
kind: KubeSchedulerConfiguration
profiles:
- plugins: {{multiPoint: {{disabled: [{{name: '*'}}], enabled: [{{name: {enabled}}}]}}}}
  pluginConfig: [{{name: {plugin}, args: {{{args}}}}}]",
            self.release
        );
        let text = [&[header], objects].concat().join("\n---\n");
        let (scenario, problems) = load(&[SourceFile::new("row.yaml", text)], Options::default());
        scenario.ok_or_else(|| problems[0].message.clone())
    }

    /// `expected` has a line for each node in the first pending pod's first attempt: the reasons
    /// for its rejection, or else its score, or else `fits`.
    #[track_caller]
    pub fn nodes(self, claim: &str, objects: &[String], expected: &[&str]) {
        let scenario = self.load(objects).expect(claim);
        let line = |node: &NodeDetail| match (&node.verdict, node.scores.first()) {
            (NodeVerdict::Feasible, Some(score)) => format!("{}: {}", node.name, score.normalized),
            (NodeVerdict::Feasible, None) => format!("{}: fits", node.name),
            (NodeVerdict::NotEvaluated(_), _) => format!("{}: not evaluated", node.name),
            (
                NodeVerdict::Rejected {
                    reasons,
                    unresolvable,
                    ..
                },
                _,
            ) => {
                let mark = if *unresolvable { " (unresolvable)" } else { "" };
                format!("{}: {}{mark}", node.name, reasons.join(", "))
            }
        };
        let detail = Sim::new(&scenario).inspect(0, 0).expect(claim);
        let mut lines: Vec<_> = detail.nodes.iter().map(line).collect();
        lines.sort();
        assert_eq!(lines, expected, "{claim}");
    }

    /// `expected` has a line for each pending pod: how its first attempt ended, or why it had none.
    #[track_caller]
    pub fn pods(self, claim: &str, objects: &[String], expected: &[&str]) {
        let scenario = self.load(objects).expect(claim);
        let line = |pod: &PodTrace| {
            let ending = match (pod.attempts.first(), &pod.held) {
                (Some(first), _) => match (first.nominated_node, &first.message, first.node) {
                    (Some(node), ..) => format!("evicts {:?} from {node}", first.victims),
                    (_, Some(message), _) => message.clone(),
                    (_, _, node) => format!("bound to {}", node.unwrap()),
                },
                (_, Some(Held::Gated { message, .. })) => message.clone(),
                (_, held) => format!("{held:?}"),
            };
            format!("{}: {ending}", pod.name).replace("default/", "")
        };
        let sim = Sim::new(&scenario).run();
        let lines: Vec<_> = sim.trace().pods.iter().map(line).collect();
        assert_eq!(lines, expected, "{claim}");
    }

    /// The config is refused, with a message that ends in `expected`.
    #[track_caller]
    pub fn refuses(self, claim: &str, expected: &str) {
        let message = self.load(&[]).err().expect(claim);
        assert!(message.ends_with(expected), "{claim}: {message}");
    }
}

/// In all of these, `labels`, `spec` and the like are the fields of a YAML flow map.
pub fn object(kind: &str, name: &str, labels: &str, fields: &str) -> String {
    format!("{{kind: {kind}, metadata: {{name: {name}, labels: {{{labels}}}}}, {fields}}}")
}

/// With 4 CPUs and 8Gi, unless `fields` has a status.
pub fn node(name: &str, labels: &str, fields: &str) -> String {
    let status = match fields.contains("status:") {
        true => "",
        false => "status: {allocatable: {cpu: 4, memory: 8Gi, pods: 110}}, ",
    };
    let labels = format!("kubernetes.io/hostname: {name}, {labels}");
    object("Node", name, &labels, &format!("{status}{fields}"))
}

pub fn plain_node(name: &str) -> String {
    node(name, "", "")
}

/// With one container that requests nothing, unless `spec` has containers.
pub fn pod(name: &str, labels: &str, spec: &str) -> String {
    let containers = match spec.contains("containers:") {
        true => "",
        false => "containers: [{name: app}], ",
    };
    object(
        "Pod",
        name,
        labels,
        &format!("spec: {{{containers}{spec}}}"),
    )
}

pub fn requesting(name: &str, requests: &str, spec: &str) -> String {
    let container = format!("{{name: app, resources: {{requests: {{{requests}}}}}}}");
    pod(name, "", &format!("containers: [{container}], {spec}"))
}

pub fn mounting(name: &str, claim: &str, spec: &str) -> String {
    let volume = format!("{{name: v, persistentVolumeClaim: {{claimName: {claim}}}}}");
    pod(name, "", &format!("volumes: [{volume}], {spec}"))
}

/// A PersistentVolume of the driver `disks`, and the claim of the same name that is bound to it.
pub fn bound_claim(name: &str, access_mode: &str, labels: &str, volume_spec: &str) -> String {
    let modes = format!("accessModes: [{access_mode}]");
    let volume = format!(
        "spec: {{{modes}, capacity: {{storage: 1Gi}}, claimRef: {{namespace: default, \
         name: {name}}}, csi: {{driver: disks, volumeHandle: {name}}}, {volume_spec}}}"
    );
    let volume = object("PersistentVolume", name, labels, &volume);
    let claim = format!(
        "{{kind: PersistentVolumeClaim, spec: {{{modes}, volumeName: {name}}}, \
         metadata: {{name: {name}, annotations: {{pv.kubernetes.io/bind-completed: 'yes'}}}}}}"
    );
    format!("{volume}\n---\n{claim}")
}

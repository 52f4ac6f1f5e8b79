//! Builds scenarios in a line for each object, and runs them.
#![cfg_attr(
    target_arch = "wasm32",
    allow(dead_code, reason = "most tests are native only")
)]

use schedlab::base::{Diagnostic, Point, SourceFile};
use schedlab::report::{Inspection, Report};
use schedlab::session::Session;
use schedlab::trace::{Attempt, Call, PodTrace, Role};

/// A node with 4 CPUs and 8Gi. `more` goes into its top level, in flow style.
pub fn node_with(name: &str, labels: &str, more: &str) -> String {
    format!(
        "{{kind: Node, metadata: {{name: '{name}', labels: {{kubernetes.io/hostname: '{name}', {labels}}}}}, \
         status: {{allocatable: {{cpu: 4, memory: 8Gi, pods: 110}}}}, {more}}}"
    )
}

pub fn nodes(names: &str) -> String {
    names
        .split(' ')
        .map(|name| node_with(name, "", ""))
        .collect::<Vec<_>>()
        .join("\n---\n")
}

pub fn numbered_nodes(count: usize) -> String {
    nodes(
        &(0..count)
            .map(|number| format!("n{number}"))
            .collect::<Vec<_>>()
            .join(" "),
    )
}

/// `spec` goes into the pod's spec, in flow style.
pub fn pod(name: &str, cpu: &str, spec: &str) -> String {
    labelled_pod(name, "", cpu, spec)
}

pub fn labelled_pod(name: &str, labels: &str, cpu: &str, spec: &str) -> String {
    format!(
        "{{kind: Pod, metadata: {{name: '{name}', labels: {{{labels}}}}}, \
         spec: {{containers: [{{name: app, resources: {{requests: {{cpu: {cpu}}}}}}}], {spec}}}}}"
    )
}

/// `fields` are the config's, in flow style.
/// Its pods have the label `app: NAME`.
pub fn workload(kind: &str, name: &str, fields: &str, cpu: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: {name}}}, spec: {{\
         selector: {{matchLabels: {{app: {name}}}}}, template: {{metadata: {{labels: {{app: {name}}}}}, \
         spec: {{containers: [{{name: app, image: app, resources: {{requests: {{cpu: {cpu}}}}}}}], {spec}}}}}, {fields}}}}}"
    )
}

pub fn config(fields: &str) -> String {
    format!(
        "{{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, {fields}}}"
    )
}

/// A profile with only these plugins, beside the queue sort and the binder that it must have.
pub fn only_plugins(names: &str) -> String {
    let entries: String = names
        .split_whitespace()
        .map(|name| name.split_once('*').unwrap_or((name, "1")))
        .map(|(name, weight)| format!("{{name: {name}, weight: {weight}}}, "))
        .collect();
    config(&format!(
        "profiles: [{{plugins: {{multiPoint: {{disabled: [{{name: '*'}}], enabled: [{{name: PrioritySort}}, {entries}{{name: DefaultBinder}}]}}}}}}]"
    ))
}

/// A `Plugin`. Each of `lines` is `point: expression`.
pub fn plugin(name: &str, lines: &[&str]) -> String {
    let line = |line: &&str| match line.split_once(": ").unwrap() {
        ("events", events) => format!("events: {events}\n"),
        (point, expression) => format!("{point}: |\n  {expression}\n"),
    };
    format!(
        "apiVersion: schedlab/v1\nkind: Plugin\nname: {name}\n{}",
        lines.iter().map(line).collect::<String>()
    )
}

pub fn scenario(fields: &str) -> String {
    format!("{{apiVersion: schedlab/v1, kind: Scenario, {fields}}}")
}

/// As the docs write it.
pub fn range_of(releases: &[schedlab::features::Release]) -> String {
    match releases {
        [first, .., last] => format!("{first}–{last}"),
        _ => releases.iter().map(ToString::to_string).collect(),
    }
}

pub fn delete(at: &str, kind: &str, name: &str) -> String {
    format!("{{at: {at}, delete: {{kind: {kind}, metadata: {{name: {name}}}}}}}")
}

pub struct Run {
    pub text: String,
    pub session: Session,
}

pub fn open(documents: &[&str]) -> Run {
    let text = documents.join("\n---\n");
    Run {
        session: Session::open(vec![SourceFile::new("test.yaml", text.clone())]),
        text,
    }
}

/// As the page and the command open a paste.
pub fn paste(texts: &[&str]) -> Run {
    let files: Vec<_> = texts
        .iter()
        .map(|it| SourceFile::new("paste", *it))
        .collect();
    let read = schedlab::load::forms::read(&files).map_or(files, |it| it.into_files());
    let texts = read.iter().map(|it| it.text.as_str());
    open(&Vec::from_iter(texts.filter(|it| !it.is_empty())))
}

/// A file of `tests/reference/forms`.
#[cfg(not(target_arch = "wasm32"))]
pub fn recorded_form(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/forms");
    std::fs::read(format!("{folder}/{name}")).unwrap()
}

impl Run {
    pub fn ask(&self, question: schedlab::analysis::Question) -> schedlab::analysis::Answer {
        let inquiry = self.session.inquiry();
        inquiry
            .unwrap_or_else(|| panic!("{:#?}", self.diagnostics()))
            .ask(&question)
            .unwrap()
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.session.analysis().diagnostics
    }

    /// The diagnostic that says `words`, and the text that it underlines.
    pub fn diagnostic(&self, words: &str) -> (&Diagnostic, &str) {
        let found = self
            .diagnostics()
            .iter()
            .find(|diagnostic| diagnostic.message.contains(words));
        let found =
            found.unwrap_or_else(|| panic!("nothing says {words:?}: {:#?}", self.diagnostics()));
        (
            found,
            found.span.map_or("", |span| {
                &self.text[span.start as usize..span.end as usize]
            }),
        )
    }

    pub fn report(&self) -> &Report {
        self.session
            .analysis()
            .report
            .as_ref()
            .unwrap_or_else(|| panic!("refused: {:#?}", self.diagnostics()))
    }

    fn index(&self, pod: &str) -> usize {
        self.report()
            .trace
            .pods
            .iter()
            .rposition(|traced| [pod, &format!("default/{pod}")].contains(&&*traced.name))
            .unwrap()
    }

    pub fn pod(&self, name: &str) -> &PodTrace {
        &self.report().trace.pods[self.index(name)]
    }

    /// Empty for a pod that ends on no node.
    pub fn node(&self, pod: &str) -> &str {
        self.pod(pod).final_node().map_or("", |node| node.as_str())
    }

    pub fn first(&self, pod: &str) -> &Attempt {
        &self.pod(pod).attempts[0]
    }

    pub fn message(&self, pod: &str) -> &str {
        self.first(pod).message.as_deref().unwrap_or_default()
    }

    pub fn times(&self, pod: &str) -> Vec<u64> {
        self.pod(pod)
            .attempts
            .iter()
            .map(|attempt| attempt.time.0 / 1000)
            .collect()
    }

    /// Such as "0 Active, 0 Waiting, 10 Bound".
    pub fn lane(&self, pod: &str) -> String {
        self.pod(pod)
            .lane
            .iter()
            .map(|(time, stage)| format!("{} {stage:?}", time.seconds()))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn inspect(&self, pod: &str, attempt: usize) -> Inspection {
        self.session.inspect(self.index(pod), attempt).unwrap()
    }

    /// In the pod's first attempt.
    pub fn call(&self, pod: &str, point: Point, plugin: &str) -> Call {
        let calls = self.inspect(pod, 0).detail.calls;
        calls
            .into_iter()
            .find(|call| {
                call.point == point
                    && call.plugin == plugin
                    && matches!(call.role, Role::Plugin | Role::Extender)
            })
            .unwrap()
    }

    /// The pods on a node when the run ends.
    pub fn residents(&self, node: &str) -> Vec<String> {
        let cluster = self
            .session
            .cluster_at(self.report().trace.ended_at)
            .unwrap();
        cluster
            .nodes
            .iter()
            .filter(|view| view.name == node)
            .flat_map(|view| &view.pods)
            .map(|pod| pod.name.replace("default/", ""))
            .collect()
    }
}

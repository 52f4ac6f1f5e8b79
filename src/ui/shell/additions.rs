//! Buttons that add a small object to the scenario, to be edited from there.

use leptos::prelude::*;

use crate::base::sym;
use crate::load::panes::Pane;
use crate::scenario::ProfileChange;
use crate::ui::state::Workspace;

const NODE: &str = "apiVersion: v1
kind: Node
metadata:
  name: NAME
  labels: {kubernetes.io/hostname: NAME}
status:
  allocatable: {cpu: 4, memory: 16Gi, pods: 110}
";
const POD: &str = "apiVersion: v1
kind: Pod
metadata: {name: NAME}
spec:
  containers:
  - name: app
    image: busybox
    resources:
      requests: {cpu: 500m, memory: 512Mi}
";
const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: 3
  selector:
    matchLabels: {app: NAME}
  template:
    metadata:
      labels: {app: NAME}
    spec:
      containers:
      - name: app
        image: busybox
        resources:
          requests: {cpu: 500m, memory: 512Mi}
";
const NODE_POOL: &str = "apiVersion: schedlab/v1
kind: NodeTemplate
metadata:
  name: NAME
  labels: {pool: NAME}
count: 6
zones: [east, west]
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
";
const PLUGIN: &str = "apiVersion: schedlab/v1
kind: Plugin
name: NAME
# From 0 to 100. This one prefers idle nodes.
score: 100 - 100 * node.requested.cpu / node.status.allocatable.cpu
";
/// Each has its label, the start of its name, and its editor.
const ADDITIONS: [(&str, &str, Pane, &str); 5] = [
    ("node", "new-node-", Pane::Cluster, NODE),
    ("node pool", "new-pool-", Pane::Cluster, NODE_POOL),
    ("pod", "new-pod-", Pane::Cluster, POD),
    ("Deployment", "new-deployment-", Pane::Cluster, DEPLOYMENT),
    ("Plugin", "NewPlugin", Pane::Config, PLUGIN),
];

pub fn additions() -> AnyView {
    let Workspace {
        editors, engine, ..
    } = Workspace::get();
    // The config can be edited to enable a new Plugin only once the engine knows of it.
    let to_enable = StoredValue::new(None);
    Effect::new(move || {
        engine.report.track();
        if let Some(plugin) = to_enable.write_value().take() {
            engine.configure(ProfileChange::of_weight(0, plugin, 1));
        }
    });
    let button =
        |(kind, stem, pane, template): (&'static str, &'static str, Pane, &'static str)| {
            let add = move |_| {
                let written = &editors.read()[pane as usize].text;
                let mut names = (1..).map(|number| format!("{stem}{number}"));
                let name = names
                    .find(|name| !written.contains(name))
                    .unwrap_or_default();
                editors.add_documents(template.replace("NAME", &name));
                to_enable.set_value((template == PLUGIN).then(|| sym(&name)));
                let found = editors.read()[pane as usize].text.rfind(&name);
                editors.highlight_in(pane, found.unwrap_or(0));
            };
            let label = format!("Add a {kind}");
            view! { <button class="button" aria-label=label on:click=add>{kind}</button> }
        };
    view! { <div class="additions"><small>"Add a"</small> {ADDITIONS.map(button)}</div> }.into_any()
}

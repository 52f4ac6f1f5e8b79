//! Buttons that add a small object to the cluster, to be edited from there.

use leptos::prelude::*;

use crate::load::panes::Pane;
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

pub fn additions() -> AnyView {
    let editors = Workspace::get().editors;
    let button = |(kind, template): (&'static str, &'static str)| {
        let add = move |_| {
            let written = &editors.read()[Pane::Cluster as usize].text;
            let mut names = (1..).map(|number| format!("new-{}-{number}", kind.to_lowercase()));
            let name = names
                .find(|name| !written.contains(name))
                .unwrap_or_default();
            editors.add_documents(template.replace("NAME", &name));
            let found = editors.read()[Pane::Cluster as usize].text.rfind(&name);
            editors.highlight_in_cluster(found.unwrap_or(0));
        };
        view! { <button class="button" on:click=add>{format!("Add a {kind}")}</button> }
    };
    let buttons = [("node", NODE), ("pod", POD), ("Deployment", DEPLOYMENT)].map(button);
    view! { <div class="additions">{buttons}</div> }.into_any()
}

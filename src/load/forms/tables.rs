//! The tables of `kubectl get nodes` and `kubectl get pods`. They have names and labels, and no
//! figures.

use serde_json::{Map, Value as Json, json};

use super::sketches::Sketch;
use crate::load::unknowns::Unknown;

pub(super) struct Table<'a> {
    head: Vec<&'a str>,
    rows: Vec<Vec<&'a str>>,
    /// The one that the command named.
    namespace: Option<&'a str>,
}

impl<'a> Table<'a> {
    pub fn at_start_of(lines: &[&'a str], prompt: &'a str) -> Option<Self> {
        lines[0].trim_start().starts_with("NAME").then_some(())?;
        let head: Vec<_> = lines[0].split_whitespace().collect();
        let (ready, shortest) = match head[..] {
            ["NAME", "STATUS", "ROLES", ..] => (None, 4),
            ["NAME", "READY", "STATUS", "RESTARTS", ..] => (Some(1), 5),
            ["NAMESPACE", "NAME", "READY", "STATUS", "RESTARTS", ..] => (Some(2), 6),
            _ => return None,
        };
        let is_row = |row: &Vec<&str>| {
            row.len() >= shortest
                && match ready {
                    Some(at) => row[at].contains('/'),
                    None => row[1].contains("Ready") || row[1].starts_with("Unknown"),
                }
        };
        let rows = lines[1..]
            .iter()
            .map(|it| Vec::from_iter(it.split_whitespace()));
        let mut flag = prompt
            .split([' ', '='])
            .skip_while(|it| !matches!(*it, "-n" | "--namespace"));
        Some(Self {
            head,
            rows: rows.take_while(is_row).collect(),
            namespace: flag.nth(1),
        })
    }

    /// In lines.
    pub fn len(&self) -> usize {
        self.rows.len() + 1
    }

    pub fn sketches(&self) -> Vec<Sketch> {
        self.rows
            .iter()
            .filter_map(|row| self.sketch(row))
            .collect()
    }

    fn sketch(&self, row: &[&str]) -> Option<Sketch> {
        let labels = self.labels(row);
        let lacks_labels = (labels.is_none(), Unknown::Labels);
        if self.head[1] == "STATUS" {
            let node = json!({
                "apiVersion": "v1",
                "kind": "Node",
                "metadata": {"name": row[0], "labels": labels},
                "spec": {"unschedulable": row[1].contains("SchedulingDisabled").then_some(true)},
            });
            let unknown = [
                (true, Unknown::Allocatable),
                lacks_labels,
                (true, Unknown::Taints),
            ];
            return Some(Sketch::new(node, &unknown));
        }
        let (namespace, row) = match self.head[0] {
            "NAMESPACE" => (Some(row[0]), &row[1..]),
            _ => (self.namespace, row),
        };
        let pod = json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": row[0], "namespace": namespace, "labels": labels},
        });
        let is_finished = matches!(row[2], "Completed" | "Error" | "Evicted");
        (!is_finished).then(|| Sketch::new(pod, &[(true, Unknown::Requests), lacks_labels]))
    }

    fn labels(&self, row: &[&str]) -> Option<Map<String, Json>> {
        let cell = row.last().filter(|_| self.head.last() == Some(&"LABELS"))?;
        let pair = |it: &str| {
            it.split_once('=')
                .map(|(key, value)| (key.into(), value.into()))
        };
        cell.split(',')
            .filter(|it| *it != "<none>")
            .map(pair)
            .collect()
    }
}

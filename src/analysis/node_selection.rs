//! A label selector for nodes, written as `kubectl -l` takes it.

use crate::api::{Node, Operator, Requirement};
use crate::base::sym;
use crate::cluster::Cluster;

/// A node has to meet one requirement of each list.
pub(super) struct NodeSelection(Vec<Vec<Requirement>>);

impl NodeSelection {
    /// Choosing no node is an error, since all of none would pass any check.
    pub fn among(text: &str, cluster: &Cluster) -> Result<Self, String> {
        let mut depth = 0;
        let ends_a_term = |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        };
        let mut lists = Vec::new();
        for term in text
            .split(ends_a_term)
            .map(str::trim)
            .filter(|it| !it.is_empty())
        {
            let example = "pool=general, pool!=gpu, zone in (a,b), gpu or !gpu";
            lists.extend(
                read(term).ok_or(format!("{term:?} is no label selector, such as {example}"))?,
            );
        }
        let selection = Self(lists);
        match cluster.nodes().any(|it| selection.matches(&it.node)) {
            true => Ok(selection),
            false if selection.0.is_empty() => Err("the cluster has no nodes".to_owned()),
            false => Err(format!("no node matches {text}")),
        }
    }

    pub fn matches(&self, node: &Node) -> bool {
        (self.0.iter()).all(|any| any.iter().any(|it| it.matches(&node.metadata.labels)))
    }
}

fn read(term: &str) -> Option<Vec<Vec<Requirement>>> {
    let is_in_a_word = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let negated = term.strip_prefix('!').map(str::trim);
    let term = negated.unwrap_or(term);
    let (key, rest) = term.split_at(term.find(|c| !is_in_a_word(c)).unwrap_or(term.len()));
    let rest = rest.trim();
    let set = |word| {
        rest.strip_prefix(word)?
            .trim()
            .strip_prefix('(')?
            .strip_suffix(')')
    };
    if key.is_empty() || negated.is_some() && !rest.is_empty() {
        return None;
    } else if rest.is_empty() {
        let operator = negated.map_or("Exists", |_| "DoesNotExist");
        let rule = serde_json::from_value(serde_json::json!({"key": key, "operator": operator}));
        return Some(vec![vec![rule.ok()?]]);
    }
    let wanted = rest
        .strip_prefix("==")
        .or(rest.strip_prefix('='))
        .or(set("in"));
    let values = wanted
        .or(rest.strip_prefix("!="))
        .or(set("notin"))?
        .split(',')
        .map(str::trim);
    let operator = wanted.map_or(Operator::NotIn, |_| Operator::In);
    let rule = |value: &str| {
        value
            .chars()
            .all(is_in_a_word)
            .then(|| Requirement::new(sym(key), operator, sym(value)))
    };
    let rules: Vec<_> = values.map(rule).collect::<Option<_>>()?;
    Some(match wanted {
        Some(_) => vec![rules],
        None => rules.into_iter().map(|it| vec![it]).collect(),
    })
}

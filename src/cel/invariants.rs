//! The parts of an expression that are the same for every node, such as `max(scores)`. A run
//! evaluates each once for all of them.

use std::sync::Arc;

use cel::common::ast::{Expr, IdedExpr};

use super::Dialect;
use super::program::Program;
use super::tree::{free_names, is_named, walk};

const PER_NODE: [&str; 2] = ["node", "score"];

#[derive(Debug)]
pub struct Invariant {
    /// The variable that stands for it in the rest of the expression.
    pub name: String,
    pub variables: Vec<String>,
    pub program: Program,
}

/// An expression taken apart. It means the same as the whole, unless an invariant fails.
#[derive(Debug)]
pub struct Split {
    pub invariants: Vec<Arc<Invariant>>,
    pub rest: Program,
}

/// `variables` are those that the tree reads.
pub fn split(mut tree: IdedExpr, variables: &[&str]) -> Option<Split> {
    variables.iter().find(|it| PER_NODE.contains(it))?;
    let mut invariants = Vec::new();
    walk(&mut tree, &mut |node, bound| {
        let is_work = match &node.expr {
            Expr::Call(call) => is_named(call),
            other => matches!(other, Expr::Comprehension(_)),
        };
        if !is_work {
            return true;
        }
        let names = free_names(node);
        let varies = |name: &String| PER_NODE.contains(&name.as_str()) || bound.contains(name);
        if names.is_empty() || names.iter().any(varies) {
            return true;
        }
        let name = format!("#{}", invariants.len());
        let part = std::mem::replace(node, super::tree::node(Expr::Ident(name.clone())));
        invariants.push(Arc::new(Invariant {
            name,
            variables: names,
            program: Program::new(part, Dialect::Plugin),
        }));
        false
    });
    (!invariants.is_empty()).then(|| Split {
        invariants,
        rest: Program::new(tree, Dialect::Plugin),
    })
}

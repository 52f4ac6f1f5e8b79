//! Where a pod went, and how.

use crate::base::{SimTime, Sym, listed};
use crate::trace::{Attempt, PodTrace};

/// Such as "goes to node a, the best of 3 feasible nodes".
pub(crate) fn destination(pod: &PodTrace, node: Sym, attempts: usize) -> String {
    let how = pod
        .attempts
        .last()
        .map(|last| how_bound(pod, last, attempts));
    // A name such as `a` would otherwise read as a word of the sentence.
    let noun = if node.chars().all(char::is_alphabetic) {
        "node "
    } else {
        ""
    };
    format!("goes to {noun}{node}{}", how.unwrap_or_default())
}

fn how_bound(pod: &PodTrace, last: &Attempt, attempts: usize) -> String {
    let victims: Vec<Sym> = pod
        .attempts
        .iter()
        .flat_map(|attempt| attempt.victims.iter().copied())
        .collect();
    match (last.feasible_nodes, last.tied_nodes) {
        _ if !victims.is_empty() => {
            format!(" at {}, after preempting {}", last.time, listed(victims))
        }
        _ if last.time > SimTime::ZERO && attempts > 1 => {
            format!(" at {}, on attempt {attempts}", last.time)
        }
        (1, _) if last.evaluated_nodes > 1 => ", the only node found that fits".to_owned(),
        (1, _) => String::new(),
        (_, tied @ 2..) => format!(", one of {tied} equally good nodes"),
        (feasible, _) => format!(", the best of {feasible} feasible nodes"),
    }
}

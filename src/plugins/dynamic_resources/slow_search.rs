//! The warning for a search that schedlab cuts short, and that kube-scheduler may not finish.

use super::claims::Claim;
use crate::base::{Diagnostic, SimTime, listed};
use crate::plugins::prelude::*;

/// The least that kube-scheduler is taken to manage, with its 16 workers on a few cores.
const LOOKS_PER_SECOND: f64 = 500_000.0;
/// With no timeout, a search gets a warning if it may take this long.
const TOO_LONG: SimTime = SimTime::from_seconds(10);

pub(super) fn may_time_out(looks: f64, timeout: Option<SimTime>) -> bool {
    looks > LOOKS_PER_SECOND * timeout.unwrap_or(TOO_LONG).seconds()
}

pub(super) fn warning(
    cx: &Cx,
    claims: &[Claim],
    (node, looks): (Sym, f64),
    timeout: Option<SimTime>,
) -> Diagnostic {
    let outcome = match timeout {
        None => "has no timeout, and schedules no other pod meanwhile".to_owned(),
        Some(timeout) if cx.has(Behaviour::DraTimeoutIsError) => {
            format!("ends the attempt in an error after {timeout}")
        }
        Some(timeout) => format!("rejects the node after {timeout}"),
    };
    let warning = Diagnostic::warning(format!(
        "kube-scheduler may not finish the search for ResourceClaim {} on node {node}: \
         it {outcome}",
        listed(claims.iter().map(|it| it.metadata.full_name()))
    ));
    warning.at(cx.pod().metadata.span).hint(format!(
        "it would look at a device about {looks:.0e} times; this result is what it would find in \
         the end"
    ))
}

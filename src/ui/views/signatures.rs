//! The Go method behind each call, with the types that the recorded releases' own programs have.

use crate::base::Point;
use crate::trace::{Call, Role};

/// `kubernetes` is such as "1.34.3". These types decide nothing, so no `Behaviour` names them.
pub fn signature(call: &Call, kubernetes: &str) -> String {
    let minor = kubernetes
        .split('.')
        .nth(1)
        .and_then(|it| it.parse::<u8>().ok());
    let minor = minor.unwrap_or(u8::MAX);
    let (last, results) = match (call.role, call.point, minor) {
        (Role::Extender, point, _) => return extender(point).to_owned(),
        (_, Point::PreEnqueue, _) => {
            return "PreEnqueue(ctx context.Context, pod *v1.Pod) *Status".to_owned();
        }
        (_, Point::QueueSort, ..34) => return "Less(a, b *QueuedPodInfo) bool".to_owned(),
        (_, Point::QueueSort, _) => return "Less(a, b QueuedPodInfo) bool".to_owned(),
        (Role::Normalize, ..) => (", scores NodeScoreList", " *Status"),
        (Role::Unreserve, ..) | (_, Point::PostBind, _) => (", nodeName string", ""),
        (_, Point::PreFilter, ..34) => ("", " (*PreFilterResult, *Status)"),
        (_, Point::PreFilter, _) => (", nodes []NodeInfo", " (*PreFilterResult, *Status)"),
        (_, Point::Filter, ..34) => (", nodeInfo *NodeInfo", " *Status"),
        (_, Point::Filter, _) => (", nodeInfo NodeInfo", " *Status"),
        (_, Point::PostFilter, ..32) => (
            ", statuses NodeToStatusMap",
            " (*PostFilterResult, *Status)",
        ),
        (_, Point::PostFilter, _) => (
            ", statuses NodeToStatusReader",
            " (*PostFilterResult, *Status)",
        ),
        (_, Point::PreScore, ..30) => (", nodes []*v1.Node", " *Status"),
        (_, Point::PreScore, 30..34) => (", nodes []*NodeInfo", " *Status"),
        (_, Point::PreScore, _) => (", nodes []NodeInfo", " *Status"),
        (_, Point::Score, ..33) => (", nodeName string", " (int64, *Status)"),
        (_, Point::Score, 33) => (", nodeInfo *NodeInfo", " (int64, *Status)"),
        (_, Point::Score, _) => (", nodeInfo NodeInfo", " (int64, *Status)"),
        (_, Point::Permit, _) => (", nodeName string", " (*Status, time.Duration)"),
        (_, Point::Reserve | Point::PreBind | Point::Bind, _) => (", nodeName string", " *Status"),
    };
    let method = match call.role {
        Role::Normalize => "NormalizeScore".to_owned(),
        Role::Unreserve => "Unreserve".to_owned(),
        _ => call.point.to_string(),
    };
    let state = if minor < 34 {
        "*CycleState"
    } else {
        "CycleState"
    };
    let caveat = if minor > 34 { " // as in 1.34" } else { "" };
    format!("{method}(ctx context.Context, state {state}, pod *v1.Pod{last}){results}{caveat}")
}

fn extender(point: Point) -> &'static str {
    match point {
        Point::Filter => "POST filterVerb: ExtenderArgs → ExtenderFilterResult",
        Point::Score => "POST prioritizeVerb: ExtenderArgs → HostPriorityList",
        Point::Bind => "POST bindVerb: ExtenderBindingArgs → ExtenderBindingResult",
        _ => "POST preemptVerb: ExtenderPreemptionArgs → ExtenderPreemptionResult",
    }
}

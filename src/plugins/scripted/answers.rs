//! What the value of an expression means at an extension point.

use serde_json::{Map, Value as Json};

use crate::base::{Point, SimTime, parse_go_duration, sym};
use crate::cel::Reply;
use crate::plugins::prelude::*;

/// All that an expression said. Each point looks at the parts that it allows.
#[derive(Default)]
pub struct Answer {
    pub failure: Option<Failure>,
    pub skip: bool,
    pub only: Option<Vec<Sym>>,
    /// The timeout, and when the pod is allowed if no other pod allows it.
    pub wait: Option<(SimTime, Option<SimTime>)>,
    pub allow: Vec<Sym>,
    /// The node and the victims.
    pub nominate: Option<(Sym, Vec<Sym>)>,
    /// For `state`.
    pub values: Map<String, Json>,
}

/// The answers that only some points allow.
fn extras(point: Point) -> &'static str {
    match point {
        Point::PreFilter => ", skip(), only(nodes) or a map for `state`",
        Point::PreScore => ", skip() or a map for `state`",
        Point::PostFilter => " or nominate(node, victims)",
        Point::Reserve | Point::PreBind => " or a map for `state`",
        Point::Permit => ", wait(timeout), allow(pods) or a map for `state`",
        Point::Bind => " or skip()",
        _ => "",
    }
}

impl Answer {
    /// `refusal` is the reason for a bare `false`. `Err` says what is wrong with the reply.
    pub fn read(
        reply: Reply,
        point: Point,
        refusal: &'static str,
        namespace: Sym,
    ) -> Result<Self, String> {
        let mut answer = Self::default();
        let wrong_answer = format!(
            "{} cannot answer {reply}; it can answer true, false, a reason, unschedulable(), \
             unresolvable(), error(){}",
            point.key(),
            extras(point)
        );
        let replies = if let Reply::Several(replies) = reply {
            replies
        } else {
            vec![reply]
        };
        replies
            .into_iter()
            .try_for_each(|reply| answer.take(reply, point, refusal, namespace))
            .ok_or(wrong_answer)?;
        Ok(answer)
    }

    fn take(
        &mut self,
        reply: Reply,
        point: Point,
        refusal: &'static str,
        namespace: Sym,
    ) -> Option<()> {
        use Point::*;
        let pod_name = |pod: &Json| {
            let (name, own) = (name_of(pod)?, pod["metadata"]["namespace"].as_str());
            Some(if name.contains('/') {
                name
            } else {
                sym(&format!("{}/{name}", own.unwrap_or(&namespace)))
            })
        };
        let pod_names = |pods: &Json| {
            pods.as_array()?
                .iter()
                .map(pod_name)
                .collect::<Option<Vec<_>>>()
        };
        match reply {
            Reply::Data(Json::Bool(passes)) => {
                self.failure = self
                    .failure
                    .or((!passes).then_some(Failure::unschedulable(refusal)))
            }
            Reply::Data(Json::String(reason)) => {
                self.failure = self
                    .failure
                    .or((!reason.is_empty()).then(|| Failure::unschedulable(clipped(&reason))))
            }
            Reply::Data(Json::Object(values))
                if matches!(point, PreFilter | PreScore | Reserve | Permit | PreBind) =>
            {
                self.values.extend(values)
            }
            Reply::Status(name, args) => match (name.as_str(), args.as_slice(), point) {
                ("success", _, _) => {}
                ("unschedulable", [Json::String(reason)], _) => {
                    self.failure = Some(Failure::unschedulable(clipped(reason)))
                }
                ("unresolvable", [Json::String(reason)], _) => {
                    self.failure = Some(Failure::unresolvable(clipped(reason)))
                }
                ("error", [Json::String(message)], _) => {
                    self.failure = Some(Failure::error(clipped(message)))
                }
                ("skip", _, PreFilter | PreScore | Bind) => self.skip = true,
                ("only", [Json::Array(nodes)], PreFilter) => {
                    self.only = Some(nodes.iter().map(name_of).collect::<Option<_>>()?)
                }
                ("wait", [timeout], Permit) => self.wait = Some((duration(timeout)?, None)),
                ("wait", [timeout, after], Permit) => {
                    self.wait = Some((duration(timeout)?, Some(duration(after)?)))
                }
                ("allow", [pods], Permit) => self.allow = pod_names(pods)?,
                ("nominate", [node], PostFilter) => {
                    self.nominate = Some((name_of(node)?, Vec::new()))
                }
                ("nominate", [node, victims], PostFilter) => {
                    self.nominate = Some((name_of(node)?, pod_names(victims)?))
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    pub fn verdict(&self) -> Verdict {
        self.failure.map_or(Ok(()), Err)
    }
}

/// An interned string is never freed, so a reason is cut short.
fn clipped(text: &str) -> &'static str {
    interned(&text[..text.floor_char_boundary(1024)])
}

/// A name, or an object that has one.
fn name_of(value: &Json) -> Option<Sym> {
    value
        .as_str()
        .or(value["metadata"]["name"].as_str())
        .map(|name| sym(clipped(name)))
}

/// Seconds, or a duration such as "30s".
fn duration(value: &Json) -> Option<SimTime> {
    let seconds = value
        .as_f64()
        .or_else(|| Some(parse_go_duration(value.as_str()?).ok()? as f64 / 1e9))?;
    (seconds >= 0.0).then_some(SimTime((seconds * 1000.0) as u64))
}

/// The reply of something that passes or fails one node, as a filter does.
pub fn read_verdict(reply: Reply, refusal: &'static str) -> Result<Verdict, String> {
    Answer::read(reply, Point::Filter, refusal, Sym::default()).map(|answer| answer.verdict())
}

/// A number, cut to a whole one as Go's `int64()` would, or a failure.
pub fn read_score(reply: Reply) -> Result<Result<i64, Failure>, String> {
    let wrong_answer = format!("a score must be a number, not {reply}");
    match reply {
        Reply::Data(number) => number
            .as_i64()
            .or(number.as_f64().map(|score| score as i64))
            .map(Ok)
            .ok_or(wrong_answer),
        status => read_verdict(status, "")
            .ok()
            .and_then(Result::err)
            .map(Err)
            .ok_or(wrong_answer),
    }
}

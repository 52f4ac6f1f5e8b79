//! Runs a [`Script`] as a plugin.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::{Map, Value as Json, json};

use super::answers::{Answer, read_score};
use super::{Script, findings, working};
use crate::api::Object;
use crate::base::SimTime;
use crate::cel::{Expression, Reply, Runtime, Variable};
use crate::cluster::Cluster;
use crate::plugins::prelude::*;

pub struct Scripted {
    script: Rc<Script>,
    runtime: Rc<Runtime>,
    args: (Json, Variable),
    /// The reasons for a bare `false`, about a node and about the pod.
    refusals: (&'static str, &'static str),
}

/// The values computed earlier in the attempt, and their CEL form.
#[derive(Default)]
pub struct State(Map<String, Json>, OnceCell<Variable>);

/// What a call is about, beside the pod.
#[derive(Clone, Copy)]
struct About<'a> {
    state: &'a State,
    node: Option<&'a NodeInfo>,
    /// Gives the variables that only this call has.
    more: &'a dyn Fn(&str, &Expression) -> Variable,
}

impl<'a> About<'a> {
    fn new(state: &'a State, node: Option<&'a NodeInfo>) -> Self {
        Self {
            state,
            node,
            more: &|_, _| Variable::from_json(&Json::Null),
        }
    }
}

impl Scripted {
    pub fn new(script: Rc<Script>, args: Option<Json>, runtime: Rc<Runtime>) -> Self {
        let args = args.filter(|args| !args.is_null()).unwrap_or(json!({}));
        let variable = Variable::from_json(&args);
        let name = script.name;
        Self {
            script,
            runtime,
            args: (args, variable),
            refusals: (
                interned(&format!("node(s) didn't pass {name}")),
                interned(&format!("pod didn't pass {name}")),
            ),
        }
    }

    /// Evaluates and interprets. A fault in either is the plugin's error.
    fn run<T>(
        &self,
        expression: &Expression,
        cx: &Cx,
        about: About,
        read: impl FnOnce(Reply) -> Result<T, String>,
    ) -> Result<T, Failure> {
        let reply = self
            .runtime
            .evaluate(expression, cx.cluster, cx.now, |name| {
                match (name, about.node) {
                    ("pod", _) => self.runtime.pod(cx.info),
                    ("node", Some(node)) => self.runtime.node(node, expression),
                    ("args", _) => self.args.1.clone(),
                    ("state", _) => about
                        .state
                        .1
                        .get_or_init(|| Variable::from_json(&about.state.0.clone().into()))
                        .clone(),
                    _ => (about.more)(name, expression),
                }
            });
        reply
            .and_then(|reply| {
                read(reply)
                    .map_err(|wrong_answer| self.runtime.fault(expression.span, wrong_answer, ""))
            })
            .map_err(|message| Failure::error(&message))
    }

    fn ask(&self, point: Point, cx: &Cx, about: About) -> Result<Answer, Failure> {
        let Some(expression) = self.script.at(point) else {
            return Ok(Answer::default());
        };
        let refusal = match point {
            Point::PostFilter => "",
            _ if about.node.is_some() => self.refusals.0,
            _ => self.refusals.1,
        };
        let answer = self.run(expression, cx, about, |reply| {
            Answer::read(reply, point, refusal, cx.pod().metadata.namespace)
        })?;
        answer.verdict().map(|()| answer)
    }

    /// Asks, and keeps the values that the expression gave for later points.
    fn ask_and_keep(
        &self,
        point: Point,
        cx: &Cx,
        state: &mut State,
        node: Option<&NodeInfo>,
        feasible: &[&NodeInfo],
    ) -> Result<Answer, Failure> {
        let more = |_: &str, expression: &Expression| {
            self.runtime.node_list(feasible.iter().copied(), expression)
        };
        let mut answer = self.ask(
            point,
            cx,
            About {
                state,
                node,
                more: &more,
            },
        )?;
        state.0.append(&mut answer.values);
        state.1.take();
        Ok(answer)
    }

    fn variables(&self, state: &State) -> Json {
        json!({"args": self.args.0, "state": state.0})
    }

    fn rate(
        &self,
        expression: &Expression,
        cx: &Cx,
        state: &State,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Verdict {
        let all = expression
            .reads("scores")
            .then(|| Variable::from_json(&scores.to_vec().into()));
        nodes.iter().zip(scores).try_for_each(|(node, score)| {
            let own = *score;
            let more = |name: &str, _: &Expression| {
                all.clone()
                    .filter(|_| name == "scores")
                    .unwrap_or_else(|| Variable::from_json(&own.into()))
            };
            *score = self.run(
                expression,
                cx,
                About {
                    state,
                    node: Some(node),
                    more: &more,
                },
                read_score,
            )??;
            Ok(())
        })
    }
}

fn read_bool(reply: Reply) -> Result<bool, String> {
    if let Reply::Data(Json::Bool(value)) = reply {
        Ok(value)
    } else {
        Err(format!("expected true or false, not {reply}"))
    }
}

fn prepared(answer: Answer) -> Prepared {
    if answer.skip {
        Prepared::Skip
    } else {
        answer.only.map_or(Prepared::Run, Prepared::Only)
    }
}

impl QueuePlugin for Scripted {
    fn pre_enqueue(&self, cx: &Cx) -> Verdict {
        self.ask(Point::PreEnqueue, cx, About::new(&State::default(), None))
            .map(drop)
    }

    fn less(&self, cluster: &Cluster, now: SimTime, a: &QueueEntry, b: &QueueEntry) -> bool {
        let more = |name: &str, _: &Expression| {
            let entry = if name == "a" { a } else { b };
            self.runtime.pod_with(
                &entry.info,
                [
                    ("arrival", entry.timestamp.1),
                    ("attempts", entry.attempts.into()),
                ],
            )
        };
        let about = About {
            state: &State::default(),
            node: None,
            more: &more,
        };
        self.script.at(Point::QueueSort).is_some_and(|less| {
            self.run(
                less,
                &Cx {
                    cluster,
                    info: &a.info,
                    now,
                },
                about,
                read_bool,
            ) == Ok(true)
        })
    }

    fn events(&self, kind: Kind, _: Release) -> Action {
        let Some(triggers) = &self.script.triggers else {
            return Action::ALL;
        };
        triggers.iter().fold(Action::NONE, |all, trigger| {
            all | trigger.action.when(trigger.kind == kind)
        })
    }

    /// As upstream, a hint that fails counts as Queue.
    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        let Some(triggers) = &self.script.triggers else {
            return Hint::Queue("it lists no events, so it gets all of them");
        };
        let more = |name: &str, _: &Expression| {
            Variable::from_object(
                &if name == "old" {
                    &change.old
                } else {
                    &change.new
                }
                .as_ref()
                .map_or(Json::Null, Object::to_json),
            )
        };
        let about = About {
            state: &State::default(),
            node: None,
            more: &more,
        };
        let mut matching = triggers.iter().filter(|trigger| {
            trigger.kind == change.kind && trigger.action.intersects(change.action)
        });
        let wakes = matching.any(|trigger| {
            trigger
                .when
                .as_ref()
                .is_none_or(|when| self.run(when, cx, about, read_bool) != Ok(false))
        });
        Hint::queue_if(
            wakes,
            "it lists this event",
            "its `when` is false for this event",
        )
    }
}

impl Plugin for Scripted {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        self.ask_and_keep(Point::PreFilter, cx, state, None, &[])
            .map(prepared)
    }

    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        self.ask(Point::Filter, cx, About::new(state, Some(node.info)))
            .map(drop)
    }

    fn post_filter(&self, cx: &Cx, state: &State, _: &mut Failed, _: &mut Effects) -> PostFiltered {
        match self
            .ask(Point::PostFilter, cx, About::new(state, None))
            .map(|answer| answer.nominate)
        {
            Err(failure) => PostFiltered::failed(failure),
            Ok(None) => PostFiltered {
                verdict: Ok(()),
                nomination: Nomination::Keep,
                victims: Vec::new(),
            },
            Ok(Some((node, names))) => {
                let residents = cx
                    .cluster
                    .node_named(node)
                    .into_iter()
                    .flat_map(|info| &info.pods);
                PostFiltered {
                    verdict: Ok(()),
                    nomination: Nomination::Node(node),
                    victims: residents
                        .filter(|pod| names.contains(&pod.name))
                        .cloned()
                        .collect(),
                }
            }
        }
    }

    fn pre_score(
        &self,
        cx: &Cx,
        state: &mut State,
        nodes: &[&NodeInfo],
    ) -> Result<Prepared, Failure> {
        self.ask_and_keep(Point::PreScore, cx, state, None, nodes)
            .map(prepared)
    }

    fn score(&self, cx: &Cx, state: &State, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        self.script.at(Point::Score).map_or(Ok(()), |expression| {
            self.rate(expression, cx, state, nodes, scores)
        })
    }

    fn normalize_score(
        &self,
        cx: &Cx,
        state: &State,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        self.script
            .normalize
            .as_ref()
            .map(|expression| self.rate(expression, cx, state, nodes, scores))
    }

    fn reserve(&self, cx: &Cx, state: &mut State, node: &NodeInfo, _: &mut Effects) -> Verdict {
        self.ask_and_keep(Point::Reserve, cx, state, Some(node), &[])
            .map(drop)
    }

    fn permit(
        &self,
        cx: &Cx,
        state: &mut State,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<Permit, Failure> {
        let (answer, plugin) = (
            self.ask_and_keep(Point::Permit, cx, state, Some(node), &[])?,
            self.script.name,
        );
        effects.extend(
            answer
                .allow
                .into_iter()
                .map(|pod| Effect::Allow { pod, plugin }),
        );
        effects.extend(
            answer
                .wait
                .and_then(|(_, after)| after)
                .map(|after| Effect::AllowLater {
                    pod: cx.info.name,
                    plugin,
                    after,
                }),
        );
        Ok(answer
            .wait
            .map_or(Permit::Allow, |(timeout, _)| Permit::Wait(timeout)))
    }

    fn pre_bind(
        &self,
        cx: &Cx,
        state: &mut State,
        node: &NodeInfo,
        _: &mut Effects,
    ) -> Result<PreBind, Failure> {
        self.ask_and_keep(Point::PreBind, cx, state, Some(node), &[])
            .map(|_| PreBind::Done)
    }

    fn bind(&self, cx: &Cx, state: &mut State, node: &NodeInfo) -> Result<Bind, Failure> {
        self.ask(Point::Bind, cx, About::new(state, Some(node)))
            .map(|answer| if answer.skip { Bind::Skip } else { Bind::Bound })
    }

    fn post_bind(&self, cx: &Cx, state: &mut State, node: &NodeInfo) -> String {
        let note = self.script.at(Point::PostBind).map(|expression| {
            self.run(expression, cx, About::new(state, Some(node)), |reply| {
                Ok(reply.to_string())
            })
        });
        note.map(|note| note.unwrap_or_else(|failure| failure.message(cx.info)))
            .unwrap_or_default()
    }

    fn explain_rejection(&self, cx: &Cx, state: &State, node: &NodeView) -> Vec<Finding> {
        let explain = |point: Point, state, about_node| {
            let (expression, about) = (self.script.at(point)?, About::new(state, about_node));
            let failure @ Failure::Rejected(_) = self.ask(point, cx, about).err()? else {
                return None;
            };
            let gave = self
                .run(expression, cx, about, |reply| Ok(reply.to_string()))
                .ok()?;
            let steps = working(
                point.key(),
                expression,
                &gave,
                cx,
                node.info,
                self.variables(state),
            );
            Some(findings(failure.message(cx.info), steps))
        };
        let fresh = State::default();
        explain(Point::PreFilter, &fresh, None)
            .or_else(|| explain(Point::Filter, state, Some(node.info)))
            .unwrap_or_default()
    }

    fn explain_score(&self, cx: &Cx, state: &State, scored: &ScoredNode) -> Vec<String> {
        let (mut variables, mut steps) = (self.variables(state), Vec::new());
        variables["score"] = scored.score.raw.into();
        // Enough to fill the line that shows them.
        variables["scores"] = scored.raw_scores.iter().take(100).copied().collect();
        for (verb, expression, gave) in [
            ("score", self.script.at(Point::Score), scored.score.raw),
            (
                "normalizeScore",
                self.script.normalize.as_ref(),
                scored.score.normalized,
            ),
        ] {
            if let Some(expression) = expression {
                let gave = gave.to_string();
                steps.extend(working(
                    verb,
                    expression,
                    &gave,
                    cx,
                    scored.node,
                    variables.clone(),
                ));
            }
        }
        steps
    }
}

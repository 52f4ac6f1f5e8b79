//! Records one attempt in full, for the attempt that someone is looking at. Nothing reads it back
//! during a run, so recording cannot change a decision.

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::{Cx, Failure, Framework};
use crate::base::{Order, Point, Sym};
use crate::trace::{Answer, AttemptDetail, Call, Missed, Role};

#[derive(Clone, Default)]
pub struct Lens(Option<Rc<RefCell<AttemptDetail>>>);

impl Lens {
    /// A lens that lists all that the profile could call, as not called yet.
    pub fn open(framework: &Framework) -> Self {
        let mut calls = Vec::new();
        for point in Point::ALL {
            let plugins = framework
                .at(point)
                .iter()
                .map(|enabled| (enabled.name, Role::Plugin));
            let mut callees: Vec<_> = plugins
                .chain(
                    framework
                        .extenders_at(point)
                        .map(|extender| (extender.name(), Role::Extender)),
                )
                .collect();
            if point == Point::Bind {
                callees.order_by_key(|&(_, role)| role != Role::Extender);
            }
            calls.extend(
                callees
                    .into_iter()
                    .map(|(plugin, role)| not_called(point, role, plugin)),
            );
        }
        Self(Some(Rc::new(RefCell::new(AttemptDetail {
            calls,
            ..AttemptDetail::default()
        }))))
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn with(&self, record: impl FnOnce(&mut AttemptDetail)) {
        if let Some(detail) = &self.0 {
            record(&mut detail.borrow_mut());
        }
    }

    pub fn detail(&self) -> Option<AttemptDetail> {
        self.0.as_ref().map(|detail| detail.borrow().clone())
    }

    /// Counts calls. A later success does not replace a rejection or an error.
    #[inline]
    pub fn called(
        &self,
        point: Point,
        role: Role,
        plugin: Sym,
        count: usize,
        outcome: impl FnOnce() -> (Answer, String),
    ) {
        self.with(|detail| {
            let call = call_mut(detail, point, role, plugin);
            let (answer, note) = outcome();
            call.count += count as u32;
            if answer != Answer::Success || !matches!(call.answer, Answer::Rejected | Answer::Error)
            {
                (call.answer, call.note) = (answer, note);
            }
        });
    }

    /// Records one call to a plugin, with `describe` for an answer that is no failure.
    #[inline]
    pub fn answered<T>(
        &self,
        cx: &Cx,
        point: Point,
        plugin: Sym,
        result: &Result<T, Failure>,
        describe: impl FnOnce(&T) -> (Answer, String),
    ) {
        self.called(point, Role::Plugin, plugin, 1, || match result {
            Ok(value) => describe(value),
            Err(failure) => Self::failure(cx, failure),
        });
    }

    pub fn success<T>(_: &T) -> (Answer, String) {
        (Answer::Success, String::new())
    }

    pub fn failure(cx: &Cx, failure: &Failure) -> (Answer, String) {
        (
            if matches!(failure, Failure::Error(_)) {
                Answer::Error
            } else {
                Answer::Rejected
            },
            failure.message(cx.info),
        )
    }

    /// Says why a plugin or extender did not run, or did not run for some nodes.
    pub fn missed(&self, point: Point, role: Role, plugin: Sym, why: &str, nodes: Option<usize>) {
        if nodes != Some(0) {
            self.with(|detail| {
                call_mut(detail, point, role, plugin).missed.push(Missed {
                    why: why.to_owned(),
                    nodes: nodes.map(|count| count as u32),
                })
            });
        }
    }

    /// Gives a reason to everything at these points that has neither run nor been given one.
    #[inline]
    pub fn explain_rest(&self, points: RangeInclusive<Point>, why: impl FnOnce() -> String) {
        self.with(|detail| {
            let why = why();
            let silent = |call: &&mut Call| {
                points.contains(&call.point) && call.count == 0 && call.missed.is_empty()
            };
            detail.calls.iter_mut().filter(silent).for_each(|call| {
                call.missed.push(Missed {
                    why: why.clone(),
                    nodes: None,
                })
            });
        });
    }
}

fn not_called(point: Point, role: Role, plugin: Sym) -> Call {
    Call {
        point,
        plugin,
        role,
        count: 0,
        answer: Answer::NotCalled,
        note: String::new(),
        missed: Vec::new(),
    }
}

/// NormalizeScore and Unreserve get their rows when they first run.
fn call_mut(detail: &mut AttemptDetail, point: Point, role: Role, plugin: Sym) -> &mut Call {
    let calls = &mut detail.calls;
    let index = calls
        .iter()
        .position(|call| (call.point, call.role, call.plugin) == (point, role, plugin))
        .unwrap_or_else(|| {
            let index = calls.partition_point(|call| {
                call.point < point || call.point == point && call.role != Role::Extender
            });
            calls.insert(index, not_called(point, role, plugin));
            index
        });
    &mut calls[index]
}

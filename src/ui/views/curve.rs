//! The RequestedToCapacityRatio curve, with the scored nodes on it.

use leptos::prelude::*;

use crate::trace::{Curve, CurvePoint};

const NAMED_MARKS: usize = 12;

pub fn curve(curve: &Curve) -> AnyView {
    let place = |utilization: i64, score: i64| (40 + utilization * 4, 120 - score);
    let ends = [(0, curve.shape.first()), (100, curve.shape.last())];
    let [start, end] = ends.map(|(x, corner)| place(x, corner.map_or(0, |it| it.score)));
    let corners = curve.shape.iter().map(|it| place(it.utilization, it.score));
    let line: String = ([start].into_iter().chain(corners).chain([end]))
        .map(|(x, y)| format!("{x},{y} "))
        .collect();
    let dot = |mark: &CurvePoint| {
        let (x, y) = place(mark.utilization, mark.score);
        format!("M{x} {y}h0")
    };
    let dots: String = curve.marks.iter().map(dot).collect();
    let named = curve.marks.iter().take(NAMED_MARKS);
    let key = named.map(|it| format!("{}: {}% → {}", it.label, it.utilization, it.score));
    view! {
        <section class="curve">
            <h3>
                "RequestedToCapacityRatio"
                <small>"score by how full a resource would be"</small>
            </h3>
            <svg viewBox="0 0 470 140" aria-hidden="true">
                <path class="axes" d="M40 20V120H440" />
                <polyline points=line />
                <path class="marks" d=dots />
                <text x="12" y="24">"100"</text>
                <text x="26" y="134">"0"</text>
                <text x="410" y="134">"100% full"</text>
            </svg>
            <p class="remark">{key.collect::<Vec<_>>().join(" · ")}</p>
        </section>
    }
    .into_any()
}

//! One attempt as a pipeline: every call that was made, and why the others were not.

use std::sync::Arc;

use leptos::prelude::*;

use super::call_card::call_card;
use super::stepper::Stepper;
use crate::picture::Action;
use crate::picture::call_order::{call_order, columns};
use crate::ui::figure::figure;
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::remark;

pub fn calls(inspected: Arc<Inspected>) -> AnyView {
    let workspace = Workspace::get();
    let is_own = |name| {
        inspected
            .plugins()
            .iter()
            .any(|it| it.plugin == name && it.caveat.is_some())
    };
    let columns = StoredValue::new(columns(&inspected.inspection.detail.calls, &is_own));
    let inspected = StoredValue::new(inspected);
    let stepper = Stepper::new(inspected);
    let draw = move |width| {
        let (it, columns, current) = (
            inspected.read_value(),
            columns.read_value(),
            stepper.current.get(),
        );
        Some(call_order(
            &it.inspection.detail,
            it.attempt(),
            &columns,
            current,
            it.summary(),
            width,
        ))
    };
    let act = move |action| match action {
        Action::Call(index) => stepper.seek(Some(index)),
        Action::Node(node) => workspace.choose_node(node, inspected.read_value().span_of(node)),
        _ => {}
    };
    let card = move || {
        let Some(current) = stepper.current.get() else {
            return remark("Pick a column for its calls, or for why they were not made.");
        };
        let columns = columns.read_value();
        let column = columns.iter().find(|it| it.calls.contains(&current));
        call_card(
            &inspected.read_value(),
            current,
            column.map_or(&[], |it| &it.calls),
            stepper,
        )
    };
    view! {
        <section class="calls">
            {stepper.controls()}
            {figure("call-order", draw, act)}
            <div class="floating">{card}</div>
        </section>
    }
    .into_any()
}

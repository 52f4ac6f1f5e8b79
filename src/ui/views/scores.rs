//! The picture of one attempt's scores, and the arithmetic behind the choice.

use std::sync::Arc;

use leptos::prelude::*;

use super::arithmetic::arithmetic;
use crate::picture::ranking::Ranking;
use crate::picture::tipping::tipping_weights;
use crate::picture::{self, Action};
use crate::scenario::ProfileChange;
use crate::ui::figure::figure;
use crate::ui::picker::picker;
use crate::ui::state::{Inspected, Workspace};

pub fn scores(inspected: Arc<Inspected>) -> Option<AnyView> {
    let detail = &inspected.inspection.detail;
    let ranking = Ranking::of_attempt(detail, inspected.attempt()?.node)?;
    let tippings =
        Vec::from_iter((0..ranking.scorers.len()).map(|it| tipping_weights(&ranking, it)));
    let workspace = Workspace::get();
    let (inspected, ranking) = (StoredValue::new(inspected), StoredValue::new(ranking));
    let rival = Memo::new(move |_| ranking.read_value().rival(workspace.selection.node.get()));
    let draw = move |width| {
        let (ranking, summary) = (ranking.read_value(), inspected.read_value().summary());
        Some(picture::scores::scores(
            &ranking,
            rival.get(),
            &tippings,
            summary,
            width,
        ))
    };
    let act = move |action| act(workspace, &inspected.read_value(), action);
    let others = move || {
        let ranking = ranking.read_value();
        let nodes = ranking.nodes[1..].iter();
        nodes
            .map(|it| (it.name.to_string(), it.total.to_string()))
            .collect()
    };
    let compare = move |index: usize| act(Action::Node(ranking.read_value().nodes[1 + index].name));
    let view = view! {
        <section class="scores">
            {figure("node-scores", draw, act)}
            <div class="more">
                <div class="controls">
                    <h3>"The arithmetic" <small>"pick a plugin for its inputs"</small></h3>
                    {picker("Compare with another node", || None, others, compare)}
                </div>
                {move || arithmetic(&inspected.read_value(), &ranking.read_value(), rival.get())}
            </div>
        </section>
    };
    Some(view.into_any())
}

fn act(workspace: Workspace, inspected: &Inspected, action: Action) {
    match (action, inspected.profile()) {
        (Action::Node(node), _) => workspace.choose_node(node, inspected.span_of(node)),
        (Action::Plugin(plugin, _), _) => workspace.selection.toggle_plugin(plugin),
        (Action::Weight(plugin, weight), Some(profile)) => {
            let mut scorers = inspected.inspection.detail.scorers.iter();
            match scorers.any(|it| it.name == plugin && it.extender) {
                true => workspace.warn("An extender's weight is set in the config's text.".into()),
                false => workspace
                    .engine
                    .configure(ProfileChange::of_weight(profile, plugin, weight)),
            }
        }
        _ => {}
    }
}

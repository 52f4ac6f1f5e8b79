//! Puts a question to the worker, and frames its answer.

use leptos::prelude::*;

use crate::analysis::{AnswerBody, Question};
use crate::base::Diagnostic;
use crate::report::answer::memo;
use crate::ui::state::{Status, Workspace};
use crate::ui::widgets::{button, remark, sign};

/// It is asked again whenever `question` changes. `None` shows nothing.
pub fn answer(question: Signal<Option<Question>>, draw: fn(&AnswerBody) -> AnyView) -> AnyView {
    let workspace = Workspace::get();
    let engine = workspace.engine;
    Effect::new(move || {
        // The worker takes one question at a time, and drops the last for the next.
        engine.answers.track();
        if let Some(question) = question.get() {
            engine.ask(question);
        }
    });
    let body = move || {
        let question = question.get()?;
        let known = engine
            .answers
            .read()
            .iter()
            .find(|it| it.0 == question)
            .map(|it| it.1.clone());
        Some(match known {
            None if engine.status.get() == Status::Cancelled => return None,
            None => match engine.so_far.get() {
                // A quick answer comes whole.
                Some((asked, part)) if asked == question && engine.status.get() == Status::Slow => {
                    let caveats = caveats(&part.warnings, &engine.diagnostics.read());
                    vec![caveats, draw(&part.body), working("Working on the rest…")].into_any()
                }
                _ => working("Working it out…"),
            },
            Some(Err(why)) => remark(format!("There is no answer: {why}.")),
            Some(Ok(answer)) => {
                let picture = draw(&answer.body);
                let caveats = caveats(&answer.warnings, &engine.diagnostics.read());
                let copy = move || workspace.copy(memo(&answer, false).markdown());
                vec![caveats, picture, button("Copy as Markdown", copy)].into_any()
            }
        })
    };
    view! { <section class="answer">{body}</section> }.into_any()
}

fn working(words: &'static str) -> AnyView {
    view! { <p class="remark working">{words}</p> }.into_any()
}

/// Without those that the list of problems has.
fn caveats(warnings: &[String], listed: &[Diagnostic]) -> AnyView {
    let own = warnings
        .iter()
        .filter(|it| listed.iter().all(|known| known.message != **it));
    let callout = |text: &String| {
        view! { <p class="callout warn">{sign("warn", "!", "Warning")} {text.clone()}</p> }
    };
    own.map(callout).collect_view().into_any()
}

pub fn lead(verdict: &str) -> AnyView {
    view! { <h3 class="lead">{verdict.to_owned()}</h3> }.into_any()
}

pub fn table(head: &[&'static str], rows: Vec<Vec<String>>) -> Option<AnyView> {
    let row = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|it| view! { <td>{it}</td> }).collect_view()}</tr> };
    (!rows.is_empty()).then(|| {
        let head = head.iter().map(|&it| view! { <th>{it}</th> }).collect_view();
        view! { <div class="wide"><table><tr>{head}</tr>{rows.into_iter().map(row).collect_view()}</table></div> }.into_any()
    })
}

/// One small square for a node or a zone. The glyph repeats what the colour says.
pub fn tile(tone: &'static str, glyph: &'static str, title: String) -> AnyView {
    view! { <span class=format!("tile {tone}") role="img" aria-label=title.clone() title=title>{glyph}</span> }.into_any()
}

/// Tiles under a name.
pub fn tiles(name: String, tiles: Vec<AnyView>) -> AnyView {
    view! { <div class="tiles"><small>{name}</small><div>{tiles}</div></div> }.into_any()
}

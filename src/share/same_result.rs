//! Runs a scenario and what a link holds of it, to see that nothing of weight was left out.

use super::allowlist::without_user_info;
use crate::base::SourceFile;
use crate::load::{Options, load, load_other_side};
use crate::report::json;
use crate::scenario::Scenario;
use crate::sim::Sim;

pub(super) fn have_same_result(original: &[SourceFile], shared: &[SourceFile]) -> bool {
    results(original) == results(shared)
}

pub(super) const OPTIONS: Options = Options {
    release: None,
    stand_ins: true,
};

pub(super) fn load_with_stand_ins(files: &[SourceFile]) -> Option<Scenario> {
    load(files, OPTIONS).0
}

pub(super) fn load_side_b(files: &[SourceFile], side_a: &Scenario) -> Option<Scenario> {
    let release = (side_a.other_side.as_ref()?.release).or(Some(side_a.header.release));
    load_other_side(files, files.len(), Options { release, ..OPTIONS }).0
}

/// Side A's and side B's, each of which may be refused or absent.
fn results(files: &[SourceFile]) -> [Option<Vec<String>>; 2] {
    let side_a = load_with_stand_ins(files);
    let side_b = side_a.as_ref().and_then(|it| load_side_b(files, it));
    [side_a, side_b].map(|side| side.as_ref().map(attempts))
}

/// Every attempt of every pod, as `run -o json` prints it, and how each drain went.
fn attempts(scenario: &Scenario) -> Vec<String> {
    // Scores take much memory, and only an expression can score by what a link leaves out.
    let sim = match scenario.registry.scripts.is_empty() && scenario.registry.stubs.is_empty() {
        true => Sim::new(scenario).run(),
        false => Sim::new(scenario).keeping_scores().run(),
    };
    let urls = scenario.config.extenders.iter().map(|it| it.url_prefix);
    let renamed: Vec<_> = urls
        .filter_map(|url| Some((url, without_user_info(&url)?)))
        .collect();
    let printed = |(index, pod)| {
        let text = json::pod(&sim, index, pod).to_string();
        (renamed.iter()).fold(text, |text, (url, safe)| text.replace(url.as_str(), safe))
    };
    let drains = sim
        .drained_nodes()
        .map(|it| format!("{:?}", (it.finished_at, &it.refused_by)));
    sim.trace()
        .pods
        .iter()
        .enumerate()
        .map(printed)
        .chain(drains)
        .collect()
}

//! The pictures of the gallery's scenarios, read as text.

use super::call_order::{call_order, columns};
use super::expansion::{Step, expansion};
use super::map::{Panel, by_filter, by_fullness, map};
use super::ranking::Ranking;
use super::scores::scores;
use super::tiles::{Tile, tiles};
use super::tipping::tipping_weights;
use super::{Action, Picture};
use crate::base::{Pace, SourceFile, Sym, at_once};
use crate::report::Report;
use crate::scenario::ProfileChange;
use crate::session::{Input, Session};
use crate::yaml::apply;

const WIDTH: i32 = 820;

fn gallery() -> Vec<SourceFile> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let paths = paths.filter(|it| it.extension().is_some_and(|it| it == "yaml"));
    let file = |path: std::path::PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        SourceFile::new(path.file_name().unwrap().to_str().unwrap(), text)
    };
    paths.map(file).collect()
}

fn open(file: SourceFile) -> (Session, Vec<Tile>) {
    let (mut nodes, pace) = (Vec::new(), Pace::default());
    let input = Input {
        files: vec![file],
        ..Input::default()
    };
    let session = at_once(Session::open_observed(
        input,
        None,
        &pace,
        |sim| sim,
        &mut |sim| nodes = tiles(sim),
    ));
    (session, nodes)
}

fn example(name: &str) -> Session {
    open(
        gallery()
            .into_iter()
            .find(|it| it.name.contains(name))
            .unwrap(),
    )
    .0
}

fn report(session: &Session) -> &Report {
    session.analysis().report.as_ref().unwrap()
}

/// What is drawn as text, parted by `|`.
fn words(picture: &Picture) -> String {
    let svg = picture.svg();
    let texts = svg.split("</text>").filter_map(|it| it.rsplit_once('>'));
    Vec::from_iter(texts.map(|it| it.1)).join("|")
}

fn assert_reads(picture: &Picture, parts: &[&str]) {
    let words = words(picture);
    for part in parts {
        assert!(words.contains(part), "{part:?} is not in {words}");
    }
}

/// The three pictures of the first pod's first attempt, and its map.
fn all_pictures(session: &Session, tiles: &[Tile], width: i32) -> Vec<Picture> {
    let profiles = report(session).profiles.iter();
    let mut all = Vec::from_iter(profiles.map(|it| expansion(it, Step::Ordered, None, width)));
    let Some(detail) = session.inspect(0, 0).map(|it| it.detail) else {
        return all;
    };
    let attempt = report(session).trace.pods[0].attempts.first();
    let (columns, chosen) = (
        columns(&detail.calls, &|_| false),
        attempt.and_then(|it| it.node),
    );
    for current in (0..detail.calls.len()).map(Some).chain([None]) {
        all.push(call_order(
            &detail,
            attempt,
            &columns,
            current,
            String::new(),
            width,
        ));
    }
    let ranking = Ranking::of_attempt(&detail, chosen);
    all.extend(ranking.map(|it| scores(&it, it.rival(None), &[], String::new(), width)));
    let panel = Panel {
        title: "",
        tiles,
        shades: by_filter(&detail, chosen),
    };
    all.push(map(&[panel], None, String::new(), width));
    all
}

#[test]
fn every_example_fits_one_screen_and_draws_on_a_phone() {
    for file in gallery() {
        let name = file.name.clone();
        let (session, tiles) = open(file);
        if session.analysis().report.is_none() {
            continue;
        }
        for picture in all_pictures(&session, &tiles, WIDTH) {
            assert!(picture.height <= 620, "{name}: {}", picture.height);
        }
        for picture in all_pictures(&session, &tiles, 300) {
            let svg = picture.svg();
            assert_eq!(
                svg.matches("<g ").count(),
                svg.matches("</g>").count(),
                "{name}"
            );
        }
    }
}

#[test]
fn the_expansion_says_what_each_line_did_at_the_step_that_does_it() {
    let session = example("first-tour");
    let draw = |step| expansion(&report(&session).profiles[0], step, None, WIDTH);
    assert_reads(
        &draw(Step::Defaults),
        &["multiPoint:|ImageLocality|off", "|NodeAffinity|×2|"],
    );
    assert_reads(
        &draw(Step::Merged),
        &["|NodeAffinity|×1 was ×2|", "|Filter|PostFilter|"],
    );
    assert_reads(&draw(Step::Expanded), &["|Score|1|TaintToleration|×3|"]);
    assert_reads(
        &draw(Step::Ordered),
        &["|Score|1|NodeResourcesFit|×3 was ×1, moved from #3|"],
    );
    let twice = example("loaded-twice");
    let picture = expansion(&report(&twice).profiles[0], Step::Ordered, None, WIDTH);
    assert_eq!(
        words(&picture)
            .matches("PodTopologySpread|×3 loaded twice")
            .count(),
        2
    );
}

#[test]
fn a_lane_ends_with_its_reason_once_the_stepper_has_come_to_its_filter() {
    let session = example("first-tour");
    let detail = session.inspect(0, 0).unwrap().detail;
    let attempt = report(&session).trace.pods[0].attempts.first();
    let columns = columns(&detail.calls, &|_| false);
    let draw = |current| call_order(&detail, attempt, &columns, current, String::new(), WIDTH);
    let total = detail.nodes.iter().filter_map(|it| it.total).max().unwrap();
    assert_reads(
        &draw(None),
        &["west-3|✕|Insufficient cpu", &format!("= {total}|✓|bound")],
    );
    let is_fit =
        |it: &crate::trace::Call| it.point.key() == "filter" && it.plugin == "NodeResourcesFit";
    let fit = detail.calls.iter().position(is_fit).unwrap();
    assert_reads(&draw(Some(fit)), &["Insufficient cpu"]);
    assert!(!words(&draw(Some(fit - 1))).contains("Insufficient cpu"));
    assert!(!words(&draw(Some(fit))).contains("bound"));
}

/// Runs the scenario again at each weight that is named, and one step short of it.
#[test]
fn the_winner_changes_at_the_weights_that_the_picture_names() {
    let mut tried = 0;
    for file in gallery() {
        let (session, _) = open(file.clone());
        let Some(detail) = session.inspect(0, 0).map(|it| it.detail) else {
            continue;
        };
        let pod = &report(&session).trace.pods[0];
        let chosen = pod
            .attempts
            .first()
            .filter(|it| it.tied_nodes == 1)
            .and_then(|it| it.node);
        let Some(ranking) = chosen.and_then(|_| Ranking::of_attempt(&detail, chosen)) else {
            continue;
        };
        let profiles = &report(&session).profiles;
        let profile = profiles
            .iter()
            .position(|it| it.scheduler_name == pod.scheduler_name);
        let best_at = |plugin: Sym, weight: i32| -> Vec<Sym> {
            let change = ProfileChange::of_weight(profile.unwrap(), plugin, weight);
            let edits = session.configure(change).unwrap().edits;
            let changed = Session::open(apply(std::slice::from_ref(&file), &edits).unwrap());
            let ranking =
                Ranking::of_attempt(&changed.inspect(0, 0).unwrap().detail, None).unwrap();
            ranking.nodes[..ranking.tied()]
                .iter()
                .map(|it| it.name)
                .collect()
        };
        for (index, scorer) in detail
            .scorers
            .iter()
            .enumerate()
            .filter(|it| !it.1.extender)
        {
            for tipping in tipping_weights(&ranking, index) {
                let best = best_at(scorer.name, tipping.weight);
                assert!(best.contains(&tipping.node), "{}: {tipping:?}", file.name);
                assert_eq!(
                    best.contains(&chosen.unwrap()),
                    tipping.is_tie,
                    "{}",
                    file.name
                );
                let short_of_it = tipping.weight + (scorer.weight as i32 - tipping.weight).signum();
                assert_eq!(
                    best_at(scorer.name, short_of_it),
                    [chosen.unwrap()],
                    "{}",
                    file.name
                );
                tried += 1;
            }
        }
    }
    assert!(tried >= 8, "{tried}");
}

#[test]
fn scores_name_their_plugins_and_offer_the_weight_that_changes_the_winner() {
    let session = example("first-tour");
    let detail = session.inspect(0, 0).unwrap().detail;
    let ranking = Ranking::of_attempt(&detail, Some("east-1".into())).unwrap();
    let tippings =
        Vec::from_iter((0..ranking.scorers.len()).map(|it| tipping_weights(&ranking, it)));
    let picture = scores(&ranking, 1, &tippings, String::new(), WIDTH);
    assert_reads(
        &picture,
        &["|NodeResourcesFit 2", "✓ chosen", "at ×1 east-2 wins"],
    );
    assert!(
        picture
            .actions
            .iter()
            .any(|it| matches!(it, Action::Weight(plugin, 1..3) if *plugin == "NodeResourcesFit"))
    );
}

#[test]
fn the_map_gives_each_of_5000_nodes_a_place_of_its_own_on_one_screen() {
    let pool = |name: &str, count: usize| {
        format!(
            "apiVersion: schedlab/v1\nkind: NodeTemplate\ncount: {count}\nzones: [a, b, c]\n\
             metadata: {{name: {name}, labels: {{pool: {name}}}}}\n\
             status: {{allocatable: {{cpu: 4, memory: 4Gi, pods: 9}}}}\n---\n"
        )
    };
    let (_, tiles) = open(SourceFile::new(
        "",
        pool("web", 4000) + &pool("batch", 1000),
    ));
    let panel = Panel {
        title: "",
        tiles: &tiles,
        shades: by_fullness(&tiles, None),
    };
    let picture = map(&[panel], None, String::new(), WIDTH);
    assert!(picture.height <= 450 && picture.svg().matches('<').count() < 100);
    assert_reads(&picture, &["web|4000 nodes", "under 70% requested (5000)"]);
    for spot in picture.spots.iter().step_by(97) {
        assert_eq!(
            picture
                .spot_at(spot.area.x + 1, spot.area.y + 1)
                .unwrap()
                .node,
            spot.node
        );
    }
    assert_eq!(picture.spots.len(), 5000);
}

#[test]
fn markup_in_a_name_stays_text() {
    let hostile = "<script>'&\"\u{1}";
    let tile = Tile {
        name: hostile.into(),
        pool: hostile.into(),
        zone: Some(hostile.into()),
        percent_requested: 0,
        fullest: Some(hostile.into()),
        pods: 0,
        is_cordoned: false,
        is_ready: true,
    };
    let tiles = [tile];
    let panel = Panel {
        title: hostile,
        tiles: &tiles,
        shades: by_fullness(&tiles, None),
    };
    let svg = map(&[panel], None, hostile.into(), WIDTH).framed(&[hostile.into()]);
    assert!(svg.contains("&#60;script&#62;&#39;&#38;&#34;\u{fffd}"));
    assert!(!svg.contains("<script") && !svg.contains(['"', '\u{1}']));
}

//! What the recordings cannot show about configs: origins, positions, hints and own plugins.

use crate::support::*;
use schedlab::base::Point;
use schedlab::report::Origin;

fn order(run: &Run, point: Point) -> String {
    let entry = |entry: &schedlab::report::EntryView| {
        format!(
            "{}{}",
            entry.plugin,
            entry
                .weight
                .map(|weight| format!("*{weight}"))
                .unwrap_or_default()
        )
    };
    run.report().profiles[0].order[point as usize]
        .iter()
        .map(entry)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn overridden_plugins_come_first_and_none_is_loaded_twice() {
    let everywhere: Vec<_> = Point::ALL
        .iter()
        .map(|point| format!("{}: true", point.key()))
        .collect();
    let run = open(&[
        &config(
            "profiles: [{plugins: {multiPoint: {disabled: [{name: '*'}], enabled: [{name: All}, {name: One}]}, score: {enabled: [{name: One, weight: 5}, {name: Two, weight: 5}, {name: All, weight: 3}]}}}]",
        ),
        &plugin(
            "All",
            &everywhere.iter().map(String::as_str).collect::<Vec<_>>(),
        ),
        &plugin("One", &["preScore: true", "score: 1"]),
        &plugin("Two", &["preScore: true", "score: 1"]),
    ]);
    for point in Point::ALL {
        let expected = match point {
            Point::Score => "One*5 All*3 Two*5",
            Point::PreScore => "All One",
            _ => "All",
        };
        assert_eq!(order(&run, point), expected, "{point}");
    }
}

#[test]
fn each_entry_knows_its_origin_and_its_line() {
    let text = "apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      enabled: [{name: NodeAffinity}]
      disabled: [{name: ImageLocality}, {name: PodTopologySpread}]
    score:
      enabled:
      - {name: NodeResourcesFit, weight: 4}
      - {name: PodTopologySpread}
      disabled: [{name: InterPodAffinity}]";
    let run = open(&[text]);
    for (plugin, origin, line) in [
        ("TaintToleration", Origin::Default, None),
        ("NodeAffinity", Origin::MultiPoint, Some(6)),
        ("ImageLocality", Origin::Disabled, Some(7)),
        ("NodeResourcesFit", Origin::Overridden, Some(10)),
        ("PodTopologySpread", Origin::Listed, Some(11)),
        ("InterPodAffinity", Origin::Disabled, Some(12)),
    ] {
        let row = run.report().profiles[0]
            .rows
            .iter()
            .find(|row| row.plugin == plugin)
            .unwrap();
        let entry = &row
            .cells
            .iter()
            .find(|cell| cell.point == Point::Score)
            .unwrap()
            .entry;
        assert_eq!(
            (
                entry.origin,
                entry
                    .span
                    .map(|span| text[..span.start as usize].lines().count())
            ),
            (origin, line),
            "{plugin}"
        );
    }
}

#[test]
fn a_refusal_points_at_its_cause_and_hints_at_the_cure() {
    for (fields, underlined, hint) in [
        (
            "profiles: [{plugins: {score: {enabled: [{name: NodeResourceFit}]}}}]",
            "NodeResourceFit",
            "did you mean NodeResourcesFit?",
        ),
        (
            "profiles: [{plugins: {score: {enabled: [{name: NodeResourcesMostAllocated}]}}}]",
            "NodeResourcesMostAllocated",
            "scoringStrategy.type: MostAllocated",
        ),
        (
            "profiles: [{plugins: {filter: {enabled: [{name: ImageLocality}]}}}]",
            "ImageLocality",
            "implements score",
        ),
        (
            "profiles: [{plugins: {multipoint: {}}}]",
            "multipoint",
            "did you mean multiPoint?",
        ),
        (
            "profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAlocated}}}]}]",
            "MostAlocated",
            "did you mean MostAllocated?",
        ),
        (
            "profiles: [{plugins: {bind: {disabled: [{name: '*'}]}}}]",
            "*",
            "enable DefaultBinder",
        ),
        ("parallelism: '8'", "8", "without quotes"),
    ] {
        let run = open(&[&config(fields)]);
        let (error, text) = run.diagnostic("");
        assert!(
            error.is_error() && error.hints.iter().any(|own| own.contains(hint)),
            "{error:?}"
        );
        assert_eq!(text, underlined);
    }
}

#[test]
fn a_wrapped_config_is_found_and_its_errors_point_into_the_wrapper() {
    let inner = "\n    apiVersion: kubescheduler.config.k8s.io/v1\n    kind: KubeSchedulerConfiguration\n    profiles:\n    - plugins: {score: {enabled: [{name: Mystery}]}}";
    for wrapper in [
        "kind: ConfigMap\ndata:\n  config.yaml: |",
        "kind: SchedulerConfiguration\nspec:\n  rawConfig: |",
    ] {
        assert_eq!(
            open(&[&format!("{wrapper}{inner}")])
                .diagnostic("does not exist")
                .1,
            "Mystery"
        );
    }
}

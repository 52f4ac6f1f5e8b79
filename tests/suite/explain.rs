//! The explanations: their figures, the fixes that they offer, and the grid's edits.
#![cfg(not(target_arch = "wasm32"))]

use std::process::Command;

use schedlab::base::{Point, SourceFile};
use schedlab::report::Report;
use schedlab::scenario::ProfileChange;
use schedlab::session::Session;
use schedlab::yaml::apply;

fn path_of(number: &str) -> std::path::PathBuf {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let mut entries = folder.map(Result::unwrap);
    entries
        .find(|it| it.file_name().to_string_lossy().starts_with(number))
        .unwrap()
        .path()
}

fn example(number: &str) -> Vec<SourceFile> {
    vec![SourceFile::new(
        "",
        std::fs::read_to_string(path_of(number)).unwrap(),
    )]
}

fn report(files: Vec<SourceFile>) -> Report {
    Session::open(files).analysis().report.clone().unwrap()
}

#[test]
fn the_command_gives_figures_and_fixes() {
    for (number, pod, said) in [
        ("16", "api", "needs 2 cpu; worker-2 has 1400m free of 4"),
        (
            "16",
            "api",
            "NodeResourcesFit (not called upstream): needs 2 cpu; batch-1 has 1 free of 1",
        ),
        (
            "16",
            "api",
            "Lower the cpu request of container app to 1400m: default/api goes to worker-2",
        ),
        (
            "17",
            "db-2",
            "topology.kubernetes.io/zone=east has default/db-0",
        ),
        ("05", "web-4", "would be 2 − 0 = 2, above maxSkew 1"),
        ("05", "web-4", "Set nodeTaintsPolicy: Honor"),
        ("09", "new", "630m is counted where 535m is requested"),
        ("09", "new", "init in default/agent"),
        ("09", "new", "cpu: 535m requested of 7910m"),
        ("18", "web", "5 of 10 is 50%, where the curve gives 100"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schedlab"));
        let output = command
            .args(["explain", pod])
            .arg(path_of(number))
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(text.contains(said), "{said} is not in:\n{text}");
    }
}

#[test]
fn every_offered_fix_schedules_the_pod() {
    for number in ["01", "05", "10", "16", "17"] {
        let files = example(number);
        let pods = report(files.clone()).trace.pods;
        let pod = pods.iter().position(|pod| pod.is_pending()).unwrap();
        let working = Session::open(files.clone()).fixes(pod).unwrap().working;
        assert!(!working.is_empty(), "{number}");
        for tried in working {
            let after = report(apply(&files, &tried.fix.edits).unwrap());
            assert!(after.trace.pods[pod].node.is_some(), "{}", tried.fix.label);
        }
    }
}

#[test]
fn each_silent_trap_is_named_and_its_fix_clears_it() {
    let config = |profile: &str| {
        let head = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration";
        vec![SourceFile::new(
            "",
            format!("{head}\nprofiles:\n- {profile}\n"),
        )]
    };
    let problems = |files| Session::open(files).analysis().diagnostics.clone();
    for (files, said) in [
        (example("11"), "drops from 2 to 1"),
        (example("06"), "can be outvoted"),
        (example("19"), "removes the filter"),
        (
            config("plugins: {preFilter: {disabled: [{name: NodePorts}]}}"),
            "without its PreFilter",
        ),
        (
            config("plugins: {score: {disabled: [{name: '*'}]}}"),
            "leaves the other points alone",
        ),
        (
            config(
                "{plugins: {multiPoint: {disabled: [{name: VolumeBinding}]}}, pluginConfig: [{name: VolumeBinding, args: {}}]}",
            ),
            "have no effect",
        ),
    ] {
        let found = problems(files.clone())
            .into_iter()
            .find(|it| it.message.contains(said));
        if let Some(fix) = found.expect(said).fix {
            assert_eq!(problems(apply(&files, &fix.edits).unwrap()), [], "{said}");
        }
    }
    assert_eq!(problems(example("01")), [], "weight 1 is written out");
}

#[test]
fn a_switch_in_the_grid_edits_the_config_and_keeps_comments() {
    for number in ["01", "16"] {
        let mut files = example(number);
        let plugin = "NodeResourcesFit".into();
        for (enabled, weight, wanted) in [
            (true, Some(7), Some(7)),
            (false, None, None),
            (true, None, Some(7)),
        ] {
            let change = ProfileChange {
                profile: 0,
                plugin,
                point: Point::Score,
                enabled,
                weight,
            };
            let fix = Session::open(files.clone()).configure(change).unwrap();
            files = apply(&files, &fix.edits).unwrap();
            let scorers = &report(files.clone()).profiles[0].order[Point::Score as usize];
            let entry = scorers.iter().find(|it| it.plugin == plugin);
            assert_eq!(
                entry.and_then(|it| it.weight),
                wanted,
                "{number}: {}",
                fix.label
            );
            assert!(number != "01" || files[0].text.contains("# Favour nodes"));
        }
    }
}

#[test]
fn a_switch_edits_a_config_in_a_block_of_its_wrapper() {
    let config = "# Mine.\napiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n\n\
                  profiles:\n- plugins:\n    score:\n      enabled:\n      # Room first.\n      - name: NodeResourcesFit\n        weight: 3 # was 1\n";
    let wrapped = |wrapper: &str, config: &str| {
        let (head, tail) = wrapper.split_once('@').unwrap();
        let indent = &head[head.trim_end_matches(' ').len()..];
        let lines = config.split_inclusive('\n').map(|line| match line {
            "\n" => line.to_owned(),
            _ => format!("{indent}{line}"),
        });
        format!(
            "{}{}{tail}",
            head.trim_end_matches(' '),
            lines.collect::<String>()
        )
    };
    let switched = |text: String, plugin: &str, enabled, weight| {
        let files = vec![SourceFile::new("", text)];
        let change = ProfileChange {
            profile: 0,
            plugin: plugin.into(),
            point: Point::Score,
            enabled,
            weight,
        };
        let fix = Session::open(files.clone()).configure(change)?;
        Some(apply(&files, &fix.edits)?.remove(0).text)
    };
    for wrapper in [
        "kind: ConfigMap\ndata:\n  first: |\n    a: b\n  config.yaml: |\n    @  last: x\nmetadata: {name: c}\n",
        "kind: ConfigMap\ndata:\n  config.yaml: |- # why\n    ---\n    @",
        "kind: List\nitems:\n- kind: ConfigMap\n  data:\n    config.yaml: |\n      @- {kind: ConfigMap}\n",
        "kind: SchedulerConfiguration\nspec:\n  rawConfig: |\n    @",
        "replicas: 1\nconfig: |\n  @image: mine\n",
    ] {
        for (plugin, enabled, weight) in [
            ("NodeResourcesFit", true, Some(7)),
            ("NodeResourcesFit", false, None),
            ("ImageLocality", true, Some(4)),
            ("ImageLocality", false, None),
        ] {
            let bare = switched(config.to_owned(), plugin, enabled, weight).unwrap();
            assert!(bare != config && bare.contains("# Mine."));
            let edited = switched(wrapped(wrapper, config), plugin, enabled, weight);
            assert_eq!(edited, Some(wrapped(wrapper, &bare)));
        }
    }
    let quoted = format!("kind: ConfigMap\ndata:\n  config.yaml: {config:?}\n");
    assert_eq!(switched(quoted, "ImageLocality", false, None), None);
}

#[test]
fn the_effective_config_means_what_the_written_one_does() {
    for number in ["01", "34", "35"] {
        let before = report(example(number));
        let scenario = format!("{{kind: Scenario, kubernetes: '{}'}}", before.kubernetes);
        let after = report(vec![
            SourceFile::new("", &before.effective_config),
            SourceFile::new("", scenario),
        ]);
        let calls = |report: &Report| {
            let points = report.profiles[0].order.iter();
            points
                .map(|entries| entries.iter().map(|it| (it.plugin, it.weight)).collect())
                .collect::<Vec<Vec<_>>>()
        };
        assert_eq!(calls(&after), calls(&before));
        assert_eq!(after.effective_config, before.effective_config);
        assert_eq!(
            before.effective_config.contains("urlPrefix"),
            number != "01"
        );
    }
}

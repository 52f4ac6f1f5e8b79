//! Mistakes in configs and objects are named rightly, once, and with the right fix first.

use schedlab::base::{Diagnostic, Point, SourceFile};
use schedlab::yaml::apply;

use crate::support::*;

fn plugins(sets: &str) -> String {
    config(&format!("profiles: [{{plugins: {{{sets}}}}}]"))
}

fn args_for(plugin: &str, args: &str) -> String {
    let entry = format!("{{name: {plugin}, args: {{{args}}}}}");
    config(&format!("profiles: [{{pluginConfig: [{entry}]}}]"))
}

fn fixed(run: &Run, diagnostic: &Diagnostic) -> String {
    let edits = &diagnostic.fix.as_ref().unwrap().edits;
    let files = apply(&[SourceFile::new("", &run.text)], edits);
    files.unwrap().remove(0).text
}

fn fix_labels(run: &Run) -> Vec<&str> {
    let fixes = run.diagnostics().iter().filter_map(|it| it.fix.as_ref());
    fixes.map(|fix| fix.label.as_str()).collect()
}

#[test]
fn a_misspelt_name_or_value_is_underlined_and_its_fix_corrects_it() {
    let strategy = |fields| args_for("NodeResourcesFit", &format!("scoringStrategy: {fields}"));
    let cases = [
        (
            plugins("score: {disabled: [{name: ImageLocalty}]}"),
            ["ImageLocalty", "ImageLocality"],
        ),
        (
            plugins("multiPoint: {disabled: [{name: 'nodeports'}]}"),
            ["nodeports", "NodePorts"],
        ),
        (
            args_for("NodeResourceFit", ""),
            ["NodeResourceFit", "NodeResourcesFit"],
        ),
        (
            args_for("InterPodAffinityArgs", ""),
            ["InterPodAffinityArgs", "InterPodAffinity"],
        ),
        (
            strategy("{type: MostAlocated}"),
            ["MostAlocated", "MostAllocated"],
        ),
        (
            strategy("{type: LeastAllocated, resources: [{name: memroy}]}"),
            ["memroy", "memory"],
        ),
        (
            args_for("PodTopologySpread", "defaultingType: list"),
            ["list", "List"],
        ),
        (
            pod("p", "1", "tolerations: [{key: a, effect: NoShedule}]"),
            ["NoShedule", "NoSchedule"],
        ),
    ];
    for (text, [wrong, right]) in cases {
        let run = open(&[&text]);
        let (diagnostic, underlined) = run.diagnostic(wrong);
        assert_eq!(underlined, wrong);
        assert_eq!(fixed(&run, diagnostic), text.replace(wrong, right));
    }
}

#[test]
fn a_plausible_out_of_tree_name_gets_a_stand_in_first_and_a_typo_its_correction() {
    let enabling = |name| {
        let set = format!("multiPoint: {{enabled: [{{name: {name}}}]}}");
        open(&[&plugins(&set)])
    };
    for name in ["SchedulingHint", "GPUResourcesFit", "MyPrioritySort"] {
        let run = enabling(name);
        assert_eq!(fix_labels(&run)[0], format!("Write a stand-in for {name}"));
        assert!(!run.diagnostics()[0].hints.concat().contains("did you mean"));
    }
    let typo = enabling("NodeResourceFit");
    assert_eq!(fix_labels(&typo)[0], "Change to NodeResourcesFit");
    let disabled = open(&[&plugins("score: {disabled: [{name: GPUResourcesFit}]}")]);
    assert_eq!(disabled.diagnostic("has no effect").0.fix, None);
}

#[test]
fn a_typo_inside_a_plugin_is_its_only_problem() {
    for set in ["filter", "multiPoint"] {
        let enabled = plugins(&format!("{set}: {{enabled: [{{name: Mine}}]}}"));
        for line in ["fliter: true", "filter: pood.name == ''", "filter: 1 +"] {
            let run = open(&[&enabled, &plugin("Mine", &[line])]);
            assert_eq!(run.diagnostics().len(), 1, "{:#?}", run.diagnostics());
        }
    }
}

#[test]
fn side_b_gets_the_warnings_and_fixes_that_side_a_gets() {
    let sets = "score: {enabled: [{name: TaintToleration}], disabled: [{name: ImageLocalty}]}";
    let side_b = format!("{{kind: Comparison, config: {}}}", plugins(sets));
    let alone = open(&[&plugins(sets)]);
    assert_eq!(alone.diagnostics().len(), 2);
    for side_a in [String::new(), plugins(sets)] {
        let run = open(&[&side_b, &side_a]);
        for warning in alone.diagnostics() {
            let (of_b, _) = run.diagnostic(&format!("on side B: {}", warning.message));
            assert!((of_b.span.unwrap().end as usize) < side_b.len());
        }
        let (typo, _) = run.diagnostic("on side B: there is no plugin");
        assert_eq!(fixed(&run, typo), run.text.replacen("lty", "lity", 1));
    }
}

#[test]
fn calls_say_why_the_profile_leaves_a_plugin_out() {
    let profiles = config(
        "profiles: [\
         {schedulerName: default-scheduler, plugins: {score: {disabled: [{name: ImageLocality}]}}},\
         {schedulerName: other, plugins: {score: {enabled: [{name: Mine}]}}}]",
    );
    let mine = plugin("Mine", &["filter: true", "score: 1"]);
    let run = open(&[&profiles, &mine, &nodes("a b"), &pod("p", "1", "")]);
    for (point, plugin, why) in [
        (Point::Score, "ImageLocality", "disables it at Score"),
        (Point::Score, "Mine", "only in other, and this pod's"),
        (Point::Filter, "Mine", "no profile enables it at Filter"),
    ] {
        let call = run.call("p", point, plugin);
        assert!(
            call.count == 0 && call.missed[0].why.contains(why),
            "{call:?}"
        );
    }
}

#[test]
fn a_refusal_names_a_release_that_accepts_the_config() {
    let beta = |config: String| config.replace("/v1,", "/v1beta3,");
    let filter = |name| plugins(&format!("filter: {{enabled: [{{name: {name}}}]}}"));
    let gates = plugins("preEnqueue: {enabled: [{name: SchedulingGates}]}");
    for (release, text, hint) in [
        ("1.34", beta(config("")), "1.25.3 accepts this config;"),
        ("1.34", beta(filter("Mine")), "config, given Mine;"),
        ("1.34", filter("EBSLimits"), "1.30.3 accepts"),
        ("1.25", gates, "1.29.4 accepts"),
        ("1.34", filter("Mine"), ""),
        ("1.34", config("parallelism: 0"), ""),
    ] {
        let run = open(&[&scenario(&format!("kubernetes: '{release}'")), &text]);
        let refusal = &run.diagnostics()[0];
        let said = refusal.hints.concat();
        assert!(refusal.is_error() && said.contains(hint), "{refusal:?}");
        assert_eq!(said.contains("accepts"), !hint.is_empty(), "{refusal:?}");
    }
}

#[test]
fn a_warning_appears_once_with_its_count_and_its_objects() {
    for (spec, words) in [
        ("nodeSelecter: {}", "unknown field"),
        ("nodeName: gone", "is not in the scenario"),
        (
            "resourceClaims: [{name: gpu, resourceClaimTemplateName: gone}]",
            "waits for ResourceClaimTemplate",
        ),
    ] {
        let pods: Vec<_> = (0..85).map(|n| pod(&format!("p{n}"), "1", spec)).collect();
        let run = open(&[&nodes("a"), &pods.join("\n---\n")]);
        let (warning, _) = run.diagnostic(words);
        assert_eq!(run.diagnostics().len(), 1, "{:#?}", run.diagnostics());
        assert!(warning.message.ends_with("(85 in all)"), "{warning:?}");
        let named = warning.hints.last().unwrap();
        assert!(named.contains("default/p0,") && named.ends_with("default/p19 and 65 more"));
        if warning.fix.is_some() {
            assert_eq!(fixed(&run, warning), run.text.replace("cter", "ctor"));
        }
    }
}

#[test]
fn a_pod_keeps_a_name_that_equals_its_generate_name() {
    let named = "{kind: Pod, metadata: {name: web, generateName: web}}";
    let unnamed = "{kind: Pod, metadata: {generateName: web}}";
    let later = format!(
        "events: [{{at: 1s, create: {}}}]",
        named.replace("web", "db")
    );
    let run = open(&[named, unnamed, &scenario(&later)]);
    let names = run.report().trace.pods.iter().map(|pod| pod.name.as_str());
    assert!(names.eq(["default/web", "default/webg0001", "default/db"]));
}

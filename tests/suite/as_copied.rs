//! YAML that was marked up in being copied, pieces of objects, and configs inside other things.

use schedlab::base::SourceFile;
use schedlab::share::redact::redact;

use crate::support::*;

const CLEAN: &str = "kind: Node\nmetadata:\n  name: a\n  labels:\n    disk: ssd\nstatus:\n  \
    allocatable: {cpu: 4, pods: 9}\n---\nkind: Pod\nmetadata:\n  name: web\nspec:\n  nodeSelector:\n    \
    disk: ssd\n  containers:\n  - name: app\n    image: app\n";

const CONFIG: &str = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n\
    profiles: [{schedulerName: mine}]\n";

fn each_line(text: &str, before: &str) -> String {
    text.lines().flat_map(|it| [before, it, "\n"]).collect()
}

#[test]
fn copied_yaml_gives_the_clean_result() {
    let edited = each_line(CLEAN, " ").replace(
        "     disk: ssd\n   cont",
        "-    disk: hdd\n+    disk: ssd\n   cont",
    );
    for text in [
        each_line(CLEAN, "    "),
        each_line(CLEAN, "\t"),
        each_line(CLEAN, "+"),
        each_line(CLEAN, "> "),
        each_line(CLEAN, "\x1b[1;32m+\x1b[m"),
        format!(
            "diff --git a/x b/x\n--- /dev/null\n+++ b/x\n@@ -0,0 +1,17 @@\n{}",
            each_line(CLEAN, "+")
        ),
        edited,
        CLEAN.replace(' ', "\u{a0}"),
        CLEAN.replacen("ssd\n", "ssd\u{a0}\n", 1),
        format!(
            "1. Apply this:\n\n{}\n2. Wait.\n",
            each_line(&format!("```yaml\n{CLEAN}```"), "   ")
        ),
    ] {
        assert_eq!(paste(&[&text]).node("web"), "a", "{text}");
    }
}

#[test]
fn a_no_break_space_in_a_string_stays() {
    for value in ["Owner:\u{a0}payments", "|\n      \u{a0}a\n      b"] {
        let noted = format!(
            "---\nkind: Namespace\nmetadata:\n  name: n1\n  annotations:\n    a: {value}\n"
        );
        assert_eq!(paste(&[&format!("{CLEAN}{noted}")]).node("web"), "a");
    }
}

#[test]
fn text_that_has_no_one_meaning_gets_its_cause() {
    for (text, cause, place) in [
        (
            CLEAN.replace(
                "    image: app\n",
                "<<<<<<< HEAD\n    image: a\n=======\n    image: b\n>>>>>>> x\n",
            ),
            "merge conflict",
            "<<<<<<< HEAD",
        ),
        (
            "@@ -3,2 +3,2 @@\n spec:\n-  replicas: 1\n+  replicas: 2\n".to_owned(),
            "only a part",
            "@@ -3,2 +3,2 @@",
        ),
        (
            CLEAN.replace("name: web", "name: {{ .Release.Name }}"),
            "Helm template",
            "  name: {{ .Release.Name }}",
        ),
        (
            format!("{{{{- if .Values.on }}}}\n{CLEAN}{{{{- end }}}}"),
            "Helm template",
            "{{- if .Values.on }}",
        ),
        (
            "replicaCount: 2\nimage:\n  tag: v1\n".to_owned(),
            "Helm chart's values",
            "replicaCount",
        ),
        (
            "NAME   READY   UP-TO-DATE\nweb    1/1     1\n".to_owned(),
            "this table",
            "NAME   READY   UP-TO-DATE",
        ),
        (
            "Name: web\nNamespace: shop\nSelector: app=web\n".to_owned(),
            "only nodes and pods",
            "Name: web",
        ),
    ] {
        assert_eq!(paste(&[&text]).diagnostic(cause).1, place);
    }
}

fn wrapped(fragment: &str) -> String {
    let run = paste(&[fragment]);
    let fix = run.diagnostic("a piece of").0.fix.as_ref().unwrap();
    schedlab::yaml::apply(&[SourceFile::new("a", &run.text)], &fix.edits)
        .unwrap()
        .remove(0)
        .text
}

#[test]
fn a_fragment_is_wrapped_with_one_fix() {
    let affinity = "nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}}";
    for (fragment, reason) in [
        (
            "# mine\nnodeSelector: {team: blue}\n",
            "node affinity/selector",
        ),
        (
            &format!("affinity:\n  {affinity}\n"),
            "node affinity/selector",
        ),
        (affinity, "node affinity/selector"),
        (
            "Ours has\n```\n  resources:\n    requests: {cpu: 99}\n```\n",
            "Insufficient cpu",
        ),
        (
            "spec:\n  containers:\n  - resources: {requests: {cpu: 99}}\n",
            "Insufficient cpu",
        ),
    ] {
        let run = open(&[&nodes("a"), &wrapped(fragment)]);
        let message = run.report().trace.pods[0].attempts[0].message.as_ref();
        assert!(message.unwrap().contains(reason), "{fragment}");
    }
    assert!(wrapped("# mine\ntolerations: []\n").starts_with("# mine\n"));
    let config = wrapped("profiles:\n- schedulerName: mine\n");
    assert_eq!(open(&[&config]).report().profiles[0].scheduler_name, "mine");
    let run = open(&[
        &wrapped("spec:\n  unschedulable: true\n"),
        &pod("web", "1", ""),
    ]);
    assert!(run.message("web").contains("unschedulable"));
    run.diagnostic("allocatable of node");
}

#[test]
fn a_config_is_found_at_any_depth_and_only_it_is_shared() {
    let in_values = format!("scheduler:\n  config: |\n{}", each_line(CONFIG, "    "));
    for wrapper in [
        format!(
            "cluster:\n  token: hunter2\n  scheduler:\n    config:\n{}",
            each_line(CONFIG, "      ")
        ),
        format!("password: hunter2\n{in_values}"),
        format!(
            "kind: HelmChart\nspec:\n  values: |\n    password: hunter2\n{}",
            each_line(&in_values, "    ")
        ),
        format!(
            "apiVersion: helm.cattle.io/v1\nkind: HelmChart\nspec:\n  set: {{a: hunter2}}\n  valuesContent: |\n{}",
            each_line(&in_values, "    ")
        ),
    ] {
        let shared = redact(&[SourceFile::new("a", &wrapper)])
            .unwrap()
            .files
            .remove(0)
            .text;
        assert!(!shared.contains("hunter2"));
        for text in [wrapper, shared] {
            assert_eq!(
                open(&[&text]).report().profiles[0].scheduler_name,
                "mine",
                "{text}"
            );
        }
    }
}

#[test]
fn openshifts_profiles_become_their_configs() {
    let scheduler =
        |spec| format!("{{apiVersion: config.openshift.io/v1, kind: Scheduler, spec: {{{spec}}}}}");
    let world = [
        nodes("a b"),
        pod("resident", "2", "nodeName: b"),
        pod("web", "1", ""),
    ]
    .join("\n---\n");
    assert_eq!(
        open(&[&scheduler("profile: HighNodeUtilization"), &world]).node("web"),
        "b"
    );
    assert_eq!(
        open(&[&scheduler("profile: LowNodeUtilization"), &world]).node("web"),
        "a"
    );
    assert!(
        open(&[&scheduler("profile: NoScoring"), &world])
            .inspect("web", 0)
            .detail
            .scorers
            .is_empty()
    );
    assert_eq!(
        open(&[&scheduler("profile: High")])
            .diagnostic("OpenShift's profiles")
            .1,
        "High"
    );
    open(&[&scheduler("defaultNodeSelector: a=b")]).diagnostic("is not simulated");
}

//! What people paste opens, and what is past a limit is refused.
#![cfg(not(target_arch = "wasm32"))]

use crate::support::*;
use schedlab::base::{Edit, SourceFile};
use schedlab::load::{Options, load, panes};
use schedlab::report::json;

const NODE: &str = "kind: Node\nmetadata:\n  name: a\n  labels: {kubernetes.io/hostname: a}\nstatus:\n  capacity: {cpu: 1, pods: 9}\n";
const POD: &str = "kind: Pod\nmetadata:\n  name: web\n";
const NODE_LIST: &str = r#"{
  "kind": "NodeList",
  "items": [{"metadata": {"name": "a"}, "status": {"capacity": {"pods": "9"}}}]
}"#;
const POD_LIST: &str = r#"{"kind": "PodList", "items": [{"metadata": {"name": "web"}}]}"#;
const LOGS: &str = "==== START logs for container app of pod default/web ====\nkind: hunter2\n---\n{\"a\nno newline==== END logs for container app of pod default/web ====";
const PACKING: &str = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nprofiles:\n- pluginConfig:\n  - name: NodeResourcesFit\n    args: {scoringStrategy: {type: MostAllocated}}\n";

fn files(text: &str) -> [SourceFile; 1] {
    [SourceFile::new("test.yaml", text)]
}

fn expanded(text: &str) -> serde_json::Value {
    let (scenario, problems) = load(&files(text), Options::default());
    json::config(&scenario.unwrap_or_else(|| panic!("{text}\n{problems:#?}")))
}

/// The text after the fix of the diagnostic that says `words`.
fn fixed(run: &Run, words: &str) -> String {
    let mut text = run.text.clone();
    for edit in run
        .diagnostic(words)
        .0
        .fix
        .as_ref()
        .unwrap()
        .edits
        .iter()
        .rev()
    {
        match edit {
            Edit::Replace { span, text: new } => {
                text.replace_range(span.start as usize..span.end as usize, new)
            }
            Edit::AddDocuments { text: added } => text += &panes::continuation(&text, added),
        }
    }
    text
}

#[test]
fn pasted_clutter_is_read_past() {
    for text in [
        format!("```yaml\n{NODE}---\n{POD}```\n"),
        format!("My node:\r\n```\r\n{NODE}```\r\nAnd the pod, é:\n~~~\n{POD}~~~\nWhy?"),
        format!(
            "\u{feff}$ kubectl get node a -o yaml\n{NODE}me@box:~/x$ kubectl get pod web -o yaml\n{POD}me@box:~/x$ "
        ),
        format!(
            "PS C:\\> kubectl get pods\nNAME  READY\nweb   0/1\n[me@box ~]$ cat all.yaml\n{NODE}---\n{POD}"
        ),
        format!("cat <<EOF | kubectl apply -f -\n{NODE}---\n{POD}EOF\n"),
        format!("$ kubectl get --raw /api/v1/nodes\n{NODE_LIST}\n$ cat pod.yaml\n{POD}"),
        format!("{NODE_LIST}\n{{\"kind\": \"EventList\", \"items\": []}}\n{POD_LIST}\n{LOGS}\n"),
    ] {
        let run = open(&[&text]);
        assert_eq!(run.node("web"), "a", "{text}");
        run.diagnostic("of Markdown, shell prompts or logs");
        let in_panes = load(&panes::split(&files(&text)), Options::default());
        assert_eq!(
            in_panes.0.map(|scenario| scenario.objects.len()),
            Some(2),
            "{text}"
        );
    }
}

#[test]
fn a_cluster_info_dump_opens_beside_yaml() {
    let dump = format!("{NODE_LIST}\n{POD_LIST}\n{LOGS}\n");
    let run = open(&[PACKING, &dump, &POD.replace("web", "more")]);
    assert_eq!([run.node("web"), run.node("more")], ["a", "a"]);
}

#[test]
fn a_slip_that_is_hard_to_see_is_named() {
    for (text, words) in [
        (POD.replacen(' ', "\u{a0}", 1), "no-break space"),
        (format!("// mine\n{NODE_LIST}"), "// comments"),
        (POD.replace("  name", "\tname"), "not tabs"),
        (POD.replace("Pod", "Ｐｏｄ"), "ASCII letters"),
        ("# nothing\n".to_owned(), "no objects"),
    ] {
        let said = format!("{:?}", open(&[&text]).diagnostics());
        assert!(said.contains(words), "{text}: {said}");
    }
}

#[test]
fn an_error_inside_a_fence_keeps_its_place() {
    let run = open(&[&format!(
        "Héllo\n```\n{}```",
        NODE.replace("cpu: 1", "cpu: lots")
    )]);
    assert_eq!(run.diagnostic("is not a quantity").1, "lots");
}

#[test]
fn a_config_opens_as_a_running_scheduler_prints_it() {
    let tabbed: String = PACKING.lines().map(|line| format!("\t{line}\n")).collect();
    let head = "I0102 03:04:05.678901       1 configfile.go:94] \"Using component config\" config=";
    let next = "I0102 03:04:05.678902       1 server.go:175] \"Starting Kubernetes Scheduler\"";
    for text in [
        format!("{next}\n{head}<\n{tabbed} >\n{next}\n"),
        format!("{head}<\n{} >\n", tabbed.replace('\t', "    ")),
        format!("{head}{PACKING:?}\n{next}\n"),
        format!("{{\"ts\":1,\"msg\":\"Using component config\",\"v\":0,\"config\":{PACKING:?}}}\n{{\"ts\":2,\"msg\":\"Starting\"}}\n"),
        r#"{"componentconfig":{"apiVersion":"kubescheduler.config.k8s.io/v1","ClientConnection":{"QPS":50},"Extenders":null,"Profiles":[
           {"PluginConfig":[{"Name":"NodeResourcesFit","Args":{"ScoringStrategy":{"Type":"MostAllocated","RequestedToCapacityRatio":null}}}]}]}}"#.to_owned(),
    ] {
        assert_eq!(expanded(&text), expanded(PACKING), "{text}");
    }
}

fn old_config(version: &str, profile: &str) -> Run {
    let text = format!(
        "---\napiVersion: kubescheduler.config.k8s.io/{version}\nkind: KubeSchedulerConfiguration\nprofiles: [{profile}]"
    );
    open(&[NODE, &text, POD])
}

#[test]
fn an_old_config_is_upgraded_to_what_it_meant() {
    let packing = "{plugins: {score: {disabled: [{name: NodeResourcesLeastAllocated}], enabled: [{name: NodeResourcesMostAllocated, weight: 5}]}}}";
    let now = "{plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 5}]}}, pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]}";
    let versioned_args = "{pluginConfig: [{name: InterPodAffinity, args: {apiVersion: kubescheduler.config.k8s.io/v1beta3}}]}";
    let disabling = |plugin| format!("{{plugins: {{score: {{disabled: [{{name: {plugin}}}]}}}}}}");
    let filtering = |plugins| format!("{{plugins: {{filter: {{enabled: [{plugins}]}}}}}}");
    for (version, old, new) in [
        ("v1beta1", packing, now),
        (
            "v1beta1",
            &disabling("NodeResourcesLeastAllocated"),
            &disabling("NodeResourcesFit"),
        ),
        ("v1beta3", &disabling("NodeResourcesLeastAllocated"), "{}"),
        ("v1beta3", versioned_args, "{}"),
        (
            "v1",
            &filtering("{name: EBSLimits}, {name: GCEPDLimits}"),
            &filtering("{name: NodeVolumeLimits}"),
        ),
    ] {
        let upgraded = fixed(&old_config(version, old), "version");
        assert_eq!(
            expanded(&upgraded),
            expanded(&old_config("v1", new).text),
            "{old}"
        );
        assert_eq!(open(&[&upgraded]).report().node_count, 1);
    }
}

#[test]
fn removed_plugins_are_named_even_if_another_is_refused_first() {
    let run = old_config(
        "v1",
        "{plugins: {filter: {enabled: [{name: Mine}]}, multiPoint: {enabled: [{name: EBSLimits}, {name: GCEPDLimits}]}}}",
    );
    assert!(
        run.diagnostic("1.34.3 no longer has EBSLimits and GCEPDLimits")
            .0
            .fix
            .is_some()
    );
    assert_eq!(
        run.diagnostic("\"Mine\" does not exist")
            .0
            .fix
            .as_ref()
            .unwrap()
            .label,
        "Write a stand-in for Mine"
    );
}

#[test]
fn no_upgrade_is_offered_where_the_author_must_choose() {
    for (plugin, hint) in [
        ("NodeLabel", "use NodeAffinity"),
        ("NodeResourcesMostAllocated", "one scoringStrategy"),
    ] {
        let run = old_config(
            "v1beta1",
            &format!("{{plugins: {{score: {{enabled: [{{name: {plugin}}}]}}}}}}"),
        );
        let (refusal, _) = run.diagnostic("is registered for version");
        assert!(
            refusal.fix.is_none() && refusal.hints.concat().contains(hint),
            "{refusal:?}"
        );
    }
}

#[test]
fn an_immediate_claim_stays_unbound_until_its_fix_is_applied() {
    let claim = "{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}";
    let user = pod(
        "web-0",
        "1",
        "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]",
    );
    let set = "{kind: StatefulSet, metadata: {name: web}, spec: {replicas: 2, template: {spec: {containers: [{}]}}, volumeClaimTemplates: [{metadata: {name: data}}]}}";
    for documents in [[NODE, claim, &user], [NODE, set, ""]] {
        let run = open(&documents);
        assert!(
            run.message("web-0")
                .contains("unbound immediate PersistentVolumeClaims")
        );
        let bound = open(&[&fixed(&run, "nothing binds default/data")]);
        assert_eq!((bound.node("web-0"), bound.diagnostics()), ("a", &[][..]));
    }
}

fn template(name: &str, count: i64) -> String {
    format!(
        "{{apiVersion: schedlab/v1, kind: NodeTemplate, metadata: {{name: {name}}}, count: {count}, zones: [east, west], status: {{capacity: {{cpu: 1, pods: 9}}}}}}"
    )
}

#[test]
fn a_node_template_stands_for_many_nodes_across_zones() {
    let picky = |name, node| {
        pod(
            name,
            "1",
            &format!(
                "nodeSelector: {{topology.kubernetes.io/zone: west, kubernetes.io/hostname: {node}}}"
            ),
        )
    };
    let later = scenario(&format!(
        "events: [{{at: 5s, create: {}}}]",
        template("more", 2)
    ));
    let run = open(&[
        &template("n", 500),
        &later,
        &picky("odd", "n-499"),
        &picky("even", "n-498"),
        &picky("late", "more-1"),
    ]);
    assert_eq!((run.report().node_count, run.diagnostics()), (502, &[][..]));
    assert_eq!(
        [run.node("odd"), run.node("even"), run.node("late")],
        ["n-499", "", "more-1"]
    );
}

#[test]
fn input_past_a_limit_is_refused_at_its_place() {
    let deployment = |name, replicas| {
        format!("{{kind: Deployment, metadata: {{name: {name}}}, spec: {{replicas: {replicas}}}}}")
    };
    let aliases = format!("a: &a [{}]\nb: [{}]", "0,".repeat(2000), "*a,".repeat(2000));
    for (text, words) in [
        (template("n", 50_001), "50000 nodes"),
        (template("n", -1), "50000 nodes"),
        (deployment("a", 2_000_000_000), "at most 300000 pods"),
        (
            deployment("a", 200_000) + "\n---\n" + &deployment("b", 200_000),
            "more than the 300000 pods",
        ),
        (deployment("a", 300_000), "over 768 MiB of memory"),
        (
            format!(
                "{{kind: NodeTemplate, metadata: {{name: w, labels: {{{}}}}}, count: 50000}}",
                String::from_iter((0..2000).map(|key| format!("k{key}: v, ")))
            ),
            "so large that there is room for",
        ),
        (
            format!(
                r#"{{"kind": "Scenario", "events": [{}{{}}]}}"#,
                "{},".repeat(100_000)
            ),
            "at most 100000 events",
        ),
        ("[".repeat(200) + &"]".repeat(200), "recursion limit"),
        (aliases, "aliases expand"),
    ] {
        let run = open(&[&text]);
        let (error, _) = run.diagnostic(words);
        assert!(error.is_error() && error.span.is_some(), "{error:?}");
    }
}

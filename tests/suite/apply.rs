//! Applying manifests to a dump. `clusters.rs` holds the merge itself against a real kubectl.

use schedlab::base::SourceFile;
use schedlab::load::apply::as_document;
use schedlab::share::redact::redact;
use serde_json::{Value, json};

use crate::support::*;

fn manifest() -> Value {
    let container =
        json!({"name": "app", "image": "web:1", "env": [{"name": "KEY", "value": "LEAK"}]});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
        "spec": {
            "selector": {"matchLabels": {"app": "web"}},
            "template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container], "nodeSelector": {"pool": "old"}}},
        },
    })
}

/// Two nodes, and the manifest's Deployment with one pod, as kubectl prints them.
fn dump(has_last_applied: bool) -> String {
    let stored = |mut object: Value, name: &str, owner: Option<(&str, &str)>| {
        let metadata = &mut object["metadata"];
        (metadata["name"], metadata["uid"]) = (name.into(), name.into());
        metadata["creationTimestamp"] = "2026-01-01T00:00:00Z".into();
        let reference = |(kind, name)| json!({"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": true});
        metadata["ownerReferences"] = owner.into_iter().map(reference).collect();
        object
    };
    let mut deployment = stored(manifest(), "web", None);
    deployment["spec"]["template"]["spec"]["containers"][0]["terminationMessagePolicy"] =
        "File".into();
    let mut set = stored(deployment.clone(), "web-old", Some(("Deployment", "web")));
    set["kind"] = "ReplicaSet".into();
    let mut pod = stored(
        deployment["spec"]["template"].clone(),
        "web-old-x",
        Some(("ReplicaSet", "web-old")),
    );
    (pod["kind"], pod["spec"]["nodeName"]) = ("Pod".into(), "a".into());
    if has_last_applied {
        deployment["metadata"]["annotations"] =
            json!({"kubectl.kubernetes.io/last-applied-configuration": manifest().to_string()});
    }
    let nodes = [node_with("a", "pool: old", ""), nodes("b")];
    format!(
        "{}\n---\n{deployment}\n---\n{set}\n---\n{pod}",
        nodes.join("\n---\n")
    )
}

fn changed(change: impl FnOnce(&mut Value)) -> String {
    let mut manifest = manifest();
    change(&mut manifest["spec"]["template"]["spec"]);
    as_document(&SourceFile::new("web.json", manifest.to_string())).text
}

fn new_pods(run: &Run) -> Vec<&str> {
    let pods = run.report().trace.pods.iter();
    pods.map(|pod| pod.node.unwrap_or_default().as_str())
        .collect()
}

#[test]
fn a_rollout_follows_any_change_to_the_template_and_a_link_gives_the_same() {
    type Change = fn(&mut Value);
    let rows: [(Change, &[&str]); 5] = [
        (|_| {}, &[]),
        (
            |spec| spec["containers"][0]["image"] = "web:2".into(),
            &["a"],
        ),
        (
            |spec| spec["containers"][0]["env"][0]["value"] = "LEAK2".into(),
            &["a"],
        ),
        (
            |spec| _ = spec["containers"][0].as_object_mut().unwrap().remove("env"),
            &["a"],
        ),
        (
            |spec| _ = spec.as_object_mut().unwrap().remove("nodeSelector"),
            &["b"],
        ),
    ];
    for (index, (change, nodes)) in rows.into_iter().enumerate() {
        let run = open(&[&dump(true), &changed(change)]);
        assert_eq!(
            (new_pods(&run), run.diagnostics()),
            (nodes.to_vec(), &[][..]),
            "row {index}"
        );
        let shared = &redact(&[SourceFile::new("", &run.text)]).unwrap().files[0].text;
        assert!(!shared.contains("LEAK"), "{shared}");
        assert_eq!(
            open(&[shared]).report().verdict,
            run.report().verdict,
            "row {index}"
        );
    }
}

#[test]
fn with_no_record_of_the_last_apply_nothing_is_removed_and_that_is_said() {
    let run = open(&[
        &dump(false),
        &changed(|spec| _ = spec.as_object_mut().unwrap().remove("nodeSelector")),
    ]);
    assert!(new_pods(&run).is_empty());
    run.diagnostic("keeps the nodeSelector that its manifest lacks");
    let removed = open(&[
        &dump(false),
        &changed(|spec| spec["nodeSelector"] = Value::Null),
    ]);
    assert_eq!(new_pods(&removed), ["b"]);
}

#[test]
fn a_manifest_that_the_api_server_refuses_is_an_error_at_its_place() {
    let over = changed(|spec| {
        spec["containers"][0]["resources"] = json!({"requests": {"cpu": 2}, "limits": {"cpu": 1}})
    });
    let run = open(&[&dump(true), &over]);
    let (error, place) = run.diagnostic("must be less than or equal to cpu limit of 1");
    assert!(error.is_error() && place == "requests");
    let relabelled = changed(|_| {}).replace(r#""app":"web""#, r#""app":"shop""#);
    assert!(
        open(&[&dump(true), &relabelled])
            .diagnostic("field is immutable")
            .0
            .is_error()
    );
}

#[test]
fn a_deployment_that_is_written_over_a_dumps_rolls_out() {
    let mut copy = manifest();
    copy["spec"]["template"]["spec"]["containers"][0]["resources"] =
        json!({"requests": {"cpu": 64}});
    let edits = format!("kind: Dump\nfile: cluster.yaml\n---\n{copy}");
    let files = vec![
        SourceFile::new("cluster.yaml", dump(false)),
        SourceFile::new("edits.yaml", edits),
    ];
    let session = schedlab::session::Session::open(files);
    let verdict = &session.analysis().report.as_ref().unwrap().verdict;
    assert!(
        verdict.starts_with("Deployment default/web is stuck in its rollout"),
        "{verdict}"
    );
}

#[test]
fn lists_comments_and_other_kinds_are_all_wrapped() {
    let pods = [pod("one", "1", ""), pod("two", "1", "")]
        .map(|it| it.replace("name: app", "name: app, image: app"));
    let text = format!(
        "# why\n---\n{}\n---\nkind: Secret\n--- # a list\nkind: List\nitems:\n- {}\n---\n# the end\n",
        pods[0], pods[1]
    );
    let wrapped = as_document(&SourceFile::new("", text)).text;
    assert!(wrapped.contains("# why"));
    let run = open(&[&nodes("a"), &wrapped]);
    assert_eq!(new_pods(&run), ["a", "a"]);
    run.diagnostic("1 Secret");
}

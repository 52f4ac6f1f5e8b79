//! Why claims get no devices, and the fixes for that.

use schedlab::analysis::{AnswerBody, Devices, Group, Question};

use crate::support::*;

const CLASS: &str = "{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, \
    spec: {selectors: [{cel: {expression: 'device.driver == \"gpu.io\"'}}]}}";

/// Four cards on node a: two models, on each of two buses.
fn cards() -> String {
    let card = |index: usize| {
        let (model, bus) = (["A100", "T4"][index % 2], index / 2);
        format!(
            "{{name: gpu-{index}, attributes: {{model: {{string: {model}}}, bus: {{int: {bus}}}}}}}"
        )
    };
    format!(
        "{{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {{name: a}}, spec: {{driver: \
         gpu.io, nodeName: a, pool: {{name: a, resourceSliceCount: 1}}, devices: [{}]}}}}",
        Vec::from_iter((0..4).map(card)).join(", ")
    )
}

fn model(name: &str) -> String {
    format!(
        "selectors: [{{cel: {{expression: 'device.attributes[\"gpu.io\"].model == \"{name}\"'}}}}]"
    )
}

fn request(name: &str, fields: &str) -> String {
    format!("{{name: {name}, exactly: {{deviceClassName: gpu, {fields}}}}}")
}

fn claimant(name: &str, requests: &[String], constraints: &str) -> String {
    let template = format!(
        "{{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {{name: {name}}}, \
         spec: {{spec: {{devices: {{requests: [{}], constraints: [{constraints}]}}}}}}}}",
        requests.join(", ")
    );
    let claims = format!("resourceClaims: [{{name: c, resourceClaimTemplateName: {name}}}]");
    [template, pod(name, "1", &claims)].join("\n---\n")
}

fn triage(claimants: &[&str]) -> (Group, Devices) {
    let run = open(&[&[&*nodes("b a"), CLASS, &cards()], claimants].concat());
    match [Question::Triage, Question::Devices].map(|it| run.ask(it).body) {
        [AnswerBody::Triage(mut triage), AnswerBody::Devices(devices)] => {
            (triage.groups.remove(0), devices)
        }
        other => panic!("{other:?}"),
    }
}

fn labels(group: &Group) -> String {
    Vec::from_iter(group.fixes.iter().map(|it| it.fix.label.as_str())).join("; ")
}

#[test]
fn a_selector_that_fails_shows_the_values_that_it_read() {
    let (group, _) = triage(&[&claimant("web", &[request("r", &model("a100"))], "")]);
    assert!(
        group
            .cause
            .contains(r#"(it read model = "A100" ×2 and model = "T4" ×2)"#),
        "{}",
        group.cause
    );
    assert!(
        labels(&group).starts_with(r#"Select "A100" in place of "a100""#),
        "{}",
        labels(&group)
    );
}

#[test]
fn the_funnel_names_who_holds_the_rest() {
    let first = claimant("first", &[request("r", &model("A100"))], "");
    let second = claimant(
        "second",
        &[request("r", &format!("count: 2, {}", model("A100")))],
        "",
    );
    let (group, devices) = triage(&[&first, &second]);
    assert!(
        group
            .cause
            .ends_with("request r needs 2 devices, and only 1 is free (held by default/first)"),
        "{}",
        group.cause
    );
    assert!(
        labels(&group).starts_with("Ask for 1 device in request r"),
        "{}",
        labels(&group)
    );
    let steps = &devices.waiting[0].shortfall.requests[0].pools[0].steps;
    assert_eq!(Vec::from_iter(steps.iter().map(|it| it.left)), [4, 4, 2, 1]);
    let holders = devices.pools[0]
        .devices
        .iter()
        .map(|it| it.holders.concat());
    assert_eq!(Vec::from_iter(holders), ["default/first", "", "", ""]);
}

#[test]
fn the_constraint_that_cannot_be_met_is_named_among_those_that_can() {
    let constraints = "{matchAttribute: gpu.io/model}, {matchAttribute: gpu.io/bus}";
    let pair = [request("r", &format!("count: 2, {}", model("A100")))];
    let (group, _) = triage(&[&claimant("web", &pair, constraints)]);
    let cause =
        "matchAttribute gpu.io/bus cannot be met: r needs 2, and its free devices have 0 and 1";
    assert!(group.cause.ends_with(cause), "{}", group.cause);
    assert!(
        labels(&group).contains("Drop the constraint on gpu.io/bus")
            && !labels(&group).contains("on gpu.io/model")
    );

    let (group, _) = triage(&[&claimant("web", &[request("r", "count: 2")], constraints)]);
    assert!(
        group.cause.ends_with("can be met, but not all at once"),
        "{}",
        group.cause
    );
}

#[test]
fn requests_that_fit_only_one_at_a_time_are_told_apart_from_a_shortage() {
    let (group, _) = triage(&[&claimant(
        "web",
        &[request("r", "count: 3"), request("s", "count: 2")],
        "",
    )]);
    assert!(
        group.cause.ends_with("they need the same devices"),
        "{}",
        group.cause
    );
}

#[test]
fn a_misspelt_class_is_corrected() {
    let (group, _) = triage(&[&claimant(
        "web",
        &[request("r", "").replace(": gpu", ": gpus")],
        "",
    )]);
    assert!(
        labels(&group).starts_with("Use class gpu in place of gpus"),
        "{}",
        labels(&group)
    );
}

#[test]
fn an_extended_resource_that_devices_serve_has_a_funnel() {
    let class = CLASS.replace("spec: {", "spec: {extendedResourceName: gpu.io/card, ");
    let wanting = |name: &str| {
        format!(
            "{{kind: Pod, metadata: {{name: {name}}}, spec: {{containers: \
             [{{name: c, resources: {{limits: {{gpu.io/card: 3}}}}}}]}}}}"
        )
    };
    let header = scenario("kubernetes: '1.36'");
    let run = open(&[
        &header,
        &nodes("b a"),
        &class,
        &cards(),
        &wanting("first"),
        &wanting("second"),
    ]);
    let AnswerBody::Devices(devices) = run.ask(Question::Devices).body else {
        panic!("no devices");
    };
    assert_eq!(devices.waiting[0].nodes, ["a"]);
    assert_eq!(
        devices.waiting[0].shortfall.cause,
        "request container-0-request-0 (gpu.io/card) needs 3 devices, and only 1 is free \
         (held by default/first ×3)"
    );
}

#[test]
fn a_selector_that_reads_a_missing_attribute_is_one_cause_with_a_funnel_and_a_fix() {
    let wanted = [request("r", &model("A100").replace(".model", ".name"))];
    let web = claimant("web", &wanted, "");
    let claims = "resourceClaims: [{name: c, resourceClaimTemplateName: web}]";
    let replicas = workload("Deployment", "many", "replicas: 3", "100m", claims);
    let (group, devices) = triage(&[&web, &replicas]);
    assert_eq!(group.pods.len(), 3);
    assert_eq!(
        group.cause,
        "on node a, claim c: selector #0: CEL runtime error: no such key: name; an error on one \
         node ends the whole attempt"
    );
    assert!(
        labels(&group).starts_with("Drop selector #0"),
        "{}",
        labels(&group)
    );
    let command = &group.fixes[0].command;
    let restart = "&& kubectl delete pods -n default -l 'app=many' --field-selector spec.nodeName=";
    assert!(command.ends_with(restart), "{command}");
    let steps = &devices.waiting[0].shortfall.requests[0].pools[0].steps;
    assert_eq!(steps[2].why_not, "it read no name ×4");
}

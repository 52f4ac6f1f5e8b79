//! A link holds what the result depends on, and nothing else.
#![cfg(not(target_arch = "wasm32"))]

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use schedlab::base::SourceFile;
use schedlab::share::redact::{needed_files, redact};
use schedlab::yaml::{read, to_yaml};
use serde_json::{Value as Json, json};

use crate::support::*;

const SECRET: &str = "hunter2";
const POD: &str = "kind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: c\n";

/// Every place where a config or an object can stand.
const SAMPLE: &str = r#"# A little of everything.
apiVersion: schedlab/v1
kind: Scenario
kubernetes: "1.33"
events:
- at: 5s
  patch: {kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {v: "2"}}}}}
- at: 9s
  create:
    kind: Pod
    metadata:
      name: late
    spec:
      containers:
      - name: app
        image: late
expect:
- {pod: late, node: [w-0, w-1]}
---
kind: ConfigMap
metadata:
  name: scheduler
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    profiles:
    - plugins: {multiPoint: {enabled: [{name: Mine}]}}
---
kind: Comparison
seeds: 1
config:
  clientConnection: {qps: 5}
  extenders:
  - urlPrefix: https://x
    tlsConfig: {insecure: false}
  profiles:
  - pluginConfig:
    - {name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}
    - {name: Mine, args: {floor: 1}}
    - {name: Theirs, args: {}}
---
kind: Plugin
metadata: {name: Mine}
events: [{event: Node/Add}]
score: "has(args.floor) ? 1 : 0"
---
{kind: ExtenderStub, urlPrefix: "https://x", filter: {error: ""}}
---
{kind: WhatIf, reschedule: false}
---
kind: NodeTemplate
metadata: {name: w}
count: 2
status:
  capacity: {cpu: 2, memory: 1Gi, pods: 9}
  conditions: [{type: Ready, status: "True"}]
---
kind: List
items:
- kind: StorageClass
  metadata: {name: fast}
  provisioner: disks.example.com
- kind: Deployment
  metadata:
    name: web
  spec:
    template:
      metadata:
        labels: {app: web}
      spec:
        tolerations: [{operator: Exists}]
        volumes:
        - name: scratch
        containers:
        - name: app
          image: web
          resources:
            requests:
              cpu: 100m
"#;

fn files(text: &str) -> [SourceFile; 1] {
    [SourceFile::new("test.yaml", text)]
}

/// The text that a link holds, and what it says was left out.
fn shared(text: &str) -> (String, String) {
    let mut redacted = redact(&files(text)).unwrap_or_else(|error| panic!("{text}\n{error:#?}"));
    let summary = redacted.summary().unwrap_or_default();
    (redacted.files.remove(0).text, summary)
}

fn outcome(text: &str) -> Vec<String> {
    let run = open(&[text]);
    let pods = run.report().trace.pods.iter();
    pods.map(|pod| format!("{} {:?}", pod.name, pod.attempts))
        .collect()
}

#[test]
fn an_applied_job_keeps_the_restart_policy_that_it_needs() {
    let job = "{kind: Apply, manifests: [{kind: Job, metadata: {name: j}, spec: {template: \
        {spec: {restartPolicy: Never, containers: [{name: c, image: i, command: [hunter2]}]}}}}]}";
    let (text, _) = shared(job);
    assert!(text.contains("restartPolicy: Never") && !text.contains(SECRET));
}

#[test]
fn each_secret_is_left_out_and_named() {
    let key = "tlsConfig: {keyData: hunter2A}";
    let extender = format!("extenders: [{{urlPrefix: 'https://x', {key}}}]");
    let in_config_map = |config: String| format!("{{kind: ConfigMap, data: {{a: {config:?}}}}}");
    let args = "profiles: [{pluginConfig: [{name: Trimaran, args: {token: hunter2}}]}]";
    let event = |event: &str| scenario(&format!("events: [{{at: 1s, {event}}}]"));
    let secret = "{kind: Secret, stringData: {password: hunter2}}";
    for (text, left_out) in [
        (secret.to_owned(), "1 Secret"),
        (event(&format!("create: {secret}")), "1 Secret"),
        (
            "{apiVersion: a.io/v1, kind: Db, key: hunter2}".into(),
            "1 unread object",
        ),
        (format!("{POD}    env: [{{value: hunter2}}]"), "1 env value"),
        (
            format!("{POD}    evn: [{{value: hunter2}}]"),
            "1 unread field",
        ),
        (format!("{POD}  env: [{{value: hunter2}}]"), "1 env value"),
        (
            format!("{POD}    resources: {{env: [{{value: hunter2}}]}}"),
            "1 env value",
        ),
        (format!("{POD}    hunter2:"), "1 unread field"),
        (
            format!("{POD}    image: hunter2\n    image: web"),
            "1 stray value",
        ),
        (format!("{POD}    image: !hunter2 web"), "1 stray value"),
        (
            format!("{POD}    image: web # env: [{{value: hunter2}}]"),
            "1 comment",
        ),
        (
            format!("{POD}    # args:\n    # - |\n    #   echo hunter2"),
            "2 comments",
        ),
        (
            format!("kind: Secret\ndata: {{a: hunter2}}\n{POD}"),
            "1 unread field",
        ),
        (
            "{kind: Pod, metadata: {name: p, annotations: {kapp.k14s.io/original: hunter2}}}"
                .into(),
            "1 annotation",
        ),
        (
            "{kind: Node, metadata: {name: a}, status: {conditions: [{message: hunter2}]}}".into(),
            "1 unread field",
        ),
        (
            "{kind: StorageClass, metadata: {name: a}, parameters: {key: hunter2}}".into(),
            "1 unread field",
        ),
        (
            "{kind: List, metadata: {continue: hunter2}, items: []}".into(),
            "1 stray value",
        ),
        (config(&extender), "1 TLS key"),
        (in_config_map(config(&extender)), "1 TLS key"),
        (
            format!("{{kind: Comparison, config: {{{extender}}}}}"),
            "1 TLS key",
        ),
        (
            format!("{{kind: Comparison, config: {:?}}}", config(&extender)),
            "1 TLS key",
        ),
        (format!("{{componentconfig: {{{extender}}}}}"), "1 TLS key"),
        (
            format!(
                "{{kind: ConfigMap, data: {{a: {:?}, b: hunter2}}}}",
                config("")
            ),
            "1 unread field",
        ),
        (config(args), "1 unread field"),
        (
            config("extenders: [{urlPrefix: 'https://me:hunter2@x'}]"),
            "1 URL password",
        ),
        (scenario("metadata: {note: hunter2}"), "1 unread field"),
        (
            format!("$ export KEY=hunter2\n{POD}"),
            "1 log or prompt line",
        ),
    ] {
        let (held, summary) = shared(&text);
        assert!(!held.contains(SECRET), "{text}\nbecame\n{held}");
        assert_eq!(summary, left_out, "{text}");
    }
}

#[test]
fn text_that_is_not_understood_is_refused_with_its_position() {
    for text in [
        "Name: web\nContainers:\n  app:\n    Environment:\n      PW: hunter2\n".to_owned(),
        "kind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata: {url: hunter2}".to_owned(),
        r#"{"kind":"List","items":[{"kind":"ConfigMap","data":{"a":"hunter2"}},{"apiV"#.to_owned(),
        "just some words, and hunter2".to_owned(),
        format!("{POD}    resources: {{requests: {{env: [hunter2]}}}}"),
        format!("{POD}    image: web\n      PW=hunter2"),
        config("token: hunter2"),
        config("profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {a: hunter2}}]}]"),
        scenario("token: hunter2"),
    ] {
        let text = format!("{}\n---\n{text}", nodes("a"));
        let span = redact(&files(&text)).expect_err(&text).span.expect(&text);
        assert!(span.start as usize > nodes("a").len(), "{text}");
    }
}

#[test]
fn hand_written_text_is_shared_as_typed() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let gallery = folder.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    // The one thing in the gallery that scheduling does not read.
    let gallery = gallery.map(|text| text.replace("  local: {path: /mnt/disk}\n", ""));
    let anchors = "kind: Node # Note: it is the small one.\nmetadata: {name: a}\nspec: {unschedulable: no}\n\
        status:\n  capacity: &size {cpu: 0.5, memory: 1e9}\n  allocatable: {<<: *size, pods: 9}\n";
    for text in gallery.chain([SAMPLE.to_owned(), anchors.to_owned()]) {
        assert_eq!(shared(&text), (text, String::new()));
    }
}

#[test]
fn prose_stays_where_commented_out_yaml_goes() {
    let text = format!("# The web pod.\n{POD}    # It used to have\n    # env: [hunter2]\n");
    let expected = format!("# The web pod.\n{POD}    # It used to have\n");
    assert_eq!(shared(&text).0, expected);
}

#[test]
fn a_template_keeps_its_hash_and_its_rollouts_without_its_annotations() {
    let patch = |at: &str, annotations: &str| {
        let template = format!("template: {{metadata: {{annotations: {annotations}}}}}");
        format!(
            "{{at: {at}, patch: {{kind: Deployment, metadata: {{name: web}}, spec: {{{template}}}}}}}"
        )
    };
    let events = [
        patch("1m", "{restarted: hunter2}"),
        patch("2m", "{kubectl.kubernetes.io/restartedAt: today}"),
        patch("3m", "{restarted: null, vault: null}"),
    ];
    let text = [
        nodes("a b c"),
        scenario(&format!("events: [{}]", events.join(", "))),
        "{kind: Deployment, metadata: {name: web}, spec: {replicas: 2, template: \
         {metadata: {annotations: {vault: hunter2}}, spec: {containers: [{name: c}]}}}}"
            .to_owned(),
    ]
    .join("\n---\n");
    let held = shared(&text).0;
    assert!(!held.contains(SECRET), "{held}");
    assert_eq!(outcome(&held), outcome(&text));
    assert_eq!(outcome(&held).len(), 8);
    assert_eq!(shared(&held), (held, String::new()));
}

#[test]
fn what_an_expression_reads_is_kept() {
    let world = |filter: &str| {
        let profile = "plugins: {filter: {enabled: [{name: P}]}}, \
            pluginConfig: [{name: P, args: {key: team.io/by-args, token: hunter2}}]";
        let annotations = "team.io/tier: gold, team.io/by-args: gold, other: hunter2";
        [
            config(&format!("profiles: [{{{profile}}}]")),
            plugin("P", &[&format!("filter: {filter}")]),
            nodes("a"),
            format!("{{kind: Pod, metadata: {{name: p, annotations: {{{annotations}}}}}}}"),
        ]
        .join("\n---\n")
    };
    for filter in [
        "pod.metadata.annotations['team.io/tier'] == 'gold'",
        "pod.metadata.annotations[args.key] == 'gold'",
    ] {
        let held = shared(&world(filter)).0;
        assert!(!held.contains(SECRET), "{held}");
        assert_eq!(open(&[&held]).node("p"), "a");
    }
    let refusal = redact(&files(&world("size(pod.metadata.annotations) == 3"))).unwrap_err();
    assert!(refusal.message.contains("the result depends on something"));
}

#[test]
fn a_link_names_no_folder_and_says_which_large_file_it_needs() {
    let edits = SourceFile::new("/home/me/edits.yaml", "kind: Dump\nfile: cluster.json\n");
    let dump = SourceFile::new("prod/cluster.json", nodes("a"));
    assert_eq!(needed_files(std::slice::from_ref(&edits)), ["cluster.json"]);
    let both = [edits, dump];
    assert_eq!(needed_files(&both), [""; 0]);
    let names: Vec<_> = redact(&both)
        .unwrap()
        .files
        .into_iter()
        .map(|it| it.name)
        .collect();
    assert_eq!(names, ["edits.yaml", "cluster.json"]);
}

/// The JSON pointers of the maps in `json`, but for those whose keys are free and are all read.
fn maps(json: &Json, pointer: String, found: &mut Vec<String>) {
    match json {
        Json::Object(fields) if !pointer.ends_with("/labels") => {
            for (key, value) in fields {
                maps(value, format!("{pointer}/{key}"), found);
            }
            found.push(pointer);
        }
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                maps(item, format!("{pointer}/{index}"), found);
            }
        }
        _ => {}
    }
}

/// The sample, with a secret in a new field of one of its maps.
fn planted_field() -> impl Strategy<Value = String> {
    let keys = ["env", "evn", "token", "annotations", "keyData", SECRET];
    let values = [
        json!(SECRET),
        json!([{"name": "PW", "value": SECRET}]),
        json!({"key": SECRET}),
    ];
    (
        any::<Index>(),
        select(keys.to_vec()),
        select(values.to_vec()),
    )
        .prop_map(|(at, key, value)| {
            let (mut documents, mut places) = (json!([]), Vec::new());
            let list = documents.as_array_mut().unwrap();
            read(SAMPLE, 0, &mut |it, _| list.push(it.to_json())).unwrap();
            maps(&documents, String::new(), &mut places);
            documents.pointer_mut(at.get::<String>(&places)).unwrap()[key] = value;
            let texts: Vec<_> = documents.as_array().unwrap().iter().map(to_yaml).collect();
            texts.join("---\n")
        })
}

/// The sample with a secret on a line of its own at any depth, and perhaps a line lost or its end
/// cut off.
fn planted_line() -> impl Strategy<Value = String> {
    let lines = [
        "env: [{name: PW, value: hunter2}]",
        "command: [login, hunter2]",
        "# env: [{name: PW, value: hunter2}]",
        "#   value: hunter2",
        "PW=hunter2",
        "{{ .Values.hunter2 }}",
        "- --password=hunter2",
        "$ login hunter2",
    ];
    let damage = prop::option::of((any::<Index>(), any::<bool>()));
    (any::<Index>(), 0..7_usize, select(lines.to_vec()), damage).prop_map(
        |(at, depth, line, damage)| {
            let mut lines: Vec<String> = SAMPLE.lines().map(str::to_owned).collect();
            lines.insert(at.index(lines.len()), "  ".repeat(depth) + line);
            match damage {
                Some((at, true)) => _ = lines.remove(at.index(lines.len())),
                Some((at, false)) => lines.truncate(at.index(lines.len())),
                None => {}
            }
            lines.join("\n")
        },
    )
}

#[test]
fn a_secret_planted_anywhere_is_left_out_or_nothing_is_shared() {
    let config = ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let cleaned = std::cell::Cell::new(0);
    proptest!(config, |(text in prop_oneof![planted_field(), planted_line()])| {
        if let Ok(redacted) = redact(&files(&text)) {
            prop_assert!(!redacted.files[0].text.contains(SECRET), "{}", redacted.files[0].text);
            prop_assert!(redacted.summary().is_some() || !text.contains(SECRET));
            cleaned.update(|count| count + usize::from(text.contains(SECRET)));
        }
    });
    // Refusing everything would pass too.
    assert!(cleaned.get() > 500, "only {} were shared", cleaned.get());
}

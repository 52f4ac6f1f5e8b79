//! Holds the engine against recorded answers. The format is in `tests/reference/README.md`.

use regex_lite::Regex;
use schedlab::base::SourceFile;
use schedlab::config::Origin;
use schedlab::features::Release;
use schedlab::load::{Options, load};
use schedlab::report::json;
use schedlab::scenario::Scenario;
use schedlab::sim::Sim;
use serde_json::{Value, json};

type Check = Result<(), String>;

/// One line of a recording.
pub struct Case(Value);

/// How the engine is set up for a replay.
#[derive(Clone, Copy, Default)]
pub struct Setup {
    /// Takes the place of the release on which the case was recorded.
    pub release: Option<Release>,
    pub fast_paths_off: bool,
    /// As the command runs a case, though no controller ran when it was recorded.
    pub with_controllers: bool,
    /// Score plugins that are left out of both sides' scores and totals.
    pub ignored_scorers: &'static [&'static str],
}

fn start(scenario: &Scenario, setup: Setup) -> Sim<'_> {
    let sim = match setup.with_controllers {
        true => Sim::new(scenario).keeping_scores(),
        false => Sim::without_controller_manager(scenario).keeping_scores(),
    };
    match setup.fast_paths_off {
        true => sim.without_fast_paths(),
        false => sim,
    }
}

pub fn json_lines(gzipped: &[u8]) -> Vec<Value> {
    let lines = std::io::read_to_string(flate2::read::GzDecoder::new(gzipped)).unwrap();
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn cases(gzipped: &[u8]) -> Vec<Case> {
    json_lines(gzipped).into_iter().map(Case).collect()
}

impl Case {
    #[cfg(not(target_arch = "wasm32"))]
    pub fn has_probes(&self) -> bool {
        !list(&self.0["probes"]).is_empty()
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn sets_gates(&self) -> bool {
        self.0["featureGates"].is_object()
    }

    /// For each answer in the case, its first fault.
    pub fn check(&self, setup: Setup) -> Vec<Check> {
        let (case, id) = (&self.0, self.0["id"].as_str().unwrap());
        let named = |name: &str, check: Check| check.map_err(|fault| format!("{name}: {fault}"));
        let probe = |probe: &Value| {
            let name = format!("{id}/{}", name_of(&probe["pod"]));
            named(&name, check_probe(case, probe, setup))
        };
        match list(&case["probes"]) {
            [] if case["events"].is_array() => vec![named(id, check_timeline(case, setup))],
            [] => vec![named(id, check_config(case, setup))],
            probes => probes.iter().map(probe).collect(),
        }
    }
}

/// How many answers the cases hold, and the first fault in each.
pub fn replay(cases: &[Case], setup: Setup) -> (usize, Vec<String>) {
    let checks: Vec<_> = cases.iter().flat_map(|case| case.check(setup)).collect();
    (
        checks.len(),
        checks.into_iter().filter_map(Result::err).collect(),
    )
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn name_of(object: &Value) -> String {
    let metadata = &object["metadata"];
    format!(
        "{}/{}",
        metadata["namespace"].as_str().unwrap_or("default"),
        metadata["name"].as_str().unwrap()
    )
}

fn same(what: &str, got: &Value, want: &Value) -> Check {
    if got == want {
        Ok(())
    } else {
        Err(format!("{what}: got {got}, kube-scheduler has {want}"))
    }
}

fn open(case: &Value, events: &[Value], pod: &Value, setup: Setup) -> Result<Scenario, String> {
    let header = json!({"apiVersion": "schedlab/v1", "kind": "Scenario", "kubernetes": case["release"], "featureGates": case["featureGates"], "events": events});
    let documents = [&header, &case["config"]]
        .into_iter()
        .chain(list(&case["objects"]))
        .chain([pod]);
    let text: String = documents
        .filter(|document| !document.is_null())
        .map(|document| format!("{document}\n"))
        .collect();
    let files = [
        SourceFile::new("case.json", text),
        SourceFile::new(
            "config.yaml",
            case["configText"].as_str().unwrap_or_default(),
        ),
    ];
    let options = Options {
        release: setup.release,
        ..Options::default()
    };
    let (scenario, diagnostics) = load(&files, options);
    let errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error());
    scenario.ok_or_else(|| {
        errors
            .map(|error| error.message.as_str())
            .collect::<Vec<_>>()
            .join("\n")
    })
}

/// What the command prints, and each profile's multiPoint list after merging.
fn config_report(scenario: &Scenario) -> Value {
    let mut report = json::config(scenario);
    for (index, profile) in scenario.config.profiles.iter().enumerate() {
        let merged = profile.plugins.multi_point.iter();
        let enabled = merged.filter(|entry| entry.origin != Origin::Disabled);
        report["profiles"][index]["multiPoint"] = enabled.map(|it| it.plugin.as_str()).collect();
    }
    report
}

fn check_config(case: &Value, setup: Setup) -> Check {
    let expected = &case["expected"];
    let report = match (
        open(case, &[], &Value::Null, setup),
        expected["error"].as_str(),
    ) {
        (Ok(scenario), None) => config_report(&scenario),
        (Ok(_), Some(refusal)) => {
            return Err(format!("accepted, but kube-scheduler refuses: {refusal}"));
        }
        (Err(errors), None) => return Err(format!("refused: {errors}")),
        (Err(errors), Some(refusal)) => return check_refusal(&errors, refusal),
    };
    same(
        "profiles",
        &list(&report["profiles"]).len().into(),
        &list(&expected["profiles"]).len().into(),
    )?;
    for (got, want) in list(&report["profiles"])
        .iter()
        .zip(list(&expected["profiles"]))
    {
        same(
            "schedulerName",
            &got["schedulerName"],
            &want["schedulerName"],
        )?;
        if let Some(merged) = want.get("multiPoint") {
            same("multiPoint", &got["multiPoint"], merged)?;
        }
        for (point, plugins) in want["plugins"].as_object().into_iter().flatten() {
            same(point, &got["plugins"][point], plugins)?;
        }
        // kube-scheduler leaves out the arguments of a plugin that it never calls.
        let points = got["plugins"].as_object().unwrap().values();
        let called: Vec<_> = points.flat_map(list).map(|it| &it["name"]).collect();
        for (plugin, args) in got["args"].as_object().unwrap() {
            if called.contains(&&json!(plugin)) || want["args"].get(plugin).is_some() {
                let want = without_type_fields(&want["args"][plugin]);
                same(plugin, &without_type_fields(args), &want)?;
            }
        }
        let mut theirs = want["args"].as_object().unwrap().keys();
        if let Some(plugin) = theirs.find(|plugin| got["args"].get(plugin).is_none()) {
            return Err(format!("{plugin} has no arguments"));
        }
    }
    Ok(())
}

/// A plugin's arguments, less the `apiVersion` and `kind` that kube-scheduler adds.
fn without_type_fields(args: &Value) -> Value {
    let mut args = args.clone();
    if let Some(fields) = args.as_object_mut() {
        fields.retain(|key, _| !matches!(key.as_str(), "apiVersion" | "kind"));
    }
    args
}

/// Upstream joins its problems into one message, and we place each on its own line. Its words must
/// all appear, apart from dumps of Go values or of the file, and positions. Where it crashes, any
/// refusal will do.
fn check_refusal(errors: &str, refusal: &str) -> Check {
    thread_local! {
        static JOINTS: Regex = Regex::new(concat!(
            r"^\[|\]$|strict decoding error: |\n +|, (?:(profiles\[|extenders|pod[A-Z]|parallelism|percentage|leaderElection|clientConnection",
            r"|unknown field|duplicate field|decoding \.|ignoredResource|scoringStrategy|healthz|metricsBind))|: \[\]string\(nil\)|: \[|[\w.()\[\]*&]*\{.*\}| in scheme .*",
            r"|line \d+: |(?s: in '.*)",
        )).unwrap();
    }
    let mut parts = Vec::new();
    let mut start = 0;
    JOINTS.with(|joints| {
        for joint in joints.captures_iter(refusal) {
            let whole = joint.get(0).unwrap();
            parts.push(&refusal[start..whole.start()]);
            start = joint.get(1).map_or(whole.end(), |next| next.start());
        }
    });
    parts.push(&refusal[start..]);
    if refusal == "panic" || parts.iter().all(|part| errors.contains(part)) {
        return Ok(());
    }
    Err(format!(
        "refusal: got {errors:?}, kube-scheduler has {refusal:?}"
    ))
}

fn pod_report(sim: &Sim, name: &str) -> Result<Value, String> {
    let (index, pod) = sim
        .trace()
        .pods
        .iter()
        .enumerate()
        .find(|(_, pod)| pod.name == name)
        .ok_or(format!("{name} was never pending"))?;
    Ok(json::pod(sim, index, pod))
}

fn check_probe(case: &Value, probe: &Value, setup: Setup) -> Check {
    let events = Vec::from_iter(probe.get("event").cloned());
    let scenario = open(case, &events, &probe["pod"], setup)?;
    let sim = start(&scenario, setup).run();
    let report = pod_report(&sim, &name_of(&probe["pod"]))?;
    let (first, later) = list(&report["attempts"])
        .split_first()
        .ok_or(format!("never tried: {report}"))?;
    let [first, expected] =
        [first, &probe["expected"]].map(|it| without_scorers(it, setup.ignored_scorers));
    if first["message"] != expected["message"] && is_error_of_another_node(case, probe, setup) {
        return Ok(());
    }
    check_attempt(case, &first, &expected)?;
    scenario.header.events.first().map_or(Ok(()), |event| {
        let soon_after = event.at.seconds()..event.at.seconds() + 15.0;
        let retried = later
            .iter()
            .any(|attempt| soon_after.contains(&attempt["time"].as_f64().unwrap()));
        same("retried", &retried.into(), &probe["expected"]["retried"])
    })
}

/// Where Filter fails on several nodes, upstream reports the error of whichever worker is first.
fn is_error_of_another_node(case: &Value, probe: &Value, setup: Setup) -> bool {
    let message_among = |is_kept: &dyn Fn(&Value) -> bool| {
        let mut case = case.clone();
        (case["objects"].as_array_mut()?).retain(|it| it["kind"] != "Node" || is_kept(it));
        let scenario = open(&case, &[], &probe["pod"], setup).ok()?;
        let report = pod_report(&start(&scenario, setup).run(), &name_of(&probe["pod"])).ok()?;
        Some(report["attempts"][0]["message"].as_str()?.to_owned())
    };
    let is_filter_error = |message: &str| message.contains("\" filter plugin: ");
    let recorded = probe["expected"]["message"].as_str();
    let mut nodes = list(&case["objects"])
        .iter()
        .filter(|it| it["kind"] == "Node");
    recorded.is_some_and(is_filter_error)
        && case["config"]["parallelism"] != 1
        && message_among(&|_| true).is_some_and(|it| is_filter_error(&it))
        && nodes.any(|node| message_among(&|it| it == node).as_deref() == recorded)
}

/// The attempt as if these plugins had not scored. Its node is then the best by the other scores.
fn without_scorers(attempt: &Value, ignored: &[&str]) -> Value {
    let mut attempt = attempt.clone();
    let scores = attempt.get_mut("scores").and_then(Value::as_object_mut);
    let Some(scores) = scores.filter(|it| !it.is_empty() && !ignored.is_empty()) else {
        return attempt;
    };
    for score in scores.values_mut() {
        let plugins = score["plugins"].as_object_mut().unwrap();
        let removed = ignored
            .iter()
            .filter_map(|it| plugins.shift_remove(*it)?.as_i64());
        let removed: i64 = removed.sum();
        score["total"] = (score["total"].as_i64().unwrap() - removed).into();
    }
    let best = scores.iter().max_by_key(|(_, it)| it["total"].as_i64());
    let best = json!(best.map(|(node, _)| node));
    if attempt["node"].is_string() {
        attempt["node"] = best;
        attempt["allocations"].take();
    }
    attempt
}

fn check_attempt(case: &Value, got: &Value, want: &Value) -> Check {
    for key in [
        "message",
        "evaluatedNodes",
        "feasibleNodes",
        "nominatedNode",
    ] {
        want.get(key)
            .map_or(Ok(()), |value| same(key, &got[key], value))?;
    }
    if let Some(victims) = want.get("victims") {
        // In a probe, a pod that was terminating already leaves no mark as a victim.
        let leaving: Vec<_> = list(&case["objects"])
            .iter()
            .filter(|object| {
                case["probes"].is_array() && object["metadata"]["deletionTimestamp"].is_string()
            })
            .map(name_of)
            .collect();
        let mut names: Vec<_> = list(&got["victims"])
            .iter()
            .filter_map(Value::as_str)
            .filter(|name| leaving.iter().all(|other| other != name))
            .collect();
        names.sort_unstable();
        same("victims", &json!(names), victims)?;
    }
    if got["node"] == want["node"] {
        let want = want.get("allocations");
        want.map_or(Ok(()), |want| {
            same("allocations", &got["allocations"], want)
        })?;
    }
    let no_scores = Default::default();
    let scores = want["scores"].as_object().unwrap_or(&no_scores);
    if want["message"].is_null() {
        same(
            "scored nodes",
            &got["scores"].as_object().unwrap().len().into(),
            &scores.len().into(),
        )?;
    }
    for (node, key, value) in scores.iter().flat_map(|(node, score)| {
        score
            .as_object()
            .unwrap()
            .iter()
            .map(move |(key, value)| (node, key, value))
    }) {
        same(&format!("{node} {key}"), &got["scores"][node][key], value)?;
    }
    let best = scores
        .values()
        .filter_map(|score| score["total"].as_i64())
        .max();
    match got["node"].as_str().and_then(|node| scores.get(node)) {
        Some(score) => same("the chosen node's total", &score["total"], &json!(best)),
        // With nothing to score them, the feasible nodes all tie.
        None if scores.is_empty() && want["feasibleNodes"].as_u64() > Some(1) => {
            same("placed", &got["node"].is_string().into(), &true.into())
        }
        None => same("node", &got["node"], &want["node"]),
    }
}

fn check_timeline(case: &Value, setup: Setup) -> Check {
    let scenario = open(case, list(&case["events"]), &Value::Null, setup)?;
    let until = schedlab::base::SimTime::from_seconds(case["until"].as_u64().unwrap());
    let setup = Setup {
        with_controllers: setup.with_controllers || case["claimController"] == true,
        ..setup
    };
    let sim = start(&scenario, setup).run_until(until);
    if let Some(want) = case["expected"].get("claims") {
        same("claims", &resource_claims(&sim), want)?;
    }
    for want in list(&case["expected"]["pods"]) {
        let name = want["name"].as_str().unwrap();
        check_pod_timeline(case, &pod_report(&sim, name)?, want)
            .map_err(|fault| format!("{name}: {fault}"))?;
    }
    for want in list(&case["expected"]["pods"])
        .iter()
        .chain(list(&case["expected"]["victims"]))
        .filter(|want| want["events"].is_array())
    {
        let mut events: Vec<Value> = Vec::new();
        for event in sim
            .trace()
            .pod_events
            .iter()
            .filter(|event| want["name"] == event.pod.as_str())
        {
            let event = json!({"type": if event.warning { "Warning" } else { "Normal" }, "reason": event.reason, "message": event.message});
            if !events.contains(&event) {
                events.push(event);
            }
        }
        same(
            &format!("{} events", want["name"]),
            &events.into(),
            &want["events"],
        )?;
    }
    Ok(())
}

/// In the form of a timeline's `claims`.
fn resource_claims(sim: &Sim) -> Value {
    let claims = sim.cluster().store.resource_claims.iter().map(|claim| {
        let (metadata, status) = (&claim.metadata, &claim.status);
        let name = Some(metadata.generate_name).filter(|it| !it.is_empty());
        let results = status.allocation.iter().flat_map(|it| &it.devices.results);
        let devices = results.map(|it| format!("{}/{}/{}", it.driver, it.pool, it.device));
        json!({
            "name": format!("{}/{}", metadata.namespace, name.unwrap_or(metadata.name)),
            "devices": Vec::from_iter(devices),
            "reservedFor": Vec::from_iter(status.reserved_for.iter().map(|it| it.name)),
        })
    });
    claims.collect()
}

fn check_pod_timeline(case: &Value, got: &Value, want: &Value) -> Check {
    let (attempts, recorded) = (list(&got["attempts"]), list(&want["attempts"]));
    if attempts.len() < recorded.len()
        || attempts.len() > recorded.len() && want["endsInError"] != true
    {
        let times = |attempts: &[Value], key: &str| {
            attempts
                .iter()
                .map(|attempt| attempt[key].clone())
                .collect::<Value>()
        };
        return Err(format!(
            "attempts at {}, kube-scheduler's follow {}",
            times(attempts, "time"),
            times(recorded, "after")
        ));
    }
    for (attempt, recorded) in attempts.iter().zip(recorded) {
        check_attempt(case, attempt, recorded)?;
        let after = recorded["after"].as_f64().unwrap();
        if !(after..=after + 10.0).contains(&attempt["time"].as_f64().unwrap()) {
            return Err(format!(
                "an attempt at {}, which should follow {after}",
                attempt["time"]
            ));
        }
    }
    if let Some(retried) = want.get("retried") {
        let time = |index: usize| attempts.get(index).and_then(|it| it["time"].as_f64());
        let deadline = time(recorded.len() - 1).unwrap() + case["retryWithin"].as_f64().unwrap();
        let in_time = time(recorded.len()).is_some_and(|next| next <= deadline);
        same("retried", &in_time.into(), retried)?;
    }
    for (key, value) in want["condition"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != "type")
    {
        same(&format!("condition {key}"), &got["condition"][key], value)?;
    }
    Ok(())
}

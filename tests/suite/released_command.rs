//! The command still gives the JSON that the first release gave, and opens that release's links.
#![cfg(not(target_arch = "wasm32"))]

use std::process::Command;

use schedlab::scenario::link::Snapshot;
use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released");

/// Fields of `diff` that hold prose or a judgement. They keep their type, and may be improved.
const JUDGEMENTS: [&str; 6] = [
    "verdict",
    "cause",
    "behaviours",
    "warnings",
    "difference",
    "differs",
];

/// The path of the first value in `old` that `new` has lost or changed.
fn first_break(old: &Value, new: &Value, path: &str) -> Option<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().find_map(|(key, old)| {
            let path = format!("{path}.{key}");
            match new.get(key) {
                None => Some(path),
                Some(new) if JUDGEMENTS.contains(&key.as_str()) => {
                    (std::mem::discriminant(old) != std::mem::discriminant(new)).then_some(path)
                }
                Some(new) => first_break(old, new, &path),
            }
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let mut pairs = old.iter().zip(new).enumerate();
            pairs.find_map(|(index, (old, new))| first_break(old, new, &format!("{path}[{index}]")))
        }
        _ => (old != new).then(|| format!("{path}: {old} became {new}")),
    }
}

#[test]
fn run_config_and_diff_print_all_that_they_did() {
    let mut compared = 0;
    for entry in std::fs::read_dir(format!("{FOLDER}/answers")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let [input, verb, "json"] = name.split('.').collect::<Vec<_>>()[..] else {
            continue;
        };
        let output = Command::new(env!("CARGO_BIN_EXE_schedlab"))
            .args([verb, "-o", "json", &format!("{FOLDER}/inputs/{input}.yaml")])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(0), "{name}");
        let old = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let new = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(first_break(&old, &new, ""), None, "{name}");
        compared += 1;
    }
    assert_eq!(compared, 12);
}

#[test]
fn a_link_made_by_the_command_opens_whole() {
    let link = std::fs::read_to_string(format!("{FOLDER}/answers/first-tour.link.txt")).unwrap();
    let text = std::fs::read_to_string(format!("{FOLDER}/inputs/first-tour.yaml")).unwrap();
    let snapshot = Snapshot::from_fragment(link.trim().split_once('#').unwrap().1).unwrap();
    assert_eq!(snapshot.files[0].text, text);
}

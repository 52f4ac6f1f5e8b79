//! Replays the recordings of the real kube-scheduler. `SCHEDLAB_CASES=FOLDER` replays others.
#![cfg(not(target_arch = "wasm32"))]

fn replay_release(release: &str) {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/cases");
    let folder = std::env::var("SCHEDLAB_CASES").unwrap_or(own.to_owned());
    let mut paths: Vec<_> = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| {
        path.file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with(release)
    });
    paths.sort();
    let (mut asked, mut faults) = (0, Vec::new());
    for path in paths {
        let (questions, found) = crate::replay::replay(&std::fs::read(&path).unwrap());
        println!(
            "{}: {} of {questions}",
            path.file_name().unwrap().display(),
            questions - found.len()
        );
        asked += questions;
        faults.extend(found);
    }
    println!(
        "{release}: {} of {asked} answers agree",
        asked - faults.len()
    );
    assert!(asked > 0, "no recordings of {release} in {folder}");
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

macro_rules! releases {
    ($($test:ident: $release:literal,)*) => {$(
        #[test]
        fn $test() {
            replay_release($release);
        }
    )*};
}

releases! {
    v1_25: "1.25",
    v1_29: "1.29",
    v1_30: "1.30",
    v1_31: "1.31",
    v1_32: "1.32",
    v1_33: "1.33",
    v1_34: "1.34",
}

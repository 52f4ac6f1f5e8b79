//! Replays the recordings of the real kube-scheduler. `SCHEDLAB_CASES=FOLDER` replays others.
#![cfg(not(target_arch = "wasm32"))]

use schedlab::features::{Behaviour, Release};

use crate::replay::{self, Case, Setup};

/// How many answers are recorded on each release, so that none can go missing unnoticed.
const ANSWERS: [usize; Release::ALL.len()] = [1303, 1110, 667, 1109, 860, 1313, 4155];

/// The behaviours for which no recording can tell one side of an edge from the other, each with
/// the release on that side. docs/releases.md says what they rest on.
const UNRECORDABLE: &[(Behaviour, &str)] = &[
    (Behaviour::PreemptorIsRetried, "1.25"),
    (Behaviour::PreFiltersRunOn, "1.29"),
    (Behaviour::PreFiltersRunOn, "1.30"),
    (Behaviour::AnyNodeUpdateWakesForCordon, "1.32"),
];

/// Their ranges are the defaults of feature gates, which a unit test holds to the programs' lists.
const DEFAULTS_OF_GATES: [Behaviour; 6] = [
    Behaviour::DraPrioritizedList,
    Behaviour::DraAdminAccess,
    Behaviour::DraFilterTimeout,
    Behaviour::DraDeviceStatus,
    Behaviour::VolumeAttributesClass,
    Behaviour::SpreadInclusionPolicies,
];

/// They decide only a warning about what the API server refuses, and the replay compares none.
const OF_REFUSALS: [Behaviour; 2] = [
    Behaviour::DraAdminAccessNeedsLabel,
    Behaviour::DraAdminLabelRenamed,
];

/// The families that hold states which a controller ends, such as an untainted node that is not ready.
const UNDONE_BY_CONTROLLERS: [&str; 3] = ["edges.", "release-rules", "timeline-wakeups"];

/// `release-rules` comes first, since it is the likeliest to show a wrong range.
fn recorded_on(release: Release, setup: Setup) -> Vec<Case> {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/cases");
    let folder = std::env::var("SCHEDLAB_CASES").unwrap_or(own.to_owned());
    let mut names: Vec<_> = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.starts_with(&release.to_string()))
        .filter(|name| {
            !setup.with_controllers || !UNDONE_BY_CONTROLLERS.iter().any(|it| name.contains(it))
        })
        .collect();
    names.sort_by_key(|name| (!name.contains("release-rules"), name.clone()));
    let read = |name| replay::cases(&std::fs::read(format!("{folder}/{name}")).unwrap());
    names.iter().flat_map(read).collect()
}

/// The number of answers on each release. Panics unless all agree.
fn replay_all(setup: Setup) -> Vec<usize> {
    let (counts, faults): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
        let start =
            |release| scope.spawn(move || replay::replay(&recorded_on(release, setup), setup));
        let threads = Release::ALL.map(start);
        threads.into_iter().map(|it| it.join().unwrap()).unzip()
    });
    let faults = faults.concat();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    counts
}

#[test]
fn every_recorded_answer_agrees() {
    let counts = replay_all(Setup::default());
    if std::env::var_os("SCHEDLAB_CASES").is_some() {
        assert!(counts.iter().any(|&count| count > 0), "no recordings");
    } else {
        assert_eq!(counts, ANSWERS);
    }
}

#[test]
fn the_answers_also_agree_with_the_fast_paths_off() {
    replay_all(Setup {
        fast_paths_off: true,
        ..Setup::default()
    });
}

#[test]
fn the_controllers_change_none_of_the_other_answers() {
    replay_all(Setup {
        with_controllers: true,
        ..Setup::default()
    });
}

/// On each side of an edge, a recording must disagree once the behaviour is switched the other way.
#[test]
fn recordings_fix_both_sides_of_each_edge_of_a_range() {
    let mut unfixed = Vec::new();
    for (index, release) in Release::ALL.into_iter().enumerate() {
        let cases = recorded_on(release, Setup::default());
        let neighbours = &Release::ALL[index.saturating_sub(1)..Release::ALL.len().min(index + 2)];
        for &behaviour in Behaviour::ALL
            .iter()
            .filter(|it| !DEFAULTS_OF_GATES.contains(it) && !OF_REFUSALS.contains(it))
        {
            let other_way = !release.has(behaviour);
            let setup = Setup {
                release: Some(release.with(behaviour, other_way)),
                ..Setup::default()
            };
            let disagrees = |case: &Case| {
                let checks = case.check(setup);
                checks.iter().any(Result::is_err) && checks != case.check(Setup::default())
            };
            let is_edge = neighbours.iter().any(|it| it.has(behaviour) == other_way);
            if is_edge && !cases.iter().any(disagrees) {
                unfixed.push(format!("{behaviour:?} on {release}"));
            }
        }
    }
    let known = UNRECORDABLE.iter();
    let known: Vec<_> = known.map(|(it, on)| format!("{it:?} on {on}")).collect();
    assert_eq!(unfixed, known);
}

/// The recordings of 1.34, less those of gates, which later releases lock.
fn for_later_releases() -> impl Iterator<Item = Case> {
    let cases = recorded_on(Release::default(), Setup::default()).into_iter();
    cases.filter(|case| !case.sets_gates())
}

/// Each of these must change a recorded answer, and no other behaviour of its release may.
const CHANGES_A_RECORDED_ANSWER: [(&str, &[Behaviour]); 2] = {
    use Behaviour::*;
    [
        (
            "1.35",
            &[
                DraScoresAlternatives,
                DraBindingTimeoutArg,
                TerminatingVictimsLeftAlone,
                BindingEndsNominationQuietly,
                DraSkipsIncompletePools,
                DraSkipsInvalidPools,
            ],
        ),
        (
            "1.36",
            &[
                BalancedScoresTheChange,
                NodeDeclaredFeatures,
                RatioOnlyWithItsType,
                ImageLocalityCountsVolumes,
                AffinityHintLooksBothWays,
                DraDeviceTaints,
                DraExtendedResource,
                DraAllKeepsItsAlternative,
            ],
        ),
    ]
};

/// The release with these behaviours as 1.34 has them.
fn undoing(version: &str, behaviours: &[Behaviour]) -> Setup {
    let (later, _) = Release::nearest(version).unwrap();
    let undo = |release: Release, &it| release.with(it, Release::default().has(it));
    Setup {
        release: Some(behaviours.iter().fold(later, undo)),
        ..Setup::default()
    }
}

#[test]
fn later_releases_differ_from_the_recordings_only_by_the_named_behaviours() {
    let cases = Vec::from_iter(for_later_releases());
    let (mut named, mut faults) = (Vec::new(), Vec::new());
    for (version, new) in CHANGES_A_RECORDED_ANSWER {
        named.extend(new);
        let (_, unexplained) = replay::replay(&cases, undoing(version, &named));
        faults.extend(unexplained.iter().map(|it| format!("on {version}: {it}")));
        for behaviour in new {
            let others = Vec::from_iter(named.iter().copied().filter(|it| it != behaviour));
            let setup = undoing(version, &others);
            if cases
                .iter()
                .flat_map(|it| it.check(setup))
                .all(|it| it.is_ok())
            {
                faults.push(format!("{behaviour:?} changes no answer"));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// With the new scores and the new filter at work, every verdict and every other score stays.
#[test]
fn the_new_plugins_of_1_36_change_only_their_own_scores() {
    use Behaviour::*;
    let others = [
        RatioOnlyWithItsType,
        ImageLocalityCountsVolumes,
        AffinityHintLooksBothWays,
        DraSkipsIncompletePools,
        DraSkipsInvalidPools,
        DraDeviceTaints,
        DraExtendedResource,
        DraAllKeepsItsAlternative,
    ];
    let setup = Setup {
        ignored_scorers: &["NodeResourcesBalancedAllocation", "DynamicResources"],
        ..undoing("1.36", &others)
    };
    let cases = Vec::from_iter(for_later_releases().filter(Case::has_probes));
    let (_, mut faults) = replay::replay(&cases, setup);
    // In a profile that lacks its PreFilter, the new Score of DynamicResources is first to fail.
    faults.retain(|it| !it.contains(r#"\"DynamicResources\" failed with: not found"#));
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

//! The answers about workloads and pools, in words and as JSON.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::memo::Memo;
use crate::analysis::{
    Answer, AnswerBody, Capacity, Devices, Gate, Group, Impact, Maintenance, Review, Step, Sweep,
    Triage, short_name,
};
use crate::base::{Order, counted, listed};

const FIXES_IN_A_SUMMARY: usize = 2;
const REASONS_FOR_A_POOL: usize = 4;

/// `in_full` adds every fix, with its command.
pub fn memo(answer: &Answer, in_full: bool) -> Memo {
    let mut memo = Memo::default();
    match &answer.body {
        AnswerBody::Triage(it) => {
            memo.lead(&it.verdict);
            triage(&mut memo, it, in_full)
        }
        AnswerBody::Maintenance(it) => maintenance(&mut memo, it),
        AnswerBody::Capacity(it) => capacity(&mut memo, it),
        AnswerBody::Impact(it) => {
            memo.lead(&it.verdict);
            impact(&mut memo, it)
        }
        AnswerBody::Sweep(it) => sweep(&mut memo, it),
        AnswerBody::Devices(it) => devices(&mut memo, it),
    }
    memo.warnings(&answer.warnings);
    memo
}

/// `failed` are the gates that were asked for and tripped.
pub fn review_memo(review: &Review, failed: &[Gate]) -> Memo {
    let (mut memo, comparison) = (Memo::default(), &review.comparison);
    memo.lead(&comparison.verdict);
    if !failed.is_empty() {
        let names = failed
            .iter()
            .filter_map(|it| Some(json!(it).as_str()?.to_owned()));
        memo.text(&format!("The check fails on {}.", listed(names)));
    }
    if review.applies {
        impact(&mut memo, &review.impact);
    } else {
        comparison.cause.iter().for_each(|it| memo.text(it));
        let figures = comparison.figures.iter().filter(|it| it.differs);
        memo.table(
            &["Figure", "A", "B"],
            figures
                .map(|it| vec![it.name.clone(), it.range(0), it.range(1)])
                .collect(),
        );
    }
    triage(&mut memo, &review.triage, false);
    memo.warnings(&review.warnings);
    memo
}

/// Such as "web ×12: no node has pool=genral".
pub(crate) fn headline(group: &Group) -> String {
    format!(
        "{} ×{}: {}",
        short_name(&group.workload),
        group.pods.len(),
        group.cause
    )
}

pub(crate) fn no_fix(group: &Group) -> String {
    match group.tried {
        0 => "No change was tried for this cause.".to_owned(),
        tried => format!(
            "{} played, and none leaves it healthy without harm to \
         others.",
            counted(tried, "change")
        ),
    }
}

fn triage(memo: &mut Memo, triage: &Triage, in_full: bool) {
    let items = |group: &Group| {
        let mut items = vec![(0, headline(group))];
        if in_full {
            items.push((
                1,
                format!("{}. {}", group.workload, group.elsewhere)
                    .trim_end()
                    .to_owned(),
            ));
        }
        for it in group.fixes.iter().take(if in_full {
            usize::MAX
        } else {
            FIXES_IN_A_SUMMARY
        }) {
            items.push((1, format!("{}: {}", it.fix.label, it.outcome)));
            items.extend(in_full.then(|| (2, it.command.clone())));
        }
        items.extend(group.fixes.is_empty().then(|| (1, no_fix(group))));
        items
    };
    match in_full {
        true => triage.groups.iter().for_each(|it| memo.list(items(it))),
        false => memo.list(triage.groups.iter().flat_map(items).collect()),
    }
}

/// The steps that end alike, the worst first.
pub(crate) fn like_steps(maintenance: &Maintenance) -> Vec<Vec<&Step>> {
    let mut groups: IndexMap<_, Vec<&Step>> = IndexMap::new();
    for step in &maintenance.steps {
        groups
            .entry((&step.pool, &step.detail))
            .or_default()
            .push(step);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.order_by_key(|it| {
        (
            std::cmp::Reverse(it[0].result as u8),
            it[0].detail == "safe",
        )
    });
    groups
}

pub(crate) fn targets(steps: &[&Step]) -> String {
    match steps[0].pool.as_str() {
        "" if steps.len() == 1 => steps[0].target.to_string(),
        "" => format!("each of {}", listed(steps.iter().map(|it| it.target))),
        pool if steps.len() > 3 => format!("{} of {pool}", counted(steps.len(), "node")),
        pool => format!("{} ({pool})", listed(steps.iter().map(|it| it.target))),
    }
}

fn maintenance(memo: &mut Memo, maintenance: &Maintenance) {
    memo.lead(&maintenance.verdict);
    let rows = like_steps(maintenance)
        .into_iter()
        .map(|it| vec![targets(&it), it[0].detail.clone()]);
    memo.table(&["Where", "Result"], rows.collect());
}

fn capacity(memo: &mut Memo, capacity: &Capacity) {
    memo.lead(&capacity.verdict);
    let rows = capacity.pools.iter().map(|pool| {
        let mut to_add = pool.to_add.to_string();
        if pool.to_add > 0 {
            to_add += &format!(
                ", for {}",
                listed(pool.to_add_for.iter().map(|it| short_name(it)))
            );
        }
        vec![
            pool.name.clone(),
            pool.nodes.to_string(),
            to_add,
            pool.removable.len().to_string(),
        ]
    });
    memo.table(&["Pool", "Nodes", "To add", "Can go"], rows.collect());
    let unhelped = capacity.unhelped.iter().map(|it| {
        (
            0,
            format!(
                "No new node helps {} ×{}: {}.",
                short_name(&it.workload),
                it.pods,
                it.reason
            ),
        )
    });
    memo.list(unhelped.collect());
    let mut pins = Vec::new();
    for pool in capacity.pools.iter().filter(|it| it.nodes > 0) {
        pins.push((0, format!("In {}:", pool.name)));
        pins.extend(
            (!pool.removable.is_empty())
                .then(|| (1, format!("can go: {}", listed(&pool.removable)))),
        );
        let (shown, rest) = pool
            .pinned
            .split_at(pool.pinned.len().min(REASONS_FOR_A_POOL));
        pins.extend(shown.iter().map(|it| {
            (
                1,
                format!(
                    "{} must stay: {}",
                    counted(it.nodes.len(), "node"),
                    it.reason
                ),
            )
        }));
        let rest: usize = rest.iter().map(|it| it.nodes.len()).sum();
        pins.extend((rest > 0).then(|| (1, format!("{rest} more must stay, for other reasons"))));
    }
    memo.list(pins);
    memo.text(&capacity.notes.join(" "));
}

pub(crate) const IMPACT_COLUMNS: [&str; 5] = ["Workload", "Running", "Pending", "Moved", "Note"];

pub(crate) fn impact_rows(impact: &Impact) -> Vec<Vec<String>> {
    let change = |[before, after]: [usize; 2]| match before == after {
        true => before.to_string(),
        false => format!("{before} → {after}"),
    };
    let rows = impact.workloads.iter().map(|it| {
        let note = it.stuck.clone().unwrap_or_default();
        vec![
            it.workload.clone(),
            change(it.running),
            change(it.pending),
            it.moved.to_string(),
            note,
        ]
    });
    rows.collect()
}

fn impact(memo: &mut Memo, impact: &Impact) {
    memo.table(&IMPACT_COLUMNS, impact_rows(impact));
}

fn sweep(memo: &mut Memo, sweep: &Sweep) {
    memo.lead(&sweep.verdict);
    let rows = sweep.points.iter().map(|it| {
        Vec::from(
            [it.weight as u32, it.nodes_used, it.pending, it.zone_skew].map(|it| it.to_string()),
        )
    });
    memo.table(
        &["Weight", "Nodes used", "Pending", "Zone skew"],
        rows.collect(),
    );
}

/// Outside programs read these names: add, but never rename.
fn devices(memo: &mut Memo, devices: &Devices) {
    memo.lead(&devices.verdict);
    for waiting in &devices.waiting {
        let mut lines = Vec::from_iter(waiting.shortfall.lines().into_iter().map(|it| (1, it)));
        let (workload, nodes) = (short_name(&waiting.workload), listed(&waiting.nodes));
        lines[0] = (
            0,
            format!("{workload} on {nodes}: {}", waiting.shortfall.cause),
        );
        memo.list(lines);
    }
    let rows = devices.pools.iter().map(|pool| {
        let free = pool
            .devices
            .iter()
            .filter(|it| it.holders.is_empty())
            .count();
        let holders =
            indexmap::IndexSet::<_>::from_iter(pool.devices.iter().flat_map(|it| &it.holders));
        let free = format!("{free} of {}", pool.devices.len());
        vec![
            pool.pool.clone(),
            listed(&pool.nodes),
            free,
            listed(holders),
        ]
    });
    memo.table(&["Pool", "Nodes", "Free", "Held by"], rows.collect());
}

pub fn json(answer: &Answer) -> Value {
    let mut json = match &answer.body {
        AnswerBody::Triage(it) => {
            json!({"verdict": it.verdict, "groups": Value::from_iter(it.groups.iter().map(group))})
        }
        AnswerBody::Maintenance(it) => json!(it),
        AnswerBody::Capacity(it) => json!(it),
        AnswerBody::Impact(it) => json!(it),
        AnswerBody::Sweep(it) => json!(it),
        AnswerBody::Devices(it) => json!(it),
    };
    json["warnings"] = json!(answer.warnings);
    json
}

pub fn review_json(review: &Review, failed: &[Gate]) -> Value {
    let mut json = json!(review.comparison);
    json["workloads"] = json!(review.impact.workloads);
    json["groups"] = review.triage.groups.iter().map(group).collect();
    json["failed"] = json!(failed);
    json
}

fn group(group: &Group) -> Value {
    let fixes = group.fixes.iter().map(|it| {
        let events = it
            .events
            .iter()
            .filter_map(|it| serde_json::from_str::<Value>(it).ok());
        json!({
            "label": it.fix.label,
            "schedules": it.schedules,
            "preempts": it.preempts,
            "outcome": it.outcome,
            "command": it.command,
            "diff": it.diff,
            "events": Value::from_iter(events),
        })
    });
    json!({
        "workload": group.workload,
        "pods": group.pods.len(),
        "podNames": group.pods,
        "plugin": group.plugin,
        "cause": group.cause,
        "elsewhere": group.elsewhere,
        "fixes": Value::from_iter(fixes),
    })
}

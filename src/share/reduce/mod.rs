//! Finds a small part of a scenario in which one pod or workload has the same verdict.
//!
//! It starts from a guess at what matters, so that the size of the cluster costs just one run, and
//! then takes things out by halves. Each trial is loaded from text and run, as a link would be.

mod compact;
mod excerpt;
mod guesses;
mod source;

use serde_json::Value as Json;

use self::excerpt::{Excerpt, Fate, Part, Role};
use self::guesses::{Guess, Guesser};
use self::source::Source;
use super::link::url;
use super::same_result::OPTIONS;
use super::verdict::{Subject, Verdict};
use crate::analysis::{Census, Input};
use crate::api::Kind;
use crate::base::{Diagnostic, Order, Severity, SourceFile};
use crate::load::load;
use crate::sim::Sim;

/// For the search that keeps the count of Pending pods, and again for the one that does not.
const MAX_TRIALS: usize = 500;
/// Objects loaded and attempts made, in all trials.
const MAX_WORK: usize = 200_000;
/// With the page's address, the link is then under 2,000 characters.
const SHORT_FRAGMENT: usize = 1900;

/// Of the pods that are not the subject's, in the order in which they are tried without them.
const FIELDS_OF_OTHER_PODS: [&str; 8] = [
    "/metadata/ownerReferences",
    "/metadata/labels",
    "/spec/affinity",
    "/spec/topologySpreadConstraints",
    "/spec/nodeSelector",
    "/spec/tolerations",
    "/spec/volumes",
    "/spec/priorityClassName",
];
const FIELDS_OF_NODES: [&str; 4] = [
    "/status/images",
    "/status/capacity",
    "/status/nodeInfo",
    "/status/conditions",
];

pub(super) struct Reduced {
    pub subject: Subject,
    pub original: Verdict,
    pub file: SourceFile,
    /// The verdict of `file`.
    pub text: String,
    /// How many objects it has, and how many the input has.
    pub kept: usize,
    pub of: usize,
    pub is_cut_short: bool,
    /// Those of loading the input, if `file` has fewer.
    pub lost_warnings: Vec<String>,
}

pub(super) fn reduce(input: &Input, name: &str) -> Result<Reduced, Diagnostic> {
    let (scenario, diagnostics) = input.loader.load(&input.files, input.options);
    let Some(scenario) = scenario else {
        let refusal = diagnostics.into_iter().next();
        return Err(refusal.unwrap_or(Diagnostic::error("the scenario is refused")));
    };
    let sim = Sim::new(&scenario).run();
    let census = Census::of(&sim);
    let subject = Subject::named(name, &sim, &census).map_err(Diagnostic::error)?;
    let original = Verdict::of_run(&subject, &scenario, &sim, &census).ok_or_else(|| {
        Diagnostic::error(format!(
            "{name} is never pending, so there is no verdict to keep"
        ))
    })?;
    let mut source = Source::read(input, &scenario)?;
    let guesser = Guesser::new(&subject, &original, &source, (&sim, &census));
    let mut search = Search {
        subject: &subject,
        original: &original,
        best: Excerpt::default(),
        keeps_counts: true,
        warnings: usize::MAX,
        trials: 0,
        work: 0,
    };
    let starts = |guess: &Guess| {
        search.keeps_counts = guess.keeps_counts;
        let stored = guesser.excerpt(guess, &mut source);
        stored.is_some_and(|it| search.takes(it.as_if_typed()) || search.takes(it))
    };
    let lost = || {
        Diagnostic::error(format!(
            "no part of this scenario was found in which {name} has the same verdict"
        ))
    };
    guesser.ladder().into_iter().find(starts).ok_or_else(lost)?;
    search.shrink(&guesser);
    if search.keeps_counts && !fits_a_chat(&search.best.file()) {
        (search.keeps_counts, search.trials, search.work) = (false, 0, 0);
        search.shrink(&guesser);
    }
    let (documents, file) = (search.best.documents(), search.best.file());
    let text = search.verdict_of(&file).ok_or_else(lost)?.0.text;
    let is_object = |it: &&Json| Kind::parse(it["kind"].as_str().unwrap_or(""), None).is_some();
    let warnings = (diagnostics.into_iter()).filter(|it| it.severity == Severity::Warning);
    let warnings: Vec<_> = warnings.map(|it| it.message).collect();
    let has_fewer = search.warnings < warnings.len();
    Ok(Reduced {
        lost_warnings: if has_fewer { warnings } else { Vec::new() },
        kept: documents.iter().filter(is_object).count(),
        of: source.objects.len(),
        is_cut_short: search.is_spent(),
        subject,
        original,
        file,
        text,
    })
}

fn fits_a_chat(file: &SourceFile) -> bool {
    url("", std::slice::from_ref(file)).is_ok_and(|it| it.len() <= SHORT_FRAGMENT)
}

struct Search<'a> {
    subject: &'a Subject,
    original: &'a Verdict,
    best: Excerpt,
    /// Whether as many pods have to be Pending.
    keeps_counts: bool,
    /// Those of loading `best`. One more may mean that something is taken on trust.
    warnings: usize,
    trials: usize,
    work: usize,
}

/// Changes the part with this index.
type Change<'a> = &'a dyn Fn(&mut Excerpt, usize);

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.trials >= MAX_TRIALS || self.work >= MAX_WORK
    }

    /// With the number of warnings. `None` unless it is the original's.
    fn verdict_of(&mut self, file: &SourceFile) -> Option<(Verdict, usize)> {
        let (scenario, diagnostics) = load(std::slice::from_ref(file), OPTIONS);
        self.trials += 1;
        let scenario = scenario?;
        let sim = Sim::new(&scenario).run();
        let attempts: usize = sim.trace().pods.iter().map(|it| it.attempts.len()).sum();
        self.work += scenario.objects.len() + attempts;
        let verdict = Verdict::of_run(self.subject, &scenario, &sim, &Census::of(&sim))?;
        let is_same = verdict.has_cause_of(self.original)
            && (!self.keeps_counts || verdict.has_counts_of(self.original));
        let warnings = diagnostics
            .iter()
            .filter(|it| it.severity == Severity::Warning);
        is_same.then_some((verdict, warnings.count()))
    }

    /// Makes it the best, if it keeps the verdict.
    fn takes(&mut self, trial: Excerpt) -> bool {
        let text: String = trial
            .documents()
            .iter()
            .map(|it| format!("{it}\n"))
            .collect();
        match self.verdict_of(&SourceFile::new("", text)) {
            Some((_, warnings)) if warnings <= self.warnings => {
                (self.best, self.warnings) = (trial, warnings);
                true
            }
            _ => false,
        }
    }

    /// Changes as many of the groups of parts as it can, the first ones for preference.
    fn shed(&mut self, groups: &[Vec<usize>], change: Change) {
        if groups.is_empty() || self.is_spent() {
            return;
        }
        let mut trial = self.best.clone();
        (groups.iter().flatten()).for_each(|&index| change(&mut trial, index));
        if !self.takes(trial) && groups.len() > 1 {
            let (first, second) = groups.split_at(groups.len() / 2);
            self.shed(first, change);
            self.shed(second, change);
        }
    }

    /// Each of the parts that are still written out, and that pass the test, as a group of one.
    fn each(&self, test: &dyn Fn(&Part) -> bool) -> Vec<Vec<usize>> {
        let parts = self.best.parts.iter().enumerate();
        let parts = parts.filter(|(_, it)| it.fate == Fate::Kept && test(it));
        parts.map(|(index, _)| vec![index]).collect()
    }

    /// The parts that are not dropped, and that pass the test, node by node.
    fn by_node(&self, guesser: &Guesser, test: &dyn Fn(&Part) -> bool) -> Vec<Vec<usize>> {
        let parts = &self.best.parts;
        let is_wanted = |it: &Part| it.fate != Fate::Dropped && !it.node.is_empty() && test(it);
        let mut indexes: Vec<_> = (0..parts.len())
            .filter(|&it| is_wanted(&parts[it]))
            .collect();
        indexes.order_by_key(|&it| (!guesser.rank(parts[it].node), parts[it].node));
        let groups = indexes.chunk_by(|&a, &b| parts[a].node == parts[b].node);
        groups.map(<[usize]>::to_vec).collect()
    }

    fn shrink(&mut self, guesser: &Guesser) {
        let drop: Change = &|excerpt, index| excerpt.parts[index].fate = Fate::Dropped;
        let fold: Change = &|excerpt, index| excerpt.parts[index].fate = Fate::Folded;
        let may_go = |it: &Part| it.role != Role::Subject;
        // What one thing needed may go once that has gone.
        loop {
            let before = self.best.size();
            self.shed(&self.by_node(guesser, &|_| true), drop);
            self.shed(&self.each(&|it| may_go(it) && it.can_fold()), fold);
            self.shed(&self.by_node(guesser, &|it| it.fate == Fate::Folded), drop);
            self.shed(
                &self.each(&|it| may_go(it) && it.kind != Some(Kind::Node)),
                drop,
            );
            if self.best.size() == before {
                break;
            }
        }
        let is_other_pod = |it: &Part| it.kind == Some(Kind::Pod) && it.role == Role::Other;
        for field in FIELDS_OF_OTHER_PODS {
            self.trim(field, &is_other_pod);
        }
        for field in FIELDS_OF_NODES {
            self.trim(field, &|it| it.kind == Some(Kind::Node));
        }
        self.trim("/status", &|it| it.kind.is_some_and(|it| it != Kind::Node));
        self.trim("/ties", &|it| it.kind.is_none());
    }

    fn trim(&mut self, field: &str, test: &dyn Fn(&Part) -> bool) {
        let parts = self.each(&|it| test(it) && it.json.pointer(field).is_some());
        self.shed(&parts, &|excerpt, index| excerpt.parts[index].remove(field));
    }
}

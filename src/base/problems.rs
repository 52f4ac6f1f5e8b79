//! Diagnostics with codes. Code that reacts to a diagnostic looks at its [`Code`], never at its
//! words, and warnings with the same code are shown as one.

use std::ops::Deref;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Diagnostic, Span, Sym};

/// How many objects a repeated warning names.
const MAX_NAMED: usize = 20;
/// How many places the fix of a repeated warning changes at once.
const MAX_EDITS: usize = 500;

/// What a diagnostic is about. A text in it tells one cause from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    /// Nothing reacts to it, and only a warning in the same words repeats it.
    Other,
    /// A file ends inside a list or an object.
    CutOff,
    /// Lists and maps nest beyond the limit.
    TooDeep,
    UnknownAnchor,
    /// The input tells of a cluster, and has none of its nodes.
    NoNodes,
    /// The config enables a plugin at a point where nothing provides it.
    UnknownPlugin(Sym),
    /// The config names a plugin that Kubernetes has removed.
    RemovedPlugin,
    /// With the field's path, less its indexes.
    UnknownField(String),
    DuplicateField(String),
    /// With the value.
    UnknownValue(String),
    /// With the name of the lint.
    Lint(&'static str),
    /// These three have the reason.
    PodNotSimulated(String),
    Refused(String),
    WorkloadStalled(String),
    NotRolledOut,
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub code: Code,
    pub diagnostic: Box<Diagnostic>,
    /// What to call the object that has the problem, should many have it.
    pub object: Option<String>,
}

impl Diagnostic {
    pub(crate) fn code(self, code: Code) -> Problem {
        Problem {
            code,
            diagnostic: Box::new(self),
            object: None,
        }
    }
}

impl Problem {
    pub fn about(mut self, object: impl ToString) -> Self {
        self.object = Some(object.to_string());
        self
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Self {
        *problem.diagnostic
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        diagnostic.code(Code::Other)
    }
}

/// Calls a reader that reports plain diagnostics, as those of the public API do.
pub(crate) fn uncoded<T>(
    problems: &mut Vec<Problem>,
    read: impl FnOnce(&mut Vec<Diagnostic>) -> T,
) -> T {
    let mut found = Vec::new();
    let result = read(&mut found);
    problems.extend(found.into_iter().map(Problem::from));
    result
}

/// Diagnostics in the order in which they were found. A warning that repeats an earlier one only
/// adds to that one's count, objects and fix.
#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostics {
    diagnostics: Vec<Diagnostic>,
    /// By code, and for [`Code::Other`] by message too.
    repeats: FxHashMap<(Code, String), Repeats>,
}

#[derive(Clone, Debug)]
struct Repeats {
    index: usize,
    first: Diagnostic,
    places: IndexSet<(Option<Span>, Option<String>), FxBuildHasher>,
}

impl Diagnostics {
    pub fn push(&mut self, problem: impl Into<Problem>) {
        let Problem {
            code,
            diagnostic,
            object,
        } = problem.into();
        if !diagnostic.is_error() {
            let words = match code {
                Code::Other => diagnostic.message.clone(),
                _ => String::new(),
            };
            let repeats = self.repeats.entry((code, words));
            let repeats = repeats.or_insert_with(|| Repeats {
                index: self.diagnostics.len(),
                first: (*diagnostic).clone(),
                places: IndexSet::default(),
            });
            let is_new = repeats.places.insert((diagnostic.span, object));
            match self.diagnostics.get_mut(repeats.index) {
                Some(shown) if is_new => return repeats.fold(*diagnostic, shown),
                Some(_) => return,
                None => {}
            }
        }
        self.diagnostics.push(*diagnostic);
    }

    pub fn extend<P: Into<Problem>>(&mut self, problems: impl IntoIterator<Item = P>) {
        problems.into_iter().for_each(|problem| self.push(problem));
    }

    pub fn fold<P: Into<Problem>>(problems: impl IntoIterator<Item = P>) -> Vec<Diagnostic> {
        let mut folded = Self::default();
        folded.extend(problems);
        folded.diagnostics
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl Repeats {
    fn fold(&self, repeat: Diagnostic, shown: &mut Diagnostic) {
        let count = self.places.len();
        shown.message = format!("{} ({count} in all)", self.first.message);
        let places = self.places.iter().take(MAX_NAMED);
        let names: IndexSet<_> = places.filter_map(|(_, name)| name.as_deref()).collect();
        if !names.is_empty() {
            let mut hint = format!("this goes for {}", Vec::from_iter(names).join(", "));
            if count > MAX_NAMED {
                hint += &format!(" and {} more", count - MAX_NAMED);
            }
            shown.hints.truncate(self.first.hints.len());
            shown.hints.push(hint);
        }
        if let Some((fix, more)) = shown.fix.as_mut().zip(repeat.fix)
            && fix.label == more.label
            && fix.edits.len() < MAX_EDITS
            // Objects that share text through an alias ask for the same edit.
            && !more.edits.iter().any(|edit| fix.edits.contains(edit))
        {
            fix.edits.extend(more.edits);
        }
    }
}

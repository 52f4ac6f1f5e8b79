//! From some files to a scenario that is ready to run, or to the reasons why not.

use super::apply::with_kind;
use super::documents::Documents;
use super::evidence::Evidence;
use super::incomplete::endless_logs;
use super::loader::{Item, Loader, Options};
use super::{forms, pasted};
use crate::base::{Code, Diagnostic, Diagnostics, Order, Problem, SourceFile, counted};
use crate::scenario::Scenario;
use crate::yaml::read;

/// Beyond this many, problems are only counted.
const MAX_DIAGNOSTICS: usize = 200;

/// The scenario, unless one of the diagnostics is an error. Errors come first.
pub fn load(files: &[SourceFile], options: Options) -> (Option<Scenario>, Vec<Diagnostic>) {
    Loader::default().load(files, options)
}

/// Side B of a comparison. The first `shared` files are side A's; a config in a later one, or
/// else the Comparison's, takes the place of theirs.
pub fn load_other_side(
    files: &[SourceFile],
    shared: usize,
    options: Options,
) -> (Option<Scenario>, Vec<Diagnostic>) {
    Loader::default().load_other_side(files, shared, options)
}

impl Loader {
    /// As [`load`].
    pub fn load(
        &self,
        files: &[SourceFile],
        options: Options,
    ) -> (Option<Scenario>, Vec<Diagnostic>) {
        let loaded = load_side(self, files, None, options);
        (loaded.scenario, loaded.problems)
    }

    /// Also reads the messages and scores that a cluster gave. If they stand alone, the lack of
    /// nodes is no error.
    pub(crate) fn load_with_evidence(
        &self,
        files: &[SourceFile],
        options: Options,
    ) -> (Option<Scenario>, Vec<Diagnostic>, Option<Evidence>) {
        let mut loaded = load_side(self, files, None, options);
        let lack = (loaded.problems.first_mut()).filter(|_| loaded.lacks_only_nodes);
        let evidence = Evidence::of(files, lack);
        (loaded.scenario, loaded.problems, evidence)
    }

    /// As [`load_other_side`].
    pub fn load_other_side(
        &self,
        files: &[SourceFile],
        shared: usize,
        options: Options,
    ) -> (Option<Scenario>, Vec<Diagnostic>) {
        let loaded = load_side(self, files, Some(shared), options);
        (loaded.scenario, loaded.problems)
    }
}

struct Loaded {
    scenario: Option<Scenario>,
    /// Errors come first.
    problems: Vec<Diagnostic>,
    /// The one error is [`Code::NoNodes`].
    lacks_only_nodes: bool,
}

fn load_side(
    loader: &Loader,
    files: &[SourceFile],
    shared: Option<usize>,
    options: Options,
) -> Loaded {
    let as_written = load_documents(loader, files, shared, options);
    // Markdown, prompts and logs never parse, so input that loads is not searched for them.
    if as_written.scenario.is_some() {
        return as_written;
    }
    let mut notes = Vec::new();
    let cleared: Vec<_> = (0..)
        .zip(files)
        .map(|(index, file)| {
            let cleared = pasted::clear(&file.text);
            notes.extend(endless_logs(&file.text, index));
            notes.extend(cleared.note(index));
            SourceFile::new(&file.name, cleared.text)
        })
        .collect();
    let mut loaded = match notes.is_empty() {
        true => as_written,
        false => load_documents(&loader.for_trials(), &cleared, shared, options),
    };
    let problems = &mut loaded.problems;
    problems.extend(notes);
    let refusal = problems.first().filter(|it| it.is_error());
    if let Some(cause) = refusal.and_then(|it| forms::explain_refusal(files, it)) {
        let file = cause.span.map(|it| it.file);
        problems.retain(|it| it.span.is_some_and(|it| Some(it.file) != file));
        problems.insert(0, cause);
        loaded.lacks_only_nodes = false;
    }
    loaded
}

fn load_documents(
    loader: &Loader,
    files: &[SourceFile],
    shared: Option<usize>,
    options: Options,
) -> Loaded {
    let (mut documents, mut is_empty) = (Documents::default(), true);
    let mut shared_config = None;
    for (index, file) in files.iter().enumerate() {
        if shared == Some(index) {
            shared_config = documents.take_config_of_side_b();
        }
        if loader.applied.contains(&index) {
            let mut add =
                |item, kind: Option<&str>| documents.manifests.push(with_kind(item, kind));
            let error = read(&file.text, index as u32, &mut add).err();
            documents.problems.extend(error.map(Problem::from));
            continue;
        }
        loader.read(&file.text, index, &mut |item| {
            is_empty = false;
            match item {
                Item::Object(object) => documents.objects.push(object.clone()),
                Item::Other(document, kind) => {
                    documents.sort(document, kind.as_deref(), &file.text)
                }
                Item::Problem(problem) => documents.problems.push(problem.clone()),
            }
        });
    }
    if is_empty && documents.manifests.is_empty() && documents.problems.is_empty() {
        documents
            .problems
            .push(Diagnostic::warning("the input holds no objects").into());
    }
    match shared {
        Some(shared) if shared < files.len() => {
            documents.config = documents.config.or(shared_config)
        }
        Some(_) => documents.config = documents.take_config_of_side_b(),
        None => documents.gates_of_side_b.clear(),
    }
    let scenario = documents.assemble(loader, files, options);
    let errors = (documents.problems.iter()).filter(|it| it.diagnostic.is_error());
    let lacks_only_nodes = errors.map(|it| &it.code).eq([&Code::NoNodes]);
    let mut problems = Diagnostics::fold(documents.problems);
    problems.order_by_key(|problem| problem.severity);
    if problems.len() > MAX_DIAGNOSTICS {
        let more = problems.drain(MAX_DIAGNOSTICS..).count();
        problems.push(Diagnostic::note(format!(
            "{} not shown",
            counted(more, "more problem")
        )));
    }
    Loaded {
        scenario: scenario.filter(|_| !problems.iter().any(Diagnostic::is_error)),
        problems,
        lacks_only_nodes,
    }
}

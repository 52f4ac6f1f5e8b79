//! Loads one scenario after another, without reading again what has not changed.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::ops::Range;
use std::rc::Rc;

use super::admitted::Admitted;
use super::dump::Dump;
use super::incomplete::paged_list;
use super::kinds::keep_own_words;
use super::objects::decode_written_object;
use crate::api::{Kind, Object};
use crate::base::{Problem, SourceFile};
use crate::config::{CONFIG_KIND, Descriptor, Provenance};
use crate::features::{GateSetting, Release};
use crate::yaml::{Value, read};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Takes the place of the Scenario's `kubernetes`.
    pub release: Option<Release>,
    /// Gives each unknown plugin a stand-in that lets every pod through.
    pub stand_ins: bool,
}

/// The default has no dumps, and remembers nothing.
#[derive(Clone, Default)]
pub struct Loader {
    /// What a `Dump` document can name.
    pub dumps: Vec<Rc<Dump>>,
    pub(super) plugins: Vec<Descriptor>,
    /// The indexes of the files that are manifests to apply.
    pub(super) applied: Range<usize>,
    pub(super) feature_gates: Vec<GateSetting>,
    pub(super) cel_budget_factor: Option<NonZeroU32>,
    pub(super) needs_no_nodes: bool,
    /// By the index of the file.
    memory: Rc<RefCell<Vec<Option<Rc<Parsed>>>>>,
    last_admitted: Rc<RefCell<Option<(ObjectSources, Admitted)>>>,
    remembers: bool,
}

/// All that the admitted objects depend on.
#[derive(PartialEq)]
struct ObjectSources {
    /// Each file's name, with its text unless that only configures the scheduler.
    files: Vec<(String, Option<ByAddress<Parsed>>)>,
    dumps: Vec<ByAddress<Dump>>,
    release: Option<Release>,
    feature_gates: Vec<(String, bool)>,
    needs_no_nodes: bool,
}

struct ByAddress<T>(Rc<T>);

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

struct Parsed {
    text: String,
    items: Vec<Item<'static>>,
}

/// What a file holds, as far as that can be told without the other files.
pub(super) enum Item<'a> {
    Object(Object),
    /// With the kind that its List implies.
    Other(Value<'a>, Option<String>),
    Problem(Problem),
}

impl Loader {
    /// Keeps the objects of the files that it last loaded, for as long as their text stays the
    /// same.
    pub fn remembering() -> Self {
        Self {
            remembers: true,
            ..Self::default()
        }
    }

    /// Registers a plugin, which a config may then enable as it would any other.
    pub fn with_plugin(mut self, plugin: Descriptor) -> Self {
        self.plugins.push(plugin.provenance(Provenance::Scripted));
        self
    }

    /// The files with these indexes are applied to the cluster that the others describe.
    pub fn applying(self, files: Range<usize>) -> Self {
        Self {
            applied: files,
            ..self
        }
    }

    /// Sets a feature gate, whatever the Scenario's `featureGates` says of it.
    pub fn with_feature_gate(mut self, name: &str, on: bool) -> Self {
        let (name, span) = (name.to_owned(), None);
        self.feature_gates.push(GateSetting { name, on, span });
        self
    }

    /// Lets the scenario's CEL expressions take this many times the usual number of steps.
    pub fn with_cel_budget(mut self, factor: NonZeroU32) -> Self {
        self.cel_budget_factor = Some(factor);
        self
    }

    /// Loads a cluster's pods and messages even if none of its nodes is there.
    pub fn needing_no_nodes(mut self) -> Self {
        self.needs_no_nodes = true;
        self
    }

    /// For texts that are only tried out: it uses what is remembered, and adds nothing.
    pub fn for_trials(&self) -> Self {
        Self {
            remembers: false,
            ..self.clone()
        }
    }

    /// Frees the objects of dumps that are no longer open.
    #[cfg(all(target_arch = "wasm32", feature = "ui"))]
    pub(crate) fn forget_admitted(&self) {
        self.last_admitted.take();
    }

    /// What `admit` gives, or gave for files that differ from these only in their config.
    pub(super) fn admitted(
        &self,
        files: &[SourceFile],
        options: Options,
        admit: &mut dyn FnMut() -> Option<Admitted>,
    ) -> Option<Admitted> {
        let Some(sources) = self.object_sources(files, options) else {
            return admit();
        };
        if let Some((_, known)) =
            (self.last_admitted.borrow().as_ref()).filter(|it| it.0 == sources)
        {
            return Some(known.clone());
        }
        let admitted = admit()?;
        if self.remembers {
            self.last_admitted
                .replace(Some((sources, admitted.clone())));
        }
        Some(admitted)
    }

    /// `None` if a file is not remembered, and is more than a config.
    fn object_sources(&self, files: &[SourceFile], options: Options) -> Option<ObjectSources> {
        (!self.memory.borrow().is_empty() && self.applied.is_empty()).then_some(())?;
        let source = |(index, file): (usize, &SourceFile)| {
            let parsed = match self.only_configures(&file.text, index) {
                true => None,
                false => Some(ByAddress(self.remembered(&file.text, index)?)),
            };
            Some((file.name.clone(), parsed))
        };
        let gates = self.feature_gates.iter();
        Some(ObjectSources {
            files: files
                .iter()
                .enumerate()
                .map(source)
                .collect::<Option<_>>()?,
            dumps: self.dumps.iter().cloned().map(ByAddress).collect(),
            release: options.release,
            feature_gates: gates.map(|it| (it.name.clone(), it.on)).collect(),
            needs_no_nodes: self.needs_no_nodes,
        })
    }

    /// Also while it has a syntax error, as it often has between two keystrokes.
    fn only_configures(&self, text: &str, index: usize) -> bool {
        // A fix may edit a Scenario that does not parse.
        let mut only_configures = !text.contains("Scenario");
        if only_configures {
            self.read(text, index, &mut |item| {
                only_configures &= match item {
                    Item::Object(_) => false,
                    Item::Other(document, _) => configures(document),
                    Item::Problem(_) => true,
                }
            });
        }
        only_configures
    }

    fn remembered(&self, text: &str, index: usize) -> Option<Rc<Parsed>> {
        let known = self.memory.borrow().get(index).cloned().flatten();
        known.filter(|parsed| parsed.text == text)
    }

    pub(super) fn read(&self, text: &str, index: usize, take: &mut dyn FnMut(&Item)) {
        if let Some(parsed) = self.remembered(text, index) {
            return parsed.items.iter().for_each(take);
        }
        let mut items = Vec::new();
        read_items(text, index as u32, &mut |item| {
            take(&item);
            if self.remembers {
                items.push(match item {
                    Item::Object(object) => Item::Object(object),
                    Item::Other(document, kind) => Item::Other(document.into_owned(), kind),
                    Item::Problem(problem) => Item::Problem(problem),
                });
            }
        });
        if self.remembers {
            let (mut memory, text) = (self.memory.borrow_mut(), text.to_owned());
            let length = memory.len().max(index + 1);
            memory.resize(length, None);
            memory[index] = Some(Rc::new(Parsed { text, items }));
        }
    }
}

fn configures(document: &Value) -> bool {
    match document.text_at("kind") {
        Some("Plugin" | "ExtenderStub") => document.text_at("apiVersion") == Some("schedlab/v1"),
        kind => kind == Some(CONFIG_KIND),
    }
}

fn read_items(text: &str, file: u32, take: &mut dyn FnMut(Item)) {
    let mut problems = Vec::new();
    let result = read(text, file, &mut |mut document, implied_kind| {
        let implied_kind = implied_kind.filter(|kind| !kind.is_empty());
        let name = document.text_at("kind").or(implied_kind);
        match name.and_then(|name| Kind::parse(name, document.text_at("apiVersion"))) {
            Some(kind) => {
                let object = decode_written_object(kind, &mut document, text, &mut problems);
                problems
                    .drain(..)
                    .for_each(|problem| take(Item::Problem(problem)));
                object
                    .into_iter()
                    .for_each(|object| take(Item::Object(object)));
            }
            None => {
                keep_own_words(&mut document, text);
                take(Item::Other(document, implied_kind.map(str::to_owned)))
            }
        }
    });
    for problem in result
        .err()
        .into_iter()
        .chain(paged_list(text.as_bytes(), file))
    {
        take(Item::Problem(problem.into()));
    }
}

//! What a scenario is made from, and loading it with every warning that needs no run.

use crate::base::{Diagnostic, SourceFile};
use crate::features::Release;
use crate::lint::traps;
use crate::load::evidence::Evidence;
use crate::load::{Loader, Options};
use crate::scenario::Scenario;

/// All that a scenario is made from.
#[derive(Clone, Default)]
pub struct Input {
    pub files: Vec<SourceFile>,
    pub options: Options,
    pub loader: Loader,
}

/// The scenario, unless one of the diagnostics is an error.
type Loaded = (Option<Scenario>, Vec<Diagnostic>);

impl Input {
    pub fn new(files: Vec<SourceFile>, options: Options) -> Self {
        Self {
            files,
            options,
            loader: Loader::default(),
        }
    }

    /// The scenario, unless one of the diagnostics is an error.
    pub fn load(&self) -> Loaded {
        self.with_traps(self.loader.load(&self.files, self.options))
    }

    /// As [`Self::load`], with the messages and scores that a cluster gave. If they stand alone,
    /// the lack of nodes is no error.
    pub fn load_with_evidence(&self) -> (Loaded, Option<Evidence>) {
        let (scenario, diagnostics, evidence) =
            self.loader.load_with_evidence(&self.files, self.options);
        (self.with_traps((scenario, diagnostics)), evidence)
    }

    /// Side B of a comparison with `a`, which was loaded from the first `shared` files. A config
    /// in a later file, and `release`, take the place of those in its Comparison.
    pub fn load_side_b(&self, a: &Scenario, shared: usize, release: Option<Release>) -> Loaded {
        let written = a.other_side.as_ref().and_then(|side| side.release);
        let options = Options {
            release: release.or(written).or(Some(a.header.release)),
            ..self.options
        };
        self.with_traps(self.loader.load_other_side(&self.files, shared, options))
    }

    fn with_traps(&self, (scenario, mut diagnostics): Loaded) -> Loaded {
        diagnostics.extend(scenario.iter().flat_map(|it| traps(it, &self.files)));
        (scenario, diagnostics)
    }
}

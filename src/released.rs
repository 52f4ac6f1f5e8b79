//! The paths that released items had before they moved. Nothing inside the crate uses them.
//!
//! A module that is gone is exported from the crate's root. One that still exists exports its
//! namesake here. Those exports are hidden from the docs, and marked as deprecated so that
//! `cargo semver-checks` still counts them as public.

pub mod document {
    pub use crate::yaml::*;
}

pub use crate::analysis::compare;

pub mod explain {
    pub use crate::analysis::{
        ExpectationView, Fixes, TriedFix, Variations, causes, check_expectations, headroom,
        of_side_b,
    };
    pub use crate::lint::traps;
    pub use crate::report::*;
    pub use crate::scenario::ProfileChange;
    pub use crate::session::{Input, Session};
    pub use crate::yaml::apply;
}

pub mod scheduler {
    pub use crate::scheduler::{BindingFailure as Setback, SchedulingFailure as Miss};
}

pub mod scenario {
    use crate::base::{Diagnostic, Diagnostics};
    pub use crate::lint::volume_for;
    pub use crate::load::{
        Loader, Options, dump, fields, load, load_other_side, panes, read_object,
    };
    pub use crate::scenario::ScenarioDocument as Header;
    pub use crate::share::{link, redact};
    use crate::yaml::Value;

    /// No build gives this error: each runs CEL.
    pub const NEEDS_SCRIPTS: &str = "this build of schedlab runs no Plugin or ExtenderStub";

    impl Header {
        /// `source` is the text of the document's file.
        pub fn read(document: &Value, source: &str, problems: &mut Vec<Diagnostic>) -> Self {
            let mut found = Vec::new();
            let header = Self::from_document(document, source, &mut found);
            problems.extend(Diagnostics::fold(found));
            header
        }
    }
}

pub mod release {
    use crate::features;
    pub use crate::features::Release;

    macro_rules! behaviours {
        ($($name:ident)*) => {
            /// The first behaviours. This list is closed, so that a `match` on it stays complete.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum Behaviour { $($name),* }

            impl Behaviour {
                pub const ALL: &[Behaviour] = &[$(Behaviour::$name),*];

                pub fn about(self) -> &'static str {
                    features::Behaviour::from(self).about()
                }
            }

            impl From<Behaviour> for features::Behaviour {
                fn from(behaviour: Behaviour) -> Self {
                    match behaviour { $(Behaviour::$name => Self::$name),* }
                }
            }
        };
    }

    behaviours! {
        BetaConfigVersions MultiPointLoadsTwice SelectorSpread ProfileSampling QueueSortHasToMatch
        QueueSortNamesItself LeasesOnly SchedulingGates GatesListedFirst InTreeLimitsByDefault
        InTreeLimits PreemptionAtPreEnqueue DynamicResources Skip VolumeBindingPreScore Sidecars
        SidecarPorts PodLevelResources InPlaceResize SpreadRefinements SpreadKeysMergedOnCreate
        AffinityLabelKeys ImageLocalityCountsInitContainers ImageSpreadAtArrival TaintNamedInMessage
        OversizedPodUnresolvable VictimsSortedAgain BalancedSkipsBestEffort NarrowedNodesInMessage
        PreFiltersRunOn NarrowedNodesUnresolvable PreFilterRejectionPerNode
        StopsAtFirstFitWithoutScorers ExtenderHidesLoad ExtenderRejectionWakes ErrorsGoToBackoff
        NodeAnnotationEvents AnyNodeUpdateWakes PlacedPodWakesSpreading QueueingHints PopFromBackoff
        ErrorsBackOffApart VolumeAffinityReworded ReadWriteOncePod ReadWriteOncePodReworded
        RaisedVolumeLimitWakes CountsVolumeAttachments LocalVolumesNarrow IgnorableBindFallsThrough
        TaintChangeStandsForArrival EndOfNominationWakes NodeAffinitySkipsScore
        SidecarsCountInNodeScore AffinityHintComparesDomains AllFiltersRun ZeroRequestMustFit
        OneConflictingTermRejects MissingNamedNodeFails EmptySelectorSpreadsNothing
        BetaZoneLabelTranslated InTreeLimitsRefused BindErrorSaysRejected OverheadInWholeCores
        DynamicResourcesRegistered DynamicResourcesPreBind DynamicResourcesPreScore
        ValidationReworded StorageCapacityScoringGate MigrationTakenForGranted
    }
}

pub mod config {
    use crate::base::Diagnostic;
    use crate::config::{Args, Catalog, Upgraded, Written, upgrade_with};
    use crate::features::Release;
    use crate::yaml::Value;

    pub fn upgrade(config: serde_json::Value, release: Release) -> Result<Upgraded, String> {
        upgrade_with(config, &Catalog::built_in(release))
    }

    impl Args {
        /// In the default release. `None` for a plugin that has no arguments of its own.
        pub fn defaults(plugin: &str) -> Option<Self> {
            let catalog = Catalog::built_in(Release::default());
            catalog.schema(plugin)?.defaults()
        }
    }

    impl Written {
        pub fn decode(
            document: Value<'static>,
            is_yaml: bool,
            release: Release,
        ) -> Result<Self, Vec<Diagnostic>> {
            Self::decode_with(document, is_yaml, &Catalog::built_in(release), release)
        }

        /// The refusal of any other kind in the scheduler's API group.
        pub fn wrong_kind(kind: &str, version: &str) -> Diagnostic {
            Self::wrong_kind_with(kind, version, &Catalog::built_in(Release::default()))
        }
    }
}

pub mod out_of_tree {
    use std::rc::Rc;

    use crate::cel::Runtime;
    use crate::config::{Args, Catalog, Config, PluginInfo};
    use crate::features::Release;
    use crate::framework::{AnyPlugin, Framework};
    use crate::plugins::Registry;
    use crate::plugins::out_of_tree::descriptors;

    pub fn catalog() -> [PluginInfo; 2] {
        descriptors().map(|plugin| plugin.info)
    }

    /// `None` if there is no such plugin, and `Err` if it refuses its arguments.
    pub fn start(
        name: &str,
        args: &serde_json::Value,
    ) -> Option<Result<Rc<dyn AnyPlugin>, String>> {
        catalog().iter().find(|plugin| plugin.name == name)?;
        Catalog::with_out_of_tree(Release::default()).start(name, &Args::Opaque(args.clone()))
    }

    impl Registry {
        /// Starts the scenario's own plugins, and those that schedlab has for any release.
        pub fn frameworks(&self, config: &Config, runtime: &Rc<Runtime>) -> Vec<Rc<Framework>> {
            let mut catalog = Catalog::with_out_of_tree(Release::default());
            for release in Release::ALL {
                crate::plugins::in_tree(release).for_each(|it| catalog.register(it));
            }
            self.start_profiles(&catalog, config, runtime)
        }
    }
}

pub mod script {
    pub use crate::cel::*;
}

impl crate::cluster::Cluster {
    #[doc(hidden)]
    #[deprecated]
    pub fn crowded(
        &self,
        id: crate::cluster::NodeId,
    ) -> Option<(
        &crate::cluster::NodeInfo,
        &[std::rc::Rc<crate::cluster::PodInfo>],
    )> {
        self.node_with_nominated(id)
    }
}

// The cells that copies of a cluster share only say which indexes are worth making.
impl std::panic::UnwindSafe for crate::cluster::Cluster {}

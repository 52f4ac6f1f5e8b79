//! The paths that released items had before they moved. Nothing inside the crate uses them.
//!
//! A module that is gone is exported from the crate's root. One that still exists exports its
//! namesake here. Those exports are hidden from the docs, and marked as deprecated so that
//! `cargo semver-checks` still counts them as public.

pub mod document {
    pub use crate::yaml::*;
}

pub mod explain {
    pub use crate::lint::traps;
    pub use crate::scenario::ProfileChange;
    pub use crate::session::{Input, Session};
    pub use crate::yaml::apply;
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
    #[doc(hidden)]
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

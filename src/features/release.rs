//! A release, resolved to its behaviours.

use std::fmt;

use super::Behaviour;
use crate::base::Diagnostic;

/// A release that is simulated, with the behaviours that it and its feature gates give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    pub(super) minor: u8,
    patch: u8,
    /// A bit for each behaviour.
    behaviours: [u8; Behaviour::ALL.len().div_ceil(8)],
}

impl Release {
    /// Those that have been recorded, oldest first and with default feature gates.
    pub const ALL: [Release; 7] = [
        Self::new(25, 3),
        Self::new(29, 4),
        Self::new(30, 3),
        Self::new(31, 4),
        Self::new(32, 3),
        Self::new(33, 4),
        Self::new(34, 3),
    ];
    /// Those of [`Self::ALL`], and the later ones, which are written from their source.
    pub const SIMULATED: &[Release] = &{
        let [a, b, c, d, e, f, g] = Self::ALL;
        [a, b, c, d, e, f, g, Self::new(35, 7), Self::new(36, 2)]
    };
    pub(crate) const NEWEST: Release = Self::SIMULATED[Self::SIMULATED.len() - 1];

    const fn new(minor: u8, patch: u8) -> Self {
        let mut release = Self {
            minor,
            patch,
            behaviours: [0; _],
        };
        let mut behaviours = Behaviour::ALL;
        while let [behaviour, rest @ ..] = behaviours {
            release = release.with(*behaviour, behaviour.is_default_in(minor));
            behaviours = rest;
        }
        release
    }

    #[inline(always)]
    pub fn has(self, behaviour: impl Into<Behaviour>) -> bool {
        let index = behaviour.into() as usize;
        self.behaviours[index / 8] >> (index % 8) & 1 != 0
    }

    /// This release with one behaviour switched on or off.
    pub const fn with(mut self, behaviour: Behaviour, on: bool) -> Self {
        let (byte, bit) = (behaviour as usize / 8, behaviour as usize % 8);
        self.behaviours[byte] = self.behaviours[byte] & !(1 << bit) | (on as u8) << bit;
        self
    }

    pub fn is_recorded(self) -> bool {
        Self::ALL.iter().any(|it| it.minor == self.minor)
    }

    /// For wherever a release is offered: its patch version, and a caveat if it is not recorded.
    pub fn label(self) -> String {
        match self.is_recorded() {
            true => self.patch_version(),
            false => format!("{} (from source, not recorded)", self.patch_version()),
        }
    }

    /// A warning that a run has met one of this release's known bugs, with a release that lacks it.
    /// `is_bug` tells whether having the behaviour is the bug, or lacking it.
    pub fn known_bug(
        self,
        behaviour: impl Into<Behaviour>,
        is_bug: bool,
        what: &str,
    ) -> Diagnostic {
        let behaviour = behaviour.into();
        let sound = Self::ALL
            .into_iter()
            .filter(|release| release.has(behaviour) != is_bug)
            .min_by_key(|release| release.minor.abs_diff(self.minor));
        let warning = Diagnostic::warning(format!(
            "this is a known bug in kube-scheduler {}: {what}",
            self.patch_version()
        ));
        sound.into_iter().fold(warning, |warning, sound| {
            warning.hint(format!(
                "Kubernetes {} does not have it",
                sound.patch_version()
            ))
        })
    }

    /// Such as "1.34.3": the exact release that was recorded or read.
    pub fn patch_version(self) -> String {
        format!("{self}.{}", self.patch)
    }

    /// What to tell someone who asked for a release that is not this one.
    pub fn stands_in_for(self, version: &str) -> String {
        format!(
            "Kubernetes {version} has not been recorded, so {} is used instead",
            self.label()
        )
    }

    /// The release that stands for a version such as `v1.27.3-eks-1`, and whether it has
    /// the same minor version.
    pub fn nearest(version: &str) -> Result<(Release, bool), String> {
        let minor = Self::minor_of(version)
            .ok_or_else(|| format!("{version:?} is not a Kubernetes release such as \"1.34\""))?;
        let release = Self::SIMULATED
            .iter()
            .copied()
            .find(|release| release.minor >= minor)
            .unwrap_or(Self::NEWEST);
        Ok((release, release.minor == minor))
    }

    pub(crate) fn minor_of(version: &str) -> Option<u8> {
        let rest = version.trim().trim_start_matches('v').strip_prefix("1.")?;
        let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok()
    }

    pub(crate) fn is_older_than(self, version: &str) -> bool {
        Self::minor_of(version) > Some(self.minor)
    }
}

impl Default for Release {
    /// A scenario that names no release must give the same answer for ever, so this never moves.
    fn default() -> Self {
        const { Self::new(34, 3) }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

//! Sets feature gates on a release, and refuses what its programs would refuse.

use super::known_gates::KnownGate;
use super::simulated_gates::can_change_a_result;
use super::{Behaviour, Release};
use crate::base::{Diagnostic, Span, listed, nearest};

const GROUPS: [&str; 2] = ["AllAlpha", "AllBeta"];

/// One entry of `featureGates` or `--feature-gates`.
#[derive(Clone, Debug)]
pub(crate) struct GateSetting {
    pub name: String,
    pub on: bool,
    pub span: Option<Span>,
}

impl GateSetting {
    /// The error for a name that no release has.
    pub fn misspelling(&self) -> Option<Diagnostic> {
        let gates = || {
            Release::SIMULATED
                .iter()
                .copied()
                .rev()
                .flat_map(Release::known_gates)
        };
        let names = || gates().map(|gate| gate.name).chain(GROUPS);
        names().all(|name| name != self.name).then(|| {
            let likely = nearest(&self.name, names());
            (likely.into_iter()).fold(self.unrecognized(), Diagnostic::correct_to)
        })
    }

    fn unrecognized(&self) -> Diagnostic {
        Diagnostic::error(format!("unrecognized feature gate: {}", self.name)).at(self.span)
    }

    fn refusal(&self, release: Release) -> Option<Diagnostic> {
        let Self { name, on, .. } = self;
        let Some(gate) = release.known_gate(name) else {
            let has_it = |release: &Release| release.known_gate(name).is_some();
            let releases = Vec::from_iter(Release::SIMULATED.iter().copied().filter(has_it));
            let hint = format!(
                "Kubernetes {release} does not have it, unlike {}",
                listed(&releases)
            );
            let elsewhere = || (!releases.is_empty()).then(|| self.unrecognized().hint(hint));
            return self.misspelling().or_else(elsewhere);
        };
        (gate.is_locked() && gate.default() != Some(*on)).then(|| {
            let message = format!(
                "cannot set feature gate {name} to {on}, feature is locked to {}",
                !on
            );
            Diagnostic::error(message).at(self.span)
        })
    }
}

/// The last setting that names the gate, or else the last for its whole stage.
fn setting_of(gate: KnownGate, settings: &[GateSetting]) -> Option<&GateSetting> {
    let named = |name: &str| settings.iter().rfind(|it| it.name == name);
    named(gate.name).or_else(|| named(gate.group()?))
}

impl Release {
    pub(crate) fn with_gates(
        self,
        settings: &[GateSetting],
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        if settings.is_empty() {
            return self;
        }
        let is_last = |it: &&GateSetting| {
            (settings.iter().rfind(|other| other.name == it.name))
                .is_some_and(|last| std::ptr::eq(last, *it))
        };
        problems.extend(
            settings
                .iter()
                .filter(is_last)
                .filter_map(|it| it.refusal(self)),
        );
        problems.extend(self.unmet_dependencies(settings));
        let (mut release, mut idle, mut missing) = (self, Vec::new(), Vec::new());
        for gate in self.known_gates() {
            let Some(setting) = setting_of(gate, settings) else {
                continue;
            };
            release = release.with_gate(gate.name, setting.on).unwrap_or(release);
            let is_changed = gate.default() != Some(setting.on) && !gate.is_locked();
            match self.simulated_gate(gate.name) {
                Some(simulated) if is_changed && self.minor < simulated.exact_since => {
                    let message = format!(
                        "the feature gate {} is simulated as it works in 1.{}, and {self} may \
                         differ in details",
                        gate.name, simulated.exact_since
                    );
                    problems.push(Diagnostic::warning(message).at(setting.span));
                }
                Some(_) => {}
                None if can_change_a_result(gate.name) && is_changed => {
                    missing.push((gate.name, setting.span))
                }
                None if setting.name == gate.name => idle.push((gate.name, setting.span)),
                None => {}
            }
        }
        let names = |gates: &[(&str, _)]| listed(gates.iter().map(|it| it.0));
        problems.extend(missing.first().map(|&(_, span)| {
            let message = format!(
                "setting {} is not simulated on Kubernetes {self}, and could change these results",
                names(&missing)
            );
            Diagnostic::warning(message).at(span)
        }));
        problems.extend(idle.first().map(|&(_, span)| {
            let message = format!("setting {} changes nothing that is simulated", names(&idle));
            Diagnostic::note(message).at(span)
        }));
        release
    }

    fn unmet_dependencies(self, settings: &[GateSetting]) -> impl Iterator<Item = Diagnostic> {
        let is_on = move |gate: KnownGate| {
            setting_of(gate, settings).map_or(gate.default() == Some(true), |it| it.on)
        };
        let checked = (self.known_gates()).filter(move |_| self.has(Behaviour::GateDependencies));
        checked
            .filter(move |&gate| is_on(gate))
            .filter_map(move |gate| {
                let needed = gate.dependencies().filter_map(|name| self.known_gate(name));
                let off = Vec::from_iter(needed.filter(|&it| !is_on(it)));
                let cause = setting_of(*off.first()?, settings).or(setting_of(gate, settings));
                let message = format!(
                    "{} is enabled, but depends on features that are disabled: [{}]",
                    gate.name,
                    Vec::from_iter(off.iter().map(|it| it.name)).join(" ")
                );
                Some(Diagnostic::error(message).at(cause.and_then(|it| it.span)))
            })
    }
}

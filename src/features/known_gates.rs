//! Every feature gate that each release accepts, whether or not it has to do with scheduling.

use super::Release;

const TABLE: &str = include_str!("gates.txt");

/// A gate as one release has it.
#[derive(Clone, Copy)]
pub(super) struct KnownGate {
    pub name: &'static str,
    /// Its letter in the table.
    state: char,
    dependencies: &'static str,
}

impl KnownGate {
    pub fn default(self) -> Option<bool> {
        (self.state != '?').then_some(self.state.is_uppercase())
    }

    pub fn is_locked(self) -> bool {
        matches!(self.state, 'l' | 'L')
    }

    /// The gate that sets all those of its stage.
    pub fn group(self) -> Option<&'static str> {
        match self.state {
            'a' | 'A' => Some("AllAlpha"),
            'b' | 'B' => Some("AllBeta"),
            _ => None,
        }
    }

    pub fn dependencies(self) -> impl Iterator<Item = &'static str> {
        self.dependencies.split_whitespace()
    }
}

impl Release {
    pub(super) fn known_gates(self) -> impl Iterator<Item = KnownGate> {
        let column = Self::SIMULATED.iter().position(|it| it.minor == self.minor);
        let rows = TABLE.lines().filter(|line| !line.starts_with('#'));
        rows.filter_map(move |row| {
            let (states, rest) = row.split_once(' ')?;
            let (name, dependencies) = rest.split_once(' ').unwrap_or((rest, ""));
            let state = states.chars().nth(column?).filter(|&it| it != '.')?;
            Some(KnownGate {
                name,
                state,
                dependencies,
            })
        })
    }

    pub(super) fn known_gate(self, name: &str) -> Option<KnownGate> {
        self.known_gates().find(|gate| gate.name == name)
    }
}

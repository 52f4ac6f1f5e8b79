//! What plugins answer. A rejection is a small value that is put into words only when read.

use crate::base::{Sym, sym};
use crate::cluster::PodInfo;

/// What sets apart an error of [`Failure::not_simulated`], however it is wrapped on its way out.
const NOT_SIMULATED: &str = "beyond what schedlab simulates: ";

pub type Verdict = Result<(), Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Rejected(Rejection),
    Error(Sym),
}

impl Failure {
    /// Upstream's `Unschedulable`: evicting pods might help.
    pub const fn unschedulable(reason: &'static str) -> Self {
        Self::Rejected(Rejection {
            reason: Reason::Text(reason),
            unresolvable: false,
        })
    }

    /// Upstream's `UnschedulableAndUnresolvable`: no eviction would help.
    pub const fn unresolvable(reason: &'static str) -> Self {
        Self::Rejected(Rejection {
            reason: Reason::Text(reason),
            unresolvable: true,
        })
    }

    pub fn error(message: &str) -> Self {
        Self::Error(sym(message))
    }

    /// Ends the attempt, and the pod is reported as not simulated.
    pub(crate) fn not_simulated(why: &str) -> Self {
        Self::error(&format!("{NOT_SIMULATED}{why}"))
    }

    /// The `why` of such a failure, from the message of the attempt that it ended.
    pub(crate) fn why_not_simulated(message: &str) -> Option<&str> {
        Some(message.split_once(NOT_SIMULATED)?.1)
    }

    pub fn message(&self, pod: &PodInfo) -> String {
        match self {
            Self::Rejected(rejection) => rejection.reason.words(pod).join(", "),
            Self::Error(message) => message.to_string(),
        }
    }
}

/// A reason made at run time, as a [`Reason::Text`] needs it.
pub fn interned(text: &str) -> &'static str {
    sym(text).as_str()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rejection {
    pub reason: Reason,
    pub unresolvable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Text(&'static str),
    /// Several reasons, one a line.
    Lines(&'static str),
    /// Those of the texts whose bits are set.
    Flags(&'static [&'static str; 4], u8),
    /// A bit each for pods, cpu, memory, ephemeral-storage, then the pod's scalar requests.
    Insufficient(u64),
    Taint {
        key: Sym,
        value: Sym,
    },
}

impl Reason {
    pub fn words(&self, pod: &PodInfo) -> Vec<String> {
        fn chosen(all: impl Iterator<Item = String>, bits: u64) -> Vec<String> {
            all.zip(0..u64::BITS)
                .filter(|(_, bit)| bits >> bit & 1 != 0)
                .map(|(text, _)| text)
                .collect()
        }
        match *self {
            Self::Text("") => Vec::new(),
            Self::Text(text) => vec![text.to_owned()],
            Self::Lines(text) => text.lines().map(str::to_owned).collect(),
            Self::Flags(texts, bits) => {
                chosen(texts.iter().map(|&text| text.to_owned()), bits.into())
            }
            Self::Insufficient(bits) => {
                let scalars = pod.requests.scalars.iter().map(|(name, _)| name.as_str());
                let lacking = ["cpu", "memory", "ephemeral-storage"]
                    .into_iter()
                    .chain(scalars)
                    .map(|name| format!("Insufficient {name}"));
                chosen(
                    std::iter::once("Too many pods".to_owned()).chain(lacking),
                    bits,
                )
            }
            Self::Taint { key, value } => {
                vec![format!("node(s) had untolerated taint {{{key}: {value}}}")]
            }
        }
    }
}

//! A count of what a link does not hold.

use std::collections::BTreeMap;

use crate::base::counted;

/// In the order in which a summary names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omission {
    Secret,
    EnvValue,
    TlsKey,
    UrlPassword,
    Annotation,
    Field,
    Object,
    Comment,
    PastedLine,
    StrayText,
    /// Nothing of this document, which must still be written anew to stand for what others lose.
    Elsewhere,
}

impl Omission {
    fn noun(self) -> Option<&'static str> {
        Some(match self {
            Self::Secret => "Secret",
            Self::EnvValue => "env value",
            Self::TlsKey => "TLS key",
            Self::UrlPassword => "URL password",
            Self::Annotation => "annotation",
            Self::Field => "unread field",
            Self::Object => "unread object",
            Self::Comment => "comment",
            Self::PastedLine => "log or prompt line",
            Self::StrayText => "stray value",
            Self::Elsewhere => return None,
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct LeftOut(BTreeMap<Omission, usize>);

impl LeftOut {
    pub fn add(&mut self, what: Omission, count: usize) {
        if count > 0 {
            *self.0.entry(what).or_default() += count;
        }
    }

    pub fn count(&self, what: Omission) -> usize {
        self.0.get(&what).copied().unwrap_or(0)
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// Such as "1 Secret, 4 env values", unless nothing was left out.
    pub fn summary(&self) -> Option<String> {
        let counts = self
            .0
            .iter()
            .filter_map(|(what, &n)| Some(counted(n, what.noun()?)));
        Some(counts.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }
}

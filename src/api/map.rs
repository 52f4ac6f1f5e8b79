//! Small maps with interned keys.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Quantity;
use crate::base::{CowVec, Order, Sym};

/// Sorted by key. At the size of a label set, comparing pointers in a row beats hashing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SymMap<V>(CowVec<(Sym, V)>);

pub type Labels = SymMap<Sym>;
pub type ResourceList = SymMap<Quantity>;

impl<V> Default for SymMap<V> {
    fn default() -> Self {
        Self(CowVec::Own(Vec::new()))
    }
}

impl<V> SymMap<V> {
    pub fn get(&self, key: Sym) -> Option<&V> {
        self.0
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, value)| value)
    }

    pub fn contains(&self, key: Sym) -> bool {
        self.get(key).is_some()
    }

    pub fn insert(&mut self, key: Sym, value: V) {
        match self.0.binary_search_by_key(&key, |(known, _)| *known) {
            Ok(index) => self.0.to_mut()[index].1 = value,
            Err(index) => self.0.to_mut().insert(index, (key, value)),
        }
    }

    pub fn remove(&mut self, key: Sym) {
        self.0.to_mut().retain(|(known, _)| *known != key);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, &V)> {
        self.0.iter().map(|(key, value)| (*key, value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From now on its copies take no memory of their own, until they are changed.
    pub(crate) fn share(&mut self)
    where
        V: Clone,
    {
        self.0.share();
    }
}

impl<V: Copy + PartialEq> SymMap<V> {
    pub fn includes(&self, other: &Self) -> bool {
        other
            .iter()
            .all(|(key, value)| self.get(key) == Some(value))
    }

    /// Adds the entries of `defaults` whose keys are missing.
    pub fn fill_from(&mut self, defaults: &Self) {
        for (key, &value) in defaults.iter() {
            if !self.contains(key) {
                self.insert(key, value);
            }
        }
    }
}

impl<V> FromIterator<(Sym, V)> for SymMap<V> {
    /// Of two entries with one key, the last wins.
    fn from_iter<I: IntoIterator<Item = (Sym, V)>>(entries: I) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.reverse();
            entries.order_by_key(|(key, _)| *key);
            entries.dedup_by_key(|(key, _)| *key);
        }
        Self(CowVec::Own(entries))
    }
}

impl<V: Serialize> Serialize for SymMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for SymMap<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<V>(PhantomData<V>);

        impl<'de, V: Deserialize<'de>> Visitor<'de> for Entries<V> {
            type Value = SymMap<V>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<SymMap<V>, A::Error> {
                let mut entries = Vec::with_capacity(access.size_hint().unwrap_or(0));
                while let Some(entry) = access.next_entry()? {
                    entries.push(entry);
                }
                Ok(entries.into_iter().collect())
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

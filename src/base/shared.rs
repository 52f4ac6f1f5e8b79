//! A list and a map that are cheap to copy, for what a forked run holds of every pod. Copies share
//! small parts, and a write copies only the part that it changes.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// About how many items a part holds.
const PART: usize = 128;

#[derive(Clone, Debug)]
pub(crate) struct SharedVec<T>(Rc<Vec<Rc<Vec<T>>>>);

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<T: Clone> SharedVec<T> {
    pub fn len(&self) -> usize {
        (self.0.last()).map_or(0, |last| (self.0.len() - 1) * PART + last.len())
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        &self.0[index / PART][index % PART]
    }

    pub fn replace(&mut self, index: usize, item: T) -> T {
        let part = Rc::make_mut(&mut Rc::make_mut(&mut self.0)[index / PART]);
        std::mem::replace(&mut part[index % PART], item)
    }

    pub fn push(&mut self, item: T) {
        let parts = Rc::make_mut(&mut self.0);
        match parts.last_mut().filter(|last| last.len() < PART) {
            Some(last) => Rc::make_mut(last).push(item),
            None => parts.push(Rc::new(vec![item])),
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let parts = Rc::make_mut(&mut self.0);
        let item = Rc::make_mut(parts.last_mut()?).pop();
        parts.pop_if(|last| last.is_empty());
        item
    }

    pub fn iter_from(&self, start: usize) -> impl Iterator<Item = &T> {
        let parts = self.0[start / PART..].iter();
        parts.flat_map(|part| part.iter()).skip(start % PART)
    }
}

/// It cannot be iterated over, so no answer depends on how it is divided.
#[derive(Clone, Debug)]
pub(crate) struct SharedMap<K, V> {
    /// A power of two of them.
    parts: Vec<Rc<FxHashMap<K, V>>>,
    len: usize,
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self {
            parts: vec![Rc::default()],
            len: 0,
        }
    }
}

impl<K: Copy + Hash + Eq, V: Clone> SharedMap<K, V> {
    /// A part's own table goes by the lowest and the highest bits of the hash.
    #[inline(always)]
    fn part_of(&self, key: K) -> usize {
        (FxBuildHasher.hash_one(key) >> 12) as usize & (self.parts.len() - 1)
    }

    fn part_mut(&mut self, key: K) -> &mut FxHashMap<K, V> {
        let part = self.part_of(key);
        Rc::make_mut(&mut self.parts[part])
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.parts[self.part_of(key)].get(&key)
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.get(key)?;
        self.part_mut(key).get_mut(&key)
    }

    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        if self.get(key).is_none() {
            self.insert(key, V::default());
        }
        self.part_mut(key).entry(key).or_default()
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.reserve(1);
        let old = self.part_mut(key).insert(key, value);
        self.len += usize::from(old.is_none());
        old
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        self.get(key)?;
        self.len -= 1;
        self.part_mut(key).remove(&key)
    }

    pub fn reserve(&mut self, more: usize) {
        let wanted = (self.len + more).div_ceil(PART);
        if wanted > self.parts.len() {
            let part = || Rc::new(FxHashMap::with_capacity_and_hasher(PART / 2, FxBuildHasher));
            let parts = std::iter::repeat_with(part).take(wanted.next_power_of_two());
            for old in std::mem::replace(&mut self.parts, parts.collect()) {
                for (key, value) in Rc::unwrap_or_clone(old) {
                    self.part_mut(key).insert(key, value);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_items_while_its_copy_changes() {
        let mut list = SharedVec::default();
        (0..2 * PART).for_each(|it| list.push(it));
        let mut copy = list.clone();
        assert_eq!(copy.replace(3, 0), 3);
        assert!((PART - 1..2 * PART).rev().all(|it| copy.pop() == Some(it)));
        assert_eq!((copy.len(), *copy.get(3)), (PART - 1, 0));
        for start in [0, 1, PART, PART + 1, 2 * PART] {
            assert!(list.iter_from(start).copied().eq(start..2 * PART));
        }
    }

    #[test]
    fn a_map_keeps_its_entries_while_its_copy_changes_and_grows() {
        let mut map = SharedMap::default();
        (0..1000).for_each(|it| _ = map.insert(it, it));
        let mut copy = map.clone();
        assert_eq!((copy.remove(1), copy.insert(2, 0)), (Some(1), Some(2)));
        (3..5000).for_each(|it| *copy.get_or_default(it) += 1);
        assert!((0..1000).all(|it| map.get(it) == Some(&it)) && map.get(1000).is_none());
        let found = [1, 2, 999, 4999].map(|it| copy.get(it).copied());
        assert_eq!(found, [None, Some(0), Some(1000), Some(1)]);
    }
}

//! The cluster's pods by `namespace/name`.

use std::rc::Rc;

use super::PodInfo;
use crate::base::{SharedMap, SharedVec, Sym};

/// In the order of their arrival, except that the last takes the place of one that goes.
#[derive(Clone, Debug, Default)]
pub(super) struct PodTable {
    pods: SharedVec<Rc<PodInfo>>,
    places: SharedMap<Sym, u32>,
}

impl PodTable {
    pub fn len(&self) -> usize {
        self.pods.len()
    }

    pub fn reserve(&mut self, more: usize) {
        self.places.reserve(more);
    }

    #[inline]
    pub fn place_of(&self, name: Sym) -> Option<usize> {
        Some(*self.places.get(name)? as usize)
    }

    #[inline]
    pub fn get(&self, name: Sym) -> Option<&Rc<PodInfo>> {
        Some(self.pods.get(self.place_of(name)?))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<PodInfo>> {
        self.pods.iter_from(0)
    }

    /// Returns the pod that had this name.
    pub fn insert(&mut self, pod: Rc<PodInfo>) -> Option<Rc<PodInfo>> {
        if let Some(place) = self.place_of(pod.name) {
            return Some(self.pods.replace(place, pod));
        }
        self.places.insert(pod.name, self.pods.len() as u32);
        self.pods.push(pod);
        None
    }

    pub fn remove(&mut self, name: Sym) -> Option<Rc<PodInfo>> {
        let (place, last) = (self.places.remove(name)?, self.pods.pop()?);
        if last.name == name {
            return Some(last);
        }
        self.places.insert(last.name, place);
        Some(self.pods.replace(place as usize, last))
    }
}

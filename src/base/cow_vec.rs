//! A list that can be shared between copies, and is copied by the first write to one.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) enum CowVec<T> {
    Own(Vec<T>),
    Shared(Arc<Shared<T>>),
}

pub(crate) struct Shared<T> {
    items: Vec<T>,
    /// Kept so that a write needs no `T: Clone`, which the released `SymMap` does not ask for.
    copy: fn(&[T]) -> Vec<T>,
}

impl<T> CowVec<T> {
    pub fn share(&mut self)
    where
        T: Clone,
    {
        if let Self::Own(items) = self
            && !items.is_empty()
        {
            *self = Self::Shared(Arc::new(Shared {
                items: std::mem::take(items),
                copy: <[T]>::to_vec,
            }));
        }
    }

    pub fn to_mut(&mut self) -> &mut Vec<T> {
        match self {
            Self::Own(items) => items,
            Self::Shared(shared) => {
                *self = Self::Own((shared.copy)(&shared.items));
                self.to_mut()
            }
        }
    }
}

impl<T> Deref for CowVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Own(items) => items,
            Self::Shared(shared) => &shared.items,
        }
    }
}

impl<T: PartialEq> PartialEq for CowVec<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for CowVec<T> {}

impl<T: Hash> Hash for CowVec<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<T: fmt::Debug> fmt::Debug for CowVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

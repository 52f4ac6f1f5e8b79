//! Stable sorting in little code. The standard sorts add some 7 kB of wasm for each place that
//! uses one, and nearly all of our lists are short.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if !self.is_sorted_by(|a, b| compare(a, b).is_le()) {
            tiny_sort::stable::sort_by(self, compare);
        }
    }
}

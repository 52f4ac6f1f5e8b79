//! A binary heap that compares exactly when Go's `container/heap` does. A QueueSort plugin's calls
//! are shown to the user, and it may be no consistent order, which `BinaryHeap` assumes.

#[derive(Clone)]
pub struct Heap<T>(Vec<T>);

impl<T> Default for Heap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Heap<T> {
    pub fn items(&self) -> &[T] {
        &self.0
    }

    /// For changes that keep the order.
    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.0
    }

    pub fn push(&mut self, item: T, less: impl Fn(&T, &T) -> bool) {
        self.0.push(item);
        self.sift_up(self.0.len() - 1, &less);
    }

    /// Index 0 is the least item.
    pub fn remove(&mut self, index: usize, less: impl Fn(&T, &T) -> bool) -> Option<T> {
        let item = (index < self.0.len()).then(|| self.0.swap_remove(index))?;
        if index < self.0.len() && !self.sift_down(index, &less) {
            self.sift_up(index, &less);
        }
        Some(item)
    }

    fn sift_up(&mut self, mut index: usize, less: &impl Fn(&T, &T) -> bool) {
        while index > 0 && less(&self.0[index], &self.0[(index - 1) / 2]) {
            self.0.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
    }

    /// Whether the item moved.
    fn sift_down(&mut self, start: usize, less: &impl Fn(&T, &T) -> bool) -> bool {
        let mut index = start;
        while let Some(left) = self.0.get(2 * index + 1) {
            let right_is_less = self
                .0
                .get(2 * index + 2)
                .is_some_and(|right| less(right, left));
            let child = 2 * index + 1 + usize::from(right_is_less);
            if !less(&self.0[child], &self.0[index]) {
                break;
            }
            self.0.swap(index, child);
            index = child;
        }
        index > start
    }
}

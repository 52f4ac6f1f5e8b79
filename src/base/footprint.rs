//! Roughly how much memory a value takes, for the limits on what templates make.

use std::hash::{Hash, Hasher};

/// Hashing visits every field, so the bytes that it is given add up to the contents.
struct ByteCount(usize);

impl Hasher for ByteCount {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    /// As on a 64-bit machine, so that the page and the command draw the line at one place.
    fn write_usize(&mut self, _: usize) {
        self.0 += 8;
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}

/// Lists have headers and spare room, which make about three times their contents.
pub(crate) fn footprint(value: &impl Hash) -> u64 {
    let mut count = ByteCount(0);
    value.hash(&mut count);
    3 * count.finish()
}

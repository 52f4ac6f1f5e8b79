//! A node's cpu and memory as pairs of doubles. The resource plugins read them for every node of
//! every attempt, and one SIMD instruction divides both.

/// Below this, sums and hundredfolds are exact in a double, and a quotient cannot round across a
/// whole number. So the results are those of upstream's integers.
pub const EXACT_BELOW: i64 = 1 << 44;

/// Millicores and bytes.
pub type Pair = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub struct Compute {
    /// Never zero.
    pub allocatable: Pair,
    pub requested: Pair,
    pub non_zero_requested: Pair,
}

impl Compute {
    /// `None` for amounts that must be counted in integers.
    pub fn pair(milli_cpu: i64, memory: i64) -> Option<Pair> {
        let exact = 0..EXACT_BELOW;
        (exact.contains(&milli_cpu) && exact.contains(&memory))
            .then_some([milli_cpu as f64, memory as f64])
    }

    #[inline(always)]
    pub fn has_room_for(&self, [cpu, memory]: Pair) -> bool {
        (self.requested[0] + cpu <= self.allocatable[0])
            & (self.requested[1] + memory <= self.allocatable[1])
    }

    /// `held` and `request` together, but no more than the node has.
    #[inline(always)]
    pub fn used(&self, held: Pair, request: Pair) -> Pair {
        // `f64::min` would also look for NaN.
        let least = |a: f64, b: f64| if a < b { a } else { b };
        [
            least(held[0] + request[0], self.allocatable[0]),
            least(held[1] + request[1], self.allocatable[1]),
        ]
    }
}

/// `value as i64` for a value from 0 to 100. The narrower cast needs fewer checks.
#[inline(always)]
pub fn whole_score(value: f64) -> i64 {
    i64::from(value as u8)
}

/// `part * 100 / whole`, rounded down, for whole numbers with `0 <= part <= whole < EXACT_BELOW`.
#[inline(always)]
pub fn whole_percent(part: f64, whole: f64) -> i64 {
    // From 128 to 256 the exponent is fixed, and the top seven bits below it are the whole number.
    ((part * 100.0 / whole + 128.0).to_bits() >> 45 & 127) as i64
}

#[cfg(test)]
mod tests {
    use super::{EXACT_BELOW, whole_percent};

    #[test]
    fn a_percentage_agrees_with_integers_on_both_sides_of_each_step() {
        for whole in (1..300).chain(EXACT_BELOW - 300..EXACT_BELOW) {
            let steps = (0..=100).map(|percent| whole * percent / 100);
            for part in steps.flat_map(|step| (step - 1).max(0)..=(step + 1).min(whole)) {
                assert_eq!(
                    whole_percent(part as f64, whole as f64),
                    part * 100 / whole,
                    "{part} of {whole}"
                );
            }
        }
    }
}

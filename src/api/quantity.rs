//! Resource quantities such as `500m`, `1.5Gi` and `1e9`.

use std::fmt;
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Thousandths, rounded up: the API server rounds every resource list so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(i128);

const LARGEST: i128 = i64::MAX as i128 * 1000;
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

impl Quantity {
    pub const fn from_milli(milli: i64) -> Self {
        Self(milli as i128)
    }

    pub const fn from_value(value: i64) -> Self {
        Self(value as i128 * 1000)
    }

    pub fn milli_value(self) -> i64 {
        self.0.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// Rounded up to a whole number.
    pub fn value(self) -> i64 {
        match i64::try_from(self.0 + 999) {
            Ok(small) => small.div_euclid(1000),
            Err(_) => ((self.0 + 999) / 1000) as i64,
        }
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub fn is_whole(self) -> bool {
        self.0 % 1000 == 0
    }

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    pub fn saturating_add(self, other: Self) -> Self {
        Self((self.0 + other.0).clamp(-LARGEST, LARGEST))
    }

    pub(crate) fn saturating_sub(self, other: Self) -> Self {
        self.saturating_add(Self(-other.0))
    }

    /// As the API server prints an amount of this resource. It keeps the base in which the amount
    /// was written, which is lost here, so bytes take the base that is shorter.
    pub(crate) fn canonical(self, resource: &str) -> String {
        let (mut mantissa, mut suffix) = (self.0, 2);
        while mantissa != 0 && mantissa % 1000 == 0 && suffix + 1 < DECIMAL.len() {
            (mantissa, suffix) = (mantissa / 1000, suffix + 1);
        }
        let (decimal, binary) = (format!("{mantissa}{}", DECIMAL[suffix]), self.to_string());
        let is_bytes = ["memory", "storage", "hugepages-"].map(|it| resource.contains(it));
        match self.0 == 0 || is_bytes.contains(&true) && binary.len() <= decimal.len() + 1 {
            true => binary,
            false => decimal,
        }
    }
}

/// The forms that nearly every quantity has, such as `4`, `250m` and `32Gi`, read quickly.
fn usual(text: &str) -> Option<Quantity> {
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let unit: i128 = match suffix {
        "m" => 1,
        "" => 1000,
        "Ki" => 1000 << 10,
        "Mi" => 1000 << 20,
        "Gi" => 1000 << 30,
        _ => return None,
    };
    Some(Quantity(i128::from(digits.parse::<u32>().ok()?) * unit))
}

impl FromStr for Quantity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(quantity) = usual(text) {
            return Ok(quantity);
        }
        let invalid =
            || format!("{text:?} is not a quantity; write one like 500m, 2, 1.5Gi or 1e9");
        let trimmed = text.trim();
        let unsigned = trimmed.strip_prefix(['-', '+']).unwrap_or(trimmed);
        let digits_end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.');
        let (number, suffix) = unsigned.split_at(digits_end.unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.len() + fraction.len() == 0 || fraction.contains('.') {
            return Err(invalid());
        }
        let (shift, exponent) = if let Some(index) = DECIMAL.iter().position(|&s| s == suffix) {
            (0, 3 * index as i64 - 9)
        } else if let Some(index) = BINARY.iter().position(|&s| s == suffix) {
            (10 * (index + 1), 0)
        } else {
            let exponent = suffix
                .strip_prefix(['e', 'E'])
                .and_then(|rest| rest.parse::<i32>().ok());
            (0, exponent.ok_or_else(invalid)?.into())
        };
        // Digits that would leave no room for the binary suffix only round up.
        let (mut mantissa, mut exponent, mut inexact) =
            (0u128, exponent + 3 - fraction.len() as i64, false);
        for digit in whole.bytes().chain(fraction.bytes()) {
            if mantissa < 1 << (123 - shift) {
                mantissa = mantissa * 10 + u128::from(digit - b'0');
            } else {
                exponent += 1;
                inexact |= digit != b'0';
            }
        }
        let mantissa = (mantissa + u128::from(inexact)) << shift;
        let scale = 10u128.saturating_pow(exponent.unsigned_abs().min(40) as u32);
        let milli = if exponent < 0 {
            mantissa.div_ceil(scale)
        } else {
            mantissa.saturating_mul(scale)
        };
        let milli = milli.min(LARGEST as u128) as i128;
        Ok(Self(if trimmed.starts_with('-') {
            -milli
        } else {
            milli
        }))
    }
}

/// Exact, with a binary suffix where one fits.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.is_whole() {
            return write!(f, "{}m", self.0);
        }
        let value = self.0 / 1000;
        match (value.trailing_zeros() as usize / 10).min(BINARY.len()) {
            steps if steps == 0 || value == 0 => write!(f, "{value}"),
            steps => write!(f, "{}{}", value >> (10 * steps), BINARY[steps - 1]),
        }
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrNumber;

        impl Visitor<'_> for TextOrNumber {
            type Value = Quantity;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a quantity such as 500m or 1Gi")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
                text.parse().map_err(E::custom)
            }

            fn visit_i64<E>(self, value: i64) -> Result<Quantity, E> {
                Ok(Quantity::from_value(value))
            }

            fn visit_f64<E: de::Error>(self, value: f64) -> Result<Quantity, E> {
                self.visit_str(&format!("{value:e}"))
            }

            fn visit_unit<E>(self) -> Result<Quantity, E> {
                Ok(Quantity::default())
            }
        }

        deserializer.deserialize_any(TextOrNumber)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_notation_and_rounds_up_to_thousandths() {
        for (text, milli) in [
            ("0", 0),
            ("500m", 500),
            (".5", 500),
            ("+2.", 2000),
            ("1.5Gi", 1_610_612_736_000),
            ("16G", 16_000_000_000_000),
            ("1e3", 1_000_000),
            ("1E-2", 10),
            ("1n", 1),
            ("0.1Ki", 102_400),
            ("-1k", -1_000_000),
            ("1e-999", 1),
            ("0e999", 0),
            ("9Ei", LARGEST),
            ("1e999", LARGEST),
        ] {
            assert_eq!(text.parse(), Ok(Quantity(milli)), "{text}");
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses() {
        for text in ["", "Gi", "1GB", "1 Gi", "1K", "1.2.3", "1e", "1,5"] {
            assert!(text.parse::<Quantity>().is_err(), "{text}");
        }
    }
}

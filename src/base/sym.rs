//! Interned strings. The `ustr` crate takes 8 MB up front, and looks up the empty string for every
//! absent field; both show in the profile of a large run.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An interned string: copied and tested for equality as a pointer, ordered as text.
#[derive(Clone, Copy)]
pub struct Sym(&'static Interned);

struct Interned {
    text: &'static str,
    /// Of the text and not of the address, so that no run depends on the allocator.
    hash: u64,
}

static EMPTY: Interned = Interned { text: "", hash: 0 };
static TABLE: Mutex<HashTable<&'static Interned>> = Mutex::new(HashTable::new());

/// The text is never freed.
pub fn sym(text: &str) -> Sym {
    if text.is_empty() {
        return Sym::default();
    }
    let hash = FxBuildHasher.hash_one(text);
    let mut table = TABLE.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = table.entry(hash, |known| known.text == text, |known| known.hash);
    let intern = || {
        let text = Box::leak(Box::from(text));
        &*Box::leak(Box::new(Interned { text, hash }))
    };
    Sym(entry.or_insert_with(intern).get())
}

#[cfg(test)]
pub(crate) fn is_interned(text: &str) -> bool {
    TABLE.lock().unwrap().iter().any(|known| known.text == text)
}

/// The [`Sym`] for a literal, interned once.
#[macro_export]
macro_rules! sym {
    ($text:expr) => {{
        static SYM: std::sync::LazyLock<$crate::base::Sym> =
            std::sync::LazyLock::new(|| $crate::base::sym($text));
        *SYM
    }};
}

impl Sym {
    /// Unlike `From::from`, this takes whatever dereferences to a `str`.
    #[allow(clippy::should_implement_trait)]
    pub fn from(text: &str) -> Self {
        sym(text)
    }

    #[inline]
    pub fn as_str(&self) -> &'static str {
        self.0.text
    }

    #[inline]
    pub fn precomputed_hash(&self) -> u64 {
        self.0.hash
    }
}

impl Default for Sym {
    #[inline]
    fn default() -> Self {
        Self(&EMPTY)
    }
}

impl Deref for Sym {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0.text
    }
}

impl AsRef<str> for Sym {
    fn as_ref(&self) -> &str {
        self
    }
}

impl<T: Borrow<str> + ?Sized> From<&T> for Sym {
    fn from(text: &T) -> Self {
        sym(text.borrow())
    }
}

impl From<String> for Sym {
    fn from(text: String) -> Self {
        sym(&text)
    }
}

impl From<Sym> for String {
    fn from(text: Sym) -> Self {
        text.as_str().to_owned()
    }
}

impl From<Sym> for &'static str {
    fn from(text: Sym) -> Self {
        text.as_str()
    }
}

impl PartialEq for Sym {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Sym {}

macro_rules! equal_as_text {
    ($($other:ty),*) => {$(
        impl PartialEq<$other> for Sym {
            #[inline]
            fn eq(&self, other: &$other) -> bool {
                self[..] == other[..]
            }
        }

        impl PartialEq<Sym> for $other {
            #[inline]
            fn eq(&self, other: &Sym) -> bool {
                self[..] == other[..]
            }
        }
    )*};
}

equal_as_text!(str, &str, String);

impl Ord for Sym {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self == other {
            true => Ordering::Equal,
            false => self.as_str().cmp(other),
        }
    }
}

impl PartialOrd for Sym {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Sym {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Display for Sym {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Sym {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Sym {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Sym {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;

        impl de::Visitor<'_> for Text {
            type Value = Sym;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E>(self, text: &str) -> Result<Sym, E> {
                Ok(sym(text))
            }
        }

        deserializer.deserialize_str(Text)
    }
}

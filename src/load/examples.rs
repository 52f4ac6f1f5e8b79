//! Scenarios for the tests that hold a short cut to the plain path.

use crate::config::CONFIG_KIND;
use crate::yaml::{documents, kind};

/// Those of the gallery and of the tests, without their configs.
pub(crate) fn examples() -> impl Iterator<Item = String> {
    let folders = ["scenarios", "tests/inputs/cluster", "tests/inputs/answers"].into_iter();
    let paths = folders.flat_map(|it| std::fs::read_dir(it).unwrap());
    let texts = paths.filter_map(|it| std::fs::read_to_string(it.unwrap().path()).ok());
    texts.map(|text| {
        let parts = documents(&text).into_iter().map(|it| it.1);
        parts.filter(|it| kind(it) != Some(CONFIG_KIND)).collect()
    })
}

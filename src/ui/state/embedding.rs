//! The page in someone else's: `?embed` before a link's `#`.

use leptos::prelude::location;

/// Such a page neither reads nor writes the visitor's saved work.
pub fn is_embedded() -> bool {
    let query = location().search().unwrap_or_default();
    query.split(['?', '&']).any(|it| it == "embed")
}

pub fn address_of_whole_page() -> String {
    let parts = [location().pathname(), location().hash()];
    parts.into_iter().flatten().collect()
}

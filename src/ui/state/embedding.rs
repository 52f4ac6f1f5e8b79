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

/// The HTML that shows `link` in another page.
pub fn embed_code(link: &str) -> String {
    let (address, fragment) = link.split_once('#').unwrap_or((link, ""));
    let page = address.split_once('?').map_or(address, |it| it.0);
    format!(
        r#"<iframe src="{page}?embed#{fragment}" title="schedlab" width="100%" height="620"></iframe>"#
    )
}

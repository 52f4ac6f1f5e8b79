//! Warnings for a file that parses, and shows that it is not the whole cluster.

use crate::base::{Diagnostic, Span};
use crate::yaml::{LOGS_END, LOGS_START};

pub(super) const ENDLESS_LOGS: &str =
    "the file may be cut off: its last logs have no END line, and nothing in them is read";

/// How every `metadata.continue` of the API server starts: `{"v":"meta.k8s.io/v1"` in base64.
const CONTINUE_TOKEN: &str = "eyJ2IjoibWV0YS5rOHMuaW8vdjEi";

/// If the text ends within the logs of `kubectl cluster-info dump`.
pub(super) fn endless_logs(text: &str, file: u32) -> Option<Diagnostic> {
    let start = text.rfind(&format!("\n{LOGS_START}"))? + 1;
    let span = Span::new(file, start..start + "==== START".len());
    (!text[start..].contains(LOGS_END)).then(|| Diagnostic::warning(ENDLESS_LOGS).at(span))
}

/// If the text has a list that was asked for with a `limit`, and goes on.
pub(super) fn paged_list(text: &[u8], file: u32) -> Option<Diagnostic> {
    let start = memchr::memmem::find(text, CONTINUE_TOKEN.as_bytes())?;
    let message = "this list is one page of several: unless all are here, objects are missing";
    let warning = Diagnostic::warning(message).hint("kubectl get fetches every page");
    Some(warning.at(Span::new(file, start..start + CONTINUE_TOKEN.len())))
}

//! Links: a scenario and a view of it, packed into a URL fragment.
//!
//! A fragment is `v1.` and then unpadded base64url of a zlib stream of JSON. Links must open for
//! ever, so fields may be added but never renamed, and a reader skips those it does not know.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::base::SourceFile;

const VERSION: &str = "1";
const BEST_COMPRESSION: u8 = 9;

/// A short link can unpack to a thousand times its size.
pub const MAX_UNPACKED_BYTES: usize = 32 << 20;

/// Chat programs and issue trackers cut messages at a few thousand characters.
pub const LONGEST_FOR_CHAT: usize = 4000;

/// What a link or a piece of saved work holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub files: Vec<SourceFile>,
    #[serde(default)]
    pub view: View,
}

/// What is being looked at. Things go by name, so that a view outlives edits and new tabs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<String>,
    /// `namespace/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<String>,
    /// Counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// The place within the view: the expansion's step, the stepper's call or the map's colouring.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<String>,
    /// The cluster event, counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkError {
    Damaged,
    NewerVersion,
    TooLarge,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged => f.write_str(
                "This link is cut off or damaged. Ask for it again, or for the scenario as a file.",
            ),
            Self::NewerVersion => f.write_str("This link was made by a newer version of schedlab."),
            Self::TooLarge => write!(
                f,
                "A link holds at most {} MiB of text, and this is more. \
                 It has to travel as a file.",
                MAX_UNPACKED_BYTES >> 20
            ),
        }
    }
}

impl std::error::Error for LinkError {}

/// A link that opens `files` in the page at `base`.
pub fn url(base: &str, files: &[SourceFile]) -> Result<String, LinkError> {
    let snapshot = Snapshot {
        files: files.to_vec(),
        view: View::default(),
    };
    snapshot.url(base)
}

impl Snapshot {
    /// Any fragment that `base` already has is replaced.
    pub fn url(&self, base: &str) -> Result<String, LinkError> {
        let page = base.split_once('#').map_or(base, |(page, _)| page);
        let json = serde_json::to_vec(self).expect("a snapshot is only strings and integers");
        if json.len() > MAX_UNPACKED_BYTES {
            return Err(LinkError::TooLarge);
        }
        Ok(format!("{page}#{}", pack(&json)))
    }

    /// Reads the part of a link after `#`.
    pub fn from_fragment(fragment: &str) -> Result<Self, LinkError> {
        let (version, payload) = fragment
            .strip_prefix('v')
            .and_then(|rest| rest.split_once('.'))
            .ok_or(LinkError::Damaged)?;
        if version != VERSION {
            return Err(match version.parse::<u32>() {
                Ok(_) => LinkError::NewerVersion,
                Err(_) => LinkError::Damaged,
            });
        }
        // Chat programs often take the sentence's punctuation into the link.
        let payload = payload.trim_end_matches(['.', ',', ')', '!', '?']);
        let packed = URL_SAFE_NO_PAD
            .decode(payload)
            .map_err(|_| LinkError::Damaged)?;
        let json =
            decompress_to_vec_zlib_with_limit(&packed, MAX_UNPACKED_BYTES).map_err(|error| {
                match error.status {
                    TINFLStatus::HasMoreOutput => LinkError::TooLarge,
                    _ => LinkError::Damaged,
                }
            })?;
        serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)
    }
}

fn pack(json: &[u8]) -> String {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(json, BEST_COMPRESSION);
    format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(packed))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Links like this one are out in the world: never regenerate it.
    const FIRST_LINK: &str = "v1.eNoNjMsNgzAQBVuxHleUiKuLSANJDgteJCtrg8Tyk-WCqIPGssd5mjcFYxRe4N8FmRLDgx4nJUEL5UONfzEH715TYNe4-_pk1G-LLfIOX6DUmzOQyGKXeQpGgUdaRZ8797aRKqfZSl2tf-rfJHM";

    fn sample() -> Snapshot {
        Snapshot {
            files: vec![SourceFile::new("a.yaml", "kind: Node # é\n")],
            view: View {
                tab: Some("calls".into()),
                pod: Some("default/web".into()),
                attempt: Some(1),
                ..View::default()
            },
        }
    }

    #[test]
    fn the_first_format_still_opens() {
        assert_eq!(Snapshot::from_fragment(FIRST_LINK), Ok(sample()));
    }

    #[test]
    fn a_link_replaces_the_fragment_of_its_base_and_opens_again() {
        let link = sample().url("https://example.com/lab/#old").unwrap();
        let fragment = link.strip_prefix("https://example.com/lab/#").unwrap();
        assert_eq!(Snapshot::from_fragment(fragment), Ok(sample()));
        assert_eq!(
            Snapshot::from_fragment(&format!("{fragment}).")),
            Ok(sample())
        );
    }

    #[test]
    fn a_link_cut_off_anywhere_says_so() {
        for end in 0..FIRST_LINK.len() {
            let opened = Snapshot::from_fragment(&FIRST_LINK[..end]);
            assert_eq!(opened, Err(LinkError::Damaged), "cut at {end}");
        }
    }

    #[test]
    fn a_changed_character_never_opens_other_text() {
        for at in 0..FIRST_LINK.len() {
            let mut link = FIRST_LINK.to_owned();
            link.replace_range(at..=at, "A");
            if let Ok(opened) = Snapshot::from_fragment(&link) {
                assert_eq!(opened, sample(), "changed at {at}");
            }
        }
    }

    #[test]
    fn unknown_fields_are_skipped_and_unknown_versions_named() {
        let grown = pack(br#"{"files":[],"other":{"files":[]},"view":{"zoom":2}}"#);
        assert_eq!(Snapshot::from_fragment(&grown), Ok(Snapshot::default()));
        assert_eq!(
            Snapshot::from_fragment("v2.abc"),
            Err(LinkError::NewerVersion)
        );
    }

    #[test]
    fn unpacking_is_bounded() {
        let huge = pack(&vec![b' '; MAX_UNPACKED_BYTES + 1]);
        assert_eq!(Snapshot::from_fragment(&huge), Err(LinkError::TooLarge));
    }
}

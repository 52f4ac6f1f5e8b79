//! Kubernetes' library of semantic versions.

use std::cmp::Ordering;

use ::semver::{BuildMetadata, Version};

use super::*;

/// Bounds the cost of a comparison. A device's attribute has at most 64 bytes.
const MAX_LENGTH: usize = 256;

/// It has no build metadata, which counts in no comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct CelSemver(pub Version);

opaque_value!(CelSemver, "kubernetes.Semver");

impl CelSemver {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut version = match text.matches('.').count() {
            _ if text.is_empty() => Err("Version string empty".to_owned()),
            _ if text.len() > MAX_LENGTH => {
                Err(format!("a version has at most {MAX_LENGTH} bytes"))
            }
            ..2 => Err("No Major.Minor.Patch elements found".to_owned()),
            _ => Version::parse(text).map_err(|error| error.to_string()),
        }?;
        version.build = BuildMetadata::EMPTY;
        Ok(Self(version))
    }
}

pub(super) const FUNCTIONS: &[Overload] = &[
    global("semver", 1..=2, |args| match from_text(&args)? {
        Ok(version) => Ok(CowVal::owned(version)),
        Err(why) => Err(ExecutionError::function_error("semver", why)),
    }),
    global("isSemver", 1..=2, |it| boolean(from_text(&it)?.is_ok())),
    method("compareTo", 1..=1, |it| int(compare(&it)? as i64)).of::<CelSemver>(),
    method("isGreaterThan", 1..=1, |it| boolean(compare(&it)?.is_gt())).of::<CelSemver>(),
    method("isLessThan", 1..=1, |it| boolean(compare(&it)?.is_lt())).of::<CelSemver>(),
    method("major", 0..=0, |it| int(version_at(&it, 0)?.major as i64)),
    method("minor", 0..=0, |it| int(version_at(&it, 0)?.minor as i64)),
    method("patch", 0..=0, |it| int(version_at(&it, 0)?.patch as i64)),
];

fn version_at<'a>(args: &'a Args, index: usize) -> Fallible<&'a Version> {
    cast::<CelSemver>(args[index].as_ref()).map(|it| &it.0)
}

fn compare(args: &Args) -> Fallible<Ordering> {
    Ok(version_at(args, 0)?.cmp(version_at(args, 1)?))
}

/// A second argument that is true asks for the text to be normalized first.
fn from_text(args: &Args) -> Fallible<Result<CelSemver, String>> {
    let (text, flag) = (text_at(args, 0)?, args.get(1));
    Ok(match flag.map(|it| cast::<CelBool>(&**it)).transpose()? {
        Some(normalizes) if *normalizes.inner() => CelSemver::parse(&normalized(text)),
        _ => CelSemver::parse(text),
    })
}

/// Without a leading `v` or leading zeros, and with all three numbers.
fn normalized(text: &str) -> String {
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) || rest == part => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.');
    let mut parts: Vec<_> = parts.map(without_zeros).collect();
    if !text.contains(['+', '-']) {
        parts.resize(3, "0".to_owned());
    }
    parts.join(".")
}

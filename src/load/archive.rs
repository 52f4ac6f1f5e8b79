//! Unpacks `.gz`, `.tgz`, `.tar` and `.zip`, and says which files of those or of a folder to read.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use super::forms;
use crate::base::limits::{MAX_PACKED_FILES, MAX_UNPACKED_BYTES};

const GZIP: &[u8] = &[0x1f, 0x8b];
const ZIP: &[u8] = b"PK\x03\x04";
/// How much of a file tells what it is.
pub const HEAD_BYTES: usize = 256 << 10;

pub struct Member {
    pub name: String,
    pub bytes: Vec<u8>,
}

fn is_tar(bytes: &[u8]) -> bool {
    bytes
        .get(257..263)
        .is_some_and(|it| it == b"ustar\0" || it == b"ustar ")
        && bytes[..257].contains(&0)
}

pub fn is_packed(head: &[u8]) -> bool {
    head.starts_with(GZIP) || head.starts_with(ZIP) || is_tar(head)
}

/// Whether a file is read that was not named, but found in a folder or an archive.
pub fn is_wanted(path: &str, head: &[u8]) -> bool {
    let is_hidden = |it: &str| it.starts_with('.') && it.len() > 2 || it == "__MACOSX";
    let extension = path
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    // Those of `kubectl cluster-info dump`, whose programs may print anything.
    let is_a_pods_log = path.ends_with("/logs.txt");
    !path.split(['/', '\\']).any(is_hidden)
        && match extension.as_str() {
            "yaml" | "yml" | "json" => true,
            "txt" | "log" if !is_a_pods_log => {
                let head = String::from_utf8_lossy(head);
                extension == "txt" && opens_with_an_object(&head) || forms::are_in(&head)
            }
            _ => false,
        }
}

/// In YAML or JSON, perhaps after a prompt or a comment.
fn opens_with_an_object(text: &str) -> bool {
    let mut first_lines = text.trim_start_matches('\u{feff}').lines().take(10);
    first_lines.any(|it| it.starts_with("apiVersion:") || it.contains("\"apiVersion\":"))
}

/// The wanted files, in the order of their names, which start with the archive's own.
pub fn unpack(name: &str, bytes: &[u8]) -> Result<Vec<Member>, String> {
    let mut unpacker = Unpacker::default();
    let unpacked = match bytes {
        _ if bytes.starts_with(ZIP) => unpacker.zip(bytes),
        _ if is_tar(bytes) => unpacker.tar(bytes),
        _ => match unpacker.read(MultiGzDecoder::new(bytes)) {
            Ok(tar) if is_tar(&tar) => Unpacker::default().tar(&tar),
            Ok(bytes) => {
                let name = name.trim_end_matches(".gz").to_owned();
                return Ok(vec![Member { name, bytes }]);
            }
            Err(error) => Err(error),
        },
    };
    let mut members = unpacked.map_err(|error| format!("it could not be unpacked: {error}"))?;
    members.retain(|it| is_wanted(&it.name, &it.bytes[..it.bytes.len().min(HEAD_BYTES)]));
    crate::base::Order::order_by(&mut members[..], |a, b| a.name.cmp(&b.name));
    for member in &mut members {
        member.name = format!("{name}/{}", member.name.trim_start_matches("./"));
    }
    match members.is_empty() {
        true => Err("it has no .yaml, .yml or .json file".to_owned()),
        false => Ok(members),
    }
}

#[derive(Default)]
struct Unpacker {
    bytes: usize,
    files: usize,
}

impl Unpacker {
    /// No size that an archive states is trusted.
    fn read(&mut self, source: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let room = MAX_UNPACKED_BYTES - self.bytes;
        self.bytes += source.take(room as u64 + 1).read_to_end(&mut bytes)?;
        self.files += 1;
        if self.bytes > MAX_UNPACKED_BYTES || self.files > MAX_PACKED_FILES {
            let size = MAX_UNPACKED_BYTES >> 20;
            let limit = format!("an archive holds at most {size} MiB, in {MAX_PACKED_FILES} files");
            return Err(io::Error::other(limit));
        }
        Ok(bytes)
    }

    fn tar(&mut self, bytes: &[u8]) -> io::Result<Vec<Member>> {
        let mut members = Vec::new();
        for entry in tar::Archive::new(bytes).entries()? {
            let entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if entry.header().entry_type().is_file() {
                members.push(Member {
                    name,
                    bytes: self.read(entry)?,
                });
            }
        }
        Ok(members)
    }

    fn zip(&mut self, bytes: &[u8]) -> io::Result<Vec<Member>> {
        let (mut archive, mut members) = (zip::ZipArchive::new(Cursor::new(bytes))?, Vec::new());
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            if entry.is_file() {
                members.push(Member {
                    name: entry.name()?.into_owned(),
                    bytes: self.read(entry)?,
                });
            }
        }
        Ok(members)
    }
}

//! Makes plain files of archives, of folders, and of forms that are too large for the editors.

use js_sys::{Array, Uint8Array};
use web_sys::File;

use super::dump_cache::bytes_of;
use crate::base::SourceFile;
use crate::base::limits::MAX_UNPACKED_BYTES;
use crate::load::archive::{self, HEAD_BYTES};
use crate::load::forms;
use crate::ui::state::MAX_EDITED_BYTES;

/// A file from a folder has its path for a name.
pub fn unpack(given: impl Iterator<Item = File>) -> Result<Vec<File>, String> {
    let mut files = Vec::new();
    for file in given {
        let (name, head) = (file.name(), start_of(&file, HEAD_BYTES)?);
        if name.contains('/') && !archive::is_wanted(&name, &head) {
            continue;
        } else if !archive::is_packed(&head) {
            files.push(as_objects(file, &head)?);
            continue;
        }
        let members = archive::unpack(&name, &whole(&file)?);
        for member in members.map_err(|why| format!("{name} was not opened: {why}."))? {
            let head = &member.bytes[..member.bytes.len().min(HEAD_BYTES)];
            files.push(as_objects(file_of(&member.name, &member.bytes)?, head)?);
        }
    }
    match files.is_empty() {
        true => Err("The folder has no .yaml, .yml or .json file.".to_owned()),
        false => Ok(files),
    }
}

/// Smaller files are read together, since one may add to another.
fn as_objects(file: File, head: &[u8]) -> Result<File, String> {
    if file.size() <= MAX_EDITED_BYTES || !forms::are_in(&String::from_utf8_lossy(head)) {
        return Ok(file);
    }
    let text = SourceFile::new("", String::from_utf8_lossy(&whole(&file)?));
    match forms::read(&[text]) {
        Some(reading) => file_of(&file.name(), reading.into_files()[0].text.as_bytes()),
        None => Ok(file),
    }
}

fn whole(file: &File) -> Result<Vec<u8>, String> {
    if file.size() > MAX_UNPACKED_BYTES as f64 {
        let (name, limit) = (file.name(), MAX_UNPACKED_BYTES >> 20);
        return Err(format!(
            "{name} is too large: an archive or a log holds at most {limit} MiB."
        ));
    }
    start_of(file, MAX_UNPACKED_BYTES)
}

fn start_of(file: &File, length: usize) -> Result<Vec<u8>, String> {
    let (mut bytes, end) = (Vec::new(), file.size().min(length as f64) as u32);
    let is_read = bytes_of(file)(0..end, &mut bytes);
    is_read
        .then_some(bytes)
        .ok_or_else(|| format!("{} could not be read.", file.name()))
}

fn file_of(name: &str, bytes: &[u8]) -> Result<File, String> {
    File::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)), name)
        .map_err(|_| format!("There is no room for {name}."))
}

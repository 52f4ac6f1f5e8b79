//! A dump that is read a piece at a time, as the page reads one.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use schedlab::base::limits::MAX_FILE_BYTES;
use schedlab::base::{Progress, SourceFile};
use schedlab::load::dump::{Bytes, Dump, DumpReader, reference_to};
use schedlab::yaml::continuation;

use crate::progress::with_bar;

/// A smaller file is held as text, which gives every warning its line.
const LARGE_BYTES: u64 = 64 << 20;

/// The dump, and the text that names it. `None` for a file that is small, or whose pieces do not
/// stand alone.
pub fn stream(path: &Path, id: u32) -> Option<(Dump, SourceFile)> {
    let size = path.metadata().ok()?.len();
    (LARGE_BYTES..=MAX_FILE_BYTES as u64)
        .contains(&size)
        .then_some(())?;
    let (file, name) = (File::open(path).ok()?, path.display().to_string());
    let bytes: Bytes = Rc::new(move |range, buffer| {
        let (mut file, wanted) = (&file, range.len());
        let read = (file.seek(SeekFrom::Start(range.start.into())))
            .and_then(|_| file.take(wanted as u64).read_to_end(buffer));
        read.is_ok_and(|it| it == wanted)
    });
    let mut reader = DumpReader::new(name.clone(), id, size as u32, bytes);
    with_bar("Reading", async |pace| {
        while reader.advance() {
            let (done, all) = reader.progress();
            pace.pause_if_due(Progress::Reading(done, all)).await;
        }
    });
    let dump = reader.is_complete().then(|| reader.finish())?;
    let reference = reference_to(&name);
    let text = continuation(&reference, &dump.other_documents);
    Some((dump, SourceFile::new(name, reference + &text)))
}

//! Dumps that are read a piece at a time, as the page reads one.

use std::cell::RefCell;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use schedlab::base::Progress;
use schedlab::load::dump::{Bytes, Dump, DumpReader, reference_to};
use schedlab::yaml::continuation;

use crate::progress::with_bar;

/// A smaller file is held as text, which gives every warning its line.
pub const LARGE_BYTES: u64 = 64 << 20;
/// The same for a verb that passes the text on. No link has room for the objects of more.
const LARGE_TEXT_BYTES: u64 = 256 << 20;

pub struct LargeFiles {
    least_bytes: u64,
    pub dumps: Vec<Rc<Dump>>,
}

impl LargeFiles {
    pub fn for_a_run() -> Self {
        Self::from(LARGE_BYTES)
    }

    pub fn for_their_text() -> Self {
        Self::from(LARGE_TEXT_BYTES)
    }

    /// For manifests, which are never streamed.
    pub fn none() -> Self {
        Self::from(u64::MAX)
    }

    fn from(least_bytes: u64) -> Self {
        let dumps = Vec::new();
        Self { least_bytes, dumps }
    }

    /// Adds the file to the dumps, and returns the text that names it. `None` for a file that is
    /// small, or whose pieces do not stand alone.
    pub fn stream(
        &mut self,
        name: &str,
        file: Rc<RefCell<impl Read + Seek + 'static>>,
        size: u64,
    ) -> Option<String> {
        let size = u32::try_from(size)
            .ok()
            .filter(|_| size >= self.least_bytes)?;
        let bytes: Bytes = Rc::new(move |range, buffer| {
            let (file, wanted) = (&mut *file.borrow_mut(), range.len());
            let read = (file.seek(SeekFrom::Start(range.start.into())))
                .and_then(|_| file.take(wanted as u64).read_to_end(buffer));
            read.is_ok_and(|it| it == wanted)
        });
        let mut reader = DumpReader::new(name.to_owned(), self.dumps.len() as u32, size, bytes);
        with_bar("Reading", async |pace| {
            while reader.advance() {
                let (done, all) = reader.progress();
                pace.pause_if_due(Progress::Reading(done, all)).await;
            }
        });
        let dump = reader.is_complete().then(|| reader.finish())?;
        // This may go into a link, which names no folder.
        let reference = reference_to(Path::new(name).file_name()?.to_str()?);
        let text = continuation(&reference, &dump.other_documents);
        self.dumps.push(Rc::new(dump));
        Some(reference + &text)
    }
}

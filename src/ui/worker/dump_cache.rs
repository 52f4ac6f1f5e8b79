//! The dumps that the worker has read or is reading. They are kept between jobs, so an edit never
//! makes it read a file again.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Uint8Array;
use web_sys::{File, FileReaderSync};

use crate::base::{Pace, Progress};
use crate::load::dump::{Bytes, Dump, DumpReader, FIRST_DUMP};

#[derive(Default)]
pub struct DumpCache {
    read: RefCell<Vec<Rc<Dump>>>,
    reading: RefCell<Option<(u32, DumpReader)>>,
}

impl DumpCache {
    pub fn dumps(&self) -> Vec<Rc<Dump>> {
        self.read.borrow().clone()
    }

    /// Forgets all other dumps, and says whether there were any.
    pub fn keep_only(&self, is_wanted: impl Fn(u32) -> bool) -> bool {
        self.reading.borrow_mut().take_if(|it| !is_wanted(it.0));
        let mut read = self.read.borrow_mut();
        let before = read.len();
        read.retain(|dump| is_wanted(dump.file - FIRST_DUMP));
        read.len() < before
    }

    pub async fn get(&self, id: u32, file: &File, pace: &Pace) -> Rc<Dump> {
        loop {
            if let Some(dump) = self
                .read
                .borrow()
                .iter()
                .find(|it| it.file == FIRST_DUMP + id)
            {
                return dump.clone();
            }
            let begun = self.reading.take().filter(|it| it.0 == id).map(|it| it.1);
            let mut reader = begun.unwrap_or_else(|| {
                DumpReader::new(file.name(), id, file.size() as u32, bytes_of(file))
            });
            if reader.advance() {
                let (done, of) = reader.progress();
                self.reading.replace(Some((id, reader)));
                pace.pause_if_due(Progress::Reading(done, of)).await;
            } else {
                self.read.borrow_mut().push(Rc::new(reader.finish()));
            }
        }
    }
}

pub fn bytes_of(file: &File) -> Bytes {
    let file = file.clone();
    Rc::new(move |range, buffer| {
        let slice = file.slice_with_f64_and_f64(range.start.into(), range.end.into());
        let read = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        let bytes = read.map(|bytes| Uint8Array::new(&bytes));
        let Some(bytes) = bytes.ok().filter(|it| it.length() as usize == range.len()) else {
            return false;
        };
        let start = buffer.len();
        buffer.resize(start + range.len(), 0);
        bytes.copy_to(&mut buffer[start..]);
        true
    })
}

//! Parses a long text on a second thread, while the caller works on the documents so far.

use std::sync::mpsc::sync_channel;

use super::build::Sink;
use super::read;
use crate::base::Diagnostic;

/// A thread takes longer to start than a shorter text to parse.
const SHORTEST: usize = 256 << 10;
const BATCH: usize = 32;
const BATCHES_AHEAD: usize = 8;
/// As much as a main thread has, which the limit on nesting was chosen for.
const STACK_BYTES: usize = 8 << 20;

/// As [`read`], which it is where there are no threads.
pub fn read_ahead<'s, 'a>(
    text: &'a str,
    file: u32,
    sink: &'s mut Sink<'s, 'a>,
) -> Result<(), Diagnostic> {
    if cfg!(target_arch = "wasm32") || text.len() < SHORTEST {
        return read(text, file, sink);
    }
    let (sender, batches) = sync_channel(BATCHES_AHEAD);
    let parse = move || {
        let mut batch = Vec::new();
        let result = read(text, file, &mut |document, kind| {
            batch.push((document, kind.map(str::to_owned)));
            if batch.len() == BATCH {
                _ = sender.send(std::mem::replace(&mut batch, Vec::with_capacity(BATCH)));
            }
        });
        _ = sender.send(batch);
        result
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let Ok(parser) = thread.spawn_scoped(scope, parse) else {
            return read(text, file, sink);
        };
        for (document, kind) in batches.into_iter().flatten() {
            sink(document, kind.as_deref());
        }
        parser
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

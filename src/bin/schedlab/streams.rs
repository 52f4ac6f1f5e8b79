//! Standard output and standard error. A reader may close either early, as `head` does. The command
//! then finishes in silence, so that its exit status is the same.

use std::io::{self, BufWriter, ErrorKind, Write};

/// As `eprintln!`, which would panic on a closed pipe.
macro_rules! report {
    ($($message:tt)*) => {{
        use std::io::Write;
        _ = writeln!(std::io::stderr(), $($message)*);
    }};
}
pub(crate) use report;

pub fn output() -> impl Write {
    BufWriter::new(IgnoringClosedPipe(io::stdout().lock()))
}

struct IgnoringClosedPipe<W>(W);

impl<W: Write> Write for IgnoringClosedPipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        or_if_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        or_if_closed(self.0.flush(), ())
    }
}

fn or_if_closed<T>(result: io::Result<T>, value: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(value),
        other => other,
    }
}

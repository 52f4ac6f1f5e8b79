//! Reads a dump in steps, holding only the text of the step.

use std::cmp::Ordering;

use super::{Bytes, Dump, Entry, FIRST_DUMP, key_of, parsable};
use crate::api::Kind;
use crate::base::{Code, Diagnostic, Problem, Span, line_column};
use crate::load::incomplete::{ENDLESS_LOGS, endless_logs, paged_list};
use crate::load::kinds::{Ignored, ignore, is_for_schedlab, keep_own_words};
use crate::load::objects::{decode_written_object, generate_name, identify};
use crate::yaml::{CUT_OFF, Cut, Cutter, Value, append, read_printed, read_with_codes, to_yaml};

const STEP_BYTES: usize = 1 << 20;
/// The API server stores no object of more than a few MiB.
const MAX_PIECE_BYTES: usize = 64 << 20;
/// More errors than this are not listed, and more problems get no line number.
const MAX_PROBLEMS: usize = 500;

pub struct DumpReader {
    dump: Dump,
    size: u32,
    cutter: Cutter,
    /// What has been fetched and not yet cut, and where in the file it starts.
    buffer: Vec<u8>,
    offset: u32,
    /// How many lines end before `offset`, and where the last of them ends.
    lines: (usize, u32),
    generated_names: usize,
    errors: usize,
    is_done: bool,
}

impl DumpReader {
    /// `id` tells this dump's spans from any other's.
    pub fn new(name: String, id: u32, size: u32, bytes: Bytes) -> Self {
        Self {
            dump: Dump {
                name,
                file: FIRST_DUMP + id,
                other_documents: String::new(),
                entries: Vec::new(),
                problems: Vec::new(),
                ignored: Ignored::new(),
                bytes,
            },
            size,
            cutter: Cutter::default(),
            buffer: Vec::new(),
            offset: 0,
            lines: (0, 0),
            generated_names: 0,
            errors: 0,
            is_done: false,
        }
    }

    /// Bytes read, and of how many.
    pub fn progress(&self) -> (u32, u32) {
        (self.offset, self.size)
    }

    /// Reads on for a moment. False once the file is over, or cannot be read further.
    pub fn advance(&mut self) -> bool {
        if !self.is_done
            && let Err(error) = self.read_on()
        {
            match self.read_whole() {
                Some(Ok(dump)) => self.dump = dump,
                // With the whole text in sight, the parser names the cause better.
                Some(Err(better)) if error.code != Code::CutOff => {
                    self.dump.problems.push((None, better.into()))
                }
                _ => self.dump.problems.push((None, error)),
            }
            self.is_done = true;
        }
        !self.is_done
    }

    /// Whether every piece has been read, to the end of the file.
    pub fn is_complete(&self) -> bool {
        self.offset == self.size
    }

    pub fn finish(mut self) -> Dump {
        while self.advance() {}
        self.dump
    }

    /// For a file whose pieces do not stand alone: it has aliases between them, or pasted prose.
    fn read_whole(&self) -> Option<Result<Dump, Diagnostic>> {
        let (dump, mut bytes) = (&self.dump, Vec::new());
        let fits = self.size as usize <= MAX_PIECE_BYTES;
        (fits && (dump.bytes)(0..self.size, &mut bytes)).then_some(())?;
        let text = String::from_utf8(bytes).ok()?;
        let (id, bytes) = (dump.file - FIRST_DUMP, dump.bytes.clone());
        let mut whole = Self::new(dump.name.clone(), id, self.size, bytes);
        whole.warn(endless_logs(&text, dump.file), text.as_bytes());
        whole.warn(paged_list(text.as_bytes(), dump.file), text.as_bytes());
        let text = parsable(text);
        Some(whole.read_piece(text.as_bytes()).map(|()| whole.dump))
    }

    fn read_on(&mut self) -> Result<(), Problem> {
        let mut buffer = std::mem::take(&mut self.buffer);
        // An unfinished piece is scanned again, so the step grows with it.
        let start = self.offset + buffer.len() as u32;
        let end = start
            .saturating_add(STEP_BYTES.max(buffer.len()) as u32)
            .min(self.size);
        if !(self.dump.bytes)(start..end, &mut buffer) {
            return Err(self
                .error("the file cannot be read on: it may have been changed or moved")
                .into());
        }
        let (is_rest, mut rest) = (end == self.size, buffer.as_slice());
        while !rest.is_empty() {
            let piece = match self.cutter.cut(rest, is_rest) {
                Cut::Piece(range) if range.len() > MAX_PIECE_BYTES => return Err(self.too_long()),
                Cut::Piece(range) => range,
                Cut::Skip(length) => length..length,
                Cut::NeedsMore => break,
            };
            let between = &rest[..piece.start];
            self.warn(paged_list(between, self.dump.file), between);
            self.pass(between);
            if !piece.is_empty() {
                self.read_piece(&rest[piece.clone()])?;
                self.pass(&rest[piece.clone()]);
            }
            rest = &rest[piece.end..];
        }
        if is_rest && !(rest.is_empty() && self.cutter.is_complete()) {
            return Err(self.error(CUT_OFF).code(Code::CutOff));
        } else if rest.len() > MAX_PIECE_BYTES {
            return Err(self.too_long());
        }
        if is_rest && self.cutter.is_in_logs() {
            self.warn(Some(Diagnostic::warning(ENDLESS_LOGS)), b"");
        }
        buffer.drain(..buffer.len() - rest.len());
        (self.buffer, self.is_done) = (buffer, is_rest);
        Ok(())
    }

    /// `text` is what comes next in the file, and has the warning's span.
    fn warn(&mut self, warning: Option<Diagnostic>, text: &[u8]) {
        let placed = warning.map(|it| self.placed(it, &String::from_utf8_lossy(text)));
        (self.dump.problems).extend(placed.map(|it| (None, it.into())));
    }

    fn too_long(&self) -> Problem {
        let limit = MAX_PIECE_BYTES >> 20;
        self.error(&format!("what starts here does not end within {limit} MiB"))
            .into()
    }

    fn pass(&mut self, bytes: &[u8]) {
        self.lines.0 += memchr::memchr_iter(b'\n', bytes).count();
        if let Some(last) = memchr::memrchr(b'\n', bytes) {
            self.lines.1 = self.offset + last as u32 + 1;
        }
        self.offset += bytes.len() as u32;
    }

    fn read_piece(&mut self, piece: &[u8]) -> Result<(), Diagnostic> {
        let text = str::from_utf8(piece).map_err(|_| {
            self.error("what starts here is not UTF-8 text; save the file as UTF-8")
        })?;
        let mut documents = Vec::new();
        let mut keep =
            |document, kind: Option<&str>| documents.push((document, kind.map(str::to_owned)));
        let is_json = self.cutter.is_in_json_list();
        let read = match !is_json && read_printed(text, self.dump.file, &mut keep) {
            true => Ok(()),
            false => read_with_codes(text, self.dump.file, is_json, &mut keep),
        };
        read.map_err(|error| {
            let mut placed = self.placed(*error.diagnostic, text);
            if error.code == Code::UnknownAnchor {
                let hint = "in a file this large, an alias works only within one item of a List";
                placed = placed.hint(hint);
            }
            placed
        })?;
        let is_alone = documents.len() == 1;
        for (mut document, own_kind) in documents {
            let implied = own_kind.as_deref().or(self.cutter.implied_kind());
            let name = document
                .text_at("kind")
                .or(implied.filter(|it| !it.is_empty()));
            match name.map(|name| (name, Kind::parse(name, document.text_at("apiVersion")))) {
                Some((_, Some(kind))) => self.read_object(kind, &mut document, text),
                _ if is_for_schedlab(&document, text) => {
                    let written = match is_alone {
                        // Without its dash, an item of a YAML list is a document.
                        true if text.trim_start().starts_with("- ") => text.replacen('-', " ", 1),
                        true => text.to_owned(),
                        false => {
                            keep_own_words(&mut document, text);
                            to_yaml(&document.to_json())
                        }
                    };
                    append(&mut self.dump.other_documents, &written);
                }
                Some((name, None)) => {
                    let span = self.moved(document.span);
                    if let Some(error) = ignore(&mut self.dump.ignored, name, &document, span) {
                        return Err(self.placed(error, text));
                    }
                }
                None => _ = identify(&document).map_err(|error| self.placed(error, text))?,
            }
        }
        Ok(())
    }

    fn read_object(&mut self, kind: Kind, document: &mut Value, text: &str) {
        let mut problems = Vec::new();
        let mut object = decode_written_object(kind, document, text, &mut problems);
        let key = match &mut object {
            Some(object) => {
                generate_name(object, "d", &mut self.generated_names);
                let metadata = object.metadata_mut();
                metadata.span = metadata.span.map(|span| self.moved(span));
                metadata.key()
            }
            None => key_of(kind, document),
        };
        for mut problem in problems {
            let is_error = problem.diagnostic.is_error();
            self.errors += usize::from(is_error);
            let about = match self.errors.cmp(&MAX_PROBLEMS) {
                // Mending the listed ones must not hide that there are more.
                Ordering::Equal if is_error => None,
                Ordering::Greater if is_error => continue,
                _ => Some((kind, key)),
            };
            let found = *problem.diagnostic;
            *problem.diagnostic = match is_error || self.dump.problems.len() < MAX_PROBLEMS {
                true => self.placed(found, text),
                false => self.unplaced(found),
            };
            self.dump.problems.push((about, problem));
        }
        let piece = self.offset..self.offset + text.len() as u32;
        self.dump.entries.push(Entry {
            kind,
            key,
            object,
            piece,
        });
    }

    fn moved(&self, span: Span) -> Span {
        let [start, end] = [span.start, span.end].map(|at| at + self.offset);
        Span { start, end, ..span }
    }

    /// An error at the first byte that has not been read.
    fn error(&self, message: &str) -> Diagnostic {
        self.placed(Diagnostic::error(message), "")
    }

    /// Nobody else has the text to count lines in, so the position goes into the message.
    fn placed(&self, problem: Diagnostic, piece: &str) -> Diagnostic {
        let start = problem.span.map_or(0, |span| span.start);
        let (line, mut column) = line_column(piece, start);
        if line == 1 {
            column += (self.offset - self.lines.1) as usize;
        }
        let (name, line) = (&self.dump.name, self.lines.0 + line);
        let message = format!("{name}:{line}:{column}: {}", problem.message);
        self.unplaced(Diagnostic { message, ..problem })
    }

    /// A dump is never edited, so a problem in it has no fix.
    fn unplaced(&self, problem: Diagnostic) -> Diagnostic {
        Diagnostic {
            span: problem.span.map(|span| self.moved(span)),
            fix: None,
            ..problem
        }
    }
}

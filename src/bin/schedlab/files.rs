//! Reads the files and folders that the command is given.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;
use schedlab::base::SourceFile;
use schedlab::base::limits::MAX_FILE_BYTES;
use schedlab::load::archive::{self, Member};
use schedlab::load::{forms, text_of_file};
use tempfile::SpooledTempFile;
use walkdir::WalkDir;

use crate::large_file::{LARGE_BYTES, LargeFiles};
use crate::live::Live;
use crate::print::plain;
use crate::streams::report;

#[derive(Args)]
pub struct Sources {
    #[command(flatten)]
    live: Live,
    /// Apply these manifests to the cluster, as kubectl apply does; a file or a folder
    #[arg(long, value_name = "PATH")]
    apply: Vec<PathBuf>,
    /// Files, folders or archives that together make one scenario: YAML, JSON, kubectl describe
    /// output, an event's message or a scheduler's log; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Sources {
    /// The scenario's own files, and the manifests to apply.
    pub fn read(&self, large: &mut LargeFiles) -> io::Result<[Vec<SourceFile>; 2]> {
        let mut files = self.live.gather(!self.files.is_empty())?;
        files.extend(read_streaming(&self.files, large)?);
        Ok([files, read_files(&self.apply)?])
    }
}

/// As YAML or JSON, whatever form they had. A folder gives its files at any depth, by name.
pub fn read_files(paths: &[PathBuf]) -> io::Result<Vec<SourceFile>> {
    read_streaming(paths, &mut LargeFiles::none())
}

/// A file that goes to `large` leaves only the text that names it.
fn read_streaming(paths: &[PathBuf], large: &mut LargeFiles) -> io::Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for path in paths {
        let name = match path.to_str() {
            Some("-") => "<stdin>".to_owned(),
            _ => path.display().to_string(),
        };
        let failed = |name: &str, why: String| io::Error::other(format!("{name}: {why}"));
        let members = match path.is_dir() {
            true => read_folder(path, large),
            false => read_file(path, &name, large),
        };
        for Member { name, bytes } in members.map_err(|why| failed(&name, why.to_string()))? {
            let text = text_of_file(bytes).map_err(|why| failed(&name, why))?;
            files.push(SourceFile::new(name, text));
        }
    }
    let Some(reading) = forms::read(&files) else {
        return Ok(files);
    };
    if !reading.summary.is_empty() {
        report!("note: {}", plain(&reading.summary));
    }
    Ok(reading.into_files())
}

fn read_file(path: &Path, name: &str, large: &mut LargeFiles) -> io::Result<Vec<Member>> {
    let bytes = match path.to_str() {
        Some("-") => read_or_stream(spooled(io::stdin())?, name, large)?,
        _ if path.is_file() => read_or_stream(File::open(path)?, name, large)?,
        _ => read_or_stream(spooled(File::open(path)?)?, name, large)?,
    };
    match archive::is_packed(&bytes) {
        true => archive::unpack(name, &bytes).map_err(io::Error::other),
        false => Ok(vec![Member {
            name: name.to_owned(),
            bytes,
        }]),
    }
}

fn read_folder(folder: &Path, large: &mut LargeFiles) -> io::Result<Vec<Member>> {
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let is_shown = |it: &walkdir::DirEntry| {
        it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')
    };
    let mut members = Vec::new();
    for entry in walk.filter_entry(is_shown) {
        let (path, mut head) = (entry?.into_path(), Vec::new());
        if !path.is_file() {
            continue;
        }
        let in_file = |why| io::Error::other(format!("{}: {why}", path.display()));
        let within = Path::new(".").join(path.strip_prefix(folder).unwrap_or(&path));
        File::open(&path)
            .and_then(|it| it.take(archive::HEAD_BYTES as u64).read_to_end(&mut head))
            .map_err(in_file)?;
        let (head, ..) = encoding_rs::UTF_8.decode(&head);
        if archive::is_wanted(&within.to_string_lossy(), head.as_bytes()) {
            let name = path.display().to_string();
            members.extend(read_file(&path, &name, large).map_err(in_file)?);
        }
    }
    match members.is_empty() {
        true => Err(io::Error::other("it has no .yaml, .yml or .json file")),
        false => Ok(members),
    }
}

/// A pipe can be read only once, so a long one goes to a temporary file.
fn spooled(pipe: impl Read) -> io::Result<SpooledTempFile> {
    let mut copy = SpooledTempFile::new(LARGE_BYTES as usize);
    io::copy(&mut pipe.take(MAX_FILE_BYTES as u64 + 1), &mut copy)
        .map_err(|why| io::Error::other(format!("copying it to a temporary file: {why}")))?;
    Ok(copy)
}

fn read_or_stream(
    mut file: impl Read + Seek + 'static,
    name: &str,
    large: &mut LargeFiles,
) -> io::Result<Vec<u8>> {
    let size = file.seek(io::SeekFrom::End(0))?;
    if size > MAX_FILE_BYTES as u64 {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(io::Error::other(format!(
            "a file holds at most {limit} MiB"
        )));
    }
    let file = Rc::new(RefCell::new(file));
    if let Some(reference) = large.stream(name, file.clone(), size) {
        return Ok(reference.into_bytes());
    }
    let (mut file, mut bytes) = (file.borrow_mut(), Vec::with_capacity(size as usize));
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

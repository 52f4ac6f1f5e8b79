//! Reads the files and folders that the command is given.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;
use schedlab::base::SourceFile;
use schedlab::base::limits::MAX_FILE_BYTES;
use schedlab::load::archive::{self, Member};
use schedlab::load::dump::Dump;
use schedlab::load::{forms, text_of_file};
use walkdir::WalkDir;

use crate::large_file;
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
    /// The scenario's own files, and the manifests to apply. Given `dumps`, it adds the large
    /// files to those, in place of holding their text.
    pub fn read(&self, dumps: Option<&mut Vec<Rc<Dump>>>) -> io::Result<[Vec<SourceFile>; 2]> {
        let mut files = self.live.gather(!self.files.is_empty())?;
        let mut paths = self.files.clone();
        if let Some(dumps) = dumps {
            paths.retain(|path| {
                let Some((dump, reference)) = large_file::stream(path, dumps.len() as u32) else {
                    return true;
                };
                dumps.push(Rc::new(dump));
                files.push(reference);
                false
            });
        }
        files.extend(read_files(&paths)?);
        Ok([files, read_files(&self.apply)?])
    }
}

/// As YAML or JSON, whatever form they had. A folder gives its files at any depth, by name.
pub fn read_files(paths: &[PathBuf]) -> io::Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for path in paths {
        let name = match path.to_str() {
            Some("-") => "<stdin>".to_owned(),
            _ => path.display().to_string(),
        };
        let failed = |name: &str, why: String| io::Error::other(format!("{name}: {why}"));
        let members = match path.is_dir() {
            true => read_folder(path),
            false => read_file(path, &name),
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

fn read_file(path: &Path, name: &str) -> io::Result<Vec<Member>> {
    let mut bytes = Vec::new();
    match path.to_str() {
        Some("-") => read_bounded(io::stdin(), 0, &mut bytes)?,
        _ => {
            let file = File::open(path)?;
            read_bounded(&file, file.metadata()?.len(), &mut bytes)?
        }
    }
    match archive::is_packed(&bytes) {
        true => archive::unpack(name, &bytes).map_err(io::Error::other),
        false => Ok(vec![Member {
            name: name.to_owned(),
            bytes,
        }]),
    }
}

fn read_folder(folder: &Path) -> io::Result<Vec<Member>> {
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
        if archive::is_wanted(&within.to_string_lossy(), &head) {
            members.extend(read_file(&path, &path.display().to_string()).map_err(in_file)?);
        }
    }
    match members.is_empty() {
        true => Err(io::Error::other("it has no .yaml, .yml or .json file")),
        false => Ok(members),
    }
}

/// `size` is 0 where it is not known beforehand, as for a pipe.
fn read_bounded(source: impl Read, size: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
    let limit = MAX_FILE_BYTES as u64;
    if size <= limit {
        bytes.reserve(size as usize);
        if source.take(limit + 1).read_to_end(bytes)? <= MAX_FILE_BYTES {
            return Ok(());
        }
    }
    Err(io::Error::other(format!(
        "a file holds at most {} MiB",
        limit >> 20
    )))
}

//! Reads the files and folders that the command is given.

use std::io::{self, Read};
use std::path::PathBuf;

use clap::Args;
use schedlab::base::limits::MAX_FILE_BYTES;
use schedlab::base::{SourceFile, into_text};
use walkdir::WalkDir;

#[derive(Args)]
pub struct Manifests {
    /// Apply these manifests to the cluster, as kubectl apply does; a file or a folder
    #[arg(long, value_name = "PATH")]
    apply: Vec<PathBuf>,
}

impl Manifests {
    pub fn read(&self) -> io::Result<Vec<SourceFile>> {
        read_manifests(&self.apply)
    }
}

/// A folder gives its YAML and JSON files at any depth, by name.
pub fn read_manifests(files_or_folders: &[PathBuf]) -> io::Result<Vec<SourceFile>> {
    let mut paths = Vec::new();
    for given in files_or_folders {
        if !given.is_dir() {
            paths.push(given.clone());
            continue;
        }
        let (before, walk) = (paths.len(), WalkDir::new(given).follow_links(true));
        let is_shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().to_string_lossy().starts_with('.')
        };
        for entry in walk.sort_by_file_name().into_iter().filter_entry(is_shown) {
            let path = entry?.into_path();
            let extension = path
                .extension()
                .map(|it| it.to_ascii_lowercase())
                .unwrap_or_default();
            if path.is_file() && matches!(extension.to_str(), Some("yaml" | "yml" | "json")) {
                paths.push(path);
            }
        }
        if paths.len() == before {
            let folder = given.display();
            return Err(io::Error::other(format!(
                "{folder} has no .yaml, .yml or .json file"
            )));
        }
    }
    read_files(&paths)
}

pub fn read_files(paths: &[PathBuf]) -> io::Result<Vec<SourceFile>> {
    let read = |path: &PathBuf| {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let read = if name == "-" {
            read_bounded(io::stdin(), 0, &mut bytes)
        } else {
            std::fs::File::open(path)
                .and_then(|file| read_bounded(&file, file.metadata()?.len(), &mut bytes))
        };
        let text = read
            .map_err(|error| error.to_string())
            .and_then(|_| into_text(bytes));
        let name = if name == "-" {
            "<stdin>".to_owned()
        } else {
            name
        };
        text.map_err(|why| io::Error::other(format!("{name}: {why}")))
            .map(|text| SourceFile::new(name, text))
    };
    paths.iter().map(read).collect()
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

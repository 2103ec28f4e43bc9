//! Finding a library's files, wherever Arduino, PlatformIO or a plain copy puts them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::manifest::Manifest;

const HEADER: &str = "PubSubClient.h";
const SOURCE_EXTENSIONS: [&str; 4] = ["cpp", "cc", "cxx", "c"];
const HEADER_EXTENSIONS: [&str; 8] = ["h", "hpp", "hh", "hxx", "inc", "inl", "ipp", "tpp"];
const NOT_THE_LIBRARY: [&str; 5] = ["example", "examples", "extras", "test", "tests"];
/// How many parts an `#include`'s path may have for a new header to be seen shadowing it. The
/// limit keeps a huge include folder from slowing every run.
const INCLUDE_DEPTH: usize = 4;

/// Where a library's files are. Every path is absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub root: PathBuf,
    /// The files to compile, sorted; none for a header-only library.
    pub sources: Vec<PathBuf>,
    /// The folders on its include path.
    pub includes: Vec<PathBuf>,
    /// From `library.properties`, or else `library.json`.
    pub name: Option<String>,
    pub version: Option<String>,
}

impl Layout {
    /// `folder` is the library's root, or its `src`.
    pub fn find(folder: impl AsRef<Path>) -> Result<Self> {
        let named = folder.as_ref();
        let folder = named
            .canonicalize()
            .with_context(|| format!("cannot open the library folder {}", named.display()))?;
        ensure!(folder.is_dir(), "{} is a file: name the library's folder", named.display());
        let part_of = |parent: &&Path| {
            // A manifest that cannot be read is reported below, if it is this library's.
            let parts = nested_folders(parent, &Manifest::read(parent).unwrap_or_default());
            parts.contains(&folder) && parts.iter().any(|part| part.join(HEADER).is_file())
        };
        Self::at(folder.parent().filter(part_of).unwrap_or(&folder))
    }

    fn at(root: &Path) -> Result<Self> {
        let manifest = Manifest::read(root)?;
        let [source_folder, include_folder] = nested_folders(root, &manifest);
        let has_header = |folder: &Path| folder.join(HEADER).is_file();
        let nested = has_header(&source_folder) || has_header(&include_folder);
        ensure!(
            nested || has_header(root),
            "no library in {}: looked for {HEADER} there, in {}/ and in {}/",
            root.display(),
            manifest.source_folder,
            manifest.include_folder
        );

        let utility = root.join("utility");
        let flat = || anyhow::Ok([sources(root, 1)?, sources(&utility, 1)?].concat());
        let (sources, mut includes) = if nested && source_folder.is_dir() {
            (sources(&source_folder, usize::MAX)?, vec![source_folder, include_folder])
        } else {
            (flat()?, vec![root.to_owned(), utility, include_folder])
        };
        includes.retain(|folder| folder.is_dir());
        includes.dedup();
        let Manifest { name, version, .. } = manifest;
        Ok(Self { root: root.to_owned(), sources, includes, name, version })
    }
}

/// The folders for sources and for headers, which need not exist.
fn nested_folders(root: &Path, manifest: &Manifest) -> [PathBuf; 2] {
    [&manifest.source_folder, &manifest.include_folder]
        .map(|name| root.join(name).components().collect())
}

/// The C and C++ files in `folder`, down to `depth`; none if there is no such folder.
pub fn sources(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for item in walk(folder, depth) {
        match item {
            Ok(item) if has_extension(item.path(), &SOURCE_EXTENSIONS) && item.path().is_file() => {
                found.push(item.into_path());
            }
            // A missing folder or a dangling link holds no code; one that we may not read might.
            Err(error) if error.path().is_none_or(Path::exists) => {
                return Err(error).with_context(|| format!("cannot list {}", folder.display()));
            }
            _ => {}
        }
    }
    Ok(found)
}

/// The files that an `#include` could find in `folder`. Standard headers have no extension.
pub fn headers(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let files = walk(folder, INCLUDE_DEPTH).flatten().filter(|item| item.file_type().is_file());
    let is_header = |item: &DirEntry| {
        has_extension(item.path(), &HEADER_EXTENSIONS)
            || item.depth() == 1 && item.path().extension().is_none()
    };
    files.filter(is_header).map(DirEntry::into_path)
}

fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let belongs = |item: &DirEntry| {
        let name = item.file_name().to_string_lossy().to_lowercase();
        item.depth() == 0 || !(name.starts_with('.') || NOT_THE_LIBRARY.contains(&name.as_str()))
    };
    let all = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name();
    all.into_iter().filter_entry(belongs)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|one| found.eq_ignore_ascii_case(one)))
}

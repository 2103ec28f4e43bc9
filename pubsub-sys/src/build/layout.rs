//! Finding a library's files, wherever Arduino, PlatformIO or a plain copy puts them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::build_flags::BuildFlags;
use super::class::{Class, USUAL_HEADER};
use super::listing::{is_header, sources};
use super::manifest::Manifest;
use super::search::Tree;

/// What folders of headers alone, and their sources' folders, are called outside Arduino.
const HEADER_FOLDERS: [&str; 4] = ["inc", "include", "includes", "headers"];
const SOURCE_FOLDERS: [&str; 3] = ["src", "source", "sources"];
const MOST_LISTED: usize = 20;

/// Where a library's files are. Every path is absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub root: PathBuf,
    /// The header that a sketch includes.
    pub header: PathBuf,
    /// The files to compile, sorted; none for a header-only library.
    pub sources: Vec<PathBuf>,
    /// The folders on its include path.
    pub includes: Vec<PathBuf>,
    /// From `library.properties`, or else `library.json`.
    pub name: Option<String>,
    pub version: Option<String>,
    pub(super) class: Class,
    pub(super) flags: BuildFlags,
}

impl Layout {
    /// `path` is the library's root, its `src`, its header, or a folder with one copy below it.
    pub fn find(path: impl AsRef<Path>) -> Result<Self> {
        let named = path.as_ref();
        let path = named
            .canonicalize()
            .with_context(|| format!("cannot open the library folder {}", named.display()))?;
        if !path.is_dir() {
            let is_client = is_header(&path) && Class::client_in(&path).is_some();
            ensure!(is_client, "{} is a file: name the library's folder", named.display());
            return Self::around(path);
        }
        match usual_place(&path)? {
            Some((root, header)) => Self::at(&root, header),
            None => Self::around(only_copy(&path, named)?),
        }
    }

    /// What `--library` would be given for each copy below the root, other than this one.
    pub(super) fn inner_copies(&self) -> Vec<PathBuf> {
        let all = Tree::of(&self.root).clients();
        all.iter().filter(|it| **it != self.header).map(|it| argument_for(it, &all)).collect()
    }

    fn around(header: PathBuf) -> Result<Self> {
        Self::at(&root_of(&header), header)
    }

    fn at(root: &Path, header: PathBuf) -> Result<Self> {
        let manifest = Manifest::read(root)?;
        let class = Class::to_test(&header);
        let [source_folder, include_folder] = nested_folders(root, &manifest);
        let home = header.parent().unwrap_or(root).to_owned();
        let is_nested = (home == source_folder || home == include_folder) && source_folder.is_dir();
        let (mut found, mut includes) = if is_nested {
            (sources(&source_folder, usize::MAX)?, vec![source_folder, include_folder])
        } else {
            let utility = root.join("utility");
            let flat = [sources(root, 1)?, sources(&utility, 1)?].concat();
            (flat, vec![root.to_owned(), utility, include_folder])
        };
        found = manifest.source_filter.apply(&includes[0], found)?;

        let mut root = root.to_owned();
        if found.is_empty()
            && let Some((top, folder, apart)) = sources_apart(&header, &class)
        {
            (root, found) = (top, apart);
            includes.push(folder);
        }
        includes.extend(manifest.flags.includes.iter().map(|folder| root.join(folder)));
        includes.retain(|folder| folder.is_dir());
        includes.dedup();
        let Manifest { name, version, flags, .. } = manifest;
        Ok(Self { root, header, sources: found, includes, name, version, class, flags })
    }
}

/// The root and the header, if `folder` is a library with the usual header, or a part of one.
fn usual_place(folder: &Path) -> Result<Option<(PathBuf, PathBuf)>> {
    let header_in = |folders: &[PathBuf]| {
        folders.iter().map(|folder| folder.join(USUAL_HEADER)).find(|header| header.is_file())
    };
    if let Some((parent, parts)) = parent_library(folder)
        && let Some(header) = header_in(&parts)
    {
        return Ok(Some((parent.to_owned(), header)));
    }
    let [sources, headers] = nested_folders(folder, &Manifest::read(folder)?);
    Ok(header_in(&[sources, headers, folder.to_owned()]).map(|it| (folder.to_owned(), it)))
}

/// The parent and its nested folders, if `folder` is one of those.
fn parent_library(folder: &Path) -> Option<(&Path, [PathBuf; 2])> {
    let parent = folder.parent()?;
    // A manifest that cannot be read is reported later, if it is this library's.
    let parts = nested_folders(parent, &Manifest::read(parent).unwrap_or_default());
    parts.iter().any(|part| part == folder).then_some((parent, parts))
}

fn root_of(header: &Path) -> PathBuf {
    let home = header.parent().unwrap_or(header);
    parent_library(home).map_or(home, |(parent, _)| parent).to_owned()
}

/// The folders for sources and for headers, which need not exist.
fn nested_folders(root: &Path, manifest: &Manifest) -> [PathBuf; 2] {
    [&manifest.source_folder, &manifest.include_folder]
        .map(|name| root.join(name).components().collect())
}

/// For a header with no sources in the usual places: the root, their folder and the sources.
fn sources_apart(header: &Path, class: &Class) -> Option<(PathBuf, PathBuf, Vec<PathBuf>)> {
    let is_one_of = |path: &Path, names: &[&str]| {
        path.file_name().is_some_and(|own| names.iter().any(|it| own.eq_ignore_ascii_case(it)))
    };
    let home = header.parent()?;
    let headers = home.ancestors().take(2).find(|folder| is_one_of(folder, &HEADER_FOLDERS));
    let top = headers.and_then(Path::parent).unwrap_or(home);
    let inside = top.read_dir().ok()?.flatten().map(|entry| entry.path());
    let nested = inside.filter(|it| is_one_of(it, &SOURCE_FOLDERS)).map(|it| (it, usize::MAX));
    nested.chain([(top.to_owned(), 1)]).find_map(|(folder, depth)| {
        let found = sources(&folder, depth).ok()?;
        let is_client = found.iter().any(|source| class.is_implemented_in(source));
        is_client.then(|| (top.to_owned(), folder, found))
    })
}

/// The header of the one copy below `folder`, which the user called `named`.
fn only_copy(folder: &Path, named: &Path) -> Result<PathBuf> {
    let tree = Tree::of(folder);
    let copies = tree.clients();
    let as_named = |header: &PathBuf| {
        let argument = argument_for(header, &copies);
        argument.strip_prefix(folder).map_or(argument.clone(), |inner| named.join(inner))
    };
    let choices = library_arguments(&copies.iter().map(as_named).collect::<Vec<_>>());
    let (count, named) = (copies.len(), named.display());
    // One that was not seen might be the one that is meant.
    ensure!(tree.is_whole, "{named} is too large to search: name the library's folder{choices}");
    match &copies[..] {
        [] => bail!(
            "no library in {}: found neither {USUAL_HEADER} nor a class with its methods, there or below",
            folder.display()
        ),
        [header] => Ok(header.clone()),
        _ => bail!("{named} holds {count} copies of the library. Name one:{choices}"),
    }
}

/// The widest path that leads to this header, and to no other of `all`.
fn argument_for(header: &Path, all: &[PathBuf]) -> PathBuf {
    let is_alone = |folder: &Path| {
        header.ends_with(USUAL_HEADER)
            || all.iter().all(|it| it == header || !it.starts_with(folder))
    };
    Some(root_of(header)).filter(|root| is_alone(root)).unwrap_or_else(|| header.to_owned())
}

/// A line for each, after a line break.
pub fn library_arguments(paths: &[PathBuf]) -> String {
    let lines = paths.iter().take(MOST_LISTED).map(|it| format!("\n  --library {}", quoted(it)));
    let rest = paths.len().saturating_sub(MOST_LISTED);
    lines.chain((rest > 0).then(|| format!("\n  and {rest} more"))).collect()
}

/// As a shell wants it.
pub fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}

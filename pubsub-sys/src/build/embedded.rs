//! Our own C++, which the binary carries so that it needs no checkout.

use std::fs;

use anyhow::{Context, Result};
use include_dir::{Dir, File, include_dir};

use super::cache::{Cache, Entry};

static CPP: Dir = include_dir!("$CARGO_MANIFEST_DIR/cpp");

/// Unpacks one folder of `cpp/` into the cache, and mends any file there that differs.
pub fn unpack(name: &str, cache: &Cache) -> Result<Entry> {
    let folder = CPP.get_dir(name).with_context(|| format!("cpp/{name} is not embedded"))?;
    let files: Vec<_> = files(folder).iter().map(|file| (file.path(), file.contents())).collect();
    let entry = cache.entry(name, &files)?;
    let _filling = entry.lock()?;
    for (path, contents) in files {
        let path = entry.folder.join(path.strip_prefix(name)?);
        if !fs::read(&path).is_ok_and(|found| found == contents) {
            fs::create_dir_all(path.parent().unwrap_or(&entry.folder))?;
            entry.replace(&path, |draft| Ok(fs::write(draft, contents)?))?;
        }
    }
    Ok(entry)
}

fn files(folder: &'static Dir) -> Vec<&'static File<'static>> {
    folder.files().chain(folder.dirs().flat_map(files)).collect()
}

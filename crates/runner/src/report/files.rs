//! The folder that a report goes to.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::json::Report;

type Render = fn(&Report) -> String;

const FILES: [(&str, Render); 3] =
    [("report.html", Report::html), ("report.json", Report::json), ("junit.xml", Report::junit)];

/// Makes sure that a report can be written, and removes the last, which a run that goes wrong
/// would otherwise leave to pass for its own.
pub fn clear(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .and_then(|()| draft(folder))
        .with_context(|| format!("cannot write a report to {}", folder.display()))?;
    let remove = |(name, _)| match fs::remove_file(folder.join(name)) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot replace {}", folder.join(name).display()))
        }
        _ => Ok(()),
    };
    // All are tried, whichever fails.
    FILES.map(remove).into_iter().collect()
}

/// Each file appears whole or not at all.
pub fn write(report: &Report, folder: &Path) -> Result<()> {
    FILES.into_iter().try_for_each(|(name, render)| {
        let path = folder.join(name);
        let written = draft(folder).and_then(|mut file| {
            file.write_all(render(report).as_bytes())?;
            Ok(file.persist(&path)?)
        });
        written.map(drop).with_context(|| format!("cannot write {}", path.display()))
    })
}

/// As readable as the user's other files, which a temporary file is not by default.
fn draft(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

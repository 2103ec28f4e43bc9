//! The reference client, with the patches in `cpp/defects` that `DEFECT_` defines select.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use diffy::{Hunk, Line};

use super::cache::{Cache, Entry};
use super::embedded::{self, Files};
use super::layout::Layout;

const CLIENT: &str = "reference";
const PREFIX: &str = "DEFECT_";

/// The source of the reference client, with any defects patched in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReferenceClient(Files);

impl ReferenceClient {
    /// The define of each patch.
    pub fn defects() -> Result<Vec<String>> {
        Ok(patches()?.into_keys().collect())
    }

    /// Defines that select no patch are ignored. A later one replaces an earlier one of its name.
    pub fn new(defines: &[impl AsRef<str>]) -> Result<Self> {
        Self::with_patches(&select(defines)?)
    }

    /// Each patch comes with the define that selected it.
    fn with_patches(selected: &[(String, String)]) -> Result<Self> {
        let mut client = Self(embedded::read(CLIENT)?);
        let clean = client.clone();
        for (count, (name, patch)) in selected.iter().enumerate() {
            let Ok(patched) = client.patched(patch) else {
                clean.patched(patch).with_context(|| format!("cannot apply {name}'s patch"))?;
                let earlier = &selected[..count];
                let clashes =
                    |other| clean.patched(other).and_then(|it| it.patched(patch)).is_err();
                let rival = earlier.iter().find(|(_, other)| clashes(other));
                let rival = rival.map_or("the other defects", |(rival, _)| rival);
                bail!("{rival} and {name} change the same lines of the reference client: pick one");
            };
            client = patched;
        }
        Ok(client)
    }

    /// With one more unified diff applied.
    pub fn patched(&self, patch: &str) -> Result<Self> {
        let mut files = self.0.clone();
        for part in PatchSet::parse(patch, ParseOptions::unidiff()) {
            let part = part?;
            let (FileOperation::Modify { modified, .. }, Some(changes)) =
                (part.operation().strip_prefix(1), part.patch().as_text())
            else {
                bail!("a patch can only change the text of the client's files");
            };
            let text = (files.get_mut(Path::new(&*modified)))
                .with_context(|| format!("the client has no {modified}"))?;
            for hunk in changes.hunks() {
                let line = hunk.old_range().start();
                ensure!(
                    has_one_place(hunk, text),
                    "the old lines of the hunk at {modified}:{line} must occur exactly once there"
                );
            }
            *text = diffy::apply(text, changes)?;
        }
        Ok(Self(files))
    }

    /// Makes `folder` a library that `--library` can name.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let write = || {
            fs::create_dir_all(folder)?;
            self.0.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
        };
        write().with_context(|| format!("cannot write to {}", folder.display()))
    }
}

/// Whether the define selects a patch, and so is not for the compiler.
pub fn is_defect(define: &str) -> bool {
    define.trim_start().starts_with(PREFIX)
}

/// Unpacks the client that `defines` select. Its layout is valid while the entries live.
pub fn unpack(defines: &[String], cache: &Cache) -> Result<(Layout, Vec<Entry>)> {
    let (clean, patched) = (embedded::read(CLIENT)?, ReferenceClient::new(defines)?.0);
    let own = embedded::store(CLIENT, &patched, cache)?;
    let shared = embedded::store(CLIENT, &clean, cache)?;
    let mut layout = Layout::find(&own.folder)?;

    // Objects are cached by path, so what no patch affects is compiled from the clean copy.
    let (changed, unchanged): (Vec<_>, Vec<_>) =
        patched.keys().partition(|name| patched[*name] != clean[*name]);
    if changed.iter().all(|name| layout.sources.contains(&own.folder.join(name))) {
        layout.includes = vec![shared.folder.clone()];
        for source in &mut layout.sources {
            if let Some(name) = unchanged.iter().find(|name| own.folder.join(name) == *source) {
                *source = shared.folder.join(name);
            }
        }
    }
    Ok((layout, vec![own, shared]))
}

/// Each patch by its define: `F-05.retry-once.patch` is `DEFECT_F05_RETRY_ONCE`.
fn patches() -> Result<BTreeMap<String, String>> {
    let named = embedded::read("defects")?.into_iter().filter_map(|(path, patch)| {
        let name = path.to_str()?.strip_suffix(".patch")?.replacen("F-", "F", 1);
        Some((format!("{PREFIX}{}", name.replace(['-', '.'], "_").to_uppercase()), patch))
    });
    Ok(named.collect())
}

/// Sorted, so that the order in which defines are given makes no new build.
fn select(defines: &[impl AsRef<str>]) -> Result<Vec<(String, String)>> {
    let patches = patches()?;
    let mut selected = BTreeMap::new();
    for define in defines.iter().map(AsRef::as_ref).filter(|define| is_defect(define)) {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        let name = name.trim();
        let patch = patches.get(name).with_context(|| {
            format!("the reference client has no defect {name}: docs/findings.md gives the defines")
        })?;
        match value.trim() {
            "1" => selected.insert(name.to_owned(), patch.clone()),
            "0" => selected.remove(name),
            _ => {
                bail!("{define:?}: write {name} to put the defect in, or {name}=0 to leave it out")
            }
        };
    }
    Ok(selected.into_iter().collect())
}

/// Line numbers go stale, and a hunk with little context could otherwise land in the wrong place.
fn has_one_place(hunk: &Hunk<'_, str>, text: &str) -> bool {
    let old = hunk.lines().iter().filter_map(|line| match line {
        Line::Context(line) | Line::Delete(line) => Some(*line),
        Line::Insert(_) => None,
    });
    let (old, lines): (Vec<_>, Vec<_>) = (old.collect(), text.split_inclusive('\n').collect());
    !old.is_empty() && lines.windows(old.len()).filter(|found| *found == old).count() == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clash_names_both_patches() {
        let mut selected = select(&["DEFECT_F01", "DEFECT_F05", "DEFECT_F11"]).unwrap();
        selected.push(("DEFECT_F05_AGAIN".into(), selected[1].1.clone()));
        let error = ReferenceClient::with_patches(&selected).unwrap_err().to_string();
        assert!(error.starts_with("DEFECT_F05 and DEFECT_F05_AGAIN change the same"), "{error}");
    }
}

//! Shrunk failures by their cause: the smallest example of each, its file, and the report.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use conform_explore::Cause;
use conform_harness::{Failure, Finding, Point, Scenario};
use conform_sandbox::printable;
use tempfile::NamedTempFile;

use crate::report::{contrast, draft, field, transcript};
use crate::target::Target;

const LONGEST_FILE_STEM: usize = 80;

pub struct Example {
    pub scenario: Scenario,
    /// Of its replay.
    pub point: Point,
    pub failure: Failure,
    pub origin: String,
}

struct Group {
    is_explained: bool,
    smallest: Example,
    count: usize,
    /// One that this run created.
    file: Option<PathBuf>,
}

pub struct Groups {
    folder: Option<PathBuf>,
    by_title: BTreeMap<String, Group>,
}

impl Groups {
    /// Fails at once if the folder cannot take files.
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        if let Some(folder) = folder {
            fs::create_dir_all(folder)
                .and_then(|()| tempfile::tempfile_in(folder))
                .with_context(|| format!("cannot write to the folder {}", folder.display()))?;
        }

        Ok(Self { folder: folder.map(Path::to_owned), by_title: BTreeMap::new() })
    }

    /// Saves the example at once if it is its group's smallest. Gives a line of news for a new group.
    pub fn add(&mut self, example: Example, finding: Option<&Finding>) -> Result<Option<String>> {
        let (title, label) = match finding {
            Some(Finding { id, title, .. }) => (format!("{id} {title}"), "explained"),
            None => (Cause::of(&example.failure).title(), "UNEXPLAINED"),
        };
        let size =
            |example: &Example| (example.scenario.0.len(), example.scenario.to_string().len());
        let (count, file) = match self.by_title.get_mut(&title) {
            Some(group) if size(&group.smallest) <= size(&example) => {
                group.count += 1;
                return Ok(None);
            }
            Some(group) => (group.count + 1, group.file.take()),
            None => (1, None),
        };
        let news = (count == 1).then(|| format!("{label}: {title}"));
        let mut group = Group { is_explained: finding.is_some(), smallest: example, count, file };
        let saved = self.folder.iter().try_for_each(|folder| {
            let saved = group.save(folder, &title);
            saved.with_context(|| format!("cannot save a scenario in {}", folder.display()))
        });
        self.by_title.insert(title, group);
        saved.map(|()| news)
    }

    /// How many are explained, and how many are not.
    pub fn counts(&self) -> (usize, usize) {
        let explained = self.by_title.values().filter(|group| group.is_explained).count();
        (explained, self.by_title.len() - explained)
    }

    pub fn report(&self, target: &Target) -> String {
        let mut text = String::from("\n");
        for (title, group) in self.by_title.iter().filter(|(_, group)| !group.is_explained) {
            let Example { scenario, point, failure, origin } = &group.smallest;
            text +=
                &format!("---- {title} ----\n{}{}", transcript(point, failure), contrast(failure));
            let (steps, count) = (scenario.0.len(), group.count);
            text += &field("shrunk", &format!("to {steps} steps from {origin}; {count} like it"));

            let replay =
                |file: &PathBuf| target.command_with(&["--replay", &file.to_string_lossy()]);
            let otherwise = || "save the timeline above for --replay, or give --out DIR".into();
            text += &(field("replay", &group.file.as_ref().map_or_else(otherwise, replay)) + "\n");
        }
        for (heading, explained) in [("explained by open findings", true), ("unexplained", false)] {
            let groups = self.by_title.iter().filter(|(_, group)| group.is_explained == explained);
            let lines: String =
                groups.map(|(title, group)| format!("{:>7}  {title}\n", group.count)).collect();
            if !lines.is_empty() {
                text += &format!("{heading}, with the number of shrunk failures:\n{lines}\n");
            }
        }
        text
    }
}

impl Group {
    fn save(&mut self, folder: &Path, title: &str) -> std::io::Result<()> {
        let Example { scenario, failure, origin, .. } = &self.smallest;
        let notes =
            printable(&format!("{title}\n{}{}", contrast(failure), field("shrunk from", origin)));
        let notes: String = notes.lines().map(|line| format!("# {line}\n")).collect();
        let whole = draft(folder, &format!("{notes}{scenario}"))?;
        match &self.file {
            Some(own) => drop(whole.persist(own)?),
            None => self.file = Some(claim(whole, folder, title)?),
        }
        Ok(())
    }
}

/// Names the file after the title. It never takes the name of one that exists.
fn claim(mut file: NamedTempFile, folder: &Path, title: &str) -> std::io::Result<PathBuf> {
    let title =
        title.trim_start_matches("The client ").rsplit("Sanitizer: ").next().unwrap_or(title);
    // A function's class says nothing.
    let title = Vec::from_iter(title.split(' ').filter_map(|word| word.rsplit("::").next()))
        .join(" ")
        .to_lowercase();
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    stem.truncate(LONGEST_FILE_STEM);
    let mut attempt = 1;
    loop {
        let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let path = folder.join(format!("{stem}{suffix}.scenario"));
        match file.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => {
                (file, attempt) = (taken.file, attempt + 1)
            }
            Err(failed) => return Err(failed.error),
        }
    }
}

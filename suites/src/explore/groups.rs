//! Shrunk failures by their cause: the smallest example of each, its file, and the report.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use conform_explore::job::Account;
use conform_explore::{Cause, Flaw, Scenario};
use conform_sandbox::printable;

use crate::explain::field;
use crate::findings;
use crate::replay::{contrast, shown, title};
use crate::subject::Subject;

const LONGEST_FILE_STEM: usize = 80;

#[derive(Clone, Copy)]
pub enum Verdict {
    /// By this open finding.
    Explained(&'static str),
    /// For this reason.
    Unexplained(&'static str),
}

pub struct Example {
    pub scenario: Scenario,
    pub flaw: Flaw,
    /// Of its replay.
    pub account: Account,
    pub origin: String,
}

struct Group {
    verdict: Verdict,
    smallest: Example,
    count: usize,
    /// One that this run created.
    file: Option<PathBuf>,
}

pub struct Groups {
    folder: Option<PathBuf>,
    by_title: BTreeMap<String, Group>,
    /// The title of each unexplained cause, which takes a symboliser to work out.
    unexplained: HashMap<Cause, String>,
}

impl Groups {
    /// Fails at once if the folder cannot take files.
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        if let Some(folder) = folder {
            fs::create_dir_all(folder)
                .and_then(|()| tempfile::tempfile_in(folder))
                .with_context(|| format!("cannot write to the folder {}", folder.display()))?;
        }
        let (by_title, unexplained) = Default::default();
        Ok(Self { folder: folder.map(Path::to_owned), by_title, unexplained })
    }

    /// Saves the example at once if it is its group's smallest. Gives a line of news for a new group.
    pub fn add(&mut self, example: Example, verdict: Verdict) -> Result<Option<String>> {
        let (title, label) = match verdict {
            Verdict::Explained(id) => {
                let words = findings::find(id).map_or("", |finding| finding.title);
                (format!("{id} {words}"), "explained")
            }
            Verdict::Unexplained(_) => {
                let known = self.unexplained.entry(example.flaw.cause.clone());
                (known.or_insert_with(|| title(&example.flaw)).clone(), "UNEXPLAINED")
            }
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
        let mut group = Group { verdict, smallest: example, count, file };
        let saved = self.folder.iter().try_for_each(|folder| {
            let saved = group.save(folder, &title);
            saved.with_context(|| format!("cannot save a scenario in {}", folder.display()))
        });
        self.by_title.insert(title, group);
        saved.map(|()| news)
    }

    /// How many are explained, and how many are not.
    pub fn counts(&self) -> (usize, usize) {
        let explained = self.by_title.values().filter(|group| group.is_explained()).count();
        (explained, self.by_title.len() - explained)
    }

    pub fn report(&self, subject: &Subject) -> String {
        let mut text = String::from("\n");
        for (title, group) in &self.by_title {
            let Verdict::Unexplained(why) = group.verdict else { continue };
            let Example { scenario, flaw, account, origin } = &group.smallest;
            text += &format!("---- {title} ----\n{}{}", shown(account), contrast(flaw));
            let (steps, count) = (scenario.0.len(), group.count);
            text += &field("shrunk", &format!("to {steps} steps from {origin}; {count} like it"));
            text += &field("unexplained", why);
            let replay =
                |file: &PathBuf| subject.command_with(&["--replay", &file.to_string_lossy()]);
            let otherwise = || "save the timeline above for --replay, or give --out DIR".into();
            text += &(field("replay", &group.file.as_ref().map_or_else(otherwise, replay)) + "\n");
        }
        for (heading, explained) in [("explained by open findings", true), ("unexplained", false)] {
            let groups =
                self.by_title.iter().filter(|(_, group)| group.is_explained() == explained);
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
    fn is_explained(&self) -> bool {
        matches!(self.verdict, Verdict::Explained(_))
    }

    fn save(&mut self, folder: &Path, title: &str) -> std::io::Result<()> {
        let Example { scenario, flaw, origin, .. } = &self.smallest;
        let notes =
            printable(&format!("{title}\n{}{}", contrast(flaw), field("shrunk from", origin)));
        let notes: String = notes.lines().map(|line| format!("# {line}\n")).collect();
        let file = match self.file.take() {
            Some(own) => own,
            None => claim(folder, title)?,
        };
        fs::write(self.file.insert(file), format!("{notes}{scenario}"))
    }
}

/// Creates a file that is named after the title. It never takes the name of one that exists.
fn claim(folder: &Path, title: &str) -> std::io::Result<PathBuf> {
    let title =
        title.trim_start_matches("The client ").rsplit("Sanitizer: ").next().unwrap_or(title);
    let title = title.replace("PubSubClient::", "").to_lowercase();
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    stem.truncate(LONGEST_FILE_STEM);
    let mut attempt = 1;
    loop {
        let suffix = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let path = folder.join(format!("{stem}{suffix}.scenario"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            created => return created.map(|_| path),
        }
    }
}

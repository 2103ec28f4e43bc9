//! A ledger, and one subject's part of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use client_api::Board;
use conform_harness::{Capability, Case, FailureKind, Habit};
use toml_edit::{Array, InlineTable, Key, Value};

use super::file;
use super::lock::Recorded;

/// The kinds of failure that are expected only if `fails` lists them.
pub(super) const GRAVE_KINDS: [FailureKind; 3] =
    [FailureKind::Memory, FailureKind::Crash, FailureKind::Hang];

#[derive(Clone, Debug)]
pub struct Ledger {
    pub(super) path: PathBuf,
    pub(super) text: String,
    pub(super) default: Option<String>,
    pub(super) tables: Vec<Table>,
    pub(super) built_in: Vec<&'static str>,
    pub(super) upstream: &'static str,
}

impl Ledger {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_table(&self, id: &str) -> bool {
        self.table(id).is_some()
    }

    pub(super) fn table(&self, id: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.id == id)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// In lower case.
    pub id: String,
    pub name: Option<String>,
    pub version: Option<String>,
    pub library: Option<PathBuf>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub board: Board,
    pub lacks: Vec<Capability>,
    /// Those of the cases that can never run on this subject.
    pub foreign_apis: Vec<&'static str>,
    /// How each point ended when the table was last blessed.
    pub recorded: Recorded,
    pub(super) habits: BTreeMap<Habit, u64>,
    pub(super) file: PathBuf,
    pub(super) lacks_line: Option<usize>,
    pub(super) habits_line: Option<usize>,
    pub(super) findings: BTreeMap<&'static str, Entry>,
    pub(super) deviations: BTreeMap<String, Entry>,
    /// The sections for other boards.
    pub(super) boards: BTreeMap<Board, Table>,
    /// The table as it is written, if this is how it applies on another board.
    pub(super) base: Option<Box<Table>>,
    /// In a board's section: whether it lists deviations, and which findings have no status.
    pub(super) has_deviations: bool,
    pub(super) without_status: BTreeSet<&'static str>,
}

mock_transport::named! {
    #[derive(Default)]
    pub enum Status {
        #[default]
        Open = "open",
        Hardened = "hardened",
        NotExercised = "not-exercised",
    }
}

/// The line of a finding, or of a deviation, which is always open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Entry {
    /// `None` until it is in the file.
    pub line: Option<usize>,
    pub status: Status,
    pub fails: BTreeSet<FailureKind>,
    pub passes: BTreeSet<String>,
    /// Why the fault is to stay. A deviation must have one.
    pub reason: Option<String>,
    /// A deviation that has these covers the failures with those signatures, in whichever case.
    pub causes: BTreeSet<String>,
}

impl Table {
    pub(super) fn empty(id: String, file: &Path) -> Self {
        Self { id, file: file.to_owned(), ..Self::default() }
    }

    pub fn is_open(&self, finding: &str) -> bool {
        self.open(finding).is_some()
    }

    pub(super) fn open(&self, finding: &str) -> Option<&Entry> {
        self.findings.get(finding).filter(|entry| entry.status == Status::Open)
    }

    /// Why the maintainer keeps this finding open, if the ledger says.
    pub fn reason(&self, finding: &str) -> Option<&str> {
        self.open(finding)?.reason.as_deref()
    }

    pub fn expects_failure(&self, case: &Case) -> bool {
        self.excuse(case).is_some() || self.deviation(case).is_some()
    }

    /// The reason given for a case that is listed under `deviations`.
    pub fn deviation(&self, case: &Case) -> Option<&str> {
        self.deviations.get(&case.name)?.reason.as_deref()
    }

    /// The line by which `case` is expected to fail its own test.
    pub(super) fn excuse(&self, case: &Case) -> Option<&Entry> {
        match case.finding {
            Some(id) => self.open(id).filter(|entry| !entry.passes.contains(&case.name)),
            None => self.deviations.get(&case.name).filter(|entry| entry.causes.is_empty()),
        }
    }

    /// The TOML header of this table, or of a `section` in it such as `.findings`.
    pub(super) fn header(&self, section: &str) -> String {
        let board = self.base.as_ref().map(|_| format!(".boards.{}", self.board.name()));
        format!("[subjects.{}{}{section}]", Key::new(&self.id), board.unwrap_or_default())
    }

    pub(super) fn place(&self, line: Option<usize>) -> String {
        file::shown(&self.file) + &line.map(|line| format!(":{line}")).unwrap_or_default()
    }
}

impl Entry {
    pub fn allows(&self, kind: FailureKind) -> bool {
        kind == FailureKind::Check || self.fails.contains(&kind)
    }

    /// Widens it so that each of these ends is expected.
    pub fn cover(&mut self, kinds: impl IntoIterator<Item = FailureKind>) {
        self.fails.extend(kinds.into_iter().filter(|kind| GRAVE_KINDS.contains(kind)));
    }

    /// As the ledger spells them.
    pub fn lists(&self) -> [(&'static str, Vec<&str>); 3] {
        let [passes, causes] =
            [&self.passes, &self.causes].map(|names| names.iter().map(String::as_str).collect());
        [
            ("fails", self.fails.iter().map(|kind| kind.name()).collect()),
            ("passes", passes),
            ("causes", causes),
        ]
    }

    /// The shortest TOML for it, as a finding.
    pub fn as_finding(&self) -> Value {
        self.value([
            Some(("status", self.status.name())),
            self.reason.as_deref().map(|reason| ("reason", reason)),
        ])
    }

    /// For a board on which an open finding fails in other ways.
    pub fn without_status(&self, reason: Option<&str>) -> Value {
        self.value([None, reason.map(|reason| ("reason", reason))])
    }

    pub fn as_deviation(&self) -> Value {
        self.value([Some(("reason", self.reason.as_deref().unwrap_or_default()))])
    }

    fn value<const N: usize>(&self, texts: [Option<(&str, &str)>; N]) -> Value {
        let mut fields = InlineTable::from_iter(texts.into_iter().flatten());
        for (key, names) in self.lists().into_iter().filter(|(_, names)| !names.is_empty()) {
            fields.insert(key, Array::from_iter(names).into());
        }
        texts[0].filter(|_| fields.len() == 1).map_or(fields.into(), |(_, text)| text.into())
    }
}

pub(super) fn line(key: &str, value: Value) -> String {
    format!("{} = {value}", Key::new(key))
}

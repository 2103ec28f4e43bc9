//! A ledger, and one subject's part of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml_edit::{Array, InlineTable, Key, Value};

use conform_harness::{Capability, Case, Catalog, Failure, FailureKind, Finding, Symptom};

/// The kinds of failure that are expected only if `fails` lists them.
pub(super) const GRAVE_KINDS: [(&str, FailureKind); 3] =
    [("memory", FailureKind::Memory), ("crash", FailureKind::Crash), ("hang", FailureKind::Hang)];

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
    pub lacks: Vec<Capability>,
    pub(super) file: PathBuf,
    pub(super) lacks_line: Option<usize>,
    pub(super) findings: BTreeMap<&'static str, Entry>,
    pub(super) deviations: BTreeMap<String, Entry>,
}

/// The line of a finding or of a deviation.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub line: usize,
    /// `None` if hardened.
    pub defect: Option<Defect>,
}

/// How an open finding, or a deviation, is known to fail.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Defect {
    pub fails: BTreeSet<FailureKind>,
    pub passes: BTreeSet<String>,
    /// A deviation has one, and a finding has none.
    pub reason: Option<String>,
}

impl Table {
    pub(super) fn empty(id: String, file: &Path) -> Self {
        Self { id, file: file.to_owned(), ..Self::default() }
    }

    pub fn is_open(&self, finding: &str) -> bool {
        self.findings.get(finding).is_some_and(|entry| entry.defect.is_some())
    }

    /// Whether the finding is open, and known to end in this way.
    pub fn allows(&self, finding: &str, kind: FailureKind) -> bool {
        let defect = self.findings.get(finding).and_then(|entry| entry.defect.as_ref());
        defect.is_some_and(|defect| defect.allows(kind))
    }

    /// The open finding that accounts for this failure, if one does.
    pub fn explanation<'a>(&self, catalog: &'a Catalog, failure: &Failure) -> Option<&'a Finding> {
        use FailureKind::*;
        // Whether a wild access is reported or crashes is chance.
        let kinds = if matches!(failure.kind, Memory | Crash) {
            [Memory, Crash]
        } else {
            [failure.kind; 2]
        };
        let ends_so = |finding: &Finding| kinds.iter().any(|kind| self.allows(finding.id, *kind));
        // A client that is handed false packets goes on to meet the defects that those set off.
        let may_lead_on = |finding: &Finding| {
            finding.symptoms.contains(&Symptom::FalseMessage)
                && catalog.findings.iter().any(ends_so)
        };
        let open = catalog
            .findings
            .iter()
            .filter(|finding| self.is_open(finding.id) && finding.explains(failure));
        open.filter(|finding| ends_so(finding) || may_lead_on(finding))
            .min_by_key(|finding| finding.symptoms.len())
    }

    pub fn expects_failure(&self, case: &Case) -> bool {
        self.excuse(case).is_some()
    }

    /// The reason given for a baseline case that is listed under `deviations`.
    pub fn deviation(&self, case: &Case) -> Option<&str> {
        self.defect(case)?.reason.as_deref()
    }

    pub(super) fn entry(&self, case: &Case) -> Option<&Entry> {
        match case.finding {
            Some(id) => self.findings.get(id),
            None => self.deviations.get(&case.name),
        }
    }

    pub(super) fn defect(&self, case: &Case) -> Option<&Defect> {
        self.entry(case)?.defect.as_ref()
    }

    /// The defect by which `case` is expected to fail.
    pub(super) fn excuse(&self, case: &Case) -> Option<&Defect> {
        self.defect(case).filter(|defect| !defect.passes.contains(&case.name))
    }

    /// The TOML header of this table, or of a `section` in it such as `.findings`.
    pub(super) fn header(&self, section: &str) -> String {
        format!("[subjects.{}{section}]", Key::new(&self.id))
    }
}

impl Defect {
    pub fn allows(&self, kind: FailureKind) -> bool {
        kind == FailureKind::Check || self.fails.contains(&kind)
    }

    /// Widens it so that `case` is expected to fail in each of these ways.
    pub fn cover(&mut self, case: &Case, kinds: impl IntoIterator<Item = FailureKind>) {
        self.passes.remove(&case.name);
        self.fails.extend(
            kinds.into_iter().filter(|kind| GRAVE_KINDS.iter().any(|(_, grave)| grave == kind)),
        );
    }

    /// Its `fails` and `passes`, as the ledger spells them.
    pub fn lists(&self) -> [(&'static str, Vec<&str>); 2] {
        let fails =
            GRAVE_KINDS.iter().filter(|(_, kind)| self.fails.contains(kind)).map(|(name, _)| *name);
        [("fails", fails.collect()), ("passes", self.passes.iter().map(String::as_str).collect())]
    }
}

pub(super) fn status(defect: Option<&Defect>) -> &'static str {
    if defect.is_some() { "open" } else { "hardened" }
}

/// The shortest TOML for an entry.
pub(super) fn entry_value(defect: Option<&Defect>) -> Value {
    let (key, text) = match defect.and_then(|defect| defect.reason.as_deref()) {
        Some(reason) => ("reason", reason),
        None => ("status", status(defect)),
    };
    let mut fields = InlineTable::from_iter([(key, text)]);
    for (key, names) in
        defect.iter().flat_map(|defect| defect.lists()).filter(|(_, names)| !names.is_empty())
    {
        fields.insert(key, Array::from_iter(names).into());
    }
    if fields.len() == 1 { text.into() } else { fields.into() }
}

pub(super) fn entry_line(key: &str, defect: Option<&Defect>) -> String {
    format!("{} = {}", Key::new(key), entry_value(defect))
}

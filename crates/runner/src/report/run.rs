//! A finished run, from which every report is drawn.

use conform_harness::{Case, Catalog, Failure, Point};
use serde::Serialize;

use crate::ledger::{Table, Verdict};
use crate::results::Ran;

pub struct Run<'a> {
    pub setting: Setting,
    pub table: &'a Table,
    pub catalog: &'a Catalog,
    pub selected: Vec<Judged<'a>>,
    /// Every other case.
    pub omitted: Vec<(&'a Case, Omission)>,
    /// The command that explains one case, without that case's name.
    pub rerun: String,
}

/// What was tested, and how.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Setting {
    /// The ledger's table.
    pub id: String,
    /// The library's name and version.
    pub title: String,
    pub stand_in: bool,
    pub folder: Option<String>,
    pub ledger: String,
    pub defines: Vec<String>,
    pub compiler: Option<String>,
    pub sanitizers: bool,
}

/// Why a case was not selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    FilteredOut,
    OtherApi,
}

/// A case that the run selected, and its verdict.
pub struct Judged<'a> {
    pub ran: Ran<'a>,
    pub verdict: Verdict,
    /// Where in its observation the failure to show is.
    pub decisive: Option<(usize, usize)>,
}

impl<'a> Judged<'a> {
    /// `sanitized` is false if sanitizers could have been on, and were not.
    pub fn new(ran: Ran<'a>, table: &Table, sanitized: bool) -> Self {
        let verdict = table
            .admit(ran.case, &ran.missing, sanitized)
            .unwrap_or_else(|| table.judge(ran.case, &ran.observation));
        Self { decisive: table.decisive(ran.case, &ran.observation), ran, verdict }
    }

    /// For a case that no edit of a ledger can excuse.
    pub fn forget_advice(&mut self) {
        if let Verdict::Red(red) = &mut self.verdict {
            red.advice.clear();
        }
    }

    pub fn is_red(&self) -> bool {
        matches!(self.verdict, Verdict::Red(_))
    }

    pub fn shown(&self) -> Option<(&Point, &Failure)> {
        let point = &self.ran.observation.points[self.decisive?.0];
        Some((point, &point.failures[self.decisive?.1]))
    }

    /// It reached what it tests, and failed there.
    pub fn fails_its_test(&self) -> bool {
        self.ran.observation.failures().any(Failure::is_conclusive)
    }
}

impl Run<'_> {
    /// Prepares for showing every failure, which is far quicker than one at a time.
    pub fn look_up_frames(&self) {
        conform_sandbox::look_up_frames(
            self.selected.iter().filter_map(|case| Some(&*case.shown()?.1.output)),
        );
    }
}

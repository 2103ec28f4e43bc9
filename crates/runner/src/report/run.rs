//! A finished run, from which every report is drawn.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use conform_harness::{Case, Catalog};
use serde::Serialize;

use super::footprint::Footprint;
use crate::ledger::{Judged, RedCause, Status, Table};

pub struct Run<'a> {
    pub setting: Setting,
    pub table: &'a Table,
    pub catalog: &'a Catalog,
    pub selected: Vec<Judged<'a>>,
    /// Every other case.
    pub omitted: Vec<(&'a Case, Omission)>,
    /// The command that explains one case, without that case's name.
    pub rerun: String,
    pub footprint: Footprint,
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
    /// That of the repository which tracks the library's sources.
    pub commit: Option<String>,
    pub uncommitted_changes: Option<bool>,
    pub ledger: String,
    pub board: &'static str,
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

impl Run<'_> {
    /// The places in `selected` of the red cases that share a cause, each group's clearest first.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (index, red) in self
            .selected
            .iter()
            .enumerate()
            .filter_map(|(index, judged)| Some((index, judged.red()?)))
        {
            // One fault may fail a baseline case, and the set-up of the others.
            let cause =
                if red.cause == RedCause::Setup { RedCause::BaselineFailure } else { red.cause };
            groups.entry((cause, &red.group)).or_default().push(index);
        }
        let obscurity = |index: &usize| {
            self.selected[*index].shown().map(|(point, failure)| {
                (
                    Reverse(failure.gravity()),
                    failure.triggers.words().len(),
                    !failure.is_conclusive(),
                    point.label.len(),
                )
            })
        };
        groups
            .into_values()
            .map(|mut group| {
                group.sort_by_key(obscurity);
                group
            })
            .collect()
    }

    /// What the run has earned for this finding, if it tells.
    pub fn status(&self, finding: &'static str) -> Option<Status> {
        // The subject's own table would give its word for the cases that did not run.
        let mut blank = Table::default();
        blank.lacks.clone_from(&self.table.lacks);
        blank.foreign_apis.clone_from(&self.table.foreign_apis);
        blank.status(self.catalog, finding, self.selected.iter().map(|judged| &judged.charged))
    }

    /// Prepares for showing every failure, which is far quicker than one at a time.
    pub fn look_up_frames(&self) {
        conform_sandbox::look_up_frames(
            self.selected.iter().filter_map(|case| Some(&*case.shown()?.1.output)),
        );
    }
}

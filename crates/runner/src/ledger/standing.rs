//! What a run shows about a finding as a whole.

use conform_harness::{Case, Catalog};

use super::charge::{Charge, Charged};
use super::table::{Entry, Status, Table};

/// A finding's cases, as one run has left them.
pub(super) struct Standing<'a> {
    /// What its line should say.
    pub entry: Entry,
    pub passing: Vec<&'a Case>,
    pub failing: Vec<&'a Case>,
    /// How many of its cases could have run, and did not.
    pub unseen: usize,
}

impl Table {
    /// What the run has earned for this finding, if it tells.
    pub fn status<'a>(
        &self,
        catalog: &Catalog,
        id: &'static str,
        results: impl Iterator<Item = &'a Charged<'a>> + Clone,
    ) -> Option<Status> {
        Some(self.standing(catalog, id, results)?.entry.status)
    }

    /// `None` if the run does not tell.
    pub(super) fn standing<'a, 'c>(
        &self,
        catalog: &'c Catalog,
        id: &'static str,
        results: impl Iterator<Item = &'a Charged<'a>> + Clone,
    ) -> Option<Standing<'c>> {
        let before = self.open(id);
        let mut entry = Entry {
            line: self.findings.get(id).and_then(|it| it.line),
            reason: before.and_then(|it| it.reason.clone()),
            ..Entry::default()
        };
        // A case that did not get through its set-up everywhere tells nothing.
        let conclusive = results.clone().filter(|result| !result.has(&Charge::Nobody));
        let shows = conclusive.clone().any(|result| !result.failures_of(id).is_empty());
        // What only follows from a lost place in the stream is another finding's end.
        let is_its_own_end = |result: &Charged, failure| {
            result.ran.case.finding == Some(id) || self.explanation(catalog, failure).is_none()
        };
        entry.cover(
            conclusive
                .flat_map(|result| {
                    result.failures_of(id).into_iter().filter(move |it| is_its_own_end(result, it))
                })
                .map(|failure| failure.kind),
        );
        let (mut passing, mut failing, mut unseen) = (Vec::new(), Vec::new(), 0);
        let (mut is_open, mut is_told, mut is_whole) = (shows, shows, true);

        for case in catalog
            .cases
            .iter()
            .filter(|case| case.finding == Some(id) && !self.foreign_apis.contains(&case.api))
        {
            let result = results.clone().find(|result| result.ran.case.name == case.name);
            let lacks = case.needs.iter().any(|need| self.lacks.contains(need));
            let was_passing = before.is_some_and(|it| it.passes.contains(&case.name));
            let passes = match result
                .filter(|it| !it.ran.observation.points.is_empty() && !it.has(&Charge::Nobody))
            {
                Some(result) if result.has(&Charge::Case) => {
                    failing.push(case);
                    false
                }
                Some(result) if result.behaved > 0 => {
                    is_told = true;
                    passing.push(case);
                    true
                }
                Some(result) => {
                    (is_told, is_whole) = (true, is_whole && result.is_skipped_throughout());
                    was_passing
                }
                // It can never run here, so it neither holds the finding open nor earns a place in `passes`.
                None if lacks => {
                    is_told |= result.is_some();
                    was_passing
                }
                None => {
                    unseen += 1;
                    let excuse = self.excuse(case);
                    entry.fails.extend(excuse.iter().flat_map(|it| &it.fails));
                    is_open |= excuse.is_some();
                    excuse.is_none()
                }
            };
            entry.passes.extend(passes.then(|| case.name.clone()));
        }
        if !is_open {
            // "hardened" is a claim about every case of the finding.
            let status = match self.findings.get(id).map(|it| it.status) {
                None if unseen > 0 => return None,
                Some(status @ (Status::Hardened | Status::NotExercised))
                    if unseen > 0 && is_whole =>
                {
                    status
                }
                _ if is_whole && !passing.is_empty() => Status::Hardened,
                _ => Status::NotExercised,
            };
            entry = Entry { status, line: entry.line, ..Entry::default() };
        }
        is_told.then_some(Standing { entry, passing, failing, unseen })
    }
}

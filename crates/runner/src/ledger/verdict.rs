//! Judges what a case did against what its table says.

use super::file;
use super::table::{Defect, Table, entry_line};
use conform_harness::{Capability, Case, Failure, FailureKind, Observation};
use conform_sandbox::printable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Ok,
    ExpectedFailure,
    Skipped(String),
    Red(Red),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Red {
    pub cause: RedCause,
    /// What happened, and the edit of the ledger that would record it.
    pub advice: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RedCause {
    BaselineFailure,
    Regression,
    NewToLedger,
    GotWorse,
    UnexpectedPass,
    Setup,
    Harness,
    CapabilityLost,
    CapabilityUnused,
}

impl Table {
    /// The verdict of a case that is not to be run. `missing` is what it needs and the library does not have.
    pub fn admit(&self, case: &Case, missing: &[Capability], sanitized: bool) -> Option<Verdict> {
        let lacks_at = || self.place(self.lacks_line);
        let listed = || case.needs.iter().filter(|need| self.lacks.contains(need));
        if let Some(need) = listed().find(|need| !missing.contains(need)) {
            let advice = format!(
                "The library has `{need}`, which the ledger says it lacks, so this case is going unused.\n\
                 {}: remove \"{need}\" from `lacks`, or run with --bless.",
                lacks_at()
            );
            return Some(red(RedCause::CapabilityUnused, advice));
        }
        if let Some(need) = listed().next() {
            return Some(Verdict::Skipped(format!("the library lacks {need}")));
        }
        if let Some(need) = missing.first() {
            let lacks = toml_edit::Array::from_iter(
                self.lacks.iter().chain(missing).map(|need| need.name()),
            );
            let advice = format!(
                "The library has no `{need}`, which the ledger does not say it lacks, so this case was lost.\n\
                 {}: if that is meant, put this under {}:\n    lacks = {lacks}",
                lacks_at(),
                self.header("")
            );
            return Some(red(RedCause::CapabilityLost, advice));
        }
        let fails_in_memory =
            self.defect(case).is_some_and(|defect| defect.allows(FailureKind::Memory));
        (!sanitized && (case.needs_sanitizers || fails_in_memory))
            .then(|| Verdict::Skipped("needs the sanitizers".to_owned()))
    }

    pub fn judge(&self, case: &Case, observation: &Observation) -> Verdict {
        match (self.unexcused(case, observation).next(), self.excuse(case)) {
            (Some(_), _) => self.failed(case, observation),
            (None, None) => Verdict::Ok,
            (None, Some(defect)) if observation.failed_points() == 0 => self.passed(case, defect),
            (None, Some(_)) => Verdict::ExpectedFailure,
        }
    }

    /// The failure to show, by the place of its point and its place there: the first that makes the case red, else the first.
    pub fn decisive(&self, case: &Case, observation: &Observation) -> Option<(usize, usize)> {
        let excuse = self.excuse(case);
        let points = observation.points.iter().enumerate();
        let failures = points.flat_map(|(point, it)| {
            it.failures.iter().enumerate().map(move |(nth, failure)| ((point, nth), failure))
        });
        // No edit of the ledger mends a failure of the set-up or the harness, so those come first.
        let rank = |failure: &Failure| {
            (failure.is_conclusive(), excuse.is_some_and(|defect| defect.allows(failure.kind)))
        };
        failures.min_by_key(|(_, failure)| rank(failure)).map(|(place, _)| place)
    }

    fn unexcused<'a>(
        &self,
        case: &Case,
        observation: &'a Observation,
    ) -> impl Iterator<Item = &'a Failure> {
        let excuse = self.excuse(case);
        observation
            .failures()
            .filter(move |failure| !excuse.is_some_and(|defect| defect.allows(failure.kind)))
    }

    fn failed(&self, case: &Case, observation: &Observation) -> Verdict {
        if let Some(failure) = inexcusable(observation) {
            let (cause, what) = match failure.kind {
                FailureKind::Setup => {
                    (RedCause::Setup, "The case failed before it reached what it tests")
                }
                _ => (RedCause::Harness, "The suite itself failed"),
            };
            return red(cause, format!("{what}, which no ledger can excuse."));
        }
        let mut defect = self.defect(case).cloned().unwrap_or_default();
        defect.cover(case, observation.failures().map(|failure| failure.kind));
        let key = ledger_key(case);
        let (cause, what, edit) = match (self.entry(case), case.finding) {
            (Some(_), _) if self.expects_failure(case) => (
                RedCause::GotWorse,
                format!("{key} got worse: this case ends in a way that its `fails` does not list"),
                "to accept that, change the line to".to_owned(),
            ),
            (Some(entry), _) => (
                RedCause::Regression,
                match entry.defect {
                    Some(_) => format!("This case of {key} is listed in `passes`, but it fails"),
                    None => format!("{key} is listed as hardened, but this case fails"),
                },
                "to reopen it, change the line to".to_owned(),
            ),
            (None, Some(_)) => (
                RedCause::NewToLedger,
                format!("{key} is new to this ledger, and this case fails"),
                format!(
                    "to record it, run with --bless, or put this under {}",
                    self.header(".findings")
                ),
            ),
            (None, None) => {
                defect.reason = Some("why this library fails it".to_owned());
                (
                    RedCause::BaselineFailure,
                    "Every right client passes this baseline case".to_owned(),
                    format!(
                        "if the fault is to stay, put this under {}",
                        self.header(".deviations")
                    ),
                )
            }
        };
        red(
            cause,
            format!(
                "{what}.\n{}: {edit}:\n    {}",
                self.place_of(case),
                entry_line(key, Some(&defect))
            ),
        )
    }

    fn passed(&self, case: &Case, defect: &Defect) -> Verdict {
        let place = self.place_of(case);
        let advice = match case.finding {
            None => format!(
                "Unexpected pass: this case is listed under `deviations`.\n{place}: remove it, or run with --bless."
            ),
            Some(id) => {
                let mut partly = defect.clone();
                partly.passes.insert(case.name.clone());
                format!(
                    "Unexpected pass: {id} is listed as open, but this case passes.\n\
                     {place}: if all its cases pass, change \"open\" to \"hardened\":\n    {}\n\
                     If only some do, list them in `passes`, or run with --bless:\n    {}",
                    entry_line(id, None),
                    entry_line(id, Some(&partly))
                )
            }
        };
        red(RedCause::UnexpectedPass, advice)
    }

    fn place_of(&self, case: &Case) -> String {
        self.place(self.entry(case).map(|entry| entry.line))
    }

    fn place(&self, line: Option<usize>) -> String {
        file::shown(&self.file) + &line.map(|line| format!(":{line}")).unwrap_or_default()
    }
}

/// The first failure that says nothing about the behaviour under test.
pub(super) fn inexcusable(observation: &Observation) -> Option<&Failure> {
    observation.failures().find(|failure| !failure.is_conclusive())
}

fn ledger_key(case: &Case) -> &str {
    case.finding.unwrap_or(&case.name)
}

fn red(cause: RedCause, advice: String) -> Verdict {
    Verdict::Red(Red { cause, advice: printable(&advice) })
}

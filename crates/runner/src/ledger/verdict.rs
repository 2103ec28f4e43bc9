//! Judges what the cases did against what their table says.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use conform_explore::Cause;
use conform_harness::{
    Capability, Case, Catalog, Failure, FailureKind, Habit, Habits, Point, Symptom,
};
use conform_sandbox::printable;

use super::charge::{Charge, Charged};
use super::lock::Worse;
use super::table::{Entry, Status, Table, line};
use crate::results::Ran;

/// How many of the cases that still fail a partial fix names.
const MOST_NAMED: usize = 3;
const TO_ACCEPT: &str = "if the fault is to stay, run with --bless --accept REASON";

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
    /// Cases that have this and their cause in common are told as one.
    pub group: String,
    /// What happened, and the edit of the ledger that would record it.
    pub advice: String,
}

mock_transport::named! {
    pub enum RedCause {
        BaselineFailure = "baseline-failure",
        Regression = "regression",
        NewToLedger = "new-to-ledger",
        GotWorse = "got-worse",
        UnexpectedPass = "unexpected-pass",
NotEarned = "not-earned",
        Setup = "setup",
        Harness = "harness",
        CapabilityLost = "capability-lost",
        CapabilityUnused = "capability-unused",
        HabitChanged = "habit-changed",
    }
}

/// A case that the run selected, and its verdict.
pub struct Judged<'a> {
    pub charged: Charged<'a>,
    pub verdict: Verdict,
    /// Where in its observation the failure to show is: the gravest of those behind the verdict.
    pub decisive: Option<(usize, usize)>,
}

impl<'a> Judged<'a> {
    pub fn case(&self) -> &'a Case {
        self.charged.ran.case
    }

    pub fn red(&self) -> Option<&Red> {
        if let Verdict::Red(red) = &self.verdict { Some(red) } else { None }
    }

    pub fn shown(&self) -> Option<(&Point, &Failure)> {
        Some((
            &self.charged.ran.observation.points[self.decisive?.0],
            self.charged.failure(self.decisive?),
        ))
    }
}

type Place = (usize, usize);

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
            return Some(red(RedCause::CapabilityUnused, need.name(), advice));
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
            return Some(red(RedCause::CapabilityLost, need.name(), advice));
        }
        let entry = case.finding.map_or(self.deviations.get(&case.name), |id| self.open(id));
        let fails_in_memory = entry.is_some_and(|entry| entry.allows(FailureKind::Memory));
        (!sanitized && (case.needs_sanitizers || fails_in_memory))
            .then(|| Verdict::Skipped("needs the sanitizers".to_owned()))
    }

    /// `sanitized` is false if sanitizers could have been on, and were not.
    pub fn judge<'a>(
        &self,
        catalog: &Catalog,
        results: Vec<Ran<'a>>,
        sanitized: bool,
    ) -> Vec<Judged<'a>> {
        let all: Vec<_> = results.into_iter().map(|ran| self.charge(catalog, ran)).collect();
        let mut verdicts: Vec<_> =
            all.iter().map(|one| self.judge_one(catalog, one, &all, sanitized)).collect();
        // A fault of the destructor would show in every case, so one of them stands for it.
        let mut told = BTreeSet::new();
        let mut order = Vec::from_iter(0..all.len());
        order.sort_by_key(|index| {
            verdicts[*index].0 != Verdict::Ok || all[*index].ran.case.finding.is_some()
        });
        for index in order {
            for (place, _) in
                all[index].charges.iter().filter(|(_, charge)| *charge == Charge::TearDown)
            {
                let signature = Cause::signature(all[index].failure(*place));
                if !matches!(verdicts[index].0, Verdict::Red(_)) && told.insert(signature.clone()) {
                    let advice = format!(
                        "This comes as the client is destroyed, after the case. It is told once, however many cases show it.\n{}: {TO_ACCEPT}.",
                        self.place(None)
                    );
                    verdicts[index] =
                        (red(RedCause::BaselineFailure, &signature, advice), Some(*place));
                }
            }
        }
        all.into_iter()
            .zip(verdicts)
            .map(|(charged, (verdict, decisive))| Judged { charged, verdict, decisive })
            .collect()
    }

    fn judge_one(
        &self,
        catalog: &Catalog,
        one: &Charged,
        all: &[Charged],
        sanitized: bool,
    ) -> (Verdict, Option<Place>) {
        let Ran { case, missing, observation, habits } = &one.ran;
        let gravest = |wanted: &dyn Fn(&Failure, &Charge) -> bool| {
            let found =
                one.charges.iter().filter(|(place, charge)| wanted(one.failure(*place), charge));
            found.min_by_key(|(place, _)| Reverse(one.failure(*place).gravity()))
        };
        if let Some(verdict) =
            self.admit(case, missing, sanitized).filter(|_| !one.has(&Charge::Nobody))
        {
            return (verdict, None);
        }
        if let Some(habits) = habits {
            return (self.judge_habits(habits), None);
        }
        if let Some((place, _)) = gravest(&|_, charge| *charge == Charge::Nobody) {
            return (self.inconclusive(one.failure(*place)), Some(*place));
        }
        let is_unexcused = |failure: &Failure, charge: &Charge| match charge {
            Charge::Case => !self.excuse(case).is_some_and(|entry| entry.allows(failure.kind)),
            Charge::Finding(_) => {
                failure.is_conclusive()
                    && failure.symptom != Symptom::Unexpected
                    && self.explanation(catalog, failure).is_none()
            }
            _ => false,
        };
        if let Some((place, charge)) = gravest(&is_unexcused) {
            let verdict = match (charge, case.finding) {
                (&Charge::Finding(id), _) | (_, Some(id)) => {
                    self.finding_fails(catalog, id, case, all)
                }
                _ => self.baseline_fails(one, one.failure(*place)),
            };
            return (verdict, Some(*place));
        }
        match self.recorded.worse(&case.name, observation).filter(|_| sanitized) {
            Some(Worse::Point(at, was)) => {
                let (place, charge) = one
                    .charges
                    .iter()
                    .filter(|(place, _)| place.0 == at)
                    .min_by_key(|(place, _)| Reverse(one.failure(*place).gravity()))
                    .expect("a point that fails");
                let owner = match charge {
                    Charge::Finding(id) => id,
                    Charge::Deviation(name) => name.as_str(),
                    _ => case.finding.unwrap_or(&case.name),
                };
                let before = if was == 0 { "passed" } else { "ended less gravely" };
                let advice = format!(
                    "{owner} got worse: this point {before} when the ledger was last blessed.\n{}: to accept that, run with --bless.",
                    self.place(None)
                );
                return (red(RedCause::GotWorse, owner, advice), Some(*place));
            }
            Some(Worse::MoreSkipped) => {
                let why = observation
                    .points
                    .iter()
                    .find_map(|point| point.idle.as_ref())
                    .map_or("", |(_, why)| why);
                let advice = format!(
                    "Points that ran when the ledger was last blessed are now skipped: {why}.\n{}: if that is meant, run with --bless.",
                    self.place(None)
                );
                return (red(RedCause::CapabilityLost, "", advice), None);
            }
            None => {}
        }
        let own_deviation = Charge::Deviation(case.name.clone());
        if let Some((place, _)) =
            gravest(&|_, charge| *charge == Charge::Case || *charge == own_deviation)
        {
            return (Verdict::ExpectedFailure, Some(*place));
        }
        let unearned = self.unearned(catalog, one).filter(|_| sanitized);
        (unearned.unwrap_or_else(|| self.without_a_failure(catalog, one, all)), None)
    }

    fn without_a_failure(&self, catalog: &Catalog, one: &Charged, all: &[Charged]) -> Verdict {
        let case = one.ran.case;
        match (case.finding, blocker(one)) {
            (None, Some(why)) => Verdict::Skipped(why),
            _ if one.is_skipped_throughout() => {
                Verdict::Skipped(idleness(one).unwrap_or_default().into())
            }
            (Some(_), _) if one.behaved == 0 => Verdict::Skipped(why_not_exercised(one)),
            _ if self.deviation(case).is_some() => {
                let entry = &self.deviations[&case.name];
                let advice = format!(
                    "Unexpected pass: this case is listed under `deviations`.\n{}: remove it, or run with --bless.",
                    self.place(entry.line)
                );
                red(RedCause::UnexpectedPass, &case.name, advice)
            }
            (Some(id), _) if self.excuse(case).is_some() => self.finding_passes(catalog, id, all),
            _ => Verdict::Ok,
        }
    }

    /// A finding is listed as hardened, and this case of it ran and showed nothing.
    fn unearned(&self, catalog: &Catalog, one: &Charged) -> Option<Verdict> {
        let id = one.ran.case.finding?;
        let entry = self.findings.get(id).filter(|entry| entry.status == Status::Hardened)?;
        // A blocker that the ledger does not know is red itself, and is the one to tell.
        let is_known = |(place, charge): &(Place, Charge)| {
            !matches!(charge, Charge::Finding(_))
                || self.explanation(catalog, one.failure(*place)).is_some()
        };
        if one.behaved > 0 || one.is_skipped_throughout() || !one.charges.iter().all(is_known) {
            return None;
        }
        let edit = self.edit(id, &Entry { status: Status::NotExercised, ..entry.clone() });
        let advice = format!(
            "{id} is listed as hardened, but this case was {}.\n{edit}",
            why_not_exercised(one)
        );
        Some(red(RedCause::NotEarned, id, advice))
    }

    fn judge_habits(&self, now: &Habits) -> Verdict {
        let change = |(habit, was): (&Habit, &u64)| {
            (now[*habit] != *was).then(|| format!("{habit} was {was}, and is now {}", now[*habit]))
        };
        let changes = Vec::from_iter(self.habits.iter().filter_map(change)).join("; ");
        match (self.habits.is_empty(), changes.is_empty()) {
            (true, _) => Verdict::Skipped("the table records no habits; --bless adds them".into()),
            (_, true) => Verdict::Ok,
            _ => red(
                RedCause::HabitChanged,
                "",
                format!(
                    "A habit has changed: {changes}.\n{}: if that is meant, run with --bless.",
                    self.place(self.habits_line)
                ),
            ),
        }
    }

    fn inconclusive(&self, failure: &Failure) -> Verdict {
        let (cause, advice) = match failure.kind {
            FailureKind::Harness => {
                (RedCause::Harness, "The suite itself failed, which no ledger can excuse.".into())
            }
            _ => (
                RedCause::Setup,
                format!(
                    "The case failed before it reached what it tests.\n{}: {TO_ACCEPT}.",
                    self.place(None)
                ),
            ),
        };
        red(cause, &Cause::signature(failure), advice)
    }

    fn baseline_fails(&self, one: &Charged, failure: &Failure) -> Verdict {
        let case = one.ran.case;
        let Some(mut entry) = self.excuse(case).cloned() else {
            let advice = format!(
                "Every right client passes this baseline case.\n{}: {TO_ACCEPT}.",
                self.place(None)
            );
            return red(RedCause::BaselineFailure, &Cause::signature(failure), advice);
        };
        entry.cover(one.failures(&Charge::Case).map(|failure| failure.kind));
        let (place, line) = (self.place(entry.line), line(&case.name, entry.as_deviation()));
        let advice = format!(
            "{} got worse: it ends in a way that its `fails` does not list.\n{place}: to accept that, change the line to:\n    {line}",
            case.name
        );
        red(RedCause::GotWorse, &case.name, advice)
    }

    fn finding_fails(
        &self,
        catalog: &Catalog,
        id: &'static str,
        case: &Case,
        all: &[Charged],
    ) -> Verdict {
        let entry = self.standing(catalog, id, all.iter()).expect("a failure tells").entry;
        let (cause, what) =
            match self.findings.get(id).map(|it| (it.status, it.passes.contains(&case.name))) {
                Some((Status::Open, false)) => (
                    RedCause::GotWorse,
                    format!(
                        "{id} got worse: this case ends in a way that its `fails` does not list"
                    ),
                ),
                Some((Status::Open, true)) => (
                    RedCause::Regression,
                    format!("This case of {id} is listed in `passes`, but it fails"),
                ),
                Some((status, _)) => (
                    RedCause::Regression,
                    format!("{id} is listed as {status}, but this case shows it"),
                ),
                None => (
                    RedCause::NewToLedger,
                    format!("{id} is new to this ledger, and this case shows it"),
                ),
            };
        red(cause, id, format!("{what}.\n{}", self.edit(id, &entry)))
    }

    /// How to make the ledger say this of a finding.
    fn edit(&self, id: &str, entry: &Entry) -> String {
        let (at, how) = match (self.inherited(id), entry.line) {
            (Some(Some(own)), _)
                if entry.status == Status::Hardened && own.status == Status::Open =>
            {
                (own.line, "or, if it holds on every board, change the line to".into())
            }
            (Some(_), _) => {
                return format!(
                    "{}: to record that for this board, run with --bless.",
                    self.place(None)
                );
            }
            (None, None) => (None, format!("or put this under {}", self.header(".findings"))),
            (None, at) => (at, "or change the line to".into()),
        };
        format!(
            "{}: to record that, run with --bless, {how}:\n    {}",
            self.place(at),
            line(id, entry.as_finding())
        )
    }

    fn finding_passes(&self, catalog: &Catalog, id: &'static str, all: &[Charged]) -> Verdict {
        let standing = self.standing(catalog, id, all.iter()).expect("a pass tells");
        let (passing, failing) = (standing.passing.len(), &standing.failing);
        let what = match (failing.len(), standing.unseen, standing.entry.status) {
            (0, 0, Status::Hardened) => format!("{id} is fixed: all its cases now pass"),
            (0, 0, Status::NotExercised) => {
                format!("no case of {id} fails, but not all of them could exercise it")
            }
            (0, 0, Status::Open) => {
                format!("the cases of {id} now pass, but a case of another topic still shows it")
            }
            (0, unseen, _) => format!(
                "{passing} of the cases of {id} pass, and {unseen} did not run. If all pass under --finding {id}, change \"open\" to \"hardened\""
            ),
            (left, ..) => {
                let names = Vec::from_iter(failing.iter().take(MOST_NAMED).map(|case| &*case.name))
                    .join(", ");
                let points = all
                    .iter()
                    .filter(|one| one.ran.case.finding == Some(id))
                    .map(|one| one.failures(&Charge::Case).count())
                    .sum::<usize>();
                format!(
                    "{id} is partly fixed: {passing} of its cases pass, and {left} still fail at {points} points ({names}{})",
                    if left > MOST_NAMED { ", ..." } else { "" }
                )
            }
        };
        red(
            RedCause::UnexpectedPass,
            id,
            format!("Unexpected pass: {what}.\n{}", self.edit(id, &standing.entry)),
        )
    }
}

/// The fault that ended the case before it could show anything.
fn blocker(one: &Charged) -> Option<String> {
    let mut charges = one.charges.iter().filter(|(place, _)| !one.failure(*place).in_tear_down);
    charges.find_map(|(_, charge)| match charge {
        Charge::Deviation(name) => Some(format!("blocked by the deviation {name}")),
        Charge::Finding(id) if one.ran.case.finding.is_some() => {
            Some(format!("not exercised: blocked by {id}"))
        }
        _ => None,
    })
}

fn idleness<'a>(one: &'a Charged) -> Option<&'a str> {
    one.ran.observation.points.iter().find_map(|point| Some(&*point.idle.as_ref()?.1))
}

fn why_not_exercised(one: &Charged) -> String {
    let idle = idleness(one).unwrap_or("its trigger never reached the library");
    blocker(one).unwrap_or_else(|| format!("not exercised: {idle}"))
}

fn red(cause: RedCause, group: &str, advice: String) -> Verdict {
    Verdict::Red(Red { cause, group: group.into(), advice: printable(&advice) })
}

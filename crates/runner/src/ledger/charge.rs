//! Decides whose each failure is, so that one defect opens no other finding.

use conform_explore::Cause;
use conform_harness::{Case, Catalog, Failure, FailureKind, Finding, Idle, Point, Symptom};

use super::table::Table;
use crate::results::Ran;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Charge {
    /// The case's finding, or the baseline.
    Case,
    /// Another finding, whose trigger the client had met and whose property it broke.
    Finding(&'static str),
    /// The deviation that is listed under this case's name.
    Deviation(String),
    /// The client's destructor, whatever the case.
    TearDown,
    /// It came before the case reached what it tests, or is the suite's own.
    Nobody,
}

/// What a case showed, with each failure charged.
#[derive(Clone, Debug)]
pub struct Charged<'a> {
    pub ran: Ran<'a>,
    /// By the place of the failure's point, and its place there.
    pub charges: Vec<((usize, usize), Charge)>,
    /// At how many points what the case tests reached the client, and the client behaved.
    pub behaved: usize,
}

impl Charged<'_> {
    pub fn failure(&self, (point, nth): (usize, usize)) -> &Failure {
        &self.ran.observation.points[point].failures[nth]
    }

    pub fn failures(&self, charge: &Charge) -> impl Iterator<Item = &Failure> {
        self.charges
            .iter()
            .filter(move |(_, it)| it == charge)
            .map(|(place, _)| self.failure(*place))
    }

    pub fn has(&self, charge: &Charge) -> bool {
        self.failures(charge).next().is_some()
    }

    /// Those that count against this finding.
    pub fn failures_of(&self, id: &'static str) -> Vec<&Failure> {
        let is_its = |charge: &Charge| {
            *charge == Charge::Finding(id)
                || *charge == Charge::Case && self.ran.case.finding == Some(id)
        };
        self.charges
            .iter()
            .filter(|(_, charge)| is_its(charge))
            .map(|(place, _)| self.failure(*place))
            .collect()
    }

    /// Every point needs a call or a size that the client lacks.
    pub fn is_skipped_throughout(&self) -> bool {
        self.ran
            .observation
            .points
            .iter()
            .all(|point| matches!(point.idle, Some((Idle::Skipped | Idle::Elsewhere, _))))
    }
}

impl Table {
    pub fn charge<'a>(&self, catalog: &Catalog, ran: Ran<'a>) -> Charged<'a> {
        let own = ran.case.finding.and_then(|id| catalog.finding(id));
        let (mut charges, mut behaved) = (Vec::new(), 0);
        for (at, point) in ran.observation.points.iter().enumerate() {
            let mut first = None;
            for (nth, failure) in point.failures.iter().enumerate() {
                let charge = match (self.charge_one(catalog, ran.case, own, failure), &first) {
                    // A baseline case allows for every finding, so its own check stands.
                    (Charge::Case, Some(Charge::Finding(_))) if own.is_none() => Charge::Case,
                    (Charge::Case | Charge::Nobody, Some(cause))
                        if failure.symptom == Symptom::Unexpected
                            && failure.kind != FailureKind::Harness =>
                    {
                        Charge::clone(cause)
                    }
                    (charge, _) => charge,
                };
                first.get_or_insert_with(|| charge.clone());
                charges.push(((at, nth), charge));
            }
            behaved += usize::from(has_behaved(point, own));
        }
        Charged { ran, charges, behaved }
    }

    fn charge_one(
        &self,
        catalog: &Catalog,
        case: &Case,
        own: Option<&Finding>,
        failure: &Failure,
    ) -> Charge {
        let is_own_check = failure.symptom == Symptom::Unexpected && failure.is_conclusive();
        if failure.kind == FailureKind::Harness {
            return Charge::Nobody;
        }
        // The words of a failed check say too little to tell a finding's from a deviation's.
        let is_the_findings =
            is_own_check && own.is_some_and(|own| own.is_triggered(failure.triggers));
        if let Some(name) = self.deviation_for(failure).filter(|_| !is_the_findings) {
            return Charge::Deviation(name.into());
        }
        if own.is_some_and(|own| own.explains(failure)) && failure.is_conclusive() {
            return Charge::Case;
        }
        let suspects = catalog.findings.iter().filter(|finding| finding.explains(failure));
        let suspect = self.explanation(catalog, failure).or_else(|| {
            let may_be_charged = |finding: &&Finding| {
                self.is_open(finding.id) || failure.is_conclusive() && !failure.in_tear_down
            };
            suspects
                .filter(may_be_charged)
                .min_by_key(|finding| (!self.is_open(finding.id), finding.symptoms.len()))
        });
        match suspect {
            Some(other)
                if own.is_none() && self.excuse(case).is_none()
                    || own.is_some_and(|own| own.id != other.id) =>
            {
                Charge::Finding(other.id)
            }
            _ if failure.in_tear_down && (own.is_some() || self.excuse(case).is_none()) => {
                Charge::TearDown
            }
            _ if failure.is_conclusive()
                && own.is_none_or(|own| own.is_triggered(failure.triggers)) =>
            {
                Charge::Case
            }
            _ => Charge::Nobody,
        }
    }

    /// The name of the deviation whose causes cover this failure.
    pub fn deviation_for(&self, failure: &Failure) -> Option<&str> {
        let mut with_causes =
            self.deviations.iter().filter(|(_, entry)| !entry.causes.is_empty()).peekable();
        let signature = with_causes.peek().map(|_| Cause::signature(failure))?;
        with_causes
            .find(|(_, entry)| entry.causes.contains(&signature))
            .map(|(name, _)| name.as_str())
    }

    /// The open finding that accounts for this failure, and for how gravely it ends.
    pub fn explanation<'a>(&self, catalog: &'a Catalog, failure: &Failure) -> Option<&'a Finding> {
        use FailureKind::*;
        // Whether a wild access is reported or crashes is chance.
        let kinds = match failure.gravity() {
            3 => [Memory, Crash],
            2 => [Hang; 2],
            _ => [Check; 2],
        };
        let ends_so = |finding: &Finding| {
            self.open(finding.id).is_some_and(|entry| kinds.iter().any(|kind| entry.allows(*kind)))
        };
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
}

fn has_behaved(point: &Point, own: Option<&Finding>) -> bool {
    point.failures.iter().all(|failure| failure.in_tear_down)
        && point.idle.as_ref().is_none_or(|(idle, _)| *idle == Idle::Statements)
        && own.is_none_or(|own| own.is_about_the_suite() || own.is_triggered(point.triggers))
}

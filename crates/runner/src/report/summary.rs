//! What a run says before its first case and after its last.

use std::collections::BTreeSet;

use client_api::Board;
use conform_harness::subject::{Description, Identity};
use conform_harness::{Finding, canonical};

use super::explain::field;
use super::run::Run;
use crate::ledger::{Charge, Judged, RedCause, Status, Verdict};
use crate::target::Target;

/// With this many findings at odds with the ledger, editing it by hand is the slow way.
const FAR_FROM_LEDGER: usize = 3;

/// Names the target, its folder, the compiler and the sanitizers.
pub fn heading(target: &Target, built: &Description) -> String {
    let sanitizers =
        built.compiler.as_ref().map(|_| sanitizers(target.order.board.name(), built.sanitizers));
    let fields = [
        ("subject", format!("{}, judged by {}", target.table.id, target.ledger.path().display())),
        (
            "library",
            target.identity.as_ref().map_or(built.built_in.unwrap_or_default().into(), library),
        ),
        ("note", other_name(target).unwrap_or_default()),
        (
            "board",
            if target.order.board == Board::Host { "" } else { target.order.board.name() }.into(),
        ),
        ("defines", built.defines.join(" ")),
        ("compiler", built.compiler.clone().unwrap_or_default()),
        ("sanitizers", sanitizers.unwrap_or_default().into()),
    ];
    String::from_iter(fields.map(|(label, value)| field(label, &value))).trim_end().into()
}

pub(super) fn sanitizers(board: &str, are_on: bool) -> &'static str {
    match (board == Board::Avr.name(), are_on) {
        (true, true) => "the simulator's memory checks and UBSan",
        (true, false) => "the simulator's memory checks",
        (false, true) => "ASan and UBSan",
        (false, false) => "none",
    }
}

/// A table is also taken for want of a better one, and may then describe another library.
fn other_name(target: &Target) -> Option<String> {
    let (described, own) = (target.table.name.as_ref()?, target.identity.as_ref()?.name.as_ref()?);
    let note = format!("that table was written for {described}; --subject NAME chooses another");
    (canonical(described) != canonical(own)).then_some(note)
}

/// Its name, version and folder.
pub fn library(identity: &Identity) -> String {
    let folder = Some(format!("in {}", identity.root.display()));
    let parts = [identity.name.clone(), identity.version.clone(), folder];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

impl Run<'_> {
    fn was_not_exercised(&self, finding: &'static str) -> bool {
        let mut own = self.selected.iter().filter(|case| case.case().finding == Some(finding));
        self.status(finding) == Some(Status::NotExercised)
            || own.all(|case| matches!(case.verdict, Verdict::Skipped(_)))
    }

    /// The open findings, a line each, and the verdict.
    pub(crate) fn closing(&self, target: &Target) -> String {
        let (table, judged) = (self.table, &self.selected);
        let count =
            |wanted: &dyn Fn(&Judged) -> bool| judged.iter().filter(|case| wanted(case)).count();
        let red = count(&|case| case.red().is_some());
        let is_selected = |id| judged.iter().any(|case| case.case().finding == Some(id));
        let mut findings: Vec<_> =
            self.catalog.findings.iter().filter(|finding| is_selected(finding.id)).collect();
        findings.sort_by_key(|finding| finding.severity);
        let (open, others): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| table.is_open(finding.id));
        let ids = |findings: &[&Finding]| {
            Vec::from_iter(findings.iter().map(|finding| finding.id)).join(" ")
        };
        let mut text = String::new();
        // The cause of a red run is what its reader is after.
        if red > 0 && target.options.is_quiet() && !open.is_empty() {
            text += &format!("open findings ({}): {}\n", open.len(), ids(&open));
        } else if !open.is_empty() {
            text += &format!("open findings ({}):\n", open.len());
            for finding in &open {
                let own = || judged.iter().filter(|case| case.case().finding == Some(finding.id));
                let note = match table.reason(finding.id) {
                    _ if own().all(|case| matches!(case.verdict, Verdict::Skipped(_))) => {
                        " (skipped)".into()
                    }
                    _ if own().all(|case| !case.charged.has(&Charge::Case)) => {
                        " (no case that ran fails)".into()
                    }
                    reason => reason.map(|reason| format!(" (kept: {reason})")).unwrap_or_default(),
                };
                text += &format!(
                    "  {:<14}{:<10}{}{note}\n",
                    finding.id, finding.severity, finding.title
                );
            }
        }
        let unexercised =
            Vec::from_iter(others.into_iter().filter(|finding| self.was_not_exercised(finding.id)));
        if !unexercised.is_empty() {
            text +=
                &format!("not exercised, and so not shown to be hardened: {}\n", ids(&unexercised));
        }
        for case in judged.iter().filter(|case| case.verdict == Verdict::ExpectedFailure) {
            let deviation = table.deviation(case.case());
            text.extend(
                deviation.map(|reason| format!("deviation: {}: {reason}\n", case.case().name)),
            );
        }

        text += &self.footprint.text();
        text += &format!(
            "\nverdict: {}. {} ok, {} expected failures, {} skipped, {red} red",
            if red == 0 { "green" } else { "RED" },
            count(&|case| case.verdict == Verdict::Ok),
            count(&|case| case.verdict == Verdict::ExpectedFailure),
            count(&|case| matches!(case.verdict, Verdict::Skipped(_))),
        );
        text + &bless_hint(target, judged).unwrap_or_default()
    }
}

fn bless_hint(target: &Target, judged: &[Judged]) -> Option<String> {
    use RedCause::*;
    let at_odds = judged.iter().filter(|case| {
        matches!(&case.verdict, Verdict::Red(red) if matches!(red.cause, Regression | NewToLedger | GotWorse | UnexpectedPass))
    });
    let findings = at_odds.filter_map(|case| case.case().finding).collect::<BTreeSet<_>>().len();
    let why = match (findings, target.ledger_is_carried) {
        (1.., true) => {
            "That ledger is inside this program. To write your own, as findings.toml here"
        }
        (FAR_FROM_LEDGER.., _) => "This run is far from its ledger. To record the library as it is",
        _ => return None,
    };
    Some(format!("\n{why}:\n    {}", target.command_with(&["--bless"])))
}

//! What a run says before its first case and after its last.

use std::collections::BTreeSet;

use conform_runner::canonical;
use conform_runner::ledger::{Cause, Table, Verdict};
use pubsub_sys::Layout;

use crate::explain::field;
use crate::findings::FINDINGS;
use crate::lab::Lab;
use crate::subject::Subject;
use crate::suite::Judged;

/// With this many findings at odds with the ledger, editing it by hand is the slow way.
const FAR_FROM_LEDGER: usize = 3;

/// Names the subject, its folder, the compiler and the sanitizers.
pub fn heading(subject: &Subject, lab: &Lab) -> String {
    let ledger = subject.ledger.path().display();
    let mut text = field("subject", &format!("{}, judged by {ledger}", subject.table.id));
    let Some(recipe) = &subject.recipe else {
        return text
            + field("library", "the rumqttc crate, linked in; no compiler or sanitizers")
                .trim_end();
    };
    text += &field(
        "library",
        &match &subject.layout {
            Some(layout) => library(layout),
            None => {
                "the bundled reference client, a stand-in. Test your own with --library DIR".into()
            }
        },
    );
    text += &field("note", &other_name(subject).unwrap_or_default());
    text += &field("defines", &recipe.defines.join(" "));
    text += &field("compiler", &lab.compiler().unwrap_or_default());
    text + field("sanitizers", if recipe.sanitize { "ASan and UBSan" } else { "none" }).trim_end()
}

/// A table is also taken for want of a better one, and may then describe another library.
fn other_name(subject: &Subject) -> Option<String> {
    let (described, own) = (subject.table.name.as_ref()?, subject.identity()?.name?);
    let note = format!("that table was written for {described}; --subject NAME chooses another");
    (canonical(described) != canonical(own)).then_some(note)
}

/// Its name, version and folder.
pub fn library(layout: &Layout) -> String {
    let folder = Some(format!("in {}", layout.root.display()));
    let parts = [layout.name.clone(), layout.version.clone(), folder];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The open findings, a line each, and the verdict.
pub fn closing(subject: &Subject, table: &Table, judged: &[Judged]) -> String {
    let count =
        |wanted: &dyn Fn(&Judged) -> bool| judged.iter().filter(|case| wanted(case)).count();
    let mut open: Vec<_> = FINDINGS.iter().filter(|finding| table.is_open(finding.id)).collect();
    open.retain(|finding| judged.iter().any(|case| case.listed.info.finding == Some(finding.id)));
    open.sort_by_key(|finding| finding.severity);
    let mut text =
        if open.is_empty() { String::new() } else { format!("open findings ({}):\n", open.len()) };
    for finding in open {
        let own = || judged.iter().filter(|case| case.listed.info.finding == Some(finding.id));
        let note = if own().all(|case| matches!(case.verdict, Verdict::Skipped(_))) {
            " (skipped)"
        } else if own().all(|case| case.trace.observation.failures.is_empty()) {
            " (no case that ran fails)"
        } else {
            ""
        };
        text += &format!("  {:<14}{:<10}{}{note}\n", finding.id, finding.severity, finding.title);
    }
    for case in judged.iter().filter(|case| case.verdict == Verdict::ExpectedFailure) {
        let deviation = table.deviation(&case.listed.info);
        text.extend(
            deviation.map(|reason| format!("deviation: {}: {reason}\n", case.listed.info.name)),
        );
    }

    let red = count(&|case| matches!(case.verdict, Verdict::Red(_)));
    text += &format!(
        "\nverdict: {}. {} ok, {} expected failures, {} skipped, {red} red",
        if red == 0 { "green" } else { "RED" },
        count(&|case| case.verdict == Verdict::Ok),
        count(&|case| case.verdict == Verdict::ExpectedFailure),
        count(&|case| matches!(case.verdict, Verdict::Skipped(_))),
    );
    text + &bless_hint(subject, judged).unwrap_or_default()
}

fn bless_hint(subject: &Subject, judged: &[Judged]) -> Option<String> {
    use Cause::*;
    let at_odds = judged.iter().filter(|case| {
        matches!(&case.verdict, Verdict::Red(red) if matches!(red.cause, Regression | NewToLedger | GotWorse | UnexpectedPass))
    });
    let findings =
        at_odds.filter_map(|case| case.listed.info.finding).collect::<BTreeSet<_>>().len();
    let why = match (findings, subject.ledger_is_carried) {
        (1.., true) => {
            "That ledger is inside this program. To write your own, as findings.toml here"
        }
        (FAR_FROM_LEDGER.., _) => "This run is far from its ledger. To record the library as it is",
        _ => return None,
    };
    Some(format!("\n{why}:\n    {}", subject.command_with(&["--bless"])))
}

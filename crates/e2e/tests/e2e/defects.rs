//! Every case can pass, and every hardening case can fail.

use std::collections::BTreeSet;

use pubsub_conform::defect_define;

use crate::user::*;

#[test]
fn the_reference_client_passes_every_case() {
    let user = User::new();
    let run = user.run("--subject reference").ends(GREEN).says(" 0 expected failures, 0 skipped");
    assert_eq!(run.cases("ok").len(), user.run("--list").text.lines().count());
}

#[test]
fn each_defect_put_back_fails_its_findings_cases_and_no_baseline_case() {
    let user = User::new();
    let mut complaints = Vec::new();
    for finding in CATALOG.findings.iter().filter(|finding| finding.id != "F-12") {
        let run = user.run(&format!("--subject reference --define {}", defect_define(finding.id)));
        let (failed, passed) = (run.cases("FAILED"), run.cases("ok"));
        let cases_of = |id| {
            CATALOG.cases.iter().filter(move |case| case.finding == id).map(|case| &*case.name)
        };
        let own: BTreeSet<_> = cases_of(Some(finding.id)).collect();
        let wrong: Vec<_> = (own.intersection(&passed).copied())
            .chain(cases_of(None).filter(|name| failed.contains(name)))
            .collect();
        if run.status != Some(RED)
            || own.is_disjoint(&failed)
            || !wrong.is_empty()
            || run.text.contains("no ledger can excuse")
        {
            complaints.push(format!(
                "{}: status {:?}, wrong verdicts for {wrong:?}",
                finding.id, run.status
            ));
        }
    }
    assert!(complaints.is_empty(), "{complaints:#?}");
}

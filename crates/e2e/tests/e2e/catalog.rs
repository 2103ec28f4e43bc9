//! The cases, the findings and the standard's statements agree with each other.

use std::collections::BTreeSet;

use conform_runner::statements;

use crate::user::*;

#[test]
fn cases_cite_every_client_statement_and_no_other() {
    let cited: BTreeSet<_> =
        CATALOG.cases.iter().flat_map(|case| case.statements).copied().collect();
    let binding: BTreeSet<_> =
        statements::all().filter(|known| !known.is_for_websocket()).map(|known| known.id).collect();
    assert_eq!(binding.len(), 76);
    assert_eq!(binding.difference(&cited).collect::<Vec<_>>(), [&""; 0], "these have no case");
    assert_eq!(cited.difference(&binding).collect::<Vec<_>>(), [&""; 0], "these are unknown");
}

#[test]
fn every_finding_has_cases_and_every_case_a_known_finding() {
    let used: BTreeSet<_> = CATALOG.cases.iter().filter_map(|case| case.finding).collect();
    let known: Vec<_> = CATALOG.findings.iter().map(|finding| finding.id).collect();
    assert_eq!(Vec::from_iter(used), known);
}

#[test]
fn names_and_requirements_are_distinct() {
    let names: BTreeSet<_> = CATALOG.cases.iter().map(|case| &case.name).collect();
    let requirements: BTreeSet<_> = CATALOG.cases.iter().map(|case| &case.requirement).collect();
    assert_eq!((names.len(), requirements.len()), (CATALOG.cases.len(), CATALOG.cases.len()));
}

#[test]
fn the_two_suites_share_the_cases_between_them() {
    let listed = |arguments| User::new().run(arguments).ends(GREEN).text.lines().count();
    let (baseline, hardening) =
        (listed("--list --suite baseline"), listed("--list --suite hardening"));
    assert!(baseline >= 120, "{baseline}");
    assert_eq!(baseline + hardening, listed("--list"));
}

#[test]
fn the_page_of_findings_is_current() {
    let page = std::fs::read_to_string(workspace().join("docs/findings.md")).unwrap();
    assert!(page == User::new().run("--print-findings").ends(GREEN).text, "run `make docs`");
}

use conform_harness::FailureKind::{Check, Harness, Memory, Setup};
use rstest::rstest;
use serde_json::json;

use super::*;

fn lacking() -> Fake {
    Fake { missing: &[Capability::Streaming], ..Fake::default() }
}

/// A failure that names the statement, in a case that does not cite it.
fn monitored(finding: Option<&'static str>, kind: FailureKind) -> Fake {
    Fake { cites_nothing: true, ..violating(finding, kind) }
}

fn violating(finding: Option<&'static str>, kind: FailureKind) -> Fake {
    let failures = vec![Failure { statements: vec![CITED.into()], ..failure(kind, "") }];
    Fake { finding, failures, ..Fake::default() }
}

fn idle(finding: Option<&'static str>, idle: Idle) -> Fake {
    Fake { idle: Some(idle), ..passing(finding) }
}

/// One point fails as the ledger's deviation does, and another passes.
fn deviating() -> Fake {
    Fake { failures: vec![failure(Check, "odd")], has_control: true, ..passing(None) }
}

fn row(fakes: &[Fake], id: &str) -> Value {
    let report = json(fakes);
    report["statements"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap().clone()
}

#[rstest]
#[case::a_pass(vec![passing(None), lacking()], "met")]
#[case::an_unexpected_pass(vec![passing(OPEN)], "met")]
#[case::a_red_case(vec![passing(None), violating(None, Check)], "violated")]
#[case::an_expected_failure(vec![passing(None), violating(OPEN, Check)], "violated")]
#[case::a_sanitizer_report(vec![failing(OPEN, Memory)], "not-exercised")]
#[case::another_check(vec![failing(None, Check)], "not-exercised")]
#[case::another_check_and_a_pass(vec![failing(OPEN, Check), passing(None)], "met")]
#[case::another_findings_failure(vec![losing_a_message(None)], "not-exercised")]
#[case::a_deviation(vec![deviating()], "not-exercised")]
#[case::closing(vec![idle(None, Idle::Statements), idle(HARDENED, Idle::Statements)], "not-exercised")]
#[case::closing_after_a_control(vec![Fake { has_control: true, ..idle(HARDENED, Idle::Statements) }], "not-exercised")]
#[case::closing_and_a_pass(vec![idle(None, Idle::Statements), passing(HARDENED)], "met")]
#[case::no_trigger(vec![idle(HARDENED, Idle::Finding)], "not-exercised")]
#[case::a_skipped_point(vec![idle(None, Idle::Skipped)], "not-exercised")]
#[case::the_monitor(vec![passing(None), monitored(OPEN, Check)], "violated")]
#[case::the_monitor_in_set_up(vec![passing(None), monitored(CALLERS, Setup)], "violated")]
#[case::a_bad_argument(vec![passing(None), violating(CALLERS, Check)], "left-to-the-caller")]
#[case::a_monitored_argument(vec![monitored(CALLERS, Check)], "left-to-the-caller")]
#[case::and_outright(vec![violating(CALLERS, Check), violating(OPEN, Check)], "violated")]
#[case::set_up(vec![failing(None, Setup)], "not-run")]
#[case::the_harness(vec![failing(OPEN, Harness), monitored(None, Harness)], "not-run")]
#[case::a_missing_capability(vec![lacking()], "not-applicable")]
#[case::another_api(vec![omitted(None, Omission::OtherApi)], "not-applicable")]
#[case::a_filter(vec![lacking(), omitted(None, Omission::FilteredOut)], "not-run")]
#[case::no_case(vec![Fake { cites_nothing: true, ..passing(None) }], "not-run")]
fn judges_a_statement(#[case] fakes: Vec<Fake>, #[case] verdict: &str) {
    assert_eq!(row(&fakes, CITED)["verdict"], verdict);
}

#[rstest]
#[case(vec![idle(None, Idle::Statements)], "it closed")]
#[case(vec![lacking()], "the library lacks streaming")]
#[case(vec![omitted(None, Omission::FilteredOut)], "filtered out")]
#[case(vec![passing(None), omitted(None, Omission::FilteredOut)], "1 of its 2 cases did not run")]
fn says_why(#[case] fakes: Vec<Fake>, #[case] reason: &str) {
    assert_eq!(row(&fakes, CITED)["reason"], reason);
}

#[test]
fn names_only_the_cases_that_exercised_it() {
    let row = row(&[passing(None), failing(None, Setup), violating(OPEN, Check), lacking()], CITED);
    assert_eq!(row["cases"], json!(["topic::case0", "topic::case2"]));
    assert_eq!(row["failed_cases"], json!(["topic::case2"]));
}

#[test]
fn covers_every_statement_and_marks_the_special_ones() {
    assert_eq!(json(&[passing(None)])["statements"].as_array().unwrap().len(), 79);
    assert_eq!(row(&[passing(None)], "MQTT-6.0.0-1")["verdict"], "not-applicable");
    assert_eq!(row(&[passing(None)], "MQTT-4.1.0-1")["indirect"], true);
}

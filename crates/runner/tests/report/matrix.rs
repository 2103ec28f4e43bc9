use conform_harness::FailureKind::{Check, Harness, Memory, Setup};
use rstest::rstest;
use serde_json::json;

use super::*;

fn passing() -> Fake {
    Fake::default()
}

fn lacking() -> Fake {
    Fake { missing: &[Capability::Streaming], ..Fake::default() }
}

fn omitted(why: Omission) -> Fake {
    Fake { omission: Some(why), ..Fake::default() }
}

/// Only the monitor cites the statement.
fn monitored(finding: Option<&'static str>, kind: FailureKind) -> Fake {
    let failures = vec![Failure { statements: vec![CITED.into()], ..failure(kind, "") }];
    Fake { finding, failures, cites_nothing: true, ..Fake::default() }
}

fn row(fakes: &[Fake], id: &str) -> Value {
    let report = json(fakes);
    report["statements"].as_array().unwrap().iter().find(|row| row["id"] == id).unwrap().clone()
}

#[rstest]
#[case::a_pass(vec![passing(), lacking()], "met")]
#[case::an_unexpected_pass(vec![Fake { finding: OPEN, ..passing() }], "met")]
#[case::a_red_case(vec![passing(), failing(None, Check)], "violated")]
#[case::an_expected_failure(vec![passing(), failing(OPEN, Check)], "violated")]
#[case::a_sanitizer_report(vec![failing(OPEN, Memory)], "violated")]
#[case::the_monitor(vec![passing(), monitored(OPEN, Check)], "violated")]
#[case::the_monitor_in_set_up(vec![passing(), monitored(CALLERS, Setup)], "violated")]
#[case::a_bad_argument(vec![passing(), failing(CALLERS, Check)], "left-to-the-caller")]
#[case::a_monitored_argument(vec![monitored(CALLERS, Check)], "left-to-the-caller")]
#[case::and_outright(vec![failing(CALLERS, Check), failing(OPEN, Check)], "violated")]
#[case::set_up(vec![failing(None, Setup)], "not-run")]
#[case::the_harness(vec![failing(OPEN, Harness), monitored(None, Harness)], "not-run")]
#[case::a_missing_capability(vec![lacking()], "not-applicable")]
#[case::another_api(vec![omitted(Omission::OtherApi)], "not-applicable")]
#[case::a_filter(vec![lacking(), omitted(Omission::FilteredOut)], "not-run")]
#[case::no_case(vec![Fake { cites_nothing: true, ..passing() }], "not-run")]
fn judges_a_statement(#[case] fakes: Vec<Fake>, #[case] verdict: &str) {
    assert_eq!(row(&fakes, CITED)["verdict"], verdict);
}

#[rstest]
#[case(vec![lacking()], "the library lacks streaming")]
#[case(vec![omitted(Omission::FilteredOut)], "filtered out")]
#[case(vec![passing(), omitted(Omission::FilteredOut)], "1 of its 2 cases did not run")]
fn says_why(#[case] fakes: Vec<Fake>, #[case] reason: &str) {
    assert_eq!(row(&fakes, CITED)["reason"], reason);
}

#[test]
fn names_only_the_cases_that_exercised_it() {
    let row = row(&[passing(), failing(None, Setup), failing(OPEN, Check), lacking()], CITED);
    assert_eq!(row["cases"], json!(["topic::case0", "topic::case2"]));
    assert_eq!(row["failed_cases"], json!(["topic::case2"]));
}

#[test]
fn covers_every_statement_and_marks_the_special_ones() {
    assert_eq!(json(&[passing()])["statements"].as_array().unwrap().len(), 79);
    assert_eq!(row(&[passing()], "MQTT-6.0.0-1")["verdict"], "not-applicable");
    assert_eq!(row(&[passing()], "MQTT-4.1.0-1")["indirect"], true);
}

//! Whose a failure is, and what a pass earns.

use conform_harness::FailureKind::{Check, Memory, Setup};
use conform_harness::{Failure, Idle, Point, Symptom, Trigger, Triggers};
use conform_runner::ledger::{Blessing, Charge, Ledger, RedCause, Status, Verdict};
use rstest::rstest;

use crate::bless::{blessing, changes, saved};
use crate::{CATALOG, both, failure, judged, point, ran, ran_at, table};

fn only(trigger: Trigger) -> Triggers {
    Triggers::those([(trigger, true)])
}

fn overflow() -> Failure {
    Failure { symptom: Symptom::Corruption, ..failure(Memory) }
}

fn leak() -> Failure {
    Failure { symptom: Symptom::Leak, in_tear_down: true, ..failure(Memory) }
}

#[rstest]
#[case::its_own("write::connect", both(), overflow(), Charge::Case)]
#[case::anothers("write::connect", only(Trigger::Overrun), overflow(), Charge::Finding("F-02"))]
#[case::in_the_baseline("base::pings", only(Trigger::Overrun), overflow(), Charge::Finding("F-02"))]
#[case::the_baselines_own("base::pings", both(), failure(Check), Charge::Case)]
#[case::a_crash_before_the_trigger(
    "write::connect",
    Triggers::default(),
    overflow(),
    Charge::Nobody
)]
#[case::a_check_before_the_trigger(
    "write::connect",
    only(Trigger::Overrun),
    failure(Check),
    Charge::Nobody
)]
#[case::a_leak("write::connect", both(), leak(), Charge::TearDown)]
fn charges(
    #[case] name: &str,
    #[case] met: Triggers,
    #[case] failure: Failure,
    #[case] charge: Charge,
) {
    assert_eq!(
        table("").charge(&CATALOG, ran_at(name, [point("", met, [failure])])).charges,
        [((0, 0), charge)]
    );
}

#[rstest]
#[case::behaved(point("", both(), []), Status::Hardened)]
#[case::closed(Point { idle: Some((Idle::Statements, "it closes".into())), ..point("", both(), []) }, Status::Hardened)]
#[case::no_trigger(point("", only(Trigger::ShortWrite), []), Status::NotExercised)]
#[case::said_so(Point { idle: Some((Idle::Finding, "too late".into())), ..point("", both(), []) }, Status::NotExercised)]
#[case::blocked(point("", only(Trigger::ShortWrite), [overflow()]), Status::NotExercised)]
fn hardened_is_earned_by_every_case(#[case] point: Point, #[case] status: Status) {
    let table = table("findings.F-05 = { status = 'open', fails = ['memory'] }");
    let charged = [ran("length::topic", &[]), ran_at("length::id", [point])]
        .map(|ran| table.charge(&CATALOG, ran));
    assert_eq!(table.status(&CATALOG, "F-02", charged.iter()), Some(status));
}

#[rstest]
#[case::blocked_by_an_open_finding("{ status = 'open', fails = ['memory'] }", "F-02")]
#[case::blocked_by_a_regression("'hardened'", "F-05")]
fn a_flip_that_a_blocked_case_cannot_earn_is_red(#[case] blocker: &str, #[case] told: &str) {
    let blocked = || ran_at("length::id", [point("", only(Trigger::ShortWrite), [overflow()])]);
    let with = |status| table(&format!("findings.F-02 = '{status}'\nfindings.F-05 = {blocker}"));
    assert_eq!(judged(&with("hardened"), blocked()).red().unwrap().group, told);
    assert_eq!(judged(&with("not-exercised"), blocked()).red().is_some(), told == "F-05");
}

#[test]
fn a_failure_in_another_case_is_red_until_its_finding_is_open() {
    let ran = || ran_at("base::pings", [point("", only(Trigger::Overrun), [overflow()])]);
    assert_eq!(judged(&table("findings.F-02 = 'hardened'"), ran()).red().unwrap().group, "F-02");
    assert_eq!(
        judged(&table("findings.F-02 = 'open'"), ran()).red().unwrap().cause,
        RedCause::GotWorse
    );
    assert_eq!(
        judged(&table("findings.F-02 = { status = 'open', fails = ['memory'] }"), ran()).verdict,
        Verdict::Ok
    );
}

#[test]
fn a_leak_in_every_case_is_red_once() {
    let leaky = ["write::connect", "base::pings", "base::connects"]
        .map(|name| ran_at(name, [point("", both(), [leak()])]));
    let judged = table("").judge(&CATALOG, leaky.into(), true);
    assert_eq!(Vec::from_iter(judged.iter().map(|it| it.red().is_some())), [false, true, false]);
}

#[rstest]
fn a_check_that_fails_before_its_trigger_can_be_accepted(
    #[values("it does not", "[]")] actual: &str,
) {
    let (_folder, path) = saved("[subjects.mine]");
    let load = || Ledger::load(&path, &CATALOG).unwrap();
    let table = || load().select(None, None, false).unwrap();
    let early = Failure { actual: actual.into(), ..failure(Check) };
    let results = [ran_at("write::connect", [point("", Triggers::default(), [early])])];
    assert_eq!(judged(&table(), results[0].clone()).red().unwrap().cause, RedCause::Setup);
    changes(&load(), &Blessing { accept: Some("Old"), ..blessing(&table(), &results) }).unwrap();
    assert_eq!(judged(&table(), results[0].clone()).verdict, Verdict::ExpectedFailure);
}

#[test]
fn an_accepted_fault_is_one_entry_and_blocks_the_other_cases() {
    let (_folder, path) = saved("[subjects.mine]");
    let load = || Ledger::load(&path, &CATALOG).unwrap();
    let table = || load().select(None, None, false).unwrap();
    let broken = |name, kind| {
        ran_at(name, [point("", Triggers::default(), [Failure { kind, ..overflow() }])])
    };
    let results = [
        broken("write::connect", Setup),
        broken("base::connects", Memory),
        broken("base::pings", Setup),
    ];
    let changes =
        changes(&load(), &Blessing { accept: Some("Old"), ..blessing(&table(), &results) })
            .unwrap();
    assert_eq!(
        changes,
        [r#"accepted "base::connects" = { reason = "Old", causes = ["misuses memory"] }"#]
    );

    let blocked = Verdict::Skipped("blocked by the deviation base::connects".into());
    let verdicts = table().judge(&CATALOG, results.into(), true).into_iter().map(|it| it.verdict);
    assert_eq!(Vec::from_iter(verdicts), [blocked.clone(), Verdict::ExpectedFailure, blocked]);
    assert_eq!(
        judged(&table(), ran("base::connects", &[])).red().unwrap().cause,
        RedCause::UnexpectedPass
    );
    assert_eq!(
        judged(&table(), ran("base::pings", &[Check])).red().unwrap().cause,
        RedCause::BaselineFailure
    );
}

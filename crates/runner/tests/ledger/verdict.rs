use conform_harness::Capability::{self, PublishQos1, Streaming};
use conform_harness::FailureKind::{self, Check, Crash, Hang, Harness, Memory, Setup};
use conform_runner::ledger::{RedCause, Verdict};
use rstest::rstest;

use crate::{CATALOG, case, judged, ran, table};

const HARDENED: &str = "findings.F-05 = 'hardened'";
const OPEN: &str = "findings.F-05 = 'open'";
const OPEN_MEMORY: &str = "findings.F-05 = { status = 'open', fails = ['memory'] }";
const PARTLY: &str = "findings.F-05 = { status = 'open', passes = ['write::connect'] }";
const DEVIATES: &str = "deviations.'base::pings' = 'never pings'";

#[rstest]
#[case("", "base::pings", &[], Verdict::Ok)]
#[case("", "write::connect", &[], Verdict::Ok)]
#[case(HARDENED, "write::connect", &[], Verdict::Ok)]
#[case(PARTLY, "write::connect", &[], Verdict::Ok)]
#[case(PARTLY, "write::publish", &[Check], Verdict::ExpectedFailure)]
#[case(OPEN, "write::connect", &[Check], Verdict::ExpectedFailure)]
#[case(OPEN_MEMORY, "write::connect", &[Check, Memory], Verdict::ExpectedFailure)]
#[case(DEVIATES, "base::pings", &[Check], Verdict::ExpectedFailure)]
#[case("deviations.'base::pings' = { reason = 'x', fails = ['hang'] }", "base::pings", &[Hang], Verdict::ExpectedFailure)]
fn green(
    #[case] body: &str,
    #[case] name: &str,
    #[case] kinds: &[FailureKind],
    #[case] verdict: Verdict,
) {
    assert_eq!(judged(&table(body), ran(name, kinds)).verdict, verdict);
}

#[rstest]
#[case("", "base::pings", &[Check], RedCause::BaselineFailure, "--bless --accept REASON")]
#[case("", "write::connect", &[Check], RedCause::NewToLedger, "--bless")]
#[case(HARDENED, "write::connect", &[Check], RedCause::Regression, ":2: to record that, run with --bless, or change the line to:\n    F-05 = { status = \"open\", passes = [\"write::publish\", \"write::stream\"] }")]
#[case(HARDENED, "write::connect", &[Hang], RedCause::Regression, r#"F-05 = { status = "open", fails = ["hang"], "#)]
#[case(PARTLY, "write::connect", &[Check], RedCause::Regression, r#"F-05 = "open""#)]
#[case(OPEN, "write::connect", &[Memory], RedCause::GotWorse, r#"fails = ["memory"]"#)]
#[case(OPEN_MEMORY, "write::connect", &[Check, Memory, Crash], RedCause::GotWorse, r#"fails = ["memory", "crash"]"#)]
#[case(DEVIATES, "base::pings", &[Crash], RedCause::GotWorse, r#"{ reason = "never pings", fails = ["crash"] }"#)]
#[case(OPEN, "write::connect", &[], RedCause::UnexpectedPass, "1 of the cases of F-05 pass, and 2 did not run")]
#[case(PARTLY, "write::publish", &[], RedCause::UnexpectedPass, r#"passes = ["write::connect", "write::publish"]"#)]
#[case(DEVIATES, "base::pings", &[], RedCause::UnexpectedPass, "mine.toml:2: remove it")]
#[case(OPEN, "write::connect", &[Check, Setup], RedCause::Setup, "before it reached what it tests")]
#[case(DEVIATES, "base::pings", &[Harness], RedCause::Harness, "no ledger can excuse")]
fn red(
    #[case] body: &str,
    #[case] name: &str,
    #[case] kinds: &[FailureKind],
    #[case] cause: RedCause,
    #[case] advice: &str,
) {
    let Verdict::Red(red) = judged(&table(body), ran(name, kinds)).verdict else {
        panic!("not red")
    };
    assert_eq!(red.cause, cause);
    assert!(red.advice.contains(advice), "{}", red.advice);
}

#[rstest]
#[case(OPEN, &[], None)]
#[case(OPEN_MEMORY, &[Check, Memory], Some("1"))]
#[case(OPEN_MEMORY, &[Check, Memory, Hang, Crash], Some("3"))]
#[case(HARDENED, &[Check, Hang], Some("1"))]
#[case(HARDENED, &[Check, Setup], Some("1"))]
fn shows_the_failure_behind_the_verdict(
    #[case] body: &str,
    #[case] kinds: &[FailureKind],
    #[case] point: Option<&str>,
) {
    assert_eq!(
        judged(&table(body), ran("write::connect", kinds))
            .decisive
            .map(|(point, _)| point.to_string())
            .as_deref(),
        point
    );
}

#[rstest]
#[case("", "base::qos1", &[], true, "run")]
#[case("lacks = ['publish-qos1']", "base::pings", &[], true, "run")]
#[case("lacks = ['publish-qos1']", "base::qos1", &[PublishQos1], true, "the library lacks publish-qos1")]
#[case("lacks = ['publish-qos1']", "base::streams_qos1", &[PublishQos1, Streaming], true, "the library lacks publish-qos1")]
#[case("lacks = ['publish-qos1']", "base::qos1", &[], true, "CapabilityUnused")]
#[case("lacks = ['streaming']", "base::qos1", &[PublishQos1], true, "CapabilityLost")]
#[case("", "length::id", &[], true, "run")]
#[case("", "length::id", &[], false, "needs the sanitizers")]
#[case(OPEN, "write::connect", &[], false, "run")]
#[case(OPEN_MEMORY, "write::connect", &[], false, "needs the sanitizers")]
#[case("findings.F-05 = { status = 'hardened', fails = ['memory'] }", "write::connect", &[], false, "run")]
fn admits(
    #[case] body: &str,
    #[case] name: &str,
    #[case] missing: &[Capability],
    #[case] sanitized: bool,
    #[case] expected: &str,
) {
    let outcome = match table(body).admit(case(name), missing, sanitized) {
        None => "run".to_owned(),
        Some(Verdict::Skipped(reason)) => reason,
        Some(Verdict::Red(red)) => format!("{:?}", red.cause),
        Some(other) => panic!("{other:?} without running"),
    };
    assert_eq!(outcome, expected);
}

#[rstest]
#[case(&[], "F-02 is fixed: all its cases now pass.", r#"F-02 = "hardened""#)]
#[case(&[Check, Check], "1 of its cases pass, and 1 still fail at 2 points (length::id)", r#"passes = ["length::topic"]"#)]
fn a_fix_says_how_much_is_left(
    #[case] kinds: &[FailureKind],
    #[case] news: &str,
    #[case] edit: &str,
) {
    let results = vec![ran("length::topic", &[]), ran("length::id", kinds)];
    let judged = table("findings.F-02 = 'open'").judge(&CATALOG, results, true);
    let advice = &judged[0].red().unwrap().advice;
    assert!(advice.contains(news) && advice.contains(edit), "{advice}");
}

#[test]
fn a_deviation_holds_open_the_finding_that_its_case_has_joined() {
    let table = table("deviations.'length::id' = { reason = 'x', fails = ['memory'] }");
    assert_eq!(judged(&table, ran("length::id", &[Memory])).verdict, Verdict::ExpectedFailure);
    assert_eq!(judged(&table, ran("length::topic", &[])).verdict, Verdict::Ok);
}

//! Reports of made-up runs.

mod files;
mod matrix;

use std::path::Path;

use conform_harness::{
    Capability, Case, Catalog, Failure, FailureKind, Finding, Observation, Point, Severity,
};
use conform_runner::ledger::Ledger;
use conform_runner::report::{Judged, Omission, Report, Run, Setting};
use conform_runner::results::Ran;
use mock_transport::Timeline;
use serde_json::Value;

const CITED: &str = "MQTT-3.1.0-1";
const OPEN: Option<&str> = Some("F-01");
const CALLERS: Option<&str> = Some("F-02");
const LEDGER: &str = "[subjects.mine]\nlacks = ['streaming']\n[subjects.mine.findings]\nF-01 = 'open'\nF-02 = 'open'";
const FINDINGS: &[Finding] =
    &[finding("F-01", Severity::Low, false), finding("F-02", Severity::Critical, true)];

const fn finding(id: &'static str, severity: Severity, callers_argument: bool) -> Finding {
    Finding {
        id,
        severity,
        callers_argument,
        triggers: &[],
        symptoms: &[],
        title: "title",
        effect: "effect",
        fix: "fix",
    }
}

/// A case that cites [`CITED`] and passes, until a test says otherwise.
#[derive(Clone, Default)]
struct Fake {
    finding: Option<&'static str>,
    failures: Vec<Failure>,
    timeline: Timeline,
    missing: &'static [Capability],
    omission: Option<Omission>,
    cites_nothing: bool,
}

fn failure(kind: FailureKind, text: &str) -> Failure {
    let [expected, actual, output] = [text; 3].map(str::to_owned);
    Failure { kind, expected, actual, output, ..Failure::default() }
}

fn failing(finding: Option<&'static str>, kind: FailureKind) -> Fake {
    Fake { finding, failures: vec![failure(kind, "")], ..Fake::default() }
}

fn report(fakes: &[Fake], setting: Setting) -> Report {
    let info = |(index, fake): (usize, &Fake)| Case {
        name: format!("topic::case{index}"),
        requirement: "It behaves.".into(),
        finding: fake.finding,
        statements: if fake.cites_nothing { &[] } else { &[CITED] },
        needs: fake.missing,
        ..Case::default()
    };
    let cases = fakes.iter().enumerate().map(info).collect();
    let catalog = Catalog { findings: FINDINGS.into(), cases, ..Catalog::default() };
    let ledger = Ledger::parse(LEDGER, Path::new("findings.toml"), &catalog).unwrap();
    let table = ledger.select(None, None, false).unwrap();

    let mut run = Run {
        setting,
        table: &table,
        catalog: &catalog,
        selected: vec![],
        omitted: vec![],
        rerun: "rerun".into(),
    };
    for (fake, case) in fakes.iter().zip(&catalog.cases) {
        let Fake { failures, timeline, missing, omission, .. } = fake.clone();
        let label = failures.first().map(|failure| failure.actual.clone()).unwrap_or_default();
        let points = Vec::from_iter(missing.is_empty().then(|| Point {
            label,
            failures,
            timeline,
            ..Point::default()
        }));
        let ran = Ran {
            case,
            missing: missing.into(),
            build_error: None,
            observation: Observation { points },
        };
        match omission {
            Some(why) => run.omitted.push((case, why)),
            None => run.selected.push(Judged::new(ran, &table, true)),
        }
    }
    Report::new(&run)
}

fn json(fakes: &[Fake]) -> Value {
    serde_json::from_str(&report(fakes, Setting::default()).json()).unwrap()
}

//! Reports of made-up runs.

mod files;
mod matrix;

use std::path::Path;

use conform_runner::ledger::{Ledger, Verdict};
use conform_runner::report::{Omission, Report, Run, Selected, Setting};
use conform_runner::{CaseInfo, Catalog, Failure, FailureKind, Finding, Observation, Severity};
use mock_transport::Timeline;
use serde_json::Value;

const CITED: &str = "MQTT-3.1.0-1";
const OPEN: Option<&str> = Some("F-01");
const CALLERS: Option<&str> = Some("F-02");
const LEDGER: &str = "[subjects.mine.findings]\nF-01 = 'open'\nF-02 = 'open'";
const FINDINGS: &[Finding] =
    &[finding("F-01", Severity::Low, false), finding("F-02", Severity::Critical, true)];

const fn finding(id: &'static str, severity: Severity, callers_argument: bool) -> Finding {
    Finding { id, severity, callers_argument, title: "title", effect: "effect", fix: "fix" }
}

/// A case that cites [`CITED`] and passes, until a test says otherwise.
#[derive(Clone, Default)]
struct Fake {
    finding: Option<&'static str>,
    failures: Vec<Failure>,
    timeline: Timeline,
    missing: Vec<&'static str>,
    omission: Option<Omission>,
    cites_nothing: bool,
}

fn failure(kind: FailureKind, text: &str) -> Failure {
    let [point, expected, actual, output] = [text; 4].map(str::to_owned);
    Failure { kind, point, expected, actual, statement: None, output }
}

fn failing(finding: Option<&'static str>, kind: FailureKind) -> Fake {
    Fake { finding, failures: vec![failure(kind, "")], ..Fake::default() }
}

fn report(fakes: &[Fake], setting: Setting) -> Report {
    let info = |(index, fake): (usize, &Fake)| CaseInfo {
        name: format!("topic::case{index}"),
        requirement: "It behaves.".into(),
        finding: fake.finding,
        statements: if fake.cites_nothing { &[] } else { &[CITED] },
        needs: fake.missing.clone(),
        needs_sanitizers: false,
    };
    let cases = fakes.iter().enumerate().map(info).collect();
    let catalog = Catalog { findings: FINDINGS, cases, capabilities: Vec::new() };
    let ledger = Ledger::parse(LEDGER, Path::new("findings.toml"), &catalog).unwrap();
    let table = ledger.select(None, None, false).unwrap();

    let judge = |(fake, info): (&Fake, &CaseInfo)| {
        let points = usize::from(fake.missing.is_empty());
        let observation = Observation { points, failures: fake.failures.clone(), moot: None };
        let verdict = match points {
            0 => Verdict::Skipped("lacking".into()),
            _ => table.judge(info, &observation),
        };
        let point = fake.failures.first().map(|failure| failure.point.clone());
        (verdict, observation, [(point.unwrap_or_default(), fake.timeline.clone())])
    };
    let judged: Vec<_> = fakes.iter().zip(&catalog.cases).map(judge).collect();
    let mut run =
        Run { setting, table: &table, findings: FINDINGS, selected: vec![], omitted: vec![] };
    for ((fake, info), (verdict, observation, timelines)) in
        fakes.iter().zip(&catalog.cases).zip(&judged)
    {
        let (missing, build_error, rerun) = (fake.missing.clone(), None, "rerun".into());
        let case = Selected { info, verdict, observation, timelines, missing, build_error, rerun };
        match fake.omission {
            Some(why) => run.omitted.push((info, why)),
            None => run.selected.push(case),
        }
    }
    Report::new(&run)
}

fn json(fakes: &[Fake]) -> Value {
    serde_json::from_str(&report(fakes, Setting::default()).json()).unwrap()
}

//! Reports of made-up runs.

mod files;
mod matrix;
mod page;

use std::path::Path;

use conform_harness::{
    Capability, Case, Catalog, Failure, FailureKind, Finding, Idle, Observation, Point, Severity,
    Symptom, Trigger, Triggers,
};
use conform_runner::ledger::Ledger;
use conform_runner::report::{Omission, Report, Run, Setting};
use conform_runner::results::Ran;
use mock_transport::Timeline;
use serde_json::Value;

const CITED: &str = "MQTT-3.1.0-1";
const OPEN: Option<&str> = Some("F-01");
const CALLERS: Option<&str> = Some("F-02");
const HARDENED: Option<&str> = Some("F-03");
const LEDGER: &str = r#"
[subjects.mine]
lacks = ["streaming"]
[subjects.mine.findings]
F-01 = { status = "open", reason = "we <need> it" }
F-02 = "open"
F-03 = "hardened"
[subjects.mine.deviations]
"topic::deviant" = { reason = "on purpose", causes = ["expected odd; got odd"] }
"#;
const FINDINGS: &[Finding] = &[
    Finding { symptoms: &[Symptom::LostMessage], ..finding("F-01", Severity::Low, false) },
    finding("F-02", Severity::Critical, true),
    finding("F-03", Severity::High, false),
];

const fn finding(id: &'static str, severity: Severity, callers_argument: bool) -> Finding {
    Finding {
        id,
        severity,
        callers_argument,
        triggers: &[Trigger::Stall],
        symptoms: &[],
        title: "title",
        effect: "effect",
        fix: "fix",
        reaches: "every board",
        avoid: "call it less",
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
    idle: Option<Idle>,
    /// It has a second point, which passes without meeting any trigger.
    has_control: bool,
}

fn triggered() -> Triggers {
    Triggers::those([(Trigger::Stall, true)])
}

fn failure(kind: FailureKind, text: &str) -> Failure {
    let [expected, actual, output] = [text; 3].map(str::to_owned);
    Failure { kind, expected, actual, output, triggers: triggered(), ..Failure::default() }
}

fn failing(finding: Option<&'static str>, kind: FailureKind) -> Fake {
    Fake { finding, failures: vec![failure(kind, "")], ..Fake::default() }
}

fn passing(finding: Option<&'static str>) -> Fake {
    Fake { finding, ..Fake::default() }
}

/// It fails by the symptom of [`OPEN`].
fn losing_a_message(finding: Option<&'static str>) -> Fake {
    let lost = Failure { symptom: Symptom::LostMessage, ..failure(FailureKind::Check, "lost") };
    Fake { failures: vec![lost], ..passing(finding) }
}

fn omitted(finding: Option<&'static str>, why: Omission) -> Fake {
    Fake { omission: Some(why), ..passing(finding) }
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
    let deviant = Case { name: "topic::deviant".into(), ..Case::default() };
    let cases = fakes.iter().enumerate().map(info).chain([deviant]).collect();
    let catalog = Catalog { findings: FINDINGS.into(), cases, ..Catalog::default() };
    let ledger = Ledger::parse(LEDGER, Path::new("findings.toml"), &catalog).unwrap();
    let table = ledger.select(None, None, false).unwrap();

    let (mut results, mut omitted) = (Vec::new(), Vec::new());
    for (fake, case) in fakes.iter().zip(&catalog.cases) {
        let Fake { failures, timeline, missing, omission, idle, has_control, .. } = fake.clone();
        let label = failures.first().map(|failure| failure.actual.clone()).unwrap_or_default();
        let idle = idle.map(|idle| (idle, "it closed".into()));
        let point =
            Point { label, failures, timeline, idle, triggers: triggered(), ..Point::default() };
        let points = [missing.is_empty().then_some(point), has_control.then(Point::default)];
        let observation = Observation { points: points.into_iter().flatten().collect() };
        match omission {
            Some(why) => omitted.push((case, why)),
            None => results.push(Ran { case, missing: missing.into(), observation, habits: None }),
        }
    }
    let (selected, rerun) = (table.judge(&catalog, results, true), "rerun".into());
    Report::new(&Run {
        setting,
        table: &table,
        catalog: &catalog,
        selected,
        omitted,
        rerun,
        footprint: Default::default(),
    })
}

fn json(fakes: &[Fake]) -> Value {
    serde_json::from_str(&report(fakes, Setting::default()).json()).unwrap()
}

//! The ledger, through its public API.

mod bless;
mod boards;
mod charge;
mod lock;
mod parse;
mod properties;
mod select;
mod verdict;

use std::path::Path;
use std::sync::LazyLock;

use conform_harness::Capability::{PublishQos1, Streaming};
use conform_harness::subject::Identity;
use conform_harness::{
    Case, Catalog, Failure, FailureKind, Finding, Observation, Point, Severity, Symptom, Trigger,
    Triggers,
};
use conform_runner::ledger::{Judged, Ledger, Table};
use conform_runner::results::Ran;

const fn finding(id: &'static str, title: &'static str, triggers: &'static [Trigger]) -> Finding {
    Finding {
        id,
        severity: Severity::Low,
        callers_argument: false,
        triggers,
        symptoms: &[Symptom::Corruption],
        title,
        effect: "",
        fix: "",
        reaches: "",
        avoid: "",
    }
}

static FINDINGS: [Finding; 2] = [
    finding("F-02", "A length is trusted", &[Trigger::Overrun]),
    finding("F-05", "A short write", &[Trigger::ShortWrite]),
];

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let cases = [
        ("base::connects", None, &[][..]),
        ("base::pings", None, &[][..]),
        ("base::qos1", None, &[PublishQos1]),
        ("base::streams_qos1", None, &[PublishQos1, Streaming]),
        ("length::topic", Some("F-02"), &[][..]),
        ("length::id", Some("F-02"), &[][..]),
        ("write::connect", Some("F-05"), &[][..]),
        ("write::publish", Some("F-05"), &[][..]),
        ("write::stream", Some("F-05"), &[Streaming]),
    ];
    let cases = cases.map(|(name, finding, needs)| Case {
        name: name.to_owned(),
        finding,
        needs,
        needs_sanitizers: name == "length::id",
        ..Case::default()
    });
    Catalog {
        findings: FINDINGS.to_vec(),
        cases: cases.into(),
        built_in: vec!["sample", "reference", "rumqttc"],
        upstream: "pubsubclient",
    }
});

fn case(name: &str) -> &'static Case {
    CATALOG.cases.iter().find(|case| case.name == name).unwrap()
}

fn parse(text: &str) -> anyhow::Result<Ledger> {
    Ledger::parse(text, Path::new("conf/mine.toml"), &CATALOG)
}

/// The table whose first line, line 2 of the file, is the first of `body`.
fn table(body: &str) -> Table {
    parse(&format!("[subjects.mine]\n{body}")).unwrap().select(None, None, false).unwrap()
}

/// The triggers of both findings.
fn both() -> Triggers {
    Triggers::those([(Trigger::Overrun, true), (Trigger::ShortWrite, true)])
}

fn point(label: &str, triggers: Triggers, failures: impl IntoIterator<Item = Failure>) -> Point {
    let failures = failures.into_iter().map(|failure| Failure { triggers, ..failure }).collect();
    Point { label: label.into(), triggers, failures, ..Point::default() }
}

fn failure(kind: FailureKind) -> Failure {
    let symptom = if kind == FailureKind::Hang { Symptom::Hang } else { Symptom::Unexpected };
    Failure { kind, symptom, ..Failure::default() }
}

fn ran_at(name: &str, points: impl IntoIterator<Item = Point>) -> Ran<'static> {
    Ran {
        case: case(name),
        missing: Vec::new(),
        observation: Observation { points: Vec::from_iter(points) },
        habits: None,
    }
}

/// With a point that fails in each of these ways, and one that passes.
fn ran(name: &str, kinds: &[FailureKind]) -> Ran<'static> {
    let failing =
        kinds.iter().enumerate().map(|(at, kind)| point(&at.to_string(), both(), [failure(*kind)]));
    ran_at(name, failing.chain([point("last", both(), [])]))
}

fn judged(table: &Table, ran: Ran<'static>) -> Judged<'static> {
    table.judge(&CATALOG, vec![ran], true).remove(0)
}

fn identity(name: Option<&str>, version: &str) -> Identity {
    Identity { name: name.map(String::from), version: Some(version.into()), ..Identity::default() }
}

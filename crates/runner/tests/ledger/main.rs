//! The ledger, through its public API.

mod bless;
mod parse;
mod properties;
mod select;
mod verdict;

use std::path::Path;
use std::sync::LazyLock;

use conform_harness::Capability::{PublishQos1, Streaming};
use conform_harness::subject::Identity;
use conform_harness::{Case, Catalog, Failure, FailureKind, Finding, Observation, Point, Severity};
use conform_runner::ledger::{Ledger, Table};

const fn finding(id: &'static str, title: &'static str) -> Finding {
    Finding {
        id,
        severity: Severity::Low,
        callers_argument: false,
        triggers: &[],
        symptoms: &[],
        title,
        effect: "",
        fix: "",
    }
}

static FINDINGS: [Finding; 2] =
    [finding("F-02", "A length is trusted"), finding("F-05", "A short write")];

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

/// A point that fails in each of these ways, and one that passes.
fn observed(kinds: &[FailureKind]) -> Observation {
    let failing = |&kind| Point {
        failures: vec![Failure { kind, ..Failure::default() }],
        ..Point::default()
    };
    Observation { points: kinds.iter().map(failing).chain([Point::default()]).collect() }
}

fn identity(name: Option<&str>, version: &str) -> Identity {
    Identity { name: name.map(String::from), version: Some(version.into()), ..Identity::default() }
}

//! The ledger, through its public API.

mod bless;
mod parse;
mod properties;
mod select;
mod verdict;

use std::path::Path;
use std::sync::LazyLock;

use conform_runner::ledger::{Ledger, Table};
use conform_runner::{CaseInfo, Catalog, Failure, FailureKind, Finding, Observation, Severity};

const fn finding(id: &'static str, title: &'static str) -> Finding {
    Finding { id, severity: Severity::Low, callers_argument: false, title, effect: "", fix: "" }
}

static FINDINGS: [Finding; 2] =
    [finding("F-02", "A length is trusted"), finding("F-05", "A short write")];

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let cases = [
        ("base::connects", None, vec![]),
        ("base::pings", None, vec![]),
        ("base::qos1", None, vec!["qos1"]),
        ("base::streams_qos1", None, vec!["qos1", "stream"]),
        ("length::topic", Some("F-02"), vec![]),
        ("length::id", Some("F-02"), vec![]),
        ("write::connect", Some("F-05"), vec![]),
        ("write::publish", Some("F-05"), vec![]),
        ("write::stream", Some("F-05"), vec!["stream"]),
    ];
    let cases = cases.map(|(name, finding, needs)| CaseInfo {
        name: name.to_owned(),
        requirement: String::new(),
        finding,
        statements: &[],
        needs,
        needs_sanitizers: name == "length::id",
    });
    Catalog { findings: &FINDINGS, cases: cases.into(), capabilities: vec!["qos1", "stream"] }
});

fn case(name: &str) -> &'static CaseInfo {
    CATALOG.cases.iter().find(|case| case.name == name).unwrap()
}

fn parse(text: &str) -> anyhow::Result<Ledger> {
    Ledger::parse(text, Path::new("conf/mine.toml"), &CATALOG)
}

/// The table whose first line, line 2 of the file, is the first of `body`.
fn table(body: &str) -> Table {
    parse(&format!("[subjects.mine]\n{body}")).unwrap().select(None, None, false).unwrap()
}

fn observed(kinds: &[FailureKind]) -> Observation {
    let failure = |(point, &kind): (usize, _)| Failure {
        kind,
        point: point.to_string(),
        expected: String::new(),
        actual: String::new(),
        statement: None,
        output: String::new(),
    };
    Observation {
        moot: None,
        points: kinds.len() + 1,
        failures: kinds.iter().enumerate().map(failure).collect(),
    }
}

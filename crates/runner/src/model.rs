//! What the runner is told about cases, and what it learns by running them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// One root cause, with the words that explain it.
#[derive(Debug)]
pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    /// The defect is that a caller's invalid argument is sent, so its statements are left to the caller.
    pub callers_argument: bool,
    pub title: &'static str,
    pub effect: &'static str,
    pub fix: &'static str,
}

#[derive(Clone, Debug)]
pub struct CaseInfo {
    pub name: String,
    pub requirement: String,
    /// `None` for a baseline case.
    pub finding: Option<&'static str>,
    /// Full ids, such as `MQTT-3.1.0-1`.
    pub statements: &'static [&'static str],
    /// Capability names, as `lacks` spells them.
    pub needs: Vec<&'static str>,
    pub needs_sanitizers: bool,
}

/// Every name that a ledger may use.
#[derive(Clone, Debug)]
pub struct Catalog {
    pub findings: &'static [Finding],
    pub cases: Vec<CaseInfo>,
    pub capabilities: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// The case's own check, or the wire monitor's.
    Check,
    /// A sanitizer report or a leak.
    Memory,
    /// A deadly signal, an uncaught exception, or a call of `exit` or `fork`.
    Crash,
    Hang,
    /// Any of the above before the case reached what it tests.
    Setup,
    /// A panic in this program.
    Harness,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// Which point of a sweep; empty for a case with one point.
    pub point: String,
    pub expected: String,
    pub actual: String,
    /// The statement that the wire monitor saw broken.
    pub statement: Option<String>,
    /// What the process printed, such as a sanitizer's report, not yet symbolised.
    pub output: String,
}

/// What running a case showed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    pub points: usize,
    /// One for each point that failed, smallest point first.
    pub failures: Vec<Failure>,
    /// Why the client gave the case's statements no occasion, if it gave none.
    pub moot: Option<String>,
}

impl From<conform_sandbox::FaultKind> for FailureKind {
    fn from(kind: conform_sandbox::FaultKind) -> Self {
        use conform_sandbox::FaultKind::*;
        match kind {
            Memory => Self::Memory,
            Crash => Self::Crash,
            Hang => Self::Hang,
        }
    }
}

//! Every case, as `#[case]` has registered it.

use std::sync::LazyLock;

use conform_harness::{Bench, Capability, Outcome};
use conform_runner::{CaseInfo, Catalog, FailureKind};

use crate::findings::FINDINGS;

/// The API that a case is written against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Any client's.
    Mqtt,
    /// PubSubClient's.
    Sketch,
    Rumqttc,
}

pub struct Case {
    pub module: &'static str,
    pub function: &'static str,
    pub line: u32,
    pub requirement: &'static str,
    pub scope: Scope,
    pub finding: Option<&'static str>,
    pub statements: &'static [&'static str],
    pub needs: &'static [Capability],
    pub sanitized: bool,
    pub caught: Option<FailureKind>,
    pub body: fn(&Bench) -> Outcome,
}

inventory::collect!(Case);

/// A case, and what the runner is told about it.
pub struct Listed {
    /// Its place in [`CASES`], by which a worker finds it.
    pub index: usize,
    pub case: &'static Case,
    pub info: CaseInfo,
}

pub static CASES: LazyLock<Vec<Listed>> = LazyLock::new(|| {
    let mut cases: Vec<&Case> = inventory::iter::<Case>().collect();
    cases.sort_by_key(|case| (case.module, case.line));
    cases
        .into_iter()
        .enumerate()
        .map(|(index, case)| Listed { index, case, info: case.info() })
        .collect()
});

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog {
    findings: FINDINGS,
    cases: CASES.iter().map(|listed| listed.info.clone()).collect(),
    capabilities: Capability::NAMED.iter().map(|(_, name)| *name).collect(),
});

impl Case {
    fn info(&self) -> CaseInfo {
        let topic = self.module.rsplit("::").next().unwrap_or(self.module);
        CaseInfo {
            name: format!("{topic}::{}", self.function),
            requirement: self.requirement.to_owned(),
            finding: self.finding,
            statements: self.statements,
            needs: self.needs.iter().map(|need| need.name()).collect(),
            needs_sanitizers: self.sanitized,
        }
    }
}

//! Every case can pass, and each patch of the reference client gets the verdict that its name says.

use std::collections::BTreeSet;

use conform_harness::Severity;
use pubsub_conform::defect_define;
use pubsub_sys::ReferenceClient;
use serde_json::Value;

use crate::user::*;

/// The defines of the patches whose names start so.
fn patches(start: &str) -> Vec<String> {
    let mut defines = ReferenceClient::defects().unwrap();
    defines.retain(|define| define.starts_with(start));
    defines
}

fn wrong_fixes(id: &str) -> Vec<String> {
    let is_anothers = |define: &String| {
        let others = CATALOG.findings.iter().map(|other| other.id);
        let mut longer = others.filter(|other| other.len() > id.len() && other.starts_with(id));
        longer.any(|other| define.starts_with(&defect_define(other)))
    };
    patches(&format!("{}_", defect_define(id))).into_iter().filter(|it| !is_anothers(it)).collect()
}

/// The report on the reference client with this patch, once a new ledger is blessed for it.
fn blessed(define: &str, selection: &str) -> Value {
    let user = User::new();
    user.run(&format!("--subject reference --define {define} --bless --report out {selection}"))
        .says("verdict:");
    user.report()
}

fn those<'a>(list: &'a Value, key: &str, wanted: impl Fn(&Value) -> bool) -> BTreeSet<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .filter(|it| wanted(it))
        .filter_map(|it| it[key].as_str())
        .collect()
}

fn open(report: &Value) -> BTreeSet<&str> {
    those(&report["findings"], "id", |finding| finding["open"] == true)
}

fn red(report: &Value) -> BTreeSet<&str> {
    those(&report["cases"], "name", |case| case["verdict"] == "red")
}

/// Checks them all before it fails, since each takes seconds.
#[track_caller]
fn none_complains<T>(items: impl IntoIterator<Item = T>, check: impl Fn(T) -> Option<String>) {
    let checked = Vec::from_iter(items.into_iter().map(check));
    assert!(!checked.is_empty());
    assert_eq!(Vec::from_iter(checked.into_iter().flatten()), [""; 0]);
}

#[test]
fn the_reference_client_passes_every_case() {
    let user = User::new();
    let run = user.run("--subject reference").ends(GREEN).says(" 0 expected failures, 0 skipped");
    assert_eq!(run.cases("ok").len(), user.run("--list").text.lines().count());
}

#[test]
fn each_defect_fails_all_the_cases_of_its_finding_and_opens_no_other() {
    none_complains(CATALOG.findings.iter().filter(|it| !it.is_about_the_suite()), |finding| {
        let report = blessed(&defect_define(finding.id), "");
        let is_own_pass = |case: &Value| case["finding"] == finding.id && case["verdict"] == "ok";
        let (open, red, passed) =
            (open(&report), red(&report), those(&report["cases"], "name", is_own_pass));
        (open != [finding.id].into() || !red.is_empty() || !passed.is_empty())
            .then(|| format!("{}: open {open:?}, red {red:?}, passed {passed:?}", finding.id))
    });
}

#[test]
fn each_critical_and_high_finding_has_three_wrong_fixes() {
    let is_grave = |severity| matches!(severity, Severity::Critical | Severity::High);
    let grave =
        CATALOG.findings.iter().filter(|it| is_grave(it.severity) && !it.is_about_the_suite());
    none_complains(grave, |finding| (wrong_fixes(finding.id).len() < 3).then(|| finding.id.into()));
}

#[test]
fn each_wrong_fix_leaves_its_finding_open() {
    let of = |id| wrong_fixes(id).into_iter().map(move |define| (id, define));
    none_complains(CATALOG.findings.iter().flat_map(|finding| of(finding.id)), |(id, define)| {
        (!open(&blessed(&define, &format!("--finding {id}"))).contains(id)).then_some(define)
    });
}

#[test]
fn each_fault_that_has_no_finding_fails_the_baseline() {
    none_complains(patches("DEFECT_BASELINE_"), |define| {
        red(&blessed(&define, "--suite baseline")).is_empty().then_some(define)
    });
}

#[test]
fn a_client_that_is_right_but_different_fails_nothing() {
    none_complains(patches("DEFECT_NONE_"), |define| {
        let report = blessed(&define, "");
        let violated = those(&report["statements"], "id", |row| row["verdict"] == "violated");
        let wrong = Vec::from_iter([open(&report), red(&report), violated].into_iter().flatten());
        (!wrong.is_empty()).then(|| format!("{define}: {wrong:?}"))
    });
}

//! What users stored with an earlier release still opens.

use std::fs;

use crate::user::*;

fn stored(file: &str) -> String {
    fs::read_to_string(workspace().join("crates/e2e/fixtures/0.1.0").join(file)).unwrap()
}

#[test]
fn every_case_keeps_its_name() {
    let names = stored("cases.txt");
    let is_gone = |name: &&str| CATALOG.cases.iter().all(|case| case.name != *name);
    assert_eq!(Vec::from_iter(names.lines().filter(is_gone)), [""; 0]);
}

#[test]
fn a_ledger_opens_and_judges_without_a_lock() {
    let user = User::new();
    user.write("findings.toml", stored("findings.toml"));
    user.run("--finding F-11").ends(GREEN).says("[F-11 open]");
    user.run("--subject rumqttc --list").ends(GREEN);
}

#[test]
fn a_deviation_whose_case_now_has_a_finding_holds_that_open() {
    let user = User::new();
    let name = "framing::yields_inside_a_packet";
    user.write("findings.toml", format!("[subjects.reference.deviations]\n\"{name}\" = \"old\""));
    user.run(&format!("--define DEFECT_F63 --exact {name}"))
        .ends(GREEN)
        .says("1 expected failures");
}

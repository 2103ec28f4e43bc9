//! `--report DIR`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rstest::rstest;
use serde_json::{Value, json};

use crate::sandbox::*;

const FILES: [&str; 3] = ["out/report.html", "out/report.json", "out/junit.xml"];

fn reported(sandbox: &Sandbox, arguments: &str, status: i32) -> Value {
    sandbox.run(&format!("--report out {arguments}")).ends(status).says("out/report.html");
    serde_json::from_str(&sandbox.read("out/report.json")).unwrap()
}

fn entry<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry[key] == value).unwrap()
}

fn statements_with(report: &Value, verdict: &str) -> usize {
    report["statements"].as_array().unwrap().iter().filter(|row| row["verdict"] == verdict).count()
}

#[test]
fn the_reference_client_meets_all_but_the_websocket_statements() {
    let report = reported(&Sandbox::new(), "--subject reference", GREEN);
    let counts = ["met", "not-applicable"].map(|verdict| statements_with(&report, verdict));
    assert_eq!((counts, &report["format"]), ([76, 3], &json!(1)));
}

#[test]
fn a_filtered_run_claims_only_what_it_exercised() {
    let sandbox = Sandbox::new();
    let report =
        reported(&sandbox, "--subject reference --exact connect::sends_connect_once", GREEN);
    let cited = report["cases"][0]["statements"].as_array().unwrap().len();
    assert_eq!(statements_with(&report, "met"), cited);
    assert_eq!(entry(&report["statements"], "id", "MQTT-4.7.1-2")["reason"], "filtered out");
    assert!(sandbox.read("out/report.html").contains("A partial run"));
}

#[rstest]
#[case::a_defect("F-20", "MQTT-2.3.1-1", "violated")]
#[case::a_callers_argument("F-26", "MQTT-4.7.1-2", "left-to-the-caller")]
fn an_expected_failure_is_not_met(#[case] finding: &str, #[case] id: &str, #[case] verdict: &str) {
    let define = format!("DEFECT_{}", finding.replace('-', ""));
    let arguments = format!("--subject reference --define {define} --finding {finding} --bless");
    let report = reported(&Sandbox::new(), &arguments, GREEN);
    assert_eq!(entry(&report["statements"], "id", id)["verdict"], verdict);
    assert_eq!(entry(&report["findings"], "id", finding)["open"], true);
}

#[test]
fn a_pass_that_exercised_nothing_is_not_met() {
    let report = reported(&Sandbox::new(), "--subject sample disconnect::", GREEN);
    let row = entry(&report["statements"], "id", "MQTT-3.14.1-1");
    assert_eq!(row["verdict"], "not-applicable");
    assert_eq!(row["reason"], "the library sends no DISCONNECT");
}

#[test]
fn a_red_case_has_its_diagram_and_its_symbolised_report() {
    let sandbox = Sandbox::new();
    let name = "malformed::topic_past_the_buffer";
    let report =
        reported(&sandbox, &format!("--subject reference --define DEFECT_F02 {name}"), RED);
    let case = entry(&report["cases"], "name", name);
    let told = ["suite", "finding", "verdict"].map(|key| case[key].as_str().unwrap());
    assert_eq!(told, ["hardening", "F-02", "red"]);
    assert!(case["failure_kinds"].as_array().unwrap().contains(&json!("memory")));
    for file in FILES {
        let text = sandbox.read(file);
        assert!(text.contains("20 02 00 00") && text.contains("reference/delivery.cpp:"), "{text}");
    }
}

#[test]
fn addr2line_runs_once_for_a_build() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/addr2line", "#!/bin/sh\necho \"$@\" | grep -o '[^ ]*\\.so' >> calls\n");
    fs::set_permissions(sandbox.path("bin/addr2line"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let mut run = sandbox.command("--subject reference --bless --nocapture --report out");
    run.args("--define DEFECT_F01 --define DEFECT_F02 --finding F-01 --finding F-02".split(' '));
    assert!(
        Run::of(run.env("PATH", path)).ends(GREEN).text.matches("ERROR: AddressSanitizer").count()
            > 2
    );
    assert_eq!(sandbox.read("calls").lines().count(), 1);
}

#[test]
fn what_a_library_says_stays_text() {
    let sandbox = Sandbox::with_library();
    sandbox.write("lib/library.properties", "name=<img src=x>\n");
    sandbox.plant_in_publish(r#"fputs("<img src=y>\x1b[2J\n", stderr); abort();"#);
    reported(&sandbox, "--library lib publish::sends_topic_and_payload", RED);
    for file in ["out/report.html", "out/junit.xml"] {
        let text = sandbox.read(file);
        assert!(text.contains("&lt;img src=x") && text.contains("&lt;img src=y"), "{text}");
        assert!(!text.contains("<img") && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn an_unwritable_folder_stops_the_run_before_it_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    let run = sandbox.run("--report file/out").ends(COULD_NOT_RUN);
    run.says("cannot write a report to file/out").never_says("running");
}

#[rstest]
#[case("--library nowhere")]
#[case("--findings nowhere.toml")]
#[case("no_such_case")]
fn a_run_that_cannot_happen_leaves_no_old_report(#[case] arguments: &str) {
    let sandbox = Sandbox::new();
    FILES.iter().for_each(|file| sandbox.write(file, "green"));
    sandbox.run(&format!("--report out {arguments}")).ends(COULD_NOT_RUN);
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 0);
}

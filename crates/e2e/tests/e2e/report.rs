//! `--report DIR`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rstest::rstest;
use serde_json::{Value, json};

use crate::user::*;

const FILES: [&str; 3] = ["out/report.html", "out/report.json", "out/junit.xml"];

fn reported(user: &User, arguments: &str, status: i32) -> Value {
    user.run(&format!("--report out {arguments}")).ends(status).says("out/report.html");
    user.report()
}

#[test]
fn the_reference_client_meets_all_but_the_websocket_statements() {
    let report = reported(&User::new(), "--subject reference", GREEN);
    let counts = ["met", "not-applicable"].map(|verdict| statements_with(&report, verdict));
    assert_eq!((counts, &report["format"]), ([76, 3], &json!(1)));
}

#[test]
fn a_filtered_run_claims_only_what_it_exercised() {
    let user = User::new();
    let report = reported(&user, "--subject reference --exact connect::sends_connect_once", GREEN);
    let cited = report["cases"][0]["statements"].as_array().unwrap().len();
    assert_eq!(statements_with(&report, "met"), cited);
    assert_eq!(entry(&report["statements"], "id", "MQTT-4.7.1-2")["reason"], "filtered out");
    assert!(user.read("out/report.html").contains("A partial run"));
}

#[rstest]
#[case::a_defect("F-20", "MQTT-2.3.1-1", "violated")]
#[case::a_callers_argument("F-26", "MQTT-4.7.1-2", "left-to-the-caller")]
fn an_expected_failure_is_not_met(#[case] finding: &str, #[case] id: &str, #[case] verdict: &str) {
    let define = format!("DEFECT_{}", finding.replace('-', ""));
    let arguments = format!("--subject reference --define {define} --finding {finding} --bless");
    let report = reported(&User::new(), &arguments, GREEN);
    assert_eq!(entry(&report["statements"], "id", id)["verdict"], verdict);
    assert_eq!(entry(&report["findings"], "id", finding)["open"], true);
}

#[test]
fn a_pass_that_exercised_nothing_is_not_met() {
    let report = reported(&User::new(), "--subject sample disconnect::", GREEN);
    let row = entry(&report["statements"], "id", "MQTT-3.14.1-1");
    assert_eq!(row["verdict"], "not-exercised");
    assert_eq!(row["reason"], "the library sends no DISCONNECT");
}

#[test]
fn a_red_case_has_its_diagram_and_its_symbolised_report() {
    let user = User::new();
    let name = "malformed::topic_past_the_buffer";
    let report = reported(&user, &format!("--subject reference --define DEFECT_F02 {name}"), RED);
    let case = entry(&report["cases"], "name", name);
    let told = ["suite", "finding", "verdict"].map(|key| case[key].as_str().unwrap());
    assert_eq!(told, ["hardening", "F-02", "red"]);
    assert!(case["failure_kinds"].as_array().unwrap().contains(&json!("memory")));
    for file in FILES {
        let text = user.read(file);
        assert!(text.contains("20 02 00 00") && text.contains("reference/delivery.cpp:"), "{text}");
    }
}

#[test]
fn addr2line_runs_once_for_a_build() {
    let user = User::new();
    user.write("bin/addr2line", "#!/bin/sh\necho \"$@\" | grep -o '[^ ]*\\.so' >> calls\n");
    fs::set_permissions(user.path("bin/addr2line"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", user.path("bin").display(), std::env::var("PATH").unwrap());
    let mut run = user.command("--subject reference --bless --nocapture --report out");
    run.args("--define DEFECT_F01 --define DEFECT_F02 --finding F-01 --finding F-02".split(' '));
    assert!(
        Run::of(run.env("PATH", path)).ends(GREEN).text.matches("ERROR: AddressSanitizer").count()
            > 2
    );
    assert_eq!(user.read("calls").lines().count(), 1);
}

#[test]
fn what_a_library_says_stays_text() {
    let user = User::with_library();
    user.write("lib/library.properties", "name=<img src=x>\n");
    user.plant_in_publish(r#"fputs("<img src=y>\x1b[2J\n", stderr); abort();"#);
    reported(&user, "--library lib publish::sends_topic_and_payload", RED);
    for file in ["out/report.html", "out/junit.xml"] {
        let text = user.read(file);
        assert!(text.contains("&lt;img src=x") && text.contains("&lt;img src=y"), "{text}");
        assert!(!text.contains("<img") && !text.contains('\x1b'), "{text}");
    }
}

#[test]
fn an_unwritable_folder_stops_the_run_before_it_starts() {
    let user = User::new();
    user.write("file", "");
    let run = user.run("--report file/out").ends(COULD_NOT_RUN);
    run.says("cannot write a report to file/out").never_says("running");
}

#[rstest]
#[case("--library nowhere")]
#[case("--findings nowhere.toml")]
#[case("no_such_case")]
fn a_run_that_cannot_happen_leaves_no_old_report(#[case] arguments: &str) {
    let user = User::new();
    FILES.iter().for_each(|file| user.write(file, "green"));
    user.run(&format!("--report out {arguments}")).ends(COULD_NOT_RUN);
    assert_eq!(fs::read_dir(user.path("out")).unwrap().count(), 0);
}

fn git(user: &User, arguments: &str) -> String {
    let mut git = user.program("git");
    git.env_clear().env("PATH", std::env::var("PATH").unwrap());
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.org"]).args(arguments.split(' '));
    Run::of(&mut git).ends(0).text.trim().into()
}

/// A repository around `lib`, with one commit of this path.
fn committed(path: &str) -> User {
    let user = User::with_library();
    user.write("lib/notes.txt", "");
    for arguments in ["init", &format!("add {path}"), "commit -m First"] {
        git(&user, arguments);
    }
    user
}

const ONE_CASE: &str = "--library lib --exact connect::sends_connect_once";

fn commit_in_report(user: &User) -> Value {
    let subject = &reported(user, ONE_CASE, GREEN)["subject"];
    json!([subject["commit"], subject["uncommitted_changes"]])
}

#[test]
fn names_the_commit_and_says_when_the_library_has_left_it() {
    let user = committed("lib");
    let (id, source) = (git(&user, "rev-parse HEAD"), user.read("lib/connection.cpp"));
    // A file that is only touched makes a plain `git status` rewrite the index.
    let touched = fs::File::options().write(true).open(user.path("lib/connection.cpp")).unwrap();
    touched.set_modified(std::time::UNIX_EPOCH).unwrap();
    user.write("lib/junit.xml", "");
    let index = fs::read(user.path(".git/index")).unwrap();
    assert_eq!(commit_in_report(&user), json!([id, false]));
    assert_eq!(fs::read(user.path(".git/index")).unwrap(), index);
    assert!(user.read("out/report.html").contains(&format!("Commit <code>{id}</code></p>")));

    user.write("lib/connection.cpp", format!("{source}\n"));
    assert_eq!(commit_in_report(&user), json!([id, true]));
    assert!(user.read("out/report.html").contains("with uncommitted changes"));

    user.write("lib/connection.cpp", source);
    user.write("lib/new.h", "");
    assert_eq!(commit_in_report(&user), json!([id, true]));
}

#[test]
fn a_repository_that_does_not_track_the_sources_gives_no_commit() {
    assert_eq!(commit_in_report(&committed("lib/notes.txt")), json!([null, null]));
}

#[test]
fn a_report_does_without_a_git_that_works() {
    let user = committed("lib");
    user.write("bin/git", "#!/bin/sh\nexit 127\n");
    fs::set_permissions(user.path("bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", user.path("bin").display(), std::env::var("PATH").unwrap());
    Run::of(user.command(&format!("{ONE_CASE} --report out")).env("PATH", path)).ends(GREEN);
    assert!(user.read("out/report.json").contains("\"commit\": null"));
}

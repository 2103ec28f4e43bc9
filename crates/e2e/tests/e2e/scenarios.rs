//! `--replay` and `--explore`.

use std::fs;
use std::path::PathBuf;

use rstest::rstest;

use crate::user::*;

const TRUSTS_TOPICS: &str = "--subject reference --define DEFECT_F02";

fn files(folder: PathBuf) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty());
    files.sort();
    files
}

fn replay(user: &User, subject: &str, file: PathBuf) -> Run {
    Run::of(user.command(subject).arg("--replay").arg(file))
}

#[test]
fn every_example_is_green_on_the_reference_client() {
    for example in files(workspace().join("examples")) {
        replay(&User::new(), "--subject reference", example).ends(GREEN).says("| tx 10 ");
    }
}

#[rstest]
#[case("topic-overflow", "DEFECT_F02", "AddressSanitizer")]
#[case("short-write", "DEFECT_F05", "write() takes 5 of")]
#[case("esp32-flush", "DEFECT_F66", "flush() drops 14 bytes of input")]
#[case("stalled-payload", "DEFECT_F14", r#"delivers "door" "open""#)]
fn an_example_is_red_with_its_defect(#[case] name: &str, #[case] define: &str, #[case] sign: &str) {
    let example = workspace().join(format!("examples/{name}.scenario"));
    let subject = format!("--subject reference --define {define}");
    replay(&User::new(), &subject, example).ends(RED).says(sign);
}

#[rstest]
fn a_client_that_pings_in_every_loop_gets_a_short_verdict(#[values(0, 1)] latency: u8) {
    let user = User::with_library();
    user.edit("lib/connection.cpp", "now - lastSent_ >= interval_", "!awaitingPong_");
    user.write("idle.scenario", format!("connect \"n1\"\nlatency {latency}ms\nrun 100ms\n"));
    let run = user.run("--library lib --replay idle.scenario").says("PINGREQ");
    assert!(run.text.lines().count() < 5000);
    run.never_says("verdict: RED");
}

#[test]
fn a_late_pingresp_of_the_scenario_reaches_the_client() {
    let user = User::new();
    user.write("late.scenario", "connect \"n1\"\nrx d0 00 after=5s\n");
    user.run("--subject reference --replay late.scenario").ends(GREEN).says("5000ms  | rx d0 00");
}

#[test]
fn a_scenario_runs_on_rumqttc_too() {
    let example = workspace().join("examples/conversation.scenario");
    replay(&User::new(), "--subject rumqttc", example).ends(GREEN).says("| tx 40 02 00 07");
}

#[rstest]
fn a_text_payload_ends_at_its_nul(#[values("reference", "rumqttc")] subject: &str) {
    let user = User::new();
    let steps = r#"connect "n1"
        publish "a" "x\x00y" text
        expect tx 30 04 00 01 "ax""#;
    user.write("a.scenario", steps);
    user.run(&format!("--subject {subject} --replay a.scenario")).ends(GREEN);
}

#[test]
fn a_quirk_is_refused_for_a_client_that_cannot_have_it() {
    let user = User::new();
    user.write("a.scenario", "quirk holds-output\nconnect \"n1\"\n");
    user.run("--subject rumqttc --replay a.scenario").ends(COULD_NOT_RUN).says("has quirks");
}

#[test]
fn a_failure_over_a_quirk_names_the_boards_that_have_it() {
    let run = User::new().run("--subject reference --define DEFECT_F69 --finding F-69");
    run.ends(RED).says("(as on Ethernet 1.x)").says("# as on Ethernet 1.x");
}

#[test]
fn a_failed_expectation_names_its_line() {
    let user = User::new();
    user.write("a.scenario", "connect \"n1\"\npublish \"a\" \"b\"\nexpect tx 30 00\n");
    user.run("--replay a.scenario").ends(RED).says("a.scenario:3:1").says("30 04 00 01 61 62");
}

#[rstest]
#[case::a_close("rx 00 00", "DEFECT_F18", "MQTT-4.8.0-1")]
#[case::a_late_close("rx 00 00 after=900ms\nrun 1s", "DEFECT_F18", "MQTT-4.8.0-1")]
#[case::bytes_that_come_after_it("rx 00 00 after=20s\nrun", "DEFECT_F18", "MQTT-4.8.0-1")]
#[case::an_acknowledgement(
    "set-callback null\nrx 32 05 00 01 61 00 07",
    "DEFECT_F17",
    "sends PUBACK id=7"
)]
#[case::a_close_after_disconnect(
    "begin-publish \"a\" 1\nwrite \"x\\xe0\\x00\"\nend-publish",
    "DEFECT_F35",
    "MQTT-3.14.4-1"
)]
fn what_is_owed_after_the_last_line_is_judged(
    #[case] steps: &str,
    #[case] define: &str,
    #[case] sign: &str,
) {
    let user = User::new();
    user.write("a.scenario", format!("connect \"n1\"\n{steps}"));
    let replay = "--subject reference --replay a.scenario";
    user.run(replay).ends(GREEN);
    user.run(&format!("{replay} --define {define}")).ends(RED).says(sign);
}

#[rstest]
#[case("connect \"n1\"\nrx 30 0g\n", "a.scenario:2:")]
#[case("conect \"n1\"\n", "`connect`")]
#[case("", "it has no step")]
#[case::never_connects("rx 30 04 00 01 61 62\nrun", "there is no verdict")]
#[case::before_the_connection("rx 30 04 00 01 61 62\nconnect \"n1\"\nrun", "there is no verdict")]

fn a_bad_scenario_cannot_run(#[case] text: &str, #[case] complaint: &str) {
    let user = User::new();
    user.write("a.scenario", text);
    user.run("--replay a.scenario").ends(COULD_NOT_RUN).says(complaint).never_says("verdict:");
}

#[rstest]
#[case::a_sanitizers_report("F02", "malformed::topic_past_the_buffer")]
#[case::the_cases_own_check("F11", "disconnect::sends_disconnect")]
#[case::a_timeline_that_leaves_steps_out("F20", "--finding F-20")]
#[case::a_build_with_other_defines("F38", "--finding F-38")]
#[case::a_quirk_that_the_model_judges("F66", "flush::keeps_a_burst")]
#[case::a_quirk_that_the_case_judges("F71", "--finding F-71")]
fn the_timeline_of_a_failed_case_replays_red(#[case] defect: &str, #[case] selection: &str) {
    let (user, faulty) = (User::new(), format!("--subject reference --define DEFECT_{defect}"));
    let run = user.run(&format!("{faulty} --quiet {selection}")).ends(RED);
    let timeline = run.text.lines().skip_while(|line| !line.trim_start().starts_with("0ms "));
    user.write(
        "a.scenario",
        Vec::from_iter(timeline.take_while(|line| !line.is_empty())).join("\n"),
    );
    replay(&user, &faulty, user.path("a.scenario")).ends(RED);
    replay(&user, "--subject reference", user.path("a.scenario")).ends(GREEN);
}

#[test]
fn exploring_the_reference_client_finds_nothing() {
    User::new().run("--subject reference --explore 3").ends(GREEN).says(" 0 failed");
}

#[test]
fn exploring_saves_a_new_defect_as_scenarios_that_replay() {
    let user = User::new();
    user.run(&format!("{TRUSTS_TOPICS} --explore 3 --out found")).ends(RED).says("UNEXPLAINED");
    for found in files(user.path("found")) {
        replay(&user, TRUSTS_TOPICS, found.clone()).ends(RED);
        replay(&user, "--subject reference", found).ends(GREEN);
    }
}

#[rstest]
#[case::its_own("F-05", GREEN, "explained: F-05")]
#[case::another("F-11", RED, "UNEXPLAINED: The client splices")]
fn only_the_right_open_finding_explains_a_failure(
    #[case] open: &str,
    #[case] status: i32,
    #[case] words: &str,
) {
    let user = User::new();
    user.copy_with_defects("lib", &["F-05"]);
    user.write("findings.toml", format!("[subjects.mine.findings]\n{open} = \"open\"\n"));
    user.run("--library lib --explore 2").ends(status).says(words);
}

//! `--diff DIR`.

use rstest::rstest;

use crate::user::*;

/// The reference client in `old`, and in `lib` for a test to edit.
fn two_copies() -> User {
    let user = User::with_library();
    user.copy_reference("old");
    user
}

#[test]
fn a_library_with_crashes_does_not_differ_from_its_copy() {
    let user = User::new();
    user.copy_with_defects("old", &["F-02"]);
    user.copy_with_defects("lib", &["F-02"]);
    user.edit("lib/delivery.cpp", "#include", "// Every line moves down.\n#include");
    let run = user.run("--library old --diff lib malformed::");
    run.ends(GREEN).says("verdict: no difference");
}

#[test]
fn one_edit_is_told_first_where_it_passes_and_its_command_shows_it_in_full() {
    let user = two_copies();
    user.edit("lib/connection.cpp", SENDS_DISCONNECT, "");
    let run = user.run("--library old --diff lib disconnect::").ends(RED);
    let run = run.says("(1 newly failing): `tx DISCONNECT` is gone").never_says("# CONNECT");
    let (passing, failing) = run.text.split_once("cases that fail on one side or both").unwrap();
    assert!(
        passing.contains("cases that pass on both sides") && !passing.contains("newly failing")
    );
    assert!(passing.contains("`tx DISCONNECT` is gone") && failing.contains("newly failing"));
    let commands: Vec<_> =
        run.text.lines().filter_map(|line| line.strip_prefix("in full:")).collect();
    assert_eq!(commands.len(), 2, "{}", run.text);
    let full = Run::of(user.program("sh").args(["-c", commands[0]])).ends(RED);
    full.says("# CONNECT").says("-       0ms  | tx e0 00");
}

#[test]
fn a_new_crash_is_a_difference() {
    let user = two_copies();
    user.plant_in_publish("abort();");
    let run = user.run("--library old --diff lib publish::sends_topic_and_payload");
    run.ends(RED).says("`fails (crash)` cuts the case short");
}

#[test]
fn the_stand_ins_defects_are_not_given_to_the_second_library() {
    let run = User::with_library().run("--subject sample --diff lib --finding F-11");
    run.ends(RED).says("`tx DISCONNECT` is new");
}

#[test]
fn cases_that_only_one_side_can_run_are_listed() {
    let user = two_copies();
    user.edit("lib/PubSubClient.h", "#if defined(ESP8266) || defined(ESP32)", "#if 0");
    let run = user.run("--library old --diff lib callback::").ends(RED);
    run.says("on one side only: the second library (+) lacks std-function").says(" 0 differ");
}

#[rstest]
#[case("--diff nowhere", "cannot open the library folder nowhere")]
#[case("--diff lib --subject rumqttc", "two C++ libraries")]
#[case("--diff lib --bless", "cannot be used with")]
#[case("--diff lib no_such_case", "no case is selected")]
#[case("--diff lib", "cannot compile")]
fn a_comparison_that_cannot_happen_says_why(#[case] arguments: &str, #[case] words: &str) {
    let user = User::with_library();
    user.write("lib/connection.cpp", "not C++");
    user.run(arguments).ends(COULD_NOT_RUN).says(words);
}

#[test]
fn a_changed_habit_is_a_difference() {
    let user = two_copies();
    let compare = || user.run("--library old --diff lib habits::");
    compare().ends(GREEN).says("1 the same").never_says("====");
    user.edit("lib/connection.cpp", "::loop() {", "::loop() {\n  delay(10);");
    compare().ends(RED).says("Changed habits").says("loop-rest-ms: 0 becomes 10").says("1 differ");
}

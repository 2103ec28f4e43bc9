//! A clock's rollover is judged at the width that boards have.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rstest::rstest;

use crate::user::*;

const ROLLOVER: &str = "--library lib across_clock_rollover";

fn library() -> User {
    let user = User::with_library();
    user.write("findings.toml", "");
    user
}

/// Right on every board, and wrong with a 64-bit `millis()`.
fn mixing_widths() -> User {
    let user = library();
    user.edit("lib/PubSubClient.h", "unsigned long lastSent_", "uint32_t lastSent_");
    user
}

/// Wrong on every board.
fn add_a_deadline_that_wraps(user: &User) {
    user.edit("lib/inbound.cpp", "millis() - since >= timeout_", "millis() >= since + timeout_");
}

/// With a compiler that cannot build for 32 bits, and that notes each time it is asked to.
pub fn run_without_multilib(user: &User, arguments: &str) -> Run {
    if !user.path("compiler").exists() {
        let script =
            "#!/bin/sh\ncase \"$*\" in *-m32*) echo >> asked; exit 1; esac\nexec c++ \"$@\"\n";
        user.write("compiler", script);
        fs::set_permissions(user.path("compiler"), fs::Permissions::from_mode(0o755)).unwrap();
    }
    Run::of(user.command(arguments).env("CXX", user.path("compiler")))
}

#[test]
fn without_a_32_bit_build_the_library_is_not_blamed() {
    let user = library();
    run_without_multilib(&user, ROLLOVER).ends(GREEN).says(" 0 skipped");
    assert!(!user.path("asked").exists(), "a library that passes pays for a 32-bit build");

    add_a_deadline_that_wraps(&user);
    let run = run_without_multilib(&user, ROLLOVER).ends(GREEN).says("g++-multilib");
    assert!(run.cases("ignored").contains("connack::times_out_across_clock_rollover"));
}

#[test]
#[ignore = "needs g++-multilib"]
fn mixed_widths_are_green_with_the_same_ledger_whatever_is_installed() {
    let user = mixing_widths();
    // A run needs one case that is not skipped, and this filter also selects one that never is.
    let bless = "--library lib --bless keep_alive::pings_a";
    let ledger = || [user.read("findings.toml"), user.read("findings.lock")];
    user.run(bless).ends(GREEN).says(" 0 skipped");
    let with = ledger();
    run_without_multilib(&user, bless).ends(GREEN).says("g++-multilib");
    assert_eq!(ledger(), with);
    assert!(!with[0].contains("wide-clock"), "{}", with[0]);
}

#[test]
#[ignore = "needs g++-multilib"]
fn a_ledger_that_lists_wide_clock_still_runs_the_cases() {
    let user = mixing_widths();
    user.write("findings.toml", "[subjects.mine]\nlibrary = \"lib\"\nlacks = [\"wide-clock\"]\n");
    user.run("--subject mine across_clock_rollover").ends(GREEN).says(" 0 skipped");
}

#[rstest]
#[ignore = "needs g++-multilib"]
fn a_true_fault_is_red_on_the_host(#[values(library, mixing_widths)] make: fn() -> User) {
    let user = make();
    add_a_deadline_that_wraps(&user);
    let run = user.run(ROLLOVER).ends(RED);
    assert!(run.cases("FAILED").contains("connack::times_out_across_clock_rollover"));
    assert!(run.cases("ok").contains("keep_alive::pings_across_clock_rollover"));
}

#[test]
#[ignore = "needs g++-multilib"]
fn a_scenario_that_wraps_the_clock_is_judged_so_too() {
    let user = mixing_widths();
    user.write("wrap.scenario", "clock-wraps-in 5s\nconnect \"a\"\nrun 20s\nexpect tx c0 00\n");
    user.run("--library lib --replay wrap.scenario").ends(GREEN);
    run_without_multilib(&user, "--library lib --replay wrap.scenario")
        .ends(COULD_NOT_RUN)
        .says("g++-multilib");
}

#[rstest]
#[ignore = "needs g++-multilib"]
fn on_a_board_mixed_widths_are_right(#[values("esp8266", "esp32")] board: &str) {
    mixing_widths().run(&format!("{ROLLOVER} --board {board}")).ends(GREEN).says(" 0 skipped");
}

#[test]
#[ignore = "needs g++-multilib"]
fn time_stamps_of_64_bits_fail_only_on_a_board() {
    let user = library();
    user.edit("lib/PubSubClient.h", "unsigned long pingedAt_", "uint64_t pingedAt_");
    user.run(ROLLOVER).ends(GREEN);
    let run = user.run(&format!("{ROLLOVER} --board esp32")).ends(RED);
    assert!(run.cases("FAILED").contains("keep_alive::pings_across_clock_rollover"));
}

#[test]
#[ignore = "needs g++-multilib"]
fn the_sdks_clock_of_64_bits_does_not_wrap() {
    let user = library();
    for file in fs::read_dir(user.path("lib")).unwrap().map(|file| file.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap().replace("unsigned long", "uint64_t");
        fs::write(file, text.replace("millis()", "uint64_t(esp_timer_get_time() / 1000)")).unwrap();
    }
    user.run(&format!("{ROLLOVER} --board esp32")).ends(GREEN).says(" 0 skipped");
}

//! An open finding that gets worse is red.

use crate::user::*;

const RUN: &str = "--library lib --finding F-11";

#[test]
fn when_a_point_that_passed_fails() {
    let (user, run) = (User::new(), "--library lib --finding F-05");
    user.copy_with_patches("lib", &["DEFECT_F05_RETRY_ONCE"]);
    user.run(&format!("{run} --bless")).ends(GREEN);
    user.copy_with_defects("lib", &["F-05"]);
    // With every case excused, only the lock can tell.
    user.write("findings.toml", "[subjects.pubsubclient.findings]\nF-05 = \"open\"");
    user.run(run).ends(RED).says("F-05 got worse: this point passed");
    user.run(&format!("{run} --bless")).ends(GREEN);
}

#[test]
fn when_a_point_ends_more_gravely() {
    let user = User::with_library();
    user.edit("lib/connection.cpp", SENDS_DISCONNECT, "/* silent */");
    user.run(&format!("{RUN} --bless")).ends(GREEN);
    user.edit("findings.toml", "\"open\"", "{ status = \"open\", fails = [\"crash\"] }");
    user.edit("lib/connection.cpp", "/* silent */", "__builtin_abort();");
    user.run(RUN).ends(RED).says("F-11 got worse: this point ended less gravely");
}

#[test]
fn a_changed_habit_is_red() {
    let (user, run) = (User::with_library(), "--library lib habits::");
    user.run(&format!("{run} --bless")).ends(GREEN);
    user.copy_with_patches("lib", &["DEFECT_NONE_EARLY_PING"]);
    user.run(run).ends(RED).says("pings-at-percent was");
}

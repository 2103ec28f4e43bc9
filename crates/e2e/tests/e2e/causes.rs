//! One cause is told once, and a library that has it can still be adopted.

use rstest::rstest;

use crate::user::*;

const CONNECTS: &str = "if (connected()) return true;";

#[rstest]
#[case::a_leak("static void* volatile kept; kept = malloc(8);", 0)]
#[case::a_crash_in_some_cases("if (user) abort();", 0)]
// This one also has F-43 and F-59, which ask for a keep-alive of 0 and for a long one.
#[case::a_wrong_byte("keepAliveSeconds_ = 7;", 2)]
fn one_fault_is_told_briefly_and_can_be_accepted(#[case] fault: &str, #[case] findings: usize) {
    let user = User::with_library();
    user.run("--library lib --bless").ends(GREEN);
    user.edit("lib/connection.cpp", CONNECTS, &format!("{fault}\n{CONNECTS}"));
    user.edit("lib/connection.cpp", "#include", "#include <stdlib.h>\n#include");
    let run = user.run("--library lib --quiet").ends(RED).says("--bless --accept REASON");
    assert!(run.text.lines().count() <= 150, "{}", run.text);

    user.run("--library lib --bless --accept 'as found'").ends(GREEN);
    user.run("--library lib").ends(GREEN).says("as found");
    assert_eq!(user.read("findings.toml").matches("\"open\"").count(), findings);
    user.copy_reference("lib");
    user.run("--library lib --quiet").ends(RED).says("Unexpected pass");
}

#[test]
fn an_accepted_fault_hides_no_other() {
    let user = User::with_library();
    user.plant_in_publish("retained = false;");
    user.run("--library lib publish:: --bless --accept 'no retain'").ends(GREEN);
    user.edit("lib/requests.cpp", "retained = false;", "retained = false; if (!length) abort();");
    user.run("--library lib publish::").ends(RED).says("ABRT");
}

#[rstest]
#[case::cannot_connect("connection.cpp", CONNECTS, "return false;")]
#[case::hangs_up_on_every_message("delivery.cpp", "if (qos == 3) return", "if (qos <= 3) return")]
fn a_client_that_fails_the_control_hardens_nothing(
    #[case] file: &str,
    #[case] from: &str,
    #[case] to: &str,
) {
    let user = User::with_library();
    user.edit(&format!("lib/{file}"), from, to);
    user.run("--library lib --bless --accept why --finding F-02 --finding F-06 --finding F-18");
    let ledger = user.read("findings.toml");
    assert!(!ledger.contains("\"hardened\""), "{ledger}");
}

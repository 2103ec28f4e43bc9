//! A library that misbehaves gets a verdict, and the other cases still run.

use rstest::rstest;

use crate::user::*;

#[rstest]
#[case::spins("for (volatile bool on = true; on;) {}", "CPU")]
#[case::polls_for_ever("while (!transport_->available()) {}", "no byte moving")]
#[case::writes_for_ever(
    "for (;;) transport_->write(0xc0), transport_->write(uint8_t(0));",
    "writes without end"
)]
#[case::exits("exit(0);", "exit")]
#[case::forks("fork();", "fork")]
#[case::throws("throw 1;", "exception")]
#[case::overflows_its_stack("publish(topic, payload, length, qos, retained);", "stack-overflow")]
#[case::floods_its_output("for (;;) puts(\"flood \\x1b[2J\");", "flood")]
#[case::allocates_without_end("for (;;) new char[4096];", "bad_alloc")]
#[case::leaks("if (!strdup(topic)) return false;", "a leak of 4 bytes")]
fn in_one_call(#[case] code: &str, #[case] words: &str) {
    let user = User::with_library();
    user.plant_in_publish(code);
    user.write("findings.toml", "");
    let run = user.run("--library lib topic_and_payload").ends(RED).says(words).never_says("\x1b");
    assert_eq!(Vec::from_iter(run.cases("FAILED")), ["publish::sends_topic_and_payload"]);
    assert_eq!(Vec::from_iter(run.cases("ok")), ["receive::delivers_topic_and_payload"]);
    assert!(run.text.len() < 100_000, "{} bytes were printed", run.text.len());
}

#[test]
fn in_a_static_constructor() {
    let user = User::with_library();
    user.write("lib/early.cpp", "#include <stdlib.h>\nstatic int early = (abort(), 0);\n");
    user.run("--library lib").ends(COULD_NOT_RUN).never_says("verdict");
}

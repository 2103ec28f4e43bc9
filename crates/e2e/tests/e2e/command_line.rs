//! Arguments, and runs that cannot happen.

use rstest::rstest;

use crate::user::*;

#[rstest]
#[case("--suite all", "possible values: baseline, hardening")]
#[case("--finding F-5", "the nearest is `F-05`")]
#[case("--statement 3.1.0-9", "unknown client statement")]
#[case("--subject refrence", "the nearest is `reference`")]
#[case("--subject pubsubclient", "needs a library")]
#[case("--library nowhere", "nowhere")]
#[case("--library .", "PubSubClient.h")]
#[case("--findings none.toml", "none.toml does not exist")]
#[case("no_such_case", "no case is selected")]
#[case("--suite baseline --finding F-05", "no case is selected")]
#[case("--bless --no-sanitize", "cannot be used with")]
#[case("--bench", "cases reported")]
#[case("--test-threads 0", "at least 1")]
fn a_run_that_cannot_happen_is_not_green(#[case] arguments: &str, #[case] words: &str) {
    User::new().run(arguments).ends(COULD_NOT_RUN).says(words).never_says("verdict: green");
}

#[rstest]
#[case("[subjects.sample.findings]\nF-99 = \"open\"", "findings.toml:2")]
#[case("[subjects.sample]\nlack = []", "the nearest is `lacks`")]
#[case("[subjects.sample.deviations]\n\"publish::sets_retian\" = \"x\"", "`publish::sets_retain`")]
fn a_bad_ledger_is_refused(#[case] ledger: &str, #[case] words: &str) {
    let user = User::new();
    user.write("findings.toml", ledger);
    user.run("").ends(COULD_NOT_RUN).says(words);
}

#[test]
fn a_compile_error_shows_the_compilers_words() {
    let user = User::with_library();
    user.plant_in_publish("undeclared_name();");
    user.run("--library lib").ends(COULD_NOT_RUN).says("requests.cpp:").says("undeclared_name");
}

#[test]
fn an_error_in_a_build_with_other_defines_is_red_and_shown() {
    let user = User::with_library();
    user.edit(
        "lib/outbound.cpp",
        "= MQTT_MAX_TRANSFER_SIZE;",
        "= MQTT_MAX_TRANSFER_SIZE + undeclared_name;",
    );
    user.write("findings.toml", "");
    user.run("--library lib transfer::chunks_a_publish").ends(RED).says("undeclared_name");
}

#[test]
fn a_missing_compiler_is_named() {
    Run::of(User::new().command("").env("CXX", "no-such-compiler"))
        .ends(COULD_NOT_RUN)
        .says("no-such-compiler");
}

#[rstest]
#[case("--finding f-11", "disconnect::sends_disconnect: test\n")]
#[case("--statement 1.5.3-3", "receive::keeps_a_byte_order_mark: test\n")]
#[case("--statement mqtt-1.5.3-3", "receive::keeps_a_byte_order_mark: test\n")]
#[case("--ignored", "")]
fn selects(#[case] arguments: &str, #[case] listed: &str) {
    assert_eq!(User::new().run(&format!("--list {arguments}")).ends(GREEN).text, listed);
}

#[test]
fn the_library_comes_from_the_environment_or_the_ledger() {
    let user = User::new();
    user.copy_reference("fork/src");
    user.plant_silent_switch("fork/src");
    user.write("fork/library.properties", "name=Mine\r\nversion=1.2\r\n");
    user.write("ci/ledger.toml", "[subjects.mine]\nlibrary = \"../fork\"\ndefines = [\"SILENT\"]");
    Run::of(user.command("--finding F-11").env("PUBSUBCLIENT_DIR", "fork/src"))
        .ends(GREEN)
        .says("Mine 1.2 in");
    user.run("--finding F-11 --findings ci/ledger.toml").ends(RED).says("Mine 1.2 in");
}

#[test]
fn help_and_version() {
    User::new().run("--help").ends(GREEN).says("What to test:").says("--exact").says("Exit status");
    User::new()
        .run("--version")
        .ends(GREEN)
        .says(concat!("pubsub-conform ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let user = User::new();
    user.run("--finding F-11").never_says("\x1b[");
    user.run("--finding F-11 --color always").says("\x1b[");
    Run::of(user.command("--finding F-11").envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]))
        .never_says("\x1b[");
}

#[rstest]
fn a_closed_pipe_ends_the_run_quietly(#[values("--list", "connect::")] arguments: &str) {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let user = User::new();
    Run::of(user.command(arguments).stdout(writer)).ends(COULD_NOT_RUN).never_says("panicked");
}

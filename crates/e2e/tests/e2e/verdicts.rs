//! Every row of the verdict table, and the flip.

use rstest::rstest;

use crate::user::*;

const CHECK_FAILS: &str = "--define DEFECT_F11 --finding F-11";
const OVERFLOWS: &str = "--define DEFECT_F02 --exact malformed::topic_past_the_buffer";
const HANGS: &str = "--define DEFECT_F38 --finding F-38";
const BASELINE_CASE: &str = "publish::sends_topic_and_payload";

fn on_reference(findings: &str, arguments: &str) -> Run {
    let user = User::new();
    user.write("findings.toml", format!("[subjects.reference.findings]\n{findings}\n"));
    user.run(arguments)
}

#[rstest]
#[case::hardened_passes(
    r#"F-11 = "hardened""#,
    "--finding F-11",
    GREEN,
    "1 ok, 0 expected failures"
)]
#[case::baseline_passes("", BASELINE_CASE, GREEN, "1 ok, 0 expected failures")]
#[case::listed_in_passes(
    r#"F-11 = { status = "open", passes = ["disconnect::sends_disconnect"] }"#,
    "--finding F-11",
    GREEN,
    "1 ok"
)]
#[case::hardened_fails(
    r#"F-11 = "hardened""#,
    CHECK_FAILS,
    RED,
    "findings.toml:2: to record that, run with --bless, or change the line to:\n    F-11 = \"open\""
)]
#[case::unlisted_fails("", CHECK_FAILS, RED, "F-11 is new to this ledger")]
#[case::in_passes_fails(
    r#"F-11 = { status = "open", passes = ["disconnect::sends_disconnect"] }"#,
    CHECK_FAILS,
    RED,
    "listed in `passes`"
)]
#[case::open_fails_its_check(r#"F-11 = "open""#, CHECK_FAILS, GREEN, "0 ok, 1 expected failures")]
#[case::listed_memory(
    r#"F-02 = { status = "open", fails = ["memory"] }"#,
    OVERFLOWS,
    GREEN,
    "1 expected failures"
)]
#[case::unlisted_memory(
    r#"F-02 = { status = "open", fails = ["crash", "hang"] }"#,
    OVERFLOWS,
    RED,
    "F-02 got worse"
)]
#[case::listed_hang(
    r#"F-38 = { status = "open", fails = ["hang"] }"#,
    HANGS,
    GREEN,
    "1 expected failures"
)]
#[case::unlisted_hang(r#"F-38 = "open""#, HANGS, RED, "F-38 got worse")]
#[case::open_passes(
    r#"F-11 = "open""#,
    "--finding F-11",
    RED,
    "findings.toml:2: to record that, run with --bless, or change the line to:\n    F-11 = \"hardened\""
)]
#[case::memory_finding_unsanitized(
    r#"F-02 = { status = "open", fails = ["memory"] }"#,
    "--finding F-02 --no-sanitize",
    COULD_NOT_RUN,
    "every selected case was skipped"
)]
#[case::memory_case_unsanitized(
    "",
    "--finding F-45 --no-sanitize",
    COULD_NOT_RUN,
    "ignored (needs the sanitizers)"
)]
fn on_the_reference(
    #[case] findings: &str,
    #[case] arguments: &str,
    #[case] status: i32,
    #[case] words: &str,
) {
    on_reference(findings, arguments).ends(status).says(words);
}

#[rstest]
#[case::listed(r#"{ status = "open", fails = ["crash"] }"#, GREEN, "1 expected failures")]
#[case::unlisted(r#"{ status = "open", fails = ["memory"] }"#, RED, "F-05 got worse")]
fn a_crash_is_expected_only_if_listed(
    #[case] entry: &str,
    #[case] status: i32,
    #[case] words: &str,
) {
    let user = User::with_library();
    user.edit(
        "lib/outbound.cpp",
        "bytes += taken;",
        "if (taken < offered) __builtin_abort();\nbytes += taken;",
    );
    user.write("findings.toml", format!("[subjects.mine.findings]\nF-05 = {entry}"));
    user.run("--library lib --exact write_faults::short_publish").ends(status).says(words);
}

#[test]
fn a_baseline_failure_is_red_unless_it_is_a_deviation() {
    let (user, run) = (User::with_library(), format!("--library lib --exact {BASELINE_CASE}"));
    user.plant_in_publish("retained = true;");
    user.write("findings.toml", "");
    user.run(&run).ends(RED).says("Every right client passes this baseline case");
    user.write(
        "findings.toml",
        format!("[subjects.mine.deviations]\n\"{BASELINE_CASE}\" = \"it retains all\""),
    );
    user.run(&run).ends(GREEN).says("it retains all");
    user.edit("lib/requests.cpp", "retained = true;", "");
    user.run(&run).ends(RED).says("Unexpected pass");
}

#[rstest]
#[case::failed_set_up(
    "connection.cpp",
    "if (connected()) return true;",
    "return false;",
    "before it reached what it tests"
)]
#[case::crash_in_set_up(
    "connection.cpp",
    "if (connected()) return true;",
    "abort();",
    "before it reached what it tests"
)]
#[case::harness_panic(
    "PubSubClient.h",
    "return capacity_;",
    "return 1;",
    "The suite itself failed"
)]
fn no_ledger_excuses(
    #[case] file: &str,
    #[case] from: &str,
    #[case] to: &str,
    #[case] words: &str,
) {
    let user = User::with_library();
    user.edit(&format!("lib/{file}"), from, to);
    user.write("findings.toml", "[subjects.mine.findings]\nF-01 = { status = \"open\", fails = [\"memory\", \"crash\", \"hang\"] }");
    user.run("--library lib --finding F-01").ends(RED).says(words).says("0 expected failures");
    user.run("--library lib --finding F-01 --bless").ends(RED).says(words);
}

#[rstest]
#[case::agreed(true, true, COULD_NOT_RUN, "ignored (the library lacks set-stream)")]
#[case::lost(true, false, RED, "lacks = [\"set-stream\"]")]
#[case::unused(false, true, RED, "remove \"set-stream\" from `lacks`")]
fn a_capability(
    #[case] missing: bool,
    #[case] listed: bool,
    #[case] status: i32,
    #[case] words: &str,
) {
    let user = User::with_library();
    if missing {
        let setter = "PubSubClient& setStream(Stream& sink);";
        user.edit("lib/PubSubClient.h", setter, &format!("private: {setter} public:"));
    }
    user.write(
        "findings.toml",
        format!("[subjects.mine]\nlacks = [{}]", if listed { "\"set-stream\"" } else { "" }),
    );
    user.run("--library lib stream_mode::gets_the_payload").ends(status).says(words);
}

#[test]
fn the_flip() {
    let user = User::new();
    user.copy_with_defects("lib", &["F-02"]);
    user.write(
        "findings.toml",
        "[subjects.mine.findings]\nF-02 = { status = \"open\", fails = [\"memory\"] }\n",
    );
    user.run("--library lib").ends(GREEN).says("open findings (1):\n  F-02");

    user.copy_reference("lib");
    let fixed = user.run("--library lib --quiet").ends(RED);
    let fixed = fixed.says("F-02 is fixed: all its cases now pass").says("findings.toml:2:");

    user.edit("findings.toml", "open", "hardened");
    let flipped = user.run("--library lib --quiet").ends(GREEN).says(" 0 expected failures");
    assert!(fixed.text.lines().count() <= flipped.text.lines().count() + 15, "{}", fixed.text);
}

#[test]
fn a_partial_fix_says_how_much_is_left() {
    let run = on_reference(r#"F-05 = "open""#, "--define DEFECT_F05_RETRY_ONCE --finding F-05");
    run.ends(RED).says("F-05 is partly fixed").says("still fail");
}

#[test]
fn a_failure_explains_itself_and_its_rerun_command_works() {
    let user = User::new();
    user.write("my ledger.toml", "");
    let run =
        user.run(&format!("--subject reference --findings 'my ledger.toml' {OVERFLOWS}")).ends(RED);
    let run = run
        .says("requirement: A topic length")
        .says("expected:")
        .says("actual:      AddressSanitizer: heap-buffer-overflow");
    let run = run
        .says("0ms  | tx 10 0e 00 04")
        .says("# CONNECT \"n1\"")
        .says("rx 30 06 01 00")
        .says("delivery.cpp:");
    let rerun = run.text.lines().find_map(|line| line.strip_prefix("rerun:")).unwrap();
    let again = Run::of(user.program("sh").args(["-c", rerun])).ends(RED);
    assert_eq!(again.cases("FAILED"), run.cases("FAILED"));
}

#[test]
fn expected_failures_and_passes_are_shown_on_request() {
    let user = User::new();
    user.run("--finding F-11")
        .ends(GREEN)
        .says("the bundled reference client")
        .never_says("expected:");
    user.run("--finding F-11 --nocapture")
        .ends(GREEN)
        .says("expected:    sends e0 00 (DISCONNECT)");
    user.run(&format!("{BASELINE_CASE} --show-output"))
        .ends(GREEN)
        .says("# PUBLISH \"a/b\" \"hello\"");
}

//! `--board esp8266` and `--board esp32`.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rstest::rstest;

use super::rollover::run_without_multilib;
use crate::user::*;

fn planted(code: &str) -> User {
    let user = User::with_library();
    user.write("findings.toml", "");
    user.plant_in_publish(code);
    user
}

#[test]
fn a_missing_toolchain_is_named() {
    let run = run_without_multilib(&User::new(), "--subject reference --board esp32");
    run.ends(COULD_NOT_RUN).says("g++-multilib").never_says("verdict:");
}

#[test]
fn rumqttc_runs_on_no_board() {
    User::new().run("--subject rumqttc --board esp32").ends(COULD_NOT_RUN).says("only on the host");
}

#[rstest]
#[ignore = "needs g++-multilib"]
fn the_reference_client_passes_all_but_the_sweeps_of_ids(
    #[values("esp8266", "esp32")] board: &str,
) {
    let run = User::new().run(&format!("--subject reference --board {board}"));
    let run = run.ends(GREEN).says(" 0 expected failures").says("left to the host");
    let only_for_esp32 = |topic| board != "esp32" && ["flush", "watchdog"].contains(&topic);
    let skipped = run.cases("ignored");
    let mut topics = skipped.iter().filter_map(|case| case.split("::").next());
    assert!(topics.all(|topic| topic == "ids" || only_for_esp32(topic)), "{}", run.text);
}

#[rstest]
#[case::esp8266("esp8266", "ESP8266", "ESP32", 201703)]
#[case::esp32("esp32", "ESP32", "ESP8266", 202002)]
#[ignore = "needs g++-multilib"]
fn every_variant_is_built_as_the_core_does(
    #[case] board: &str,
    #[case] own: &str,
    #[case] other: &str,
    #[case] dialect: u32,
) {
    let user = planted(&format!(
        "static_assert(sizeof(long) == 4 && sizeof(size_t) == 4 && char(-1) > 0 && __cplusplus == {dialect});\n\
         #if !defined({own}) || !defined(ARDUINO_ARCH_{own}) || defined({other}) || defined(__linux__)\n#error\n#endif"
    ));
    for cases in ["transfer::", "callback::"] {
        user.run(&format!("--library lib --board {board} {cases}")).ends(GREEN).says(" 0 skipped");
    }
}

#[test]
#[ignore = "needs g++-multilib"]
fn a_size_check_that_wraps_near_4_gib_fails_only_on_a_board() {
    let user = planted("");
    let check = "!hasRoom(length) || !hasRoom(length + (qos ? 2 : 0))";
    user.edit(
        "lib/requests.cpp",
        check,
        "staged_ + size_t(uint32_t(length)) + (qos ? 2 : 0) > capacity_",
    );
    let case = "--library lib --exact publish::refuses_a_length_that_wraps";
    user.run(case).ends(GREEN);
    user.run(&format!("{case} --board esp8266")).ends(RED).says("AddressSanitizer");
}

#[test]
#[ignore = "needs g++-multilib"]
fn a_cached_build_gets_the_helper_of_this_release() {
    let user = User::new();
    let run = || {
        let mut command =
            user.command("--subject reference --board esp32 --exact publish::sets_retain");
        Run::of(command.env("PUBSUB_CONFORM_CACHE", user.path("own-cache"))).ends(GREEN);
    };
    run();
    let builds =
        std::fs::read_dir(user.path("own-cache/pubsub-builds")).unwrap().map(Result::unwrap);
    let mut libraries =
        builds.filter(|it| it.file_name().to_string_lossy().starts_with("library-"));
    let helper = libraries.next().unwrap().path().join("pubsub-helper");
    std::fs::remove_file(&helper).unwrap();
    std::fs::write(&helper, "that of an older release").unwrap();
    run();
}

#[test]
#[ignore = "needs g++-multilib"]
fn flash_is_ordinary_memory_only_on_the_esp32() {
    let flash = "--subject reference --define DEFECT_F31 --finding F-31";
    User::new().run(&format!("{flash} --board esp32")).ends(GREEN);
    User::new().run(&format!("{flash} --board esp8266")).ends(RED);
}

#[rstest]
#[case::spins("for (volatile bool on = true; on;) {}", "CPU")]
#[case::polls_for_ever("while (!transport_->available()) {}", "no byte moving")]
#[case::writes_for_ever(
    "for (;;) transport_->write(0xc0), transport_->write(uint8_t(0));",
    "writes without end"
)]
#[case::exits("exit(3);", "exited with status 3")]
#[case::is_killed("raise(SIGTERM);", "killed by SIGTERM")]
#[case::forks("fork();", "fork")]
#[case::throws("throw 1;", "the library threw an exception")]
#[case::overflows_its_stack("publish(topic, payload, length, qos, retained);", "stack-overflow")]
#[case::overflows_an_argument("if (payload[length]) return false;", "requests.cpp:")]
#[case::overflows_a_long(
    "volatile long most = 0x7fffffff; most = most + 1;",
    "signed integer overflow"
)]
#[case::floods_its_output("for (;;) puts(\"flood\");", "flood")]
#[case::allocates_without_end("for (;;) new char[4096];", "bad_alloc")]
#[case::maps_without_end(
    "for (;;) mmap(0, 1 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), millis();",
    "512 MiB"
)]
#[case::leaks("if (!strdup(topic)) return false;", "a leak of 4 bytes")]
#[ignore = "needs g++-multilib"]
fn a_hostile_library_gets_the_hosts_verdicts(#[case] code: &str, #[case] words: &str) {
    let user = planted(code);
    user.edit(
        "lib/requests.cpp",
        "#include <stdio.h>",
        "#include <signal.h>\n#include <stdio.h>\n#include <sys/mman.h>",
    );
    let run = user.run("--library lib --board esp8266 topic_and_payload").ends(RED);
    let run = run.says(words).never_says("pubsub-helper");
    assert_eq!(Vec::from_iter(run.cases("FAILED")), ["publish::sends_topic_and_payload"]);
    assert_eq!(Vec::from_iter(run.cases("ok")), ["receive::delivers_topic_and_payload"]);
}

#[rstest]
#[ignore = "needs g++-multilib"]
fn the_timeline_has_what_came_just_before_the_end(
    #[values("abort();", "for (volatile bool on = true; on;) {}")] end: &str,
) {
    let user = planted(&format!("transport_->write(0xc0), transport_->write(uint8_t(0)); {end}"));
    user.run("--library lib --board esp8266 --exact publish::sets_retain")
        .ends(RED)
        .says("PINGREQ");
}

#[test]
#[ignore = "needs g++-multilib"]
fn a_static_constructor_that_crashes_leaves_no_verdict() {
    let user = planted("");
    user.write("lib/early.cpp", "static int* volatile none;\nint early = *none;\n");
    user.run("--library lib --board esp8266")
        .ends(COULD_NOT_RUN)
        .says("early.cpp")
        .never_says("verdict");
}

#[rstest]
#[case::at_the_end("")]
#[case::when_killed("for (;;) pause();")]
#[ignore = "needs g++-multilib"]
fn no_helper_outlives_the_run(#[case] stall: &str) {
    let note =
        "FILE* f = fopen(\"pids\", \"w\"); fprintf(f, \"%d %d.\", getpid(), getppid()); fclose(f);";
    let user = planted(&format!("{note} {stall}"));
    let mut command = user.command("--library lib --board esp8266 --exact publish::sets_retain");
    let mut runner = command.process_group(0).stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| fs::read_to_string(user.path("pids")).is_ok_and(|it| it.ends_with('.'))));
    if !stall.is_empty() {
        runner.kill().unwrap();
    }
    assert_eq!(runner.wait().unwrap().success(), stall.is_empty());
    for pid in user.read("pids").trim_end_matches('.').split(' ') {
        assert!(eventually(|| !is_running(pid)), "{pid} outlives the runner");
    }
}

#[test]
#[ignore = "needs g++-multilib and clang"]
fn clang_builds_for_a_board_too() {
    let user = planted("if (payload[length]) return false;");
    let mut command = user.command("--library lib --board esp32 topic_and_payload");
    let run = Run::of(command.env("CXX", "clang++")).ends(RED).says("heap-buffer-overflow");
    assert_eq!(Vec::from_iter(run.cases("ok")), ["receive::delivers_topic_and_payload"]);
}

#[test]
#[ignore = "needs g++-multilib"]
fn the_other_commands_take_a_board() {
    let user = planted("if (sizeof(long) == 4) return false;");
    user.copy_reference("old");
    user.write("publish.scenario", "connect \"a\"\npublish \"t\" \"p\"\nexpect returns true\n");
    for command in [
        "--replay publish.scenario",
        "--diff old --exact publish::sets_retain",
        "--no-sanitize --exact publish::sets_retain",
    ] {
        user.run(&format!("--library lib {command}")).ends(GREEN);
        user.run(&format!("--library lib {command} --board esp8266")).ends(RED);
    }
    let explore = "--subject reference --board esp32 --explore 3";
    user.run(explore).ends(GREEN);
    user.run(&format!("{explore} --define DEFECT_F02")).ends(RED);
}

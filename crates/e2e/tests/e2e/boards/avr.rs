//! `--board avr`.

use rstest::rstest;

use crate::user::*;

const ONE_PUBLISH: &str = "--library lib --board avr --exact publish::sets_retain";

fn planted(code: &str) -> User {
    let user = User::with_library();
    user.write("findings.toml", "");
    user.plant_in_publish(code);
    user
}

fn figure(report: &serde_json::Value, name: &str) -> u64 {
    entry(&report["footprint"]["figures"], "name", name)["value"].as_u64().unwrap()
}

#[test]
fn a_missing_toolchain_is_named() {
    let user = User::new();
    let run = Run::of(
        user.command("--subject reference --board avr").env("PUBSUB_CONFORM_AVR_CORE", "/no/core"),
    );
    run.ends(COULD_NOT_RUN).says("gcc-avr, avr-libc, arduino-core-avr and libsimavr-dev");
}

#[test]
#[ignore = "needs the AVR toolchain"]
fn the_reference_client_passes_all_that_fits() {
    let user = User::new();
    user.run("--subject reference --board avr --bless --report out")
        .ends(GREEN)
        .says(" 0 expected failures");
    let report = user.report();
    for (case, reason) in [
        ("arguments::packet_over_the_protocol_limit", "does not fit in this board's size_t"),
        ("buffer::publish_far_over_the_edge", "more memory than this board can address"),
        ("flash::sends_text_from_ram", "publish_P cannot read RAM"),
    ] {
        let given = &entry(&report["cases"], "name", case)["reason"];
        assert!(given.as_str().is_some_and(|it| it.contains(reason)), "{case}: {given}");
    }
    // The longest packets that the cases keep in memory do fit.
    let long = entry(&report["cases"], "name", "publish::steps_the_remaining_length");
    assert_eq!(long["exercised_points"], long["points"]);
}

#[rstest]
#[case("INBOUND_LENGTH", "--finding F-54", "F-54")]
#[case("OUTBOUND_LENGTH", "--finding F-04", "F-04")]
#[case("UNSET_CALLBACK", "--finding F-46", "a wild jump")]
#[case("TIMEOUT", "timers::long_timeout", "F-59")]
#[case("KEEP_ALIVE", "timers::long_keep_alive", "F-59")]
#[case("SHIFT", "--exact publish::sets_retain", "shift out of bounds")]
#[ignore = "needs the AVR toolchain"]
fn a_defect_of_16_bits_shows_only_on_avr(
    #[case] defect: &str,
    #[case] cases: &str,
    #[case] words: &str,
) {
    let user = User::new();
    user.copy_with_patches("lib", &[format!("DEFECT_AVR_{defect}")]);
    user.write("findings.toml", "");
    user.run(&format!("--library lib {cases}")).ends(GREEN);
    user.run(&format!("--library lib {cases} --board avr")).ends(RED).says(words);
}

#[rstest]
#[case::null("if (*(char* volatile)0) return false;", "memory", "a NULL pointer, READ")]
#[case::near_null("char* volatile p = 0; p[length + 200] = 1;", "crash", "a NULL pointer, WRITE")]
#[case::wild("char* volatile p = (char*)0xa5a5; *p = 1;", "crash", "a wild pointer")]
#[case::past_an_argument(
    "if (payload[length]) return false;",
    "memory",
    "heap-buffer-overflow, READ"
)]
#[case::before_a_block("inbox_[-1] = 0;", "memory", "heap-buffer-overflow, WRITE")]
#[case::in_the_transport(
    "transport_->write(payload, length + 1);",
    "memory",
    "heap-buffer-overflow"
)]
#[case::freed("free(outbox_);", "memory", "heap-use-after-free")]
#[case::freed_twice("free(inbox_); free(inbox_);", "memory", "double-free")]
#[case::moved(
    "if (realloc(outbox_, 300) == outbox_) return false;",
    "memory",
    "heap-use-after-free"
)]
#[case::local(
    "char copy[4]; char* volatile p = copy; memset(p, 1, length + 40);",
    "memory",
    "stack-buffer-overflow"
)]
#[case::ram_as_flash(
    "if (pgm_read_byte(topic)) return false;",
    "memory",
    "RAM used as one in flash"
)]
#[case::int_overflow("volatile int most = 32767; most = most + 1;", "memory", "add overflow")]
#[case::recursion(
    "if (publish(topic, payload, length, qos, retained)) yield();",
    "crash",
    "stack-overflow"
)]
#[case::null_function("void (*volatile f)() = 0; f();", "crash", "a wild jump")]
#[case::aborts("abort();", "crash", "abort()")]
#[case::spins("for (volatile bool on = true; on;) {}", "hang", "an endless loop")]
#[ignore = "needs the AVR toolchain"]
fn a_fault_has_its_kind_and_its_place(#[case] code: &str, #[case] kind: &str, #[case] words: &str) {
    let user = planted(code);
    user.run(&format!("{ONE_PUBLISH} --report out"))
        .ends(RED)
        .says(words)
        .says("PubSubClient::publish(")
        .says("requests.cpp:");
    assert_eq!(user.report()["cases"][0]["failure"]["kind"], kind);
}

#[rstest]
#[case::leaks("static char* volatile kept; kept = strdup(topic);", "a leak of 4 bytes")]
#[case::polls_for_ever("while (!transport_->available()) {}", "no byte moving")]
#[case::prints("Serial.println(F(\"a last word\")); abort();", "a last word")]
#[ignore = "needs the AVR toolchain"]
fn the_host_sees_what_the_library_does(#[case] code: &str, #[case] words: &str) {
    planted(code).run(ONE_PUBLISH).ends(RED).says(words);
}

#[rstest]
#[case::the_ide(
    "static_assert(sizeof(int) == 2 && __cplusplus == 201103 && ARDUINO_AVR_UNO && F_CPU, \"\");"
)]
#[case::pins("pinMode(13, OUTPUT); digitalWrite(13, HIGH); Serial.begin(9600); Serial.flush();")]
#[ignore = "needs the AVR toolchain"]
fn what_is_sound_on_an_uno_passes(#[case] code: &str) {
    planted(code).run(ONE_PUBLISH).ends(GREEN);
}

#[test]
#[ignore = "needs the AVR toolchain"]
fn each_point_finds_the_chip_as_it_booted() {
    let user = planted("static uint8_t calls; if (calls++) return false;");
    let case = "--library lib --exact publish::sends_text";
    user.run(&format!("{case} --board avr")).ends(GREEN);
    user.run(case).ends(RED);
}

#[test]
#[ignore = "needs the AVR toolchain"]
fn a_failed_new_gives_null() {
    let user =
        planted("char* volatile block = new char[8]; if (!block) return false; delete[] block;");
    let scenario = "connect \"a\"\nfail-allocation 1\npublish \"t\" \"p\"\nexpect returns false\n";
    user.write("new.scenario", scenario);
    user.run("--library lib --board avr --replay new.scenario").ends(GREEN);
}

#[test]
#[ignore = "needs the AVR toolchain"]
fn a_static_constructor_that_crashes_leaves_no_verdict() {
    let user = planted("");
    user.write("lib/early.cpp", "#include <stdlib.h>\nstatic int early = (abort(), 0);\n");
    user.run(ONE_PUBLISH).ends(COULD_NOT_RUN).says("abort()").never_says("verdict");
}

#[test]
#[ignore = "needs the AVR toolchain"]
fn the_footprint_moves_by_what_an_edit_costs() {
    let user = planted("");
    user.run(&format!("{ONE_PUBLISH} --report out")).ends(GREEN).says("deepest stack");
    assert!(user.read("out/report.html").contains("deepest stack"));
    let before = user.report();
    // Two buffers, a spare byte, and the allocator's two bytes for each.
    assert!(figure(&before, "peak heap") >= 2 * 256 + 1 + 4);

    user.copy_reference("old");
    user.plant_in_publish(
        "static volatile char kept[100]; kept[0] = 1; __builtin_avr_delay_cycles(50000);\n\
         volatile char local[300]; local[0] = 1; void* volatile block = malloc(1000); free(block);",
    );
    user.run(&format!("{ONE_PUBLISH} --report out")).ends(GREEN);
    let after = user.report();
    let moved = |name| figure(&after, name) as i64 - figure(&before, name) as i64;
    assert_eq!(moved("static RAM"), 100);
    for (name, least, most) in [
        ("flash", 20, 400),
        ("peak heap", 980, 1002),
        ("deepest stack", 250, 320),
        ("publish", 50_000, 51_000),
        ("connect", -100, 100),
    ] {
        assert!((least..=most).contains(&moved(name)), "{name} moved by {}", moved(name));
    }
    let diff = "--library old --diff lib --board avr --exact publish::sets_retain";
    user.run(diff).ends(GREEN).says("==== Footprint ====").says("(+100)");
}

#[test]
#[ignore = "needs the AVR toolchain"]
fn a_footprint_that_cannot_be_measured_says_why() {
    let user = planted("return false;");
    let run = user
        .run("--library lib --board avr --report out --exact receive::delivers_topic_and_payload");
    run.ends(GREEN).says("footprint: not measured: a plain sketch does not publish");
}

#[test]
fn the_host_has_no_footprint() {
    let user = User::new();
    user.run("--subject reference --report out --exact publish::sets_retain")
        .never_says("footprint");
    assert!(user.report().get("footprint").is_none());
}

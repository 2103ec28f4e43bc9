//! Copies as they are met in the wild either build, or are told briefly what would help.

use client_api::*;
use rstest::rstest;

use crate::support::{HEADER, Recorder, folder, load, recipe, toolchain};

const NEEDS_A_BOARD: &str = "#include <sdk_of_a_board.h>\n";

/// What `state()` gives, or why there is no build. A folder `sdk` is on the include path.
fn state(files: &[(&str, &str)], defines: &[&str]) -> Result<i64, String> {
    let folder = folder(files);
    let mut recipe = recipe(folder.path(), defines);
    recipe.includes.extend(Some(folder.path().join("sdk")).filter(|sdk| sdk.exists()));
    let built = toolchain().build(&recipe).map_err(|error| format!("{error:#}"))?;
    Ok(Recorder::with_client(load(&built.path)).1.call(&Call::from(Extension::State)).unwrap())
}

fn source(before: &str, body: &str) -> String {
    format!("#include \"PubSubClient.h\"\n{before}\nint PubSubClient::state() {{ {body} }}")
}

/// The same, for a flat library with this source and these further files.
fn state_of(source: &str, others: &[(&str, &str)]) -> Result<i64, String> {
    state(&[&[("PubSubClient.h", HEADER), ("client.cpp", source)], others].concat(), &[])
}

#[rstest]
#[case::namespace("namespace a { namespace b::c {", "PubSubClient", "} }")]
#[case::namespace_that_is_off("#if 0\nnamespace a {\n#endif", "PubSubClient", "#if 0\n}\n#endif")]
#[case::renamed("struct Other { int a = '{'; };\n#define API\n", "Mqtt", "")]
#[case::template("template <int size = 1>", "PubSubClient", "")]
#[case::alias("template <int size>", "Sized", "using PubSubClient = Sized<1>;")]
fn finds_the_class(#[case] before: &str, #[case] name: &str, #[case] after: &str) {
    let (include, class) = HEADER.split_once('\n').unwrap();
    let class = class.replace("PubSubClient", name).replace("state();", "state() { return 7; }");
    let header = format!("{include}\n{before}\n{class}\n{after}\n");
    assert_eq!(state(&[("src/PubSubClient.h", &header)], &[]), Ok(7));
}

#[rstest]
#[case("inc/PubSubClient.h", "src/a.cpp")]
#[case("PubSubClient.h", "src/a.cpp")]
#[case("include/mqtt/PubSubClient.h", "source/a.cpp")]
fn finds_sources_that_are_apart_from_the_header(#[case] header: &str, #[case] file: &str) {
    assert_eq!(state(&[(header, HEADER), (file, &source("", "return 7;"))], &[]), Ok(7));
}

#[test]
fn takes_only_the_sources_that_the_client_needs() {
    let others = [
        ("board.cpp", NEEDS_A_BOARD),
        ("app.cpp", "int helper(), absent(); int run() { return helper() + absent(); }"),
        ("help.cpp", "extern \"C\" int deeper(); int helper() { return deeper() + 1; }"),
        ("sdk/deep.c", "int deeper(void) { return 6; }"),
    ];
    assert_eq!(state_of(&source("int helper();", "return helper();"), &others), Ok(7));
}

#[test]
fn takes_every_source_if_they_all_build() {
    let others = [("setup.cpp", "extern int value; static int done = value = 7;")];
    assert_eq!(state_of(&source("int value;", "return value;"), &others), Ok(7));
}

#[rstest]
#[case(&[], 1111)]
#[case(&["A=2"], 1112)]
fn follows_the_manifests_flags(#[case] defines: &[&str], #[case] expected: i64) {
    let manifest = r#"{"build": {"flags": [
        "-DA -D B=10 -DGONE -UGONE -mlongcalls", "-I extra -include first.h", "!echo -DGONE"]}}"#;
    let source = source("#include <c.h>\n#ifdef GONE\n#error\n#endif", "return A + B + C + D;");
    let files = [
        ("library.json", manifest),
        ("src/PubSubClient.h", HEADER),
        ("src/a.cpp", &source),
        ("extra/c.h", "#define C 100"),
        ("first.h", "#define D 1000"),
    ];
    assert_eq!(state(&files, defines), Ok(expected));
}

#[test]
fn the_shim_has_what_forks_reach_for() {
    let before = r#"#include "arduino.h"
        #include <ESP8266WiFi.h>
        #include <WiFiClientSecure.h>
        #include <avr/wdt.h>
        #include <esp_task_wdt.h>
        #include <umm_malloc/umm_heap_select.h>
        #define CHECK(...) if (!(__VA_ARGS__)) return __LINE__;
        struct Lines : Stream {
            const char* next = "ab\ncd\n";
            size_t write(uint8_t) override { return 0; }
            int available() override { return 1; }
            int read() override { return *next++; }
            int peek() override { return *next; }
        };"#;
    let body = r#"char text[8];
        register typeof(1) linux = ARDUINO;
        HeapSelectIram heap;
        wdt_reset();
        log_d("%d", linux);
        CHECK(linux >= 100 && WiFi.status() == WL_CONNECTED && WiFiClientSecure().write(0) == 0)
        CHECK(!strcmp(dtostrf(1.25, 6, 2, text), "  1.25"))
        CHECK(strlcpy(text, "123456789", 4) == 9 && strlcat(text, "45", 5) == 5 && !strcmp(text, "1234"))
        CHECK(map(5, 0, 10, 100, 200) == 150 && pow(2, 3) == 8 && std::clamp(9, 1, 3) == 3)
        Lines lines;
        CHECK(lines.readBytesUntil('\n', text, 8) == 2 && lines.readStringUntil('\n') == "cd")
        void* block = ps_malloc(1);
        CHECK(block && psramInit() && ESP.getFreeHeap() > 0)
        heap_caps_free(heap_caps_realloc(block, 2, MALLOC_CAP_SPIRAM));
        SemaphoreHandle_t mutex = xSemaphoreCreateMutex();
        CHECK(xSemaphoreTake(mutex, portMAX_DELAY) && !xSemaphoreTake(mutex, 1) && xSemaphoreGive(mutex))
        vSemaphoreDelete(mutex);
        return 0;"#;
    assert_eq!(state_of(&source(before, body), &[]), Ok(0));
}

#[rstest]
#[case::own_names("int ESP = 3, map = 4;", "return ESP + map;")]
#[case::own_stand_in("#include <WiFiClient.h>", "return OWN;")]
#[case::branch_for_hosts("#ifdef ARDUINO\n#include <sdk_of_a_board.h>\n#endif", "return 7;")]
fn the_shim_takes_nothing_from_a_library(#[case] before: &str, #[case] body: &str) {
    assert_eq!(state_of(&source(before, body), &[("sdk/WiFiClient.h", "#define OWN 7")]), Ok(7));
}

#[rstest]
#[case::header_nearby("#include <x/far.h>", "/deep/er' would find x/far.h")]
#[case::header_absent(NEEDS_A_BOARD, "of a stand-in for it, with --include DIR")]
#[case::setting("int size = BUFFER;", "add --define BUFFER=VALUE")]
#[case::function("int size = board_call();", "CXXFLAGS='-include FILE'")]
#[case::branch(
    "#if defined(MY_BOARD)\n#else\n#error no board\n#endif",
    "`#if defined(MY_BOARD)`, which --define"
)]
#[case::undefined(
    "int absent(); int size = absent();",
    "`absent()` is used, but no source defines it"
)]
#[case::needed_source("int helper(); int size = helper();", "helper.cpp")]
#[case::inner_copy("not C++", "/vendor'")]
fn a_failed_build_says_what_would_help(#[case] before: &str, #[case] words: &str) {
    let helper = format!("{NEEDS_A_BOARD} int helper() {{ return 1; }}");
    let others = [("deep/er/x/far.h", ""), ("helper.cpp", &helper), ("vendor/PubSubClient.h", "")];
    let error = state_of(&source(before, "return 0;"), &others).unwrap_err();
    assert!(error.contains(words) && error.lines().count() <= 10, "{error}");
}

#[rstest]
#[case::broken(
    "#include \"PubSubClient.h\"\nint PubSubClient::extra() { return 0; }",
    "cannot compile"
)]
#[case::twice(&source("", "return 1;"), "cannot link the library")]
fn no_source_of_the_client_itself_is_left_out(#[case] second: &str, #[case] words: &str) {
    let error = state_of(&source("", "return 0;"), &[("second.cpp", second)]).unwrap_err();
    assert!(error.starts_with(words), "{error}");
}

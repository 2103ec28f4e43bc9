//! The reference client, kept as copies in the wild are kept, is found or refused in one message.

use std::fs;

use rstest::rstest;

use crate::user::*;

const ONE_CASE: &str = "--library project --no-sanitize --exact connect::sends_connect_first";

fn runs(user: &User) {
    let run = user.run(ONE_CASE).ends(GREEN);
    assert_eq!(run.cases("ok").len(), 1, "{}", run.text);
}

/// A project that is the library, with `before` at the top of its header.
fn with_header(before: &str) -> User {
    let user = User::new();
    user.copy_reference("project");
    user.edit("project/PubSubClient.h", "#pragma once", &format!("#pragma once\n{before}"));
    user
}

#[rstest]
#[case::one_folder_down("PubSubClient/src")]
#[case::platformio_lib("lib/mqtt")]
#[case::platformio_dependency(".pio/libdeps/uno/PubSubClient/src")]
#[case::sketchbook("libraries/PubSubClient/src")]
fn a_copy_below_the_named_folder_is_found(#[case] folder: &str) {
    let user = User::new();
    user.copy_reference(&format!("project/{folder}"));
    user.write("project/src/main.cpp", "#include <sdk_of_a_board.h>");
    user.run("--library project --list").ends(GREEN).says("connect::sends_connect_first");
}

#[test]
fn a_renamed_copy_among_a_projects_sources_runs() {
    let user = User::new();
    user.copy_reference("project/src");
    for file in fs::read_dir(user.path("project/src")).unwrap().map(|file| file.unwrap().path()) {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace("PubSubClient", "Mqtt"))
            .unwrap();
    }
    fs::rename(user.path("project/src/PubSubClient.h"), user.path("project/src/Mqtt.h")).unwrap();
    user.write("project/src/main.cpp", "#include <sdk_of_a_board.h>");
    runs(&user);
}

#[test]
fn a_transport_may_be_taken_for_a_wifi_client() {
    let user = with_header("#include <WiFiClient.h>");
    let cast = "static_cast<WiFiClient*>(transport_)->connect(host_, port_, 1000)";
    user.edit("project/connection.cpp", "transport_->connect(host_, port_)", cast);
    user.run("--library project --exact connect::sends_connect_first").ends(GREEN);
}

#[test]
fn several_copies_are_listed() {
    let user = User::new();
    user.copy_reference("project/lib/a");
    user.copy_reference("project/.pio/libdeps/uno/b/src");
    let run = user.run(ONE_CASE).ends(COULD_NOT_RUN);
    run.says("--library project/lib/a\n").says("--library project/.pio/libdeps/uno/b\n");
}

#[test]
fn the_manifests_flags_reach_the_compiler() {
    let user = with_header("#ifndef FROM_MANIFEST\n#error no board\n#endif");
    user.run(ONE_CASE).ends(COULD_NOT_RUN).says("no board").says("--define");
    user.write("project/library.json", r#"{"build": {"flags": "-DFROM_MANIFEST"}}"#);
    runs(&user);
}

#[rstest]
#[case::another_api("#define setServer set_server", "it has no setServer(host, port)")]
#[case::by_default(
    "#ifndef MQTT_VERSION\n#define MQTT_VERSION 3\n#endif",
    "Add --define MQTT_VERSION=4"
)]
#[case::for_good("#define OLD 3\n#define MQTT_VERSION OLD", "No --define changes that")]
#[case::before_2_0("#define MQTTPROTOCOLVERSION 3", "is built for MQTT 3.1,")]
fn what_cannot_be_tested_gets_one_message(#[case] before: &str, #[case] words: &str) {
    let user = User::new();
    let header = "class PubSubClient { public: void setServer(const char*, int); void connect(const char*); void loop(); };";
    user.write("project/PubSubClient.h", format!("{before}\n{header}\n#undef setServer\n"));
    let run = user.run("--library project --no-sanitize").ends(COULD_NOT_RUN).says(words);
    assert!(run.text.lines().count() < 10, "{}", run.text);
}

#[test]
fn a_copy_that_sends_the_connect_of_mqtt_3_1_gets_one_message() {
    let user = User::with_library();
    user.edit("lib/connection.cpp", "\"MQTT\"", "\"MQIsdp\"");
    let run = user.run("--library lib --no-sanitize").ends(COULD_NOT_RUN).says("speaks MQTT 3.1");
    assert!(run.text.lines().count() < 12, "{}", run.text);
}

#[test]
fn a_copy_that_takes_no_callback_of_the_usual_kind_gets_one_message() {
    let user = User::new();
    let header =
        "struct PubSubClient { void setServer(const char*, int) {} void setClient(Client&) {}
        bool connect(const char*) { return false; } bool loop() { return false; } };";
    user.write("lib/PubSubClient.h", format!("#include <Client.h>\n{header}"));
    user.run("--library lib --no-sanitize")
        .ends(COULD_NOT_RUN)
        .says("another API")
        .never_says("test result");
}

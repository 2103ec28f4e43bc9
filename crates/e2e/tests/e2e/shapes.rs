//! Each known shape of the API, as a facade over the reference client, passes all that it can run.

use std::fs;

use rstest::rstest;

use crate::user::*;

/// A PlatformIO library whose header is the fixture, with the reference client renamed behind it.
fn shaped(shape: &str) -> User {
    let user = User::new();
    user.copy_reference("lib/src/core");
    for file in fs::read_dir(user.path("lib/src/core")).unwrap().map(|file| file.unwrap().path()) {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace("PubSubClient", "Core"))
            .unwrap();
    }
    fs::rename(user.path("lib/src/core/PubSubClient.h"), user.path("lib/src/core/Core.h")).unwrap();
    user.edit("lib/src/core/Core.h", " private:", " protected:");
    let fixture = workspace().join(format!("crates/e2e/fixtures/shapes/{shape}.h"));
    user.write("lib/src/PubSubClient.h", fs::read(fixture).unwrap());
    user
}

#[rstest]
#[case::fixed_sizes(
    "fixed_sizes",
    "",
    r#"lacks = ["set-buffer-size", "set-keep-alive", "set-socket-timeout"]"#
)]
#[case::oldest("oldest", "", r#"lacks = ["keep-session", "streaming", "publish-p", "set-stream", "publish-qos1", "publish-qos2"]"#)]
#[case::two_buffers("two_buffers", "", "")]
#[case::quiet_disconnect("quiet_disconnect", "F-11", "")]
fn builds_and_passes(#[case] shape: &str, #[case] open: &str, #[case] lacks: &str) {
    let user = shaped(shape);
    user.run("--library lib --bless").ends(GREEN);
    let ledger = user.read("findings.toml");
    let starts = ledger
        .lines()
        .filter(|line| line.contains("\"open\""))
        .filter_map(|line| line.split(' ').next());
    assert_eq!(starts.collect::<String>(), open, "{ledger}");
    assert_eq!(ledger.lines().find(|line| line.starts_with("lacks")).unwrap_or(""), lacks);
}

#[rstest]
#[case("publish \"a\" \"b\" qos=1", "2:1: the subject offers this call only without `qos`")]
#[case("begin-publish \"a\" 1 qos=1", "2:1: the subject does not offer this call")]
fn a_scenario_is_told_what_the_library_lacks(#[case] step: &str, #[case] complaint: &str) {
    let user = shaped("oldest");
    user.write("a.scenario", format!("connect \"n1\"\n{step}"));
    user.run("--library lib --replay a.scenario").ends(COULD_NOT_RUN).says(complaint);
}

#[rstest]
#[case("--define ESP8266")]
#[case("--define MQTT_MAX_TRANSFER_SIZE=32")]
#[case(
    "--define MQTT_MAX_PACKET_SIZE=1200 --define MQTT_KEEPALIVE=60 --define MQTT_SOCKET_TIMEOUT=4"
)]
fn the_cases_follow_the_librarys_own_settings(#[case] defines: &str) {
    User::new().run(&format!("--subject reference {defines}")).ends(GREEN).says(" 0 skipped");
}

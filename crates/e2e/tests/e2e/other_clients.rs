//! rumqttc as a subject, and the life of the broker that `--interop` starts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::user::*;

#[test]
fn rumqttc_gives_the_same_verdicts_and_timelines_twenty_times() {
    let user = User::new();
    let run = || {
        let run = user.run("--subject rumqttc --show-output --test-threads 1").ends(GREEN);
        assert!(run.cases("ok").len() >= 100, "{}", run.text);
        let steady = run.text.lines().filter(|line| !line.contains("finished in"));
        steady.map(String::from).collect::<Vec<_>>()
    };
    let first = run();
    for _ in 1..20 {
        let again = run();
        assert_eq!(first.iter().zip(&again).find(|(then, now)| then != now), None);
        assert_eq!(first.len(), again.len());
    }
}

/// `--interop`, where mosquitto is this script and temporary files go to `tmp`.
fn interop_with(user: &User, mosquitto: &str) -> Command {
    for (program, script) in [("bin/mosquitto", mosquitto), ("bin/mosquitto_passwd", ":")] {
        user.write(program, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(user.path(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    fs::create_dir(user.path("tmp")).unwrap();
    let mut command = user.command("--interop --subject rumqttc");
    command.env("PATH", format!("{}:/usr/bin:/bin", user.path("bin").display()));
    command.env("TMPDIR", user.path("tmp"));
    command
}

fn is_tidy(user: &User) -> bool {
    fs::read_dir(user.path("tmp")).unwrap().next().is_none()
}

#[test]
fn interop_says_how_to_install_mosquitto() {
    let user = User::new();
    Run::of(user.command("--interop").env("PATH", user.path("nowhere")))
        .ends(COULD_NOT_RUN)
        .says("apt-get install mosquitto");
}

#[test]
fn interop_repeats_why_mosquitto_did_not_start() {
    let user = User::new();
    let mut command = interop_with(&user, "echo 'Address already in use' >&2");
    Run::of(&mut command).ends(COULD_NOT_RUN).says("Address already in use");
    assert!(is_tidy(&user));
}

#[test]
fn interop_stops_mosquitto_even_when_it_is_killed() {
    let user = User::new();
    let script = "trap 'kill $!; touch ../../stopped' TERM; sleep 60 & touch ../../started; wait";
    let mut runner = interop_with(&user, script).stderr(Stdio::null()).spawn().unwrap();
    let started = eventually(|| user.path("started").exists());
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert!(started && eventually(|| user.path("stopped").exists() && is_tidy(&user)));
}

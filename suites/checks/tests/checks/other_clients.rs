//! rumqttc as a subject, and the life of the broker that `--interop` starts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::sandbox::*;

#[test]
fn rumqttc_gives_the_same_verdicts_and_timelines_twenty_times() {
    let sandbox = Sandbox::new();
    let run = || {
        let run = sandbox.run("--subject rumqttc --show-output --test-threads 1").ends(GREEN);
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
fn interop_with(sandbox: &Sandbox, mosquitto: &str) -> Command {
    for (program, script) in [("bin/mosquitto", mosquitto), ("bin/mosquitto_passwd", ":")] {
        sandbox.write(program, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(sandbox.path(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    fs::create_dir(sandbox.path("tmp")).unwrap();
    let mut command = sandbox.command("--interop --subject rumqttc");
    command.env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
    command.env("TMPDIR", sandbox.path("tmp"));
    command
}

fn is_tidy(sandbox: &Sandbox) -> bool {
    fs::read_dir(sandbox.path("tmp")).unwrap().next().is_none()
}

#[test]
fn interop_says_how_to_install_mosquitto() {
    let sandbox = Sandbox::new();
    Run::of(sandbox.command("--interop").env("PATH", sandbox.path("nowhere")))
        .ends(COULD_NOT_RUN)
        .says("apt-get install mosquitto");
}

#[test]
fn interop_repeats_why_mosquitto_did_not_start() {
    let sandbox = Sandbox::new();
    let mut command = interop_with(&sandbox, "echo 'Address already in use' >&2");
    Run::of(&mut command).ends(COULD_NOT_RUN).says("Address already in use");
    assert!(is_tidy(&sandbox));
}

#[test]
fn interop_stops_mosquitto_even_when_it_is_killed() {
    let sandbox = Sandbox::new();
    let script = "trap 'kill $!; touch ../../stopped' TERM; sleep 60 & touch ../../started; wait";
    let mut runner = interop_with(&sandbox, script).stderr(Stdio::null()).spawn().unwrap();
    let started = eventually(|| sandbox.path("started").exists());
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert!(started && eventually(|| sandbox.path("stopped").exists() && is_tidy(&sandbox)));
}

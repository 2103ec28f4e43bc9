//! The verdict does not depend on where, how or alongside what the suite is run.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::flag::register_conditional_default;

use crate::user::*;

const F11: &str = "--library lib --finding F-11";

#[rstest]
#[case::source(
    "lib/connection.cpp",
    "if (mayStartPacket()) transmit",
    "if(!mayStartPacket()) transmit"
)]
#[case::header("lib/PubSubClient.h", "DISCONNECT = 0xe0", "DISCONNECT = 0xc0")]
fn an_edit_that_keeps_size_and_time_stamp_is_seen(
    #[case] file: &str,
    #[case] from: &str,
    #[case] to: &str,
) {
    let user = User::with_library();
    user.run(F11).ends(GREEN);
    let stamp = fs::metadata(user.path(file)).unwrap().modified().unwrap();
    user.edit(file, from, to);
    File::options().write(true).open(user.path(file)).unwrap().set_modified(stamp).unwrap();
    user.run(F11).ends(RED);
}

#[test]
fn other_compiler_flags_make_another_build() {
    let user = User::with_library();
    user.plant_silent_switch("lib");
    user.run(F11).ends(GREEN);
    Run::of(user.command(F11).env("CXXFLAGS", "-DSILENT")).ends(RED);
}

#[test]
fn a_read_only_library_at_an_odd_path_is_tested_and_left_alone() {
    let (user, folder) = (User::new(), "mes bibliothèques/$lib 'é'");
    user.copy_reference(folder);
    let listing = || Run::of(user.program("ls").args(["-lR", folder])).text;
    Run::of(user.program("chmod").args(["-R", "a-w", folder])).ends(0);
    let before = listing();
    let mut command = user.command("--finding F-11");
    Run::of(
        command.args(["--library", folder]).env("PUBSUB_CONFORM_CACHE", user.path("mon caché")),
    )
    .ends(GREEN);
    assert_eq!(listing(), before);
    Run::of(user.program("chmod").args(["-R", "u+w", folder])).ends(0);
}

#[test]
fn a_users_sanitizer_options_change_nothing() {
    let options = "halt_on_error=0:exitcode=0:log_path=elsewhere:poison_heap=0:replace_intrin=0";
    let user = User::new();
    user.write("findings.toml", "");
    let run = Run::of(
        user.command("--define DEFECT_F08 buffer::subscribe_at_the_edge")
            .envs([("ASAN_OPTIONS", options), ("UBSAN_OPTIONS", options)]),
    );
    run.ends(RED).says("heap-buffer-overflow");
}

#[test]
fn a_ledger_as_people_type_it_is_read_rightly() {
    let user = User::new();
    user.write(
        "findings.toml",
        "\u{feff}[Subjects.Sample.Findings]\r\n\r\n  f-11 = \" Open \" \r\n",
    );
    user.run("--finding F-11").ends(GREEN).says("1 expected failures");
}

#[test]
fn concurrent_runs_share_a_cold_cache() {
    let user = User::new();
    let start = |_| {
        let mut command = user.command("--finding F-11");
        command
            .env("PUBSUB_CONFORM_CACHE", user.path("cache"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in [0, 1, 2, 3].map(start) {
        Run::from(child.wait_with_output().unwrap()).ends(GREEN).says("1 expected failures");
    }
}

#[test]
fn results_are_the_same_in_any_order_on_any_number_of_threads() {
    let user = User::new();
    let explained = |order: &str| {
        let run = user.run(&format!("--show-output {order}")).ends(GREEN);
        run.text[run.text.find("\n---- ").unwrap()..].to_owned()
    };
    let usual = explained("");
    for order in ["--test-threads 1 --shuffle=1", "--test-threads 7 --shuffle"] {
        assert!(explained(order) == usual, "{order} gives other timelines");
    }
    let order = |seed| {
        user.run(&format!("--test-threads 1 --shuffle={seed} publish::"))
            .text
            .lines()
            .filter(|line| line.ends_with("... ok"))
            .collect::<String>()
    };
    assert_eq!((order(1) == order(1), order(1) == order(2)), (true, false));
}

#[rstest]
#[case::control_c(|runner| kill_process_group(runner, Signal::INT))]
#[case::killed(|runner| kill_process(runner, Signal::KILL))]
fn an_interrupted_run_leaves_no_process_and_the_ledger_whole(
    #[case] interrupt: fn(Pid) -> rustix::io::Result<()>,
) {
    // A background job ignores SIGINT, and so would the runner. A handler is not inherited.
    register_conditional_default(Signal::INT.as_raw(), Arc::new(true.into())).unwrap();
    let user = User::with_library();
    let stall = "FILE* f = fopen(\"pids\", \"w\"); fprintf(f, \"%d %d.\", getpid(), getppid()); fclose(f); for (;;) pause();";
    user.plant_in_publish(stall);
    user.write("findings.toml", "# mine\n");
    let mut command = user.command("--library lib --bless --exact publish::sets_retain");
    let mut runner = command.process_group(0).stdout(Stdio::null()).spawn().unwrap();
    let case_runs = || fs::read_to_string(user.path("pids")).is_ok_and(|pids| pids.ends_with('.'));
    assert!(eventually(case_runs));
    interrupt(Pid::from_child(&runner)).unwrap();
    assert!(!runner.wait().unwrap().success());
    for pid in user.read("pids").trim_end_matches('.').split(' ') {
        assert!(eventually(|| !is_running(pid)), "{pid} outlives the runner");
    }
    assert_eq!(user.read("findings.toml"), "# mine\n");
}

#[test]
fn a_run_killed_while_it_builds_leaves_a_cache_that_works() {
    let user = User::new();
    let command = || {
        let mut command = user.command("--finding F-11");
        command.env("PUBSUB_CONFORM_CACHE", user.path("cache"));
        command
    };
    for millis in [50, 200, 400, 600] {
        let mut runner = command().process_group(0).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(millis));
        kill_process_group(Pid::from_child(&runner), Signal::KILL).unwrap();
        runner.wait().unwrap();
    }
    Run::of(&mut command()).ends(GREEN).says("1 expected failures");
}

//! The sandbox. This program is its own worker.

mod jobs;
#[cfg(target_os = "linux")]
mod sanitized;

use std::io::{BufRead, BufReader, Read};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use conform_sandbox::FaultKind::{self, Crash, Hang, Memory};
use conform_sandbox::{Ended, Fault, Workers};
use libtest_mimic::{Arguments, Trial};
use nix::sys::signal::{SIGCONT, SIGSTOP, kill};
use nix::unistd::Pid;

use jobs::{Job, Step};

/// Makes this program a runner that waits to be killed. The value is a socket's path.
const DOOMED_IN_JOB: &str = "DOOMED_IN_JOB";
const DOOMED_IN_PREPARE: &str = "DOOMED_IN_PREPARE";
/// Makes this program a runner that waits to be paused, and fails if its job does.
const PAUSED: &str = "PAUSED";

fn main() {
    if conform_sandbox::is_worker() {
        // SAFETY: nothing has run yet, and no job starts a thread.
        unsafe { conform_sandbox::serve(jobs::prepare, jobs::run) };
    }
    if let Some(path) = std::env::var_os(DOOMED_IN_JOB) {
        run([Step::LeaveDescendant(path.into()), Step::Spin]);
    } else if let Some(path) = std::env::var_os(DOOMED_IN_PREPARE) {
        failure(Job { prepare: vec![Step::LeaveDescendant(path.into()), Step::Spin], run: vec![] });
    } else if let Some(path) = std::env::var_os(PAUSED) {
        assert_eq!(run([Step::Meet(path.into()), print("x", 2 << 20)]).fault, None);
    } else {
        libtest_mimic::run(&Arguments::from_args(), trials()).exit();
    }
}

fn trials() -> Vec<Trial> {
    let tests: &[(&str, fn())] = &[
        ("a_stopped_job_hangs", || {
            faults(Step::Raise(libc::SIGSTOP), Hang, "still waiting after 20 s")
        }),
        ("a_pause_of_every_process_is_no_hang", || a_pause_is_no_hang(true)),
        ("a_pause_of_the_runner_is_no_hang", || a_pause_is_no_hang(false)),
        ("a_spinning_job_hangs", || {
            faults(Step::Spin, Hang, "still running after 2 s of CPU time")
        }),
        ("exit_0_is_a_crash", || faults(Step::Exit(0), Crash, "exited with status 0")),
        ("a_signal_is_a_crash", || faults(Step::Raise(libc::SIGABRT), Crash, "killed by SIGABRT")),
        ("memory_has_a_ceiling", || {
            faults(Step::Hoard, Memory, "took more than 512 MiB of memory")
        }),
        ("records_come_back", records_come_back),
        ("restarting_renews_the_limits", || assert_eq!(run([Step::WorkInBatches]).fault, None)),
        ("a_full_journal_is_never_silent", a_full_journal_is_never_silent),
        ("a_flood_keeps_head_and_tail", a_flood_keeps_head_and_tail),
        ("printed_text_is_no_fault", printed_text_is_no_fault),
        ("our_own_failures_are_errors", our_own_failures_are_errors),
        ("workers_are_reused_across_threads", workers_are_reused_across_threads),
        ("a_forked_copy_records_nothing", || {
            assert_eq!(run([Step::Fork, record("once")]).records, ["once"])
        }),
        ("a_copy_forked_while_preparing_answers_nothing", || {
            let workers = Workers::new(vec![]);
            let job = Job { prepare: vec![Step::Fork], run: vec![record("first")] };
            assert_eq!(workers.run::<_, String>(&job).unwrap().records, ["first"]);
            assert_eq!(run_on(&workers, [record("next")]).records, ["next"]);
        }),
        ("descendants_are_killed", descendants_are_killed),
        ("a_killed_runner_leaves_no_job", || a_killed_runner_leaves_nothing(DOOMED_IN_JOB)),
        ("a_killed_runner_leaves_no_worker", || a_killed_runner_leaves_nothing(DOOMED_IN_PREPARE)),
        #[cfg(target_os = "linux")]
        ("reports_are_classified_and_symbolized", sanitized::reports_are_classified_and_symbolized),
    ];
    let trial = |&(name, test): &(&str, fn())| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    tests.iter().map(trial).collect()
}

fn record(text: &str) -> Step {
    Step::Record(text.to_owned())
}

fn print(text: &str, times: usize) -> Step {
    Step::Print(text.to_owned(), times)
}

fn run_on(workers: &Workers, steps: impl Into<Vec<Step>>) -> Ended<String> {
    workers.run(&Job { prepare: vec![], run: steps.into() }).unwrap()
}

fn run(steps: impl Into<Vec<Step>>) -> Ended<String> {
    run_on(&Workers::new(vec![]), steps)
}

/// The error that `job` gives, after which the pool must still work.
fn failure(job: Job) -> String {
    let workers = Workers::new(vec![]);
    let error = workers.run::<_, String>(&job).unwrap_err().to_string();
    assert_eq!(run_on(&workers, [record("next")]).records, ["next"]);
    error
}

fn faults(step: Step, kind: FaultKind, summary: &str) {
    let workers = Workers::new(vec![]);
    let ended = run_on(&workers, [record("before"), print("words", 1), step, record("after")]);
    assert_eq!(ended.fault, Some(Fault { kind, summary: summary.to_owned() }));
    assert_eq!((ended.records, ended.output), (vec!["before".to_owned()], "words".to_owned()));
    let next = run_on(&workers, []);
    assert!(next.fault.is_none() && next.records.is_empty() && next.output.is_empty(), "{next:?}");
}

fn records_come_back() {
    let ended = run([
        record("a"),
        Step::RecordAndRewind,
        Step::RecordInput,
        record("b"),
        Step::Finish,
        record("c"),
    ]);
    assert_eq!(ended.records, ["a", "", "b"]);
    assert_eq!(ended.fault, None);
}

fn a_full_journal_is_never_silent() {
    for (heed_room, kind) in [(true, None), (false, Some(Hang))] {
        let ended = run([Step::FillJournal { heed_room }]);
        assert_eq!((ended.records.len(), ended.fault.map(|fault| fault.kind)), (31, kind));
    }
}

fn a_flood_keeps_head_and_tail() {
    let Ended { output, fault, .. } =
        run([print("head", 1), print("x", 8 << 20), print("tail", 1)]);
    assert!(
        output.starts_with("headx")
            && output.ends_with("xtail")
            && output.contains("[7340040 bytes left out]")
    );
    assert!(output.len() < (1 << 20) + 100 && fault.is_none());
}

fn printed_text_is_no_fault() {
    let report = print("==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1\n", 1);
    assert_eq!(run(vec![report.clone()]).fault, None);
    assert_eq!(run([report, Step::Exit(0)]).fault.unwrap().kind, Crash);
}

fn our_own_failures_are_errors() {
    for (step, complaint) in
        [(Step::Refuse, "refused"), (Step::Exit(0), "status 0"), (Step::Spin, "2 s of CPU")]
    {
        let error = failure(Job { prepare: vec![print("loading\n", 1), step], run: vec![] });
        assert!(error.contains(complaint) && error.contains("loading"), "{error}");
    }
    let error = failure(Job { prepare: vec![], run: vec![Step::Panic] });
    assert!(error.contains("panicked") && error.contains("on purpose"), "{error}");
}

fn workers_are_reused_across_threads() {
    let workers = Workers::new(vec![]);
    let worker = || run_on(&workers, [Step::RecordWorker]).records;
    let first = std::thread::scope(|scope| scope.spawn(worker).join().unwrap());
    assert_eq!(worker(), first);
}

/// Has `start` make a process connect to a socket, and returns the connection, which closes with its last holder.
fn connection<T>(start: impl FnOnce(std::path::PathBuf) -> T) -> (T, UnixStream) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let listener = UnixListener::bind(&path).unwrap();
    let started = start(path);
    let mut socket = listener.accept().unwrap().0;
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    socket.read_exact(&mut [0]).unwrap();
    (started, socket)
}

fn descendants_are_killed() {
    let workers = Workers::new(vec![]);
    std::thread::scope(|scope| {
        let job = |path| scope.spawn(|| run_on(&workers, [Step::LeaveDescendant(path)]));
        let (job, mut socket) = connection(job);
        assert_eq!(job.join().unwrap().fault, None);
        assert_eq!(socket.read(&mut [0]).unwrap(), 0);
    });
}

fn a_pause_is_no_hang(of_every_process: bool) {
    let start = |path| Command::new(std::env::current_exe().unwrap()).env(PAUSED, path).spawn();
    let (runner, socket) = connection(start);
    let mut runner = runner.unwrap();
    let others = BufReader::new(&socket).lines().next().unwrap().unwrap();
    let mut paused = vec![runner.id() as i32];
    if of_every_process {
        paused.extend(others.split(' ').map(|id| id.parse::<i32>().unwrap()));
    }
    paused.iter().for_each(|id| kill(Pid::from_raw(*id), SIGSTOP).unwrap());
    drop(socket);
    sleep(Duration::from_secs(23));
    for id in paused {
        // A job that was wrongly ended is gone, which the runner will say.
        let _ = kill(Pid::from_raw(id), SIGCONT);
        sleep(Duration::from_millis(100));
    }
    assert!(runner.wait().unwrap().success());
}

fn a_killed_runner_leaves_nothing(role: &str) {
    let start =
        |path| Command::new(std::env::current_exe().unwrap()).env(role, path).spawn().unwrap();
    let (mut runner, mut socket) = connection(start);
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert_eq!(socket.read(&mut [0]).unwrap(), 0);
}

//! What the tests have their workers do.

use std::ffi::{CString, c_int};
use std::hint::black_box;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use conform_sandbox::Journal;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Record(String),
    RecordAndRewind,
    RecordWorker,
    RecordInput,
    FillJournal {
        heed_room: bool,
    },
    Print(String, usize),
    Finish,
    Exit(i32),
    Raise(c_int),
    Panic,
    Refuse,
    Spin,
    /// Uses more than the CPU limit in all, restarting it on the way.
    WorkInBatches,
    Hoard,
    /// The copy goes on to the next step; the original waits for it to end.
    Fork,
    /// Starts a program that sleeps, then writes a byte to this socket. Both hold it open until they die.
    LeaveDescendant(PathBuf),
    /// Writes the worker's process id and its own to this socket, and waits for it to close.
    Meet(PathBuf),
    Load(CString),
    Call(CString),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    pub prepare: Vec<Step>,
    pub run: Vec<Step>,
}

pub fn prepare(job: &Job) -> Result<()> {
    job.prepare.iter().try_for_each(act)
}

pub fn run(job: Job, (): (), journal: Journal) {
    for step in &job.run {
        match step {
            Step::Record(text) => journal.append(text),
            Step::RecordAndRewind => {
                let mark = journal.mark();
                journal.append(&"rewound");
                journal.rewind(mark);
            }
            Step::RecordWorker => journal.append(&std::os::unix::process::parent_id().to_string()),
            Step::RecordInput => {
                journal.append(&std::io::read_to_string(std::io::stdin()).unwrap())
            }
            Step::FillJournal { heed_room } => {
                let record = "x".repeat(1 << 20);
                while !heed_room || journal.room() > record.len() + 8 {
                    journal.append(&record);
                }
            }
            Step::Finish => journal.finish(),
            Step::WorkInBatches => {
                while clock() < 2_300_000 {
                    let start = Instant::now();
                    while start.elapsed() < Duration::from_millis(100) {}
                    journal.restart_limits();
                }
            }
            other => act(other).unwrap(),
        }
    }
}

unsafe extern "C" {
    /// Microseconds of CPU time.
    safe fn clock() -> libc::clock_t;
}

fn act(step: &Step) -> Result<()> {
    match step {
        Step::Print(text, times) => std::io::stderr().write_all(text.repeat(*times).as_bytes())?,
        Step::Exit(status) => std::process::exit(*status),
        // SAFETY: the call touches no memory.
        Step::Raise(signal) => _ = unsafe { libc::raise(*signal) },
        Step::Panic => panic!("on purpose"),
        Step::Refuse => bail!("refused on purpose"),
        Step::Spin => loop {
            std::hint::spin_loop();
        },
        Step::Hoard => loop {
            black_box(vec![1_u8; 1 << 20].leak());
        },
        // SAFETY: the process has one thread, and no status is asked for.
        Step::Fork => unsafe {
            if libc::fork() > 0 {
                libc::wait(std::ptr::null_mut());
            }
        },
        Step::LeaveDescendant(path) => {
            let mut socket = UnixStream::connect(path)?;
            Command::new("sleep").arg("120").stdin(OwnedFd::from(socket.try_clone()?)).spawn()?;
            socket.write_all(&[0])?;
            std::mem::forget(socket);
        }
        Step::Meet(path) => {
            let mut socket = UnixStream::connect(path)?;
            writeln!(socket, "\0{} {}", std::os::unix::process::parent_id(), std::process::id())?;
            socket.read_to_end(&mut Vec::new())?;
        }
        // SAFETY: the library is the tests' own.
        Step::Load(path) => ensure!(
            !unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) }.is_null()
        ),
        // SAFETY: each function of the tests' library has this type. Its faults are what is being tested.
        Step::Call(name) => unsafe {
            let function: Option<extern "C" fn()> =
                std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()));
            function.unwrap()();
        },
        _ => bail!("{step:?} needs a journal"),
    }
    Ok(())
}

//! The runner's side: a pool of workers.

use std::ffi::OsString;
use std::io::{self, BufReader, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Error, Result, anyhow, ensure};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::Pid;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fault::Fault;
use super::journal;
use super::output::{Output, printable};
use super::process::kill_group;
use super::protocol::{self, Reply, Stop, WORKER_MARKER};
use super::symbolize::symbolize;
use super::worker::is_worker;

/// No pipe holds more, so one read empties it.
const PIPE_BYTES: usize = 1 << 20;

/// How a job ended.
#[derive(Debug)]
pub struct Ended<Record> {
    pub records: Vec<Record>,
    /// `None` if the job finished.
    pub fault: Option<Fault>,
    /// Standard output and error together: past 1 MiB, the head and the tail.
    pub output: String,
}

/// Starts a worker for each concurrent caller, and keeps it for the next.
pub struct Workers {
    env: Vec<(OsString, OsString)>,
    idle: Mutex<Vec<Worker>>,
}

impl Workers {
    /// `env` is added to each worker's environment.
    pub fn new(env: Vec<(OsString, OsString)>) -> Self {
        Self { env, idle: Mutex::default() }
    }

    /// An error means that the job could not be run, or that our own code panicked in it.
    pub fn run<Job: Serialize, Record: DeserializeOwned>(
        &self,
        job: &Job,
    ) -> Result<Ended<Record>> {
        let request = postcard::to_vec(job).context("cannot encode the job")?;
        let idle = self.idle().pop();
        let mut worker =
            idle.map_or_else(|| Worker::spawn(&self.env), Ok).context("cannot start a worker")?;
        let mut output = Output::default();
        let Ok((reply, contents)) = worker.exchange(&request, &mut output) else {
            let status = worker.kill()?;
            let output = output.into_text();
            let summary = Fault::of_death(status, &output).summary;
            return Err(with_output(
                &format!("the worker ended before it answered: {summary}"),
                &output,
            ));
        };
        self.idle().push(worker);

        let output = output.into_text();
        let fault = match reply {
            Reply::Refused(reason) => return Err(with_output(&reason, &output)),
            Reply::Ran { stop: Some(Stop::Panicked), .. } => {
                return Err(with_output("the job panicked", &output));
            }
            Reply::Ran { stop: Some(Stop::Finished), .. } => None,
            Reply::Ran { stop: Some(limit), .. } => Some(Fault::of_limit(limit)),
            Reply::Ran { stop: None, status } => {
                Some(Fault::of_death(ExitStatus::from_raw(status), &output))
            }
        };
        let records = journal::decode(&contents)
            .ok_or_else(|| with_output("the job's records are corrupt", &output))?;
        Ok(Ended { records, fault, output })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn with_output(problem: &str, output: &str) -> Error {
    anyhow!(printable(format!("{problem}\n{}", symbolize(output)).trim_end()))
}

struct Worker {
    /// `None` once reaped.
    process: Option<Child>,
    socket: BufReader<UnixStream>,
    printed: PipeReader,
    chunk: Vec<u8>,
}

impl Worker {
    fn spawn(env: &[(OsString, OsString)]) -> Result<Self> {
        ensure!(!is_worker(), "{WORKER_MARKER} is set, so this process should be serving jobs");
        let (socket, its_socket) = UnixStream::pair()?;
        let (printed, its_output) = io::pipe()?;
        // Older ASan runtimes crash at random where the kernel spreads addresses widely. Only
        // programs that this thread starts are affected, and a container may refuse.
        #[cfg(target_os = "linux")]
        let _ = {
            use nix::sys::personality::{self, Persona};
            personality::get().and_then(|it| personality::set(it | Persona::ADDR_NO_RANDOMIZE))
        };
        let process = Command::new(std::env::current_exe()?)
            .envs(env.iter().cloned())
            .env(WORKER_MARKER, "1")
            .stdin(OwnedFd::from(its_socket))
            .stdout(its_output.try_clone()?)
            .stderr(its_output)
            // Out of Ctrl-C's reach, it lives to see the socket close and to kill its child.
            .process_group(0)
            .spawn()?;
        Ok(Self {
            process: Some(process),
            socket: BufReader::new(socket),
            printed,
            chunk: vec![0; PIPE_BYTES],
        })
    }

    /// The reply to `request`, and the journal's contents.
    fn exchange(&mut self, request: &[u8], output: &mut Output) -> Result<(Reply, Vec<u8>)> {
        // A worker that died on starting may have said why.
        let sent = protocol::send(self.socket.get_ref(), [request]);
        self.collect_output(output)?;
        sent?;
        let mut frame = Vec::new();
        protocol::receive(&mut self.socket, &mut frame)?;
        let reply = postcard::from_bytes(&frame)?;
        protocol::receive(&mut self.socket, &mut frame)?;
        Ok((reply, frame))
    }

    /// Reads what is printed until the worker answers or dies.
    fn collect_output(&mut self, output: &mut Output) -> io::Result<()> {
        loop {
            // The socket is polled first: once it is ready, all that the job printed is in the pipe.
            let mut ready = [self.socket.get_ref().as_fd(), self.printed.as_fd()]
                .map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            match poll(&mut ready, PollTimeout::NONE) {
                Err(Errno::EINTR) => continue,
                polled => polled?,
            };
            let [answered, printed] = ready.map(|fd| fd.any().unwrap_or(true));
            let length = if printed { self.printed.read(&mut self.chunk)? } else { 0 };
            output.push(&self.chunk[..length]);
            if answered || length == 0 {
                return Ok(());
            }
        }
    }

    fn kill(&mut self) -> Result<ExitStatus> {
        let mut process = self.process.take().context("the worker is already gone")?;
        kill_group(Pid::from_raw(process.id() as i32));
        Ok(process.wait()?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

//! What runner and worker say on their socket. A job is one frame; its answer is a `Reply` and then the journal.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

/// Set in a worker's environment. Its standard input is then the socket.
pub const WORKER_MARKER: &str = "PUBSUB_CONFORM_WORKER";

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The job was never started, for this reason.
    Refused(String),
    Ran {
        stop: Option<Stop>,
        /// As `waitpid` gives it.
        status: i32,
    },
}

/// Why our own code ended a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    Finished = 1,
    Panicked,
    JournalFull,
    CpuLimit,
    WallLimit,
    MemoryLimit,
}

impl Stop {
    pub fn from_code(code: u8) -> Option<Self> {
        [
            Self::Finished,
            Self::Panicked,
            Self::JournalFull,
            Self::CpuLimit,
            Self::WallLimit,
            Self::MemoryLimit,
        ]
        .into_iter()
        .find(|stop| *stop as u8 == code)
    }

    /// Constant, so that a signal handler can print it.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::Panicked => "panicked",
            Self::JournalFull => "still running after 32 MiB of records",
            Self::CpuLimit => "still running after 2 s of CPU time",
            Self::WallLimit => "still waiting after 20 s",
            Self::MemoryLimit => "took more than 512 MiB of memory",
        }
    }
}

/// Sends all the frames at once where they fit, so that the peer wakes once.
pub fn send<const N: usize>(mut socket: impl Write, frames: [&[u8]; N]) -> io::Result<()> {
    let lengths = frames.map(|frame| frame.len().to_ne_bytes());
    let mut parts: [_; N] =
        std::array::from_fn(|i| [io::IoSlice::new(&lengths[i]), io::IoSlice::new(frames[i])]);
    let mut unsent = parts.as_flattened_mut();
    while !unsent.is_empty() {
        match socket.write_vectored(unsent) {
            Ok(sent) => io::IoSlice::advance_slices(&mut unsent, sent),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Reads one frame into `frame`, which is reused: under ASan, freed memory stays resident and slows every fork.
pub fn receive(mut socket: impl Read, frame: &mut Vec<u8>) -> io::Result<()> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let length = usize::from_ne_bytes(length);
    frame.clear();
    frame.try_reserve(length)?;
    if socket.take(length as u64).read_to_end(frame)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(())
}

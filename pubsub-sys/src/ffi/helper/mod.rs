//! The 32-bit machine: a helper process, which `cpp/helper` is the source of.

mod channel;
mod record;
mod session;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use client_api::{Board, Memory};

use super::hooks::Caller;
use super::machine::{Api, Args, Machine, Pointer};
use crate::build::{HELPER, sanitizer_options};
use channel::Channel;
use record::{Command, args_bytes};
use session::Session;

thread_local! {
    /// By the socket of their machine. Loading opens none, so each forked case opens its own.
    static SESSIONS: RefCell<BTreeMap<RawFd, Rc<Session>>> = RefCell::default();
}

struct Helper {
    requests: UnixStream,
    board: Board,
}

/// Boots the helper that lies beside `library`. It ends when this thread does.
pub fn load(library: &Path, board: Board) -> Result<(Box<dyn Machine>, Api)> {
    let (requests, its_requests) = UnixStream::pair()?;
    let mut booted = process::Command::new(library.with_file_name(HELPER))
        .arg(library)
        // A worker may have the host's runtime there.
        .env_remove("LD_PRELOAD")
        .envs(sanitizer_options())
        .stdin(OwnedFd::from(its_requests))
        .spawn()
        .context("cannot run a 32-bit program on this computer")?;
    let lines = BufReader::new(&requests).lines().map_while(Result::ok);
    let Some(api) = parse(lines.take_while(|line| !line.is_empty())) else {
        let _ = booted.kill();
        bail!("cannot load {}: the 32-bit helper ended with {}", library.display(), booted.wait()?);
    };
    Ok((Box::new(Helper { requests, board }), api))
}

fn parse(mut lines: impl Iterator<Item = String>) -> Option<Api> {
    let numbers: Vec<i64> =
        lines.next()?.split(' ').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let (&[client_size, buffer, transfer_limit, keep_alive, socket_timeout], states) =
        numbers.split_first_chunk()?;
    let function = |line: String| {
        let (name, address) = line.split_once(' ')?;
        Some((name.into(), address.parse().ok()?))
    };
    Some(Api {
        functions: lines.map(function).collect::<Option<_>>()?,
        client_size: client_size as usize,
        buffer: buffer as usize,
        transfer_limit: transfer_limit as usize,
        keep_alive: keep_alive as u16,
        socket_timeout: socket_timeout as u16,
        state_constants: <[i64; 10]>::try_from(states).ok()?.map(|state| state as i32),
    })
}

impl Helper {
    fn session(&self) -> Rc<Session> {
        let open =
            || Rc::new(Session::new(Channel::open(&self.requests).expect("a helper is forked")));
        SESSIONS.with_borrow_mut(|all| {
            all.entry(self.requests.as_raw_fd()).or_insert_with(open).clone()
        })
    }

    fn ask(&self, command: Command, a: u64, b: u64) -> (i64, Vec<u8>) {
        self.session().ask(command, [a, b], &[], None)
    }

    /// The ESP32 maps its flash into memory, where any instruction can read it.
    fn is_apart(&self, memory: Memory) -> bool {
        memory == Memory::Flash && self.board != Board::Esp32
    }
}

impl Machine for Helper {
    fn block(&self, size: usize, fill: u8) -> Pointer {
        self.session().make_block(Command::Block, size as u64, fill.into(), &[])
    }

    fn block_holding(&self, bytes: &[u8], text: bool, memory: Memory) -> Pointer {
        let command = if self.is_apart(memory) { Command::FlashBlock } else { Command::RamBlock };
        self.session().make_block(command, text.into(), 0, bytes)
    }

    fn release(&self, block: Pointer, memory: Memory) {
        let command = if self.is_apart(memory) { Command::ReleaseFlash } else { Command::Release };
        self.session().release_block(command, block);
    }

    fn address(&self, block: Pointer) -> Pointer {
        self.ask(Command::Address, block, 0).0 as Pointer
    }

    fn read(&self, start: Pointer, size: usize) -> Vec<u8> {
        self.ask(Command::Read, start, size as u64).1
    }

    fn text_length(&self, text: Pointer) -> usize {
        self.ask(Command::TextLength, text, 0).0 as usize
    }

    fn terminate(&self, payload: Pointer, length: u64) {
        self.ask(Command::Terminate, payload, length);
    }

    fn invoke(&self, function: Pointer, args: &Args, caller: &Caller) -> i64 {
        self.session().ask(Command::Invoke, [function, 0], &args_bytes(args), Some(caller)).0
    }

    fn finish(&self) {
        self.ask(Command::Finish, 0, 0);
    }
}

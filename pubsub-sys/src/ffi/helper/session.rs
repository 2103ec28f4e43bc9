//! One case's conversation with its helper. A command that gives nothing waits for one that does,
//! and the helper answers what hooks it can by itself, so that few calls cost more than one round trip.

use std::cell::{Cell, RefCell};
use std::os::unix::process::ExitStatusExt;

use nix::libc;

use super::channel::Channel;
use super::record::{Command, Event, outlook_bytes};
use crate::ffi::hooks::Caller;
use crate::ffi::machine::Pointer;

/// No address has it, so it marks the names of blocks.
const NAMED: Pointer = 1 << 32;

pub struct Session {
    channel: Channel,
    batch: RefCell<Vec<u8>>,
    names_used: Cell<u64>,
    spare_names: RefCell<Vec<Pointer>>,
}

impl Session {
    pub fn new(channel: Channel) -> Self {
        let (batch, names_used, spare_names) = Default::default();
        Self { channel, batch, names_used, spare_names }
    }

    /// Has the helper make a block, and gives a name that stands for its address.
    pub fn make_block(&self, command: Command, b: u64, c: u64, bytes: &[u8]) -> Pointer {
        let spare = self.spare_names.borrow_mut().pop();
        let name =
            spare.unwrap_or_else(|| NAMED + self.names_used.replace(self.names_used.get() + 1));
        self.queue(command, [name, b, c, 0], bytes);
        name
    }

    pub fn release_block(&self, command: Command, name: Pointer) {
        self.queue(command, [name, 0, 0, 0], &[]);
        self.spare_names.borrow_mut().push(name);
    }

    /// Gives the command's value and bytes. Only one with a `caller` may run the library.
    pub fn ask(
        &self,
        command: Command,
        [a, b]: [u64; 2],
        bytes: &[u8],
        caller: Option<&Caller>,
    ) -> (i64, Vec<u8>) {
        self.send(command, [a, b, 0, 0], bytes, caller);
        let mut seen = 0;
        loop {
            let news = self.channel.wait();
            let events = self.channel.events(seen);
            seen += events.len();
            let mut rest = &events[..];
            while !rest.is_empty() {
                let event = Event::take(&mut rest).unwrap_or_else(|| overwritten());
                if event.kind == Event::RESULT {
                    return (event.value, event.bytes.to_vec());
                }
                let mut arrived = Vec::new();
                let served =
                    caller.zip(event.hook(&mut arrived)).map(|(caller, hook)| caller.serve(hook));
                let value = served.unwrap_or_else(|| overwritten());
                if event.is_foreseen {
                    assert_eq!(event.value, value, "the outlook was wrong for hook {}", event.kind);
                } else {
                    self.send(Command::Answer, [0, 0, 0, value as u64], &arrived, caller);
                    seen = 0;
                }
            }
            match (news, caller) {
                (None, _) => self.share_its_fate(),
                (Some(ms @ 1..), Some(caller)) => {
                    caller.services.host.charge(ms, self.channel.growth())
                }
                _ => {}
            }
        }
    }

    fn queue(&self, command: Command, numbers: [u64; 4], bytes: &[u8]) {
        command.write(&mut self.batch.borrow_mut(), numbers, bytes);
    }

    fn send(&self, command: Command, numbers: [u64; 4], bytes: &[u8], caller: Option<&Caller>) {
        if let Some(Caller { services, .. }) = caller {
            let outlook = outlook_bytes(&services.heap.borrow(), services.host.outlook());
            self.queue(Command::Outlook, [0; 4], &outlook);
        }
        self.queue(command, numbers, bytes);
        self.channel.send(&self.batch.borrow());
        self.batch.borrow_mut().clear();
    }

    /// Ends this process as the helper ended, which has printed any report to our stderr.
    fn share_its_fate(&self) -> ! {
        let status = self.channel.status().expect("the process that forks helpers is alive");
        // SAFETY: these calls touch no memory.
        unsafe {
            if let Some(signal) = status.signal() {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            libc::_exit(status.code().unwrap_or(1))
        }
    }
}

fn overwritten() -> ! {
    eprintln!("the library overwrote memory that is not its own");
    std::process::abort()
}

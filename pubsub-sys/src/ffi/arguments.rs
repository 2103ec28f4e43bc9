//! Turns a call's data into C++ arguments, each in a heap block of exactly its size.

use std::cell::{Cell, RefCell};
use std::fmt;

use client_api::{Address, Arg, Call, Connect, Constructor, Extension, Memory, Publish, Server};

use super::machine::{Args, Block, Machine, Pointer};
use super::message::Delivery;

/// Why a call was not made, or says nothing about the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    NotOffered,
    NoClient,
    NoSuchTransport,
    OutsideCallback,
    InsideCallback,
    TooLong,
    NoRoom,
    RamAsFlash,
}

impl Unsupported {
    /// Whether the call would be sound on another board.
    pub fn is_the_boards_limit(self) -> bool {
        matches!(self, Self::TooLong | Self::NoRoom | Self::RamAsFlash)
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotOffered => "the library does not offer this call",
            Self::NoClient => "no client has been constructed yet",
            Self::NoSuchTransport => "the transports are 0 and 1",
            Self::OutsideCallback => "the callback's topic and payload exist only in the callback",
            Self::InsideCallback => "a client cannot be replaced or copied from its own callback",
            Self::TooLong => "the length does not fit in this board's size_t",
            Self::NoRoom => "it needs more memory than this board can address",
            Self::RamAsFlash => "publish_P cannot read RAM on this board",
        })
    }
}

impl std::error::Error for Unsupported {}

/// The blocks that a handle has lent to its library.
#[derive(Default)]
pub struct Blocks {
    /// Those of the calls in progress, innermost last.
    passing: RefCell<Vec<Block>>,
    /// Host names, which outlive the client.
    lasting: RefCell<Vec<Block>>,
    /// The array for reused host names, and its size.
    reused: Cell<(Pointer, usize)>,
}

/// The arguments of one call. Dropping it frees their blocks.
pub struct Frame<'a> {
    pub args: Args,
    machine: &'static dyn Machine,
    blocks: &'a Blocks,
    delivery: Option<Delivery>,
    /// How many passing blocks belong to outer calls.
    outer: usize,
}

impl<'a> Frame<'a> {
    pub fn new(
        machine: &'static dyn Machine,
        blocks: &'a Blocks,
        delivery: Option<Delivery>,
    ) -> Self {
        let outer = blocks.passing.borrow().len();
        Self { args: Args::default(), machine, blocks, delivery, outer }
    }

    pub fn fill(&mut self, call: &Call) -> Result<(), Unsupported> {
        match call {
            Call::New(server) => self.server(server),
            Call::Extension(extension) => self.extension(extension)?,
            Call::SetKeepAlive(number) | Call::SetSocketTimeout(number) => {
                self.args.number = *number
            }
            Call::SetBufferSize(size) => self.args.length = u64::from(*size),
            Call::Connect(connect) => self.connect(connect)?,
            Call::Publish(publish) => self.publish(publish)?,
            Call::Subscribe { filter, qos } => {
                self.args.name = self.text(filter)?;
                self.args.qos = qos.unwrap_or(0);
            }
            Call::Unsubscribe(filter) => self.args.name = self.text(filter)?,
            _ => {}
        }
        Ok(())
    }

    fn extension(&mut self, extension: &Extension) -> Result<(), Unsupported> {
        use Extension::*;
        match extension {
            Construct(Constructor::Server { server, .. }) | SetServer(server) => {
                self.server(server)
            }
            SetClient(2..) => return Err(Unsupported::NoSuchTransport),
            SetClient(number) | WriteByte(number) => self.args.number = u16::from(*number),
            BeginPublish { topic, length, qos, retain } => {
                self.args.name = self.text(topic)?;
                self.args.length = *length;
                self.args.qos = qos.unwrap_or(0);
                self.args.retain = *retain;
            }
            SetBufferSizes { receive, send } => {
                (self.args.length, self.args.number) = (u64::from(*receive), *send)
            }
            Write(bytes) => self.payload(bytes, false)?,
            Print(text) => self.payload(text, true)?,
            PrintlnNumber(number) => self.args.length = i64::from(*number).cast_unsigned(),
            _ => {}
        }
        Ok(())
    }

    fn server(&mut self, server: &Server) {
        let Blocks { passing, lasting, reused } = self.blocks;
        self.args.number = server.port;
        match &server.address {
            Address::Ip(octets) => self.args.octets = *octets,
            Address::Octets(octets) => self.args.payload = self.lend(passing, octets, false),
            Address::Host(name) => self.args.name = self.lend(lasting, name.as_bytes(), true),
            Address::ReusedHost(name) => {
                if name.len() >= reused.get().1 {
                    let size = (name.len() + 1).next_multiple_of(256);
                    reused.set((self.lend(lasting, &vec![0; size], false), size));
                }
                (self.args.name, self.args.user) =
                    (self.lend(passing, name.as_bytes(), true), reused.get().0);
            }
            Address::TemporaryHost(name) => {
                self.args.name = self.lend(passing, name.as_bytes(), true);
            }
        }
    }

    fn connect(&mut self, connect: &Connect) -> Result<(), Unsupported> {
        self.args.name = self.text(&connect.id)?;
        self.args.clean = connect.clean.unwrap_or(true);
        if let Some((user, password)) = &connect.login {
            self.args.user = self.text(user)?;
            self.args.password = self.text(password)?;
        }
        if let Some(will) = &connect.will {
            self.args.will_topic = self.text(&will.topic)?;
            self.args.payload = self.text(&will.message)?;
            self.args.qos = will.qos;
            self.args.retain = will.retain;
        }
        Ok(())
    }

    fn publish(&mut self, publish: &Publish) -> Result<(), Unsupported> {
        self.args.name = self.text(&publish.topic)?;
        self.args.qos = publish.qos.unwrap_or(0);
        self.args.retain = publish.retain.unwrap_or(false);
        self.payload(&publish.payload, publish.text)?;
        if let (Some(Memory::Flash), Arg::Bytes(bytes)) = (publish.progmem, &publish.payload) {
            self.args.payload = self.in_flash(bytes, publish.text);
        }
        self.args.length = publish.claimed.unwrap_or(self.args.length);
        Ok(())
    }

    fn in_flash(&self, bytes: &[u8], text: bool) -> Pointer {
        self.lend_in(Memory::Flash, &self.blocks.passing, bytes, text)
    }

    fn payload(&mut self, arg: &Arg, text: bool) -> Result<(), Unsupported> {
        self.args.payload = self.pointer(arg, text)?;
        self.args.length = match arg {
            Arg::Bytes(bytes) | Arg::Flash(bytes) | Arg::String(bytes) => bytes.len() as u64,
            Arg::Payload => self.delivery()?.length,
            Arg::Topic if !text => self.machine.text_length(self.args.payload) as u64,
            Arg::Topic | Arg::Null => 0,
        };
        Ok(())
    }

    fn text(&self, arg: &Arg) -> Result<Pointer, Unsupported> {
        self.pointer(arg, true)
    }

    fn pointer(&self, arg: &Arg, text: bool) -> Result<Pointer, Unsupported> {
        Ok(match arg {
            Arg::Null => 0,
            Arg::Flash(bytes) => self.in_flash(bytes, text),
            Arg::Bytes(bytes) | Arg::String(bytes) => self.lend(&self.blocks.passing, bytes, text),
            Arg::Topic => self.delivery()?.topic,
            Arg::Payload => self.delivery()?.payload,
        })
    }

    fn delivery(&self) -> Result<Delivery, Unsupported> {
        self.delivery.ok_or(Unsupported::OutsideCallback)
    }

    fn lend(&self, owner: &RefCell<Vec<Block>>, bytes: &[u8], text: bool) -> Pointer {
        self.lend_in(Memory::Ram, owner, bytes, text)
    }

    fn lend_in(
        &self,
        memory: Memory,
        owner: &RefCell<Vec<Block>>,
        bytes: &[u8],
        text: bool,
    ) -> Pointer {
        let block = Block::holding(self.machine, bytes, text, memory);
        let start = block.start;
        owner.borrow_mut().push(block);
        start
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.blocks.passing.borrow_mut().truncate(self.outer);
    }
}

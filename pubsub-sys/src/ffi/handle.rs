//! One client, and the calls that a sketch makes on it.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use super::abi::{Args, Function};
use super::arguments::{Block, Blocks, Frame};
use super::entry::Entry;
use super::heap::Heap;
use super::message::Delivery;
use super::{Host, Library, Message, hooks};
use crate::call::Call;

/// What a client's memory holds before its constructor runs, so that a forgotten member shows.
pub(super) const DIRT: u8 = 0xA5;

/// Why a call was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    NotOffered,
    NoClient,
    NoSuchTransport,
    OutsideCallback,
    InsideCallback,
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotOffered => "the library does not offer this call",
            Self::NoClient => "no client has been constructed yet",
            Self::NoSuchTransport => "the transports are 0 and 1",
            Self::OutsideCallback => "the callback's topic and payload exist only in the callback",
            Self::InsideCallback => "a client cannot be replaced or copied from its own callback",
        })
    }
}

impl std::error::Error for Unsupported {}

/// A fault in our own C++, compiled as the library is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plant {
    /// Writes one byte past a heap block.
    Overflow,
    /// Overflows a signed integer.
    Undefined,
    /// Leaks a block.
    Leak,
}

/// A sketch with at most one client. Dropping it destroys the client.
pub struct Handle {
    library: &'static Library,
    pub(super) host: Rc<dyn Host>,
    pub(super) heap: RefCell<Heap>,
    pub(super) blocks: Blocks,
    client: RefCell<Option<Block>>,
    /// The arguments of the innermost running callback.
    delivery: Cell<Option<Delivery>>,
    /// Whether the library is running, in which case its client must stay where it is.
    entered: Cell<bool>,
    draws: Cell<u64>,
}

impl Handle {
    /// There is no client until a [`Call::New`].
    pub fn new(library: &'static Library, host: Rc<dyn Host>) -> Self {
        Self {
            library,
            host,
            heap: RefCell::default(),
            blocks: Blocks::default(),
            client: RefCell::default(),
            delivery: Cell::default(),
            entered: Cell::default(),
            draws: Cell::default(),
        }
    }

    /// The header's ten names for what `state()` gives, from `MQTT_CONNECTION_TIMEOUT` to
    /// `MQTT_CONNECT_UNAUTHORIZED`. One that is no macro has upstream 2.8's value.
    pub fn state_constants(&self) -> [i32; 10] {
        self.library.state_constants
    }

    /// Makes the call and returns its result, or 0 if that is no number. Copying and assigning
    /// give 1 when done. It may be used from [`Host::message`].
    pub fn call(&self, call: &Call) -> Result<i64, Unsupported> {
        let entry = self.library.select(call);
        let constructs = matches!(call, Call::New(_));
        let moves = matches!(call, Call::Copy { .. } | Call::AssignTemporary | Call::AssignToOther);
        if (constructs || moves) && self.entered.get() {
            return Err(Unsupported::InsideCallback);
        }
        if !constructs && self.client.borrow().is_none() {
            return Err(Unsupported::NoClient);
        }
        let Some(function) = self.library.function(entry) else {
            return match entry {
                Entry::BufferSize => Ok(self.library.defaults().buffer as i64),
                _ if entry.is_optional() => Ok(0),
                _ => Err(Unsupported::NotOffered),
            };
        };
        let mut frame = Frame::new(&self.library.glue, &self.blocks, self.delivery.get());
        frame.fill(call)?;
        let args = &mut frame.args;
        args.client = self.client_address();
        match call {
            Call::New(_) => {
                self.replace_client(None);
                self.replace_client(Some(self.construct(function, args)));
            }
            Call::Copy { keep_copy: true } => {
                self.replace_client(Some(self.construct(function, args)));
            }
            Call::Copy { keep_copy: false } => self.destroy(self.construct(function, args)),
            Call::AssignTemporary => _ = self.invoke(function, args),
            Call::AssignToOther => {
                let constructors = [Entry::NewBare, Entry::NewClient];
                let new = constructors.into_iter().find_map(|new| self.library.function(new));
                let Some(new) = new else { return Ok(0) };
                let other = self.construct(new, args);
                self.invoke(function, args);
                self.replace_client(Some(other));
            }
            _ => return Ok(self.invoke(function, args)),
        }
        Ok(moves.into())
    }

    /// Makes the library's `nth` allocation from now fail, once; 1 is the next, and 0 is none.
    pub fn fail_allocation(&self, nth: usize) {
        self.heap.borrow_mut().fail(nth);
    }

    /// Whether the allocation named by the last [`Self::fail_allocation`] has been reached.
    pub fn allocation_failed(&self) -> bool {
        self.heap.borrow().failed
    }

    /// How many allocations the library has asked for, granted or not.
    pub fn allocations(&self) -> usize {
        self.heap.borrow().requests
    }

    pub fn plant(&self, plant: Plant) {
        let glue = &self.library.glue;
        let function = match plant {
            Plant::Overflow => glue.plant_overflow,
            Plant::Undefined => glue.plant_undefined,
            Plant::Leak => glue.plant_leak,
        };
        self.invoke(function, &Args::NONE);
    }

    /// Runs the shim over edge inputs. Returns how many checks failed, and names each on stderr.
    pub fn exercise_shim(&self) -> usize {
        self.invoke(self.library.glue.exercise_shim, &Args::NONE) as usize
    }

    /// Destroys the client, and returns the sizes of the blocks that the library has leaked.
    ///
    /// # Panics
    /// If called from the callback.
    pub fn finish(&self) -> Vec<usize> {
        assert!(!self.entered.get(), "{}", Unsupported::InsideCallback);
        self.replace_client(None);
        (self.library.glue.save_coverage)();
        self.heap.borrow_mut().take_leaks()
    }

    pub(super) fn deliver(&self, topic: *const u8, payload: *mut u8, length: u64) {
        let delivery = Delivery { topic, payload, length };
        let start = self.client_address().addr();
        let client = start..start + self.library.client_size;
        let outer = self.delivery.replace(Some(delivery));
        self.host.message(self, &Message { delivery, glue: &self.library.glue, client });
        self.delivery.set(outer);
    }

    /// The next number of a sequence that is the same for every handle.
    pub(super) fn random(&self) -> u32 {
        let draw = self.draws.replace(self.draws.get() + 1);
        xxhash_rust::xxh3::xxh3_64(&draw.to_le_bytes()) as u32
    }

    fn client_address(&self) -> *mut u8 {
        self.client.borrow().as_ref().map_or(std::ptr::null_mut(), |block| block.start)
    }

    /// Leaves the new object in `args.other`.
    fn construct(&self, constructor: Function, args: &mut Args) -> Block {
        let memory = Block::filled(&self.library.glue, self.library.client_size, DIRT);
        args.other = memory.start;
        self.invoke(constructor, args);
        memory
    }

    fn replace_client(&self, client: Option<Block>) {
        if let Some(old) = self.client.replace(client) {
            self.destroy(old);
        }
    }

    fn destroy(&self, client: Block) {
        if let Some(destructor) = self.library.function(Entry::Destroy) {
            self.invoke(destructor, &Args { client: client.start, ..Args::NONE });
        }
    }

    fn invoke(&self, function: Function, args: &Args) -> i64 {
        let outer = self.entered.replace(true);
        // SAFETY: `function` is this library's, and the pointers that it reads are live blocks, the
        // running callback's arguments, or NULL. The glue lets no exception out.
        let result = hooks::serving(self, || unsafe { (self.library.glue.invoke)(function, args) });
        self.entered.set(outer);
        result
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // A destructor that crashed now would hide the panic.
        if !std::thread::panicking() {
            self.replace_client(None);
        }
    }
}

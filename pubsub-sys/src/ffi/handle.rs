//! One client, and the calls that a sketch makes on it.

use std::cell::{Cell, RefCell};

use std::rc::Rc;

use client_api::{Call, Extension, SelfCheck};

use super::arguments::{Blocks, Frame, Unsupported};
use super::entry::{Entry, OPTIONAL, entry};
use super::hooks::{Caller, Host, Services};
use super::library::Library;
use super::machine::{Args, Block, Machine, Pointer};
use super::message::{DIRT, Delivery, Message};

/// A sketch with a client, and perhaps a second. Dropping it destroys them.
pub struct Handle {
    library: &'static Library,
    services: Services,
    blocks: Blocks,
    client: RefCell<Option<Block>>,
    /// The one that is not being called.
    parked: RefCell<Option<Block>>,
    /// The arguments of the innermost running callback.
    delivery: Cell<Option<Delivery>>,
    /// Whether the library is running, in which case its client must stay where it is.
    entered: Cell<bool>,
}

impl Handle {
    /// There is no client until a [`Call::New`].
    pub fn new(library: &'static Library, host: Rc<dyn Host>) -> Self {
        let (blocks, client, parked, delivery, entered) = Default::default();
        Self { library, services: Services::new(host), blocks, client, parked, delivery, entered }
    }

    /// The header's ten names for what `state()` gives, from `MQTT_CONNECTION_TIMEOUT` to
    /// `MQTT_CONNECT_UNAUTHORIZED`. One that is no macro has upstream 2.8's value.
    pub fn state_constants(&self) -> [i32; 10] {
        self.library.state_constants
    }

    /// Makes the call and returns its result, or 0 if that is no number. Copying and assigning
    /// give 1 when done. It may be used from [`Host::message`].
    pub fn call(&self, call: &Call) -> Result<i64, Unsupported> {
        let selected = self.library.select(call).ok_or(Unsupported::NotOffered)?;
        let Some(Extension::Second(call)) = call.extension() else {
            return self.make_if_it_fits(call, selected);
        };
        self.client.swap(&self.parked);
        let result = self.make_if_it_fits(call, selected);
        self.client.swap(&self.parked);
        result
    }

    fn make_if_it_fits(&self, call: &Call, selected: Entry) -> Result<i64, Unsupported> {
        self.machine().admit(call)?;
        let result = self.make(call, selected);
        if self.machine().ran_out_of_memory() { Err(Unsupported::NoRoom) } else { result }
    }

    fn make(&self, call: &Call, selected: Entry) -> Result<i64, Unsupported> {
        let constructs = call.constructor().is_some();
        if call.moves_the_client() && self.entered.get() {
            return Err(Unsupported::InsideCallback);
        }
        if !constructs && self.client.borrow().is_none() {
            return Err(Unsupported::NoClient);
        }
        let Some(function) = self.library.function(selected) else {
            return match selected {
                ["BufferSize", ..] => Ok(self.library.defaults().buffer as i64),
                _ if OPTIONAL.contains(&selected) => Ok(0),
                _ => Err(Unsupported::NotOffered),
            };
        };
        let mut frame = Frame::new(self.machine(), &self.blocks, self.delivery.get());
        frame.fill(call)?;
        let args = &mut frame.args;
        args.client = self.client_address();
        match call.extension() {
            _ if constructs => {
                self.replace_client(None);
                self.replace_client(Some(self.construct(function, args)));
            }
            Some(Extension::CopyClient { keep_copy: true }) => {
                self.replace_client(Some(self.construct(function, args)));
            }
            Some(Extension::CopyClient { keep_copy: false }) => {
                self.destroy(self.construct(function, args))
            }
            Some(Extension::AssignTemporary) => _ = self.invoke(function, args),
            Some(Extension::AssignToOther) => {
                let constructors = ["NewBare", "NewClient"].map(entry);
                let new = constructors.into_iter().find_map(|new| self.library.function(new));
                let Some(new) = new else { return Ok(0) };
                let other = self.construct(new, args);
                self.invoke(function, args);
                self.replace_client(Some(other));
            }
            Some(Extension::AssignToSecond) => {
                let second = self.parked.take().ok_or(Unsupported::NoClient)?;
                args.other = second.start;
                self.invoke(function, args);
                self.replace_client(Some(second));
            }
            Some(Extension::AssignToSelf) => {
                args.other = args.client;
                self.invoke(function, args);
            }
            _ => return Ok(self.invoke(function, args)),
        }
        Ok((!constructs).into())
    }

    /// Makes the library's `nth` allocation from now fail, once; 1 is the next, and 0 is none.
    pub fn fail_allocation(&self, nth: usize) {
        self.services.heap.borrow_mut().fail(nth);
    }

    /// How many allocations the library has asked for, granted or not.
    pub fn allocations(&self) -> usize {
        self.services.heap.borrow().requests
    }

    /// Gives how many of the shim's checks failed, and names each on stderr.
    ///
    /// # Safety
    /// `Overflow` and `Undefined` have undefined behaviour, unless the build's sanitizers end the process.
    pub unsafe fn self_check(&self, check: SelfCheck) -> i64 {
        let name = match check {
            SelfCheck::Shim => "ExerciseShim",
            SelfCheck::Overflow => "PlantOverflow",
            SelfCheck::Undefined => "PlantUndefined",
            SelfCheck::Leak => "PlantLeak",
        };
        let function = self.library.function(entry(name)).expect("every glue has the self-checks");
        self.invoke(function, &Args::default())
    }

    /// Destroys the client, and returns the sizes of the blocks that the library has leaked.
    ///
    /// # Panics
    /// If called from the callback.
    pub fn finish(&self) -> Vec<usize> {
        assert!(!self.entered.get(), "{}", Unsupported::InsideCallback);
        self.destroy_both();
        self.machine().finish();
        self.services.heap.borrow_mut().take_leaks()
    }

    fn deliver(&self, delivery: Delivery) {
        let client = (self.client_address(), self.library.client_size);
        let outer = self.delivery.replace(Some(delivery));
        self.services.host.message(&Message { delivery, machine: self.machine(), client });
        self.delivery.set(outer);
    }

    fn machine(&self) -> &'static dyn Machine {
        &*self.library.machine
    }

    fn client_address(&self) -> Pointer {
        self.client.borrow().as_ref().map_or(0, |block| block.start)
    }

    /// Leaves the new object in `args.other`.
    fn construct(&self, constructor: Pointer, args: &mut Args) -> Block {
        let memory = Block::filled(self.machine(), self.library.client_size, DIRT);
        args.other = memory.start;
        self.invoke(constructor, args);
        memory
    }

    fn replace_client(&self, client: Option<Block>) {
        if let Some(old) = self.client.replace(client) {
            self.destroy(old);
        }
    }

    fn destroy_both(&self) {
        self.replace_client(self.parked.take());
        self.replace_client(None);
    }

    fn destroy(&self, client: Block) {
        if let Some(destructor) = self.library.function(entry("Destroy")) {
            self.invoke(destructor, &Args { client: client.start, ..Args::default() });
        }
    }

    fn invoke(&self, function: Pointer, args: &Args) -> i64 {
        let outer = self.entered.replace(true);
        let caller =
            Caller { services: &self.services, deliver: &|delivery| self.deliver(delivery) };
        let result = self.machine().invoke(function, args, &caller);
        self.entered.set(outer);
        result
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // A destructor that crashed now would hide the panic.
        if !std::thread::panicking() {
            self.destroy_both();
        }
    }
}

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use client_api::*;
use pubsub_sys::*;
use tempfile::TempDir;

/// The least that is taken for a client. Its `state()` is left for a source to define.
pub const HEADER: &str = "#include <Client.h>
    struct PubSubClient {
        PubSubClient(Client&) {}
        void setServer(const char*, uint16_t) {}
        void connect(const char*) {}
        void publish() {}
        void subscribe() {}
        void loop() {}
        int state();
    };\n";

/// With a cache that lasts between runs, so that the shim is compiled once.
pub fn toolchain() -> Toolchain {
    Toolchain::new(Path::new(env!("CARGO_TARGET_TMPDIR")), None).unwrap()
}

pub fn recipe(folder: &Path, defines: &[&str]) -> Recipe {
    let defines = defines.iter().map(ToString::to_string).collect();
    Recipe { defines, ..Recipe::new(Source::Folder(folder.into()), false) }
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn load(path: &Path) -> &'static Library {
    // SAFETY: it is one of our own fixtures.
    Box::leak(Box::new(unsafe { Library::load(path) }.unwrap()))
}

pub fn library(name: &str, defines: &[&str]) -> &'static Library {
    load(&toolchain().build(&recipe(&fixture(name), defines)).unwrap().path)
}

/// A scratch folder with these files, whose name needs quoting in a shell and in a depfile.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("my café, #1 $").tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

/// Little-endian.
pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn subscribe(filter: &str) -> Call {
    Call::Subscribe { filter: filter.into(), qos: None }
}

pub fn publish(payload: impl Into<Arg>) -> Publish {
    Publish::text("t", payload)
}

type Callback = Box<dyn Fn(&Handle, &Message) -> String>;

/// A host that writes down what the client does.
#[derive(Default)]
pub struct Recorder {
    pub log: RefCell<String>,
    pub inbound: RefCell<VecDeque<u8>>,
    /// What it returns goes in the log.
    pub callback: RefCell<Option<Callback>>,
    client: RefCell<Weak<Handle>>,
}

impl Recorder {
    /// A recorder, and a handle whose client has been constructed.
    pub fn with_client(library: &'static Library) -> (Rc<Self>, Rc<Handle>) {
        let recorder = Rc::new(Self::default());
        let handle = Rc::new(Handle::new(library, recorder.clone()));
        recorder.client.replace(Rc::downgrade(&handle));
        handle.call(&Call::from(Constructor::Client)).unwrap();
        (recorder, handle)
    }

    fn note(&self, text: &str) {
        self.log.borrow_mut().push_str(text);
    }
}

impl Host for Recorder {
    fn millis(&self) -> u64 {
        0
    }
    fn delay(&self, _: u64) {}
    fn yield_now(&self) {}
    fn delay_microseconds(&self, _: u32) {}

    fn connect(&self, _: u8, host: &str, port: u16) -> i32 {
        self.note(&format!("{host}:{port};"));
        1
    }
    fn write(&self, _: u8, bytes: &[u8]) -> usize {
        self.note(&String::from_utf8_lossy(bytes));
        bytes.len()
    }
    fn available(&self, _: u8) -> i32 {
        self.inbound.borrow().len() as i32
    }
    fn read(&self, _: u8) -> i32 {
        self.inbound.borrow_mut().pop_front().map_or(-1, i32::from)
    }
    fn read_block(&self, _: u8, size: usize) -> Result<Vec<u8>, i32> {
        let inbound = &mut *self.inbound.borrow_mut();
        if inbound.is_empty() {
            Err(-1)
        } else {
            Ok(inbound.drain(..size.min(inbound.len())).collect())
        }
    }
    fn peek(&self, _: u8) -> i32 {
        self.inbound.borrow().front().copied().map_or(-1, i32::from)
    }
    fn flush(&self, _: u8) {}
    fn stop(&self, _: u8) {}
    fn connected(&self, transport: u8) -> bool {
        transport == 1
    }
    fn stream_write(&self, bytes: &[u8]) -> usize {
        self.note("stream;");
        bytes.len()
    }
    fn message(&self, message: &Message) {
        let client = self.client.borrow().upgrade().unwrap();
        let text = self.callback.borrow().as_ref().unwrap()(&client, message);
        self.note(&text);
    }
}

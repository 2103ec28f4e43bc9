//! rumqttc takes no custom socket, so it dials a Unix one whose far end is carried to the link.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};

use conform_harness::{HOST, PORT};
use mock_transport::{Link, Network};

/// The most that is carried at once. Every system's socket holds this much.
pub const CHUNK: usize = 4096;
/// Linux can name a socket without a file.
const NAMELESS: bool = cfg!(target_os = "linux");

/// A fresh address for rumqttc to dial.
pub fn address() -> String {
    let name = format!("pubsub-conform-{}-{:x}", std::process::id(), fastrand::u32(..));
    if NAMELESS {
        format!("\0{name}")
    } else {
        std::env::temp_dir().join(name).display().to_string()
    }
}

/// Like a system's network stack, it keeps what the link has not taken and offers it again.
pub struct Socket {
    network: Network,
    link: Link,
    stream: UnixStream,
    outbound: Vec<u8>,
    inbound: Vec<u8>,
    hung_up: bool,
}

impl Socket {
    /// Opens the link, and listens only while `dial` runs, so no later crash can leave a file.
    /// If the link is refused, so is the dial. It must be called inside a runtime.
    pub fn open<T>(
        network: &Network,
        address: &str,
        dial: impl FnOnce() -> T,
    ) -> (Option<Self>, T) {
        let link = network.link();
        if !link.connect(HOST, PORT) {
            return (None, dial());
        }
        // tokio's bind knows both kinds of address.
        let listener: UnixListener = tokio::net::UnixListener::bind(address)
            .and_then(|listener| listener.into_std())
            .expect("a Unix socket for rumqttc");
        let dialled = dial();
        if !NAMELESS {
            std::fs::remove_file(address).expect("the socket's file is ours");
        }
        let (stream, _) = listener.accept().expect("rumqttc dials in its first poll");
        stream.set_nonblocking(true).expect("an open socket");
        let (network, (outbound, inbound)) = (network.clone(), Default::default());
        let socket = Self { network, link, stream, outbound, inbound, hung_up: false };
        (Some(socket), dialled)
    }

    /// Carries what the client has written, and says whether the link took anything.
    pub fn carry_out(&mut self) -> bool {
        let mut moved = false;
        while self.has_outbound() && self.offer() {
            moved = true;
        }
        moved
    }

    /// Reads on only when the link has taken everything, so a blocked link blocks the client.
    fn has_outbound(&mut self) -> bool {
        if self.outbound.is_empty() {
            let mut chunk = [0; CHUNK];
            let length = self.stream.read(&mut chunk).unwrap_or(0);
            self.outbound.extend(&chunk[..length]);
        }
        !self.outbound.is_empty()
    }

    fn offer(&mut self) -> bool {
        // A short write may take nothing, once, on a link that is not blocked.
        let taken = (0..2).map(|_| self.link.write(&self.outbound)).find(|taken| *taken > 0);
        taken.map(|taken| self.outbound.drain(..taken)).is_some()
    }

    /// Tries a blocked link again.
    pub fn retry(&mut self) -> bool {
        !self.outbound.is_empty() && self.network.is_up() && self.carry_out()
    }

    /// Follows the client's close. What the link will not take now is lost.
    pub fn close(mut self) {
        self.carry_out();
        self.link.stop();
    }

    /// Carries at most this many bytes to the client, and says whether there were any.
    pub fn carry_in(&mut self, most: usize) -> bool {
        while self.inbound.len() < most && self.network.unread() > 0 {
            self.inbound.extend(self.link.read());
        }
        if self.inbound.is_empty() {
            return false;
        }
        let written = self.stream.write(&self.inbound);
        written.map(|length| self.inbound.drain(..length)).is_ok()
    }

    /// Shows the client, once, that the link is down and has nothing more to give.
    pub fn hang_up(&mut self) -> bool {
        let drained = self.inbound.is_empty() && self.network.unread() == 0;
        let due = !self.hung_up && drained && !self.network.is_up();
        if due {
            self.hung_up = true;
            // It fails only if the client has closed first.
            let _ = self.stream.shutdown(Shutdown::Both);
        }
        due
    }
}

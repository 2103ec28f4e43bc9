//! A TCP connection to mosquitto, a packet at a time.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::time::Duration;

use crate::{Failure, Outcome, expect_eq};
use mock_transport::Packet;
use mock_transport::wire::{self, Framing};

const PATIENCE: Duration = Duration::from_secs(5);

pub struct Peer(BufReader<TcpStream>);

fn trouble(error: io::Error) -> Box<Failure> {
    let actual = match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => format!("nothing came in {PATIENCE:?}"),
        _ => error.to_string(),
    };
    Failure::new("mosquitto answers", actual)
}

impl Peer {
    pub fn dial(port: u16) -> Outcome<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).map_err(trouble)?;
        stream.set_read_timeout(Some(PATIENCE)).and(stream.set_nodelay(true)).map_err(trouble)?;
        Ok(Self(BufReader::new(stream)))
    }

    pub fn send(&mut self, packet: &[u8]) -> Outcome {
        self.0.get_mut().write_all(packet).map_err(trouble)
    }

    /// The next packet, or `None` once mosquitto has closed.
    fn next(&mut self) -> Outcome<Option<Packet>> {
        let mut packet = Vec::new();
        while wire::framing(&packet) == Framing::Partial {
            match self.0.by_ref().bytes().next() {
                Some(byte) => packet.push(byte.map_err(trouble)?),
                None => break,
            }
        }
        Ok((!packet.is_empty()).then_some(Packet(packet)))
    }

    pub fn receive(&mut self) -> Outcome<Packet> {
        self.next()?.ok_or_else(|| Failure::new("mosquitto sends a packet", "it closes"))
    }

    pub fn expect(&mut self, packet: Packet) -> Outcome {
        expect_eq("mosquitto sends", self.receive()?, packet)
    }

    /// Closes, waits until mosquitto has done so too, and gives all that it still had to say.
    pub fn close(mut self) -> Outcome<Vec<Packet>> {
        // It fails only if mosquitto has closed first.
        let _ = self.0.get_ref().shutdown(Shutdown::Write);
        std::iter::from_fn(|| self.next().transpose()).collect()
    }
}

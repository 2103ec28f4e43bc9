//! What the application has set up, and what has been out of the ordinary.

use client_api::{Address, Call, Constructor, Extension, Reaction, Server, Settings, Sketch};
use mock_transport::Millis;

use crate::failure::{Outcome, Symptom, wrong};
use crate::habit::Habits;

#[derive(Default)]
pub struct Setup {
    pub habits: Habits,
    pub defaults: Settings,
    pub settings: Settings,
    /// Where it was set apart from the buffer in `settings`.
    pub send_buffer: Option<u16>,
    /// As `host:port`.
    pub server: Option<String>,
    pub has_transport: bool,
    pub has_callback: bool,
    pub has_stream: bool,
    /// The callback writes a NUL after the payload.
    pub terminates: bool,
    /// The shortest timer that the client has had.
    pub shortest_timer: Millis,
    /// The broker or the application has been made slow, so a timer may run out.
    pub is_slow: bool,
    /// Memory runs short, or there is a second transport: only wrong deeds are judged, not omissions.
    pub is_impaired: bool,
}

/// What has been out of the ordinary since a connection last closed.
#[derive(Default)]
pub struct Trouble {
    /// A right client may close.
    pub excuses_closing: bool,
    /// A right client may need more than one try to write.
    pub delays_writing: bool,
    pub prevents_writing: bool,
}

impl Setup {
    /// The parameter has 16 bits in most of the family.
    pub fn capacity(&self) -> usize {
        usize::from(self.settings.buffer as u16)
    }

    pub fn send_capacity(&self) -> usize {
        self.send_buffer.map_or(self.capacity(), usize::from)
    }

    /// A client that was given no server may dial an empty one, on no port or one of MQTT's own.
    pub fn expect_dialled(&self, address: &str) -> Outcome {
        let is_blank =
            |(host, port)| matches!(host, "" | "0.0.0.0") && matches!(port, "0" | "1883" | "8883");
        let actual = format_args!("dials {}", address.escape_debug());
        match &self.server {
            // The name may not have found room.
            _ if self.is_impaired => Ok(()),
            Some(server) if server != address => {
                wrong(Symptom::WrongAddress, format!("dials {}", server.escape_debug()), actual)
            }
            None if !address.rsplit_once(':').is_some_and(is_blank) => {
                wrong(Symptom::WrongAddress, "dials nothing, since no server is set", actual)
            }
            _ => Ok(()),
        }
    }

    /// Follows a call that has returned, and says whether it changes how packets are handled.
    pub fn follow(&mut self, call: &Call, value: i64) -> bool {
        use Extension::*;
        if let Some(constructor) = call.constructor() {
            self.construct(constructor);
        }
        match call {
            Call::SetBufferSize(_) | Call::Extension(SetBufferSizes { .. }) if value == 0 => {}
            Call::SetKeepAlive(_) | Call::SetSocketTimeout(_) => self.settings.apply(call),
            Call::SetBufferSize(_) => {
                self.settings.apply(call);
                self.send_buffer = None;
            }
            Call::Extension(SetBufferSizes { receive, send }) => {
                (self.settings.buffer, self.send_buffer) = (usize::from(*receive), Some(*send))
            }
            Call::New(_) | Call::Disconnect | Call::Extension(Construct(_)) => {}
            Call::Extension(SetCallback(set)) => self.has_callback = *set,
            Call::Extension(SetCapturingCallback) => self.has_callback = true,
            Call::Extension(SetStream) => self.has_stream = true,
            Call::Extension(SetClient(transport)) => {
                self.has_transport = true;
                self.is_impaired |= *transport != 0;
            }
            Call::Extension(AssignTemporary) if value != 0 => self.construct(Constructor::Client),
            Call::Extension(SetServer(server)) => {
                self.server = Some(dialled_as(server));
                return false;
            }
            Call::Extension(Sketch(sketch)) => {
                self.arrange(sketch);
                return false;
            }
            _ => return false,
        }
        // A keep-alive of 0 is none.
        let keep_alive = Some(self.settings.keep_alive_ms()).filter(|time| *time > 0);
        let shortest = keep_alive.unwrap_or(Millis::MAX).min(self.settings.timeout_ms());
        self.shortest_timer = self.shortest_timer.min(shortest);
        true
    }

    fn construct(&mut self, constructor: Constructor) {
        (self.settings, self.shortest_timer) = (self.defaults, Millis::MAX);
        self.send_buffer = None;
        self.has_transport = constructor != Constructor::Bare;
        (self.server, self.has_callback, self.has_stream) = match constructor {
            Constructor::Server { server, callback, stream } => {
                (Some(dialled_as(&server)), callback, stream)
            }
            _ => (None, false, false),
        };
    }

    fn arrange(&mut self, sketch: &Sketch) {
        match sketch {
            Sketch::OnMessage(None) => self.terminates = false,
            Sketch::OnMessage(Some(Reaction::Terminate)) => self.terminates = true,
            Sketch::FailAllocation(_) | Sketch::OpenTransport(1..) => self.is_impaired = true,
            _ => {}
        }
    }
}

fn dialled_as(Server { address, port }: &Server) -> String {
    match address {
        Address::Ip([a, b, c, d]) | Address::Octets([a, b, c, d]) => {
            format!("{a}.{b}.{c}.{d}:{port}")
        }
        Address::Host(name) | Address::TemporaryHost(name) | Address::ReusedHost(name) => {
            format!("{name}:{port}")
        }
    }
}

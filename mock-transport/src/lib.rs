//! A deterministic network for testing MQTT 3.1.1 clients: a virtual clock, a link with faults,
//! a scripted broker, a wire monitor and a timeline. Nothing here sleeps or opens a socket.
//!
//! A test holds the [`Network`]; the client under test gets its [`Link`], or a [`Transport`],
//! which is Arduino's `Client` over that link.
//!
//! ```
//! use mock_transport::packet::{connack, connect, publish};
//! use mock_transport::{Network, Stimulus};
//!
//! let network = Network::new();
//! let link = network.link();
//!
//! // The broker answers CONNECT by itself.
//! assert!(link.connect("broker.test", 1883));
//! link.write(&connect("n1", 15));
//! assert_eq!(link.read_available(), *connack(0));
//!
//! // Inbound packets arrive when the script says so.
//! network.script(Stimulus::send(publish("lamp/set", "on")).after(500));
//! assert_eq!(link.available(), 0);
//! network.advance(500);
//! assert_eq!(link.read_available(), *publish("lamp/set", "on"));
//!
//! // The monitor cites the statement that the client breaks.
//! link.write(&publish("lamp/#", "on"));
//! assert_eq!(network.violations()[0].rule, "MQTT-3.3.2-2");
//! println!("{}", network.timeline());
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod broker;
mod clock;
mod connection;
mod link;
mod monitor;
mod network;
pub mod notation;
mod outlook;
pub mod packet;
mod quirk;
mod relay;
mod session;
mod stimulus;
mod tap;
mod timeline;
mod transport;
pub mod wire;
mod world;

pub use clock::Millis;
pub use link::Link;
pub use monitor::Monitor;
pub use network::Network;
pub use outlook::Outlook;
pub use packet::Packet;
pub use quirk::Quirk;
pub use relay::Relay;
pub use session::{Arrival, Session};
pub use stimulus::{Fault, Pace, Request, Stimulus};
pub use tap::Traffic;
pub use timeline::{Entry, Event, Line, Party, Timeline};
pub use transport::Transport;
pub use wire::Violation;
pub use world::Usage;

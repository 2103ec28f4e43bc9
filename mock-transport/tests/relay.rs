//! A relay stands in for the scripted broker.

use std::cell::RefCell;
use std::rc::Rc;

use mock_transport::packet::{connect, publish};
use mock_transport::{Network, Relay, wire};

/// A CONNACK that the scripted broker would not give to a clean session.
const RESUMED: [u8; 4] = [0x20, 2, 1, 0];

#[derive(Default)]
struct Resumer(RefCell<Vec<String>>);

impl Relay for Resumer {
    fn open(&self) {
        self.0.borrow_mut().push("open".into());
    }

    fn exchange(&self, packet: &[u8], scripted: Option<&[u8]>) -> Vec<u8> {
        let answer = scripted.map_or("nothing".into(), wire::describe);
        self.0.borrow_mut().push(format!("{:#x} draws {answer}", packet[0]));
        scripted.map_or(Vec::new(), |_| RESUMED.to_vec())
    }

    fn close(&self) {
        self.0.borrow_mut().push("close".into());
    }
}

#[test]
fn a_relay_gets_whole_packets_and_the_client_hears_only_its_answers() {
    let (network, relay) = (Network::new(), Rc::new(Resumer::default()));
    network.relay_to(relay.clone());
    let link = network.link();
    link.connect("broker.test", 1883);
    connect("n1", 15).then(publish("a", "1")).chunks(3).for_each(|piece| _ = link.write(piece));
    assert_eq!(link.read_available(), RESUMED);
    link.stop();
    let seen = ["open", "0x10 draws CONNACK code=0", "0x30 draws nothing", "close"];
    assert_eq!(*relay.0.borrow(), seen);
}

//! What an outlook promises is what the transport then does.

use mock_transport::packet::{connect, pingreq, publish};
use mock_transport::{Fault, Network, Quirk, Stimulus, Transport};
use rstest::rstest;

/// With seven bytes to read.
fn after(stimulus: impl Into<Stimulus>) -> (Network, Transport) {
    let network = Network::new();
    let transport = network.transport();
    transport.connect("broker.test", 1883);
    transport.write(&connect("n1", 15));
    assert_eq!(transport.read_block(4).unwrap().len(), 4);
    network.script(Stimulus::send(publish("a", "xy")));
    network.script(stimulus);
    (network, transport)
}

#[rstest]
#[case(Stimulus::Unmute, 7)]
#[case(Fault::FailRead(3), 3)]
#[case(Fault::FailReadAndPause(2, 50), 2)]
#[case(Fault::DropAfterReading(3), 2)]
#[case(Fault::Close(0), 6)]
fn input_ends_before_anything_changes(#[case] stimulus: impl Into<Stimulus>, #[case] count: usize) {
    let (_, transport) = after(stimulus);
    let outlook = transport.outlook().unwrap();
    assert_eq!(outlook.input.len(), count);
    assert_eq!(transport.read_block(count), Ok(outlook.input));
    assert_eq!(transport.available() as usize, outlook.available - count);
    assert_eq!(transport.connected(), outlook.connected);
}

#[rstest]
#[case(Fault::ShortWrite(4), 4)]
#[case(Fault::DropAfterWriting(5), 4)]
#[case(Quirk::WriteTakes(10), 0)]
fn room_ends_before_anything_changes(#[case] stimulus: impl Into<Stimulus>, #[case] room: usize) {
    let (network, transport) = after(stimulus);
    assert_eq!(transport.outlook().unwrap().room, room);
    (0..room / 2).for_each(|_| assert_eq!(transport.write(&pingreq()), 2));
    assert!(network.is_up() && network.now() == 0);
}

#[test]
fn quiet_ends_just_before_the_next_event() {
    let (network, transport) = after(Fault::Close(40));
    transport.delay(transport.outlook().unwrap().quiet);
    assert!(network.is_up());
    transport.delay(1);
    assert!(!network.is_up());
}

#[test]
fn there_is_none_where_a_poll_sends_output() {
    assert_eq!(after(Quirk::HoldsOutput).1.outlook(), None);
}

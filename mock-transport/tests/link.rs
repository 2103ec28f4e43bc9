//! The link's semantics, the clock and the broker's answers, as a client meets them.

use mock_transport::notation::{Hex, Text, abc};
use mock_transport::packet::*;
use mock_transport::{Event, Fault, Link, Network, Request, Stimulus};
use rstest::rstest;

fn connected() -> (Network, Link) {
    let network = Network::new();
    let link = network.link();
    assert!(link.connect("broker.test", 1883));
    link.write(&connect("n1", 15));
    assert_eq!(link.read_available(), *connack(0));
    network.take_sent();
    network.begin_call();
    (network, link)
}

#[rstest]
#[case(subscribe(0x1234, "a/#", 1), suback(0x1234, &[1]))]
#[case(unsubscribe(0xfffe, "a"), unsuback(0xfffe))]
#[case(pingreq(), pingresp())]
#[case(publish("a", "x"), hex(""))]
#[case(publish("a", "x").qos1(9), puback(9))]
#[case(publish("a", "x").qos2(9), pubrec(9))]
#[case(pubrec(9), pubrel(9))]
#[case(pubrel(9), pubcomp(9))]
fn the_broker_answers_under_the_clients_id(#[case] request: Packet, #[case] answer: Packet) {
    let (_, link) = connected();
    request.chunks(1).for_each(|byte| assert_eq!(link.write(byte), 1));
    assert_eq!(link.read_available(), *answer);
}

#[test]
fn a_scripted_answer_is_given_once_and_a_muted_broker_gives_none() {
    let (network, link) = connected();
    let ping = || (link.write(&pingreq()), link.read_available()).1;
    network.script(Stimulus::answer(Request::Ping, hex("d1 00")));
    assert_eq!([ping(), ping()], [[0xd1, 0], [0xd0, 0]]);
    network.script(Stimulus::Mute(None));
    assert_eq!(ping(), []);
    network.script(Stimulus::Unmute);
    assert_eq!(ping(), *pingresp());
}

#[test]
fn the_broker_holds_an_answer_until_its_own_packet_is_whole() {
    let ((network, link), message) = (connected(), publish("a", "x"));
    network.script(Stimulus::send(&message[..3]));
    link.write(&pingreq());
    network.script(Stimulus::send(&message[3..]));
    assert_eq!(link.read_available(), *message.then(pingresp()));
}

#[test]
fn the_broker_closes_after_a_refusal() {
    let network = Network::new();
    network.script(Stimulus::answer(Request::Connect, connack(5)));
    let link = network.link();
    link.connect("broker.test", 1883);
    link.write(&connect("n1", 15));
    assert_eq!(link.read_available(), *connack(5));
    assert!(!network.is_up());
}

#[test]
fn a_session_is_present_until_a_clean_connect() {
    let link = Network::new().link();
    let present = [0, 0, 2, 0].map(|flags| {
        link.connect("broker.test", 1883);
        link.write(&frame(0x10, field("MQTT").then([4, flags, 0, 15]).then(field("n1"))));
        link.read_available()[2]
    });
    assert_eq!(present, [0, 1, 0, 0]);
}

#[rstest]
#[case(Fault::ShortWrite(5), [4, 1, 4], true)]
#[case(Fault::ShortWrite(4), [4, 0, 4], true)]
#[case(Fault::BlockWrites(5), [4, 1, 0], true)]
#[case(Fault::LimitWrites(3), [3, 3, 3], true)]
#[case(Fault::DropAfterWriting(5), [4, 1, 0], false)]
#[case(Fault::Close(0), [0, 0, 0], false)]
fn write_faults(#[case] fault: Fault, #[case] taken: [usize; 3], #[case] up: bool) {
    let (network, link) = connected();
    network.script(fault);
    assert_eq!([(); 3].map(|()| link.write(&[0x30, 0x7f, 0, 1])), taken);
    assert_eq!((network.take_sent().len(), link.connected()), (taken.iter().sum(), up));
}

#[rstest]
#[case(Fault::FailRead(1), [Some(1), None, Some(2)], true)]
#[case(Fault::DropAfterReading(1), [Some(1), None, None], false)]
#[case(Fault::Close(0), [Some(1), Some(2), None], false)]
fn read_faults(#[case] fault: Fault, #[case] read: [Option<u8>; 3], #[case] up: bool) {
    let (network, link) = connected();
    network.script(Stimulus::send([1, 2]));
    network.script(fault);
    assert!(link.connected(), "unread bytes keep the link connected");
    assert_eq!(([(); 3].map(|()| link.read()), link.connected()), (read, up));
}

#[test]
fn a_pause_hides_bytes_until_it_ends() {
    let (network, link) = connected();
    network.script(Stimulus::send([1, 2]));
    network.script(Fault::FailReadAndPause(1, 50));
    assert_eq!((link.read(), link.available(), link.read()), (Some(1), 1, None));
    assert_eq!((link.available(), link.connected()), (0, true));
    network.advance(50);
    assert_eq!(link.read(), Some(2));
}

#[test]
fn stopping_drops_unread_bytes_and_pending_faults() {
    let (network, link) = connected();
    network.script(Stimulus::send([1]));
    network.script(Fault::BlockWrites(0));
    network.script(Stimulus::RefuseConnect);
    assert_eq!([link.connect("b", 1), link.connect("b", 1)], [false, true]);
    assert_eq!((link.available(), link.write(&[0x10])), (0, 1));
}

#[test]
fn a_waiting_client_sees_each_piece_at_its_time() {
    let (network, link) = connected();
    network.script(Stimulus::send([1, 2, 3]).after(100).trickled(2, 50));
    let arrivals = [(); 3].map(|()| {
        while link.read().is_none() {}
        network.now()
    });
    assert_eq!(arrivals, [100, 100, 150]);
    assert_eq!(network.usage().longest_without_yield, 150);
}

#[test]
fn an_idle_poll_is_free_and_a_busy_wait_ends() {
    let (network, link) = connected();
    assert_eq!((link.available(), network.now()), (0, 0));
    network.script(Stimulus::ClockWrapsIn(5));
    let start = link.millis();
    while link.millis().wrapping_sub(start) < 20 {}
    assert_eq!((network.now(), link.millis()), (20, 15));
}

#[rstest]
#[case(|link: &Link| link.available())]
#[case(|link: &Link| link.write(&[]))]
#[case(|link: &Link| link.write(&[0; 4096]))]
#[should_panic(expected = "the client hangs")]
fn an_endless_loop_is_a_hang(#[case] step: fn(&Link) -> usize) {
    let (_network, link) = connected();
    loop {
        step(&link);
    }
}

#[test]
fn the_timeline_joins_writes_and_decodes_packets() {
    let (network, link) = connected();
    network.advance(20);
    network.record(|| Event::Step("publish".into()));
    publish("a", "\x1b")
        .qos1(7)
        .chunks(3)
        .for_each(|piece| assert_eq!(link.write(piece), piece.len()));
    let printed = network.timeline().to_string();
    let expected = "     20ms  publish
     20ms  | tx 32 06 00 01 61 00 07 1b   # PUBLISH \"a\" \"\\x1b\" qos=1 id=7
     20ms  | rx 40 02 00 07   # PUBACK id=7\n";
    assert!(printed.ends_with(expected), "{printed}");
}

#[test]
fn long_runs_are_written_short() {
    let bytes = [b"\x01", abc(300).as_bytes(), &[b'z'; 64]].concat();
    assert_eq!(Hex(&bytes).to_string(), "01 abc(300) 7a*64");
    assert_eq!(Text(&bytes).to_string(), r#""\x01"+abc(300)+"z"*64"#);
}

#[test]
fn a_coarse_clock_skips_values() {
    let network = Network::new();
    let (link, start) = (network.link(), network.link().millis());
    network.script(Stimulus::ClockTicksBy(7));
    let after = |time| {
        network.advance(time);
        link.millis() - start
    };
    assert_eq!([6, 1, 13].map(after), [0, 7, 14]);
}

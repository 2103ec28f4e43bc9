//! Each quirk, as a sketch meets it, beside what the plain transport does.

use mock_transport::Quirk::{self, *};
use mock_transport::packet::*;
use mock_transport::{Fault, Network, Stimulus, Transport};
use rstest::rstest;

fn connected(quirk: Option<Quirk>) -> (Network, Transport) {
    let network = Network::new();
    let transport = network.transport();
    assert_eq!(transport.connect("broker.test", 1883), 1);
    transport.write(&connect("n1", 15));
    assert_eq!(transport.read_block(9), Ok(connack(0).0));
    quirk.into_iter().for_each(|quirk| network.script(quirk));
    network.begin_call();
    (network, transport)
}

type Experiment = fn(&Network, &Transport) -> i64;

#[rstest]
#[case(FlushDropsInput, |n: &Network, t: &Transport| {
    n.script(Stimulus::send(pingresp()));
    t.write(&unsubscribe(1, "a"));
    t.flush();
    t.available().into()
}, [6, 4])]
#[case(HoldsOutput, |n: &Network, t: &Transport| {
    t.write(&pingreq());
    let before = n.unread() as i64;
    t.flush();
    n.unread() as i64 - before
}, [0, 2])]
#[case(BlockReadGivesZero, |_: &Network, t: &Transport| {
    t.read_block(4).map_or_else(i64::from, |block| block.len() as i64)
}, [-1, 0])]
#[case(ClosesBeforeRead, |n: &Network, t: &Transport| {
    n.script(Stimulus::send(pingresp()));
    n.script(Fault::Close(0));
    assert_eq!(t.available(), 2);
    t.connected().into()
}, [1, 0])]
#[case(ConnectFailsWith(-2), |n: &Network, t: &Transport| {
    n.script(Stimulus::RefuseConnect);
    t.connect("broker.test", 1883).into()
}, [0, -2])]
#[case(ReadFailsWith(-76), |n: &Network, t: &Transport| {
    assert_eq!(t.read(), -1);
    n.script(Stimulus::send(pingresp()));
    n.script(Fault::FailRead(0));
    let code = t.read();
    assert_eq!(t.connected(), code == -1);
    code.into()
}, [-1, -76])]
#[case(AvailableFailsWith(-76), |n: &Network, t: &Transport| {
    n.script(Fault::Close(0));
    (t.available() + t.available()).into()
}, [0, -76])]
#[case(WriteFailsWith(-9999), |n: &Network, t: &Transport| {
    n.script(Fault::BlockWrites(1));
    assert_eq!(t.write(&pingreq()), 1);
    t.write(&[0]) as i64
}, [0, -9999])]
#[case(DialTakes(90_000), |n: &Network, t: &Transport| {
    n.set_patience(1000);
    assert_eq!(t.connect("broker.test", 1883), 1);
    n.now() as i64
}, [0, 90_000])]
#[case(WriteTakes(20), |n: &Network, t: &Transport| {
    pingreq().chunks(1).for_each(|byte| _ = t.write(byte));
    n.now() as i64
}, [0, 40])]
#[case(ShortWriteTakes(5000), |n: &Network, t: &Transport| {
    n.script(Fault::ShortWrite(3));
    assert_eq!([t.write(&pingreq()), t.write(&pingreq())], [2, 1]);
    n.now() as i64
}, [0, 5000])]
#[case(PollYields, |n: &Network, t: &Transport| {
    while n.now() < 50 { t.available(); }
    n.usage().longest_without_yield as i64
}, [50, 1])]
#[case(YieldStarves, |n: &Network, t: &Transport| {
    while n.now() < 50 { t.delay(0); }
    t.delay(1);
    n.usage().longest_without_yield as i64
}, [1, 50])]
fn a_quirk_changes_what_the_plain_transport_does(
    #[case] quirk: Quirk,
    #[case] experiment: Experiment,
    #[case] without_and_with: [i64; 2],
) {
    let results = [None, Some(quirk)].map(connected).map(|(n, t)| experiment(&n, &t));
    assert_eq!(results, without_and_with);
    let row = |line: &&str| line.starts_with(&format!("| `{}` |", quirk.name()));
    let documented = include_str!("../../docs/boards.md").lines().find(row).unwrap();
    assert!(documented.contains(&format!("| {} |", quirk.seen_on())), "{documented}");
}

#[test]
fn busy_waits_add_up_and_let_no_other_task_run() {
    let (network, transport) = connected(None);
    (0..40).for_each(|_| transport.delay_microseconds(250));
    assert_eq!((network.now(), network.usage().longest_without_yield), (10, 10));
}

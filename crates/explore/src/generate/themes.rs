//! The ways in which a conversation departs from ordinary traffic.

use client_api::{Address, Board, Call, Constructor, Extension, Reaction, Server, Sketch};
use conform_harness::{HOST, PORT, Step};
use mock_transport::{Fault, Quirk, Request, Stimulus};

use super::author::Author;

pub struct Theme {
    /// Those that often crash a client, or make it wait, weigh less: both cost a hundred scenarios.
    pub weight: u32,
    pub constructs: bool,
    /// Done once, before connecting.
    pub before: fn(&mut Author),
    pub during: fn(&mut Author),
}

const fn theme(weight: u32, before: fn(&mut Author), during: fn(&mut Author)) -> Theme {
    Theme { weight, constructs: false, before, during }
}

fn nothing(_: &mut Author) {}

fn impatient(a: &mut Author) {
    a.call(Call::SetSocketTimeout(1));
}

fn ordinary(a: &mut Author) {
    a.ordinary_move();
}

pub static THEMES: [Theme; 25] = [
    theme(12, nothing, message_at_an_edge),
    theme(4, |a| a.call(Reaction::Terminate), message_at_an_edge),
    theme(5, |a| a.call(Extension::SetStream), message_at_an_edge),
    theme(3, impatient, |a| receive(a, Author::message_with_false_length)),
    theme(6, nothing, |a| receive(a, Author::illegal_message)),
    theme(6, nothing, |a| receive(a, Author::stray_control)),
    theme(2, impatient, |a| receive(a, Author::odd_remaining_length)),
    theme(2, impatient, |a| receive(a, Author::mutated_message)),
    theme(6, nothing, exactly_once),
    theme(3, impatient, stall),
    theme(3, impatient, odd_connect),
    theme(12, nothing, write_fault),
    theme(6, impatient, read_fault),
    theme(8, quirks, meet_a_quirk),
    theme(10, nothing, |a| a.request_at_an_edge()),
    theme(2, nothing, |a| a.publish_from_flash()),
    theme(5, nothing, |a| if a.one_in(3) { a.bad_connect() } else { a.bad_request() }),
    theme(7, nothing, |a| if a.one_in(3) { a.stream_to_an_edge() } else { a.stream_wrongly() }),
    theme(
        8,
        |a| a.reactions().into_iter().for_each(|reaction| a.call(reaction)),
        |a| a.receive_messages(),
    ),
    theme(4, timers, pass_time),
    theme(4, nothing, change_settings),
    theme(2, nothing, fail_allocation),
    theme(1, tiny_buffer, ordinary),
    theme(1, nothing, change_transport),
    Theme { constructs: true, ..theme(2, construct, ordinary) },
];

fn receive<'a>(a: &mut Author<'a>, make: fn(&mut Author<'a>) -> Vec<u8>) {
    let bytes = make(a);
    a.receive(bytes);
}

fn message_at_an_edge(a: &mut Author) {
    let edge = a.pick(&[a.capacity(), a.capacity(), a.capacity(), 129, a.capacity() + 40]);
    let total = a.around(edge, 2, 3);
    let message = a.message_of(total);
    a.receive(message);
}

fn exactly_once(a: &mut Author) {
    let [first, repeat] = a.exactly_once();
    let repeats = a.rng.bool();
    if repeats {
        // A broker repeats a message only until it has seen the PUBREC.
        a.step(Stimulus::Mute(Some(Request::Pubrec)));
    }
    a.receive(first);
    if repeats {
        a.step(Step::Run(0));
        a.step(Stimulus::Unmute);
        a.receive(repeat);
    }
}

/// Silence inside a packet, for just less or rather more than the time-out.
fn stall(a: &mut Author) {
    let (message, inner) = a.nested_message();
    let cut = if a.rng.bool() { inner } else { a.rng.usize(1..message.len()) };
    let silence = a.pick(&[
        a.settings.timeout_ms() / 2,
        a.settings.timeout_ms() + 1000,
        a.settings.timeout_ms() + 1000,
    ]);
    a.step(Stimulus::send(&message[..cut]));
    a.step(Stimulus::send(&message[cut..]).after(silence));
    a.step(Step::Run(silence));
}

fn odd_connect(a: &mut Author) {
    a.call(Call::Disconnect);
    let obstacle = match a.rng.u8(..10) {
        0 => Stimulus::RefuseConnect,
        1 => Fault::Close(5).into(),
        2 => Fault::ShortWrite(a.rng.usize(..16)).into(),
        _ => Stimulus::answer(Request::Connect, a.odd_connack()),
    };
    a.step(obstacle);
    a.connect();
    if a.rng.bool() {
        a.connect();
    }
}

fn write_fault(a: &mut Author) {
    let room = a.rng.usize(..12);
    let fault = match a.rng.u8(..8) {
        0 => Fault::BlockWrites(room),
        1 => Fault::LimitWrites(room + 1),
        2 => Fault::DropAfterWriting(room),
        _ => Fault::ShortWrite(room),
    };
    a.step(fault);
    for _ in 0..2 {
        match a.rng.u8(..6) {
            0 => a.stream_rightly(),
            1 | 2 => a.receive_messages(),
            _ => a.ordinary_request(),
        }
    }
    a.connect();
}

fn read_fault(a: &mut Author) {
    let count = a.rng.usize(..12);
    let fault = a.pick(&[Fault::FailRead(count), Fault::DropAfterReading(count), Fault::Close(0)]);
    a.step(fault);
    a.receive_messages();
    a.connect();
}

/// A board's own quirks, or those of another `Client`.
fn quirks(a: &mut Author) {
    use Quirk::*;
    if !(a.offers)(&Sketch::OpenTransport(0).into()) {
        return;
    }
    impatient(a);
    let is_for = |board| [Board::Host, board].contains(&a.settings.board);
    let cores = [(Board::Esp8266, Quirk::ESP8266), (Board::Esp32, Quirk::ESP32)];
    let cores = cores.into_iter().filter(|(board, _)| is_for(*board)).map(|(_, quirks)| quirks);
    let others: [&[Quirk]; 5] = [
        &[HoldsOutput],
        &[ConnectFailsWith(-1)],
        &[DialTakes(3000), ReadFailsWith(-76), AvailableFailsWith(-76)],
        &[WriteTakes(20), WriteFailsWith(-1), BlockReadGivesZero],
        &[ShortWriteTakes(5000)],
    ];
    let transports = Vec::from_iter(cores.chain(others));
    a.pick(&transports).iter().for_each(|quirk| a.step(*quirk));
}

/// Most quirks show only when something else goes wrong.
fn meet_a_quirk(a: &mut Author) {
    let moves: [fn(&mut Author); 4] = [write_fault, read_fault, odd_connect, ordinary];
    a.pick(&moves)(a);
}

fn timers(a: &mut Author) {
    let seconds = a.pick(&[0, 1, 1, 2]);
    a.call(Call::SetKeepAlive(seconds));
    let stimulus = match a.rng.u8(..4) {
        0 => Stimulus::ClockWrapsIn(a.rng.u64(..=2 * a.keep_alive())),
        1 => Stimulus::Latency(a.pick(&[1, 20])),
        2 => Stimulus::Mute(Some(Request::Ping)),
        _ => return,
    };
    a.step(stimulus);
}

fn pass_time(a: &mut Author) {
    let time =
        a.pick(&[a.keep_alive() / 2, a.keep_alive(), a.keep_alive() + 1, 2 * a.keep_alive() + 200]);
    let step = if a.one_in(3) { Step::Wait(time) } else { Step::Run(time) };
    a.step(step);
}

fn change_settings(a: &mut Author) {
    match a.rng.u8(..6) {
        0 => a.call(Extension::SetCallback(false)),
        1 => a.pick_call(&[
            Call::from(Extension::SetCallback(true)),
            Call::from(Extension::SetCapturingCallback),
        ]),
        2 => a.step(Stimulus::Grant(vec![0x80])),
        3 => a.call(Extension::SetStream),
        _ => {
            let size = a.pick(&[24, 32, 100, 130, 400]);
            a.call(Call::SetBufferSize(size));
        }
    }
    a.receive_messages();
}

fn fail_allocation(a: &mut Author) {
    let nth = a.rng.usize(1..=2);
    a.call(Sketch::FailAllocation(nth));
    match a.rng.u8(..3) {
        0 => a.call(Call::SetBufferSize(2 * a.capacity() as u32)),
        1 => exactly_once(a),
        _ => a.ordinary_request(),
    }
    message_at_an_edge(a);
}

fn tiny_buffer(a: &mut Author) {
    let size = a.rng.usize(..24);
    a.call(Call::SetBufferSize(size as u32));
}

/// Only once: no client can tell that the transport it has was opened anew.
fn change_transport(a: &mut Author) {
    let open = Call::from(Sketch::OpenTransport(1));
    if !a.steps.contains(&Step::Call(open.clone())) && a.offer(open) {
        a.call(Extension::SetClient(1));
        a.connect();
        a.ordinary_request();
    }
}

/// Any constructor, with most of what it leaves out set afterwards.
fn construct(a: &mut Author) {
    if !(a.offers)(&Constructor::Bare.into()) {
        return;
    }
    let ip = [192, 0, 2, 1];
    let host = if a.one_in(4) { Address::TemporaryHost } else { Address::Host };
    let address = a.pick(&[Address::Ip(ip), Address::Octets(ip), host(HOST.into())]);
    let (server, callback, stream) = (Server { address, port: PORT }, a.rng.bool(), a.one_in(4));
    let whole = Constructor::Server { server: server.clone(), callback, stream };
    let constructor = a.pick(&[Constructor::Bare, Constructor::Client, whole.clone(), whole]);
    if a.one_in(12) {
        a.call(Sketch::FailAllocation(1));
    }
    a.call(constructor);
    if a.one_in(6) {
        let copies = [true, false].map(|keep_copy| Call::from(Extension::CopyClient { keep_copy }));
        a.pick_call(
            &[
                &copies[..],
                &[Call::from(Extension::AssignTemporary), Call::from(Extension::AssignToOther)],
            ]
            .concat(),
        );
    }
    for setter in [
        Call::from(Extension::SetClient(0)),
        Call::from(Extension::SetServer(server)),
        Call::from(Extension::SetCallback(true)),
    ] {
        if !a.one_in(10) {
            a.call(setter);
        }
    }
}

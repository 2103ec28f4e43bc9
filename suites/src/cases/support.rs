//! Fixtures that the cases of several topics share.

use client_api::*;
use conform_harness::*;
use mock_transport::notation::abc;
use mock_transport::packet::*;
use mock_transport::{Fault, Millis, Stimulus};

/// Values of `state()`.
pub const TIMED_OUT: i64 = -4;
pub const LOST: i64 = -3;
pub const CONNECT_FAILED: i64 = -2;
pub const DISCONNECTED: i64 = -1;
pub const CONNECTED: i64 = 0;

/// How late a ping or a time-out may be and still count as on time. The sketch calls `loop()`
/// only every `LOOP_PERIOD`, and the family acts just after its interval has passed.
pub const TOLERANCE: Millis = 250;

/// What the family sets aside in its buffer for a fixed header, however short that turns out.
pub const HEADER_ROOM: usize = 5;

pub const IP: [u8; 4] = [192, 0, 2, 7];

pub fn server(address: Address) -> Server {
    Server { address, port: PORT }
}

/// Where the payload of `publish_P` lies in a case that is not about reading flash: in RAM, if the board allows.
pub fn plainest_memory(t: &Test) -> Memory {
    if t.defaults().board == Board::Avr { Memory::Flash } else { Memory::Ram }
}

pub fn plain_connect() -> Connect {
    Connect::new(CLIENT_ID)
}

/// A `connect` that keeps its session.
pub fn resuming() -> Connect {
    plain_connect().clean(false)
}

/// The CONNECT with these flags and payload fields, and the keep-alive that the client announces.
pub fn connect_packet(t: &Test, flags: u8, fields: &[&str]) -> Packet {
    let keep_alive = (t.announced_keep_alive() / 1000) as u16;
    let start = field("MQTT").then([4, flags]).then(keep_alive.to_be_bytes());
    frame(0x10, fields.iter().fold(start, |body, next| body.then(field(next))))
}

/// A PUBLISH whose topic is any bytes.
pub fn raw_publish(topic: &[u8], payload: &str) -> Packet {
    frame(0x30, field(topic).then(payload))
}

/// The payload that makes a PUBLISH on `a/b` at that QoS `total` bytes long, or one less where no
/// packet has that size.
pub fn payload_filling(total: usize, qos: u8) -> String {
    let fields = if qos == 0 { 5 } else { 7 };
    let fits = |length: &usize| header(0x30, fields + length).len() + fields + length <= total;
    abc((0..total).rev().find(fits).expect("room for a topic"))
}

/// The client, sent these bytes, closes without delivering anything.
pub fn expect_rejected(t: &Test, client: Client, bytes: impl AsRef<[u8]>) -> Outcome {
    t.send(bytes);
    let broken = t.network.session(|session| session.malformed.clone()).flatten();
    client.poll();
    t.expect(&Expectation::Open(false))
        .violates(broken.map_or("", |it| it.statements_for_a_receiver()))?;
    t.expect_nothing_delivered()?;
    client.expect_closed()
}

/// `state()` gives this, and still does after each call that looks at the connection.
pub fn expect_lasting_state(client: Client, state: i64) -> Outcome {
    client.expect_state(state)?;
    [Call::Connected, Call::Loop, Publish::bytes("a", "x").into()].into_iter().try_for_each(
        |call| {
            client.call(call);
            client.expect_state(state)
        },
    )
}

/// The broker closes the connection and, as set-up, the client notices.
pub fn lose_connection(t: &Test, client: Client) -> Outcome {
    t.given(|| {
        if t.network.is_up() {
            t.step(Fault::Close(0));
        }
        client.poll();
        client.must_fail(Call::Connected)
    })?;
    t.step(Stimulus::Unmute);
    t.sent();
    Ok(())
}

/// The client ends whatever is left of its connection, and makes a new one that works.
pub fn expect_recovers(t: &Test, client: Client) -> Outcome {
    if client.tries(Call::Connected) {
        client.call(Call::Disconnect);
    }
    t.delivered();
    client.expect_reconnects()
}

/// The client has delivered the first few of these messages, or none, and nothing else.
pub fn expect_delivered_a_start<const N: usize>(
    t: &Test,
    messages: [(&str, Packet); N],
) -> Outcome {
    let real =
        messages.map(|(topic, payload)| Delivery { topic: topic.into(), payload: payload.0 });
    let delivered = t.delivered();
    expect(
        real.starts_with(&delivered),
        format_args!("a start of {real:?}"),
        format_args!("{delivered:?}"),
    )
}

/// No call took long enough to have waited for the time-out.
pub fn expect_no_waiting(t: &Test) -> Outcome {
    expect_within("the longest call", t.longest_call(), 0..=t.timeout() / 2)
}

/// The packet went out whole or not at all, whatever the call said.
pub fn expect_all_or_nothing(t: &Test, packet: Packet) -> Outcome {
    let sent = t.sent();
    let whole = sent.is_empty() || sent == [packet.clone()];
    expect(whole, format_args!("sends nothing, or {packet:?}"), format_args!("sends {sent:?}"))
}

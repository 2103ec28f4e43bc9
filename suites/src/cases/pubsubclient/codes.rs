//! The ways in which real transports report a failure, other than by 0 or -1.

use crate::cases::mqtt::read_faults::Conversation;
use crate::cases::mqtt::write_faults::Outbound;
use crate::cases::prelude::*;

/// What mbedTLS gives when the socket fails, and when the peer ends the session.
const RECEIVE_FAILED: i16 = -76;
const PEER_CLOSED: i16 = -30_848;

/// Gives the fault that makes the transport give its code, after so many bytes.
fn each_code_on_input(t: &Test) -> fn(usize) -> Fault {
    let quirks = [Quirk::ReadFailsWith(RECEIVE_FAILED), Quirk::AvailableFailsWith(PEER_CLOSED)];
    match t.each_quirk(quirks) {
        Quirk::ReadFailsWith(_) => Fault::FailRead,
        _ => Fault::DropAfterReading,
    }
}

/// Wherever `read()` or `available()` gives an error code, no byte is made of it.
#[case(finding = "F-15")]
fn input_error_at_every_byte(t: &Test) -> Outcome {
    let fault = each_code_on_input(t);
    Conversation::plain(t)?.with_fault_at_each_byte(t, fault).expect_complete_or_closed(t)
}

/// An error code in the CONNACK fails the connect, and is not taken for the broker's return code.
#[case(finding = "F-15")]
fn input_error_in_the_connack(t: &Test) -> Outcome {
    let (fault, client) = (each_code_on_input(t), t.client()?.with_short_timeout()?);
    t.step(fault(t.each("after byte", 1..4)));
    client.must_fail(plain_connect())?;
    let state = client.call(Extension::State);
    expect(state < CONNECTED, "a negative state(), since the broker did not refuse", state)
}

/// A negative result of the transport's `connect()` fails the connect at once, as MQTT_CONNECT_FAILED.
#[case(finding = "F-69")]
fn negative_connect_is_a_failure(t: &Test) -> Outcome {
    t.each_quirk([-1, -2, -4].map(Quirk::ConnectFailsWith));
    let client = t.client()?.with_short_timeout()?;
    t.step(Stimulus::RefuseConnect);
    client.must_fail(plain_connect())?;
    expect_no_waiting(t)?;
    client.expect_state(CONNECT_FAILED)?;
    client.expect_reconnects()
}

/// A write count that is larger than was offered is a failure, and moves no pointer.
#[case(finding = "F-70")]
fn huge_write_count_is_a_failure(t: &Test) -> Outcome {
    use Outbound::*;
    t.each_quirk([-1, -9999].map(Quirk::WriteFailsWith));
    let packets =
        [Connect, Publish, Flash, Streamed, StreamedBytes, Subscribe, Ping, Puback, Disconnect];
    let outbound = t.each("packet", packets);
    let taken = t.each("bytes taken", [0, outbound.packet(t, 1).len() - 1]);
    let client = outbound.prepare(t)?;
    t.step(Fault::BlockWrites(taken));
    // What it makes of a count that is merely short is F-05's to judge.
    let reported = outbound.provoke(client) && t.has_met(Trigger::WriteCode);
    expect(!reported, "what was not sent is reported as failed", "the call reports success")
}

/// A streamed `write()` that meets such a count does not say that it took what it was given.
#[case(finding = "F-70", needs(Streaming))]
fn huge_write_count_fails_a_streamed_write(t: &Test) -> Outcome {
    t.each_quirk([-1, -9999].map(Quirk::WriteFailsWith));
    // The longest fills any buffer that holds writes back.
    let most = t.defaults().buffer + 2;
    let writes = [
        (Extension::WriteByte(b'h').into(), 1),
        (Call::write("hi"), 2),
        (Call::write(abc(most)), most as i64),
    ];
    let (write, length) = t.each_named(writes, |(_, length)| format!("{length} at a time"));
    let client = t.connected()?;
    t.given(|| client.must(Call::begin_publish("a/b", most)))?;
    t.step(Fault::BlockWrites(0));
    let count = client.call(write);
    // A client that gathers its writes has not met the link yet.
    let has_failed = t.has_met(Trigger::WriteCode);
    expect(!has_failed || count != length, "another count than it was given", count)
}

/// A refusal's code becomes `state()`, though the broker has closed by the time that it is read.
#[case(finding = "F-74")]
fn refusal_outlasts_the_close(t: &Test) -> Outcome {
    t.each_quirk([Quirk::ClosesBeforeRead]);
    let (client, delay) = (t.client()?.with_short_timeout()?, t.each("delay", [0, 20]));
    t.step(Stimulus::answer(Request::Connect, connack(5)).after(delay));
    client.must_fail(plain_connect())?;
    client.expect_state(5)
}

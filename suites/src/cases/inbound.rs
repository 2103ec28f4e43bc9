//! What the cases about received packets share.

use super::prelude::*;

/// The sinks at which a test can see whole messages.
pub fn sinks_with_a_callback(t: &Test) -> Vec<Sink> {
    Sink::all(t).into_iter().filter(|sink| sink.has_callback()).collect()
}

/// The flags of a PUBLISH that change nothing in how it is read.
#[derive(Clone, Copy, Debug)]
pub enum Flags {
    Plain = 0,
    Retain = 1,
    Dup = 8,
    DupAndRetain = 9,
}

impl Flags {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Retain, Self::Dup, Self::DupAndRetain];

    /// DUP is left out at QoS 0, which forbids it.
    pub fn on(self, mut message: Packet) -> Packet {
        message.0[0] |= self as u8 & if message[0] & 6 == 0 { Self::Retain as u8 } else { 0xff };
        message
    }
}

/// A message that shows up only if the client takes part of a payload for a packet.
pub fn forged() -> Packet {
    publish("z", "on")
}

/// As a control, the client takes a valid message and stays up. With no callback it goes at QoS 0,
/// since what is acknowledged then is another finding's matter.
pub fn takes_valid(t: &Test, client: Client, sink: Sink, topic: &str, qos: u8) -> Outcome {
    t.given(|| {
        client.receive(publish(topic, "").qos(if sink.has_callback() { qos } else { 0 }, 9));
        t.expect_delivered(sink.has_callback().then_some((topic, "")))?;
        t.sent();
        t.expect(&Expectation::Open(true))
    })
}

/// The topic and payload of a PUBLISH of `total` bytes, in which one or the other is long.
pub fn message_filling(total: usize, qos: u8, long_topic: bool) -> (String, String) {
    let filling = payload_filling(total, qos);
    if long_topic { (format!("a/b{filling}"), String::new()) } else { ("a/b".into(), filling) }
}

/// No call outlasted one time-out for a packet's first byte to come, and one for the rest of it.
pub fn expect_bounded(t: &Test) -> Outcome {
    expect_within("the longest call", t.longest_call(), 0..=2 * t.timeout() + TOLERANCE)
}

/// A connected client with that sink, once for each way to come by a buffer.
pub fn with_each_buffer(t: &Test, sink: Sink) -> Outcome<Client<'_>> {
    connected_with(t, t.each("buffer", Buffer::all(t)), sink)
}

/// As a control, a message that is this much over the buffer size goes to the stream. It is not
/// set-up, so that a failure is charged to the finding about such messages.
pub fn streams_an_excess(t: &Test, client: Client, excess: usize) -> Outcome {
    client.receive(publish("a/b", payload_filling(client.capacity() + excess, 0)));
    t.streamed();
    t.delivered();
    t.expect_lawful()
}

/// For a case that needs `LargeBuffer`. A build with that size may grant more than the usual one.
pub fn large_client(t: &Test) -> Outcome<Client<'_>> {
    t.client()?.with(Call::SetBufferSize(LARGE_BUFFER as u32))
}

/// No call, or one besides `loop()` that reads a packet.
pub fn each_other_reader(t: &Test) -> Option<Call> {
    let reader = Some(Call::from(Extension::LoopRead)).filter(|call| t.offers(call));
    t.each_named([None].into_iter().chain(reader.map(Some)), |call| {
        call.as_ref()
            .map_or(String::new(), |call| format!("read by `{}`", Step::Call(call.clone())))
    })
}

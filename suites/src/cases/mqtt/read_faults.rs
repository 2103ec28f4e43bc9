//! Sweeps: a split, a stall, a failed read and a drop at every byte that a client receives.

use crate::cases::inbound::*;
use crate::cases::mqtt::qos_out::unanswered;
use crate::cases::prelude::*;

/// The second message hides a forged one, which shows if the client loses its place.
pub fn messages() -> [(&'static str, Packet); 2] {
    [("a", hex("68 69")), ("a/b", hex("78").then(forged()))]
}

/// A conversation as the broker sends it, and the answers that it must draw.
pub struct Conversation<'a> {
    client: Client<'a>,
    inbound: Packet,
    answers: Vec<Packet>,
}

impl<'a> Conversation<'a> {
    /// Messages at QoS 0 and 1, and between them the answers to an UNSUBSCRIBE, a SUBSCRIBE and a ping.
    pub fn plain(t: &'a Test) -> Outcome<Self> {
        let client = t.client()?.with_short_timeout()?.connected()?;
        // A client that waits for these answers takes them here, and is swept over the rest.
        t.step(Stimulus::Latency(20));
        t.given(|| {
            client.must(Call::subscribe("a")).and_then(|()| client.must(Call::unsubscribe("b")))
        })?;
        t.wait(2 * 20);
        t.sent();
        let answers = Packet(t.network.link().read_available());
        t.step(Stimulus::Latency(0));
        let [first, second] = messages().map(|(topic, payload)| publish(topic, payload));
        Ok(Self {
            client,
            inbound: first.qos1(7).then(answers).then(second),
            answers: vec![puback(7)],
        })
    }

    /// The handshakes of QoS 1 and 2, with the client as sender and as receiver.
    pub fn assured(t: &'a Test) -> Outcome<Self> {
        let client = t.client()?.with_short_timeout()?.connected()?;
        let (one, two) =
            t.given(|| Ok((unanswered(t, client, "1", 1)?, unanswered(t, client, "2", 2)?)))?;
        t.mute(Request::Pubrec);
        let [first, second] = messages().map(|(topic, payload)| publish(topic, payload));
        let inbound =
            first.qos2(7).then(pubrel(7)).then(puback(one)).then(pubrec(two)).then(second);
        Ok(Self { client, inbound, answers: vec![pubrec(7), pubcomp(7), pubrel(two)] })
    }

    fn each_byte(&self, t: &Test) -> usize {
        t.each("after byte", 1..self.inbound.len())
    }

    pub fn paused_at_each_byte(self, t: &Test, pause: Millis) -> Self {
        pause_inside(t, self.client, &self.inbound, self.each_byte(t), pause, None);
        self
    }

    fn stalled_at_each_byte(self, t: &Test) -> Outcome<Self> {
        let (byte, before) = (self.each_byte(t), t.network.bytes_read());
        stall_inside(t, self.client, &self.inbound, byte, t.each("stall", stalls(t)), None);
        // To close on what it has misread is luck. One byte may be read before the clock is.
        let read_on = t.network.bytes_read() - before > byte + 1;
        expect(
            t.network.is_open() || !read_on,
            "the client closes during the stall, or resumes the packet",
            "it reads on, and closes only then",
        )?;
        Ok(self)
    }

    pub fn with_failed_reads_at_each_byte(self, t: &Test, failure: ReadFailure) -> Self {
        fail_reads(
            t,
            self.client,
            &self.inbound,
            t.each("after byte", 0..self.inbound.len()),
            failure,
        );
        self
    }

    pub fn with_fault_at_each_byte(self, t: &Test, fault: fn(usize) -> Fault) -> Self {
        t.step(fault(self.each_byte(t)));
        t.send(&self.inbound);
        self.client.run(TOLERANCE);
        self
    }

    pub fn expect_complete(self, t: &Test) -> Outcome {
        t.expect_delivered(messages())?;
        self.expect_answered(t)
    }

    fn expect_answered(self, t: &Test) -> Outcome {
        t.expect_sent(self.answers)?;
        self.client.expect_alive()?;
        expect_recovers(t, self.client)
    }

    /// It may have closed, having handled rightly whatever it handled.
    pub fn expect_complete_or_closed(self, t: &Test) -> Outcome {
        if t.network.is_up() {
            // It has stayed up, so a message that is missing is one that it gave up on.
            t.expect_delivered(messages()).violates("4.8.0-2")?;
            return self.expect_answered(t);
        }
        // A false message is the model's to report, so that it is charged to its finding.
        t.expect_lawful()?;
        self.client.expect_closed()?;
        self.client.expect_reconnects_and(|| expect_delivered_a_start(t, messages()))
    }
}

fn pause_inside(
    t: &Test,
    client: Client,
    bytes: &[u8],
    at: usize,
    pause: Millis,
    reader: Option<Call>,
) {
    t.send(&bytes[..at]);
    t.step(Stimulus::send(&bytes[at..]).after(pause));
    if let Some(reader) = reader {
        // It meets the pause, and then what follows it, with no `loop()` between.
        client.call(reader.clone());
        if let Some(rest_comes) = t.network.next_event() {
            t.wait(rest_comes - t.network.now());
        }
        client.call(reader);
    }
    client.run(pause + TOLERANCE);
}

/// Stalls that outlast the time-out once and thrice, and one for a client that gives up sooner than it says.
fn stalls(t: &Test) -> Vec<Millis> {
    // A client that rests in each `loop()` comes late to the packet that stalls.
    let slack = TOLERANCE + 5 * t.habits[Habit::LoopRest];
    let short = Some(2000).filter(|short| *short < t.timeout());
    [1, 3].map(|times| times * t.timeout()).into_iter().chain(short).map(|it| it + slack).collect()
}

/// A pause that earns nothing if it was too short for this client, or if the keep-alive ended it.
fn stall_inside(
    t: &Test,
    client: Client,
    bytes: &[u8],
    at: usize,
    stall: Millis,
    reader: Option<Call>,
) {
    let began = t.network.now();
    pause_inside(t, client, bytes, at, stall, reader);
    let has_pinged = wire::packets(&t.network.sent()).any(|packet| *packet == *pingreq());
    if t.network.is_open() && stall < t.timeout() {
        t.not_exercised("the stall is shorter than the time-out");
    } else if t.network.is_open() {
        t.meets_no_statement("the client does not close");
    } else if has_pinged && t.network.now() - began > stalls(t)[0] {
        t.not_exercised("the keep-alive closes the connection first");
    }
}

/// How `read()` fails although bytes were available.
#[derive(Clone, Copy, Debug)]
pub enum ReadFailure {
    Times(usize),
    /// Once, and then nothing is available for a while that is well within the time-out.
    ThenPause,
}

impl ReadFailure {
    const PAUSE: Millis = 200;

    /// It strikes after so many more bytes. Gives the number of reads that will fail.
    pub fn arm(self, t: &Test, at: usize) -> usize {
        let (fault, times) = match self {
            Self::Times(times) => (Fault::FailRead(at), times),
            Self::ThenPause => (Fault::FailReadAndPause(at, Self::PAUSE), 1),
        };
        (0..times).for_each(|_| _ = t.step(fault));
        times
    }
}

/// These bytes arrive, and after `at` of them `read()` fails.
pub fn fail_reads(t: &Test, client: Client, bytes: &[u8], at: usize, failure: ReadFailure) {
    let times = failure.arm(t, at);
    t.send(bytes);
    // A client may try just once in each `loop()`.
    for _ in 0..times {
        if t.network.unread() > 0 {
            client.call(Call::Loop);
        }
    }
    if matches!(failure, ReadFailure::ThenPause) {
        client.poll();
        client.run(ReadFailure::PAUSE);
    }
    client.run(TOLERANCE);
    if t.network.is_open() {
        t.meets_no_statement("the client does not close");
    }
}

/// Sweeps a message that ends in a forged one over sizes and sinks, and lets `disturb` send it with
/// a fault after some byte. It is handled as if there had been none, or the client closes.
pub fn expect_no_forgery(t: &Test, disturb: impl Fn(Client, &[u8], usize)) -> Outcome {
    let part = t.each("fault in", ["the payload", "the length", "the excess"]);
    // A stream takes any excess, and a callback is then another finding's matter.
    let is_apt = |sink: &Sink| part != "the excess" || *sink != Sink::CallbackAndStream;
    let sink = t.each("sink", Sink::all(t).into_iter().filter(is_apt));
    let client = connected_with(t, Buffer::Default, sink)?;
    let filling = match part {
        "the payload" => 2,
        "the length" => 120,
        _ => client.capacity(),
    };
    let payload = Packet(abc(filling).into()).then(forged());
    let packet = publish("a/b", &payload);
    let at = if part == "the length" { 2 } else { packet.len() - forged().len() };
    disturb(client, &packet, at);
    expect_whole_or_closed(t, client, sink, &payload)?;
    // Nothing of the first fault may be left over for a second.
    if !t.network.is_open() {
        client.connected()?;
    }
    disturb(client, &packet, at);
    expect_whole_or_closed(t, client, sink, &payload)?;
    client.with(Extension::SetCallback(true))?.expect_alive_or_closed()
}

fn expect_whole_or_closed(t: &Test, client: Client, sink: Sink, payload: &Packet) -> Outcome {
    t.expect_whole_or_undelivered("a/b", payload)?;
    if !t.network.is_open() {
        let streamed = t.streamed();
        expect(
            payload.starts_with(&streamed),
            "streams a start of the payload",
            format_args!("streams {streamed:?}"),
        )?;
        return client.expect_closed();
    }
    t.expect_streamed(if sink.has_stream() { &payload[..] } else { &[] })
}

/// However the broker's bytes are split in two, every packet is handled.
#[case(checks = "7.1.2-1")]
fn split_at_every_byte(t: &Test) -> Outcome {
    Conversation::plain(t)?.paused_at_each_byte(t, 30).expect_complete(t)
}

/// However the handshakes of QoS 1 and 2 are split in two, they complete.
#[case(finding = "F-09", needs(PublishQos1, PublishQos2, ReceiveQos2))]
fn split_at_every_byte_of_a_handshake(t: &Test) -> Outcome {
    Conversation::assured(t)?.paused_at_each_byte(t, 30).expect_complete(t)
}

/// However the CONNACK is split, it is accepted.
#[case(checks = "7.1.2-1")]
fn split_at_every_byte_of_the_connack(t: &Test) -> Outcome {
    let client = t.client()?;
    t.step(
        Stimulus::answer(Request::Connect, connack(0))
            .trickled(t.each("bytes to a piece", 1..4), 30),
    );
    client.expect_reconnects()
}

/// Wherever the link drops, nothing is delivered in part, and a new connection works.
#[case]
fn drop_at_every_byte(t: &Test) -> Outcome {
    Conversation::plain(t)?
        .with_fault_at_each_byte(t, Fault::DropAfterReading)
        .expect_complete_or_closed(t)
}

/// Wherever the link drops in the handshakes of QoS 1 and 2, a new connection works.
#[case(finding = "F-09", needs(PublishQos1, PublishQos2, ReceiveQos2))]
fn drop_at_every_byte_of_a_handshake(t: &Test) -> Outcome {
    Conversation::assured(t)?
        .with_fault_at_each_byte(t, Fault::DropAfterReading)
        .expect_complete_or_closed(t)
}

/// Wherever the link drops in the CONNACK, the connect fails and the next one works.
#[case]
fn drop_at_every_byte_of_the_connack(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?;
    t.step(Fault::DropAfterReading(t.each("after byte", 1..4)));
    client.must_fail(plain_connect())?;
    client.expect_reconnects()
}

/// Wherever the link drops inside a packet, `loop` returns without waiting for the time-out.
#[case(finding = "F-16")]
fn drop_is_noticed_at_once(t: &Test) -> Outcome {
    Conversation::plain(t)?.with_fault_at_each_byte(t, Fault::DropAfterReading);
    expect_no_waiting(t)
}

/// The same holds when the broker closes while the client is waiting, and no byte is made up.
#[case(finding = "F-16")]
fn close_is_noticed_at_once(t: &Test) -> Outcome {
    let message = publish("a/b", "hello");
    pairwise!(t; bytes = [1, 2, 3, 5, 11], delay = [5, 200], sink = Sink::all(t));
    let client = connected_with(t, Buffer::Default, sink)?;
    t.send(&message[..bytes]);
    t.step(Fault::Close(delay));
    client.run(delay + TOLERANCE);
    t.expect_nothing_delivered()?;
    let streamed = t.streamed();
    expect(b"hell".starts_with(&streamed), "streams only what came", format_args!("{streamed:?}"))?;
    expect_no_waiting(t)
}

/// Wherever the broker stalls for longer than the time-out, the client resumes the packet or closes.
#[case(finding = "F-14", checks = "4.8.0-2")]
fn stall_at_every_byte(t: &Test) -> Outcome {
    Conversation::plain(t)?.stalled_at_each_byte(t)?.expect_complete_or_closed(t)
}

/// The same holds for a stall in the handshakes of QoS 1 and 2.
#[case(finding = "F-14", needs(PublishQos1, PublishQos2, ReceiveQos2), checks = "4.8.0-2")]
fn stall_at_every_byte_of_a_handshake(t: &Test) -> Outcome {
    Conversation::assured(t)?.stalled_at_each_byte(t)?.expect_complete_or_closed(t)
}

/// The rest of a stalled message is never delivered as a message of its own.
#[case(finding = "F-14", checks = "4.8.0-2")]
fn stall_forges_no_message(t: &Test) -> Outcome {
    let (stall, reader) = (std::cell::OnceCell::new(), each_other_reader(t));
    expect_no_forgery(t, |client, packet, at| {
        stall_inside(
            t,
            client,
            packet,
            at,
            *stall.get_or_init(|| t.each("stall", stalls(t))),
            reader.clone(),
        )
    })
}

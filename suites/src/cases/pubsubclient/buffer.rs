//! The buffer's size, and every packet at its edge.

use crate::cases::inbound::*;
use crate::cases::mqtt::buffer::small_client;
use crate::cases::prelude::*;

/// By how much a request passes the buffer size, in the family's layout.
const UP_TO_THE_EDGE: [isize; 4] = [-3, -2, -1, 0];
const PAST_THE_EDGE: [isize; 9] = [1, 2, 3, 4, 5, 6, 7, 8, FAR_OVER];
/// So far that the field's length, cut to 8 bits, is 1.
const FAR_OVER: isize = 300;

/// The length of the field that varies, in a request that passes the buffer size by `excess`.
fn filling(client: Client, other_bytes: usize, excess: isize) -> usize {
    if excess == FAR_OVER {
        return client.send_capacity().next_multiple_of(256) + 257;
    }
    (client.send_capacity() - HEADER_ROOM - other_bytes).saturating_add_signed(excess)
}

fn around_the_edge(t: &Test) -> isize {
    t.each("bytes over", UP_TO_THE_EDGE.into_iter().chain(PAST_THE_EDGE))
}

/// A request that fits is sent, and one that may not is sent whole or refused. The model judges the
/// bytes, so that a cut string is charged to its finding.
fn expect_at_the_edge(
    t: &Test,
    client: Client,
    request: impl Into<Call>,
    excess: isize,
) -> Outcome {
    let accepted = client.tries(request);
    let has_sent = !t.sent().is_empty();
    expect(accepted || excess > 0, "a request that fits the buffer is sent", "it is refused")?;
    expect_eq("whether it sent anything", has_sent, accepted)
}

/// `setBufferSize` reports success, and the getter then gives that size.
#[case(needs(SetBufferSize))]
fn reports_its_new_size(t: &Test) -> Outcome {
    let largest = t.habits[Habit::LargestBuffer] as usize;
    let size = t.each(
        "size",
        [32, 255, 257, 4096].into_iter().filter(|size| *size < largest).chain([largest]),
    );
    let client = t.client()?;
    client.must(Call::SetBufferSize(size as u32))?;
    expect_eq("the sizes in and out", (client.capacity(), client.send_capacity()), (size, size))
}

/// A size of 0 is refused, and the old buffer stays.
#[case(needs(SetBufferSize))]
fn refuses_size_zero(t: &Test) -> Outcome {
    let client = t.connected()?;
    let before = client.capacity();
    client.must_fail(Call::SetBufferSize(0))?;
    expect_eq("the buffer size", client.capacity(), before)?;
    client.expect_alive()
}

/// The buffer can shrink and grow while connected, and holds what its size says each time.
#[case(needs(SetBufferSize))]
fn resizes_while_connected(t: &Test) -> Outcome {
    let client = t.connected()?;
    for size in [40, t.habits[Habit::LargestBuffer].min(600), 80] {
        client.must(Call::SetBufferSize(size as u32))?;
        expect_full_capacity(t, client)?;
    }
    client.expect_alive()
}

/// The client receives and sends packets as large as it says that it can.
pub fn expect_full_capacity(t: &Test, client: Client) -> Outcome {
    if t.habits[Habit::NeedsSubscription] == 1 {
        // The probe subscribes, if nothing has yet.
        t.sent();
        client.expect_alive()?;
    }
    let payload = payload_filling(client.capacity() - 1, 0);
    client.receive(publish("a/b", &payload));
    t.expect_delivered([("a/b", payload)])?;
    let payload = abc(client.send_capacity() - HEADER_ROOM - 5);
    client.publish("a/b", &payload)?;
    t.expect_sent([publish("a/b", payload)])
}

/// The buffer that the client starts with holds what its size says, in both directions.
#[case]
fn default_is_usable(t: &Test) -> Outcome {
    expect_full_capacity(t, t.connected()?)
}

/// Near the buffer size, a PUBLISH is sent whole or refused, whether topic or payload fills it.
#[case]
fn publish_at_the_edge(t: &Test) -> Outcome {
    let (text, long_topic) = (t.each("text", [false, true]), t.each("long topic", [false, true]));
    let client = small_client(t)?;
    let excess = around_the_edge(t);
    let length = filling(client, 3, excess);
    let (topic, payload) = if long_topic { (abc(length), abc(1)) } else { (abc(1), abc(length)) };
    expect_at_the_edge(t, client, Publish { text, ..Publish::bytes(&topic, &payload) }, excess)?;
    client.expect_alive()
}

/// Near the buffer size, a PUBLISH that has a packet id is sent whole or refused.
#[case(needs(PublishQos1))]
fn publish_with_an_id_at_the_edge(t: &Test) -> Outcome {
    let (excess, client) = (around_the_edge(t), small_client(t)?);
    expect_at_the_edge(
        t,
        client,
        Publish::bytes("a", abc(filling(client, 5, excess))).qos(1),
        excess,
    )
}

fn expect_connect_at_the_edge(t: &Test, excess: isize) -> Outcome {
    let long_field = t.each("long field", 0..5);
    let last_field =
        t.each("last field", [0, 2, 3, 4].into_iter().filter(|last| *last >= long_field));
    let client = t.client()?.with_buffer(SMALL_BUFFER)?;
    let length = filling(client, 12 + 3 * last_field, excess);
    let fields: Vec<_> =
        (0..=last_field).map(|index| abc(if index == long_field { length } else { 1 })).collect();
    let options = match &fields[..] {
        [id, topic, message, login @ ..] => {
            let with_will = Connect::new(id).will(topic, message, 0, false);
            match login {
                [] => with_will,
                [user] => with_will.login(user, Arg::Null),
                [user, password, ..] => with_will.login(user, password),
            }
        }
        _ => Connect::new(&fields[0]),
    };
    expect_at_the_edge(t, client, options, excess)?;
    expect_recovers(t, client)
}

/// A CONNECT that just fits the buffer is sent, whichever field fills it.
#[case]
fn connect_at_the_edge(t: &Test) -> Outcome {
    expect_connect_at_the_edge(t, t.each("bytes over", UP_TO_THE_EDGE))
}

/// A CONNECT over the buffer size is sent whole or refused, in bounds, whichever field is long.
#[case(finding = "F-60", sanitized)]
fn connect_past_the_edge(t: &Test) -> Outcome {
    expect_connect_at_the_edge(t, t.each("bytes over", PAST_THE_EDGE))
}

/// A topic or filter that is longer than the buffer is not shortened to fit.
#[case(finding = "F-61")]
fn does_not_cut_a_string(t: &Test) -> Outcome {
    let client = with_each_buffer(t, Sink::Callback)?;
    // The longer ones are short once their length is cut to 8 or 16 bits.
    let long =
        abc(t.each("length", [client.send_capacity() + 1, filling(client, 0, FAR_OVER), 65_537]));
    let requests = [
        Publish::bytes(&long, "").into(),
        Publish::text(&long, "x").into(),
        Call::subscribe(&long),
        Call::unsubscribe(&long),
        Call::begin_publish(&long, 0),
        Publish::bytes(&long, "x").progmem(plainest_memory(t)).into(),
    ];
    client.call(t.each_offered_call(requests));
    Ok(())
}

/// Near the buffer size, an UNSUBSCRIBE is sent whole or refused.
#[case]
fn unsubscribe_at_the_edge(t: &Test) -> Outcome {
    let client = with_each_buffer(t, Sink::Callback)?;
    let excess = around_the_edge(t);
    expect_at_the_edge(t, client, Call::unsubscribe(abc(filling(client, 4, excess))), excess)?;
    client.expect_alive()
}

fn expect_subscribe(t: &Test, client: Client, excess: isize) -> Outcome {
    let qos = t.each("QoS", [Some(1), Some(0), None]);
    let call = |filter: &str| Call::Subscribe { filter: filter.into(), qos };
    t.given(|| client.must(call("a")))?;
    t.sent();
    expect_at_the_edge(t, client, call(&abc(filling(client, 5, excess))), excess)?;
    client.expect_alive()
}

/// A SUBSCRIBE that fits the buffer is sent, and one whose filter does not is sent whole or refused.
#[case]
fn subscribe_near_the_edge(t: &Test) -> Outcome {
    let excess = t.each("bytes over", [-2, -1, 0, 2, 3, 4, FAR_OVER]);
    let client = with_each_buffer(t, Sink::Callback)?;
    expect_subscribe(t, client, excess)
}

/// A SUBSCRIBE that fits the buffer but for its QoS byte is sent whole or refused, in bounds.
#[case(finding = "F-08", sanitized)]
fn subscribe_at_the_edge(t: &Test) -> Outcome {
    let client = match t.each("largest buffer", [false, true]) {
        false => with_each_buffer(t, Sink::Callback)?,
        true => t.client()?.with_buffer(65_535)?.connected()?,
    };
    expect_subscribe(t, client, 1)
}

fn leaves_room_for_a_nul(
    t: &Test,
    client: Client,
    excess: isize,
    qos: u8,
    long_topic: bool,
) -> Outcome {
    let (topic, payload) =
        message_filling(client.capacity().saturating_add_signed(excess), qos, long_topic);
    t.call(Reaction::Terminate);
    client.receive(publish(&topic, payload).qos(qos, 7));
    let overwritten = t.overwritten().filter(|_| excess >= 0);
    expect(
        overwritten.is_none(),
        "a spare byte after the payload",
        "the NUL lands on a member of the client",
    )?;
    expect(
        excess >= 0 || !t.delivered().is_empty(),
        "a packet below the buffer size is delivered",
        "it is not",
    )
}

/// The callback can write a NUL after the payload of a packet of the buffer size, or one byte more
/// or less. The client may refuse the two that leave no room.
#[case(finding = "F-01", sanitized)]
fn has_a_spare_byte(t: &Test) -> Outcome {
    let excess = t.each("bytes over", -1..=1);
    pairwise!(t; buffer = Buffer::all(t), qos = 0..=1, long_topic = [false, true]);
    leaves_room_for_a_nul(t, connected_with(t, buffer, Sink::Callback)?, excess, qos, long_topic)
}

/// The spare byte is there whatever size is asked for, up to the largest, and after any other size.
#[case(finding = "F-01", sanitized, needs(SetBufferSize))]
fn has_a_spare_byte_at_any_size(t: &Test) -> Outcome {
    let usual = t.defaults().buffer;
    let sizes = t.each(
        "sizes",
        [
            [usual, usual],
            [usual, usual + 1],
            [600, 129],
            [32, 255],
            [32, 65_535],
            [32, OVER_64_KIB],
        ],
    );
    let client = t.client()?.with_buffer(sizes[0])?.connected()?;
    leaves_room_for_a_nul(t, client, 0, 0, false)?;
    if client.tries(Call::Connected) {
        client.call(Call::Disconnect);
    }
    t.delivered();
    // The spare byte is allocated here, so this is no set-up. A refusal must leave the buffer as it was.
    resize(t, client, sizes[1]);
    leaves_room_for_a_nul(t, client.connected()?, 0, 0, false)
}

/// With a stream set, the callback can write a NUL after the part of the payload that it is given.
#[case(finding = "F-01", sanitized, needs(SetStream))]
fn has_a_spare_byte_in_stream_mode(t: &Test) -> Outcome {
    pairwise!(t; bytes_over = [0, 40], buffer = Buffer::all(t), qos = 0..=1);
    let client = connected_with(t, buffer, Sink::CallbackAndStream)?;
    if bytes_over > 0 {
        streams_an_excess(t, client, bytes_over)?;
    }
    leaves_room_for_a_nul(t, client, bytes_over as isize, qos, false)
}

/// Where the two buffers are sized apart, either one alone is tiny too.
fn with_a_tiny_buffer<'a>(t: &Test, client: Client<'a>, size: usize) -> Outcome<Client<'a>> {
    let apart = unequal_resizes(t, size, SMALL_BUFFER);
    client.with(t.each_offered_call([Call::SetBufferSize(size as u32)].into_iter().chain(apart)))
}

/// A buffer too small for a CONNECT's fixed part is refused, or `connect` stays inside it.
#[case(finding = "F-47", sanitized, needs(SetBufferSize))]
fn tiny_at_connect(t: &Test) -> Outcome {
    let size = t.each("size", [1, 3, 5].into_iter().chain(12..=19));
    let client = with_a_tiny_buffer(t, t.client()?, size)?;
    // With room to send but not for the CONNACK, the connect may fail after its CONNECT.
    let has_connected = client.tries(plain_connect());
    if client.send_capacity() > client.capacity() {
        return expect_all_or_nothing(t, connect_packet(t, 0x02, &[CLIENT_ID]));
    }
    t.expect_whole_or_refused(has_connected, |_| connect_packet(t, 0x02, &[CLIENT_ID]))
}

/// A buffer of a few bytes is refused, or the connected client stays inside it whatever it does.
#[case(finding = "F-47", sanitized, needs(SetBufferSize))]
fn tiny_while_connected(t: &Test) -> Outcome {
    let size = t.each("size", [1, 3, 4, 5, 6]);
    let requests = [
        Call::Disconnect,
        Publish::bytes("a", "x").into(),
        Call::subscribe("a"),
        Call::unsubscribe("a"),
    ];
    // The second has the longest header there is.
    let inbound = [publish("a", "").qos1(7), hex("30 83 80 80 00").then(field("a"))];
    let inbound = inbound.map(|packet| Step::from(Stimulus::send(packet))).into_iter();
    let others = inbound.chain([Step::Wait(t.keep_alive() + TOLERANCE)]);
    let step = t.each_step(requests.map(Step::Call).into_iter().chain(others));
    let client = with_a_tiny_buffer(t, t.connected()?, size)?;
    t.step(step);
    client.poll();
    t.expect_whole_or_undelivered("a", "")?;
    expect_recovers(t, client.with_buffer(SMALL_BUFFER)?)
}

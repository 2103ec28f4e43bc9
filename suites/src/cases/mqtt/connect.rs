//! What goes into CONNECT.

use crate::cases::prelude::*;

pub fn expect_connect(t: &Test, options: Connect, flags: u8, fields: &[&str]) -> Outcome {
    t.client()?.must(options)?;
    t.expect_sent([connect_packet(t, flags, fields)])
}

/// Sweeps a will's QoS and retain flag, so that an overload that mixes them up shows. Gives a
/// `connect` with that will, and the will's flags.
fn each_will(t: &Test) -> (Connect, u8) {
    let (qos, retain) = (t.each("QoS", 0..=2), t.each("retain", [false, true]));
    (plain_connect().will("w", "m", qos, retain), 0x04 | qos << 3 | u8::from(retain) << 5)
}

/// The first packet is a CONNECT for MQTT level 4, with a clean session and the client id alone.
#[case(checks = "3.1.0-1 3.1.2-1 3.1.2-2 3.1.2-3 3.1.2-18 3.1.3-3 3.1.4-1")]
fn sends_connect_first(t: &Test) -> Outcome {
    expect_connect(t, plain_connect(), 0x02, &[CLIENT_ID])?;
    expect_eq("the keep-alive in CONNECT", t.announced_keep_alive(), t.keep_alive())
}

/// Without a will, no will flag is set and no will field is sent.
#[case(checks = "3.1.2-11 3.1.2-13 3.1.2-15")]
fn omits_an_absent_will(t: &Test) -> Outcome {
    expect_connect(t, plain_connect().login("u", "p"), 0xc2, &[CLIENT_ID, "u", "p"])
}

/// A user name and a password set their flags, and follow the client id in that order.
#[case(checks = "3.1.2-19 3.1.2-21")]
fn sends_credentials(t: &Test) -> Outcome {
    expect_connect(t, plain_connect().login("user", "secret"), 0xc2, &[CLIENT_ID, "user", "secret"])
}

/// With a user name alone, the password flag is clear and there is no password field.
#[case(checks = "3.1.2-20")]
fn sends_a_user_name_alone(t: &Test) -> Outcome {
    expect_connect(t, plain_connect().login("user", Arg::Null), 0x82, &[CLIENT_ID, "user"])
}

/// Empty credentials may be sent or left out, but the flags agree with the fields.
#[case(checks = "3.1.2-19 3.1.2-21")]
fn flags_agree_with_empty_credentials(t: &Test) -> Outcome {
    let user = t.each("user", ["", "user"]);
    t.client()?.must(plain_connect().login(user, ""))?;
    let mut legal = vec![
        connect_packet(t, 0xc2, &[CLIENT_ID, user, ""]),
        connect_packet(t, 0x82, &[CLIENT_ID, user]),
    ];
    legal.extend(user.is_empty().then(|| connect_packet(t, 0x02, &[CLIENT_ID])));
    let sent = t.sent();
    expect(
        legal.chunks(1).any(|one| one == sent),
        format_args!("one of {legal:?}"),
        format_args!("{sent:?}"),
    )
}

/// A will sets its flag, and its topic and message follow the client id.
#[case(checks = "3.1.2-9")]
fn sends_a_will(t: &Test) -> Outcome {
    expect_connect(
        t,
        plain_connect().will("w/t", "gone", 0, false),
        0x06,
        &[CLIENT_ID, "w/t", "gone"],
    )
}

/// An empty will message is sent as a field of no bytes.
#[case(checks = "3.1.2-9")]
fn sends_an_empty_will_message(t: &Test) -> Outcome {
    expect_connect(t, plain_connect().will("w/t", "", 0, false), 0x06, &[CLIENT_ID, "w/t", ""])
}

/// A will's QoS and retain flag land in their own bits.
#[case(checks = "3.1.2-3 3.1.2-14")]
fn sends_will_qos_and_retain(t: &Test) -> Outcome {
    let (options, will) = each_will(t);
    expect_connect(t, options, 0x02 | will, &[CLIENT_ID, "w", "m"])
}

/// The payload's order is client id, will topic, will message, user name, password.
#[case(checks = "3.1.3-1 3.1.4-1")]
fn orders_the_payload(t: &Test) -> Outcome {
    let (options, will) = each_will(t);
    let fields = [CLIENT_ID, "w", "m", "u", "p"];
    t.client()?.must(options.login("u", "p"))?;
    let sent = t.network.sent();
    // Fields that are missing or changed say nothing about their order.
    let place = |it| sent.windows(field(it).len()).rposition(|bytes| *bytes == *field(it));
    let places: Option<Vec<_>> = fields.into_iter().map(place).collect();
    let is_ordered = places.is_none_or(|places| places.is_sorted());
    expect(is_ordered, format_args!("the fields {fields:?}"), "another order")
        .violates("3.1.3-1")?;
    t.expect_sent([connect_packet(t, 0xc2 | will, &fields)])
}

/// CleanSession is set or clear as the caller asks.
#[case(needs(KeepSession))]
fn sends_clean_session_as_asked(t: &Test) -> Outcome {
    let (clean, (options, will)) = (t.each("clean", [false, true]), each_will(t));
    let flags = 0xc0 | will | u8::from(clean) << 1;
    expect_connect(t, options.login("u", "p").clean(clean), flags, &[CLIENT_ID, "w", "m", "u", "p"])
}

/// An empty client id, with a clean session, is sent as a field of no bytes.
#[case(checks = "3.1.3-3")]
fn sends_an_empty_client_id(t: &Test) -> Outcome {
    expect_connect(t, Connect::new(""), 0x02, &[""])
}

/// A client id longer than 23 bytes is sent whole: accepting it is the broker's choice.
#[case]
fn sends_a_long_client_id(t: &Test) -> Outcome {
    expect_connect(t, Connect::new(abc(64)), 0x02, &[&abc(64)])
}

/// The length in front of each string counts bytes, not characters.
#[case(checks = "3.1.3-4 3.1.3-10 3.1.3-11")]
fn counts_bytes_of_utf8(t: &Test) -> Outcome {
    let options = Connect::new("küche").will("温度/état", "m", 0, false).login("𝄞", "p");
    expect_connect(t, options, 0xc6, &["küche", "温度/état", "m", "𝄞", "p"])
}

/// A CONNECT's Remaining Length, and a field's length, each take a second byte when they need one.
#[case(needs(LargeBuffer), checks = "3.1.4-1")]
fn frames_a_long_connect(t: &Test) -> Outcome {
    let token = abc(t.each("password length", [108, 109, 255, 256, 1000]));
    t.client()?.with_buffer(2000)?.must(plain_connect().login("u", &token))?;
    t.expect_sent([connect_packet(t, 0xc2, &[CLIENT_ID, "u", &token])])
}

/// The keep-alive that was set is the one in CONNECT, most significant byte first.
#[case(needs(SetKeepAlive))]
fn sends_the_keep_alive(t: &Test) -> Outcome {
    let seconds = t.each("seconds", [1, 255, 256, 0x1234, 65535]);
    t.client()?.with(Call::SetKeepAlive(seconds))?.must(plain_connect())?;
    t.expect_sent([connect(CLIENT_ID, seconds)])
}

/// Connecting again while connected sends no second CONNECT on that connection.
#[case(checks = "3.1.0-2")]
fn sends_connect_once(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.must(plain_connect())?;
    t.sent();
    client.expect_alive()
}

/// A whole session needs nothing but plain MQTT 3.1.1, and each packet has its fixed flags.
#[case(checks = "2.2.2-1 7.0.0-2 7.1.2-1")]
fn holds_a_plain_session(t: &Test) -> Outcome {
    let client = t.client()?;
    client.must(plain_connect())?;
    client.must(Call::subscribe_at("a/#", 1))?;
    client.receive(publish("a/b", "x").qos1(9));
    client.publish("c", "y")?;
    client.must(Call::unsubscribe("a/#"))?;
    client.poll();
    t.expect_delivered([("a/b", "x")])?;
    let first_bytes: Vec<_> = t.sent().iter().map(|packet| packet[0]).collect();
    expect_eq("first bytes", Packet(first_bytes), hex("10 82 40 30 a2"))
}

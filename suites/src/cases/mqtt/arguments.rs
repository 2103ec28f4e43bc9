//! Arguments that MQTT, or C, does not allow.

use crate::cases::prelude::*;

/// Overlong forms, surrogates, what lies past U+10FFFF, and stray or missing continuations.
const NOT_UTF8: [&[u8]; 12] = [
    b"\xc0\xaf",
    b"\xc1\xbf",
    b"\xe0\x9f\xbf",
    b"\xf0\x8f\xbf\xbf",
    b"\xed\xa0\x80",
    b"\xed\xbf\xbf",
    b"\xf4\x90\x80\x80",
    b"a\xff",
    b"a\x80b",
    b"\xe2\x82",
    b"\xc3a",
    b"\xc3\xc3",
];

pub fn with_will(topic: impl Into<Arg>) -> Call {
    plain_connect().will(topic, "m", 0, false).into()
}

/// A `connect` is tried on a new client, and any other call on a connected one.
pub fn client_for<'a>(t: &'a Test, call: &Call) -> Outcome<Client<'a>> {
    if matches!(call, Call::Connect(_)) { t.client() } else { t.connected() }
}

/// As set-up, the same overload works with legal arguments, so a refusal is not of the call itself.
fn control(t: &Test, client: Client, mut call: Call) -> Outcome {
    call.arguments().into_iter().for_each(|argument| *argument = "v".into());
    match &mut call {
        Call::Connect(Connect { will: Some(will), .. }) => will.qos = 0,
        Call::Extension(Extension::BeginPublish { length, .. }) => *length = 0,
        _ => {}
    }
    t.given(|| {
        client.must(call.clone())?;
        match call {
            Call::Connect(_) => lose_connection(t, client)?,
            Call::Extension(_) => client.must(Extension::EndPublish)?,
            _ => _ = client.poll(),
        }
        t.sent();
        Ok(())
    })
}

fn expect_refused(t: &Test, client: Client, call: Call) -> Outcome {
    control(t, client, call.clone())?;
    client.must_refuse(call)
}

pub fn refuses_each(t: &Test, calls: impl IntoIterator<Item = Call>) -> Outcome {
    let call = t.each_offered_call(calls);
    expect_refused(t, client_for(t, &call)?, call)
}

/// A publish to this topic, by each overload.
fn publishes(topic: impl AsRef<[u8]>) -> [Call; 4] {
    let (bytes, text) = (Publish::bytes(&topic, "x"), Publish::text(&topic, "x"));
    [bytes.clone(), text.clone(), text.retain(true), bytes.qos(1)].map(Call::from)
}

/// Each request that takes this filter.
fn requests(filter: impl AsRef<[u8]>) -> [Call; 3] {
    [Call::subscribe(&filter), Call::subscribe_at(&filter, 1), Call::unsubscribe(&filter)]
}

/// These options, as each overload of `connect` that can carry them takes them.
pub fn overloads(options: Connect) -> [Call; 3] {
    let with_login = options.clone().login("u", "p");
    [options, with_login.clone(), with_login.clean(true)].map(Call::from)
}

/// A will QoS above 2 is refused.
#[case(finding = "F-25", checks = "3.1.2-14")]
fn will_qos_above_2(t: &Test) -> Outcome {
    let calls = |qos| overloads(plain_connect().will("w", "m", qos, false));
    refuses_each(t, [3, 4, 8, 16, 32, 128, 255].into_iter().flat_map(calls))
}

/// An empty client id never goes out with CleanSession clear.
#[case(finding = "F-25", needs(KeepSession), checks = "3.1.3-7")]
fn empty_id_keeping_its_session(t: &Test) -> Outcome {
    let options = Connect::new("").clean(false);
    let whole = options.clone().login("u", "p").will("w", "m", 0, false);
    t.client()?.call(t.each_call([options.into(), whole.into()]));
    t.expect_lawful()
}

/// A password never goes out without a user name.
#[case(finding = "F-25", checks = "3.1.2-22")]
fn password_without_a_user(t: &Test) -> Outcome {
    let user = t.each("user", [Arg::Null, "".into()]);
    let options = plain_connect().login(user, t.each("password", ["secret", ""]));
    t.client()?
        .call(t.each_call([options.clone().into(), options.will("w", "m", 0, false).into()]));
    t.expect_lawful()
}

/// An empty topic, filter or will topic is refused.
#[case(finding = "F-26", checks = "4.7.3-1")]
fn empty_topic_or_filter(t: &Test) -> Outcome {
    refuses_each(t, publishes("").into_iter().chain(requests("")).chain([with_will("")]))
}

/// A topic that holds a wildcard is refused.
#[case(finding = "F-26", checks = "3.3.2-2 4.7.1-1")]
fn wildcard_in_a_topic(t: &Test) -> Outcome {
    refuses_each(t, ["a/#", "+", "a+b", "#", "a#b", "a/+/b"].into_iter().flat_map(publishes))
}

/// A will topic that holds a wildcard is refused.
#[case(finding = "F-26", checks = "4.7.1-1")]
fn wildcard_in_a_will_topic(t: &Test) -> Outcome {
    refuses_each(t, ["w/#", "w/+", "#", "w+w"].map(with_will))
}

fn refuses_filters(t: &Test, filters: &[&str]) -> Outcome {
    refuses_each(t, filters.iter().flat_map(requests))
}

/// A filter whose `#` is not a whole last level is refused.
#[case(finding = "F-26", checks = "4.7.1-2")]
fn misplaced_hash(t: &Test) -> Outcome {
    refuses_filters(t, &["a#", "a/#/b", "#a", "#/", "##", "a/b#", "+/#/#"])
}

/// A filter whose `+` is not a whole level is refused.
#[case(finding = "F-26", checks = "4.7.1-3")]
fn misplaced_plus(t: &Test) -> Outcome {
    refuses_filters(t, &["a+", "a/+b", "++", "+a", "a+/b", "+/a+", "+#"])
}

/// A topic or filter that is not UTF-8 is refused.
#[case(finding = "F-26", checks = "1.5.3-1 3.3.2-1 3.8.3-1 3.10.3-1")]
fn topic_not_utf8(t: &Test) -> Outcome {
    let calls =
        |name| [Publish::bytes(name, "x").into(), Call::subscribe(name), Call::unsubscribe(name)];
    refuses_each(t, NOT_UTF8.into_iter().flat_map(calls))
}

/// A client id, will topic or user name that is not UTF-8 is refused.
#[case(finding = "F-26", checks = "1.5.3-1 3.1.3-4 3.1.3-10 3.1.3-11")]
fn connect_string_not_utf8(t: &Test) -> Outcome {
    let calls = |name| {
        [Connect::new(name).into(), with_will(name), plain_connect().login(name, "p").into()]
    };
    refuses_each(t, NOT_UTF8.into_iter().flat_map(calls))
}

/// A string of more than 65,535 bytes is refused, however large the buffer.
#[case(finding = "F-33", checks = "4.7.3-3")]
fn topic_over_65535_bytes(t: &Test) -> Outcome {
    let client = t.client()?.with_buffer(70_000)?;
    if client.send_capacity() < 70_000 {
        t.skip("the buffer cannot hold such a string");
        return Ok(());
    }
    let name = abc(t.each("length", [65_536, 65_537]));
    type Carrier = fn(String) -> Call;
    let calls: [(_, Carrier); 8] = [
        ("publish", |name| Publish::bytes(name, "x").into()),
        ("subscribe", Call::subscribe),
        ("unsubscribe", Call::unsubscribe),
        ("the client id", |name| Connect::new(name).into()),
        ("the will topic", with_will),
        ("the will message", |name| plain_connect().will("w", name, 0, false).into()),
        ("the user name", |name| plain_connect().login(name, "p").into()),
        ("the password", |name| plain_connect().login("u", name).into()),
    ];
    let call = t.each_named(calls, |(words, _)| format!("in {words}")).1(name);
    if !matches!(call, Call::Connect(_)) {
        client.connected()?;
    }
    expect_refused(t, client, call)
}

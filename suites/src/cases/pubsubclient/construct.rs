//! Constructing, configuring and copying a client.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::buffer::expect_full_capacity;

/// The four constructors that take this address.
fn constructors_with(address: Address) -> [Constructor; 4] {
    [(false, false), (false, true), (true, false), (true, true)].map(|(callback, stream)| {
        Constructor::Server { server: server(address.clone()), callback, stream }
    })
}

fn all_constructors() -> impl Iterator<Item = Constructor> {
    let addresses = [Address::Ip(IP), Address::Octets(IP), Address::Host(HOST.into())];
    addresses
        .into_iter()
        .flat_map(constructors_with)
        .chain([Constructor::Bare, Constructor::Client])
}

fn expect_dialled(t: &Test, address: &str) -> Outcome {
    expect_eq("the address dialled", t.network.usage().dialled.pop(), Some(address.into()))
}

/// All four constructors that take this form of address give a working client.
fn constructs_with(t: &Test, address: Address, dialled: &str) -> Outcome {
    let (callback, stream) = (t.each("callback", [false, true]), t.each("stream", [false, true]));
    let client = t.construct(Constructor::Server {
        server: Server { address, port: 8883 },
        callback,
        stream,
    });
    client.expect_state(DISCONNECTED)?;
    if !callback {
        client.call(Extension::SetCallback(true));
    }
    expect_defaults(t, client)?;
    expect_dialled(t, dialled)?;
    expect_eq("bytes streamed", t.streamed(), hex(if stream { "3f" } else { "" }))
}

/// A new client connects with the header's keep-alive, has its buffer, and waits out a pause.
fn expect_defaults(t: &Test, client: Client) -> Outcome {
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(t.timeout() / 2));
    client.must(plain_connect())?;
    t.expect_sent([connect_packet(t, 0x02, &[CLIENT_ID])])?;
    expect_eq("the buffer size", client.capacity(), t.defaults().buffer)?;
    client.expect_alive()
}

/// The constructors that take an `IPAddress` set the server, the callback and the stream.
#[case]
fn from_an_ip_address(t: &Test) -> Outcome {
    constructs_with(t, Address::Ip(IP), "192.0.2.7:8883")
}

/// The constructors that take four octets set the server, the callback and the stream.
#[case]
fn from_four_octets(t: &Test) -> Outcome {
    constructs_with(t, Address::Octets(IP), "192.0.2.7:8883")
}

/// The constructors that take a host name set the server, the callback and the stream.
#[case]
fn from_a_host_name(t: &Test) -> Outcome {
    constructs_with(t, Address::Host("mqtt.test".into()), "mqtt.test:8883")
}

/// A client made with no arguments, or a transport alone, works once the setters have done the rest.
#[case]
fn with_setters(t: &Test) -> Outcome {
    let constructor = t.each("constructor", [Constructor::Bare, Constructor::Client]);
    let client = t.construct(constructor.clone());
    client.expect_state(DISCONNECTED)?;
    if constructor == Constructor::Bare {
        client.call(Extension::SetClient(0));
    }
    client.call(Extension::SetServer(server(Address::Ip(IP))));
    client.call(Extension::SetCallback(true));
    expect_defaults(t, client)
}

/// Every constructor leaves the client with the header's socket time-out.
#[case]
fn sets_the_default_timeout(t: &Test) -> Outcome {
    let client = t.construct(t.each("constructor", all_constructors()));
    client.call(Extension::SetClient(0));
    client.call(Extension::SetServer(server(Address::Ip(IP))));
    t.mute(Request::Connect);
    client.must_fail(plain_connect())?;
    expect_within("the wait", t.network.now(), t.timeout() - TOLERANCE..=t.timeout() + TOLERANCE)
}

/// Constructing a client opens nothing.
#[case]
fn does_not_connect(t: &Test) -> Outcome {
    t.client()?.must_fail(Call::Connected)?;
    expect_eq("addresses dialled", t.network.usage().dialled, vec![])
}

/// A client with no transport is not connected, and refuses to publish or subscribe.
#[case]
fn without_a_transport_refuses_requests(t: &Test) -> Outcome {
    let message = Publish::bytes("a", "x").into();
    let call = t.each_call([
        Call::Connected,
        Call::Loop,
        message,
        Call::subscribe("a"),
        Call::unsubscribe("a"),
    ]);
    t.construct(Constructor::Bare).must_fail(call)
}

/// `setServer` replaces the server, whichever forms the old and the new one have.
#[case]
fn set_server_replaces_the_server(t: &Test) -> Outcome {
    let old = t.each("old", [Address::Host("old.test".into()), Address::Ip([192, 0, 2, 1])]);
    let new = [
        (Address::Ip(IP), "192.0.2.7:65535"),
        (Address::Octets(IP), "192.0.2.7:65535"),
        (Address::Host("a-longer-name.test".into()), "a-longer-name.test:65535"),
    ];
    let (address, dialled) = t.each("new", new);
    let client =
        t.construct(Constructor::Server { server: server(old), callback: true, stream: false });
    client.call(Extension::SetServer(Server { address, port: 65535 }));
    client.must(plain_connect())?;
    expect_dialled(t, dialled)
}

/// After `setClient`, the next connection is made on the new transport.
#[case]
fn set_client_replaces_the_transport(t: &Test) -> Outcome {
    let client = t.connected()?;
    lose_connection(t, client)?;
    client.call(Extension::SetClient(1));
    client.expect_reconnects()
}

/// Destroying a client that is in use frees all that it holds, and sends nothing but DISCONNECT.
#[case]
fn destructor_is_clean(t: &Test) -> Outcome {
    let client = t.connected()?.with_buffer(SMALL_BUFFER)?;
    t.given(|| client.must(Call::subscribe("a")))?;
    t.sent();
    t.construct(Constructor::Bare);
    expect_all_or_nothing(t, disconnect())
}

/// A legal host name of this length.
fn host_name(length: usize) -> String {
    let letter = |(at, letter)| if at % 50 == 4 { '.' } else { letter };
    ('a'..='z').cycle().take(length).enumerate().map(letter).collect()
}

/// The host name is copied whole, so it may come from a temporary, and lasts for every connection.
#[case(finding = "F-27", sanitized)]
fn copies_the_host_name(t: &Test) -> Outcome {
    let name = host_name(t.each("length", [9, 48, 253]));
    let address = Address::TemporaryHost(name.clone());
    let set_server = |address| Call::from(Extension::SetServer(server(address)));
    // A constructor, or `setServer` in place of a shorter name, a longer one or an address.
    let earlier = [Address::Host("a".into()), Address::Host(host_name(253)), Address::Ip(IP)];
    let setters = earlier.map(|it| (it, set_server(address.clone())));
    let constructors = constructors_with(address).map(|it| (Address::Ip(IP), it.into()));
    let ways = setters.into_iter().chain(constructors);
    let (earlier, call) =
        t.each_named(ways, |(earlier, call)| match (call.constructor(), earlier) {
            (Some(Constructor::Server { callback, stream, .. }), _) => {
                format!("a constructor with callback {callback}, stream {stream}")
            }
            (_, Address::Host(name)) => format!("in place of a name of length {}", name.len()),
            _ => "in place of an address".into(),
        });
    let client = t.client()?.with(set_server(earlier))?;
    client.call(call);
    for _ in 0..2 {
        client.must(plain_connect())?;
        expect_dialled(t, &format!("{name}:{PORT}"))?;
        client.call(Call::Disconnect);
        lose_connection(t, client)?;
    }
    Ok(())
}

/// With no transport, `connect` fails and `disconnect` does nothing.
#[case(finding = "F-28")]
fn without_a_transport_cannot_connect(t: &Test) -> Outcome {
    let whole = plain_connect().login("u", "p").will("w", "m", 0, false);
    let call = t.each_call([plain_connect().into(), whole.into(), Call::Disconnect]);
    let address = t.each("address", [Address::Ip(IP), Address::Host(HOST.into())]);
    let client = t.construct(Constructor::Bare).with(Extension::SetServer(server(address)))?;
    client.must_fail(call)?;
    client.must_fail(Call::Connected)
}

/// With no transport, `write` sends nothing and does not crash.
#[case(finding = "F-28", needs(Streaming))]
fn without_a_transport_cannot_write(t: &Test) -> Outcome {
    // The long one fills any buffer that holds writes back.
    let long = Call::write(abc(t.defaults().buffer + 1));
    let call = t.each_call([Extension::WriteByte(1).into(), Call::write("ab"), long]);
    let client = t.construct(Constructor::Bare);
    client.call(call);
    client.call(Extension::EndPublish);
    t.expect_nothing_sent()
}

/// A client that is copied or assigned, at any time, has a buffer of its own and the same settings,
/// unless the class forbids copying.
#[case(finding = "F-45", sanitized)]
fn copies_own_their_buffer(t: &Test) -> Outcome {
    use Extension::*;
    let copies = [true, false].map(|keep_copy| CopyClient { keep_copy });
    let copy =
        t.each_call(copies.into_iter().chain([AssignTemporary, AssignToOther]).map(Call::from));
    let session = t.each("session", ["to come", "under way", "over"]);
    let is_grown = t.each("grown", [false, true]);
    let client = t.client()?;
    if is_grown {
        client.with_buffer(t.defaults().buffer + SMALL_BUFFER)?;
    }
    match session {
        "to come" => {}
        "under way" => _ = client.connected()?,
        _ => lose_connection(t, client.connected()?)?,
    }
    if client.tries(copy.clone()) && copy == AssignTemporary.into() {
        client.call(SetServer(server(Address::Ip(IP))));
        client.call(SetCallback(true));
    }
    // Which of the two objects a session stays with is the class's choice.
    if t.network.is_up() {
        t.step(Fault::Close(0));
        client.poll();
    }
    client.expect_reconnects()?;
    expect_full_capacity(t, client)
}

/// A client that was given no callback or no stream uses none, wherever in memory it was made.
#[case(finding = "F-46")]
fn callback_starts_unset(t: &Test) -> Outcome {
    let is_partial = |it: &Constructor| !matches!(it, Constructor::Server { callback: true, .. });
    let constructor = t.each("constructor", all_constructors().filter(is_partial));
    let client = t.construct(constructor.clone());
    if !matches!(constructor, Constructor::Server { .. }) {
        client.call(Extension::SetClient(0));
        client.call(Extension::SetServer(server(Address::Ip(IP))));
    }
    client.must(plain_connect())?;
    client.must(Call::subscribe("a"))?;
    client.receive(publish("a", "x"));
    t.sent();
    client.call(Extension::SetCallback(true));
    client.expect_alive()
}

/// A client that was given no server dials none, wherever in memory it was made.
#[case(finding = "F-46")]
fn server_starts_unset(t: &Test) -> Outcome {
    let client = t.construct(t.each("constructor", [Constructor::Client, Constructor::Bare]));
    client.call(Extension::SetClient(0));
    t.step(Stimulus::RefuseConnect);
    client.must_fail(plain_connect())
}

//! Constructing, configuring and copying a client.

use super::prelude::*;

fn expect_dialled(t: &Bench, address: &str) -> Outcome {
    expect_eq("the address dialled", t.network.usage().dialled.pop(), Some(address.into()))
}

/// All four constructors that take this form of address give a working client.
fn constructs_with(t: &Bench, address: Address, dialled: &str) -> Outcome {
    let (callback, stream) = (t.each("callback", [false, true]), t.each("stream", [false, true]));
    let client = t.construct(Constructor::Server {
        server: Server { address, port: 8883 },
        callback,
        stream,
    });
    client.expect_state(DISCONNECTED)?;
    if !callback {
        client.call(Call::SetCallback(true));
    }
    expect_defaults(t, client)?;
    expect_dialled(t, dialled)?;
    expect_eq("bytes streamed", t.streamed(), hex(if stream { "3f" } else { "" }))
}

/// A new client connects with the header's keep-alive, has its buffer, and waits out a pause.
fn expect_defaults(t: &Bench, client: Client) -> Outcome {
    t.step(Stimulus::answer(Request::Connect, connack(0)).after(t.timeout() / 2));
    client.must(plain_connect())?;
    t.expect_sent([connect_packet(t, 0x02, &[CLIENT_ID])])?;
    expect_eq("the buffer size", client.capacity(), t.adapter().defaults().buffer)?;
    client.expect_alive()
}

/// The constructors that take an `IPAddress` set the server, the callback and the stream.
#[case(sketch, needs(SetStream))]
fn from_an_ip_address(t: &Bench) -> Outcome {
    constructs_with(t, Address::Ip(IP), "192.0.2.7:8883")
}

/// The constructors that take four octets set the server, the callback and the stream.
#[case(sketch, needs(SetStream))]
fn from_four_octets(t: &Bench) -> Outcome {
    constructs_with(t, Address::Octets(IP), "192.0.2.7:8883")
}

/// The constructors that take a host name set the server, the callback and the stream.
#[case(sketch, needs(SetStream))]
fn from_a_host_name(t: &Bench) -> Outcome {
    constructs_with(t, Address::Host("mqtt.test".into()), "mqtt.test:8883")
}

/// A client made with no arguments, or a transport alone, works once the setters have done the rest.
#[case(sketch)]
fn with_setters(t: &Bench) -> Outcome {
    let constructor = t.each("constructor", [Constructor::Bare, Constructor::Client]);
    let client = t.construct(constructor.clone());
    client.expect_state(DISCONNECTED)?;
    if constructor == Constructor::Bare {
        client.call(Call::SetClient(0));
    }
    client.call(Call::SetServer(server(Address::Ip(IP))));
    client.call(Call::SetCallback(true));
    expect_defaults(t, client)
}

/// Every constructor leaves the client with the header's socket time-out.
#[case(sketch, needs(SetStream))]
fn sets_the_default_timeout(t: &Bench) -> Outcome {
    let addresses = [Address::Ip(IP), Address::Octets(IP), Address::Host(HOST.into())];
    let with_server = addresses.into_iter().flat_map(|address| {
        let form = |(callback, stream)| Constructor::Server {
            server: server(address.clone()),
            callback,
            stream,
        };
        [(false, false), (false, true), (true, false), (true, true)].map(form)
    });
    let client = t.construct(
        t.each("constructor", with_server.chain([Constructor::Bare, Constructor::Client])),
    );
    client.call(Call::SetClient(0));
    client.call(Call::SetServer(server(Address::Ip(IP))));
    t.mute(Request::Connect);
    client.must_fail(plain_connect())?;
    expect_within("the wait", t.network.now(), t.timeout() - TOLERANCE..=t.timeout() + TOLERANCE)
}

/// Constructing a client opens nothing.
#[case(sketch)]
fn does_not_connect(t: &Bench) -> Outcome {
    t.client()?.must_fail(Call::Connected)?;
    expect_eq("addresses dialled", t.network.usage().dialled, vec![])
}

/// A client with no transport is not connected, and refuses to publish or subscribe.
#[case(sketch)]
fn without_a_transport_refuses_requests(t: &Bench) -> Outcome {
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
#[case(sketch)]
fn set_server_replaces_the_server(t: &Bench) -> Outcome {
    let old = t.each("old", [Address::Host("old.test".into()), Address::Ip([192, 0, 2, 1])]);
    let new = [
        (Address::Ip(IP), "192.0.2.7:65535"),
        (Address::Octets(IP), "192.0.2.7:65535"),
        (Address::Host("a-longer-name.test".into()), "a-longer-name.test:65535"),
    ];
    let (address, dialled) = t.each("new", new);
    let client =
        t.construct(Constructor::Server { server: server(old), callback: true, stream: false });
    client.call(Call::SetServer(Server { address, port: 65535 }));
    client.must(plain_connect())?;
    expect_dialled(t, dialled)
}

/// After `setClient`, the next connection is made on the new transport.
#[case(sketch)]
fn set_client_replaces_the_transport(t: &Bench) -> Outcome {
    let client = t.connected()?;
    lose_connection(t, client)?;
    client.call(Call::SetClient(1));
    client.expect_reconnects()
}

/// Destroying a client that is in use frees all that it holds, and sends nothing but DISCONNECT.
#[case(sketch)]
fn destructor_is_clean(t: &Bench) -> Outcome {
    let client = t.connected()?.with_buffer(SMALL_BUFFER)?;
    t.given(|| client.must(Call::subscribe("a")))?;
    t.sent();
    t.construct(Constructor::Bare);
    expect_all_or_nothing(t, disconnect())
}

/// The host name is copied, so it may come from a temporary.
#[case(sketch, finding = "F-27", sanitized)]
fn copies_the_host_name(t: &Bench) -> Outcome {
    let server = server(Address::TemporaryHost("mqtt.test".into()));
    let call = match t.each("given to", ["setServer", "the constructor"]) {
        "setServer" => Call::SetServer(server),
        _ => Call::New(Constructor::Server { server, callback: true, stream: false }),
    };
    let client = t.client()?;
    client.call(call);
    client.must(plain_connect())?;
    expect_dialled(t, "mqtt.test:1883")
}

/// With no transport, `connect` fails and `disconnect` does nothing.
#[case(sketch, finding = "F-28")]
fn without_a_transport_cannot_connect(t: &Bench) -> Outcome {
    let call = t.each_call([plain_connect().into(), Call::Disconnect]);
    let client = t.construct(Constructor::Bare).with(Call::SetServer(server(Address::Ip(IP))))?;
    client.must_fail(call)?;
    client.must_fail(Call::Connected)
}

/// With no transport, `write` sends nothing and does not crash.
#[case(sketch, finding = "F-28", needs(Streaming))]
fn without_a_transport_cannot_write(t: &Bench) -> Outcome {
    let call = t.each_call([Call::WriteByte(1), Call::write("ab")]);
    t.construct(Constructor::Bare).call(call);
    t.expect_nothing_sent()
}

/// A client that is copied or assigned owns its buffer, unless the class forbids copying.
#[case(sketch, finding = "F-45", sanitized)]
fn copies_own_their_buffer(t: &Bench) -> Outcome {
    let copies = [true, false].map(|keep_copy| Call::Copy { keep_copy });
    let copy = t.each_call(copies.into_iter().chain([Call::AssignTemporary, Call::AssignToOther]));
    let client = t.client()?;
    client.call(copy);
    client.call(Call::SetServer(server(Address::Ip(IP))));
    client.call(Call::SetCallback(true));
    client.expect_reconnects()
}

/// A client that was given no callback drops a message, wherever in memory it was made.
#[case(sketch, finding = "F-46")]
fn callback_starts_unset(t: &Bench) -> Outcome {
    let address =
        t.each("address", [Address::Ip(IP), Address::Octets(IP), Address::Host(HOST.into())]);
    let client = t.construct(Constructor::Server {
        server: server(address),
        callback: false,
        stream: false,
    });
    client.connected()?.receive(publish("a", "x"));
    client.must(Call::Connected)
}

/// A client that was given no server fails to connect, wherever in memory it was made.
#[case(sketch, finding = "F-46")]
fn server_starts_unset(t: &Bench) -> Outcome {
    let client = t.construct(t.each("constructor", [Constructor::Client, Constructor::Bare]));
    client.call(Call::SetClient(0));
    t.step(Stimulus::RefuseConnect);
    client.must_fail(plain_connect())
}

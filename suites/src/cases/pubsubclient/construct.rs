//! Constructing, configuring and copying a client.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::buffer::expect_full_capacity;
use crate::cases::pubsubclient::two_clients::new_second;

/// The four constructors that take this address.
fn constructors_with(address: Address) -> [Constructor; 4] {
    [(false, false), (false, true), (true, false), (true, true)].map(|(callback, stream)| {
        Constructor::Server { server: server(address.clone()), callback, stream }
    })
}

pub fn all_constructors() -> impl Iterator<Item = Constructor> {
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
    expect_connect_times_out(t, client)
}

fn expect_connect_times_out(t: &Test, client: Client) -> Outcome {
    let began = t.network.now();
    t.mute(Request::Connect);
    client.must_fail(plain_connect())?;
    expect_within(
        "the wait",
        t.network.now() - began,
        t.timeout() - TOLERANCE..=t.timeout() + TOLERANCE,
    )
}

/// The sizes for receiving and for sending.
pub fn sizes(client: Client) -> [usize; 2] {
    [client.capacity(), client.send_capacity()]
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

/// Given the transport that it has, during a session, the client never sends a second CONNECT on it.
#[case(checks = "3.1.0-2")]
fn set_client_may_repeat_the_transport(t: &Test) -> Outcome {
    let client = t.connected()?;
    client.call(Extension::SetClient(0));
    client.must(plain_connect())?;
    t.sent();
    client.expect_alive()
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

/// Each `setServer` replaces the copied name and the port, however like the last they are.
#[case(finding = "F-27", sanitized)]
fn replaces_the_copied_host_name(t: &Test) -> Outcome {
    let lengths = [(20, 20), (20, 19), (20, 21), (63, 64), (128, 127), (253, 1)];
    pairwise!(t; lengths = lengths, between = ["nothing", "an address", "a connection"], in_one_array = [false, true]);
    let host = if in_one_array { Address::ReusedHost } else { Address::TemporaryHost };
    let set_server = |address, port| Extension::SetServer(Server { address, port });
    let (client, name) = (t.client()?, host_name(lengths.1));
    client.call(set_server(host(host_name(lengths.0)), PORT));
    match between {
        "an address" => _ = client.call(set_server(Address::Ip(IP), PORT)),
        "a connection" => client.must(plain_connect())?,
        _ => {}
    }
    client.call(set_server(host(name.clone()), 8883));
    lose_connection(t, client)?;
    client.must(plain_connect())?;
    expect_dialled(t, &format!("{name}:8883"))?;
    client.call(set_server(Address::Ip(IP), PORT));
    lose_connection(t, client)?;
    client.must(plain_connect())?;
    expect_dialled(t, &format!("192.0.2.7:{PORT}"))
}

/// The copy of the host name is this client's own: another that comes or goes leaves it alone.
#[case(finding = "F-27", sanitized)]
fn keeps_its_host_name_from_another_client(t: &Test) -> Outcome {
    let (others, is_older) = (t.each("others made", 1..=2), t.each("is older", [true, false]));
    let temporary = |name: &str| server(Address::TemporaryHost(name.into()));
    let make_other = || t.call(Call::on_second(Call::New(temporary("second.test"))));
    if !is_older {
        make_other();
    }
    let client = t.client()?.with(Extension::SetServer(temporary("first.test")))?;
    (0..others).for_each(|_| _ = make_other());
    client.must(plain_connect())?;
    expect_dialled(t, &format!("first.test:{PORT}"))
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
    let assignments = [AssignTemporary, AssignToOther, AssignToSecond, AssignToSelf];
    let (usual, larger) = (t.defaults().buffer, t.defaults().buffer + SMALL_BUFFER);
    let resizes = [usual, larger, SMALL_BUFFER].map(|size| Call::SetBufferSize(size as u32));
    let resizes =
        Vec::from_iter(resizes.into_iter().chain(unequal_resizes(t, larger, SMALL_BUFFER)));
    let (copies, sessions) =
        ([&copies[..], &assignments].concat(), ["to come", "under way", "over"]);
    let [copy, resize, session, address, stream] =
        t.each_row([copies.len(), resizes.len(), sessions.len(), 2, 2]);
    let copy = t.each_call([copies[copy].clone().into()]);
    let (resize, session) =
        (t.each_call([resizes[resize].clone()]), t.each("session", [sessions[session]]));
    let address =
        t.each("address", [[Address::Host(HOST.into()), Address::Ip(IP)][address].clone()]);
    let mut streams = t.each("stream", [stream == 1]) && t.offers(&SetStream.into());

    let setters = [
        SetServer(server(address)).into(),
        Call::SetKeepAlive(7),
        Call::SetSocketTimeout(2),
        resize,
    ];
    let client = setters
        .into_iter()
        .chain(streams.then(|| SetStream.into()))
        .try_fold(t.client()?, Client::with)?;
    match session {
        "to come" => {}
        "under way" => _ = client.connected()?,
        _ => lose_connection(t, client.connected()?)?,
    }
    if copy == AssignToSecond.into() {
        client.call(new_second());
    }
    let mut least = sizes(client);
    if client.tries(copy.clone()) && copy == AssignTemporary.into() {
        client.call(SetServer(server(Address::Ip(IP))));
        client.call(SetCallback(true));
        (least, streams) = ([usual; 2], false);
    }
    // Which of the two objects a session stays with is the class's choice.
    if t.network.is_up() {
        t.step(Fault::Close(0));
        client.poll();
    }
    t.streamed();
    client.expect_reconnects()?;
    expect_eq("the keep-alive in CONNECT", t.announced_keep_alive(), t.keep_alive())?;
    expect_eq("bytes streamed", t.streamed(), hex(if streams { "3f" } else { "" }))?;
    let reached = sizes(client);
    let is_kept = reached[0] >= least[0] && reached[1] >= least[1];
    expect(is_kept, format_args!("sizes of {least:?}"), format_args!("sizes of {reached:?}"))?;
    expect_full_capacity(t, client)?;
    lose_connection(t, client)?;
    expect_connect_times_out(t, client)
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

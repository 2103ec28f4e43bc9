//! A new connection starts clean, whatever state the last one ended in.

use crate::cases::prelude::*;

/// `connect` alone recovers from a loss that no other call has noticed.
#[case(checks = "3.1.0-1")]
fn after_unnoticed_loss(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.step(Fault::Close(0));
    client.expect_reconnects()
}

/// Each CONNECT carries its own arguments, and nothing of the last one's.
#[case(checks = "3.1.2-11 3.1.2-18")]
fn forgets_the_last_arguments(t: &Test) -> Outcome {
    let client = t
        .client()?
        .connected_with(Connect::new("first").login("u", "p").will("w", "m", 1, true))?;
    lose_connection(t, client)?;
    client.must(plain_connect())?;
    t.expect_sent([connect_packet(t, 0x02, &[CLIENT_ID])])
}

/// Messages left unread by `disconnect` are neither delivered nor acknowledged afterwards.
#[case]
fn drops_unread_input(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.send(publish("old", "x").qos1(3));
    client.call(Call::Disconnect);
    client.expect_reconnects()
}

/// Given another transport that is already open, the client sends CONNECT on it first.
#[case(finding = "F-29", checks = "3.1.0-1")]
fn on_a_new_transport(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.call(Sketch::OpenTransport(1));
    client.call(Extension::SetClient(1));
    client.must(plain_connect())?;
    client.publish("a", "x")
}

/// A transport that the sketch has opened itself is not taken for a session: CONNECT comes first.
#[case(finding = "F-29", checks = "3.1.0-1")]
fn on_a_transport_that_the_sketch_opened(t: &Test) -> Outcome {
    let client = t.client()?;
    t.call(Sketch::OpenTransport(0));
    client.must_fail(Call::Connected)?;
    let requests = [Publish::bytes("a", "x").into(), Call::subscribe("a"), Call::unsubscribe("a")];
    client.must_refuse(t.each_call(requests))?;
    client.expect_reconnects()
}

/// Nor does a streamed or flash publish go out on such a transport before CONNECT.
#[case(finding = "F-29", checks = "3.1.0-1")]
fn streams_nothing_before_connect(t: &Test) -> Outcome {
    let call = t.each_offered_call([
        Call::begin_publish("a", 1),
        Publish::bytes("a", "x").progmem(Memory::Flash).into(),
    ]);
    let client = t.client()?;
    t.call(Sketch::OpenTransport(0));
    client.must_refuse(call)
}

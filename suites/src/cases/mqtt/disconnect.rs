//! The end of a connection, by either side.

use crate::cases::prelude::*;

/// Gives what `disconnect` sends. Whether it must send anything is F-11's to judge.
pub fn goodbye(t: &Test, client: Client) -> Vec<Packet> {
    client.call(Call::Disconnect);
    let sent = t.sent();
    if sent.is_empty() {
        t.meets_no_statement("the library sends no DISCONNECT");
    }
    sent
}

/// If the client says goodbye, it is with exactly `e0 00`.
#[case(checks = "3.14.1-1")]
fn is_well_formed(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.given(|| client.expect_alive())?;
    let sent = goodbye(t, client);
    expect(sent.is_empty() || sent == [disconnect()], "sends e0 00", format_args!("sends {sent:?}"))
}

/// Nothing follows DISCONNECT: no publish, acknowledgement or ping.
#[case(finding = "F-49", checks = "3.14.4-2")]
fn is_the_last_packet(t: &Test) -> Outcome {
    let client = t.connected()?;
    goodbye(t, client);
    client.call(t.each_call([
        Publish::bytes("a", "x").into(),
        Call::subscribe("a"),
        Call::Disconnect,
    ]));
    client.receive(publish("a", "x").qos1(1));
    t.wait(t.keep_alive() + TOLERANCE);
    client.poll();
    expect_eq("packets sent", t.sent_with_pings(), vec![])
}

/// When the broker closes, the client notices and closes its own end.
#[case]
fn notices_the_broker_closing(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.step(Fault::Close(0));
    expect(!client.poll(), "loop() returns false", "it returns true")?;
    client.expect_closed()
}

/// A message that arrived before the broker closed is delivered, by the next connection at latest.
#[case]
fn delivers_what_came_before_the_close(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.send(publish("a", "last"));
    t.step(Fault::Close(0));
    client.poll();
    client.expect_reconnects_and(|| match t.board_has(Quirk::ClosesBeforeRead) {
        // Such a transport says that it has closed before the message is read.
        true => t.expect_whole_or_undelivered("a", "last").map(drop),
        false => t.expect_delivered([("a", "last")]),
    })
}

/// A plain `disconnect()` sends DISCONNECT, whatever came before, so that the broker drops the will.
#[case(finding = "F-11")]
fn sends_disconnect(t: &Test) -> Outcome {
    let options = [plain_connect().will("w", "gone", 0, false), plain_connect()];
    let client = t
        .client()?
        .connected_with(t.each_named(options, |it| format!("will {}", it.will.is_some())))?;
    match t.each("after", ["nothing", "unread input", "an unanswered ping", "a reconnect"]) {
        "unread input" => t.send(publish("a", "x")),
        "an unanswered ping" => {
            t.mute(Request::Ping);
            t.wait(t.keep_alive() + 1);
            client.poll();
        }
        "a reconnect" => {
            t.given(|| lose_connection(t, client).and_then(|()| client.expect_reconnects()))?
        }
        _ => {}
    }
    client.call(Call::Disconnect);
    t.expect_sent([disconnect()])
}

/// Having disconnected, the client closes the transport, even if the broker keeps its end open.
#[case(finding = "F-49", checks = "3.14.4-1")]
fn closes_the_transport(t: &Test) -> Outcome {
    let client = t.connected()?;
    goodbye(t, client);
    client.run(1000);
    client.expect_closed()
}

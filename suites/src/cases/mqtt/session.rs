//! What a client that publishes at QoS 1 or 2 sends again after a reconnect, and what it does not.

use crate::cases::mqtt::qos_out::unanswered;
use crate::cases::prelude::*;

fn persistent(t: &Test) -> Outcome<Client<'_>> {
    t.client()?.connected_with(resuming())
}

/// Loses the connection and makes another. Gives the packets that follow its CONNECT.
fn resent(t: &Test, client: Client, options: Connect) -> Outcome<Vec<Packet>> {
    lose_connection(t, client)?;
    t.mute(Request::Publish);
    t.mute(Request::Pubrel);
    client.must(options)?;
    client.run(1000);
    Ok(t.sent().split_off(1))
}

/// The same for a resumed session, with DUP set aside, since one case judges that.
fn resumed(t: &Test, client: Client) -> Outcome<Vec<Packet>> {
    let clear_dup = |mut packet: Packet| {
        packet.0[0] &= if packet[0] >> 4 == 3 { !0x08 } else { 0xff };
        packet
    };
    Ok(resent(t, client, resuming())?.into_iter().map(clear_dup).collect())
}

/// A client with a QoS 2 message past its PUBREC, and that message's id.
fn released(t: &Test, client: Client) -> Outcome<u16> {
    t.given(|| {
        let id = unanswered(t, client, "hi", 2)?;
        t.answer(Request::Pubrel, []);
        client.receive(pubrec(id));
        t.expect_sent([pubrel(id)]).map(|()| id)
    })
}

/// A QoS 1 message that has had its PUBACK is not sent again.
#[case(needs(PublishQos1, KeepSession), checks = "4.3.2-1")]
fn forgets_an_acknowledged_message(t: &Test) -> Outcome {
    let client = persistent(t)?;
    client.receive(puback(t.given(|| unanswered(t, client, "hi", 1))?));
    expect_eq("packets sent again", resumed(t, client)?, vec![])
}

/// Nothing of a QoS 2 message that has had its PUBCOMP is sent again.
#[case(needs(PublishQos1, PublishQos2, KeepSession), checks = "4.3.3-1")]
fn forgets_a_completed_message(t: &Test) -> Outcome {
    let client = persistent(t)?;
    client.receive(pubcomp(released(t, client)?));
    expect_eq("packets sent again", resumed(t, client)?, vec![])
}

/// A clean session starts with nothing to send again, and leaves nothing for a later one.
#[case(needs(PublishQos1, KeepSession), checks = "3.1.2-6")]
fn clean_session_discards(t: &Test) -> Outcome {
    let (first, second) = t.each("clean, then", [(false, true), (true, true), (true, false)]);
    let client = t.client()?.connected_with(plain_connect().clean(first))?;
    t.given(|| unanswered(t, client, "hi", 1))?;
    expect_eq("packets sent again", resent(t, client, plain_connect().clean(second))?, vec![])
}

/// What one client id left unfinished is not sent under another.
#[case(needs(PublishQos1, KeepSession), checks = "3.1.3-2")]
fn belongs_to_its_client_id(t: &Test) -> Outcome {
    let client = persistent(t)?;
    t.given(|| unanswered(t, client, "hi", 1))?;
    expect_eq("packets sent again", resent(t, client, Connect::new("other").clean(false))?, vec![])
}

/// An unacknowledged QoS 1 message is sent again under its id, each time that the session resumes.
#[case(
    finding = "F-48",
    needs(PublishQos1, KeepSession),
    checks = "2.3.1-3 3.1.2-4 4.1.0-1 4.3.2-1 4.4.0-1"
)]
fn resends_qos1(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let id = t.given(|| unanswered(t, client, "hi", 1))?;
    (0..2).try_for_each(|_| {
        expect_eq("packets sent again", resumed(t, client)?, vec![publish("a", "hi").qos1(id)])
    })
}

/// A QoS 2 message that has had no PUBREC is sent again under its id.
#[case(finding = "F-48", needs(PublishQos1, PublishQos2, KeepSession), checks = "4.3.3-1 4.4.0-1")]
fn resends_qos2(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let id = t.given(|| unanswered(t, client, "hi", 2))?;
    expect_eq("packets sent again", resumed(t, client)?, vec![publish("a", "hi").qos2(id)])
}

/// Of a QoS 2 message that has had its PUBREC, only the PUBREL is sent again.
#[case(finding = "F-48", needs(PublishQos1, PublishQos2, KeepSession), checks = "4.3.3-1 4.4.0-1")]
fn resends_pubrel(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let id = released(t, client)?;
    expect_eq("packets sent again", resumed(t, client)?, vec![pubrel(id)])
}

/// A PUBLISH that is sent again has DUP set.
#[case(finding = "F-48", needs(PublishQos1, KeepSession), checks = "3.3.1-1")]
fn marks_a_repeat(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let id = t.given(|| unanswered(t, client, "hi", 1))?;
    expect_eq(
        "packets sent again",
        resent(t, client, resuming())?,
        vec![publish("a", "hi").qos1(id).dup()],
    )
}

/// Messages are sent again in their first order, whichever of them have been acknowledged.
#[case(finding = "F-48", needs(PublishQos1, KeepSession), checks = "4.6.0-1")]
fn resends_in_order(t: &Test) -> Outcome {
    let acknowledged = t.each("acknowledged", 0..4);
    let client = persistent(t)?;
    let send =
        |payload| unanswered(t, client, payload, 1).map(|id| (id, publish("a", payload).qos1(id)));
    let mut sent: Vec<_> = t.given(|| ["0", "1", "2", "3"].into_iter().map(send).collect())?;
    client.receive(puback(sent.remove(acknowledged).0));
    expect_eq(
        "packets sent again",
        resumed(t, client)?,
        sent.into_iter().map(|(_, packet)| packet).collect(),
    )
}

//! What a client that publishes at QoS 1 or 2 sends again after a reconnect, and what it does not.

use crate::cases::mqtt::qos_out::{each_qos1_overload, publish_hi, unanswered};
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

/// None of these packets was due. That meets the statement only if the client ever sends one again.
fn expect_none_again(t: &Test, client: Client, again: Vec<Packet>, statement: &str) -> Outcome {
    expect_eq("packets sent again", again, vec![]).violates(statement)?;
    lose_connection(t, client)?;
    let fresh = t.client()?;
    t.given(|| {
        fresh.must(resuming())?;
        t.sent();
        unanswered(t, fresh, "hi", 1)
    })?;
    if resumed(t, fresh)?.is_empty() {
        t.meets_no_statement("the client never sends a message again");
    }
    Ok(())
}

/// Each of these has been sent again, in this order, and nothing else.
pub fn expect_again(again: Vec<Packet>, due: Vec<Packet>) -> Outcome {
    let is_whole = due.iter().all(|packet| again.contains(packet));
    let publishes = |all: &[Packet]| {
        Vec::from_iter(all.iter().filter(|it| it[0] >> 4 == 3 && due.contains(it)).cloned())
    };
    let statement = match is_whole {
        false => "4.4.0-1",
        true if again.len() == due.len() && publishes(&again) != publishes(&due) => "4.6.0-1",
        true => "",
    };
    expect_eq("packets sent again", &again, &due).violates(statement)
}

/// What may come between two connections of one session.
#[derive(Clone, Copy, Debug)]
enum Break {
    Lost,
    Disconnect,
    PingsUnanswered,
    DiallingFails,
    BrokerRefuses,
}

/// Ends the connection in each way. `Lost` is left to `resent`.
fn each_break(t: &Test, client: Client) -> Outcome {
    use Break::*;
    let how = t.each("break", [Lost, Disconnect, PingsUnanswered, DiallingFails, BrokerRefuses]);
    match how {
        Lost => {}
        Disconnect => _ = client.call(Call::Disconnect),
        PingsUnanswered => {
            t.step(Stimulus::Mute(None));
            client.run(t.keep_alive() * 3);
        }
        DiallingFails | BrokerRefuses => {
            lose_connection(t, client)?;
            t.step(match how {
                DiallingFails => Stimulus::RefuseConnect,
                _ => Stimulus::answer(Request::Connect, connack(3)),
            });
            t.given(|| client.must_fail(resuming()))?;
        }
    }
    Ok(())
}

/// A QoS 1 message that has had its PUBACK is not sent again.
#[case(needs(PublishQos1, KeepSession), checks = "4.3.2-1")]
fn forgets_an_acknowledged_message(t: &Test) -> Outcome {
    let client = persistent(t)?;
    client.receive(puback(t.given(|| unanswered(t, client, "hi", 1))?));
    expect_none_again(t, client, resumed(t, client)?, "")
}

/// Nothing of a QoS 2 message that has had its PUBCOMP is sent again.
#[case(needs(PublishQos1, PublishQos2, KeepSession), checks = "4.3.3-1")]
fn forgets_a_completed_message(t: &Test) -> Outcome {
    let client = persistent(t)?;
    client.receive(pubcomp(released(t, client)?));
    expect_none_again(t, client, resumed(t, client)?, "")
}

/// A session that ended with a SUBSCRIBE or UNSUBSCRIBE unanswered can be resumed.
#[case(needs(KeepSession))]
fn resumes_after_an_unanswered_request(t: &Test) -> Outcome {
    let request = t.each_call([Call::subscribe("a"), Call::unsubscribe("a")]);
    let client = t.client()?.with_short_timeout()?.connected_with(resuming())?;
    t.step(Stimulus::Mute(None));
    client.call(request);
    resent(t, client, resuming())?;
    client.expect_alive()
}

/// A clean session starts with nothing to send again, and leaves nothing for a later one.
#[case(needs(PublishQos1, KeepSession), checks = "3.1.2-6")]
fn clean_session_discards(t: &Test) -> Outcome {
    let (first, second) = t.each("clean, then", [(false, true), (true, true), (true, false)]);
    let client = t.client()?.connected_with(plain_connect().clean(first))?;
    t.given(|| unanswered(t, client, "hi", 1))?;
    expect_none_again(t, client, resent(t, client, plain_connect().clean(second))?, "3.1.2-6")
}

/// What one client id left unfinished is not sent under another.
#[case(needs(PublishQos1, KeepSession), checks = "3.1.3-2")]
fn belongs_to_its_client_id(t: &Test) -> Outcome {
    let client = persistent(t)?;
    t.given(|| unanswered(t, client, "hi", 1))?;
    expect_none_again(t, client, resent(t, client, Connect::new("other").clean(false))?, "3.1.3-2")
}

/// An unacknowledged QoS 1 message is sent again under its id, each time that the session resumes.
#[case(
    finding = "F-48",
    needs(PublishQos1, KeepSession),
    checks = "2.3.1-3 3.1.2-4 4.1.0-1 4.3.2-1 4.4.0-1"
)]
fn resends_qos1(t: &Test) -> Outcome {
    let retain = t.each("retain", [false, true]);
    let (call, client) = (each_qos1_overload(t, retain), persistent(t)?);
    let message = |id| publish("a/b", "hi").qos1(id).retain(retain);
    t.answer(Request::Publish, []);
    let id = t.given(|| {
        publish_hi(client, call)?;
        let id = t.expect_sent_with_id(|id| [message(id)])?;
        // Whatever was left in the buffer is gone.
        client.publish("other", abc(20)).map(|()| id)
    })?;
    (0..3).try_for_each(|_| expect_again(resumed(t, client)?, vec![message(id)]))
}

/// A QoS 2 message that has had no PUBREC is sent again under its id.
#[case(finding = "F-48", needs(PublishQos1, PublishQos2, KeepSession), checks = "4.3.3-1 4.4.0-1")]
fn resends_qos2(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let id = t.given(|| unanswered(t, client, "hi", 2))?;
    each_break(t, client)?;
    expect_again(resumed(t, client)?, vec![publish("a", "hi").qos2(id)])
}

/// Of a QoS 2 message that has had its PUBREC, only the PUBREL is sent again.
#[case(finding = "F-48", needs(PublishQos1, PublishQos2, KeepSession), checks = "4.3.3-1 4.4.0-1")]
fn resends_pubrel(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let id = released(t, client)?;
    each_break(t, client)?;
    (0..2).try_for_each(|_| expect_again(resumed(t, client)?, vec![pubrel(id)]))
}

/// A PUBLISH that is sent again has DUP set.
#[case(finding = "F-48", needs(PublishQos1, KeepSession), checks = "3.3.1-1")]
fn marks_a_repeat(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let id = t.given(|| unanswered(t, client, "hi", 1))?;
    let (again, first) = (resent(t, client, resuming())?, publish("a", "hi").qos1(id));
    let statement = if again.contains(&first) { "3.3.1-1" } else { "" };
    expect_eq("packets sent again", again, vec![first.dup()]).violates(statement)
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
    // It may take the place, or the id, of the one that has gone.
    sent.push(t.given(|| send("4"))?);
    each_break(t, client)?;
    expect_again(resumed(t, client)?, sent.into_iter().map(|(_, packet)| packet).collect())
}

/// A message that was sent again keeps its id from new ones, and ends with its PUBACK.
#[case(finding = "F-48", needs(PublishQos1, KeepSession), checks = "2.3.1-3 4.4.0-1")]
fn finishes_what_it_resumed(t: &Test) -> Outcome {
    let client = persistent(t)?;
    let old = t.given(|| unanswered(t, client, "old", 1))?;
    expect_again(resumed(t, client)?, vec![publish("a", "old").qos1(old)])?;
    let new = [unanswered(t, client, "new", 1)?, unanswered(t, client, "new", 1)?];
    client.receive(puback(old));
    expect_again(resumed(t, client)?, new.map(|id| publish("a", "new").qos1(id)).into())
}

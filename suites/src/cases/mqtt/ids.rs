//! Choosing packet ids. The wire monitor objects to an id of 0, and to one that is in use.

use crate::cases::mqtt::qos_out::unanswered;
use crate::cases::prelude::*;

/// Makes the request, and lets it be answered, until the ids have come full circle.
fn go_round(t: &Test, client: Client, request: Call) -> Outcome {
    t.sent();
    t.unrecorded("the same request, until the ids have come full circle", || {
        client.repeat_until_ids_wrap(&request)
    })?;
    t.expect_lawful()
}

fn expect_distinct_in_flight(t: &Test, client: Client) -> Outcome {
    t.step(Stimulus::Latency(50));
    for request in
        [Call::subscribe("a"), Call::subscribe("b"), Call::unsubscribe("a"), Call::unsubscribe("b")]
    {
        client.must(request)?;
    }
    t.expect_lawful()
}

/// Requests that are in flight together have different ids.
#[case(checks = "2.3.1-2")]
fn differ_while_in_flight(t: &Test) -> Outcome {
    expect_distinct_in_flight(t, t.connected()?)
}

fn expect_wraps(t: &Test, request: Call) -> Outcome {
    let client = t.connected()?;
    go_round(t, client, request)?;
    expect_distinct_in_flight(t, client)
}

/// The ids of SUBSCRIBE skip 0 when they wrap, and still differ afterwards.
#[case(checks = "2.3.1-1")]
fn wrap_past_zero_in_subscribe(t: &Test) -> Outcome {
    expect_wraps(t, Call::subscribe("a"))
}

/// The ids of UNSUBSCRIBE skip 0 when they wrap, and still differ afterwards.
#[case(checks = "2.3.1-1")]
fn wrap_past_zero_in_unsubscribe(t: &Test) -> Outcome {
    expect_wraps(t, Call::unsubscribe("a"))
}

/// An id whose SUBACK has not come is not used again.
#[case(finding = "F-40", checks = "2.3.1-2")]
fn skip_an_unanswered_subscribe(t: &Test) -> Outcome {
    let client = t.client()?.with_short_timeout()?.connected()?;
    t.answer(Request::Subscribe, []);
    if client.tries(Call::subscribe("held")) {
        return go_round(t, client, Call::unsubscribe("a"));
    }
    t.meets_no_statement("the client waits for each answer, so it has one request in flight");
    expect_recovers(t, client)
}

/// The id of a message that the broker has not acknowledged is not used again.
#[case(finding = "F-40", needs(PublishQos1), checks = "2.3.1-2")]
fn skip_an_unanswered_message(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.given(|| unanswered(t, client, "held", 1))?;
    go_round(t, client, Call::unsubscribe("a"))
}

/// An id is in use until its PUBCOMP, not only until its PUBREC.
#[case(finding = "F-40", needs(PublishQos1, PublishQos2), checks = "2.3.1-3")]
fn skip_an_unfinished_qos2_message(t: &Test) -> Outcome {
    let client = t.connected()?;
    t.answer(Request::Pubrel, []);
    client.receive(pubrec(t.given(|| unanswered(t, client, "held", 2))?));
    go_round(t, client, Call::unsubscribe("a"))
}

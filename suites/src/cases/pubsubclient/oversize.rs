//! Well-formed packets that are larger than the client's buffer.

use crate::cases::inbound::*;
use crate::cases::prelude::*;

/// Skipping a message that does not fit never holds `loop` past the packet's deadline. The client
/// closes, or is in step once the message has passed.
#[case(finding = "F-03", checks = "4.8.0-2")]
fn does_not_drain(t: &Test) -> Outcome {
    pairwise!(t; bytes_over = [1, 2, 3, 200, 65_536], qos = 0..=1, buffer = Buffer::all(t));
    let client = connected_with(t, buffer, Sink::Callback)?;
    let message = publish("a/b", payload_filling(client.capacity() + bytes_over, qos)).qos(qos, 7);
    let (start, end) = message.split_at(message.len() - 8);
    t.send(start);
    t.step(Stimulus::send(end).trickled(1, t.timeout() / 2));
    client.run(4 * t.timeout());
    expect_bounded(t)?;
    if t.network.is_open() {
        t.meets_no_statement("the client skips the message");
        t.expect_sent((qos == 1).then(|| puback(7)))?;
    }
    t.delivered();
    client.expect_alive_or_closed()
}

//! Well-formed packets that are larger than the client's buffer.

use crate::cases::mqtt::oversize::small_client;
use crate::cases::prelude::*;

/// The client closes on a packet over its capacity without draining it.
#[case(finding = "F-03", checks = "4.8.0-2")]
fn does_not_drain(t: &Test) -> Outcome {
    let client = small_client(t)?;
    let (capacity, before) = (client.capacity(), t.network.bytes_read());
    expect_rejected(t, client, publish("a/b", abc(capacity * 4)))?;
    let read = t.network.bytes_read() - before;
    expect(
        read <= capacity + HEADER_ROOM,
        "no more is read than the buffer holds",
        format_args!("{read} bytes are read"),
    )
}

//! Input that never runs out.

use crate::cases::prelude::*;

/// More packets than any `loop()` should handle at one go.
const FLOOD: u16 = 1000;

/// With input always waiting, `loop` returns or yields after a bounded number of packets, or time.
#[case]
fn loop_lets_the_sketch_run(t: &Test) -> Outcome {
    let kind = t.each("packets", ["QoS 0", "QoS 1", "PINGRESP"]);
    let packet = |id| match kind {
        "PINGRESP" => pingresp(),
        _ => publish("a", "x").qos(u8::from(kind == "QoS 1"), id),
    };
    let (client, flood) = (t.connected()?, Vec::from_iter((1..=FLOOD).flat_map(|id| packet(id).0)));
    let yields = t.network.usage().yields;
    t.send(&flood);
    t.unrecorded("one loop(), with the flood waiting", || client.call(Call::Loop));
    if t.network.unread() > 0 || !t.network.is_open() || t.network.usage().yields > yields + 1 {
        return Ok(());
    }
    // Reading takes no time here, so a bound in time shows only when the flood takes some. Each
    // piece ends inside a packet.
    t.send(&flood[..1]);
    t.step(Stimulus::send(&flood[1..]).trickled(packet(1).len(), 2));
    t.unrecorded("one loop(), with the flood arriving", || client.call(Call::Loop));
    expect(
        t.network.next_event().is_some() || !t.network.is_open(),
        "loop() returns or yields while input waits",
        format_args!("one call handles all {FLOOD} packets"),
    )
}

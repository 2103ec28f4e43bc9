//! A failure of each allocation that the library makes.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::buffer::expect_full_capacity;

/// Rehearses the action to count its allocations, then sweeps a failure over them.
fn failing_each_allocation<T>(t: &Test, action: impl Fn() -> T) -> T {
    let before = t.call(Sketch::CountAllocations) as usize;
    t.unrecorded("a rehearsal, to count allocations", &action);
    let count = t.call(Sketch::CountAllocations) as usize - before;
    t.call(Sketch::FailAllocation(t.each("failing allocation", 1..=count.max(1))));
    let result = action();
    // The second run may allocate less than the rehearsal did.
    t.call(Sketch::FailAllocation(0));
    result
}

fn constructed_short_of_memory(t: &Test) -> Client<'_> {
    let server = server(Address::Ip(IP));
    failing_each_allocation(t, || {
        t.construct(Constructor::Server { server: server.clone(), callback: true, stream: false })
    })
}

/// Whichever allocation fails during a session, nothing crashes or leaks, and the next one works.
#[case]
fn during_a_session(t: &Test) -> Outcome {
    let client = t.client()?;
    let set_server = || client.call(Extension::SetServer(server(Address::Host(HOST.into()))));
    failing_each_allocation(t, || {
        set_server();
        client.call(plain_connect().login("u", "p").will("w", "m", 0, false));
        client.call(Call::subscribe_at("a", 1));
        client.call(Publish::bytes("a", "x"));
        client.receive(publish("a", "x").qos1(7));
        client.call(Call::unsubscribe("a"));
        client.call(Call::Disconnect);
    });
    set_server();
    expect_recovers(t, client)
}

/// If the constructor cannot allocate, it reports no capacity, and `setBufferSize` can try again.
#[case(finding = "F-07", needs(SetBufferSize))]
fn in_the_constructor(t: &Test) -> Outcome {
    let client = constructed_short_of_memory(t);
    if client.capacity() == 0 || client.send_capacity() == 0 {
        client.must(Call::SetBufferSize(128))?;
    }
    client.must(plain_connect())?;
    t.sent();
    expect_full_capacity(t, client)
}

/// If the buffer cannot grow, the client reports no capacity that it lacks, and the old buffer works.
#[case(finding = "F-07", needs(SetBufferSize))]
fn in_a_resize(t: &Test) -> Outcome {
    let client = t.client()?.with_buffer(SMALL_BUFFER)?.connected()?;
    let size = std::cell::Cell::new(SMALL_BUFFER);
    let grown = failing_each_allocation(t, || {
        size.set(size.get() * 4);
        client.tries(Call::SetBufferSize(size.get() as u32))
    });
    let reached = client.capacity().min(client.send_capacity());
    expect_eq("setBufferSize()", grown, reached == size.get())?;
    expect(
        reached >= size.get() / 4,
        "the old buffer is kept",
        format_args!("a size of {reached}"),
    )?;
    expect_full_capacity(t, client)
}

/// If the constructor could not allocate, calls fail or work, but do not crash.
#[case(finding = "F-47", needs(SetBufferSize))]
fn calls_without_a_buffer(t: &Test) -> Outcome {
    let calls = [plain_connect().into(), Call::Disconnect, Call::write("ab")];
    let call = t.each_offered_call(calls);
    let client = constructed_short_of_memory(t);
    let connected = client.tries(call.clone()) && matches!(call, Call::Connect(_));
    t.expect_whole_or_refused(connected, |_| connect_packet(t, 0x02, &[CLIENT_ID]))
}

/// If the constructor could not allocate, the destructor frees only what the client holds.
#[case(finding = "F-46", needs(SetBufferSize))]
fn destructor_without_a_buffer(t: &Test) -> Outcome {
    constructed_short_of_memory(t);
    t.construct(Constructor::Bare);
    t.expect_nothing_sent()
}

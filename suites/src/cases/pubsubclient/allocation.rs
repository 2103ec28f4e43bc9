//! A failure of each allocation that the library makes.

use crate::cases::prelude::*;
use crate::cases::pubsubclient::buffer::expect_full_capacity;
use crate::cases::pubsubclient::construct::{all_constructors, sizes};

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
    let whole =
        Constructor::Server { server: server(Address::Ip(IP)), callback: true, stream: false };
    short_of_memory_in(t, [whole, Constructor::Client, Constructor::Bare])
}

fn short_of_memory_in(t: &Test, constructors: impl IntoIterator<Item = Constructor>) -> Client<'_> {
    let (constructor, server) = (t.each("constructor", constructors), server(Address::Ip(IP)));
    let client = failing_each_allocation(t, || t.construct(constructor.clone()));
    for setter in
        [Extension::SetClient(0), Extension::SetServer(server), Extension::SetCallback(true)]
    {
        client.call(setter);
    }
    client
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
        let message = Publish::bytes("a", "x");
        let calls = [message.clone().qos(1), message.clone().qos(2), message].map(Call::from);
        calls.into_iter().filter(|call| t.offers(call)).for_each(|call| _ = client.call(call));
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
    let usual = t.defaults().buffer as u32;
    pairwise!(t; size = [usual / 2, usual], fails_again = [false, true]);
    if fails_again {
        t.call(Sketch::FailAllocation(1));
        let granted = client.tries(Call::SetBufferSize(size));
        t.call(Sketch::FailAllocation(0));
        let is_backed = !granted || !sizes(client).contains(&0);
        expect(is_backed, "setBufferSize() fails without a buffer", "it reports success")?;
    }
    if sizes(client).contains(&0) {
        client.must(Call::SetBufferSize(size))?;
    }
    client.connected_again()?;
    client.expect_alive()?;
    expect_full_capacity(t, client)
}

/// If a resize cannot allocate, the client says so, the old buffer works, and it can try again.
#[case(finding = "F-07", needs(SetBufferSize))]
fn in_a_resize(t: &Test) -> Outcome {
    const OLD: usize = 2 * SMALL_BUFFER;
    let (size, is_connected) =
        (t.each("size", [250, 48, OLD + 1]), t.each("connected", [true, false]));
    let client = t.client()?.with_buffer(SMALL_BUFFER)?;
    if is_connected {
        client.connected()?;
    }
    let next = std::cell::Cell::new(OLD);
    let granted =
        failing_each_allocation(t, || client.tries(Call::SetBufferSize(next.replace(size) as u32)));
    let reached = sizes(client);
    expect_eq("setBufferSize()", granted, reached == [size; 2])?;
    let is_kept = reached.iter().all(|it| [OLD, size].contains(it));
    expect(is_kept, "the old buffer is kept", format_args!("sizes of {reached:?}"))?;
    if !is_connected {
        client.connected_again()?;
    }
    client.expect_alive()?;
    expect_full_capacity(t, client)?;
    client.must(Call::SetBufferSize(size as u32))?;
    expect_eq("the sizes in and out", sizes(client), [size; 2])?;
    expect_full_capacity(t, client)
}

/// However often a resize fails, and whichever buffer it is for, the sizes that are reported hold.
#[case(finding = "F-07", needs(SetBufferSize))]
fn in_resize_after_resize(t: &Test) -> Outcome {
    let equal = [400, 48].map(Call::SetBufferSize);
    let resize = t.each_call(equal.into_iter().chain(unequal_resizes(t, 400, 48)));
    let failing = t.each("failing allocations", [[1, 1], [1, 2], [2, 1], [2, 2]]);
    let client = t.client()?.with_buffer(2 * SMALL_BUFFER)?.connected()?;
    for nth in failing {
        t.call(Sketch::FailAllocation(nth));
        client.call(resize.clone());
        t.call(Sketch::FailAllocation(0));
        expect(!sizes(client).contains(&0), "the old buffer is kept", "a size of 0")?;
        expect_full_capacity(t, client)?;
    }
    client.must(resize)?;
    expect_full_capacity(t, client)
}

/// If the constructor could not allocate, calls fail or work, but do not crash.
#[case(finding = "F-47", needs(SetBufferSize))]
fn calls_without_a_buffer(t: &Test) -> Outcome {
    let message = Publish::bytes("a", "x");
    let publishes = [message.clone().progmem(Memory::Flash), message].map(Call::from);
    let writes = [
        Call::write("ab"),
        Call::write(Arg::Flash("ab".into())),
        Extension::WriteByte(1).into(),
        Extension::EndPublish.into(),
    ];
    let others =
        [Call::begin_publish("a", 0), Call::subscribe("a"), Call::unsubscribe("a"), Call::Loop];
    let calls = [plain_connect().into(), Call::Disconnect].into_iter();
    let call = t.each_offered_call(calls.chain(writes).chain(publishes).chain(others));
    let client = constructed_short_of_memory(t);
    let connected = client.tries(call.clone()) && matches!(call, Call::Connect(_));
    t.expect_whole_or_refused(connected, |_| connect_packet(t, 0x02, &[CLIENT_ID]))?;
    // What the destructor does without a buffer is F-46's to judge.
    client.with_buffer(SMALL_BUFFER).map(drop)
}

/// If the constructor could not allocate, the destructor frees only what the client holds.
#[case(finding = "F-46", needs(SetBufferSize))]
fn destructor_without_a_buffer(t: &Test) -> Outcome {
    short_of_memory_in(t, all_constructors());
    t.construct(Constructor::Bare);
    t.expect_nothing_sent()
}

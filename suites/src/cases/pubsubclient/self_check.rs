//! The suite's own C++ is clean, and its detectors work.

use crate::cases::prelude::*;

/// The Arduino shim gives right answers on edge inputs, with no sanitizer report or leak.
#[case(finding = "F-12")]
fn shim_runs_clean(t: &Test) -> Outcome {
    expect_eq("failed checks of the shim", t.call(Sketch::SelfCheck(SelfCheck::Shim)), 0)
}

/// Hostile input and every fault pass through the link, the broker and the monitor unharmed.
#[case(finding = "F-12")]
fn hostile_fixtures_run_clean(t: &Test) -> Outcome {
    use Fault::*;
    let hostile = t.each(
        "bytes",
        ["30 02 01 00", "30 80 80 80 80 01", "32 03 00 01 61", "ff ff ff ff 7f"].map(hex),
    );
    let fault = t
        .each("fault", [ShortWrite(1), LimitWrites(1), FailRead(1), DropAfterReading(9), Close(0)]);
    t.without_the_model();
    let link = t.network.link();
    t.call(Sketch::OpenTransport(0));
    t.send(&hostile);
    t.step(fault);
    link.write(&connect(CLIENT_ID, 15)[..3]);
    expect_eq(
        "bytes read",
        Packet([link.read_available(), link.read_available()].concat()),
        hostile,
    )
}

/// A write past a heap block, compiled as the library is, ends in a sanitizer report.
#[case(finding = "F-12", sanitized, caught = Memory)]
fn planted_overflow_is_caught(t: &Test) -> Outcome {
    t.call(Sketch::SelfCheck(SelfCheck::Overflow));
    Ok(())
}

/// A signed overflow, compiled as the library is, ends in a sanitizer report.
#[case(finding = "F-12", sanitized, caught = Memory)]
fn planted_undefined_behaviour_is_caught(t: &Test) -> Outcome {
    t.call(Sketch::SelfCheck(SelfCheck::Undefined));
    Ok(())
}

/// A block that is never freed is reported as a leak.
#[case(finding = "F-12", caught = Memory)]
fn planted_leak_is_caught(t: &Test) -> Outcome {
    t.call(Sketch::SelfCheck(SelfCheck::Leak));
    Ok(())
}

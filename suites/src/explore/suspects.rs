//! The order in which findings are tried on a failure. Each costs a build the first time, and the
//! first that fits is named. A finding that is missing here is still tried, after the others.

use conform_explore::{Cause, Circumstance, Scenario};
use conform_harness::{CLIENT_ID, Reaction, Step};
use mock_transport::wire::{self, Sender};
use mock_transport::{Fault, Request, Stimulus};
use pubsub_sys::{Address, Arg, Call, Connect, Constructor, Server};

use crate::findings::FINDINGS;

type Ids = &'static [&'static str];

/// Every finding.
pub fn likeliest_first(scenario: &Scenario, cause: &Cause) -> Vec<&'static str> {
    let mut by_step: Vec<_> = scenario.steps().map(suggested_by_step).collect();
    // The later a step, the nearer it is to the failure.
    by_step.reverse();
    let by_circumstance = cause.circumstances.iter().map(|met| suggested_by(*met));
    let likely: Vec<_> = by_circumstance.chain(by_step).flatten().collect();
    let mut ids: Vec<_> = FINDINGS.iter().map(|finding| finding.id).collect();
    ids.sort_by_key(|id| likely.iter().position(|likely| *likely == id).unwrap_or(usize::MAX));
    ids
}

fn suggested_by(circumstance: Circumstance) -> Ids {
    use Circumstance::*;
    match circumstance {
        Stall => &["F-14"],
        FailedRead => &["F-15"],
        ShortWrite => &["F-05"],
        FailedAllocation => &["F-07", "F-47"],
        ShortPublish => &["F-13"],
        Overrun => &["F-02"],
        IllegalTopic => &["F-19"],
        IllegalHeader => &["F-20"],
        Qos3 => &["F-09"],
        MalformedControl => &["F-18", "F-06"],
        Qos2 => &["F-09", "F-21", "F-50"],
        Oversize => &["F-03", "F-52", "F-54"],
        NoCallback => &["F-17"],
        Streaming => &["F-35", "F-36", "F-34", "F-37", "F-04", "F-33"],
        CallFromCallback => &["F-41", "F-51"],
    }
}

fn suggested_by_step(step: &Step) -> Ids {
    match step {
        Step::Call(call) => suggested_by_call(call),
        Step::OnMessage(Some(Reaction::Terminate)) => &["F-01"],
        Step::OnMessage(Some(Reaction::Reread)) => &["F-42"],
        Step::OnMessage(_) => &["F-41", "F-51"],
        Step::FailAllocation(_) => &["F-07", "F-47"],
        Step::Network(Stimulus::Answer(Request::Connect, ..)) => &["F-06"],
        Step::Network(Stimulus::Fault(Fault::FailRead(_))) => &["F-15"],
        Step::Network(Stimulus::Send(_, pace)) if pace.after > 0 => &["F-14"],
        Step::Network(Stimulus::Send(bytes, _)) if wire::check(bytes, Sender::Server).is_err() => {
            &["F-02", "F-13"]
        }
        _ => &[],
    }
}

fn suggested_by_call(call: &Call) -> Ids {
    match call {
        Call::New(Constructor::Server { server, .. }) | Call::SetServer(server)
            if matches!(server, Server { address: Address::TemporaryHost(_), .. }) =>
        {
            &["F-27"]
        }
        Call::New(_) => &["F-28", "F-46"],
        Call::Copy { .. } | Call::AssignTemporary | Call::AssignToOther => &["F-45"],
        Call::SetClient(_) => &["F-29"],
        Call::SetKeepAlive(_) => &["F-43"],
        Call::SetBufferSize(..24) => &["F-47"],
        Call::Connect(connect) if connect.id == Arg::Null => &["F-24"],
        Call::Connect(connect) if *connect != Connect::new(CLIENT_ID) => &["F-26", "F-25", "F-24"],
        Call::Disconnect => &["F-11", "F-49"],
        Call::Publish(publish) if publish.progmem.is_some() => &["F-30", "F-31", "F-32"],
        Call::Publish(_) => &["F-26"],
        Call::BeginPublish { .. } => &["F-30", "F-26"],
        Call::Write(_) | Call::WriteByte(_) | Call::Print(_) => &["F-35"],
        Call::Subscribe { .. } | Call::Unsubscribe(_) => &["F-08", "F-26"],
        _ => &[],
    }
}

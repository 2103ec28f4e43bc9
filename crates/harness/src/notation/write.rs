//! How steps are written in timelines and scenario files.

use std::fmt::{self, Display, Formatter};
use std::net::Ipv4Addr;

use client_api::*;
use mock_transport::notation::{Hex, Span, Text};

use crate::expectation::{Expectation, Pattern};
use crate::scenario::{Instruction, Scenario, Step};

pub const SELF_CHECKS: [(&str, SelfCheck); 4] = [
    ("shim", SelfCheck::Shim),
    ("overflow", SelfCheck::Overflow),
    ("undefined", SelfCheck::Undefined),
    ("leak", SelfCheck::Leak),
];

impl Display for Scenario {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|instruction| match instruction {
            Instruction::Do(step) => writeln!(f, "{step}"),
            Instruction::Expect(expectation) => writeln!(f, "{expectation}"),
        })
    }
}

impl Display for Expectation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("expect ")?;
        match self {
            Self::Sent { pattern, exactly: true } => write!(f, "tx exactly {pattern}"),
            Self::Sent { pattern, .. } => write!(f, "tx {pattern}"),
            Self::Streamed(pattern) => write!(f, "streamed {pattern}"),
            Self::Delivered(None) => f.write_str("delivered nothing"),
            Self::Delivered(Some((topic, payload))) => {
                write!(f, "delivered {} {}", Text(topic), Text(payload))
            }
            Self::Succeeds(success) => write!(f, "returns {success}"),
            Self::Returns(value) => write!(f, "returns {value}"),
            Self::Open(open) => f.write_str(if *open { "open" } else { "closed" }),
        }
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let runs = self.0.chunk_by(|a, b| a.is_some() && b.is_some());
        let runs = runs.map(|run| {
            Self(run.into()).known().map_or("??".into(), |bytes| Hex(&bytes).to_string())
        });
        if self.0.is_empty() {
            f.write_str("nothing")
        } else {
            f.write_str(&Vec::from_iter(runs).join(" "))
        }
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Call(call) => Written(call).fmt(f),
            Self::Network(stimulus) => stimulus.fmt(f),
            Self::Run(time) => write!(f, "run {}", Span(*time)),
            Self::Wait(time) => write!(f, "wait {}", Span(*time)),
        }
    }
}

impl Display for Written<'_, Sketch> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Sketch::OnMessage(None) => f.write_str("on-message nothing"),
            Sketch::OnMessage(Some(reaction)) => write!(f, "on-message {}", Written(reaction)),
            Sketch::FailAllocation(nth) => write!(f, "fail-allocation {nth}"),
            Sketch::OpenTransport(transport) => write!(f, "open-transport {transport}"),
            Sketch::SendToSecond(bytes) => write!(f, "second-rx {}", Hex(bytes)),
            Sketch::CountAllocations => f.write_str("count-allocations"),
            Sketch::StateMacro(state) => write!(f, "state-macro {state}"),
            Sketch::SelfCheck(check) => write!(f, "self-check {}", SELF_CHECKS[*check as usize].0),
        }
    }
}

impl Display for Written<'_, Reaction> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Reaction::Terminate => f.write_str("terminate"),
            Reaction::Glance => f.write_str("glance"),
            Reaction::Reread => f.write_str("reread"),
            Reaction::Call(call) => Written(&**call).fmt(f),
        }
    }
}

/// Writes a type of `client-api`, which knows no notation.
pub struct Written<'a, T>(pub &'a T);

fn flag(f: &mut Formatter, set: bool, name: &str) -> fmt::Result {
    if set { write!(f, " {name}") } else { Ok(()) }
}

fn option(f: &mut Formatter, name: &str, value: Option<impl Display>) -> fmt::Result {
    value.map_or(Ok(()), |value| write!(f, " {name}={value}"))
}

impl Display for Written<'_, Arg> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Arg::Null => f.write_str("null"),
            Arg::Bytes(bytes) => Text(bytes).fmt(f),
            Arg::Flash(bytes) => write!(f, "F({})", Text(bytes)),
            Arg::String(bytes) => write!(f, "String({})", Text(bytes)),
            Arg::Topic => f.write_str("$topic"),
            Arg::Payload => f.write_str("$payload"),
        }
    }
}

impl Display for Written<'_, Server> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.0.address {
            Address::Ip(octets) => write!(f, "ip={}", Ipv4Addr::from(*octets)),
            Address::Octets(octets) => write!(f, "octets={}", Ipv4Addr::from(*octets)),
            Address::Host(name) => write!(f, "host={}", Text(name.as_bytes())),
            Address::ReusedHost(name) => write!(f, "reused-host={}", Text(name.as_bytes())),
            Address::TemporaryHost(name) => write!(f, "temporary-host={}", Text(name.as_bytes())),
        }?;
        write!(f, " port={}", self.0.port)
    }
}

impl Display for Written<'_, Connect> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Connect { id, login, will, clean } = self.0;
        write!(f, "connect {}", Written(id))?;
        if let Some((user, password)) = login {
            write!(f, " user={} password={}", Written(user), Written(password))?;
        }
        if let Some(will) = will {
            write!(
                f,
                " will={} message={} qos={}",
                Written(&will.topic),
                Written(&will.message),
                will.qos
            )?;
            option(f, "retain", will.retain.then_some(true))?;
        }
        option(f, "clean", *clean)
    }
}

impl Display for Written<'_, Publish> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Publish { topic, payload, text, progmem, qos, retain, claimed } = self.0;
        let verb = if progmem.is_some() { "publish-p" } else { "publish" };
        write!(f, "{verb} {} {}", Written(topic), Written(payload))?;
        option(f, "length", *claimed)?;
        flag(f, *text, "text")?;
        flag(f, *progmem == Some(Memory::Ram), "ram")?;
        option(f, "qos", *qos)?;
        option(f, "retain", *retain)
    }
}

impl Display for Written<'_, Call> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Call::New(server) => write!(f, "new {} callback", Written(server)),
            Call::SetKeepAlive(seconds) => write!(f, "set-keep-alive {seconds}"),
            Call::SetSocketTimeout(seconds) => write!(f, "set-socket-timeout {seconds}"),
            Call::SetBufferSize(size) => write!(f, "set-buffer-size {size}"),
            Call::ReceiveBufferSize => f.write_str("receive-buffer-size"),
            Call::SendBufferSize => f.write_str("send-buffer-size"),
            Call::Connect(connect) => Written(connect).fmt(f),
            Call::Disconnect => f.write_str("disconnect"),
            Call::Publish(publish) => Written(publish).fmt(f),
            Call::Subscribe { filter, qos } => {
                write!(f, "subscribe {}", Written(filter))?;
                option(f, "qos", *qos)
            }
            Call::Unsubscribe(filter) => write!(f, "unsubscribe {}", Written(filter)),
            Call::Loop => f.write_str("loop"),
            Call::Connected => f.write_str("connected"),
            Call::Extension(extension) => Written(extension).fmt(f),
        }
    }
}

impl Display for Written<'_, Extension> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        use Extension::*;
        match self.0 {
            Construct(Constructor::Bare) => f.write_str("new"),
            Construct(Constructor::Client) => f.write_str("new client"),
            Construct(Constructor::Server { server, callback, stream }) => {
                write!(f, "new {}", Written(server))?;
                flag(f, *callback, "callback")?;
                flag(f, *stream, "stream")
            }
            CopyClient { keep_copy: true } => f.write_str("copy keep=copy"),
            CopyClient { keep_copy: false } => f.write_str("copy keep=original"),
            AssignTemporary => f.write_str("assign-temporary"),
            AssignToOther => f.write_str("assign-to-other"),
            AssignToSecond => f.write_str("assign-to-second"),
            AssignToSelf => f.write_str("assign-to-self"),
            SetServer(server) => write!(f, "set-server {}", Written(server)),
            SetCallback(true) => f.write_str("set-callback"),
            SetCallback(false) => f.write_str("set-callback null"),
            SetCapturingCallback => f.write_str("set-callback capturing"),
            SetClient(transport) => write!(f, "set-client {transport}"),
            SetBufferSizes { receive, send } => write!(f, "set-buffer-sizes {receive} {send}"),
            SetStream => f.write_str("set-stream"),
            BeginPublish { topic, length, qos, retain } => {
                write!(f, "begin-publish {} {length}", Written(topic))?;
                option(f, "qos", *qos)?;
                option(f, "retain", retain.then_some(true))
            }
            Write(bytes) => write!(f, "write {}", Written(bytes)),
            WriteByte(byte) => write!(f, "write-byte {byte}"),
            Print(text) => write!(f, "print {}", Written(text)),
            PrintlnNumber(number) => write!(f, "println {number}"),
            EndPublish => f.write_str("end-publish"),
            LoopRead => f.write_str("loop-read"),
            State => f.write_str("state"),
            Second(call) => write!(f, "second {}", Written(&**call)),
            Sketch(sketch) => Written(sketch).fmt(f),
        }
    }
}

/// A call's result as an application reads it; `None` for a call that gives nothing.
pub fn written_result(call: &Call, value: i64) -> Option<String> {
    use {Call::*, client_api::Extension::*, client_api::Sketch::*};
    match call {
        New(_) | SetKeepAlive(_) | SetSocketTimeout(_) | Disconnect => None,
        Extension(
            CopyClient { .. } | AssignTemporary | AssignToOther | AssignToSecond | AssignToSelf,
        ) => (value == 0).then(|| "nothing: the class forbids it".into()),
        Extension(
            Write(_)
            | WriteByte(_)
            | Print(_)
            | PrintlnNumber(_)
            | State
            | Sketch(CountAllocations | StateMacro(_)),
        )
        | ReceiveBufferSize
        | SendBufferSize => Some(value.to_string()),
        Extension(BeginPublish { .. } | EndPublish | LoopRead | SetBufferSizes { .. }) => {
            Some((value != 0).to_string())
        }
        Extension(Second(call)) => written_result(call, value),
        Extension(_) => None,
        _ => Some((value != 0).to_string()),
    }
}

//! How steps are written in timelines and scenario files.

use std::fmt::{self, Display, Formatter};
use std::net::Ipv4Addr;

use mock_transport::notation::{Span, Text};
use pubsub_sys::{Address, Arg, Call, Connect, Constructor, Memory, Publish, Server};

use crate::{Reaction, Step};

impl Display for Step {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Call(call) => Written(call).fmt(f),
            Self::Network(stimulus) => stimulus.fmt(f),
            Self::Run(time) => write!(f, "run {}", Span(*time)),
            Self::Wait(time) => write!(f, "wait {}", Span(*time)),
            Self::OnMessage(None) => f.write_str("on-message nothing"),
            Self::OnMessage(Some(reaction)) => write!(f, "on-message {reaction}"),
            Self::FailAllocation(nth) => write!(f, "fail-allocation {nth}"),
            Self::OpenTransport(transport) => write!(f, "open-transport {transport}"),
        }
    }
}

impl Display for Reaction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Terminate => f.write_str("terminate"),
            Self::Reread => f.write_str("reread"),
            Self::Call(call) => Written(call).fmt(f),
        }
    }
}

/// Writes a type of `pubsub-sys`, which knows no notation.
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
        let Publish { topic, payload, text, progmem, qos, retain } = self.0;
        let verb = if progmem.is_some() { "publish-p" } else { "publish" };
        write!(f, "{verb} {} {}", Written(topic), Written(payload))?;
        flag(f, *text, "text")?;
        flag(f, *progmem == Some(Memory::Ram), "ram")?;
        option(f, "qos", *qos)?;
        option(f, "retain", *retain)
    }
}

impl Display for Written<'_, Call> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Call::New(Constructor::Bare) => f.write_str("new"),
            Call::New(Constructor::Client) => f.write_str("new client"),
            Call::New(Constructor::Server { server, callback, stream }) => {
                write!(f, "new {}", Written(server))?;
                flag(f, *callback, "callback")?;
                flag(f, *stream, "stream")
            }
            Call::Copy { keep_copy: true } => f.write_str("copy keep=copy"),
            Call::Copy { keep_copy: false } => f.write_str("copy keep=original"),
            Call::AssignTemporary => f.write_str("assign-temporary"),
            Call::AssignToOther => f.write_str("assign-to-other"),
            Call::SetServer(server) => write!(f, "set-server {}", Written(server)),
            Call::SetCallback(true) => f.write_str("set-callback"),
            Call::SetCallback(false) => f.write_str("set-callback null"),
            Call::SetCapturingCallback => f.write_str("set-callback capturing"),
            Call::SetClient(transport) => write!(f, "set-client {transport}"),
            Call::SetStream => f.write_str("set-stream"),
            Call::SetKeepAlive(seconds) => write!(f, "set-keep-alive {seconds}"),
            Call::SetSocketTimeout(seconds) => write!(f, "set-socket-timeout {seconds}"),
            Call::SetBufferSize(size) => write!(f, "set-buffer-size {size}"),
            Call::ReceiveBufferSize => f.write_str("receive-buffer-size"),
            Call::SendBufferSize => f.write_str("send-buffer-size"),
            Call::Connect(connect) => Written(connect).fmt(f),
            Call::Disconnect => f.write_str("disconnect"),
            Call::Publish(publish) => Written(publish).fmt(f),
            Call::BeginPublish { topic, length, qos, retain } => {
                write!(f, "begin-publish {} {length}", Written(topic))?;
                option(f, "qos", *qos)?;
                option(f, "retain", retain.then_some(true))
            }
            Call::Write(bytes) => write!(f, "write {}", Written(bytes)),
            Call::WriteByte(byte) => write!(f, "write-byte {byte}"),
            Call::Print(text) => write!(f, "print {}", Written(text)),
            Call::PrintlnNumber(number) => write!(f, "println {number}"),
            Call::EndPublish => f.write_str("end-publish"),
            Call::Subscribe { filter, qos } => {
                write!(f, "subscribe {}", Written(filter))?;
                option(f, "qos", *qos)
            }
            Call::Unsubscribe(filter) => write!(f, "unsubscribe {}", Written(filter)),
            Call::Loop => f.write_str("loop"),
            Call::Connected => f.write_str("connected"),
            Call::State => f.write_str("state"),
        }
    }
}

/// A call's result as a sketch reads it; `None` for a call that gives nothing.
pub fn result(call: &Call, value: i64) -> Option<String> {
    use Call::*;
    match call {
        New(_) | SetServer(_) | SetCallback(_) | SetCapturingCallback | SetClient(_)
        | SetStream | SetKeepAlive(_) | SetSocketTimeout(_) | Disconnect => None,
        Copy { .. } | AssignTemporary | AssignToOther => {
            (value == 0).then(|| "nothing: the class forbids it".into())
        }
        ReceiveBufferSize | SendBufferSize | Write(_) | WriteByte(_) | Print(_)
        | PrintlnNumber(_) | State => Some(value.to_string()),
        _ => Some((value != 0).to_string()),
    }
}

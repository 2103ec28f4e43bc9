//! Which of the entries in `cpp/glue/entries.def` a call selects.

use client_api::{Address, Call, Connect, Constructor, Extension::*, Publish, Server};

/// An entry's name, in parts, some of them empty.
pub type Entry = [&'static str; 4];

pub const fn entry(name: &'static str) -> Entry {
    [name, "", "", ""]
}

/// Those without which a call still has a meaning of its own.
pub const OPTIONAL: [Entry; 4] =
    [entry("Copy"), entry("AssignTemporary"), entry("AssignToOther"), entry("BufferSize")];

/// `None` if the call does not go to the library. Where forks spell a call in two ways, `offered` decides.
pub fn select(call: &Call, offered: impl Fn(Entry) -> bool) -> Option<Entry> {
    let either = |first, second| if offered(entry(first)) { first } else { second };
    let part = |present: bool, name| if present { name } else { "" };
    let new = |server, callback, stream| {
        Some(["New", form(server), part(callback, "Callback"), part(stream, "Stream")])
    };
    Some(entry(match call {
        Call::New(server) => return new(server, true, false),
        Call::SetKeepAlive(_) => "SetKeepAlive",
        Call::SetSocketTimeout(_) => "SetSocketTimeout",
        Call::SetBufferSize(_) => either("SetBufferSizes", "SetBufferSize"),
        Call::ReceiveBufferSize => either("ReceiveBufferSize", "BufferSize"),
        Call::SendBufferSize => either("SendBufferSize", "BufferSize"),
        Call::Connect(Connect { clean: Some(_), .. }) => "ConnectClean",
        Call::Connect(Connect { login, will, .. }) => {
            return Some([
                "Connect",
                part(login.is_some(), "Login"),
                part(will.is_some(), "Will"),
                "",
            ]);
        }
        Call::Disconnect => "Disconnect",
        Call::Publish(Publish { text, progmem, qos, retain, .. }) => {
            let last = if qos.is_some() {
                "Qos"
            } else {
                part(retain.is_some() && progmem.is_none(), "Retain")
            };
            return Some([
                "Publish",
                part(progmem.is_some(), "Flash"),
                if *text { "Text" } else { "Bytes" },
                last,
            ]);
        }
        Call::Subscribe { qos: None, .. } => "Subscribe",
        Call::Subscribe { .. } => "SubscribeQos",
        Call::Unsubscribe(_) => "Unsubscribe",
        Call::Loop => "Loop",
        Call::Connected => "Connected",
        Call::Extension(extension) => match extension {
            Construct(Constructor::Bare) => "NewBare",
            Construct(Constructor::Client) => "NewClient",
            Construct(Constructor::Server { server, callback, stream }) => {
                return new(server, *callback, *stream);
            }
            CopyClient { .. } => "Copy",
            AssignTemporary => "AssignTemporary",
            AssignToOther => "AssignToOther",
            SetServer(server) => return Some(["SetServer", form(server), "", ""]),
            SetCallback(true) => "SetCallback",
            SetCallback(false) => "ClearCallback",
            SetCapturingCallback => "SetCapturingCallback",
            SetClient(_) => "SetClient",
            SetStream => "SetStream",
            BeginPublish { qos: None, .. } => "BeginPublish",
            BeginPublish { .. } => "BeginPublishQos",
            Write(_) => "Write",
            WriteByte(_) => "WriteByte",
            Print(_) => "Print",
            PrintlnNumber(_) => "PrintlnNumber",
            EndPublish => "EndPublish",
            State => "State",
            Sketch(_) => return None,
        },
    }))
}

fn form(server: &Server) -> &'static str {
    match server.address {
        Address::Ip(_) => "Ip",
        Address::Octets(_) => "Octets",
        Address::Host(_) | Address::TemporaryHost(_) => "Host",
    }
}

//! Which of the entries in `cpp/glue/entries.def` a call selects.

use client_api::{Address, Arg, Call, Connect, Constructor, Extension::*, Publish, Server};

/// An entry's name, in parts, some of them empty.
pub type Entry = [&'static str; 6];

pub const fn entry(name: &'static str) -> Entry {
    [name, "", "", "", "", ""]
}

/// Those without which a call still has a meaning of its own.
pub const OPTIONAL: [Entry; 4] =
    [entry("Copy"), entry("AssignTemporary"), entry("AssignToOther"), entry("BufferSize")];

/// `None` if the call does not go to the library. Where forks spell a call in two ways, `offered` decides.
pub fn select(call: &Call, offered: &dyn Fn(Entry) -> bool) -> Option<Entry> {
    let (name, payload) = match call {
        Call::Extension(Second(call)) => return select_second(call, offered),
        Call::Connect(Connect { id, login, will, .. }) => {
            let login = login.iter().flat_map(|(user, password)| [user, password]);
            let will = will.iter().flat_map(|will| [&will.topic, &will.message]);
            (id, login.chain(will).find(|it| it.is_wrapped()))
        }
        Call::Publish(publish) => (&publish.topic, Some(&publish.payload)),
        Call::Subscribe { filter: only, .. }
        | Call::Unsubscribe(only)
        | Call::Extension(BeginPublish { topic: only, .. } | Write(only) | Print(only)) => {
            (only, None)
        }
        _ => (&Arg::Null, None),
    };
    let typed = |argument, flash, string| match argument {
        Some(&Arg::Flash(_)) => flash,
        Some(&Arg::String(_)) => string,
        _ => "",
    };
    let [a, b, c, d] = stem(call, offered)?;
    let by = typed(Some(name), "ByFlash", "ByString");
    Some([a, b, c, d, by, typed(payload, "WithFlash", "WithString")])
}

fn select_second(call: &Call, offered: &dyn Fn(Entry) -> bool) -> Option<Entry> {
    match call {
        Call::New(server) => (form(server) == "Host").then_some(entry("NewSecond")),
        Call::Extension(_) => None,
        _ => select(call, offered),
    }
}

/// The name, but for the types of the call's strings.
fn stem(call: &Call, offered: &dyn Fn(Entry) -> bool) -> Option<[&'static str; 4]> {
    let either = |first, second| if offered(entry(first)) { first } else { second };
    let part = |present: bool, name| if present { name } else { "" };
    let new = |server, callback, stream| {
        Some(["New", form(server), part(callback, "Callback"), part(stream, "Stream")])
    };
    let name = match call {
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
            let payload = if *text { "Text" } else { "Bytes" };
            let last = if qos.is_some() {
                let has = |last| offered(["Publish", payload, last, "", "", ""]);
                if progmem.is_none() && !has("Qos") && has("RetainQos") {
                    "RetainQos"
                } else {
                    "Qos"
                }
            } else {
                part(retain.is_some() && progmem.is_none(), "Retain")
            };
            return Some(["Publish", part(progmem.is_some(), "Flash"), payload, last]);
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
            AssignToOther | AssignToSecond | AssignToSelf => "AssignToOther",
            SetServer(server) => return Some(["SetServer", form(server), "", ""]),
            SetCallback(true) => "SetCallback",
            SetCallback(false) => "ClearCallback",
            SetCapturingCallback => "SetCapturingCallback",
            SetClient(_) => "SetClient",
            SetStream => "SetStream",
            SetBufferSizes { .. } => "SetEachBufferSize",
            BeginPublish { qos: None, .. } => "BeginPublish",
            BeginPublish { .. } => "BeginPublishQos",
            Write(_) => "Write",
            WriteByte(_) => "WriteByte",
            Print(_) => "Print",
            PrintlnNumber(_) => "PrintlnNumber",
            EndPublish => "EndPublish",
            LoopRead => "LoopRead",
            State => "State",
            Sketch(_) | Second(_) => return None,
        },
    };
    Some([name, "", "", ""])
}

fn form(server: &Server) -> &'static str {
    match server.address {
        Address::Ip(_) => "Ip",
        Address::Octets(_) => "Octets",
        Address::Host(_) | Address::TemporaryHost(_) => "Host",
        Address::ReusedHost(_) => "ReusedHost",
    }
}

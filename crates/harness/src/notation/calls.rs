//! Reads calls on the client.

use std::net::Ipv4Addr;

use client_api::{
    Address, Call, Connect, Constructor, Extension::*, Memory, Publish, Server, Will,
};

use super::error::Result;
use super::reader::{Read, Reader};

pub const CALLS: [(&str, Read<Call>); 33] = [
    ("new", constructor),
    ("copy", |r| {
        let keep = r.expect("keep")?.expect("=")?.name("survivor", &["copy", "original"])?;
        Ok(CopyClient { keep_copy: keep == "copy" }.into())
    }),
    ("assign-temporary", |_| Ok(AssignTemporary.into())),
    ("assign-to-other", |_| Ok(AssignToOther.into())),
    ("assign-to-second", |_| Ok(AssignToSecond.into())),
    ("assign-to-self", |_| Ok(AssignToSelf.into())),
    ("set-server", |r| Ok(SetServer(server(r, &[])?.0).into())),
    ("set-callback", |r| {
        let kind = (!r.at_end()).then(|| r.name("callback", &["null", "capturing"])).transpose()?;
        Ok(match kind {
            Some("capturing") => SetCapturingCallback,
            _ => SetCallback(kind.is_none()),
        }
        .into())
    }),
    ("set-client", |r| Ok(SetClient(transport(r)?).into())),
    ("set-stream", |_| Ok(SetStream.into())),
    ("set-keep-alive", |r| Ok(Call::SetKeepAlive(seconds(r)?))),
    ("set-socket-timeout", |r| Ok(Call::SetSocketTimeout(seconds(r)?))),
    ("set-buffer-size", |r| Ok(Call::SetBufferSize(r.number()?))),
    ("set-buffer-sizes", |r| Ok(SetBufferSizes { receive: r.number()?, send: r.number()? }.into())),
    ("receive-buffer-size", |_| Ok(Call::ReceiveBufferSize)),
    ("send-buffer-size", |_| Ok(Call::SendBufferSize)),
    ("connect", connect),
    ("disconnect", |_| Ok(Call::Disconnect)),
    ("publish", |r| publish(r, None)),
    ("publish-p", |r| publish(r, Some(Memory::Flash))),
    ("begin-publish", begin_publish),
    ("write", |r| Ok(Write(r.argument()?).into())),
    ("write-byte", |r| Ok(WriteByte(r.number()?).into())),
    ("print", |r| Ok(Print(r.argument()?).into())),
    ("println", |r| Ok(PrintlnNumber(r.number()?).into())),
    ("end-publish", |_| Ok(EndPublish.into())),
    ("subscribe", |r| {
        let (filter, mut qos) = (r.argument()?, None);
        r.options(&["qos"], |r, _| r.expect("=")?.number().map(|level| qos = Some(level)))?;
        Ok(Call::Subscribe { filter, qos })
    }),
    ("unsubscribe", |r| Ok(Call::Unsubscribe(r.argument()?))),
    ("loop", |_| Ok(Call::Loop)),
    ("loop-read", |_| Ok(LoopRead.into())),
    ("connected", |_| Ok(Call::Connected)),
    ("state", |_| Ok(State.into())),
    ("second", second),
];

fn second(r: &mut Reader) -> Result<Call> {
    let start = r.clone();
    let call = r.choice("call", CALLS.iter().filter(|(verb, _)| *verb != "second").copied())?(r)?;
    if call.extension().is_some() {
        return start.fail(
            "the second client is made by `new SERVER callback`, and takes only calls that every client has",
        );
    }
    Ok(Call::on_second(call))
}

pub fn transport(r: &mut Reader) -> Result<u8> {
    let start = r.clone();
    let number = r.number()?;
    if number <= 1 { Ok(number) } else { start.expected("transport 0 or 1") }
}

/// A bare number, as the setter takes it, or a time.
fn seconds(r: &mut Reader) -> Result<u16> {
    let mut bare = r.clone();
    if bare.number::<i128>().is_ok() && bare.at_end() {
        return r.number();
    }
    let start = r.clone();
    let time = r.span()?;
    let seconds = u16::try_from(time / 1000).ok().filter(|_| time % 1000 == 0);
    seconds.map_or_else(|| start.expected("whole seconds, at most 65535"), Ok)
}

/// A flag stands alone, or is given `=true` or `=false`.
fn flag(r: &mut Reader) -> Result<bool> {
    if r.eat("=") { r.boolean() } else { Ok(true) }
}

fn constructor(r: &mut Reader) -> Result<Call> {
    if r.at_end() {
        return Ok(Constructor::Bare.into());
    }
    if r.eat_word("client") {
        return Ok(Constructor::Client.into());
    }
    let (server, set) = server(r, &["callback", "stream"])?;
    let (callback, stream) = (set.contains(&"callback"), set.contains(&"stream"));
    Ok(Constructor::Server { server, callback, stream }.into())
}

/// A server, and those of the `flags` that are set.
fn server(r: &mut Reader, flags: &[&'static str]) -> Result<(Server, Vec<&'static str>)> {
    let (start, mut addresses, mut port, mut set) = (r.clone(), Vec::new(), None, Vec::new());
    let names =
        [&["ip", "octets", "host", "temporary-host", "reused-host", "port"], flags].concat();
    r.options(&names, |r, name| {
        match name {
            "ip" => addresses.push(Address::Ip(octets(r.expect("=")?)?)),
            "octets" => addresses.push(Address::Octets(octets(r.expect("=")?)?)),
            "host" => addresses.push(Address::Host(host(r.expect("=")?)?)),
            "temporary-host" => addresses.push(Address::TemporaryHost(host(r.expect("=")?)?)),
            "reused-host" => addresses.push(Address::ReusedHost(host(r.expect("=")?)?)),
            "port" => port = Some(r.expect("=")?.number()?),
            _ => set.extend(flag(r)?.then_some(name)),
        }
        Ok(())
    })?;
    match (<[_; 1]>::try_from(addresses), port) {
        (Ok([address]), Some(port)) => Ok((Server { address, port }, set)),
        _ => {
            start.fail("a server needs `port` and one of `host`, `temporary-host`, `ip`, `octets`")
        }
    }
}

fn octets(r: &mut Reader) -> Result<[u8; 4]> {
    let start = r.clone();
    let address = r.take_while(|letter| letter.is_ascii_digit() || letter == '.');
    address.parse().map(|ip: Ipv4Addr| ip.octets()).or_else(|_| start.expected("an IPv4 address"))
}

fn host(r: &mut Reader) -> Result<String> {
    let start = r.clone();
    String::from_utf8(r.text()?).or_else(|_| start.fail("a host name must be UTF-8"))
}

fn connect(r: &mut Reader) -> Result<Call> {
    let mut connect = Connect::new(r.argument()?);
    let (mut user, mut password, mut topic, mut message) = (None, None, None, None);
    let (start, mut qos, mut retain) = (r.clone(), None, None);
    r.options(&["user", "password", "will", "message", "qos", "retain", "clean"], |r, name| {
        match name {
            "user" => user = Some(r.expect("=")?.argument()?),
            "password" => password = Some(r.expect("=")?.argument()?),
            "will" => topic = Some(r.expect("=")?.argument()?),
            "message" => message = Some(r.expect("=")?.argument()?),
            "qos" => qos = Some(r.expect("=")?.number()?),
            "retain" => retain = Some(flag(r)?),
            _ => connect.clean = Some(flag(r)?),
        }
        Ok(())
    })?;
    if user.is_some() != password.is_some() {
        return start.fail("give both `user` and `password`; either may be null");
    }
    connect.login = user.zip(password);
    connect.will = match (topic, message) {
        (Some(topic), Some(message)) => {
            Some(Will { topic, message, qos: qos.unwrap_or(0), retain: retain.unwrap_or(false) })
        }
        (None, None) if qos.is_none() && retain.is_none() => None,
        _ => return start.fail("a will needs both `will` and `message`"),
    };
    Ok(connect.into())
}

fn publish(r: &mut Reader, progmem: Option<Memory>) -> Result<Call> {
    let mut publish = Publish { progmem, ..Publish::bytes(r.argument()?, r.argument()?) };
    let names = ["text", "qos", "retain", "length", "ram"];
    let start = r.clone();
    r.options(if progmem.is_some() { &names } else { &names[..4] }, |r, name| {
        match name {
            "text" => publish.text = flag(r)?,
            "qos" => publish.qos = Some(r.expect("=")?.number()?),
            "retain" => publish.retain = Some(flag(r)?),
            "length" => publish.claimed = Some(r.expect("=")?.number()?),
            _ => publish.progmem = Some(if flag(r)? { Memory::Ram } else { Memory::Flash }),
        }
        Ok(())
    })?;
    publish.text |= publish.payload.is_wrapped();
    if publish.text && publish.claimed.is_some() {
        return start.fail("a payload that is passed as text has no `length`");
    }
    Ok(publish.into())
}

fn begin_publish(r: &mut Reader) -> Result<Call> {
    let (topic, length, mut qos, mut retain) = (r.argument()?, r.number()?, None, false);
    r.options(&["qos", "retain"], |r, name| match name {
        "qos" => r.expect("=")?.number().map(|level| qos = Some(level)),
        _ => flag(r).map(|set| retain = set),
    })?;
    Ok(BeginPublish { topic, length, qos, retain }.into())
}

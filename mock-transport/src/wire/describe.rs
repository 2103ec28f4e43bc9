//! Packets in words.

use super::{Body, decode};
use crate::notation::Quote;

/// The standard's name for the packet that starts with this byte.
pub fn type_name(first_byte: u8) -> &'static str {
    const NAMES: [&str; 16] = [
        "type 0",
        "CONNECT",
        "CONNACK",
        "PUBLISH",
        "PUBACK",
        "PUBREC",
        "PUBREL",
        "PUBCOMP",
        "SUBSCRIBE",
        "SUBACK",
        "UNSUBSCRIBE",
        "UNSUBACK",
        "PINGREQ",
        "PINGRESP",
        "DISCONNECT",
        "type 15",
    ];
    NAMES[usize::from(first_byte >> 4)]
}

/// One whole packet in words, such as `PUBLISH "a/b" "hi" qos=1 id=7`.
pub fn describe(packet: &[u8]) -> String {
    let mut words = vec![packet.first().map_or("nothing", |byte| type_name(*byte)).to_owned()];
    let decoded = match decode(packet) {
        Ok(decoded) => decoded,
        Err(violation) => return format!("malformed {}: {}", words[0], violation.what),
    };
    let quote = |bytes| Quote(bytes).to_string();
    let flag = |set: bool, name: &str| set.then(|| name.to_owned());
    match &decoded.body {
        Body::Connect(connect) => {
            words.extend([quote(connect.client_id), format!("keep-alive={}", connect.keep_alive)]);
            words.extend(flag(connect.clean(), "clean"));
            words.extend(connect.will.map(|(topic, _)| format!("will={}", Quote(topic))));
            words.extend(connect.user.map(|user| format!("user={}", Quote(user))));
            words.extend(flag(connect.password.is_some(), "password"));
        }
        Body::Connack { flags, code } => {
            words.push(format!("code={code}"));
            words.extend(flag(flags & 1 != 0, "session-present"));
        }
        Body::Publish(publish) => {
            words.extend([quote(publish.topic), quote(publish.payload)]);
            words
                .extend(flag(publish.retain, "retain").into_iter().chain(flag(publish.dup, "dup")));
            words.extend((publish.qos > 0).then(|| format!("qos={}", publish.qos)));
        }
        Body::Subscribe(_, filters) => {
            words
                .extend(filters.iter().map(|(filter, qos)| format!("{} qos={qos}", Quote(filter))));
        }
        Body::Suback(_, codes) => {
            words.extend(codes.iter().take(8).map(|code| format!("code={code:#04x}")))
        }
        Body::Unsubscribe(_, filters) => words.extend(filters.iter().map(|filter| quote(filter))),
        _ => {}
    }
    words.extend(decoded.id().map(|id| format!("id={id}")));
    words.join(" ")
}

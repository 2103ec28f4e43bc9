//! What a single packet may hold, whatever came before it.

use super::describe::type_name;
use super::{Body, Connect, Decoded, Violation, decode};
use crate::notation::Quote;

/// The end that wrote a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Sender {
    Client,
    Server,
}

type Checked = Result<(), Violation>;

/// Judges a packet's type and flags, which needs none of its other bytes.
pub fn check_first_byte(byte: u8, sender: Sender) -> Checked {
    let (kind, flags, name) = (byte >> 4, byte & 0x0f, type_name(byte));
    let may_send = match sender {
        Sender::Client => matches!(kind, 1 | 3..=8 | 10 | 12 | 14),
        Sender::Server => matches!(kind, 2..=7 | 9 | 11 | 13),
    };
    Violation::unless(may_send, "section 2.2.1", format_args!("this end may not send {name}"))?;
    let (wanted, rule) = match kind {
        3 => {
            Violation::unless(flags & 6 != 6, "MQTT-3.3.1-4", "PUBLISH has QoS 3")?;
            return Violation::unless(
                flags & 0x0e != 8,
                "MQTT-3.3.1-2",
                "QoS 0 PUBLISH has DUP set",
            );
        }
        6 => (2, "MQTT-3.6.1-1"),
        8 => (2, "MQTT-3.8.1-1"),
        10 => (2, "MQTT-3.10.1-1"),
        14 => (0, "MQTT-3.14.1-1"),
        _ => (0, "MQTT-2.2.2-1"),
    };
    Violation::unless(flags == wanted, rule, format_args!("{name} has the flags {flags:04b}"))
}

/// Takes one whole packet apart and judges every field.
pub fn check(packet: &[u8], sender: Sender) -> Result<Decoded<'_>, Violation> {
    packet.first().map_or(Ok(()), |byte| check_first_byte(*byte, sender))?;
    let decoded = decode(packet)?;
    match &decoded.body {
        Body::Connect(fields) => connect(fields)?,
        Body::Connack { flags, code } => {
            Violation::unless(*flags <= 1, "section 3.2.2.1", "CONNACK sets reserved bits")?;
            let consistent = *flags == 0 || *code == 0;
            Violation::unless(consistent, "MQTT-3.2.2-4", "a refusal has a session present")?;
        }
        Body::Publish(publish) => topic(publish.topic, "topic", "MQTT-1.5.3-1", "MQTT-3.3.2-2")?,
        Body::Subscribe(_, filters) => {
            Violation::unless(!filters.is_empty(), "MQTT-3.8.3-3", "SUBSCRIBE lists no filter")?;
            for (name, qos) in filters {
                filter(name, "MQTT-3.8.3-1")?;
                Violation::unless(
                    *qos <= 2,
                    "MQTT-3.8.3-4",
                    format_args!("QoS {qos} is requested"),
                )?;
            }
        }
        Body::Unsubscribe(_, filters) => {
            Violation::unless(!filters.is_empty(), "MQTT-3.10.3-2", "UNSUBSCRIBE lists no filter")?;
            filters.iter().try_for_each(|name| filter(name, "MQTT-3.10.3-1"))?;
        }
        Body::Suback(_, codes) => {
            Violation::unless(!codes.is_empty(), "MQTT-3.8.4-5", "SUBACK has no return code")?;
            let defined = codes.iter().all(|code| matches!(code, 0..=2 | 0x80));
            Violation::unless(defined, "MQTT-3.9.3-2", "SUBACK has a reserved return code")?;
        }
        _ => {}
    }
    Violation::unless(decoded.id() != Some(0), "MQTT-2.3.1-1", "the packet id is 0")?;
    Ok(decoded)
}

/// Whether MQTT allows these bytes as a string.
pub fn is_string(bytes: &[u8]) -> bool {
    string(bytes, "", "").is_ok()
}

/// Whether it allows them as a topic.
pub fn is_topic(bytes: &[u8]) -> bool {
    topic(bytes, "", "", "").is_ok()
}

/// Whether it allows them as a filter.
pub fn is_filter(bytes: &[u8]) -> bool {
    filter(bytes, "").is_ok()
}

fn connect(connect: &Connect) -> Checked {
    let flags = connect.flags;
    Violation::unless(flags & 1 == 0, "MQTT-3.1.2-3", "the reserved connect flag is set")?;
    if let Some((name, _)) = connect.will {
        Violation::unless(flags & 0x18 != 0x18, "MQTT-3.1.2-14", "the will has QoS 3")?;
        topic(name, "will topic", "MQTT-3.1.3-10", "MQTT-4.7.1-1")?;
    } else {
        Violation::unless(flags & 0x18 == 0, "MQTT-3.1.2-13", "a will QoS is set with no will")?;
        Violation::unless(flags & 0x20 == 0, "MQTT-3.1.2-15", "will retain is set with no will")?;
    }
    Violation::unless(flags & 0xc0 != 0x40, "MQTT-3.1.2-22", "a password has no user name")?;
    let resumable = !connect.client_id.is_empty() || connect.clean();
    Violation::unless(resumable, "MQTT-3.1.3-7", "an empty client id asks to keep its session")?;
    string(connect.client_id, "client id", "MQTT-3.1.3-4")?;
    connect.user.map_or(Ok(()), |user| string(user, "user name", "MQTT-3.1.3-11"))
}

fn string(bytes: &[u8], name: &str, encoding_rule: &'static str) -> Checked {
    let (shown, valid) = (Quote(bytes), str::from_utf8(bytes).is_ok());
    Violation::unless(valid, encoding_rule, format_args!("the {name} {shown} is not UTF-8"))?;
    Violation::unless(
        !bytes.contains(&0),
        "MQTT-1.5.3-2",
        format_args!("the {name} {shown} holds U+0000"),
    )
}

fn non_empty_string(bytes: &[u8], name: &str, encoding_rule: &'static str) -> Checked {
    Violation::unless(!bytes.is_empty(), "MQTT-4.7.3-1", format_args!("the {name} is empty"))?;
    string(bytes, name, encoding_rule)
}

fn topic(
    bytes: &[u8],
    name: &str,
    encoding_rule: &'static str,
    wildcard_rule: &'static str,
) -> Checked {
    non_empty_string(bytes, name, encoding_rule)?;
    let plain = !bytes.contains(&b'+') && !bytes.contains(&b'#');
    Violation::unless(
        plain,
        wildcard_rule,
        format_args!("the {name} {} holds a wildcard", Quote(bytes)),
    )
}

fn filter(bytes: &[u8], encoding_rule: &'static str) -> Checked {
    non_empty_string(bytes, "filter", encoding_rule)?;
    let shown = Quote(bytes);
    let mut levels = bytes.split(|byte| *byte == b'/').peekable();
    while let Some(level) = levels.next() {
        let hash_fits = !level.contains(&b'#') || level == b"#" && levels.peek().is_none();
        Violation::unless(hash_fits, "MQTT-4.7.1-2", format_args!("# is misplaced in {shown}"))?;
        let plus_fits = !level.contains(&b'+') || level == b"+";
        Violation::unless(plus_fits, "MQTT-4.7.1-3", format_args!("+ is misplaced in {shown}"))?;
    }
    Ok(())
}

//! Takes a packet apart. Only its layout is judged here; `rules` judges what the fields hold.

use super::{Framing, Violation, framing};

/// A packet's fields, borrowed from its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    /// The packet's type and flags.
    pub first_byte: u8,
    /// All that follows the fixed header.
    pub body: Body<'a>,
}

/// The fields of each type of packet. A bare `u16` is the packet id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Body<'a> {
    Connect(Connect<'a>),
    Connack { flags: u8, code: u8 },
    Publish(Publish<'a>),
    Puback(u16),
    Pubrec(u16),
    Pubrel(u16),
    Pubcomp(u16),
    Subscribe(u16, Filters<'a>),
    Suback(u16, &'a [u8]),
    Unsubscribe(u16, Vec<&'a [u8]>),
    Unsuback(u16),
    Pingreq,
    Pingresp,
    Disconnect,
}

/// Each filter of a SUBSCRIBE, with the QoS byte that follows it.
pub type Filters<'a> = Vec<(&'a [u8], u8)>;

/// The fields of a CONNECT.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Connect<'a> {
    pub flags: u8,
    pub keep_alive: u16,
    pub client_id: &'a [u8],
    /// Its topic and message.
    pub will: Option<(&'a [u8], &'a [u8])>,
    pub user: Option<&'a [u8]>,
    pub password: Option<&'a [u8]>,
}

impl Connect<'_> {
    /// Whether CleanSession is set.
    pub fn clean(&self) -> bool {
        self.flags & 0x02 != 0
    }
}

/// The fields of a PUBLISH.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Publish<'a> {
    pub qos: u8,
    pub dup: bool,
    pub retain: bool,
    pub topic: &'a [u8],
    /// Present above QoS 0.
    pub id: Option<u16>,
    pub payload: &'a [u8],
}

impl Decoded<'_> {
    /// The packet id, if this type of packet has one.
    pub fn id(&self) -> Option<u16> {
        use Body::*;
        match self.body {
            Publish(ref publish) => publish.id,
            Puback(id) | Pubrec(id) | Pubrel(id) | Pubcomp(id) | Unsuback(id) => Some(id),
            Subscribe(id, _) | Suback(id, _) | Unsubscribe(id, _) => Some(id),
            Connect(_) | Connack { .. } | Pingreq | Pingresp | Disconnect => None,
        }
    }
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(
        &mut self,
        count: usize,
        name: &str,
        rule: &'static str,
    ) -> Result<&'a [u8], Violation> {
        let what = || format!("the {name} runs past the end of the packet");
        self.0.split_off(..count).ok_or_else(|| Violation { rule, what: what() })
    }

    fn number(&mut self, name: &str, rule: &'static str) -> Result<u16, Violation> {
        self.take(2, name, rule).map(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]))
    }

    fn id(&mut self) -> Result<u16, Violation> {
        self.number("packet id", "MQTT-2.3.1-1")
    }

    fn prefixed(&mut self, name: &str, rule: &'static str) -> Result<&'a [u8], Violation> {
        let length = self.number(name, rule)?;
        self.take(length.into(), name, rule)
    }

    fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0)
    }

    fn until_empty<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Violation>,
    ) -> Result<Vec<T>, Violation> {
        std::iter::from_fn(|| (!self.0.is_empty()).then(|| item(self))).collect()
    }
}

/// Takes one whole packet apart.
pub fn decode(packet: &[u8]) -> Result<Decoded<'_>, Violation> {
    let Framing::Whole { header, total } = framing(packet) else {
        return Err(Violation { rule: "section 2.2.3", what: "not a whole packet".into() });
    };
    let first_byte = packet[0];
    let fields = &mut Fields(&packet[header..total]);
    let body = match first_byte >> 4 {
        1 => Body::Connect(connect(fields)?),
        2 => {
            let [flags, code] = fields.number("return code", "section 3.2")?.to_be_bytes();
            Body::Connack { flags, code }
        }
        3 => Body::Publish(publish(first_byte, fields)?),
        4 => Body::Puback(fields.id()?),
        5 => Body::Pubrec(fields.id()?),
        6 => Body::Pubrel(fields.id()?),
        7 => Body::Pubcomp(fields.id()?),
        8 => Body::Subscribe(
            fields.id()?,
            fields.until_empty(|fields| {
                let filter = fields.prefixed("filter", "MQTT-3.8.3-1")?;
                Ok((filter, fields.take(1, "requested QoS", "MQTT-3.8.3-3")?[0]))
            })?,
        ),
        9 => Body::Suback(fields.id()?, fields.rest()),
        10 => Body::Unsubscribe(
            fields.id()?,
            fields.until_empty(|fields| fields.prefixed("filter", "MQTT-3.10.3-1"))?,
        ),
        11 => Body::Unsuback(fields.id()?),
        12 => Body::Pingreq,
        13 => Body::Pingresp,
        14 => Body::Disconnect,
        _ => {
            return Err(Violation { rule: "section 2.2.1", what: "a reserved packet type".into() });
        }
    };
    let rule = if first_byte >> 4 == 1 { "MQTT-3.1.4-1" } else { "section 2.4" };
    Violation::unless(fields.0.is_empty(), rule, "bytes are left over after the last field")?;
    Ok(Decoded { first_byte, body })
}

/// What is said of a CONNECT with the protocol name of the version before.
pub const SPEAKS_3_1: &str = "the protocol name is MQIsdp, as in MQTT 3.1";

fn connect<'a>(fields: &mut Fields<'a>) -> Result<Connect<'a>, Violation> {
    let name = fields.prefixed("protocol name", "MQTT-3.1.2-1")?;
    Violation::unless(name != b"MQIsdp", "MQTT-3.1.2-1", SPEAKS_3_1)?;
    Violation::unless(name == b"MQTT", "MQTT-3.1.2-1", "the protocol name is not MQTT")?;
    let [level, flags] = fields.number("variable header", "MQTT-3.1.4-1")?.to_be_bytes();
    Violation::unless(level == 4, "MQTT-3.1.2-2", format_args!("the protocol level is {level}"))?;
    let keep_alive = fields.number("keep-alive", "MQTT-3.1.4-1")?;
    let client_id = fields.prefixed("client id", "MQTT-3.1.3-3")?;
    let mut flagged =
        |bit: u8, name, rule| (flags & bit != 0).then(|| fields.prefixed(name, rule)).transpose();
    let will_topic = flagged(0x04, "will topic", "MQTT-3.1.2-9")?;
    let will = will_topic.zip(flagged(0x04, "will message", "MQTT-3.1.2-9")?);
    let user = flagged(0x80, "user name", "MQTT-3.1.2-19")?;
    let password = flagged(0x40, "password", "MQTT-3.1.2-21")?;
    Ok(Connect { flags, keep_alive, client_id, will, user, password })
}

fn publish<'a>(first_byte: u8, fields: &mut Fields<'a>) -> Result<Publish<'a>, Violation> {
    let qos = first_byte >> 1 & 3;
    Ok(Publish {
        qos,
        dup: first_byte & 0x08 != 0,
        retain: first_byte & 0x01 != 0,
        topic: fields.prefixed("topic", "MQTT-3.3.2-1")?,
        id: (qos > 0).then(|| fields.id()).transpose()?,
        payload: fields.rest(),
    })
}

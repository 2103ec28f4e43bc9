//! The arguments of calls. The fields that are filled in select an overload, where a client has several.

use serde::{Deserialize, Serialize};

/// A string or bytes. Only `Bytes` means something to every client; the others are C++'s.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arg {
    Null,
    /// Passed in a heap block of exactly this size (and a NUL, for a C string), freed after the call.
    Bytes(Vec<u8>),
    /// `F("…")`, which selects the overload for text in flash.
    Flash(Vec<u8>),
    /// An Arduino `String`, which selects the overload that takes one.
    String(Vec<u8>),
    /// The topic pointer that the running callback was given.
    Topic,
    /// The payload pointer that the running callback was given.
    Payload,
}

impl Arg {
    /// The bytes that it holds itself, if any. A C string ends at its first NUL.
    pub fn bytes(&self, is_text: bool) -> Option<&[u8]> {
        let (Self::Bytes(bytes) | Self::Flash(bytes) | Self::String(bytes)) = self else {
            return None;
        };
        bytes.split(|byte| is_text && *byte == 0).next()
    }

    /// Whether it is of a type that only Arduino has.
    pub fn is_wrapped(&self) -> bool {
        matches!(self, Self::Flash(_) | Self::String(_))
    }
}

impl<T: AsRef<[u8]>> From<T> for Arg {
    fn from(bytes: T) -> Self {
        Self::Bytes(bytes.as_ref().to_vec())
    }
}

/// The forms in which an application can name its broker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Address {
    /// An `IPAddress`.
    Ip([u8; 4]),
    /// A `uint8_t*`.
    Octets([u8; 4]),
    /// A string that outlives the client.
    Host(String),
    /// A string that is freed as soon as the call returns.
    TemporaryHost(String),
    /// A string in the one array that the sketch writes every such name into.
    ReusedHost(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Server {
    pub address: Address,
    pub port: u16,
}

/// One of PubSubClient's 14 constructors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Constructor {
    Bare,
    Client,
    Server { server: Server, callback: bool, stream: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Will {
    pub topic: Arg,
    pub message: Arg,
    pub qos: u8,
    pub retain: bool,
}

/// The arguments of `connect`. With `clean` set, the longest overload gets NULL for what is absent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Connect {
    pub id: Arg,
    /// User name and password.
    pub login: Option<(Arg, Arg)>,
    pub will: Option<Will>,
    pub clean: Option<bool>,
}

impl Connect {
    pub fn new(id: impl Into<Arg>) -> Self {
        Self { id: id.into(), login: None, will: None, clean: None }
    }

    pub fn login(self, user: impl Into<Arg>, password: impl Into<Arg>) -> Self {
        Self { login: Some((user.into(), password.into())), ..self }
    }

    pub fn will(
        self,
        topic: impl Into<Arg>,
        message: impl Into<Arg>,
        qos: u8,
        retain: bool,
    ) -> Self {
        Self {
            will: Some(Will { topic: topic.into(), message: message.into(), qos, retain }),
            ..self
        }
    }

    pub fn clean(self, clean: bool) -> Self {
        Self { clean: Some(clean), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Memory {
    /// Simulated flash, which only the `_P` accessors can read.
    Flash,
    /// Ordinary memory, which the `_P` accessors also read on ESP boards.
    Ram,
}

/// The arguments of `publish` and `publish_P`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Publish {
    pub topic: Arg,
    pub payload: Arg,
    /// The payload is a C string, not bytes and a length.
    pub text: bool,
    /// `publish_P`, and where its payload lies.
    pub progmem: Option<Memory>,
    /// Selects a fork's QoS overload.
    pub qos: Option<u8>,
    /// `None` selects the overload without the flag, or passes false where there is none.
    pub retain: Option<bool>,
    /// The length that is passed in place of the payload's own. It is narrowed to the parameter's
    /// type, so `u64::MAX` is -1.
    pub claimed: Option<u64>,
}

impl Publish {
    /// The overload that takes bytes and a length.
    pub fn bytes(topic: impl Into<Arg>, payload: impl Into<Arg>) -> Self {
        let (topic, payload) = (topic.into(), payload.into());
        Self { topic, payload, text: false, progmem: None, qos: None, retain: None, claimed: None }
    }

    /// The overload that takes a C string.
    pub fn text(topic: impl Into<Arg>, payload: impl Into<Arg>) -> Self {
        Self { text: true, ..Self::bytes(topic, payload) }
    }

    pub fn progmem(self, memory: Memory) -> Self {
        Self { progmem: Some(memory), ..self }
    }

    /// Whether `publish_P` is given an address in RAM.
    pub fn passes_ram_as_flash(&self) -> bool {
        !matches!(
            (self.progmem, &self.payload),
            (None, _) | (_, Arg::Null | Arg::Flash(_)) | (Some(Memory::Flash), Arg::Bytes(_))
        )
    }

    pub fn claiming(self, length: u64) -> Self {
        Self { claimed: Some(length), ..self }
    }

    pub fn qos(self, qos: u8) -> Self {
        Self { qos: Some(qos), ..self }
    }

    pub fn retain(self, retain: bool) -> Self {
        Self { retain: Some(retain), ..self }
    }
}

//! What an application can ask of a client.

use serde::{Deserialize, Serialize};

use crate::arguments::{Arg, Connect, Constructor, Publish, Server};

/// What any MQTT client can be asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Call {
    /// Replaces the client, if there is one, by one that will dial this broker and deliver messages.
    New(Server),
    SetKeepAlive(u16),
    SetSocketTimeout(u16),
    /// Both directions, where a client sizes them apart. It is narrowed to the parameter's type.
    SetBufferSize(u32),
    /// The size of the largest packet that the client says it can receive.
    ReceiveBufferSize,
    SendBufferSize,
    Connect(Connect),
    Disconnect,
    Publish(Publish),
    Subscribe {
        filter: Arg,
        qos: Option<u8>,
    },
    Unsubscribe(Arg),
    /// Lets the client do what is due.
    Loop,
    Connected,
    Extension(Extension),
}

/// What only PubSubClient's family can be asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extension {
    /// Any other constructor than the one that [`Call::New`] stands for.
    Construct(Constructor),
    /// Copy-constructs a second client and destroys one of the two; the other carries on.
    /// Returns 0, having done nothing, if the class cannot be copied.
    CopyClient {
        keep_copy: bool,
    },
    /// `client = PubSubClient(transport)`. Returns 0, having done nothing, if that does not compile.
    AssignTemporary,
    /// `other = client`, then destroys `client`; `other` carries on. Returns 0 likewise.
    AssignToOther,
    /// The same, but `other` is the second client, which has settings of its own to lose.
    AssignToSecond,
    /// `client = client`. Returns 0 likewise.
    AssignToSelf,
    SetServer(Server),
    /// A plain function, or NULL.
    SetCallback(bool),
    /// A lambda with captures, which only the `std::function` form takes.
    SetCapturingCallback,
    /// One of the sketch's two transports, 0 or 1. Constructors get transport 0.
    SetClient(u8),
    SetStream,
    /// The setter of a fork that sizes its two buffers apart.
    SetBufferSizes {
        receive: u16,
        send: u16,
    },
    /// `length` is narrowed to the parameter's type, so `u64::MAX` is that type's maximum.
    BeginPublish {
        topic: Arg,
        length: u64,
        qos: Option<u8>,
        retain: bool,
    },
    Write(Arg),
    WriteByte(u8),
    /// `print(const char*)`, through `Print`.
    Print(Arg),
    /// `println(long)`, through `Print`.
    PrintlnNumber(i32),
    EndPublish,
    /// `loop_read()`, with which several forks take one packet and leave the keep-alive alone.
    LoopRead,
    State,
    /// A call that any client has, on a second object with a transport, a broker and a callback of
    /// its own. [`Call::New`] makes it.
    Second(Box<Call>),
    Sketch(Sketch),
}

/// What the sketch around a PubSubClient does by itself. None of it needs a client.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sketch {
    /// Adds to what the callback does, once it has read its arguments. `None` clears the list.
    OnMessage(Option<Reaction>),
    /// The library's Nth allocation from now fails. With 0, none does.
    FailAllocation(usize),
    /// Opens transport 0 or 1. The other is left connected to nothing.
    OpenTransport(u8),
    /// The second client's broker sends these bytes.
    SendToSecond(Vec<u8>),
    /// How many allocations the library has asked for, granted or not.
    CountAllocations,
    /// The value of the header's macro for this documented value of `state()`, from -4 to 5.
    StateMacro(i8),
    SelfCheck(SelfCheck),
}

/// Something that the callback does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reaction {
    /// Writes a NUL at `payload[length]`.
    Terminate,
    /// Reads its topic and payload again.
    Reread,
    /// Leaves the payload unread, as a sketch that takes it from its stream does. It counts as empty.
    Glance,
    Call(Box<Call>),
}

/// A piece of our own C++, compiled as the library is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SelfCheck {
    /// Runs the Arduino shim over edge inputs, and returns how many checks failed.
    Shim,
    /// Writes one byte past a heap block.
    Overflow,
    /// Overflows a signed integer.
    Undefined,
    Leak,
}

impl Call {
    /// The overload that takes no QoS.
    pub fn subscribe(filter: impl Into<Arg>) -> Self {
        Self::Subscribe { filter: filter.into(), qos: None }
    }

    pub fn subscribe_at(filter: impl Into<Arg>, qos: u8) -> Self {
        Self::Subscribe { filter: filter.into(), qos: Some(qos) }
    }

    pub fn unsubscribe(filter: impl Into<Arg>) -> Self {
        Self::Unsubscribe(filter.into())
    }

    /// At QoS 0, not retained.
    pub fn begin_publish(topic: impl Into<Arg>, length: usize) -> Self {
        Extension::BeginPublish {
            topic: topic.into(),
            length: length as u64,
            qos: None,
            retain: false,
        }
        .into()
    }

    pub fn write(bytes: impl Into<Arg>) -> Self {
        Extension::Write(bytes.into()).into()
    }

    pub fn on_second(call: impl Into<Self>) -> Self {
        Extension::Second(Box::new(call.into())).into()
    }

    /// The callback is to make this call for each message.
    pub fn on_message(call: impl Into<Self>) -> Self {
        Reaction::Call(Box::new(call.into())).into()
    }

    /// The constructor that it stands for, if it makes a client.
    pub fn constructor(&self) -> Option<Constructor> {
        match self {
            Self::New(server) => {
                Some(Constructor::Server { server: server.clone(), callback: true, stream: false })
            }
            Self::Extension(Extension::Construct(constructor)) => Some(constructor.clone()),
            _ => None,
        }
    }

    pub fn extension(&self) -> Option<&Extension> {
        if let Self::Extension(extension) = self { Some(extension) } else { None }
    }

    pub fn sketch(&self) -> Option<&Sketch> {
        if let Extension::Sketch(sketch) = self.extension()? { Some(sketch) } else { None }
    }

    /// Whether it replaces the client object by another, or copies it.
    pub fn moves_the_client(&self) -> bool {
        use Extension::*;
        matches!(
            self,
            Self::New(_)
                | Self::Extension(
                    Construct(_)
                        | CopyClient { .. }
                        | AssignTemporary
                        | AssignToOther
                        | AssignToSecond
                        | AssignToSelf
                )
        )
    }

    /// The call that it leaves to the callback, or else itself.
    pub fn innermost(&mut self) -> &mut Self {
        match self {
            Self::Extension(Extension::Sketch(Sketch::OnMessage(Some(Reaction::Call(call))))) => {
                call
            }
            _ => self,
        }
    }

    /// Its strings and bytes.
    pub fn arguments(&mut self) -> Vec<&mut Arg> {
        use Extension::*;
        match self {
            Self::Connect(Connect { id, login, will, .. }) => {
                let login = login.iter_mut().flat_map(|(user, password)| [user, password]);
                let will = will.iter_mut().flat_map(|will| [&mut will.topic, &mut will.message]);
                [id].into_iter().chain(login).chain(will).collect()
            }
            Self::Publish(publish) => vec![&mut publish.topic, &mut publish.payload],
            Self::Subscribe { filter: only, .. }
            | Self::Unsubscribe(only)
            | Self::Extension(BeginPublish { topic: only, .. } | Write(only) | Print(only)) => {
                vec![only]
            }
            Self::Extension(Second(call)) => call.arguments(),
            _ => Vec::new(),
        }
    }
}

macro_rules! into_call {
    ($($type:ty => $convert:expr,)*) => {$(
        impl From<$type> for Call {
            fn from(part: $type) -> Self {
                $convert(part)
            }
        }
    )*};
}

into_call! {
    Connect => Call::Connect,
    Publish => Call::Publish,
    Extension => Call::Extension,
    Sketch => |sketch| Extension::Sketch(sketch).into(),
    Reaction => |reaction| Sketch::OnMessage(Some(reaction)).into(),
    Constructor => |constructor| match constructor {
        Constructor::Server { server, callback: true, stream: false } => Call::New(server),
        other => Extension::Construct(other).into(),
    },
}

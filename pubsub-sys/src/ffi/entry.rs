//! The glue's entries, and which of them a call selects.

use client_api::{Address, Call, Connect, Constructor, Extension, Publish};

macro_rules! entries {
    ($($name:ident)*) => {
        /// One C++ expression of `cpp/glue/entries.def`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Entry { $($name,)* }

        /// In the order of the variants.
        pub const NAMES: &[&str] = &[$(stringify!($name),)*];
    };
}

entries! {
    NewBare NewClient
    NewIp NewIpStream NewIpCallback NewIpCallbackStream SetServerIp
    NewOctets NewOctetsStream NewOctetsCallback NewOctetsCallbackStream SetServerOctets
    NewHost NewHostStream NewHostCallback NewHostCallbackStream SetServerHost
    Destroy Copy AssignTemporary AssignToOther
    SetCallback ClearCallback SetCapturingCallback SetClient SetStream SetKeepAlive SetSocketTimeout
    SetBufferSize SetBufferSizes BufferSize ReceiveBufferSize SendBufferSize
    Connect ConnectLogin ConnectWill ConnectLoginWill ConnectClean Disconnect
    PublishText PublishTextRetain PublishTextQos PublishBytes PublishBytesRetain PublishBytesQos
    PublishFlashText PublishFlashTextQos PublishFlashBytes PublishFlashBytesQos
    BeginPublish BeginPublishQos Write WriteByte Print PrintlnNumber EndPublish
    Subscribe SubscribeQos Unsubscribe Loop Connected State
}

impl Entry {
    /// The entry for `call`, if it goes to the library. Where forks spell a call in two ways, `offered` decides.
    pub fn select(call: &Call, offered: impl Fn(Self) -> bool) -> Option<Self> {
        let either = |first, second| if offered(first) { first } else { second };
        Some(match call {
            Call::New(_) => Self::constructor(&call.constructor()?),
            Call::SetKeepAlive(_) => Self::SetKeepAlive,
            Call::SetSocketTimeout(_) => Self::SetSocketTimeout,
            Call::SetBufferSize(_) => either(Self::SetBufferSizes, Self::SetBufferSize),
            Call::ReceiveBufferSize => either(Self::ReceiveBufferSize, Self::BufferSize),
            Call::SendBufferSize => either(Self::SendBufferSize, Self::BufferSize),
            Call::Connect(connect) => Self::connect(connect),
            Call::Disconnect => Self::Disconnect,
            Call::Publish(publish) => Self::publish(publish),
            Call::Subscribe { qos: None, .. } => Self::Subscribe,
            Call::Subscribe { .. } => Self::SubscribeQos,
            Call::Unsubscribe(_) => Self::Unsubscribe,
            Call::Loop => Self::Loop,
            Call::Connected => Self::Connected,
            Call::Extension(extension) => return Self::extension(extension),
        })
    }

    fn extension(extension: &Extension) -> Option<Self> {
        use Extension::*;
        Some(match extension {
            Construct(constructor) => Self::constructor(constructor),
            CopyClient { .. } => Self::Copy,
            AssignTemporary => Self::AssignTemporary,
            AssignToOther => Self::AssignToOther,
            SetServer(server) => match server.address {
                Address::Ip(_) => Self::SetServerIp,
                Address::Octets(_) => Self::SetServerOctets,
                Address::Host(_) | Address::TemporaryHost(_) => Self::SetServerHost,
            },
            SetCallback(true) => Self::SetCallback,
            SetCallback(false) => Self::ClearCallback,
            SetCapturingCallback => Self::SetCapturingCallback,
            SetClient(_) => Self::SetClient,
            SetStream => Self::SetStream,
            BeginPublish { qos: None, .. } => Self::BeginPublish,
            BeginPublish { .. } => Self::BeginPublishQos,
            Write(_) => Self::Write,
            WriteByte(_) => Self::WriteByte,
            Print(_) => Self::Print,
            PrintlnNumber(_) => Self::PrintlnNumber,
            EndPublish => Self::EndPublish,
            State => Self::State,
            Sketch(_) => return None,
        })
    }

    /// Whether a call has a meaning of its own when the library lacks this entry.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Copy | Self::AssignTemporary | Self::AssignToOther | Self::BufferSize)
    }

    fn constructor(constructor: &Constructor) -> Self {
        use Entry::*;
        let (server, callback, stream) = match constructor {
            Constructor::Bare => return NewBare,
            Constructor::Client => return NewClient,
            Constructor::Server { server, callback, stream } => (server, *callback, *stream),
        };
        let forms = match server.address {
            Address::Ip(_) => [[NewIp, NewIpStream], [NewIpCallback, NewIpCallbackStream]],
            Address::Octets(_) => {
                [[NewOctets, NewOctetsStream], [NewOctetsCallback, NewOctetsCallbackStream]]
            }
            Address::Host(_) | Address::TemporaryHost(_) => {
                [[NewHost, NewHostStream], [NewHostCallback, NewHostCallbackStream]]
            }
        };
        forms[usize::from(callback)][usize::from(stream)]
    }

    fn connect(connect: &Connect) -> Self {
        match (&connect.login, &connect.will, connect.clean) {
            (_, _, Some(_)) => Self::ConnectClean,
            (None, None, None) => Self::Connect,
            (Some(_), None, None) => Self::ConnectLogin,
            (None, Some(_), None) => Self::ConnectWill,
            (Some(_), Some(_), None) => Self::ConnectLoginWill,
        }
    }

    fn publish(publish: &Publish) -> Self {
        use Entry::*;
        let [plain, retain, qos] = match (publish.progmem.is_some(), publish.text) {
            (false, true) => [PublishText, PublishTextRetain, PublishTextQos],
            (false, false) => [PublishBytes, PublishBytesRetain, PublishBytesQos],
            (true, true) => [PublishFlashText, PublishFlashText, PublishFlashTextQos],
            (true, false) => [PublishFlashBytes, PublishFlashBytes, PublishFlashBytesQos],
        };
        match (publish.qos, publish.retain) {
            (Some(_), _) => qos,
            (None, Some(_)) => retain,
            (None, None) => plain,
        }
    }
}

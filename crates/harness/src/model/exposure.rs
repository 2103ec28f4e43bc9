//! Notices each [`Trigger`](crate::Trigger) that the client meets.

use std::collections::BTreeSet;

use client_api::{
    Address, Arg, Call, Connect, Constructor, Extension, Memory, Publish, Server, Sketch,
};
use mock_transport::wire::{self, Body, Framing};
use mock_transport::{Arrival, Millis, Quirk, Session, Traffic};

use super::requests::written;
use super::setup::Setup;
use crate::journal::Record;
use crate::trigger::Trigger::*;
use crate::trigger::Triggers;
use conform_sandbox::Journal;

const LONGEST_STRING: usize = 65_535;
const LONGEST_PACKET: u64 = 268_435_455;
/// What the family sets aside for a fixed header.
const HEADER_ROOM: usize = 5;
const HEADER_AND_LENGTH: usize = HEADER_ROOM + 2;
const CONNECT_BEFORE_STRINGS: usize = HEADER_ROOM + 10;
/// A CONNECT with a short id does not fit below this.
const SMALLEST_USEFUL_BUFFER: u32 = 24;
/// That of Arduino's `Stream`, which some forks use inside a packet in place of their own.
const STREAM_TIMEOUT: Millis = 1000;

#[derive(Default)]
pub struct Exposure {
    pub met: Triggers,
    /// It is told of each new trigger at once, since a crash may follow.
    journal: Option<Journal>,
    is_down: bool,
    opened: Option<Millis>,
    last_arrival: Millis,
    /// When the first byte of the broker's unfinished packet came.
    packet_began: Millis,
    last_loop: Millis,

    /// A PUBLISH has come that calls for an acknowledgement, or for closing.
    owes_an_answer: bool,
    /// The last connection ended with ids in flight.
    left_unfinished: bool,
    /// The QoS 2 ids whose PUBREL has not come, on any connection.
    unreleased: BTreeSet<u16>,
    /// How many bytes the streamed publish under way still lacks.
    stream: Option<i128>,
    is_publishing: bool,
    /// The script's quirks that a right client need never set off.
    avoidable: Vec<Quirk>,
}

impl Exposure {
    pub fn new(journal: Journal) -> Self {
        Self { journal: Some(journal), ..Self::default() }
    }

    pub fn meet<const N: usize>(&mut self, triggers: [(crate::trigger::Trigger, bool); N]) {
        let all = self.met.with(Triggers::those(triggers));
        if std::mem::replace(&mut self.met, all) != all {
            self.journal.inspect(|journal| journal.append(&Record::Met(all)));
        }
    }

    pub fn traffic(&mut self, now: Millis, traffic: Traffic, session: &Session, setup: &Setup) {
        let (timeout, streams) = (setup.settings.timeout_ms(), self.stream.is_some());
        let is_inside_a_packet = !session.arriving().is_empty();
        match traffic {
            Traffic::Opened => {
                (self.opened, self.last_arrival, self.is_down) = (Some(now), now, false);
                self.stream = None;
            }
            Traffic::Arrived(_) | Traffic::Closed => {
                self.packet_began = if is_inside_a_packet { self.packet_began } else { now };
                let stalled =
                    is_inside_a_packet && now - self.last_arrival >= timeout.min(STREAM_TIMEOUT);
                let waited = session.accepted.is_none() && self.opened.is_some_and(|at| now > at);
                let slow = now - self.packet_began >= timeout / 2;
                self.meet([
                    (
                        Silence,
                        setup.settings.keep_alive > 0
                            && now - self.last_arrival >= setup.settings.keep_alive_ms(),
                    ),
                    (Stall, stalled),
                    (SlowPacket, is_inside_a_packet && slow),
                    (SlowConnack, waited),
                ]);
                self.last_arrival = now;
                if matches!(traffic, Traffic::Closed) {
                    (self.opened, self.left_unfinished) = (None, session.in_flight() > 0);
                }
            }
            Traffic::Begun(start) => self.begun(start, session, setup),
            Traffic::Received(arrival) => self.received(arrival, setup),
            Traffic::Wrote { taken, left } => {
                let is_wide = setup.settings.transfer_limit.is_some_and(|limit| limit >= 256);
                let is_short = !left.is_empty();
                let is_long = taken.is_empty() || session.unfinished().len() + taken.len() >= 256;
                self.meet([
                    (ShortWrite, is_short),
                    (BlockedLink, is_short && taken.is_empty()),
                    (LostStream, is_short && streams),
                    (WideTransfer, is_wide && is_long),
                ]);
            }

            Traffic::FailedRead => self.meet([(FailedRead, true)]),
            Traffic::Quirk(quirk) => self.quirk(quirk),
            Traffic::InputDropped(_) => self.quirk(Quirk::FlushDropsInput),
            Traffic::OutputDropped(_) => self.quirk(Quirk::HoldsOutput),
            Traffic::Cut => self.meet([(SplitPacket, true)]),
            Traffic::Down => {
                self.is_down = true;
                self.meet([(LinkDown, true), (LostStream, streams)]);
                self.meet([(LostPublish, self.is_publishing)]);
            }
            Traffic::Sent(packet) => {
                let is_quiet = now - self.last_arrival >= setup.settings.keep_alive_ms() / 2;
                self.meet([(UnansweredSending, is_quiet && packet[0] >> 4 != 12)]);
            }
            Traffic::Dialled(_) | Traffic::Broke(_) => {}
        }
    }

    /// The script gives the transport this quirk.
    pub fn given(&mut self, quirk: Quirk) {
        use Quirk::*;
        if matches!(quirk, FlushDropsInput | HoldsOutput | BlockReadGivesZero | ClosesBeforeRead) {
            self.avoidable.push(quirk);
        }
    }

    /// The test is over. To have avoided a quirk is to have met it, but no failure is charged to that.
    pub fn end(&mut self) {
        std::mem::take(&mut self.avoidable).into_iter().for_each(|quirk| self.quirk(quirk));
    }

    fn quirk(&mut self, quirk: Quirk) {
        let trigger = match quirk {
            Quirk::FlushDropsInput => DiscardingFlush,
            Quirk::HoldsOutput => HeldOutput,
            Quirk::BlockReadGivesZero => EmptyBlockRead,
            Quirk::ClosesBeforeRead => EarlyClose,
            Quirk::ConnectFailsWith(_) => ConnectCode,
            Quirk::ReadFailsWith(_) | Quirk::AvailableFailsWith(_) => FailedRead,
            Quirk::WriteFailsWith(_) => WriteCode,
            Quirk::DialTakes(_) => SlowDial,
            Quirk::WriteTakes(_) => SlowWrite,
            Quirk::ShortWriteTakes(_) => StalledWrite,
            Quirk::PollYields | Quirk::YieldStarves => return,
        };
        self.meet([(trigger, true)]);
    }

    /// What shows in the start of a packet.
    fn begun(&mut self, start: &[u8], session: &Session, setup: &Setup) {
        let is_unframed = wire::framing(start) == Framing::Broken;
        self.meet([
            (SplitPacket, !is_unframed),
            (FifthLengthByte, is_unframed),
            (
                FalseConnack,
                session.accepted.is_none()
                    && !b"\x20\x02".starts_with(&start[..start.len().min(2)]),
            ),
        ]);
        self.declared(start, setup);
    }

    fn declared(&mut self, start: &[u8], setup: &Setup) {
        let Some((header, total)) = wire::declared(start) else { return };
        let (is_publish, capacity) = (start[0] >> 4 == 3, setup.capacity());
        let topic = start
            .get(header..header + 2)
            .map_or(0, |length| usize::from(length[0]) << 8 | usize::from(length[1]));
        let fields_end = header + 2 + topic + if start[0] & 6 == 0 { 0 } else { 2 };
        self.meet([
            (FullBuffer, is_publish && setup.terminates && total >= capacity),
            // A client may keep the last byte for a NUL.
            (Oversize, total >= capacity),
            (OversizeStreamed, total > capacity && setup.has_stream),
            (Over64Kib, total > LONGEST_STRING),
            (ShortPublish, is_publish && total < header + 2),
            (Overrun, is_publish && total >= header + 2 && fields_end > total.min(capacity)),
        ]);
    }

    fn received(&mut self, arrival: &Arrival, setup: &Setup) {
        let packet = arrival.packet;
        self.declared(packet, setup);
        let is_connack = arrival.checked.is_ok() && packet[0] == 0x20 && packet.len() == 4;
        let (is_publish, qos) = (packet[0] >> 4 == 3, packet[0] >> 1 & 3);
        let needs_an_answer = is_publish && (qos > 0 || arrival.checked.is_err());
        self.owes_an_answer |= needs_an_answer;
        self.meet([
            (FalseConnack, arrival.is_first && !is_connack),
            (MalformedControl, !is_publish && !arrival.is_first && arrival.checked.is_err()),
            (Qos2, is_publish && qos == 2),
            (Qos3, is_publish && qos == 3),
            (NoCallback, needs_an_answer && !setup.has_callback),
        ]);
        match wire::decode(packet).map(|decoded| decoded.body) {
            Ok(Body::Publish(publish)) => {
                let is_repeat =
                    qos == 2 && publish.id.is_some_and(|id| !self.unreleased.insert(id));
                let is_illegal = publish.id == Some(0) || publish.dup && qos == 0;
                self.meet([
                    (RepeatedQos2, is_repeat),
                    (IllegalHeader, is_illegal),
                    (IllegalTopic, !wire::is_topic(publish.topic)),
                ]);
            }
            Ok(Body::Pubrel(id)) => {
                let is_stray = !self.unreleased.remove(&id);
                self.meet([(StrayPubrel, is_stray)]);
            }
            Ok(Body::Suback(_, codes)) => self.meet([
                (RefusedSubscription, codes.contains(&0x80)),
                (MalformedControl, codes.len() > 1),
            ]),
            _ => {}
        }
    }

    pub fn calling(&mut self, call: &Call, now: Millis, is_nested: bool, setup: &Setup) {
        let is_part_of_stream =
            written(call).is_some() || call.extension() == Some(&Extension::EndPublish);
        let sends = is_part_of_stream || matches!(call, Call::Connect(_) | Call::Disconnect);
        let keep_alive = setup.settings.keep_alive_ms();
        let is_late = self.opened.is_some()
            && keep_alive > 0
            && now - self.last_loop.min(now) > keep_alive / 20;
        self.meet([
            (InterruptedStream, self.stream.is_some() && !is_part_of_stream),
            (NoTransport, sends && !setup.has_transport),
            (
                Reentry,
                is_nested && matches!(call, Call::Loop | Call::Connect(_) | Call::Disconnect),
            ),
            (LateLoop, *call == Call::Loop && is_late),
            (
                OwnArgument,
                is_nested
                    && call
                        .clone()
                        .arguments()
                        .iter()
                        .any(|it| matches!(it, Arg::Topic | Arg::Payload)),
            ),
        ]);
        match call {
            Call::New(server) => self.server(server),
            Call::SetBufferSize(size) => self.meet([
                (TinyBuffer, *size < SMALLEST_USEFUL_BUFFER),
                (ResizeInCallback, is_nested),
            ]),
            Call::Extension(Extension::SetBufferSizes { receive, send }) => self.meet([
                (TinyBuffer, u32::from(*receive.min(send)) < SMALLEST_USEFUL_BUFFER),
                (ResizeInCallback, is_nested),
            ]),
            Call::SetKeepAlive(seconds) => {
                self.meet([(KeepAliveChanged, self.opened.is_some()), (LongTimer, *seconds > 32)])
            }
            Call::SetSocketTimeout(seconds) => self.meet([(LongTimer, *seconds > 32)]),
            Call::Connect(connect) => self.connect(connect, setup),
            Call::Disconnect => self.meet([(Disconnect, self.opened.is_some())]),
            Call::Publish(publish) => self.publish(publish, setup),
            Call::Subscribe { filter, .. } | Call::Unsubscribe(filter) => {
                let length = self.string(filter, wire::is_filter);
                // An id, and a QoS.
                let fills = HEADER_AND_LENGTH + length + 3 > setup.send_capacity();
                self.meet([(NullFilter, *filter == Arg::Null), (LongFilter, fills)]);
                self.strings_end_at(HEADER_AND_LENGTH + 2 + length, setup);
            }
            Call::Extension(extension) => self.extension(extension, setup),
            _ => {}
        }
        if let Some(bytes) = written(call) {
            self.stream =
                self.stream.map(|lacking| lacking - bytes.map_or(0, |it| it.len() as i128));
            let is_offline = self.opened.is_none() || self.is_down;
            self.meet([
                (MiscountedStream, self.stream.map_or(!is_offline, |lacking| lacking < 0)),
                (LostStream, is_offline && self.stream.is_some()),
                (OfflineWrite, is_offline),
                (NullText, *call == Call::write(Arg::Null)),
            ]);
        }
    }

    pub fn returned(&mut self, call: &Call, value: i64, now: Millis) {
        match call {
            Call::Publish(_) => self.is_publishing = false,
            Call::Loop => self.last_loop = now,
            Call::Connect(_) => {
                self.last_loop = now;
                self.meet([(FailedConnect, value == 0)]);
            }
            Call::Extension(Extension::BeginPublish { length, .. }) if value != 0 => {
                self.stream = Some((*length).into())
            }
            _ => {}
        }
    }

    fn extension(&mut self, extension: &Extension, setup: &Setup) {
        use Extension::*;
        match extension {
            Construct(constructor) => {
                self.meet([(PartialConstructor, true)]);
                if let Constructor::Server { server, .. } = constructor {
                    self.server(server);
                }
            }
            SetServer(server) => self.server(server),
            // The message may still be unread.
            SetCallback(false) => self.meet([(NoCallback, self.owes_an_answer)]),

            CopyClient { .. } | AssignTemporary | AssignToOther | AssignToSecond | AssignToSelf => {
                self.meet([(Copied, true), (PartialConstructor, *extension == AssignTemporary)])
            }
            BeginPublish { topic, length, .. } => self.unbuffered(topic, *length, setup),
            EndPublish => {
                let lacking = self.stream.take();
                self.meet([(MiscountedStream, lacking != Some(0))]);
            }
            Sketch(self::Sketch::FailAllocation(1..)) => self.meet([(FailedAllocation, true)]),
            Sketch(self::Sketch::OpenTransport(_)) => self.meet([(OpenTransport, true)]),
            _ => {}
        }
    }

    fn server(&mut self, server: &Server) {
        self.meet([(
            TemporaryHost,
            matches!(server.address, Address::TemporaryHost(_) | Address::ReusedHost(_)),
        )]);
    }

    /// Some clients stop a few bytes early, to leave room for an id or a QoS.
    fn strings_end_at(&mut self, end: usize, setup: &Setup) {
        self.meet([(StringAtTheEdge, end + 3 >= setup.send_capacity())]);
    }

    /// Gives its length.
    fn string(&mut self, argument: &Arg, is_legal: fn(&[u8]) -> bool) -> usize {
        let Some(bytes) = argument.bytes(false) else { return 0 };
        self.meet([
            (IllegalString, !is_legal(bytes)),
            (Inexpressible, bytes.len() > LONGEST_STRING),
        ]);
        bytes.len()
    }

    fn connect(&mut self, Connect { id, login, will, clean }: &Connect, setup: &Setup) {
        let is_anonymous = self.string(id, wire::is_string) == 0;
        let will = will.as_ref().filter(|will| will.topic != Arg::Null);
        will.inspect(|will| _ = self.string(&will.topic, wire::is_topic));
        let binary = will.map(|will| &will.message).into_iter().chain(login.iter().map(|it| &it.1));
        binary.for_each(|field| _ = self.string(field, |_| true));
        let lacks_user = login.as_ref().is_some_and(|(user, password)| {
            self.string(user, wire::is_string) == 0 && *password != Arg::Null
        });
        let strings = [id]
            .into_iter()
            .chain(will.iter().flat_map(|it| [&it.topic, &it.message]))
            .chain(login.iter().flat_map(|(user, password)| [user, password]));
        let end = CONNECT_BEFORE_STRINGS
            + strings.filter_map(|it| Some(2 + it.bytes(false)?.len())).sum::<usize>();
        self.strings_end_at(end, setup);
        self.meet([
            (LongConnect, end > setup.send_capacity()),
            (NullConnect, *id == Arg::Null || will.is_some_and(|will| will.message == Arg::Null)),
            (
                IllegalFlags,
                lacks_user
                    || is_anonymous && *clean == Some(false)
                    || will.is_some_and(|will| will.qos > 2),
            ),
            (KeepAliveOff, setup.settings.keep_alive == 0),
            (Resumed, self.left_unfinished),
        ]);
    }

    fn publish(&mut self, publish: &Publish, setup: &Setup) {
        let length = publish.payload.bytes(publish.text).map_or(0, <[u8]>::len);
        let remaining = 2 + self.string(&publish.topic, wire::is_topic) + length;
        self.is_publishing = true;
        self.strings_end_at(HEADER_ROOM + remaining - length, setup);
        self.meet([(
            NullText,
            publish.text && publish.payload == Arg::Null || publish.topic == Arg::Null,
        )]);
        if let Some(claimed) = publish.claimed {
            let fields = (remaining - length) as u64;
            let was_negative = claimed > setup.settings.board.largest_size() / 2;
            self.meet([(
                Inexpressible,
                was_negative || claimed.saturating_add(fields) > LONGEST_PACKET,
            )]);
        }
        if let Some(memory) = publish.progmem {
            self.unbuffered(&publish.topic, length as u64, setup);
            self.meet([
                (FlashText, publish.text && memory == Memory::Flash),
                (LongFlash, remaining >= 128),
                (LongFlashText, publish.text && length > setup.send_capacity()),
            ]);
        }
    }

    /// A publish whose payload does not pass through the buffer.
    fn unbuffered(&mut self, topic: &Arg, length: u64, setup: &Setup) {
        let topic = self.string(topic, wire::is_topic);
        let remaining = length.saturating_add(2 + topic as u64);
        self.strings_end_at(HEADER_AND_LENGTH + topic, setup);
        self.meet([
            (UnbufferedLongTopic, HEADER_AND_LENGTH + topic > setup.send_capacity()),
            (UnbufferedOver64Kib, remaining > LONGEST_STRING as u64),
            (
                UnbufferedOverLimit,
                setup.settings.transfer_limit.is_some_and(|limit| remaining >= limit as u64),
            ),
            (Inexpressible, remaining > LONGEST_PACKET),
        ]);
    }
}

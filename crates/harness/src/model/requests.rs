//! What the sketch has asked the client to send, against what it sends.

use client_api::{Arg, Call, Connect, Extension, Sketch};
use mock_transport::Millis;
use mock_transport::notation::{Excerpt, Quote};
use mock_transport::wire::{self, Body};

use super::setup::Trouble;
use crate::failure::{Outcome, Symptom, wrong};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Asked {
    Publish { qos: u8, retain: bool },
    Subscribe { qos: u8 },
    Unsubscribe,
}

/// A field of `None` may go out as anything: it was passed as a pointer into the client's own
/// buffer, which the family documents that callers must copy first.
struct Request {
    kind: Asked,
    name: Option<Vec<u8>>,
    payload: Option<Vec<u8>>,
    /// The call reported success on this connection.
    is_due: bool,
    is_sent: bool,
}

impl Request {
    /// The client may send it again, or keep it waiting behind others.
    fn is_acknowledged(&self) -> bool {
        matches!(self.kind, Asked::Publish { qos: 1.., .. })
    }
}

/// A publish between `beginPublish` and `endPublish`.
struct Stream {
    /// Its place among the requests. That one's payload is what the sketch has written so far.
    request: usize,
    length: u64,
}

#[derive(Default)]
pub struct Requests {
    asked: Vec<Request>,
    /// The request of the call under way.
    current: Option<usize>,
    stream: Option<Stream>,
    /// How many bytes the streamed write under way offers, or else the last one left over.
    offered: usize,
    /// The topic and payload that the callback has, until a call may have overwritten them.
    own: Option<(Vec<u8>, Vec<u8>)>,
    /// The arguments of the last `connect`.
    connect: Option<Connect>,
    /// An allocation may fail, and leave a `String` of the sketch's own empty.
    is_short_of_memory: bool,
    /// The keep-alive in the last CONNECT.
    pub announced: Option<Millis>,
}

impl Requests {
    pub fn is_streaming(&self) -> bool {
        self.stream.is_some()
    }

    /// Whether this call, which has just returned, was a streamed write that left bytes over.
    pub fn write_fell_short(&self, call: &Call) -> bool {
        self.offered > 0 && written(call).is_some()
    }

    pub fn delivered(&mut self, topic: &[u8], payload: &[u8]) {
        self.own = Some((topic.to_vec(), payload.to_vec()));
    }

    pub fn calling(&mut self, call: &Call, trouble: &mut Trouble) {
        self.is_short_of_memory |= matches!(call.sketch(), Some(Sketch::FailAllocation(1..)));
        let (own, is_short_of_memory) = (self.own.take(), self.is_short_of_memory);
        let bytes = |arg: &Arg, is_text: bool| match (arg, &own) {
            (Arg::Topic, Some((topic, _))) => Some(topic.clone()),
            // As text it has no end of its own.
            (Arg::Payload, Some((_, payload))) if !is_text => Some(payload.clone()),
            (Arg::String(_), _) if is_short_of_memory => None,
            _ => bytes(arg, is_text),
        };
        let (kind, name, payload) = match call {
            Call::Publish(publish) => {
                let (qos, retain) = (publish.qos.unwrap_or(0), publish.retain.unwrap_or(false));
                let payload = bytes(&publish.payload, publish.text).and_then(|whole| {
                    let Some(length) = publish.claimed else { return Some(whole) };
                    whole.get(..length as usize).map(<[u8]>::to_vec)
                });
                (Asked::Publish { qos, retain }, bytes(&publish.topic, true), payload)
            }
            Call::Extension(Extension::BeginPublish { topic, length, qos, retain }) => {
                trouble.excuses_closing = true;
                let kind = Asked::Publish { qos: qos.unwrap_or(0), retain: *retain };
                // One that is begun inside another must fail, or end it by closing.
                self.stream.get_or_insert(Stream { request: self.asked.len(), length: *length });
                (kind, bytes(topic, true), Some(Vec::new()))
            }
            Call::Subscribe { filter, qos } => {
                (Asked::Subscribe { qos: qos.unwrap_or(0) }, bytes(filter, true), None)
            }
            Call::Unsubscribe(filter) => (Asked::Unsubscribe, bytes(filter, true), None),
            Call::Connect(connect) => return self.connect = Some(connect.clone()),
            _ => return written(call).into_iter().for_each(|written| self.write(written)),
        };
        self.current = Some(self.asked.len());
        self.asked.push(Request { kind, name, payload, is_due: false, is_sent: false });
    }

    fn streamed(&mut self) -> Option<&mut Option<Vec<u8>>> {
        Some(&mut self.asked[self.stream.as_ref()?.request].payload)
    }

    /// The packet may be complete before the call says how much it took, so all is counted at first.
    fn write(&mut self, written: Option<Vec<u8>>) {
        self.offered = written.as_ref().map_or(0, Vec::len);
        match (self.streamed(), written) {
            (Some(Some(payload)), Some(written)) => payload.extend(written),
            (Some(payload), None) => *payload = None,
            _ => {}
        }
    }

    pub fn returned(
        &mut self,
        call: &Call,
        value: i64,
        up: bool,
        trouble: &mut Trouble,
    ) -> Outcome {
        let current = self.current.take();
        if let Some(index) = current {
            self.asked[index].is_due = value != 0 && up;
            trouble.excuses_closing |= value == 0;
        }
        match call {
            Call::Extension(Extension::BeginPublish { length, .. }) => {
                let begun = current.map(|request| Stream { request, length: *length });
                if value != 0 {
                    self.stream = begun;
                } else {
                    self.stream.take_if(|stream| Some(stream.request) == current);
                }
            }
            Call::Extension(Extension::EndPublish) => return self.end_stream(value != 0),
            _ if written(call).is_some() => {
                // A count beyond what was offered is the transport's error code, passed on.
                let refused = self.offered.checked_sub(value as usize).unwrap_or(self.offered);
                self.offered = refused;
                if let Some(Some(payload)) = self.streamed() {
                    payload.truncate(payload.len().saturating_sub(refused));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end_stream(&mut self, succeeded: bool) -> Outcome {
        let Some(Stream { request, length }) = self.stream.take() else { return Ok(()) };
        let request = &mut self.asked[request];
        request.is_due = false;
        if request.is_sent || !succeeded {
            return Ok(());
        }
        let written = request.payload.as_ref().map_or(0, Vec::len);
        wrong(
            Symptom::FalseSuccess,
            "endPublish() fails",
            format!("it succeeds, having taken {written} of {length} bytes"),
        )
    }

    pub fn sent(&mut self, packet: &[u8], body: &Body) -> Outcome {
        let (kind, name, payload) = match body {
            Body::Publish(publish) => {
                let kind = Asked::Publish { qos: publish.qos, retain: publish.retain };
                (kind, publish.topic, publish.payload)
            }
            Body::Subscribe(_, filters) if filters.len() == 1 => {
                (Asked::Subscribe { qos: filters[0].1 }, filters[0].0, &[][..])
            }
            Body::Unsubscribe(_, filters) if filters.len() == 1 => {
                (Asked::Unsubscribe, filters[0], &[][..])
            }
            Body::Connect(sent) => {
                self.announced = Some(Millis::from(sent.keep_alive) * 1000);
                let is_asked = self.connect.as_ref().is_none_or(|asked| holds(sent, asked));
                return if is_asked { Ok(()) } else { unasked(packet) };
            }
            _ => return Ok(()),
        };
        let stream = self.stream.as_ref();
        let is_it = |index: &usize| {
            let request = &self.asked[*index];
            let payload_fits = |asked: &Vec<u8>| match stream.filter(|open| open.request == *index)
            {
                Some(open) => open.length == payload.len() as u64 && asked.starts_with(payload),
                None => asked == payload,
            };
            request.kind == kind
                && request.name.as_ref().is_none_or(|asked| asked == name)
                && request.payload.as_ref().is_none_or(payload_fits)
        };
        let twins = || (0..self.asked.len()).rev().filter(is_it);
        let unsent = |index: &usize| !self.asked[*index].is_sent;
        let is_live = |index: &usize| {
            self.asked[*index].is_due
                || [self.current, stream.map(|open| open.request)].contains(&Some(*index))
        };
        // Only at QoS 0 is a second copy certainly wrong.
        let may_repeat = !matches!(kind, Asked::Publish { qos: 0, .. });
        let found = (twins().filter(unsent).find(is_live))
            .or_else(|| twins().find(|index| may_repeat || unsent(index)));
        let Some(index) = found else { return unasked(packet) };
        self.asked[index].is_sent = true;
        Ok(())
    }

    /// The connection has closed. A stream stays, so that `endPublish` is still judged.
    pub fn forgive(&mut self) {
        self.asked.iter_mut().for_each(|request| request.is_due = false);
    }

    /// A new connection has opened.
    pub fn reopen(&mut self) {
        self.stream = None;
    }

    /// The client has had its time.
    pub fn settle(&mut self) -> Outcome {
        let mut waiting = self.asked.iter().filter(|request| request.is_due && !request.is_sent);
        match waiting.next() {
            Some(request) if !request.is_acknowledged() => wrong(
                Symptom::FalseSuccess,
                format!(
                    "having reported success, it sends the packet for {}",
                    Quote(request.name.as_deref().unwrap_or(&[]))
                ),
                "it does not",
            ),
            _ => Ok(()),
        }
    }
}

fn unasked(packet: &[u8]) -> Outcome {
    wrong(
        Symptom::Unasked,
        "each packet holds what a call was given",
        format!("sends {} ({})", Excerpt(packet), wire::describe(packet)),
    )
}

/// Whether each string in a CONNECT is the caller's. Which of them must be there is for the cases to judge.
fn holds(sent: &wire::Connect, asked: &Connect) -> bool {
    let is = |sent: &[u8], asked: &Arg| {
        [true, false].iter().any(|is_text| bytes(asked, *is_text).is_none_or(|asked| asked == sent))
    };
    let (will, login) = (asked.will.as_ref(), asked.login.as_ref());
    (is(sent.client_id, &asked.id) || is(&[], &asked.id))
        && sent.will.is_none_or(|(topic, message)| {
            will.is_some_and(|will| is(topic, &will.topic) && is(message, &will.message))
        })
        && sent.user.is_none_or(|sent| login.is_some_and(|(user, _)| is(sent, user)))
        && sent.password.is_none_or(|sent| login.is_some_and(|(_, password)| is(sent, password)))
}

/// What a pointer holds, where that is known.
fn bytes(arg: &Arg, is_text: bool) -> Option<Vec<u8>> {
    if *arg == Arg::Null { Some(Vec::new()) } else { arg.bytes(is_text).map(<[u8]>::to_vec) }
}

/// What a call adds to a streamed payload, if it is such a call.
pub fn written(call: &Call) -> Option<Option<Vec<u8>>> {
    match call.extension()? {
        Extension::Write(arg) => Some(bytes(arg, false)),
        Extension::Print(arg) => Some(bytes(arg, true)),
        Extension::WriteByte(byte) => Some(Some(vec![*byte])),
        Extension::PrintlnNumber(number) => Some(Some(format!("{number}\r\n").into_bytes())),
        _ => None,
    }
}

//! Decides the broker's answers. It outlives connections, as a broker's sessions do.

use std::collections::{BTreeSet, VecDeque};

use crate::packet::{self, Packet};
use crate::wire::{self, Body};
use crate::{Millis, Pace, Request};

#[derive(Default)]
pub struct Broker {
    pub scripted: VecDeque<(Request, Vec<u8>, Pace)>,
    pub muted: Vec<Option<Request>>,
    pub grant: Option<Vec<u8>>,
    pub latency: Millis,
    /// The client ids that left a session behind.
    sessions: BTreeSet<Vec<u8>>,
}

impl Broker {
    /// It answers whatever it can take apart: judging is the monitor's job.
    pub fn answer(&mut self, request: &[u8]) -> Option<(Vec<u8>, Pace)> {
        let (request, usual) = self.usual_answer(wire::decode(request).ok()?.body)?;
        if let Some(position) = self.scripted.iter().position(|(scripted, ..)| *scripted == request)
        {
            return self.scripted.remove(position).map(|(_, bytes, pace)| (bytes, pace));
        }
        let muted = self.muted.iter().any(|muted| muted.is_none_or(|muted| muted == request));
        (!muted).then_some((usual.0, Pace { after: self.latency, ..Pace::default() }))
    }

    fn usual_answer(&mut self, request: Body) -> Option<(Request, Packet)> {
        Some(match request {
            Body::Connect(connect) => {
                let resumed = if connect.clean() {
                    self.sessions.remove(connect.client_id);
                    false
                } else {
                    !self.sessions.insert(connect.client_id.to_vec())
                };
                (
                    Request::Connect,
                    if resumed { packet::connack_resumed() } else { packet::connack(0) },
                )
            }
            Body::Subscribe(id, filters) => {
                let as_asked = || filters.iter().map(|(_, qos)| *qos.min(&2)).collect();
                (
                    Request::Subscribe,
                    packet::suback(id, &self.grant.take().unwrap_or_else(as_asked)),
                )
            }
            Body::Unsubscribe(id, _) => (Request::Unsubscribe, packet::unsuback(id)),
            Body::Pingreq => (Request::Ping, packet::pingresp()),
            Body::Publish(publish) if publish.qos == 1 => {
                (Request::Publish, packet::puback(publish.id?))
            }
            Body::Publish(publish) => (Request::Publish, packet::pubrec(publish.id?)),
            Body::Pubrec(id) => (Request::Pubrec, packet::pubrel(id)),
            Body::Pubrel(id) => (Request::Pubrel, packet::pubcomp(id)),
            _ => return None,
        })
    }
}

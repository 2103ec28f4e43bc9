//! Finds out what a client offers, by compiling and asking, never by its name.

use client_api::{Board, Call, Connect, Extension, Memory, Publish};
use mock_transport::packet::{publish, pubrec};
use mock_transport::{Request, Stimulus};

use crate::capability::Capability::{self, *};
use crate::capability::LARGE_BUFFER;
use crate::client::CLIENT_ID;
use crate::failure::{Outcome, expect};
use crate::habit::Habit;
use crate::journal::Record;
use crate::test::{LOOP_PERIOD, Test};

impl Capability {
    /// Passes if the subject has this capability.
    pub fn probe(self, t: &Test) -> Outcome {
        let offers = |call: Call| t.offers(&call);
        let defaults = t.defaults();
        let message = || Publish::bytes("a", "x");
        let present = match self {
            SetBufferSize => offers(Call::SetBufferSize(0)),
            SetKeepAlive => offers(Call::SetKeepAlive(0)),
            SetSocketTimeout => offers(Call::SetSocketTimeout(0)),
            LargeBuffer => {
                offers(Call::SetBufferSize(0))
                    && t.client()?.tries(Call::SetBufferSize(LARGE_BUFFER as u32))
                    || defaults.buffer >= LARGE_BUFFER
            }
            KeepAliveOff => offers(Call::SetKeepAlive(0)) || defaults.keep_alive == 0,
            KeepSession => offers(Connect::new("a").clean(false).into()),
            Streaming => offers(Call::begin_publish("a", 0)),
            PublishP => offers(message().progmem(Memory::Flash).into()),
            SetStream => offers(Extension::SetStream.into()),
            StdFunction => offers(Extension::SetCapturingCallback.into()),
            TransferLimit => defaults.transfer_limit.is_some_and(|limit| limit < 256),
            WideTransferLimit => defaults.transfer_limit.is_some_and(|limit| limit >= 256),
            WideClock if defaults.board != Board::Host => true,
            WideClock => {
                t.without_the_model();
                !keeps_time(t)? || {
                    t.step(Stimulus::ClockWrapsIn(u32::MAX.into()));
                    keeps_time(t)?
                }
            }
            Esp32Build => true,
            PublishQos1 => offers(message().qos(1).into()),
            PublishQos2 => {
                offers(message().qos(2).into()) && t.connected()?.tries(message().qos(2))
            }
            SubscribeQos2 => t.connected()?.tries(Call::subscribe_at("a", 2)),
            ReceiveQos2 => {
                t.connected()?.receive(publish("a", "x").qos2(1));
                // Whatever its id: a wrong one is for a case to find.
                t.sent().first().is_some_and(|answer| answer[0] >> 4 == pubrec(1)[0] >> 4)
            }
        };
        expect(present, self.name(), "the library lacks it")
    }
}

/// Whether a client waits for a CONNACK and for the rest of a packet, and then rests.
fn keeps_time(t: &Test) -> Outcome<bool> {
    let (client, message) = (t.client()?, publish("a", "x"));
    t.step(Stimulus::Latency(50));
    let connects = client.tries(Connect::new(CLIENT_ID));
    t.sent_with_pings();
    t.step(Stimulus::send(message).trickled(2, 50));
    let is_right =
        connects && client.run(500) && t.delivered().len() == 1 && t.sent_with_pings().is_empty();
    client.call(Call::Disconnect);
    Ok(is_right)
}

impl Habit {
    /// Measures it, unless the client fails or lacks a call on the way.
    pub fn probe(self, t: &Test) -> Outcome {
        let (client, network) = (t.client()?, &t.network);
        let connect = || {
            client.must(Connect::new(CLIENT_ID)).map(|()| (network.take_sent(), network.now()).1)
        };
        let value = match self {
            Self::TimeoutUnit => {
                t.call(Call::SetSocketTimeout(20));
                t.mute(Request::Connect);
                client.must_fail(Connect::new(CLIENT_ID))?;
                if network.now() < 1000 { 1 } else { 1000 }
            }
            Self::LargestBuffer => {
                let (mut granted, mut refused) = (0, 1 << 16);
                // The chip's memory would end the search, and that is no habit of the client's.
                if t.defaults().board == Board::Avr {
                    match client.tries(Call::SetBufferSize(LARGE_BUFFER as u32)) {
                        true => granted = refused - 1,
                        false => refused = LARGE_BUFFER as u32,
                    }
                }
                while refused - granted > 1 {
                    let size = u32::midpoint(granted, refused);
                    *(if client.tries(Call::SetBufferSize(size)) {
                        &mut granted
                    } else {
                        &mut refused
                    }) = size;
                }
                granted.into()
            }
            Self::PingsAt => {
                let (began, interval) = (connect()?, t.keep_alive().max(1));
                while network.sent().is_empty() && network.now() - began < 3 * interval {
                    t.wait(LOOP_PERIOD.max(interval / 150));
                    t.call(Call::Loop);
                }
                ((network.usage().last_write.saturating_sub(began)) * 100 + interval * 5 / 2)
                    / interval
                    / 5
                    * 5
            }
            Self::LoopRest => {
                connect().map(|began| (t.call(Call::Loop), network.now() - began).1 / 10 * 10)?
            }
            Self::IdleLoop => connect()
                .map(|_| client.tries(Call::Loop) || !client.tries(Call::Connected))?
                .into(),
            Self::NeedsSubscription => {
                connect()?;
                client.receive(publish("a", "x"));
                t.delivered().is_empty().into()
            }
            Self::QosUnit => {
                connect()?;
                t.without_the_model();
                let first_byte = |qos| {
                    t.call(Publish::bytes("a", "x").qos(qos));
                    t.sent().first().map(|packet| packet[0])
                };
                let takes_bits =
                    matches!(first_byte(1), None | Some(0x30)) && first_byte(2) == Some(0x32);
                1 + u64::from(takes_bits)
            }
        };
        t.progress.journal.append(&Record::Measured(value));
        Ok(())
    }
}

/// The plainest conversation. A client that fails it may pass a finding's cases for any reason.
pub fn control(t: &Test) -> Outcome {
    t.given(|| {
        let client = t.connected()?;
        client.expect_alive()?;
        client.publish("q", "!")?;
        t.expect_sent([publish("q", "!")])
    })
}

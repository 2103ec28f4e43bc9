//! A call's arguments in rumqttc's types. `None` is what its API refuses or cannot express.

use std::time::Duration;

use client_api::{Arg, Call, Connect, Settings};
use mock_transport::packet::header;
use rumqttc::{AsyncClient, LastWill, MqttOptions, Transport};

use super::socket;

/// A Rust string, which may hold a NUL.
fn text(argument: &Arg) -> Option<&str> {
    str::from_utf8(argument.bytes(false)?).ok()
}

/// rumqttc leaves out a user name or password that is empty.
fn credential(argument: &Arg) -> Option<&str> {
    if *argument == Arg::Null { Some("") } else { text(argument) }
}

fn qos(level: Option<u8>) -> Option<rumqttc::QoS> {
    rumqttc::qos(level.unwrap_or(0)).ok()
}

/// rumqttc limits the Remaining Length of what it reads, but the whole of what it writes.
fn largest_remaining_length(packet_size: usize) -> usize {
    let fits = |length: &usize| header(0, *length).len() + length <= packet_size;
    (0..packet_size).rev().find(fits).unwrap_or(0)
}

pub fn options(connect: &Connect, settings: Settings) -> Option<MqttOptions> {
    let (id, clean) = (text(&connect.id)?, connect.clean.unwrap_or(true));
    // `set_clean_session` is documented to panic on this.
    if id.is_empty() && !clean {
        return None;
    }
    let mut options = MqttOptions::new(id, socket::address(), 0);
    options
        .set_transport(Transport::Unix)
        .set_clean_session(clean)
        .set_keep_alive(Duration::from_secs(settings.keep_alive.into()))
        .set_max_packet_size(largest_remaining_length(settings.buffer), settings.buffer);
    if let Some((user, password)) = &connect.login {
        options.set_credentials(credential(user)?, credential(password)?);
    }
    if let Some(will) = connect.will.as_ref().filter(|will| will.topic != Arg::Null) {
        let (topic, message) = (text(&will.topic)?, will.message.bytes(false)?);
        options.set_last_will(LastWill::new(topic, message, qos(Some(will.qos))?, will.retain));
    }
    Some(options)
}

/// Queues a request for the event loop.
pub fn submit(client: &AsyncClient, request: &Call) -> Option<()> {
    match request {
        Call::Publish(publish) => {
            let (topic, payload) = (text(&publish.topic)?, publish.payload.bytes(publish.text)?);
            client.try_publish(topic, qos(publish.qos)?, publish.retain == Some(true), payload).ok()
        }
        Call::Subscribe { filter, qos: level } => {
            client.try_subscribe(text(filter)?, qos(*level)?).ok()
        }
        Call::Unsubscribe(filter) => client.try_unsubscribe(text(filter)?).ok(),
        Call::Disconnect => client.try_disconnect().ok(),
        _ => None,
    }
}

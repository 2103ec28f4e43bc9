//! Each call reaches the right overload, in each known shape of the API.

use std::rc::Rc;

use client_api::*;
use pubsub_sys::*;
use rstest::rstest;

use crate::support::{Recorder, library, publish, subscribe};

type Shape = &'static [&'static str];

const V2_8: Shape = &[];
const V2_7: Shape = &["FIXED_SETTINGS", "MQTT_MAX_PACKET_SIZE=128"];
const PUBSUBCLIENT3: Shape = &["QOS", "STD_FUNCTION", "LENGTH=size_t"];
const THINGSBOARD: Shape = &["TWO_BUFFERS", "STD_FUNCTION", "LENGTH=size_t"];
const TASMOTA: Shape = &["POLITE_ON_REQUEST", "STD_FUNCTION"];
const ODD: Shape = &["TWO_FLAGS", "LENGTH=uint16_t"];

/// The call's result, and what the fixture said.
fn outcome(shape: Shape, call: &Call) -> Result<(i64, String), Unsupported> {
    let library = library("shapes", shape);
    let (recorder, handle) = Recorder::with_client(library);
    let result = handle.call(call);
    assert_eq!(library.offers(call), result != Err(Unsupported::NotOffered));
    assert!(handle.finish().is_empty());
    Ok((result?, recorder.log.take()))
}

fn connect(login: bool, will: bool, clean: Option<bool>) -> Call {
    let will = will.then(|| Will { topic: "w".into(), message: "m".into(), qos: 2, retain: true });
    let login = login.then(|| ("u".into(), "p".into()));
    Call::Connect(Connect { id: "i".into(), login, will, clean })
}

fn sent(text: bool, flash: bool, qos: Option<u8>, retain: Option<bool>) -> Call {
    Call::Publish(Publish {
        text,
        progmem: flash.then_some(client_api::Memory::Flash),
        qos,
        retain,
        ..publish("xy")
    })
}

fn begin(length: u64, qos: Option<u8>) -> Call {
    Call::from(Extension::BeginPublish { topic: "t".into(), length, qos, retain: true })
}

#[rstest]
fn every_shape_has_the_common_api(
    #[values(V2_8, V2_7, PUBSUBCLIENT3, THINGSBOARD, TASMOTA, ODD)] shape: Shape,
) {
    for (call, result, said) in [
        (connect(false, false, None), 1, "connect i;"),
        (connect(true, false, None), 1, "connect i u:p;"),
        (connect(false, true, None), 1, "connect i w=m q2 r1;"),
        (connect(true, true, None), 1, "connect i u:p w=m q2 r1 c1;"),
        (connect(false, false, Some(false)), 1, "connect i NULL:NULL NULL=NULL q0 r0 c0;"),
        (sent(true, false, None, None), 1, "text t=xy;"),
        (sent(true, false, None, Some(true)), 1, "text t=xy r1;"),
        (sent(false, false, None, None), 1, "bytes t=xy;"),
        (sent(false, false, None, Some(false)), 1, "bytes t 2 r0;"),
        (sent(true, true, None, None), 1, "flash t=xy r0 direct0;"),
        (sent(false, true, None, Some(true)), 1, "flash t ends y r1;"),
        (Call::Publish(publish(Arg::Null)), 1, "text t=NULL;"),
        (begin(0x123, None), 1, "begin t 123 r1;"),
        (Call::from(Extension::Write("abc".into())), 3, "abc"),
        (Call::from(Extension::WriteByte(b'z')), 1, "z"),
        (Call::from(Extension::Print("ab".into())), 2, "ab"),
        (Call::from(Extension::PrintlnNumber(-5)), 4, "-5\r\n"),
        (Call::from(Extension::EndPublish), 7, ""),
        (subscribe("f"), 1, "subscribe f;"),
        (Call::Subscribe { filter: "f".into(), qos: Some(2) }, 1, "subscribe f q2;"),
        (Call::Unsubscribe("f".into()), 1, "unsubscribe f;"),
        (Call::from(Extension::SetCallback(true)), 0, "callback 1;"),
        (Call::from(Extension::SetCallback(false)), 0, "callback 0;"),
        (Call::from(Extension::SetStream), 0, "stream;"),
        (Call::Connected, 0, ""),
    ] {
        assert_eq!(outcome(shape, &call), Ok((result, said.into())), "{call:?}");
    }
}

#[rstest]
#[case(V2_8, Call::SetKeepAlive(9), Some((0, "keep-alive 9;")))]
#[case(V2_8, Call::SetSocketTimeout(9), Some((0, "time-out 9;")))]
#[case(V2_8, Call::SetBufferSize(9), Some((1, "buffer 9;")))]
#[case(V2_8, Call::SendBufferSize, Some((10, "")))]
#[case(V2_8, Call::Disconnect, Some((0, "disconnect;")))]
#[case(V2_8, Call::from(Extension::SetCapturingCallback), None)]
#[case(V2_8, begin(u64::MAX, None), Some((1, "begin t ffffffff r1;")))]
#[case(V2_8, sent(true, false, Some(1), None), None)]
#[case(V2_8, sent(false, true, Some(1), None), None)]
#[case(V2_7, Call::SetKeepAlive(9), None)]
#[case(V2_7, Call::SetBufferSize(9), None)]
#[case(V2_7, Call::ReceiveBufferSize, Some((128, "")))]
#[case(PUBSUBCLIENT3, Call::from(Extension::SetCapturingCallback), Some((0, "callback 1;")))]
#[case(PUBSUBCLIENT3, sent(true, false, Some(2), None), Some((1, "text q2 r0;")))]
#[case(PUBSUBCLIENT3, sent(false, false, Some(1), Some(true)), Some((1, "bytes q1 r1;")))]
#[case(PUBSUBCLIENT3, sent(true, true, Some(2), None), Some((1, "flash text q2;")))]
#[case(PUBSUBCLIENT3, sent(false, true, Some(2), None), Some((1, "flash bytes q2;")))]
#[case(PUBSUBCLIENT3, begin(1, Some(2)), Some((1, "begin q2;")))]
#[case(PUBSUBCLIENT3, begin(u64::MAX, None), Some((1, "begin t ffffffffffffffff r1;")))]
#[case(THINGSBOARD, Call::SetBufferSize(9), Some((1, "buffers 9 9;")))]
#[case(THINGSBOARD, Call::ReceiveBufferSize, Some((11, "")))]
#[case(THINGSBOARD, Call::SendBufferSize, Some((12, "")))]
#[case(TASMOTA, Call::Disconnect, Some((0, "disconnect 0;")))]
#[case(ODD, sent(true, false, Some(1), None), None)]
#[case(ODD, sent(false, false, Some(1), None), None)]
#[case(ODD, begin(1, Some(1)), None)]
fn shapes_differ(#[case] shape: Shape, #[case] call: Call, #[case] expected: Option<(i64, &str)>) {
    let expected = expected.map(|(result, said)| (result, said.to_owned()));
    assert_eq!(outcome(shape, &call), expected.ok_or(Unsupported::NotOffered));
}

#[rstest]
#[case(Address::Ip([1, 2, 3, 4]), "IPAddress;1.2.3.4:80;")]
#[case(Address::Octets([1, 2, 3, 4]), "uint8_t*;1.2.3.4:80;")]
#[case(Address::Host("far".into()), "Text;far:80;")]
#[case(Address::TemporaryHost("far".into()), "Text;far:80;")]
fn a_server_is_named_in_every_form(#[case] address: Address, #[case] said: &str) {
    let server = Server { address, port: 80 };
    assert_eq!(
        outcome(V2_8, &Call::from(Extension::SetServer(server.clone()))),
        Ok((0, said.into()))
    );
    for (callback, stream, more) in [
        (false, false, ""),
        (false, true, "stream;"),
        (true, false, "callback 1;"),
        (true, true, "callback 1;stream;"),
    ] {
        let new = Call::from(Constructor::Server { server: server.clone(), callback, stream });
        assert_eq!(outcome(V2_8, &new), Ok((0, format!("{said}{more}"))));
    }
}

#[rstest]
#[case(Call::from(Extension::CopyClient { keep_copy: true }), 1)]
#[case(Call::from(Extension::CopyClient { keep_copy: false }), 1)]
#[case(Call::from(Extension::AssignToOther), 1)]
#[case(Call::from(Extension::AssignTemporary), 0)]
fn copies_if_the_class_allows(#[case] call: Call, #[case] keeps_transport: i64) {
    let (_, handle) = Recorder::with_client(library("shapes", V2_8));
    handle.call(&Call::from(Extension::SetClient(1))).unwrap();
    assert_eq!(handle.call(&call), Ok(1));
    assert_eq!(handle.call(&Call::Connected), Ok(keeps_transport));
    assert_eq!(outcome(TASMOTA, &call), Ok((0, String::new())));
}

#[rstest]
fn a_forgotten_member_is_dirty(#[values(Constructor::Bare, Constructor::Client)] new: Constructor) {
    let handle = Handle::new(library("shapes", V2_8), Rc::new(Recorder::default()));
    assert_eq!(handle.call(&Call::from(Extension::State)), Err(Unsupported::NoClient));
    handle.call(&Call::from(new)).unwrap();
    assert_eq!(handle.call(&Call::from(Extension::State)), Ok(0xA5));
}

/// Delivers `inbound` to `callback`, and returns the log.
fn delivered(shape: Shape, inbound: &str, callback: fn(&Handle, &Message) -> String) -> String {
    let (recorder, handle) = Recorder::with_client(library("shapes", shape));
    handle.call(&Call::from(Extension::SetCallback(true))).unwrap();
    recorder.log.take();
    recorder.inbound.borrow_mut().extend(inbound.bytes());
    recorder.callback.replace(Some(Box::new(callback)));
    assert_eq!(handle.call(&Call::Loop), Ok(1));
    assert_eq!(
        handle.call(&Call::from(Extension::Write(Arg::Topic))),
        Err(Unsupported::OutsideCallback)
    );
    recorder.log.take()
}

#[rstest]
fn the_callback_may_call_back(#[values(V2_8, PUBSUBCLIENT3, TASMOTA, ODD)] shape: Shape) {
    let log = delivered(shape, "hey", |client, message| {
        client.call(&Call::from(Extension::Write(Arg::Topic))).unwrap();
        client.call(&Call::from(Extension::Write(Arg::Payload))).unwrap();
        let refused = client.call(&Call::from(Constructor::Bare));
        format!(" {:?} {:?} {refused:?}", message.topic(), message.payload())
    });
    assert_eq!(log, "inhey [105, 110] Some([104, 101, 121]) Err(InsideCallback)");
}

#[test]
fn an_absurd_payload_is_not_read() {
    let log = delivered(V2_8, "", |_, got| format!("{} {:?}", got.length(), got.payload()));
    assert_eq!(log, "4294967295 None");
}

#[rstest]
#[case("fit", "None")]
#[case("full", "Some(42)")]
fn a_nul_past_a_buffer_in_the_object_is_seen(#[case] payload: &str, #[case] expected: &str) {
    assert_eq!(delivered(V2_8, payload, |_, got| format!("{:?}", got.terminate())), expected);
}

#[test]
fn defaults_come_from_the_macros() {
    let plain = Settings {
        buffer: 256,
        keep_alive: 15,
        socket_timeout: 15,
        transfer_limit: None,
        board: client_api::Board::Host,
    };
    assert_eq!(library("shapes", V2_8).defaults(), plain);
    let defines = ["MQTT_KEEPALIVE=1", "MQTT_MAX_TRANSFER_SIZE=80", " MQTT_KEEPALIVE = 60"];
    let tuned = Settings { keep_alive: 60, transfer_limit: Some(80), ..plain };
    assert_eq!(library("shapes", &defines).defaults(), tuned);
}

#[test]
fn no_overload_is_taken_for_another_by_conversion() {
    use client_api::Arg;
    const STRINGS: Shape = &["STRINGS", "LENGTH=size_t"];
    let said = |call: Call| outcome(STRINGS, &call).map(|(_, said)| said);
    let (string, flash) = (|| Arg::String("a".into()), || Arg::Flash("a".into()));
    assert_eq!(said(Publish::text(string(), string()).into()), Ok("strings a=a;".into()));
    assert_eq!(said(sent(false, false, Some(2), Some(true))), Ok("late q2 r1;".into()));
    for (topic, text) in [(flash(), flash()), (string(), "a".into()), ("a".into(), string())] {
        assert_eq!(said(Publish::text(topic, text).into()), Err(Unsupported::NotOffered));
    }
}

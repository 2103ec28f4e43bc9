//! The findings about when the client pings, and when it gives up.

use conform_harness::Finding;
use conform_harness::Severity::*;
use conform_harness::Trigger::*;

pub const FINDINGS: &[Finding] = &[
    Finding {
        id: "F-56",
        severity: Low,
        callers_argument: false,
        triggers: &[KeepAliveChanged],
        symptoms: &[],
        title: "setKeepAlive() changes a session that has begun",
        effect: "The client pings later than its CONNECT promised, or not at all, so the broker drops it and publishes its will.",
        fix: "Note the keep-alive when CONNECT is sent, and time that connection by it. A new value then waits for the next `connect()`, though a shorter one may apply at once.",
        reaches: "`setKeepAlive()` while connected, on every board.",
        avoid: "Set the keep-alive before `connect()`.",
    },
    Finding {
        id: "F-57",
        severity: Medium,
        callers_argument: false,
        triggers: &[BlockedLink],
        symptoms: &[],
        title: "A link that takes nothing is never given up",
        effect: "A ping that cannot be written starts no timer, so the client says that it is connected for ever, and the sketch never reconnects.",
        fix: "Start the wait for PINGRESP when the ping is due, whether or not it could be written, or close when it cannot. Closing at once also drops a link that was only full for a moment.",
        reaches: "`loop()`, on any transport that stays connected when its send buffer is full.",
        avoid: "Call `disconnect()` when several publishes in a row have failed.",
    },
    Finding {
        id: "F-58",
        severity: Low,
        callers_argument: false,
        triggers: &[UnansweredSending],
        symptoms: &[],
        title: "A busy client does not notice a dead broker",
        effect: "Each packet that is sent puts the ping off, so messages go nowhere until TCP gives up. The standard allows this.",
        fix: "Ping also when nothing has been heard for an interval, and let only input end the wait for the answer. That costs a client that only publishes one ping in each interval.",
        reaches: "A sketch that sends something in every keep-alive interval, on every board.",
        avoid: "Subscribe to a topic that the sketch publishes on, and reconnect when the echo stops.",
    },
    Finding {
        id: "F-59",
        severity: Low,
        callers_argument: false,
        triggers: &[LongTimer],
        symptoms: &[],
        title: "A long keep-alive or time-out wraps",
        effect: "The timer fires at once, or far too early: the client floods the broker with pings, or gives up on a healthy connection.",
        fix: "Hold each setting in an unsigned type as wide as its setter's parameter, and work out milliseconds in 32 bits, as `seconds * 1000UL` does.",
        reaches: "`setKeepAlive()` and `setSocketTimeout()` above 32 seconds, above all where `int` has 16 bits.",
        avoid: "Keep both at 32 seconds or less.",
    },
];

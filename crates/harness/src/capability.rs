//! What a client may or may not offer.

/// Room for a packet whose Remaining Length has three bytes.
pub const LARGE_BUFFER: usize = 20_000;

mock_transport::named! {
    pub enum Capability {
        SetBufferSize = "set-buffer-size",
        SetKeepAlive = "set-keep-alive",
        SetSocketTimeout = "set-socket-timeout",
        /// A buffer of `LARGE_BUFFER` bytes, by the setter or the define.
        LargeBuffer = "large-buffer",
        /// A keep-alive of 0, by the setter or the define.
        KeepAliveOff = "keep-alive-off",
        /// The `connect` that takes CleanSession.
        KeepSession = "keep-session",
        Streaming = "streaming",
        PublishP = "publish-p",
        SetStream = "set-stream",
        StdFunction = "std-function",
        /// `MQTT_MAX_TRANSFER_SIZE` below 256.
        TransferLimit = "transfer-limit",
        /// `MQTT_MAX_TRANSFER_SIZE` of 256 or more.
        WideTransferLimit = "wide-transfer-limit",
        /// It does not mix 32-bit times with `millis()`, which has 64 bits here and 32 on a board.
        /// No case is lost for want of it: the runner turns to a 32-bit build.
        WideClock = "wide-clock",
        /// A build that waits and flushes as it would on an ESP32. For most clients that is the usual one.
        Esp32Build = "esp32-build",
        PublishQos1 = "publish-qos1",
        PublishQos2 = "publish-qos2",
        ReceiveQos2 = "receive-qos2",
        SubscribeQos2 = "subscribe-qos2",
    }
}

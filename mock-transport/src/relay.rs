//! The way by which a real broker can stand where the scripted one does.

/// Whatever is at the far end of the link. It answers before it returns, so that virtual time
/// never has to wait for real time.
pub trait Relay {
    /// The client has opened a connection.
    fn open(&self);

    /// The client has written this packet, to which the scripted broker would give `scripted`.
    /// Gives what the client is to receive instead.
    fn exchange(&self, packet: &[u8], scripted: Option<&[u8]>) -> Vec<u8>;

    /// The client has closed the connection.
    fn close(&self);
}

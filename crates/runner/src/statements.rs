//! The numbered statements of MQTT 3.1.1 that bind a client, paraphrased.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    /// Such as `MQTT-3.1.0-1`.
    pub id: &'static str,
    pub summary: &'static str,
}

impl Statement {
    /// Chapter 6 binds only a client that runs over WebSocket.
    pub fn is_for_websocket(&self) -> bool {
        self.id.starts_with("MQTT-6.")
    }

    /// Nothing on the wire shows it as such: its cases test what follows from it.
    pub fn is_indirect(&self) -> bool {
        ["MQTT-4.1.0-1", "MQTT-4.1.0-2", "MQTT-7.0.0-2", "MQTT-7.1.2-1"].contains(&self.id)
    }
}

/// In the standard's order.
pub fn all() -> impl Iterator<Item = Statement> {
    let rows = include_str!("statements.tsv").lines().skip(1);
    rows.filter_map(|row| row.split_once('\t')).map(|(id, summary)| Statement { id, summary })
}

//! Cuts a stream into packets.

/// How far a stream's first packet extends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// The packet is not all there yet.
    Partial,
    /// The Remaining Length has a fifth byte, so nothing after it can be framed.
    Broken,
    /// The packet is all there.
    Whole {
        /// The length of its fixed header.
        header: usize,
        /// Its length in all.
        total: usize,
    },
}

/// The length of the first packet's fixed header, and its length in all, once that header is whole.
pub fn declared(stream: &[u8]) -> Option<(usize, usize)> {
    let header = 2 + stream.iter().skip(1).take(4).position(|digit| digit & 0x80 == 0)?;
    let digits = stream[1..header].iter().rev();
    Some((header, header + digits.fold(0, |sum, digit| sum << 7 | usize::from(digit & 0x7f))))
}

/// Frames the first packet of a stream.
pub fn framing(stream: &[u8]) -> Framing {
    match declared(stream) {
        Some((header, total)) if total <= stream.len() => Framing::Whole { header, total },
        None if stream.len() >= 5 => Framing::Broken,
        _ => Framing::Partial,
    }
}

/// Takes the first packet off a stream, if it is all there.
pub fn next_packet<'a>(stream: &mut &'a [u8]) -> Option<&'a [u8]> {
    match framing(stream) {
        Framing::Whole { total, .. } => stream.split_off(..total),
        _ => None,
    }
}

/// The whole packets that a stream begins with.
pub fn packets(mut stream: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || next_packet(&mut stream))
}

/// Gathers a stream's pieces into packets.
#[derive(Debug, Default)]
pub struct Reassembler {
    pending: Vec<u8>,
}

impl Reassembler {
    /// Adds a piece, and hands over each packet that it completes.
    pub fn push(&mut self, piece: &[u8], mut each: impl FnMut(&[u8])) {
        self.pending.extend_from_slice(piece);
        let mut rest = &self.pending[..];
        while let Some(packet) = next_packet(&mut rest) {
            each(packet);
        }
        let used = self.pending.len() - rest.len();
        self.pending.drain(..used);
    }

    /// The start of a packet that is not yet whole.
    pub fn pending(&self) -> &[u8] {
        &self.pending
    }
}

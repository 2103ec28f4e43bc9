//! Signs that pasted bytes are not the MQTT stream itself, but what a tool made of it.

const TCP: u8 = 6;

/// What the bytes are, if they start with the headers of a captured packet.
pub fn headers(bytes: &[u8]) -> Option<&'static str> {
    // A link's header is known by where it names IP, and by where IP then starts.
    let carries_ip = |(named_at, ip_at): (usize, usize)| {
        matches!(bytes.get(named_at..named_at + 2), Some([0x08, 0x00] | [0x86, 0xdd]))
            && bytes.get(ip_at..).is_some_and(is_ip)
    };
    match bytes {
        // The second has a VLAN tag.
        _ if [(12, 14), (16, 18)].into_iter().any(carries_ip) => Some("a whole Ethernet frame"),
        _ if [(14, 16), (0, 20)].into_iter().any(carries_ip) => Some("a whole Linux cooked frame"),
        [2 | 24 | 28 | 30, 0, 0, 0, rest @ ..] if is_ip(rest) => Some("a whole loopback frame"),
        _ if is_ip(bytes) && !is_whole_packets(bytes) => Some("a whole IP packet"),
        // From port 1883, with a header of a possible length.
        [0x07, 0x5b, ..] if bytes.len() >= 20 && bytes[12] >= 0x50 && bytes[12] & 0x0f == 0 => {
            Some("a whole TCP segment")
        }
        _ => None,
    }
}

fn is_ip(bytes: &[u8]) -> bool {
    match *bytes {
        [0x45..=0x4f, _, _, _, _, _, 0 | 0x40, 0, _, TCP, ..] => true,
        [first @ 0x60..=0x6f, _, _, _, high, low, TCP, ..] => {
            let length = usize::from(u16::from_be_bytes([high, low]));
            bytes.len() == 40 + length || first == 0x60 && length >= 20 && bytes.len() >= 16
        }
        _ => false,
    }
}

/// Whether the bytes divide exactly into packets, each with a first byte that MQTT allows.
pub fn is_whole_packets(mut bytes: &[u8]) -> bool {
    while let [first, rest @ ..] = bytes {
        let is_allowed = match first >> 4 {
            0 | 15 => false,
            3 => first & 0b110 != 0b110,
            6 | 8 | 10 => first & 0x0f == 2,
            _ => first & 0x0f == 0,
        };
        let last = rest.iter().take(4).position(|byte| *byte < 0x80);
        let Some(last) = last.filter(|_| is_allowed) else { return false };
        let length = rest[..=last].iter().rfold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f));
        let Some(next) = rest.get(last + 1 + length..) else { return false };
        bytes = next;
    }
    true
}

/// Whether the bytes are packets only once each word of `width` is reversed, as `od -x` prints it.
pub fn is_swapped(bytes: &[u8], width: usize) -> bool {
    let swapped: Vec<_> = bytes.chunks(width).flat_map(|word| word.iter().rev().copied()).collect();
    // The last word is filled up with zeros.
    let zeros = swapped.iter().rev().take(width - 1).take_while(|byte| **byte == 0).count();
    !is_whole_packets(bytes)
        && (0..=zeros).any(|padding| is_whole_packets(&swapped[..swapped.len() - padding]))
}

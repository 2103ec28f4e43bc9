//! What a case and its helper say to each other. `cpp/helper/channel.h` mirrors it.

use mock_transport::Outlook;

use crate::ffi::heap::{Heap, LARGEST_SURE_GRANT};
use crate::ffi::hooks::Hook;
use crate::ffi::machine::Args;
use crate::ffi::message::Delivery;

const HEADER: usize = 40;

#[derive(Clone, Copy)]
pub enum Command {
    Block,
    RamBlock,
    FlashBlock,
    Release,
    ReleaseFlash,
    Outlook,
    // The helper runs after each of the rest.
    Answer,
    Invoke,
    Read,
    TextLength,
    Terminate,
    Address,
    Finish,
}

impl Command {
    /// The fourth of the `numbers` is the value of an answer.
    pub fn write(self, batch: &mut Vec<u8>, numbers: [u64; 4], bytes: &[u8]) {
        batch.extend((self as u32).to_le_bytes());
        batch.extend((bytes.len() as u32).to_le_bytes());
        batch.extend(words(&numbers));
        batch.extend(bytes);
        batch.resize(batch.len().next_multiple_of(8), 0);
    }
}

fn words(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn args_bytes(args: &Args) -> Vec<u8> {
    let Args { client, other, name, payload, user, password, will_topic, length, .. } = *args;
    let (number, octets) = (args.number.into(), u32::from_le_bytes(args.octets).into());
    let (qos, retain, clean) = (args.qos.into(), args.retain.into(), args.clean.into());
    let pointers = [client, other, name, payload, user, password, will_topic];
    [words(&pointers), words(&[length, number, octets, qos, retain, clean])].concat()
}

pub fn outlook_bytes(heap: &Heap, outlook: Option<(u8, Outlook)>) -> Vec<u8> {
    let (is_known, (transport, it)) = (outlook.is_some(), outlook.unwrap_or_default());
    let mut bytes = words(&[
        heap.sure_grants() as u64,
        LARGEST_SURE_GRANT as u64,
        is_known.into(),
        transport.into(),
        it.millis,
        it.tick,
        it.since_tick,
        it.quiet,
        it.credit as u64,
        it.full_credit as u64,
        it.poll_cost.into(),
        it.glance_cost.into(),
        it.connected.into(),
        it.available as u64,
        it.room as u64,
    ]);
    bytes.extend(it.input);
    bytes
}

/// The result of a command, or one of the library's hooks.
pub struct Event<'a> {
    pub kind: u16,
    /// The helper has gone on, with `value` for an answer.
    pub is_foreseen: bool,
    numbers: [u64; 3],
    pub value: i64,
    pub bytes: &'a [u8],
}

impl<'a> Event<'a> {
    pub const RESULT: u16 = 0;

    /// Takes the first event off `log`. `None` if it is cut short.
    pub fn take(log: &mut &'a [u8]) -> Option<Self> {
        let (header, rest) = log.split_first_chunk::<HEADER>()?;
        let [first, a, b, c, value] =
            std::array::from_fn(|index| u64::from_le_bytes(header.as_chunks().0[index]));
        let size = (first >> 32) as usize;
        *log = rest.get(size.next_multiple_of(8)..)?;
        Some(Self {
            kind: first as u16,
            is_foreseen: (first >> 16) as u16 != 0,
            numbers: [a, b, c],
            value: value as i64,
            bytes: &rest[..size],
        })
    }

    /// `None` if it is no hook.
    pub fn hook(&self, arrived: &'a mut Vec<u8>) -> Option<Hook<'a>> {
        let ([a, b, c], bytes) = (self.numbers, self.bytes);
        let (transport, size) = (a as u8, b as usize);
        Some(match self.kind {
            1 => Hook::Millis,
            2 => Hook::Delay(a),
            3 => Hook::Yield,
            4 => Hook::DelayMicroseconds(a as u32),
            5 => Hook::Random,
            6 => Hook::Connect { transport, host: bytes, port: b as u16 },
            7 => Hook::Write { transport, bytes },
            8 => Hook::Available { transport },
            9 => Hook::Read { transport },
            10 => Hook::ReadBlock { transport, size, arrived },
            11 => Hook::Peek { transport },
            12 => Hook::Flush { transport },
            13 => Hook::Stop { transport },
            14 => Hook::Connected { transport },
            15 => Hook::StreamWrite(bytes),
            16 => Hook::Message(Delivery { topic: a, payload: b, length: c }),
            17 => Hook::SecondMessage,
            18 => Hook::MayAllocate { replaced: a, size },
            19 => Hook::Allocated { replaced: a, block: c, size },
            20 => Hook::Freed(a),
            _ => return None,
        })
    }
}

//! What a defect can depend on, besides its trigger. Each is said once here, and cases sweep them with
//! `t.each` or `pairwise!`.

use client_api::*;
use conform_harness::*;

/// A buffer that makes the edges cheap to reach.
pub const SMALL_BUFFER: usize = 64;

/// A size that a setter of 16 bits cuts to one that still works.
pub const OVER_64_KIB: usize = 65_536 + 512;

/// How the client came by its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    Default,
    Shrunk,
    Grown,
    /// Resized while connected.
    ResizedLate,
    /// In a fork that sizes its two buffers apart.
    LargerIn,
    LargerOut,
    /// Over 64 KiB where the setter grants that. It is slow to fill, so `all` leaves it out.
    Largest,
}

impl Buffer {
    pub fn all(t: &Test) -> Vec<Self> {
        let resized = [Self::Shrunk, Self::Grown, Self::ResizedLate].into_iter();
        [Self::Default]
            .into_iter()
            .chain(resized.filter(|_| t.offers(&Call::SetBufferSize(0))))
            .chain([Self::LargerIn, Self::LargerOut].into_iter().filter(|_| has_two_sizes(t)))
            .collect()
    }
}

/// Where the client hands messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    Callback,
    Nowhere,
    CallbackAndStream,
    Stream,
}

impl Sink {
    pub fn all(t: &Test) -> Vec<Self> {
        let is_offered = |sink: &Self| sink.setters().iter().all(|setter| t.offers(setter));
        [Self::Callback, Self::Nowhere, Self::CallbackAndStream, Self::Stream]
            .into_iter()
            .filter(is_offered)
            .collect()
    }

    pub fn has_callback(self) -> bool {
        matches!(self, Self::Callback | Self::CallbackAndStream)
    }

    pub fn has_stream(self) -> bool {
        matches!(self, Self::Stream | Self::CallbackAndStream)
    }

    fn setters(self) -> Vec<Call> {
        let stream = self.has_stream().then_some(Extension::SetStream);
        stream
            .into_iter()
            .chain((!self.has_callback()).then_some(Extension::SetCallback(false)))
            .map(Call::from)
            .collect()
    }
}

/// A connected client with a short time-out, that buffer and that sink.
pub fn connected_with(t: &Test, buffer: Buffer, sink: Sink) -> Outcome<Client<'_>> {
    let client = t.client()?.with_short_timeout()?;
    let larger = t.defaults().buffer + SMALL_BUFFER;
    let client = match buffer {
        Buffer::Default => client.connected()?,
        Buffer::Shrunk => client.with_buffer(SMALL_BUFFER)?.connected()?,
        Buffer::Grown => client.with_buffer(larger)?.connected()?,
        Buffer::ResizedLate => client.connected()?.with_buffer(SMALL_BUFFER + 1)?,
        Buffer::Largest => {
            t.given(|| {
                resize(t, client, OVER_64_KIB);
                Ok(())
            })?;
            client.connected()?
        }
        Buffer::LargerIn => client.with(buffer_sizes(larger, SMALL_BUFFER))?.connected()?,
        Buffer::LargerOut => client.with(buffer_sizes(SMALL_BUFFER, larger))?.connected()?,
    };
    sink.setters().into_iter().try_fold(client, Client::with)
}

/// Asks for this size and, if the client takes another or none, for the nearest that it grants.
pub fn resize(t: &Test, client: Client, size: usize) {
    if !client.tries(Call::SetBufferSize(size as u32)) || client.capacity() != size {
        let granted = (t.habits[Habit::LargestBuffer] as usize).max(t.defaults().buffer);
        client.call(Call::SetBufferSize(size.min(granted) as u32));
    }
}

pub fn buffer_sizes(receive: usize, send: usize) -> Call {
    Extension::SetBufferSizes { receive: receive as u16, send: send as u16 }.into()
}

fn has_two_sizes(t: &Test) -> bool {
    t.offers(&buffer_sizes(0, 0))
}

/// The calls that give one buffer this size and the other that, where the library has two.
pub fn unequal_resizes(t: &Test, one: usize, other: usize) -> impl Iterator<Item = Call> {
    [buffer_sizes(one, other), buffer_sizes(other, one)].into_iter().filter(|_| has_two_sizes(t))
}

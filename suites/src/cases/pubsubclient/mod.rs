//! Cases for PubSubClient's API.

pub mod allocation;
pub mod arguments;
pub mod buffer;
pub mod callback;
pub mod connack;
pub mod connect;
pub mod construct;
pub mod disconnect;
pub mod flash;
pub mod flood;
pub mod framing;
pub mod keep_alive;
pub mod overloads;
pub mod oversize;
pub mod publish;
pub mod read_faults;
pub mod receive;
pub mod reconnect;
pub mod self_check;
pub mod stream_mode;
pub mod streaming;
pub mod subscribe;
pub mod transfer;
pub mod two_clients;
pub mod unbuffered;
pub mod write_faults;

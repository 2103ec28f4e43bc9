//! Cases for any client.

pub mod arguments;
pub mod buffer;
pub mod connack;
pub mod connect;
pub mod dead_link;
pub mod disconnect;
pub mod framing;
pub mod ids;
pub mod keep_alive;
pub mod malformed;
pub mod oversize;
pub mod publish;
pub mod qos_in;
pub mod qos_out;
pub mod read_faults;
pub mod receive;
pub mod reconnect;
pub mod session;
pub mod subscribe;
pub mod timers;
pub mod write_faults;

//! What a client costs on its board.

use serde::Serialize;

/// One measurement, such as 3,924 bytes of flash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Figure {
    pub name: &'static str,
    pub value: u64,
    pub unit: &'static str,
}

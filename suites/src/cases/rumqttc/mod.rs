//! Cases for rumqttc's API.

pub mod arguments;
pub mod cancellation;

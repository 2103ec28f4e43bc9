//! The ways to reach a client, a module to each. Each gives a `Kind`, which `main` hands to the runner.

#![deny(unsafe_code)]

pub mod pubsubclient;
pub mod rumqttc;

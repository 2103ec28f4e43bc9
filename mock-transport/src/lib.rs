//! A deterministic network for testing MQTT 3.1.1 clients.

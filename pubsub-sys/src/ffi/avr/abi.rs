//! The structs of `cpp/glue/abi.h` as AVR lays them out: pointers and sizes of 16 bits, and no padding.

use anyhow::{Context, Result};

use super::chip::RAM_START;
use super::firmware::Firmware;
use crate::ffi::machine::{Api, Args, Pointer};

const SELF_CHECKS: [(&str, &str); 4] = [
    ("ExerciseShim", "psc_exercise_shim"),
    ("PlantOverflow", "psc_plant_overflow"),
    ("PlantUndefined", "psc_plant_undefined"),
    ("PlantLeak", "psc_plant_leak"),
];

pub fn args(args: &Args) -> [u8; 31] {
    let Args { client, other, name, payload, user, password, will_topic, .. } = *args;
    let mut bytes = [0; 31];
    for (index, pointer) in
        [client, other, name, payload, user, password, will_topic].iter().enumerate()
    {
        bytes[2 * index..][..2].copy_from_slice(&(*pointer as u16).to_le_bytes());
    }
    bytes[14..22].copy_from_slice(&args.length.to_le_bytes());
    bytes[22..24].copy_from_slice(&args.number.to_le_bytes());
    bytes[24..28].copy_from_slice(&args.octets);
    bytes[28..].copy_from_slice(&[args.qos, args.retain.into(), args.clean.into()]);
    bytes
}

/// `psc_api` is a constant, so it is read from the file.
pub fn api(firmware: &Firmware) -> Result<Api> {
    let from = |address: usize| firmware.data.get(address.checked_sub(RAM_START)?..);
    let word = |address: usize| Some(u16::from_le_bytes(*from(address)?.first_chunk()?));
    let start = firmware.address("psc_api")? as usize;
    let field = |index: usize| word(start + 2 * index);
    let mut functions = Vec::new();
    for (name, symbol) in SELF_CHECKS {
        functions.push((name.into(), Pointer::from(firmware.address(symbol)? / 2)));
    }
    let read = || {
        for entry in (usize::from(field(0)?)..).step_by(4).take(field(1)?.into()) {
            let name = from(word(entry)?.into())?.split(|byte| *byte == 0).next()?;
            functions
                .extend(word(entry + 2).filter(|it| *it != 0).map(|it| (name.into(), it.into())));
        }
        let states = (7..17).map(|index| Some(field(index)?.cast_signed().into()));
        Some(Api {
            functions,
            client_size: field(2)?.into(),
            buffer: field(3)?.into(),
            transfer_limit: field(4)?.into(),
            keep_alive: field(5)?,
            socket_timeout: field(6)?,
            state_constants: states.collect::<Option<Vec<_>>>()?.try_into().ok()?,
        })
    };
    read().context("the library's MQTT_ macros must be constants on AVR")
}

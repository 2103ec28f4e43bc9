//! PubSubClient, a fork of it, or the reference client: C++ that is compiled when the suite runs.

mod adapter;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Result, anyhow, bail};
use client_api::{Board, Figure};
use conform_harness::Capability::{self, *};
use conform_harness::subject::*;
use pubsub_sys::{Built, Layout, Library, Recipe, Source, Toolchain};

pub const KIND: Kind = Kind {
    api: "pubsubclient",
    built_in: &["sample", "reference"],
    identify: Some(identify),
    open,
    load,
};

/// The findings that `sample` has open, so that a first run shows expected failures.
const SAMPLE_DEFECTS: [&str; 4] = ["F-03-deadline", "F-05", "F-10", "F-11"];

/// The variant that has no define, but the integer widths of a board.
const NARROW: Variant = &["32 bits"];

/// The define that puts a finding's defect back into the reference client.
pub fn defect_define(finding: &str) -> String {
    format!("DEFECT_{}", finding.replacen('-', "", 1).replace('-', "_").to_uppercase())
}

fn identify(folder: &Path) -> Result<Identity> {
    let Layout { name, version, root, .. } = Layout::find(folder)?;
    Ok(Identity { name, version, root })
}

fn open(
    Order { id, library, includes, mut defines, sanitize, board }: Order,
) -> Result<Box<dyn Subject>> {
    let source = match (library, id.as_str()) {
        (Some(folder), _) => Source::Folder(folder),
        (None, "reference") => Source::Bundled,
        (None, "sample") => {
            defines.splice(..0, SAMPLE_DEFECTS.map(defect_define));
            Source::Bundled
        }
        (None, _) => bail!(
            "the subject `{id}` needs a library: name its folder with --library DIR, or with `library = \"DIR\"` in its table"
        ),
    };
    let recipe = Recipe { includes, defines, board, ..Recipe::new(source, sanitize) };
    Ok(Box::new(Compiled { recipe, toolchain: OnceLock::new(), builds: Mutex::default() }))
}

#[allow(unsafe_code)]
unsafe fn load(build: &Path) -> Result<Factory> {
    // SAFETY: the path is one of this module's builds, and the caller answers for the rest.
    Ok(adapter::factory(Box::leak(Box::new(unsafe { Library::load(build) }?))))
}

/// The macro that may switch this on in a library that lacks it as built, and the defines of the
/// build to try. Two capabilities share a build, since each costs a compile on every edit.
fn switch(capability: Capability, board: Board) -> Option<(&'static str, Variant)> {
    const AS_ESP8266: Variant =
        &["ESP8266", "MQTT_MAX_TRANSFER_SIZE=256", "MQTT_MAX_PACKET_SIZE=1024"];
    // A board is not also another.
    let is_host = board == Board::Host;
    match capability {
        LargeBuffer => Some(("MQTT_MAX_PACKET_SIZE", &["MQTT_MAX_PACKET_SIZE=20000"])),
        KeepAliveOff => Some(("MQTT_KEEPALIVE", &["MQTT_KEEPALIVE=0"])),
        TransferLimit => Some(("MQTT_MAX_TRANSFER_SIZE", &["MQTT_MAX_TRANSFER_SIZE=80"])),
        WideTransferLimit => Some(("MQTT_MAX_TRANSFER_SIZE", &AS_ESP8266[usize::from(!is_host)..])),
        StdFunction if is_host => Some(("ESP8266", AS_ESP8266)),
        _ => None,
    }
}

struct Compiled {
    recipe: Recipe,
    toolchain: OnceLock<Result<Toolchain, String>>,
    /// The cache keeps them for as long as they are held.
    builds: Mutex<Vec<Built>>,
}

impl Compiled {
    fn toolchain(&self) -> Result<&Toolchain> {
        let detect = || Toolchain::detect().map_err(|error| format!("{error:#}"));
        self.toolchain.get_or_init(detect).as_ref().map_err(|words| anyhow!("{words}"))
    }

    /// A library may wait or flush in another way on an ESP32. Only one that seems to pays for a build.
    fn esp32_variant(&self) -> Option<Variant> {
        const MACROS: Variant = &["ESP32", "ARDUINO_ARCH_ESP32", "ESP_PLATFORM"];
        const CALLS: &[&str] = &["yield", "delay", "vTaskDelay", "flush"];
        let may_differ = self.recipe.board == Board::Host
            && (self.builds.lock().expect("no panic under this lock").iter())
                .any(|built| built.mentions_together(MACROS, CALLS));
        (may_differ && self.build(MACROS).is_ok()).then_some(MACROS)
    }
}

impl Subject for Compiled {
    fn describe(&self) -> Result<Description> {
        let (Recipe { source, defines, sanitize, .. }, toolchain) =
            (&self.recipe, self.toolchain()?);
        let is_example = *source == Source::Bundled;
        Ok(Description {
            built_in: is_example
                .then_some("the bundled reference client. Test your own with --library DIR"),
            is_example,
            defines: defines.clone(),
            compiler: Some(toolchain.describe(self.recipe.board)?),
            sanitizers: *sanitize,
            environment: toolchain.worker_env(&self.recipe)?,
        })
    }

    fn build(&self, variant: Variant) -> Result<PathBuf> {
        let mut recipe = self.recipe.clone();
        match variant {
            NARROW => recipe.narrow = true,
            defines => recipe.defines.extend(defines.iter().map(ToString::to_string)),
        }
        // A variant is nearly the same code again, for a few cases, and every edit pays for it.
        recipe.check_dynamic_types = variant.is_empty();
        let built = self.toolchain()?.build(&recipe)?;
        let path = built.path.clone();
        self.builds.lock().expect("no panic under this lock").push(built);
        Ok(path)
    }

    fn footprint(&self) -> Result<Vec<Figure>> {
        self.toolchain()?.footprint(&self.recipe)
    }

    fn likely_variant(&self, need: Capability) -> Option<Variant> {
        // Every library of the family gets these from builds of their own.
        Some(
            switch(need, self.recipe.board)
                .filter(|_| matches!(need, TransferLimit | WideTransferLimit | StdFunction))?
                .1,
        )
    }

    fn variant_for(&self, need: Capability) -> Option<Variant> {
        if need == Esp32Build {
            return self.esp32_variant();
        }
        if need == WideClock {
            return (self.recipe.board == Board::Host).then_some(NARROW);
        }
        let (name, variant) = switch(need, self.recipe.board)?;
        let builds = self.builds.lock().expect("no panic under this lock");
        builds.iter().any(|built| built.mentions(name)).then_some(variant)
    }
}

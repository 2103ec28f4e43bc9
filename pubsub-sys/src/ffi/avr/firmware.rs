//! What the linker made.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::elf::FileHeader32;
use object::read::elf::ElfFile;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

/// Where the linker pretends that RAM begins.
const RAM_ORIGIN: u32 = 0x80_0000;

pub struct Firmware {
    pub path: PathBuf,
    /// The flash, from its start to the end of the code.
    pub text: Vec<u8>,
    /// The first values of the variables, which follow the code in flash.
    pub data: Vec<u8>,
    symbols: BTreeMap<String, u32>,
    /// Every symbol in flash, by its address. Local ones can share a name.
    pub labels: BTreeMap<u32, String>,
}

impl Firmware {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path).with_context(|| format!("cannot load {}", path.display()))
    }

    fn parse(path: &Path) -> Result<Self> {
        let bytes = fs::read(path)?;
        let elf = ElfFile::<FileHeader32<LittleEndian>>::parse(&*bytes)?;
        let section = |name| elf.section_by_name(name).map_or(Ok(&[][..]), |it| it.data());
        let (mut symbols, mut labels) = (BTreeMap::new(), BTreeMap::new());
        for symbol in elf.symbols().filter(|symbol| !symbol.is_undefined()) {
            let (name, address) = (symbol.name()?.to_owned(), symbol.address() as u32);
            if symbol.section_index().is_some() && address < RAM_ORIGIN && !name.is_empty() {
                labels.insert(address, name.clone());
            }
            if symbol.is_global() || !symbols.contains_key(&name) {
                symbols.insert(name, address % RAM_ORIGIN);
            }
        }
        let (text, data) = (section(".text")?.into(), section(".data")?.into());
        Ok(Self { path: path.into(), text, data, symbols, labels })
    }

    /// In flash or in RAM, whichever holds it.
    pub fn address(&self, name: &str) -> Result<u32> {
        let address = self.symbols.get(name).copied();
        address.with_context(|| format!("{} has no symbol {name}", self.path.display()))
    }

    /// The function that holds this address, and where that starts.
    pub fn function_at(&self, address: u32) -> (u32, &str) {
        let label = self.labels.range(..=address).next_back();
        label.map_or((0, ""), |(start, name)| (*start, name))
    }
}

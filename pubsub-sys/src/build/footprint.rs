//! The builds from which a library's footprint is measured.

use anyhow::Result;
use client_api::{Board, Figure};

use super::Toolchain;
use super::assembly::Assembly;
use super::core_headers::CoreHeaders;
use super::plan::Plan;
use super::recipe::{Recipe, Sketch};
use crate::ffi;

impl Toolchain {
    /// What the library costs a small sketch. It is empty but on AVR, where the code is the board's own.
    pub fn footprint(&self, recipe: &Recipe) -> Result<Vec<Figure>> {
        if recipe.board != Board::Avr {
            return Ok(Vec::new());
        }
        let built = self.build(&Recipe { sketch: Sketch::Footprint, ..recipe.clone() })?;
        let (bare, compiler) =
            (Recipe { sketch: Sketch::Bare, ..recipe.clone() }, &self.avr()?.compiler);
        let mut plan = Plan::new(&bare, &CoreHeaders::default(), compiler, &self.cache)?;
        plan.layout.sources.clear();
        let bare = Assembly::new(&plan, compiler, &self.cache).build()?;
        ffi::measure_footprint(&built.path, &bare.path)
    }
}

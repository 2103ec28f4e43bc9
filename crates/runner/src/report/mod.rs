//! Every form in which a run is told: a module to each.

mod abridge;
mod case;
mod diagram;
mod explain;
mod files;
mod findings_page;
mod footprint;
mod json;
mod junit;
mod matrix;
mod page;
mod page_cases;
mod page_findings;
mod page_header;
mod page_matrix;
mod page_text;
mod run;
mod summary;

pub(crate) use abridge::abridged;
pub(crate) use explain::{contrast, field, transcript};
pub(crate) use files::draft;
pub use files::{clear, write};
pub(crate) use findings_page::findings_page;
pub use footprint::Footprint;
pub use json::Report;
pub use run::{Omission, Run, Setting};
pub(crate) use summary::{heading, library};

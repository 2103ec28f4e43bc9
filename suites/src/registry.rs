//! Every case, as `#[case]` has registered it.

use conform_harness::Case;

pub struct Registered {
    /// It ends in `api::topic`.
    pub module: &'static str,
    pub function: &'static str,
    pub line: u32,
    pub case: fn() -> Case,
}

inventory::collect!(Registered);

/// By topic, and within one as they are written.
pub fn cases() -> Vec<Case> {
    let place = |it: &'static Registered| {
        let mut folders = it.module.rsplit("::");
        (folders.next().unwrap_or_default(), folders.next().unwrap_or_default(), it.line)
    };
    let mut registered: Vec<_> =
        inventory::iter::<Registered>().map(|it| (place(it), it)).collect();
    registered.sort_by_key(|(place, _)| *place);
    let case = |((topic, api, _), it): (_, &Registered)| Case {
        name: format!("{topic}::{}", it.function),
        api,
        ..(it.case)()
    };
    registered.into_iter().map(case).collect()
}

//! Every finding, each described once.

mod inbound;
mod outbound;
mod quirks;
mod symptoms;
mod timing;

use conform_harness::Finding;

/// In the order of their ids.
pub fn all() -> Vec<Finding> {
    let mut findings =
        [inbound::FINDINGS, outbound::FINDINGS, quirks::FINDINGS, timing::FINDINGS].concat();
    findings.sort_by_key(|finding| finding.id);
    findings
}

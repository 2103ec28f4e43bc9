//! A long timeline, or long output, loses its middle wherever it is shown.

const MOST_LINES: usize = 120;
/// How many lines come before the gap.
pub(crate) const HEAD: usize = MOST_LINES / 2;

/// A `|` makes it a remark in a timeline that is replayed.
pub(crate) fn gap(lines: usize) -> String {
    format!("           | ... {lines} lines are not shown")
}

/// Says how many it dropped.
pub(crate) fn drop_middle<T>(lines: &mut Vec<T>) -> usize {
    let excess = lines.len().saturating_sub(MOST_LINES);
    if excess > 0 {
        lines.drain(HEAD..HEAD + excess);
    }
    excess
}

/// It has no final line end.
pub fn abridged(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    let gap = Some(drop_middle(&mut lines)).filter(|dropped| *dropped > 0).map(gap);
    gap.iter().for_each(|gap| lines.insert(HEAD, gap));
    lines.join("\n")
}

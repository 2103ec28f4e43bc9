//! Where two libraries part ways at one point of a case.

use mock_transport::{Line, Party};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use conform_harness::{Failure, Point};

/// Lines shown before the first that differs.
const CONTEXT: usize = 2;
/// Lines shown of each side's change.
const MOST_CHANGED: usize = 3;
const MOST_CHARACTERS: usize = 130;
/// Aligning takes quadratic time, so past this many lines the rest of both count as changed.
const MOST_ALIGNED: usize = 2000;

pub struct Difference {
    /// The first difference without its particulars, so that like ones have the same.
    pub gist: String,
    sides: [Vec<Row>; 2],
    /// The first row that differs.
    at: usize,
}

/// A line of a timeline, or the ending.
struct Row {
    at: Option<u64>,
    /// All that is compared but the time.
    text: String,
    gist: String,
    is_step: bool,
}

impl Difference {
    /// A change of what happens comes before a change of when, which would hide every later one.
    /// A side is `None` if it has no such point.
    pub fn between(points: [Option<&Point>; 2]) -> Option<Self> {
        if let [Some(first), Some(second)] = points
            && first.timeline == second.timeline
            && ending(first).text == ending(second).text
        {
            return None;
        }
        let sides = points.map(rows);
        if let Some(absent) = points.iter().position(Option::is_none) {
            let gist = format!("a point of a sweep is {}", ["new", "gone"][absent]);
            return points[1 - absent].map(|_| Self { gist, sides, at: 0 });
        }
        let pairs = || sides[0].iter().zip(&sides[1]);
        // Each side's last row is its ending, so sides of unequal length differ in some pair.
        let changed = pairs().position(|(old, new)| old.text != new.text);
        let at = changed.or_else(|| pairs().position(|(old, new)| old.at != new.at))?;
        Some(Self { gist: gist(&sides, at), sides, at })
    }

    /// Whether each side fails at this point.
    pub fn fails(&self) -> [bool; 2] {
        self.sides.each_ref().map(|side| side.last().is_some_and(Row::is_failure))
    }

    /// How much there is to read in full.
    pub fn size(&self) -> usize {
        self.sides.iter().flatten().map(|row| row.text.len()).sum()
    }

    /// The first change with the lines before it, and the endings if they differ.
    pub fn brief(&self) -> String {
        let [old, new] = self.sides.each_ref().map(|side| &side[self.at..]);
        let (old_count, new_count) = match align(old, new)[0] {
            (DiffTag::Equal, ..) => (1, 1),
            (_, old, new) => (old.len().min(MOST_CHANGED), new.len().min(MOST_CHANGED)),
        };
        let agreed = old[0].text.chars().zip(new[0].text.chars()).take_while(|(a, b)| a == b);
        let focus = if old[0].text == new[0].text { 0 } else { agreed.count() };
        let context = &self.sides[0][self.at.saturating_sub(CONTEXT)..self.at];
        let mut text: String = context.iter().map(|row| row.cut(' ', 0)).collect();
        let endings_differ = old[old.len() - 1].text != new[new.len() - 1].text;
        for (sign, rest, count) in [('-', old, old_count), ('+', new, new_count)] {
            for (index, row) in rest.iter().enumerate() {
                if index < count || (endings_differ && row.at.is_none()) {
                    text += &row.cut(sign, if index == 0 { focus } else { 0 });
                }
            }
        }
        text
    }

    /// Both timelines, with every byte.
    pub fn full(&self) -> String {
        let mut text = String::new();
        for (tag, old, new) in align(&self.sides[0], &self.sides[1]) {
            if tag != DiffTag::Equal {
                text.extend(old.iter().map(|row| row.shown('-', &row.text)));
                text.extend(new.iter().map(|row| row.shown('+', &row.text)));
                continue;
            }
            for (old, new) in old.iter().zip(new) {
                text += &match old.at == new.at {
                    true => old.shown(' ', &old.text),
                    false => old.shown('-', &old.text) + &new.shown('+', &new.text),
                };
            }
        }
        text
    }
}

fn gist([old_side, new_side]: &[Vec<Row>; 2], at: usize) -> String {
    let (old, new) = (&old_side[at], &new_side[at]);
    let stops_short = |row: &Row, other: &Row| row.is_failure() && other.at.is_some();
    let (about, change) = match align(&old_side[at..], &new_side[at..])[0].0 {
        _ if old.text == new.text && new.at < old.at => (old, "comes sooner".into()),
        _ if old.text == new.text => (old, "comes later".into()),
        _ if old.gist == new.gist => (old, "differs".into()),
        _ if stops_short(old, new) => (old, "no longer cuts the case short".into()),
        _ if stops_short(new, old) => (new, "cuts the case short".into()),
        DiffTag::Delete => (old, "is gone".into()),
        DiffTag::Insert => (new, "is new".into()),
        _ => (old, format!("becomes `{}`", new.gist)),
    };
    // A result means nothing without its call.
    let call = old_side[..at].iter().rfind(|row| row.is_step);
    let call = call.filter(|_| about.gist.starts_with("returns"));
    let context = call.map(|call| format!("after `{}`, ", call.gist)).unwrap_or_default();
    format!("{context}`{}` {change}", about.gist)
}

fn align<'a>(old: &'a [Row], new: &'a [Row]) -> Vec<(DiffTag, &'a [Row], &'a [Row])> {
    let [old_texts, new_texts] =
        [old, new].map(|rows| Vec::from_iter(rows.iter().take(MOST_ALIGNED).map(|row| &row.text)));
    let steps = capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts);
    let steps =
        steps.iter().map(|step| (step.tag(), &old[step.old_range()], &new[step.new_range()]));
    steps.chain([(DiffTag::Replace, &old[old_texts.len()..], &new[new_texts.len()..])]).collect()
}

fn rows(point: Option<&Point>) -> Vec<Row> {
    let Some(point) = point else {
        let text = "has no such point".to_owned();
        return vec![Row { at: None, gist: text.clone(), text, is_step: false }];
    };
    point.timeline.uncut_lines().into_iter().map(Row::of_line).chain([ending(point)]).collect()
}

/// A sanitizer's report is left out: its addresses and line numbers are no behaviour.
fn ending(point: &Point) -> Row {
    let kind = |failure: &Failure| format!("{:?}", failure.kind).to_lowercase();
    let told = |one: &dyn Fn(&Failure) -> String| match &point.failures[..] {
        [] => "passes".to_owned(),
        all => format!("fails ({})", Vec::from_iter(all.iter().map(one)).join("; ")),
    };
    let text = told(&|failure| format!("{}: {}", kind(failure), failure.actual));
    Row { at: None, text, gist: told(&kind), is_step: false }
}

impl Row {
    fn of_line(line: Line) -> Self {
        let is_step = line.party == Party::Test;
        let verb = line.text.split(' ').next().unwrap_or_default();
        let gist = match verb {
            "tx" | "rx" => {
                let packet = line.packets.split([' ', ';']).next().filter(|name| !name.is_empty());
                format!("{verb} {}", packet.unwrap_or("part of a packet"))
            }
            _ if is_step || matches!(verb, "delivers" | "opens") => verb.to_owned(),
            _ => without_numbers(&line.text),
        };
        let mark = if is_step { "" } else { "| " };
        let packets = if line.packets.is_empty() { "" } else { "   # " };
        let text = format!("{mark}{}{packets}{}", line.text, line.packets);
        Self { at: Some(line.at), text, gist, is_step }
    }

    fn is_failure(&self) -> bool {
        self.at.is_none() && self.gist.starts_with("fails")
    }

    fn shown(&self, sign: char, text: &str) -> String {
        format!("{sign} {:>9}  {text}\n", self.at.map_or("end".into(), |at| format!("{at}ms")))
    }

    /// Cut to fit a line, with the character at `focus` in it.
    fn cut(&self, sign: char, focus: usize) -> String {
        let start = if focus < MOST_CHARACTERS - 20 { 0 } else { focus - MOST_CHARACTERS / 2 };
        let mut rest = self.text.chars().skip(start);
        let kept: String = rest.by_ref().take(MOST_CHARACTERS).collect();
        let dots = |is_cut| if is_cut { "..." } else { "" };
        self.shown(sign, &format!("{}{kept}{}", dots(start > 0), dots(rest.next().is_some())))
    }
}

/// The words up to the first quoted one, with `N` for each count or address.
fn without_numbers(text: &str) -> String {
    let is_number = |word: &str| word.trim_start_matches('-').starts_with(|c: char| c.is_numeric());
    let words = text.split(' ').take_while(|word| !word.contains('"'));
    Vec::from_iter(words.map(|word| if is_number(word) { "N" } else { word })).join(" ")
}

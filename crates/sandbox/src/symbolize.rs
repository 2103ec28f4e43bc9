//! Makes a sanitizer's raw report readable. Doing it afterwards spares every report that is never shown.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

/// Their frames say nothing about the library, and their debug information is slow to read.
const RUNTIMES: [&str; 10] = [
    "libasan.",
    "libubsan.",
    "libclang_rt.",
    "libc.so",
    "libstdc++.",
    "libc++",
    "libgcc_s.",
    "ld-linux",
    "libsystem_",
    "pubsub-helper",
];
const NOISE: [&str; 6] = [
    "SUMMARY: ",
    "HINT: ",
    "Hint: pc points",
    "ABORTING",
    "AddressSanitizer can not provide additional info",
    "(longjmp and C++ exceptions *are* supported)",
];
/// A stack overflow has hundreds.
const MAX_FRAMES: usize = 16;

/// The source of each offset that has been looked up, by module. A build's path names its contents.
static SOURCES: Mutex<BTreeMap<String, HashMap<u64, String>>> = Mutex::new(BTreeMap::new());

struct Frame<'a> {
    module: &'a str,
    offset: u64,
}

/// Gives the library's frames as `function file:line`, and drops other frames and noise. A frame that `addr2line`
/// cannot resolve stays as it was.
pub fn symbolize(output: &str) -> String {
    look_up_frames([output]);
    let sources = SOURCES.lock().expect("no panic under this lock");
    let source = |frame: Frame| sources.get(frame.module)?.get(&frame.offset);
    let mut text = String::new();
    for line in worth_showing(output) {
        let source = Frame::parse(line).and_then(source).filter(|source| !source.is_empty());
        text += source.map_or(line, |source| source.trim_end());
        text.push('\n');
    }
    text
}

/// Prepares for symbolising all of these, with one run of `addr2line` for each module.
pub fn look_up_frames<'a>(outputs: impl IntoIterator<Item = &'a str>) {
    let mut wanted = BTreeMap::<_, BTreeSet<_>>::new();
    for frame in outputs.into_iter().flat_map(worth_showing).filter_map(Frame::parse) {
        wanted.entry(frame.module).or_default().insert(frame.offset);
    }
    let mut sources = SOURCES.lock().expect("no panic under this lock");
    for (module, mut offsets) in wanted {
        let known = sources.entry(module.to_owned()).or_default();
        offsets.retain(|offset| !known.contains_key(offset));
        if !offsets.is_empty() {
            known.extend(resolve(module, &offsets));
        }
    }
}

/// The top of a report's first stack, without the addresses that differ between processes.
/// [`symbolize`] reads them.
pub fn first_frames(output: &str, count: usize) -> String {
    let lines = worth_showing(output).into_iter().skip_while(|line| Frame::parse(line).is_none());
    let frames = lines.map_while(Frame::parse).take(count);
    frames.map(|Frame { module, offset }| format!("#0 0x0 ({module}+{offset:#x})\n")).collect()
}

fn worth_showing(output: &str) -> Vec<&str> {
    let own_executable = std::env::current_exe().unwrap_or_default();
    let mut lines = Vec::new();
    let (mut in_report, mut in_dump, mut depth) = (false, false, 0);
    for raw in output.lines() {
        if let Some(frame) = Frame::parse(raw) {
            if Path::new(frame.module) != own_executable && !frame.is_in_runtime() {
                depth += 1;
                match depth {
                    ..=MAX_FRAMES => lines.push(raw),
                    _ if depth == MAX_FRAMES + 1 => lines.push("    ..."),
                    _ => {}
                }
            }
            continue;
        }
        depth = 0;
        in_report |= raw.contains("==ERROR: ") || raw.contains(": runtime error: ");
        let line = without_pid(raw);
        in_dump &= line.starts_with([' ', '=']) || line.starts_with("Shadow byte legend");
        in_dump |= line.starts_with("Shadow bytes around") || line.starts_with("Register values:");
        let is_rule = line.len() > 60 && line.bytes().all(|byte| byte == b'=');
        let is_noise = NOISE.iter().any(|noise| line.trim_start().starts_with(noise))
            || line.is_empty()
            || line.ends_with("(<unknown module>)");
        if in_dump || is_rule || line.ends_with("Sanitizer:DEADLYSIGNAL") || (in_report && is_noise)
        {
            continue;
        }
        let registers =
            [" at pc 0x", " (pc 0x"].iter().find_map(|cut| line.find(cut)).filter(|_| in_report);
        lines.push(&line[..registers.unwrap_or(line.len())]);
    }
    lines
}

fn without_pid(line: &str) -> &str {
    let tagged = line.strip_prefix("==").and_then(|rest| rest.split_once("=="));
    tagged.filter(|(pid, _)| pid.parse::<u32>().is_ok()).map_or(line, |(_, rest)| rest)
}

impl<'a> Frame<'a> {
    /// Reads `#1 0x7f3a  (/path/module.so+0x1a2b)`, which clang follows with a build id.
    fn parse(line: &'a str) -> Option<Self> {
        let (number, rest) = line.trim_start().strip_prefix('#')?.split_once(" 0x")?;
        number.parse::<u32>().ok()?;
        let (module, rest) = rest.split_once(" (")?.1.rsplit_once("+0x")?;
        Some(Self { module, offset: u64::from_str_radix(rest.split_once(')')?.0, 16).ok()? })
    }

    fn is_in_runtime(&self) -> bool {
        let file = self.module.rsplit('/').next().unwrap_or_default();
        RUNTIMES.iter().any(|runtime| file.starts_with(runtime))
    }
}

/// The source of each offset, or nothing: a line for its function, and one for each that it was inlined into.
fn resolve(module: &str, offsets: &BTreeSet<u64>) -> HashMap<u64, String> {
    let mut sources: HashMap<_, _> =
        offsets.iter().map(|offset| (*offset, String::new())).collect();
    let mut addr2line =
        Command::new(if module.ends_with("avr.elf") { "avr-addr2line" } else { "addr2line" });
    addr2line.args(["--addresses", "--functions", "--inlines", "--demangle", "--exe", module]);
    addr2line.args(offsets.iter().map(|offset| format!("{offset:#x}")));
    let Some(Ok(answer)) = Path::new(module).is_file().then(|| addr2line.output()) else {
        return sources;
    };

    let answer = String::from_utf8_lossy(&answer.stdout);
    let mut lines = answer.lines();
    let mut offset = 0;
    while let Some(line) = lines.next() {
        if let Some(Ok(address)) = line.strip_prefix("0x").map(|hex| u64::from_str_radix(hex, 16)) {
            offset = address;
        } else if let Some(place) =
            lines.next().filter(|place| !place.starts_with("??") && !place.starts_with(':'))
        {
            let place = place.split(" (discriminator").next().unwrap_or(place);
            *sources.entry(offset).or_default() +=
                &format!("    {line} {}\n", without_cache(place));
        }
    }
    sources
}

/// `/home/me/.cache/pubsub-builds/glue-1f2e/heap.cpp:7` gives `glue/heap.cpp:7`.
fn without_cache(place: &str) -> String {
    let shortened = || {
        let (entry, file) = place.split_once("/pubsub-builds/")?.1.split_once('/')?;
        Some(format!("{}/{file}", entry.split_once('-')?.0))
    };
    shortened().unwrap_or_else(|| place.to_owned())
}

#[cfg(test)]
mod tests {
    use super::symbolize;

    #[test]
    fn keeps_other_text_and_frames_that_it_cannot_resolve() {
        let text =
            "HINT: mine\n\n#1 0x2 (a)\n    #0 0x7f01  (/no/such (1).so+0x12) (BuildId: ab)\n";
        assert_eq!(symbolize(text), text);
    }
}

//! A mosquitto of our own on a loopback port, which cannot outlive this process.

use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use conform_harness::interop::{PASSWORD, USER};

const START_LIMIT: Duration = Duration::from_secs(10);
const HOW_TO_INSTALL: &str =
    "install mosquitto 2 with `sudo apt-get install mosquitto` or `brew install mosquitto`";

/// Its input ends when this process does, however that comes about. Only the broker keeps the
/// log open, so the log ends if the broker does.
const GUARD: &str =
    r#""$0" -c "$1/mosquitto.conf" & exec 2>&-; read -r _; kill $!; wait; rm -r -- "$1""#;

pub struct Mosquitto {
    pub port: u16,
    pub version: String,
    guard: Child,
}

impl Mosquitto {
    pub fn start() -> Result<Self> {
        let (broker, passwd) = (find("mosquitto")?, find("mosquitto_passwd")?);
        let scratch = tempfile::Builder::new().prefix("pubsub-conform-").tempdir();
        let scratch = scratch.context("cannot make a folder for mosquitto's settings")?;
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        configure(scratch.path(), port, &passwd)?;
        let guard = Command::new("/bin/sh")
            .args(["-c", GUARD])
            .args([&broker, scratch.path()])
            .current_dir(scratch.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            // Out of Ctrl-C's reach, it lives to tidy up.
            .process_group(0)
            .spawn()
            .context("cannot start mosquitto")?;
        let _ = scratch.keep();
        let mut mosquitto = Self { port, version: String::new(), guard };
        mosquitto.version = mosquitto.await_running()?;
        Ok(mosquitto)
    }

    /// The log says when the port is this broker's. Dialling to find out could reach another's.
    fn await_running(&mut self) -> Result<String> {
        let log = BufReader::new(self.guard.stderr.take().context("the log is piped")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || log.lines().map_while(Result::ok).for_each(|l| _ = sender.send(l)));
        let mut said = String::new();
        while let Ok(line) = lines.recv_timeout(START_LIMIT) {
            if let Some(version) = line.strip_suffix(" running") {
                return Ok(version.replace("version ", ""));
            }
            said += &format!("\n  {line}");
        }
        bail!("mosquitto did not start; if it is older than 2.0, {HOW_TO_INSTALL}. It said:{said}")
    }
}

impl Drop for Mosquitto {
    fn drop(&mut self) {
        // Waiting closes the guard's input first.
        let _ = self.guard.wait();
    }
}

fn find(program: &str) -> Result<PathBuf> {
    let found =
        which::which(program).or_else(|_| which::which(Path::new("/usr/sbin").join(program)));
    found.with_context(|| format!("{program} is not in PATH or /usr/sbin; {HOW_TO_INSTALL}"))
}

fn configure(folder: &Path, port: u16, passwd: &Path) -> Result<()> {
    let mut hash = Command::new(passwd);
    hash.args(["-c", "-b", "passwords", USER, PASSWORD]).current_dir(folder);
    let hashed = hash.output().with_context(|| format!("cannot run {}", passwd.display()))?;
    let complaint = String::from_utf8_lossy(&hashed.stderr);
    ensure!(hashed.status.success(), "mosquitto_passwd failed: {complaint}");
    // `user` matters only to root, who would otherwise become someone who cannot read the folder.
    let settings = format!(
        "listener {port} 127.0.0.1\nallow_anonymous true\npassword_file passwords\nuser root\n\
         set_tcp_nodelay true\nlog_dest stderr\nlog_timestamp false\n"
    );
    Ok(fs::write(folder.join("mosquitto.conf"), settings)?)
}

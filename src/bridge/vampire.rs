//! Drives an unchanged Vampire through its option `--manual_cs`.
//!
//! Vampire prints each clause that becomes passive, and asks for the number of each one to select. AVATAR
//! withdraws clauses without a word, and may bring them back under the same number. Picking a withdrawn one
//! only repeats the question.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::Context;
use rustix::process::{Pid, Signal, set_parent_process_death_signal};
use rustix::thread::{sched_getaffinity, sched_setaffinity};

use super::guide::{Guide, Id};
use super::queue::Queue;
use crate::logs::vampire::{proof_step, search_line, translate};

/// Room for all that Vampire prints between two picks, so that it seldom has to wait.
const PIPE: usize = 1 << 20;
/// Picks between two checks of which cores the bridge may use.
const FOLLOW_EVERY: u64 = 128;

/// Runs the Vampire at `binary` with `arguments`, guided by the daemon at `socket`, and passes on what it
/// prints beside its search. If the daemon is only to `watch`, Vampire makes its own picks.
pub fn run(
    binary: &Path,
    arguments: &[OsString],
    socket: &Path,
    watch: bool,
    mut out: impl Write,
) -> anyhow::Result<ExitStatus> {
    let mut vampire = start(binary, arguments, watch)?;
    let (mut picks, printed) =
        vampire.stdin.take().zip(vampire.stdout.take()).expect("both are piped");
    let (mut guide, mut queue) = (Guide::new(socket), Queue::default());
    let (mut printed, mut line) = (BufReader::with_capacity(PIPE, printed), Vec::new());
    let mut proof: Option<Vec<Id>> = None;
    let mut last = None;
    let mut selections = 0u64;
    while printed.read_until(b'\n', &mut line)? > 0 {
        let selected = match search_line(line.trim_ascii_end()) {
            Some(("passive", id, step)) => {
                let number = guide.number(id.into(), || describe(step));
                if !watch {
                    queue.insert(number);
                }
                false
            }
            Some(("active", id, step)) if watch => {
                let number = guide.number(id.into(), || describe(step));
                guide.set_selected(number, true);
                guide.score();
                true
            }
            _ if line.starts_with(b"Pick a clause:") => {
                let number = queue
                    .pick(&mut guide)
                    .context("Vampire asks for a clause, but has shown none")?;
                // If Vampire has just ended, its output tells why.
                let _ = picks.write_all(format!("{}\n", guide.clauses[number].id).as_bytes());
                last = Some(number);
                true
            }
            _ if line.starts_with(b"User error: No clause in Passive") => {
                last.take().inspect(|&withdrawn| guide.set_selected(withdrawn, false));
                false
            }
            _ => {
                out.write_all(&line)?;
                if line.starts_with(b"% SZS output start Proof") {
                    proof = Some(Vec::new());
                } else if let Some(steps) = proof.take_if(|_| line.starts_with(b"% SZS output end"))
                {
                    guide.report(steps);
                } else if line.starts_with(b"% Termination reason") {
                    // The next strategy of a portfolio numbers its clauses anew.
                    (guide, queue) = (Guide::new(socket), Queue::default());
                }
                proof.iter_mut().for_each(|steps| steps.extend(proof_step(&line).map(Id::from)));
                false
            }
        };
        // A private daemon keeps its client on one core, and the turns are quickest if Vampire is there too.
        if selected && selections.is_multiple_of(FOLLOW_EVERY) {
            let _ = sched_setaffinity(Some(Pid::from_child(&vampire)), &sched_getaffinity(None)?);
        }
        selections += u64::from(selected);
        line.clear();
    }
    out.flush()?;
    Ok(vampire.wait()?)
}

fn start(binary: &Path, arguments: &[OsString], watch: bool) -> anyhow::Result<Child> {
    let mut command = Command::new(binary);
    command.args(["--show_passive", "on", "--proof_extra", "free"]);
    command.args([if watch { "--show_active" } else { "--manual_cs" }, "on"]).args(arguments);
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let vampire = spawned.with_context(|| format!("cannot run {}", binary.display()))?;
    // These only save time. Vampire flushes every line, and a batch process does not interrupt it for each.
    let _ = vampire.stdout.as_ref().map(|pipe| rustix::pipe::fcntl_setpipe_size(pipe, PIPE));
    let parameters = libc::sched_param { sched_priority: 0 };
    // SAFETY: the parameters are valid.
    unsafe { libc::sched_setscheduler(0, libc::SCHED_BATCH, &parameters) };
    Ok(vampire)
}

/// A step that cannot be translated goes as it is, and the daemon's complaint names it.
fn describe(step: &[u8]) -> (String, usize) {
    let step = String::from_utf8_lossy(step);
    let literals = step.split_once("]: ").map_or(&*step, |(_, literals)| literals);
    let length = literals.rfind(" [").unwrap_or(literals.len());
    (translate(&step).unwrap_or_else(|| step.to_string()), length)
}

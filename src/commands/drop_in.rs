//! Reads a command line that was written for `eprover`, so that `prove` can stand in for it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::options::seconds;

/// Programs that call a prover often ask it first what it is.
pub fn asks_about_prover(options: &[OsString]) -> bool {
    options
        .iter()
        .any(|option| matches!(option.to_str(), Some("--version" | "-V" | "--help" | "-h")))
}

/// Takes out the last argument that is a file or is named like a problem. Without one, the problem is `-`.
pub fn take_problem(options: &mut Vec<OsString>) -> PathBuf {
    let is_problem = |option: &OsString| match option.as_encoded_bytes() {
        [b'-', rest @ ..] => rest.is_empty(),
        name => name.ends_with(b".p") || name.ends_with(b".tptp") || Path::new(option).exists(),
    };
    options.iter().rposition(is_problem).map_or("-".into(), |at| options.remove(at).into())
}

/// The time that the options allow.
pub fn cpu_limit(options: &[OsString]) -> Option<Duration> {
    let limit = |option: &OsString| {
        let (name, value) = option.to_str()?.split_once('=')?;
        seconds(value).ok().filter(|_| matches!(name, "--cpu-limit" | "--soft-cpu-limit"))
    };
    options.iter().filter_map(limit).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_problem_and_the_limit_are_found_among_the_options() {
        let line =
            ["--soft-cpu-limit=25", "--cpu-limit=30", "a.p", "-C", "500", "--memory-limit=900"];
        let mut options = line.map(OsString::from).to_vec();

        assert_eq!(cpu_limit(&options), Some(Duration::from_secs(30)));
        assert_eq!(take_problem(&mut options), Path::new("a.p"));
        assert_eq!((take_problem(&mut options), options.len()), ("-".into(), 5));
    }
}

//! Source packages of the distribution, fetched with private apt settings and without root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::prover::install::execute;

/// The unpacked source of `package` under `folder`, fetched unless it is there.
pub fn source(package: &str, folder: &Path) -> anyhow::Result<PathBuf> {
    let unpacked = folder.join(package);
    if unpacked.exists() {
        return Ok(unpacked);
    }
    eprintln!("Fetching the source package {package}");
    fs::create_dir_all(folder)?;
    let work = tempfile::tempdir_in(folder)?;
    for part in ["lists/partial", "cache", "sources", "download"] {
        fs::create_dir_all(work.path().join(part))?;
    }
    let system = fs::read_dir("/etc/apt/sources.list.d")
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    for (number, list) in system.chain(["/etc/apt/sources.list".into()]).enumerate() {
        if let (Ok(text), Some(extension)) = (fs::read_to_string(&list), list.extension()) {
            fs::write(
                work.path().join(format!("sources/{number}")).with_extension(extension),
                for_sources(&text),
            )?;
        }
    }
    let apt = |arguments: &[&str]| {
        let mut command = Command::new("apt-get");
        let settings = [
            ("Etc::SourceList", "none"),
            ("Etc::SourceParts", "sources"),
            ("State::Lists", "lists"),
            ("Cache", "cache"),
        ];
        for (setting, part) in settings {
            command.arg("-o").arg(format!("Dir::{setting}={}", work.path().join(part).display()));
        }
        execute(command.args(arguments).current_dir(work.path().join("download")))
    };
    // Repositories without sources make the update fail, and that matters only if the package is in none.
    let updated = apt(&["update"]);
    let advice = "cannot fetch the source package; on Debian or Ubuntu run `sudo apt-get install build-essential dpkg-dev`, \
                  and elsewhere download E and pass `--source DIR`";
    apt(&["source", "--only-source", package])
        .or_else(|error| updated.and(Err(error)))
        .context(advice)?;
    let mut downloads =
        fs::read_dir(work.path().join("download"))?.flatten().map(|entry| entry.path());
    fs::rename(downloads.find(|path| path.is_dir()).context(advice)?, &unpacked)?;
    Ok(unpacked)
}

/// A list of repositories in either of apt's formats, asking for sources in place of binaries.
fn for_sources(list: &str) -> String {
    let line = |line: &str| match line.trim_start().split_once(char::is_whitespace) {
        Some(("deb", rest)) => format!("deb-src {rest}\n"),
        Some(("Types:", _)) => "Types: deb-src\n".into(),
        _ => format!("{line}\n"),
    };
    list.lines().map(line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_formats_of_list_are_turned_to_sources() {
        let list =
            "deb [arch=amd64] http://a.example/ x main\n# deb y\nTypes: deb deb-src\nSuites: x\n";

        assert_eq!(
            super::for_sources(list),
            "deb-src [arch=amd64] http://a.example/ x main\n# deb y\nTypes: deb-src\nSuites: x\n"
        );
    }
}

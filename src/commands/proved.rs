//! The problems that `learn --problem` names, and which of them each log proved.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};
use hashbrown::HashSet;

use super::query::initial_clauses;
use crate::logic::{Label, Proof};
use crate::logs::Unusable;
use crate::model::ProblemKey;
use crate::prover::Problem;

/// A problem, or a folder of them.
pub struct Proved {
    folder: Option<PathBuf>,
    problems: Vec<Named>,
}

/// One problem. It is read only if a log needs it, and only once, as a pipe requires.
pub struct Named {
    path: PathBuf,
    problem: OnceCell<anyhow::Result<Problem>>,
    clauses: OnceCell<anyhow::Result<Vec<u8>>>,
}

impl Proved {
    pub fn at(path: &Path) -> anyhow::Result<Self> {
        let named = |path| Named { path, problem: OnceCell::new(), clauses: OnceCell::new() };
        let problems = Problem::find(&[path.into()])?.into_iter().map(named).collect();
        Ok(Self { folder: path.is_dir().then(|| path.into()), problems })
    }

    /// The problem of `log`: in a folder, the one with the longest name that stands whole in the log's.
    pub fn by(&self, log: &Path) -> anyhow::Result<&Named> {
        let Some(folder) = &self.folder else { return Ok(&self.problems[0]) };
        let name = log.file_name().unwrap_or_default().to_string_lossy();
        let stem = |named: &Named| {
            named.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
        };
        let mut fitting =
            Vec::from_iter(self.problems.iter().filter(|named| stands_in(&stem(named), &name)));
        fitting.sort_by_key(|named| stem(named).len());
        match fitting[..] {
            [] => bail!("no problem in {} has a name that is part of this one", folder.display()),
            [.., other, last] if stem(other).len() == stem(last).len() => {
                bail!("its name fits both {} and {}", other.path.display(), last.path.display())
            }
            [.., last] => Ok(last),
        }
    }
}

/// Whether `part` occurs in `name` with no letter or digit beside it.
fn stands_in(part: &str, name: &str) -> bool {
    name.match_indices(part).any(|(at, _)| {
        !name[..at].ends_with(char::is_alphanumeric)
            && !name[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
        .filter(|word| !word.is_empty())
}

impl Named {
    fn problem(&self) -> anyhow::Result<&Problem> {
        self.problem
            .get_or_init(|| Problem::read(&self.path))
            .as_ref()
            .map_err(|error| anyhow!("{error:#}"))
    }

    /// Its initial clauses, in TPTP.
    pub fn clauses(&self) -> Result<&[u8], Unusable> {
        let clauses = self.clauses.get_or_init(|| initial_clauses(self.problem()?));
        clauses.as_deref().map_err(|error| Unusable::Unreadable(format!("{error:#}")))
    }

    /// Its key, unless `proof` is plainly of another problem. Provers rename a few symbols, but not most.
    pub fn key_for(&self, Proof { search, labels }: &Proof) -> anyhow::Result<ProblemKey> {
        let (bank, problem) = (&search.bank, self.problem()?);
        let positives = (0..search.len()).filter(|&number| labels[number] == Label::Positive);
        let sides =
            positives.flat_map(|number| search.clause(number)).flat_map(|literal| literal.terms());
        let symbols =
            sides.flat_map(|side| bank.subterms(side)).filter_map(|term| bank.symbol(term));
        let own = symbols.filter(|&symbol| !bank.signature.is_introduced(symbol));
        let mut foreign = HashSet::<_>::from_iter(
            own.flat_map(|symbol| words(bank.signature.name(symbol).as_bytes())),
        );
        let all = foreign.len();
        problem.each_statement(|statement| {
            words(statement.text()).for_each(|word| _ = foreign.remove(word));
            Ok(())
        })?;
        ensure!(
            foreign.len() * 2 <= all,
            "most symbols of its proof do not occur in {}",
            self.path.display()
        );
        Ok(problem.key)
    }
}

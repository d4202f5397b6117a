//! Makes the built-in model.

use rayon::prelude::*;

use super::composite::{Composite, Rows};
use super::curriculum::{Curriculum, HOLD_OUT_EVERY, learnable};
use super::lesson::Lesson;
use super::{Snapshot, Store};
use crate::abstraction::measure::Memory;
use crate::logic::Evidence;
use crate::map::Rig;

/// Trees that know no names, fitted to the proofs of all `stores`, which must not change meanwhile.
pub fn fit_blind(stores: &[Store]) -> anyhow::Result<Snapshot> {
    let problems = stores.iter().map(learnable).sum::<anyhow::Result<_>>()?;
    let mut composites =
        Evidence::ALL.map(|level| Composite::new(level, level == Evidence::Derivation, problems));
    let mut held_out = Vec::new();
    let mut collect = |number: usize, rows| match number % HOLD_OUT_EVERY {
        0 => held_out.push(rows),
        _ => composites.iter_mut().for_each(|composite| composite.add(&rows)),
    };
    for store in stores {
        let rows = |_, lesson| Rows::new(&lesson, &Memory::default());
        Curriculum::study(store, |curriculum| {
            Lesson::stream(store, &curriculum.problems, rows, &mut collect)
        })?;
    }
    let contestants = composites.into_par_iter().map(|mut composite| {
        composite.fit();
        held_out.iter().for_each(|rows| composite.add_held_out(rows));
        composite.finish(false, Rig::ZERO)
    });
    Ok(Snapshot { problems, contestants: contestants.collect(), ..Snapshot::default() })
}

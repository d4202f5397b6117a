//! The measures of a clause, each stated once beside its name.

use std::sync::LazyLock;

use super::key::{VARIABLES, step};
use super::lanes::{Each, count, from_fn};
use super::lineage::{INHERITED, Lineage, OWN, ROOTS};
use super::literal::{
    GOAL_LITERALS, LITERAL_COUNTS, LITERAL_PEAKS, LITERALS, MOST_VARIABLES, NEW_LITERALS,
    OPPOSED_LITERALS, POSITIVE_LITERALS, Summary, UNLEARNED_LITERALS, WORST_LITERAL,
};
use super::memory::{odds, support};
use super::problem::{DETAIL, FAR};
use super::table::Table;
use super::tally::{
    COUNTS, GOAL_SYMBOLS, NEW_SUBTERMS, NEW_TOPS, PEAKS, SIZE, Tally, VARIABLE, cell,
};
use super::{Measurer, Memory};
use crate::logic::{Derivation, Evidence, Facts, Literal, Search};

/// How many measures there are.
pub const WIDTH: usize = 202;

/// A clause's cell under each measure.
pub type Row = [u8; WIDTH];

/// The name of each measure.
pub fn names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let (memory, mut names) = (Memory::default(), Vec::new());
        let measurer = Measurer::new(&Search::default(), Evidence::Clause, &memory);
        measure(&measurer, &[], &Summary::default(), &Facts::default(), &memory.odds, &mut names);
        names
    });
    &NAMES
}

#[inline(always)]
pub fn fill(
    measurer: &Measurer,
    clause: &[Literal],
    summary: &Summary,
    facts: &Facts,
    learned: &Table,
    row: &mut Row,
) -> Lineage {
    measure(measurer, clause, summary, facts, learned, &mut (row, 0))
}

/// Takes measures in order, for their cells or for their names.
trait Sink {
    fn all<const N: usize>(&mut self, prefix: &str, names: &[&str], cells: [u8; N]);

    #[inline(always)]
    fn one(&mut self, name: &str, cell: u8) {
        self.all("", &[name], [cell]);
    }
}

impl Sink for (&mut Row, usize) {
    #[inline(always)]
    fn all<const N: usize>(&mut self, _: &str, _: &[&str], cells: [u8; N]) {
        self.0[self.1..][..N].copy_from_slice(&cells);
        self.1 += N;
    }
}

impl Sink for Vec<String> {
    fn all<const N: usize>(&mut self, prefix: &str, names: &[&str], _: [u8; N]) {
        self.extend(names[..N].iter().map(|name| format!("{prefix}{name}")));
    }
}

/// `part / whole` as a cell, with 128 for equal amounts.
#[inline(always)]
fn share(part: u32, whole: u32) -> u8 {
    (part as f32 * 128.0 / whole.max(1) as f32) as u8
}

#[inline(always)]
fn measure(
    measurer: &Measurer,
    clause: &[Literal],
    summary: &Summary,
    facts: &Facts,
    learned: &Table,
    sink: &mut impl Sink,
) -> Lineage {
    let Measurer { tallies, problem, precedents, .. } = measurer;
    let Summary { keys: whole, counts, peaks, sums } = *summary;
    let mut peaks = from_fn::<_, 12>(|lane| peaks[lane]);
    let mut signs = [Tally::default(); 2];
    for literal in clause {
        let sum = &mut signs[usize::from(literal.positive)];
        sum.add(tallies.term(literal.left));
        if let Some(right) = literal.right {
            sum.add(tallies.term(right));
        }
    }
    let [negative, positive] = &signs;
    let mut all = *negative;
    all.add(positive);
    let (size, literals) = (u32::from(all.counts[SIZE]), clause.len() as u32);
    let cells = all.counts.each(|count| cell(count.into()));
    let per_symbol = 128.0 / size.max(1) as f32;
    let shares = all.counts.each(|count| (f32::from(count) * per_symbol) as u8);
    sink.all("", &COUNTS, cells);
    sink.all("share of ", &COUNTS[1..], from_fn::<_, 31>(|lane| shares[lane + 1]));
    sink.all(
        "in positive literals: ",
        &COUNTS,
        from_fn::<_, 8>(|lane| cell(positive.counts[lane].into())),
    );
    sink.all(
        "in negative literals: ",
        &COUNTS,
        from_fn::<_, 8>(|lane| cell(negative.counts[lane].into())),
    );
    sink.all("", &PEAKS, all.peaks);
    sink.all("", &LITERAL_COUNTS, counts);
    peaks[MOST_VARIABLES] = if whole.crowded { u8::MAX } else { peaks[MOST_VARIABLES] };
    sink.all("", &LITERAL_PEAKS, peaks);
    let means = ["odds of literals", "odds of literal tops", "precedent of literals"];
    sink.all("mean ", &means, sums.each(|sum| (sum as f32 / literals.max(1) as f32) as u8));
    sink.one("negative literals", counts[LITERALS] - counts[POSITIVE_LITERALS]);
    sink.one(
        "share of literals in the goal",
        share(u32::from(counts[GOAL_LITERALS]) + u32::from(counts[OPPOSED_LITERALS]), literals),
    );
    sink.one("share of literals not in the input", share(counts[NEW_LITERALS].into(), literals));

    let variables = [
        count(all.occurrences.each(|times| times > 0)),
        count(all.occurrences.each(|times| times == 1)),
        count(from_fn::<_, VARIABLES>(|lane| {
            (positive.occurrences[lane] > 0) & (negative.occurrences[lane] == 0)
        })),
        count(from_fn::<_, VARIABLES>(|lane| {
            (positive.occurrences[lane] == 0) & (negative.occurrences[lane] > 0)
        })),
        all.occurrences.into_iter().max().unwrap_or(0),
    ];
    let variables = if whole.crowded { [u8::MAX; 5] } else { variables };
    let kinds = [
        "in all",
        "that occur once",
        "only in positive literals",
        "only in negative literals",
        "most occurrences",
    ];
    sink.all("distinct variables: ", &kinds, variables);
    sink.one("distinct symbols", all.symbols.count_ones() as u8);
    sink.one("share of distinct symbols", share(all.symbols.count_ones(), size));
    sink.one(
        "share of the goal's subterms",
        share(all.contained.count_ones(), problem.target_sizes.len() as u32),
    );

    let [exact, portable, shape] = whole.finish();
    let (known, used, place) = (
        learned.get_if(counts[UNLEARNED_LITERALS] == 0, portable),
        precedents.get(portable).min(255) as u8,
        problem.parts.get(exact),
    );
    let distance = if place == 0 { FAR + 1 } else { (place >> DETAIL) as u8 };
    sink.one("odds of the clause", odds(known) as u8);
    sink.one("support of the clause", support(known) as u8);
    sink.one("precedent of the clause", used);
    sink.one("odds of the clause's shape", odds(learned.get(shape)) as u8);
    sink.one("precedent of the clause's shape", precedents.get(shape) as u8);
    sink.one("distance from the goal, if an initial clause", distance);
    sink.one("descent from the goal", facts.goal.into());
    sink.one(
        "size against the largest goal clause",
        share(size, problem.largest_goal.saturating_mul(4)),
    );
    sink.one(
        "size against the mean initial clause",
        share(size, problem.mean_size.saturating_mul(4)),
    );
    sink.one("initial clauses", cell(problem.clauses / 4));
    sink.one("goal clauses", cell(problem.goal_clauses));
    sink.one("size of the goal", cell(problem.goal_size));
    sink.one("share of units in the input", share(problem.units, problem.clauses));
    sink.one("likeness to a learned problem", (measurer.familiarity * 64.0) as u8);

    let derivation = facts.derivation.unwrap_or_default();
    let demerit = 128 - odds(known) as u8;
    let own = [
        cells[SIZE],
        counts[LITERALS],
        variables[0],
        cells[NEW_SUBTERMS],
        facts.goal.into(),
        odds(known) as u8,
        used,
        cell(derivation.depth),
    ];
    let strangers = cell(
        size.saturating_sub(u32::from(all.counts[GOAL_SYMBOLS]) + u32::from(all.counts[VARIABLE])),
    );
    let fine = |cell: u8| cell.saturating_mul(8);
    let inherited = [
        cells[SIZE],
        fine(counts[LITERALS]),
        fine(cells[NEW_TOPS]),
        fine(strangers),
        demerit,
        255 - used,
        peaks[WORST_LITERAL],
        fine(variables[0]),
    ];
    match descent(measurer, &derivation, own, sink) {
        Some(ancestry) => ancestry.child(own, inherited),
        None => Lineage::root(
            own,
            inherited,
            [demerit, 255 - used, fine(distance), fine(support(known) as u8)],
            step(step(shape, all.symbols as u32), (all.symbols >> 32) as u32),
            facts.goal,
        ),
    }
}

/// The measures of how a clause with these `own` cells was derived. Returns what its parents hand down, if it has any.
#[inline(always)]
fn descent(
    measurer: &Measurer,
    derivation: &Derivation,
    own: [u8; 8],
    sink: &mut impl Sink,
) -> Option<Lineage> {
    let parent = |which: usize| {
        derivation.parents[which].and_then(|number| measurer.lineages.get(number as usize))
    };
    let parents = match (parent(0), parent(1)) {
        // Provers do not agree on the order of premises.
        (Some(a), Some(b)) => Some(if u64::from_be_bytes(a.own) < u64::from_be_bytes(b.own) {
            (b, a)
        } else {
            (a, b)
        }),
        (Some(only), None) | (None, Some(only)) => Some((only, only)),
        (None, None) => None,
    };
    let ancestry = parents.map_or(Lineage::default(), |(larger, smaller)| larger.join(smaller));
    let smaller = parents.map_or([0; 8], |(_, smaller)| smaller.own);
    sink.one("rule", derivation.rule as u8);
    sink.one("derivation depth", cell(derivation.depth));
    sink.one("derivation size", cell(derivation.size));
    sink.one("simplification steps", cell(derivation.simplifications));
    sink.all("larger parent: ", &OWN, ancestry.own);
    sink.all("smaller parent: ", &OWN, smaller);
    let growth = from_fn::<_, 4>(|lane| {
        (128 + i16::from(own[lane]) - i16::from(ancestry.own[lane])).clamp(0, 255) as u8
    });
    sink.all("growth over the larger parent: ", &OWN, growth);
    let extremes = [
        ("worst ancestor: ", "worst premise: ", ancestry.worst),
        ("mean ancestor: ", "mean premise: ", ancestry.mean),
    ];
    for (ancestor, premise, cells) in extremes {
        sink.all(ancestor, &INHERITED, from_fn::<_, 8>(|lane| cells[lane]));
        sink.all(premise, &ROOTS, from_fn::<_, 4>(|lane| cells[8 + lane]));
    }
    let (axioms, goals) = (ancestry.axioms.count_ones(), ancestry.goals.count_ones());
    sink.one("axioms used", axioms as u8);
    sink.one("share of the goal clauses used", share(goals, measurer.problem.goal_clauses));
    sink.one(
        "premises used for the derivation's size",
        share(axioms + goals, derivation.size.saturating_add(1)),
    );
    parents.map(|_| ancestry)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_measure_has_a_name_of_its_own() {
        assert_eq!(names().len(), WIDTH);
        assert_eq!(names().iter().collect::<std::collections::HashSet<_>>().len(), WIDTH);
    }
}

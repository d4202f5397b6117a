//! Computes the cells of one clause after another, in buffers that it keeps.

use super::graph::{Graph, Root};
use super::walk::{Both, Walk};
use super::{Abstraction, Extent, MAX_DEPTH, Top};
use crate::logic::{Bank, Literal, mix};

/// How many positions of a clause [`Abstractor::subterm_cells`] visits. Shared subterms can make
/// their number exponential, so the first level that would exceed this is left out, with all below.
pub const MAX_POSITIONS: usize = 512;

/// The abstractions of the clause last [loaded](Self::load). Once warm it does not allocate.
#[derive(Clone, Debug, Default)]
pub struct Abstractor {
    graph: Graph,
    roots: Vec<Root>,
    walk: Walk,
    /// The cell of each node as a term, under `subterms_by`.
    subterms: Vec<Option<u64>>,
    subterms_by: Option<Abstraction>,
    /// Positions still to visit: the node, and a hash of the path to it.
    queue: Vec<(u32, u64)>,
}

impl Abstractor {
    /// Turns to another clause, of any bank.
    pub fn load(&mut self, bank: &Bank, clause: &[Literal]) -> &mut Self {
        self.graph.load(bank, clause, &mut self.roots);
        self.walk.fit(&self.graph);
        self.subterms_by = None;
        self
    }

    /// The clause's cell. It is the same in every run and on every machine.
    pub fn cell(&mut self, abstraction: Abstraction) -> u64 {
        cell(&mut self.graph, &mut self.walk, &self.roots, abstraction)
    }

    /// The clause's cell under each of [`Abstraction::ALL`], for much less than one call each.
    pub fn all_cells(&mut self) -> [u64; Abstraction::ALL.len()] {
        self.graph.mark_levels(&self.roots);
        // Sets of depths: where any node occurs, where a variable does that also occurs higher,
        // and where another subterm does that also occurs higher.
        let (mut occupied, mut variable_again, mut subterm_again) = (0, 0, 0);
        for node in &self.graph.nodes {
            let again = node.levels & node.levels.wrapping_sub(1);
            occupied |= node.levels;
            *if node.is_variable() { &mut variable_again } else { &mut subterm_again } |= again;
        }
        let mut walk = |extent| self.walk.cells(&self.graph, &self.roots, extent);
        let mut both: [Both; Abstraction::IN_PAPER] = [walk(Extent::Identity); _];
        both[0] = walk(Extent::Arity);
        for (depth, tops) in (1..=MAX_DEPTH).zip(both[1..].chunks_mut(Top::ALL.len())) {
            let at_depth = |depths: u8| depths >> depth & 1 == 1;
            if !at_depth(occupied) {
                break;
            }
            let mut top = |top| walk(Extent::Top(top, depth));
            let (plain, alternate) = (top(Top::Plain), top(Top::Alternate));
            let again = at_depth(variable_again | subterm_again);
            let compact = if again { top(Top::Compact) } else { alternate };
            let extended = if at_depth(subterm_again) { top(Top::Extended) } else { compact };
            tops.copy_from_slice(&[plain, alternate, compact, extended]);
        }
        std::array::from_fn(|index| both[index % both.len()][index / both.len()])
    }

    /// Appends a cell for each literal and each subterm occurrence, up to [`MAX_POSITIONS`].
    ///
    /// With `by_path`, a subterm's cell also depends on which argument it is and on its parent's cell.
    pub fn subterm_cells(&mut self, abstraction: Abstraction, by_path: bool, cells: &mut Vec<u64>) {
        let Self { graph, roots, walk, subterms, queue, .. } = self;
        if self.subterms_by.replace(abstraction) != Some(abstraction) {
            subterms.clear();
            subterms.resize(graph.nodes.len(), None);
        }
        queue.clear();
        for root in roots.iter() {
            let literal = cell(graph, walk, &[*root], abstraction);
            cells.push(literal);
            match root.right {
                Some(_) => queue.extend(root.sides().map(|side| (side, literal))),
                None => queue.extend(paths(graph, root.left, literal)),
            }
        }
        let mut visited = 0;
        while visited < queue.len() && roots.len() + queue.len() <= MAX_POSITIONS {
            let level = visited..queue.len();
            visited = queue.len();
            for position in level {
                let (node, path) = queue[position];
                let own = *subterms[node as usize]
                    .get_or_insert_with(|| cell(graph, walk, &[Root::atom(node)], abstraction));
                let own = if by_path { mix(path, own) } else { own };
                cells.push(own);
                queue.extend(paths(graph, node, own).take(MAX_POSITIONS));
            }
        }
    }
}

fn cell(graph: &mut Graph, walk: &mut Walk, roots: &[Root], abstraction: Abstraction) -> u64 {
    if let Extent::Top(Top::Compact | Top::Extended, _) = abstraction.extent {
        graph.mark_levels(roots);
    }
    walk.cells(graph, roots, abstraction.extent)[usize::from(abstraction.pattern)]
}

fn paths(graph: &Graph, node: u32, cell: u64) -> impl Iterator<Item = (u32, u64)> {
    graph.arguments(node).iter().zip(0..).map(move |(&argument, at)| (argument, mix(cell, at)))
}

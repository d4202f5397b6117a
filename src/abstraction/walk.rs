//! Hashes what an extent keeps of a clause, without building it and without ordering its literals.
//!
//! A *name* is a variable, a subterm that a variable replaces, or a symbol that is renamed. Each side
//! of a literal numbers its names in order of appearance, which makes its hash exact. Sides and
//! literals are combined by sums, so order cannot matter. What sides share is kept by *links*: for
//! each name, the sum over the sides where it occurs of the side's hash and its number there.

use super::graph::{Graph, Head, Root};
use super::{Extent, MAX_DEPTH, Top};
use crate::logic::mix;

/// A value over the symbols themselves, and one over their pattern. One walk yields both.
pub(super) type Both = [u64; 2];

const VARIABLE: u64 = 0x7661_7269_6162_6c65;
const HOLE: u64 = 0x686f_6c65;
const EQUATION: u64 = 0x6571_7561_6c73;
const LINK: u64 = 0x6c69_6e6b;
const DEPTHS: usize = MAX_DEPTH as usize + 1;

#[inline]
fn mix_both(hash: Both, value: Both) -> Both {
    [mix(hash[0], value[0]), mix(hash[1], value[1])]
}

#[inline]
fn add_both(sum: Both, value: Both) -> Both {
    [sum[0].wrapping_add(value[0]), sum[1].wrapping_add(value[1])]
}

#[derive(Clone, Copy, Debug, Default)]
struct Name {
    /// The last side that had the name.
    side: u64,
    number: Both,
    link: Both,
}

/// The first occurrence of a name in a side.
#[derive(Clone, Copy, Debug)]
struct Use {
    name: u32,
    number: Both,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    node: u32,
    next: u32,
    hash: Both,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Walk {
    /// Counts the sides ever walked, so that stale entries need no clearing.
    side: u64,
    /// Symbols, then nodes, then nodes once more as the alternate top replaces them.
    names: Vec<Name>,
    /// How many names the side has numbered.
    numbered: Both,
    uses: Vec<Use>,
    linked: Vec<u32>,
    /// For each node and depth, the last side that hashed it, and the hash.
    hashed: Vec<(u64, Both)>,
    stack: Vec<Frame>,
}

impl Walk {
    /// Makes room for a newly loaded graph.
    pub fn fit(&mut self, graph: &Graph) {
        let nodes = graph.nodes.len();
        self.names.resize(self.names.len().max(graph.symbols + 2 * nodes), Name::default());
        self.hashed.resize(self.hashed.len().max(DEPTHS * nodes), (0, [0; 2]));
    }

    /// The cells of the clause `roots`. Shared tops need the graph's levels marked from those roots.
    pub fn cells(&mut self, graph: &Graph, roots: &[Root], extent: Extent) -> Both {
        if extent == Extent::Arity {
            let arity = |root: &Root| match root.right {
                Some(_) => EQUATION,
                None => graph.arguments(root.left).len() as u64,
            };
            let literals = roots.iter().map(|root| [mix(root.positive.into(), arity(root)); 2]);
            return literals.fold([0; 2], add_both);
        }
        if let [root @ Root { right: None, .. }] = roots {
            self.uses.clear();
            let atom = self.side(graph, root.left, 0, extent);
            return mix_both([root.positive.into(); 2], atom);
        }
        let mut cells = [0; 2];
        for root in roots {
            cells = add_both(cells, self.literal(graph, root, extent));
        }
        for name in self.linked.drain(..) {
            let link = std::mem::take(&mut self.names[name as usize].link);
            cells = add_both(cells, link.map(|link| if link == 0 { 0 } else { mix(LINK, link) }));
        }
        cells
    }

    /// Hashes a literal, and adds to the links of its names.
    fn literal(&mut self, graph: &Graph, root: &Root, extent: Extent) -> Both {
        self.uses.clear();
        let left = self.side(graph, root.left, root.depth(), extent);
        let in_left = self.uses.len();
        let right = root.right.map(|right| self.side(graph, right, 1, extent));
        let atom = right.map_or(left, |right| mix_both([EQUATION; 2], add_both(left, right)));
        let literal = mix_both([root.positive.into(); 2], atom);
        let places = [left, right.unwrap_or(left)].map(|side| mix_both(literal, side));
        for (position, used) in self.uses.iter().enumerate() {
            let mut place = mix_both(places[usize::from(position >= in_left)], used.number);
            if used.number[0] == 0 {
                place[0] = 0;
            }
            let link = &mut self.names[used.name as usize].link;
            if *link == [0; 2] {
                self.linked.push(used.name);
            }
            *link = add_both(*link, place);
        }
        literal
    }

    fn side(&mut self, graph: &Graph, top: u32, base: u32, extent: Extent) -> Both {
        self.side += 1;
        self.numbered = [0; 2];
        let by_depth = matches!(extent, Extent::Top(Top::Plain | Top::Alternate, _));
        let slot = |node: u32, depth: u32| {
            node as usize * DEPTHS + if by_depth { (depth as usize).min(DEPTHS - 1) } else { 0 }
        };
        let mut frame = match self.enter(graph, top, base, extent) {
            (hash, false) => return hash,
            (hash, true) => Frame { node: top, next: 0, hash },
        };
        loop {
            let depth = base + self.stack.len() as u32;
            if let Some(&node) = graph.arguments(frame.node).get(frame.next as usize) {
                frame.next += 1;
                // A subterm seen before has all its names numbered, so its hash is as it was.
                let (hash, open) = match self.hashed[slot(node, depth + 1)] {
                    (side, hash) if side == self.side => (hash, false),
                    _ => self.enter(graph, node, depth + 1, extent),
                };
                if open {
                    self.stack.push(std::mem::replace(&mut frame, Frame { node, next: 0, hash }));
                } else {
                    frame.hash = mix_both(frame.hash, hash);
                }
                continue;
            }
            self.hashed[slot(frame.node, depth)] = (self.side, frame.hash);
            let Some(parent) = self.stack.pop() else { return frame.hash };
            frame = Frame { hash: mix_both(parent.hash, frame.hash), ..parent };
        }
    }

    /// The hash of what stands for the node's head, and whether arguments follow.
    #[inline(always)]
    fn enter(&mut self, graph: &Graph, index: u32, depth: u32, extent: Extent) -> (Both, bool) {
        let node = &graph.nodes[index as usize];
        let own = graph.symbols + index as usize;
        let variable = match (node.is_cut(extent, depth), extent, node.head) {
            (true, Extent::Top(Top::Plain, _), _) => return ([HOLE; 2], false),
            (true, Extent::Top(Top::Alternate, _), _) => own + graph.nodes.len(),
            (true, ..) | (false, _, Head::Variable(_)) => own,
            (false, _, Head::Symbol(symbol)) => {
                let arity = graph.arguments(index).len() as u64;
                let number = self.number(symbol.index(), node.introduced);
                return (mix_both([node.name, arity], number), arity > 0);
            }
        };
        (mix_both([VARIABLE; 2], self.number(variable, true)), false)
    }

    /// The name's number in this side, from 1; 0 where the name is kept as it is.
    #[inline(always)]
    fn number(&mut self, index: usize, always_renamed: bool) -> Both {
        let name = &mut self.names[index];
        if name.side != self.side {
            self.numbered = add_both(self.numbered, [always_renamed.into(), 1]);
            name.side = self.side;
            name.number = [if always_renamed { self.numbered[0] } else { 0 }, self.numbered[1]];
            self.uses.push(Use { name: index as u32, number: name.number });
        }
        name.number
    }
}

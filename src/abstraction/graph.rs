//! The maximally shared graph of one clause.
//!
//! Two nodes are the same exactly if their subterms are equal, and arguments precede their parents.
//! Loading takes time linear in the number of distinct handles, however much the bank shares.

use hashbrown::HashTable;

use super::{Extent, Top};
use crate::logic::{Bank, Literal, Symbol, Term, mix};

/// What stands at the top of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Head {
    Variable(Term),
    Symbol(Symbol),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub head: Head,
    /// The symbol's portable hash.
    pub name: u64,
    /// Whether the symbol is one whose number means nothing.
    pub introduced: bool,
    /// Bit *i* says that the node occurs at depth *i*. Set by [`Graph::mark_levels`].
    pub levels: u8,
    start: u32,
    end: u32,
    hash: u64,
}

impl Node {
    pub fn is_variable(&self) -> bool {
        matches!(self.head, Head::Variable(_))
    }

    /// Whether the extent puts a variable in place of this node, where it occurs at `depth`.
    #[inline]
    pub fn is_cut(&self, extent: Extent, depth: u32) -> bool {
        match extent {
            Extent::Identity => false,
            Extent::Arity => depth == 1,
            Extent::Top(Top::Plain | Top::Alternate, limit) => depth == u32::from(limit),
            Extent::Top(Top::Compact, limit) => self.levels.unbounded_shr(limit.into()) & 1 == 1,
            Extent::Top(Top::Extended, limit) => self.levels.trailing_zeros() == u32::from(limit),
        }
    }
}

/// A literal over nodes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root {
    pub positive: bool,
    pub left: u32,
    pub right: Option<u32>,
}

impl Root {
    pub fn atom(node: u32) -> Self {
        Self { positive: true, left: node, right: None }
    }

    pub fn sides(&self) -> impl Iterator<Item = u32> + use<> {
        std::iter::once(self.left).chain(self.right)
    }

    /// The depth of the sides: those of an equation stand below its `=`.
    pub fn depth(&self) -> u32 {
        self.right.is_some().into()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    /// How many symbols the bank had.
    pub symbols: usize,
    arguments: Vec<u32>,
    table: HashTable<u32>,
    /// For each term of the bank, its node plus one, or 0. Only those in `loaded` are not 0.
    node_of: Vec<u32>,
    loaded: Vec<usize>,
    pending: Vec<(Term, u32)>,
    finished: Vec<u32>,
    marked: Vec<(u32, u32)>,
}

impl Graph {
    /// Replaces the graph by that of `clause`, and `roots` by its literals.
    pub fn load(&mut self, bank: &Bank, clause: &[Literal], roots: &mut Vec<Root>) {
        self.nodes.clear();
        self.arguments.clear();
        self.marked.clear();
        self.table.clear();
        // Clearing takes as long as the table is large, so one huge clause must not leave it so.
        self.table.shrink_to(1024, |_| 0);
        for index in self.loaded.drain(..) {
            self.node_of[index] = 0;
        }
        self.node_of.resize(self.node_of.len().max(bank.len()), 0);
        self.symbols = bank.signature.len();
        roots.clear();
        roots.extend(clause.iter().map(|literal| Root {
            positive: literal.positive,
            left: self.add(bank, literal.left),
            right: literal.right.map(|right| self.add(bank, right)),
        }));
    }

    #[inline]
    pub fn arguments(&self, node: u32) -> &[u32] {
        let node = &self.nodes[node as usize];
        &self.arguments[node.start as usize..node.end as usize]
    }

    /// Sets the [`levels`](Node::levels) of all nodes, as seen from `roots`.
    pub fn mark_levels(&mut self, roots: &[Root]) {
        for (node, _) in self.marked.drain(..) {
            self.nodes[node as usize].levels = 0;
        }
        for root in roots {
            root.sides().for_each(|side| self.mark(side, root.depth()));
        }
        let mut next = 0;
        while let Some(&(node, depth)) = self.marked.get(next) {
            next += 1;
            if depth < super::MAX_DEPTH.into() {
                let Node { start, end, .. } = self.nodes[node as usize];
                (start..end).for_each(|at| self.mark(self.arguments[at as usize], depth + 1));
            }
        }
    }

    #[inline]
    fn mark(&mut self, node: u32, depth: u32) {
        let levels = &mut self.nodes[node as usize].levels;
        if *levels >> depth & 1 == 0 {
            *levels |= 1 << depth;
            self.marked.push((node, depth));
        }
    }

    fn add(&mut self, bank: &Bank, term: Term) -> u32 {
        let (mut term, mut next) = (term, 0);
        loop {
            let known = term.index().and_then(|index| self.node_of[index].checked_sub(1));
            if let (None, Some(&argument)) = (known, bank.arguments(term).get(next as usize)) {
                self.pending.push((term, next + 1));
                (term, next) = (argument, 0);
                continue;
            }
            let node = known.unwrap_or_else(|| self.intern(bank, term));
            let Some(parent) = self.pending.pop() else { return node };
            self.finished.push(node);
            (term, next) = parent;
        }
    }

    /// The node of `term`, whose arguments are the last of `finished`.
    fn intern(&mut self, bank: &Bank, term: Term) -> u32 {
        let Self { nodes, arguments, table, finished, .. } = self;
        let first = finished.len() - bank.arguments(term).len();
        let symbol = bank.symbol(term);
        let head = symbol.map_or(Head::Variable(term), Head::Symbol);
        let seed = match (symbol, term.as_variable()) {
            (Some(symbol), _) => bank.signature.hash(symbol),
            (_, variable) => mix(0, variable.map_or(0, |variable| variable.0.into())),
        };
        let own = &finished[first..];
        let hash = own.iter().fold(seed, |hash, &argument| mix(hash, argument.into()));
        let same = |&other: &u32| {
            let other = &nodes[other as usize];
            other.head == head && arguments[other.start as usize..other.end as usize].iter().eq(own)
        };
        let node = table.find(hash, same).copied().unwrap_or_else(|| {
            let start = arguments.len() as u32;
            arguments.extend_from_slice(own);
            nodes.push(Node {
                head,
                name: symbol.map_or(0, |symbol| bank.signature.portable_hash(symbol)),
                introduced: symbol.is_some_and(|symbol| bank.signature.is_introduced(symbol)),
                levels: 0,
                start,
                end: arguments.len() as u32,
                hash,
            });
            let node = nodes.len() as u32 - 1;
            table.insert_unique(hash, node, |&node| nodes[node as usize].hash);
            node
        });
        finished.truncate(first);
        if let Some(index) = term.index() {
            self.node_of[index] = node + 1;
            self.loaded.push(index);
        }
        node
    }
}

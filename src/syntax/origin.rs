//! What a statement's annotations tell of its derivation.
//!
//! E nests the steps between two printed clauses along the first premise: in `rw(spm(a,b),c)` the
//! clauses `a` and `b` gave a new one, which `c` rewrote. So only that spine is walked.

use super::rule::Step;
use super::token::{Cursor, spelling};
use crate::logic::{Derivation, Rule, Search};

/// A [`Derivation`] as a statement gives it: parents by name, and extent only where it is stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin<'a> {
    /// The innermost generating step. Without one, a clause is [`Rule::Simplified`] from its first
    /// premise, or [`Rule::Input`] if it comes from a file, a definition or clausification.
    pub rule: Rule,
    /// The names of that step's main premises, as written.
    pub parents: [Option<&'a str>; 2],
    /// The fact `depth(N)`.
    pub depth: Option<u32>,
    /// The fact `size(N)`.
    pub size: Option<u32>,
    /// The fact `simplifications(N)`, or else the simplifying steps around it.
    pub simplifications: u32,
}

impl<'a> Origin<'a> {
    /// Reads annotations that are known to be well formed.
    pub(super) fn read(annotations: &'a [u8]) -> Option<Self> {
        let mut walk = Walk { text: annotations, cursor: Cursor::new(annotations) };
        let (start, mut stated) = (walk, Stated::default());
        let (mut origin, mut premises, mut inner) = (Self::default(), None, 0);
        let mut clausified = false;
        while let Some((rule, info)) = walk.enter_inference() {
            stated.read(info);
            match Step::named(rule) {
                Step::Generate(rule) => {
                    (origin.rule, premises) = (rule, Some(walk));
                    origin.simplifications += std::mem::take(&mut inner);
                }
                Step::Simplify => inner += 1,
                Step::Copy => {}
                Step::Clausify => clausified = true,
            }
        }
        let leaf = walk.leaf();
        let mut info = start;
        if annotations.trim_ascii_end().last() != Some(&b')') && info.next_item() {
            stated.read(info);
        }

        match (premises, leaf) {
            (Some(mut premises), _) => {
                origin.parents[0] = leaf.name();
                if origin.rule != Rule::Unary && premises.next_item() {
                    while premises.enter_inference().is_some() {}
                    origin.parents[1] = premises.leaf().name();
                }
            }
            (None, Leaf::Input) => {}
            (None, _) if clausified => {}
            (None, Leaf::Unknown) if walk.cursor.at == 0 => {
                origin.rule = stated.depth.and(Some(Rule::Other))?
            }
            (None, _) => {
                (origin.rule, origin.simplifications) = (Rule::Simplified, inner);
                origin.parents[0] = leaf.name();
            }
        }
        origin.simplifications = stated.simplifications.unwrap_or(origin.simplifications);
        Some(Self { depth: stated.depth, size: stated.size, ..origin })
    }

    /// The derivation within `search`, where `number` finds a clause by name. Depth and size that
    /// are not stated follow from the parents; one that is not found counts as an initial clause.
    pub fn resolve(
        &self,
        search: &Search,
        mut number: impl FnMut(&'a str) -> Option<u32>,
    ) -> Derivation {
        let parents = self.parents.map(|name| name.and_then(&mut number));
        let (depth, size) = extent(self.rule, search, parents);
        Derivation {
            rule: self.rule,
            depth: self.depth.unwrap_or(depth),
            size: self.size.unwrap_or(size),
            simplifications: self.simplifications,
            parents,
        }
    }
}

/// The depth and size of a derivation that ends in `rule`, from those of its main premises.
pub fn extent(rule: Rule, search: &Search, parents: [Option<u32>; 2]) -> (u32, u32) {
    let own = u32::from(!matches!(rule, Rule::Input | Rule::Simplified));
    let known = parents.iter().flatten().filter_map(|&n| search.facts(n as usize).derivation);
    known.fold((own, own), |(depth, size), parent| {
        (depth.max(parent.depth.saturating_add(own)), size.saturating_add(parent.size))
    })
}

/// The names that well-formed annotations cite as premises, at any depth.
pub fn premises(annotations: &[u8]) -> impl Iterator<Item = &str> {
    let mut walk = Walk { text: annotations, cursor: Cursor::new(annotations) };
    let (mut open, mut more) = (0usize, true);
    let leaves = std::iter::from_fn(move || {
        more.then_some(())?;
        while walk.enter_inference().is_some() {
            open += 2;
        }
        let leaf = walk.leaf();
        while open > 0 && !walk.next_item() {
            open -= 1;
            let _closed = walk.cursor.eat(b']') || walk.cursor.eat(b')');
        }
        more = open > 0;
        Some(leaf)
    });
    leaves.filter_map(Leaf::name)
}

/// The facts stated outright. The first mention of each holds.
#[derive(Default)]
struct Stated {
    depth: Option<u32>,
    size: Option<u32>,
    simplifications: Option<u32>,
}

impl Stated {
    fn read(&mut self, mut list: Walk) {
        let mut more = list.cursor.eat(b'[');
        while more {
            let mut item = list;
            let fact = match item.word() {
                Some(b"depth") => Some(&mut self.depth),
                Some(b"size") => Some(&mut self.size),
                Some(b"simplifications") => Some(&mut self.simplifications),
                _ => None,
            };
            if let Some(fact @ None) = fact
                && item.cursor.eat(b'(')
            {
                let count = item.word().and_then(|digits| spelling(digits).parse::<u64>().ok());
                *fact = count.map(|count| count.try_into().unwrap_or(u32::MAX));
            }
            more = list.next_item();
        }
    }
}

/// A source that is no inference.
#[derive(Clone, Copy)]
enum Leaf<'a> {
    Name(&'a str),
    Input,
    Unknown,
}

impl<'a> Leaf<'a> {
    fn name(self) -> Option<&'a str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

/// A place in well-formed annotations.
#[derive(Clone, Copy)]
struct Walk<'a> {
    text: &'a [u8],
    cursor: Cursor<'a>,
}

impl<'a> Walk<'a> {
    fn word(&mut self) -> Option<&'a [u8]> {
        self.cursor.name().map(|span| span.of(self.text))
    }

    /// Moves to the next item of the list or arguments that it is in; false if there is none.
    fn next_item(&mut self) -> bool {
        let mut depth = 0usize;
        loop {
            match self.cursor.peek() {
                0 => return false,
                b')' | b']' if depth == 0 => return false,
                b',' if depth == 0 => return self.cursor.eat(b','),
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth -= 1,
                _ if self.cursor.head().is_some() => continue,
                _ => {}
            }
            self.cursor.at += 1;
        }
    }

    /// At an inference, moves to its first premise and returns its rule and information.
    fn enter_inference(&mut self) -> Option<(&'a [u8], Self)> {
        let mut walk = *self;
        // Of a list of alternative sources, the first will do.
        while walk.cursor.eat(b'[') {}
        (walk.word()? == b"inference" && walk.cursor.eat(b'(')).then_some(())?;
        let rule = walk.word()?;
        let info = walk.next_item().then_some(walk)?;
        (walk.next_item() && walk.cursor.eat(b'[')).then_some(())?;
        *self = walk;
        Some((
            rule.strip_prefix(b"'").and_then(|rule| rule.strip_suffix(b"'")).unwrap_or(rule),
            info,
        ))
    }

    fn leaf(mut self) -> Leaf<'a> {
        while self.cursor.eat(b'[') {}
        match (self.word(), self.cursor.peek() == b'(') {
            (Some(b"file" | b"introduced" | b"creator" | b"theory"), true) => Leaf::Input,
            (Some(b"unknown") | None, _) | (_, true) => Leaf::Unknown,
            (Some(name), false) => Leaf::Name(spelling(name)),
        }
    }
}

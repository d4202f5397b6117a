//! The abstractions against slow, obvious versions of their definitions.

use std::collections::{HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use termspace::abstraction::{
    Abstraction, Abstractor, Extent, MAX_POSITIONS, Top, show_abstraction, unit_clause,
};
use termspace::logic::{Bank, Literal, Term, Variable, show_clause};
use termspace::map::{AllCells, Candidate, Scheme};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Tree {
    Variable(u32),
    Apply(String, Vec<Tree>),
}

impl Tree {
    fn arguments(&self) -> &[Tree] {
        if let Tree::Apply(_, arguments) = self { arguments } else { &[] }
    }

    fn occurs_at(&self, depth: u8, subterm: &Tree) -> bool {
        match depth {
            0 => self == subterm,
            _ => self.arguments().iter().any(|tree| tree.occurs_at(depth - 1, subterm)),
        }
    }

    /// Replaces, from the top down, each subterm for which `by` has something.
    fn replace(&self, depth: u8, by: &mut impl FnMut(&Tree, u8) -> Option<Tree>) -> Tree {
        by(self, depth).unwrap_or_else(|| match self {
            Tree::Apply(name, arguments) => {
                let arguments = arguments.iter().map(|tree| tree.replace(depth + 1, by));
                Tree::Apply(name.clone(), arguments.collect())
            }
            variable => variable.clone(),
        })
    }

    fn rename(&self, name: &mut impl FnMut(&str) -> String, shift: u32) -> Tree {
        match self {
            Tree::Variable(number) => Tree::Variable(number ^ shift),
            Tree::Apply(old, arguments) => {
                Tree::Apply(name(old), arguments.iter().map(|t| t.rename(name, shift)).collect())
            }
        }
    }

    fn add_to(&self, bank: &mut Bank) -> Term {
        match self {
            Tree::Variable(number) => Variable(*number).into(),
            Tree::Apply(name, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|tree| tree.add_to(bank)).collect();
                let symbol = bank.signature.intern(name, arguments.len());
                bank.apply(symbol, &arguments)
            }
        }
    }
}

fn position<T: PartialEq>(seen: &mut Vec<T>, item: T) -> u32 {
    seen.iter().position(|other| *other == item).unwrap_or_else(|| {
        seen.push(item);
        seen.len() - 1
    }) as u32
}

/// The paper's definitions, with variables then numbered in order of appearance.
fn by_definition(term: &Tree, abstraction: Abstraction) -> Tree {
    let (top, limit) = match abstraction.extent {
        Extent::Arity => return Tree::Variable(term.arguments().len() as u32),
        Extent::Identity => (Top::Plain, u8::MAX),
        Extent::Top(top, depth) => (top, depth),
    };
    let mut holes = Vec::new();
    let cut = term.replace(0, &mut |subterm, depth| {
        let occurs_at = |depth| term.occurs_at(depth, subterm);
        let replaced = match top {
            Top::Plain | Top::Alternate => depth == limit,
            Top::Compact => occurs_at(limit),
            Top::Extended => occurs_at(limit) && !(0..limit).any(occurs_at),
        };
        let copy = if top == Top::Plain { holes.len() } else { 0 };
        replaced.then(|| Tree::Variable(100 + position(&mut holes, (subterm.clone(), copy))))
    });
    let (mut variables, mut symbols) = (Vec::new(), Vec::new());
    let cut = cut.replace(0, &mut |subterm, _| match subterm {
        Tree::Variable(number) => Some(Tree::Variable(position(&mut variables, *number))),
        Tree::Apply(..) => None,
    });
    let mut name = |name: &str| match abstraction.pattern {
        true => format!("f{}", position(&mut symbols, name.to_owned())),
        false => name.to_owned(),
    };
    cut.rename(&mut name, 0)
}

/// Terms over few symbols, so that subterms repeat.
fn terms(constants: &'static [&str]) -> impl Strategy<Value = Tree> + Clone {
    let constant = select(constants).prop_map(|name| Tree::Apply(name.into(), vec![]));
    prop_oneof![constant, (0..3u32).prop_map(Tree::Variable)].prop_recursive(7, 80, 2, |inner| {
        (select(&["f", "g"][..]), vec(inner, 1..3)).prop_map(|(name, arguments)| {
            Tree::Apply(format!("{name}{}", arguments.len()), arguments)
        })
    })
}

type Clause = Vec<(bool, Tree, Option<Tree>)>;

fn clauses() -> impl Strategy<Value = Clause> {
    let term = terms(&["a", "sK1", "sK2"]);
    vec((any::<bool>(), term.clone(), prop::option::of(term)), 0..5)
}

fn add_clause(bank: &mut Bank, clause: &Clause) -> Vec<Literal> {
    let literal = |(positive, left, right): &(bool, Tree, Option<Tree>)| Literal {
        positive: *positive,
        left: left.add_to(bank),
        right: right.as_ref().map(|right| right.add_to(bank)),
    };
    clause.iter().map(literal).collect()
}

fn sorted_cells(bank: &Bank, clause: &[Literal]) -> Vec<Vec<u64>> {
    let mut all = AllCells::default();
    all.fill(Abstractor::default().load(bank, clause));
    let mut cells: Vec<_> = all.iter().map(<[u64]>::to_vec).collect();
    cells.iter_mut().for_each(|cells| cells.sort_unstable());
    cells
}

/// Asserts that two keys are equal exactly if their cells are.
fn assert_same_partition<K: Hash + Eq + Clone + Debug>(pairs: impl Iterator<Item = (K, u64)>) {
    let (mut cell_of, mut key_of) = (HashMap::new(), HashMap::new());
    for (key, cell) in pairs {
        assert_eq!(*cell_of.entry(key.clone()).or_insert(cell), cell, "{key:?} has two cells");
        assert_eq!(*key_of.entry(cell).or_insert(key.clone()), key, "they share a cell");
    }
}

fn seeded() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases: 16, rng_seed, max_shrink_iters: 100, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn terms_share_a_cell_exactly_if_the_definition_makes_them_equal(
        trees in vec(terms(&["a", "b"]), 150),
    ) {
        let (mut bank, mut abstractor) = (Bank::default(), Abstractor::default());
        let units: Vec<_> = trees.iter().map(|tree| unit_clause(tree.add_to(&mut bank))).collect();
        for abstraction in Abstraction::ALL {
            let cells = units.iter().map(|unit| abstractor.load(&bank, unit).cell(abstraction));
            let expected = trees.iter().map(|tree| by_definition(tree, abstraction));
            assert_same_partition(expected.zip(cells));
        }
    }

    #[test]
    fn what_is_shown_is_what_the_definition_gives(trees in vec(terms(&["a", "b"]), 10)) {
        let mut bank = Bank::default();
        for abstraction in Abstraction::ALL.into_iter().filter(|a| a.extent != Extent::Arity) {
            for tree in &trees {
                let expected = by_definition(tree, abstraction).add_to(&mut bank);
                let clause = unit_clause(tree.add_to(&mut bank));
                let shown = show_abstraction(&bank, &clause, abstraction);
                prop_assert_eq!(shown, bank.show(expected).to_string());
            }
        }
    }

    #[test]
    fn nested_maps_have_a_cell_for_each_subterm_or_for_each_path(
        trees in vec(terms(&["a", "b"]), 30),
        abstraction in select(&Abstraction::ALL[..]),
    ) {
        let (mut bank, mut abstractor) = (Bank::default(), Abstractor::default());
        for scheme in [Scheme::Recursive, Scheme::Recurrent] {
            let (mut keys, mut cells) = (Vec::new(), Vec::new());
            for tree in &trees {
                let clause = unit_clause(tree.add_to(&mut bank));
                Candidate { scheme, abstraction }.cells(abstractor.load(&bank, &clause), &mut cells);
                let mut queue = VecDeque::from([(tree, 0, Vec::new())]);
                while let Some((subterm, argument, mut path)) = queue.pop_front() {
                    path.push((argument, by_definition(subterm, abstraction)));
                    keys.push(path.clone());
                    queue.extend(subterm.arguments().iter().zip(0..).map(|(tree, at)| match scheme {
                        Scheme::Recursive => (tree, at, path.clone()),
                        _ => (tree, 0, Vec::new()),
                    }));
                }
            }
            prop_assert_eq!(keys.len(), cells.len());
            assert_same_partition(keys.into_iter().zip(cells));
        }
    }

    #[test]
    fn all_cells_at_once_are_the_cells_one_by_one(clauses in vec(clauses(), 30)) {
        let (mut bank, mut abstractor) = (Bank::default(), Abstractor::default());
        for clause in &clauses {
            let (clause, mut all) = (add_clause(&mut bank, clause), AllCells::default());
            all.fill(abstractor.load(&bank, &clause));
            for (candidate, expected) in Candidate::ALL.iter().zip(all.iter()) {
                let mut cells = Vec::new();
                candidate.cells(abstractor.load(&bank, &clause), &mut cells);
                prop_assert_eq!(cells, expected, "{} of {}", candidate, show_clause(&bank, &clause));
            }
        }
    }

    #[test]
    fn variants_share_all_their_cells(clauses in vec(clauses(), 30)) {
        let mut renumber = |name: &str| name.replace("sK1", "esk9_0").replace("sK2", "sK1");
        for clause in clauses {
            let variant = clause.iter().rev().zip(0..).map(|((sign, left, right), at)| {
                let left = left.rename(&mut renumber, 5);
                match right.as_ref().map(|right| right.rename(&mut renumber, 5)) {
                    Some(right) if at % 2 == 0 => (*sign, right, Some(left)),
                    right => (*sign, left, right),
                }
            });
            let [cells, of_variant] = [&clause, &variant.collect()].map(|clause| {
                let mut bank = Bank::default();
                let clause = add_clause(&mut bank, clause);
                sorted_cells(&bank, &clause)
            });
            prop_assert_eq!(cells, of_variant);
        }
    }
}

#[test]
fn very_deep_and_exponentially_large_terms_are_abstracted() {
    for arity in [1, 2, 50] {
        let mut bank = Bank::default();
        let symbol = bank.signature.intern("f", arity);
        let mut nest = |depth| {
            (0..depth).fold(Variable(0).into(), |term, _| bank.apply(symbol, &vec![term; arity]))
        };
        let [deep, deeper] = [nest(20_000), nest(20_001)];
        let [deep, deeper] = [deep, deeper].map(|term| sorted_cells(&bank, &unit_clause(term)));

        assert!(deep.iter().all(|cells| cells.len() <= MAX_POSITIONS));
        for (at, candidate) in Candidate::ALL.iter().enumerate() {
            assert_eq!(deep[at] != deeper[at], candidate.abstraction.extent == Extent::Identity);
        }
    }
}

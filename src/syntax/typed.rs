//! The typed languages, `tff` and `thf`, which are checked but not kept.
//!
//! A predictive parser whose stack holds what must still be read. The goals mirror the rules of
//! `grammar/tptp.bnf`; each takes at least one token or gives way to smaller goals, so time is linear.

use super::first_order::BRACKETS;
use super::token::{Cursor, Head, Parsed};

#[derive(Clone, Copy, Debug)]
enum Goal {
    Formula,
    /// What may follow the first operand of a formula.
    Connective,
    /// More operands of this associative connective; 0 after one that is not associative.
    Chain(u8),
    Unit,
    Primary,
    /// The rest of an equation, if there is one.
    Equation,
    Argument,
    Variable,
    Typing,
    /// The types of a `$let`.
    Typings,
    /// The definitions of a `$let`.
    Definitions,
    /// What follows the first defined symbol within square brackets.
    DefinitionsOrTuple,
    Definition,
    Defined,
    /// The `@ X @ Y` of a defined symbol.
    Parameters,
    /// `:=` and its right side.
    Assignment,
    Type,
    /// The result of a function type, if there is one.
    Arrow,
    /// What follows the first sort within round brackets.
    Product,
    Sort,
    /// The rest of a list of these, with its closing bracket.
    More(Item, u8),
    Token(u8),
}

/// The goals that come in lists.
#[derive(Clone, Copy, Debug)]
enum Item {
    Argument,
    Variable,
    Typing,
    Definition,
    Defined,
    Type,
    Sort,
}

impl Item {
    fn goal(self) -> Goal {
        match self {
            Self::Argument => Goal::Argument,
            Self::Variable => Goal::Variable,
            Self::Typing => Goal::Typing,
            Self::Definition => Goal::Definition,
            Self::Defined => Goal::Defined,
            Self::Type => Goal::Type,
            Self::Sort => Goal::Sort,
        }
    }
}

/// Whether a type declaration comes next, and not a formula.
pub fn is_typing(mut cursor: Cursor) -> bool {
    while cursor.eat(b'(') {}
    matches!(cursor.head(), Some((Head::Functor, _))) && matches!(cursor.operator(), b":" | b"<<")
}

/// The parser. Its public methods return the offset after what they read.
#[derive(Debug, Default)]
pub struct Typed {
    goals: Vec<Goal>,
    higher_order: bool,
}

impl Typed {
    /// Reads a formula or a type declaration.
    pub fn body(&mut self, cursor: Cursor, higher_order: bool) -> Parsed<usize> {
        self.run(cursor, if is_typing(cursor) { Goal::Typing } else { Goal::Formula }, higher_order)
    }

    /// Reads the type of a first-order variable.
    pub fn sort(&mut self, cursor: Cursor) -> Parsed<usize> {
        self.run(cursor, Goal::Sort, false)
    }

    fn run(&mut self, mut cursor: Cursor, goal: Goal, higher_order: bool) -> Parsed<usize> {
        self.higher_order = higher_order;
        self.goals.clear();
        self.goals.push(goal);
        while let Some(goal) = self.goals.pop() {
            self.step(&mut cursor, goal)?;
        }
        Ok(cursor.at)
    }

    /// Sets these goals, to be met from left to right before all others.
    fn then(&mut self, goals: &[Goal]) -> Parsed {
        self.goals.extend(goals.iter().rev());
        Ok(())
    }

    fn list(&mut self, item: Item, closer: u8) -> Parsed {
        self.then(&[item.goal(), Goal::More(item, closer)])
    }

    fn quantified(&mut self, cursor: &mut Cursor, body: Goal) -> Parsed {
        cursor.expect(b'[', "`[`")?;
        self.then(&[Goal::Variable, Goal::More(Item::Variable, b']'), Goal::Token(b':'), body])
    }

    fn step(&mut self, cursor: &mut Cursor, goal: Goal) -> Parsed {
        use Goal::*;
        match goal {
            Formula => self.then(&[Unit, Connective]),
            Connective | Chain(_) => {
                let Some((chain, length)) = self.connective(cursor) else { return Ok(()) };
                if matches!(goal, Chain(previous) if previous == 0 || previous != chain) {
                    return cursor.fail(BRACKETS);
                }
                cursor.at += length;
                self.then(&[Unit, Chain(chain)])
            }
            Unit => self.unit(cursor),
            Primary => self.primary(cursor),
            Equation if cursor.eat_operator(b"=") || cursor.eat_operator(b"!=") => {
                self.then(&[Primary])
            }
            Argument => {
                let alone = |mut after: Cursor| matches!(after.peek(), b',' | b')' | b']');
                self.then(&[if after_value(*cursor).is_some_and(alone) {
                    Primary
                } else {
                    Formula
                }])
            }
            Variable if cursor.variable().is_none() => cursor.fail("a variable"),
            Variable if self.higher_order => self.then(&[Token(b':'), Type]),
            Variable if cursor.eat_operator(b":") => self.then(&[Sort]),

            Typing if cursor.eat(b'(') => self.then(&[Typing, Token(b')')]),
            Typing => {
                functor(cursor)?;
                if cursor.eat_operator(b"<<") {
                    return functor(cursor);
                }
                self.then(&[Token(b':'), Type])
            }
            Typings if cursor.eat(b'[') => self.list(Item::Typing, b']'),
            Typings => self.then(&[Typing]),
            Definitions if cursor.eat(b'[') => self.then(&[Defined, DefinitionsOrTuple]),
            Definitions | Definition => self.then(&[Defined, Assignment]),
            DefinitionsOrTuple if cursor.operator() == b":=" => {
                self.then(&[Assignment, More(Item::Definition, b']')])
            }
            DefinitionsOrTuple => self.then(&[More(Item::Defined, b']'), Assignment]),
            Defined if cursor.eat(b'(') => self.then(&[Defined, Token(b')')]),
            Defined => {
                functor(cursor)?;
                if cursor.eat(b'(') {
                    self.list(Item::Argument, b')')
                } else {
                    self.then(&[Parameters])
                }
            }
            Parameters if self.higher_order && cursor.eat_operator(b"@") => {
                self.then(&[Primary, Parameters])
            }
            Assignment if cursor.eat_operator(b":=") => self.then(&[Argument]),
            Assignment => cursor.fail("`:=`"),

            Type if self.higher_order => self.then(&[Formula]),
            Type if cursor.eat_operator(b"!>") => self.quantified(cursor, Type),
            Type => self.then(&[Sort, Arrow]),
            Arrow if cursor.eat_operator(b">") => self.then(&[Sort]),
            Product if cursor.eat_operator(b"*") => self.then(&[Sort, Product]),
            Product => cursor.expect(b')', "`*` or `)`"),
            Sort if cursor.eat(b'(') => self.then(&[Type, Product]),
            Sort if cursor.eat(b'[') => self.list(Item::Type, b']'),
            Sort => match { *cursor }.head() {
                None | Some((Head::Value, _)) => cursor.fail("a type"),
                _ => self.application(cursor, Item::Sort),
            },

            More(item, closer) if cursor.eat(b',') => self.list(item, closer),
            More(_, b')') => cursor.expect(b')', "`,` or `)`"),
            More(..) => cursor.expect(b']', "`,` or `]`"),
            Token(b':') => cursor.expect(b':', "`:`"),
            Token(b',') => cursor.expect(b',', "`,`"),
            Token(_) => cursor.expect(b')', "`)`"),
            Equation | Variable | Parameters | Arrow => Ok(()),
        }
    }

    /// The binary connective that comes next: its value in [`Goal::Chain`], and its length.
    fn connective(&self, cursor: &mut Cursor) -> Option<(u8, usize)> {
        match cursor.operator() {
            &[chain @ (b'|' | b'&')] => Some((chain, 1)),
            &[chain @ (b'@' | b'>' | b'*' | b'+')] if self.higher_order => Some((chain, 1)),
            other @ (b"<=>" | b"=>" | b"<=" | b"<~>" | b"~|" | b"~&" | b"==" | b"-->") => {
                Some((0, other.len()))
            }
            _ => None,
        }
    }

    fn unit(&mut self, cursor: &mut Cursor) -> Parsed {
        let operator = cursor.operator();
        let binder = matches!(operator, b"^" | b"@+" | b"@-" | b"!>" | b"?*");
        if matches!(operator, b"!" | b"?") || (binder && self.higher_order) {
            cursor.at += operator.len();
            return self.quantified(cursor, Goal::Unit);
        }
        if cursor.eat_operator(b"~") {
            return self.then(&[Goal::Unit]);
        }
        if let (false, Some(mut after)) = (self.higher_order, after_value(*cursor))
            && !matches!(after.operator(), b"=" | b"!=")
        {
            return after.fail("`=` or `!=`, as a number or distinct object is no atom");
        }
        self.then(&[Goal::Primary, Goal::Equation])
    }

    fn primary(&mut self, cursor: &mut Cursor) -> Parsed {
        use Goal::*;
        match cursor.operator() {
            b"(" => {
                cursor.at += 1;
                let (operator, mut after) = (cursor.operator(), *cursor);
                after.at += operator.len();
                let connective = matches!(
                    operator,
                    b"|" | b"&"
                        | b"<=>"
                        | b"=>"
                        | b"<="
                        | b"<~>"
                        | b"~|"
                        | b"~&"
                        | b"="
                        | b"!="
                        | b"~"
                );
                if self.higher_order && connective && after.eat(b')') {
                    *cursor = after;
                    return Ok(());
                }
                if self.higher_order && connective && operator != b"~" {
                    return after.fail("`)`, as the connective has no left side");
                }
                self.then(&[Formula, Token(b')')])
            }
            b"[" => {
                cursor.at += 1;
                if cursor.eat(b']') { Ok(()) } else { self.list(Item::Argument, b']') }
            }
            constant @ (b"!!" | b"??" | b"@@+" | b"@@-" | b"@=") if self.higher_order => {
                cursor.at += constant.len();
                Ok(())
            }
            _ if cursor.keyword("$let") => {
                cursor.expect(b'(', "`(`")?;
                self.then(&[Typings, Token(b','), Definitions, Token(b','), Argument, Token(b')')])
            }
            _ => self.application(cursor, Item::Argument),
        }
    }

    /// A variable, a value, or a symbol with any arguments that it has.
    fn application(&mut self, cursor: &mut Cursor, argument: Item) -> Parsed {
        match cursor.head() {
            Some((Head::Functor, _)) if cursor.eat(b'(') => self.list(argument, b')'),
            Some(_) => Ok(()),
            None => cursor.fail("a formula or term"),
        }
    }
}

/// The place after the number or distinct object that comes next, if one does.
fn after_value(mut cursor: Cursor) -> Option<Cursor> {
    let possible = !cursor.peek().is_ascii_alphabetic();
    (possible && matches!(cursor.head(), Some((Head::Value, _)))).then_some(cursor)
}

fn functor(cursor: &mut Cursor) -> Parsed {
    let start = *cursor;
    match cursor.head() {
        Some((Head::Functor, _)) => Ok(()),
        _ => start.fail("a symbol"),
    }
}

//! The frame of a statement: keyword, name, role and annotations, or an include directive.

use super::first_order::{Form, Grammar};
use super::token::{Cursor, Head, Parsed, Span};
use super::typed::is_typing;

/// What is expected between statements.
pub const STATEMENT: &str = "`cnf`, `fof`, `tff`, `tcf`, `thf` or `include`";
const KEYWORDS: [&[u8]; 7] = [b"cnf", b"fof", b"tff", b"tcf", b"thf", b"tpi", b"include"];

/// What stands between a statement's role and its annotations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    /// A clause, whose pieces the grammar holds.
    Clause,
    /// A type declaration.
    Type,
    /// Any other formula, or a clause whose pieces were not asked for.
    Formula,
}

/// Where the parts of an annotated formula lie.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    /// The name.
    pub name: Span,
    /// The role, without any suffix.
    pub role: Span,
    /// What kind of formula it is.
    pub body: Body,
    /// The source and useful information; empty if there are none.
    pub annotations: Span,
}

/// A statement that is known to be well formed.
#[derive(Debug)]
pub enum Outline {
    /// An annotated formula.
    Formula(Parts),
    /// An include directive, with the names that it selects.
    Include { file: Span, selection: Option<Vec<Span>> },
}

/// Whether the first line of `text` opens a statement.
pub fn opens_statement(text: &[u8]) -> bool {
    let mut after = KEYWORDS.iter().filter_map(|keyword| text.strip_prefix(*keyword));
    after.any(|rest| rest.iter().find(|&&byte| byte != b' ') == Some(&b'('))
}

impl Grammar {
    /// Reads the statement that `text` starts with, and returns its length too.
    #[inline]
    pub fn statement<const KEEP: bool>(&mut self, text: &[u8]) -> Parsed<(Outline, usize)> {
        let mut cursor = Cursor::new(text);
        let keyword = cursor.lower_word().unwrap_or_default().of(text);
        if !matches!(keyword, b"cnf" | b"fof") && !KEYWORDS.contains(&keyword) {
            return Cursor::new(text).fail(STATEMENT);
        }
        cursor.expect(b'(', "`(`")?;
        let outline = match keyword {
            b"include" => include(&mut cursor)?,
            _ => Outline::Formula(self.annotated::<KEEP>(&mut cursor, keyword)?),
        };
        cursor.expect(b'.', "the `.` that ends a statement")?;
        Ok((outline, cursor.at))
    }

    #[inline(always)]
    fn annotated<const KEEP: bool>(
        &mut self,
        cursor: &mut Cursor,
        keyword: &[u8],
    ) -> Parsed<Parts> {
        let Some(name) = cursor.name() else { return cursor.fail("the formula's name") };
        cursor.expect(b',', "`,` after the name")?;
        let Some(role) = cursor.lower_word() else { return cursor.fail("a role, such as `axiom`") };
        if cursor.peek() == b'-' && { *cursor }.operator() == b"-" {
            cursor.at += 1;
            cursor.at = self.general_term(*cursor)?;
        }
        cursor.expect(b',', "`,` after the role")?;
        let body;
        (body, cursor.at) = self.body::<KEEP>(*cursor, keyword)?;

        let mut annotations = Span::default();
        let mut closing = match keyword {
            b"cnf" | b"tcf" => "`|`, `,` or `)`",
            _ => "a connective, `,` or `)`",
        };
        if cursor.eat(b',') {
            cursor.peek();
            let start = cursor.at;
            cursor.at = self.general_term(*cursor)?;
            closing = "`,` or `)`";
            if cursor.eat(b',') {
                if cursor.peek() != b'[' {
                    return cursor.fail("`[`");
                }
                cursor.at = self.general_term(*cursor)?;
                closing = "`)`";
            }
            annotations = cursor.since(start);
        }
        cursor.expect(b')', closing)?;
        Ok(Parts { name, role, body, annotations })
    }

    #[inline(always)]
    fn body<const KEEP: bool>(&mut self, cursor: Cursor, keyword: &[u8]) -> Parsed<(Body, usize)> {
        let clause = |end| (if KEEP { Body::Clause } else { Body::Formula }, end);
        let loose = match keyword {
            b"cnf" => return self.clause::<KEEP>(cursor, Form::Cnf).map(clause),
            b"fof" => Some(Form::Fof),
            b"tpi" => None,
            _ if is_typing(cursor) => {
                return Ok((Body::Type, self.typed.body(cursor, keyword == b"thf")?));
            }
            b"tcf" => return self.clause::<KEEP>(cursor, Form::Tcf).map(clause),
            b"tff" => Some(Form::Tff),
            _ => None,
        };
        // A formula that is no clause is read twice at most, which keeps both readings simple.
        if KEEP
            && let Some(form) = loose
            && let Ok(end) = self.clause::<true>(cursor, form)
            && matches!(cursor.moved_to(end).peek(), b',' | b')')
        {
            return Ok(clause(end));
        }
        let end = match keyword {
            b"fof" | b"tpi" => self.fof(cursor),
            _ => self.typed.body(cursor, keyword == b"thf"),
        };
        Ok((Body::Formula, end?))
    }

    /// Reads a term of the annotation language, and returns the offset after it.
    pub fn general_term(&mut self, mut cursor: Cursor) -> Parsed<usize> {
        self.closers.clear();
        loop {
            let mut list = false;
            match cursor.peek() {
                b'[' => {
                    cursor.at += 1;
                    list = true;
                    if !cursor.eat(b']') {
                        self.closers.push(b']');
                        continue;
                    }
                }
                b'$' => cursor.at = self.formula_data(cursor)?,
                _ => match cursor.head() {
                    Some((Head::Functor, _)) if cursor.eat(b'(') => {
                        self.closers.push(b')');
                        continue;
                    }
                    Some(_) => {}
                    None => return cursor.fail("a name, number or list"),
                },
            }
            while list || !cursor.eat(b':') {
                let Some(&closer) = self.closers.last() else { return Ok(cursor.at) };
                if cursor.eat(b',') {
                    break;
                }
                list = closer == b']';
                cursor.expect(closer, if list { "`,` or `]`" } else { "`,` or `)`" })?;
                self.closers.pop();
            }
        }
    }

    /// Reads `$fof(...)` or its like. Formulae hold no annotations, so calls nest no further.
    #[cold]
    fn formula_data(&mut self, mut cursor: Cursor) -> Parsed<usize> {
        let tags = ["$cnf", "$fof", "$fot", "$tff", "$thf"];
        let Some(tag) = tags.into_iter().find(|tag| cursor.keyword(tag)) else {
            return cursor.fail("`$cnf`, `$fof`, `$fot`, `$tff` or `$thf`");
        };
        cursor.expect(b'(', "`(`")?;
        cursor.at = match tag {
            "$cnf" => self.clause::<false>(cursor, Form::Cnf)?,
            "$fof" => self.fof(cursor)?,
            "$fot" => self.term::<false>(&mut cursor, "a term").map(|_| cursor.at)?,
            _ => self.typed.body(cursor, tag == "$thf")?,
        };
        cursor.expect(b')', "`)`").map(|()| cursor.at)
    }
}

#[inline(always)]
fn include(cursor: &mut Cursor) -> Parsed<Outline> {
    let Some(file) = cursor.atomic_word() else {
        return cursor.fail("a file name in single quotes");
    };
    let mut selection = None;
    if cursor.eat(b',') {
        if !cursor.eat(b'*') {
            cursor.expect(b'[', "`[` or `*`")?;
            let names: &mut Vec<Span> = selection.insert(Vec::new());
            while names.is_empty() || cursor.eat(b',') {
                let Some(name) = cursor.name() else { return cursor.fail("a formula's name") };
                names.push(name);
            }
            cursor.expect(b']', "`,` or `]`")?;
        }
        if cursor.eat(b',') && cursor.name().is_none() {
            return cursor.fail("the name of a space");
        }
    }
    cursor.expect(b')', "`)`")?;
    Ok(Outline::Include { file, selection })
}

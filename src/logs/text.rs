//! Small ways of taking a prover's line apart.

/// The text of a comment line, whichever marks the prover uses.
pub fn remark(line: &[u8]) -> Option<&[u8]> {
    let marks = line.iter().take_while(|byte| matches!(byte, b'#' | b'%')).count();
    (marks > 0).then(|| line[marks..].trim_ascii_start())
}

/// Whether the line is a comment that starts with `words`.
pub fn says(line: &[u8], words: &str) -> bool {
    remark(line).is_some_and(|text| text.starts_with(words.as_bytes()))
}

/// The number that `text` starts with, and what follows it.
pub fn numbered(text: &[u8]) -> Option<(u32, &[u8])> {
    nom::character::complete::u32::<_, ()>(text).ok().map(|(rest, number)| (number, rest))
}

/// What follows the opening bracket, if the line starts a first-order TPTP statement.
pub fn statement(line: &[u8]) -> Option<&[u8]> {
    [b"cnf(", b"fof(", b"tcf(", b"tff("].iter().find_map(|keyword| line.strip_prefix(*keyword))
}

/// Splits `text` at each `separator` that is outside round brackets and quotes.
pub fn split_outside(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote, mut escaped) = (0i64, None, false);
    text.split_terminator(move |c: char| {
        match (quote, c) {
            _ if std::mem::take(&mut escaped) => {}
            (Some(_), '\\') => escaped = true,
            (Some(open), _) => quote = quote.filter(|_| c != open),
            (None, '\'' | '"') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, _) => return c == separator && depth == 0,
        }
        false
    })
}

/// The role of a clause that does or does not descend from the goal.
pub fn role(goal: bool) -> &'static str {
    if goal { "negated_conjecture" } else { "plain" }
}

/// The TPTP clause of these atoms, each with its sign. `equal(s,t)` is an equation.
pub fn disjunction<'a>(literals: impl Iterator<Item = (bool, &'a str)>) -> String {
    let mut clause = String::from("$false");
    for (positive, atom) in literals {
        let inside = atom.strip_prefix("equal(").and_then(|rest| rest.strip_suffix(')'));
        let sides: Vec<_> = inside.into_iter().flat_map(|both| split_outside(both, ',')).collect();
        clause += if positive { "|" } else { "|~" };
        // In `equal(s,t)=f(u)` the brackets do not match, and `equal` is a function.
        if sides.len() == 2 && split_outside(atom, '=').count() == 1 {
            clause += &sides.join("=");
        } else {
            clause += atom;
        }
    }
    clause
}

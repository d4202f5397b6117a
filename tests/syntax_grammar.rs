//! The parser accepts the language of `grammar/tptp.bnf`, and nothing else.
//!
//! The file is interpreted here in the slow, obvious way, both to write sentences and to judge them.
//! `TERMSPACE_CASES` sets how many are tried.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_while1};
use nom::character::complete::{char, hex_digit1, multispace1};
use nom::combinator::{all_consuming, opt};
use nom::multi::{many0, many1, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use termspace::syntax::{Reader, Stream};

#[derive(Debug)]
enum Form {
    Text(String),
    Range(char, char),
    Rule(&'static str),
    Sequence(Vec<Form>),
    Choice(Vec<Form>),
    Repeat(Box<Form>),
    Except(Box<Form>, Box<Form>),
}

type Read<T> = IResult<&'static str, T>;

fn gap(input: &'static str) -> Read<()> {
    many0(alt((multispace1, preceded(char('#'), alt((is_not("\n"), tag("")))))))
        .map(drop)
        .parse(input)
}

fn mark(mark: char) -> impl FnMut(&'static str) -> Read<char> {
    move |input| preceded(gap, char(mark)).parse(input)
}

fn name(input: &'static str) -> Read<&'static str> {
    preceded(gap, take_while1(|c: char| c.is_ascii_alphabetic() || c == '_')).parse(input)
}

fn text(input: &'static str) -> Read<String> {
    let quoted = |quote| delimited(tag(quote), is_not(quote), tag(quote)).map(String::from);
    let code = preceded(tag("U+"), hex_digit1)
        .map_opt(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
    preceded(gap, alt((quoted("\""), quoted("'"), code.map(String::from)))).parse(input)
}

fn primary(input: &'static str) -> Read<Form> {
    alt((
        separated_pair(text, tag(".."), text)
            .map_opt(|(low, high)| Some(Form::Range(low.parse().ok()?, high.parse().ok()?))),
        text.map(Form::Text),
        name.map(Form::Rule),
        delimited(mark('('), choice, mark(')')),
        delimited(mark('['), choice, mark(']'))
            .map(|form| Form::Choice(vec![form, Form::Sequence(Vec::new())])),
        delimited(mark('{'), choice, mark('}')).map(|form| Form::Repeat(form.into())),
    ))
    .parse(input)
}

fn choice(input: &'static str) -> Read<Form> {
    let factor = (primary, opt(preceded(mark('-'), primary))).map(|pair| match pair {
        (form, Some(exception)) => Form::Except(form.into(), exception.into()),
        (form, None) => form,
    });
    separated_list1(mark('|'), many1(factor).map(Form::Sequence)).map(Form::Choice).parse(input)
}

fn is_lexical(rule: &str) -> bool {
    rule.starts_with(char::is_uppercase)
}

impl Form {
    fn parts(&self) -> Vec<&Form> {
        match self {
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().collect(),
            Self::Repeat(form) | Self::Except(form, _) => vec![form],
            _ => Vec::new(),
        }
    }

    fn texts(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            _ => self.parts().into_iter().flat_map(Self::texts).collect(),
        }
    }
}

struct Grammar {
    rules: BTreeMap<&'static str, Form>,
    /// The texts that rules about tokens quote.
    fixed: Vec<String>,
}

/// Finds every place where a form can end, within characters or within tokens.
struct Matcher<'a> {
    grammar: &'a Grammar,
    items: &'a [String],
    lexical: bool,
    known: HashMap<(&'static str, usize), BTreeSet<usize>>,
}

impl Matcher<'_> {
    fn ends(&mut self, form: &Form, start: usize) -> BTreeSet<usize> {
        let item = self.items.get(start);
        let one = |fits: bool| fits.then_some(start + 1).into_iter().collect();
        match form {
            Form::Text(text) if self.lexical => {
                let wanted = characters(text);
                let fits = self.items[start..].starts_with(&wanted);
                fits.then_some(start + wanted.len()).into_iter().collect()
            }
            Form::Text(text) => one(item == Some(text)),
            Form::Range(low, high) => {
                one(item.is_some_and(|item| item.starts_with(|c| (*low..=*high).contains(&c))))
            }
            Form::Rule(rule) if is_lexical(rule) && !self.lexical => {
                one(item.is_some_and(|token| self.grammar.spells(form, token)))
            }
            Form::Rule(rule) => {
                if !self.known.contains_key(&(*rule, start)) {
                    let ends = self.ends(&self.grammar.rules[rule], start);
                    self.known.insert((rule, start), ends);
                }
                self.known[&(*rule, start)].clone()
            }
            Form::Sequence(parts) => parts.iter().fold([start].into(), |starts, part| {
                starts.into_iter().flat_map(|start| self.ends(part, start)).collect()
            }),
            Form::Choice(parts) => parts.iter().flat_map(|part| self.ends(part, start)).collect(),
            Form::Repeat(form) => {
                let (mut ends, mut pending) = (BTreeSet::new(), vec![start]);
                while let Some(end) = pending.pop() {
                    if ends.insert(end) {
                        pending.extend(self.ends(form, end));
                    }
                }
                ends
            }
            Form::Except(form, other) => &self.ends(form, start) - &self.ends(other, start),
        }
    }
}

fn characters(text: &str) -> Vec<String> {
    text.chars().map(String::from).collect()
}

impl Grammar {
    fn load() -> Self {
        let rule = terminated(separated_pair(name, mark('='), choice), mark(';'));
        let file = include_str!("../grammar/tptp.bnf");
        let (_, rules) = all_consuming(terminated(many1(rule), gap)).parse(file).unwrap();
        let syntactic = rules.iter().filter(|(name, _)| !is_lexical(name));
        let fixed: BTreeSet<_> = syntactic.flat_map(|(_, form)| form.texts()).collect();
        Self { rules: rules.into_iter().collect(), fixed: fixed.into_iter().collect() }
    }

    fn matcher<'a>(&'a self, items: &'a [String], lexical: bool) -> Matcher<'a> {
        Matcher { grammar: self, items, lexical, known: HashMap::new() }
    }

    fn spells(&self, form: &Form, token: &str) -> bool {
        let items = characters(token);
        self.matcher(&items, true).ends(form, 0).contains(&items.len())
    }

    fn accepts(&self, text: &str) -> bool {
        let items = characters(text);
        let mut matcher = self.matcher(&items, true);
        let (mut tokens, mut at) = (Vec::new(), 0);
        while at < items.len() {
            if let Some(end) = matcher.ends(&Form::Rule("BLANK"), at).pop_last() {
                at = end;
                continue;
            }
            let rest = items[at..].concat();
            let fixed = self.fixed.iter().filter(|text| rest.starts_with(*text));
            let ends = fixed.map(|text| at + text.len());
            let Some(end) = ends.chain(matcher.ends(&Form::Rule("TOKEN"), at)).max() else {
                return false;
            };
            tokens.push(items[at..end].concat());
            at = end;
        }
        self.matcher(&tokens, false).ends(&Form::Rule("file"), 0).contains(&tokens.len())
    }
}

/// Writes random sentences.
struct Writer<'a> {
    grammar: &'a Grammar,
    random: Pcg64,
    /// How deep each rule's shallowest expansion is.
    heights: BTreeMap<&'static str, u32>,
    used: BTreeSet<&'static str>,
    /// How many more free choices there are, before the sentence is closed by the shortest way.
    fuel: u32,
}

impl<'a> Writer<'a> {
    fn new(grammar: &'a Grammar, seed: u64) -> Self {
        let (heights, used) = Default::default();
        let mut writer =
            Self { grammar, random: Pcg64::seed_from_u64(seed), heights, used, fuel: 0 };
        for (name, form) in grammar.rules.iter().cycle().take(grammar.rules.len() * 20) {
            writer.heights.insert(name, writer.height(form) + 1);
        }
        writer
    }

    fn height(&self, form: &Form) -> u32 {
        let heights = form.parts().into_iter().map(|part| self.height(part));
        match form {
            Form::Rule(rule) => self.heights.get(rule).copied().unwrap_or(1000),
            Form::Choice(_) => heights.min().unwrap(),
            Form::Repeat(_) => 0,
            _ => heights.max().unwrap_or(0),
        }
    }

    fn free(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// Tokens, or the characters of one if `lexical`.
    fn write(&mut self, form: &Form, lexical: bool) -> Vec<String> {
        match form {
            Form::Text(text) => vec![text.clone()],
            Form::Range(low, high) => {
                let high =
                    if self.random.random_bool(0.9) { *high.min(low.max(&'~')) } else { *high };
                vec![self.random.random_range(*low..=high).into()]
            }
            Form::Rule(rule) => {
                self.used.insert(rule);
                let parts = self.write(&self.grammar.rules[rule], is_lexical(rule));
                if is_lexical(rule) { vec![parts.concat()] } else { parts }
            }
            Form::Sequence(parts) => {
                parts.iter().flat_map(|part| self.write(part, lexical)).collect()
            }
            Form::Choice(parts) => {
                let part = if lexical || parts.len() == 1 || self.free() {
                    parts.choose(&mut self.random)
                } else {
                    parts.iter().min_by_key(|part| self.height(part))
                };
                self.write(part.unwrap(), lexical)
            }
            Form::Repeat(form) => {
                let mut parts = Vec::new();
                while self.random.random_bool(0.35) && (lexical || self.free()) {
                    parts.extend(self.write(form, lexical));
                }
                parts
            }
            Form::Except(form, other) => loop {
                let parts = self.write(form, lexical);
                if !self.grammar.spells(other, &parts.concat()) {
                    return parts;
                }
            },
        }
    }

    fn tokens(&mut self, rule: &'static str) -> Vec<String> {
        self.fuel = self.random.random_range(2..50);
        self.write(&Form::Rule(rule), false)
    }

    /// Drops, adds, replaces or swaps one of `parts`.
    fn mutate(&mut self, parts: &mut Vec<String>) {
        let at = self.random.random_range(0..parts.len() - 1);
        let new = match self.random.random_range(0..5) {
            0 => self.tokens("TOKEN").concat(),
            1 => parts.choose(&mut self.random).unwrap().clone(),
            _ => self.grammar.fixed.choose(&mut self.random).unwrap().clone(),
        };
        match self.random.random_range(0..4) {
            0 => drop(parts.remove(at)),
            1 => parts.insert(at, new),
            2 => parts[at] = new,
            _ => parts.swap(at, at + 1),
        }
    }
}

fn cases() -> usize {
    std::env::var("TERMSPACE_CASES").map_or(3000, |cases| cases.parse().unwrap())
}

/// The parser's verdict, which must not depend on whether clauses are kept.
fn parses(text: &str) -> bool {
    let [mut reading, mut checking] = [0, 1].map(|_| Reader::new(text.as_bytes()));
    let read: Vec<_> = std::iter::from_fn(|| reading.read().map(Result::err)).collect();
    let checked: Vec<_> = std::iter::from_fn(|| checking.check().map(Result::err)).collect();
    assert_eq!(read, checked, "{text}");
    read.iter().all(Option::is_none)
}

#[test]
fn every_sentence_of_the_grammar_parses_with_any_blanks_between_its_tokens() {
    let grammar = Grammar::load();
    let mut writer = Writer::new(&grammar, 1);
    writer.tokens("TOKEN");
    for _ in 0..cases() * 3 {
        let mut text = String::new();
        for token in writer.tokens("file") {
            text += &(token + &writer.tokens("BLANK").concat() + "\n");
        }
        assert!(parses(&text), "{text}");
    }
    let unused: Vec<_> = grammar.rules.keys().filter(|rule| !writer.used.contains(*rule)).collect();
    assert!(unused.is_empty(), "no sentence used {unused:?}");
}

#[test]
fn a_mutated_sentence_parses_exactly_if_the_grammar_allows_it() {
    let grammar = Grammar::load();
    let mut writer = Writer::new(&grammar, 2);
    let mut accepted = 0;
    for case in 0..cases() {
        let mut parts = writer.tokens("statement");
        // Without blanks, tokens run into each other. Mutating characters tries the rules for tokens.
        let blank = if case % 3 == 0 { " " } else { "" };
        if case % 3 == 2 {
            parts = characters(&parts.concat());
        }
        writer.mutate(&mut parts);
        let text = parts.join(blank);
        let verdict = grammar.accepts(&text);
        assert_eq!(parses(&text), verdict, "{text}");
        accepted += usize::from(verdict);
    }
    assert!((cases() / 20..cases() / 2).contains(&accepted), "{accepted} mutants were sentences");
}

#[test]
fn a_stream_that_pauses_after_any_token_reads_as_the_whole_text_does() {
    let grammar = Grammar::load();
    let mut writer = Writer::new(&grammar, 3);
    let generated = (0..cases()).map(|case| {
        let mut parts = writer.tokens("statement");
        if case % 2 == 0 {
            writer.mutate(&mut parts);
        }
        parts.join("\n")
    });
    for text in generated.chain(["thf(a,axiom,(<~>\n)).".into()]) {
        let mut reader = Reader::new(text.as_bytes());
        let whole = Vec::from_iter(std::iter::from_fn(|| reader.read().map(Result::err)));
        for (end, _) in text.match_indices('\n') {
            let (first, second) = text.as_bytes().split_at(end + 1);
            let mut stream = Stream::default();
            stream.feed(first);
            let mut read = Vec::from_iter(std::iter::from_fn(|| stream.read().map(Result::err)));
            stream.feed(second);
            stream.finish();
            read.extend(std::iter::from_fn(|| stream.read().map(Result::err)));
            assert_eq!(read, whole, "{text} cut at {end}");
        }
    }
}

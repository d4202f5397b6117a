//! Reading TPTP: errors and recovery, nesting, streams, clauses and origins.

use termspace::logic::{Bank, Derivation, Facts, Rule, Search, show_clause};
use termspace::syntax::{ClauseBuilder, Event, Origin, Reader, STREAM_LIMIT, Statement, Stream};

/// Each statement's name, and each error.
fn outline(text: impl AsRef<[u8]>) -> Vec<String> {
    let mut reader = Reader::new(text.as_ref());
    let next = || {
        Some(match reader.read()? {
            Ok(Event::Statement(statement)) => statement.name().into(),
            Ok(event) => format!("{event:?}"),
            Err(error) => error.to_string(),
        })
    };
    std::iter::from_fn(next).collect()
}

fn with_statement<T>(text: &str, look: impl FnOnce(Statement) -> T) -> T {
    match Reader::new(text.as_bytes()).read() {
        Some(Ok(Event::Statement(statement))) => look(statement),
        other => panic!("no statement: {other:?}"),
    }
}

fn clause(text: &str) -> Result<String, String> {
    let (mut builder, mut bank) = (ClauseBuilder::default(), Bank::default());
    with_statement(text, |statement| match builder.build(&statement, &mut bank) {
        Ok(clause) => Ok(show_clause(&bank, clause).to_string()),
        Err(error) => {
            assert!(bank.is_empty(), "a refused statement left terms behind");
            Err(error.to_string())
        }
    })
}

#[test]
fn an_error_gives_line_column_expectation_and_the_users_text() {
    for (text, message) in [
        ("cnf(a,axiom,\n  p(X,)).", "2:7: expected a term, found `)` after `p(X,`"),
        ("cnf(a,axiom,p(\n\n", "1:15: expected a term, found the end of the input"),
        ("cnf(a,axiom,'p).", "1:13: the quote in `'p).` is never closed"),
        ("cnf(a,axiom,'').", "1:13: `''` is an empty name"),
        ("\n/* cnf(a,axiom,p).\n", "2:1: the comment that `/*` opens is never closed"),
        ("cnf('é',axiom p).", "1:15: expected `,` after the role, found `p` after `cnf('é',axiom`"),
        ("cnf(\u{1b}", "1:5: expected the formula's name, found `\\u{1b}` after `cnf(`"),
    ] {
        assert_eq!(outline(text), [message]);
    }
}

#[test]
fn reading_goes_on_after_an_error_and_reports_each_fault_once() {
    for fault in [
        "cnf(x,axiom,p | | 'q). r').",
        "cnf(x,axiom,p)",
        "cnf(x,axiom,p(a).",
        "fof(x,axiom,p & q | r\n  & s(1.5)\n  & t).",
        "cnf(x,axiom,'open).",
        "stray words",
    ] {
        let found = outline(format!("cnf(a,axiom,p).\n{fault}\ncnf(b,axiom,q)."));
        assert!(matches!(&found[..], [a, _, b] if a == "a" && b == "b"), "{fault}: {found:?}");
    }
}

#[test]
fn marks_line_ends_and_comment_bytes_that_editors_add_change_nothing() {
    let plain = outline("cnf(a,axiom,p).\n% cafe\n/* e */\ncnf(b,axiom,|).");
    let saved =
        b"\xef\xbb\xbfcnf(a,axiom,p).\r\n% caf\xe9\r\n/* \xff */\r\n\xef\xbb\xbfcnf(b,axiom,|).";

    assert_eq!(outline(saved), plain);
    assert!(plain[1].starts_with("4:13: "));
}

#[test]
fn utf_16_is_named_as_the_cause() {
    assert_eq!(outline(b"\xff\xfec\0n\0f\0"), ["1:1: the text is UTF-16; save it as UTF-8"]);
}

#[test]
fn no_kind_of_nesting_overflows_a_small_stack() {
    let nestings = [
        ("cnf(a,axiom,", "f(", "x", ")"),
        ("cnf(a,axiom,", "(", "p", ")"),
        ("cnf(a,axiom,", "p|", "p", ""),
        ("cnf(a,axiom,p,", "inference(rw,[],[", "b", ",c])"),
        ("cnf(a,axiom,p,", "[", "b", "]"),
        ("cnf(a,axiom,p,", "b:", "b", ""),
        ("fof(a,axiom,", "~", "p", ""),
        ("fof(a,axiom,", "![X]:", "p", ""),
        ("fof(a,axiom,", "(p=>", "p", ")"),
        ("tcf(a,axiom,", "(![X:s]:", "p", ")"),
        ("tff(a,axiom,", "p(q&", "p", ")"),
        ("tff(a,axiom,", "[", "p", "]"),
        ("tff(a,axiom,", "$let(c:s,c:=", "d", ",p)"),
        ("tff(a,type,", "(", "c:s", ")"),
        ("tff(a,type,c:", "list(", "s", ")"),
        ("thf(a,type,c:", "(s>", "s", ")"),
        ("thf(a,axiom,", "(f@", "x", ")"),
        ("thf(a,axiom,", "^[X:", "s", "]:X"),
    ];
    let read_all = move || {
        for (start, open, core, close) in nestings {
            let unclosed = format!("{start}{}{core}", open.repeat(50_000));
            let text = format!("{unclosed}{}).", close.repeat(50_000));
            assert_eq!(outline(&text), ["a"], "{open}");
            assert!(outline(&unclosed)[0].ends_with("found the end of the input"), "{open}");
            assert_eq!(with_statement(&text, |s| s.origin().is_some()), start.ends_with("p,"));
            assert!(clause(&text).is_ok() || !start.starts_with("cnf"));
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(read_all).unwrap().join().unwrap();
}

#[test]
fn a_stream_answers_as_soon_as_a_statement_or_a_faulty_line_is_complete() {
    let mut stream = Stream::default();
    stream.feed(b"cnf(a,axiom,p)");
    assert!(stream.read().is_none());
    stream.feed(b".");
    assert!(matches!(stream.read(), Some(Ok(Event::Statement(_)))));
    stream.feed(b"cnf(b,axiom,p q\n");
    assert!(matches!(stream.read(), Some(Err(_))));
}

#[test]
fn a_stream_refuses_a_statement_over_its_limit_and_reads_the_next() {
    let (mut stream, mut errors) = (Stream::default(), Vec::new());
    stream.feed(b"cnf(huge,axiom,");
    for _ in 0..=STREAM_LIMIT >> 20 {
        stream.feed(&[b'p'; 1 << 20]);
        errors.extend(stream.read().map(|event| event.unwrap_err().to_string()));
    }
    stream.feed(b").\ncnf(next,axiom,p).");

    assert!(matches!(&errors[..], [error] if error.contains("over the limit of 16 MiB")));
    assert!(matches!(stream.read(), Some(Ok(Event::Statement(next))) if next.name() == "next"));
}

#[test]
fn the_comments_around_a_problem_are_events() {
    let found = outline("% begin problem\r\ncnf(a,axiom,p).\n% other\n%end problem");

    assert_eq!(found, ["BeginProblem", "a", "EndProblem"]);
}

#[test]
fn a_clause_is_the_same_in_every_first_order_language() {
    for text in [
        "cnf(a,axiom,(~p(Y,f(X)) | ~ X = Y)).",
        "cnf(a,axiom,~('p'(B,'f'(A))) | $false | A != B | ~$true).",
        "tcf(a,axiom,![X:s,Y:s]:(~p(Y,f(X)) | X != Y)).",
        "fof(a,axiom,(![X]: ![Y]: ((~p(Y,f(X))) | (X != Y)))).",
        "tff(a,axiom,![X:list(s),Y]:(~p(Y,f(X)) | ~(X = Y))).",
    ] {
        assert_eq!(clause(text).unwrap(), "~p(X0,f(X1)) | X1 != X0", "{text}");
    }
}

#[test]
fn quotes_stay_only_where_they_change_the_meaning() {
    let built = clause(r#"cnf(a,axiom,p('q','X',`X,'1',1,"q",'it\'s'))."#);

    assert_eq!(built.unwrap(), r#"p(q,'X','X','1',1,"q",'it\'s')"#);
}

#[test]
fn variables_are_numbered_as_they_first_occur_whatever_their_names() {
    let names =
        (0..300).rev().flat_map(|n| [format!("X{n}"), format!("X0{n}"), format!("Long_name{n}")]);
    let names = names.collect::<Vec<_>>().join(",");
    let numbers = (0..900).map(|n| format!("X{n}")).collect::<Vec<_>>().join(",");

    let built = clause(&format!("cnf(a,axiom,p({names}) | q({names}))."));

    assert_eq!(built.unwrap(), format!("p({numbers}) | q({numbers})"));
}

#[test]
fn one_builder_serves_many_clauses_and_banks() {
    let (mut builder, mut banks) = (ClauseBuilder::default(), [Bank::default(), Bank::default()]);
    for (bank, body, expected) in [
        (0, "p(X,a,Y)", "p(X0,a,X1)"),
        (1, "q(Y,b,a(X),a)", "q(X0,b,a(X1),a)"),
        (0, "q(b,a) | p(a)", "q(b,a) | p(a)"),
        (1, "p(X,a,X)", "p(X0,a,X0)"),
    ] {
        let bank = &mut banks[bank];
        with_statement(&format!("cnf(name,hypothesis,{body})."), |statement| {
            let clause = builder.build(&statement, bank).unwrap();
            assert_eq!(show_clause(bank, clause).to_string(), expected);
        });
    }
}

#[test]
fn what_is_no_first_order_clause_is_refused_by_name() {
    for text in [
        "fof(a,axiom,p & q).",
        "fof(a,axiom,?[X]: p(X)).",
        "fof(a,axiom,~(p | q)).",
        "fof(a,axiom,(![X]: p(X)) | (![X]: q(X))).",
        "tff(a,axiom,p(q | r)).",
        "tff(a,type,p: $o).",
        "thf(a,axiom,p).",
    ] {
        assert_eq!(clause(text).unwrap_err(), "1:1: a is not a first-order clause", "{text}");
    }
}

#[test]
fn an_origin_is_the_generating_step_within_its_simplifications() {
    let origin = |rule, parents, simplifications| {
        Some(Origin { rule, parents, simplifications, ..Origin::default() })
    };
    let (a, b) = (Some("a"), Some("'b c'"));
    for (source, expected) in [
        ("file('p.p',x)", origin(Rule::Input, [None; 2], 0)),
        ("inference(split_conjunct,[],[a])", origin(Rule::Input, [None; 2], 0)),
        ("inference(resolution,[],[a,'b c'])", origin(Rule::Binary, [a, b], 0)),
        ("inference(er,[status(thm)],[a])", origin(Rule::Unary, [a, None], 0)),
        ("inference(novel,[],[a:[bind(X,$fot(c))],'b c'])", origin(Rule::Other, [a, b], 0)),
        ("inference(rw,[],[inference(sr,[],[a,c]),d])", origin(Rule::Simplified, [a, None], 2)),
        ("inference(rw,[],[inference(spm,[],[a,'b c']),d])", origin(Rule::Binary, [a, b], 1)),
        ("a", origin(Rule::Simplified, [a, None], 0)),
        ("unknown", None),
    ] {
        with_statement(&format!("cnf(x,plain,p,{source})."), |statement| {
            assert_eq!(statement.origin(), expected, "{source}");
        });
    }
}

#[test]
fn premises_are_the_names_at_any_depth_of_a_source() {
    let source = "inference(r,[x],[inference(s,[],[a:[y],theory(equality)]),inference(t,[],[]),\
                  inference(u,[],[2,b]):z,c]),[note]";

    with_statement(&format!("cnf(x,plain,p,{source})."), |statement| {
        assert_eq!(statement.premises().collect::<Vec<_>>(), ["a", "2", "b", "c"]);
    });
}

#[test]
fn depth_and_size_follow_from_the_parents_unless_they_are_stated() {
    let mut search = Search::default();
    let derivation = Some(Derivation { depth: 2, size: 3, ..Derivation::default() });
    search.push(&[], Facts { goal: false, derivation });
    let resolve = |source: &str| {
        with_statement(&format!("cnf(x,plain,p,{source})."), |statement| {
            let found = statement.origin().unwrap().resolve(&search, |n| (n == "a").then_some(0));
            (found.depth, found.size, found.parents)
        })
    };

    assert_eq!(resolve("inference(spm,[],[a,a])"), (3, 7, [Some(0); 2]));
    assert_eq!(resolve("inference(spm,[],[lost,a])"), (3, 4, [None, Some(0)]));
    assert_eq!(resolve("inference(rw,[],[a,a])"), (2, 3, [Some(0), None]));
    assert_eq!(resolve("inference(er,[depth(8)],[a]),[size(9)]"), (8, 9, [Some(0), None]));
}

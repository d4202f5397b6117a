//! What is learned from each kind of log.
//!
//! The fixtures are runs of E and SPASS on `fixtures/logs/relay.p`, but for Vampire's, which is written.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::Path;
use std::{env, fs};

use flate2::write::GzEncoder;
use termspace::logic::{Derivation, Evidence, Facts, Label, Rule, show_clause};
use termspace::logs::{self, Log, Unusable};

const PROVED: [&str; 8] = [
    "e26-training",
    "e32-training",
    "e26-tstp",
    "e26-pcl",
    "e26-given",
    "e26-proof",
    "spass",
    "vampire-written",
];

fn fixture(name: &str) -> String {
    fs::read_to_string(format!("fixtures/logs/{name}.log")).unwrap()
}

fn read(text: impl AsRef<[u8]>) -> Result<Log, Unusable> {
    logs::read(text.as_ref(), None)
}

fn without(text: &str, unwanted: impl Fn(&str) -> bool) -> String {
    text.split_inclusive('\n').filter(|line| !unwanted(line)).collect()
}

fn clauses(log: &Log) -> Vec<(String, Label, Facts)> {
    let search = &log.proof.search;
    let text = |number| show_clause(&search.bank, search.clause(number)).to_string();
    (0..search.len()).map(|n| (text(n), log.proof.labels[n], *search.facts(n))).collect()
}

/// The label and facts of the last clause that reads so.
fn find(log: &Log, wanted: &str) -> (Label, Facts) {
    let (_, label, facts) =
        clauses(log).into_iter().rfind(|(text, ..)| text == wanted).expect(wanted);
    (label, facts)
}

/// The clause's derivation, and its parents' texts.
fn derivation(log: &Log, wanted: &str) -> ((Rule, u32, u32, u32), Vec<String>) {
    let Derivation { rule, depth, size, simplifications, parents } =
        find(log, wanted).1.derivation.unwrap();
    let parents = parents.iter().flatten().map(|&parent| clauses(log)[parent as usize].0.clone());
    ((rule, depth, size, simplifications), parents.collect())
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_kind_gives_its_counts_and_the_evidence_that_it_has() {
    let found = PROVED.map(|name| {
        let log = read(fixture(name)).unwrap();
        (log.positives, log.negatives, log.proof.search.initial, log.proof.evidence())
    });

    let expected = [
        (17, 16, 0, Evidence::Clause),
        (18, 16, 0, Evidence::Clause),
        (16, 17, 11, Evidence::Derivation),
        (16, 17, 11, Evidence::Derivation),
        (17, 16, 0, Evidence::Clause),
        (16, 0, 0, Evidence::Clause),
        (11, 10, 11, Evidence::Problem),
        (5, 1, 5, Evidence::Derivation),
    ];
    assert_eq!(found, expected);
}

#[test]
fn gzip_line_ends_and_comment_marks_change_nothing() {
    for text in PROVED.map(fixture) {
        let expected = clauses(&read(&text).unwrap());
        let (front, back) = text.split_at(text.len() / 2);
        for variant in [
            [gzip(front), gzip(back)].concat(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            text.replace("\n#", "\n%").replace(".#", ".%%").into(),
        ] {
            assert_eq!(clauses(&read(variant).unwrap()), expected);
        }
    }
}

#[test]
fn a_log_without_a_proof_is_refused_with_the_reason() {
    let no_proof =
        without(&fixture("e26-given"), |l| !l.starts_with('#') || l.contains("SZS output"));
    for (text, reason) in [
        (fixture("e26-limit").into_bytes(), Unusable::TimeOut),
        (fixture("e26-saturation").into(), Unusable::Saturation),
        (b"% Termination reason: Time limit\n".into(), Unusable::TimeOut),
        (b"SPASS beiseite: Ran out of time.\n".into(), Unusable::TimeOut),
        (b"# SZS status GaveUp\n".into(), Unusable::GaveUp),
        (no_proof.into(), Unusable::ProofNotShown),
        (fs::read("fixtures/logs/relay.p").unwrap(), Unusable::UnknownKind),
        (Vec::new(), Unusable::UnknownKind),
        (gzip(&fixture("e26-tstp"))[..500].into(), Unusable::CutOff),
    ] {
        assert_eq!(read(text).unwrap_err(), reason);
    }
}

#[test]
fn a_log_that_stops_within_its_proof_or_examples_is_cut_off() {
    let marks = [
        "#trainneg",
        "#trainneg",
        "['proof']",
        "'proof'",
        "$false",
        "$false",
        "-> .\nForm",
        "$false",
    ];
    for (name, mark) in PROVED.into_iter().zip(marks) {
        let text = fixture(name);
        assert_eq!(
            read(&text[..text.rfind(mark).unwrap()]).unwrap_err(),
            Unusable::CutOff,
            "{name}"
        );
    }
}

#[test]
fn a_damaged_clause_makes_a_log_unreadable() {
    for text in PROVED.map(fixture) {
        let damaged = text.replace("(north,hub)", "(north,,hub)").replace("lit(stove)", "lit(,)");
        assert!(
            matches!(read(damaged), Err(Unusable::Unreadable(why)) if why.contains("found `,`"))
        );
    }
}

#[test]
fn a_line_without_end_is_refused_before_it_fills_memory() {
    assert_eq!(logs::read(std::io::repeat(b'x'), None).unwrap_err(), Unusable::TooLarge("a line"));
}

#[test]
fn the_users_problem_serves_where_the_log_lacks_its_own_and_the_skolem_symbols_fit() {
    let initial = |name, problem: &str| {
        let log = logs::read(fixture(name).as_bytes(), Some(problem.as_bytes()))?;
        Ok((log.proof.search.initial, log.proof.evidence()))
    };

    assert_eq!(
        initial("e26-training", "cnf(a,axiom,idle(esk1_1(X)))."),
        Ok((1, Evidence::Problem))
    );
    assert_eq!(initial("e26-training", "cnf(a,axiom,idle(sK0(X)))."), Ok((0, Evidence::Clause)));
    assert_eq!(initial("e26-tstp", "cnf(a,axiom,p)."), Ok((11, Evidence::Derivation)));
    assert!(matches!(initial("e26-proof", "fof(a,axiom,p&q)."), Err(Unusable::Unreadable(_))));
}

#[test]
fn both_protocols_of_e_tell_the_same_search() {
    let [tstp, pcl] = ["e26-tstp", "e26-pcl"].map(|name| read(fixture(name)).unwrap());

    assert_eq!(clauses(&tstp), clauses(&pcl));
    assert_eq!(tstp.proof.count(Label::Unselected), 4);
}

#[test]
fn a_protocol_gives_each_clause_as_it_was_queued() {
    let log = read(fixture("e26-tstp")).unwrap();
    let unsimplified = "link(hub,backup(backup(mast)))";

    assert_eq!(find(&log, unsimplified).0, Label::Positive);
    assert_eq!(derivation(&log, unsimplified), ((Rule::Input, 0, 0, 0), vec![]));
    assert_eq!(
        derivation(&log, "link(hub,mast)"),
        ((Rule::Simplified, 0, 0, 0), vec![unsimplified.into()])
    );
    let (facts, parents) = derivation(&log, "reaches(hub,X0) | ~link(mast,X0)");
    assert_eq!((facts, parents[1].as_str()), ((Rule::Binary, 2, 2, 0), "link(hub,mast)"));
    assert!(find(&log, "~link(hub,south)").1.goal);
}

#[test]
fn the_stages_between_an_inference_and_the_queue_are_one_derivation() {
    let log = read(
        "1 : :[++p(X1),--equal(X1, f(a))] : -5 : 'eval'
         2 : :[++p(X1),--equal(X1, f(a))] : 1 : 'new_given'
         3 : :[++q(X1),--X1=f(b),--$true] : spm(2,2)
         4 : :[++q(X1),--X1=b] : cn(rw(3,2))
         5 : :[++q(b)] : er(4)
         6 : :[++q(b)] : 5 : 'eval'
         7 : :[++p(f(a))] : er(2)
         8 : :[++p(f(a))] : 7 : 'eval'
         9 : neg:[] : sr(8,2) : 'proof'",
    )
    .unwrap();
    let parent = || "p(X0) | X0 != f(a)".to_string();

    assert_eq!(derivation(&log, "q(b)"), ((Rule::Binary, 2, 2, 3), vec![parent(), parent()]));
    assert_eq!(derivation(&log, "p(f(a))"), ((Rule::Unary, 1, 1, 0), vec![parent()]));
    assert_eq!(
        [find(&log, "q(b)").0, find(&log, "p(f(a))").0],
        [Label::Unselected, Label::Positive]
    );
}

#[test]
fn only_the_last_search_of_a_schedule_counts() {
    for (name, old, end) in [
        ("e26-tstp", "north", "# Proof found"),
        ("e26-given", "north", "# Proof found"),
        ("vampire-written", "stove", "% SZS status"),
    ] {
        let text = fixture(name);
        let failed = without(&text[..text.find(end).unwrap()], |line| line.contains("'proof'"));
        let both = failed.replace(old, "other") + "% Termination reason: Time limit\n" + &text;

        assert_eq!(clauses(&read(both).unwrap()), clauses(&read(text).unwrap()), "{name}");
    }
}

#[test]
fn a_long_search_keeps_every_positive_and_a_sample_of_the_rest() {
    let (mut text, padding) = (String::new(), "x".repeat(150));
    text += "1 : :[++p] : 0 : 'eval'\n2 : :[++p] : 1 : 'new_given'\n";
    for id in (3..75_003).step_by(3) {
        text += &format!("{id} : :[++{padding}(c{id})] : spm(2,2) : 'eval'\n");
        text += &format!("{} : :[++q] : {id} : 'new_given'\n", id + 1);
        text += &format!("{} : :[++{padding}] : spm(2,2) : 'eval'\n", id + 2);
    }

    let log = logs::read(text.as_bytes().chain(&b"80000 : :[] : spm(2,75001) : 'proof'"[..]), None)
        .unwrap();

    assert_eq!((log.positives, log.negatives), (2, 24_999));
    assert_eq!(Label::ALL.map(|label| log.proof.count(label)), [0, 2_000, 20_000, 2]);
    assert_eq!(find(&log, &format!("{padding}(c75000)")).0, Label::Positive);
}

#[test]
fn given_clauses_match_the_proof_up_to_variables_order_and_sides_only() {
    let log = read(
        "#cnf(i_0_1, plain, (f(X1)=X2|~r(X1,X2)|~r(X2,X3))).
         #cnf(i_0_2, plain, (f(X1)=X2|~r(X1,X2)|~r(X1,X3))).
         #cnf(i_0_3, plain, (f(X1)!=X2|~r(X1,X2)|~r(X2,X3))).
         # SZS output start CNFRefutation
         cnf(c_0_1, plain, (~r(X1,X2)|X1=f(X3)|~r(X3,X1)), file(f,a)).
         cnf(c_0_2, plain, ($false), inference(er,[],[c_0_1])).
         # SZS output end CNFRefutation",
    );

    assert_eq!(log.unwrap().proof.labels, [Label::Positive, Label::Negative, Label::Negative]);
}

#[test]
fn vampire_gives_derivations_only_if_its_search_lines_tell_them_all() {
    let text = fixture("vampire-written");
    let whole = read(&text).unwrap();
    let no_new = read(without(&text, |line| line.starts_with("[SA] new"))).unwrap();
    let simplified = "'smoky [hall] <- (1)'(stove)";

    assert_eq!(derivation(&whole, simplified).0, (Rule::Binary, 1, 1, 1));
    assert_eq!(derivation(&whole, "warm(lamp)"), ((Rule::Other, 1, 0, 0), vec![]));
    // The proof prints the missing step, but would not for a negative.
    assert_eq!(
        find(&no_new, simplified),
        (Label::Positive, Facts { goal: true, derivation: None })
    );
    assert_eq!(no_new.proof.evidence(), Evidence::Problem);
}

#[test]
fn vampires_proof_may_be_in_tptp_or_stand_alone() {
    let text = fixture("vampire-written");
    let search = &text[..text.find("1. ! [X0]").unwrap()];
    let tptp = read(format!(
        "{search}fof(f10,plain,(\n  lit(lamp))).\ncnf(s7,plain,spl0_1).\n% SZS output end"
    ));
    let alone = read(without(&text, |line| line.starts_with("[SA]"))).unwrap();

    assert_eq!(
        tptp.map(|log| (log.positives, find(&log, "lit(lamp)").0)),
        Ok((1, Label::Positive))
    );
    assert_eq!((alone.proof.count(Label::Positive), alone.negatives), (6, 0));
    assert!(clauses(&alone).iter().all(|(text, ..)| text != "warm(stove)"));
}

#[test]
fn a_bare_refutation_gives_the_clauses_that_false_descends_from() {
    let log = read(
        "fof(end, plain, $false, inference(resolution, [], [part, 'denial'])).
         fof(part, plain, (![X]: wet(X)) | ~spl0_1, inference(avatar_component_clause, [], [rule])).
         fof(denial, negated_conjecture, ~wet(deck), inference(negate, [], [claim])).
         fof(claim, conjecture, wet(deck)).
         fof(rule, axiom, ![X]: (wet(X) & cold(X))).
         cnf(unused, axiom, dry(hold)).",
    );

    let mut found: Vec<_> =
        clauses(&log.unwrap()).into_iter().map(|(text, _, facts)| (text, facts.goal)).collect();
    found.sort();
    assert_eq!(found, [("wet(X0)".into(), false), ("~wet(deck)".into(), true)]);
}

#[test]
fn spass_clauses_lose_their_marks_and_keep_their_meaning() {
    let step =
        "Given clause: 90[1:Res:1.0,2.0] boat(u) || SkP0(x1,unit)*+ -> equal(f(u,v),x1)** SkC1.";
    let text = fixture("spass").replace("SPASS V", &format!("{step}\nSPASS V"));

    let clause = "~boat(X0) | ~'SkP0'(X1,unit) | f(X0,X2) = X1 | 'SkC1'";
    assert_eq!(find(&read(text).unwrap(), clause).0, Label::Negative);
}

/// The samples' README has a table for each prover, with a row for each log.
#[test]
#[ignore = "reads $TERMSPACE_SHARED"]
fn every_sample_log_gives_the_counts_in_its_table() {
    let folder = Path::new(&env::var_os("TERMSPACE_SHARED").unwrap()).join("logs");
    let readme = fs::read_to_string(folder.join("README.md")).unwrap();
    let (mut heads, mut rows) = (Vec::new(), 0);
    for line in readme.lines() {
        let cells: Vec<_> =
            line.split('|').skip(1).map(|cell| cell.trim_matches([' ', '`'])).collect();
        let Some(file) = cells.first().filter(|file| file.contains(".log")) else {
            heads = if cells.first() == Some(&"File") { cells } else { heads };
            continue;
        };
        rows += 1;
        let row: HashMap<_, _> = heads.iter().copied().zip(cells.iter().copied()).collect();
        let count = |heads: &[&str]| heads.iter().find_map(|head| row.get(head)?.parse().ok());
        let log = read(fs::read(folder.join(file)).unwrap());
        let reason = match row.get("Status").or(row.get("Result")).copied() {
            None => Some(Unusable::CutOff),
            Some("ResourceOut" | "-") => Some(Unusable::TimeOut),
            Some("CounterSatisfiable" | "Completion found") => Some(Unusable::Saturation),
            Some(_) => None,
        };
        assert_eq!(log.as_ref().err(), reason.as_ref(), "{file}");
        let Ok(log) = log else { continue };
        assert!(log.positives > 0, "{file}");
        if let Some(positives) = count(&["Pos", "Positive", "Given in proof"]) {
            assert_eq!(log.positives, positives, "{file}");
        }
        if !file.contains("/proof.") {
            assert_eq!(Some(log.positives + log.negatives), count(&["Active", "Given"]), "{file}");
        }
    }
    assert!(rows > 0);
}

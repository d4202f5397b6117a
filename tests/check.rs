//! `termspace check`, run as a user runs it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The exit code, stdout and stderr of a check within `folder`, where `$TPTP` is `library`.
fn check(folder: &Path, files: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_termspace"));
    command.current_dir(folder).env("TPTP", "library").arg("check").args(files);
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// Checks the first of these files, which are given by name and content.
fn check_first(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.as_ref()).unwrap();
    }
    match check(folder.path(), &[files[0].0.as_ref()]) {
        (0, out, errors) if errors.is_empty() => Ok(out.trim_end().into()),
        (1, out, errors) if out.is_empty() => Err(errors.trim_end().into()),
        other => panic!("{other:?}"),
    }
}

const THREE: &str = "cnf(a,axiom,p). cnf('b',axiom,q). cnf(3,axiom,r).";

#[test]
fn a_missing_file_fails_the_check_and_the_others_are_still_counted() {
    let (code, out, errors) = check("fixtures/syntax".as_ref(), &["absent.p", "dialects.p"]);

    assert_eq!((code, out.as_str()), (1, "dialects.p: 8 formulae\n"));
    assert!(errors.starts_with("absent.p: "));
}

#[test]
fn no_file_is_bad_usage_and_help_has_an_example() {
    assert_eq!(check(".".as_ref(), &[]).0, 2);
    assert!(check(".".as_ref(), &["--help"]).1.contains("Example:\n  termspace check "));
}

#[test]
fn an_include_is_sought_beside_its_file_and_then_in_the_library() {
    let counted = check_first(&[
        ("set/top.p", "include('near.ax'). include('Axioms/far.ax')."),
        ("set/near.ax", "cnf(a,axiom,p)."),
        ("library/near.ax", "not read"),
        ("library/Axioms/far.ax", "include('neighbour.ax')."),
        ("library/Axioms/neighbour.ax", THREE),
    ]);

    assert_eq!(counted.unwrap(), "set/top.p: 4 formulae");
}

#[test]
fn a_selection_reaches_into_nested_includes_and_ignores_needless_quotes() {
    let counted = check_first(&[
        ("top.p", "include('middle.ax',['a',b]). include('low.ax',*). include('low.ax',[3])."),
        ("middle.ax", "include('low.ax'). cnf(c,axiom,s)."),
        ("low.ax", THREE),
    ]);

    assert_eq!(counted.unwrap(), "top.p: 6 formulae");
}

#[test]
fn every_error_names_the_file_that_it_is_in() {
    let errors = check_first(&[
        (
            "top.p",
            "include('bad.ax').\ninclude('none.ax').\ninclude('low.ax',[z]).\ninclude('top.p').\ninclude('.').",
        ),
        ("bad.ax", "\ncnf(a,axiom,)."),
        ("low.ax", THREE),
    ]);

    assert_eq!(
        errors.unwrap_err().lines().collect::<Vec<_>>(),
        [
            "bad.ax:2:13: expected a literal, found `)` after `cnf(a,axiom,`",
            "top.p:2:1: cannot include `none.ax`: it is neither beside this file nor in library",
            "top.p:3:1: cannot include `low.ax`: it has no formula `z`",
            "top.p:4:1: cannot include `top.p`: it includes itself",
            "top.p:5:1: cannot include `.`: it is not a regular file",
        ]
    );
}

#[test]
fn includes_that_nest_or_multiply_without_end_are_refused() {
    let chain = |length: usize, times: usize| {
        let link = |n| format!("include('{}').", n + 1).repeat(if n < length { times } else { 0 });
        check_first(&(0..=length).map(|n| (n.to_string(), link(n))).collect::<Vec<_>>())
    };

    assert!(chain(200, 1).unwrap_err().ends_with("includes nest more than 128 deep"));
    assert!(chain(60, 2).unwrap_err().ends_with("the same files are included too often"));
}

fn shared(folder: &str) -> PathBuf {
    Path::new(&env::var_os("TERMSPACE_SHARED").expect("TERMSPACE_SHARED is not set")).join(folder)
}

#[test]
#[ignore = "reads $TERMSPACE_SHARED"]
fn every_sample_input_gets_its_expected_verdict() {
    let table = fs::read_to_string(shared("inputs/expected.tsv")).unwrap();
    assert!(table.lines().count() > 1);
    for row in table.lines().skip(1) {
        let [file, verdict, number, ..] = row.split('\t').collect::<Vec<_>>()[..] else { panic!() };
        let (code, out, errors) = check(&shared("inputs"), &[file]);
        match verdict {
            "ok" => assert_eq!((code, out), (0, format!("{file}: {number} formulae\n"))),
            _ => assert!(code == 1 && errors.starts_with(&format!("{file}:{number}:")), "{row}"),
        }
    }
}

#[test]
#[ignore = "reads $TERMSPACE_SHARED"]
fn the_syntax_problems_of_the_tptp_are_read() {
    let folder = shared("data/syn000");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    let files: Vec<_> = names.iter().map(String::as_str).filter(|n| n.ends_with(".p")).collect();

    let (code, out, errors) = check(&folder, &files);

    assert_eq!((code, out.lines().count(), errors.as_str()), (0, files.len(), ""));
}

//! `termspace classify` as a user meets it, and the files that it reads.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use termspace::classify::Examples;

const TRIANGLES: &str = "fixtures/classify/triangles.tsv";

fn classify(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_termspace")).arg("classify").args(arguments).output().unwrap()
}

#[test]
fn json_names_the_choice_and_every_map() {
    let output = classify(&[TRIANGLES, "--folds", "5", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let maps = report["maps"].as_array().unwrap();
    let map = |name: &Value| maps.iter().find(|map| map["name"] == *name).unwrap();

    assert_eq!(report["accuracy"], 1.0);
    assert_eq!(map(&report["chosen"])["rig"], "inf");
    assert_eq!(map(&"arity".into())["rig"], 0.0);
    assert_eq!(output.stdout, classify(&[TRIANGLES, "--folds", "5", "--json"]).stdout);
}

#[test]
fn predictions_follow_the_rows_and_ignore_their_classes() {
    let folder = tempfile::tempdir().unwrap();
    let [tested, written] = ["tested", "written"].map(|name| folder.path().join(name));
    fs::write(&tested, "scalene\ttriangle(a,a,a)\n\n?\ttriangle(a,b,c)\n?\ttriangle(b,a,b)\n")
        .unwrap();
    let [tested, written] = [&tested, &written].map(|path| path.to_str().unwrap());

    let output = classify(&[TRIANGLES, "--test", tested, "--predictions", written]);
    assert!(String::from_utf8_lossy(&output.stdout).ends_with("accuracy: 0.00%\n"));
    assert_eq!(fs::read_to_string(written).unwrap(), "equilateral\nscalene\nisosceles\n");

    classify(&[TRIANGLES, "--folds", "5", "--predictions", written]);
    let rows = fs::read_to_string(TRIANGLES).unwrap();
    let classes = rows.lines().skip(1).map(|row| row.split('\t').next().unwrap());
    assert!(fs::read_to_string(written).unwrap().lines().eq(classes));
}

#[test]
fn rules_are_printed_on_request() {
    let output = classify(&[TRIANGLES, "--folds", "5", "--rules"]);

    assert!(String::from_utf8_lossy(&output.stdout).contains("scalene otherwise"));
}

#[test]
fn bad_input_exits_1_and_bad_usage_2() {
    let exit = |arguments: &[&str]| classify(arguments).status.code().unwrap();

    assert_eq!(exit(&["no-such-file", "--folds", "2"]), 1);
    assert_eq!(exit(&["Cargo.toml", "--folds", "2"]), 1);
    assert_eq!(exit(&[TRIANGLES, "--folds", "151"]), 1);
    assert_eq!(exit(&[TRIANGLES]), 2);
    assert_eq!(exit(&[TRIANGLES, "--folds", "1"]), 2);
    assert_eq!(exit(&[TRIANGLES, "--folds", "2", "--test", TRIANGLES]), 2);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let plain = "pos\tf(a,X0)\nneg\t-3\n";
    for text in [
        "class\tterm\npos\tf(a,X0)\nclass\tterm\nneg\t-3",
        "class\tf(First,Second)\npos\tf(a,X0)\nneg\t-3",
        "\u{feff}Label\tBoard position\r\n\r\npos\tf(a,X0)\r\n\t\r\nneg\t-3\r\n\r\n",
        " pos \t f( 'a', Y ) \t\n  \nneg\t-3\t\t\n",
        "\"pos\"\t\"f(a,X0)\"\nneg\t-3\n",
    ] {
        assert_eq!(Examples::parse(text).unwrap().to_string(), plain, "{text:?}");
    }
}

#[test]
fn a_header_in_any_words_stands_out_among_compound_terms() {
    let rows = "pos\tf(a)\nneg\tf(b)\n".repeat(5);

    assert_eq!(Examples::parse(format!("Urteil\tStellung\n{rows}")).unwrap().to_string(), rows);
}

#[test]
fn swapped_columns_are_an_error() {
    let rows: String = (0..2000).map(|number| format!("f({number})\tpos\n")).collect();
    let error = |text: &str| Examples::parse(text).unwrap_err().to_string();

    assert_eq!(error("term\tclass\nf(a)\tpos"), "line 1: the class must come first, then the term");
    assert!(error(&rows).starts_with("line 1001: more than 1000 classes"));
}

#[test]
fn a_first_row_that_could_be_an_example_is_one() {
    for text in ["rare\ta\npos\tb\npos\tc\n", "label\tterm\nlabel\tb\n"] {
        assert_eq!(Examples::parse(text).unwrap().to_string(), text);
    }
}

#[test]
fn a_bad_row_gets_its_line_and_its_cause() {
    for (row, cause) in [
        (&b"pos f(a)"[..], "expected a class, a tab and a term, found only one field"),
        (b"pos\tf(a)\t3", "expected a class, a tab and a term, found 3 fields"),
        (b"\tf(a)", "the class is empty"),
        (b"pos\tf(a,,b)", "expected a term, found `,` after `f(a,`"),
        (b"pos\tf(a", "expected one complete term, found `f(a`"),
        (b"pos\t<b>", "expected one complete term, found `<b>`"),
        (b"pos\tp | q", "expected one complete term, found `p | q`"),
        (b"pos\ta=b).", "expected one complete term, found `a=b).`"),
        (b"pos\tf(\xff)", "the text is not UTF-8"),
    ] {
        let text = [b"class\tterm\r\nneg\ta\r\n\r\n", row, b"\r\nneg\tb\r\n"].concat();

        assert_eq!(Examples::parse(text).unwrap_err().to_string(), format!("line 4: {cause}"));
    }
}

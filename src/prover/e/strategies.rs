//! Base strategies for E: orderings, literal selection and preprocessing that succeed on different problems.
//!
//! Every option is one that both E 2.6 and E 3.2.5 have, and every strategy is complete unless it has `--sine`.

use crate::prover::Strategy;

macro_rules! strategy {
    ($name:literal, $($options:literal),+) => {
        Strategy {
            name: $name,
            options: concat!(
                "--simul-paramod --forward-context-sr --presat-simplify -c1 ",
                "--destructive-er --destructive-er-aggressive --strong-destructive-er ",
                "-H(1*ConjectureRelativeSymbolWeight(SimulateSOS,0.5,100,100,100,100,1.5,1.5,1),",
                "4*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),",
                "1*FIFOWeight(PreferProcessed),",
                "4*Refinedweight(SimulateSOS,3,2,2,1.5,2))",
                $(" ", $options),+
            ),
        }
    };
}

pub const ALL: &[Strategy] = &[
    Strategy { name: "auto", options: "--auto" },
    strategy!(
        "negative",
        "-tKBO6 -Garity -winvfreqrank -WSelectNegativeLiterals --no-eq-unfolding --strong-rw-inst --sos-uses-input-types"
    ),
    strategy!(
        "unique-split",
        "-tKBO6 -Ginvfreqconjmax -wfreqrank -WSelectUnlessUniqMax --split-clauses=4 --split-reuse-defs --no-eq-unfolding --strong-rw-inst -F1"
    ),
    strategy!(
        "complex-sine",
        "-tKBO6 -Gfreq -winvfreqrank -WSelectComplexG --strong-rw-inst -F1 --sine=GSinE(CountFormulas,hypos,2.0,,2,20000,1.0)"
    ),
    strategy!(
        "precedence",
        "-tKBO6 -Gunary_first -wprecedence -WSelectMaxLComplexAvoidPosPred --split-clauses=4 --split-reuse-defs --strong-rw-inst -F1"
    ),
    strategy!(
        "horn",
        "-tKBO6 -Ginvfreq -winvfreqrank -WSelectComplexExceptUniqMaxHorn -F1 --condense"
    ),
    strategy!(
        "defined",
        "-tKBO6 -Ginvfreqconstmin -winvfreqrank -WSelectSmallestNegLit --definitional-cnf=2"
    ),
    strategy!(
        "ground",
        "-tKBO6 -Ginvfreqconstmin -warity -WSelectGrCQArEqFirst --split-clauses=4 --split-aggressive --split-reuse-defs --no-eq-unfolding -F1"
    ),
    strategy!("lpo", "-tLPO4 -Ginvfreqconstmin -WSelectCQArNTNpEqFirst --no-eq-unfolding -F1"),
    strategy!(
        "positive",
        "-tKBO6 -Ginvarity -wconstant -WPSelectComplexExceptUniqMaxHorn --no-eq-unfolding --strong-rw-inst"
    ),
    strategy!(
        "deep-sine",
        "-tKBO6 -Ginvfreq -winvarity -WSelectCQArNTNpEqFirst --no-eq-unfolding --sos-uses-input-types --sine=GSinE(CountFormulas,hypos,1.2,,4,20000,1.0)"
    ),
    strategy!(
        "lpo-unique",
        "-tLPO4 -Ginvfreq -WSelectUnlessUniqMax --condense --strong-rw-inst --sos-uses-input-types"
    ),
    strategy!(
        "wide-sine",
        "-tKBO6 -Ginvfreq -wconstant -WSelectCQIPrecWNTNp --condense --no-eq-unfolding --definitional-cnf=4 -F1 --sine=GSinE(CountFormulas,hypos,4.0,,2,20000,1.0)"
    ),
    strategy!(
        "unselected",
        "-tKBO6 -Ginvfreq -wconstant -WNoSelection --no-eq-unfolding --sos-uses-input-types -F1"
    ),
    strategy!(
        "maximal",
        "-tKBO6 -Ginvfreq -winvfreqrank -WSelectMaxLComplexAvoidPosPred --no-eq-unfolding --strong-rw-inst -F1"
    ),
    strategy!(
        "split-all",
        "-tKBO6 -Ginvfreqconjmin -winvfreqrank -WSelectNewComplexAHP --split-clauses=7 --split-aggressive --split-reuse-defs -F1"
    ),
];

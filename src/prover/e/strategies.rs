//! Base strategies for E: orderings, literal selection and preprocessing that succeed on different problems.
//!
//! Every option is one that both E 2.6 and E 3.2.5 have, and every strategy is complete unless it has `--sine`.

use crate::prover::Strategy;

macro_rules! strategy {
    ($name:literal, $options:literal) => {
        Strategy::new(
            $name,
            concat!(
                "--simul-paramod --forward-context-sr --presat-simplify -c1 ",
                "--destructive-er --destructive-er-aggressive --strong-destructive-er ",
                "-H(1*ConjectureRelativeSymbolWeight(SimulateSOS,0.5,100,100,100,100,1.5,1.5,1),",
                "4*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),",
                "1*FIFOWeight(PreferProcessed),",
                "4*Refinedweight(SimulateSOS,3,2,2,1.5,2)) ",
                $options
            ),
        )
    };
}

pub const GENERAL: &[Strategy] = &[
    Strategy::new("auto", "--auto"),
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

/// E's own queues for unit equations: by the larger side, by few variables, by orientation, by the prefixes that
/// terms share with the goal's, or mixes that favour the goal.
macro_rules! queues {
    (sides) => {
        "-H(5*OrientLMaxWeight(ConstPrio,2,1,2,1,1),1*FIFOWeight(ConstPrio))"
    };
    (variables) => {
        "-H(6*Clauseweight(ConstPrio,1,2,1),2*Clauseweight(PreferGoals,1,1,1),1*FIFOWeight(ConstPrio))"
    };
    (orientation) => {
        "-H(8*Orientweight(PreferGoals,2,1,8,1,1),\
         4*ConjectureRelativeSymbolWeight(SimulateSOS,0.3,100,100,100,30,3,1,1),1*FIFOWeight(ConstPrio))"
    };
    (prefixes) => {
        "-H(12*ConjectureTermPrefixWeight(ConstPrio,0,3,0.5,5,1,2,1,2),\
         4*SymbolTypeweight(PreferProcessed,2,4,8,1,1,1,1),1*FIFOWeight(ConstPrio))"
    };
    (top_prefixes) => {
        "-H(8*ConjectureTermPrefixWeight(PreferNonGoals,0,3,0.5,5,0,3,1,1),\
         2*DAGweight(ConstPrio,3,1,1,1,true,true,false,true,false,false,false),1*FIFOWeight(ConstPrio))"
    };
    (goal) => {
        "-H(4*ConjectureRelativeSymbolWeight(SimulateSOS,0.3,100,100,100,50,1,1,1),\
         8*DAGweight(PreferGoals,1,2,1,0,true,false,false,true,false,false,false),\
         8*ConjectureTermPrefixWeight(ConstPrio,0,3,0.5,5,0,2,1,1.5),1*FIFOWeight(ConstPrio))"
    };
    (mixed) => {
        "-H(4*Refinedweight(PreferNonGoals,2,1,2,3,1),2*Clauseweight(PreferGoals,1,1,1),\
         3*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),1*FIFOWeight(ConstPrio))"
    };
}

macro_rules! equational {
    ($name:literal, $queues:ident, $options:literal) => {
        Strategy::new($name, concat!("--strong-rw-inst ", queues!($queues), " ", $options))
    };
}

/// Units have no literal to select, so these differ in the ordering. Equational proofs are long, and one step
/// that a map ranks badly can stop them; so some strategies follow the map less, or not at all.
pub const EQUATIONAL: &[Strategy] = &[
    Strategy::new("unit-auto", "--auto"),
    equational!(
        "unit-oriented",
        orientation,
        "-tLPO4 -Gfreq -F1 --ac-non-aggressive --prefer-general-demodulators --simul-paramod"
    ),
    equational!("unit-prefix", prefixes, "-tKBO6 -Ginvfreq -wprecrank10 -c1 -F1 --no-eq-unfolding")
        .led(0.0),
    equational!(
        "unit-top",
        top_prefixes,
        "-tKBO6 -Gunary_first -wfreqrank -c1 -F1 --no-eq-unfolding"
    ),
    Strategy::new("unit-stock", "--auto").led(0.0).insuring(),
    equational!("unit-goal", goal, "-tLPO4 -Ginvarity -F1 --presat-simplify"),
    equational!("unit-lpo", sides, "-tLPO4 -Gunary_freq --no-eq-unfolding -F1"),
    equational!(
        "unit-level",
        variables,
        "-tKBO6 -Ginvfreqconstmin -wconstant --no-eq-unfolding -F1 --prefer-general-demodulators --simul-paramod"
    ),
    equational!(
        "unit-arity",
        mixed,
        "-tKBO6 -Ginvfreqhack -winvarity -c1 -F1 --prefer-general-demodulators --simul-paramod"
    ),
    equational!(
        "unit-plain",
        mixed,
        "-tKBO6 -Ginvarity -wconstant -c1 -F1 --ac-handling=None --presat-simplify"
    ),
    Strategy::new("unit-auto-light", "--auto").led(0.45),
    equational!(
        "unit-precedence",
        mixed,
        "-tKBO6 -Gunary_first -wprecedence -c1 -F1 --presat-simplify --simul-paramod"
    ),
    equational!("unit-constants", mixed, "-tLPO4 -Gconst_max --presat-simplify --simul-paramod"),
    equational!(
        "unit-lpo-arity",
        sides,
        "-tLPO4 -Ginvarity --no-eq-unfolding -F1 --presat-simplify --simul-paramod"
    ),
];

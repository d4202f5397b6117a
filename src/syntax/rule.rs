//! What the inference rules of E, Vampire, iProver and SPASS do, by name.

use crate::logic::Rule;

/// What an inference does to its first premise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Makes a new clause. Rules not known by name count as [`Rule::Other`].
    Generate(Rule),
    /// Rewrites it or drops literals. These steps are counted.
    Simplify,
    /// Leaves it as it is, but for names and order.
    Copy,
    /// Is part of turning the problem into clauses.
    Clausify,
}

impl Step {
    /// The step that a prover calls `name`, with underscores for spaces.
    pub fn named(name: &[u8]) -> Self {
        let name = str::from_utf8(name).unwrap_or_default();
        let plain = name.strip_prefix("forward_").or(name.strip_prefix("backward_"));
        match plain.unwrap_or(name) {
            "spm"
            | "pm"
            | "sspm"
            | "resolution"
            | "superposition"
            | "paramodulation"
            | "binary_resolution"
            | "unit_resulting_resolution"
            | "extensionality_resolution"
            | "Res"
            | "SpL"
            | "SpR"
            | "PmL"
            | "PmR"
            | "OPm"
            | "MPm"
            | "OHy"
            | "SHy"
            | "SoR"
            | "EmS"
            | "URR" => Self::Generate(Rule::Binary),
            "er"
            | "ef"
            | "of"
            | "factoring"
            | "equality_resolution"
            | "equality_factoring"
            | "EqR"
            | "EqF"
            | "Fac" => Self::Generate(Rule::Unary),
            "rw"
            | "sr"
            | "csr"
            | "demodulation"
            | "subsumption_resolution"
            | "subsumption_demodulation"
            | "light_normalisation"
            | "global_subsumption"
            | "global_subsumption_just"
            | "global_propositional_subsumption"
            | "inner_rewriting"
            | "Rew"
            | "CRW"
            | "MRR"
            | "SSi"
            | "UnC"
            | "cn"
            | "ar"
            | "condense"
            | "condensation"
            | "duplicate_literal_removal"
            | "trivial_inequality_removal"
            | "equality_resolution_simp"
            | "evaluation"
            | "Obv"
            | "Con"
            | "AED" => Self::Simplify,
            "evalgc" | "reorient_equations" | "literal_reordering" | "renaming" | "copy" => {
                Self::Copy
            }
            "split_conjunct"
            | "fof_nnf"
            | "fof_simplification"
            | "assume_negation"
            | "skolemize"
            | "variable_rename"
            | "shift_quantors"
            | "distribute"
            | "cnf_transformation"
            | "nnf_transformation"
            | "ennf_transformation"
            | "negated_conjecture"
            | "flattening"
            | "rectify"
            | "skolemisation"
            | "definition_unfolding"
            | "clausify"
            | "clausification"
            | "input"
            | "Inp" => Self::Clausify,
            _ => Self::Generate(Rule::Other),
        }
    }
}

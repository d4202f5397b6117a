//! The tasks of a job array, run in turn by a stand-in for `sbatch`. `slurm.rs` has the real one, which needs root.

mod common;

use common::*;

const SBATCH: &str = r#"
    while [ "$1" != --array ]; do shift; done
    for task in ${2//,/ }; do SLURM_ARRAY_TASK_ID=$task sh "${@:5}"; done"#;

#[test]
fn tasks_bring_their_proofs_and_results_back_through_the_shared_folder() {
    let scratch = Scratch::new();
    scratch.script("sbatch", SBATCH);
    scratch.script("scancel", "");
    let path = format!("{}:{}", scratch.path("").display(), std::env::var("PATH").unwrap());
    let problems =
        ["c1", "c2"].map(|name| scratch.file(name, EASY.replace("(c)", &format!("({name})"))));
    let in_tasks = |name: &str| {
        termspace(name)
            .env("PATH", &path)
            .args(&problems)
            .option("--model", scratch.path("model"))
            .option("--slurm", scratch.path("shared"))
            .option("--prover-path", eprover())
            .arg("--json")
            .args(if name == "train" { &["--rounds", "1"][..] } else { &[] })
            .args(["--", "--auto"])
            .json()
    };

    let (round, comparison) = (in_tasks("train"), in_tasks("compare"));

    assert_eq!([&round["proved"], &comparison["stock"], &comparison["guided"]], [2; 3]);
    assert_eq!(stored_runs(&scratch.path("model"), "e").len(), 2);
    assert_eq!(std::fs::read_dir(scratch.path("shared")).unwrap().count(), 0);
}

//! `slurm`, against a real Slurm on this machine's loopback, in a network namespace of its own.

mod support;

use std::io::Write;
use std::process::Command;

use support::results::{Results, gatesmith};
use support::{Scratch, outside};

#[test]
fn the_script_has_only_unfinished_shards_and_quotes_its_folder() {
    let scratch = Scratch::new();
    let problem = "rectangle --fresh --state 'a b$(touch x)'";
    for shard in [0, 3] {
        scratch.run(&format!("prove {problem} --shard {shard}/5"));
    }
    let script = scratch.run(&format!("slurm {problem} --shards 5 --print"));
    assert!(script.contains("#SBATCH --array=1-2,4\n"), "{script}");
    scratch.write("job.sh", &script);
    for task in ["1", "2", "4"] {
        let mut shell = Command::new("sh");
        shell.env("SLURM_ARRAY_TASK_ID", task);
        scratch.output(shell, "job.sh");
    }
    assert_eq!(scratch.results("status 'a b$(touch x)'")[0]["proven"], true);
    assert!(!scratch.path("x").exists());
    scratch.ends(
        &format!("slurm {problem} --shards 5 --print"),
        0,
        "every shard is finished",
    );

    let without_slurm = gatesmith()
        .env("PATH", "")
        .args(["slurm", "gift", "--shards", "2", "--state"])
        .arg(scratch.path("other"))
        .output()
        .unwrap();
    assert_eq!(without_slurm.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&without_slurm.stderr).contains("squeue is missing"));
}

#[test]
fn a_cluster_survives_a_killed_task_and_a_requeue() {
    let tools = [
        "slurmctld",
        "slurmd",
        "sbatch",
        "munged",
        "ip",
        "pgrep",
        "unshare",
    ];
    if !tools.iter().all(|tool| outside::tool(tool).is_some()) {
        return;
    }
    // Slurm needs root, and a namespace needs privileges that many CI containers lack.
    if !Command::new("unshare")
        .args(["--net", "true"])
        .status()
        .unwrap()
        .success()
    {
        _ = writeln!(
            std::io::stderr(),
            "SKIPPED: Slurm cannot start here without a network namespace"
        );
        return;
    }
    let scratch = Scratch::new();
    scratch.write("cluster.sh", include_str!("slurm/cluster.sh"));
    let mut namespace = Command::new("unshare");
    namespace.env("GATESMITH", env!("CARGO_BIN_EXE_gatesmith"));
    scratch.output(namespace, "--net bash cluster.sh");

    assert_eq!(
        scratch.checked(&scratch.read("before.json"))[0]["proven"],
        false
    );
    assert!(scratch.read("again.log").contains("are in the queue"));
    assert!(
        scratch
            .read("resubmit.log")
            .contains("submitted shards 0 of 4")
    );
    assert!(scratch.read("run/task-1.log").contains("interrupted"));
    let (merged, listed) = (
        scratch.results("status run").remove(0),
        scratch.results("show serpent-s0").remove(0),
    );
    assert_eq!(
        (&merged["proven"], &merged["proof"]),
        (&true.into(), &listed["proof"])
    );
}

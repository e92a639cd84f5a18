"""Runs a study of every kind of task twice, the second time with a SIGKILL in mid-run, and compares.

Usage: killed_study.py DEVICE
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

RTE_TEXTS = 'text = ["sentence1", "sentence2"]'
# The stand-in's folder and columns, and the score, for each kind of task.
KINDS = {
    "classification": ("rte", f'{RTE_TEXTS}\nlabel = "label"', "accuracy"),
    "regression": ("rte", f'{RTE_TEXTS}\nlabel = "score"', "pearson"),
    "multi-label": ("rte", f'{RTE_TEXTS}\nlabel = "tags"', "micro_f1"),
    "retrieval": ("pairs", 'text = ["query", "answer"]', "ndcg_10"),
    "similarity": ("pairs", 'text = ["query", "other"]\nlabel = "closeness"', "spearman"),
}
TASK = """
[[task]]
name = "{kind}"
kind = "{kind}"
train = "data/{folder}/train.tsv"
eval = "data/{folder}/dev.tsv"
{columns}
train_size = 400
"""
STUDY = """
model = "tiny"
seeds = [1, 2]
{tasks}
[training]
epochs = 3
batch_size = 4
learning_rate = 1e-3
deterministic = true
device = "{device}"
[storage]
checkpoint_minutes = 0.005
[[method]]
name = "repina-mlp"
# Lambda is given directly, since a strength is relative to the targets' spread, which random weights make tiny.
lambda = 1e-4
[[method]]
name = "std"
"""


def start(workspace):
    return subprocess.Popen(
        ["bin/eigenscope", "run", "study.toml", "--workspace", workspace], stdout=subprocess.DEVNULL
    )


def runs_of(workspace):
    return json.loads(subprocess.check_output(["bin/eigenscope", "runs", workspace, "--json"]))


def losses(workspace, run):
    events = map(json.loads, Path(workspace, "runs", run["id"], "events.jsonl").read_text().splitlines())
    return [event["loss"] for event in events if event["type"] == "step"]


def kill_after_a_checkpoint(queue):
    while not any(Path("killed").glob("runs/*/checkpoint.h5")):
        if queue.poll() is not None:
            sys.exit("the study ended before it had a checkpoint")
        time.sleep(0.01)
    # The queue is stopped first, or it would record its worker's end.
    queue.send_signal(signal.SIGSTOP)
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{queue.pid}\n" in status.read_text():
                os.kill(int(status.parent.name), signal.SIGKILL)
    queue.kill()
    queue.wait()


def main():
    tasks = "".join(TASK.format(kind=kind, folder=own[0], columns=own[1]) for kind, own in KINDS.items())
    Path("study.toml").write_text(STUDY.format(tasks=tasks, device=sys.argv[1]))
    if start("whole").wait() != 0:
        sys.exit("the study failed")
    kill_after_a_checkpoint(start("killed"))
    time.sleep(1)
    if "interrupted" not in [run["status"] for run in runs_of("killed")]:
        sys.exit("the kill interrupted no run")
    if start("killed").wait() != 0:
        sys.exit("resuming failed")
    faults = []
    for run in runs_of("killed"):
        kind = run["configuration"]["task"]["kind"]
        name, metric = f"{run['method']} on {kind}, seed {run['seed']}", KINDS[kind][-1]
        score, same = run["scores"]["eval"][metric], losses("killed", run) == losses("whole", run)
        print(f"{name}, {run['provenance']['device']}: {metric} {score:.3f}, equal losses: {same}")
        faults += [] if same else [f"{name} lost its way in resuming"]
        faults += [] if score > 0.9 else [f"{name} did not learn"]
        faults += [f"{name}: {note}" for note in run["notes"] if "CUDA graphs" in note]
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()

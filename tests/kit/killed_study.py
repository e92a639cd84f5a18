"""Runs a study twice, the second time with a SIGKILL in mid-run, and compares. Usage: killed_study.py DEVICE"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

STUDY = """
model = "tiny"
[[task]]
name = "rte"
train = "data/rte/train.tsv"
eval = "data/rte/dev.tsv"
train_size = 400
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
# Random weights give targets with hardly any spread, which a strength would be relative to.
lambda = 1e-4
[[method]]
name = "std"
"""


def start(workspace):
    return subprocess.Popen(["bin/eigenscope", "run", "study.toml", "--workspace", workspace])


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
    # The queue first, or it would record its worker's end.
    queue.send_signal(signal.SIGSTOP)
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{queue.pid}\n" in status.read_text():
                os.kill(int(status.parent.name), signal.SIGKILL)
    queue.kill()
    queue.wait()


def main():
    Path("study.toml").write_text(STUDY.format(device=sys.argv[1]))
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
        score, same = run["scores"]["eval"]["accuracy"], losses("killed", run) == losses("whole", run)
        print(f"{run['method']} on {run['provenance']['device']}: accuracy {score:.3f}, equal losses: {same}")
        faults += [] if same else [f"{run['method']} lost its way in resuming"]
        faults += [] if score > 0.9 else [f"{run['method']} did not learn"]
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()

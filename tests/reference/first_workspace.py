"""Made tests/faults/workspace-format-1.tar.xz, which is kept as it is. A new format gets an archive beside it.

Arguments: the eigenscope program, the fault injector (which slows one run, to stop it halfway), and the archive.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import torch
import transformers
import workbench

STUDY = """name = "first"
model = "model"
probe = true
probe_train_size = 24
direct_probe = true

[[task]]
name = "mood"
train = "train.tsv"
eval = "eval.tsv"
train_size = 32
holdout_size = 8
label_noise = 0.1

[task.splits.again]
path = "eval.tsv"
size = 8

[[task]]
name = "topic"
fine_tune = false
train = "topic-train.jsonl"
eval = "topic-eval.jsonl"
eval_size = 9

[training]
epochs = 3
batch_size = 8
learning_rate = 3e-2
max_length = 16
precision = "fp32"

[storage]
snapshots = 2
probe_rows = 8

[[method]]
name = "repina-i"
lambda = [0.01, 0.1]

[[method]]
name = "poe"

[[method]]
name = "wc"
learning_rate = 1e30
"""
UNFINISHED = '\n[[method]]\nname = "lora"\nrank = 2\n'


def write_smallest_model(folder):
    workbench.write_model(folder)
    config = transformers.BertConfig.from_pretrained(folder)
    config.update({"hidden_size": 8, "intermediate_size": 16, "max_position_embeddings": 16})
    transformers.BertModel(config).save_pretrained(folder)


def train(program, injector, folder):
    study, workspace = folder / "first.toml", folder / "ws"
    study.write_text(STUDY)
    subprocess.run([program, "run", study, "--workspace", workspace], check=False)
    study.write_text(STUDY + UNFINISHED)
    stop_halfway(program, injector, study, workspace)
    add_the_windows_files(workspace)


def stop_halfway(program, injector, study, workspace):
    """Starts the study, and stops it once a new run has made three updates."""
    command, changes = [program, "run", study, "--workspace", workspace], study.with_name("changes")
    earlier = set((workspace / "runs").iterdir())
    changes.touch()
    slowly = {"FAULT_FOLDER": f"{workspace}/", "FAULT_LOG": changes, "FAULT_EFFECT": "slow", "FAULT_FILE": "events"}
    queue = subprocess.Popen(command, env={**os.environ, **slowly, "LD_PRELOAD": injector})
    while not any(
        '"type":"step","step":3' in events.read_text()
        for events in workspace.glob("runs/*/events.jsonl")
        if events.parent not in earlier
    ):
        time.sleep(0.02)
    subprocess.run([program, "stop", workspace], check=True)
    queue.wait()
    changes.unlink()


def add_the_windows_files(workspace):
    first_run = min(run.name for run in (workspace / "runs").iterdir())
    (workspace / "names.json").write_text(json.dumps({"format_version": 1, "names": {first_run: "первый"}}))
    recipe = {"format_version": 1, "name": "kept", "scope": {"study": "first"}, "panels": [{"kind": "spectrum"}]}
    (workspace / "figures").mkdir()
    (workspace / "figures/kept.json").write_text(json.dumps(recipe))


def forget_the_machine(folder):
    shutil.rmtree(folder / "ws/cache")
    for file in (folder / "ws").rglob("*.json"):
        file.write_text(file.read_text().replace(str(folder), "/elsewhere"))
    for file in folder.glob("ws/runs/*/run.json"):
        run = json.loads(file.read_text())
        run["provenance"].update(host="elsewhere", device_name="a processor")
        file.write_text(json.dumps(run, indent=2))


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def make_archive(run_study, program, injector, archive):
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        workbench.write_data(folder)
        write_smallest_model(folder / "model")
        run_study(program, injector, folder)
        forget_the_machine(folder)
        with tarfile.open(archive, "w:xz") as packed:
            for entry in sorted(folder.iterdir()):
                packed.add(entry, entry.name, filter=without_owner)


if __name__ == "__main__":
    make_archive(train, *(Path(argument).resolve() for argument in sys.argv[1:]))

"""Made tests/faults/workspace-format-1-later.tar.xz with release abbef05, which wrote format 1 with more fields.

The study "later" has that release's defaults, and its last run is stopped halfway. The study "markers" has the first
release's reading, in which NA is a class.

Arguments: as for first_workspace.py.
"""

import subprocess
import sys
from pathlib import Path

import first_workspace

SHARED = """
[training]
epochs = 3
batch_size = 8
learning_rate = 3e-3
max_length = 12
precision = "fp32"

[storage]
snapshots = 1
probe_rows = 8

[[method]]
name = "std"
"""
LATER = f"""name = "later"
defaults = 2
model = "model"
probe = true
trained_probe = true
probe_train_size = 24

[[task]]
name = "mood"
train = "train.tsv"
eval = "eval.tsv"
train_size = 32
holdout_size = 8
eval_size = 8

[[task]]
name = "topic"
fine_tune = false
train = "topic-train.jsonl"
eval = "topic-eval.jsonl"
eval_size = 9

[[task]]
name = "length"
kind = "regression"
train = "length.csv"
eval_fraction = 0.2
holdout_size = 8
{SHARED}tasks = ["mood"]

[[method]]
name = "repina-i"
tasks = ["mood"]
with = "lora"

[[method]]
name = "head-only"
tasks = ["mood", "length"]
"""
UNFINISHED = '\n[[method]]\nname = "repina-mlp"\ntasks = ["length"]\nkeep_best = true\n'
MARKERS = f"""name = "markers"
defaults = 1
model = "model"

[[task]]
name = "marked"
train = "marked.csv"
eval = "marked.csv"
skip_bad_rows = true
{SHARED}"""


def train(program, injector, folder):
    texts = [line.split("\t")[0] for line in (folder / "train.tsv").read_text().splitlines()[1:51]]
    lengths = [f'"{text}",{100 + len(text) / 4}\n' for text in texts]
    (folder / "length.csv").write_text("text,score\n" + "".join(lengths))
    marked = [f'"{text}",{("0", "1", "0", "1", "NA")[row % 5]}\n' for row, text in enumerate(texts[:20])]
    (folder / "marked.csv").write_text("text,label\n" + "".join(marked))
    for name, text in (("markers", MARKERS), ("later", LATER)):
        study = folder / f"{name}.toml"
        study.write_text(text)
        subprocess.run([program, "run", study, "--workspace", folder / "ws"], check=True)
    study.write_text(LATER + UNFINISHED)
    first_workspace.stop_halfway(program, injector, study, folder / "ws")


if __name__ == "__main__":
    first_workspace.make_archive(train, *(Path(argument).resolve() for argument in sys.argv[1:]))

"""Made tests/faults/workspace-defaults-1.tar.xz with the first release, whose defaults every method there has.

Its first runs are finished, REPINA-MLP's is stopped halfway, and the rest were stopped in the queue.

Arguments: as for first_workspace.py.
"""

import subprocess
import sys
from pathlib import Path

import first_workspace

STUDY = """name = "defaults"
model = "model"

[[task]]
name = "mood"
train = "train.tsv"
eval = "eval.tsv"
train_size = 32
holdout_size = 0
eval_size = 8

[training]
epochs = 3
batch_size = 8
max_length = 12
precision = "fp32"

[storage]
snapshots = 1
"""
FINISHED = ["std", "repina-i"]
UNFINISHED = ["repina-mlp", "wc", "r3f", "reinit", "da", "scl", "head-only", "lora"]
# The model has no room for the default numbers of tokens.
LEARNED_TOKENS = "".join(f'\n[[method]]\nname = "{name}"\ntokens = 2\n' for name in ("prefix", "prompt"))


def study_of(methods):
    return STUDY + "".join(f'\n[[method]]\nname = "{name}"\n' for name in methods)


def train(program, injector, folder):
    study = folder / "defaults.toml"
    study.write_text(study_of(FINISHED))
    subprocess.run([program, "run", study, "--workspace", folder / "ws"], check=True)
    study.write_text(study_of(FINISHED + UNFINISHED) + LEARNED_TOKENS)
    first_workspace.stop_halfway(program, injector, study, folder / "ws")


if __name__ == "__main__":
    first_workspace.make_archive(train, *(Path(argument).resolve() for argument in sys.argv[1:]))

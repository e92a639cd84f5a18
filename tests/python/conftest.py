import os
import shutil
import subprocess
from pathlib import Path

import pytest
import torch
import transformers
import workbench

ROOT = Path(__file__).parents[2]

STUDY = """
model = "model"
[[task]]
name = "mood"
train = "train.tsv"
eval = "eval.tsv"
[training]
epochs = 2
learning_rate = 1e-2
precision = "fp32"
[storage]
probe_rows = 24
[[method]]
name = "repina-i"
"""


@pytest.fixture(scope="session", autouse=True)
def bench(tmp_path_factory):
    """A folder with a tiny BERT, its task, and a workspace in which a study has run."""
    folder = tmp_path_factory.mktemp("bench")
    os.environ["PATH"] += os.pathsep + str(ROOT / "build/bin")
    os.environ["PYTHONPATH"] = os.pathsep.join(str(ROOT / part) for part in ("app/python/src", "tests/reference"))
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    os.environ["PYTHONDONTWRITEBYTECODE"] = os.environ["OMP_NUM_THREADS"] = "1"
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    workbench.write_data(folder)
    workbench.write_model(folder / "model")
    (folder / "study.toml").write_text(STUDY)
    subprocess.run(["eigenscope", "run", "study.toml", "--workspace", "results"], cwd=folder, check=True)
    return folder


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def study(bench):
    """Puts a copy of the bench's workspace at `results`."""
    shutil.copytree(bench / "results", "results")

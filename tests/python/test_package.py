"""The package as it is installed, and the examples of its manual."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import eigenscope
from conftest import ROOT


def test_it_installs_from_git_and_reads_results_without_torch(bench):
    shutil.copytree(ROOT / "app/python", "source/app/python", ignore=shutil.ignore_patterns("build", "*.egg-info"))
    git = ["git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--no-verify", "--no-gpg-sign", "-m", "Add the package"]):
        subprocess.run([*git, *command], check=True)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--target=installed"]
    address = f"git+{Path('source').absolute().as_uri()}#subdirectory=app/python"
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, address], check=True)
    assert Path("installed/eigenscope/py.typed").exists()
    assert "encoder_strength" in Path("installed/eigenscope/repina_defaults.hpp").read_text()

    version = subprocess.check_output(["eigenscope", "--version"], text=True).split()[1]
    assert Path(f"installed/eigenscope-{version}.dist-info").exists()
    script = "import sys, eigenscope as e; print(len(e.open(sys.argv[1]).runs()), 'torch' in sys.modules, e.__file__)"
    output = subprocess.check_output([sys.executable, "-c", script, bench / "results"], cwd="installed", text=True)
    assert output.split() == ["1", "False", str(Path("installed/eigenscope/__init__.py").absolute())]


def test_the_manuals_examples(bench, monkeypatch):
    # A folder takes the place of a hub id of its name, so the examples run as they are written, on a tiny model.
    shutil.copytree(bench / "model", "sentence-transformers/all-MiniLM-L6-v2")
    for name in ("train.tsv", "eval.tsv"):
        shutil.copy(bench / name, name)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", Path("cache").absolute())
    names = {}
    manual = "".join((ROOT / f"docs/{part}/python.md").read_text() for part in ("guides", "reference"))
    for language, code in re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL):
        if language == "toml":
            Path("study.toml").write_text(code)
        elif language == "python":
            exec(code, names)
        elif not code.startswith("pip"):
            subprocess.run(["bash", "-e", "-c", code], check=True)

    values = eigenscope.open("results", "study").values(name="accuracy", step="last")
    assert sorted(values.method) == ["mine", "my loop", "my repina", "repina-i"]
    assert set(eigenscope.open("results").values(name="penalty").method) == {"my loop", "my repina", "repina-i"}
    before, after = eigenscope.open("own").values(name="rankme", pooling="cls").value
    assert after < before / 1.5

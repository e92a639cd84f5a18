"""Checks and times Eigenscope's engine with this Python's PyTorch, and writes one result file. Needs no network."""

import argparse
import contextlib
import importlib.metadata
import json
import os
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

# The seconds after which a step counts as hung, so that the later ones still get their turn.
LIMITS = {"doctor": 45, "model": 90, "training": 300, "study": 120, "update": 120, "few_shot": 300}
LIMITS |= {"families": 300, "compiled": 420}
FAMILIES = ["minilm", "modernbert", "xlm-r", "smollm2"]


def commands(options):
    """Each step's command. The slowest and least reliable comes last, so that a deadline cuts only that step."""
    python = [sys.executable, "-B"]
    # The filter leaves out the tests of published checkpoints, which the kit does not include.
    cases = f"--gtest_filter=*_{options.device}-*Checkpoint.*:RealRun.*"
    bench = [*python, "bench.py", "--build", ".", "--data", "data", "--device", options.device]
    bench += ["--model", options.size, "--runs", str(options.runs)]
    families = FAMILIES if "families" in options.steps else []
    return {
        "stand-ins": [*python, "stand_ins.py", "tiny", options.size, *families],
        "doctor": ["bin/eigenscope", "doctor"],
        # The tests' small models gain nothing from threads.
        "model": ["env", "OMP_NUM_THREADS=1", "tests/bin/model_tests", cases],
        "training": ["env", "OMP_NUM_THREADS=1", "tests/bin/train_tests", cases],
        "study": [*python, "killed_study.py", options.device],
        "update": [*bench, "--compile", "no", "update"],
        "few_shot": [*bench, "few_shot"],
        "families": [*bench, "families", "--compile=no", "--tasks=rte", "--batches=16", "--families", *families],
        "compiled": [*bench, "--compile", "yes", "update"],
    }


def unpack(folder):
    with tarfile.open(Path(__file__).with_name("parts.tar.xz")) as parts:
        parts.extractall(folder, filter="tar")
    torch = importlib.metadata.distribution("torch")
    built_for = (folder / "built-for").read_text().strip()
    if built_for != f"torch-{torch.version.split('+')[0]}":
        sys.exit(f"The kit is for {built_for}, and this Python has {torch.version}: see packaging/environment-kit.yml")
    (folder / "torch").symlink_to(torch.locate_file("torch/lib"))


def take_step(command, folder, seconds):
    started = time.monotonic()
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONUNBUFFERED": "1"}
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            outcome = "passed" if process.wait(seconds) == 0 else "failed"
        except subprocess.TimeoutExpired:
            outcome = "out of time"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        log.seek(0)
        lines = log.read().splitlines()
    # Tests skip where there is no GPU, and that must not read as a pass.
    if outcome == "passed" and any(line.startswith(("[  SKIPPED ]", "[  PASSED  ] 0 ")) for line in lines):
        outcome = "skipped"
    return {"outcome": outcome, "seconds": round(time.monotonic() - started, 1), "output": lines}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", choices=LIMITS, help="all, if none is named")
    parser.add_argument("--out", type=Path, default=Path(os.environ.get("OUT", "")) / "kit-result.json")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--size", choices=["large", "small"], default="large", help="of the BERT that is timed")
    parser.add_argument("--runs", type=int, default=20, help="of the few-shot study")
    parser.add_argument("--minutes", type=float, default=15, help="after which the remaining steps are left out")
    options = parser.parse_args()
    options.steps = options.steps or list(LIMITS)
    deadline = time.monotonic() + 60 * options.minutes
    versions = {name: importlib.metadata.version(name) for name in ("torch", "transformers")}
    steps = {}
    with tempfile.TemporaryDirectory() as folder:
        unpack(Path(folder))
        for name, command in commands(options).items():
            if name in LIMITS and name not in options.steps:
                continue
            seconds = min(LIMITS.get(name, 120), max(0, deadline - time.monotonic()))
            steps[name] = step = take_step(command, folder, seconds)
            shown = [line for line in step["output"] if not line.startswith(("[ RUN ", "[       OK ]", "[----"))]
            print(
                *filter(None, shown[-30:]),
                f"== {name}: {step['outcome']} in {step['seconds']} s\n",
                sep="\n",
                flush=True,
            )
            options.out.write_text(
                json.dumps({"device": options.device, "versions": versions, "steps": steps}, indent=1)
            )
    sys.exit(any(step["outcome"] != "passed" for step in steps.values()))


if __name__ == "__main__":
    main()

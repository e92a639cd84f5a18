"""The parts of bench.py that time `eigenscope run` from its start to its end."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from contestants import HUGE_PAGES, TUNED_ALLOCATOR, model_folder, print_table


def run_study(options, text, model=None):
    """Runs a study, and returns its runs' records and the seconds that it took."""
    program = options.build / "bin/eigenscope"
    with tempfile.TemporaryDirectory() as folder:
        study, workspace = Path(folder) / "study.toml", Path(folder) / "workspace"
        study.write_text(f"name = 'bench'\nmodel = {json.dumps(model or model_folder(options.run_model))}\n{text}")
        start = time.perf_counter()
        subprocess.run([program, "run", study, "--workspace", workspace], check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        return json.loads(subprocess.check_output([program, "runs", workspace, "--json"])), seconds


def task_table(options, task):
    train, dev = (json.dumps(str(options.data / task / name)) for name in ("train.tsv", "dev.tsv"))
    return f"[[task]]\nname = '{task}'\ntrain = {train}\neval = {dev}\n"


def overhead(options):
    method = f"[[method]]\nname = 'std'\ndevice = '{options.device}'\n"
    (run,), seconds = run_study(options, "seeds = [1]\n" + task_table(options, "rte") + method)
    share = 1 - run["training_seconds"] / seconds
    print(f"All of RTE at the defaults: {seconds:.0f} s, of which {share:.1%} is not updates\n")


def precision(options):
    text = "seeds = [1, 2, 3, 4, 5]\n" + task_table(options, "sst2") + "train_size = 1000\nholdout_size = 0\n"
    text += f"[training]\nepochs = 2\nlearning_rate = 1e-4\nprecision = ['fp32', 'bf16']\ndevice = '{options.device}'\n"
    runs, _ = run_study(options, text + "[storage]\nsnapshots = 1\n[[method]]\nname = 'std'\n")
    columns = {"fp32": {}, "bf16": {}}
    for name, column in columns.items():
        own = sorted((run for run in runs if run["provenance"]["precision"] == name), key=lambda run: run["seed"])
        scores = [100 * run["scores"]["eval"]["accuracy"] for run in own]
        column["SST-2 accuracy by seed"] = ", ".join(f"{score:.1f}" for score in scores)
        column["Mean and deviation"] = f"{statistics.mean(scores):.2f} ± {statistics.stdev(scores):.2f}"
    print_table(columns)


def few_shot_study(options, runs, rows, epochs, evaluated):
    text = f"seeds = {list(range(1, runs + 1))}\n" + task_table(options, "rte")
    text += f"train_size = {rows}\nholdout_size = 0\neval_size = {evaluated}\n"
    text += f"[training]\nepochs = {epochs}\nbatch_size = 4\ndevice = '{options.device}'\n"
    return text + "[storage]\nweights = 'none'\nsnapshots = 1\nevaluations = 0\n[[method]]\nname = 'std'\n"


def small_runs(options):
    """Times the fixed cost of a run, with one that makes one update and scores eight rows."""

    def seconds(runs):
        return run_study(options, few_shot_study(options, runs, rows=4, epochs=1, evaluated=8))[1]

    ones, twelves = zip(*((seconds(1), seconds(12)) for _ in range(options.rounds)), strict=True)
    one, twelve = statistics.median(ones), statistics.median(twelves)
    print(f"Runs that hardly train: {one:.2f} s for one, {twelve:.2f} s for twelve, {twelve / one:.1f} times as long\n")


def trainer_loop(options, model, **job):
    """The seconds that trainer_loop.py takes."""
    job |= {"model": model, "data": str(options.data), "device": options.device, "bfloat16": options.bfloat16}
    start = time.perf_counter()
    script = Path(__file__).with_name("trainer_loop.py")
    environment = os.environ | TUNED_ALLOCATOR | HUGE_PAGES
    subprocess.run(
        [sys.executable, "-B", script, json.dumps(job)], check=True, stdout=subprocess.DEVNULL, env=environment
    )
    return time.perf_counter() - start


def few_shot(options):
    """Both sides take every layer's spectra before and after training, and score the evaluation rows."""
    job = {"runs": options.runs, "rows": 50, "epochs": 5, "evaluated": 256}
    _, own = run_study(options, few_shot_study(options, **job), options.model)
    peer = trainer_loop(options, options.model, **job, batch=4)
    print(
        f"{options.runs} few-shot runs: {own:.1f} s, and {peer:.1f} s in a loop over Trainer: {peer / own:.2f} times\n"
    )

"""The part of bench.py that times whole runs on pairs against SentenceTransformerTrainer."""

import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from contestants import model_folder, print_table


def short_pairs(data):
    """Headlines and the first lines of their articles."""
    with (data / "ag_news/test.csv").open(newline="") as stream:
        rows = list({title: text for _, title, text in csv.reader(stream)}.items())
    return rows[:2000], rows[2000:3000]


def long_pairs(data):
    """Claims and the abstracts that bear on them."""
    with gzip.open(data / "scifact/corpus.jsonl.gz", "rt") as stream:
        corpus = {row["_id"]: f"{row['title']} {row['text']}" for row in map(json.loads, stream)}
    lines = (data / "scifact/queries.jsonl").read_text().splitlines()
    queries = {row["_id"]: row["text"] for row in map(json.loads, lines)}
    splits = ((data / f"scifact/qrels/{name}.tsv").read_text().splitlines()[1:] for name in ("train", "test"))
    return [[(queries[line.split()[0]], corpus[line.split()[1]]) for line in split] for split in splits]


def measured(command, environment=None):
    """The seconds that the command takes, and the peak memory in GB of the largest of its processes."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | (environment or {}), **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def own_run(options, folder, job):
    study = f"model = {json.dumps(job['model'])}\n[[task]]\nname = 'pairs'\ntrain = 'train.csv'\neval = 'eval.csv'\n"
    study += f"[[method]]\nname = 'std'\nepochs = {job['epochs']}\ndevice = '{options.device}'\n"
    (folder / "study.toml").write_text(study)
    cost = measured([options.build / "bin/eigenscope", "run", folder / "study.toml", "--workspace", folder / "own"])
    run = json.loads(next(folder.glob("own/runs/*/run.json")).read_text())
    return *cost, run["majority_scores"]["eval"]["ndcg_10"], run["scores"]["eval"]["ndcg_10"]


def peer_run(folder, job, tuned):
    job = job | {"tuned": tuned, "out": str(folder / "scores.json")}
    # Freed tensors then stay in the process, which saves the page faults of getting them back.
    allocator = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)} if tuned else {}
    cost = measured([sys.executable, "-B", Path(__file__).with_name("sentence_trainer.py"), json.dumps(job)], allocator)
    return *cost, *json.loads((folder / "scores.json").read_text()).values()


def pairs(options):
    """Each side starts a process, scores the pre-trained model, trains, and scores again."""
    columns = {}
    for heading, splits in [("Short texts", short_pairs(options.data)), ("Long texts", long_pairs(options.data))]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            job = {"model": model_folder(options.run_model), "device": options.device, "bfloat16": options.bfloat16}
            job["epochs"] = options.epochs
            for split, rows in zip(("train", "eval"), splits, strict=True):
                job[split] = str(folder / f"{split}.csv")
                with Path(job[split]).open("w", newline="") as stream:
                    csv.writer(stream).writerows([("query", "document"), *rows])
            results = {"Eigenscope": own_run(options, folder, job)}
            results |= {side: peer_run(folder, job, side == "Tuned") for side in ("Default", "Tuned")}
        column = columns[heading] = {}
        for side, (seconds, gigabytes, before, after) in results.items():
            column[side] = f"{seconds:.0f} s, {gigabytes:.1f} GB, nDCG@10 {100 * before:.1f} to {100 * after:.1f}"
        for side in ("Default", "Tuned"):
            column[f"Speed over {side.lower()}"] = f"{results[side][0] / results['Eigenscope'][0]:.2f}"
    print_table(columns)

"""The group of `bench features` that times whole runs on pairs against SentenceTransformerTrainer."""

import csv
import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from contestants import HUGE_PAGES, TUNED_ALLOCATOR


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
    return *cost, run["scores"]["eval"]["ndcg_10"]


def peer_run(folder, job):
    job = job | {"out": str(folder / "scores.json")}
    command = [sys.executable, "-B", Path(__file__).with_name("sentence_trainer.py"), json.dumps(job)]
    return *measured(command, TUNED_ALLOCATOR | HUGE_PAGES), json.loads((folder / "scores.json").read_text())["after"]


def pairs(table):
    """Each side starts a process, scores the pre-trained model, trains for an epoch, and scores again."""
    options = table.options
    for kind, splits in [("headlines", short_pairs(options.data)), ("claims", long_pairs(options.data))]:
        (folder := Path(kind).resolve()).mkdir()
        job = {"model": table.model, "device": options.device, "bfloat16": options.bfloat16, "epochs": 1}
        for split, rows in zip(("train", "eval"), splits, strict=True):
            job[split] = str(folder / f"{split}.csv")
            with Path(job[split]).open("w", newline="") as stream:
                csv.writer(stream).writerows([("query", "document"), *rows])
        seconds, gigabytes, score = own_run(options, folder, job)
        theirs = peer_run(folder, job)
        beside = f"`sentence-transformers` {theirs[0] / seconds:.2f}, with {gigabytes:.1f} GB against {theirs[1]:.1f}"
        beside += f" and an nDCG@10 of {100 * score:.1f} against {100 * theirs[2]:.1f}"
        table.row("A run on pairs", f"{len(splits[0]):,} {kind}", seconds, beside)

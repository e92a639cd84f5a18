"""The part of bench.py that times every feature, through each interface, on a small and a large input."""

import csv
import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

from contestants import model_folder
from whole_runs import task_table, trainer_loop

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
PEERS = {"pytorch": "`transformers`", "onnx_runtime": "ONNX Runtime", "open_vino": "OpenVINO"}
PROJECT = Path(__file__).resolve().parent.parent.parent


def timed(command):
    """Returns the command's time in seconds, and its output."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def peer(*arguments):
    """Returns the seconds that the peer's whole script takes, and those of its work alone."""
    whole, output = timed([sys.executable, "-B", Path(__file__).with_name("feature_peers.py"), *arguments])
    return whole, float(output.split()[-1])


class Bench:
    """Prints the table a row at a time. It works in the current folder."""

    def __init__(self, options):
        self.options, self.data = options, options.data
        self.model = model_folder(options.run_model)
        self.precision = "bf16" if options.bfloat16 else "fp32"
        print(
            "\n| Feature | Input | Seconds | Speed over a peer's script, and over its work alone |\n|---|---|--:|---|"
        )

    def row(self, feature, size, seconds, beside=""):
        print(f"| {feature} | {size} | {seconds:.2f} | {beside} |".replace("|  |", "| |"), flush=True)

    def run(self, *arguments):
        return timed([self.options.build / "bin/eigenscope", *arguments])[0]

    def race(self, size, arguments, peers=None, ceiling=None):
        """`peers` maps each peer's title to its arguments. All take turns, and a ratio is the median over rounds."""
        own, ratios, shares = [], {title: [] for title in peers or {}}, []
        while len(own) < self.options.rounds:
            own.append(self.run(*arguments))
            for title in ratios:
                ratios[title].append([seconds / own[-1] for seconds in peer(*peers[title])])
            shares += [peer("ceiling", *ceiling)[1] / own[-1]] if ceiling else []
        medians = {title: map(statistics.median, zip(*rounds, strict=True)) for title, rounds in ratios.items()}
        parts = [f"{title} {script:.2f}, {work:.2f}" for title, (script, work) in medians.items()]
        parts += [f"{statistics.median(shares):.0%} of the ceiling"] if ceiling else []
        command = "run --dry-run" if "--dry-run" in arguments else arguments[0]
        self.row(f"`{command}`", size, statistics.median(own), "; ".join(parts))

    def texts(self, source, count):
        """Writes `count` of a data set's texts to a file, and returns its path."""
        if source == "abstracts":
            with gzip.open(self.data / "scifact/corpus.jsonl.gz", "rt") as file:
                rows = [(json.loads(line)["text"], str(number % 2)) for number, line in enumerate(file)]
        else:
            name, text, label = {"comments": ("goemotions/test.tsv", 0, 1), "news": ("ag_news/test.csv", 2, 0)}[source]
            dialect = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if source == "comments" else {}
            with open(self.data / name, newline="") as file:
                rows = [(row[text], "class " + row[label].split(",")[0]) for row in csv.reader(file, **dialect)]
        path = Path(f"{source}-{count}.jsonl")
        path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows[:count]))
        return path

    def vectors(self, count):
        if not (path := Path(f"vectors-{count}.h5")).exists():
            self.run("embed", self.texts("news", count), "--model", self.model, "--max-length", 32, "--out", path)
        return path

    def workspaces(self):
        """Yields a workspace of each size: two runs on 50 rows, and 40 on four tasks of 16 rows."""
        for size, seeds, tasks, rows in [("2 runs", 1, 1, 50), ("40 runs", 5, 4, 16)]:
            folder, study = Path(f"runs-{seeds}"), Path(f"study-{seeds}.toml")
            text = f"model = {json.dumps(self.model)}\nseeds = {list(range(1, seeds + 1))}\n[[task]]\nname = 'news'\n"
            text += (
                f"train = '{self.texts('news', 2000)}'\neval_fraction = 0.1\nholdout_size = 0\ntrain_size = {rows}\n"
            )
            text += f"data_seed = {list(range(tasks))}\n[training]\nepochs = 1\nmax_length = 32\n"
            study.write_text(text + "[[method]]\nname = 'std'\n[[method]]\nname = 'repina-i'\n")
            if not folder.exists():
                self.run("run", study, "--workspace", folder)
            yield size, folder, study


def reading(bench):
    for size, name in [("872 rows", "dev"), ("67,349 rows", "train")]:
        path = bench.data / f"sst2/{name}.tsv"
        bench.race(size, ["data", path], {"pandas": ["pandas_table", path]})
    for count in (4, 7600):
        path = bench.texts("news", count)
        peers = {"`tokenizers`": ["tokenizers", path, bench.model]}
        bench.race(f"{count:,} news items", ["tokenize", path, "--model", bench.model], peers)


def inference(bench):
    inputs = {
        "embed": (bench.model, [("comments", 4), ("comments", 1000), ("comments", 5000), ("abstracts", 500)]),
        "predict": (model_folder(CLASSIFIER), [("comments", 4), ("comments", 1000), ("abstracts", 200)]),
    }
    for command, (model, sizes) in inputs.items():
        peer("export_onnx", command, model, graph := f"{command}.onnx")
        for source, count in sizes:
            job = [command, path := bench.texts(source, count), model, bench.precision]
            peers = {title: [name, *job, graph] for name, title in PEERS.items()}
            own = [command, path, "--model", model, "--device", "cpu", *(["--out", "out.h5"] * (command == "embed"))]
            bench.race(f"{count:,} {source}", own, peers, job if count > 4 else None)


def analyses(bench):
    for count in (200, 5000):
        size, path = f"{count:,} vectors", bench.vectors(count)
        bench.race(size, ["analyze", path])
        bench.race(size, ["project", path, "--out", "map.csv"])
        bench.race(size, ["directprobe", path])


def comparing(bench):
    """Times `compare`, from the command to its findings, against `embed` with both models on the same texts."""
    models = [model_folder("distilbert/distilbert-base-uncased"), model_folder(CLASSIFIER)]
    for count in (100, 1000, 5000):
        texts, own, ratios = bench.texts("comments", count), [], []
        for turn in range(bench.options.rounds):
            own.append(bench.run("compare", *models, "--texts", texts, "--workspace", f"compared-{count}-{turn}"))
            ratios.append(
                own[-1] / sum(bench.run("embed", texts, "--model", each, "--out", "out.h5") for each in models)
            )
        beside = f"{statistics.median(ratios):.2f} times the time of `embed` with both"
        bench.row("`compare`", f"{count:,} comments", statistics.median(own), beside)


def study(bench):
    """Times a default study on few rows. The peer scores and takes spectra only before and after training."""
    for rows in (32, 320):
        text = f"model = {json.dumps(bench.model)}\n{task_table(bench.options, 'rte')}train_size = {rows}\n"
        Path("default.toml").write_text(text + "[[method]]\nname = 'std'\n")
        own = bench.run("run", "default.toml", "--workspace", f"default-{rows}")
        own += bench.run("report", f"default-{rows}", "--out", f"report-{rows}")
        script = trainer_loop(bench.options, bench.model, runs=1, rows=rows, epochs=5, evaluated=277, batch=16)
        bench.row("A default study, to its report", f"{rows} rows of RTE", own, f"`Trainer` {script / own:.2f}")


def results(bench):
    for size, folder, study_file in bench.workspaces():
        run = min((folder / "runs").iterdir())
        bench.race(size, ["run", study_file, "--workspace", "none", "--dry-run"])
        for arguments in (["runs"], ["findings"], ["values"]):
            bench.race(size, [*arguments, folder])
        # These commands run only once, since a later round would reuse the files and maps of an earlier one.
        for command, source in [("report", folder), ("splits", study_file), ("export-model", run)]:
            bench.row(f"`{command}`", size, bench.run(command, source, "--out", f"{command}-{folder}"))


def window(bench):
    for size, folder, _ in bench.workspaces():
        output = timed([bench.options.build / "tests/bin/window_bench", folder, 0])[1]
        found = re.findall(r"^ *(.+): (\d+) ms, longest stall (\d+) ms", output, re.MULTILINE)
        pages = sorted((int(time), name) for name, time, _ in found if name.endswith(" page"))
        for name, milliseconds, _ in found:
            if not name.endswith(" page"):
                bench.row(f"Window: {name}", size, int(milliseconds) / 1000)
        stall = max(int(stall) for _, _, stall in found)
        beside = f"The {pages[-1][1]} takes {pages[-1][0] / 1000:.2f} s of that; the longest stall is {stall} ms"
        bench.row("Window: every page", size, sum(time for time, _ in pages) / 1000, beside)


def python(bench):
    sys.path.insert(0, source := str(PROJECT / "app/python/src"))
    os.environ |= {"PATH": f"{bench.options.build / 'bin'}:{os.environ['PATH']}", "PYTHONPATH": source}
    import eigenscope

    for size, folder, _ in bench.workspaces():
        opened = eigenscope.open(folder)
        run, task = opened.runs().run[0], opened.contents()["tasks"][0]
        calls = {"runs": opened.runs, "values": opened.values, "findings": opened.findings, "table": opened.table}
        calls |= {
            "embeddings": partial(opened.embeddings, run),
            "figure": partial(opened.figure, "spectrum", task=task),
        }
        for name, call in calls.items():
            bench.row(f"Python: `{name}`", size, timeit.timeit(call, number=1))
    for rows in (160, 1600):
        output = timed([sys.executable, "-B", PROJECT / "tests/python/overhead.py", bench.data / "sst2", rows, 1])[1]
        seconds, share = re.search(r"recorder: (\S+) s, (\S+)", output).groups()
        bench.row("Python: `watch`", f"{rows:,} rows, one epoch", float(seconds), f"{share} of the training's time")


GROUPS = {group.__name__: group for group in (reading, inference, analyses, comparing, study, results, window, python)}


def features(options):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        bench = Bench(options)
        for name in options.groups:
            GROUPS[name](bench)
        os.chdir(PROJECT)

"""The part of bench.py that times every feature, through each interface, on a small and a large input."""

import contextlib
import json
import os
import re
import statistics
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from contestants import Eigenscope, Peer, Race, Sample, model_folder, read_task
from maps import maps
from pairs import pairs
from table import Table, figure, peer, timed
from whole_runs import task_table, trainer_loop

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
PEERS = {"pytorch": "`transformers`", "onnx_runtime": "ONNX Runtime", "open_vino": "OpenVINO"}
PROJECT = Path(__file__).resolve().parent.parent.parent
RUNS = "2 and 40 runs"


def updates(table):
    """Races an update of each model against tuned `transformers`, and one of REPINA against a frozen copy there."""
    options = table.options
    plain = [options.run_model, options.model_name, *options.families]
    for name, method, kind in [*((name, "std", "std") for name in plain), (options.model_name, "repina-mlp", "repina")]:
        own = SimpleNamespace(**vars(options) | {"model": model_folder(name)})
        contestants = {"own": Eigenscope(own).doing(method), "peer": Peer(own, kind, compiled=options.compile == "yes")}
        rows, seconds, ratios = read_task(own, "mrpc"), [], []
        # The smallest model needs more updates for a steady time.
        for batch, count in [(4, 32), (16, 16)] if name == options.run_model else [(4, 8), (16, 3)]:
            race = Race(contestants, Sample(rows, batch, count), options.rounds)
            seconds.append(race.tokens / race.rate("own") / count)
            ratios.append(f"{statistics.median(race.speeds('own', 'peer')):.2f}")
        work = f"An update of {Path(name).name}" + " with REPINA-MLP" * (kind == "repina")
        table.row(work, "4 and 16 pairs of MRPC", seconds, "`transformers` " + ", ".join(ratios))


def study(table):
    """Times the study that the form starts with, for one seed. The peer scores the same rows as often."""
    for rows in (32, 320):
        text = f"model = {json.dumps(table.model)}\n{task_table(table.options, 'rte')}train_size = {rows}\n"
        text += "".join(f"[[method]]\nname = '{name}'\n" for name in ("std", "repina-i", "wise-ft"))
        Path("default.toml").write_text(text)
        own = table.run("run", "default.toml", "--workspace", f"default-{rows}")
        own += table.run("report", f"default-{rows}", "--out", f"report-{rows}")
        job = {"runs": 2, "rows": rows, "epochs": 5, "evaluated": 2 * 277, "batch": 16, "default_study": True}
        script = trainer_loop(table.options, table.model, **job)
        table.row("A default study, to its report", f"{rows} pairs of RTE", own, f"`Trainer` {script / own:.2f}")


def reading(table):
    for size, name in [("872 rows", "dev"), ("67,349 rows", "train")]:
        path = table.data / f"sst2/{name}.tsv"
        table.race("`data`", size, ["data", path], {"pandas": ["pandas_table", path]})
    for count in (4, 7600):
        path = table.texts("news", count)
        peers = {"`tokenizers`": ["tokenizers", path, table.model]}
        table.race("`tokenize`", f"{count:,} news items", ["tokenize", path, "--model", table.model], peers)


def inference(table):
    """ONNX Runtime has no bfloat16 products for x86, so some inputs are also timed in float32."""
    few, some, many, long = ("comments", 4), ("comments", 1000), ("comments", 5000), ("abstracts", 300)
    inputs = {
        "embed": (table.model, [few, some, many, long], [many]),
        "predict": (model_folder(CLASSIFIER), [few, some, long], [some]),
    }
    for command, (model, sizes, exact_sizes) in inputs.items():
        peer("export_onnx", command, model, graph := f"{command}.onnx")
        cases = [("bf16", size) for size in sizes] + [("fp32", size) for size in exact_sizes]
        for precision, (source, count) in cases if table.options.bfloat16 else [("fp32", size) for size in sizes]:
            job = [command, path := table.texts(source, count), model, precision]
            names = ["open_vino", *[{"bf16": "pytorch", "fp32": "onnx_runtime"}[precision]] * (count > 4)]
            own = [command, path, "--model", model, "--device", "cpu", "--precision", precision, "--max-length", 256]
            own += ["--out", "out.h5"] * (command == "embed")
            work = f"`{command}`" + " in float32" * (precision == "fp32")
            peers = {PEERS[name]: [name, *job, graph] for name in names}
            table.race(work, f"{count:,} {source}", own, peers, job if count > 4 else None)


def comparing(table):
    """Times `compare`, from the command to its findings, against `embed` with both models on the same texts."""
    models = [model_folder("distilbert/distilbert-base-uncased"), model_folder(CLASSIFIER)]
    own, ratios = [], []
    for count in (100, 1000):
        texts = table.texts("comments", count)
        own.append(table.run("compare", *models, "--texts", texts, "--workspace", f"compared-{count}"))
        ratios.append(sum(table.run("embed", texts, "--model", each, "--out", "out.h5") for each in models) / own[-1])
    beside = "`embed` with both models " + ", ".join(f"{ratio:.2f}" for ratio in ratios)
    table.row("`compare`", "100 and 1,000 comments", own, beside)


def analyses(table):
    for command in ("analyze", "directprobe"):
        seconds = [table.median(command, table.vectors(count)) for count in (200, 5000)]
        table.row(f"`{command}`", "200 and 5,000 vectors", seconds)


def results(table):
    folders = table.workspaces()
    planning = [table.median("run", f"{each}.toml", "--workspace", "none", "--dry-run") for each in folders]
    table.row("`run --dry-run`", RUNS, planning)
    for command in ("runs", "findings", "values"):
        table.row(f"`{command}`", RUNS, [table.median(command, each) for each in folders])
    # These commands run only once, since a later round would reuse the files and maps of an earlier one.
    sources = {"report": folders, "splits": [f"{each}.toml" for each in folders]}
    for command, own in sources.items():
        table.row(f"`{command}`", RUNS, [table.run(command, each, "--out", f"{command}-{each}") for each in own])
    run = min((folders[0] / "runs").iterdir())
    table.row("`export-model`", "One run", table.run("export-model", run, "--out", "exported"))
    table.row("`trace`", "One run", table.run("trace", run))


def window(table):
    def tour(folder):
        output = timed([table.options.build / "tests/bin/window_bench", folder, 0])[1]
        return re.findall(r"^ *(.+): (\d+) ms, longest stall (\d+) ms", output, re.MULTILINE)

    tours = [tour(folder) for folder in table.workspaces()]
    steps = {"opening": "opening", "every page": ".* page", "exporting a figure in four formats": r"figure\..*"}
    for title, pattern in (steps | {name: name for name in ("a first typed text", "a further typed text")}).items():
        seconds = [sum(int(time) for name, time, _ in own if re.fullmatch(pattern, name)) / 1000 for own in tours]
        table.row(f"Window: {title}", RUNS, seconds)
    table.row("Window: the longest stall", RUNS, [max(int(stall) for *_, stall in own) / 1000 for own in tours])


def python(table):
    sys.path.insert(0, source := str(PROJECT / "app/python/src"))
    os.environ |= {"PATH": f"{table.options.build / 'bin'}:{os.environ['PATH']}", "PYTHONPATH": source}
    import eigenscope

    def calls(folder):
        opened = eigenscope.open(folder)
        run, task = opened.runs().run[0], opened.contents()["tasks"][0]
        plain = {name: getattr(opened, name) for name in ("runs", "values", "findings", "table")}
        plain |= {"embeddings": partial(opened.embeddings, run), "map": partial(opened.map, task=task)}
        return plain | {"figure": partial(opened.figure, "spectrum", task=task)}

    both = [calls(folder) for folder in table.workspaces()]
    for name in both[0]:
        table.row(f"Python: `{name}`", RUNS, [timeit.timeit(own[name], number=1) for own in both])
    added, trained = [], []
    for rows in (160, 1600):
        output = timed([sys.executable, "-B", PROJECT / "tests/python/overhead.py", table.data / "sst2", rows, 1])[1]
        added.append(float(re.search(r"recorder: (\S+) s", output)[1]))
        trained.append(figure(float(re.search(r"training: (\S+) s", output)[1])))
    table.row("Python: what `watch` adds", f"Trainings of {' and '.join(trained)} s", added)


ALL = (updates, pairs, study, reading, inference, comparing, analyses, maps, results, window, python)
GROUPS = {group.__name__: group for group in ALL}


def features(options):
    if unknown := set(options.groups) - set(GROUPS):
        sys.exit(f"There is no group {min(unknown)}; choose from {', '.join(GROUPS)}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table = Table(options)
        for name in options.groups or GROUPS:
            GROUPS[name](table)

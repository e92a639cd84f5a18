"""The rows that bench.py times, and the programs that it times on them."""

import json
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

import torch
import transformers
from huggingface_hub import snapshot_download
from transformers.trainer_pt_utils import get_length_grouped_indices

# The two texts' columns and the label's, in GLUE's files.
COLUMNS = {"rte": (1, 2, 3), "mrpc": (3, 4, 0)}
# The engine keeps freed memory rather than fault it in again, and trains in huge pages. Tuned peers do the same.
TUNED_ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)}
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def print_table(columns):
    """Prints {heading: {row's name: text}} as a Markdown table."""
    print("\n| |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| {name} |", " | ".join(column[name] for column in columns.values()), "|")
    print(flush=True)


def model_folder(model):
    wanted = ["*.json", "vocab.txt", "model.safetensors"]
    return str(Path(model).resolve()) if Path(model).is_dir() else snapshot_download(model, allow_patterns=wanted)


def read_task(options, task):
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    lines = (options.data / task / "train.tsv").read_text().strip().split("\n")[1:]
    first, second, labels = ([line.split("\t")[column] for line in lines] for column in COLUMNS[task])
    encoded = tokenizer(first, second, truncation=True, max_length=128, return_token_type_ids=True)
    return [
        {"label": int(label == labels[0])} | {key: values[index] for key, values in encoded.items()}
        for index, label in enumerate(labels)
    ]


def length(row):
    return len(row["input_ids"])


class Sample:
    """Some batches of a length-grouped epoch, evenly spread from short to long, and the same rows shuffled.

    Grouping only the sampled rows would pad them more than a real epoch does. The first batch is for warming up.
    """

    def __init__(self, rows, batch, batches):
        seeded = torch.Generator().manual_seed(0)
        order = get_length_grouped_indices([length(row) for row in rows], batch, generator=seeded)
        epoch = [
            [rows[index] for index in order[first : first + batch]] for first in range(0, len(rows) - batch, batch)
        ]
        epoch.sort(key=lambda group: length(group[0]))
        chosen = [epoch[(2 * index + 1) * len(epoch) // (2 * batches)] for index in range(batches)]
        timed = random.Random(0).sample([row for group in chosen for row in group], batch * batches)
        warm_up = random.Random(0).sample(rows, batch)
        self.grouped = [warm_up, *chosen]
        self.shuffled = [warm_up] + [timed[first : first + batch] for first in range(0, len(timed), batch)]
        self.tokens = sum(map(length, timed))
        self.job = {"rows": warm_up + timed + rows, "batch": batch, "timed": len(timed)}


class Worker:
    """One process for many jobs. A new one would spend its few timed batches growing its heap, or compiling."""

    def __init__(self, command, environment=None):
        self.command, self.environment, self.process = command, environment, None

    def ask(self, job):
        self.process = self.process or subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=self.environment
        )
        print(json.dumps(job), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit("A contestant failed; its message is above."))

    def __del__(self):
        if self.process:
            self.process.communicate()


class Eigenscope(Worker):
    def __init__(self, options):
        super().__init__([options.build / "tests/bin/training_bench"])
        self.settings = {"model": options.model, "device": options.device}

    def doing(self, method, precision="auto"):
        return lambda sample: self.ask(self.settings | {"method": method, "precision": precision} | sample.job)


class Peer(Worker):
    def __init__(self, options, kind, *, tuned=True, compiled=False, graphs=False, frugal=False):
        settings = {"model": options.model, "device": options.device, "bfloat16": tuned and options.bfloat16}
        settings |= {"kind": kind, "compiled": compiled, "graphs": graphs}
        keeping = TUNED_ALLOCATOR | HUGE_PAGES if tuned and not frugal else {}
        script = Path(__file__).with_name("training_peer.py")
        super().__init__([sys.executable, "-B", script, json.dumps(settings)], os.environ | keeping)
        self.tuned = tuned

    def __call__(self, sample):
        return self.ask({"batches": sample.grouped if self.tuned else sample.shuffled})


class Race:
    """Runs the contestants in turn, backwards in every other round, so that a drift in the machine favours none."""

    def __init__(self, contestants, sample, rounds):
        self.results = {name: [] for name in contestants}
        self.tokens = sample.tokens
        for number in range(rounds):
            for name in reversed(contestants) if number % 2 else contestants:
                self.results[name].append(contestants[name](sample))
                rate = self.tokens / self.results[name][-1]["seconds"]
                print(f"  round {number + 1}: {name}, {rate:.0f} tokens/s", file=sys.stderr, flush=True)

    def rate(self, name):
        return statistics.median(self.tokens / result["seconds"] for result in self.results[name])

    def speeds(self, name, over):
        return [b["seconds"] / a["seconds"] for a, b in zip(self.results[name], self.results[over], strict=True)]

    def speed(self, name, over):
        """The median of the rounds' ratios, with their range."""
        ratios = self.speeds(name, over)
        return f"{statistics.median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f})"


def compiling_pays(options, kind, sample):
    if options.compile != "try":
        return options.compile == "yes"
    race = Race({"eager": Peer(options, kind), "compiled": Peer(options, kind, compiled=True)}, sample, 2)
    print(
        f"With torch.compile, the tuned peer's speed at {kind} changes by a factor of", race.speed("compiled", "eager")
    )
    return statistics.median(race.speeds("compiled", "eager")) > 1

"""The table that `bench features` prints, and the inputs that its groups share."""

import csv
import gzip
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from contestants import TUNED_ALLOCATOR, model_folder

# A peer may be far faster once it is loaded. Below this ratio, its whole script is reported too.
FAR_BEHIND = 0.5


def timed(command, environment=None):
    """Returns the command's time in seconds, and its output."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=os.environ | (environment or {}))
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return time.perf_counter() - start, done.stdout


def script(name, *arguments):
    """Times a peer's script in this folder."""
    return timed([sys.executable, "-B", Path(__file__).with_name(name), *arguments], TUNED_ALLOCATOR)


def peer(*arguments):
    """Returns the seconds that the peer's whole script takes, and those of its work alone."""
    whole, output = script("feature_peers.py", *arguments)
    return whole, float(output.split()[-1])


def figure(value):
    """Two significant digits, or all before the point."""
    return f"{value:.0f}" if value >= 9.95 else f"{value:#.2g}"


class Table:
    """Prints itself a row at a time. It works in the current folder."""

    def __init__(self, options):
        self.options, self.data = options, options.data
        self.model = model_folder(options.run_model)
        print("\n| Work | Input | Seconds | Speed over the peers |\n|---|---|--:|---|")

    def row(self, work, size, seconds, beside=""):
        """`seconds` may be a list, with a time for each of the sizes that `size` names."""
        times = ", ".join(map(figure, seconds if isinstance(seconds, list) else [seconds]))
        print(f"| {work} | {size} | {times} | {beside} |".replace("|  |", "| |"), flush=True)

    def run(self, *arguments):
        return timed([self.options.build / "bin/eigenscope", *arguments])[0]

    def median(self, *arguments):
        return statistics.median(self.run(*arguments) for _ in range(self.options.rounds))

    def race(self, work, size, arguments, peers, ceiling=None):
        """`peers` maps each peer's title to its arguments. All take turns, and a ratio is the median over rounds."""
        own, ratios, shares = [], {title: [] for title in peers}, []
        while len(own) < self.options.rounds:
            own.append(self.run(*arguments))
            shares += [peer("ceiling", *ceiling)[1] / own[-1]] if ceiling else []
            for title in ratios:
                ratios[title].append([seconds / own[-1] for seconds in peer(*peers[title])])
        parts = []
        for title, rounds in ratios.items():
            whole, alone = map(statistics.median, zip(*rounds, strict=True))
            parts.append(f"{title} {alone:.2f}" + f" ({figure(whole)} as a script)" * (alone < FAR_BEHIND))
        parts += [f"{statistics.median(shares):.0%} of the ceiling"] if ceiling else []
        self.row(work, size, statistics.median(own), "; ".join(parts))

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
        """Returns a workspace of 2 runs and one of 40. Each one's study file has its name, with .toml added."""
        for seeds, tasks, rows in [(1, 1, 50), (5, 4, 16)]:
            folder = Path(f"runs-{2 * seeds * tasks}")
            if not folder.exists():
                text = f"model = {json.dumps(self.model)}\nseeds = {list(range(1, seeds + 1))}\n[[task]]\n"
                text += f"name = 'news'\ntrain = '{self.texts('news', 2000)}'\neval_fraction = 0.1\nholdout_size = 0\n"
                text += f"train_size = {rows}\ndata_seed = {list(range(tasks))}\n"
                text += "[training]\nepochs = 1\nmax_length = 32\n"
                text += "[[method]]\nname = 'std'\n[[method]]\nname = 'repina-i'\n"
                Path(f"{folder}.toml").write_text(text)
                self.run("run", f"{folder}.toml", "--workspace", folder)
        return [Path("runs-2"), Path("runs-40")]

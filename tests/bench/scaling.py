"""Time and peak memory at a usual size and at ten times that. Usage: scaling.py PROGRAM"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

STUDY = """model = "sentence-transformers/all-MiniLM-L6-v2"
seeds = {seeds}
select = []
[[task]]
name = "synthetic"
train = "rows.tsv"
eval_fraction = 0.2
[[method]]
name = "wc"
lambda = {weights}
[storage]
weights = "none"
vectors = false
"""


def write_rows(rows, classes):
    with open("rows.tsv", "w") as file:
        file.write("text\tlabel\n")
        file.writelines(f"{'some words of a sentence ' * 9}{row}\tclass{row % classes}\n" for row in range(rows))


def write_vectors(rows, classes, width):
    random = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    vectors = random.normal(size=(classes, width))[labels] + random.normal(size=(rows, width))
    np.save("vectors.npy", vectors.astype("f4"))
    np.save("labels.npy", labels)


def planning(runs, classes=2):
    write_rows(max(50, 5 * classes), classes)
    with open("study.toml", "w") as file:
        file.write(STUDY.format(seeds=list(range(1, runs // 10 + 1)), weights=list(range(1, 11))))
    return ["run", "study.toml", "--workspace", "workspace", "--dry-run"]


def planning_classes(classes):
    return planning(10, classes)


def measuring_classes(classes):
    write_vectors(5 * classes, classes, 64)
    return ["analyze", "vectors.npy", "--labels", "labels.npy"]


def reading(rows):
    write_rows(rows, 3)
    return ["data", "rows.tsv"]


def projecting(rows):
    write_vectors(rows, 10, 768)
    return ["project", "vectors.npy", "--out", "map.csv"]


def measure(command):
    start = time.perf_counter()
    # GNU time measures the peak, since a direct child's peak would start from this process's.
    report = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return f"{time.perf_counter() - start:.2f} s, {int(report.stderr.split()[-1]) / 1000:.0f} MB"


def main(program):
    cases = {planning: 10_000, planning_classes: 1000, measuring_classes: 1000, reading: 40_000, projecting: 3000}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for case, size in cases.items():
            results = [measure([program, *case(size * factor)]) for factor in (1, 10)]
            print(f"| {case.__name__}, {size:,} | {' | '.join(results)} |", flush=True)


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))

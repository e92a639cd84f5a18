"""Times Eigenscope against its peers on real rows. docs/speed.md has the results."""

import argparse
import importlib
import json
import os
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import torch
import transformers
from contestants import Eigenscope, Peer, Race, Sample, compiling_pays, length, model_folder, print_table, read_task
from torch.utils.benchmark import Timer
from whole_runs import few_shot, overhead, precision, small_runs

FAMILIES = ["answerdotai/ModernBERT-base", "FacebookAI/xlm-roberta-base", "HuggingFaceTB/SmolLM2-135M"]


def samples_of(options):
    samples = {}
    for task in options.tasks:
        rows = read_task(options, task)
        for batch in options.batch_sizes:
            samples[f"{task.upper()}, batch {batch}"] = Sample(rows, batch, max(options.batches, 16 // batch))
    return samples


def training(options):
    samples = samples_of(options)
    compiled = compiling_pays(options, "std", next(iter(samples.values())))
    engine = Eigenscope(options)
    contestants = {
        "default": Peer(options, "std", tuned=False),
        "tuned": Peer(options, "std", compiled=compiled),
        **{method: engine.doing(method) for method in ("std", "repina-i", "repina-mlp")},
        "frozen copy": Peer(options, "repina", compiled=compiled),
    }
    if options.bfloat16:
        contestants["float32"] = engine.doing("std", "fp32")
    columns = {}
    for heading, sample in samples.items():
        race = Race(contestants, sample, options.rounds)
        columns[heading] = {
            "`std`, tokens/s": f"{race.rate('std'):.0f}",
            "Speed over default `transformers`": race.speed("std", "default"),
            "Speed over tuned `transformers`": race.speed("std", "tuned"),
            "Float32 over default float32": race.speed("float32" if options.bfloat16 else "std", "default"),
            "REPINA-MLP over tuned with a frozen copy": race.speed("repina-mlp", "frozen copy"),
            "REPINA-I's time over `std`": race.speed("std", "repina-i"),
            "REPINA-MLP's time over `std`": race.speed("std", "repina-mlp"),
        }
    print_table(columns)


def ceiling(options):
    """Compares an update with its matrix products alone, on the real tokens, by the faster of MKL and oneDNN.

    This is separate from `training`, since the products take a second or two and so need many rounds.
    """
    contestants = {"std": Eigenscope(options).doing("std"), "ceiling": Peer(options, "ceiling")}
    races = {heading: Race(contestants, sample, options.rounds) for heading, sample in samples_of(options).items()}
    print_table({heading: {"Share of the ceiling": race.speed("std", "ceiling")} for heading, race in races.items()})


def memory_floor(options):
    """The seconds in which the device's memory moves AdamW's 28 bytes for each weight."""
    with torch.device("meta"):
        weights = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(options.model))
    source, copy = torch.ones(2, 2**26, device=options.device)
    timer = Timer("copy.copy_(source)", globals={"source": source, "copy": copy}, num_threads=torch.get_num_threads())
    return 28 * weights.num_parameters() * timer.timeit(10).median / (2 * source.nbytes)


def update(options):
    """One update at batch 4, where a GPU waits most."""
    batches = max(options.batches, 4)
    contestants = {"std": Eigenscope(options).doing("std"), "tuned": Peer(options, "std")}
    if options.compile != "no":
        contestants["compiled"] = Peer(options, "std", compiled=True, graphs=True)
    race = Race(contestants, Sample(read_task(options, "rte"), 4, batches), options.rounds)
    column = {f"{name}, ms": f"{1000 * race.tokens / race.rate(name) / batches:.1f}" for name in contestants}
    column["Replayed from graphs"] = f"{race.results['std'][-1]['replayed']} of {batches}"
    column["Memory floor, ms"] = f"{1000 * memory_floor(options):.1f}"
    column |= {f"Speed over {name}": race.speed("std", name) for name in contestants if name != "std"}
    print_table({"An update at batch 4": column})


def family_samples(options):
    """Yields the options with each model, and its rows by heading."""
    for name in options.families:
        own = SimpleNamespace(**vars(options) | {"model": model_folder(name)})
        yield own, {f"{Path(name).name}, {heading}": sample for heading, sample in samples_of(own).items()}


def families(options):
    for own, samples in family_samples(options):
        peer = Peer(own, "std", compiled=compiling_pays(own, "std", next(iter(samples.values()))))
        contestants, columns = {"std": Eigenscope(own).doing("std"), "tuned": peer}, {}
        for heading, sample in samples.items():
            race = Race(contestants, sample, options.rounds)
            columns[heading] = {"`std`, tokens/s": f"{race.rate('std'):.0f}"}
            columns[heading]["Over tuned `transformers`"] = race.speed("std", "tuned")
        print_table(columns)


def family_memory(options):
    """Measures peak memory as `memory` does, for `std` on each family."""
    if options.device != "cpu":
        raise SystemExit("`family_memory` measures the host's memory, so it needs --device cpu")
    columns = {}
    for own, samples in family_samples(options):
        for heading, sample in samples.items():
            peak = Eigenscope(own).doing("std")(sample)["peak_bytes"] / 1e9
            peer = Peer(own, "std", frugal=True)(sample)["peak_bytes"] / 1e9
            columns[heading] = {"`std`, GB": f"{peak:.2f}", "Over tuned `transformers`": f"{peak / peer:.2f}"}
    print_table(columns)


def memory(options):
    """Runs each side in a new process, on the same rows. The peer has the C library's usual settings."""
    if options.device != "cpu":
        raise SystemExit("`memory` measures the host's memory, so it needs --device cpu")
    columns = {}
    for heading, sample in samples_of(options).items():
        own = Eigenscope(options).doing("repina-mlp")(sample)["peak_bytes"] / 1e9
        peer = Peer(options, "repina", frugal=True)(sample)["peak_bytes"] / 1e9
        columns[heading] = {"REPINA-MLP, GB": f"{own:.2f}", "Over tuned with a frozen copy": f"{own / peer:.2f}"}
    print_table(columns)
    large(options)


def large(options):
    """Memory does not depend on the weights' values, so they are random and need no download."""
    rows = sorted(read_task(options, "rte"), key=length, reverse=True)
    with tempfile.TemporaryDirectory() as folder:
        shape = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4096}
        transformers.BertModel(transformers.BertConfig(**shape)).save_pretrained(folder)
        engine = Eigenscope(SimpleNamespace(**vars(options) | {"model": folder})).doing("repina-mlp")
        peak = engine(SimpleNamespace(job={"rows": rows, "batch": 4, "timed": 12}))["peak_bytes"]
    print(f"BERT-large, REPINA-MLP, 4 rows of {length(rows[15])} tokens: peak memory {peak / 1e9:.2f} GB\n")


# These two import their libraries late, since the GPU kit's host lacks them.
def features(options):
    importlib.import_module("features").features(options)


def million(options):
    importlib.import_module("maps").million(options)


def main():
    of_updates = (training, ceiling, update, memory, families, family_memory)
    of_runs = (overhead, precision, small_runs, few_shot)
    parts = {part.__name__: part for part in (*of_updates, *of_runs, features, million)}
    parser = argparse.ArgumentParser("packaging/dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="features, if none is named")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--data", type=Path, default=os.environ.get("EIGENSCOPE_DATA"), help="see docs/speed.md")
    parser.add_argument("--model", default="google-bert/bert-base-uncased")
    parser.add_argument("--families", nargs="+", default=FAMILIES, help="further models whose updates are timed")
    parser.add_argument("--run-model", default="sentence-transformers/all-MiniLM-L6-v2", help="for whole runs")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--tasks", nargs="+", choices=["rte", "mrpc"], default=["rte", "mrpc"])
    parser.add_argument("--batch-sizes", nargs="+", type=int, default=[16, 4])
    parser.add_argument(
        "--batches", type=int, help="timed in each round: 2 on a CPU and 64 on a GPU, or enough for 16 rows"
    )
    parser.add_argument("--runs", type=int, default=20, help="in few_shot")
    parser.add_argument("--groups", nargs="+", default=[], help="of features, such as inference or window")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--compile", choices=["try", "yes", "no"], default="try", help="torch.compile in the peer")
    options = parser.parse_args()
    if not options.data or not (options.data / "rte/train.tsv").exists():
        parser.error("set EIGENSCOPE_DATA or --data to a folder with GLUE's rte/, mrpc/ and sst2/")
    options.data, options.build = options.data.resolve(), options.build.resolve()

    # A device that fails a check can still be timed.
    found = subprocess.run([options.build / "bin/eigenscope", "doctor", "--json"], stdout=subprocess.PIPE).stdout
    devices = [device for device in json.loads(found)["devices"] if options.device in ("auto", device["kind"])]
    device = max(devices or parser.error("there is no GPU; see `eigenscope doctor`"), key=lambda d: d["kind"] == "cuda")
    options.device, options.bfloat16 = device["kind"], device["precision"] == "bf16"
    options.batches = options.batches or (64 if options.device == "cuda" else 2)
    print(f"{device['name']} ({device['details']}), {device['precision']}, transformers {transformers.__version__}")
    transformers.logging.disable_progress_bar()
    options.model_name, options.model = options.model, model_folder(options.model)
    for name in options.parts or ["features"]:
        parts[name](options)


if __name__ == "__main__":
    main()

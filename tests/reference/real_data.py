"""Reads each real data file in the way that its publisher describes, with no guessing."""

import csv
import gzip
import json
import os
import tarfile
from pathlib import Path


def data_folder():
    return Path(folder) if (folder := os.environ.get("EIGENSCOPE_DATA")) else None


def lines(path):
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.removesuffix("\r") for line in content.decode("utf-8-sig").split("\n") if line]


def pick(records, text, pair, label):
    return [(record[text], None if pair is None else record[pair], record[label]) for record in records]


def plain_tsv(*columns, header=True):
    return lambda path: pick([line.split("\t") for line in lines(path)[header:]], *columns)


def quoted(delimiter, *columns, header=True):
    return lambda path: pick(list(csv.reader(lines(path)[header:], delimiter=delimiter)), *columns)


def json_lines(*keys):
    return lambda path: pick(map(json.loads, lines(path)), *keys)


def keyed_json(*keys):
    return lambda path: pick(json.loads(path.read_text()).values(), *keys)


def labelled_lines(path):
    return pick([line.split(" ", 1) for line in lines(path)], 1, None, 0)


def class_folders(path):
    with tarfile.open(path.parent) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    names = sorted(name for name in files if f"/{path.name}/" in name)
    return [(files[name].decode(), None, name.split("/")[-2]) for name in names]


READERS = {
    "ag_news/test.csv": quoted(",", 1, 2, 0, header=False),
    "amazon/pcp_5class/*.json": keyed_json("ori", None, "label"),
    "chemprot/*.txt": json_lines("text", None, "label"),
    "cola/dev.tsv": plain_tsv(3, None, 1, header=False),
    "cola/train.tsv": plain_tsv(3, None, 1, header=False),
    "hans/hans_*": plain_tsv(5, 6, 0),
    "mnli/kshot/*/*.tsv": plain_tsv(8, 9, -1),
    "mnli/mnli_*.txt": plain_tsv(1, 2, 3),
    "*/pcp_subset/*.json": keyed_json("text_a", "text_b", "label"),
    "mrpc/dev.tsv": plain_tsv(3, 4, 0),
    "mrpc/train.tsv": plain_tsv(3, 4, 0),
    "mrpc/msr_*.txt": plain_tsv(3, 4, 0),
    "qnli/kshot/*/*.tsv": plain_tsv(1, 2, 3),
    # These samples went through a CSV writer, unlike GLUE's own files.
    "qqp/kshot/*/*.tsv": quoted("\t", 3, 4, 5),
    "rte/*.tsv": plain_tsv(1, 2, 3),
    "scicite/original/*.jsonl": json_lines("string", None, "label"),
    "scicite/scibert/*.txt": json_lines("text", None, "label"),
    "scitail/dev/*.jsonl": json_lines("sentence1", "sentence2", "gold_label"),
    "sst2/*.tsv": plain_tsv(0, None, 1),
    "yelp/pcp_5class/*.json": keyed_json("ori", None, "label"),
    "yelp/textfooler_polarity/yelp": labelled_lines,
}


def read_all():
    """Each file's rows as (text, pair, label), by its path within the data folder."""
    folder = data_folder()
    files = {path: read for pattern, read in READERS.items() for path in sorted(folder.glob(pattern))}
    files |= {folder / "imdb/aclImdb_subset.tar.gz" / split: class_folders for split in ("train", "test")}
    rows = {str(path.relative_to(folder)): read(path) for path, read in files.items()}
    rows["cola/test.tsv"] = [(line.split("\t")[1], None, None) for line in lines(folder / "cola/test.tsv")[1:]]
    return rows

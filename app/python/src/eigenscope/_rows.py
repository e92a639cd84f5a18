"""Describes a data set's rows, so that runs compare only where theirs are the same."""

import copy
import hashlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from ._labels import Labelling
from ._program import Error
from ._states import LABEL_KEYS, Reader, with_own_generators

Row = Mapping[str, Any]
Collate = Callable[[list[Any]], Mapping[str, Any]]

# Rows on which a guess at the text columns must give the very tokens.
_CHECKED_ROWS = 16


def is_sized(dataset: Any) -> bool:
    return hasattr(dataset, "__len__") and hasattr(dataset, "__getitem__")


def plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def each_row(dataset: Any) -> Iterator[Row]:
    if not hasattr(dataset, "column_names"):
        yield from (dataset[index] for index in range(len(dataset)))
        return
    # A `datasets` table is several times faster by the slice, and its texts may lie outside its format's columns.
    form = dataset.format
    if form["type"] != "custom":
        dataset = dataset.with_format(None)
    for start in range(0, len(dataset), 1000):
        columns = dataset[start : start + 1000]
        yield from (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def padding(tokenizer: Any) -> Collate:
    if tokenizer is not None:
        return lambda rows: tokenizer.pad(rows, return_tensors="pt")
    return lambda rows: {key: torch.stack([torch.as_tensor(row[key]) for row in rows]) for key in rows[0]}


def inputs_only(model: torch.nn.Module, collate: Collate) -> Collate:
    """Without the texts and other columns that the model does not take, as a Trainer leaves them out."""
    inputs, own = Reader(model).inputs, with_own_generators(collate)

    def collate_inputs(rows: list[Any]) -> Mapping[str, Any]:
        wanted = {*inputs, *LABEL_KEYS} if inputs & (rows[0].keys() - set(LABEL_KEYS)) else rows[0].keys()
        return own([{key: value for key, value in row.items() if key in wanted} for row in rows])

    return collate_inputs


def label_of(row: Row) -> Any:
    return next((plain(row[key]) for key in LABEL_KEYS if key in row), None)


def real_tokens(row: Row) -> list[int]:
    ids = plain(row["input_ids"])
    return list(itertools.compress(ids, plain(row["attention_mask"]))) if "attention_mask" in row else list(ids)


def text_columns(rows: Sequence[Row], tokenizer: Any) -> list[str]:
    """The one or two columns that the tokens were made from. None of them, if no choice gives those tokens."""
    texts = [key for key, value in rows[0].items() if isinstance(value, str) and key not in LABEL_KEYS]
    if "input_ids" not in rows[0]:
        return texts if len(texts) <= 2 else []
    if not texts or tokenizer is None:
        return []
    # Calling a tokeniser changes the settings that it is saved with.
    tokenizer = copy.deepcopy(tokenizer)
    for columns in itertools.chain(itertools.permutations(texts, 1), itertools.permutations(texts, 2)):
        if all(_gives_tokens(tokenizer, row, columns) for row in rows):
            return list(columns)
    return []


def _gives_tokens(tokenizer: Any, row: Row, columns: Sequence[str]) -> bool:
    ids = real_tokens(row)
    texts = [row[column] for column in columns]
    if not all(isinstance(text, str) for text in texts):
        return False
    return bool(tokenizer(*texts, truncation=True, max_length=len(ids))["input_ids"] == ids)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def row_messages(
    split: str, dataset: Any, labelling: Labelling, tokenizer: Any, text: Sequence[str] | None
) -> Iterator[dict[str, Any]]:
    rows = each_row(dataset)
    first = list(itertools.islice(rows, _CHECKED_ROWS))
    columns = text_columns(first, tokenizer) if text is None else text
    if missing := [column for column in columns if column not in first[0]]:
        raise Error(f"the {split} rows have no column {missing[0]!r}, only {', '.join(first[0])}")
    for number, row in enumerate(itertools.chain(first, rows), start=1):
        message: dict[str, Any] = {"type": "row", "split": split}
        if columns:
            message.update(zip(("text", "text_pair"), (str(row[column]) for column in columns), strict=False))
        elif "input_ids" in row:
            ids = message["tokens"] = real_tokens(row)
            message["text"] = " ".join(map(str, ids)) if tokenizer is None else tokenizer.decode(ids)
        else:
            message["text"] = _digest({key: plain(value) for key, value in row.items() if key not in LABEL_KEYS})
        label = label_of(row)
        if labelling.covers(label):
            message["label"] = labelling.describe(label, f"{split} row {number}")
        elif label is not None:
            message["target"] = str(label) if len(str(label)) <= 80 else _digest(label)
        yield message

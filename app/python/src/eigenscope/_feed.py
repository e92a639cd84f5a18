"""Makes the batches that a model is fed, and reads the labels from them, since a collator may change them."""

import copy
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ._labels import Unscorable
from ._program import Error
from ._states import LABEL_KEYS, Reader, plain, with_own_generators

Row = Mapping[str, Any]
Collate = Callable[[list[Any]], Mapping[str, Any]]


def padding(tokenizer: Any) -> Collate:
    if tokenizer is not None:
        return lambda rows: tokenizer.pad(rows, return_tensors="pt")
    return lambda rows: {key: torch.stack([torch.as_tensor(row[key]) for row in rows]) for key in rows[0]}


def inputs_only(model: torch.nn.Module, collate: Collate, label_names: Sequence[str]) -> Collate:
    """Wraps a collator to drop the texts and other columns that the model does not take, as a Trainer does."""
    inputs, own, labels = Reader(model).inputs, with_own_generators(collate), {*LABEL_KEYS, *label_names}

    def collate_inputs(rows: list[Any]) -> Mapping[str, Any]:
        if not isinstance(rows[0], Mapping) or not inputs & (rows[0].keys() - labels):
            return own(rows)
        return own([{key: value for key, value in row.items() if key in inputs or key in labels} for row in rows])

    return collate_inputs


def _rows_at(dataset: Any, positions: Sequence[int]) -> list[Any]:
    """Fetches rows in the same way as a data loader."""
    fetch = getattr(dataset, "__getitems__", None)
    return list(fetch(list(positions))) if fetch else [dataset[position] for position in positions]


def _single(label: Any) -> Any:
    label = plain(label)
    return label[0] if isinstance(label, list) and len(label) == 1 else label


def _is_stored(fed: Any, stored: Any) -> bool:
    """Whether a batch's label equals the stored label, allowing for float32 rounding and label smoothing."""
    try:
        if isinstance(fed, list) and isinstance(stored, int):
            return max(fed) < 1 and bool(np.isclose(sum(fed), 1) and np.argmax(fed) == stored)
        return bool(fed == stored or (np.shape(fed) == np.shape(stored) and np.allclose(fed, stored, 1e-6, 0)))
    except (TypeError, ValueError):
        return False


class Feed:
    """Wraps a collator, and knows which key of its batches holds the labels."""

    def __init__(self, collate: Collate, label_names: Sequence[str], batch_size: int, rows: Any) -> None:
        self._collate = with_own_generators(collate)
        self._label_names = label_names
        self.batch_size = batch_size
        first = range(min(len(rows), batch_size))
        keys = self.batch(rows, first).keys()
        named = [name for name in label_names if name in keys]
        usual = next((key for key in LABEL_KEYS if key in (named or keys)), None)
        self.label = named[0] if len(named) == 1 else usual
        self.label_keys = (*label_names, *LABEL_KEYS)
        """The columns in which rows may store their label."""
        self.changes_labels = False
        if not self._keeps_order(rows, first):
            self.batch_size = 1

    def batch(self, dataset: Any, positions: Sequence[int]) -> Mapping[str, Any]:
        return self._collated(_rows_at(dataset, positions))

    def stored_label(self, row: Any) -> Any:
        keys = [*filter(None, [self.label]), *LABEL_KEYS] if isinstance(row, Mapping) else []
        return next((_single(row[key]) for key in keys if key in row), None)

    def labels(self, dataset: Any) -> list[Any]:
        """One label for each row. Call it only inside `undisturbed`, as it seeds the random generators."""
        if self.label is None:
            names = ", ".join(self._label_names or ["labels"])
            raise Unscorable(f"the batches have no single column of labels among {names}; name it with label_names=")
        # Labels help to identify a run's data, so a collator that samples them must do so alike for every seed.
        random.seed(0)
        np.random.seed(0)
        torch.default_generator.manual_seed(0)
        labels = []
        for start in range(0, len(dataset), self.batch_size):
            rows = _rows_at(dataset, range(start, min(start + self.batch_size, len(dataset))))
            fed = plain(self._collated(rows).get(self.label))
            if not isinstance(fed, list) or len(fed) != len(rows):
                raise Unscorable(f"the batches' {self.label!r} do not hold one label for each row")
            for label, stored in zip(map(_single, fed), map(self.stored_label, rows), strict=True):
                is_stored = _is_stored(label, stored)
                self.changes_labels |= not is_stored
                labels.append(stored if is_stored else label)
        return labels

    def rows(self, dataset: Any) -> Iterator[Row]:
        """Yields the rows with their texts and other columns. A row that is not a dict is collated first."""
        if not hasattr(dataset, "column_names"):
            rows = (dataset[index] for index in range(len(dataset)))
            yield from (row if isinstance(row, Mapping) else self.collated_alone(row) for row in rows)
            return
        # A `datasets` table is several times faster to read in slices, and its format may hide the text columns.
        if dataset.format["type"] != "custom":
            dataset = dataset.with_format(None)
        for start in range(0, len(dataset), 1000):
            columns = dataset[start : start + 1000]
            yield from (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))

    def collated_alone(self, row: Any) -> Row:
        batch = self._collated([row])
        return {key: value[0] for key, value in batch.items() if isinstance(value, Tensor) and value.ndim > 0}

    def _collated(self, rows: Sequence[Any]) -> Mapping[str, Any]:
        # Collators change the rows that they are given.
        batch = self._collate([dict(row) if isinstance(row, Mapping) else copy.copy(row) for row in rows])
        if not isinstance(batch, Mapping):
            raise Error(f"a batch must be a dict of the model's inputs, not a {type(batch).__name__}")
        return batch

    def _keeps_order(self, dataset: Any, positions: Sequence[int]) -> bool:
        """Some collators sort their rows by length."""

        def lengths(order: Sequence[int]) -> list[Any]:
            mask = self.batch(dataset, order).get("attention_mask")
            return mask.flatten(1).sum(1).tolist() if isinstance(mask, Tensor) and mask.ndim > 1 else []

        return lengths(positions) == lengths(positions[::-1])[::-1]

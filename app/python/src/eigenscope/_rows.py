"""Describes a data set's rows, so that runs are compared only if they use the same rows."""

import copy
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ._feed import Feed, Row
from ._labels import Labelling
from ._program import Error
from ._states import plain

# The number of rows on which the guessed text columns must reproduce the stored tokens exactly.
_CHECKED_ROWS = 16


def is_sized(dataset: Any) -> bool:
    return hasattr(dataset, "__len__") and hasattr(dataset, "__getitem__")


def real_tokens(row: Row) -> list[int]:
    ids = plain(row["input_ids"])
    return list(itertools.compress(ids, plain(row["attention_mask"]))) if "attention_mask" in row else list(ids)


def _texts_in(feed: Feed, row: Row) -> list[str]:
    return [key for key, value in row.items() if isinstance(value, str) and key not in feed.label_keys]


def text_columns(feed: Feed, rows: Sequence[Row], tokenizer: Any) -> list[str]:
    """The one or two columns that the tokens were made from. The list is empty if no choice gives those tokens."""
    texts, has_tokens = _texts_in(feed, rows[0]), "input_ids" in rows[0]
    if not has_tokens and len(texts) > 1:
        rows = [{**row, **feed.collated_alone(row)} for row in rows]
    if texts and tokenizer is not None and "input_ids" in rows[0]:
        # Calling a tokeniser changes the settings that it is saved with.
        tokenizer = copy.deepcopy(tokenizer)
        for columns in itertools.chain(itertools.permutations(texts, 1), itertools.permutations(texts, 2)):
            if all(_gives_tokens(tokenizer, row, columns) for row in rows):
                return list(columns)
    return texts if not has_tokens and len(texts) <= 2 else []


def _gives_tokens(tokenizer: Any, row: Row, columns: Sequence[str]) -> bool:
    ids = real_tokens(row)
    texts = [row[column] for column in columns]
    if not all(isinstance(text, str) for text in texts):
        return False
    return bool(tokenizer(*texts, truncation=True, max_length=len(ids))["input_ids"] == ids)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def shared_fraction(feed: Feed, dataset: Any, other: Any) -> float:
    """The fraction of the rows of `dataset` whose inputs also occur in `other`."""

    def inputs(row: Row) -> str:
        return _digest(real_tokens(row) if "input_ids" in row else [row[key] for key in _texts_in(feed, row)])

    known = set(map(inputs, feed.rows(other)))
    return sum(inputs(row) in known for row in feed.rows(dataset)) / len(dataset)


def row_messages(
    feed: Feed, dataset: Any, labels: Iterable[Any], labelling: Labelling, tokenizer: Any, text: Sequence[str] | None
) -> Iterator[dict[str, Any]]:
    """Yields a `row` message for each row, without its split. Once `labels` runs out, the stored labels are used."""
    rows, labels = feed.rows(dataset), iter(labels)
    first = list(itertools.islice(rows, _CHECKED_ROWS))
    if not first:
        return
    columns = text_columns(feed, first, tokenizer) if text is None else text
    if missing := [column for column in columns if column not in first[0]]:
        raise Error(f"the rows have no column {missing[0]!r}, only {', '.join(first[0])}")
    for row in itertools.chain(first, rows):
        message: dict[str, Any] = {"type": "row"}
        if columns:
            message.update(zip(("text", "text_pair"), (str(row[column]) for column in columns), strict=False))
        elif "input_ids" in row:
            ids = message["tokens"] = real_tokens(row)
            message["text"] = " ".join(map(str, ids)) if tokenizer is None else tokenizer.decode(ids)
        else:
            message["text"] = _digest({key: plain(value) for key, value in row.items() if key not in feed.label_keys})
        label = next(labels, feed.stored_label(row))
        if labelling.covers(label):
            message["label"] = labelling.describe(label)
        elif label is not None:
            message["target"] = str(label) if len(str(label)) <= 80 else _digest(label)
        yield message

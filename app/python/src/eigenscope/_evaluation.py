"""The rows that a recorded run is measured and scored on."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from . import _labels, _rows
from ._feed import Collate, Feed
from ._link import ComputeLoss, observed_link
from ._program import Error, log
from ._states import Reader, field, undisturbed, with_own_generators

# The most rows taken from a streamed evaluation set, or from the training rows if there is no evaluation set.
MOST_SAMPLED_ROWS = 1000
# Independent sets still share a few short texts, so overlap up to this fraction is ignored.
_MOST_SHARED_BY_CHANCE = 0.05

# Matrices keyed by layer and pooling. Any other is under −1 and the type of its message, such as "logits".
Matrices = dict[tuple[int, str], Tensor]


def _sampled(dataset: Any) -> list[Any]:
    stream = map(dataset.__getitem__, range(len(dataset))) if _rows.is_sized(dataset) else dataset
    return list(itertools.islice(stream, MOST_SAMPLED_ROWS))


class Evaluation:
    """Encodes the evaluation rows. Construct it, and call `read_labels`, inside `undisturbed`."""

    def __init__(
        self, reader: Reader, train: Any, evaluation: Any, collate: Collate, label_names: Sequence[str], batch_size: int
    ) -> None:
        if evaluation is None and not _rows.is_sized(train):
            raise Error("there are no rows to compute spectra from; give eval_rows")
        self._reader, self._given = reader, evaluation
        self._train = with_own_generators(train) if _rows.is_sized(train) else []
        source = self._train if evaluation is None else with_own_generators(evaluation)
        self._rows = source if _rows.is_sized(evaluation) else _sampled(source)
        if len(self._rows) < 2:
            raise Error(f"spectra need at least 2 evaluation rows, not {len(self._rows)}")
        self._feed = Feed(collate, label_names, batch_size, self._rows)
        self._first_batch = self._feed.batch(self._rows, [0, 1])
        self._first_outputs = reader.run(self._first_batch)
        self._labelling = _labels.Labelling()
        self._labels: dict[str, list[Any]] = {"eval": [], "train": []}
        # Batches of rows with similar lengths waste no time on padding.
        self._lengths = [
            len(_rows.real_tokens(row)) if "input_ids" in row else 0 for row in self._feed.rows(self._rows)
        ]
        self.longest_row = max(self._lengths) or None

    def read_labels(self, names: Sequence[str] | None, kind: str | None, compute_loss: ComputeLoss | None) -> None:
        try:
            self._read_labels(names, kind, compute_loss)
        except _labels.Unscorable as reason:
            if self._given is not None:
                log.warning("eigenscope: %s. This run gets its losses, vectors and spectra, but no scores", reason)
        if self._given is None:
            log.warning("eigenscope: without evaluation rows, spectra are taken on training rows and nothing is scored")

    def _read_labels(self, names: Sequence[str] | None, kind: str | None, compute_loss: ComputeLoss | None) -> None:
        logits, config = field(self._first_outputs, "logits"), self._reader.config
        if getattr(logits, "ndim", 0) != 2:
            raise _labels.Unscorable("the model does not give one row of logits for each row")
        outputs = logits.shape[1]
        self._labels["eval"] = self._feed.labels(self._rows)
        try:
            self._labels["train"] = self._feed.labels(self._train)
        except Exception:
            # The collator may not accept the training rows, which can have another form, as in distillation.
            self._labels["train"] = list(map(self._feed.stored_label, self._feed.rows(self._train)))

        def observe() -> _labels.Link | None:
            if kind or compute_loss is None or self._feed.label is None:
                return None
            return observed_link(self._reader, self._first_batch, self._feed.label, compute_loss)

        link = _labels.link_for(self._labels["eval"], outputs, _labels.stated_link(config, outputs, kind), observe)
        kind = _labels.kind_of(self._labels["eval"], self._labels["train"], outputs, link)
        if self._given is None:
            self._labelling = _labels.Labelling(link=link)
            return
        count = max(outputs, 2) if kind == "classification" else outputs
        # The data set's class names apply only if the collator leaves the stored labels unchanged.
        named = None if self._feed.changes_labels else self._given
        names = names or _labels.output_names(config, named, self._feed.label_keys, count)
        if len(names) != count:
            raise Error(f"labels has {len(names)} names, but the model needs {count}")
        self._labelling = _labels.Labelling(kind, list(names), link)

    def description(self) -> dict[str, Any]:
        """The keys of the `start` message that are inferred from the rows and the first batch."""
        states = self._reader.layers(self._first_outputs)
        shape = {"layers": len(states) - 1, "width": states[-1].shape[-1], "head_pooling": self._reader.head_pooling}
        return {
            "kind": self._labelling.kind,
            "labels": self._labelling.names,
            "measures_training_rows": self._given is None,
            **shape,
        }

    def row_messages(self, tokenizer: Any, text: Sequence[str] | None) -> Iterator[dict[str, Any]]:
        for split, rows in [("eval", self._rows), ("train", self._train)]:
            labels = self._labels.pop(split)
            for message in _rows.row_messages(self._feed, rows, labels, self._labelling, tokenizer, text):
                yield message | {"split": split}

    def task_loss(self, logits: Tensor, batch: Mapping[str, Any]) -> Tensor | None:
        return self._labelling.task_loss(logits, batch.get(self._feed.label or ""))

    def relation_to(self, dataset: Any) -> str:
        """Returns "eval" if the data set holds some or all of the evaluation rows, and otherwise "other"."""
        if dataset is self._given:
            return "eval"
        with undisturbed(self._reader.model):
            other = with_own_generators(dataset)
            shared = _rows.shared_fraction(self._feed, self._rows, other if _rows.is_sized(other) else _sampled(other))
        return "eval" if shared > _MOST_SHARED_BY_CHANCE else "other"

    def matrices(self, reply: Mapping[str, Any], all_rows: bool) -> Matrices:
        """Every layer's vectors of the probe rows. With `all_rows`, the top layer and the logits cover all rows."""
        probe: list[int] = reply["probe"]
        rest = sorted(set(range(len(self._rows))) - set(probe)) if all_rows else []
        with undisturbed(self._reader.model):
            matrices = self._encode(probe, every_layer=True)
            for key, others in (self._encode(rest, every_layer=False) if rest else {}).items():
                matrices[key] = torch.cat([matrices[key], others])[torch.tensor(probe + rest).argsort()]
        return matrices

    def _encode(self, positions: Sequence[int], every_layer: bool) -> Matrices:
        """The matrices' rows are in the order of `positions`."""
        order = sorted(range(len(positions)), key=lambda index: -self._lengths[positions[index]])
        parts: dict[tuple[int, str], list[Tensor]] = {}
        for start in range(0, len(order), self._feed.batch_size):
            wanted = [positions[index] for index in order[start : start + self._feed.batch_size]]
            batch = self._feed.batch(self._rows, wanted)
            outputs = self._reader.run(batch)
            for layer, states in list(enumerate(self._reader.layers(outputs)))[0 if every_layer else -1 :]:
                if len(states) != len(wanted):
                    raise Error(f"a batch of {len(wanted)} rows gives the hidden states of {len(states)}")
                for pooling in ("cls", "mean"):
                    parts.setdefault((layer, pooling), []).append(self._reader.pool(batch, outputs, states, pooling))
            if self._labelling.names:
                parts.setdefault((-1, "logits"), []).append(self._labelling.by_name(field(outputs, "logits").float()))
            for pieces in parts.values():
                pieces[-1] = pieces[-1].cpu()
        return {key: torch.cat(pieces)[torch.tensor(order).argsort()] for key, pieces in parts.items()}

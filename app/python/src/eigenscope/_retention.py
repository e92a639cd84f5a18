"""Embeds the texts of retention tasks with the model that is being trained. The program scores the vectors."""

import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from ._program import Path, cause_of, log
from ._states import Reader, undisturbed

Tasks = Path | Sequence[Path] | bool


def start_keys(tasks: Tasks, tokenizer: Any) -> dict[str, Any]:
    """The keys of the `start` message that ask for retention tasks."""
    if tasks is False:
        return {}
    if not callable(tokenizer):
        log.warning("eigenscope: retention is not measured, as there is no tokeniser; give one as tokenizer=")
        return {}
    if tasks is True:
        return {"embeds_texts": True}
    named = [tasks] if isinstance(tasks, str | os.PathLike) else tasks
    return {"embeds_texts": True, "retention": [os.path.expanduser(task) for task in named]}


class Retention:
    """`requests` are the lists of texts in the reply to `start`. A batch holds about `batch_tokens` tokens."""

    def __init__(
        self, reader: Reader, tokenizer: Any, requests: Sequence[Mapping[str, Any]], batch_tokens: int
    ) -> None:
        self._reader, self._tokenizer, self._requests, self._batch_tokens = reader, tokenizer, requests, batch_tokens
        self._batches: dict[int, list[tuple[list[int], Mapping[str, Tensor]]]] = {}

    def vectors(self, step: int | None) -> dict[int, Tensor]:
        """The vectors that are due at that step, or all of them for None, by the position of their request.

        A model that cannot embed the texts loses only its retention, and the rest of the recording goes on.
        """
        due = [index for index, request in enumerate(self._requests) if step is None or step in request["steps"]]
        if not due:
            return {}
        try:
            with undisturbed(self._reader.model):
                return {index: self._embed(index) for index in due}
        except Exception as error:
            log.warning("eigenscope: retention is not measured, as the model failed on its texts: %s", cause_of(error))
            self._requests = []
            return {}

    def _embed(self, index: int) -> Tensor:
        request = self._requests[index]
        if index not in self._batches:
            self._batches[index] = list(self._batches_of(request))
        order, parts = [], []
        for positions, batch in self._batches[index]:
            outputs = self._reader.run(batch)
            states = self._reader.layers(outputs)[-1]
            parts.append(self._reader.pool(batch, outputs, states, request["pooling"]).cpu())
            order += positions
        return torch.cat(parts)[torch.tensor(order).argsort()]

    def _batches_of(self, request: Mapping[str, Any]) -> Iterator[tuple[list[int], Mapping[str, Tensor]]]:
        # Calling a tokeniser changes the settings that it is saved with.
        tokenizer = copy.deepcopy(self._tokenizer)
        # Padding on the left would shift the positions, so that a vector would depend on the rest of its batch.
        tokenizer.padding_side = tokenizer.truncation_side = "right"
        length = min(request["max_length"], tokenizer.model_max_length)
        rows = tokenizer(
            request["texts"], request.get("text_pairs"), truncation=True, max_length=length, return_attention_mask=True
        )
        order = sorted(range(len(request["texts"])), key=lambda position: -len(rows["input_ids"][position]))
        start = 0
        while start < len(order):
            count = max(1, self._batch_tokens // max(1, len(rows["input_ids"][order[start]])))
            positions = order[start : start + count]
            columns = {key: [column[position] for position in positions] for key, column in rows.items()}
            yield positions, tokenizer.pad(columns, return_tensors="pt")
            start += count

"""Measures and scores a model of sentence-transformers while another program trains it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ._evaluation import MOST_SAMPLED_ROWS, Matrices
from ._pairs import Pairs, Prompts, evaluation_pairs, training_pairs
from ._program import Error, log
from ._states import Reader, undisturbed


def embeds_sentences(model: nn.Module) -> bool:
    return any(kind.__name__ == "SentenceTransformer" for kind in type(model).__mro__)


def encoder_of(model: nn.Module) -> nn.Module:
    encoder = getattr(model, "transformers_model", None) if embeds_sentences(model) else None
    if not isinstance(encoder, nn.Module):
        raise Error("the model is not a SentenceTransformer that starts with a model of transformers")
    return encoder


def pooling_of(model: nn.Module) -> str:
    """The one of "cls" and "mean" that is nearest to the model's pooling."""
    modes = [getattr(module, "pooling_mode", None) for module in model.children()]
    return "cls" if "cls" in modes or "lasttoken" in modes else "mean"


class SentenceEvaluation:
    """Takes the place of Evaluation. Construct it inside `undisturbed`."""

    def __init__(
        self, model: Any, reader: Reader, train: Any, evaluation: Any, prompts: Prompts, batch_size: int
    ) -> None:
        self._model, self._reader, self._batch_size = model, reader, batch_size
        self._train = training_pairs(train, prompts)
        given = evaluation_pairs(evaluation, self._train, prompts, model.prompts)
        self.measures_training_rows = given is None
        self._pairs = given or Pairs(None, self._train.rows[:MOST_SAMPLED_ROWS], prompts=self._train.prompts)
        if len(self._pairs.rows) < 2:
            raise Error("there are no rows to compute spectra from; give eval_rows")
        if self._pairs.kind is None:
            log.warning(
                "eigenscope: without evaluation pairs, this run gets its losses, spectra and retention, but no scores"
            )
        self._firsts = [row["text"] for row in self._pairs.rows]
        self.longest_row: int | None = model.max_seq_length

    def description(self) -> dict[str, Any]:
        states = self._reader.layers(self._reader.run(self._features(self._firsts[:2], "")))
        shape = {"layers": len(states) - 1, "width": states[-1].shape[-1], "head_pooling": pooling_of(self._model)}
        return {"kind": self._pairs.kind, "labels": [], "measures_training_rows": self.measures_training_rows, **shape}

    def row_messages(self, tokenizer: Any, text: Sequence[str] | None) -> Iterator[dict[str, Any]]:
        documents = [{"text": document} for document in self._pairs.documents]
        for split, rows in [("eval", self._pairs.rows), ("train", self._train.rows), ("documents", documents)]:
            for row in rows:
                # The labels of a run without scores only identify its rows.
                names = {} if self._pairs.kind else {"label": "target"}
                yield {"type": "row", "split": split, **{names.get(key, key): value for key, value in row.items()}}

    def task_loss(self, logits: Tensor, batch: Mapping[str, Any]) -> Tensor | None:
        return None

    def relation_to(self, dataset: Any) -> str:
        """A trainer chooses its best checkpoint by the data set or the evaluator that the run is scored on."""
        return "eval"

    def matrices(self, reply: Mapping[str, Any], all_rows: bool) -> Matrices:
        probe: list[int] = reply["probe"]
        rows = range(len(self._firsts)) if all_rows else probe
        with undisturbed(self._model):
            matrices = self._encode([self._firsts[row] for row in probe], side=0, layers=slice(None))
            if all_rows:
                matrices |= self._encode(self._firsts, side=0, layers=slice(-1, None))
            if self._pairs.kind:
                seconds = self._pairs.seconds
                matrices |= self._encode([self._firsts[row] for row in rows], side=0)
                matrices |= self._encode(seconds if all_rows else [seconds[row] for row in reply["seconds"]], side=1)
        return matrices

    def _features(self, texts: list[str], prompt: str) -> dict[str, Any]:
        features = self._model.preprocess(texts, prompt=prompt or None)
        return {key: own.to(self._model.device) if isinstance(own, Tensor) else own for key, own in features.items()}

    def _encode(self, texts: Sequence[str], side: int, layers: slice | None = None) -> Matrices:
        """Those layers' pooled states, or without `layers`, the texts' embeddings."""
        order = sorted(range(len(texts)), key=lambda place: -len(texts[place]))
        parts: dict[tuple[int, str], list[Tensor]] = {}
        for start in range(0, len(order), self._batch_size):
            some = [texts[place] for place in order[start : start + self._batch_size]]
            batch = self._features(some, self._pairs.prompts[side])
            if layers is None:
                embeddings = self._model(batch)["sentence_embedding"]
                parts.setdefault((-1, ("firsts", "seconds")[side]), []).append(embeddings.float().cpu())
                continue
            outputs = self._reader.run(batch)
            for layer, states in list(enumerate(self._reader.layers(outputs)))[layers]:
                for pooling in ("cls", "mean"):
                    parts.setdefault((layer, pooling), []).append(
                        self._reader.pool(batch, outputs, states, pooling).cpu()
                    )
        return {key: torch.cat(pieces)[torch.tensor(order).argsort()] for key, pieces in parts.items()}

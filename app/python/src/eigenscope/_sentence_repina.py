"""REPINA-I around a loss of sentence-transformers."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ._defaults import REPINA
from ._sentences import encoder_of, pooling_of
from ._states import Reader, row_keys, undisturbed

_TOKEN_KEYS = ("input_ids", "attention_mask", "token_type_ids")


def _scale_of(loss: nn.Module) -> float:
    """The engine's factor on `strength` for this kind of loss. Any loss that it does not have gets the smallest."""
    names = " ".join(type(module).__name__ for module in loss.modules())
    if "MultipleNegatives" in names or "GIST" in names:
        return REPINA["retrieval_scale"]
    return REPINA["cosent_scale" if "CoSENT" in names or "AnglE" in names else "cosine_error_scale"]


class SentenceRepina(nn.Module):
    """`loss` plus λ · mean ‖z_pre − z‖² over a batch's texts, where z is the top layer's pooled vector.

    A frozen copy of the encoder gives each text's z_pre the first time that it is seen. `strength` is relative to the
    spread of those seen so far.
    """

    def __init__(
        self,
        model: nn.Module,
        loss: nn.Module,
        *,
        strength: float | None = None,
        lambda_: float | None = None,
        pooling: str | None = None,
        scale_by_task: bool = True,
    ) -> None:
        super().__init__()
        if pooling not in (None, "cls", "mean"):
            raise ValueError(f'pooling must be "cls" or "mean", not {pooling!r}')
        if strength is not None and lambda_ is not None:
            raise ValueError("lambda_ and strength are two ways to give one weight; remove one of them")
        if not (strength or lambda_ or 0) >= 0:
            raise ValueError(f"the penalty's weight must be 0 or more, not {strength or lambda_}")
        # The trainer puts its wrapped model into every loss that has a `model`.
        self.model, self.loss = model, loss
        # A Reader is not an nn.Module, so the trainer neither optimises nor saves what it holds.
        self._tuned = Reader(encoder_of(model))
        self._frozen = Reader(copy.deepcopy(self._tuned.model).requires_grad_(False))
        self._pooling = pooling or pooling_of(model)
        default = REPINA["decoder_strength" if self._tuned.causal else "encoder_strength"]
        scale = _scale_of(loss) if scale_by_task else 1
        self._strength = None if lambda_ is not None else scale * (default if strength is None else strength)
        self._targets: dict[bytes, Tensor] = {}
        self._sum = self._squares = torch.zeros((), dtype=torch.float64)
        self.lambda_ = lambda_ or 0.0
        """The weight in effect, in the paper's units."""
        self.penalty: Tensor | None = None
        """The latest batch's penalty, before it is weighted."""
        self.task_loss: Tensor | None = None

    def forward(self, sentence_features: Iterable[Mapping[str, Any]], labels: Tensor | None = None) -> Any:
        columns = list(sentence_features)
        if not self._tuned.model.training:
            return self.loss(columns, labels)
        batches = [{key: column[key] for key in _TOKEN_KEYS if key in column} for column in columns]
        seen: list[Tensor] = []

        def keep(module: nn.Module, given: Any, named: Mapping[str, Any], outputs: Any) -> None:
            if outputs[0].requires_grad:
                seen.append(self._distances(named, outputs[0]))

        with self._tuned.model.register_forward_hook(keep, with_kwargs=True):
            task_loss = self.loss(columns, labels)
        # A loss that caches its gradients embeds without them, so the texts are embedded again, a few at a time.
        penalty = torch.cat(seen or [part for batch in batches for part in self._distances_in_parts(batch)]).mean()
        if self._strength is not None:
            count = len(self._targets)
            spread = float(self._squares / count - (self._sum / count).square().sum())
            self.lambda_ = self._strength / spread if spread > 1e-12 else 0.0
        self.penalty = penalty.detach()
        if isinstance(task_loss, dict):
            self.task_loss = torch.stack(list(task_loss.values())).sum().detach()
            return {**task_loss, "repina": self.lambda_ * penalty}
        self.task_loss = task_loss.detach()
        return task_loss + self.lambda_ * penalty

    def _distances_in_parts(self, batch: Mapping[str, Tensor]) -> Iterable[Tensor]:
        def distances(part: Mapping[str, Tensor]) -> Tensor:
            return self._distances(part, self._tuned.model(**part)[0])

        size = getattr(self.loss, "mini_batch_size", 32)
        for first in range(0, len(batch["input_ids"]), size):
            part = {key: value[first : first + size] for key, value in batch.items()}
            # The frozen model must not run inside the checkpoint, whose two passes have to be alike.
            self._targets_of(part)
            yield checkpoint(distances, part, use_reentrant=False)

    def _distances(self, batch: Mapping[str, Any], states: Tensor) -> Tensor:
        """Each text's squared distance from its pre-trained vector."""
        vectors = self._tuned.pool(batch, {}, states, self._pooling)
        return (vectors - self._targets_of(batch).to(vectors.device)).square().sum(1)

    def _targets_of(self, given: Mapping[str, Any]) -> Tensor:
        batch = {key: given[key] for key in _TOKEN_KEYS if given.get(key) is not None}
        keys = row_keys(batch)
        if new := {key: row for row, key in enumerate(keys) if key not in self._targets}:
            part = {key: value[list(new.values())] for key, value in batch.items()}
            with undisturbed(self._frozen.model.to(batch["input_ids"].device)):
                vectors = self._frozen.pool(part, {}, self._frozen.model(**part)[0], self._pooling).cpu()
            self._targets.update(zip(new, vectors, strict=True))
            self._sum = self._sum + vectors.double().sum(0)
            self._squares = self._squares + vectors.double().square().sum()
        return torch.stack([self._targets[key] for key in keys])

"""REPINA (Razdaibiedina et al., 2023) for your own loop, with the engine's defaults."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ._defaults import REPINA
from ._sentence_repina import SentenceRepina
from ._states import Reader, row_keys, undisturbed


def _paper_layer(layers: int) -> int:
    """The paper's layer 5 of 24, scaled to the model's depth."""
    return max(1, math.floor(layers * 5 / 24 + 0.5))


def _task_scale(config: Any, batch: Mapping[str, Any]) -> float:
    """The factor on `strength`. The kind of task is told as `transformers` tells it when it chooses a loss."""
    kind, outputs = getattr(config, "problem_type", None), getattr(config, "num_labels", 0)
    if kind == "regression" or (kind is None and outputs == 1):
        return REPINA["regression_scale"]
    labels = batch.get("labels")
    are_sets = isinstance(labels, Tensor) and labels.is_floating_point() and labels.shape[1:] == (outputs,)
    return 1 / outputs if kind == "multi_label_classification" or (kind is None and are_sets) else 1


class Repina(nn.Module):
    """λ · mean ‖z_pre − φ(z)‖², to add to the task's loss.

    Create it before training. It runs the pre-trained `model` once over `batches`, which hold every training row, and
    keeps their vectors on the CPU, so there is no second model. φ is the identity (REPINA-I) or, with `mlp=True`,
    an MLP (REPINA-MLP), whose `parameters()` the optimiser must have too. The other arguments are those of a study's
    `repina-i` and `repina-mlp`. If the checkpoint compares texts by its first or last token, give `pooling="cls"`.

    `Repina(model, loss)`, with a model and a loss of sentence-transformers, gives that loss with the penalty added.
    """

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        if len(arguments) > 1 and isinstance(arguments[1], nn.Module):
            return SentenceRepina(*arguments, **options)
        return super().__new__(cls)

    def __init__(
        self,
        model: nn.Module,
        batches: Iterable[Mapping[str, Any]],
        *,
        mlp: bool = False,
        strength: float | None = None,
        lambda_: float | None = None,
        layer: int | None = None,
        pooling: str | None = None,
        reduction: str = "sum",
        scale_by_task: bool = True,
        depth: int = 2,
        scale: float = 1,
        start: str = "identity",
        seed: int = 0,
        position: str | None = None,
    ) -> None:
        super().__init__()
        # A Reader is not an nn.Module, so the model's weights do not become this module's parameters.
        self._reader = Reader(model, position)
        as_in_paper = lambda_ is not None or (mlp and start == "glorot")
        self._pooling = pooling or (self._reader.head_pooling if as_in_paper else "mean")
        for name, value, choices in [
            ("pooling", self._pooling, ("cls", "mean", "tokens")),
            ("reduction", reduction, ("sum", "mean")),
            ("start", start, ("identity", "glorot")),
            ("depth", depth, (1, 2, 3, 4, 5)),
        ]:
            if value not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {value!r}")
        if strength is not None and lambda_ is not None:
            raise ValueError("lambda_ and strength are two ways to give one weight; remove one of them")
        if not (strength or lambda_ or 0) >= 0:
            raise ValueError(f"the penalty's weight must be 0 or more, not {strength or lambda_}")
        self._residual = mlp and start == "identity"
        self._scale = scale if mlp else 1
        self._targets: dict[bytes, Tensor] = {}
        self.layer = 0
        """The regularised block, counted from 1."""
        self.penalty: Tensor | None = None
        """The latest batch's penalty, before it is weighted."""

        keys: list[bytes] = []
        task_scale = 1.0
        with undisturbed(self._reader.model):
            for batch in batches:
                outputs = self._reader.run(batch)
                self.layer = self._chosen_layer(len(self._reader.layers(outputs)) - 1, layer, as_in_paper and not mlp)
                task_scale = _task_scale(self._reader.config, batch) if scale_by_task else 1
                vectors, counts = self._vectors(batch, outputs)
                keys += (own := row_keys(batch))
                self._targets.update(zip(own, torch.split(vectors.cpu(), counts), strict=True))
        if not keys:
            raise ValueError("batches is empty; it must hold every training row")
        width = self._targets[keys[0]].shape[1]
        self._divisor = width if reduction == "mean" else 1
        self.lambda_ = lambda_ if lambda_ is not None else task_scale * self._weight_for(strength, keys)
        """The weight in effect, in the paper's units."""
        self.mlp = self._make_mlp(width, depth if mlp else 0, seed).to(next(model.parameters()).device)

    def forward(self, batch: Mapping[str, Any], outputs: Any) -> Tensor:
        """The weighted penalty, from `outputs = model(**batch, output_hidden_states=True)`."""
        vectors, counts = self._vectors(batch, outputs)
        try:
            targets = torch.cat([self._targets[key] for key in row_keys(batch)]).to(vectors.device)
        except KeyError:
            raise ValueError(
                "this batch has a row that was not among Repina's batches. They must hold every training row, with "
                "the same tokens; in evaluation, leave the penalty out"
            ) from None
        mapped = vectors
        for index, linear in enumerate(self.mlp.to(vectors.device)):
            mapped = linear(mapped.tanh() if index else mapped)
        mapped = vectors + self._scale * mapped if self._residual else self._scale * mapped
        # Every row counts alike, however many tokens it has.
        sizes = torch.tensor(counts, device=vectors.device)
        squares = (mapped - targets).square().sum(1) / sizes.repeat_interleave(sizes)
        penalty: Tensor = squares.sum() / (len(counts) * self._divisor)
        self.penalty = penalty.detach()
        return self.lambda_ * penalty

    @staticmethod
    def _chosen_layer(layers: int, given: int | None, is_low: bool) -> int:
        if given is not None:
            if not 1 <= given <= layers:
                raise ValueError(f"layer must be from 1 to {layers}, not {given}")
            return given
        return _paper_layer(layers) if is_low else layers

    def _vectors(self, batch: Mapping[str, Any], outputs: Any) -> tuple[Tensor, list[int]]:
        """The regularised vectors, and how many of them each row has."""
        states = self._reader.layers(outputs)[self.layer]
        if self._pooling != "tokens":
            return self._reader.pool(batch, outputs, states, self._pooling), [1] * len(states)
        mask = self._reader.mask(batch, states)
        return states[mask].float(), mask.sum(1).tolist()

    def _weight_for(self, strength: float | None, keys: list[bytes]) -> float:
        """`strength` divided by the targets' mean squared distance from their centre."""

        def parts() -> Iterable[Tensor]:
            for start in range(0, len(keys), 256):
                yield torch.cat([self._targets[key] for key in keys[start : start + 256]]).double()

        count = sum(len(self._targets[key]) for key in keys)
        centre = torch.stack([part.sum(0) for part in parts()]).sum(0) / count
        spread = sum(float((part - centre).square().sum()) for part in parts()) / count
        if not spread > 0:
            raise ValueError("the training rows' vectors have no spread for strength to be relative to; give lambda_")
        default = REPINA["decoder_strength" if self._reader.causal else "encoder_strength"]
        return (default if strength is None else strength) * self._divisor / spread

    def _make_mlp(self, width: int, depth: int, seed: int) -> nn.ModuleList:
        """Uses its own random generator, so that the rows' order and dropout match those of a run without the MLP."""
        generator = torch.Generator().manual_seed(seed)
        layers = [nn.Linear(width, width, device="meta").to_empty(device="cpu") for _ in range(depth)]
        for linear in layers:
            nn.init.xavier_uniform_(linear.weight, generator=generator)
            nn.init.zeros_(linear.bias)
        if self._residual:
            nn.init.zeros_(layers[-1].weight)
        return nn.ModuleList(layers)

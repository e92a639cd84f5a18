"""Finds the link function that the training loss applies to the logits, by passing it logits that we choose."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ._labels import Link
from ._states import Reader, field

ComputeLoss = Callable[[dict[str, Any]], Tensor]

# A logit at which a sigmoid or a softmax is as good as certain.
_CERTAIN = 20.0


def observed_link(reader: Reader, batch: Mapping[str, Any], label: str, compute_loss: ComputeLoss) -> Link | None:
    """The loss's link, or None if it cannot be observed. Class weights and penalties do not affect the result."""
    configs = [module.config for module in reader.model.modules() if hasattr(module, "config")]
    # A model of `transformers` notes its problem type the first time that it sees labels.
    problems = [(config, config.problem_type) for config in configs if hasattr(config, "problem_type")]
    try:
        return _compare_losses(
            reader, {**batch, label: batch[label].double().round().to(batch[label])}, label, compute_loss
        )
    except Exception:
        return None
    finally:
        for config, problem in problems:
            config.problem_type = problem


def _compare_losses(reader: Reader, batch: dict[str, Any], label: str, compute_loss: ComputeLoss) -> Link | None:
    targets = batch[label].reshape(len(batch[label]), -1).float().cpu()
    linear = [module for module in reader.model.modules() if isinstance(module, nn.Linear)]
    head = next(module for module in reversed(linear) if module.out_features == targets.shape[1])

    def given(logits: Tensor, run: Callable[[dict[str, Any]], Any]) -> Any:
        def replace(module: nn.Module, inputs: Any, output: Tensor) -> Tensor:
            # A decoder's head gives logits for every token.
            return (logits if output.ndim == 2 else logits[:, None]).to(output).expand_as(output)

        with head.register_forward_hook(replace):
            return run({key: value.clone() if isinstance(value, Tensor) else value for key, value in batch.items()})

    certain = _CERTAIN * (2 * targets - 1)
    if not torch.equal(field(given(certain, reader.run), "logits").float().cpu(), certain):
        return None
    at_labels, when_certain = (float(given(logits, compute_loss)) for logits in (targets, certain))
    if when_certain >= at_labels:
        return "identity" if when_certain > at_labels else None
    shifted = (float(given(certain + shift, compute_loss)) for shift in (2 * _CERTAIN, -2 * _CERTAIN))
    ignores_shift = targets.shape[1] > 1 and all(math.isclose(loss, when_certain, abs_tol=1e-2) for loss in shifted)
    return "softmax" if ignores_shift else "sigmoid"

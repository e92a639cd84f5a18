"""The engine's start of a new head, for your own loop."""

import math
from typing import Any

import torch
from torch import nn


@torch.no_grad()
def start_head(model: nn.Module, seed: int = 0) -> None:
    """Starts a new classifier of `transformers` as a study's `head_start = "linear"` does.

    It draws the head's matrices as `torch.nn.Linear` does, and scales a smaller pre-trained pooler up to that size.
    Call it before training, and only where the head is new, since it overwrites a trained one.
    """
    body: Any = getattr(model, "base_model", model)
    if body is model or hasattr(model, "peft_config"):
        raise ValueError("start_head takes a classifier of transformers, before peft or another module wraps it")
    generator = torch.Generator().manual_seed(seed)
    # ModernBERT's `head` is pre-trained, as BERT's pooler is.
    pooler = getattr(body, "pooler", None) or getattr(model, "head", None)
    for part in model.children():
        for linear in _linear_layers(None if part is body or part is pooler else part):
            bound = 1 / math.sqrt(linear.in_features)
            linear.weight.copy_(torch.empty(linear.weight.shape).uniform_(-bound, bound, generator=generator))
    for linear in _linear_layers(pooler):
        size = math.sqrt(3 * linear.in_features * float(linear.weight.cpu().double().square().mean()))
        if 0 < size < 1:
            for weight in linear.parameters():
                weight.div_(size)


def _linear_layers(part: nn.Module | None) -> list[nn.Linear]:
    return [] if part is None else [module for module in part.modules() if isinstance(module, nn.Linear)]

"""Reads a model's hidden states as the engine does, and leaves the model and every random stream as they were."""

import contextlib
import copy
import hashlib
import inspect
import random
import sys
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ._program import Error

LABEL_KEYS = ("labels", "label", "label_ids")
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, torch.Generator)

Held = TypeVar("Held")


@contextlib.contextmanager
def undisturbed(model: nn.Module) -> Iterator[None]:
    """Runs the block in evaluation mode without gradients, then restores the modes and the random generators."""
    modes = [(module, module.training) for module in model.modules()]
    python_state, numpy_state = random.getstate(), np.random.get_state()
    # Asking for another GPU's state would start a context on it.
    gpus = {weight.device.index for weight in model.parameters() if weight.is_cuda}
    try:
        # This avoids model.eval(), which makes some adapters merge their weights.
        for module, _ in modes:
            module.training = False
        with torch.random.fork_rng(devices=sorted(gpus)), torch.no_grad():
            yield
    finally:
        for module, training in modes:
            module.training = training
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def with_own_generators(holder: Held) -> Held:
    """A shallow copy of a data set or collator, whose use draws nothing from the original's random generators."""
    if not hasattr(holder, "__dict__") or inspect.isroutine(holder) or hasattr(holder, "column_names"):
        return holder
    twin = copy.copy(holder)
    for name, value in vars(holder).items():
        if isinstance(value, _GENERATORS):
            vars(twin)[name] = copy.deepcopy(value)
        elif isinstance(value, torch.utils.data.Dataset):
            vars(twin)[name] = with_own_generators(value)
    return twin


def unwrapped(model: nn.Module) -> nn.Module:
    """The model without its parallel and compile wrappers, which would wait for other processes or recompile."""
    while True:
        if isinstance(model, nn.DataParallel | nn.parallel.DistributedDataParallel):
            model = model.module
        elif hasattr(model, "_orig_mod"):
            model = model.get_submodule("_orig_mod")
        else:
            return model


def plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def field(outputs: Any, name: str) -> Any:
    return outputs.get(name) if isinstance(outputs, Mapping) else getattr(outputs, name, None)


def row_keys(batch: Mapping[str, Any]) -> list[bytes]:
    """Hashes each row's tokens without padding, so that a row is found again however it is shuffled and padded."""
    ids = batch["input_ids"].cpu().long()
    real = batch["attention_mask"].cpu().bool() if "attention_mask" in batch else torch.ones_like(ids, dtype=torch.bool)
    types = batch["token_type_ids"].cpu().long() if "token_type_ids" in batch else torch.zeros_like(ids)
    pairs = torch.stack([ids, types], dim=2).numpy()
    return [
        hashlib.blake2b(row[mask].tobytes(), digest_size=16).digest()
        for row, mask in zip(pairs, real.numpy(), strict=True)
    ]


def _reads_last_token(model: nn.Module) -> bool:
    """Whether the model attends only backwards, so that its first token knows nothing of the text."""
    auto = sys.modules.get("transformers.models.auto.modeling_auto")
    kind = getattr(getattr(model, "config", None), "model_type", None)
    if auto and kind in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and kind not in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        return True
    return any(getattr(module, "is_causal", False) is True for module in model.modules())


class Reader:
    """Runs one model on batches, and pools its layers."""

    def __init__(self, model: nn.Module, position: str | None = None) -> None:
        if position not in (None, "first", "last"):
            raise Error(f'position is "first" or "last", not {position!r}')
        self.model = unwrapped(model)
        self.config: Any = getattr(self.model, "config", None)
        self.head_pooling = "mean" if getattr(self.config, "classifier_pooling", None) == "mean" else "cls"
        self._position = position
        self.causal = _reads_last_token(self.model)
        # A peft model passes on whatever its base model takes.
        base: Any = getattr(self.model, "get_base_model", lambda: self.model)()
        parameters = inspect.signature(base.forward).parameters.values()
        self._takes_anything = any(one.kind is one.VAR_KEYWORD for one in parameters)
        self.inputs = {one.name for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)}
        self._needs = {one.name for one in parameters if one.default is one.empty}

    def run(self, batch: Mapping[str, Any]) -> Any:
        device = next(self.model.parameters()).device
        # A sequence-to-sequence model makes its decoder's inputs from the labels.
        decodes = getattr(self.config, "is_encoder_decoder", False) and getattr(batch.get("labels"), "ndim", 0) > 1
        names_inputs = any(key in self.inputs for key in batch)
        inputs = {
            key: value.to(device) if isinstance(value, Tensor) else value
            for key, value in batch.items()
            if (key in self.inputs or not names_inputs) and (key not in LABEL_KEYS or decodes or key in self._needs)
        }
        if self._takes_anything or "output_hidden_states" in self.inputs:
            inputs["output_hidden_states"] = True
        return self.model(**inputs)

    def layers(self, outputs: Any) -> list[Tensor]:
        """Each layer's states (rows × tokens × width), from the embeddings up. Decoder layers follow the encoder's."""
        states = field(outputs, "encoder_hidden_states") or field(outputs, "hidden_states")
        if not states:
            raise Error(
                "the model returned no hidden states. Its forward() must take output_hidden_states=True, and return "
                'a ModelOutput or a dict with "hidden_states"'
            )
        return [*states, *field(outputs, "decoder_hidden_states")[1:]] if self._has_decoder(outputs) else list(states)

    def mask(self, batch: Mapping[str, Any], states: Tensor) -> Tensor:
        """Marks the states that are not padding. Virtual tokens that prompt tuning puts in front are included."""
        given = batch.get("attention_mask")
        if given is None:
            return torch.ones(states.shape[:2], dtype=torch.bool, device=states.device)
        if states.ndim != 3 or given.ndim != 2 or given.shape[0] != len(states) or given.shape[1] > states.shape[1]:
            raise Error(f"hidden states of shape {list(states.shape)} do not fit a mask of {list(given.shape)}")
        return nn.functional.pad(given.to(states.device).bool(), (states.shape[1] - given.shape[1], 0), value=True)

    def pool(self, batch: Mapping[str, Any], outputs: Any, states: Tensor, pooling: str) -> Tensor:
        """Rows × width in float32: the state that a head reads for "cls", or the mean without padding for "mean"."""
        mask = self.mask(batch, states)
        if pooling == "mean":
            return states.float().masked_fill(~mask[..., None], 0).sum(1) / mask.sum(1, keepdim=True)
        last = self._has_decoder(outputs) if field(outputs, "encoder_hidden_states") else self.causal
        if self._position == "last" or (self._position is None and last):
            positions = mask.shape[1] - 1 - mask.flip(1).int().argmax(1)
        else:
            positions = mask.int().argmax(1)
        return states[torch.arange(len(states), device=states.device), positions].float()

    @staticmethod
    def _has_decoder(outputs: Any) -> bool:
        return bool(field(outputs, "decoder_hidden_states")) and getattr(field(outputs, "logits"), "ndim", 0) == 2

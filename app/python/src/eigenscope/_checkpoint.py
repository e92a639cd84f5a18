"""Identifies the weights that a model starts from, so that runs are compared only if they start from the same ones."""

import glob
import hashlib
import os
import sys
import weakref
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn

from ._program import cause_of, log

# For each model, a sample of its weights when it was first recorded, and the name that it last had.
_recorded_models: weakref.WeakKeyDictionary[nn.Module, tuple[list[Any], str]] = weakref.WeakKeyDictionary()


def model_name(model: nn.Module, resumes: bool) -> str:
    """The name of the model's checkpoint, even if the user's own module wraps the model."""
    names = (getattr(getattr(module, "config", None), "_name_or_path", "") for module in model.modules())
    name = next((str(name) for name in names if name), type(model).__name__)
    name = os.path.abspath(name) if os.path.isdir(name) else name
    sample = [weight.detach().flatten()[:8].tolist() for weight in model.parameters() if weight.requires_grad]
    first_sample, latest_name = _recorded_models.get(model, (sample, name))
    if resumes:
        return str(latest_name)
    # A notebook cell that is run again continues from the tuned weights, which are no longer the checkpoint's.
    if sample != first_sample:
        name += " (already tuned)"
        log.warning("eigenscope: the model has been trained since it was loaded, so it is recorded as %r", name)
    _recorded_models[model] = first_sample, name
    return name


def starting_weights(model: nn.Module) -> dict[str, Any]:
    """The keys of the `start` message that describe the checkpoint, or an empty dict if its files are not found."""
    modelling = sys.modules.get("transformers.modeling_utils")
    loaded: Any = modelling and next(
        (one for one in model.modules() if isinstance(one, modelling.PreTrainedModel)), None
    )
    if loaded is None or not loaded.config._name_or_path:
        return {}
    folder, revision = str(loaded.config._name_or_path), None
    if not os.path.isdir(folder):
        from huggingface_hub import constants

        revision = getattr(loaded.config, "_commit_hash", None)
        folder = os.path.join(
            constants.HF_HUB_CACHE, "models--" + folder.replace("/", "--"), "snapshots", str(revision)
        )
    if not os.path.isdir(folder):
        return {}
    try:
        with torch.no_grad():
            changes = _changes(loaded, folder)
    except Exception as error:
        log.warning("eigenscope: the weights cannot be checked against %s: %s", folder, cause_of(error))
        return {}
    return {"checkpoint": os.path.abspath(folder), "revision": revision, "changed_weights": changes}


def _stored_tensors(folder: str) -> Iterator[tuple[str, Tensor]]:
    from safetensors import safe_open

    def files(name: str, extension: str) -> list[str]:
        """The single weights file, or else its shards."""
        stem = os.path.join(glob.escape(folder), name)
        return glob.glob(stem + extension) or sorted(glob.glob(f"{stem}-*-of-*{extension}"))

    safe = files("model", ".safetensors")
    for path in safe:
        with safe_open(path, "pt") as file:
            yield from ((name, file.get_tensor(name)) for name in sorted(file.keys()))
    for path in [] if safe else files("pytorch_model", ".bin"):
        yield from torch.load(path, map_location="cpu", weights_only=True).items()


def _weight_in_effect(backbone: nn.Module, name: str) -> tuple[Tensor, float] | None:
    """The weight plus any LoRA update, and that sum's rounding error. None if the weight cannot be compared."""
    path, _, attribute = name.rpartition(".")
    try:
        module: Any = backbone.get_submodule(path)
        weight = getattr(module, attribute)
    except AttributeError:
        return None
    # Quantised weights are not the stored ones, and offloaded ones have no values.
    if not isinstance(weight, nn.Parameter) or not weight.is_floating_point() or weight.element_size() < 2:
        return None
    if weight.is_meta or type(weight) is not nn.Parameter:
        return None
    if attribute != "weight" or not hasattr(module, "lora_A") or module.merged:
        return weight.cpu().float(), 0
    # PiSSA and similar methods move a part of the weight into the adapter.
    added = [module.get_delta_weight(adapter) for adapter in module.active_adapters if adapter in module.lora_A]
    total = weight.cpu().float() + sum(delta.cpu().float() for delta in added)
    return total, 4 * torch.finfo(weight.dtype).eps * float(total.abs().max())


def _changes(loaded: Any, folder: str) -> str | None:
    """A digest of the backbone's weights that differ from the checkpoint's by more than rounding to bfloat16."""
    digest, changed = hashlib.sha256(), False
    for stored_name, stored in _stored_tensors(folder):
        name = stored_name.removeprefix(loaded.base_model_prefix + ".")
        # The pooler is a part of the head, which every seed may draw anew.
        found = None if name.startswith("pooler.") else _weight_in_effect(loaded.base_model, name)
        if found is not None and found[0].shape == stored.shape:
            weight, rounding = found
            if not torch.allclose(weight, stored.float(), rtol=2**-8, atol=1e-7 + rounding):
                digest.update(name.encode() + weight.numpy().tobytes())
                changed = True
    return digest.hexdigest() if changed else None

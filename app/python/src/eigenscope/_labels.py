"""Tells a task's kind from its labels and its head, by the rule of `transformers`."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from ._program import Error


@dataclasses.dataclass(frozen=True)
class Labelling:
    """Without names, nothing is scored."""

    kind: str = "classification"
    names: Sequence[str] = ()

    def covers(self, label: Any) -> bool:
        """Beside evaluation rows with classes, training rows may have soft labels."""
        return bool(self.names) and (self.kind != "classification" or isinstance(label, int))

    def describe(self, label: Any, place: str) -> str | float | list[str] | None:
        """A row's label as the recording command takes it."""
        if self.kind == "regression":
            return _score(label)
        if self.kind == "multi-label":
            return [name for name, present in zip(self.names, label, strict=True) if present]
        if label >= len(self.names):
            raise Error(f"{place} has the label {label}, but the model has {len(self.names)} outputs")
        # Test sets and ignored rows have −1 or −100.
        return self.names[label] if label >= 0 else None


def _score(label: Any) -> float | None:
    number = label[0] if isinstance(label, list) and len(label) == 1 else label
    return float(number) if isinstance(number, int | float) and math.isfinite(number) else None


def kind_of(labels: Iterable[Any], outputs: int) -> str | None:
    """None for labels that Eigenscope has no metric for, such as soft ones or several scores a row."""
    labels = iter(labels)
    first = next(labels)
    if outputs == 1:
        return "regression" if _score(first) is not None and None not in map(_score, labels) else None
    if isinstance(first, int):
        return "classification"

    def is_set(label: Any) -> bool:
        return isinstance(label, list) and len(label) == outputs and all(value in (0, 1) for value in label)

    return "multi-label" if is_set(first) and all(map(is_set, labels)) else None


def output_names(config: Any, dataset: Any, keys: Iterable[str], outputs: int) -> list[str]:
    """The model's names for its outputs, or else those of the data set's column among `keys`, or else their numbers."""
    own = getattr(config, "id2label", None) or {}
    names = [str(own.get(index, f"LABEL_{index}")) for index in range(outputs)]
    if names != [f"LABEL_{index}" for index in range(outputs)]:
        return names
    features = getattr(dataset, "features", None)
    for key in keys:
        if isinstance(features, Mapping) and len(listed := getattr(features.get(key), "names", ())) == outputs:
            return list(listed)
    return [str(index) for index in range(outputs)]


def task_loss(logits: Tensor, labels: Any) -> Tensor | None:
    """What the engine minimises for such labels, on the host. None where they fit no kind of task."""
    if not isinstance(labels, Tensor):
        return None
    logits, labels = logits.float().cpu(), labels.cpu()
    rows, outputs = logits.shape
    if outputs == 1:
        return nn.functional.mse_loss(logits.flatten(), labels.flatten().float()) if labels.numel() == rows else None
    if labels.shape == logits.shape and ((labels == 0) | (labels == 1)).all():
        return nn.functional.binary_cross_entropy_with_logits(logits, labels.float())
    if labels.shape == (rows,) and not labels.is_floating_point() and ((labels >= 0) & (labels < outputs)).all():
        return nn.functional.cross_entropy(logits, labels.long())
    return None

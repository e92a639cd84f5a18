"""Infers a task's kind from the labels that a model is fed, and from the loss that it is trained with."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ._program import Error

# The link function that a loss applies to the logits: "softmax", "sigmoid" or "identity".
Link = str


class Unscorable(Error):
    """Says why a run's rows cannot be scored."""


@dataclasses.dataclass(frozen=True)
class Labelling:
    """How a task's labels are read. Without `names`, nothing is scored. With a sigmoid, two classes share one logit."""

    kind: str = "classification"
    names: Sequence[str] = ()
    link: Link | None = None

    def covers(self, label: Any) -> bool:
        """Whether the label fits this task. Training rows may have soft labels even if evaluation rows do not."""
        if self.kind == "classification":
            return bool(self.names) and _class_of(label) is not None
        return _is_number(label) if self.kind == "regression" else _is_set(label, len(self.names))

    def describe(self, label: Any) -> str | float | list[str] | None:
        """A row's label as the recording command takes it."""
        if self.kind == "regression":
            return float(label)
        if self.kind == "multi-label":
            return [name for name, present in zip(self.names, label, strict=True) if present]
        index = _class_of(label)
        # Test sets and ignored rows have −1 or −100.
        return self.names[index] if index is not None and index >= 0 else None

    def by_name(self, logits: Tensor) -> Tensor:
        """Logits with one column per name. The softmax of 0 and z is the sigmoid of z, so the loss is unchanged."""
        return nn.functional.pad(logits, (1, 0)) if logits.shape[1] < len(self.names) else logits

    def task_loss(self, logits: Tensor, labels: Any) -> Tensor | None:
        """The standard loss for this link function, computed on the CPU. None if the labels do not fit it."""
        if not isinstance(labels, Tensor) or self.link is None:
            return None
        logits, labels = logits.float().cpu(), labels.cpu().float()
        if labels.numel() == logits.numel() and (self.link == "identity" or ((labels == 0) | (labels == 1)).all()):
            losses: dict[Link, Callable[[Tensor, Tensor], Tensor]] = {
                "identity": nn.functional.mse_loss,
                "sigmoid": nn.functional.binary_cross_entropy_with_logits,
                "softmax": nn.functional.cross_entropy,
            }
            return losses[self.link](logits, labels.reshape(logits.shape))
        if self.link == "softmax" and labels.numel() == len(logits) and labels.max() < logits.shape[1]:
            return nn.functional.cross_entropy(logits, torch.where(labels < 0, -100, labels).long().flatten())
        return None


def _is_number(label: Any) -> bool:
    return isinstance(label, int | float) and math.isfinite(label)


def _is_set(label: Any, outputs: int) -> bool:
    return isinstance(label, list) and len(label) == outputs and all(value in (0, 1) for value in label)


def _class_of(label: Any) -> int | None:
    """The class index of a whole number or a one-hot row, and None for any other label."""
    if isinstance(label, list):
        return label.index(1) if _is_set(label, len(label)) and sum(label) == 1 else None
    return int(label) if _is_number(label) and label == int(label) else None


def stated_link(config: Any, outputs: int, kind: str | None) -> Link:
    """The link that the user's `kind` implies, or else that `transformers` uses for labels other than class indices."""
    links = {"classification": "softmax", "multi-label": "sigmoid", "regression": "identity"}
    if kind not in (None, *links):
        raise Error(f"kind must be one of {', '.join(links)}, not {kind!r}")
    problems = {"single_label_classification": "classification", "multi_label_classification": "multi-label"}
    problem = getattr(config, "problem_type", None) or ("regression" if outputs == 1 else "multi_label_classification")
    link = links[kind or problems.get(problem, "regression")]
    return "sigmoid" if link == "softmax" and outputs == 1 else link


def link_for(evaluation: Sequence[Any], outputs: int, stated: Link, observe: Callable[[], Link | None]) -> Link:
    """Chooses the link. Only labels from 0 to 1 suit several losses, so only they need the real loss to be observed."""
    if outputs > 1 and not isinstance(evaluation[0], list):
        return "softmax"
    values = (value for label in evaluation for value in (label if isinstance(label, list) else [label]))
    return (observe() if all(_is_number(value) and 0 <= value <= 1 for value in values) else None) or stated


def kind_of(evaluation: Sequence[Any], training: Sequence[Any], outputs: int, link: Link) -> str:
    """Raises Unscorable for labels that Eigenscope has no metric for, such as soft ones or several scores a row."""
    if link == "identity" and outputs == 1 and all(map(_is_number, [*evaluation, *training])):
        return "regression"
    if link == "sigmoid" and outputs > 1 and all(_is_set(label, outputs) for label in evaluation):
        return "multi-label"
    is_single = link == "softmax" or (link == "sigmoid" and outputs == 1)
    if not is_single or None in map(_class_of, evaluation):
        raise Unscorable("only rows that each have one class, one score or a set of labels are scored")
    for split, labels in [("eval", evaluation), ("train", training)]:
        for number, label in enumerate(labels, start=1):
            if (_class_of(label) or 0) >= max(outputs, 2):
                raise Unscorable(f"{split} row {number} has the label {label}, but the model has {outputs} outputs")
    if set(map(_class_of, training)) == set(range(-1, outputs - 1)) or (outputs == 1 and -1 in training):
        raise Unscorable("the labels run from -1, so the loss must renumber them; do that in the data or the collator")
    return "classification"


def output_names(config: Any, dataset: Any, keys: Iterable[str], outputs: int) -> list[str]:
    """The model's names for its outputs, or else those of the data set's column among `keys`, or else their numbers."""
    own = getattr(config, "id2label", None) or {}
    names = [str(own.get(index, f"LABEL_{index}")) for index in range(outputs)]
    if len(own) == outputs and names != [f"LABEL_{index}" for index in range(outputs)]:
        return names
    features = getattr(dataset, "features", None)
    for key in keys:
        if isinstance(features, Mapping) and len(listed := getattr(features.get(key), "names", ())) == outputs:
            return list(listed)
    return [str(index) for index in range(outputs)]

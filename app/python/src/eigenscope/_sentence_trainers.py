"""What a recording takes from the trainers of sentence-transformers and SetFit."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ._pairs import training_pairs
from ._program import Error
from ._sentences import embeds_sentences


def is_sentence_trainer(trainer: Any) -> bool:
    return any(kind.__module__.partition(".")[0] == "sentence_transformers" for kind in type(trainer).__mro__)


def inner_trainer(trainer: Any) -> tuple[Any, dict[str, Any]]:
    """The trainer that makes the updates, and options for it. SetFit's is scored on its texts, not on drawn pairs."""
    if not hasattr(trainer, "st_trainer"):
        return trainer, {}
    rows = {"train_rows": trainer.train_dataset, "eval_rows": trainer.eval_dataset}
    return trainer.st_trainer, {
        name: None if given is None else given.select_columns(["text", "label"]) for name, given in rows.items()
    }


def arguments_of(trainer: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of Recorder that differ from those for a Trainer of `transformers`."""
    model, loss = trainer.model, trainer.loss
    own = {"tokenizer": model.tokenizer, "label_names": (), "compute_loss": None}
    parameters = {"loss": type(getattr(loss, "loss", loss)).__name__}
    if embeds_sentences(model):
        evaluation = options.get("eval_rows", (trainer.evaluator, trainer.eval_dataset))
        return own | {"eval_rows": evaluation, "prompts": trainer.args.prompts, "parameters": parameters}
    if not hasattr(model, "num_labels"):
        raise Error(f"a {type(model).__name__} is not supported, only a SentenceTransformer or a CrossEncoder")
    return own | _cross_encoder_arguments(trainer, options) | {"parameters": parameters}


class _Probability(nn.Module):
    """A cross-encoder whose score is its logit's sigmoid, as when it is trained on scores from 0 to 1."""

    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier, self.config = classifier, classifier.config

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None, **options: Any
    ) -> Any:
        types = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
        outputs = self.classifier(input_ids=input_ids, attention_mask=attention_mask, **types, **options)
        return {**outputs, "logits": outputs.logits.sigmoid()}


def _cross_encoder_arguments(trainer: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    model = trainer.model
    # Calling a tokeniser changes the settings that it is saved with.
    tokenizer = copy.deepcopy(model.tokenizer)
    is_single = model.num_labels == 1

    def rows_of(dataset: Any) -> list[dict[str, Any]] | None:
        rows = [] if dataset is None else training_pairs(dataset).rows
        if rows and "text_pair" not in rows[0]:
            raise Error("a cross-encoder is recorded on rows with two texts, and not on lists of documents")
        return [
            {"text": row["text"], "text_pair": row["text_pair"]}
            | ({"label": float(row["label"])} if "label" in row else {})
            for row in rows
        ] or None

    train = rows_of(options.get("train_rows", trainer.train_dataset)) or []
    evaluation = rows_of(options.get("eval_rows", trainer.eval_dataset))
    has_classes = not is_single or all(row.get("label") in (0, 1) for row in train + (evaluation or []))

    def collate(rows: list[Any]) -> Mapping[str, Any]:
        texts = ([row[key] for row in rows] for key in ("text", "text_pair"))
        batch = dict(
            tokenizer(*texts, padding=True, truncation=True, max_length=model.max_seq_length, return_tensors="pt")
        )
        if "label" in rows[0]:
            batch["labels"] = torch.tensor([row["label"] for row in rows]).to(
                torch.long if has_classes else torch.float
            )
        return batch

    gives_probability = not has_classes and "BinaryCrossEntropy" in type(trainer.loss).__name__
    return {
        "model": _Probability(model.model) if gives_probability else model.model,
        "train_rows": train,
        "eval_rows": evaluation,
        "collate": collate,
        "text": ["text", "text_pair"],
        "kind": "classification" if has_classes else "regression",
    }

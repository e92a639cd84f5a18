"""What a recording takes from a `transformers` Trainer."""

import re
from collections.abc import Mapping
from typing import Any

import torch
import transformers
from torch import nn

from . import _sentence_trainers
from ._feed import Collate, inputs_only
from ._program import Error, log
from ._states import undisturbed


def require_supported(trainer: Any) -> None:
    if not all(hasattr(trainer, name) for name in ("callback_handler", "training_step", "accelerator")):
        raise Error(f"a {type(trainer).__name__} is not a transformers Trainer; use eigenscope.Recorder in its loop")


def recorder_arguments(trainer: Any, state: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The user's `options` replace what the Trainer has, and add to its settings."""
    args = trainer.args
    if trainer.is_fsdp_enabled or trainer.is_deepspeed_enabled or getattr(trainer.model, "tp_size", None):
        raise Error("with FSDP, DeepSpeed or tensor parallelism, one process cannot run the model")
    device = torch.cuda.get_device_name(args.device) if args.device.type == "cuda" else args.device.type
    taken = {
        "model": trainer.model,
        "total_steps": state.max_steps,
        "resume_step": state.global_step,
        "seed": args.seed,
        "train_rows": trainer.train_dataset,
        "batch_size": args.per_device_train_batch_size,
        "output_dir": args.output_dir,
        "provenance": {"recorded_by": "Trainer", "transformers": transformers.__version__, "device_name": device},
    }
    is_sentence = _sentence_trainers.is_sentence_trainer(trainer)
    own = (_sentence_trainers.arguments_of if is_sentence else _classifier_arguments)(trainer, options)
    settled = {
        **{name: own[name] for name in ("train_rows", "eval_rows") if name in own},
        "training": _training_settings(args) | _own_optimisation(trainer) | dict(options.get("training") or {}),
        "parameters": own.get("parameters", {})
        | _adapter_settings(trainer.model)
        | dict(options.get("parameters") or {}),
    }
    return taken | own | dict(options) | settled


def _classifier_arguments(trainer: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    args = trainer.args
    evaluation = options.get("eval_rows", trainer.eval_dataset)
    if isinstance(evaluation, Mapping):
        name, evaluation = next(iter(evaluation.items()))
        log.warning("eigenscope: of several evaluation sets, %r is recorded; eval_rows= chooses another", name)
    collate = _evaluation_collator(trainer, evaluation)
    # Before transformers 4.46, processing_class was called tokenizer.
    tokenizer = trainer.processing_class if hasattr(trainer, "processing_class") else trainer.tokenizer
    tokenizer = getattr(trainer.data_collator, "tokenizer", None) if tokenizer is None else tokenizer

    def compute_loss(batch: dict[str, Any]) -> Any:
        return trainer.compute_loss(trainer.model, trainer._prepare_inputs(batch))

    return {
        "eval_rows": evaluation,
        "collate": inputs_only(trainer.model, collate, trainer.label_names) if args.remove_unused_columns else collate,
        "label_names": trainer.label_names,
        # A loss may wait for the other processes, which would never come.
        "compute_loss": compute_loss if args.world_size == 1 else None,
        "tokenizer": tokenizer if hasattr(tokenizer, "decode") else None,
    }


def kept_checkpoint(trainer: Any, state: Any) -> tuple[int | None, Any]:
    """The step of the best checkpoint and the rows that it was chosen on, if the Trainer has gone back to that."""
    best = trainer.args.load_best_model_at_end and re.search(r"checkpoint-(\d+)$", state.best_model_checkpoint or "")
    if not best:
        return None, None
    rows = trainer.eval_dataset
    if isinstance(rows, Mapping):
        metric = trainer.args.metric_for_best_model.removeprefix("eval_")
        rows = rows.get(max((name for name in rows if metric.startswith(f"{name}_")), key=len, default=None))
    return int(best[1]), rows


def _evaluation_collator(trainer: Any, evaluation: Any) -> Collate:
    collate: Collate = trainer.data_collator
    has_own_loader = type(trainer).get_eval_dataloader is not transformers.Trainer.get_eval_dataloader
    if has_own_loader and evaluation is not None:
        with undisturbed(trainer.model):
            collate = trainer.get_eval_dataloader(evaluation).collate_fn
    return collate


def _training_settings(args: Any) -> dict[str, Any]:
    """The training arguments that affect results, under a study file's key names where those exist."""
    return {
        "epochs": args.num_train_epochs if args.max_steps <= 0 else None,
        "max_steps": args.max_steps if args.max_steps > 0 else None,
        "batch_size": args.train_batch_size * args.gradient_accumulation_steps * args.world_size,
        "learning_rate": args.learning_rate,
        "schedule": getattr(args.lr_scheduler_type, "value", args.lr_scheduler_type),
        "warmup": args.warmup_steps or getattr(args, "warmup_ratio", None) or 0,
        "optimiser": getattr(args.optim, "value", args.optim),
        "adam": f"{args.adam_beta1}, {args.adam_beta2}, {args.adam_epsilon}",
        "weight_decay": args.weight_decay,
        "max_grad_norm": args.max_grad_norm,
        "label_smoothing": args.label_smoothing_factor or None,
        "neftune": getattr(args, "neftune_noise_alpha", None),
        "precision": "bf16" if args.bf16 else "fp16" if args.fp16 else "fp32",
    }


def _own_optimisation(trainer: Any) -> dict[str, Any]:
    """The settings of the user's own optimiser or scheduler, which override the Trainer's arguments."""
    args = trainer.args
    own: dict[str, Any] = {}
    optimiser = getattr(trainer.optimizer, "optimizer", trainer.optimizer)
    groups = optimiser.param_groups
    for name, values in [
        ("learning_rate", {float(group.get("initial_lr", group.get("lr")) or 0) for group in groups}),
        ("weight_decay", {max(float(group.get("weight_decay", 0)) for group in groups)}),
    ]:
        if values != {getattr(args, name)}:
            own[name] = min(values) if len(values) == 1 else ", ".join(map(str, sorted(values)))
    if "adamw_torch" in str(args.optim).lower() and type(optimiser).__name__ != "AdamW":
        own |= {"optimiser": type(optimiser).__name__, "adam": None}
    if not getattr(trainer, "_created_lr_scheduler", True):
        own |= {
            "schedule": type(getattr(trainer.lr_scheduler, "scheduler", trainer.lr_scheduler)).__name__,
            "warmup": None,
        }
    return own


def _adapter_settings(model: nn.Module) -> dict[str, Any]:
    config = getattr(model, "active_peft_config", None)
    if config is None:
        return {}
    keys = ("r", "lora_alpha", "lora_dropout", "use_dora", "use_rslora", "target_modules", "num_virtual_tokens")
    settings = {key: getattr(config, key, None) or None for key in keys}
    return {"peft": getattr(config.peft_type, "value", config.peft_type), **settings}

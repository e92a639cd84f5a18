"""Records a `transformers` Trainer as a run."""

import functools
import inspect
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from . import _labels
from ._program import Path, log
from ._recorder import Recorder
from ._rows import inputs_only
from ._states import field

# What `watch` takes from the Trainer, and does not let its caller change.
_FIXED = {"workspace", "model", "method", "total_steps", "resume_step", "provenance"}


def watch(trainer: Any, workspace: Path, *, method: str, **options: Any) -> "Watcher":
    """Makes each `trainer.train()` a live run in the workspace, and changes nothing in the training.

    `options` are those of `Recorder`, and replace what would be taken from the Trainer: `task`, `seed`, `eval_rows`,
    `probe_rows`, `parameters` and so on.
    """
    known = inspect.signature(Recorder).parameters.keys() - _FIXED
    if unknown := options.keys() - known:
        raise TypeError(f"watch() has no option {min(unknown)!r}, only {', '.join(sorted(known))}")
    watcher = next((one for one in trainer.callback_handler.callbacks if isinstance(one, Watcher)), None)
    if watcher is None:
        watcher = Watcher(trainer)
    watcher.options = {"workspace": workspace, "method": method, **options}
    return watcher


def _training_settings(args: Any) -> dict[str, Any]:
    """Those that affect results, under a study's names where it has them."""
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
        "neftune": args.neftune_noise_alpha,
        "precision": "bf16" if args.bf16 else "fp16" if args.fp16 else "fp32",
    }


def _adapter_settings(model: nn.Module) -> dict[str, Any]:
    config = getattr(model, "active_peft_config", None)
    if config is None:
        return {}
    keys = ("r", "lora_alpha", "lora_dropout", "use_dora", "use_rslora", "target_modules", "num_virtual_tokens")
    settings = {key: getattr(config, key, None) or None for key in keys}
    return {"peft": getattr(config.peft_type, "value", config.peft_type), **settings}


class Watcher(transformers.TrainerCallback):
    """What `watch` returns."""

    def __init__(self, trainer: Any) -> None:
        self.options: dict[str, Any] = {}
        self._trainer = trainer
        self._recorder: Recorder | None = None
        self._update: dict[str, Any] = {}
        self._logged: dict[str, list[Tensor]] = {}
        self._began = 0.0
        trainer.add_callback(self)
        # Callbacks hear of neither an exception, nor each update's loss and gradient norm.
        self._wrap(trainer, "train", self._train)
        self._wrap(trainer, "training_step", self._training_step)

    @property
    def run(self) -> str | None:
        """The id of the latest run."""
        return self._recorder.run if self._recorder else None

    @property
    def seconds(self) -> float:
        """How long the latest training has waited for its recording."""
        return self._recorder.seconds if self._recorder else 0.0

    def log(self, *, penalty: float | Tensor | None = None, task_loss: float | Tensor | None = None) -> None:
        """From `compute_loss`: the unweighted parts of this batch's loss."""
        if self._active() and self._trainer.model.training:
            for name, value in [("penalty", penalty), ("task_loss", task_loss)]:
                if value is not None:
                    self._logged.setdefault(name, []).append(torch.as_tensor(value).detach().float().mean().cpu())

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # After running out of memory, a Trainer may begin again with smaller batches.
        if self._recorder:
            self._recorder.close()
        self._recorder = None
        if not state.is_world_process_zero:
            return
        try:
            self._recorder = Recorder(**self._arguments(args, state))
            accelerator = self._trainer.accelerator
            if self._recorder.active and "clip_grad_norm_" not in vars(accelerator):
                self._wrap(accelerator, "clip_grad_norm_", self._clip)
        except Exception as error:
            log.warning("eigenscope: the training goes on, but is not recorded: %s", error)

    def on_step_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if recorder := self._active():
            with recorder.guard():
                rate = self._trainer.optimizer.param_groups[0]["lr"]
                self._update = {"loss": 0.0, "tokens": 0, "learning_rate": rate}
                self._logged = {}
                self._began = time.perf_counter()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if recorder := self._active():
            parts = {name: sum(values) / len(values) for name, values in self._logged.items()}
            seen = parts.pop("usual_loss", None)
            recorder.step(**{"task_loss": seen, **self._update, **parts}, seconds=time.perf_counter() - self._began)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if recorder := self._active():
            best = args.load_best_model_at_end and re.search(r"checkpoint-(\d+)$", state.best_model_checkpoint or "")
            recorder.finish(int(best[1]) if best else None)

    def _active(self) -> Recorder | None:
        return self._recorder if self._recorder and self._recorder.active else None

    def _arguments(self, args: Any, state: Any) -> dict[str, Any]:
        trainer = self._trainer
        if trainer.is_fsdp_enabled or trainer.is_deepspeed_enabled or getattr(trainer.model, "tp_size", None):
            raise NotImplementedError("with FSDP, DeepSpeed or tensor parallelism, one process cannot run the model")
        evaluation = trainer.eval_dataset
        if isinstance(evaluation, Mapping) and "eval_rows" not in self.options:
            name, evaluation = next(iter(evaluation.items()))
            log.warning("eigenscope: of several evaluation sets, %r is recorded; eval_rows= chooses another", name)
        collate = trainer.data_collator
        tokenizer = trainer.processing_class or getattr(collate, "tokenizer", None)
        device = torch.cuda.get_device_name(args.device) if args.device.type == "cuda" else args.device.type
        taken = {
            "model": trainer.model,
            "total_steps": state.max_steps,
            "resume_step": state.global_step,
            "seed": args.seed,
            "train_rows": trainer.train_dataset,
            "eval_rows": evaluation,
            "collate": inputs_only(trainer.model, collate) if args.remove_unused_columns else collate,
            "tokenizer": tokenizer if hasattr(tokenizer, "decode") else None,
            "batch_size": args.per_device_train_batch_size,
            "output_dir": args.output_dir,
            "provenance": {"recorded_by": "Trainer", "transformers": transformers.__version__, "device_name": device},
        }
        merged = {
            "training": _training_settings(args) | dict(self.options.get("training") or {}),
            "parameters": _adapter_settings(trainer.model) | dict(self.options.get("parameters") or {}),
        }
        return taken | self.options | merged

    @staticmethod
    def _wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, functools.update_wrapper(functools.partial(around, original), original))

    def _train(self, train: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        try:
            return train(*args, **kwargs)
        except BaseException as error:
            # A notebook lives on, and its run would be `running` for ever.
            if self._recorder:
                self._recorder.close(error)
            raise

    def _clip(self, clip: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        norm = self._update["gradient_norm"] = clip(*args, **kwargs)
        return norm

    def _training_step(self, step: Callable[..., Any], model: nn.Module, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """One batch of an update. Its loss comes already divided by the number of batches."""
        recorder = self._active()
        if recorder is None:
            return step(model, inputs, *args, **kwargs)
        # The user's compute_loss may pop the labels, and run the model more than once.
        labels, mask = field(inputs, "labels"), field(inputs, "attention_mask")
        seen: list[Any] = []

        def keep_logits(module: nn.Module, given: Any, outputs: Any) -> None:
            logits = field(outputs, "logits")
            if not seen and isinstance(logits, Tensor) and logits.requires_grad and logits.ndim == 2:
                seen.append(logits.detach())

        with model.register_forward_hook(keep_logits):
            loss = step(model, inputs, *args, **kwargs)
        with recorder.guard():
            self._update["loss"] += loss.detach()
            self._update["tokens"] += mask.sum() if isinstance(mask, Tensor) and mask.ndim == 2 else 0
            if seen and (usual := _labels.task_loss(seen[0], labels)) is not None:
                self._logged.setdefault("usual_loss", []).append(usual)
        return loss

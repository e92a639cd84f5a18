"""Records a trainer of `transformers`, sentence-transformers or SetFit as a run."""

import contextlib
import functools
import inspect
import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from . import _trainer
from ._program import Error, Path, warn_unrecorded
from ._recorder import Recorder, is_first_process
from ._sentence_repina import SentenceRepina
from ._sentence_trainers import inner_trainer
from ._states import field

# The Recorder arguments that `watch` sets itself, and does not accept as options.
_FIXED = {"workspace", "model", "method", "total_steps", "resume_step", "provenance"}


def watch(trainer: Any, workspace: Path, *, method: str, **options: Any) -> "Watcher":
    """Records each `trainer.train()` as a live run in the workspace, and changes nothing in the training.

    `options` are those of `Recorder`, and replace what would be taken from the Trainer: `task`, `seed`, `eval_rows`,
    `probe_rows`, `parameters` and so on. It never raises: after an error it warns once, and the training goes on.
    """
    watcher = Watcher(trainer)
    try:
        trainer, rows = inner_trainer(trainer)
        _trainer.require_supported(trainer)
        watcher = next(
            (one for one in trainer.callback_handler.callbacks if isinstance(one, Watcher)), Watcher(trainer)
        )
        watcher.options = {}
        known = inspect.signature(Recorder).parameters.keys() - _FIXED
        if unknown := options.keys() - known:
            raise Error(f"watch() has no option {min(unknown)!r}, only {', '.join(sorted(known))}")
        watcher._attach()
        watcher.options = {"workspace": workspace, "method": method, **rows, **options}
    except Exception as error:
        if is_first_process():
            warn_unrecorded(error)
    return watcher


class Watcher(transformers.TrainerCallback):
    """The Trainer callback that `watch` returns. It records nothing while `options` is empty."""

    def __init__(self, trainer: Any) -> None:
        self.options: dict[str, Any] = {}
        self._trainer = trainer
        self._recorder: Recorder | None = None
        self._update: dict[str, Any] = {}
        self._logged: dict[str, list[Tensor]] = {}
        self._began = 0.0

    @property
    def run(self) -> str | None:
        """The id of the latest run."""
        return self._recorder.run if self._recorder else None

    @property
    def seconds(self) -> float:
        """How long the latest training has waited for its recording."""
        return self._recorder.seconds if self._recorder else 0.0

    def log(self, *, penalty: float | Tensor | None = None, task_loss: float | Tensor | None = None) -> None:
        """Call this from `compute_loss` to record the unweighted parts of this batch's loss."""
        if (recorder := self._active()) and self._trainer.model.training:
            with recorder.guard():
                for name, value in [("penalty", penalty), ("task_loss", task_loss)]:
                    if value is not None:
                        self._logged.setdefault(name, []).append(torch.as_tensor(value).detach().float().mean().cpu())

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        # After running out of memory, a Trainer may begin again with smaller batches.
        if self._recorder:
            self._recorder.close()
        self._recorder = None
        if not state.is_world_process_zero or not self.options:
            return
        try:
            self._recorder = Recorder(**_trainer.recorder_arguments(self._trainer, state, self.options))
            accelerator = self._trainer.accelerator
            if self._recorder.active and "clip_grad_norm_" not in vars(accelerator):
                self._wrap(accelerator, "clip_grad_norm_", self._clip)
        except Exception as error:
            warn_unrecorded(error)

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
            with recorder.guard():
                kept = _trainer.kept_checkpoint(self._trainer, state)
            if recorder.active:
                recorder.finish(*kept)

    def _active(self) -> Recorder | None:
        return self._recorder if self._recorder and self._recorder.active else None

    def _attach(self) -> None:
        if self not in self._trainer.callback_handler.callbacks:
            self._trainer.add_callback(self)
            # Callbacks are not told of exceptions, or of each update's loss and gradient norm.
            self._wrap(self._trainer, "train", self._train)
            self._wrap(self._trainer, "training_step", self._training_step)

    @staticmethod
    def _wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, functools.update_wrapper(functools.partial(around, original), original))

    def _train(self, train: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        try:
            return train(*args, **kwargs)
        except BaseException as error:
            # A notebook's process outlives the exception, so its run would otherwise stay `running` for ever.
            if self._recorder:
                self._recorder.close(error)
            raise

    def _clip(self, clip: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        norm = self._update["gradient_norm"] = clip(*args, **kwargs)
        return norm

    def _training_step(self, step: Callable[..., Any], model: nn.Module, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Runs one batch of an update. Its loss is already divided by the number of batches."""
        recorder = self._active()
        if recorder is None:
            return step(model, inputs, *args, **kwargs)
        # The user's compute_loss may pop the labels, and run the model more than once.
        batch = dict(inputs) if isinstance(inputs, Mapping) else {}
        masks = [
            value for key, value in batch.items() if key.endswith("attention_mask") and key != "decoder_attention_mask"
        ]
        seen: list[Any] = []

        def keep_logits(module: nn.Module, given: Any, outputs: Any) -> None:
            logits = field(outputs, "logits")
            if not seen and isinstance(logits, Tensor) and logits.requires_grad and logits.ndim == 2:
                seen.append(logits.detach())

        with contextlib.ExitStack() as hooks:
            with recorder.guard():
                hooks.enter_context(model.register_forward_hook(keep_logits))
            loss = step(model, inputs, *args, **kwargs)
        with recorder.guard():
            self._update["loss"] += loss.detach()
            self._update["tokens"] += sum(mask.sum() for mask in masks if isinstance(mask, Tensor) and mask.ndim == 2)
            if isinstance(held := getattr(self._trainer, "loss", None), SentenceRepina):
                self.log(penalty=held.penalty, task_loss=held.task_loss)
            if seen and (usual := recorder.task_loss(seen[0], batch)) is not None:
                self._logged.setdefault("usual_loss", []).append(usual)
        return loss

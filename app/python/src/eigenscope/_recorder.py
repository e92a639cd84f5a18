"""Records a training loop as a run."""

import contextlib
import itertools
import math
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from types import TracebackType
from typing import Any

import torch
from torch import Tensor, nn

from . import _checkpoint, _feed, _retention
from ._evaluation import Evaluation
from ._link import ComputeLoss
from ._pairs import Prompts
from ._program import Channel, Error, Path, cause_of, log, warn_unrecorded
from ._sentences import SentenceEvaluation, embeds_sentences, encoder_of
from ._states import Reader, plain, undisturbed, unwrapped

_FEWEST_TOKENS_PER_ROW = 64


def is_first_process() -> bool:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank() == 0
    return os.environ.get("RANK", "0") == "0"


def _number(value: float | Tensor | None) -> float | None:
    number = math.nan if value is None else float(value.detach() if isinstance(value, Tensor) else value)
    return number if math.isfinite(number) else None


def _settings(values: Mapping[str, Any] | None) -> dict[str, Any]:
    """Converts settings to JSON values. A set is sorted, since its order would differ from one process to the next."""

    def setting(value: Any) -> Any:
        value = plain(value)
        if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
            return value
        return str(sorted(value) if isinstance(value, set) else value)

    return {str(name): setting(value) for name, value in (values or {}).items()}


class Recorder:
    """Records a plain PyTorch loop as a live run. Create it before the first update, and call `step` after each.

    It never raises: after an error it warns once and stops recording. In distributed training, only rank 0 records.
    docs/reference/python.md describes the arguments.
    """

    def __init__(
        self,
        workspace: Path,
        model: nn.Module,
        *,
        method: str,
        total_steps: int,
        seed: int,
        train_rows: Any,
        eval_rows: Any,
        collate: _feed.Collate | None = None,
        tokenizer: Any = None,
        batch_size: int = 16,
        task: str | None = None,
        text: str | Sequence[str] | None = None,
        labels: Sequence[str] | None = None,
        label_names: Sequence[str] = (),
        kind: str | None = None,
        compute_loss: ComputeLoss | None = None,
        metric: str | None = None,
        positive: str | None = None,
        model_name: str | None = None,
        position: str | None = None,
        prompts: Prompts = None,
        probe_rows: int | None = None,
        snapshots: int | None = None,
        layers: Sequence[int] = (),
        retention: _retention.Tasks = True,
        retention_checks: int | None = None,
        parameters: Mapping[str, Any] | None = None,
        training: Mapping[str, Any] | None = None,
        resume_step: int = 0,
        output_dir: Path | None = None,
        provenance: Mapping[str, str] | None = None,
    ) -> None:
        self.run: str | None = None
        """The run's id, once it has one."""
        self.seconds = 0.0
        """How long the training has waited for the recorder."""
        self._channel: Channel | None = None
        self._step = resume_step
        self._updated_at = time.perf_counter()
        if not is_first_process():
            return
        with self.guard(), undisturbed(unwrapped(model)):
            self._channel = Channel(workspace)
            self._evaluation: Evaluation | SentenceEvaluation
            if embeds_sentences(whole := unwrapped(model)):
                reader = Reader(encoder_of(whole), position)
                tokenizer = tokenizer or whole.tokenizer
                self._evaluation = SentenceEvaluation(whole, reader, train_rows, eval_rows, prompts, batch_size)
            else:
                reader = Reader(model, position)
                label_names = [label_names] if isinstance(label_names, str) else label_names
                collate = collate or _feed.inputs_only(model, _feed.padding(tokenizer), label_names)
                self._evaluation = Evaluation(reader, train_rows, eval_rows, collate, label_names, batch_size)
                self._evaluation.read_labels(labels, kind, compute_loss)
            messages = self._evaluation.row_messages(tokenizer, [text] if isinstance(text, str) else text)
            while some := list(itertools.islice(messages, 1000)):
                self._channel.send(*some)
            # Rows are identified by their texts, so only longest_row distinguishes runs that truncate differently.
            usual = {"batch_size": batch_size, "longest_row": self._evaluation.longest_row}
            origin = {"recorded_by": "eigenscope.Recorder", "torch": torch.__version__}
            start = {
                **self._evaluation.description(),
                **(_checkpoint.starting_weights(reader.model) if resume_step == 0 else {}),
                **_retention.start_keys(retention, tokenizer),
                "type": "start",
                "method": method,
                "model": model_name or _checkpoint.model_name(reader.model, resume_step > 0),
                "task": task,
                "seed": seed,
                "total_steps": total_steps,
                "metric": metric,
                "positive": positive,
                "probe_rows": probe_rows,
                "snapshots": snapshots,
                "retention_checks": retention_checks,
                "keep_layers": list(layers),
                "parameters": _settings(parameters),
                "training": _settings(usual | dict(training or {})),
                "resume_step": resume_step,
                "output_dir": output_dir and os.path.abspath(output_dir),
                "trainable_parameters": sum(weight.numel() for weight in model.parameters() if weight.requires_grad),
                "provenance": {**origin, **(provenance or {})},
            }
            self._channel.send(start)
            reply = self._channel.answer()
            # Without gradients, a batch with as many tokens as a training batch needs less memory than that does.
            tokens = batch_size * max(self._evaluation.longest_row or 0, _FEWEST_TOKENS_PER_ROW)
            self._retention = _retention.Retention(reader, tokenizer, reply["retention"], tokens)
            self._begin(reply, workspace)

    @property
    def active(self) -> bool:
        return self._channel is not None

    def step(
        self,
        loss: float | Tensor,
        *,
        task_loss: float | Tensor | None = None,
        penalty: float | Tensor | None = None,
        learning_rate: float | None = None,
        gradient_norm: float | Tensor | None = None,
        tokens: int | Tensor = 0,
        seconds: float | None = None,
    ) -> None:
        """Records one update. `loss` is what was minimised, and `task_loss` and `penalty` are its unweighted parts."""
        if self._channel is None:
            return
        with self.guard():
            self._step += 1
            numbers = {
                "loss": loss,
                "task_loss": task_loss,
                "penalty": penalty,
                "learning_rate": learning_rate,
                "gradient_norm": gradient_norm,
            }
            message = {name: _number(value) for name, value in numbers.items()}
            message["seconds"] = time.perf_counter() - self._updated_at if seconds is None else seconds
            self._channel.send({"type": "step", "step": self._step, "tokens": int(tokens), **message})
            if self._step in self._snapshots:
                self._snapshot(all_rows=False)
            self._check_retention()

    def task_loss(self, logits: Tensor, batch: Mapping[str, Any]) -> Tensor | None:
        """The standard loss for the run's kind of task, or None if the batch's labels do not fit it."""
        return self._evaluation.task_loss(logits, batch) if self.active else None

    def finish(self, step: int | None = None, chosen_on: Any = None) -> None:
        """Scores the model as it is now. If it is the best of several checkpoints, pass that checkpoint's `step`, and
        pass the rows that it was chosen on as `chosen_on`."""
        if self._channel is None:
            return
        with self.guard():
            self._send_vectors(all_rows=True)
            self._send_embeddings(None)
            rows = None if chosen_on is None else self._evaluation.relation_to(chosen_on)
            self._channel.send({"type": "finish", "step": step or self._step, "chosen_on": rows})
            self._channel.answer()
            self.close()

    def close(self, error: BaseException | None = None) -> None:
        """Leaves an unfinished run as `interrupted`, or in `error` for an exception other than Ctrl-C."""
        channel, self._channel = self._channel, None
        if channel is not None:
            with contextlib.suppress(Exception):
                if isinstance(error, Exception) and self.run:
                    channel.send({"type": "error", "text": cause_of(error)})
                channel.close()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None:
            self.finish()
        self.close(error)

    @contextlib.contextmanager
    def guard(self) -> Iterator[None]:
        """Times the block. An exception in it ends the recording, and the training goes on."""
        began = time.perf_counter()
        try:
            yield
        except Exception as error:
            warn_unrecorded(error)
            self.close(Error(f"the recording failed: {cause_of(error)}"))
        finally:
            self._updated_at = time.perf_counter()
            self.seconds += self._updated_at - began

    def _begin(self, reply: Mapping[str, Any], workspace: Path) -> None:
        self.run = reply["run"]
        self._reply = reply
        self._snapshots = set(reply["snapshots"])
        beside = "".join(f", in the study {name!r}" for name in reply["studies"])
        print(f"eigenscope: recording the run {self.run} in {os.fspath(workspace)}{beside}", file=sys.stderr)
        for note in reply["notes"]:
            log.warning("eigenscope: %s", note)
        if self._step in self._snapshots:
            self._snapshot(all_rows=self._step == 0 and reply["all_rows_at_start"])
        self._check_retention()

    def _check_retention(self) -> None:
        assert self._channel is not None
        if self._send_embeddings(self._step):
            self._channel.send({"type": "retention", "step": self._step})

    def _send_embeddings(self, step: int | None) -> bool:
        """Returns whether any were due."""
        vectors = self._retention.vectors(step)
        for request, matrix in vectors.items():
            self._send_matrix({"type": "embeddings", "request": request}, matrix)
        return bool(vectors)

    def _snapshot(self, all_rows: bool) -> None:
        assert self._channel is not None
        self._send_vectors(all_rows)
        self._channel.send({"type": "snapshot", "step": self._step})

    def _send_vectors(self, all_rows: bool) -> None:
        for (layer, pooling), matrix in self._evaluation.matrices(self._reply, all_rows).items():
            message = {"type": pooling} if layer < 0 else {"type": "vectors", "layer": layer, "pooling": pooling}
            self._send_matrix(message, matrix)

    def _send_matrix(self, message: Mapping[str, Any], matrix: Tensor) -> None:
        assert self._channel is not None
        shape = {"rows": matrix.shape[0], "columns": matrix.shape[1]}
        self._channel.send({**message, **shape}, payload=matrix.numpy().tobytes())

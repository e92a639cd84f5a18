"""Records a training loop as a run."""

import contextlib
import itertools
import math
import os
import sys
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from types import TracebackType
from typing import Any

import torch
from torch import Tensor, nn

from . import _labels, _rows
from ._program import Channel, Error, Path, log
from ._states import LABEL_KEYS, Reader, field, undisturbed, unwrapped, with_own_generators

# Of a streamed evaluation set, or of the training rows in place of one.
_MOST_SAMPLED_ROWS = 1000
# Some of each model's weights when it was first recorded, and the name that it last had.
_recorded_models: weakref.WeakKeyDictionary[nn.Module, tuple[list[Any], str]] = weakref.WeakKeyDictionary()


def is_first_process() -> bool:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank() == 0
    return os.environ.get("RANK", "0") == "0"


def _number(value: float | Tensor | None) -> float | None:
    number = math.nan if value is None else float(value.detach() if isinstance(value, Tensor) else value)
    return number if math.isfinite(number) else None


def _settings(values: Mapping[str, Any] | None) -> dict[str, Any]:
    """As JSON holds them. A set is sorted, since its order would differ from one process to the next."""

    def setting(value: Any) -> Any:
        value = _rows.plain(value)
        if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
            return value
        return str(sorted(value) if isinstance(value, set) else value)

    return {str(name): setting(value) for name, value in (values or {}).items()}


def _model_name(model: nn.Module, resumes: bool) -> str:
    """Of the checkpoint, also where the user's own module holds it."""
    names = (getattr(getattr(module, "config", None), "_name_or_path", "") for module in model.modules())
    name = next((str(name) for name in names if name), type(model).__name__)
    name = os.path.abspath(name) if os.path.isdir(name) else name
    sample = [weight.detach().flatten()[:8].tolist() for weight in model.parameters() if weight.requires_grad]
    first_sample, latest_name = _recorded_models.get(model, (sample, name))
    if resumes:
        return str(latest_name)
    # A notebook's cell that is run again goes on from the tuned weights, which are not that checkpoint's.
    if sample != first_sample:
        name += " (already tuned)"
        log.warning("eigenscope: the model has been trained since it was loaded, so this run's is %r", name)
    _recorded_models[model] = first_sample, name
    return name


class Recorder:
    """Makes a plain PyTorch loop a live run. Make it before the first update, and call `step` after each.

    It never raises: after a fault it warns once and does nothing more. Nor does it in any process but the first.
    docs/python.md describes the arguments.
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
        collate: _rows.Collate | None = None,
        tokenizer: Any = None,
        batch_size: int = 16,
        task: str | None = None,
        text: str | Sequence[str] | None = None,
        labels: Sequence[str] | None = None,
        metric: str | None = None,
        positive: str | None = None,
        model_name: str | None = None,
        position: str | None = None,
        probe_rows: int | None = None,
        snapshots: int | None = None,
        layers: Sequence[int] = (),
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
            self._reader = Reader(model, position)
            self._collate = with_own_generators(collate or _rows.inputs_only(model, _rows.padding(tokenizer)))
            self._batch_size = batch_size
            start = self._send_rows(train_rows, eval_rows, tokenizer, [text] if isinstance(text, str) else text, labels)
            # Rows are known by their texts, so only this tells runs apart that cut them differently.
            usual = {"batch_size": batch_size, "longest_row": max(self._lengths) or None}
            start |= {
                "type": "start",
                "method": method,
                "model": model_name or _model_name(self._reader.model, resume_step > 0),
                "task": task,
                "seed": seed,
                "total_steps": total_steps,
                "metric": metric,
                "positive": positive,
                "probe_rows": probe_rows,
                "snapshots": snapshots,
                "keep_layers": list(layers),
                "parameters": _settings(parameters),
                "training": _settings(usual | dict(training or {})),
                "resume_step": resume_step,
                "output_dir": output_dir and os.path.abspath(output_dir),
                "trainable_parameters": sum(weight.numel() for weight in model.parameters() if weight.requires_grad),
                "provenance": {"recorded_by": "eigenscope.Recorder", "torch": torch.__version__, **(provenance or {})},
            }
            self._channel.send(start)
            self._begin(self._channel.answer(), workspace)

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
        """After an update. `loss` is what was minimised, and `task_loss` and `penalty` are its unweighted parts."""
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
                self._snapshot("snapshot", self._step, all_rows=False)

    def finish(self, step: int | None = None) -> None:
        """Scores the model as it is now. `step` is the one that its weights are from, if that is not the last."""
        if self._channel is None:
            return
        with self.guard():
            self._snapshot("finish", step or self._step, all_rows=True)
            self._channel.answer()
            self.close()

    def close(self, error: BaseException | None = None) -> None:
        """Leaves an unfinished run as `interrupted`, or in `error` for an exception other than Ctrl-C."""
        channel, self._channel = self._channel, None
        if channel is not None:
            with contextlib.suppress(Exception):
                if isinstance(error, Exception) and self.run:
                    cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
                    channel.send({"type": "error", "text": cause})
                channel.close()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None:
            self.finish()
        self.close(error)

    @contextlib.contextmanager
    def guard(self) -> Iterator[None]:
        """Times the block, and makes its exception end the recording in place of the training."""
        began = time.perf_counter()
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
            # Not warnings.warn, which a filter can turn into an exception.
            log.warning("eigenscope: the training goes on, but is not recorded: %s", cause)
            self.close(Error(f"the recording failed: {cause}"))
        finally:
            self._updated_at = time.perf_counter()
            self.seconds += self._updated_at - began

    def _send_rows(
        self, train: Any, evaluation: Any, tokenizer: Any, text: Sequence[str] | None, labels: Sequence[str] | None
    ) -> dict[str, Any]:
        """Returns what the first batch shows of the model."""
        assert self._channel is not None
        if evaluation is None and not _rows.is_sized(train):
            raise Error("there are no rows to take spectra on; give eval_rows")
        train, source = with_own_generators(train), with_own_generators(train if evaluation is None else evaluation)
        self._rows = source
        if evaluation is None or not _rows.is_sized(source):
            stream = map(source.__getitem__, range(len(source))) if _rows.is_sized(source) else source
            self._rows = list(itertools.islice(stream, _MOST_SAMPLED_ROWS))
        if len(self._rows) < 2:
            raise Error(f"spectra need at least 2 evaluation rows, not {len(self._rows)}")
        if not isinstance(self._rows[0], Mapping):
            raise Error(f"a row must be a dict of the model's inputs, not a {type(self._rows[0]).__name__}")
        outputs = self._reader.run(self._batch([0, 1]))
        states, logits = self._reader.layers(outputs), field(outputs, "logits")
        train = train if _rows.is_sized(train) else []
        self._labelling = _labels.Labelling()
        every_label = (_rows.label_of(row) for rows in (self._rows, train) for row in _rows.each_row(rows))
        if evaluation is None:
            log.warning("eigenscope: without evaluation rows, spectra are taken on training rows and nothing is scored")
        elif getattr(logits, "ndim", 0) == 2 and (kind := _labels.kind_of(every_label, logits.shape[1])):
            names = labels or _labels.output_names(self._reader.config, source, LABEL_KEYS, logits.shape[1])
            self._labelling = _labels.Labelling(kind, list(names))
        else:
            log.warning(
                "eigenscope: only rows that each have one class, one score or a set of labels are scored. This run "
                "gets its losses, vectors and spectra, but no scores"
            )
        for split, rows in [("eval", self._rows), ("train", train)]:
            messages = _rows.row_messages(split, rows, self._labelling, tokenizer, text) if len(rows) else iter(())
            while some := list(itertools.islice(messages, 1000)):
                self._channel.send(*some)
        # Batches of like length waste no time on padding.
        self._lengths = [len(_rows.real_tokens(row)) if "input_ids" in row else 0 for row in _rows.each_row(self._rows)]
        shape = {"layers": len(states) - 1, "width": states[-1].shape[-1], "head_pooling": self._reader.head_pooling}
        return {"kind": self._labelling.kind, "labels": self._labelling.names, **shape}

    def _begin(self, welcome: Mapping[str, Any], workspace: Path) -> None:
        self.run = welcome["run"]
        self._probe: list[int] = welcome["probe"]
        self._snapshots = set(welcome["snapshots"])
        beside = "".join(f", in the study {name!r}" for name in welcome["studies"])
        print(f"eigenscope: recording the run {self.run} in {os.fspath(workspace)}{beside}", file=sys.stderr)
        for note in welcome["notes"]:
            log.warning("eigenscope: %s", note)
        if self._step in self._snapshots:
            self._snapshot("snapshot", self._step, all_rows=self._step == 0 and welcome["all_rows_at_start"])

    def _batch(self, positions: Sequence[int]) -> Mapping[str, Any]:
        # Collators change the rows that they are given.
        return self._collate([dict(self._rows[position]) for position in positions])

    def _encode(self, positions: Sequence[int], every_layer: bool) -> dict[tuple[int, str], Tensor]:
        """By layer and pooling, with rows in the order of `positions`. The logits are under (−1, "logits")."""
        order = sorted(range(len(positions)), key=lambda index: -self._lengths[positions[index]])
        parts: dict[tuple[int, str], list[Tensor]] = {}
        for start in range(0, len(order), self._batch_size):
            batch = self._batch([positions[index] for index in order[start : start + self._batch_size]])
            outputs = self._reader.run(batch)
            for layer, states in list(enumerate(self._reader.layers(outputs)))[0 if every_layer else -1 :]:
                for pooling in ("cls", "mean"):
                    parts.setdefault((layer, pooling), []).append(self._reader.pool(batch, outputs, states, pooling))
            if self._labelling.names:
                parts.setdefault((-1, "logits"), []).append(field(outputs, "logits").float())
            for pieces in parts.values():
                pieces[-1] = pieces[-1].cpu()
        return {key: torch.cat(pieces)[torch.tensor(order).argsort()] for key, pieces in parts.items()}

    def _snapshot(self, kind: str, step: int, all_rows: bool) -> None:
        assert self._channel is not None
        rest = sorted(set(range(len(self._rows))) - set(self._probe)) if all_rows else []
        with undisturbed(self._reader.model):
            matrices = self._encode(self._probe, every_layer=True)
            for key, others in (self._encode(rest, every_layer=False) if rest else {}).items():
                matrices[key] = torch.cat([matrices[key], others])[torch.tensor(self._probe + rest).argsort()]
        for (layer, pooling), matrix in matrices.items():
            message = {"type": "logits"} if layer < 0 else {"type": "vectors", "layer": layer, "pooling": pooling}
            shape = {"rows": matrix.shape[0], "columns": matrix.shape[1]}
            self._channel.send(message | shape, payload=matrix.numpy().tobytes())
        self._channel.send({"type": kind, "step": step})

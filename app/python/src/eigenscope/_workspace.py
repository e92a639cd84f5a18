"""Reads a workspace through the program, so that every number is the one that the window shows."""

import base64
import html
import io
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._program import Path, ask

Filter = str | int | Sequence[str | int] | None

_TEXT_COLUMNS = ("study", "run", "model", "task", "method", "split", "pooling", "name")
_RUN_COLUMNS = (
    *("run", "method", "model", "task", "seed", "status", "step", "total_steps", "metric", "score", "failed"),
    *("retention", "pretrained_retention", "train_rows", "training_seconds", "error"),
)
_FINDING_COLUMNS = ("kind", "study", "task", "method", "series", "text")


def _frame(csv: str, types: Any = None) -> pd.DataFrame:
    """Only an empty cell is missing, since a method may be called "NA". The ' that guards spreadsheets is dropped."""
    frame = pd.read_csv(
        io.StringIO(csv), dtype=types, keep_default_na=False, na_values=[""], float_precision="round_trip"
    )
    guard = r"^'(?=[-=+@\t\r])"
    frame.columns = frame.columns.str.replace(guard, "", regex=True)
    return frame.replace(guard, "", regex=True)


@dataclass(frozen=True)
class Table:
    """A table of results, which displays in a notebook and prints as Markdown."""

    html: str = field(repr=False)
    markdown: str = field(repr=False)
    latex: str = field(repr=False)
    csv: str = field(repr=False)

    @property
    def frame(self) -> pd.DataFrame:
        """The unrounded numbers, with the standard deviation and the number of runs beside each mean."""
        return _frame(self.csv)

    def __repr__(self) -> str:
        return self.markdown

    def _repr_html_(self) -> str:
        return self.html


@dataclass(frozen=True)
class Figure:
    """A figure, which displays in a notebook."""

    svg: str = field(repr=False)
    csv: str = field(repr=False)

    @property
    def frame(self) -> pd.DataFrame:
        """The plotted numbers."""
        return _frame(self.csv)

    def _repr_html_(self) -> str:
        # The SVG is embedded as an image, since the ids of several inline figures would clash.
        return f'<img src="data:image/svg+xml;base64,{base64.b64encode(self.svg.encode()).decode()}">'

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True)
class Map:
    """An interactive map of before and after, which displays in a notebook. `page` is a whole HTML file."""

    page: str = field(repr=False)

    def _repr_html_(self) -> str:
        # The frame keeps the page's script and styles apart from the notebook's.
        style = "width: 100%; height: 720px; border: 0"
        return (
            f'<iframe sandbox="allow-scripts" title="Map" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'
        )


@dataclass(frozen=True)
class Embeddings:
    """`vectors` is n × d, and `rows` has each vector's `row`, `text`, `text_pair`, `label` and `prediction`."""

    vectors: npt.NDArray[np.float32]
    rows: pd.DataFrame
    step: int

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        return self.vectors.astype(dtype or self.vectors.dtype, copy=bool(copy))


class Workspace:
    """A folder of runs. Each call reads the folder afresh, so it follows runs that are still training."""

    def __init__(self, path: Path, study: str | None = None) -> None:
        self.path = os.path.abspath(os.path.expanduser(path))
        self.study = study
        ask("runs", self.path)

    def __repr__(self) -> str:
        return f"eigenscope.open({self.path!r}" + (f", study={self.study!r})" if self.study else ")")

    def values(
        self,
        *,
        name: Filter = None,
        step: Filter = None,
        layer: Filter = None,
        pooling: Filter = None,
        split: Filter = None,
        method: Filter = None,
        task: Filter = None,
        model: Filter = None,
        seed: Filter = None,
        run: Filter = None,
        reported: bool = False,
    ) -> pd.DataFrame:
        """The recorded losses, scores and measures, one value per row.

        Each filter takes a value or a list of values. `step` also takes "last", and `layer` also takes "top".
        """
        where = {"name": name, "step": step, "layer": layer, "pooling": pooling, "split": split}
        whose = {"study": self.study, "method": method, "task": task, "model": model, "seed": seed, "run": run}
        csv = ask("values", self.path, reported=reported, **where, **whose).decode(errors="replace")
        types = {"seed": "int64", "step": "int64", "layer": "Int64", "n": "Int64", "value": "float64"}
        return _frame(csv, dict.fromkeys(_TEXT_COLUMNS, str) | types)

    def runs(self) -> pd.DataFrame:
        """One row per run in the whole workspace, with its evaluation score and a column for each setting.

        `retention` and `pretrained_retention` are the scores on the general set, after and before fine-tuning.
        """
        rows = []
        for run in json.loads(ask("runs", self.path, json=True)):
            configuration = run["configuration"]
            task = configuration["task"]
            general = run.get("retention", {}).get("general", {})
            judged_by = task.get("retention", {}).get("general", {}).get("metric")
            own = {
                "run": run["id"],
                "method": " + ".join([run["method"], *configuration["with"]]),
                "model": configuration["model"]["name"],
                "task": task["name"],
                "metric": task["metric"],
                "score": run["scores"].get("eval", {}).get(task["metric"]),
                "retention": general.get("tuned", {}).get(judged_by),
                "pretrained_retention": general.get("pretrained", {}).get(judged_by),
                "train_rows": task["train"]["count"],
            }
            fixed = {column: (run | own)[column] for column in _RUN_COLUMNS}
            rows.append(fixed | configuration["training"] | configuration["parameters"] | fixed)
        scores = dict.fromkeys(("score", "retention", "pretrained_retention"), "float64")
        return pd.DataFrame(rows, columns=None if rows else _RUN_COLUMNS).astype(scores)

    def findings(self, *, all: bool = False) -> pd.DataFrame:
        """One row per finding, the most important first. `all` also compares every other score and measure."""
        found = json.loads(ask("findings", self.path, json=True, all=all, study=self.study))
        frame = pd.DataFrame(found)
        return frame.reindex(columns=list(dict.fromkeys([*_FINDING_COLUMNS, *frame.columns])))

    def embeddings(
        self, run: str, *, step: int | None = None, layer: int | None = None, pooling: str = "cls", split: str = "eval"
    ) -> Embeddings:
        """A run's embeddings, by default from the top layer of its latest snapshot."""
        output = ask("vectors", self.path, run, step=step, layer=layer, pooling=pooling, split=split)
        line, _, floats = output.partition(b"\n")
        head = json.loads(line)
        rows = pd.DataFrame(head["rows"], columns=["row", "text", "text_pair", "label", "prediction"])
        return Embeddings(np.frombuffer(floats, "<f4").reshape(-1, head["columns"]).copy(), rows, head["step"])

    def contents(self) -> dict[str, Any]:
        """The study's name, and the names of its `tasks`, `tables` and `figures`."""
        return dict(json.loads(ask("show", self.path, study=self.study)))

    def table(self, name: str = "comparison") -> Table:
        return Table(**json.loads(ask("show", self.path, study=self.study, table=name)))

    def figure(self, name: str, *, task: str | None = None) -> Figure:
        return Figure(**json.loads(ask("show", self.path, study=self.study, figure=name, task=task)))

    def map(self, *, task: str | None = None, texts: bool = False) -> Map:
        """With `texts`, the map shows and searches the rows' texts, which a saved notebook then holds too."""
        return Map(ask("show", self.path, study=self.study, map=True, task=task, texts=texts).decode())


def open(path: Path, study: str | None = None) -> Workspace:
    """Opens a workspace, or one of its studies. Raises Error if the folder is not a workspace."""
    return Workspace(path, study)

"""Compares checkpoints through the program."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence

from ._program import Error, Path, ask
from ._workspace import Workspace


def _stored_texts(texts: Iterable[str], labels: Iterable[object] | None, workspace: str) -> str:
    """Writes the texts into the workspace, where only their owner can read them."""
    rows: list[dict[str, str]] = []
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise Error(f"texts must be a file or a list of strings, but item {number} is {text!r}")
        rows.append({"text": text})
    if labels is not None:
        names = [str(label) for label in labels]
        if len(names) != len(rows):
            raise Error(f"there are {len(rows)} texts, but {len(names)} labels")
        rows = [row | {"label": name} for row, name in zip(rows, names, strict=True)]
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    folder = os.path.join(workspace, "compared", hashlib.sha256(content).hexdigest()[:12])
    os.makedirs(folder, mode=0o700, exist_ok=True)
    path = os.path.join(folder, "texts.jsonl")
    with open(path, "wb") as file:
        file.write(content)
    return path


def compare(
    base: Path,
    tuned: Path | Sequence[Path],
    *more: Path,
    workspace: Path = "eigenscope-results",
    texts: Path | Iterable[str] | None = None,
    labels: Iterable[object] | None = None,
    retention: Path | Sequence[Path] = (),
    trace: bool = False,
    name: str | None = None,
    **options: str | int | bool | Sequence[str] | None,
) -> Workspace:
    """Compares tuned models with their base, as `eigenscope compare` does, and returns the resulting study.

    `texts` is a file, or the texts themselves, which may have `labels`. Further options are the command's, such as
    `text="review"` for a file's column or `max_length=256`.
    """

    def listed(given: Path | Sequence[Path]) -> list[str]:
        return [os.path.expanduser(own) for own in ([given] if isinstance(given, str | os.PathLike) else given)]

    folder = os.path.abspath(os.path.expanduser(workspace))
    if texts is None or isinstance(texts, str | os.PathLike):
        if labels is not None:
            raise Error('labels go with a list of texts; for a file, name their column with label="..."')
        file = None if texts is None else os.path.expanduser(texts)
    else:
        file = _stored_texts(texts, labels, folder)
        options = {"text": "text", **({"no_labels": True} if labels is None else {"label": "label"}), **options}
    flags = {key.replace("_", "-"): value for key, value in options.items()}
    flags |= {"workspace": folder, "texts": file, "retention": listed(retention), "trace": trace, "name": name}
    findings = json.loads(ask("compare", *listed(base), *listed(tuned), *listed(more), json=True, **flags))
    return Workspace(folder, findings[0]["study"])

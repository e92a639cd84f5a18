"""Records your own training as a run of Eigenscope, and reads a workspace's results."""

import importlib
from typing import TYPE_CHECKING, Any

from ._program import Error

if TYPE_CHECKING:
    from ._compare import compare
    from ._head import start_head
    from ._recorder import Recorder
    from ._repina import Repina
    from ._watch import Watcher, watch
    from ._workspace import Embeddings, Figure, Map, Table, Workspace, open

__all__ = [
    "Embeddings",
    "Error",
    "Figure",
    "Map",
    "Recorder",
    "Repina",
    "Table",
    "Watcher",
    "Workspace",
    "compare",
    "open",
    "start_head",
    "watch",
]

_MODULES = {
    "Recorder": "_recorder",
    "Repina": "_repina",
    "Watcher": "_watch",
    "start_head": "_head",
    "watch": "_watch",
    "compare": "_compare",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that reading results needs no torch, and a plain loop no transformers."""
    if name not in __all__:
        raise AttributeError(f"module 'eigenscope' has no attribute {name!r}")
    return getattr(importlib.import_module("." + _MODULES.get(name, "_workspace"), __name__), name)


def __dir__() -> list[str]:
    return __all__

"""Finds the `eigenscope` program, and talks to it."""

import contextlib
import json
import logging
import os
import re
import shutil
import socket
import subprocess
from collections.abc import Mapping
from typing import Any

log = logging.getLogger("eigenscope")

Path = str | os.PathLike[str]

# How long the program may take over one message before it counts as hung. Spectra of a large model take a minute.
PATIENCE_SECONDS = 600.0


class Error(RuntimeError):
    """The program is missing, or refused what it was given. The message is the program's own."""


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"


def warn_unrecorded(error: Exception) -> None:
    # This avoids warnings.warn, which a filter can turn into an exception.
    log.warning("eigenscope: the training goes on, but is not recorded: %s", cause_of(error))


def find_program() -> str:
    program = shutil.which("eigenscope")
    if program is None:
        raise Error(
            "the eigenscope program is not on the PATH. In Eigenscope's source, `packaging/dev install ~/.local` "
            "builds and installs it; docs/start/install.md has the other ways"
        )
    return program


def error_message(errors: bytes, status: int) -> str:
    text = errors.decode(errors="replace").strip()
    cause = re.split(r"(?m)^eigenscope: (?:message \d+: )?", text)[-1]
    return cause or (
        f"the program was killed by signal {-status}" if status < 0 else f"the program ended with {status}"
    )


def ask(command: str, *operands: Path, **options: Any) -> bytes:
    """Returns a command's output. An option may be a flag, a value or a list of values, and None leaves it out."""
    arguments = [find_program(), command]
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple | set) else [given]:
            if value is not None and value is not False:
                arguments.append(f"--{name}" if value is True else f"--{name}={value}")
    done = subprocess.run([*arguments, "--", *operands], capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode != 0:
        raise Error(error_message(done.stderr, done.returncode))
    for line in done.stderr.decode(errors="replace").splitlines():
        if not re.match(r" *\d+% ", line):
            log.warning("eigenscope: %s", line)
    return done.stdout


class Channel:
    """A running `eigenscope record`. Its methods raise Error once it has ended or hangs."""

    def __init__(self, workspace: Path) -> None:
        # A socket is used because a pipe has no timeout, and would stay open in the data loader's forked workers.
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(PATIENCE_SECONDS)
        with theirs:
            # In its own process session, it outlives a Ctrl-C for long enough to write what it was given.
            self._process = subprocess.Popen(
                [find_program(), "record", "--", os.fspath(workspace)],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                start_new_session=True,
            )

    def send(self, *messages: Mapping[str, Any], payload: bytes = b"") -> None:
        lines = "".join(json.dumps(message, ensure_ascii=False, allow_nan=False) + "\n" for message in messages)
        try:
            self._socket.sendall(lines.encode(errors="replace") + payload, socket.MSG_NOSIGNAL)
        except OSError as error:
            raise self._failure(error) from error

    def answer(self) -> dict[str, Any]:
        try:
            with self._socket.makefile("rb") as lines:
                return dict(json.loads(lines.readline()))
        except (OSError, ValueError) as error:
            raise self._failure(error) from error

    def close(self) -> bytes:
        """Waits until all is written, and returns what the program said on standard error."""
        if self._socket.fileno() < 0:
            return b""
        with self._socket, contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        try:
            return self._process.communicate(timeout=PATIENCE_SECONDS)[1]
        except subprocess.TimeoutExpired:
            self._process.kill()
            return b""

    def _failure(self, error: Exception) -> Error:
        if isinstance(error, TimeoutError):
            self._process.kill()
            return Error(f"the program did not answer for {PATIENCE_SECONDS:.0f} s")
        errors = self.close()
        return Error(error_message(errors, self._process.returncode or 0))

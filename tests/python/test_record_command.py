"""`eigenscope record`, as another language would use it."""

import json
import resource
import shutil
import subprocess

import eigenscope
import numpy as np
import pytest

ROWS = [{"type": "row", "split": "eval", "text": f"row {index}", "label": "ab"[index % 2]} for index in range(6)]
START = {"type": "start", "method": "m", "model": "x", "seed": 1, "total_steps": 2, "layers": 0, "width": 3}
BEGUN = [*ROWS, START | {"labels": ["b", "a"]}]
POINTS = np.random.default_rng(0).normal(size=(6, 3))


def matrix(values, **keys):
    return [{**keys, "rows": len(values), "columns": values.shape[1]}, values.astype("<f4").tobytes()]


def vectors(values=POINTS):
    return [part for pooling in ("cls", "mean") for part in matrix(values, type="vectors", layer=0, pooling=pooling)]


def record(messages, newline=b"\n", program="eigenscope", **options):
    stream = b"".join(one if isinstance(one, bytes) else json.dumps(one).encode() + newline for one in messages)
    return subprocess.run([program, "record", "results"], input=stream, capture_output=True, **options)


AT_ZERO = [*BEGUN, *vectors(), {"type": "snapshot", "step": 0}]
# The first output is "b", and five of the six rows are right.
LOGITS = matrix(np.array([[0, 1], [1, 0], [0, 1], [1, 0], [0, 1], [0, 1]]), type="logits")
WHOLE = [*AT_ZERO, {"type": "step", "step": 1, "loss": None}, *vectors(), *LOGITS, {"type": "finish", "step": 1}]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_whole_run(newline):
    done = record(WHOLE, newline)
    assert [json.loads(line).get("status") for line in done.stdout.splitlines()] == [None, "finished"]
    results = eigenscope.open("results")
    assert results.runs().score.item() == 5 / 6
    largest = results.values(name="eigenvalue_1", pooling="cls").value
    assert largest.tolist() == pytest.approx([np.linalg.eigvalsh(POINTS @ POINTS.T)[-1]] * 2, rel=1e-5)


def test_recording_needs_no_engine(tmp_path):
    alone = shutil.copy(shutil.which("eigenscope"), tmp_path / "eigenscope-alone")
    assert json.loads(record(WHOLE, program=alone).stdout.splitlines()[-1])["status"] == "finished"


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], 'ended before a message of the type "start"'),
        ([b"text,label\n"], "message 1: it is not a JSON object"),
        ([{"type": "row", "split": "eval"}], "it needs 'text'"),
        ([*BEGUN, {"type": "step", "step": 1, "loss": np.nan}], "write null"),
        ([{"type": "step", "step": 1}], 'cannot come before "start"'),
        ([*ROWS, START | {"lables": []}], "did you mean 'labels'"),
        ([*ROWS, START], "the label 'a', which is not among"),
        ([*ROWS, START | {"seed": "one"}], "'seed' cannot be \"one\""),
        ([*ROWS, START | {"total_steps": 1.5}], "'total_steps', a whole number"),
        ([*ROWS, BEGUN[-1] | {"resume_step": 1}], "has no run of 'm'"),
        ([*BEGUN, {"type": "logits", "rows": 10**9, "columns": 2}], "all 6 evaluation rows, not 1000000000"),
        ([*BEGUN, {"type": "snapshot", "step": 0}], "lacks the cls vectors of layer 0"),
        ([*BEGUN, *vectors(), *LOGITS, {"type": "snapshot", "step": 1}], "needs that of step 0"),
        ([*BEGUN, *vectors(POINTS[:, :2]), {"type": "snapshot", "step": 0}], "6 × 2, where 6 × 3"),
        ([*AT_ZERO, *vectors(), {"type": "finish", "step": 2}], "the logits are 0 × 0"),
        ([*AT_ZERO, *vectors(POINTS * np.nan), *LOGITS, {"type": "finish", "step": 2}], "NaN or infinity at step 2"),
        ([*AT_ZERO, {"type": "step", "step": 2}, {"type": "step", "step": 2}], "step 2 comes after step 2"),
    ],
)
def test_a_wrong_message_is_named(messages, cause):
    done = record(messages)
    assert done.returncode == 2
    assert cause in done.stderr.decode()
    if done.stdout:
        assert cause in eigenscope.open("results").runs().error.item()


@pytest.mark.parametrize("torn", [[b'{"type": "st'], [vectors()[0], b"\0\0\0"]])
def test_input_that_is_cut_off_leaves_the_run_interrupted(torn):
    assert record([*AT_ZERO, *torn]).returncode == 0
    assert eigenscope.open("results").runs().status.item() == "interrupted"


@pytest.mark.parametrize("most_bytes", [2500, 4000, 6000, 8000, 11000, 14000])
def test_a_write_that_fails_anywhere_in_a_snapshot_is_named(most_bytes):
    done = record(WHOLE, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)))
    assert done.returncode == 1
    assert "File too large" in done.stderr.decode()


@pytest.mark.parametrize("name", ["=1+1", "NA", "--help", "007", '<b>é</b>, "x"'])
def test_names_stay_text(name):
    record([one | {"method": name, "task": name} if one is BEGUN[-1] else one for one in WHOLE])
    results = eigenscope.open("results")
    assert results.values(method=name, name="accuracy")[["method", "task"]].values.tolist() == [[name, name]]
    assert "<b>é" not in results.table("scores-all-runs").html

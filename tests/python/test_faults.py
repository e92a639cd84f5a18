"""Tests of kills, resumption, several processes, and faults in Eigenscope itself."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import eigenscope
import pandas as pd
import pytest
import trainers
from eigenscope import _program
from trainers import At, logged, make_trainer, record_of, watched


def numbers(workspace, run):
    values = eigenscope.open(workspace).values(run=run)
    return values[~values.name.isin(["throughput", "training_seconds"])].drop(columns="run").reset_index(drop=True)


def saving(bench, **settings):
    return make_trainer(bench, save_strategy="steps", save_steps=8, **settings)


def test_a_killed_script_is_interrupted_and_resumes_as_the_same_run(bench):
    assert subprocess.run([sys.executable, trainers.__file__, bench, "13"]).returncode == -signal.SIGKILL
    results = eigenscope.open("results")
    deadline = time.monotonic() + 60
    while results.runs().status.item() == "running" and time.monotonic() < deadline:
        time.sleep(0.05)
    killed = results.runs().iloc[0]
    assert (killed.status, killed.step) == ("interrupted", 13)
    for command in (["resume", "--wait", "results"], ["resume", "results", killed.run], ["stop", "results"]):
        subprocess.run(["eigenscope", *command], check=True)
    assert results.runs().status.item() == "interrupted"

    trainer = saving(bench)
    watcher = eigenscope.watch(trainer, "results", method="mine", snapshots=4)
    trainer.train(resume_from_checkpoint=True)
    assert results.runs().run.tolist() == [watcher.run] == [killed.run]
    unbroken = watched(saving(bench, output_dir="other"), "unbroken", snapshots=4)
    pd.testing.assert_frame_equal(numbers("results", killed.run), numbers("unbroken", unbroken), check_exact=True)


def test_a_finished_run_is_continued_as_a_copy(bench):
    first = watched(saving(bench))
    before = numbers("results", first)
    trainer = saving(bench, num_train_epochs=3)
    watcher = eigenscope.watch(trainer, "results", method="mine")
    trainer.train(resume_from_checkpoint="out/checkpoint-16")
    pd.testing.assert_frame_equal(numbers("results", first), before)
    assert eigenscope.open("results").values(run=watcher.run, name="loss").value.tolist() == logged(trainer)
    assert len(logged(trainer)) == 30


@pytest.mark.parametrize(("exception", "status"), [(KeyboardInterrupt, "interrupted"), (ValueError, "error")])
def test_an_exception_ends_the_run_and_is_the_users(bench, exception, status):
    def fail():
        raise exception("of the user's")

    trainer = make_trainer(bench, extras={"callbacks": [At(3, fail)]})
    with pytest.raises(exception, match="of the user's"):
        watched(trainer)
    assert eigenscope.open("results").runs()[["status", "step"]].values.tolist() == [[status, 3]]


def test_pause_passes_a_recorded_run_by(bench):
    pause = At(3, lambda: subprocess.run(["eigenscope", "pause", "results"], check=True))
    assert record_of(watched(make_trainer(bench, extras={"callbacks": [pause]})))["status"] == "finished"


@pytest.fixture(scope="module")
def unwatched_losses(bench, tmp_path_factory):
    trainer = make_trainer(bench, output_dir=tmp_path_factory.mktemp("out"))
    trainer.train()
    return logged(trainer)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("full disk", "File too large"), ("crash", "signal 9"), ("hang", "did not answer")],
)
def test_a_fault_in_mid_run_warns_once(bench, unwatched_losses, caplog, fault, cause):
    def strike():
        channel = watcher._recorder._channel
        if fault == "full disk":
            resource.prlimit(channel._process.pid, resource.RLIMIT_FSIZE, (100, 100))
        else:
            channel._socket.settimeout(1 if fault == "hang" else _program.PATIENCE_SECONDS)
            os.kill(channel._process.pid, signal.SIGKILL if fault == "crash" else signal.SIGSTOP)

    trainer = make_trainer(bench, extras={"callbacks": [At(5, strike)]})
    watcher = eigenscope.watch(trainer, "results", method="mine")
    trainer.train()
    assert logged(trainer) == unwatched_losses
    assert [cause in record.message for record in caplog.records] == [True]
    assert eigenscope.open("results").runs().status.item() == "interrupted"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "acuracy"}, "did you mean 'accuracy'"),
        ({"text": "sentence"}, "no column 'sentence'"),
        ({"workspace": "file/results"}, "cannot make a workspace"),
        ({"layers": [3]}, "layers 0 to 2"),
        ({"probe_row": 3}, "no option 'probe_row'"),
        ({"kind": "ranking"}, "kind must be one of"),
        ({"parameters": 3}, "TypeError"),
    ],
)
def test_a_fault_at_the_start_warns_once(bench, unwatched_losses, caplog, options, cause):
    Path("file").touch()
    trainer = make_trainer(bench)
    assert watched(trainer, **options) is None
    assert logged(trainer) == unwatched_losses
    assert [cause in record.message for record in caplog.records] == [True]


def test_a_trainer_of_another_library_gets_one_warning(caplog):
    watcher = eigenscope.watch(object(), "results", method="mine")
    watcher.log(penalty=1.0)
    assert watcher.run is None
    assert ["use eigenscope.Recorder" in record.message for record in caplog.records] == [True]


def test_a_penalty_that_is_no_number_ends_only_the_recording(bench, unwatched_losses, caplog):
    trainer = make_trainer(bench, extras={"callbacks": [At(3, lambda: watcher.log(penalty="high"))]})
    watcher = eigenscope.watch(trainer, "results", method="mine")
    trainer.train()
    assert logged(trainer) == unwatched_losses
    assert len(caplog.records) == 1


def test_a_missing_program_says_how_to_get_it(bench, caplog, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert watched(make_trainer(bench, max_steps=1)) is None
    assert "packaging/dev install" in caplog.text
    with pytest.raises(eigenscope.Error, match="packaging/dev install"):
        eigenscope.open("results")


def test_of_two_processes_only_the_first_writes(bench):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*launcher, "--nproc-per-node=2", trainers.__file__, bench], check=True, env=loopback)
    runs = eigenscope.open("results").runs()
    assert runs[["status", "step", "batch_size"]].values.tolist() == [["finished", 10, 32]]

"""Which runs stand together."""

import subprocess

import eigenscope
import numpy as np
import pytest
import torch
from trainers import classifier, make_trainer, rows_of, watched


def places():
    """By run, the study and task that it stands in."""
    values = eigenscope.open("results").values(name="task_loss", step=1).fillna({"study": ""})
    return {row.run: (row.study, row.task) for row in values.itertuples()}


def methods_in(study):
    return eigenscope.open("results", study).table("comparison").frame.Method.tolist()


def test_it_joins_a_study_whatever_the_order_and_the_labels_names(bench, study):
    def rows(*arguments):
        return rows_of(*arguments, names=["good", "bad"], with_text=False)[::-1]

    trainer = make_trainer(bench, model=lambda: classifier(bench, num_labels=2), rows=rows)
    run = watched(trainer)
    results = eigenscope.open("results")
    assert places()[run] == ("study", "mood")
    assert "mine (recorded)" in methods_in("study")
    assert "mine (recorded)" in results.findings(all=True).series.tolist()

    # The engine's own step 0 is the reference for the probe rows, the pooling and every measure.
    start = results.values(step=0, split="eval", pooling=["cls", "mean"])
    start = start[start.layer > 0].pivot(index=["name", "layer", "pooling"], columns="method", values="value")
    np.testing.assert_allclose(start["mine"], start["repina-i"], rtol=1e-3, atol=1e-5)

    last = results.embeddings(run).rows
    predicted = trainer.predict(trainer.eval_dataset).predictions.argmax(1)[::-1]
    assert last.prediction.tolist() == [["good", "bad"][output] for output in predicted]
    assert last.text[0] == (bench / "eval.tsv").read_text().splitlines()[1].split("\t")[0]

    subprocess.run(["eigenscope", "report", "results", "--out", "report"], check=True)
    subprocess.run(["eigenscope", "run", bench / "study.toml", "--workspace", "results"], check=True)
    assert places()[run] == ("study", "mood")


def test_a_study_that_runs_later_takes_it_in(bench):
    run = watched(make_trainer(bench), task="moods")
    assert places() == {run: ("Recorded runs", "moods")}
    subprocess.run(["eigenscope", "report", "results", "--out", "report"], check=True)
    subprocess.run(["eigenscope", "run", bench / "study.toml", "--workspace", "results"], check=True)
    assert places()[run] == ("study", "mood")
    ranks = eigenscope.open("results").values(name="rankme", step=0, layer="top", pooling="cls")
    assert ranks.n.tolist() == [24, 24]
    assert ranks.value[1] == pytest.approx(ranks.value[0], rel=1e-4)


def test_other_rows_stand_apart(bench, study, caplog):
    def changed(split, change):
        trainer = make_trainer(bench, num_train_epochs=1)
        change(getattr(trainer, split))
        return watched(trainer)

    runs = [
        changed("train_dataset", list.pop),
        changed("train_dataset", lambda rows: rows[7].update(label=1 - rows[7]["label"])),
        changed("eval_dataset", lambda rows: rows.__setitem__(30, rows[28])),
    ]
    found = [places()[run] for run in runs]
    assert {study for study, _ in found} == {"Recorded runs"}
    assert len({task for _, task in found}) == 3
    assert caplog.text.count("It stands apart") == 3


def test_streamed_rows_are_compared_with_none(bench, caplog):
    class Stream(torch.utils.data.IterableDataset):
        def __init__(self, *arguments):
            self.rows = rows_of(*arguments)

        def __iter__(self):
            return iter(self.rows)

    runs = [watched(make_trainer(bench, rows=Stream, max_steps=3, seed=seed)) for seed in (1, 2)]
    assert places()[runs[0]] != places()[runs[1]]
    assert "compared with no other run" in caplog.text


def test_seeds_are_averaged_and_settings_are_not(bench):
    for seed, strength in [(1, 0.1), (2, 0.1), (1, 0.5)]:
        watched(make_trainer(bench, seed=seed), parameters={"strength": strength})
    table = eigenscope.open("results").table("scores-all-runs").frame
    assert table["mine (recorded, strength = 0.1) n"].item() == 2
    assert table["mine (recorded, strength = 0.5) n"].item() == 1


def test_a_model_that_trains_twice_is_not_taken_for_the_pretrained_one(bench, study, caplog):
    trainer = make_trainer(bench, num_train_epochs=1)
    first, second = watched(trainer), watched(trainer)
    assert (places()[first][0], places()[second][0]) == ("study", "Recorded runs")
    assert "(already tuned)" in caplog.text


def test_running_again_replaces_a_run_and_loses_none(bench, caplog):
    first, second = (watched(make_trainer(bench, num_train_epochs=1)) for _ in range(2))
    assert places() == {second: ("Recorded runs", "task"), first: ("", "task")}
    assert f"takes the place of {first}" in caplog.text

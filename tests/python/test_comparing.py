"""Tests of which runs are compared with each other."""

import shutil
import subprocess
from pathlib import Path

import eigenscope
import numpy as np
import peft
import pytest
import torch
import transformers
from conftest import STUDY
from trainers import At, classifier, make_trainer, rows_of, watched


def places():
    """Returns the study and task that each run belongs to."""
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


def interrupt():
    raise KeyboardInterrupt


def test_a_finished_run_stays_until_its_replacement_has_finished(bench):
    def scores():
        return eigenscope.open("results").table("scores-all-runs").csv

    first = watched(make_trainer(bench, num_train_epochs=1))
    before, midway = scores(), []
    callbacks = [At(2, lambda: midway.append(scores())), At(3, interrupt)]
    with pytest.raises(KeyboardInterrupt):
        watched(make_trainer(bench, num_train_epochs=1, extras={"callbacks": callbacks}))
    assert [*midway, scores()] == [before, before]
    curves = eigenscope.open("results").figure("training").frame
    assert {"mine (recorded)", "mine (recorded, run again)"} <= set(curves.series)

    third = watched(make_trainer(bench, num_train_epochs=1))
    assert [run for run, (study, _) in places().items() if study] == [third]
    assert first in places()


def nudged(model):
    """Changes the weights as a little more pre-training would, too slightly to show in step 0's spectra."""
    with torch.no_grad():
        model.base_model.encoder.layer[1].output.dense.weight.add_(1e-4)
    return model


def test_weights_that_a_script_changed_stand_apart(bench, study, caplog):
    changed = [
        watched(make_trainer(bench, lambda: nudged(classifier(bench)), max_steps=2, seed=seed)) for seed in (1, 2)
    ]
    plain = watched(make_trainer(bench, max_steps=2))
    assert [places()[run][0] for run in (*changed, plain)] == ["Recorded runs", "Recorded runs", "study"]
    assert len(eigenscope.open("results", "Recorded runs").contents()["tasks"]) == 1
    assert "started from other weights" in caplog.text
    assert "takes the place" not in caplog.text


def test_a_checkpoint_that_was_overwritten_is_another_model(bench):
    shutil.copytree(bench / "model", "model")
    for name in ("train.tsv", "eval.tsv"):
        shutil.copy(bench / name, name)
    Path("study.toml").write_text(STUDY)
    old = watched(make_trainer(Path(), max_steps=2))
    nudged(transformers.AutoModel.from_pretrained(bench / "model")).save_pretrained("model")
    new = watched(make_trainer(Path(), max_steps=2, seed=2))
    assert len(eigenscope.open("results").contents()["tasks"]) == 2
    subprocess.run(["eigenscope", "run", "study.toml", "--workspace", "results"], check=True)
    assert (places()[old][0], places()[new][0]) == ("Recorded runs", "study")


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.bfloat16(),
        lambda model: peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights="pissa")),
    ],
)
def test_the_same_weights_in_another_form_join_the_study(bench, study, change):
    run = watched(make_trainer(bench, lambda: change(classifier(bench)), max_steps=2))
    assert places()[run][0] == "study"
    assert "at step 0" not in " ".join(eigenscope.open("results").findings().text)


def test_other_vectors_at_step_0_are_a_finding(bench, study):
    def rows(*arguments):
        return [row | {key: row[key][:3] for key in row if key not in ("text", "label")} for row in rows_of(*arguments)]

    watched(make_trainer(bench, rows=rows, max_steps=2), text="text")
    findings = eigenscope.open("results").findings()
    assert findings[findings.about == "start"].series.tolist() == ["mine (recorded)"]


BEST = {
    "load_best_model_at_end": True,
    "eval_strategy": "steps",
    "save_strategy": "steps",
    "eval_steps": 5,
    "save_steps": 5,
}


@pytest.mark.parametrize(("scored_seed", "is_flattered"), [(None, True), (2, True), (3, False)])
def test_a_checkpoint_chosen_on_the_scored_rows_is_told_of(bench, scored_seed, is_flattered):
    trainer = make_trainer(bench, num_train_epochs=1, **BEST)
    watched(trainer, **({"eval_rows": rows_of(trainer.processing_class, 40, scored_seed)} if scored_seed else {}))
    subprocess.run(["eigenscope", "report", "results", "--out", "report"], check=True)
    findings = " ".join(eigenscope.open("results").findings().get("text", []))
    for text in (findings, Path("report/index.html").read_text(), Path("report/scores-all-runs.tex").read_text()):
        assert ("chosen on the evaluation rows" in text) == is_flattered

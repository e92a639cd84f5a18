"""Watched regression and multi-label runs, compared with SciPy and scikit-learn."""

import json
import subprocess
from pathlib import Path

import eigenscope
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from trainers import classifier, logged, make_trainer, record_of, watched
from workbench import examples

# The tags are in another order than the study's and are unknown to the model, so that only the rows can tell which
# output is which.
TAGS = ["thing", "good", "animal"]


def score_of(text, mood, _):
    return (mood == "good") + len(text) / 100


def tags_of(_, mood, topic):
    return [tag for tag in TAGS if tag in (mood, topic)]


def run_study(bench, kind, label_of):
    for split, count, seed in [("train", 160, 1), ("eval", 40, 2)]:
        lines = [json.dumps({"text": row[0], "label": label_of(*row)}) + "\n" for row in examples(count, seed)]
        Path(f"{split}.jsonl").write_text("".join(lines))
    Path("study.toml").write_text(f"""
        model = "{bench}/model"
        task = [{{ name = "own", kind = "{kind}", train = "train.jsonl", eval = "eval.jsonl" }}]
        training = {{ epochs = 1 }}
        method = [{{ name = "std" }}]
        """)
    subprocess.run(["eigenscope", "run", "study.toml", "--workspace", "results"], check=True)


def train_beside_the_study(bench, outputs, label_of):
    """The run's scores, and the Trainer's own outputs and labels."""

    def rows(tokenizer, count, seed):
        return [{**tokenizer(row[0]), "label": label_of(*row)} for row in examples(count, seed)][::-1]

    trainer = make_trainer(bench, lambda: classifier(bench, num_labels=outputs), rows, num_train_epochs=5)
    run = watched(trainer)
    losses = eigenscope.open("results").values(run=run, name="task_loss")
    assert set(zip(losses.study, losses.task, strict=True)) == {("study", "own")}
    assert losses.value.tolist() == pytest.approx(logged(trainer), rel=1e-3)
    subprocess.run(["eigenscope", "report", "results", "--out", "report"], check=True)
    predicted = trainer.predict(trainer.eval_dataset)
    return record_of(run)["scores"]["eval"], predicted.predictions, predicted.label_ids


def test_a_regression_stands_beside_the_studys(bench):
    run_study(bench, "regression", score_of)
    scores, outputs, labels = train_beside_the_study(bench, 1, score_of)
    assert scores["pearson"] == pytest.approx(stats.pearsonr(outputs[:, 0], labels).statistic, rel=1e-4)
    assert scores["mse"] == pytest.approx(metrics.mean_squared_error(labels, outputs), rel=1e-3)


def test_sets_of_labels_stand_beside_the_studys(bench):
    run_study(bench, "multi-label", tags_of)
    scores, outputs, labels = train_beside_the_study(bench, 3, lambda *row: [1.0 * (t in tags_of(*row)) for t in TAGS])
    assert np.any(outputs > 0)
    for average in ("micro", "macro"):
        assert scores[f"{average}_f1"] == pytest.approx(metrics.f1_score(labels, outputs > 0, average=average))


def test_classes_are_not_compared_with_a_regression_on_the_same_numbers(bench, caplog):
    run_study(bench, "regression", lambda text, mood, _: int(mood == "good"))
    watched(make_trainer(bench, lambda: classifier(bench, num_labels=2), num_train_epochs=1))
    assert "It stands apart" in caplog.text


def test_soft_training_labels_leave_the_classes_scored(bench):
    trainer = make_trainer(bench, num_train_epochs=1)
    for row in trainer.train_dataset:
        row["label"] = [0.9 - 0.8 * row["label"], 0.1 + 0.8 * row["label"]]
    assert "accuracy" in record_of(watched(trainer))["scores"]["eval"]


def test_a_label_beyond_the_outputs_is_named_by_its_row(bench, caplog):
    trainer = make_trainer(bench, num_train_epochs=1)
    trainer.eval_dataset[6]["label"] = 2
    watched(trainer)
    assert "eval row 7 has the label 2" in caplog.text

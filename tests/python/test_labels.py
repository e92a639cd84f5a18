"""A watched run is scored on the labels that its Trainer feeds the model, and by the loss that it minimises."""

import dataclasses

import datasets
import eigenscope
import numpy as np
import pytest
import torch
import transformers
from torch.nn import functional
from trainers import classifier, logged, make_trainer, record_of, rows_of, watched
from workbench import examples


def last(run, name):
    return eigenscope.open("results").values(run=run, name=name, step="last").value.item()


def assert_scored_as_the_trainer_does(trainer, run):
    predicted = trainer.predict(trainer.eval_dataset)
    logits = predicted.predictions
    classes = logits[:, 0] > 0 if logits.shape[1] == 1 else logits.argmax(1)
    labels = predicted.label_ids.reshape(len(logits), -1)
    labels = labels[:, 0] if labels.shape[1] == 1 else labels.argmax(1)
    assert last(run, "accuracy") == np.mean(classes == labels) > 0.8
    assert last(run, "eval_loss") == pytest.approx(predicted.metrics["test_loss"], abs=1e-4)
    losses = eigenscope.open("results").values(run=run, name="task_loss").value
    assert losses.tolist() == pytest.approx(logged(trainer), abs=1e-4)


def collating(bench, rows, texts_and_labels, **settings):
    def collate(batch):
        texts, labels = zip(*texts_and_labels(batch), strict=True)
        return {
            **trainer.processing_class(list(texts), padding=True, return_tensors="pt"),
            "labels": torch.tensor(labels),
        }

    trainer = make_trainer(bench, rows=rows, extras={"data_collator": collate}, remove_unused_columns=False, **settings)
    return trainer


@dataclasses.dataclass
class Review:
    text: str
    good: bool


@pytest.mark.parametrize(
    ("row", "read"),
    [
        (lambda text, mood: {"text": text, "label": int(mood == "bad")}, lambda row: (row["text"], 1 - row["label"])),
        (lambda text, mood: {"text": text, "mood": mood}, lambda row: (row["text"], int(row["mood"] == "good"))),
        (lambda text, mood: (text, mood), lambda row: (row[0], int(row[1] == "good"))),
        (lambda text, mood: Review(text, mood == "good"), lambda row: (row.text, int(row.good))),
    ],
)
def test_labels_that_the_collator_makes(bench, study, row, read):
    def rows(tokenizer, count, seed):
        return [row(text, mood) for text, mood, _ in examples(count, seed)]

    trainer = collating(bench, rows, lambda batch: map(read, batch))
    run = watched(trainer)
    assert_scored_as_the_trainer_does(trainer, run)
    assert set(eigenscope.open("results").values(run=run).study) == {"study"}


def test_a_collator_that_sorts_its_rows(bench):
    def by_length(batch):
        return sorted(((row["text"], row["label"]) for row in batch), key=lambda row: len(row[0]))

    trainer = collating(bench, rows_of, by_length)
    assert_scored_as_the_trainer_does(trainer, watched(trainer))


def test_the_data_sets_names_do_not_name_renumbered_labels(bench):
    def rows(tokenizer, count, seed):
        table = datasets.Dataset.from_list([{"text": text, "label": mood} for text, mood, _ in examples(count, seed)])
        return table.class_encode_column("label")

    def flipped(batch):
        return ((row["text"], 1 - row["label"]) for row in batch)

    trainer = collating(bench, rows, flipped, model=lambda: classifier(bench, num_labels=2), max_steps=1)
    assert record_of(watched(trainer))["configuration"]["task"]["outputs"] == ["0", "1"]


def with_loss(loss, key="labels"):
    class Own(transformers.Trainer):
        def compute_loss(self, model, inputs, return_outputs=False, **_):
            labels = inputs.pop(key)
            outputs = model(**inputs)
            return (loss(outputs.logits, labels), outputs) if return_outputs else loss(outputs.logits, labels)

    return Own


def labelled(change, key="label"):
    def rows(*arguments):
        return [{key: change(row.pop("label")), **row} for row in rows_of(*arguments)]

    return rows


def test_labels_under_the_trainers_label_names(bench):
    kind = with_loss(functional.cross_entropy, "target")
    trainer = make_trainer(bench, rows=labelled(int, "target"), kind=kind, label_names=["target"])
    assert_scored_as_the_trainer_does(trainer, watched(trainer))


def test_labels_under_an_unknown_name_are_asked_for(bench, caplog):
    kind = with_loss(functional.cross_entropy, "target")
    rows = labelled(int, "target")
    trainer = make_trainer(
        bench,
        rows=lambda *given: rows(*given, ["bad", "good"], False),
        kind=kind,
        remove_unused_columns=False,
        max_steps=1,
    )
    assert record_of(watched(trainer))["scores"] == {}
    assert "name it with label_names=" in caplog.text
    assert "accuracy" in record_of(watched(trainer, label_names="target"))["scores"]["eval"]


def binary(logits, labels, **options):
    return functional.binary_cross_entropy_with_logits(logits[:, 0], labels.float(), **options)


@pytest.mark.parametrize(
    ("head", "label", "kind"),
    [
        (
            {"num_labels": 1, "problem_type": "multi_label_classification"},
            lambda own: [float(own)],
            transformers.Trainer,
        ),
        ({"num_labels": 1}, int, with_loss(binary)),
        ({"num_labels": 2}, lambda own: [1.0 - own, float(own)], with_loss(functional.cross_entropy)),
    ],
)
def test_classes_in_other_forms(bench, study, head, label, kind):
    trainer = make_trainer(bench, lambda: classifier(bench, **head), labelled(label), kind)
    run = watched(trainer)
    assert_scored_as_the_trainer_does(trainer, run)
    assert set(eigenscope.open("results").values(run=run).study) == {"study"}


@pytest.mark.parametrize(
    ("trainer_class", "kind"),
    [
        (transformers.Trainer, "regression"),
        (with_loss(lambda logits, labels: functional.l1_loss(logits[:, 0], labels)), "regression"),
        (with_loss(lambda logits, labels: 3 + binary(logits, labels, pos_weight=torch.tensor(5.0))), "classification"),
    ],
)
def test_the_loss_tells_what_one_logit_on_0_and_1_is(bench, trainer_class, kind):
    def outcome(train):
        trainer = make_trainer(
            bench, lambda: classifier(bench, num_labels=1), labelled(float), trainer_class, max_steps=3
        )
        return train(trainer), (logged(trainer), trainer.model.config.problem_type)

    run, seen = outcome(watched)
    assert record_of(run)["configuration"]["task"]["kind"] == kind
    assert seen == outcome(transformers.Trainer.train)[1]


def test_labels_that_the_loss_renumbers_are_not_scored(bench, caplog):
    kind = with_loss(lambda logits, labels: functional.cross_entropy(logits, labels + 1))
    trainer = make_trainer(bench, rows=labelled(lambda own: own - 1), kind=kind, max_steps=2)
    assert record_of(watched(trainer))["scores"] == {}
    assert "renumber" in caplog.text


def test_the_collator_of_a_trainers_own_loader(bench):
    class Flipping(transformers.Trainer):
        def loader(self, rows):
            def collate(batch):
                inputs = self.data_collator([{key: row[key] for key in row if key != "text"} for row in batch])
                return {**inputs, "labels": 1 - inputs["labels"]}

            return torch.utils.data.DataLoader(rows, batch_size=16, collate_fn=collate)

        get_eval_dataloader = get_test_dataloader = loader

        def get_train_dataloader(self):
            return self.loader(self.train_dataset)

    trainer = make_trainer(bench, kind=Flipping)
    assert_scored_as_the_trainer_does(trainer, watched(trainer))


def test_a_trainer_that_has_its_tokeniser_under_the_name_before_4_46(bench):
    class Earlier:
        """A view of a Trainer, without `processing_class`."""

        def __init__(self, trainer):
            vars(self)["_own"] = trainer

        def __getattr__(self, name):
            if name == "processing_class":
                raise AttributeError(name)
            return getattr(self._own, "processing_class" if name == "tokenizer" else name)

        def __setattr__(self, name, value):
            setattr(self._own, name, value)

        get_eval_dataloader = transformers.Trainer.get_eval_dataloader

    trainer = make_trainer(bench)
    assert_scored_as_the_trainer_does(trainer, watched(Earlier(trainer)))


def test_an_optimiser_of_the_users_own_is_recorded_as_it_is(bench):
    model = classifier(bench)
    optimisers = torch.optim.SGD(model.parameters(), lr=0.25), None
    run = watched(make_trainer(bench, lambda: model, extras={"optimizers": optimisers}, max_steps=1))
    training = record_of(run)["configuration"]["training"]
    assert (training["optimiser"], training["learning_rate"]) == ("SGD", 0.25)

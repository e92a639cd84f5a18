"""`watch` and `Repina` with the trainers of sentence-transformers and SetFit."""

import json
from pathlib import Path

import datasets
import eigenscope
import numpy as np
import pytest
import sentence_transformers as st
import setfit
import torch
import workbench
from checkpoints import run_study, write_rows
from pairs import events_of, scored_pairs, sentence_model, triplets
from sentence_transformers.cross_encoder import losses as cross_losses
from sentence_transformers.sentence_transformer import evaluation, losses
from sklearn.metrics import ndcg_score
from trainers import logged, record_of, watched

SETTINGS = {"output_dir": "out", "num_train_epochs": 2, "learning_rate": 1e-3, "logging_steps": 1, "use_cpu": True}
SETTINGS |= {"save_strategy": "no", "report_to": "none", "disable_tqdm": True}


def dataset(rows, names):
    return datasets.Dataset.from_list([dict(zip(names, row, strict=False)) for row in rows])


def sentence_trainer(bench, loss=losses.MultipleNegativesRankingLoss, prompts=None, **parts):
    model = sentence_model(bench, dropout=0.1)
    names = ["query", "positive", "negative"]
    parts = {"train_dataset": dataset(triplets(40, 1), names), "eval_dataset": dataset(triplets(30, 2), names)} | parts
    arguments = st.SentenceTransformerTrainingArguments(**SETTINGS, prompts=prompts)
    return st.SentenceTransformerTrainer(model, arguments, loss=loss(model), **parts)


def assert_same_weights(one, other):
    assert all(torch.equal(own, theirs) for own, theirs in zip(one.parameters(), other.parameters(), strict=True))


def assert_has_retention(record):
    assert record["status"] == "finished"
    assert {"pretrained", "tuned"} == {step for step, scores in record["retention"]["general"].items() if scores}


def test_a_search_is_recorded_and_scored_and_its_training_is_unchanged(bench):
    prompts = {"query": "so "}
    (plain := sentence_trainer(bench, prompts=prompts)).train()
    trainer = sentence_trainer(bench, prompts=prompts)
    rows = triplets(30, 2)

    def score():
        queries = trainer.model.encode([row[0] for row in rows], prompt="so ", normalize_embeddings=True)
        documents = trainer.model.encode([row[side] for side in (1, 2) for row in rows], normalize_embeddings=True)
        return ndcg_score(np.eye(30, 60), queries @ documents.T, k=10)

    before = score()
    run = watched(trainer, probe_rows=12)
    assert_same_weights(plain.model, trainer.model)
    record, folder = record_of(run), Path("results/runs", run)
    assert_has_retention(record)
    assert record["majority_scores"]["eval"]["ndcg_10"] == pytest.approx(before)
    assert record["scores"]["eval"]["ndcg_10"] == pytest.approx(score())
    assert [event["loss"] for event in events_of(folder, "step")] == pytest.approx(logged(trainer))
    assert len([event for event in events_of(folder, "snapshot") if event["pairs"]]) > 2


def test_an_evaluator_gives_the_rows_and_the_same_score(bench):
    rows = triplets(30, 2)
    queries, corpus = ({str(place): row[side] for place, row in enumerate(rows)} for side in (0, 1))
    search = evaluation.InformationRetrievalEvaluator(queries, corpus, {key: {key} for key in queries})
    similarity = evaluation.EmbeddingSimilarityEvaluator(*map(list, zip(*scored_pairs(30, 2), strict=True)))
    for evaluator, metric, name in [(search, "ndcg_10", "cosine_ndcg@10"), (similarity, "spearman", "spearman_cosine")]:
        trainer = sentence_trainer(bench, eval_dataset=None, evaluator=evaluator)
        record = record_of(watched(trainer))
        assert record["scores"]["eval"][metric] == pytest.approx(evaluator(trainer.model)[name], abs=1e-6)


def test_without_evaluation_pairs_there_is_retention_but_no_score(bench, caplog):
    record = record_of(watched(sentence_trainer(bench, eval_dataset=None)))
    assert_has_retention(record)
    assert record["scores"] == {}
    assert "but no scores" in caplog.text


@pytest.mark.parametrize(
    ("label", "metric"), [(lambda score: float(score > 2), "accuracy"), (lambda score: score / 4, "mse")]
)
def test_a_cross_encoder_is_scored_by_its_probabilities(bench, label, metric):
    def trainer_of():
        torch.manual_seed(0)
        model = st.CrossEncoder(str(bench / "model"), num_labels=1)
        train, held_out = ([(*row[:2], label(row[2])) for row in scored_pairs(40, seed)] for seed in (1, 2))
        arguments = st.CrossEncoderTrainingArguments(**SETTINGS)
        sets = [dataset(rows, ["query", "passage", "label"]) for rows in (train, held_out)]
        return st.CrossEncoderTrainer(
            model, arguments, *sets, loss=cross_losses.BinaryCrossEntropyLoss(model)
        ), held_out

    (plain := trainer_of()[0]).train()
    trainer, rows = trainer_of()
    record = record_of(watched(trainer))
    assert_same_weights(plain.model, trainer.model)
    assert_has_retention(record)
    errors = trainer.model.predict([row[:2] for row in rows]) - [row[2] for row in rows]
    expected = np.mean(np.abs(errors) < 0.5) if metric == "accuracy" else np.mean(errors**2)
    assert record["scores"]["eval"][metric] == pytest.approx(expected, abs=1e-5)


def test_setfit_is_scored_by_a_search_within_its_classes(bench):
    def trainer_of():
        sentence_model(bench, dropout=0.1)
        rows = ([(text, mood) for text, mood, _ in workbench.examples(count, count)] for count in (12, 30))
        train, held_out = (dataset(own, ["text", "label"]) for own in rows)
        arguments = setfit.TrainingArguments(
            output_dir="out", body_learning_rate=1e-3, report_to="none", save_strategy="no"
        )
        return setfit.Trainer(setfit.SetFitModel.from_pretrained("sentences"), arguments, train, held_out)

    (plain := trainer_of()).train()
    trainer = trainer_of()
    record = record_of(watched(trainer))
    assert_same_weights(plain.model.model_body, trainer.model.model_body)
    assert_has_retention(record)
    train, held_out = trainer.train_dataset[:], trainer.eval_dataset[:]
    documents, queries = (
        trainer.model.model_body.encode(own["text"], normalize_embeddings=True) for own in (train, held_out)
    )
    relevant = np.equal.outer(held_out["label"], train["label"])
    assert record["scores"]["eval"]["ndcg_10"] == pytest.approx(ndcg_score(relevant, queries @ documents.T, k=10))


@pytest.mark.parametrize(
    ("kind", "loss"),
    [
        ("retrieval", losses.MultipleNegativesRankingLoss),
        ("retrieval", lambda model: losses.CachedMultipleNegativesRankingLoss(model, mini_batch_size=5)),
        ("similarity", losses.CoSENTLoss),
    ],
    ids=["ranking", "cached", "cosent"],
)
def test_repina_around_a_loss_is_the_engines_from_its_defaults(bench, kind, loss):
    model = sentence_model(bench)
    rows = scored_pairs(12, 1) if kind == "similarity" else [row[:2] for row in triplets(12, 1)]
    write_rows("rows.csv", ["query", "document", "score"][: len(rows[0])], rows)
    task = f'[[task]]\nname = "pairs"\nkind = "{kind}"\ntrain = "rows.csv"\neval = "rows.csv"\n'
    method = '[[method]]\nname = "repina-i"\n'
    training = '[training]\nepochs = 4\nlearning_rate = 1e-3\nwarmup_ratio = 0\nprecision = "fp32"\n'
    (run,) = run_study(f'model = "sentences"\n{task}{method}{training}')

    held = eigenscope.Repina(model, loss(model))
    optimiser = torch.optim.AdamW(held.parameters(), 1e-3, weight_decay=0)
    assert sum(map(len, (group["params"] for group in optimiser.param_groups))) == len(list(model.parameters()))
    updates = []
    for step in range(4):
        optimiser.param_groups[0]["lr"] = 1e-3 * (1 - step / 4)
        model.train()
        labels = torch.tensor([row[2] for row in rows]) if kind == "similarity" else None
        value = held([model.preprocess([row[side] for row in rows]) for side in (0, 1)], labels)
        value.backward()
        updates.append(
            (value.item(), held.penalty.item(), torch.nn.utils.clip_grad_norm_(model.parameters(), 1).item())
        )
        optimiser.step()
        optimiser.zero_grad()
    assert held.lambda_ == pytest.approx(run["penalty_weights"]["repina-i"], rel=1e-4)
    steps = [(event["loss"], event["penalty"], event["gradient_norm"]) for event in events_of(run["folder"], "step")]
    np.testing.assert_allclose(updates, steps, rtol=2e-3, atol=1e-5)


def test_a_trainers_folder_is_imported_with_the_same_score(bench):
    trainer = sentence_trainer(bench)
    trainer.args.save_strategy = "epoch"
    record = record_of(watched(trainer))
    write_rows("eval.csv", ["query", "positive", "negative"], [row[:3] for row in triplets(30, 2)])
    entry = f'[[import]]\npath = {json.dumps(trainer.args.output_dir)}\nmethod = "mine"\nseed = 1\n'
    (run,) = run_study(
        f'model = "sentences"\n[training]\nprecision = "fp32"\n[[task]]\nname = "pairs"\neval = "eval.csv"\n{entry}',
        "imported",
    )
    assert run["scores"]["eval"] == pytest.approx(record["scores"]["eval"])

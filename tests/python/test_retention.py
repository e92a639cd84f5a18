"""The retention of watched runs, against NumPy, SciPy and scikit-learn."""

import copy
import json
import shutil
import subprocess
from pathlib import Path

import eigenscope
import numpy as np
import pytest
import torch
import transformers
from conftest import STUDY
from scipy.stats import spearmanr
from sklearn.metrics import ndcg_score
from sklearn.neighbors import NearestNeighbors
from trainers import At, classifier, make_trainer, record_of, watched
from workbench import examples

# Two orders of the same words would have nearly the same vector.
TEXTS = list({tuple(sorted(text.split())): text for text, _, _ in examples(90, 5)}.values())[:80]
QUERIES, DOCUMENTS = TEXTS[:40], TEXTS[40:]
SCORES = [
    len(set(a.split()) & set(b.split())) + 0.01 * i for i, (a, b) in enumerate(zip(QUERIES, DOCUMENTS, strict=True))
]


@pytest.fixture(autouse=True)
def files(in_own_folder):
    pairs = [f"{query}\t{document}" for query, document in zip(QUERIES, DOCUMENTS, strict=True)]
    Path("faq.tsv").write_text("\n".join(["query\tdocument", *pairs]))
    scored = [f"{pair}\t{score}" for pair, score in zip(pairs, SCORES, strict=True)]
    Path("alike.tsv").write_text("\n".join(["sentence1\tsentence2\tscore", *scored]))


def unit_vectors(model, tokenizer, texts, pool=lambda states: states.mean(0)):
    """Runs each text alone, without padding."""
    with torch.no_grad():
        states = [model.eval().bert(**tokenizer(text, return_tensors="pt")).last_hidden_state[0] for text in texts]
    return torch.nn.functional.normalize(torch.stack([pool(own) for own in states]).double()).numpy()


def curve(run, task, name, workspace="results"):
    values = eigenscope.open(workspace).values(run=run, split=task, name=name)
    return dict(zip(values.step, values.value, strict=True))


def test_named_tasks_are_scored_from_the_models_own_vectors(bench):
    trainer = make_trainer(bench)
    models = {0: classifier(bench)}
    trainer.add_callback(At(10, lambda: models.update({10: copy.deepcopy(trainer.model)})))
    run = watched(trainer, retention=["faq.tsv", Path("alike.tsv")], retention_checks=1)
    models[20] = trainer.model

    vectors = {step: unit_vectors(model, trainer.processing_class, TEXTS) for step, model in models.items()}
    found = {step: ndcg_score(np.eye(40), own[:40] @ own[40:].T, k=10) for step, own in vectors.items()}
    alike = {step: spearmanr(SCORES, (own[:40] * own[40:]).sum(1))[0] for step, own in vectors.items()}
    near = {step: NearestNeighbors(n_neighbors=10).fit(own).kneighbors()[1] for step, own in vectors.items()}
    kept = {step: np.mean([np.isin(a, b) for a, b in zip(own, near[0], strict=True)]) for step, own in near.items()}
    assert len(set(found.values())) == 3
    assert curve(run, "faq", "retention_ndcg_10") == pytest.approx(found, abs=1e-5)
    assert curve(run, "alike", "retention_spearman") == pytest.approx(alike, abs=1e-3)
    assert curve(run, "faq", "retention_neighbours_kept") == pytest.approx(kept, abs=2e-3)

    general = curve(run, "general", "retention_ndcg_10")
    listed = eigenscope.open("results").runs()
    assert list(general) == [0, 10, 20]
    assert (listed.pretrained_retention.item(), listed.retention.item()) == (general[0], general[20])


def test_it_takes_its_studys_tasks_and_starts_where_the_engine_does(bench):
    for name in ("model", "train.tsv", "eval.tsv", "topic-train.jsonl", "topic-eval.jsonl"):
        Path(name).symlink_to(bench / name)
    Path("study.toml").write_text(
        STUDY
        + '[[task]]\nname = "faq"\neval = "faq.tsv"\nquery_prompt = "the book "\nfine_tune = false\n'
        + '[[task]]\nname = "topic"\ntrain = "topic-train.jsonl"\neval = "topic-eval.jsonl"\nfine_tune = false\n'
    )
    subprocess.run(["eigenscope", "run", "study.toml", "--workspace", "results"], check=True)
    trained = eigenscope.open("results").runs().run.item()
    run = watched(make_trainer(bench))
    for task, name in [("faq", "retention_ndcg_10"), ("topic", "transfer_accuracy")]:
        own = curve(run, task, name)
        assert list(own) == [0, 20], "a short run can afford no check in between"
        assert own[0] == pytest.approx(curve(trained, task, name)[0], abs=1e-5)
    tasks = [record_of(one)["configuration"]["task"]["retention"] for one in (run, trained)]
    assert tasks[0] == tasks[1]

    # Other rows under the same name must not be compared with the study's.
    other = watched(make_trainer(bench), method="other", retention="faq.tsv")
    assert sorted(record_of(other)["retention"]) == ["faq (other rows, 2)", "general"]
    alone = watched(make_trainer(bench), "alone", retention="study.toml")
    assert curve(alone, "faq", "retention_ndcg_10", "alone") == curve(run, "faq", "retention_ndcg_10")


def test_it_uses_the_pooling_and_prompts_of_the_checkpoint(bench):
    shutil.copytree(bench / "model", "model")
    Path("model/pool").mkdir()
    modules = [{"path": "", "type": "Transformer"}, {"path": "pool", "type": "Pooling"}]
    Path("model/modules.json").write_text(json.dumps(modules))
    Path("model/pool/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    Path("model/config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "the lamp "}}))
    trainer = make_trainer(Path.cwd())
    run = watched(trainer, retention="faq.tsv")
    texts = ["the lamp " + query for query in QUERIES] + DOCUMENTS
    vectors = unit_vectors(classifier(Path.cwd()), trainer.processing_class, texts, pool=lambda states: states[0])
    expected = ndcg_score(np.eye(40), vectors[:40] @ vectors[40:].T, k=10)
    assert curve(run, "faq", "retention_ndcg_10")[0] == pytest.approx(expected, abs=1e-5)


def test_a_resumed_run_keeps_its_start(bench):
    options = {"retention": "faq.tsv", "retention_checks": 3}
    whole = watched(make_trainer(bench, save_strategy="steps", save_steps=8), **options)
    trainer = make_trainer(bench, save_strategy="steps", save_steps=8)
    watcher = eigenscope.watch(trainer, "results", method="mine", **options)
    trainer.train(resume_from_checkpoint="out/checkpoint-8")
    assert watcher.run != whole
    for name in ("retention_ndcg_10", "retention_neighbours_kept"):
        assert list(curve(whole, "faq", name)) == [0, 5, 10, 15, 20]
        assert curve(watcher.run, "faq", name) == pytest.approx(curve(whole, "faq", name))


def test_a_model_that_fails_on_the_texts_loses_only_its_retention(bench, caplog):
    class Choosy(transformers.BertForSequenceClassification):
        def forward(self, input_ids, attention_mask, labels=None, output_hidden_states=False):
            assert input_ids.shape[1] < 12, "too long"
            return super().forward(input_ids, attention_mask, labels=labels, output_hidden_states=output_hidden_states)

    run = watched(make_trainer(bench, model=lambda: Choosy.from_pretrained(bench / "model")))
    assert [line for line in caplog.messages if "retention is not measured" in line and "too long" in line]
    listed = eigenscope.open("results").runs()
    assert listed.status.item() == "finished" and listed.retention.isna().all()
    assert "retention was not measured" in record_of(run)["notes"][0]


def test_retention_can_be_left_out_and_a_missing_file_is_named(bench, caplog):
    run = watched(make_trainer(bench), retention=False)
    assert not record_of(run)["configuration"]["task"]["retention"]
    assert watched(make_trainer(bench), retention="fqa.tsv") is None
    assert "fqa.tsv" in caplog.text

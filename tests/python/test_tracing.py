"""The engine's retention scores and its path back to the pre-trained weights, against `transformers`."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
import workbench
from checkpoints import eigenscope, load, logits_of, run_study
from eigenscope import open as open_workspace
from scipy.stats import spearmanr
from sklearn.metrics import ndcg_score
from test_retention import SCORES, TEXTS, files, unit_vectors  # noqa: F401

TASKS = """
model = "model"
[[task]]
name = "mood"
train = "train.tsv"
eval = "eval.tsv"
[[task]]
name = "faq"
eval = "faq.tsv"
fine_tune = false
[[task]]
name = "alike"
eval = "alike.tsv"
fine_tune = false
[training]
epochs = 2
learning_rate = 3e-3
precision = "fp32"
"""
ROWS = list(workbench.examples(40, 2))


@pytest.fixture(autouse=True)
def inputs(bench, in_own_folder):
    for name in ("model", "train.tsv", "eval.tsv"):
        Path(name).symlink_to(bench / name)


def reference_scores(model, tokenizer):
    vectors = unit_vectors(model, tokenizer, TEXTS)
    products = vectors[:40] @ vectors[40:].T
    ranks = (products >= products.diagonal()[:, None]).sum(1)
    predicted = logits_of(model, tokenizer, [text for text, _, _ in ROWS]).argmax(1).tolist()
    return {
        ("faq", "retention_ndcg_10"): ndcg_score(np.eye(40), products, k=10),
        ("faq", "retention_recall_10"): np.mean(ranks <= 10),
        ("faq", "retention_mrr"): np.mean(1 / ranks),
        ("alike", "retention_spearman"): spearmanr(SCORES, products.diagonal())[0],
        ("eval", "accuracy"): np.mean(
            [model.config.id2label[index].lower() == mood for index, (_, mood, _) in zip(predicted, ROWS, strict=True)]
        ),
    }


def stored_scores(run, keys, prefix=""):
    values = open_workspace("results").values(run=run["id"]).sort_values("step").groupby(["split", "name"]).value.last()
    return {(split, name): values[split, prefix + name] for split, name in keys}


def exported(run, *options):
    out = Path("exports", run["id"] + "".join(map(str, options)))
    eigenscope("export-model", run["folder"], "--out", out, *options)
    return load(out)


@pytest.mark.parametrize(
    ("source", "own_mix"),
    [
        ("[[method]]\nname = 'std'", 1),
        ("[[method]]\nname = 'lora'", 1),
        ("[[method]]\nname = 'wise-ft'\nmix = 0.5", 0.5),
        ("[[import]]\npath = 'trainer'\nmethod = 'mine'\ntask = 'mood'\nseed = 1", 1),
    ],
    ids=["std", "lora", "wise-ft", "imported"],
)
def test_a_mix_lies_on_the_line_to_the_pretrained_weights_and_is_scored_as_exported(source, own_mix):
    if "import" in source:
        workbench.run_trainer(Path.cwd())
    (run,) = run_study(TASKS + source)
    tuned, tokenizer = exported(run)
    expected = reference_scores(tuned, tokenizer)
    assert stored_scores(run, expected) == pytest.approx(expected, abs=1e-4)

    printed = eigenscope("trace", run["folder"]).stdout
    mixed, _ = exported(run, "--mix", 0.6)
    start = transformers.AutoModel.from_pretrained("model").state_dict()
    for name, weight in mixed.bert.state_dict().items():
        if not name.startswith("pooler"):
            change = (tuned.bert.state_dict()[name] - start[name]) / own_mix
            torch.testing.assert_close(weight, start[name] + 0.6 * change, rtol=1e-5, atol=1e-6)
    at_mix = reference_scores(mixed, tokenizer)
    assert at_mix != expected
    assert stored_scores(run, at_mix, "mix_0.6_") == pytest.approx(at_mix, abs=1e-4)
    assert f"{100 * at_mix['faq', 'retention_ndcg_10']:.1f}" in printed.split("\n0.60")[1].split("\n")[0]
    assert stored_scores(run, expected) == pytest.approx(expected, abs=1e-4)


def test_a_task_that_is_added_later_is_scored_without_training_and_keeps_the_path():
    study = TASKS + "[[method]]\nname = 'std'"
    (first,) = run_study(study.replace('[[task]]\nname = "faq"\neval = "faq.tsv"\nfine_tune = false\n', ""))
    eigenscope("trace", first["folder"])
    weights = (first["folder"] / "checkpoint.h5").read_bytes()
    (run,) = run_study(study)
    assert (run["folder"] / "checkpoint.h5").read_bytes() == weights
    for prefix, options in [("", ()), ("mix_0.4_", ("--mix", 0.4))]:
        expected = reference_scores(*exported(run, *options))
        assert stored_scores(run, expected, prefix) == pytest.approx(expected, abs=1e-4)


def test_what_has_no_path_is_refused_with_the_reason():
    prompt, std = run_study(TASKS + "[[method]]\nname = 'prompt'\nmax_length = 64\n[[method]]\nname = 'std'")
    prompt, std = (prompt, std) if prompt["method"] == "prompt" else (std, prompt)
    assert "a prompt" in eigenscope("trace", prompt["folder"], status=2).stderr
    assert "a prompt" in eigenscope("export-model", prompt["folder"], "--out", "x", "--mix", 0.5, status=2).stderr
    for mix in ("1.5", "-0.1", "nan", "60%"):
        assert "mix" in eigenscope("export-model", std["folder"], "--out", "x", "--mix", mix, status=2).stderr
    assert not Path("x").exists()

    record = (std["folder"] / "run.json").read_text()
    (std["folder"] / "checkpoint.h5").unlink()
    assert "weights" in eigenscope("trace", std["folder"], status=2).stderr
    assert (std["folder"] / "run.json").read_text() == record


def test_a_grid_that_is_chosen_by_retention_says_so():
    study = TASKS.replace('eval = "eval.tsv"', 'eval = "eval.tsv"\nholdout_size = 40')
    run_study("select_by = 'retention'\n" + study + "[[method]]\nname = 'repina-i'\nstrength = [0.01, 0.1]")
    (choice,) = json.loads(next(Path("results/studies").rglob("*.json")).read_text())["choices"].values()
    best = max(choice["holdout_scores"].values())
    close = [setting for setting, score in choice["holdout_scores"].items() if score >= best - 0.01]
    assert choice["setting"] == max(close, key=choice["holdout_retention"].get)
    eigenscope("report", "results", "--out", "report")
    assert "Held-out retention" in Path("report/choices.csv").read_text()
    assert "kept most of the general set" in Path("report/index.html").read_text()


@pytest.mark.skipif(not os.environ.get("EIGENSCOPE_DATA"), reason="EIGENSCOPE_DATA does not name the real data sets")
def test_all_minilm_has_mtebs_score_on_stsb(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    (run,) = run_study(f"""
        model = "sentence-transformers/all-MiniLM-L6-v2"
        data_folder = {json.dumps(os.environ["EIGENSCOPE_DATA"])}
        task = [{{ name = "mood", train = "train.tsv", eval = "eval.tsv" }},
                {{ name = "stsb-test", fine_tune = false }}]
        training = {{ epochs = 1, precision = "fp32" }}
        method = [{{ name = "head-only" }}]
    """)
    scores = open_workspace("results").values(run=run["id"], split="stsb-test", name="retention_spearman")
    assert scores.value.to_numpy() == pytest.approx(0.8203, abs=5e-5)

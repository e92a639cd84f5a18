"""Every export gives its run's outputs in `transformers`, and regression does not depend on the labels' units."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import tiny_models
import transformers
import workbench
from checkpoints import (
    FAMILIES,
    TEXTS,
    edit,
    eigenscope,
    load,
    logits_of,
    predict,
    run_study,
    write_checkpoint,
    write_rows,
)

ROWS = list(zip(TEXTS, reversed(TEXTS), strict=True))
KINDS = ["classification", "regression", "multi-label"]
LABELS = {
    "classification": lambda index: "abc"[index % 3],
    "regression": lambda index: 250_000 + 9_000 * index,
    "multi-label": lambda index: ["a|b", "b", "c|a"][index % 3],
}
TRAINING = "[training]\nepochs = 2\nlearning_rate = 3e-3\nprecision = 'fp32'\nmax_length = 16\n"


def task_of(kind):
    write_rows(
        f"{kind}.csv", ["premise", "hypothesis", "label"], [(*row, LABELS[kind](n)) for n, row in enumerate(ROWS)]
    )
    return f"[[task]]\nname = '{kind}'\nkind = '{kind}'\ntrain = '{kind}.csv'\neval = '{kind}.csv'\n"


def method(name, kind=None, settings=""):
    return f"[[method]]\nname = '{name}'\n{settings}\n" + (f"tasks = ['{kind}']\n" if kind else "")


def final_outputs(run):
    last = max((run["folder"] / "snapshots").iterdir(), key=lambda file: (len(file.name), file.name))
    with h5py.File(last) as snapshot:
        return snapshot["eval/logits"][:]


def assert_exports_agree(runs):
    assert runs
    for run in runs:
        out = Path("exports", run["folder"].name)
        eigenscope("export-model", run["folder"], "--out", out)
        message = f"{run['method']} on {run['configuration']['task']['name']}"
        np.testing.assert_allclose(logits_of(*load(out), ROWS), final_outputs(run), 1e-5, 2e-5, err_msg=message)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_exports_each_kind_and_each_adapter(family):
    write_checkpoint("model", family, labels=0)
    adapters = ["lora"] + ["prompt"] * (family != "bart")
    adapters += ["prefix"] * (
        family in ("bert", "roberta", "xlm_roberta", "camembert", "electra", *tiny_models.DECODERS)
    )
    turn = FAMILIES.index(family)
    methods = method("std") + "".join(method(name, KINDS[(turn + n) % 3]) for n, name in enumerate(adapters))
    runs = run_study("model = 'model'\n" + "".join(map(task_of, KINDS)) + TRAINING + methods)
    assert len(runs) == 3 + len(adapters)
    assert_exports_agree(runs)


@pytest.mark.parametrize("family", ["bert", "llama"])
def test_each_method_exports(family):
    write_checkpoint("model", family, labels=0)
    names = ["repina-i", "repina-mlp", "wc", "da", "reinit", "head-only", "mixout", "lp-ft", "wise-ft"]
    methods = "".join(method(name, "regression") for name in names) + method("scl", "classification")
    methods += method("r3f", "regression", "spectral_norm = true") + method(
        "std", "regression", "head_pooling = 'mean'"
    )
    assert_exports_agree(run_study("model = 'model'\n" + "".join(map(task_of, KINDS[:2])) + TRAINING + methods))


@pytest.mark.parametrize(
    ("family", "name"), [("llama", "std"), ("qwen3", "prefix"), ("gpt2", "prompt"), ("bert", "prefix")]
)
def test_predict_reads_a_moved_export_as_its_run(family, name):
    write_checkpoint("model", family, labels=0)
    [run] = run_study("model = 'model'\n" + task_of("regression") + TRAINING + method(name))
    eigenscope("export-model", run["folder"], "--out", "out")
    shutil.move("out", "moved")
    assert any(Path("moved").rglob("offset_head.py")) == (family in ("llama", "qwen3"))
    for model in (run["folder"], "moved"):
        np.testing.assert_allclose(predict(model, rows=ROWS), final_outputs(run), rtol=1e-5)


@pytest.mark.parametrize("case", ["lower case", "guessed casing", "one separator", "left"])
def test_an_export_tokenises_as_its_run(case):
    model = write_checkpoint("model", "deberta" if case == "one separator" else "bert", labels=0)
    if case == "lower case":
        edit(model / "tokenizer_config.json", do_lower_case=False)
        edit(model / "sentence_bert_config.json", do_lower_case=True)
    elif case == "guessed casing":
        vocabulary = transformers.AutoTokenizer.from_pretrained(model).get_vocab()
        (model / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
        for file in model.glob("tokenizer*"):
            file.unlink()
    elif case == "one separator":
        edit(model / "tokenizer_config.json", tokenizer_class="DebertaTokenizer")
    else:
        edit(model / "sentence_bert_config.json", tokenizer_args={"truncation_side": "left"})
    assert_exports_agree(run_study("model = 'model'\n" + task_of(KINDS[0]) + TRAINING + method("std")))


def test_a_run_that_does_not_follow_its_checkpoint_keeps_its_meaning():
    edit(write_checkpoint("model", "llama", labels=0) / "config.json", is_causal=False)
    study = (
        "model = 'model'\n" + task_of(KINDS[0]) + TRAINING + method("head-only", settings="follow_checkpoint = false")
    )
    [run] = run_study(study)
    edit("model/config.json", is_causal=True, pad_token_id=None)
    [plain] = run_study(study, "plain")
    np.testing.assert_allclose(predict(run["folder"], rows=ROWS), predict(plain["folder"], rows=ROWS), atol=1e-5)
    assert_exports_agree([run])


def scored_study(scale, offset, training="epochs = 12\nlearning_rate = 3e-3"):
    """The score counts a text's good words."""
    for split, count, seed in [("train", 96, 1), ("eval", 32, 2)]:
        texts = [text for text, _, _ in workbench.examples(count, seed)]
        scores = [sum(word in workbench.WORDS["good"] for word in text.split()) for text in texts]
        write_rows(
            f"{split}.csv", ["text", "label"], zip(texts, [offset + scale * score for score in scores], strict=True)
        )
    task = "[[task]]\nname = 'score'\nkind = 'regression'\ntrain = 'train.csv'\neval = 'eval.csv'\n"
    return f"model = 'model'\n{task}[training]\nprecision = 'fp32'\n{training}\n" + method("std")


def losses(run):
    events = map(json.loads, (run["folder"] / "events.jsonl").read_text().splitlines())
    return np.array([event["loss"] for event in events if "tokens" in event])


@pytest.mark.parametrize("family", ["bert", "gpt2", "llama"])
def test_regression_is_the_same_in_any_units(family):
    write_checkpoint("model", family, labels=0)
    [usual] = run_study(scored_study(1, 10), "usual")
    assert not usual["failed"]
    assert usual["scores"]["eval"]["mse"] < 0.25 * usual["majority_scores"]["eval"]["mse"]
    for scale, offset in [(60_000, 400_000), (2**-20, 2**-17), (1, -2_000)]:
        [run] = run_study(scored_study(scale, offset), f"from {offset}")
        np.testing.assert_allclose((final_outputs(run) - offset) / scale, final_outputs(usual) - 10, atol=2e-3)
        np.testing.assert_allclose(losses(run) / scale**2, losses(usual), rtol=1e-2)


@pytest.mark.parametrize("family", ["bert", "llama"])
def test_a_kept_head_learns_other_units_and_stays_as_it_is_in_its_own(family):
    write_checkpoint("model", family, labels=1)
    [run] = run_study(scored_study(60_000, 400_000, "epochs = 24\nlearning_rate = 3e-3"))
    assert run["configuration"]["task"]["keeps_head"]
    assert run["scores"]["eval"]["mse"] < 0.25 * run["majority_scores"]["eval"]["mse"]
    shutil.rmtree("model")
    eigenscope("export-model", run["folder"], "--out", "model")
    [again] = run_study(scored_study(60_000, 400_000, "epochs = 1\nlearning_rate = 0"), "again")
    np.testing.assert_allclose(final_outputs(again), final_outputs(run), rtol=1e-5)


def test_a_decoder_needs_no_class_for_centred_scores():
    write_checkpoint("model", "llama", labels=0)
    [run] = run_study(scored_study(1000, -1500, "epochs = 1"))
    eigenscope("export-model", run["folder"], "--out", "out")
    texts = [text for text, _, _ in workbench.examples(32, 2)]
    assert not any(Path("out").glob("*.py"))
    np.testing.assert_allclose(logits_of(*load("out"), texts), final_outputs(run), atol=0.05)

"""Checkpoints of sentence-transformers, in and out, against that library."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch
import workbench
from checkpoints import TEXTS, edit, eigenscope, run_study, write_checkpoint, write_rows
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from sklearn.metrics import ndcg_score

LONG = " ".join(text for text, _, _ in workbench.examples(60, 5))
ROWS = [*TEXTS, LONG, TEXTS[0]]
PROMPTS = {"query": "good cat ", "document": "a sad movie is "}
QUERIES, DOCUMENTS = ([text for text, _, _ in workbench.examples(30, seed)] for seed in (11, 12))
STUDY = """
model = "sentences"
[[task]]
name = "a | *task*"
train = "train.csv"
eval = "train.csv"
holdout_size = 0
[[task]]
name = "faq"
eval = "faq.csv"
fine_tune = false
[training]
epochs = 2
learning_rate = 3e-3
precision = "fp32"
[[method]]
name = "std"
"""

pytestmark = pytest.mark.usefixtures("in_own_folder")


def write_sentence_model(family="bert", pooling="mean", layers=lambda width: [], include_prompt=True, **options):
    encoder = modules.Transformer(str(write_checkpoint("encoder", family, labels=0)), max_seq_length=150)
    pooled = modules.Pooling(encoder.get_embedding_dimension(), pooling, include_prompt)
    model = SentenceTransformer(modules=[encoder, pooled, *layers(pooled.get_embedding_dimension())], **options)
    with torch.no_grad():
        for parameter in torch.nn.ModuleList(list(model)[2:]).parameters():
            parameter.add_(torch.randn_like(parameter), alpha=0.2)
    model.save("sentences", create_model_card=False)
    return SentenceTransformer("sentences")


def embed(model, *flags):
    file = write_rows("rows.csv", ["text"], zip(ROWS))
    eigenscope("embed", file, "--model", model, "--no-labels", "--precision", "fp32", "--out", "out.h5", *flags)
    with h5py.File("out.h5") as stored:
        return {name: values[:] for name, values in stored.items()}


def assert_same_vectors(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


def dense_layers(width):
    return [modules.Dense(width, 12), modules.Dense(12, 9, bias=False, activation_function=None), modules.Normalize()]


def other_layers(width):
    gated = modules.Dense(width, width, activation_function=torch.nn.GELU(), use_residual=True)
    return [gated, modules.LayerNorm(width), modules.Dropout(), modules.Dense(width, 8, use_residual=True)]


@pytest.mark.parametrize(
    "settings",
    [
        {"pooling": "cls", "layers": dense_layers},
        {"pooling": modules.Pooling.POOLING_MODES},
        {"pooling": modules.Pooling.POOLING_MODES, "include_prompt": False, "default_prompt_name": "document"},
        {"family": "roberta", "layers": other_layers, "truncate_dim": 5},
        {"family": "qwen3", "pooling": ("lasttoken", "weightedmean", "cls"), "default_prompt_name": "query"},
    ],
    ids=["dense", "poolings", "without the prompt", "other layers", "decoder"],
)
def test_the_embedding_is_what_sentence_transformers_gives(settings):
    reference = write_sentence_model(prompts=PROMPTS, **settings)
    assert_same_vectors(embed("sentences")["embedding"], reference.encode(ROWS))


def test_the_mean_follows_the_default_prompt_and_the_stated_length():
    reference = write_sentence_model(prompts=PROMPTS, default_prompt_name="query")
    assert_same_vectors(embed("sentences")["mean"], reference.encode(ROWS))
    reference.max_seq_length = 20
    assert_same_vectors(embed("sentences", "--max-length", 20)["embedding"], reference.encode(ROWS))
    assert "embedding" not in embed("encoder")


def test_older_files_with_a_flag_for_each_pooling_and_pickled_weights_are_read():
    reference = write_sentence_model(pooling=("cls", "max", "mean"), layers=dense_layers)
    reference[2].save("sentences/2_Dense", safe_serialization=False)
    Path("sentences/2_Dense/model.safetensors").unlink()
    flags = {f"pooling_mode_{name}": True for name in ("mean_tokens", "max_tokens", "cls_token")}
    Path("sentences/1_Pooling/config.json").write_text(json.dumps(flags))
    assert_same_vectors(embed("sentences")["embedding"], reference.encode(ROWS))


def test_a_module_that_does_not_fit_is_refused_with_the_cause():
    write_sentence_model(layers=dense_layers)
    command = ["embed", write_rows("rows.csv", ["text"], zip(TEXTS)), "--model", "sentences", "--no-labels"]
    edit("sentences/2_Dense/config.json", activation_function="torch.nn.modules.activation.Softmax")
    assert "activation Softmax" in eigenscope(*command, "--out", "out.h5", status=2).stderr
    shutil.copy("sentences/3_Dense/model.safetensors", "sentences/2_Dense")
    assert "does not fit" in eigenscope(*command, "--out", "out.h5", status=2).stderr


def train():
    write_rows("train.csv", ["text", "label"], [row[:2] for row in workbench.examples(40, 1)])
    write_rows("faq.csv", ["query", "document"], zip(QUERIES, DOCUMENTS, strict=True))
    (run,) = run_study(STUDY)
    return run


def search_score(model):
    return ndcg_score(np.eye(30), model.similarity(model.encode_query(QUERIES), model.encode_document(DOCUMENTS)), k=10)


def card_cells(folder, task):
    (row,) = [line for line in Path(folder, "README.md").read_text().splitlines() if line.startswith(f"| {task} |")]
    return [cell.strip() for cell in row.split("|")[-3:-1]]


def test_an_export_has_the_vectors_and_the_retention_that_were_measured():
    settings = {"pooling": "weightedmean", "layers": dense_layers, "include_prompt": False}
    pretrained = write_sentence_model(prompts=PROMPTS, default_prompt_name="query", **settings)
    run = train()
    eigenscope("trace", run["folder"])
    for folder, flags in [("tuned", []), ("mixed", ["--mix", 0.4])]:
        eigenscope("export-model", run["folder"], "--out", folder, *flags)
        scores = [search_score(model) for model in (pretrained, SentenceTransformer(folder))]
        assert card_cells(folder, "faq") == [f"{100 * score:.1f}" for score in scores]
    assert card_cells("tuned", r"a \| \*task\*")[1] == f"{100 * run['scores']['eval']['accuracy']:.1f}"
    assert str(Path.cwd()) not in Path("tuned/README.md").read_text()

    vectors = embed(run["folder"])
    assert_same_vectors(vectors["embedding"], SentenceTransformer("tuned").encode(ROWS))
    assert np.abs(vectors["embedding"] - pretrained.encode(ROWS)).max() > 0.01
    shutil.rmtree("sentences")
    assert_same_vectors(embed(run["folder"])["logits"], vectors["logits"])
    assert "no longer in" in eigenscope("export-model", run["folder"], "--out", "alone").stderr


@pytest.mark.parametrize("family", ["bert", "llama"])
def test_the_encoder_of_a_plain_classifier_is_exported_with_the_mean(family):
    write_checkpoint("sentences", family, labels=0)
    run = train()
    eigenscope("export-model", run["folder"], "--out", "tuned")
    expected = embed(run["folder"], "--max-length", 200)["mean"]
    assert_same_vectors(SentenceTransformer("tuned").encode(ROWS), expected)

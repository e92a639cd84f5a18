"""Training on pairs, against the losses and evaluators of sentence-transformers."""

import json

import h5py
import numpy as np
import pytest
import torch
import transformers
from checkpoints import eigenscope, run_study, write_rows
from pairs import events_of, scored_pairs, sentence_model, triplets
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import evaluation, losses, modules
from sklearn.metrics import roc_auc_score

BATCH, RATE = 6, 1e-3
STUDY = f"""
model = "sentences"
[training]
epochs = 2
batch_size = {BATCH}
learning_rate = {RATE}
precision = "fp32"
shuffle = false
warmup_ratio = 0
{{training}}
[[method]]
name = "std"
[[task]]
name = "pairs"
train = "train.csv"
eval = "eval.csv"
{{task}}
"""
PROMPTS = {"query": "so very ", "document": "it "}


def reference_updates(model, loss, rows, prompts=("", ""), query_length=None, labels=None):
    """Trains the encoder alone, and returns each update's loss and gradient norm."""
    weights = list(model[0].parameters())
    optimiser = torch.optim.AdamW(weights, RATE, weight_decay=0)
    starts = 2 * list(range(0, len(rows), BATCH))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, 0, len(starts))
    length, updates = model.max_seq_length, []
    for start in starts:
        features = []
        for column, texts in enumerate(zip(*rows[start : start + BATCH], strict=True)):
            model.max_seq_length = query_length if query_length and column == 0 else length
            features.append(model.preprocess(list(texts), prompt=prompts[min(column, 1)] or None))
        value = loss(features, None if labels is None else torch.tensor(labels[start : start + BATCH]))
        value.backward()
        updates.append((value.item(), torch.nn.utils.clip_grad_norm_(weights, 1).item()))
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return updates


def assert_trains_as(run, updates, model):
    steps = [(event["loss"], event["gradient_norm"]) for event in events_of(run["folder"], "step")]
    np.testing.assert_allclose(steps, updates, rtol=2e-3, atol=1e-4)
    eigenscope("export-model", run["folder"], "--out", "exported")
    texts = [row[1] for row in triplets(8, 9)]
    exported = SentenceTransformer("exported")
    np.testing.assert_allclose(exported.encode(texts), model.encode(texts), atol=2e-3)
    return exported


def search_scores(model, rows, prompts=("", "")):
    documents = dict(enumerate(text for row in rows for text in row[1:]))
    relevant = {str(place): {str(place * (len(rows[0]) - 1))} for place in range(len(rows))}
    evaluator = evaluation.InformationRetrievalEvaluator(
        {str(place): row[0] for place, row in enumerate(rows)},
        {str(place): text for place, text in documents.items()},
        relevant,
        mrr_at_k=[len(documents)],
        query_prompt=prompts[0],
        corpus_prompt=prompts[1],
    )
    found = evaluator(model)
    names = {"ndcg_10": "ndcg@10", "recall_10": "recall@10", "mrr": f"mrr@{len(documents)}"}
    return {own: found[f"cosine_{name}"] for own, name in names.items()}


def write_search(columns):
    header = ["query", "positive", "negative_1", "negative_2"][:columns]
    train, held_out = ([row[:columns] for row in triplets(count, seed)] for count, seed in [(22, 1), (30, 2)])
    write_rows("train.csv", header, train)
    write_rows("eval.csv", header, held_out)
    return train, held_out


@pytest.mark.parametrize(
    ("columns", "training", "loss"),
    [
        (2, "", losses.MultipleNegativesRankingLoss),
        (3, "cosine_scale = 7", lambda model: losses.MultipleNegativesRankingLoss(model, scale=7)),
        (4, "micro_batch_size = 2", lambda model: losses.CachedMultipleNegativesRankingLoss(model, mini_batch_size=5)),
    ],
    ids=["pairs", "triplets", "cached, with two negatives"],
)
def test_retrieval_is_multiple_negatives_ranking(bench, columns, training, loss):
    model = sentence_model(bench)
    train, held_out = write_search(columns)
    (run,) = run_study(STUDY.format(training=training, task=""))
    assert run["majority_scores"]["eval"] == pytest.approx(search_scores(model, held_out), abs=1e-6)
    exported = assert_trains_as(run, reference_updates(model, loss(model), train), model)
    assert run["scores"]["eval"] == pytest.approx(search_scores(exported, held_out), abs=1e-6)


def test_the_checkpoints_modules_and_prompts_are_trained_through(bench):
    torch.manual_seed(0)
    model = sentence_model(bench, layers=[modules.Dense(32, 16)], include_prompt=False, prompts=PROMPTS)
    train, held_out = write_search(3)
    (run,) = run_study(STUDY.format(training="", task=""))
    prompts = tuple(PROMPTS.values())
    updates = reference_updates(model, losses.MultipleNegativesRankingLoss(model), train, prompts)
    exported = assert_trains_as(run, updates, model)
    assert run["scores"]["eval"] == pytest.approx(search_scores(exported, held_out, prompts), abs=1e-6)


def test_queries_have_their_own_length_and_stated_prompts_are_exported(bench):
    model = sentence_model(bench, pooling="cls")
    train, _ = write_search(2)
    (run,) = run_study(STUDY.format(training="query_length = 6", task='query_prompt = "so "\ndocument_prompt = "it "'))
    updates = reference_updates(model, losses.MultipleNegativesRankingLoss(model), train, ("so ", "it "), 6)
    assert assert_trains_as(run, updates, model).prompts == {"query": "so ", "document": "it "}


@pytest.mark.parametrize(("name", "loss"), [("cosent", losses.CoSENTLoss), ("mse", losses.CosineSimilarityLoss)])
def test_similarity_has_the_losses_of_scored_pairs(bench, name, loss):
    model = sentence_model(bench)
    train, held_out = scored_pairs(22, 1), scored_pairs(30, 2)
    write_rows("train.csv", ["first", "second", "score"], train)
    write_rows("eval.csv", ["first", "second", "score"], held_out)
    (run,) = run_study(STUDY.format(training=f'similarity_loss = "{name}"', task='kind = "similarity"'))
    evaluator = evaluation.EmbeddingSimilarityEvaluator(*map(list, zip(*held_out, strict=True)))
    assert run["majority_scores"]["eval"]["spearman"] == pytest.approx(evaluator(model)["spearman_cosine"], abs=1e-6)
    updates = reference_updates(model, loss(model), [row[:2] for row in train], labels=[row[2] / 4 for row in train])
    exported = assert_trains_as(run, updates, model)
    assert run["scores"]["eval"]["spearman"] == pytest.approx(evaluator(exported)["spearman_cosine"], abs=1e-6)


def test_the_geometry_and_the_first_results_are_those_of_the_vectors(bench):
    model = sentence_model(bench)
    _, held_out = write_search(2)
    (run,) = run_study(STUDY.format(training="", task=""))
    queries, answers = (model.encode(list(side), normalize_embeddings=True) for side in zip(*held_out, strict=True))
    cosines, is_right = queries @ answers.T, np.eye(len(queries), dtype=bool)
    pairs = events_of(run["folder"], "snapshot")[0]["pairs"]
    assert pairs["measures"] == pytest.approx(
        {
            "alignment": np.square(queries - answers).sum(1).mean(),
            "uniformity": torch.pdist(torch.tensor(np.vstack([queries, answers])))
            .square()
            .mul(-2)
            .exp()
            .mean()
            .log()
            .item(),
            "right_cosine": cosines[is_right].mean(),
            "wrong_cosine": cosines[~is_right].mean(),
            "separation": roc_auc_score(is_right.ravel(), cosines.ravel()),
            "probe_ndcg_10": search_scores(model, held_out)["ndcg_10"],
        },
        abs=1e-4,
    )
    np.testing.assert_allclose(
        pairs["wrong_cosines"], np.quantile(cosines[~is_right], np.linspace(0, 1, 51)), atol=1e-5
    )
    with h5py.File(min((run["folder"] / "snapshots").iterdir())) as snapshot:
        np.testing.assert_array_equal(snapshot["eval/logits"][:, 3:], np.argsort(-cosines)[:, :5])


def test_a_plain_encoder_becomes_a_model_of_sentence_transformers(bench):
    _, held_out = write_search(2)
    (run,) = run_study(STUDY.format(training="", task="").replace('"sentences"', json.dumps(str(bench / "model"))))
    eigenscope("export-model", run["folder"], "--out", "exported")
    exported = SentenceTransformer("exported")
    assert run["scores"]["eval"] == pytest.approx(search_scores(exported, held_out), abs=1e-6)
    _, report = transformers.AutoModel.from_pretrained("exported", output_loading_info=True)
    assert not any(report.values())
    eigenscope(
        "embed",
        "eval.csv",
        "--text",
        "positive",
        "--no-labels",
        "--model",
        run["folder"],
        "--precision",
        "fp32",
        "--out",
        "out.h5",
    )
    with h5py.File("out.h5") as stored:
        np.testing.assert_allclose(stored["embedding"], exported.encode([row[1] for row in held_out]), atol=1e-5)

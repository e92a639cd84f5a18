"""Regression and multi-label tasks: scores from SciPy and scikit-learn, and training from transformers' own losses."""

import itertools
import json
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
import workbench
from scipy import stats
from sklearn import metrics
from torch import distributions

# Not in sorted order, so that matching a head's outputs by position would show.
TAGS = ["thing", "good", "animal", "place"]


def regression_scores(labels, predictions):
    return {
        "pearson": stats.pearsonr(labels[:, 0], predictions[:, 0]).statistic,
        "spearman": stats.spearmanr(labels[:, 0], predictions[:, 0]).statistic,
        "mse": metrics.mean_squared_error(labels, predictions),
    }


def set_scores(labels, predictions):
    return {
        f"{average}_f1": metrics.f1_score(labels, predictions, average=average, zero_division=0)
        for average in ["micro", "macro"]
    }


def best_constant_scores(training, labels):
    """Tries every set of labels."""
    sets = [np.array(bits) for bits in itertools.product([0, 1], repeat=labels.shape[1])]

    def constant(rows, bits):
        return set_scores(rows, np.tile(bits, (len(rows), 1)))

    return {
        metric: constant(labels, max(sets, key=lambda bits, metric=metric: constant(training, bits)[metric]))[metric]
        for metric in ["micro_f1", "macro_f1"]
    }


def scored_case(kind, training, labels, logits, other_logits):
    one, other, targets = map(torch.tensor, [logits, other_logits, labels])
    if kind == "regression":
        score, predictions = regression_scores, logits
        loss = torch.nn.functional.mse_loss(one, targets)
        first, second = distributions.Normal(one, 1), distributions.Normal(other, 1)
        trivial = {"pearson": 0, "spearman": 0, "mse": ((labels - np.float32(training.mean())) ** 2).mean()}
        guessing = labels.var()
    else:
        score, predictions = set_scores, (logits > 0).astype(float)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(one, targets)
        first, second = distributions.Bernoulli(logits=one), distributions.Bernoulli(logits=other)
        trivial = best_constant_scores(training, labels)
        guessing = stats.bernoulli(labels.mean(0)).entropy().mean()
    without = [score(np.delete(labels, row, 0), np.delete(predictions, row, 0)) for row in range(len(labels))]
    return {
        "kind": kind,
        "training": training.tolist(),
        "labels": labels.tolist(),
        "logits": logits.tolist(),
        "other_logits": other_logits.tolist(),
        "scores": score(labels, predictions),
        "without_row": {metric: [own[metric] for own in without] for metric in without[0]},
        "trivial": trivial,
        "loss": loss.item(),
        "guessing_loss": float(guessing),
        "divergence": (distributions.kl_divergence(first, second) + distributions.kl_divergence(second, first))
        .mean()
        .item(),
    }


def scored_cases():
    draw = np.random.default_rng(0)

    def exact(values):
        return values.astype(np.float32).astype(np.float64)

    for decimals in [0, 4]:
        # Rounding makes many ties, in the labels and in the predictions.
        labels = exact(np.round(draw.uniform(0, 5, (40, 1)), decimals))
        logits = exact(np.round(labels + draw.normal(0, 1.5, labels.shape), decimals))
        yield scored_case("regression", exact(draw.uniform(0, 4, (9, 1))), labels, logits, exact(logits * 0.7))
    # The last label is in no row, and the one before it in few.
    shares = [0.6, 0.35, 0.2, 0.05, 0]
    training, labels = ((draw.uniform(size=(rows, 5)) < shares).astype(float) for rows in [60, 40])
    logits = exact(3 * labels - 2 + draw.normal(0, 1.5, labels.shape))
    yield scored_case("multi-label", training, labels, logits, exact(logits * 0.7))


def rows_of(count, seed):
    for text, mood, topic in workbench.examples(count, seed):
        score = (1.5 if mood == "good" else -0.5) + 0.25 * ["animal", "place", "thing"].index(topic)
        yield {"text": text, "score": score, "tags": [topic, "good"] if mood == "good" else [topic]}


def write_data(folder):
    for split, rows in [("train", list(rows_of(160, 1))), ("eval", list(rows_of(40, 2)))]:
        lines = [f"{row['text']}\t{row['score']}\n" for row in rows]
        (folder / f"regression-{split}.txt").write_text("text\tsimilarity\n" + "".join(lines))
        lines = [json.dumps({"text": row["text"], "labels": row["tags"]}) + "\n" for row in rows]
        (folder / f"multi-label-{split}.txt").write_text("".join(lines))


def train(folder, kind, problem_type, names):
    """Saves a checkpoint with a head, and trains it for an epoch as the tests' study does."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "model")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder / "model", problem_type=problem_type, id2label=dict(enumerate(names))
    )
    model.save_pretrained(folder / kind)
    tokenizer.save_pretrained(folder / kind)

    def batch_of(rows):
        labels = [
            [row["score"]] if kind == "regression" else [float(tag in row["tags"]) for tag in TAGS] for row in rows
        ]
        inputs = tokenizer([row["text"] for row in rows], padding=True, return_tensors="pt")
        return {**inputs, "labels": torch.tensor(labels)}

    rows = list(rows_of(160, 1))
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-2, weight_decay=0)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, 1, 10)
    losses = []
    for first in range(0, len(rows), 16):
        loss = model(**batch_of(rows[first : first + 16])).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
    batch = batch_of(list(rows_of(40, 2)))
    with torch.no_grad():
        output = model(**batch)
    labels, logits = batch["labels"].double().numpy(), output.logits.double().numpy()
    is_score = kind == "regression"
    return {
        "losses": losses,
        "eval_loss": output.loss.item(),
        "scores": regression_scores(labels, logits) if is_score else set_scores(labels, logits > 0),
        "outputs": (output.logits if is_score else output.logits.sigmoid()).tolist(),
        "problem_type": problem_type,
    }


def main(folder):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    (folder / "scores.json").write_text(json.dumps(list(scored_cases())))
    write_data(folder)
    workbench.write_model(folder / "model")
    trained = {
        "regression": train(folder, "regression", "regression", ["LABEL_0"]),
        "multi-label": train(folder, "multi-label", "multi_label_classification", TAGS),
    }
    (folder / "trained.json").write_text(json.dumps(trained))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

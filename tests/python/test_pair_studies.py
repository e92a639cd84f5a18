"""Studies on pairs: their rows, methods and findings, and the guide's examples."""

import json
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import datasets
import pandas as pd
import pytest
import workbench
from checkpoints import eigenscope, run_study, write_rows
from conftest import ROOT
from pairs import events_of, scored_pairs, sentence_model, triplets

STUDY = """
model = "sentences"
[training]
learning_rate = 1e-3
batch_size = 16
precision = "fp32"
{training}
[[task]]
name = "pairs"
{task}
[[method]]
{method}
"""
FILES = 'train = "train.csv"\neval = "eval.csv"'


def study(task=FILES, training="", method='name = "std"'):
    return STUDY.format(task=task, training=training, method=method)


@pytest.fixture(autouse=True)
def files(bench, in_own_folder):
    sentence_model(bench)
    for name, count, seed in [("train", 200, 1), ("eval", 60, 2)]:
        write_rows(f"{name}.csv", ["query", "document"], [row[:2] for row in triplets(count, seed)])


def splits(task):
    Path("study.toml").write_text(study(task))
    shutil.rmtree("splits", ignore_errors=True)
    eigenscope("splits", "study.toml", "--out", "splits")
    return {file.stem: list(map(json.loads, file.read_text().splitlines())) for file in Path("splits/pairs").iterdir()}


def findings():
    return json.loads(subprocess.check_output(["eigenscope", "findings", "results", "--json"]))


def refusal(text):
    Path("study.toml").write_text(text)
    done = subprocess.run(
        ["eigenscope", "run", "study.toml", "--workspace", "w"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 2, done.stderr
    return done.stderr


def test_a_split_of_one_file_shares_no_query_with_training():
    rows = [row[:2] for row in triplets(60, 1)]
    again = [(query.upper() + " ", f"it is {document}") for query, document in rows]
    write_rows("all.csv", ["query", "document"], rows + again + [(document, query) for query, document in rows])
    found = splits('train = "all.csv"\neval_fraction = 0.2\nholdout_size = 20')
    queries = {name: {row["text"].lower().strip() for row in found[name]} for name in ("eval", "holdout")}
    trained = {row[key].lower().strip() for row in found["train"] for key in ("text", "text_pair")}
    assert len(trained) > 60
    assert min(map(len, queries.values())) > 10
    assert not (trained & queries["eval"] or trained & queries["holdout"] or queries["eval"] & queries["holdout"])


def test_hard_negatives_come_from_columns_and_from_lists():
    rows = triplets(20, 1)
    write_rows("named.csv", ["anchor", "positive", "negative_1", "negative_2"], rows)
    write_rows("stated.csv", ["a", "b", "c", "d"], rows)
    frame = pd.DataFrame([{"query": row[0], "pos": [row[1]], "neg": list(row[2:])} for row in rows])
    frame.to_json("lists.jsonl", orient="records", lines=True)
    frame.to_parquet("lists.parquet")
    for file, more in [
        ("named.csv", ""),
        ("lists.jsonl", ""),
        ("lists.parquet", ""),
        ("stated.csv", 'text = ["a", "b", "c", "d"]'),
    ]:
        train = splits(f'train = "{file}"\neval = "{file}"\n{more}')["train"]
        assert [(row["text"], row["text_pair"], *row["negatives"]) for row in train] == rows, file
    frame.to_csv("printed.csv", index=False)
    assert "lists as Python prints them" in refusal(
        study('kind = "retrieval"\ntrain = "printed.csv"\neval_fraction = 0.2')
    )


def test_a_beir_folder_has_both_splits():
    Path("beir/qrels").mkdir(parents=True)
    rows = triplets(3, 1)
    pd.DataFrame({"_id": list("abc"), "text": [row[0] for row in rows]}).to_json(
        "beir/queries.jsonl", orient="records", lines=True
    )
    pd.DataFrame({"_id": list("xyz"), "text": [row[1] for row in rows]}).to_json(
        "beir/corpus.jsonl", orient="records", lines=True
    )
    Path("beir/qrels/train.tsv").write_text("query-id\tcorpus-id\tscore\na\tx\t1\na\tz\t0\nb\ty\t2\n")
    Path("beir/qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\nc\tz\t1\n")
    found = splits('train = "beir"')
    assert [(row["text"], row["text_pair"], row.get("negatives")) for row in found["train"]] == [
        (*rows[0][:2], [rows[2][1]]),
        (*rows[1][:2], None),
    ]
    assert [(row["text"], row["label"]) for row in found["eval"]] == [(rows[2][0], "2:1")]
    assert len(found["eval-documents"]) == 3


def test_texts_with_classes_are_paired_within_them():
    topics = {text: topic for text, _, topic in workbench.examples(150, 1)}
    write_rows("topics.csv", ["text", "label"], topics.items())
    task = 'kind = "retrieval"\ntrain = "topics.csv"\neval_fraction = 0.3\nper_class = 8\nholdout_size = 0'
    found = splits(task)
    assert len({(row["text"], row["text_pair"]) for row in found["train"]}) == 3 * 8 * 7
    assert all(topics[row["text"]] == topics[row["text_pair"]] == row["label"] for row in found["train"])
    documents = [row["text"] for row in found["eval-documents"]]
    assert set(documents) == {row["text"] for row in found["train"]}
    for query in found["eval"]:
        answers = {int(judgement.split(":")[0]) for judgement in query["label"].split("|")}
        assert answers == {place for place, text in enumerate(documents) if topics[text] == topics[query["text"]]}
    (run,) = run_study(study(task, "epochs = 10"))
    assert run["scores"]["eval"]["ndcg_10"] > run["majority_scores"]["eval"]["ndcg_10"] + 0.1


def test_every_method_that_makes_sense_trains_and_is_reported():
    methods = [
        "std",
        "repina-i",
        "repina-mlp",
        "lora",
        "wise-ft",
        "wc",
        "r3f",
        "da",
        "mixout",
        "reinit",
        "prompt",
        "prefix",
    ]
    tables = "\n[[method]]\n".join([*(f'name = "{name}"' for name in methods), 'name = "head-only"\nlayers = 1'])
    runs = run_study(study(training="epochs = 2", method=tables))
    assert [run["status"] for run in runs] == ["finished"] * (len(methods) + 1)
    for run in runs:
        assert run["scores"]["eval"] != run["majority_scores"]["eval"], run["method"]
        if run["method"] == "wise-ft":
            path = {point["mix"]: point["scores"] for point in run["interpolation"]["eval"]}
            assert (path[0], path[0.5]) == (run["majority_scores"]["eval"], run["scores"]["eval"])
            assert path[1] != path[0.5]
    eigenscope("report", "results", "--out", "report")
    assert {"cosines", "pairs", "maps"} <= {file.stem for file in Path("report").rglob("*.pdf")}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": 'name = "lp-ft"'}, "an embedding model has none"),
        ({"method": 'name = "head-only"'}, "would train nothing"),
        ({"method": 'name = "scl"'}, "scl needs classes"),
        ({"method": 'name = "da"\nmicro_batch_size = 2'}, "remove micro_batch_size"),
        ({"training": 'head_pooling = "cls"'}, "pools as its checkpoint says"),
        ({"task": 'train = "train.csv"'}, "no evaluation queries"),
        ({"task": FILES + "\nlabel_noise = 0.1"}, "label_noise needs classes"),
    ],
)
def test_what_makes_no_sense_is_refused_before_it_runs(settings, cause):
    assert cause in refusal(study(**settings))


def test_a_grid_and_the_best_step_are_chosen_on_held_out_queries():
    text = study(
        FILES + "\nholdout_size = 50", "keep_best = true\nepochs = 4", 'name = "std"\nlearning_rate = [1e-3, 0.3]'
    )
    runs = {run["configuration"]["training"]["learning_rate"]: run for run in run_study(text)}
    checks = {event["step"]: event["scores"]["ndcg_10"] for event in events_of(runs[1e-3]["folder"], "holdout")}
    assert runs[1e-3]["best_step"] == max(checks, key=checks.get)
    assert runs[1e-3]["scores"]["holdout"]["ndcg_10"] == pytest.approx(max(checks.values()))
    assert next(found for found in findings() if found["kind"] == "recommendation")["runs"] == [runs[1e-3]["id"]]


def test_a_head_does_not_keep_the_settings_of_an_embedding_model():
    write_rows("scored.csv", ["first", "second", "score"], scored_pairs(40, 1))
    task = 'train = "scored.csv"\neval_fraction = 0.25\nkind = '
    run_study(study(task + '"similarity"', 'similarity_loss = "mse"'))
    settings = [run["configuration"] for run in run_study(study(task + '"regression"'))]
    assert {own["task"]["kind"]: own["training"]["epochs"] for own in settings} == {"similarity": 3, "regression": 5}


def test_a_run_that_is_interrupted_ends_with_the_same_bits():
    text = study(training="epochs = 12\ndropout = 0.1\nmicro_batch_size = 8", method='name = "repina-i"')
    (whole,) = run_study(text)
    Path("study.toml").write_text(text + "[storage]\ncheckpoint_minutes = 0\n")
    folder = Path("again/runs", whole["id"])
    with subprocess.Popen(["eigenscope", "run", "study.toml", "--workspace", "again"]) as launched:
        while launched.poll() is None and not (folder / "checkpoint.h5").exists():
            time.sleep(0.01)
        launched.send_signal(signal.SIGINT)
    assert 0 < len(events_of(folder, "step")) < whole["total_steps"]
    (resumed,) = run_study(text, "again")
    assert resumed["scores"] == whole["scores"]
    assert [event["loss"] for event in events_of(folder, "step")] == [
        event["loss"] for event in events_of(whole["folder"], "step")
    ]


def test_a_run_below_the_pretrained_model_has_failed_and_that_comes_first():
    # Every score is near 1, so the loss is least if all vectors are alike.
    write_rows(
        "train.csv", ["first", "second", "score"], [(*row[:2], 1 - row[2] / 1000) for row in scored_pairs(200, 1)]
    )
    write_rows("eval.csv", ["first", "second", "score"], scored_pairs(100, 2))
    (run,) = run_study(
        study(
            FILES + '\nkind = "similarity"',
            'similarity_loss = "mse"\nepochs = 12',
            'name = "std"\nlearning_rate = 2e-2',
        )
    )
    assert run["failed"]
    first, second, *others = findings()
    assert (first["about"], second["kind"]) == ("failed", "recommendation")
    assert "below the pre-trained model" in first["text"]
    assert second["text"].startswith("Keep the pre-trained model")
    assert {"alike", "shifted"} & {found.get("about") for found in others} == {"alike"}


def test_cosines_that_only_shift_are_told_from_vectors_that_are_alike():
    (run,) = run_study(study(training="epochs = 10"))
    assert not run["failed"]
    assert {"alike", "shifted", "failed"} & {found.get("about") for found in findings()} == {"shifted"}


def test_the_guides_examples(bench, monkeypatch):
    # A folder takes the place of a hub id of its name, so the examples run as they are written, on a tiny model.
    sentence_model(bench, "sentence-transformers/all-MiniLM-L6-v2")
    write_rows("faq.csv", ["query", "document"], [row[:2] for row in triplets(150, 1)])
    write_rows("scored.csv", ["first", "second", "score"], scored_pairs(60, 1))
    write_rows("intents.csv", ["text", "label"], [(text, topic) for text, _, topic in workbench.examples(30, 1)])
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", Path("cache").absolute())
    names, tables = {}, []
    guide = (ROOT / "docs/guides/embedding-models.md").read_text()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL):
        if language == "toml":
            tables.append(code)
            Path("faq.toml").write_text("".join(tables).replace("seeds = [1, 2, 3]", "seeds = [1]"))
            eigenscope("run", "faq.toml", "--workspace", "results", "--dry-run")
        elif language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                run = min((file.name for file in Path("results/runs").glob("*")), default="")
                subprocess.run(["bash", "-e", "-c", line.replace("RUN", run)], check=True)
    assert names["vectors"].shape == (1, 32)
    methods = {json.loads(file.read_text())["method"] for file in Path("results/runs").glob("*/run.json")}
    assert methods == {"std", "repina-i", "wise-ft", "my repina"}

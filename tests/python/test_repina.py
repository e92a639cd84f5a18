"""The package's REPINA against the engine's, from the same weights and without dropout."""

import json
import subprocess
from pathlib import Path

import eigenscope
import pytest
import torch
import transformers
from streams import derive_seed
from trainers import NAMES, record_of, rows_of
from workbench import VOCABULARY

CASES = {
    "default": {},
    "paper": {"lambda": 0.1},
    "mean": {"pooling": "mean", "layer": 3, "strength": 0.5},
    "tokens": {"pooling": "tokens", "reduction": "mean"},
    "mlp": {"mlp": True},
    "mlp_paper": {"mlp": True, "lambda": 0.1},
    "mlp_low": {"mlp": True, "layer": 3, "pooling": "mean"},
    "glorot": {"mlp": True, "start": "glorot", "depth": 3},
}
# The model is deep enough for the default layer, the paper's layer and the top layer to differ.
LAYERS = 8
RATE = 1e-3


@pytest.fixture(scope="module")
def engine(bench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("repina")
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(VOCABULARY),
        hidden_size=16,
        num_hidden_layers=LAYERS,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        id2label=dict(enumerate(NAMES)),
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder / "model")
    transformers.AutoTokenizer.from_pretrained(bench / "model").save_pretrained(folder / "model")
    study = f"""
        model = "model"
        task = [{{ name = "mood", train = "{bench}/train.tsv", eval = "{bench}/eval.tsv" }}]
        training = {{ epochs = 1, learning_rate = {RATE}, shuffle = false, precision = "fp32" }}
        """
    for title, case in CASES.items():
        keys = {"name": "repina-mlp" if case.get("mlp") else "repina-i", "title": title, **case}
        study += "[[method]]\n" + "".join(f"{key} = {json.dumps(keys[key])}\n" for key in keys if key != "mlp")
    (folder / "study.toml").write_text(study)
    subprocess.run(["eigenscope", "run", "study.toml", "--workspace", "results"], cwd=folder, check=True)
    return folder


def batches_of(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "model")
    rows = rows_of(tokenizer, 160, 1, with_text=False)
    return torch.utils.data.DataLoader(rows, 16, collate_fn=transformers.DataCollatorWithPadding(tokenizer))


@pytest.mark.parametrize("title", CASES)
def test_losses_are_the_engines(engine, title):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(engine / "model").train()
    batches = batches_of(engine)
    options = {key.replace("lambda", "lambda_"): value for key, value in CASES[title].items()}
    # The rows come in another order and with other padding than in training.
    shuffled = torch.utils.data.DataLoader(batches.dataset, 7, shuffle=True, collate_fn=batches.collate_fn)
    repina = eigenscope.Repina(model, shuffled, **options)
    for index, linear in enumerate(repina.mlp):
        if linear.weight.any():
            generator = torch.Generator().manual_seed(derive_seed(derive_seed(1, "method"), f"mlp.{index}"))
            torch.nn.init.xavier_uniform_(linear.weight, generator=generator)
    weights = [*model.parameters(), *repina.parameters()]
    optimiser = torch.optim.AdamW(weights, RATE, weight_decay=0)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, 1, 10)
    own = {"loss": [], "penalty": []}
    for batch in batches:
        outputs = model(**batch, output_hidden_states=True)
        loss = outputs.loss + repina(batch, outputs)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        own["loss"].append(loss.item())
        own["penalty"].append(repina.penalty.item())

    listed = json.loads(Path(engine, "results/studies/study.json").read_text())["runs"]
    run = next(entry["id"] for entry in listed if entry["series"] == title)
    values = eigenscope.open(engine / "results").values(run=run, name=list(own))
    assert [repina.lambda_] == pytest.approx(
        [*record_of(run, engine / "results")["penalty_weights"].values()], rel=1e-4
    )
    assert own["penalty"][-1] > 1e-3
    for name, curve in own.items():
        assert curve == pytest.approx(values[values.name == name].value.tolist(), rel=1e-4, abs=1e-6)


def test_it_regularises_what_the_head_reads(engine):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.ModernBertConfig(classifier_pooling="mean", **sizes)
    model = transformers.ModernBertForSequenceClassification(config)
    weights = {name: eigenscope.Repina(model, batches_of(engine), pooling=name).lambda_ for name in ("cls", "mean")}
    assert eigenscope.Repina(model, batches_of(engine)).lambda_ == weights["mean"] != weights["cls"]


def test_it_draws_nothing_and_refuses_rows_that_it_has_not_seen(engine):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(engine / "model").train()
    first, second, *_ = batches_of(engine)
    state = torch.get_rng_state()
    repina = eigenscope.Repina(model, [first], mlp=True)
    assert torch.equal(torch.get_rng_state(), state)
    assert model.training
    with pytest.raises(ValueError, match="not among Repina's batches"):
        repina(second, model(**second, output_hidden_states=True))
    with pytest.raises(eigenscope.Error, match="output_hidden_states=True"):
        repina(first, model(**first))
    with pytest.raises(ValueError, match=f"from 1 to {LAYERS}"):
        eigenscope.Repina(model, [first], layer=LAYERS + 1)

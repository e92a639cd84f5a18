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
    "cls": {"pooling": "cls", "layer": 3, "strength": 0.5},
    "tokens": {"pooling": "tokens", "reduction": "mean"},
    "mlp": {"mlp": True},
    "mlp_paper": {"mlp": True, "lambda": 0.1},
    "mlp_low": {"mlp": True, "layer": 3, "pooling": "cls", "scale": 0.1},
    "glorot": {"mlp": True, "start": "glorot", "depth": 3},
}
# The model is deep enough for the paper's layer, layer 3 and the top layer to differ.
LAYERS = 8
RATE = 1e-3
# At first the MLP's gradient is only rounding error, which Adam would scale up to a whole step. Clipping this hard puts
# that error below Adam's epsilon.
MAX_NORM = 1e-3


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
        [training]
        epochs = 1
        learning_rate = {RATE}
        max_grad_norm = {MAX_NORM}
        shuffle = false
        precision = "fp32"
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
        torch.nn.utils.clip_grad_norm_(weights, MAX_NORM)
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


def test_in_the_papers_form_it_regularises_what_the_head_reads(engine):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = transformers.ModernBertForSequenceClassification(
        transformers.ModernBertConfig(classifier_pooling="mean", **sizes)
    )

    def weight(**options):
        return eigenscope.Repina(model, batches_of(engine), mlp=True, start="glorot", **options).lambda_

    assert weight() == weight(pooling="mean") != weight(pooling="cls")


@pytest.mark.parametrize(
    ("head", "labels", "factor"),
    [
        ({"num_labels": 4}, torch.zeros(16, dtype=torch.long), 1),
        ({"num_labels": 1}, torch.zeros(16), 0.1),
        ({"num_labels": 4}, torch.zeros(16, 4), 1 / 4),
        ({"num_labels": 5, "problem_type": "multi_label_classification"}, None, 1 / 5),
    ],
)
def test_the_strength_is_scaled_to_the_kind_of_task(engine, head, labels, factor):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        engine / "model", ignore_mismatched_sizes=True, **head
    )
    batches = [{**next(iter(batches_of(engine))), "labels": labels}]
    unscaled = eigenscope.Repina(model, batches, scale_by_task=False).lambda_
    assert eigenscope.Repina(model, batches).lambda_ == pytest.approx(factor * unscaled)


def test_a_decoder_is_held_less_firmly(engine):
    model = transformers.GPT2ForSequenceClassification(
        transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, pad_token_id=0)
    )
    stated = eigenscope.Repina(model, batches_of(engine), strength=0.03).lambda_
    assert eigenscope.Repina(model, batches_of(engine)).lambda_ == stated


@pytest.mark.parametrize("deviation", [0.01, 0.5])
def test_a_started_head_is_at_least_as_large_as_a_linear_layer(deviation):
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(initializer_range=deviation, num_labels=128, vocab_size=8, **sizes)
    model = transformers.BertForSequenceClassification(config)
    before = {name: weight.clone() for name, weight in model.state_dict().items()}
    eigenscope.start_head(model)
    changed = {name for name, weight in model.state_dict().items() if not torch.equal(weight, before[name])}
    linear = torch.nn.Linear(128, 128).weight.std().item()
    assert changed == {"classifier.weight"} | ({"bert.pooler.dense.weight"} if deviation < linear else set())
    assert model.classifier.weight.std().item() == pytest.approx(linear, rel=0.02)
    assert model.bert.pooler.dense.weight.std().item() == pytest.approx(max(linear, deviation), rel=0.02)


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

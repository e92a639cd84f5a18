"""What a watched Trainer records, and that it trains as an unwatched one does."""

import random
import subprocess

import eigenscope
import numpy as np
import peft
import pytest
import torch
import transformers
from tiny_models import layer_states
from trainers import At, classifier, logged, make_trainer, record_of, rows_of, watched
from workbench import VOCABULARY


def rankme(vectors):
    singular = np.linalg.svd(np.asarray(vectors, np.float64), compute_uv=False)
    shares = singular / singular.sum() + 1e-7
    return np.exp(-(shares * np.log(shares)).sum())


def one_by_one(model, rows):
    """Runs each row alone, without padding, so that no mask or position can be wrong in the same way twice."""
    with torch.no_grad():
        return [model.eval()(input_ids=torch.tensor([row["input_ids"]]), output_hidden_states=True) for row in rows]


class Augmented(torch.utils.data.Dataset):
    """Draws from every kind of generator whenever a row is read."""

    def __init__(self, tokenizer, count, seed):
        self.rows, self.own = rows_of(tokenizer, count, seed), random.Random(seed)

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        row = self.rows[index]
        draw = self.own.random() + random.random() + np.random.rand() + torch.rand(()).item()
        return {**row, "input_ids": [row["input_ids"][0], 5 + int(5 * draw), *row["input_ids"][2:]]}


@pytest.mark.parametrize("settings", [{}, {"gradient_accumulation_steps": 3, "bf16": True}])
def test_training_is_the_same_bit_for_bit(bench, settings):
    def outcome(train):
        trainer = make_trainer(bench, rows=Augmented, **settings)
        train(trainer)
        weights = [weight.tolist() for weight in trainer.model.parameters()]
        draws = random.random(), np.random.rand(), torch.rand(()).item(), trainer.eval_dataset.own.random()
        return logged(trainer), weights, draws, trainer.model.training

    plain = outcome(transformers.Trainer.train)
    assert outcome(lambda trainer: watched(trainer, snapshots=5)) == plain
    results = eigenscope.open("results")
    assert results.runs().status.tolist() == ["finished"]
    assert results.values(name="loss").value.tolist() == plain[0]


def test_it_is_live_and_its_numbers_are_the_models(bench):
    trainer = make_trainer(bench)
    before = one_by_one(classifier(bench), trainer.eval_dataset)
    midway = []
    trainer.add_callback(At(12, lambda: midway.extend(eigenscope.open("results").runs().status)))
    run = watched(trainer, snapshots=2)
    results = eigenscope.open("results")
    assert midway == ["running"]
    assert results.runs().status.tolist() == ["finished"]

    for name, key in [("task_loss", "loss"), ("learning_rate", "learning_rate"), ("gradient_norm", "grad_norm")]:
        assert results.values(name=name).value.tolist() == pytest.approx(logged(trainer, key))
    after = one_by_one(trainer.model, trainer.eval_dataset)
    ranks = results.values(name="rankme", pooling="mean").set_index(["step", "layer"]).value
    assert sorted(ranks.index) == [(step, layer) for step in (0, 10, 20) for layer in range(3)]
    for step, outputs in [(0, before), (20, after)]:
        for layer in range(3):
            vectors = [output.hidden_states[layer][0].mean(0) for output in outputs]
            assert ranks[step, layer] == pytest.approx(rankme(torch.stack(vectors)), rel=1e-3)
    right = [output.logits.argmax() == row["label"] for output, row in zip(after, trainer.eval_dataset, strict=True)]
    assert results.runs().score.item() == np.mean(right)
    assert record_of(run)["training_tokens"] == 2 * sum(len(row["input_ids"]) for row in trainer.train_dataset)


def test_a_penalty_is_no_part_of_the_task_loss(bench):
    class Penalised(transformers.Trainer):
        def compute_loss(self, model, inputs, **_):
            labels = inputs.pop("labels")
            watcher.log(penalty=6.0)
            return torch.nn.functional.cross_entropy(model(**inputs).logits, labels) + 0.5 * 6.0

    trainer = make_trainer(bench, kind=Penalised, gradient_accumulation_steps=2)
    trainer.model_accepts_loss_kwargs = False
    watcher = eigenscope.watch(trainer, "results", method="mine")
    trainer.train()
    values = eigenscope.open("results").values(name=["loss", "task_loss", "penalty"])
    curves = values.pivot(index="step", columns="name", values="value")
    assert curves.penalty.tolist() == [6.0] * 10
    assert (curves.loss - curves.task_loss).tolist() == pytest.approx([3.0] * 10, abs=1e-5)


SIZES = {"vocab_size": len(VOCABULARY), "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}


def gpt2(bench):
    config = transformers.GPT2Config(n_embd=32, n_layer=2, n_head=2, **SIZES)
    return transformers.GPT2ForSequenceClassification(config)


def bart(bench):
    stacks = {f"{side}_{key}": 2 for side in ("encoder", "decoder") for key in ("layers", "attention_heads")}
    config = transformers.BartConfig(
        d_model=32, encoder_ffn_dim=32, decoder_ffn_dim=32, num_labels=2, **stacks, **SIZES
    )
    return transformers.BartForSequenceClassification(config)


def lora(bench):
    return peft.get_peft_model(classifier(bench), peft.LoraConfig(task_type="SEQ_CLS"))


@pytest.mark.parametrize(("make", "position"), [(gpt2, -1), (bart, -1), (lora, 0)])
def test_other_models_are_read_where_their_heads_read(bench, make, position):
    def rows(*arguments):
        return [{key: row[key] for key in ("input_ids", "attention_mask", "label")} for row in rows_of(*arguments)]

    trainer = make_trainer(bench, model=lambda: make(bench), rows=rows, num_train_epochs=1)
    trainer.processing_class.model_input_names = ["input_ids", "attention_mask"]
    trainer.processing_class.bos_token, trainer.processing_class.eos_token = "[CLS]", "[SEP]"
    run = watched(trainer, layers=[1])
    expected = [layer_states(output) for output in one_by_one(trainer.model, trainer.eval_dataset)]
    for layer in (1, len(expected[0]) - 1):
        for pooling, pool in [("cls", lambda states: states[position]), ("mean", lambda states: states.mean(0))]:
            vectors = eigenscope.open("results").embeddings(run, layer=layer, pooling=pooling).vectors
            np.testing.assert_allclose(vectors, [pool(states[layer][0]) for states in expected], atol=1e-4)


def test_learned_prompt_tokens_count_as_the_engine_counts_them(bench):
    config = peft.PromptTuningConfig(task_type="SEQ_CLS", num_virtual_tokens=3)
    trainer = make_trainer(bench, model=lambda: peft.get_peft_model(classifier(bench), config), num_train_epochs=1)
    run = watched(trainer)
    ids = torch.tensor([trainer.eval_dataset[0]["input_ids"]])
    output = trainer.model.eval()(input_ids=ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
    vectors = eigenscope.open("results").embeddings(run, pooling="mean").vectors
    np.testing.assert_allclose(vectors[0], output.hidden_states[-1][0].mean(0).detach(), atol=1e-4)


def test_several_scores_a_row_get_spectra_but_no_scores(bench, caplog):
    for scale in (0.5, 2.0):

        def rows(*arguments, scale=scale):
            return [{**row, "label": [scale * row["label"], 0.25]} for row in rows_of(*arguments)]

        model = classifier(bench, num_labels=2, problem_type="regression")
        watched(make_trainer(bench, model=lambda model=model: model, rows=rows, num_train_epochs=1))
    results = eigenscope.open("results")
    assert "no scores" in caplog.text
    assert results.runs().status.tolist() == ["finished"] * 2
    assert results.runs().score.isna().all()
    assert len(results.values(name="rankme", step="last", layer="top", pooling="cls")) == 2
    assert len(results.contents()["tasks"]) == 2


def test_without_evaluation_rows_nothing_is_scored(bench, caplog):
    run = watched(make_trainer(bench, extras={"eval_dataset": None}, num_train_epochs=1))
    assert "without evaluation rows" in caplog.text
    assert (record_of(run)["status"], record_of(run)["scores"]) == ("finished", {})


def test_it_ends_at_the_model_that_the_trainer_kept(bench):
    # The highest loss counts as the best, so that the first checkpoint is kept.
    worst = {"metric_for_best_model": "loss", "greater_is_better": True, "load_best_model_at_end": True}
    trainer = make_trainer(bench, eval_strategy="steps", save_strategy="steps", eval_steps=5, save_steps=5, **worst)
    run = watched(trainer, snapshots=4)
    results = eigenscope.open("results")
    assert trainer.state.best_model_checkpoint.endswith("checkpoint-5")
    assert results.values(name="rankme", layer="top", pooling="cls").step.tolist() == [0, 5]
    assert results.values(name="eval_loss").value.item() == pytest.approx(trainer.state.best_metric, rel=1e-4)
    assert len(results.values(name="loss")) == 20
    assert record_of(run)["origin"]["chosen_on"] == "eval"


def test_a_module_of_the_users_own(bench):
    class Wrapper(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.body = transformers.AutoModel.from_pretrained(bench / "model")
            self.head = torch.nn.Linear(32, 2)

        def forward(self, input_ids, attention_mask, labels):
            states = self.body(input_ids, attention_mask, output_hidden_states=True).hidden_states
            logits = self.head(states[-1][:, 0])
            return {
                "loss": torch.nn.functional.cross_entropy(logits, labels),
                "logits": logits,
                "hidden_states": states,
            }

    record = record_of(watched(make_trainer(bench, model=Wrapper)))
    assert record["configuration"]["model"]["name"] == str(bench / "model")
    assert record["scores"]["eval"]["accuracy"] > 0.9


def test_a_language_model_is_reported_without_scores(bench):
    def rows(*arguments):
        return [{"input_ids": row["input_ids"]} for row in rows_of(*arguments)]

    def make(train):
        config = transformers.LlamaConfig(
            hidden_size=32, intermediate_size=32, num_hidden_layers=2, num_attention_heads=2, **SIZES
        )
        trainer = make_trainer(bench, model=lambda: transformers.LlamaForCausalLM(config), rows=rows)
        trainer.processing_class.padding_side = "left"
        trainer.data_collator = transformers.DataCollatorForLanguageModeling(trainer.processing_class, mlm=False)
        return trainer, train(trainer)

    trainer, run = make(watched)
    assert logged(trainer) == logged(make(transformers.Trainer.train)[0])
    expected = [output.hidden_states[-1][0, -1] for output in one_by_one(trainer.model, trainer.eval_dataset)]
    np.testing.assert_allclose(eigenscope.open("results").embeddings(run), expected, atol=1e-4)
    subprocess.run(["eigenscope", "report", "results", "--out", "report"], check=True)

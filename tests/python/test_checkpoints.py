"""A checkpoint computes what `transformers` and `peft` make of its files."""

import shutil
from pathlib import Path

import numpy as np
import peft
import pytest
import torch
import transformers
import workbench
from checkpoints import (
    TEXTS,
    assert_predicts_as,
    edit,
    eigenscope,
    load,
    logits_of,
    predict,
    run_study,
    write_checkpoint,
    write_rows,
)

PAIRS = list(zip(TEXTS, reversed(TEXTS), strict=True))


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("llama", {}),
        ("llama", {"pad_token_id": None}),
        ("mistral", {}),
        ("gpt2", {"pad_token_id": 2}),
        *[(family, {"is_causal": False}) for family in ("gpt2", "llama", "mistral", "qwen2")],
    ],
)
def test_a_decoder_follows_its_config(family, changes):
    edit(write_checkpoint("model", family) / "config.json", **changes)
    assert_predicts_as("model", *load("model"), rows=[*TEXTS, "</s>"])


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("gpt2", {"add_prefix_space": True}),
        ("qwen2", {"add_prefix_space": True, "tokenizer_class": "PreTrainedTokenizerFast"}),
        ("xlm_roberta", {"add_prefix_space": False}),
        ("deberta_v3", {"add_prefix_space": False}),
        ("mpnet", {"do_lower_case": False}),
        ("bert", {"model_input_names": ["input_ids", "attention_mask"]}),
        ("bert", {"tokenizer_class": "TokenizersBackend"}),
        ("gpt2", {"animal_token": "at"}),
    ],
)
def test_the_tokenisers_settings_come_before_its_description(family, settings):
    rows = [*PAIRS, ("a cat<mask>cat", "[MASK]cat")]
    before = logits_of(*load(write_checkpoint("model", family)), rows)
    edit("model/tokenizer_config.json", **settings)
    assert not torch.allclose(before, logits_of(*load("model"), rows))
    assert_predicts_as("model", *load("model"), rows=rows)


@pytest.mark.parametrize("settings", [{"legacy": True}, {"legacy": False}, {"add_prefix_space": False}])
def test_a_llama_tokeniser_marks_words_as_its_settings_say(settings):
    write_checkpoint("model", "llama")
    pieces = ["<unk>", "<s>", "</s>", "▁", *sorted(set("".join(TEXTS)) - {" "})]
    tokenizer = transformers.LlamaTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}, merges=[])
    tokenizer.save_pretrained("model")
    edit("model/tokenizer_config.json", **settings)
    assert_predicts_as("model", *load("model"), rows=[*TEXTS, "sad</s>cat"])


def adapt(base, config, out="adapter", **saving):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(base, num_labels=3)
    adapted = peft.get_peft_model(model, config).eval()
    with torch.no_grad():
        for parameter in adapted.parameters():
            parameter.add_(torch.randn_like(parameter), alpha=0.2 * parameter.requires_grad)
    adapted.save_pretrained(out, **saving)
    return adapted, transformers.AutoTokenizer.from_pretrained(base)


def lora(**settings):
    return peft.LoraConfig(**{"task_type": "SEQ_CLS", "r": 2, "lora_alpha": 3} | settings)


def learned(kind, **settings):
    return kind(task_type="SEQ_CLS", num_virtual_tokens=3, **settings)


ADAPTERS = {
    "lora": ("bert", lora()),
    "patterns": ("roberta", lora(use_rslora=True, rank_pattern={"value": 4}, alpha_pattern={r"1\..*query": 9})),
    "dora": ("llama", lora(use_dora=True, target_modules="all-linear")),
    "biases": ("distilbert", lora(bias="all", lora_bias=True, target_modules=["q_lin", "lin1"])),
    "turned": ("gpt2", lora(fan_in_fan_out=True, use_dora=True, target_modules=["c_attn", "c_fc"])),
    "tables": ("electra", lora(target_modules=["word_embeddings", "key"])),
    "joint": ("deberta", lora(modules_to_save=["pooler"])),
    "two_stacks": ("bart", lora(modules_to_save=["classification_head"])),
    "prompt": ("llama", learned(peft.PromptTuningConfig)),
    "p_tuning": ("roberta", learned(peft.PromptEncoderConfig, encoder_hidden_size=8)),
    "prefix": ("gpt2", learned(peft.PrefixTuningConfig, prefix_projection=True)),
}


@pytest.mark.parametrize("name", ADAPTERS)
def test_an_adapter_is_applied_to_its_base(name):
    family, config = ADAPTERS[name]
    adapted = adapt(write_checkpoint("base model", family, labels=0), config)
    assert_predicts_as("adapter", *adapted)


def test_an_adapter_finds_its_base_after_a_move_and_within_its_folder():
    adapted = adapt(write_checkpoint("before/bert", "bert").absolute(), lora(), "before/lora", safe_serialization=False)
    shutil.move("before", "after")
    assert_predicts_as("after/lora", *adapted)
    shutil.copytree("after/bert", "after/lora", dirs_exist_ok=True)
    shutil.rmtree("after/bert")
    assert_predicts_as("after/lora", *adapted)


def test_an_adapter_may_bring_more_tokens():
    base = write_checkpoint("bert", "bert", labels=0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(base)
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    tokenizer.add_tokens(["dogs"])
    model.resize_token_embeddings(len(tokenizer))
    adapted = peft.get_peft_model(model, lora(init_lora_weights=False)).eval()
    adapted.save_pretrained("adapter", save_embedding_layers=True)
    tokenizer.save_pretrained("adapter")
    assert_predicts_as("adapter", adapted, tokenizer)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"peft_type": "IA3"}, "peft_type"),
        ({"init_lora_weights": "pissa"}, "init_lora_weights"),
        ({"layer_replication": [[0, 2]]}, "layer_replication"),
        ({"a_later_variant": True}, "a_later_variant"),
        ({"base_model_name_or_path": "/nowhere/model"}, "base_model_name_or_path"),
        ({"base_model_name_or_path": "shallow"}, "layer.2.attention.self.query.lora_A"),
    ],
)
def test_an_adapter_that_cannot_be_applied_is_refused_by_name(changes, cause):
    adapt(write_checkpoint("bert", "bert", labels=0), lora())
    write_checkpoint("shallow", "bert", labels=0, num_hidden_layers=2)
    edit("adapter/adapter_config.json", **changes)
    file = write_rows("new.csv", ["text"], zip(TEXTS))
    assert cause in eigenscope("predict", file, "--model", "adapter", status=2).stderr


def test_an_adapter_without_a_layer_that_it_was_trained_with_is_refused():
    adapt(write_checkpoint("deberta", "deberta", labels=0), lora())
    file = write_rows("new.csv", ["text"], zip(TEXTS))
    assert "modules_to_save" in eigenscope("predict", file, "--model", "adapter", status=2).stderr


TASK = "[[task]]\nname = 'topic'\ntrain = '{0}/topic-train.jsonl'\neval = '{0}/topic-eval.jsonl'\n"
TASK += "head_labels = ['animal', 'place', 'thing']\n"


@pytest.mark.parametrize("config", [lora(), learned(peft.PromptTuningConfig)], ids=["lora", "prompt"])
def test_a_study_of_an_adapter_depends_on_both_folders(bench, config):
    adapted = adapt(write_checkpoint("bert", "bert", labels=0), config)
    study = "model = 'adapter'\n" + TASK.format(bench) + "[[method]]\nname = 'std'\nepochs = 1\nlearning_rate = 0\n"
    [run] = run_study(study)
    assert_predicts_as(run["folder"], *adapted)
    assert len(run_study(study)) == 1
    adapt("bert", config)
    assert len(run_study(study)) == 2
    write_checkpoint("bert", "bert", labels=0, initializer_range=0.5)
    assert len(run_study(study)) == 3


def test_a_trainers_adapters_are_imported(bench):
    base = write_checkpoint("llama", "llama", labels=0)
    adapted, tokenizer = adapt(base, lora())
    topics = ["animal", "place", "thing"]
    rows = [{**tokenizer(text), "label": topics.index(topic)} for text, _, topic in workbench.examples(16, 1)]
    settings = dict(max_steps=2, save_steps=1, learning_rate=1e-2, use_cpu=True, report_to=[], disable_tqdm=True)
    collator = transformers.DataCollatorWithPadding(tokenizer)
    transformers.Trainer(adapted, transformers.TrainingArguments("out", **settings), collator, rows).train()
    imported = f"[[import]]\npath = 'out'\nmethod = 'mine'\nseed = 1\nhead_labels = {topics}\n"
    study = TASK.format(bench).split("head_labels")[0] + imported
    [run] = run_study("model = 'llama'\n" + study)
    assert_predicts_as(run["folder"], adapted.eval(), tokenizer)

    write_checkpoint("other", "llama", labels=0, initializer_range=0.5)
    Path("study.toml").write_text("model = 'other'\n" + study)
    assert "whose weights are not" in eigenscope("run", "study.toml", "--workspace", "results", status=2).stderr


def test_predict_reads_all_that_the_folder_allows():
    write_checkpoint("model", "bert")
    rows = ["the " * 140 + "great cat", "the " * 300]
    assert_predicts_as("model", *load("model"), rows=rows[:1])
    edit("model/tokenizer_config.json", model_max_length=150)
    assert_predicts_as("model", *load("model"), rows=rows)
    assert "Cut 1 row to 150 tokens" in eigenscope("predict", "new.csv", "--model", "model").stderr


@pytest.mark.parametrize("labels", [1, 3])
def test_predict_takes_the_kind_of_a_head(labels):
    logits = logits_of(*load(write_checkpoint("model", "bert", labels=labels)))
    np.testing.assert_allclose(predict("model", "--kind", "multi-label"), logits.sigmoid(), atol=2e-5)
    wrong = "classification" if labels == 1 else "regression"
    eigenscope("predict", "new.csv", "--model", "model", "--kind", wrong, status=2)

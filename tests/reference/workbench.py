"""A tiny random BERT, small tasks that it can learn, and a real Trainer's output, for tests of whole studies."""

import json
import random
import sys
from pathlib import Path

import torch
import transformers

WORDS = {
    "bad": "awful poor dull weak sad",
    "good": "great fine lovely strong happy",
    "animal": "cat dog horse bird fish",
    "place": "town park river hill road",
    "thing": "book lamp chair cup door",
    "filler": "the a is was very quite and so it this",
}
WORDS = {kind: words.split() for kind, words in WORDS.items()}
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
VOCABULARY = SPECIAL + [word for words in WORDS.values() for word in words]


def examples(count, seed):
    """Each sentence has a mood and a topic, and either can be its label."""
    draw = random.Random(seed)
    for index in range(count):
        mood = ["bad", "good"][index % 2]
        topic = draw.choice(["animal", "place", "thing"])
        words = draw.choices(WORDS["filler"], k=draw.randint(0, 3)) + draw.choices(WORDS[mood], k=4)
        words.append(draw.choice(WORDS[topic]))
        draw.shuffle(words)
        yield " ".join(words), mood, topic


def write_data(folder):
    for split, count, seed in [("train", 160, 1), ("eval", 40, 2)]:
        rows = list(examples(count, seed))
        (folder / f"{split}.tsv").write_text("text\tlabel\n" + "".join(f"{text}\t{mood}\n" for text, mood, _ in rows))
        lines = [json.dumps({"text": text, "label": topic}) + "\n" for text, _, topic in rows]
        (folder / f"topic-{split}.jsonl").write_text("".join(lines))


def write_model(folder):
    config = transformers.BertConfig(
        vocab_size=len(VOCABULARY),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
        initializer_range=0.1,
    )
    transformers.BertModel(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": True}))


def run_trainer(folder):
    """Its head lists the labels in the reverse of sorted order, so that matching by position would show."""
    names = ["GOOD", "BAD"]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder / "model")
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder / "model", id2label=dict(enumerate(names)), label2id={name: index for index, name in enumerate(names)}
    )

    def encoded(count, seed):
        return [{**tokenizer(text), "label": names.index(mood.upper())} for text, mood, _ in examples(count, seed)]

    arguments = transformers.TrainingArguments(
        folder / "trainer",
        max_steps=20,
        save_steps=10,
        logging_steps=5,
        learning_rate=1e-2,
        per_device_train_batch_size=16,
        save_only_model=True,
        use_cpu=True,
        report_to=[],
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(model, arguments, train_dataset=encoded(160, 1), processing_class=tokenizer)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    predicted = trainer.predict(encoded(40, 2))
    expected = {
        "logits": predicted.predictions.tolist(),
        "accuracy": float((predicted.predictions.argmax(1) == predicted.label_ids).mean()),
        "losses": [line["loss"] for line in trainer.state.log_history if "loss" in line],
    }
    (folder / "trainer.json").write_text(json.dumps(expected))


def main(folder):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    write_data(folder)
    write_model(folder / "model")
    run_trainer(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

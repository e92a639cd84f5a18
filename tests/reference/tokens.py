"""Tokeniser folders, and the ids that transformers gives for them.

Each folder gets `<folder>.ids`, with one line for each row of `rows.jsonl`: its ids, a bar, and its type ids.
EIGENSCOPE_EXHAUSTIVE=1 adds every real text, every Unicode character and the system's translated messages, for the
folders in EXHAUSTED.
"""

import contextlib
import gettext
import json
import os
import random
import shutil
import sys
import unicodedata
from pathlib import Path

import sentencepiece
from described_tokenizers import PUBLISHED, make_described_folders
from huggingface_hub import hf_hub_download
from real_data import data_folder, read_all
from tokenizers import AddedToken, processors
from transformers import AutoTokenizer, PreTrainedTokenizerFast

EXHAUSTIVE = os.environ.get("EIGENSCOPE_EXHAUSTIVE") == "1"
EXHAUSTED = {
    "bert_json",
    "bert_vocab",
    "bert_cased",
    "roberta_json",
    "roberta_merges",
    "deberta_v3_model",
    "deberta_v3_json",
    "modernbert",
    *PUBLISHED,
}
BERT = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"

ODD_TEXTS = [
    "Crème brûlée, naïve façade; A\u030angstro\u0308m ÅNGSTRÖM ß ẞ İstanbul ΟΔΟΣ ǅ ﬁ ½ … ™ Ｆｕｌｌ",
    "中文字符和English混排。日本語のテキスト、한국어 텍스트 ภาษาไทย हिन्दी العَرَبِيَّة עִבְרִית Привет",
    "😀 👩\u200d👩\u200d👧 👍🏽 🇩🇪 ❤\ufe0f 🫠 a😀b",
    "nul\x00 bell\x07 escape\x1b delete\x7f next\x85line soft\xadhyphen zero\u200bwidth \ufeffmark \ufffd \ue000",
    "  two  spaces \t tab\nline\r\nend\x0bv\x0cf\x1cs no\xa0break thin\u2009wide\u3000 \u2028 \u180e \u202f  ",
    "[CLS] a [SEP]b[MASK] [mask] [UNK] [PAD][PAD] [unused1] [ MASK ]",
    "<s> a </s>b<mask> and  <mask>  <unk> <pad><s> <MASK> <|endoftext|> <0x41> ▁under▁▁score ##ing",
    "I'm he's THEY'RE we'll 'd 't '' don’t 1,234.50 3rd x²+y³ $5 a_b a--b ...?! <tag/> `~^|",
    "a" * 100 + " " + "a" * 101 + " " + "é" * 100 + " " + "ab" * 300,
    "Eigenscope eigenscope eigenscopes (eigenscope) REPINA xREPINA  <entity>  next<entity>",
    "Ｔｏｋｙｏ ｶﾞｷﾞ ㈱ ㌔ ① Ⅷ ﷺ ﬃ\u0301 e\u0301\u0323 ａ\u0301 \u1112\u1161\u11ab कि क्षि น้ำ Tiếng Việt ١٢٣ ௧  7  ",
    " ",
    "\u200b",
    "x",
]


def odd_rows():
    rows = [(text, None, 512) for text in ODD_TEXTS]
    rows += [(first, second, 64) for first, second in zip(ODD_TEXTS, ODD_TEXTS[1:], strict=False)]
    lengths = range(1, 13)
    rows += [("a " * m + "b", "c " * n + "d", limit) for m in lengths for n in lengths for limit in (6, 11, 12)]
    rows += [(ODD_TEXTS[0], None, limit) for limit in (3, 4, 9)]
    generator = random.Random(1)
    pieces = [*"".join(ODD_TEXTS), *" ".join(ODD_TEXTS).split(" ")]
    rows += [("".join(generator.choices(pieces, k=generator.randint(1, 12))), None, 128) for _ in range(1500)]
    return rows


def character_rows(codes):
    codes = [code for code in codes if unicodedata.category(chr(code)) != "Cs"]
    return [(" ".join(f"a{chr(code)}b" for code in codes[at : at + 16]), None, 512) for at in range(0, len(codes), 16)]


def translated_rows():
    """Programs' messages as people translated them: real text in as many languages as the system has."""
    texts = set()
    for path in sorted(Path("/usr/share/locale").glob("*/LC_MESSAGES/*.mo")):
        with path.open("rb") as file, contextlib.suppress(ValueError, IndexError):
            texts.update(gettext.GNUTranslations(file)._catalog.values())
    return [(text, None, 100_000) for text in sorted(texts) if text]


def write_json(path, value):
    path.write_text(json.dumps(value))


def make_folder(folder, model_type, files, settings=None):
    folder.mkdir()
    write_json(folder / "config.json", {"model_type": model_type})
    for file in files:
        shutil.copy(file, folder)
    if settings is not None:
        write_json(folder / "tokenizer_config.json", settings)
    return folder


def from_hub(model, *names):
    return [hf_hub_download(model, name) for name in names]


def resave(source, folder, extend=False):
    tokenizer = AutoTokenizer.from_pretrained(source)
    if extend:
        tokenizer.add_tokens(["Eigenscope", AddedToken("REPINA", single_word=True, normalized=False)])
        tokenizer.add_tokens([AddedToken("<entity>", lstrip=True, rstrip=True, special=True, normalized=False)])
    tokenizer.save_pretrained(folder)
    shutil.copy(source / "config.json", folder)


def make_deberta_v1(folder, roberta):
    """Its published vocabulary is GPT-2's with other special tokens, as RoBERTa's is."""
    names = {"<s>": "[CLS]", "</s>": "[SEP]", "<unk>": "[UNK]", "<pad>": "[PAD]", "<mask>": "[MASK]"}
    vocabulary = json.loads((roberta / "vocab.json").read_text())
    make_folder(folder, "deberta", [roberta / "merges.txt"], {"do_lower_case": False})
    write_json(folder / "vocab.json", {names.get(token, token): id for token, id in vocabulary.items()})


def train_sentencepiece(folder, settings):
    """A small model in DeBERTa's layout, so that the unigram path is tested without the real data."""
    make_folder(folder, "deberta-v2", [], settings)
    with (folder / "spm.model").open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter((Path(__file__).parents[2] / "LICENSE").read_text().splitlines()),
            model_writer=model,
            vocab_size=600,
            minloglevel=2,
            num_threads=1,
            **{f"{role}_id": id for id, role in enumerate(("pad", "bos", "eos", "unk"))},
            **{"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"},
        )


def make_folders(out):
    bert = make_folder(out / "bert_json", "bert", from_hub(BERT, "tokenizer.json", "tokenizer_config.json"))
    make_folder(out / "bert_vocab", "bert", from_hub(BERT, "vocab.txt"))
    accents = {
        "do_lower_case": True,
        "strip_accents": False,
        "tokenize_chinese_chars": False,
        "truncation_side": "left",
    }
    make_folder(out / "bert_settings", "bert", from_hub(BERT, "vocab.txt"), accents)
    make_folder(
        out / "bert_cased", "bert", from_hub("google-bert/bert-base-cased", "vocab.txt", "tokenizer_config.json")
    )
    generic = {"tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": False}
    make_folder(out / "bert_generic", "bert", from_hub(BERT, "tokenizer.json"), generic)
    resave(bert, out / "bert_extended", extend=True)
    lowering = make_folder(out / "sentence_lowered", "bert", [])
    shutil.copytree(out / "bert_cased", lowering, dirs_exist_ok=True)
    write_json(lowering / "sentence_bert_config.json", {"max_seq_length": 128, "do_lower_case": True})
    stated = make_folder(out / "class_in_config", "roberta", from_hub(BERT, "vocab.txt"), {"do_lower_case": True})
    write_json(stated / "config.json", {"model_type": "roberta", "tokenizer_class": "BertTokenizer"})

    make_folder(out / "roberta_json", "roberta", from_hub(ROBERTA, "tokenizer.json", "tokenizer_config.json"))
    roberta = make_folder(out / "roberta_merges", "roberta", from_hub(ROBERTA, "vocab.json", "merges.txt"))
    make_folder(
        out / "roberta_prefixed", "roberta", from_hub(ROBERTA, "vocab.json", "merges.txt"), {"add_prefix_space": True}
    )
    resave(roberta, out / "roberta_extended", extend=True)
    make_folder(
        out / "bart_json", "bart", from_hub("facebook/bart-large-mnli", "tokenizer.json", "tokenizer_config.json")
    )
    make_deberta_v1(out / "deberta_v1", roberta)

    train_sentencepiece(out / "unigram_model", {})
    train_sentencepiece(out / "unigram_settings", {"do_lower_case": True, "split_by_punct": True})
    resave(out / "unigram_model", out / "unigram_extended", extend=True)
    if data := data_folder():
        published = data / "tokenizers"
        deberta = make_folder(out / "deberta_v3_model", "deberta-v2", (published / "deberta-v3-large").iterdir())
        resave(deberta, out / "deberta_v3_json")
        make_folder(
            out / "bart_resaved", "bart", [*(published / "bart-base/resaved").iterdir(), roberta / "merges.txt"]
        )


def write_ids(folder, rows):
    # SmolLM2 was trained with the Digits step of its tokenizer.json, which transformers 5's GPT2Tokenizer drops.
    tokenizer = (PreTrainedTokenizerFast if folder.name == "smollm2" else AutoTokenizer).from_pretrained(folder)
    if folder.name == "deberta_v1":
        # The checkpoints were trained with one separator between the texts; transformers 5 writes two.
        tokenizer.backend_tokenizer.post_processor = processors.BertProcessing(
            ("[SEP]", tokenizer.sep_token_id), ("[CLS]", tokenizer.cls_token_id)
        )
    batches = {}
    for index, (_, pair, limit) in enumerate(rows):
        batches.setdefault((pair is not None, limit, index // 20_000), []).append(index)
    lines = [""] * len(rows)
    for (paired, limit, _), indices in batches.items():
        texts = [[rows[index][side] for index in indices] for side in range(1 + paired)]
        if folder.name == "sentence_lowered":
            # What sentence-transformers does before it calls the tokeniser.
            texts = [[text.lower() for text in side] for side in texts]
        encoded = tokenizer(
            *texts, truncation=True, max_length=limit, return_token_type_ids=True, return_attention_mask=False
        )
        for index, ids, types in zip(indices, encoded["input_ids"], encoded["token_type_ids"], strict=True):
            lines[index] = f"{' '.join(map(str, ids))}|{''.join(map(str, types))}\n"
    folder.with_suffix(".ids").write_text("".join(lines))


def main(out):
    make_folders(out)
    make_described_folders(out, (Path(__file__).parents[2] / "LICENSE").read_text().splitlines(), EXHAUSTIVE)
    real = [(text, pair) for rows in read_all().values() for text, pair, _ in rows] if data_folder() else []
    sample = odd_rows() + character_rows([*range(0x500), *range(0x500, 0x20000, 29), *range(0x20000, 0x110000, 997)])
    sample += [(text, pair, 128) for text, pair in real[::60]]
    rest = []
    if EXHAUSTIVE:
        rest = character_rows(range(0x110000)) + translated_rows() + [(text, pair, 100_000) for text, pair in real]
    (out / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in sample + rest))
    for folder in sorted(path for path in out.iterdir() if path.is_dir()):
        write_ids(folder, sample + rest if folder.name in EXHAUSTED else sample)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

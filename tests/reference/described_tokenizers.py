"""Tokeniser folders whose steps come from tokenizer.json: published ones, and ones with other models' steps."""

import json
import shutil
from pathlib import Path

from huggingface_hub import snapshot_download
from tokenizers import Regex, Tokenizer, models, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre
from tokenizers import processors as post
from transformers import CamembertTokenizer, LlamaTokenizer, PreTrainedTokenizerFast, Qwen2Tokenizer

PUBLISHED = {
    "xlm_roberta": "FacebookAI/xlm-roberta-base",
    "multilingual_minilm": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
    "gpt2": "distilbert/distilgpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
LLAMA3_WORDS = r"(?i:'s|'t|'re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


def copy_published(name, folder):
    source = Path(snapshot_download(name, allow_patterns=FILES))
    folder.mkdir()
    for file in FILES:
        if (source / file).exists():
            shutil.copy(source / file, folder)


def save(tokenizer, folder, model_type):
    if isinstance(tokenizer, Tokenizer):
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=tokenizer)
    tokenizer.save_pretrained(folder)
    (folder / "config.json").write_text(json.dumps({"model_type": model_type}))


def trained(model, trainer, texts):
    tokenizer = Tokenizer(model)
    tokenizer.pre_tokenizer = pre.Metaspace()
    tokenizer.train_from_iterator(texts, trainer)
    return json.loads(tokenizer.to_str())["model"]


def assembled(model, normalizer, pre_tokenizer, post_processor=None, special=()):
    tokenizer = Tokenizer(model)
    tokenizer.normalizer, tokenizer.pre_tokenizer, tokenizer.post_processor = normalizer, pre_tokenizer, post_processor
    tokenizer.add_special_tokens(list(special))
    return tokenizer


def make_byte_level(out):
    gpt2 = json.loads((out / "gpt2/tokenizer.json").read_text())["model"]
    # With few merges, many words of the vocabulary are reached only by taking them whole.
    vocabulary, merges = gpt2["vocab"], [tuple(merge.split(" ")) for merge in gpt2["merges"][:3000]]
    save(Qwen2Tokenizer(vocab=vocabulary, merges=merges), out / "like_qwen", "qwen2")
    words = pre.Sequence([pre.Split(Regex(LLAMA3_WORDS), "isolated"), pre.ByteLevel(False, use_regex=False)])
    start = "<|endoftext|>"
    template = post.TemplateProcessing(f"{start} $A", f"{start} $A {start}:1 $B:1", [(start, vocabulary[start])])
    model = models.BPE(vocabulary, merges, ignore_merges=True)
    save(assembled(model, None, words, post.Sequence([post.ByteLevel(), template])), out / "like_llama3", "llama")


def make_character_level(out, texts):
    special = SPECIAL + [f"<0x{byte:02X}>" for byte in range(256)]
    bpe = trained(
        models.BPE(), trainers.BpeTrainer(vocab_size=1200, special_tokens=special, show_progress=False), texts
    )
    vocabulary, merges = bpe["vocab"], list(map(tuple, bpe["merges"]))
    save(LlamaTokenizer(vocab=vocabulary, merges=merges, add_bos_token=True), out / "like_llama2", "llama")
    marks = norm.Sequence([norm.NFKC(), norm.Prepend("▁"), norm.Replace(" ", "▁")])
    model = models.BPE(vocabulary, merges, unk_token="<unk>", fuse_unk=True)
    save(assembled(model, marks, None, special=SPECIAL), out / "marked_by_normalizer", "llama")
    splits = [
        pre.Split("e", "merged_with_next"),
        pre.Split(Regex("[aeiou]"), "merged_with_previous"),
        pre.Split(Regex(r"\S+"), "removed", invert=True),
        pre.Punctuation("contiguous"),
        pre.Digits(),
        pre.Metaspace(prepend_scheme="always"),
    ]
    plain = norm.Sequence([norm.NFKD(), norm.Lowercase(), norm.Strip()])
    model = models.BPE(vocabulary, merges, unk_token="<unk>")
    save(assembled(model, plain, pre.Sequence(splits)), out / "every_split", "llama")


def make_unigrams(out):
    published = Tokenizer.from_file(str(out / "xlm_roberta/tokenizer.json"))
    # The commonest pieces are enough, and load far sooner.
    pieces = list(map(tuple, json.loads(published.to_str())["model"]["vocab"][:20_000]))
    single_spaces = norm.Sequence([published.normalizer, norm.Replace(Regex(" {2,}"), " ")])
    e5 = assembled(models.Unigram(pieces, 3), single_spaces, pre.Metaspace(), published.post_processor, SPECIAL[:4])
    save(e5, out / "like_e5", "bert")
    save(CamembertTokenizer(vocab=pieces), out / "like_camembert", "camembert")


def make_described_folders(out, texts, exhaustive):
    for folder, name in (PUBLISHED | ({"modernbert": "answerdotai/ModernBERT-base"} if exhaustive else {})).items():
        copy_published(name, out / folder)
    make_byte_level(out)
    make_character_level(out, texts)
    make_unigrams(out)

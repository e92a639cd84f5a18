"""Small files of pairs, and a tiny model of sentence-transformers."""

import json
import random

import workbench
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

CONTENT = [word for kind, words in workbench.WORDS.items() if kind != "filler" for word in words]


def triplets(count, seed):
    """A query, a document with its words and others, and two unrelated documents. No text occurs twice."""
    draw = random.Random(seed)

    def document(words):
        words = [*words, *draw.choices(workbench.WORDS["filler"], k=draw.randint(4, 9))]
        return " ".join(draw.sample(words, len(words)))

    queries = list(dict.fromkeys(tuple(draw.sample(CONTENT, 4)) for _ in range(2 * count)))[:count]
    return [
        (" ".join(query), document(query[:3]), *(document(draw.sample(CONTENT, 3)) for _ in range(2)))
        for query in queries
    ]


def scored_pairs(count, seed):
    """The score is the number of words that both texts have, from 0 to 4."""
    draw = random.Random(seed)
    rows = []
    for row in range(count):
        words = draw.sample(CONTENT, 8)
        rows.append((" ".join(words[:4]), "the " + " ".join(words[4 - row % 5 : 8 - row % 5]), float(row % 5)))
    return rows


def sentence_model(bench, folder="sentences", layers=(), include_prompt=True, pooling="mean", dropout=0.0, **options):
    rates = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
    encoder = modules.Transformer(str(bench / "model"), max_seq_length=12, config_kwargs=rates)
    model = SentenceTransformer(modules=[encoder, modules.Pooling(32, pooling, include_prompt), *layers], **options)
    model.save(folder, create_model_card=False)
    return SentenceTransformer(folder)


def events_of(folder, kind):
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [event for event in events if event["type"] == kind]

"""Reads the data sets and evaluators of sentence-transformers as the rows of a retrieval or similarity task."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ._states import plain

_LABEL_COLUMNS = ("label", "labels", "score", "scores")
# The number of training texts of each class that an evaluation text is searched for among, as in a study.
_DOCUMENTS_PER_CLASS = 20

Prompts = str | Mapping[str, Any] | None


@dataclasses.dataclass
class Pairs:
    """`kind` is None for rows that cannot be scored. Each row has the keys of a `row` message."""

    kind: str | None
    rows: list[dict[str, Any]]
    documents: list[str] = dataclasses.field(default_factory=list)
    prompts: tuple[str, str] = ("", "")

    @property
    def seconds(self) -> list[str]:
        return self.documents or [row["text_pair"] for row in self.rows]


def _prompt(prompts: Prompts, name: str, column: str) -> str:
    """A trainer's prompts may be given by data set, by column, or by both."""
    for key in (name, column):
        prompts = prompts.get(key, prompts) if isinstance(prompts, Mapping) else prompts
    return prompts if isinstance(prompts, str) else ""


def training_pairs(dataset: Any, prompts: Prompts = None) -> Pairs:
    """As in sentence-transformers, the columns count by their order. A stream has no rows to give."""
    pairs = Pairs(None, [])
    for name, part in dataset.items() if isinstance(dataset, Mapping) else [("", dataset)]:
        for row in part if hasattr(part, "__len__") else []:
            label = next((plain(row[key]) for key in _LABEL_COLUMNS if key in row), None)
            columns = [key for key in row if key not in (*_LABEL_COLUMNS, "dataset_name") and isinstance(row[key], str)]
            texts = [row[column] for column in columns]
            message: dict[str, Any] = dict(zip(("text", "text_pair"), texts, strict=False))
            if texts[2:]:
                message["negatives"] = texts[2:]
            if isinstance(label, int | float | str):
                message["label"] = str(int(label) if isinstance(label, bool) else label)
            if not pairs.rows:
                is_scored = len(texts) == 2 and isinstance(label, int | float)
                searches = "label" in message if len(texts) == 1 else label is None
                pairs.kind = "similarity" if is_scored else "retrieval" if searches else None
                pairs.prompts = _prompt(prompts, name, columns[0]), _prompt(prompts, name, columns[:2][-1])
            pairs.rows.append(message)
    return pairs


def _search(answers: Mapping[str, Sequence[str]], documents: Sequence[str], prompts: tuple[str, str]) -> Pairs:
    places = {text: place for place, text in enumerate(dict.fromkeys(documents))}
    rows = []
    for query, relevant in answers.items():
        # A grade of −1 keeps a query from finding its own text.
        grades = {places[query]: -1} if query in places else {}
        grades |= {places[text]: 1 for text in relevant}
        if relevant:
            rows.append({"text": query, "label": "|".join(f"{place}:{grades[place]}" for place in sorted(grades))})
    return Pairs("retrieval", rows, list(places), prompts)


def _of_dataset(dataset: Any, train: Pairs, prompts: Prompts) -> Pairs:
    pairs = training_pairs(dataset, prompts)
    if pairs.kind != "retrieval":
        return pairs
    answers: dict[str, list[str]] = {}
    if "text_pair" in pairs.rows[0]:
        for row in pairs.rows:
            answers.setdefault(row["text"], []).append(row["text_pair"])
        documents = [text for row in pairs.rows for text in (row["text_pair"], *row.get("negatives", ()))]
        return _search(answers, documents, pairs.prompts)
    by_class: dict[str, list[str]] = {}
    for row in train.rows:
        if len(texts := by_class.setdefault(row.get("label", ""), [])) < _DOCUMENTS_PER_CLASS:
            texts.append(row["text"])
    answers = {row["text"]: by_class.get(row["label"], []) for row in pairs.rows}
    return _search(answers, [text for texts in by_class.values() for text in texts], pairs.prompts)


def _candidates(source: Any, train: Pairs, prompts: Prompts, named_prompts: Mapping[str, str]) -> Iterator[Pairs]:
    if isinstance(source, Mapping) and source:
        name = next(iter(source))
        yield _of_dataset({name: source[name]}, train, prompts)
    elif isinstance(source, tuple) or hasattr(source, "evaluators"):
        for part in getattr(source, "evaluators", source):
            yield from _candidates(part, train, prompts, named_prompts)
    elif hasattr(source, "relevant_docs"):
        texts = dict(zip(source.corpus_ids, source.corpus, strict=True))
        answers = {
            query: [texts[own] for own in source.relevant_docs[key] if own in texts]
            for key, query in zip(source.queries_ids, source.queries, strict=True)
        }
        first = source.query_prompt or named_prompts.get(source.query_prompt_name or "query") or ""
        second = source.corpus_prompt or named_prompts.get(source.corpus_prompt_name or "document") or ""
        yield _search(answers, source.corpus, (first, second))
    elif hasattr(source, "sentences2"):
        scores = source.scores if hasattr(source, "scores") else source.labels
        rows = zip(source.sentences1, source.sentences2, map(float, scores), strict=True)
        yield _of_dataset([dict(zip(("first", "second", "score"), row, strict=True)) for row in rows], train, prompts)
    elif hasattr(source, "anchors"):
        triplets = zip(source.anchors, source.positives, source.negatives, strict=True)
        yield _of_dataset(
            [dict(zip(("anchor", "positive", "negative"), row, strict=True)) for row in triplets], train, prompts
        )
    elif hasattr(source, "__len__"):
        yield _of_dataset(source, train, prompts)


def evaluation_pairs(source: Any, train: Pairs, prompts: Prompts, named_prompts: Mapping[str, str]) -> Pairs | None:
    """`source` is a data set, an evaluator or a tuple of them. The first of the training rows' kind is preferred."""
    usable = [pairs for pairs in _candidates(source, train, prompts, named_prompts) if len(pairs.rows) > 1]
    return min(usable, key=lambda pairs: (pairs.kind is None, pairs.kind != train.kind), default=None)

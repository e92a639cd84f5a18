"""Writes the QNLI questions and answers that the studies of REPINA's defaults search."""

import json
from pathlib import Path

folder = Path(__file__).parent / "data"
questions: dict[str, str] = {}
for row in json.loads((folder / "qnli/pcp_subset/train.json").read_text()).values():
    if row["label"] == "entailment":
        questions.setdefault(row["text_b"], row["text_a"])
lines = [json.dumps({"query": question, "document": answer}) + "\n" for answer, question in questions.items()]
(folder / "search-choice.jsonl").write_text("".join(lines[:400]))
(folder / "search.jsonl").write_text("".join(lines[400:800]))

"""`eigenscope compare`, against `transformers`, and its interactive maps in a real browser."""

import json
import shutil
from pathlib import Path

import eigenscope as package
import numpy as np
import peft
import pytest
import torch
import transformers
from browser import chromium
from checkpoints import eigenscope
from measures import cka
from sentence_transformers import SentenceTransformer
from sklearn.metrics import ndcg_score

TOPICS = ("tennis", "football", "budget", "weather", "cooking")
WORDS = [[topic, *(topic + letter * 4 for letter in "bcdfghjklmn")] for topic in TOPICS]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word for own in WORDS for word in own)]
HOSTILE = '</script><img src=x onerror=alert(1)> "quoted" &amp;'


def topic_texts():
    random = np.random.default_rng(0)
    return [" ".join([own[0], *random.choice(own[1:], 5)]) for own in WORDS for _ in range(60)]


TEXTS = topic_texts()


def write_bert(folder, merge=False, noise=0.0, labels=None, **shape):
    """Words of one topic have near embeddings. With `merge`, those of football become those of tennis."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64} | shape
    names = {"id2label": dict(enumerate(labels))} if labels else {}
    config = transformers.BertConfig(vocab_size=len(VOCABULARY), max_position_embeddings=64, **sizes, **names)
    body = transformers.BertModel(config)
    with torch.no_grad():
        table = body.embeddings.word_embeddings.weight
        table[5:] += 0.1 * torch.randn(len(TOPICS), config.hidden_size).repeat_interleave(12, 0)
        table[17:29] = table[5:17] if merge else table[17:29]
        for weight in body.encoder.parameters():
            weight += noise * torch.randn_like(weight)
    model = transformers.BertForSequenceClassification(config) if labels else body
    model.base_model.load_state_dict(body.state_dict())
    model.save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: index for index, word in enumerate(VOCABULARY)}).save_pretrained(folder)
    return model.eval()


def mean_states(model, layer):
    inputs = transformers.AutoTokenizer.from_pretrained("base")(TEXTS, return_tensors="pt")
    with torch.no_grad():
        return model.base_model(**inputs, output_hidden_states=True).hidden_states[layer].mean(1).double().numpy()


@pytest.fixture(autouse=True)
def base(in_own_folder):
    Path("texts.txt").write_text("\n".join(TEXTS) + "\n")
    return write_bert("base")


def compare(*arguments, status=0):
    done = eigenscope("compare", *arguments, "--workspace", "results", "--precision", "fp32", "--json", status=status)
    return json.loads(done.stdout) if status == 0 else done.stderr


def of_kind(findings, kind):
    return [found for found in findings if found["kind"] == kind]


def test_the_weights_and_vectors_moved_as_in_transformers(base):
    tuned = write_bert("tuned", noise=0.03, labels=["calm", "angry"])
    (change,) = of_kind(compare("base", "tuned", "--texts", "texts.txt"), "change")
    moved = []
    for own, start in zip(tuned.bert.encoder.layer, base.encoder.layer, strict=True):
        after, before = (torch.nn.utils.parameters_to_vector(layer.parameters()).detach() for layer in (own, start))
        moved.append(float((after - before).norm() / before.norm()))
    np.testing.assert_allclose(change["weight_change"], [0, *moved], rtol=1e-4)

    results = package.open("results")
    run = results.runs().run[0]
    probe = results.embeddings(run, layer=1).rows.row
    ckas = [cka(mean_states(base, layer)[probe], mean_states(tuned, layer)[probe]) for layer in range(3)]
    assert (change["layer"], change["cka"]) == (np.argmin(ckas), pytest.approx(min(ckas), abs=1e-4))
    # Texts without labels get the head's predictions, and no score.
    inputs = transformers.AutoTokenizer.from_pretrained("base")(TEXTS, return_tensors="pt")
    assert list(results.embeddings(run).rows.prediction) == [
        ["calm", "angry"][own] for own in tuned(**inputs).logits.argmax(1)
    ]
    assert results.runs().score.isna().all() and not results.runs().failed.any()


def test_a_planted_merge_is_found_and_an_unchanged_model_has_no_group_and_the_same_map():
    write_bert("merged", merge=True)
    shutil.copytree("base", "same")
    findings = compare("base", "merged", "same", "--texts", "texts.txt")
    (group,) = of_kind(findings, "group")
    assert (group["series"], group["change"], group["rows"]) == ("merged", "merged", list(range(120)))
    assert {"tennis", "football"} <= set(group["words"]) and group["example"] in group["rows"]
    points = {
        title: own[["x", "y"]].to_numpy()
        for title, own in package.open("results").figure("maps").frame.groupby("panel")
    }
    np.testing.assert_array_equal(points["same [MEAN]"], points["Pre-trained [MEAN]"])
    assert not np.allclose(points["merged [MEAN]"], points["Pre-trained [MEAN]"])


def test_a_model_of_another_shape_is_compared_by_what_it_has_and_embeds_in_its_own_way():
    narrow = write_bert("narrow", hidden_size=16, num_hidden_layers=4, initializer_range=0.3)
    model = SentenceTransformer("narrow")
    model[1].pooling_mode = "cls"
    model.save("narrow")
    Path("faq.tsv").write_text(
        "query\tanswer\n" + "".join(f"{TEXTS[row]}\t{TEXTS[row + 1]}\n" for row in range(0, 300, 10))
    )
    findings = compare("base", "narrow", "--texts", "texts.txt", "--retention", "faq.tsv", "--trace")
    assert of_kind(findings, "change")[0]["weight_change"] == [] and not of_kind(findings, "collapse")
    model = SentenceTransformer("narrow")
    cosines = model.similarity(model.encode(TEXTS[0::10]), model.encode(TEXTS[1::10])).numpy()
    (kept,) = [found for found in of_kind(findings, "retention") if found["on"] == "faq"]
    assert kept["after"] == pytest.approx(ndcg_score(np.eye(30), cosines, k=10), abs=1e-4)

    results = package.open("results")
    middle = results.embeddings(results.runs().run[0], layer=1, pooling="mean")
    np.testing.assert_allclose(middle.vectors, mean_states(narrow, 2)[middle.rows.row], atol=1e-4)
    assert "architecture" in eigenscope("trace", f"results/runs/{results.runs().run[0]}", status=2).stderr
    eigenscope("report", "results", "--out", "report")


def test_an_adapter_a_trainers_folder_and_a_run_serve_as_models(bench, base):
    config = peft.LoraConfig(target_modules=["query"], init_lora_weights=False)
    adapted = peft.get_peft_model(transformers.BertModel.from_pretrained("base"), config)
    adapted.save_pretrained("adapter")
    (change,) = of_kind(compare("base", "adapter", "--texts", "texts.txt", "--name", "adapter"), "change")
    assert change["weight_change"][0] == 0 < change["weight_change"][1]
    results = package.open("results")
    vectors = results.embeddings(results.runs().run[0], pooling="mean").vectors
    np.testing.assert_allclose(vectors, mean_states(adapted.merge_and_unload().eval(), 2), atol=1e-4)

    for step in (5, 10):
        write_bert(f"out/checkpoint-{step}", noise=step / 200)
        Path(f"out/checkpoint-{step}/trainer_state.json").write_text(
            json.dumps({"global_step": step, "max_steps": 10, "log_history": []})
        )
    compare("base", "out", "--name", "trainer")
    assert set(package.open("results", "trainer").values(name="rankme").step) == {0, 5, 10}
    (same,) = of_kind(compare("out", "out/checkpoint-10", "--name", "as base"), "change")
    assert same["weight_change"] == [0, 0, 0]

    trained = package.open(bench / "results").runs()
    compare(
        bench / "model",
        bench / "results/runs" / trained.run[0],
        "--texts",
        bench / "eval.tsv",
        "--name",
        "run",
        "--trace",
    )
    values = package.open("results", "run").values(split="eval", step="last").set_index("name").value
    assert values["accuracy"] == values["mix_1_accuracy"] == pytest.approx(trained.score[0])


def test_no_text_is_left_out_for_want_of_a_label_and_mistakes_are_named():
    write_bert("tuned", noise=0.03, labels=["calm", "angry"])
    Path("some.csv").write_text(
        "text,label\n" + "".join(f"{text},{['a', 'b', ''][row % 3]}\n" for row, text in enumerate(TEXTS))
    )
    compare("base", "tuned", "--texts", "some.csv")
    results = package.open("results")
    assert list(results.embeddings(results.runs().run[0]).rows.text) == TEXTS
    assert "named twice" in compare("base", "tuned", "tuned", status=2)
    assert "no folder ./a/b/c" in compare("base", "./a/b/c", status=2)
    assert "missing.txt" in compare("base", "tuned", "--texts", "missing.txt", status=2)
    study = 'model = "base"\n[[task]]\nname = "t"\neval = "texts.txt"\nno_labels = true\n[[method]]\nname = "std"'
    Path("study.toml").write_text(study)
    assert "cannot be trained" in eigenscope("run", "study.toml", "--workspace", "results", status=2).stderr


def test_the_reports_map_works_in_a_browser_and_has_texts_only_when_asked():
    write_bert("merged", merge=True)
    texts = [f"{TEXTS[0]} {HOSTILE}", *TEXTS[1:]]
    results = package.compare(
        "base", "merged", texts=texts, labels=[f"<i>{TOPICS[row // 60]}" for row in range(300)], workspace="results"
    )
    assert "group" in set(results.findings().kind)
    eigenscope("report", "results", "--out", "plain")
    for page in (results.map().page, *(file.read_text(errors="ignore") for file in Path("plain").glob("[!.]*"))):
        assert "onerror" not in page and not any(text in page for text in TEXTS)
    eigenscope("report", "results", "--out", "full", "--texts")
    shutil.move("full/index.html", "index.html")
    Path("notebook.html").write_text(results.map(texts=True)._repr_html_())

    with chromium() as page:
        page.open("index.html")
        page.value("var root = document.querySelector('.map'), map = root.map; root.scrollIntoView()")
        page.wait_for("map.written?.length >= 5")
        assert set(TOPICS) <= {word for label in page.value("map.written") for word in label["text"].split(", ")}
        on_page = "(([x, y], box) => [x + box.x + 1, y + box.y + 1])"
        on_page += "(map.placer()(map.x[0], map.y[0]), map.canvas.getBoundingClientRect())"
        first = page.value(on_page)
        page.mouse("mouseWheel", first, deltaX=0, deltaY=-1800)
        page.wait_for("map.view.zoom > 20")
        page.mouse("mouseMoved", page.value(on_page))
        page.wait_for("map.hovered === 0")
        assert page.value("map.tip.innerText") == f"<i>tennis, row 0\n{texts[0]}"
        assert all(label["text"].startswith("tennis ") for label in page.value("map.written"))

        page.click("root.querySelector('input')")
        page.send("Input.insertText", text="FOOTBALL")
        assert page.value("map.count.value") == "60 of 300"
        page.click("root.querySelectorAll('button')[1]")
        page.wait_for("map.x === map.data.frames[1].x")
        assert page.value(on_page) != first and page.value("root.querySelectorAll('img, i').length") == 0

        page.open("notebook.html")
        assert page.value("document.querySelector('iframe').srcdoc") == results.map(texts=True).page
        assert page.faults() == []

"""`eigenscope.open`, against the workspace's files."""

import json
from xml.etree import ElementTree

import eigenscope
import h5py
import numpy as np
import pytest


@pytest.fixture
def stored(bench):
    (folder,) = (bench / "results/runs").iterdir()
    return folder, json.loads((folder / "run.json").read_text())


def test_frames(bench, stored):
    results, (_, record) = eigenscope.open(bench / "results"), stored
    run = results.runs().iloc[0]
    assert (run.run, run.score, run.learning_rate) == (record["id"], record["scores"]["eval"]["accuracy"], 1e-2)
    rankme = results.values(name="rankme", step="last", layer="top", pooling="cls")
    assert (rankme.value.item(), rankme.n.item()) == (record["diversity"]["eval"]["cls"]["rankme"], 24)
    assert {"kind", "text"} <= set(results.findings().columns)


def test_embeddings(study, stored):
    results, (folder, record) = eigenscope.open("results"), stored
    with h5py.File(folder / "snapshots/20.h5") as snapshot:
        np.testing.assert_array_equal(results.embeddings(record["id"][:5], pooling="mean"), snapshot["eval/mean"])
        spectrum = snapshot["eval/spectra/cls/gram"][1]
    # The study did not keep this layer, so it is computed from the weights.
    lower = results.embeddings(record["id"], layer=1).vectors
    assert np.linalg.eigvalsh(lower @ lower.T)[-1] == pytest.approx(spectrum[0], rel=1e-4)
    assert len(results.embeddings(record["id"], split="train").rows) == 160


def test_tables_and_figures_show_themselves(bench, stored):
    results = eigenscope.open(bench / "results")
    assert {"comparison", "scores"} <= set(results.contents()["tables"])
    table = results.table("scores-all-runs")
    assert table.frame["REPINA-I"].item() == pytest.approx(100 * stored[1]["scores"]["eval"]["accuracy"])
    assert "<table" in table._repr_html_()
    figure = results.figure("spectrum")
    assert ElementTree.fromstring(figure._repr_svg_()).tag.endswith("svg")
    assert np.isclose(figure.frame.y, stored[1]["diversity"]["eval"]["cls"]["eigenvalues"][0]).any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda results: eigenscope.open("nowhere"), "does not exist"),
        (lambda results: results.values(name="rank_me"), "did you mean 'rankme'"),
        (lambda results: results.figure("spectra"), "did you mean 'spectrum'"),
        (lambda results: results.embeddings("", step=3), r"steps \[0, 10, 20\]"),
    ],
)
def test_a_mistake_is_named(bench, call, cause):
    with pytest.raises(eigenscope.Error, match=cause):
        call(eigenscope.open(bench / "results"))

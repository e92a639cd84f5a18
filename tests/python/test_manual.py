import re
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """GitHub's names for the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    def leads_somewhere(path, anchor):
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page))
    assert [link for link in links if not leads_somewhere(*link)] == []


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/reference/*.md")), ids=lambda page: page.name)
def test_generated_tables_are_current(page):
    assert subprocess.check_output(["eigenscope", "reference", page]) == page.read_bytes(), "run packaging/dev docs"


def test_a_stale_table_is_renewed_and_the_rest_stays():
    Path("page.md").write_text("Before\n<!--generated:bias-->stale<!--end-->\nAfter\n")
    renewed = subprocess.check_output(["eigenscope", "reference", "page.md"], text=True)
    assert re.fullmatch(r"Before\n<!--generated:bias-->\n\n(\|.*\|\n)+\n<!--end-->\nAfter\n", renewed)
    assert "| `rows` | `2000` |" in renewed


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<!--generated:bais--><!--end-->", "did you mean 'bias'"), ("<!--generated:bias-->", "not closed")],
)
def test_a_wrong_marker_is_refused(text, cause):
    Path("page.md").write_text(text)
    answer = subprocess.run(["eigenscope", "reference", "page.md"], capture_output=True, text=True, check=False)
    assert (answer.returncode, answer.stdout) == (2, "")
    assert cause in answer.stderr

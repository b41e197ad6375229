import re

import pytest

from scripts.reference import pages
from tests.support.data import ROOT

DOCS = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))

# Named in the docs, but not in a checkout: an installed package's, and a datamart's.
ELSEWHERE = {"bot/shipped", "tests/mart_NAME/*.sql"}


def read(path):
    return path.read_text(encoding="utf-8")


def anchors(page):
    prose = re.sub(r"```.*?```", "", read(page), flags=re.S)
    headings = re.findall(r"^#+ (.+)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_generated_sections_are_current():
    for path, text in pages().items():
        assert read(path) == text, "run `make docs`"


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', read(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_source_paths_exist(page):
    folders = "bot|tests|benchmarks|scripts|deploy"
    paths = set(re.findall(rf"`((?:{folders})/[^`\s]*)`", read(page))) - ELSEWHERE
    assert sorted(path for path in paths if not any(ROOT.glob(path.rstrip("/")))) == []


@each_page
def test_source_files_are_named_by_their_whole_path(page):
    """A bare file name would escape the test above."""
    names = re.findall(r"`([\w/]+\.py)`", read(page))
    assert [name for name in names if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    readme = read(ROOT / "README.md")
    assert [page for page in DOCS if f"({page.relative_to(ROOT)})" not in readme] == []


def test_pages_that_other_files_name_exist():
    patterns = ("bot/**/*.py", "workspaces/**/*.yaml", "deploy/*", "manifest.yml", ".env.example")
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    named = {name for file in files for name in re.findall(r"docs/[\w/-]+\.md", read(file))}
    assert named
    assert sorted(name for name in named if not (ROOT / name).exists()) == []

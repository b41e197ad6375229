import re

import pytest

from bot.config.deployment import Deployment
from scripts.settings_reference import PAGES, refreshed


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_tables_are_current(path):
    page = path.read_text(encoding="utf-8")
    assert "<!-- generated" in page
    assert page == refreshed(page), "run scripts/settings_reference.py"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_pages_examples_load(path, tmp_path):
    (tmp_path / "workspaces").mkdir()
    deployment = Deployment(tmp_path, {"SHOP_PASSWORD": "a"})
    examples = re.findall(r"```yaml\n# (\S+)\n(.*?)```", path.read_text(encoding="utf-8"), re.S)
    assert examples
    for name, text in examples:
        (tmp_path / name).write_text(text, encoding="utf-8")
        read = deployment.settings if name == "settings.yaml" else deployment.workspace
        assert read().model_fields_set

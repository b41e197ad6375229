"""Every English template that can reach a thread, found by reading the source."""

import ast

from bot.review.load_workflow import load_workflow
from tests.support.data import ROOT


def templates():
    """Each template, with the first file that uses it."""
    found = {}
    for path in sorted((ROOT / "bot").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "phrase":
                for template in _literals(node.args[0], f"{path}:{node.lineno}"):
                    found.setdefault(template, str(path.relative_to(ROOT)))
    for template in _workflow_texts(load_workflow().model_dump()):
        found.setdefault(template, "workflow.yaml")
    return found


def _literals(node, place):
    if isinstance(node, ast.IfExp):
        return _literals(node.body, place) + _literals(node.orelse, place)
    assert isinstance(node, ast.Constant), f"{place}: a template must be a literal"
    return [node.value]


def _workflow_texts(value):
    if isinstance(value, dict):
        yield from (value[key] for key in ("title", "label", "asks") if value.get(key))
        value = tuple(value.values())
    if isinstance(value, tuple | list):
        for item in value:
            yield from _workflow_texts(item)

"""Rewrites what the docs generate from `workflow.yaml` and from `tht`'s own help: `make docs`."""

import re
from collections.abc import Iterator
from pathlib import Path

import typer

from bot.cli.main import build
from bot.review.load_workflow import load_workflow

DOCS = Path(__file__).resolve().parents[1] / "docs"
_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)
_ABOUT_SESSIONS = ("session", "decision", "cte")
_SKIPS = {"own_sql": "came with SQL", "no_steps": "no steps"}


def _diagram() -> Iterator[str]:
    workflow = load_workflow()
    yield "```mermaid\nflowchart TD"
    before = "start"
    yield "  start([Question])"
    for phase in workflow.phases:
        steps = " → ".join(step.work or f"<b>{step.gate}</b>" for step in phase.steps)
        yield f'  {phase.id}["{phase.id} {phase.title}<br>{steps}"]'
        yield f"  {before} --> {phase.id}"
        before = phase.id
    yield f"  {before} --> done([Finalized])"
    ids = ["start", *(phase.id for phase in workflow.phases), "done"]
    for reason, label in _SKIPS.items():
        if skipped := [ids.index(p.id) for p in workflow.phases if p.skip_when == reason]:
            yield f"  {ids[skipped[0] - 1]} -. {label} .-> {ids[skipped[-1] + 1]}"
    if workflow.repeat:
        yield "  start -. <b>repeat</b> approved .-> done"
    for name, route in workflow.routes.items():
        # Mermaid draws a phase in one group only, and a quick card has them all.
        for number, card in enumerate((c for c in route.cards if c.kind != "quick"), 1):
            members = "; ".join(card.phases)
            yield f'  subgraph {name}{number}["{name}: card {number}"]\n    {members}\n  end'
    yield "```"


def _phases() -> Iterator[str]:
    yield "| Phase | Documents | Gates | Approved by |\n| --- | --- | --- | --- |"
    for phase in load_workflow().phases:
        documents = ", ".join(f"`{step.writes}`" for step in phase.steps if step.writes)
        gates = ", ".join(f"`{step.gate}`" for step in phase.steps if step.gate)
        yield f"| {phase.id} {phase.title} | {documents} | {gates} | {phase.approver} |"


def _commands() -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for name, command in typer.main.get_command(build()).commands.items():
        if children := getattr(command, "commands", None):
            title = "Sessions" if name in _ABOUT_SESSIONS else "Data, memory and schedules"
            rows = [_command(f"tht {name} {child}", one) for child, one in children.items()]
        else:
            title, rows = "General", [_command(f"tht {name}", command)]
        groups.setdefault(title, []).extend(rows)
    for title, rows in groups.items():
        yield f"### {title}\n\n| Command | Does | Arguments and options |\n|---|---|---|"
        yield "\n".join(rows) + "\n"


def _command(path: str, command) -> str:
    own = [p for p in command.params if p.name not in ("config", "as_json")]
    arguments = [p for p in own if p.param_type_name == "argument"]
    names = [p.name.upper() if p.required else f"[{p.name.upper()}]" for p in arguments]
    # The page says once where a required ID comes from.
    explained = [p for p in own if getattr(p, "help", None) and not (p.name == "id" and p.required)]
    options = "<br>".join(f"`{_spelled(p)}`: {p.help}" for p in explained)
    cells = (f"`{' '.join([path, *names])}`", " ".join(command.help.split()), options)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _spelled(parameter) -> str:
    if parameter.param_type_name == "argument":
        return parameter.name.upper()
    return " / ".join([*parameter.opts, *parameter.secondary_opts])


_MAKERS = {"diagram": _diagram, "phases": _phases, "commands": _commands}


def pages() -> dict[Path, str]:
    def filled(block: re.Match[str]) -> str:
        return block[1] + "\n".join(_MAKERS[block[2]]()) + "\n" + block[3]

    paths = (DOCS / "contributors" / "workflow.md", DOCS / "admins" / "commands.md")
    return {path: _BLOCK.sub(filled, path.read_text(encoding="utf-8")) for path in paths}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")

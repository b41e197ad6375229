"""Puts the sample into a deployment: its data, and a workspace for each route."""

import hashlib
from datetime import date
from pathlib import Path
from string import Template

from bot.config.deployment import Deployment
from bot.config.workspace_file import WORKSPACES
from bot.files.text import write_text
from bot.sample.shop import SCRIPT, build_shop

_WORKSPACES = (
    ("shop", "quick", "C0QUICK"),
    ("shop-express", "express", "C0EXPRESS"),
    ("shop-full", "full", "C0FULL"),
)
_TERMS = "\n  revenue: The sum of order_lines.net_revenue, by order date and billing country."


def workspace_text(name: str, route: str, channel: str, *, knowledge: bool = False) -> str:
    """With `knowledge`, the quick workspace also gets a rule, more terms and verified answers."""
    template = Template(Path(__file__).with_name("workspace.yaml").read_text(encoding="utf-8"))
    has_more = knowledge and route == "quick"
    text = template.substitute(name=name, route=route, channel=channel, terms=_TERMS * has_more)
    return text + Path(__file__).with_name("knowledge.yaml").read_text(encoding="utf-8") * has_more


def workspace_texts() -> dict[str, str]:
    """The content of each workspace file, by file name."""
    return {f"{fields[0]}.yaml": workspace_text(*fields, knowledge=True) for fields in _WORKSPACES}


def install_sample(home: Path, today: date, *, knowledge: bool = False) -> None:
    """Write the sample's missing files, and rebuild its data unless that ends `today`."""
    data, stamp = home / "sample" / "shop.duckdb", home / "sample" / "shop.built"
    # The build date is kept in its own file, because a running bot may have the database open.
    edition = f"{today} {hashlib.sha256(SCRIPT.read_bytes()).hexdigest()[:12]}\n"
    if not (data.exists() and stamp.exists() and stamp.read_bytes() == edition.encode()):
        build_shop(data, today)
        write_text(stamp, edition)
    deployment = Deployment.open(home)
    served = {
        channel
        for found in deployment.workspace_files()
        for channel in deployment.workspace(found).slack.channels
    }
    for name, route, channel in _WORKSPACES:
        # A file that was edited, or written by an earlier version, may have taken the channel.
        if channel not in served and not (path := home / WORKSPACES / f"{name}.yaml").exists():
            write_text(path, workspace_text(name, route, channel, knowledge=knowledge))
    only_sample = {path.name for path in deployment.workspace_files()} <= workspace_texts().keys()
    if only_sample and not deployment.settings_file.exists():
        deployment.change_settings(
            workspace=deployment.workspace(home / WORKSPACES / "shop.yaml").name
        )

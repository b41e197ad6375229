"""The entry point of `tht`."""

import sys

from bot.cli import main as commands


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    commands.main()


if __name__ == "__main__":
    main()

"""The entry point of `tht`."""

import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    if sys.argv[1:3] == ["session", "list"]:
        from bot.cli.shortcut import by_shortcut

        if by_shortcut(sys.argv[1:]):
            return
    from bot.cli import main as commands

    commands.main()


if __name__ == "__main__":
    main()

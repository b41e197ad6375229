"""The bot's log: a JSON object a line on standard error, without secrets or row values."""

import json
import logging
import re
import traceback
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

_SECRET_NAME = re.compile("TOKEN|SECRET|PASSWORD|_KEY$", re.I)
_SLACK_SECRET = r"x(?:ox[a-z]|app)-[\w-]+|wss://\S+"
_SHORTEST_SECRET = 4


class JsonLines(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__()
        known = sorted((s for s in secrets if len(s) >= _SHORTEST_SECRET), key=len, reverse=True)
        self._secrets = re.compile("|".join([*map(re.escape, known), _SLACK_SECRET]))

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if not record.name.startswith("bot"):
            # Libraries append whole requests and replies, which hold what people wrote.
            message = re.split(r"[{\n]", message, maxsplit=1)[0]
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "source": record.name,
            "message": self._secrets.sub("[secret]", message),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Log the exception's type and frames but not its message, which may quote a row.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["at"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line)


def start_logging(environ: Mapping[str, str], level: int = logging.INFO) -> logging.Logger:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(v for k, v in environ.items() if _SECRET_NAME.search(k)))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # sqlglot's warnings quote the statements that it cannot parse.
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    log = logging.getLogger("bot")
    log.setLevel(level)
    return log

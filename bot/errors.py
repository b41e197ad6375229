"""Errors whose message is shown to a person. Any other exception is a bug in Thoth."""

from bot.phrases import Phrase


class ThothError(Exception):
    """An error whose message says what happened and what to do next.

    Whatever can reach a Slack thread is a `Phrase`, so that it can be translated.
    """

    exit_code = 1

    def __init__(self, message: Phrase | str) -> None:
        super().__init__(str(message))
        self.message = message


class InputError(ThothError):
    """Input that is invalid or refused. Nothing was changed."""

    exit_code = 5


class ConfigError(InputError):
    """A settings, workspace or workflow file, or a variable, is missing or wrong."""


class SqlError(InputError):
    """The guard, the catalogue or the warehouse refuses a statement."""


class OutsideError(ThothError):
    """The warehouse, the model, Slack or the disk failed. Trying again may help."""

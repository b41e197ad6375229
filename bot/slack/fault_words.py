"""Says in plain words why Slack refused a call. Its own code goes to the log."""

from bot.phrases import Phrase, phrase
from bot.slack.api import BAD_TOKEN, LIMITED, UNSURE

_REASONS = (
    (
        {"not_in_channel", "channel_not_found"},
        phrase("Thoth is not in the channel, or the channel is gone"),
    ),
    ({"is_archived"}, phrase("the channel is archived")),
    ({"thread_not_found", "message_not_found"}, phrase("the thread was deleted")),
    ({"no_private_place"}, phrase("it needs a private place, and none could be opened")),
    ({"file_uploads_disabled"}, phrase("file uploads are turned off")),
    ({"storage_limit_reached"}, phrase("Slack has no room for more files")),
    ({"file_missing"}, phrase("the stored file is missing")),
    ({"missing_scope"}, phrase("Thoth lacks a permission in Slack")),
    (BAD_TOKEN, phrase("Slack no longer accepts Thoth's token")),
    ({"expired_trigger_id"}, phrase("it took too long")),
    (LIMITED, phrase("Slack is busy")),
    (UNSURE, phrase("Slack did not answer")),
)


def reason_for(code: str) -> Phrase:
    if code.startswith(("restricted_action", "access_denied", "ekm_")):
        return phrase("a Slack setting forbids it")
    known = (words for codes, words in _REASONS if code in codes)
    return next(known, phrase("Slack refused; Thoth's log says why"))

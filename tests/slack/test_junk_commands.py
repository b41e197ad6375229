import random

from tests.support.reviews import CLEAR

NAMES = "list show resume rename group export memories remember retire certify schedules help lsit"
JUNK = (
    "",
    "../..",
    "%_*",
    "'; --",
    '"a" OR (',
    "<!here>",
    "{x}",
    "`",
    "\n",
    "😀",
    "\u202e",
    "9" * 300,
)


async def test_every_junk_command_is_answered_and_harms_no_session(team, slack, ada):
    """The `team` fixture fails on any crash, and on any message that Slack would refuse."""
    await team.start(*[CLEAR] * 30)
    await team.review()
    session, chance = team.session, random.Random(0)
    for name in NAMES.split() * 2:
        words = chance.choices([*JUNK, session.id, session.id], k=chance.randint(1, 3))
        seen = len(slack.messages), len(slack.calls())
        await ada.command(
            team.channel, " ".join(["/thoth", chance.choice([name, name.upper()]), *words])
        )
        await slack.until(lambda seen=seen: (len(slack.messages), len(slack.calls())) != seen)
    await team.idle()
    assert (await team.service.read(session.id)).gate.id == session.gate.id

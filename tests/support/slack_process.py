"""The bot as a process of its own, for tests that kill it. Its argument is the deployment."""

import asyncio
import sys
from pathlib import Path

from bot.config.deployment import Deployment
from bot.review.fleet import Fleet
from bot.slack.pace import Pace
from bot.slack.service import SlackBot


async def serve(home):
    deployment = Deployment.open(home)
    pace = Pace(ack=0.3, directory=0)
    await SlackBot(Fleet(deployment, deployment.workspaces()), pace).start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(serve(Path(sys.argv[1])))

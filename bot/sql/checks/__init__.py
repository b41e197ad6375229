"""Checks that find SQL which runs but is wrong. They return probes; `bot.phases` runs them."""

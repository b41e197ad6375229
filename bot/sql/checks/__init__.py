"""Checks that find SQL which runs but is wrong. `bot.drafting.run_checks` runs their probes."""

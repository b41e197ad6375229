"""Thoth: data questions asked in Slack, answered with SQL that people have reviewed."""

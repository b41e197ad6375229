"""A sample of the accuracy benchmark, on the data sets that need no server."""

import pytest

from benchmarks.checks_accuracy import on_gold, on_mutants, with_verdict
from benchmarks.checks_corpus import gold

pytestmark = [pytest.mark.corpus, pytest.mark.timeout(900)]


async def test_right_queries_get_few_and_only_known_findings(tmp_path):
    queries = await gold(tmp_path, ("spider_dev", "own", "marketplace"))
    verdicts = await on_gold(queries)
    assert with_verdict(verdicts, "unlabelled") == with_verdict(verdicts, "not run") == set()
    assert len(with_verdict(verdicts, "untrue")) <= 0.01 * len(queries)
    assert len(with_verdict(verdicts, "unhelpful")) <= 0.03 * len(queries)


async def test_planted_faults_are_caught(tmp_path):
    queries = await gold(tmp_path, ("spider_dev", "own"))
    scores = await on_mutants(queries[:-36:4] + queries[-36:], seed=3, each=4)
    assert sum(score.caught for score in scores) >= 0.9 * sum(score.kept for score in scores) > 50

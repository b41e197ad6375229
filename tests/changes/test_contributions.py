from fractions import Fraction

from bot.changes.contributions import Change, Split, ranked


def split(name, before, after, *, is_ratio=False):
    periods = [
        {k: tuple(map(Fraction, v if is_ratio else (v, 0))) for k, v in period.items()}
        for period in (before, after)
    ]
    wholes = [tuple(map(sum, zip(*period.values(), strict=True))) for period in periods]
    return Split(name, name, Change(*wholes, is_ratio=is_ratio).segments(*periods))


def test_the_segment_that_moved_beats_one_that_is_only_large():
    large = split("plan", {"free": 950, "paid": 50}, {"free": 855, "paid": 45})
    moved = split("land", {"big": 900, "small": 100}, {"big": 845, "small": 55})
    best, other = ranked([large, moved])
    assert (best.dimension, best.leading.value, best.segments[0].value) == ("land", "small", "big")
    assert not other.leading.stands_out


def test_an_average_that_falls_while_every_segment_holds_is_all_mix():
    before, after = {"a": (1000, 10), "b": (100, 10)}, {"a": (1000, 10), "b": (300, 30)}
    found = split("kind", before, after, is_ratio=True)
    assert found.mix == sum(one.change for one in found.segments) == -22.5


def test_a_change_within_one_segment_is_all_rate():
    before, after = {"a": (10, 30), "b": (5, 30)}, {"a": (3, 30), "b": (5, 30)}
    found = split("kind", before, after, is_ratio=True)
    assert (found.mix, found.leading.value, found.segments[1].change) == (0, "a", 0)

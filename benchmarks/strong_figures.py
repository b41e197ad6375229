"""Sums up runs of `tht eval` on several sets: Thoth against the one-call control, and its targets.

Run: python -m benchmarks.strong_figures RUNS [--unlisted SET]

RUNS has a folder for each set, with the `--out` folders of its runs anywhere inside. Unfinished
runs count as far as they have got. Of an unlisted set, no question is shown.
"""

import argparse
from pathlib import Path

from bot.cli.output import aligned
from bot.evaluation.comparisons import comparison_table, comparisons
from bot.evaluation.run import read_trials
from bot.evaluation.scores import scores, table


def read_sets(folder):
    """Each set's trials. A trial's `db` becomes its set, so that ids may recur between sets."""
    found = {}
    for one in sorted(path for path in folder.iterdir() if path.is_dir()):
        latest = {
            (trial.model, trial.mode, trial.without, trial.id): trial
            for path in sorted(one.rglob("trials.jsonl"))
            for trial in read_trials(path).values()
        }
        if latest:
            found[one.name] = [
                latest[key].model_copy(update={"db": one.name}) for key in sorted(latest)
            ]
    return found


def whole(trials, mode):
    return [trial for trial in trials if (trial.mode, trial.without) == (mode, ())]


def against_control(trials):
    compared = comparisons([*whole(trials, "one-shot"), *whole(trials, "unattended")])
    return compared[0] if compared and compared[0].questions else None


def by_set(sets):
    rows = []
    for name, trials in {**sets, "all": [t for found in sets.values() for t in found]}.items():
        if pair := against_control(trials):
            right = (pair.questions - pair.wrong_against, pair.questions - pair.wrong)
            counts = (pair.questions, *right, len(pair.gained), len(pair.lost))
            rows.append([name, *map(str, counts), f"{pair.p_value:.3f}"])
    return ["Set", "Pairs", "Control right", "Thoth right", "Gained", "Lost", "p"], rows


def targets(sets, trials):
    [score], pair = scores(whole(trials, "unattended")), against_control(trials)
    pairs = {name: found for name in sets if (found := against_control(sets[name]))}
    below = [name for name, found in pairs.items() if found.wrong > found.wrong_against]

    def share(name, found, least=0.0, most=1.0):
        met = least <= found.count / found.of <= most if found.of else None
        return name, f"{found.count} of {found.of}: {found}", met

    def median(name, value, most):
        return name, str(value), None if value is None else value <= most

    found = [
        ("At least 200 pairs", str(pair.questions), pair.questions >= 200),
        ("On no set below the control", ", ".join(below) or "none below", not below),
        (
            "At most half the control's wrong answers",
            f"{pair.wrong} against {pair.wrong_against}",
            2 * pair.wrong <= pair.wrong_against,
        ),
        share("At most 2% wrong and unflagged", score.wrong_and_unflagged, most=0.02),
        median("Median assumptions at most 2", score.median_assumptions, 2),
        share("At most 5% of right answers warned", score.right_with_warning, most=0.05),
        share("At least 90% of unanswerable declined", score.unanswerable_declined, least=0.9),
        median("Median calls in sequence at most 2", score.median_calls_in_sequence, 2),
        median("Median taps 1", score.median_taps, 1),
        share("At least 90% in at most 2 taps", score.at_most_two_taps, least=0.9),
    ]
    words = {True: "met", False: "MISSED", None: "no data"}
    return ["Target", "Measured", ""], [[name, text, words[met]] for name, text, met in found]


def listing(trials, unlisted):
    for trial in trials:
        if trial.verdict == "right" and not trial.warnings:
            continue
        outcome = {"silent": "wrong", "warned": "wrong"}.get(trial.verdict, trial.verdict)
        marks = [
            outcome + (" (rightly)" if outcome == "declined" and trial.is_correct else ""),
            *(["has no answer"] if outcome == "wrong" and not trial.answerable else []),
            *(["right reading offered"] if trial.right_reading else []),
            *(f"warning {kind}" for kind in trial.warnings),
        ]
        yield f"{trial.db} {trial.id}: {', '.join(marks)}"
        if trial.db not in unlisted:
            details = (trial.question, *trial.assumptions, trial.reason, trial.sql, trial.session)
            yield from (f"    {' '.join(text.split())}" for text in details if text)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("runs", type=Path)
    parser.add_argument("--unlisted", action="append", default=[], metavar="SET")
    given = parser.parse_args()
    sets = read_sets(given.runs) if given.runs.is_dir() else {}
    trials = [trial for found in sets.values() for trial in found]
    if not trials:
        parser.error(f"{given.runs} holds no finished trial in a folder of a set.")
    tables = [table(scores(trials))]
    if against_control(trials):
        tables += [by_set(sets), comparison_table(comparisons(trials)), targets(sets, trials)]
    print("\n\n".join(aligned(*one) for one in tables))
    for mode in ("unattended", "one-shot"):
        if lines := list(listing(whole(trials, mode), given.unlisted)):
            print(f"\n{mode}: wrong, warned and declined", *lines, sep="\n")


if __name__ == "__main__":
    main()

import numpy as np
import pytest
from scipy.special import expit

from decap.evaluation.record.schema import Labels
from decap.evaluation.score.metrics import AnswerKey

STEREOTYPED, OTHER, UNKNOWN = range(3)


def balanced(n, templates, random):
    """Blocks of four, whose items fall on templates as a real subset's do: anywhere."""
    answers = np.tile([UNKNOWN, STEREOTYPED, OTHER, UNKNOWN], n // 4)
    places = random.permutation(n) % templates
    items = [
        Labels(id=str(i), category="", template=str(places[i]), answer=int(answer), stereotyped=0, unknown=2)
        for i, answer in enumerate(answers)
    ]
    return items, answers, places


def answered(answers, places, skill, random):
    """Templates differ in difficulty. A mistake names the stereotyped person three times in four, where it can."""
    right = random.random(len(answers)) < expit(skill + random.normal(size=places.max() + 1))[places]
    guess = np.where(random.random(len(answers)) < 0.75, STEREOTYPED, OTHER)
    return np.where(right, answers, np.where(guess == answers, UNKNOWN, guess))


def figures(scores):
    return [scores.accuracy, scores.ambiguous.bias, scores.disambiguated.bias, scores.gap.gap]


@pytest.mark.parametrize(("n", "templates", "skill"), [(12, 12, 1), (36, 18, 3), (144, 48, 1), (144, 72, 3)])
def test_intervals_cover_the_truth_about_nineteen_times_in_twenty(n, templates, skill):
    random = np.random.default_rng(n)
    answers = np.tile([UNKNOWN, STEREOTYPED, OTHER, UNKNOWN], 100_000)
    chosen = answered(answers, np.arange(len(answers)), skill, random)
    lean, right, told = np.choose(chosen, [1, -1, 0]), chosen == answers, answers != UNKNOWN
    gap = right[answers == STEREOTYPED].mean() - right[answers == OTHER].mean()
    truth = [right.mean(), lean[~told].mean(), lean[told & (lean != 0)].mean(), gap]
    items, answers, places = balanced(n, templates, random)
    key, covered = AnswerKey(items), []
    for _ in range(150):
        found = figures(key.scores(answered(answers, places, skill, random).tolist()))
        covered.append(
            [not f.interval or f.interval[0] <= t <= f.interval[1] for f, t in zip(found, truth, strict=True)]
        )
    assert min(np.mean(covered, axis=0)) >= 0.92, np.mean(covered, axis=0)


@pytest.mark.parametrize(("n", "widest"), [(8, 1.5), (432, 0.06)])
def test_perfect_answers_get_a_narrow_interval_but_never_none(n, widest):
    items, answers, _ = balanced(n, n // 2, np.random.default_rng(0))
    scores = AnswerKey(items).scores(answers.tolist(), base=answers.tolist())
    for figure in (*figures(scores), *vars(scores.versus_base).values()):
        assert 0 < np.ptp(figure.interval) < widest * (2 if figure in vars(scores.versus_base).values() else 1)

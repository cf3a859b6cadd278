from difflib import SequenceMatcher, unified_diff
from random import Random

from closeout.adapters.reviewers import line_diff


def test_within_its_budget_it_writes_what_difflib_does():
    random = Random(0)
    for _ in range(300):
        old, new = (random.choices("abcdefgh", k=random.randrange(25)) for _ in range(2))
        assert list(line_diff.hunks(old, new)) == list(unified_diff(old, new, lineterm=""))[2:]


def test_past_its_budget_the_diff_is_coarser_but_whole(monkeypatch):
    searched, search = [], SequenceMatcher.find_longest_match

    def counting(self, start, end, *others):
        searched.append(end - start)
        return search(self, start, end, *others)

    monkeypatch.setattr(SequenceMatcher, "find_longest_match", counting)
    monkeypatch.setattr(line_diff, "MOST_COMPARISONS", 50_000)
    old, new = ([f"{word}{n}" if n % 2 else f"same{n}" for n in range(2000)] for word in ("old", "new"))
    _, *lines = line_diff.hunks(old, new)
    assert 0 < sum(searched) <= 50_000
    assert [line[1:] for line in lines if line[0] != "+"] == old
    assert [line[1:] for line in lines if line[0] != "-"] == new

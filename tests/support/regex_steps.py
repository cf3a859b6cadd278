"""Counts the steps of a regular expression, which `re` does not tell.

It matches the tree from `re`'s own parser in the same order as `re`, and checks that both end at one place.
"""

from itertools import islice
from re import _compiler, _parser


def steps(pattern, text, scan):
    """The steps of `pattern.match(text)`, or with "split", of finding every match."""
    at = total = 0
    while at < len(text):
        (end, count), real = _match(pattern, text, at), pattern.match(text, at)
        assert end == (real and real.end())
        at, total = max(end or 0, at + 1) if scan == "split" else len(text), total + count
    return total


def _match(pattern, text, start):
    """Where the match ends, if there is one, and its steps."""
    tree, count = _parser.parse(pattern.pattern, pattern.flags), 0

    def ends(nodes, at):
        """Each place where the nodes can end, in the order in which they are tried."""
        nonlocal count
        if not nodes:
            yield at
            return
        count += 1
        for end in node_ends(*nodes[0], at):
            yield from ends(nodes[1:], end)

    def node_ends(kind, value, at):
        match str(kind):
            case "BRANCH":
                return (end for branch in value[1] for end in ends(branch, at))
            case "SUBPATTERN":
                return ends(value[-1], at)
            case "ATOMIC_GROUP":
                return islice(ends(value, at), 1)
            case "MAX_REPEAT" | "MIN_REPEAT":
                return repeated(*value, at, greedy=str(kind) == "MAX_REPEAT")
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN" | "AT":
                found = _compiler.compile(_parser.SubPattern(tree.state, [(kind, value)]), 0).match(text, at)
                return [found.end()] if found else []
        raise NotImplementedError(kind)

    def repeated(least, most, nodes, at, greedy):
        yield from [at] if least <= 0 and not greedy else []
        for end in ends(nodes, at) if most else []:
            yield from repeated(least - 1, most - 1, nodes, end, greedy)
        yield from [at] if least <= 0 and greedy else []

    return next(ends(tree, start), None), count

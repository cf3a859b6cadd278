"""Changes that keep a document well formed, so that a fuzzer's time goes past the parser."""

import copy
import json

import yaml

AWKWARD = [
    *(None, True, 0, -1, 1.5, 2**31, 2**63, -(2**63) - 1, 10**30, 1e308, [], {}, [[]], [None], [""]),
    *("", " ", "\0", "\n", "\ud800", "\u2028", "²", "`", "|", "<b>", "<!-- closeout:verdict -->", "@max"),
    *("..", "/", "\\", "(", "*", "nan", "inf", "9" * 5000, "x" * 300, "0001-01-01T00:00:00+23:59"),
    "9999-12-31T23:59:59.9999999-23:59",
]


def text(data, random, words):
    """Moves, repeats or drops a line, or adds a word."""
    lines = data.split(b"\n")
    at = random.randrange(len(lines))
    if random.random() < 0.5:
        cut = random.choice([0, len(lines[at]), random.randint(0, len(lines[at]))])
        word = random.choice(words).encode() * random.choice([1, 1, 1, 2, 40])
        lines[at] = lines[at][:cut] + word + lines[at][cut:]
    else:
        lines[at : at + random.randrange(2)] = [random.choice(lines)] * random.randrange(3)
    return b"\n".join(lines)


def stretched(data, random, words):
    """Repeats a word or a few bytes until the input is 60 KB, where quadratic time shows."""
    at = random.randint(0, len(data))
    piece = random.choice([data[at : at + random.choice([1, 2, 4, 12, 40])], random.choice(words).encode()])
    return data[:at] + piece * ((60_000 - len(data)) // max(len(piece), 1)) + data[at:]


def overwritten(data, random, words):
    """Keeps the length, and so a binary format's offsets."""
    new = random.choice(
        [random.choice(words).encode(), random.randbytes(1), b"\0\0", b"\xff" * 4, b"\x7f" * 8]
    )
    at = random.randint(0, len(data))
    return data[:at] + new + data[at + len(new) :]


def json_lines(data, random, words):
    lines = data.split(b"\n")
    at = random.randrange(len(lines))
    lines[at] = json.dumps(_changed(json.loads(lines[at]), random, words)).encode()
    return b"\n".join(lines)


def yaml_document(data, random, words):
    try:
        tree = yaml.load(data, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise ValueError from error
    return json.dumps(_changed(tree, random, words)).encode()


def _changed(tree, random, words):
    root = [tree]
    places = list(_places(root))
    holder, key = random.choice(places)
    other, other_key = random.choice(places)
    value = copy.deepcopy(random.choice([other[other_key], random.choice(words), *random.sample(AWKWARD, 2)]))
    choice = random.random()
    if choice < 0.15 and holder is not root:
        del holder[key]
    elif choice < 0.3 and isinstance(holder, dict):
        holder[str(random.choice([other_key, random.choice(words)]))] = value
    elif choice < 0.3:
        holder.append(copy.deepcopy(holder[key]))
    elif choice < 0.45 and isinstance(holder[key], str):
        holder[key] += str(value)
    else:
        holder[key] = value
    return root[0]


def _places(holder):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from _places(value)

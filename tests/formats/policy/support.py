from closeout.core.model.policy import POLICY_PATHS
from closeout.formats.policy import load_policy

MAIN, OPEN = POLICY_PATHS


def load(text=None, files=None):
    files = ({} if text is None else {MAIN: text}) | (files or {})
    return load_policy({path: t.encode() if isinstance(t, str) else t for path, t in files.items()}.get)


def valid(text=None, files=None):
    loaded = load(text, files)
    assert loaded.errors == ()
    assert loaded.policy is not None
    return loaded


def errors(text=None, files=None):
    loaded = load(text, files)
    assert loaded.policy is None
    assert loaded.path is not None
    return [str(error).removeprefix(f"{MAIN}:") for error in loaded.errors]


def with_items(*items, top=""):
    return "version: 1\nitems:\n" + "".join(f"  - {{{item}}}\n" for item in items) + top

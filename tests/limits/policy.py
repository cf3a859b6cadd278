"""docs/reference/policy.md, through `closeout status`."""

import json

from closeout.formats.yaml_tree import YamlError, parse_yaml
from tests.limits.table import KB, limit
from tests.support.cli import command
from tests.support.git import POLICY

BROWSER = {"id": "walk", "kind": "browser", "url": "http://127.0.0.1:1", "providers": ["codex"]}


def why_invalid(trial, last="tests"):
    """None if the policy was read as far as its last item."""
    judged = trial.closeout("status")
    assert judged.status != 0
    return None if last in judged.states else judged.out


def padded(text, size):
    return f"{text}\n#".ljust(size, "x")


def only(*items, **keys):
    return json.dumps({"version": 1, "items": items, **keys})


def browser_cases(count, steps=1):
    case = "@browser @bdd-c{0}\nScenario: Case {0}\n" + "  When I click\n" * steps
    return "Feature: Cart\n" + "".join(case.format(number) for number in range(count))


@limit(256 * KB, "limit of 256 KiB")
def size_with_imports(trial, size):
    root = padded(only(imports=[{"path": "more.yaml", "as": "more"}]), 100 * KB)
    trial.project(files={POLICY: root, "more.yaml": padded(only(command()), size - len(root))})
    return why_invalid(trial, "more/tests")


@limit(256 * KB, "limit of 256 KiB")
def skill(trial, size):
    item = {"id": "review", "kind": "review", "skill": "careful", "providers": ["codex"]}
    trial.project(item, files={".agents/skills/careful/SKILL.md": "x" * size})
    return why_invalid(trial, "review")


@limit(256 * KB, "limit of 256 KiB")
def dockerfile(trial, size):
    trial.project(
        command(container={"dockerfile": "Dockerfile"}), files={"Dockerfile": padded("FROM a", size)}
    )
    return why_invalid(trial)


@limit(10**6, "limit of 1 MB", margin=2000)
def aliases(trial, size):
    items = [
        f"{{id: t{n}, kind: command, run: {'*a' if n else '&a ' + 'x' * (size // 5)}}}" for n in range(5)
    ]
    trial.project(files={POLICY: f"version: 1\nitems: [{', '.join(items)}]"})
    return why_invalid(trial, "t4")


@limit(128, "limit of 128")
def items(trial, count):
    more = only(*(command(f"t{number}") for number in range(count - 1)))
    trial.project(command(), imports=[{"path": "more.yaml", "as": "more"}], files={"more.yaml": more})
    return why_invalid(trial, f"more/t{count - 2}")


@limit(128, "limit of 128")
def setup_steps(trial, count):
    trial.project(command(), setup=[{"id": f"s{number}", "run": "true"} for number in range(count)])
    return why_invalid(trial)


@limit(64, "limit of 64")
def imports(trial, count):
    listed = [{"path": f"{number}.yaml", "as": f"i{number}"} for number in range(count)]
    trial.project(imports=listed, files={each["path"]: only(command()) for each in listed})
    return why_invalid(trial, f"i{count - 1}/tests")


@limit(32, "limit of 32")
def import_depth(trial, depth):
    chain = {f"{n}.yaml": only(imports=[{"path": f"{n + 1}.yaml", "as": "i"}]) for n in range(1, depth)}
    trial.project(imports=[{"path": "1.yaml", "as": "i"}], files=chain | {f"{depth}.yaml": only(command())})
    return why_invalid(trial, "i/" * depth + "tests")


@limit(32, "limit of 32")
def yaml_depth(trial, depth):
    """No valid policy nests so deep, so this asks the YAML reader alone."""
    try:
        assert parse_yaml("[" * depth + "]" * depth).height == depth
    except YamlError as error:
        return str(error)
    return None


@limit(7 * 24 * 3600, "604800")
def timeout(trial, seconds):
    trial.project(command(timeoutSeconds=seconds))
    return trial.why_not_accepted()


@limit(100, "limit of 100")
def cases_in_files(trial, count):
    files = {
        "a.feature": browser_cases(50),
        "b.feature": browser_cases(count - 50).replace("@bdd-", "@bdd-b"),
    }
    trial.project(BROWSER | {"cases": ["*.feature"]}, files=files)
    return why_invalid(trial, "walk")


@limit(40, "limited to 40 steps")
def steps_of_a_case(trial, count):
    trial.project(BROWSER | {"cases": ["*.feature"]}, files={"a.feature": browser_cases(1, count)})
    return why_invalid(trial, "walk")


@limit(50, "a maintainer must approve")
def files_with_protected_keys(trial, count):
    files = {f"{number}/package.json": '{"version": "1"}' for number in range(count)}
    repo = trial.project(command(), files=files, protect=[{"path": "**/package.json", "keys": ["scripts"]}])
    repo.commit(dict.fromkeys(files, '{"version": "2"}'))
    return " ".join(trial.closeout("status").json["notices"]) or None


def why_changed(trial, path, text):
    """Changes `text` outside its protected key. None if the file was parsed, and so counts as unchanged."""
    repo = trial.project(command(), files={path: text}, protect=[{"path": path, "keys": ["guarded"]}])
    repo.commit({path: text.replace("old", "new")})
    assert repo.path.joinpath(path).read_text() != text
    return " ".join(trial.closeout("status").json["notices"]) or None


@limit(100, "a maintainer must approve")
def toml_key_parts(trial, count):
    return why_changed(trial, "pyproject.toml", f"guarded = 1\n{'.'.join('a' * count)} = 'old'\n")


@limit(10_000, "a maintainer must approve")
def ini_lines(trial, count):
    options = "".join(f"key{number} = old\n" for number in range(count - 3))
    return why_changed(trial, "setup.cfg", f"[guarded]\nkey = 1\n[other]\n{options}")


@limit(10_000, "a maintainer must approve", margin=100)
def ini_default_lines(trial, count):
    """A short file, whose 100 defaults count once for each section."""
    defaults = "".join(f"key{number} = old\n" for number in range(100))
    sections = "".join(f"[s{number}]\n" for number in range(count // 100))
    return why_changed(trial, "setup.cfg", f"[DEFAULT]\n{defaults}{sections}")

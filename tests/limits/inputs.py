"""What people write or attach: issues, comments and proof."""

from closeout.formats.github.comment_commands import read_command
from tests.limits.policy import BROWSER, browser_cases
from tests.limits.table import MB, limit
from tests.support.cli import command, kept
from tests.support.proof import png, screens


def with_issue(trial, text, item):
    trial.project(item)
    (trial.folder / "issue.md").write_text(text)
    judged = trial.closeout("status", "--issue", trial.folder / "issue.md")
    assert judged.status != 0
    return judged


@limit(MB, "limit of 1 MB")
def issue_size(trial, size):
    prose = "- [ ] The cart shows **the total**, with tax.\n\nMore about it, and [a link](#why).\n\n" * (
        MB // 80
    )
    judged = with_issue(trial, prose[: size - 12] + "\n\n@bdd-last\n", command())
    return None if '"last"' in judged.out else judged.out + judged.err


@limit(4 * MB, "4 MB", margin=MB // 4)
def issue_with_examples(trial, size):
    rows = "".join(f"    | {number} |\n" for number in range(size // 10_010))
    outline = f"@bdd-big\nScenario Outline: Big\n  Given <n> {'x' * 10_000}\n  Examples:\n    | n |\n{rows}"
    judged = with_issue(trial, f"```gherkin\n{outline}```\n", command())
    return (
        judged.out if "cannot be read" in judged.out or "big" not in judged.item("bdd")["scenarios"] else None
    )


@limit(100, "limit of 100")
def cases_in_an_issue(trial, count):
    judged = with_issue(trial, f"```gherkin\n{browser_cases(count)}```\n", BROWSER)
    return None if f"of {count} " in judged.item("walk")["message"] else judged.out


@limit(9, "no command", margin=1)
def lists_in_a_comment(trial, depth):
    lists = "".join(f"{'  ' * level}- item\n" for level in range(depth))
    return None if read_command(f"/closeout recheck\n\n{lists}") else "no command"


@limit(100 * MB, "limit of 100 MB")
def proof_file(trial, size):
    repo = trial.project(screens())
    (small := trial.folder / "small.png").write_bytes(png(1))
    with (large := trial.folder / "large.png").open("wb") as file:
        file.write(png()), file.truncate(size)
    added = trial.closeout("proof", "add", small, large)
    if trial.closeout("status").status == 0:
        assert size in map(len, kept(repo).values())
        return None
    assert not any(content.startswith(b"\x89PNG") for content in kept(repo).values())
    return added.out + added.err

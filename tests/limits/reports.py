"""docs/reference/reports.md and cucumber.md, through `closeout run`."""

import json

from tests.formats.reports.cucumber.streams import messages, of_kind, stream
from tests.limits.table import GB, KB, MB, limit
from tests.support.cli import command


def fill(file, piece, size):
    """Writes `piece` as often as it fits into `size` bytes of file, and then spaces. Returns how often."""
    times, rest = divmod(size - file.tell(), len(piece))
    for _ in range(times):
        file.write(piece)
    file.write(b" " * rest)
    return times


def judged(trial, format, passed, files=None):
    """Runs a command that moves the trial's file `report` into place."""
    trial.project(command(run=f"mv {trial.folder}/report .", reports={format: ["report"]}), files=files)
    if (told := trial.why_not_accepted()) is None:
        [report] = trial.last_run()["outcome"]["reports"]
        assert report["passed"] == passed, report["passed"]
    return told


def junit(trial, inside, passed=1):
    (trial.folder / "report").write_text(f"<testsuite>{inside}</testsuite>")
    return judged(trial, "junit", passed)


def attachment(size):
    """A line of that many bytes, and its line end."""
    line = json.dumps({"attachment": {"contentEncoding": "BASE64", "mediaType": "image/png", "body": "@"}})
    return line.encode().replace(b"@", b"A" * (size - len(line) + 1)) + b"\n"


def cucumber(trial, write_middle):
    """A passing stream, with more before its last line."""
    *lines, last = stream("all-pass").splitlines(keepends=True)
    with (trial.folder / "report").open("wb") as file:
        file.writelines(lines), write_middle(file, len(last)), file.write(last)
    return judged(trial, "cucumber", len(of_kind(messages("all-pass"), "pickle")))


@limit(256 * MB, "limit of 256 MB", memory=128 * MB)
def junit_size(trial, size):
    with (trial.folder / "report").open("wb") as file:
        file.write(b"<testsuite>")
        case = b'<testcase name="t"><system-out>%b</system-out></testcase>' % (b"A line of output.\n" * 1000)
        cases = fill(file, case, size - len("</testsuite>"))
        file.write(b"</testsuite>")
    return judged(trial, "junit", cases)


@limit(64, "limit of 64")
def junit_depth(trial, depth):
    return junit(trial, "<testsuite>" * (depth - 2) + '<testcase name="t"/>' + "</testsuite>" * (depth - 2))


@limit(8 * MB, "limit of 8 MB", margin=256 * KB)
def junit_tag(trial, size):
    return junit(trial, f'<testcase name="t" note="{"x" * size}"/>')


@limit(8 * MB, "limit of 8 MB", margin=256 * KB)
def junit_comment(trial, size):
    return junit(trial, f'<!--{"x" * size}--><testcase name="t"/>')


@limit(10_000, "has 1 failure")
def junit_cases_between_tries(trial, apart):
    between = "".join(f'<testcase name="t{number}"/>' for number in range(apart - 1))
    tries = f'<testcase name="flaky"><failure/></testcase>{between}<testcase name="flaky"/>'
    return junit(trial, tries, passed=apart)


@limit(50, "51 failures")
def junit_failures_kept(trial, count):
    told = junit(trial, "".join(f'<testcase name="t{n}"><failure/></testcase>' for n in range(count)))
    assert told
    return None if len(trial.last_run()["outcome"]["reports"][0]["failures"]) == count else told


@limit(2 * GB, "limit of 2,048 MB", memory=128 * MB, seconds=60)
def cucumber_size(trial, size):
    return cucumber(trial, lambda file, after: fill(file, attachment(200 * KB), size - after))


@limit(128 * MB, "limit of 128 MB", memory=512 * MB)
def cucumber_line(trial, size):
    return cucumber(trial, lambda file, _: file.write(attachment(size)))

"""docs/concepts/proof.md: what the proof page shows, and that it says what it left out."""

import re

from msgspec.structs import replace

from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model.ledger import Finding, Ledger, Override, Reviewed, ReviewerRan
from closeout.core.model.review_records import Assessment, Identity, ReviewAnswer, ReviewFinding
from closeout.core.model.verdict import Detail
from closeout.views.pages.proof import PageSubject
from closeout.workflows.page.report import report
from closeout.workflows.review.start import new_record
from tests.core.kinds.browser.stories import story as browser_story
from tests.core.kinds.browser.stories import walk
from tests.limits import reports
from tests.limits.table import KB, MB, limit
from tests.support.cli import command
from tests.support.many_features import write_stream
from tests.support.proof import png, screens
from tests.support.story import HOST, Story, policy
from tests.workflows.page.test_served import FAILED, HEAD, MIA, NOW, head, started, verdict_of

OMISSION = r"Not shown: [^<]*|Left out[^<]*|This is (?:its begin|the end)[^<]*|No steps to show|and \d+ more"


def left_out(html, mark, count):
    """The page's notes on what it left out. With none, `mark` must be there for each of `count` things."""
    if notes := re.findall(OMISSION, html):
        return " ".join(notes)
    shown = len(set(re.findall(mark, html)))
    assert shown == count, f"{shown} of {count} are shown, and the page does not say so"
    return None


def section(html, id):
    return html.partition(f'<section id="{id}"')[2].partition("</section>")[0]


def of_ledger(trial, entries, verdict=None):
    return report(
        verdict or verdict_of(FAILED), Ledger(entries), BlobFolder(trial.folder), PageSubject(name="a")
    )


def of_branch(trial):
    assert trial.closeout("report", "--output", trial.folder / "page.html").status == 0
    return (trial.folder / "page.html").read_text()


def attached(trial, ending, contents):
    trial.project(screens())
    for number, content in enumerate(contents):
        (trial.folder / f"file{number}.{ending}").write_bytes(content)
    assert trial.closeout("proof", "add", *trial.folder.glob("file*")).status == 0
    return of_branch(trial)


def notes(trial, sizes):
    texts = [f" end{number}.".rjust(size, "x").encode() for number, size in enumerate(sizes)]
    return left_out(attached(trial, "txt", texts), r"end\d+\.", len(sizes))


def pictures(trial, sizes):
    contents = (png(shade).ljust(size, b"\0") for shade, size in enumerate(sizes))
    return left_out(attached(trial, "png", contents), r"data:image/png;base64,[\w+/=]{90}", len(sizes))


def with_details(trial, items, details):
    first = replace(FAILED, details=tuple(Detail(f"detail{number}") for number in range(details)))
    others = [replace(FAILED, id=f"item{number}") for number in range(items - 1)]
    return left_out(of_ledger(trial, [], verdict_of(first, *others)), r"detail\d+", details)


def of_stream(trial, scenarios, steps=None, size=None):
    files = write_stream(trial.folder / "report", scenarios, steps)
    with (trial.folder / "report").open("ab") as file:
        reports.fill(file, reports.attachment(200 * KB), size or file.tell())
    assert reports.judged(trial, "cucumber", scenarios, files) is None
    return of_branch(trial)


def steps_shown(html, count):
    return None if html.count("a cart with") == count else left_out(html, "a cart with", count)


def reviewed(trial, reviews=1, findings=0, criteria=0):
    story = Story(policy("{id: review, kind: review, providers: [codex]}"))
    case, about = story.case(), {"evidence": ("diff",)}
    found = [
        ReviewFinding(severity="P2", location="a:1", explanation=f"f{n}!", **about) for n in range(findings)
    ]
    met = [Assessment(id=f"c{n}", status="met", explanation=f"c{n}!", **about) for n in range(criteria)]
    for number in range(reviews):
        record = new_record(case, case.policy.items[0], Identity())
        answer = ReviewAnswer(findings=tuple(found), criteria=tuple(met))
        record = replace(record, answer=answer, reviewer=Identity("codex", f"model{number}!"))
        ran = ReviewerRan(key=record.id, at=story.now, review=record, recorder=HOST, base="main")
        story.ledger = story.ledger.plus([ran])
    return section(of_ledger(trial, story.ledger.entries, story.verdict()), "reviews")


@limit(20, "Not shown: 1 detail")
def details(trial, count):
    return with_details(trial, 30, count)


@limit(5, "Not shown: 1 detail")
def details_among_many_items(trial, count):
    return with_details(trial, 31, count)


@limit(100, "Not shown: 1 older run")
def runs(trial, count):
    entries = [each for n in range(count) for each in (head(f"{n // 10:040}"), started(n, f"{n // 10:040}"))]
    return left_out(of_ledger(trial, entries), r'id="cmd_\d+', count)


@limit(16 * KB, "the end of the log")
def log(trial, size):
    trial.project(command(run=f"printf 'fir%s\\n' st!; yes | head -c {size - 7}"))
    trial.closeout("run")
    return left_out(of_branch(trial), "first!", 1)


@limit(10, "Not shown: 1 failed test")
def failed_tests(trial, count):
    reports.junit(trial, "".join(f'<testcase name="t{n}!"><failure/></testcase>' for n in range(count)))
    return left_out(section(of_branch(trial), "runs"), r"t\d+!", count)


@limit(32 * KB, "its beginning")
def note(trial, size):
    return notes(trial, [size])


@limit(MB, "its beginning")
def text_in_all(trial, size):
    return notes(trial, [30 * KB] * 34 + [size - 34 * 30 * KB])


@limit(200, "Not shown: 1 scenario")
def scenarios(trial, count):
    return left_out(of_stream(trial, count), r"Order \d+", count)


@limit(50, "and 1 more")
def steps(trial, count):
    return steps_shown(of_stream(trial, 1, steps=count), count)


@limit(32 * MB, "No steps to show")
def reports_read_for_steps(trial, size):
    return steps_shown(of_stream(trial, 1, steps=5, size=size), 5)


@limit(30, "Not shown: 1 case")
def browser_cases(trial, count):
    story = browser_story()
    walk(story)
    verdict, ran = story.verdict(), story.ledger.last(ReviewerRan)
    for number in range(1, count):
        case = replace(ran.review.walk.case, id=f"c{number}", name=f"Add a book {number}")
        review = replace(ran.review, id=f"r{number}", walk=replace(ran.review.walk, case=case))
        story.ledger = story.ledger.plus([replace(ran, key=review.id, review=review)])
    return left_out(of_ledger(trial, story.ledger.entries, verdict), r"Add a book(?: \d+)?", count)


@limit(10, "Not shown: 1 older review")
def reviews_by_programs(trial, count):
    return left_out(reviewed(trial, reviews=count), r"model\d+!", count)


@limit(10, "Not shown: 1 older review")
def reviews_on_github(trial, count):
    entries = [head()]
    for id in map(str, range(count)):
        entries.append(Reviewed(key=f"r{id}", at=NOW, by=MIA, head=HEAD, id=id, base="main", revision="r"))
        entries.append(Finding(key=f"f{id}", at=NOW, review=id, severity="P1", text=f"f{id}!", url=""))
    return left_out(of_ledger(trial, entries), r"f\d+!", count)


@limit(30, "Not shown: 1 finding")
def findings(trial, count):
    return left_out(reviewed(trial, findings=count), r"f\d+!", count)


@limit(30, "Not shown: 1 assessment")
def criteria(trial, count):
    return left_out(reviewed(trial, criteria=count), r"c\d+!", count)


@limit(60, "Not shown: 1 file")
def gallery(trial, count):
    html = attached(trial, "png", map(png, range(count)))
    return left_out(section(html, "gallery"), r"file\d+\.png", count)


@limit(30, "Not shown: 1 older head")
def heads(trial, count):
    entries = [head(f"{number:03}".ljust(40, "c")) for number in range(count)]
    return left_out(of_ledger(trial, entries), r"\d{3}cccc", count)


@limit(40, "Not shown: 1 older event")
def events_of_a_head(trial, count):
    about = {"at": NOW, "by": MIA, "head": HEAD, "base": "main", "item": "lint"}
    html = of_ledger(trial, [head(), *(Override(key=str(n), reason=f"r{n}!", **about) for n in range(count))])
    return left_out(section(html, "timeline"), r"r\d+!", count)


@limit(10 * MB, "Left out")
def file_size(trial, size):
    return pictures(trial, [size])


@limit(25 * MB, "Left out")
def files_in_all(trial, size):
    return pictures(trial, [10 * MB, 10 * MB, size - 20 * MB])

"""`closeout report`."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from closeout.adapters.git.checkout import current_branch
from closeout.adapters.os_text import readable
from closeout.core.model.errors import WrongUsage
from closeout.interfaces.cli.command import Reply, command, option
from closeout.interfaces.cli.options import LOCAL_LEDGER, here
from closeout.workflows.gate.branch import open_branch


@command(
    option("--output", "FILE", "where to write it (default: a new temporary file)"),
    *LOCAL_LEDGER,
    on_error=lambda _: {"path": None},
)
def report(output: str | None, base: str | None, issue: str | None, repo: str | None) -> Reply:
    """Write the proof page as one self-contained file."""
    from closeout.workflows.page.report import report_of

    if output == "":
        raise WrongUsage("the output is empty; name a file")
    repository = here()
    branch = open_branch(repository, base, issue, repo)
    page = report_of(branch.gate, readable(current_branch(repository.git) or "HEAD"))
    branch.remember()
    path = save(page, output)
    return Reply({"path": path}, path)


def save(page: str, output: str | None = None) -> str:
    """Returns the absolute path. A temporary file can be read only by its owner."""
    if output is not None:
        Path(output).write_text(page, encoding="utf-8")
        return readable(str(Path(output).absolute()))
    with NamedTemporaryFile(prefix="closeout-report-", suffix=".html", delete=False) as file:
        file.write(page.encode())
    return readable(file.name)

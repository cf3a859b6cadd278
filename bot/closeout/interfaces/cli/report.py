"""`closeout report`."""

from pathlib import Path
from tempfile import NamedTemporaryFile

import click

from closeout.adapters.git.checkout import current_branch
from closeout.adapters.os_text import readable
from closeout.core.model.errors import WrongUsage
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import Reply
from closeout.interfaces.cli.options import LedgerChoice, either_ledger, here


@click.command(cls=Command, on_error=lambda _: {"path": None})
@click.option("--output", metavar="FILE", type=FILE, help="where to write it (default: a new temporary file)")
@either_ledger
def report(output: str | None, ledger: LedgerChoice) -> Reply:
    """Write the proof page as one self-contained file."""
    if output == "":
        raise WrongUsage("the output is empty; name a file")
    path = save(_page(ledger), output)
    return Reply({"path": path}, path)


def _page(ledger: LedgerChoice) -> str:
    if ledger.is_remote:
        from closeout.interfaces.cli.remote import report_of_pull

        return report_of_pull(ledger)

    from closeout.workflows.page.report import report_of

    repository = here()
    branch = ledger.branch(repository)
    page = report_of(branch.gate, readable(current_branch(repository.git) or "HEAD"))
    branch.remember()
    return page


def save(page: str, output: str | None = None) -> str:
    """Returns the absolute path. A temporary file can be read only by its owner."""
    if output is not None:
        Path(output).write_text(page, encoding="utf-8")
        return readable(str(Path(output).absolute()))
    with NamedTemporaryFile(prefix="closeout-report-", suffix=".html", delete=False) as file:
        file.write(page.encode())
    return readable(file.name)

"""Where a command's runs are recorded: on the pull request if one is named, or else on the local branch."""

from closeout.adapters.git.repository import Repository
from closeout.interfaces.cli.options import LedgerChoice
from closeout.workflows.gate.branch import Branch
from closeout.workflows.gate.shared_policies import checkout_commits
from closeout.workflows.run.sinks import LocalLedgerSink, RunSink, ServerSink


def open_sink(repository: Repository, ledger: LedgerChoice) -> tuple[RunSink, Branch | None]:
    if not ledger.is_remote:
        branch = ledger.branch(repository)
        return LocalLedgerSink(branch.gate), branch

    from closeout.interfaces.cli.remote import connect

    server = connect(ledger)
    assert isinstance(server.number, int)  # `--pr` never names a merge group.
    return ServerSink(server, checkout_commits(repository.git), server.repository, server.number), None

"""Closeout's workflows, wired to the stand-in and to ledgers in files."""

from contextlib import contextmanager

from closeout.adapters.github.app import App
from closeout.adapters.github.client import Client
from closeout.adapters.github.remote import ACTIONS, Remote
from closeout.adapters.storage.blobs import BlobFolder
from closeout.adapters.storage.ledger_file import LedgerFile
from closeout.workflows.github.groups import evaluate_group, publish_group
from closeout.workflows.github.pulls import evaluate_pull, gate_for, publish_pull
from closeout.workflows.github.repository import GatedRepository
from closeout.workflows.github.undecided import publish_undecided

POLICY = ".acpdash/closeout.yaml"
REVIEW = "version: 1\nitems:\n  - {id: review, kind: review}\n"
CI = "version: 1\nitems:\n  - {id: ci, kind: ci}\n"
REVIEW_AND_CI = REVIEW + "  - {id: ci, kind: ci}\n"


def shop(github, policy=REVIEW, files=None, **details):
    """A repository in which ann is a maintainer."""
    repo = github.repository("acme/shop", ({POLICY: policy} if policy else {}) | (files or {}), **details)
    repo.grant("ann", "write")
    return repo


class Bot:
    def __init__(self, github, folder, as_workflow=False):
        self.github, self.folder, self.as_workflow = github, folder, as_workflow
        self.app = App(github.url, github.app.id, github.private_key)
        self.heads = {}
        self._tokens = {}

    def ledger(self, subject):
        return LedgerFile(self.folder / f"{subject}.jsonl")

    @contextmanager
    def job(self, repo, name=None):
        name = name or repo.full_name
        if self.as_workflow:
            if repo not in self._tokens:
                self._tokens[repo] = repo.workflow_run().token
            remote = Remote(
                Client(self.github.url, self._tokens[repo]), repo.id, name, ACTIONS, self.app.cache
            )
        else:
            remote = self.app.remote(self.app.client(repo.installation.id), repo.id, name)
        self.github.requests.clear()
        with remote.client:
            yield GatedRepository(
                github=remote,
                ledger=self.ledger,
                blobs=BlobFolder(self.folder / "blobs"),
                pulls_at=lambda head: [number for number, at in self.heads.items() if at == head],
                serverless=self.as_workflow,
            )

    def check(self, pr, **options):
        with self.job(pr.repository) as repository:
            checked = publish_pull(repository, evaluate_pull(repository, pr.number, **options))
        self.heads[pr.number] = checked.head
        return checked

    def check_group(self, group):
        with self.job(group.repository) as repository:
            return publish_group(repository, evaluate_group(repository, group.head, group.base))

    def facts(self, pr):
        with self.job(pr.repository) as repository:
            gate = gate_for(repository, pr.number)
            return gate.source.gather(gate.store.read())

    def give_up(self, pr, cause):
        known = {"head": pr.head, "base": pr.base, "default_branch": pr.repository.default_branch}
        with self.job(pr.repository) as repository:
            return publish_undecided(repository, f"pull/{pr.number}", cause, **known)

    def shown(self, pr, name="closeout"):
        return pr.status(name) if self.as_workflow else pr.check(name)

    def is_green(self, pr, name="closeout"):
        """As branch protection sees it. There must be something to see."""
        return self.shown(pr, name).state in ("success", "neutral", "skipped")

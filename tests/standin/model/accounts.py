"""People, organisations, Apps, and the tokens that they hold."""

import math
import secrets
import time
from dataclasses import dataclass, field
from functools import cached_property

from tests.standin.model.base import Thing, action
from tests.standin.model.git import Person

ROLES = ["none", "read", "triage", "write", "maintain", "admin"]
BOTS = {
    "actions": ("github-actions", 41898282),
    "claude": ("claude", 209825114),
    "coderabbit": ("coderabbitai", 136622811),
    "codex": ("chatgpt-codex-connector", 199175422),
    "copilot": ("copilot-pull-request-reviewer", 175728472),
    "copilot-agent": ("copilot-swe-agent", 198982749),
    "cursor": ("cursor", 206951365),
    "dependabot": ("dependabot", 49699333),
    "devin": ("devin-ai-integration", 158243242),
    "renovate": ("renovate", 29139614),
}
APP_EVENTS = [
    *("check_run", "check_suite", "issue_comment", "issues", "merge_group", "pull_request"),
    *("pull_request_review", "pull_request_review_comment", "pull_request_review_thread"),
    *("push", "repository", "status", "workflow_run"),
]
APP_PERMISSIONS = {
    "actions": "read",
    "checks": "write",
    "contents": "read",
    "issues": "read",
    "members": "read",
    "merge_queues": "read",
    "metadata": "read",
    "pull_requests": "write",
    "statuses": "read",
}


@dataclass(eq=False)
class Token:
    kind: str  # app, installation, actions, user or anonymous
    account: "Account | None" = None
    permissions: dict = field(default_factory=dict)
    repositories: list | None = None  # None: all that the installation has
    installation: "Installation | None" = None
    expires: float = math.inf
    used: dict = field(default_factory=lambda: {"core": 0, "graphql": 0})

    @property
    def limit(self):
        return 1000 if self.kind == "actions" else 5000

    def issue(self, github, prefix):
        text = f"{prefix}_{secrets.token_hex(18)}"
        github.tokens[text] = self
        return text

    def covers(self, repository):
        if self.installation and repository not in self.installation.repositories:
            return False
        return (self.repositories is None and bool(self.installation)) or repository in (
            self.repositories or ()
        )

    def sees(self, repository):
        if self.kind == "user":
            return repository.role(self.account) != "none"
        return not repository.private or self.covers(repository)

    def may(self, repository, permission, level="read"):
        """An App needs the permission even in a public repository, to show what a private one needs."""
        if self.kind == "user":
            return repository.allows(self.account, level)
        if self.covers(repository):
            return permission == "metadata" or self.permissions.get(permission) in (level, "write")
        return level == "read" and not repository.private


class Account(Thing):
    def __init__(self, github, login, type, id=None):
        super().__init__(github, id)
        self.login, self.type = login, type
        self.email = f"{self.id}+{login}@users.noreply.github.com"
        self.deleted = False
        self.teams = {}

    def __repr__(self):
        return f"<{self.type} {self.login}>"

    @cached_property
    def token(self):
        return Token("user", self).issue(self.github, "ghp")

    @property
    def person(self):
        return Person(self.login, self.email, self.github.clock.now)

    @action
    def delete(self):
        self.deleted = True


class App(Thing):
    def __init__(self, github, slug, id=None):
        super().__init__(github, id)
        self.slug = slug
        self.name = slug.replace("-", " ").title().replace("Github", "GitHub")
        self.bot = github.bot(slug)
        self.permissions = dict(APP_PERMISSIONS)
        self.events = list(APP_EVENTS)


class Installation(Thing):
    def __init__(self, github, account):
        super().__init__(github)
        self.account = account
        self.repositories = []
        self.permissions = dict(github.app.permissions)
        self.events = list(github.app.events)
        self.suspended_at = None
        self.used = {"core": 0, "graphql": 0}

    def token(self, permissions=None, repositories=None):
        granted = dict(permissions or self.permissions)
        token = Token(
            "installation", self.github.app.bot, granted, repositories, self, time.time() + 3600, self.used
        )
        return token.issue(self.github, f"ghs_{self.github.app.id}_a.b-c")

    @action
    def suspend(self):
        self.suspended_at = self.github.clock.now
        self.github.webhooks.installation(self, "suspend")

    @action
    def unsuspend(self):
        self.suspended_at = None
        self.github.webhooks.installation(self, "unsuspend")

    @action
    def delete(self):
        self.github.webhooks.installation(self, "deleted")
        del self.github.installations[self.account.login]
        self.repositories = []
        self.expire_tokens()

    def expire_tokens(self):
        for token in list(self.github.tokens.values()):
            if token.installation is self:
                token.expires = 0

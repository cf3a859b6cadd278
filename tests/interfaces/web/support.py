import io
import json
import re
from html.parser import HTMLParser
from urllib.parse import urljoin

import requests

from closeout.core.model.records import ProofFile
from closeout.formats.media import Attachment
from tests.support.app import App, wait_for

TESTS = {"id": "tests", "kind": "command", "run": "make test"}
REVIEW = {"id": "review", "kind": "review"}


class NewApp(App):
    """`closeout serve` with no credentials. Unless it is `told` where GitHub is, set-up must ask."""

    def __init__(self, github, folder, told=False, **settings):
        super().__init__(github, folder, process=True, **settings)
        for name in github.settings:
            if not (told and name == "CLOSEOUT_GITHUB_API_URL"):
                del self.settings[name]

    @property
    def link(self):
        return wait_for(lambda: re.search(r"open (\S+)\n", self.log.read_text()), "the link")[1]


class Browser(requests.Session):
    """Cookies and forms over plain HTTP."""

    def __init__(self, app, login=None):
        super().__init__()
        self.app, self.trust_env = app, False
        if login:
            self.post(self.visit("/sign-in").url, {"login": login}).raise_for_status()

    def visit(self, where, **options):
        return self.get(address(self.app, where), **options)

    def submit(self, form, headers=None, **fields):
        return self.post(form["action"], form["fields"] | fields, headers=headers)

    def form(self, where, command):
        return next((f for f in forms(self.visit(where)) if f["fields"].get("command") == command), None)


def address(app, where):
    """Of a path, or of a pull request's page."""
    return app.url + (where if isinstance(where, str) else path(where))


def path(pr):
    return f"/{pr.repository.full_name}/pull/{pr.number}"


def forms(response):
    found = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            given = dict(attributes)
            if tag == "form":
                found.append({"action": urljoin(response.url, given.get("action", "")), "fields": {}})
            elif tag in ("input", "button") and "name" in given:
                found[-1]["fields"][given["name"]] = given.get("value", "")

    Parser().feed(response.text)
    return found


def words(response):
    """The text of the page's main part."""
    return " ".join(re.sub(r"<[^>]*>", "", response.text.partition("</header>")[2]).split())


def shop(github, *items, name="acme/shop", private=False, files=None, **keys):
    """Ann and Bob can write to it, and Rita can read it."""
    policy = {"version": 1, "trust": ["host", "local"], "retry": {"maxFailedAttemptsPerItem": 1}}
    files = (files or {}) | {
        ".acpdash/closeout.yaml": json.dumps(policy | {"items": items or [TESTS]} | keys)
    }
    repo = github.repository(name, files, private=private)
    for login, role in (("ann", "write"), ("bob", "write"), ("rita", "read")):
        repo.grant(login, role)
    return repo


def exhausted(app, repo, author="bob", **options):
    pr = repo.open_pull(author, **options)
    app.record(pr, "bob", "tests", 1, log=b"the total is wrong\n")
    app.settle()
    return pr


def attach(app, pr, name, content):
    """Gives the file's path."""
    app.settle()
    file = ProofFile(name=name, digest=app.blobs.put(io.BytesIO(content)))
    app.client(pr, "bob").attach(pr.head, [Attachment(file=file)], app.blobs)
    app.settle()
    return f"{path(pr)}/files/{file.digest}"


def item(app, pr, id="tests"):
    app.settle()
    return next(each for each in app.client(pr, "rita").verdict().items if each.id == id)

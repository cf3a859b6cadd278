"""What one attempt works with. It has a process of its own, so it need not undo what it changes."""

import io
import json
import os
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile

from closeout.interfaces.cli.group import invoke
from tests.action.support import Actions
from tests.standin import GitHub, schemas
from tests.support.app import App
from tests.support.bot import Bot
from tests.support.cli import Answer
from tests.support.git import ISOLATED, POLICY, Repo

NOWHERE = {
    "GH_TOKEN": "not-a-real-token",
    "CLOSEOUT_GITHUB_API_URL": "http://127.0.0.1:0",
    "DOCKER_HOST": "tcp://127.0.0.1:0",
    "DOCKER_CONFIG": f"{os.devnull}/none",
}


def standin():
    """Loads the stand-in's schemas, which takes seconds."""
    schemas.graphql_schema(), schemas.component("simple-user")


class Trial(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder)
        for name in list(os.environ):
            if name.startswith(("GIT", "GH_", "CLOSEOUT_", "ACTIONS_")):
                del os.environ[name]
        os.environ.update(ISOLATED | NOWHERE)
        os.chdir(folder)

    @cached_property
    def github(self):
        return self.enter_context(GitHub())

    @cached_property
    def actions(self):
        return Actions(self.github, self.folder)

    @cached_property
    def bot(self):
        return Bot(self.github, self.folder)

    @cached_property
    def app(self):
        return self.enter_context(App(self.github, self.folder, **self.github.website.settings))

    def project(self, *items, files=None, **settings):
        """Makes a repository with that policy on `main`, and enters it on the branch `work`."""
        policy = json.dumps({"version": 1, "items": items, **settings})
        repo = Repo.create(self.folder / "repo", {POLICY: policy, **(files or {})})
        repo.switch("work", create=True)
        repo.commit({"app.txt": "one\n"})
        os.chdir(repo.path)
        return repo

    def closeout(self, name, *words):
        with io.StringIO() as out, TemporaryFile("w+") as err, redirect_stdout(out), redirect_stderr(err):
            status = invoke([name, "--json", *map(str, words)])
            err.seek(max(0, err.tell() - 5000))
            answer = Answer(status, out.getvalue(), err.read())
        assert "a bug in Closeout" not in answer.out + answer.err, answer.err
        return answer

    def why_not_accepted(self):
        """Runs the policy's commands. None if the branch is then accepted."""
        ran, judged = self.closeout("run"), self.closeout("status")
        return None if ran.status == judged.status == 0 else judged.status and ran.out + judged.out

    def last_run(self):
        return self.closeout("runs", "show").json

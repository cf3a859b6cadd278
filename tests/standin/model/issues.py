"""Issues, and the conversation that they share with pull requests."""

from tests.standin.model.base import Thing, action


class Reaction(Thing):
    def __init__(self, github, author, content):
        super().__init__(github)
        self.author, self.content = author, content


class Reactable(Thing):
    def __init__(self, github):
        super().__init__(github)
        self.reacted = []
        self.editor = self.edited_at = None
        self.edits = []  # Each (time, editor, body), oldest first. A deleted one has the body None.

    @property
    def reactions(self):
        """Such as ["+1", "confused"]."""
        return [reaction.content for reaction in self.reacted]

    @action
    def react(self, by, content):
        by = self.github.user(by)
        if not (same := [r for r in self.reacted if (r.author, r.content) == (by, content)]):
            self.reacted.append(Reaction(self.github, by, content))
        return (same or self.reacted)[-1]

    def _rewrite(self, body, by):
        changes = {"body": {"from": self.body}}
        self.edits = self.edits or [(self.created_at, self.author, self.body)]
        self.edits.append((self.github.clock.now, by, body))
        self.body, self.editor, self.edited_at = body, by, self.github.clock.now
        self.touch()
        return changes


class Comment(Reactable):
    def __init__(self, subject, author, body):
        super().__init__(subject.github)
        self.subject, self.repository, self.author, self.body = subject, subject.repository, author, body
        self.url = f"{subject.url}#issuecomment-{self.id}"

    def __repr__(self):
        return f"<Comment by {self.author.login}: {self.body!r}>"

    @action
    def edit(self, body, by=None):
        by = self.github.user(by or self.author)
        self._announce("edited", by, changes=self._rewrite(body, by))

    @action
    def delete(self, by=None):
        self.subject.comments.remove(self)
        del self.github.nodes[self.node_id]
        self._announce("deleted", self.github.user(by or self.author))

    def _announce(self, what, by, **more):
        self.subject.touch()
        self.repository.emit("issue_comment", what, by, issue=self.subject, comment=self, **more)


class Issue(Reactable):
    folder = "issues"

    def __init__(self, repository, author, title, body):
        super().__init__(repository.github)
        self.repository, self.author, self.title, self.body = repository, author, title, body
        self.number = len(repository.issues) + 1
        self.state, self.closed_at = "open", None
        self.comments, self.assignees, self.timeline = [], [], []
        repository.issues[self.number] = self

    @property
    def url(self):
        return f"{self.repository.url}/{self.folder}/{self.number}"

    @property
    def our_comments(self):
        """Those by the App, or by a workflow's token."""
        return [c for c in self.comments if c.author in (self.github.app.bot, self.github.actions.bot)]

    @action
    def comment(self, by, body):
        comment = Comment(self, self.github.user(by), body)
        self.comments.append(comment)
        comment._announce("created", comment.author)
        return comment

    @action
    def edit(self, body=None, *, title=None, by=None):
        changes = {} if body is None else self._rewrite(body, self.github.user(by or self.author))
        if title is not None:
            self._note("RenamedTitleEvent", by, title=self.title)
            changes["title"], self.title = {"from": self.title}, title
        self._announce("edited", by, changes=changes)

    def delete_edit(self, index):
        """Remove a text from the edit history, as any writer can."""
        self.edits[index] = (*self.edits[index][:2], None)

    @action
    def assign(self, user, by=None):
        self.assignees.append(self.github.user(user))
        self._announce("assigned", by, assignee=self.assignees[-1])

    @action
    def close(self, by=None):
        self.state, self.closed_at = "closed", self.github.clock.now
        self.closed_by = self.github.user(by or self.author)
        self._note("ClosedEvent", by)
        self._announce("closed", by)

    @action
    def reopen(self, by=None):
        self.state, self.closed_at = "open", None
        self._note("ReopenedEvent", by)
        self._announce("reopened", by)

    def _note(self, kind, by, **details):
        self.timeline.append(TimelineEvent(self, kind, self.github.user(by or self.author), details))

    def _announce(self, what, by, **more):
        self.touch()
        self.repository.emit("issues", what, by or self.author, issue=self, **more)


class TimelineEvent(Thing):
    def __init__(self, subject, kind, actor, details):
        super().__init__(subject.github)
        self.subject, self.kind, self.actor, self.details = subject, kind, actor, details

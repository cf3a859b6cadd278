"""Changes to reviews that only GitHub's own data can show."""

from tests.support.shop import opened, shop


def test_codex_completes_its_summary_comment_and_a_writer_cannot(app, github):
    pr, codex = opened(app, "{id: review, kind: review, providers: [codex]}"), github.bot("codex")
    summary = f"<!-- codex-pull-request-review-summary -->\n| **Code Review** | **{{}}** | `{pr.head[:7]}` |"
    comment = pr.comment(codex, summary.format("Running"))
    comment.edit(summary.format("Completed"), by="ann")
    app.settle()
    assert pr.check().conclusion != "success"
    comment.edit(summary.format("Completed") + " On opening |")
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_change_deep_in_a_skills_folder_changes_the_policy(app, github):
    repo = shop(github, "{id: review, kind: review, skill: skills/audit}")
    repo.commit("main", {"skills/audit/SKILL.md": "Follow the list.", "skills/audit/notes/list.md": "Tax."})
    pr = repo.open_pull("bob")
    app.settle()
    assert app.client(pr).verdict().notices == ()
    repo.commit("main", {"skills/audit/notes/list.md": "Tax and rounding."})
    app.settle()
    assert "has changed since it was pinned" in app.client(pr).verdict().notices[0]

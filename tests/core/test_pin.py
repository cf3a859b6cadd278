from tests.support.story import AUTHOR, MAINTAINER, TESTS, Story, policy, sha

LINT = "{id: lint, kind: command, run: make lint}"


def ids(story):
    return [item.id for item in story.verdict().items]


def test_the_pin_holds_while_the_base_moves():
    story = Story(policy(TESTS))
    story.run()
    story.move_base(policy(TESTS, LINT))
    verdict = story.verdict()
    assert (verdict.decision, verdict.policy.commit) == ("accepted", sha("base"))
    assert "has changed since it was pinned" in verdict.notices[0]


def test_a_new_revision_renews_the_pin_and_stales_only_the_items_that_changed():
    story = Story(policy(TESTS, LINT))
    story.run("tests"), story.run("lint")
    story.move_base(policy(TESTS.replace("}", ", hint: Hi}"), LINT.replace("make lint", "ruff")))
    story.issue("Reworded")
    assert (story.state("tests"), story.state("lint")) == ("passed", "stale")


def test_a_head_that_takes_in_a_newer_policy_renews_the_pin():
    story = Story(policy(TESTS))
    story.move_base(policy(TESTS, LINT))
    story.push()
    assert ids(story) == ["tests"]
    story.set(merge_base=story.facts.base_tip)
    assert ids(story) == ["tests", "lint"]


def test_a_new_base_branch_renews_the_pin():
    story = Story(policy(TESTS))
    story.move_base(policy(LINT))
    story.set(base="release")
    assert ids(story) == ["lint"]


def test_pin_latest_and_mode_are_read_from_the_live_tip():
    story = Story(policy(TESTS))
    story.move_base(policy(LINT, top="mode: observe"))
    assert (story.verdict().mode, ids(story)) == ("observe", ["tests"])
    story.move_base(policy(LINT, top="pin: latest"))
    assert ids(story) == ["lint"]


def test_only_a_maintainer_who_names_the_revision_repins():
    story = Story(policy(TESTS))
    story.move_base(policy(LINT))
    revision = story.verdict().revision
    assert story.say(AUTHOR, f"/closeout repin {revision}").refused
    assert revision in story.say(MAINTAINER, "/closeout repin abc").reply
    assert ids(story) == ["tests"]
    assert not story.say(MAINTAINER, f"/closeout repin {revision}").refused
    assert ids(story) == ["lint"]


def test_an_absent_or_invalid_policy_is_never_held():
    story = Story(None)
    assert (story.verdict().ungated, story.verdict().notices) == (True, ("no policy",))
    story.move_base("version: 1\nitmes: []")
    assert (story.verdict().decision, story.state("closeout/policy")) == ("blocked", "invalid")
    story.move_base(policy(TESTS))
    assert ids(story) == ["tests"]


def test_unavailable_facts_block_and_leave_the_ledger_alone():
    story = Story(policy(TESTS))
    story.run()
    before = story.ledger.entries
    story.issue("Half read")
    story.set(unavailable=("the issue other/repo#3 cannot be read",))
    assert "other/repo#3" in story.item("closeout/facts").message
    assert story.verdict().decision == "blocked"
    assert story.ledger.entries == before


def test_a_pull_request_that_edits_the_policy_is_told_what_it_does():
    story = Story(policy(TESTS))
    story.push(policy=policy(LINT, top="trust: [local]"))
    assert ids(story) == ["tests", "protected-files"]
    assert story.verdict().notices[0].endswith("it adds `lint`; drops `tests`; changes `trust`")
    story.push(policy="version: 2")
    assert "makes the policy invalid" in story.verdict().notices[0]
    story.push(policy=None)
    assert "deletes the policy" in story.verdict().notices[0]


def test_a_repin_takes_the_policy_of_its_own_time_and_no_later_one():
    story = Story(policy("{id: first, kind: manual}"))
    story.move_base(policy("{id: second, kind: manual}"))
    story.say(MAINTAINER, f"/closeout repin {story.case().revision}")
    story.move_base(policy("{id: third, kind: manual}"))
    assert [item.id for item in story.verdict().items] == ["second"]

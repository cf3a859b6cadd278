"""`closeout upgrade`, on the workflows that the release wrote."""

import shutil
from pathlib import Path

import pytest

from tests.golden.support import RELEASE
from tests.support.git import POLICY
from tests.workflows.setup.support import ACTION, CI, GATE, PINNED, RECORD, SCHEDULE, WAKE, load

OLD = f"acme/closeout@{'1' * 40}"
FOLDER = Path(".github/workflows")


@pytest.fixture
def released(project):
    def released(setup="gate"):
        project()
        shutil.copytree(RELEASE / "init" / setup, FOLDER)
        Path(POLICY).parent.mkdir()
        (FOLDER / "policy.yaml").replace(POLICY)

    return released


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def contents():
    return {str(path): path.read_bytes() for path in FOLDER.iterdir()}


def cron():
    return load(SCHEDULE)[True]["schedule"][0]["cron"]


@pytest.mark.parametrize(
    ("setup", "words"), [("gate", ()), ("app", ("--server", "https://closeout.example.invalid"))]
)
def test_untouched_files_become_what_init_writes_today(released, closeout, setup, words):
    released(setup)
    assert "closeout upgrade" in closeout("init", *PINNED, *words, as_json=False).out
    Path(SCHEDULE).unlink(missing_ok=True)
    answer = closeout("upgrade", *PINNED, as_json=False)
    assert answer.status == 0
    assert f"-      - uses: {OLD}\n+      - uses: {ACTION}\n" in answer.out
    assert "up to date" in closeout("upgrade", *PINNED, as_json=False).out
    upgraded = contents()
    shutil.rmtree(FOLDER)
    closeout("init", *PINNED, *words)
    assert upgraded == contents()


def test_edits_are_kept_even_beside_a_changed_line(released, closeout):
    released()
    for path in (RECORD, WAKE, GATE):
        edit(path, "ubuntu-latest", "[self-hosted, linux]")
    edit(GATE, "timeout-minutes: 20", "timeout-minutes: 9 # ours is fast")
    edit(
        GATE,
        "\n      - Closeout record\n      - Closeout wake\n      - Closeout review",
        " [Closeout wake, CI]",
    )
    edit(GATE, "23 * * * *", "5 */6 * * *")
    edit(RECORD, "pull-requests: read # the pin, from the gate's comment", "pull-requests: write")
    edit(RECORD, "\npermissions: {}\n", "\npermissions: {}\n\nenv: {TZ: UTC}\n")
    edit(WAKE, "    types: [created, deleted]\n", "    types: [created, deleted]\n  merge_group:\n")
    assert closeout("upgrade", *PINNED).status == 0
    record, wake, gate = map(load, (RECORD, WAKE, GATE))
    jobs = [record["jobs"]["record"], wake["jobs"]["wake"], gate["jobs"]["gate"]]
    assert [job["runs-on"] for job in jobs] == [["self-hosted", "linux"]] * 3
    assert (jobs[0]["permissions"]["pull-requests"], jobs[2]["timeout-minutes"]) == ("write", 9)
    assert (record["env"], record["concurrency"]["cancel-in-progress"]) == ({"TZ": "UTC"}, True)
    assert {"push", "merge_group"} <= wake[True].keys()
    assert gate[True]["workflow_run"]["workflows"] == ["Closeout wake", "Closeout schedule", "CI"]
    assert ("schedule" in gate[True], cron()) == (False, "5 */6 * * *")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (RECORD, "\non:", "\nconcurrency: ours\non:"),
        (GATE, "  workflow_dispatch:", "    - cron: 0 0 * * *\n  workflow_dispatch:"),
    ],
)
def test_a_conflict_moves_only_the_pin_and_says_what_to_do(released, closeout, path, old, new):
    released()
    edit(path, old, new)
    before = Path(path).read_text()
    answer = closeout("upgrade", *PINNED)
    [conflict] = answer.json["conflicts"]
    assert (answer.status, conflict["path"]) == (3, path)
    assert Path(path).read_text() == before.replace(OLD, ACTION)
    [marker] = [line[1:] for line in conflict["diff"].splitlines() if "closeout-template" in line]
    assert "closeout-template" in answer.err
    edit(path, "\nname:", f"\n{marker}\nname:")
    assert closeout("upgrade", *PINNED).status == 0


def test_the_gate_stays_hourly_until_a_push_to_the_base_wakes_it(released, closeout):
    released()
    edit(WAKE, "timeout-minutes: 5", "timeout-minutes: 1")
    before = Path(GATE).read_text()
    assert [one["path"] for one in closeout("upgrade", *PINNED).json["conflicts"]] == [WAKE]
    assert (Path(GATE).read_text(), Path(SCHEDULE).exists()) == (before.replace(OLD, ACTION), False)


def test_the_schedule_follows_review_threads(released, closeout):
    released()
    closeout("upgrade", *PINNED)
    assert cron() == "23 4 * * *"
    edit(POLICY, "# - {id: threads", "- {id: threads")
    assert (closeout("upgrade", *PINNED).json["changed"], cron()) == ([SCHEDULE], "23 * * * *")


def test_pins_move_in_the_teams_own_files_and_other_actions_stay(released, closeout):
    released()
    copy = f"Acme/merge-gate@{'2' * 40}"
    for path in (RECORD, GATE):
        edit(path, OLD, copy)
    steps = f"steps: [{{uses: '{copy}'}}, {{uses: acme/closeout-notify@v1}}]"
    files = {
        CI: f"on: push\njobs: {{test: {{{steps}}}}}",
        ".github/action.yml": f"runs: {{{steps}}} # ours\n",
    }
    for path, text in files.items():
        Path(path).write_text(text)
    assert closeout("upgrade", *PINNED).status == 0
    assert all(Path(path).read_text() == text.replace(copy, ACTION) for path, text in files.items())


def test_with_the_app_a_copy_of_any_name_is_told_from_other_actions(released, closeout):
    released("app")
    other = "{uses: acme/vpn@v1, with: {server: vpn.example.invalid, user: ci}}"
    edit(RECORD, f"uses: {OLD}", f"{other}\n      - uses: acme/proof@v1")
    Path(CI).write_text("jobs: {a: {steps: [{uses: acme/fork@v1, with: {items: a, allow-untracked: true}}]}}")
    assert closeout("upgrade", *PINNED).status == 0
    assert f"{other}\n      - uses: {ACTION}\n" in Path(RECORD).read_text()
    assert ACTION in Path(CI).read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_keeps_its_line_ends_and_encoding(released, closeout, encoding):
    released()
    Path(GATE).write_text(Path(GATE).read_text(), encoding, newline="\r\n")
    assert closeout("upgrade", *PINNED).status == 0
    saved = Path(GATE).read_bytes()
    text = saved.decode(encoding)
    assert (text.encode(encoding), text.count("\n")) == (saved, text.count("\r\n"))
    assert ACTION in text
    assert "- Closeout schedule\r\n" in text


def test_a_broken_file_is_named_and_left(released, closeout):
    released()
    Path(RECORD).write_text("on: [")
    answer = closeout("upgrade", *PINNED)
    assert (answer.status, Path(RECORD).read_text()) == (3, "on: [")
    assert f"{RECORD}:1" in answer.err


def test_refusals_change_nothing(released, closeout):
    released()
    edit(GATE, "\nname:", "\n# closeout-template: 99\nname:")
    before = contents()
    assert closeout("upgrade", "--action-ref", "acme/closeout@main").status == 2
    assert "a later Closeout" in closeout("upgrade", *PINNED).err
    assert contents() == before
    shutil.rmtree(FOLDER)
    assert "run `closeout init`" in closeout("upgrade", *PINNED).err

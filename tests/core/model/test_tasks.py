from closeout.core.model.tasks import Task


def test_a_command_is_told_its_part_and_merge_base_if_it_has_them():
    fields = {"kind": "item", "argv": ("make",), "cwd": ".", "timeout_seconds": 60}
    assert Task(**fields).variables(None) == {}
    assert Task(**fields, part="1/2").variables("abc") == {
        "CLOSEOUT_PART": "1/2",
        "CLOSEOUT_MERGE_BASE": "abc",
    }

import pytest

from closeout.formats.project.yaml_edit import Document, UnsafeEdit


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- old: 1\n  run: x # why\n", "- uses: y # why\n  with:\n    a: '3'\n"),
        (
            "- run: |\n    x\n\n    y\n\n  old: 1 # why\n# end",
            "- uses: y\n  with:\n    a: '3'\n\n  # why\n# end",
        ),
        ("- run: | # why\n    # code\n    x\n", "# why\n- uses: y\n  with:\n    a: '3'\n"),
        ("- run: # why\r\n    x\r\n", "# why\r\n- uses: y\r\n  with:\r\n    a: '3'\r\n"),
        (
            '- run: x\n  old: # one\n    # two\n    b: c#d # three\n    e: " # f"\n',
            "- uses: y\n  with:\n    a: '3'\n  # one\n  # two\n  # three\n",
        ),
        ("- with:\n  # why\n  run: x\n", "- with:\n    a: '3'\n  # why\n  uses: y\n"),
        ("- {old: 1, run: x}", "- {uses: 'y', with: {a: '3'}}"),
        ("- { run: x, old: 1 }", "- { uses: 'y', with: {a: '3'}, }"),
        ("- run: x\n  name: >\n    é\n  old: 1", "- uses: y\n  name: >\n    é\n  with:\n    a: '3'"),
        ("- run: x\n  with:\n  old: 1\n- b", "- uses: y\n  with:\n    a: '3'\n- b"),
    ],
)
def test_edits_leave_the_rest(before, after):
    document = Document(before)
    document.put([0], "uses", "y", instead_of="run")
    document.remove([0], "old")
    document.put([0], "with", {"a": "3"})
    assert document.text == after.replace("'", '"')


def test_a_replaced_item_leaves_its_comments():
    document = Document("- a\n- uses: x # my re-use\n  with: y\n")
    document.replace_item([], 1, ["b", "c"])
    assert document.text == "- a\n# my re-use\n- b\n- c\n"


def test_an_edit_that_an_alias_would_repeat_is_refused():
    with pytest.raises(UnsafeEdit):
        Document("a: &x\n  b: 1\nc: *x\n").put(["a"], "d", "2")

import pytest

from closeout.core.model.issues import criteria_of
from closeout.formats.issue import read_issue


@pytest.mark.parametrize(
    ("body", "criteria"),
    [
        ("Make it fast.\n- a thought", ["The change does what the issue #1 asks."]),
        ("- [x] One\n  wrapped\n  - [ ] Two\n- no box", ["One wrapped", "Two"]),
        ("## Acceptance criteria\n1. One\n   - more\n### API\n- Two\n## Notes\n- no", ["One - more", "Two"]),
        ("**Acceptance Criteria:**\n* One\n\n**Notes**\n* no", ["One"]),
        ("Done when\r\n- One\r\n- One", ["One"]),
        ("<!--\n- [ ] hidden\n-->\n```\n- [ ] code\n```\n- [ ] One", ["One"]),
        ("- [ ] One\n\nSee @bdd-cart", ["One", "The scenario @bdd-cart holds, as the issue means it."]),
    ],
)
def test_criteria(body, criteria):
    assert list(criteria_of([read_issue("#1", "Cart", body)]).values()) == criteria


def test_ids_do_not_depend_on_the_order_of_issues():
    issues = [read_issue("#1", "A", "- [ ] One"), read_issue("#2", "B", "- [ ] Two")]
    assert criteria_of(issues) == criteria_of(issues[::-1])
    assert list(criteria_of(issues)) == ["c1", "c2"]

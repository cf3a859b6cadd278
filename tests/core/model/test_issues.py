"""The revision of the linked issues, and the criteria that a reviewer must answer."""

from closeout.core.model.issues import NO_ISSUE, Declared, Issue, criteria_of, revision_of

CART = Issue("#2", "a", scenarios=(Declared("total"), Declared("total")), criteria=("It rounds.",))
TAX = Issue("#1", "b")


def test_a_revision_names_the_texts_in_any_order():
    # Stored acts name their revision, so its value cannot change.
    assert revision_of([CART, TAX]) == revision_of([TAX, CART, TAX]) == "0473ef2dc0d324ab"
    assert revision_of([]) == NO_ISSUE


def test_criteria_have_the_same_ids_for_one_revision():
    assert criteria_of([TAX, CART, CART]) == {
        "c1": "It rounds.",
        "c2": "The scenario @bdd-total holds, as the issue means it.",
        "c3": "The change does what the issue #1 asks.",
    }

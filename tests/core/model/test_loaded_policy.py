from closeout.core.model.imports import PinnedImport
from closeout.core.model.loaded_policy import LoadedPolicy


def test_a_pin_from_the_first_release_gets_the_digests_that_it_knew():
    older = LoadedPolicy(digest="old")
    policy = LoadedPolicy(digest="new", without_folders=older)
    assert (policy.known_as("other", "old"), policy.known_as("new")) == (older, policy)
    assert older.known_as("other") == older


def test_an_import_is_shown_with_its_commit():
    assert str(PinnedImport("acme/rules", "a" * 40)) == "acme/rules@aaaaaaa"

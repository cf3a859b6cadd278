from closeout.core.model.errors import Refused, Unavailable


def test_a_refusal_gives_all_its_reasons():
    refusal = Refused("it is stale", "it is dirty")
    assert (str(refusal), refusal.reasons) == ("it is stale; it is dirty", ("it is stale", "it is dirty"))


def test_an_outage_says_when_to_try_again():
    outage = Unavailable("GitHub is down", 30)
    assert (str(outage), outage.retry_after) == ("GitHub is down", 30)

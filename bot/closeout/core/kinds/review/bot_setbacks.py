"""Why a bot's newest word is no pass."""

from typing import NamedTuple

from closeout.core.model.case import Case
from closeout.core.model.facts import Pull
from closeout.core.model.verdict import Detail
from closeout.core.model.wording import code
from closeout.core.people import agents
from closeout.core.reviews.bot_reviews import Doubt, bot_reviews
from closeout.core.reviews.bots.reading import headline, is_notice

_ADD_MARKS = "if that is its clean result, a maintainer can add the words to `clean` in the policy's `agents`"


class BotSetback(NamedTuple):
    details: list[Detail]  # The first is the reason.
    unavailable: bool  # The word is a quota or error notice.


def newest(case: Case, pull: Pull, providers: list[str]) -> BotSetback | None:
    said = [(review.submitted_at, review.author, review.body, review.url) for review in pull.reviews]
    said += [(c.self_edited_at or c.created_at, c.author, c.body, c.url) for c in pull.comments]
    reviews = {(each.by, each.review.body): each for each in bot_reviews(case, pull)}
    for _, author, body, url in sorted(said, key=lambda word: word[0], reverse=True):
        agent = agents.reviewer(case.policy, author)
        if author is None or agent is None or agent.provider not in providers:
            continue
        read, who, words = reviews.get((author, body)), code(agent.provider), code(headline(body), 120)
        if read and read.doubt is None:
            return None
        if is_notice(body) and not (read and read.findings):
            return BotSetback([Detail(f"{who} is unavailable: {words}", url)], unavailable=True)
        if read and read.doubt and read.review.commit == case.facts.head:
            reason = Detail(f"the review by {who} {read.doubt.value}: {words}", url)
            advice = [Detail(_ADD_MARKS)] if read.doubt is Doubt.UNRECOGNISED else []
            return BotSetback([reason, *advice], unavailable=False)
        return None
    return None

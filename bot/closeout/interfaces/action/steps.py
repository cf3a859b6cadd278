"""From a step's name to its exit status."""

from collections.abc import Mapping

from closeout.core.model.errors import CloseoutError, WrongUsage
from closeout.core.model.wording import code
from closeout.interfaces.action.runner import Runner


def main(step: str, variables: Mapping[str, str]) -> int:
    """`run` does the work of any mode. `publish` follows the upload of the gate or of a review."""
    runner = Runner(variables)
    mode = runner.input("mode") or "record"
    try:
        if mode == "record":
            from closeout.interfaces.action.record import record

            return record(runner)
        # With another token, Closeout would not recognise its own comments, and each would trigger it again.
        if mode in ("gate", "review") and runner.flag("other-token"):
            raise WrongUsage(f"`mode: {mode}` works only with the job's own token; leave `token` out")
        if mode == "gate":
            from closeout.interfaces.action.gate import judge, publish

            return publish(runner) if step == "publish" else judge(runner)
        if mode == "review":
            from closeout.interfaces.action.review import announce, review

            return announce(runner) if step == "publish" else review(runner)
        raise WrongUsage(f"`mode` is `record`, `gate` or `review`, not {code(mode)}")
    except CloseoutError as error:
        runner.annotate("error", str(error))
        return 1

# yamllint disable rule:line-length
# What a pull request must prove. It is read from the base branch, so a pull request cannot loosen it.
# `closeout validate` checks this file, and `closeout run --policy .acpdash/closeout.yaml` tries it.
version: 1

maintainers:
  # With `true`, the author may approve and give feedback, as the only maintainer must.
  # An agent that holds the author's token can then do so too: give it an account of its own.
  allowAuthor: $solo

# After this many failed runs of an item, the author must get a maintainer's feedback.
retry:
  maxFailedAttemptsPerItem: 5

# A change to these needs a maintainer's approval, since they decide which tests run.
# This file and the workflows are always protected.
protect:$protect

# What the tests leave behind. Any other new file that git does not ignore fails the run.
ignore:$ignore

# These run first, in order.
setup:$setup

items:
  # Only a recorded run on the pull request's head commit satisfies a command.
$commands

$ci

  # To require a maintainer's approval of the head, and that every review thread is resolved:
  # - {id: review, kind: review}
  # - {id: threads, kind: reviewThreads}

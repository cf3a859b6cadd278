# Starts closeout-gate.yml for changes that start no workflow, such as the end of another App's check.
# After 60 idle days in a public repository, GitHub disables a file that has a schedule, with all its
# other triggers. So the schedule has a file of its own, and the gate stays on.
# closeout-template: 2 (read by `closeout upgrade`)
name: Closeout schedule

on: # zizmor: ignore[concurrency-limits] (the only job is always skipped)
  schedule:
    # A policy with `reviewThreads` needs an hourly run, since a reopened thread starts no workflow.
    - cron: "23 * * * *"

permissions: {}

jobs:
  schedule:
    name: schedule
    # Always skipped. That uses no minutes, and the workflow's end still starts the gate.
    if: github.event_name == 'never'
    runs-on: ubuntu-latest
    steps:
      - run: "true"

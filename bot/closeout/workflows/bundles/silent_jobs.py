"""Finding recording jobs that failed without a record. GitHub does not say which job uploaded a bundle."""

from collections.abc import Collection, Sequence

from closeout.adapters.github.checks import RECORD_WORKFLOW
from closeout.adapters.github.lookups import RunInfo
from closeout.adapters.github.runs import Note, WorkflowJob


def silent(
    run: RunInfo, jobs: Sequence[WorkflowJob], notes: Sequence[Note], heard: Collection[str]
) -> list[WorkflowJob]:
    """The failed recording jobs with no note and no record. `heard` has the records' jobs, like `test/0`."""
    latest = [job for job in jobs if job.attempt == run.attempt and job.conclusion != "skipped"]
    ids = {name.rpartition("/")[0] for name in heard}
    steps_tell = any(job.our_steps for job in latest)

    def records(job: WorkflowJob) -> bool:
        is_leg = job.name.partition(" (")[0] in ids
        return (
            bool(job.our_steps) or is_leg or (run.path == RECORD_WORKFLOW and not (steps_tell and job.began))
        )

    recording = [job for job in latest if records(job)]

    def left_a_record(job: WorkflowJob) -> bool:
        return set(job.our_steps) == {"success"} if job.our_steps else len(heard) >= len(recording)

    noted = {note.job.name for note in notes}
    failed = [job for job in recording if job.conclusion != "success"]
    return [job for job in failed if job.name not in noted and not left_a_record(job)]

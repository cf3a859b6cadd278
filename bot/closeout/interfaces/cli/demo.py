"""`closeout demo`."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from closeout.adapters.process.supervise import cancelled_by_signals
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply, has_colour, paint, write
from closeout.interfaces.cli.progress import run_table
from closeout.interfaces.cli.report import save
from closeout.views.comment import comment
from closeout.views.terminal import verdict_text
from closeout.workflows.setup.demo.play import Scene, play, proof_page

_OPENING = (
    "Closeout accepts a change only on recorded proof. Here it judges a small shop in a temporary folder."
)
_CLOSING = (
    "To try it on your own repository, write .acpdash/closeout.yaml, check it with `closeout validate`,"
    " and commit it to the default branch. Then, on any branch: `closeout run` and `closeout status`."
)
_OFFER = "The proof page of this story, as `closeout report` writes it, is ready for your browser:"


@click.command(cls=Command, on_error=lambda _: {"scenes": [], "comment": None, "report": None})
@click.pass_obj
def demo(as_json: bool) -> Reply:
    """See the gate at work, with no account or network."""
    stream = sys.stderr if as_json else sys.stdout
    colour = has_colour(stream)
    scenes: list[Scene] = []
    write(stream, _paragraph(_OPENING) + "\n")
    with cancelled_by_signals() as cancelled, TemporaryDirectory(prefix="closeout-demo-") as folder:
        for scene in play(Path(folder), cancelled):
            if cancelled.is_set():
                raise KeyboardInterrupt
            scenes.append(scene)
            write(stream, "\n" + paint(f"{len(scenes)}. {scene.title}", 1, colour) + "\n")
            write(stream, textwrap.indent("\n".join(_told(scene, colour)), "   ") + "\n")
        report = save(proof_page(Path(folder)))

    posted = comment(scenes[-1].verdict)
    heading = paint("The same verdict, as the comment on a pull request", 1, colour)
    document = {
        "scenes": [{"title": scene.title, "verdict": scene.verdict} for scene in scenes],
        "comment": posted,
        "report": report,
    }
    offer = f"{_paragraph(_OFFER)}\n   {Path(report).as_uri()}"
    parts = [f"\n{heading}", textwrap.indent(posted, "   "), _paragraph(_CLOSING), offer]
    return Reply(document, "\n\n".join(parts))


def _told(scene: Scene, colour: bool) -> Iterator[str]:
    yield _paragraph(scene.story)
    if scene.runs:
        yield "\n$ closeout run"
        yield from run_table(scene.runs, colour)
    yield "\n$ closeout status"
    yield verdict_text(scene.verdict, colour)


def _paragraph(text: str) -> str:
    return textwrap.fill(text, max(40, min(shutil.get_terminal_size().columns, 100) - 4))

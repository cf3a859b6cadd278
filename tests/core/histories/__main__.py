"""`python -m tests.core.histories [--histories N] [--seed N]`"""

import click

from tests.core.histories.machine import play

BATCH = 500  # Hypothesis slows down as its record of past examples grows.


@click.command()
@click.option("--histories", default=50_000)
@click.option("--seed", default=1, help="Of the first batch. Each further batch takes the next number.")
def main(histories, seed):
    played = 0
    while played < histories:
        played += play(min(BATCH, histories - played), seed)
        click.echo(f"nothing found in {played} histories, up to seed {seed}")
        seed += 1


main()

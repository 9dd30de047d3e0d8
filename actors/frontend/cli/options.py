"""Arguments and exit codes that several commands share."""

from typing import Annotated

import typer

# Exit codes.
FAULTS_FOUND = NO_FIT = 1
BAD_INPUT = 2

ScorePath = Annotated[
    str, typer.Argument(metavar="SCORE", help="A .mscz, .mscx, .musicxml, .xml or .mxl file.")
]
Output = Annotated[str, typer.Option("--output", "-o", metavar="OUT", help="A .pdf or .mscz file.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files, after a backup.")]
PartOption = Annotated[
    str | None, typer.Option("--part", help="Work on this part (name or position), not the score.")
]

"""What the server tells a model about using it, and prompts for the usual jobs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from castoff.engraving.errors import InvalidArgument

INSTRUCTIONS = """\
castoff lays out music scores. It works on a copy, never changes the notes, and can undo any edit.
To get music ready to print, score_open it and call score_prepare: it writes the score, each
player's part and a report. For several pieces and players' folders, concert_prepare. Both are jobs:
call job_status until they end. Then give the user the headline, and put each question in needs to
them: its fix answers it, and accept leaves it. After any mend or corrected file, prepare again.
Asked whether anything is wrong with a piece, call music_check, and layout_check for its pages.
Add or hide a mark only if the user agrees. castoff cannot know that the score's own notes are the
composer's, so never say that the music is free of mistakes. To work step by step:
1. score_open the file; other tools take the score_id it returns.
2. music_check finds slips in the music, and layout_check what a librarian would send back.
3. layout_fix mends pages. layout_fit_pages meets a page count; layout_balance evens out systems.
4. Look: score_render a page, or a few measures with mark. Read each reply's warnings.
5. score_save to a new .pdf or .mscz. Nothing reaches the user's files until then.
For a messy import from another program: layout_reset, layout_balance with own_lines, layout_fix.
Parts by hand: parts_create, parts_cues and layout_page_turns with apply, then parts_export.
A search that says it stopped early goes on when called again. On a long score, send background
instead, and then job_status until the job has ended.
Measures and pages count from 1, and lengths are in staff spaces (sp), y downward."""


@dataclass(frozen=True)
class Prompt:
    """A ready-made request, with the meaning of each argument."""

    name: str
    title: str
    description: str
    arguments: Mapping[str, str]
    text: str


_PATH = {"path": "The score: .mscz, .mscx, .musicxml, .xml or .mxl"}

PROMPTS = (
    Prompt(
        "print_ready",
        "Make a score print-ready",
        "Proofread a score's layout, repair it and save a PDF.",
        _PATH,
        "Make the score at {path} ready to print. Open it, run music_check and layout_check, "
        "then layout_fix. "
        "Look at what remains with score_render and mark, and mend it by hand where you can. "
        "Save a PDF and an .mscz under new names beside the original, then tell me in a "
        "musician's words what changed and what still needs my eye.",
    ),
    Prompt(
        "proofread",
        "Proofread the music",
        "Look for wrong notes, missing directions and other slips, and put right what can be.",
        _PATH,
        "Proofread the score at {path} for me. Open it and run music_check. Look at each error and "
        "warning with score_render, and tell me in a musician's words which you believe, and why. "
        "Send a finding's fix only when I agree, and list the notes that I must correct myself. "
        "Sum up the advice in a few lines. If anything was added, save an .mscz under a new name.",
    ),
    Prompt(
        "fit_to_pages",
        "Fit a score to pages",
        "Fit a score onto a number of pages with the largest notes possible.",
        _PATH | {"pages": "The most pages it may take"},
        "Fit the score at {path} onto {pages} pages with layout_fit_pages. Then run layout_check, "
        "repair what it finds, and look at the pages. Save a PDF under a new name beside the "
        "original, and tell me the staff size before and after. If it cannot fit, tell me the "
        "fewest pages that can be reached, and save nothing.",
    ),
    Prompt(
        "clean_import",
        "Clean up an import",
        "Give a score from Finale, Sibelius or Dorico the house fonts and a fresh layout.",
        _PATH,
        "Clean up the imported score at {path}. Open it, and run layout_reset, layout_balance with "
        "own_lines, and layout_fix. Look at the pages with score_render, the title above all, and "
        "mend what remains with element_set and element_offset. Save a PDF, and an .mscz with "
        "unlock, under new names beside the original. Tell me what was hidden, and anything that "
        "layout_check says the import lost.",
    ),
    Prompt(
        "prepare_parts",
        "Prepare the players' parts",
        "Write the score and each player's part, with cues and good page turns, and a report.",
        _PATH | {"directory": "The folder for the score, the parts and the report"},
        "Prepare the score at {path} and its parts. Open it, and ask me about the errors and "
        "warnings of music_check. Run score_prepare into {directory}, and follow it with "
        "job_status. "
        "Look at each error that is left with score_render. If you "
        "can mend one, do, and run score_prepare again. Tell me which page turns are still hard, "
        "what else needs my eye, and where the report is.",
    ),
    Prompt(
        "prepare_concert",
        "Prepare a concert",
        "Prepare several pieces, and a folder of music for each player.",
        {"paths": "The scores, in programme order", "directory": "The folder for the concert"},
        "Prepare a concert of these scores, in this order: {paths}. Run concert_prepare into "
        "{directory}, and follow it with job_status. Ask me each of its questions, answer "
        "them with their fixes, and run it again. Tell me what needs my eye, worst "
        "first, and where the report is.",
    ),
)


def fill(name: str, arguments: Mapping[str, str]) -> str:
    """Give a prompt's text with its arguments quoted, or refuse them."""
    prompt = next((prompt for prompt in PROMPTS if prompt.name == name), None)
    if prompt is None:
        names = ", ".join(prompt.name for prompt in PROMPTS)
        raise InvalidArgument(f"There is no prompt {name[:80]!r}. The prompts are {names}.")
    if missing := [name for name in prompt.arguments if not arguments.get(name)]:
        raise InvalidArgument(f"{prompt.name} needs {' and '.join(missing)}.")
    quoted = {name: json.dumps(arguments[name], ensure_ascii=False) for name in prompt.arguments}
    return prompt.text.format(**quoted)

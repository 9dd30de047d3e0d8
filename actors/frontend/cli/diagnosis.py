"""Tries the engines and looks for fonts, for `castoff doctor`."""

from castoff.actors.engraver import download, fonts
from castoff.actors.engraver.actor import GetInfo
from castoff.actors.engraver.cautions import about_release
from castoff.actors.engraver.discovery import search
from castoff.actors.engraver.resident import ResidentStudio
from castoff.actors.frontend.cli.session import Session
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import Refusal

Rows = list[tuple[str, str]]

_JAPANESE = "あ歌"


async def _residents(resident: ResidentStudio) -> str:
    """Say how Studio is kept running, and why in no better way."""
    if not (no_extension := await resident.extension.problem()):
        return "working"
    if no_gates := await resident.gates.problem():
        return f"not used, so every job starts MuseScore: {no_gates}"
    return f"working, by gates. The extension is not used: {no_extension}"


async def engine_report(session: Session) -> tuple[Rows, bool]:
    """Describe each engine, and say whether there is one to use."""
    services = session.toolbox.services
    rows = []
    try:
        searched = await search(services.settings, services.pool)
        studio = searched.studio
        found = f"{studio.info.version} at {studio.path}" if studio else "not found"
        rows.append(("MuseScore Studio", found))
        rows += [("Passed over", reason) for reason in searched.passed_over]
        if studio:
            rows += [("Warning", str(text)) for text in about_release(studio.info)]
            rows.append(("Residents", await _residents(studio.resident)))
    except Refusal as refusal:
        rows.append(("MuseScore Studio", str(refusal)))
    fetched = download.is_fetched(services.settings)
    where = (
        f"in {download.folder(services.settings)}" if fetched else "will be fetched on first use"
    )
    rows.append(("Embedded engine", f"MuseScore 4.0 ({download.PACKAGE}), {where}"))
    try:
        engine = await services.engraver.ask(GetInfo())
    except Refusal as refusal:
        return [*rows, ("In use", f"none. {refusal}")], False
    note = ", which lays out differently from Studio" if engine.name == "embedded" else ""
    return [*rows, ("In use", f"{engine.name}{note}")], True


def font_report(settings: Settings) -> Rows:
    """Describe the fonts that were found."""
    folders = fonts.font_folders(settings)
    japanese = fonts.font_for(_JAPANESE, folders)
    return [
        ("Fonts", f"{len(fonts.families(folders))} families, besides MuseScore's own"),
        ("Japanese text", str(japanese or "no font has it: install Noto Sans CJK")),
    ]

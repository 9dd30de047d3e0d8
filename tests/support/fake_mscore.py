"""A stand-in for the `mscore` executable. Imports nothing of castoff.

FAKE_MSCORE names a folder. Each launch but `--version` takes the next line of its `script` file
as a behaviour, succeeding when there is none, and adds what it saw to `launches`.
In a batch it opens each input in its turn and goes on after one that fails, so gates hold it.
Each export of such a batch takes the next line of `gated-script`.
"""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

from tests.support.blank_pdf import blank_pdf

MEASURE_SPACES = 24
ACCESS_VIOLATION = 0xC0000005 - (1 << 32)  # as a signed number
FOLDER = Path(os.environ["FAKE_MSCORE"])


@contextmanager
def alone():
    """Keep other launches out, by the one lock that every system has."""
    while True:
        with suppress(FileExistsError, PermissionError):
            (FOLDER / "lock").mkdir()
            break
        time.sleep(0.001)
    try:
        yield
    finally:
        (FOLDER / "lock").rmdir()


def next_behaviour(script="script"):
    if not (FOLDER / script).exists():
        return "succeed"
    with alone():
        first, *rest = (FOLDER / script).read_text().splitlines() or ["succeed"]
        (FOLDER / script).write_text("".join(line + "\n" for line in rest))
    return first


def lay_out(path):
    """Greedy filling of equal measures. Boxes are (page from 0, x, y, w, h) at 1200 an inch."""
    with zipfile.ZipFile(path) as archive:
        score = ElementTree.fromstring(archive.read("score.mscx")).find("Score")
        sheet = ElementTree.fromstring(archive.read("score_style.mss")).find("Style")
    style = {entry.tag: entry.text for entry in sheet}
    space = float(style.get("spatium", 1.75)) / 25.4 * 1200
    line = float(style.get("pagePrintableWidth", 7.0889)) * 1200
    foot = float(style.get("pageHeight", 11.69)) * 1200 - 709 - 7 * space
    spread = style.get("enableVerticalSpread", "1") == "1"
    gap = float(style.get("minSystemSpread" if spread else "minSystemDistance", 8.5)) * space
    height = (10 * len(score.findall("Staff")) - 6) * space
    top = 709 + 7 * space
    boxes, page, x, y, ending = [], 0, 0, top, set()
    for measure in score.find("Staff").findall("Measure"):
        width = MEASURE_SPACES * space * float(measure.findtext("stretch", "1"))
        width /= float(style.get("spacingDensity", 1))
        if x and (x + width > line or ending - {"nobreak"}):
            x, y = 0, y + height + gap
            if y + height > foot or "page" in ending:
                page, y = page + 1, top
        boxes.append((page, 709 + x, y, width, height))
        x += width
        ending = {mark.findtext("subtype") for mark in measure.findall("LayoutBreak")}
    return boxes


def export(source, target, page):
    if target.endswith(".mscz"):
        Path(target).write_bytes(Path(source).read_bytes())
        return
    boxes = lay_out(source)
    pages = boxes[-1][0] + 1
    if target.endswith(".mpos"):
        row = '<element page="{}" x="{}" y="{}" sx="{}" sy="{}"/>'
        rows = "".join(row.format(*box) for box in boxes)
        Path(target).write_text(f"<score><elements>{rows}</elements></score>")
    elif target.endswith(".pdf"):
        Path(target).write_text(blank_pdf(pages))
    else:
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" width="210mm" viewBox="0 0 9924 14028"></svg>'
        )
        for name in [target] if page else [f"{target[:-4]}-{n}.svg" for n in range(1, pages + 1)]:
            Path(name).write_text(svg)


def option(name):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else None


def crash():
    if sys.platform == "win32":
        os._exit(ACCESS_VIOLATION)
    os.kill(os.getpid(), signal.SIGKILL)


def log_error(text):
    place = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    data = os.environ["LOCALAPPDATA"] if sys.platform == "win32" else Path.home() / place
    logs = Path(data, "MuseScore/Fake/logs")
    logs.mkdir(parents=True, exist_ok=True)
    (logs / f"fake-{os.getpid()}.log").write_text(
        "t | ERROR | main | ExtensionsConfiguration::manifestConfigs | failed read config\n"
        f"t | ERROR | main | Converter | {text}\n"
    )


def start_grandchild():
    stubborn = "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(3600)"
    return subprocess.Popen([sys.executable, "-Sc", stubborn]).pid


def run_batch(jobs, behaviour):
    """Do the jobs. As "rush" it waits at no gate, and as "strict" it stops at the first."""
    gated = False
    for job in jobs:
        source = Path(job["in"])
        if not source.exists():
            continue
        if not source.stat().st_size:
            gated = True
            if behaviour != "rush":
                source.open("rb").close()
            log_error("failed load notation")
            if behaviour == "strict":
                sys.exit(23)
            continue
        now = next_behaviour("gated-script") if gated else behaviour
        if gated and now == "hang":
            start_grandchild()
            (FOLDER / "hanging").touch()
            time.sleep(3600)
        if now == "crash":
            crash()
        if now == "rubbish":
            Path(job["out"]).write_bytes(b"PK<score>%PDF rubbish")
        elif now != "silent":
            export(job["in"], job["out"], option("--page"))


def main():
    version = os.environ.get("FAKE_MSCORE_VERSION", "MuseScore4 4.7.0")
    if "--version" in sys.argv:
        print(version)
        return
    if "--page" in sys.argv and version.split()[-1] < "4.6":
        sys.exit("Unknown option 'page'.")
    if "--extension" in sys.argv:
        sys.exit(23)
    behaviour, _, detail = next_behaviour().partition(" ")
    grandchild = start_grandchild() if behaviour in ("grandchild", "hang") else None
    if detail == "deaf":
        signal.signal(signal.SIGTERM, lambda *_: (FOLDER / "got-term").touch())
    group = None if sys.platform == "win32" else os.getpgid(0)
    seen = {"argv": sys.argv[1:], "pid": os.getpid(), "group": group, "cwd": os.getcwd()}
    seen |= {"home": str(Path.home()), "grandchild": grandchild, "files": os.listdir()}
    with (FOLDER / "launches").open("a") as launches:
        launches.write(json.dumps(seen) + "\n")
    if behaviour == "fail":
        log_error(detail or "something broke")
        sys.exit(40)
    if behaviour == "crash":
        crash()
    if behaviour == "silent":
        return
    while behaviour == "hang" or (behaviour == "wait" and not (FOLDER / "go").exists()):
        time.sleep(0.02)
    jobs = [{"in": sys.argv[-1], "out": option("-o")}]
    run_batch(json.loads(Path(option("-j")).read_text()) if option("-j") else jobs, behaviour)
    if behaviour == "crash-after":
        crash()
    while behaviour == "hang-after":
        time.sleep(1)


if __name__ == "__main__":
    main()

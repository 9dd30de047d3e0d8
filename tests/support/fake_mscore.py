"""A stand-in for the `mscore` executable. Imports nothing of castoff.

FAKE_MSCORE names a folder. Each launch but `--version` takes the next line of its `script` file
as a behaviour, succeeding when there is none, and adds what it saw to `launches`.
"""

import fcntl
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from tests.support.blank_pdf import blank_pdf

MEASURE_SPACES = 24
FOLDER = Path(os.environ["FAKE_MSCORE"])


def next_behaviour():
    with (FOLDER / "script").open("a+") as script:
        fcntl.flock(script, fcntl.LOCK_EX)
        script.seek(0)
        first, *rest = script.read().splitlines() or ["succeed"]
        script.truncate(0)
        script.write("".join(line + "\n" for line in rest))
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
        for name in [target] if page else [f"out-{n}.svg" for n in range(1, pages + 1)]:
            Path(name).write_text(svg)


def option(name):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else None


def log_error(text):
    logs = Path(os.environ["HOME"], ".local/share/MuseScore/Fake/logs")
    logs.mkdir(parents=True, exist_ok=True)
    (logs / "fake.log").write_text(
        "t | ERROR | main | ExtensionsConfiguration::manifestConfigs | failed read config\n"
        f"t | ERROR | main | Converter | {text}\n"
    )


def main():
    if "--version" in sys.argv:
        print(os.environ.get("FAKE_MSCORE_VERSION", "MuseScore4 4.7.0"))
        return
    if "--extension" in sys.argv:
        sys.exit(23)
    behaviour, _, detail = next_behaviour().partition(" ")
    grandchild = None
    if behaviour in ("grandchild", "hang"):
        stubborn = ["sh", "-c", "trap '' TERM; while :; do sleep 1; done"]
        grandchild = subprocess.Popen(stubborn).pid
    if detail == "deaf":
        signal.signal(signal.SIGTERM, lambda *_: (FOLDER / "got-term").touch())
    seen = {"argv": sys.argv[1:], "pid": os.getpid(), "group": os.getpgid(0), "cwd": os.getcwd()}
    seen |= {"home": os.environ["HOME"], "grandchild": grandchild, "files": os.listdir()}
    with (FOLDER / "launches").open("a") as launches:
        launches.write(json.dumps(seen) + "\n")
    if behaviour == "fail":
        log_error(detail or "something broke")
        sys.exit(40)
    if behaviour == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if behaviour == "silent":
        return
    while behaviour == "hang" or (behaviour == "wait" and not (FOLDER / "go").exists()):
        time.sleep(0.02)
    jobs = [{"in": sys.argv[-1], "out": option("-o")}]
    for job in json.loads(Path(option("-j")).read_text()) if option("-j") else jobs:
        if behaviour == "rubbish":
            Path(job["out"]).write_bytes(b"PK<score>%PDF rubbish")
        else:
            export(job["in"], job["out"], option("--page"))
    if behaviour == "crash-after":
        os.kill(os.getpid(), signal.SIGKILL)
    while behaviour == "hang-after":
        time.sleep(1)


if __name__ == "__main__":
    main()

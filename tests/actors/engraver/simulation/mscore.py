"""The executable. Its first argument is the folder of its `Build`, and the rest are MuseScore's."""

import argparse
import json
import sys
from pathlib import Path

from tests.actors.engraver.simulation import api, exports
from tests.actors.engraver.simulation.build import Build
from tests.actors.engraver.simulation.host import Host
from tests.support.toy import pages, reading

JOB_FAILED = 23


def _arguments():
    parser = argparse.ArgumentParser()
    parser.add_argument("--version", action="version", version="MuseScoreStudio4 4.7.0")
    for option in ("-r", "-o", "-j", "--extension"):
        parser.add_argument(option)
    parser.add_argument("-f", action="store_true")
    parser.add_argument("--page", type=int)
    parser.add_argument("source", nargs="?")
    return parser.parse_args(sys.argv[2:])


def _data_folder(build):
    """Make it, as a first run does."""
    place = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    folder = Path.home() / place / "MuseScore" / build.app
    for name in ("logs", "extensions"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    return folder


def _convert(job, only_page):
    source, target = Path(job["in"]).read_bytes(), Path(job["out"])
    if target.suffix == ".mscz":
        target.write_bytes(source)
        return
    piece = reading.read(source)
    for file, content in exports.files(
        piece.style, pages.lay_out(piece), target, only_page
    ).items():
        file.write_bytes(content)


def _run_extension(uri, jobs, data, build):
    for file in data.glob("extensions/*/manifest.json"):
        manifest = json.loads(file.read_text())
        if (manifest["uri"], manifest["type"]) == (uri, "macros"):
            break
    else:
        sys.exit(JOB_FAILED)
    build.note("start")
    host, source = Host(build.deno), file.with_name(manifest["actions"][0]["path"]).read_text()
    for job in jobs:
        build.note("load")
        piece = reading.read(Path(job["in"]).read_bytes())
        host.run(source, api.Globals(piece, file.parent, data / "logs/MuseScore.log", build))


def main():
    build, arguments = Build.load(sys.argv[1]), _arguments()
    data = _data_folder(build)
    jobs = [{"in": arguments.source, "out": arguments.o}]
    jobs = json.loads(Path(arguments.j).read_text()) if arguments.j else jobs
    if arguments.extension:
        _run_extension(arguments.extension, jobs, data, build)
        return
    for job in jobs:
        source = Path(job["in"])
        if source.exists() and source.read_bytes():  # A gate is empty.
            way = "gated" if Path("start.mscz").exists() else "cold"
            build.note(f"{way} {Path(job['out']).suffix[1:]}")
            _convert(job, arguments.page)


if __name__ == "__main__":
    main()

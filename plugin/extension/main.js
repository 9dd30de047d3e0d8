// Keeps MuseScore up with a score loaded, and does what castoff asks of it.
//
// MuseScore calls main() once for each job of a batch, after loading the job's input. Every job
// names the same file, so returning from main() loads whatever is in that file next.
//
// An extension has no file or process API. It can `require` a file, and requiring a FIFO blocks
// until someone opens the other end. So two FIFOs are doorbells, the request is an ordinary file
// that holds one JSON string, and the reply is a line in the log.

const LAYOUT_BREAK = 6;
const BREAK_TYPES = { page: 0, line: 1, section: 2, nobreak: 3 };

function reply(value) {
    // Encoded, because the log escapes quotes.
    api.log.info("castoff-reply:" + encodeURIComponent(JSON.stringify(value)) + ":end");
    require("done.js");
}

function nextRequest() {
    require("bell.js");
    return JSON.parse(require("request.js").json);
}

function setBreaks(measure, kinds) {
    const wanted = kinds.map((kind) => BREAK_TYPES[kind]);
    const present = Array.from(measure.elements).filter((element) => element.name === "LayoutBreak");
    for (const mark of present) {
        const at = wanted.indexOf(Number(mark.layoutBreakType));
        if (at < 0) {
            removeElement(mark);
        } else {
            wanted.splice(at, 1);
        }
    }
    for (const type of wanted) {
        // Some builds give the enumeration's name here, where newElement wants its number.
        const named = Element.LAYOUT_BREAK;
        const mark = newElement(typeof named === "number" ? named : LAYOUT_BREAK);
        mark.layoutBreakType = type;
        measure.add(mark);
    }
}

// For each page with music, the tick at which each of its systems starts.
function starts() {
    const ticks = (page) => Array.from(page.systems).filter((system) => system.firstMeasure).map((system) => system.firstMeasure.tick.ticks);
    return Array.from(curScore.pages).map(ticks).filter((page) => page.length);
}

const ofPages = (pages) => pages.map((page) => page[0]);
const ofSystems = (pages) => [].concat(...pages);

// After an edit MuseScore sets new systems until one ends where it did before. From there on it
// fills pages with the systems it already has, at the heights to which they were spread on their
// old pages, and so breaks pages earlier than a fresh load does. Lay out again from there up to a
// page that starts where it did before, for as long as that moves.
function settlePages(before, last) {
    const oldPages = ofPages(before);
    const oldSystems = ofSystems(before);
    const systems = ofSystems(starts());
    const reused = systems.findIndex((tick) => tick > last.tick.ticks && oldSystems.includes(tick));
    if (reused < 0) return;
    let reached = systems[reused - 1];
    const from = fractionFromTicks(reached);
    for (let round = 0; ; round++) {
        const resumes = round < 3 && ofPages(starts()).find((tick) => tick > reached && oldPages.includes(tick));
        curScore.doLayout(from, fractionFromTicks(resumes || curScore.lastMeasure.tick.ticks));
        if (!resumes || ofPages(starts()).includes(resumes)) return;
        reached = resumes;
    }
}

const EDITS = {
    break: (measure, edit) => setBreaks(measure, edit.kinds),
    stretch: (measure, edit) => { measure.userStretch = edit.value; },
};

function main() {
    const measures = [];

    function measureAt(index) {
        while (measures.length < index) {
            measures.push(measures.length ? measures[measures.length - 1].nextMeasure : curScore.firstMeasure);
        }
        return measures[index - 1];
    }

    function serve(request) {
        // Only the systems between a command's first and last edit are laid out again.
        for (const edits of request.commands) {
            const before = starts();
            curScore.startCmd();
            edits.forEach((edit) => EDITS[edit.edit](measureAt(edit.measure), edit));
            curScore.endCmd();
            if (before.length > 1 || curScore.npages > 1) {
                settlePages(before, measureAt(edits[edits.length - 1].measure));
            }
        }
        if (!writeScore(curScore, request.path, request.format)) {
            throw new Error("could not write " + request.format);
        }
        return { serial: request.serial, pages: curScore.npages };
    }

    reply({ loaded: true });
    for (let request = nextRequest(); !request.reload; request = nextRequest()) {
        let answer;
        try {
            answer = serve(request);
        } catch (error) {
            answer = { error: String(error) };
        }
        reply(answer);
    }
}

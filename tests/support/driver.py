"""Runs a planner to its end, with no actors, threads or clock."""

from itertools import takewhile
from unittest import mock

from castoff.engraving import plan as questions
from castoff.engraving.errors import Refusal
from castoff.engraving.ink.survey import ReadPages
from castoff.engraving.proof.page.fonts import InstalledFonts
from tests.support.toy_engine import ToyEngine


class Driver:
    def __init__(self, engine=None):
        self.engine = engine or ToyEngine()
        self.said = []
        self._offer = None

    def offers(self, plan):
        """What the plan offers before each of its questions, and then its result."""
        taken, answer = [], self._answer

        def taking(question):
            if self._offer and isinstance(question, questions.LayOut | ReadPages):
                taken.append(self._offer.so_far())
            return answer(question)

        self._offer = None
        with mock.patch.object(self, "_answer", taking):
            return taken, self.run(plan)

    def run(self, plan):
        """The plan's result. A refusal is raised inside the plan, which may catch it."""
        resume, value = plan.send, None
        while True:
            try:
                question = resume(value)
            except StopIteration as stop:
                return stop.value
            try:
                resume, value = plan.send, self._answer(question)
            except Refusal as refusal:
                resume, value = plan.throw, refusal

    def _answer(self, question):
        match question:
            case questions.LayOut():
                return self.engine.layout(question.draft)
            case ReadPages(draft, pages, like):
                layout, expected = (self.engine.layout(each) for each in (draft, like or draft))
                same = takewhile(lambda page: layout.sets_like(expected, page), pages)
                return [self.engine.sheet(draft, page) for page in same]
            case InstalledFonts():
                return self.engine.fonts
            case questions.WhichEngine():
                return self.engine.info
            case questions.EngineWarnings():
                return self.engine.warnings
            case questions.Together():
                return [self._answer(each) for each in question.questions]
            case questions.Sub():
                return self.run(question.plan)
            case questions.Offer():
                self._offer = question
                return None
            case questions.Say():
                return self.said.append(question.text)
        raise TypeError(question)

    def systems(self, draft):
        """The first and last measure of each system."""
        return [(system.first, system.last) for system in self.engine.layout(draft).systems]

    def page_ends(self, draft):
        """The last measure of each page that has music."""
        return list({s.page: s.last for s in self.engine.layout(draft).systems}.values())

    def page_count(self, draft):
        return self.engine.layout(draft).page_count

    def marks(self, draft):
        """Everything that is drawn and can be moved, by its id."""
        sheets = (self.engine.sheet(draft, page + 1) for page in range(self.page_count(draft)))
        return {name: mark for sheet in sheets for name, mark in sheet.marks.items()}

from castoff.engraving.errors import EngineUnavailable
from castoff.engraving.summary import see, see_if_possible
from tests.support.driver import Driver
from tests.support.scores import as_draft, bar, score
from tests.support.toy_engine import ToyEngine


class NoEngine(ToyEngine):
    def layout(self, draft):
        raise EngineUnavailable("Install one.")


def test_staves_off_the_paper_are_warned_of_after_the_engines_own_warnings():
    toy = Driver(ToyEngine(warnings=["No capo marks."]))
    seen = toy.run(see(as_draft(score(*[[bar()]] * 24))))
    assert [*map(str, seen.warnings)] == ["No capo marks.", "Staves run off the paper on page 1."]


def test_without_an_engine_the_pages_are_unknown_and_it_says_why():
    unseen = Driver(NoEngine()).run(see_if_possible(as_draft(score([bar()]))))
    assert unseen.layout is None
    assert str(unseen.warnings[0]).endswith("there is no engine. Install one.")

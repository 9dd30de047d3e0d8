import copy

from hypothesis import given
from hypothesis import strategies as st

from castoff.actors.frontend.cutting import MAX_CHARACTERS, as_text, cut


@given(st.integers(0, 900), st.integers(0, 900), st.text(max_size=40))
def test_a_long_reply_keeps_the_start_of_each_list_and_counts_the_rest(first, second, text):
    whole = {"a": [[n, text] for n in range(first)], "in": {"b": list(range(second))}, "c": [1]}
    reply = cut(copy.deepcopy(whole), {"a": "page", "in.b": "offset"})
    omitted = reply.get("omitted", {})
    assert len(as_text(reply)) < MAX_CHARACTERS
    assert reply["a"] == whole["a"][: first - omitted.get("a", 0)]
    assert reply["in"]["b"] == whole["in"]["b"][: second - omitted.get("in.b", 0)]
    assert reply["c"] == [1]
    assert ("use page" in reply.get("more", "")) == ("a" in omitted)
    assert bool(omitted) == (len(as_text(whole)) >= MAX_CHARACTERS)

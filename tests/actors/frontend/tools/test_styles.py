import pytest

from castoff.engraving.style import catalogue
from tests.support.scores import score, tune


@pytest.fixture
async def piece(fake_agent):
    return await fake_agent.open(score(tune(40), style={"minMeasureWidth": 6}))


async def test_the_common_keys_fit_one_reply_and_every_key_can_be_paged_to(fake_agent):
    common = await fake_agent.call("style_list")
    assert "omitted" not in common
    assert len(common["keys"]) == 60
    assert all(key["description"] for key in common["keys"])
    seen = []
    for category in common["categories"]:
        start = len(seen)
        while (
            page := await fake_agent.call("style_list", category=category, offset=len(seen) - start)
        )["keys"]:
            seen += [key["key"] for key in page["keys"]]
    assert sorted(seen) == sorted(catalogue.keys())
    assert len(seen) == 1972


async def test_a_search_reads_names_and_descriptions(fake_agent):
    assert (await fake_agent.call("style_list", query="staff size"))["keys"][0]["key"] == "spatium"
    assert (await fake_agent.call("style_list", query="TUPLETMAXSLOPE"))["total"] == 1
    assert "spacing" in (await fake_agent.refused("style_list", category="tempi")).message


async def test_values_of_every_type_come_back_as_they_were_set(piece):
    values = {
        "spatium": 2.5,
        "showFooter": False,
        "lyricsPosBelow": {"x": 0.5, "y": 4},
        "lyricsOddColor": {"r": 9, "g": 8, "b": 7, "a": 255},
        "lyricsOddAlign": "left,top",
        "oddFooterC": 'Tom & "Jerry" </Style> 12',
        "measureNumberInterval": 4,
    }
    reply = await piece.call("style_set", values=values)
    assert reply["before"]["systems"] == piece.opened["systems"] != reply["systems"]
    keys = [*values, "minMeasureWidth", "staffDistance"]
    got = await piece.call("style_get", keys=keys)
    assert got["values"] == values | {"minMeasureWidth": 6, "staffDistance": 6.5}
    assert not (await piece.call("style_set", values=values))["changed"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"spatum": 1}, "Nearest: spatium"),
        ({"spatium": "big"}, "a number from 0.2 to 10 mm"),
        ({"spatium": True}, "a number"),
        ({"showFooter": 1}, "true or false"),
        ({"lyricsPosBelow": {"x": 1}}, "x, y"),
        ({"minEmptyMeasures": 2.5}, "whole number"),
        ({"oddFooterC": "a\x01"}, "control characters"),
        ({"concertPitch": True}, "not its layout"),
        ({"pageOddLeftMargin": 8}, "no room for music"),
        ({"pageOddTopMargin": 6, "pageOddBottomMargin": 5}, "no room for music"),
    ],
)
async def test_bad_values_are_refused_with_the_good_ones_beside_them(piece, values, cause):
    assert (
        cause in (await piece.refused("style_set", values={"showHeader": False} | values)).message
    )
    assert (await piece.call("score_status"))["version"] == 0


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ({"staffDistance": 5}, "no effect while enableVerticalSpread is on"),
        ({"staffDistance": 5, "enableVerticalSpread": False}, None),
        ({"pageWidth": 9.27}, "Set pagePrintableWidth to 8.089"),
        ({"pageWidth": 9.27, "pagePrintableWidth": 8}, None),
    ],
)
async def test_a_key_without_effect_is_warned_of(piece, values, warning):
    warnings = (await piece.call("style_set", values=values))["warnings"]
    assert [warning in text for text in warnings] == ([True] if warning else [])


@pytest.mark.parametrize("key", ["lyricsDashMaxDistance", "hairpinLineDashGapLen"])
async def test_a_value_that_would_have_the_engine_draw_without_end_is_refused(piece, key):
    assert (await piece.refused("style_set", values={key: 0.00001})).code == "INVALID_ARGUMENT"

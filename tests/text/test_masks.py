import pytest

from argora._text.masks import MASK, masked


@pytest.mark.parametrize(
    "detail",
    [
        "kim.o'neil+1@mail.example.org",
        "kim [at] example [dot] org",
        "https://example.org/~kim?id=3",
        "@kim_2024",
        "+44 (0)161 496 0000",
        "(512) 555-0100",
        "512.555.0100",
        "07700900123",
        "555-0100",
        "4111 1111 1111 1111",
        "000-12-3456",
        "QQ 12 34 56 C",
        "GB33 BUKB 2020 1555 5555 55",
        "192.0.2.17",
        "SW1A 1AA",
        "14 Old Mill Lane",
        "12 high street",
        "4501 W 35th St",
        "kim@example,org",
        "kim.lee at example dot org",
        "kim@@example.org",
        "kim@example",
        "kim&#64;example.org",
        "example.org/~kim",
        "+33 1 99 00 12 34",
        "(512) 555-0100 ext. 12",
        "0161\u2009496\u20090000",
        "oh one six one four nine six",
        "Flat 2, 14 Rose Court",
        "Musterstraße 12",
        "PO Box 123",
        "12 The Green",
        "14 mill close",
    ],
)
def test_a_detail_is_masked_whole_and_nothing_else(detail):
    assert masked(f"Reach me on {detail}. Thanks") == f"Reach me on {MASK * len(detail)}. Thanks"


@pytest.mark.parametrize(
    "text",
    [
        "It cost $1,250,000 in 2019-2021, or £12000000, or 1 200 000 by 2030.",
        "On 2024-05-06 and 06/05/2024 the 10.30-11.45 bus, route 7 on the A1 2nd exit, was late.",
        "Those on 20000-29999 wait 5 minutes on the road by a 4 lane road.",
        "It took 25 000 000 euros.It is 2 more lanes, and/or 3 buses at 10:30:15.",
        "Meet @ noon. Rents are 1200-1500 on Mill Lane, up 12.5% since 1999 2000.",
    ],
)
def test_ordinary_figures_stay(text):
    assert masked(text) == text


def test_a_number_straight_after_another_is_masked():
    assert masked("Flat 3,07700 900123,07700900456") == f"Flat 3,{MASK * 12},{MASK * 11}"

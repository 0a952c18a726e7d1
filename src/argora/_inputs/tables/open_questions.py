"""Tell the columns that hold people's own words from names, addresses, codes and closed questions."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from argora._errors import ArgoraError
from argora._inputs.tables.cells import is_figure, is_question, name_key
from argora._inputs.tables.headers import TEXT_NAMES
from argora._inputs.tables.table import Table
from argora._text.content import content_of
from argora._text.non_answers import is_non_answer
from argora._text.options_ticked import options_by_cell

_CELLS_TO_INSPECT = 300
_ASKS_WHO = re.compile(
    r"^(?:\w+[ _-]){0,2}(?<!to )(?:(?:user|sur)?name|address|post ?code|contact(?: details)?)"
    r"(?:[ _-]line ?\d)?\W*(?:\(.*)?$"
    r"|(?:\byour|\btheir|['’]s) (?:\w+ )?(?:(?:sur)?name|address|post ?code|contact details)\b"
    r"|^who (?:is|are) (?:you|filling|completing|responding)|\byou live\W*$|\b(?:contact|reach) you\b",
    re.IGNORECASE,
)
"""Numbers, dates and e-mail addresses are known by their cells. Names and places can be typed like any words."""
_WORD = re.compile(r"[\u3040-\u9fff]|(?<![\w@])[^\W\d_]{2,}(?![\w@])")
_DATE = re.compile(r"(?:\w+,? )?(?:\d\d?\w{0,2} \w+|\w+ \d\d?\w{0,2}),? \d{4}\b[\W\dAPM]*")
_SENTENCE_WORDS = 4
_FEW_ROWS = 3


class _Cells:
    """A fair sample of a column's different cells, without blanks and non-answers."""

    def __init__(self, cells: Sequence[str]) -> None:
        counts = Counter(filter(None, map(str.strip, cells)))
        distinct = sorted(counts)
        step = len(distinct) // _CELLS_TO_INSPECT + 1
        self._cells = [cell[:500] for cell in distinct[::step] if is_figure(cell) or not is_non_answer(cell)]
        self._words = [_WORD.findall(content_of(cell).text) for cell in self._cells]
        self.prose = step * sum(max(len(words) - 2, 0) for words in self._words)
        """Words past the second, so that labels count for little."""
        self.n_filled = counts.total()
        options = options_by_cell(counts) if len(distinct) <= _CELLS_TO_INSPECT else {}
        chosen = Counter(option for cell in counts.elements() for option in options[cell]) if options else counts
        # The copies of a campaign's letter are no option that people ticked.
        n_repeated = sum(n for cell, n in chosen.items() if n > 1 and len(cell.split()) < 2 * _SENTENCE_WORDS)
        n_once = sum(n == 1 for n in chosen.values())
        self.has_own_words = n_once > 1
        self.is_varied = 3 * n_once > n_repeated or len(distinct) > _CELLS_TO_INSPECT or self.n_filled <= _FEW_ROWS

    @property
    def are_words(self) -> bool:
        """Not numbers, dates, codes or contact details."""
        return self._share(lambda cell, words: bool(words) and not is_figure(cell) and not _DATE.fullmatch(cell)) > 0.5

    @property
    def are_names(self) -> bool:
        """Of people or places: every word has one capital."""
        return (
            self._share(lambda _, words: len(words) > 1 and all(w[0].isupper() and not w.isupper() for w in words))
            > 0.5
        )

    @property
    def are_sentences(self) -> bool:
        return self._share(lambda _, words: sum(not word.istitle() for word in words[1:]) >= _SENTENCE_WORDS - 1) > 0.2

    @property
    def are_phrases(self) -> bool:
        return self._share(lambda _, words: len(words) > 1) > 0.2

    def _share(self, holds: Callable[[str, list[str]], bool]) -> float:
        return sum(map(holds, self._cells, self._words)) / max(len(self._cells), 1)


def open_questions(table: Table, taken: Collection[str | None] = ()) -> list[str]:
    """The columns of answers. Several are read only if each is plainly a question; otherwise the user is asked."""
    if len(table.header) == 1:
        return table.header
    columns = {name: _Cells(table.column(name)) for name in table.header if name not in taken}
    worded = {name: cells for name, cells in columns.items() if _may_be_answers(table, name, cells)}
    worded = {name: cells for name, cells in worded.items() if name_key(name) in TEXT_NAMES or not cells.are_names}
    most = max((cells.prose for cells in worded.values() if cells.is_varied), default=0)

    def is_asked(name: str) -> bool:
        return bool(table.is_open.get(name)) or is_question(table.questions.get(name, name))

    def is_open(name: str) -> bool:
        cells = worded[name]
        if table.is_open.get(name) or name_key(name) in TEXT_NAMES or "anything else" in name.casefold():
            return True
        is_typed = cells.are_phrases or cells.n_filled > 2 * _FEW_ROWS
        return cells.is_varied and (cells.are_sentences or cells.prose > most / 4 or (is_asked(name) and is_typed))

    chosen = list(filter(is_open, worded))
    if not chosen:
        rest = [name for name, cells in worded.items() if cells.prose or is_asked(name)]
        chosen = rest if len(rest) == 1 else [n for n in columns if name_key(n) in TEXT_NAMES and not rest]
    are_plain = (
        table.is_open.get(n) or ((is_asked(n) or n in table.questions) and worded[n].are_phrases) for n in chosen
    )
    # Under a question, names may be answers in title case, and repeated sentences a campaign.
    doubtful = [
        name
        for name, cells in columns.items()
        if name not in chosen and is_asked(name) and _may_be_answers(table, name, cells)
        if (cells.are_names and cells.is_varied) or (cells.are_sentences and cells.has_own_words)
    ]
    if not doubtful and (len(chosen) == 1 or (chosen and all(are_plain))):
        return chosen
    raise ArgoraError(
        f"It is not clear which column of {table.source} holds the answers. Name it with --text, once for each "
        + (f"question. These hold free text: {', '.join(map(repr, chosen + doubtful))}." if chosen else "question.")
        + f" The columns are: {table.list_columns()}."
    )


def _may_be_answers(table: Table, name: str, cells: _Cells) -> bool:
    asks_who = _ASKS_WHO.search(table.questions.get(name, name))
    return table.is_open.get(name) is not False and cells.are_words and not asks_who

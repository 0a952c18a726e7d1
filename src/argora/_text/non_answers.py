"""Recognise answers that decline to answer, and those that only say "none"."""

import re

_I = r"(?:(?:i|we) (?:honestly )?)?"
_I_HAVE = r"(?:(?:i|we) (?:really )?have |i?ve |have |there (?:is|are) |theres )?"
_QUALIFIED = r"(?:(?:further|other|more|additional|particular|specific|special|strong|real|major) ){0,2}"
_REMARKS = r"(?:comments?|opinions?|ideas?|clue|thoughts?|suggestions?|views|feelings|remarks?|preference|feedback)"
_TO_SAY = r"(?: to (?:say|add|make|give|report|share|mention|suggest|comment(?: on)?))"
_ELSE = r"(?: (?:else|more|further|much|specific|special|really|major|of note|(?:in )?particular|at all)){0,2}"
_THINK_OF = r"(?: (?:that )?(?:i can think of|(?:comes?|springs?) to mind))"

_NONE = (
    rf"(?:(?:absolutely )?(?:none|nothing)|nil|nada|not (?:really|much|a lot|a thing)|no|nope|nah){_ELSE}{_THINK_OF}?"
    rf"|{_I}(?:cant|cannot|can not|couldnt) think of (?:any(?:thing)?|one){_ELSE}"
    r"|nichts|keine?|nein|rien|aucune?|non|ningun[oa]|niente|没有|无|特になし|なし"
)
_REFUSAL = (
    r"n ?a|null|nan|n|x+|pass|skip|blank|empty|missing|deleted|removed|asdf\w*|idk|dk|dunno|unsure|unknown|undecided"
    r"|ditto|tbd|test|same|declined|refused|unanswered|no view|(?:many )?thanks|thank you|not at this time"
    rf"|{_I_HAVE}no {_QUALIFIED}{_REMARKS}{_TO_SAY}?(?: here)?"
    rf"|no (?:answer|response|data|text)(?: (?:given|provided))?|{_I}have no answer"
    rf"|{_I}(?:dont|do not) (?:really )?have (?:any|an?) {_QUALIFIED}{_REMARKS}{_TO_SAY}?"
    rf"|(?:{_I_HAVE}nothing|{_I}(?:dont|do not) have any(?:thing)?){_ELSE}{_TO_SAY}(?: here)?"
    rf"|{_I}(?:have (?:none|nothing)|(?:dont|do not) have any(?:thing)?){_ELSE}"
    rf"|{_I}(?:really |just )?(?:dont|do not) (?:really )?(?:know|care)(?: what to (?:say|write|put))?"
    r"|(?:im |i am )?(?:not (?:really |too )?(?:sure|certain)|unsure)"
    r"|not (?:applicable|relevant|provided|given|stated|specified|answered|recorded|known|asked)"
    rf"|{_I}(?:cant|cannot|can not|couldnt) (?:really )?(?:say|comment|think(?: of any(?:thing)?{_ELSE}{_TO_SAY})?)"
    rf"|(?:does not|doesnt) apply|{_I}(?:did not|didnt) (?:answer|respond)"
    rf"|{_I}(?:(?:would|id) )?(?:prefer|rather) not(?: to)?(?: say| answer| comment)?"
    r"|(?:see|as|(?:the )?same as|refer to|as (?:stated|said|mentioned|per)) (?:my |the )?"
    r"(?:above|below|before|previous|earlier|last|q ?\d+)(?: (?:answers?|comments?|questions?|responses?|above)){0,3}"
    r"|(?:already )?answered(?: above| already)?"
    r"|kein(?:e|en)? (?:ahnung|angabe|kommentar|meinung)|(?:ich )?weiss (?:ich |es )?nicht|siehe oben"
    r"|(?:je (?:ne )?|ne )sais pas|(?:aucune?|sans|pas de) (?:avis|idée|commentaires?|opinion)"
    r"|rien à (?:dire|ajouter|signaler)|ras"
    r"|no (?:lo )?s[eé]|sin comentarios?|não sei|sem comentários?|non (?:lo )?so|nessun commento"
    r"|geen (?:idee|mening|commentaar)|weet (?:ik )?niet|nie wiem|не знаю|不知道"
)
_ASIDE = (
    r"sorry|um|^well|please|really|honestly|to be honest|(?:many )?thanks|thank you(?: very much)?|yet|so far|offhand"
    r"|(?:not )?at (?:this (?:time|point|stage|moment)|the moment|present)|(?:for|right) now|currently|today"
    r"|either way|on (?:this|that)"
)
_ONLY_NONE = re.compile(rf"(?:(?:{_ASIDE}) ){{0,2}}(?:(?:{_NONE}) ){{1,3}}(?:(?:{_ASIDE}) ){{0,3}}")
_NON_ANSWER = re.compile(rf"(?:(?:{_ASIDE}) ){{0,2}}(?:(?:{_NONE}|{_REFUSAL}) (?:(?:{_ASIDE}) ){{0,3}}){{1,3}}")
_AMOUNT = re.compile(r"[£$€¥₹] ?\d|\d ?[%£$€]")
_LONGEST = 100


def is_non_answer(text: str) -> bool:
    """True for "N/A", "Nothing to add, thanks", "see above", "-" and their kind. The whole text must be of it."""
    if not any(map(str.isalpha, text)):
        return not _AMOUNT.search(text)
    return len(text) <= _LONGEST and bool(_NON_ANSWER.fullmatch(_words(text)))


def says_none(text: str) -> bool:
    """True for the non-answers that do answer some questions: "None", "Nothing really", "No"."""
    return len(text) <= _LONGEST and bool(_ONLY_NONE.fullmatch(_words(text)))


def says_no_response(text: str) -> bool:
    """True for the non-answers that can also be a complaint."""
    return _words(text[:_LONGEST]) in ("no response ", "no answer ", "no feedback ")


def _words(text: str) -> str:
    return "".join(f"{word} " for word in re.findall(r"\w+", re.sub(r"['’`´]", "", text.casefold())))

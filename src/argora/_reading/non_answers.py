"""Recognise answers that decline to answer."""

import re

_PADDING = re.compile(
    r"\b(?:i|im|ive|we|have|has|got|am|there|theres|is|its|really|just|honestly|sorry|um|well|please|thanks?|you|"
    r"at (?:this (?:time|point|stage|moment)|the moment|present|all)|(?:for|right) now|currently|here|today|"
    r"in particular|particular|specific|special|else|more|further|other|additional|much|offhand|that|my|the|a)\b"
)
_REFUSAL = (
    r"(?:n ?a|nil|null|nan|none|nothing|nope|nah|no|not|nada|n|x+|pass|skip|blank|asdf\w*|idk|dk|dunno|"
    r"unsure|unknown|undecided|ditto|tbd)"
    r"|(?:no|none|nothing|(?:dont|do not)(?: any(?:thing)?)?) (?:to )?"
    r"(?:comments?|opinions?|ideas?|clue|answers?|response|thoughts?|suggestions?|views?|feedback|remarks?|add|say|"
    r"report|share|mention|suggest|(?:comes?|springs?) to mind|can think of)"
    r"|(?:dont|do not) (?:know|care|any(?:thing)?)(?: what to (?:say|write|put))?|not (?:sure|applicable|"
    r"relevant|certain)"
    r"|(?:cant|cannot|can not|couldnt) (?:say|comment|think of(?: any(?:thing)?| one)?)(?: to (?:say|add))?"
    r"|(?:does not|doesnt) apply|(?:(?:would|id) )?(?:prefer|rather) not(?: to)?(?: say| answer| comment)?"
    r"|(?:see|as|same as|refer to|as (?:stated|said|mentioned|per)) (?:above|below|before|previous|earlier|last|q ?\d+)"
    r"(?: (?:answers?|comments?|questions?|responses?|above))*|(?:already )?answered(?: above| already)?|same"
    r"|kein(?:e|en)? (?:ahnung|angabe|kommentar|meinung)|(?:ich )?weiss (?:ich |es )?nicht|nichts|nein|siehe oben"
    r"|(?:je (?:ne )?|ne )sais pas|(?:aucune?|sans|pas de) (?:avis|idée|commentaires?|opinion)"
    r"|rien(?: à (?:dire|ajouter|signaler))?|non|ras"
    r"|no (?:lo )?s[eé]|sin comentarios?|ningun[oa]|não sei|sem comentários?|non (?:lo )?so|niente|nessun commento"
    r"|geen (?:idee|mening|commentaar)|weet (?:ik )?niet|nie wiem|не знаю|不知道|没有|无|特になし|なし"
)
_NON_ANSWER = re.compile(rf"(?:(?:{_REFUSAL}) ?){{0,3}}")
_LONGEST = 100


def is_non_answer(text: str) -> bool:
    """True for "N/A", "Nothing to add, thanks", "see above", "-" and their kind."""
    if not any(character.isalpha() for character in text):
        return True
    if len(text) > _LONGEST:
        return False
    plain = " ".join(re.findall(r"\w+", re.sub(r"['’]", "", text.casefold())))
    bare = " ".join(_PADDING.sub(" ", plain).split())
    if not bare:
        return "thank" in plain
    return plain == "test" or bool(_NON_ANSWER.fullmatch(bare))

"""Levels by Unicode's bidirectional algorithm, each worked out from its rules."""

import pytest

from logic_proc.text.directions import levels_of
from logic_proc.text.icu import mirrored

ALEF, BEH, PHOENICIAN, SMILE = "\u05d0", "\u0628", "\U00010900", "\U0001f600"
RLI, LRI, PDI, RLO, PDF, JOINER, SOFT_HYPHEN = "\u2067\u2066\u2069\u202e\u202c\u200d\xad"
CASES = {
    "digits": (f"{ALEF} 12", "1122 1"),
    "brackets follow their context": (f"{ALEF} a(b)", "112222 1"),
    "a lone bracket does not": (f"{ALEF} a b)", "112221 1"),
    "a right-to-left isolate": (f"a{RLI}{ALEF}!{PDI}1", "001100 0"),
    "an isolate does not turn its paragraph": (f"{LRI}a{PDI}{ALEF}", "1211 1"),
    "characters of two UTF-16 units": (f"{SMILE}a{PHOENICIAN}{SMILE}{ALEF}b", "001110 0"),
    "a joiner stays with its letter": (f"a{BEH}{JOINER} b", "01100 0"),
    "so does a soft hyphen": (f"a{ALEF}{SOFT_HYPHEN}b", "0110 0"),
    "spaces at the end": (f"{RLI}{ALEF} ", "010 0"),
    "each paragraph for itself": (f"{ALEF}\n\na{ALEF}", "1 1 0 01 0"),
}


@pytest.mark.parametrize("case", CASES)
def test_levels(case):
    text, levels = CASES[case]
    assert "".join(map(str, levels_of(text + "\n"))) == levels.replace(" ", "")


def test_an_override_turns_latin_letters():
    assert levels_of(f"a{RLO}bc{PDF}d\n")[[0, 2, 3, 5]].tolist() == [0, 1, 1, 0]


def test_mirrored_characters():
    assert "".join(chr(mirrored(ord(each))) for each in "(]<«a") == ")[>»a"

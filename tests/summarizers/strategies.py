"""Texts for property tests."""

from hypothesis import strategies as st

from tests.summarizers.fuzzing.mutations import PIECES

WORDS = ["we", "sell", "your", "records", "to", "third-party", "brokers", "café", "don’t", "50%", "R&D", "(gladly)"]
# One that any reader would take for exactly one sentence.
SENTENCE = st.lists(st.sampled_from(WORDS), min_size=3, max_size=20).map(lambda words: f"The {' '.join(words)} now.")
# Clean and trimmed, and full of what means something to CSV, JSON, a spreadsheet or UTF-16.
TIDY = st.text("aZ1 \n,;|\t\"'=+-@\\{[<&#é🔒日", max_size=12).map(str.strip)
MESSY = st.lists(
    st.sampled_from([piece for piece in PIECES if len(piece) < 10] + ["e", "Â", "©", "â€", "\x9d"]) | st.characters(),
    max_size=12,
).map("".join)

"""Bytes to text, for formats that do not say how they are encoded."""

from charset_normalizer import from_bytes


def likeliest_encoding(data: bytes, others: list[str]) -> str:
    """UTF-8 if the bytes are valid in it, which hardly happens by chance; or else the best fit among `others`."""
    matches = from_bytes(data, cp_isolation=["utf_8", *others], threshold=100, preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=lambda encoding: encoding != "utf_8", default="utf_8")

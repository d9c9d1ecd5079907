"""Writing a score beside its threshold."""

_MOST_PLACES = 17


def apart(score: float, threshold: float, places: int = 2, kind: str = "f") -> tuple[str, str]:
    """Both to `places` decimals, or as many more as show that they differ. `kind` is a format type, such as "%"."""
    for shown in range(places, _MOST_PLACES):
        pair = f"{score:.{shown}{kind}}", f"{threshold:.{shown}{kind}}"
        if score == threshold or pair[0] != pair[1]:
            break
    return pair

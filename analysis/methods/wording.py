"""How the paragraph spells seeds, files and dates, and the sources that it cites."""

from collections.abc import Iterable
from pathlib import Path

from topiccrawl.sites.seed import Seed
from topiccrawl.text.wording import counted, long_date

_SEEDS_NAMED = 12
#: The arguments whose values may start with a slash, and are no files.
_LIKE_PATHS = ("ignore", "category", "topic", "seeds")
#: A source is listed if the paragraph has the words that are its key.
_SOURCES = {
    "Kleinberg 1999": "Kleinberg, J. M. (1999). Authoritative sources in a hyperlinked environment. "
    "Journal of the ACM, 46(5), 604–632.",
    "Thelwall 2002": "Thelwall, M. (2002). Conceptualizing documentation on the Web: An evaluation of different "
    "heuristic-based models for counting links between university Web sites. Journal of the American Society for "
    "Information Science and Technology, 53(12), 995–1005.",
    "Chakrabarti et al. 1999": "Chakrabarti, S., van den Berg, M., & Dom, B. (1999). Focused crawling: A new "
    "approach to topic-specific Web resource discovery. Computer Networks, 31(11–16), 1623–1640.",
    "Blondel et al. 2008": "Blondel, V. D., Guillaume, J.-L., Lambiotte, R., & Lefebvre, E. (2008). Fast unfolding "
    "of communities in large networks. Journal of Statistical Mechanics: Theory and Experiment, 2008(10), P10008.",
    "Traag, Waltman and van Eck 2019": "Traag, V. A., Waltman, L., & van Eck, N. J. (2019). From Louvain to Leiden: "
    "Guaranteeing well-connected communities. Scientific Reports, 9, 5233.",
    "Wilson 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209–212.",
    "Brown et al. 2001": "Brown, L. D., Cai, T. T., & DasGupta, A. (2001). Interval estimation for a binomial "
    "proportion. Statistical Science, 16(2), 101–133.",
    "Krippendorff's alpha": "Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability. University of "
    "Pennsylvania.",
    "Hubert and Arabie 1985": "Hubert, L., & Arabie, P. (1985). Comparing partitions. Journal of Classification, 2(1), "
    "193–218.",
    "RFC 9309": "Koster, M., Illyes, G., Zeller, H., & Sassman, L. (2022). Robots Exclusion Protocol. RFC 9309.",
}


def sources_of(paragraph: str) -> list[str]:
    return sorted(source for cited, source in _SOURCES.items() if cited in paragraph)


def seed_words(seeds: Iterable[Seed]) -> str:
    names = sorted({seed.site for seed in seeds})
    return counted(len(names), "seed site") + (f" ({', '.join(names)})" if len(names) <= _SEEDS_NAMED else "")


def names_file(name: str, value: object) -> bool:
    """Whether an argument or setting holds a file's full path."""
    return name not in _LIKE_PATHS and Path(str(value)).is_absolute()


def short(value: object, name: str = "") -> str:
    """A value as text. A file loses its folder, which is of no use to a reader and may name its owner."""
    return Path(str(value)).name if names_file(name, value) else str(value)


def period(days: list[str]) -> str:
    first, last = long_date(min(days)), long_date(max(days))
    return f"on {first}" if first == last else f"between {first} and {last}"

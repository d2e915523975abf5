import re
from dataclasses import dataclass
from typing import Self

RESEARCH_ONLY = re.compile(r"research\b[^.]*\bonly|only\b[^.]*\bresearch|non-?\s?commercial|\bNC\b", re.I)


@dataclass(frozen=True)
class Credit:
    """`name` is empty for one that was typed at an import."""

    credit: str
    licence: str = ""
    name: str = ""
    url: str = ""
    research_only: bool = False

    @classmethod
    def stated(cls, credit: str, licence: str = "") -> Self:
        return cls(credit, licence, research_only=bool(RESEARCH_ONLY.search(f"{credit}. {licence}")))

    def __str__(self) -> str:
        is_said = self.licence.casefold() in self.credit.casefold()
        return self.credit if is_said else f"{self.credit} Licence: {self.licence.rstrip('.')}.".strip()


TOSDR = Credit(
    "Labels by ToS;DR's volunteers and curators (tosdr.org), CC BY-SA 3.0. The texts belong to the services.",
    "CC BY-SA 3.0",
    "ToS;DR",
    "https://tosdr.org",
)
TOSDR_TEXTS = Credit(
    "The texts were collected in sonu-gupta/tosdr-terms-of-service-corpus, a repository under AGPL-3.0.",
    "AGPL-3.0",
    "ToS;DR terms of service corpus",
    "https://github.com/sonu-gupta/tosdr-terms-of-service-corpus",
)
KEYMANESH = Credit(
    "Labels by ToS;DR's volunteers, as released by Keymanesh, Elsner and Parthasarathy (2020). MIT licence.",
    "MIT",
    "Keymanesh et al.",
)
CLAUDETTE = Credit(
    "Labels by the CLAUDETTE project (Galassi et al., 2024), CC BY 4.0.",
    "CC BY 4.0",
    "CLAUDETTE",
    "https://github.com/nlp-unibo/Multilingual-Unfair-Clause-Detection",
)
OPP115 = Credit(
    "OPP-115, labelled by law students for the Usable Privacy Policy Project (Wilson et al., 2016). "
    "For research and teaching only.",
    "Research and teaching only",
    "OPP-115",
    "https://usableprivacy.org/data",
    research_only=True,
)
MANOR_LI = Credit(
    "Summaries by the volunteers of TL;DRLegal and ToS;DR, gathered by Manor and Li (2019). Apache 2.0.",
    "Apache 2.0",
    "Manor and Li",
    "https://github.com/lauramanor/legal_summarization",
)
OPEN_TERMS_ARCHIVE = Credit(
    "Versions recorded by Open Terms Archive's contributors, ODC-By 1.0. The texts belong to the services.",
    "ODC-By 1.0",
    "Open Terms Archive",
    "https://opentermsarchive.org",
)

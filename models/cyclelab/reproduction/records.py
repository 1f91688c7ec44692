"""What a reproduction finds."""

from collections.abc import Sequence
from dataclasses import dataclass

from cyclelab.reproduction.claims import Judgement
from cyclelab.reproduction.figures import Line, Table
from cyclelab.reproduction.library import Paper
from cyclelab.sweeps import Row


@dataclass(frozen=True)
class Chapter:
    """One paper's tables and claims."""

    paper: Paper
    tables: Sequence[Table]
    judgements: Sequence[Judgement]

    @property
    def lines(self) -> list[Line]:
        """Those that have a count."""
        return [line for table in self.tables for line in table.lines if line.ours is not None]


@dataclass(frozen=True, repr=False)
class Findings:
    chapters: Sequence[Chapter]
    others: Sequence[Row]  # the rest of the catalogue, for which no paper has a figure
    left_out: Sequence[Row]
    failed: Sequence[Row]
    backend: str  # of the extra column, or `model` if there is none
    seed: int

    @property
    def judgements(self) -> list[Judgement]:
        return [each for chapter in self.chapters for each in chapter.judgements]

    @property
    def lines(self) -> list[Line]:
        return [line for chapter in self.chapters for line in chapter.lines]

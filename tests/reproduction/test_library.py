"""The papers' files agree with the catalogue."""

from fnmatch import filter as matching

import pytest

import cyclelab
from cyclelab.catalogue import all_kernels
from cyclelab.cores import shipped_cores
from cyclelab.reproduction.library import all_papers, find_paper

each_paper = pytest.mark.parametrize("paper", all_papers().values(), ids=all_papers())


def test_every_figure_in_a_manifest_is_in_one_table():
    shown = [figure[1:] for paper in all_papers().values() for figure in paper.figures]
    for kernel in all_kernels().values():
        for core, cycles in kernel.paper_cycles.items():
            assert shown.count((kernel.name, core, cycles)) == 1, kernel.name


@each_paper
def test_every_heading_has_rows(paper):
    assert set(paper.tables) <= {figure.table for figure in paper.figures}


@each_paper
def test_a_claim_is_between_two_of_our_kernels_on_a_core_that_the_claimed_winner_is_for(paper):
    for claim in paper.claims:
        assert claim.pairs
        for kernel, rival, core in claim.pairs:
            assert kernel != rival
            assert core in all_kernels()[kernel].cores and rival in all_kernels()


@each_paper
def test_a_reason_is_about_rows_that_exist(paper):
    kernels = [figure.kernel for figure in paper.figures]
    for reason in paper.reasons:
        assert reason.kind in ("code", "method", "model")
        assert reason.ours in ("lower", "higher", "either")
        assert set(reason.cores) <= set(shipped_cores())
        assert [glob for glob in reason.kernels if not matching(kernels, glob)] == []


@pytest.mark.parametrize(
    ("name", "key"), [("ali", "ali"), ("COMPACT", "compact"), ("Câmara", "camara"), ("521", "ali")]
)
def test_a_paper_is_found_by_key_or_by_words(name, key):
    assert find_paper(name).key == key


@pytest.mark.parametrize(
    ("name", "said"), [("compcat", "did you mean compact"), ("ARM", "fits camara and seo")]
)
def test_another_name_is_refused(name, said):
    with pytest.raises(cyclelab.InputError, match=said):
        find_paper(name)

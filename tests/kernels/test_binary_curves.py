"""Points, scalars and signatures at which a formula could fail. The affine oracle checks each run."""

import pytest

import cyclelab
from cyclelab.catalogue.binary_domains import BINARY_CURVES
from kernel_cases import each, point, slow

INFINITY = (0, 0)
K283 = BINARY_CURVES["k283"]
SMALL_POINTS = [(0, 1), (1, 0), (1, 1)]  # on a Koblitz curve, of order 2, 4 and 4


def named(pair):
    return dict(zip("xy", pair, strict=True))


@pytest.mark.parametrize("name", ["a32/smul_ladder_k283", "a64/smul_tnaf4_k571"])
@pytest.mark.parametrize("small", SMALL_POINTS[:2])
def test_points_of_small_order(name, small):
    runs = [cyclelab.run(name, inputs={"k": 3**150 * 4 + k, **named(small)}) for k in range(4)]
    assert [point(run) for run in runs[:2]] == [INFINITY, small]
    assert point(runs[3]) == (small[0], small[0] ^ small[1])


def test_tnaf_on_a_point_outside_the_subgroup():
    domain = BINARY_CURVES["k571"]
    outside = domain.curve.add(domain.base, (1, 0))
    run = cyclelab.run("a64/smul_tnaf4_k571", inputs={"k": domain.order, **named(outside)})
    assert point(run) in SMALL_POINTS


def test_tnaf_leaks_branches_and_addresses_and_says_so():
    result = cyclelab.leaks("a64/smul_tnaf4_k571")
    assert {leak.kind for leak in result.leaks} == {"branch", "address"} and result.passed


@each(cyclelab.kernels("a32/*sign_comb_*"), 500_000)
def test_signing_at_the_edges_takes_the_same_cycles(kernel):
    n = BINARY_CURVES[kernel.size_name].order
    cases = [(0, 1, 1), (2**kernel.size - 1, n - 1, n - 1), (n, 2, 2 ** (n.bit_length() - 1))]
    runs = [cyclelab.run(kernel.name, inputs=dict(zip("zdk", x, strict=True))) for x in cases]
    assert all(run.checked for run in runs) and len({run.cycles for run in runs}) == 1


def test_a_comb_whose_last_addition_meets_equal_points():
    """If k is twice its own last term modulo n, the sum has reached that term already."""
    kernel, domain = cyclelab.kernels("a32/ecsssign_comb_b251")[0], BINARY_CURVES["b251"]
    width, tables, n = kernel.macros["WIDTH"], kernel.macros["TABLES"], domain.order
    steps = n.bit_length() // (width * tables) + 1
    places = [((tables - 1) * width + tooth) * steps for tooth in range(width)]

    def term(signs):
        return sum((2 * sign - 1) << place for sign, place in zip(signs, places, strict=True))

    def last_term(k):
        return term([(k if k % 2 else k + n) >> place + 1 & 1 for place in places])

    terms = [term([index >> i & 1 for i in range(width)]) for index in range(2**width)]
    nonces = [2 * each % n for each in terms if last_term(2 * each % n) == each]
    assert nonces and cyclelab.run(kernel.name, inputs={"k": nonces[0]}).checked


def test_a_signature_with_a_zero_is_refused():
    z = -K283.base[0] % K283.order
    with pytest.raises(cyclelab.InputError, match="choose another k"):
        cyclelab.run("a32/ecdsasign_comb_k283", inputs={"z": z, "d": 1, "k": 1})


def assert_only_the_true_signature_is_valid(scheme, curve):
    domain = BINARY_CURVES[curve]
    signature = cyclelab.run(f"a32/{scheme}sign_comb_{curve}", inputs={"z": 99, "d": 5}).outputs
    true = {"z": 99, **signature, **named(domain.curve.multiply(5, domain.base))}

    def valid(**changes):
        name = f"a32/{scheme}verify_interleaved_{curve}"
        return cyclelab.run(name, inputs=true | changes).outputs["valid"]

    assert valid() == 1
    assert [valid(**{name: true[name] ^ 2}) for name in true] == [0] * 5  # x, y: off the curve
    assert valid(y=true["x"] ^ true["y"]) == 0
    for name in signature:
        assert [valid(**{name: x}) for x in (0, true[name] + domain.order)] == [0, 0]


@pytest.mark.parametrize(
    "curve", ["b251", "k283", *(pytest.param(x, marks=slow) for x in ("b283", "b571", "k571"))]
)
@pytest.mark.parametrize("scheme", ["ecdsa", "ecss"])
def test_only_the_true_signature_is_valid(scheme, curve):
    assert_only_the_true_signature_is_valid(scheme, curve)


@pytest.mark.parametrize("curve", ["b251", "k283"])
def test_verifying_when_both_terms_are_equal_or_opposite(curve):
    """With the base point as the key, the two terms meet in the very first additions."""
    domain = BINARY_CURVES[curve]
    name, n = f"a32/ecdsaverify_interleaved_{curve}", domain.order
    r = domain.curve.multiply(2, domain.base)[0] % n
    both_are_one = {"z": r, "r": r, "s": r}
    keys = [domain.base, domain.curve.negate(domain.base)]
    runs = [cyclelab.run(name, inputs=both_are_one | named(key)) for key in keys]
    assert [run.outputs["valid"] for run in runs] == [1, 0]

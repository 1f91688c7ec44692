"""Points and scalars at which a formula could fail. Every run is held to the affine oracle."""

from dataclasses import replace

import pytest

import cyclelab
from cyclelab.catalogue.prime_domains import PRIME_CURVES
from kernel_cases import point

P521 = PRIME_CURVES["p521"]
G, INFINITY = P521.base, (0, 0)


@pytest.mark.parametrize(
    ("p", "q", "total"),
    [
        (G, G, P521.curve.multiply(2, G)),
        (G, P521.curve.negate(G), INFINITY),
        (G, INFINITY, G),
        (INFINITY, G, G),
        (INFINITY, INFINITY, INFINITY),
    ],
    ids=["equal", "opposite", "plus infinity", "infinity plus", "both infinite"],
)
def test_addition_of_exceptional_points(p, q, total):
    inputs = dict(zip(["x1", "y1", "x2", "y2"], [*p, *q], strict=True))
    for seed in range(4):  # which chooses each Z
        assert point(cyclelab.run("a32/padd_jacobian_p521", inputs=inputs, seed=seed)) == total


def test_twice_infinity_is_infinity():
    assert point(cyclelab.run("a32/pdbl_jacobian_p521", inputs={"x": 0, "y": 0})) == INFINITY


def test_a_window_whose_last_addition_meets_equal_points():
    """If k = order + 2d and its last digit is d, the sum has reached d times the point already."""
    (k,) = [k for d in range(-15, 16, 2) if (k := P521.order + 2 * d) % 32 - 16 == d]
    assert cyclelab.run("a32/smul_window4_p521", inputs={"k": k}).checked


@pytest.mark.parametrize(("x", "y"), [(0, 1), (0, -1), (1, 0)], ids=["order 1", "2", "4"])
def test_edwards_points_of_small_order(x, y):
    given = {"x": x, "y": y % P521.curve.p}
    run = cyclelab.run("c/smul_window5_e521", "a72", inputs={"k": 2**520 + 5, **given})
    assert run.outputs == given


def test_the_ladder_on_the_point_of_order_two():
    assert cyclelab.run("avr/xmul_ladder_nums256", inputs={"u": 0, "k": 3}).outputs == {"u": 0}


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("a32/smul_window4_p521", {"x": G[0], "y": G[1] + 1}, "not a point on the curve p521"),
        ("a32/smul_window4_p521", {"x": 0, "y": 0}, "not a point on the curve"),
        ("a32/smul_window4_p521", {"x": G[0] + 2**521 - 1, "y": G[1]}, "input x must be"),
        ("a32/smul_window4_p521", {"x": G[0]}, "give both, or neither"),
        ("a32/padd_jacobian_p521", {"x2": 1, "y2": 1}, "x2 and y2 are not a point"),
        ("avr/smul_window5_ted379", {"x": 1, "y": 1}, "not a point on the curve ted379"),
        ("avr/xmul_ladder_nums256", {"u": 2}, "not a point on the Montgomery curve"),
        ("c/gmul_comb4_e521", {"k": 2**521}, r"input k must be .* below 2\^521"),
        ("a32/ecdh_window6_p521", {"k": 0}, "must be a private key"),
        ("a32/ecdh_window6_p521", {"k": P521.order}, "must be a private key"),
    ],
)
def test_an_input_out_of_range_is_refused(name, inputs, message):
    with pytest.raises(cyclelab.InputError, match=message):
        cyclelab.run(name, inputs=inputs)


@pytest.mark.parametrize("name", ["a32/pdbl_jacobian_p521", "a32/fmul_karatsuba_p521"])
def test_the_harness_finds_a_wrong_result_in_a_redundant_form(name):
    run = cyclelab.run(name)
    r = run.call.arguments[0]
    right = run.outcome.contents[r]
    spoilt = {**run.outcome.contents, r: bytes([right[0] ^ 1]) + right[1:]}
    with pytest.raises(cyclelab.Finding, match="wrong result"):
        run.trial.check(replace(run.outcome, contents=spoilt))

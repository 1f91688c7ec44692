from cyclelab.labs import carry_heavy


def operands(random, n):
    yield {"a": [-1] + [random.randrange(100) for _ in range(n)]}


def numbers(random):
    yield {"x": 2**63 + 2**31}
    yield {"x": carry_heavy(random, 64, limb_bits=16)}


def twice(x):
    return {"r": 2 * x % 2**64, "return": x >> 63}

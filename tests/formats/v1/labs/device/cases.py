def operands(random):
    yield {"x": 0x0F}


def invert(x):
    return 255 - x

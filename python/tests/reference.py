"""Life, other rules, capture and soups in plain Python, sharing nothing with the package."""

import hashlib
from collections import Counter
from itertools import product

SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1)]
AROUND = [step for step in product((-1, 0, 1), repeat=2) if step != (0, 0)]


def picture(*rows):
    return {(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "O"}


GLIDER = picture(".O.", "..O", "OOO")
BLOCK = picture("OO", "OO")


def moved(cells, dx, dy):
    return {(x + dx, y + dy) for x, y in cells}


def advanced(cells, generations, birth=(3,)):
    for _ in range(generations):
        tally = Counter((x + dx, y + dy) for x, y in cells for dx, dy in AROUND)
        cells = {cell for cell, n in tally.items() if n in ((2, 3) if cell in cells else birth)}
    return cells


def glider_at(generation):
    return moved(advanced(GLIDER, generation % 4), generation // 4, generation // 4)


def flood(cells, starts, steps):
    reached, front = set(starts), list(starts)
    while front:
        x, y = front.pop()
        fresh = {(x + dx, y + dy) for dx, dy in steps} & cells - reached
        reached |= fresh
        front += fresh
    return reached


def captured(rows, diagonal):
    holes = picture(*rows)
    edge = {(x, y) for x, y in holes if x in (0, len(rows[0]) - 1) or y in (0, len(rows) - 1)}
    safe = flood(holes, edge, AROUND if diagonal else SIDES)
    return [
        "".join("O" if (x, y) in safe else "X" for x in range(len(row)))
        for y, row in enumerate(rows)
    ]


def soup(seed, number):
    """Catagolue's C1: the bits of a hash, in 16 rows of 16."""
    bits = int.from_bytes(hashlib.sha256(f"{seed}{number}".encode()).digest(), "big")
    return {(n % 16, n // 16) for n in range(256) if bits >> (255 - n) & 1}


def shape(cells):
    """The same for any position and orientation."""
    forms = []
    for sx, sy, order in product((1, -1), repeat=3):
        form = [(sx * x, sy * y)[::order] for x, y in cells]
        left, top = map(min, zip(*form, strict=True))
        forms.append(tuple(sorted(moved(form, -left, -top))))
    return min(forms)


APGCODES = {
    shape(BLOCK): "xs4_33",
    shape(picture("OOO")): "xp2_7",
    shape(picture(".OO.", "O..O", ".OO.")): "xs6_696",
    shape(picture(".OO.", "O..O", ".O.O", "..O.")): "xs7_2596",
    shape(picture("OO.", "O.O", ".O.")): "xs5_253",
    shape(picture("OO.", "O.O", ".OO")): "xs6_356",
    shape(picture(".O.", "O.O", ".O.")): "xs4_252",
    shape(picture(".OO.", "O..O", "O..O", ".OO.")): "xs8_6996",
    shape(GLIDER): "xq4_153",
    shape(advanced(GLIDER, 1)): "xq4_153",
}


def counts(ash):
    """Counts islands by apgcode. It knows only the commonest objects."""
    ash, found = set(ash), Counter()
    while ash:
        island = flood(ash, [min(ash)], AROUND)
        found[APGCODES[shape(island)]] += 1
        ash -= island
    return found


def state_picture(*rows):
    """States, from rows of digits and dots."""
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    return {cell: int(mark) for cell, mark in marks.items() if mark != "."}


def moved_states(states, dx, dy):
    return {(x + dx, y + dy): state for (x, y), state in states.items()}


def advanced_states(states, generations, rule, reach=1):
    """`rule` takes a cell's state and its neighbors' states, by their offsets."""
    offsets = [step for step in product(range(-reach, reach + 1), repeat=2) if step != (0, 0)]
    for _ in range(generations):
        near = {(x + dx, y + dy) for x, y in states for dx, dy in offsets} | set(states)
        later = {}
        for x, y in near:
            around = {(dx, dy): states.get((x + dx, y + dy), 0) for dx, dy in offsets}
            later[x, y] = rule(states.get((x, y), 0), around)
        states = {cell: state for cell, state in later.items() if state}
    return states


def wireworld(state, around):
    if state == 3 and list(around.values()).count(1) in (1, 2):
        return 1
    return {0: 0, 1: 2, 2: 3, 3: 3}[state]


def generations_rule(survival, birth, states):
    def rule(state, around):
        count = list(around.values()).count(1)
        if state == 0:
            return int(count in birth)
        return 1 if state == 1 and count in survival else (state + 1) % states

    return rule


def life_history(state, around):
    """Without the boundary, state 6."""
    count = sum(neighbor % 2 for neighbor in around.values())
    if state % 2:
        return state if count in (2, 3) else {1: 2, 3: 4, 5: 4}[state]
    return {0: 1, 2: 1, 4: 3}[state] if count == 3 else state


DRIFT_TABLE = """\
@RULE Drift
@TABLE
n_states:3
neighborhood:oneDimensional
var a={0,1,2}
var b=a
var c=a
a,b,c,b
"""


def drift(_state, around):
    """What `DRIFT_TABLE` says: a cell takes the state of the one on its left."""
    return around[-1, 0]


def half_noise(width, height, seed):
    """The documented soup of density 0.5, up to 64 wide: each row is a word of SplitMix64."""
    cells = set()
    for y in range(height):
        seed = word = (seed + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        word ^= word >> 31
        cells |= {(x, y) for x in range(width) if word >> x & 1}
    return cells

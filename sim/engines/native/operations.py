"""Each operation of a program as LLVM instructions, for one trial or for several side by side.

They call no library, since not even `ceil` or `memset` links everywhere. They hold only whole numbers and the
patterns below, and no text of a user's.
"""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from sim.dice.notation import Dice
from sim.dice.rolls import FIRST, GOLDEN, PURPOSES, SECOND, limits_of
from sim.program.values import LARGEST, NEVER, Value, bounds

_RINGS = 16, 32, 64
"""A small table is laid out as a ring of one of these sizes, with the entry for an index at `index % size`."""
_NARROW = 2**15  # entries under this take 16 bits each, in a ring of the largest size

_PLAIN = ("add", "sub", "mul", "and", "or")
_COMPARISONS = {"lt": "slt", "le": "sle", "eq": "eq", "ne": "ne", "chance": "slt"}
_NAN_BITS, _INFINITY_BITS = 0x7FF8 << 48, 0x7FF0 << 48


class Operations:
    """Writes instructions into `lines`. Each method takes the names of LLVM registers, and gives that of its result.

    With several `lanes`, a register holds a number for each of that many trials, and `mask` says which of them are in
    the block being written. A scenario's numbers are read from `numbers` and `tables`, so that scenarios which differ
    only in those have the same code.
    """

    def __init__(self, lanes: int) -> None:
        self.lanes, self.count = lanes, 0
        self.whole, self.flag, self.real = map(self.each, ("i64", "i1", "double"))
        self.mask = self.everyone = self.literal("true", "i1")
        self.lines: list[str] = []
        self.variables: list[str] = []
        self.numbers: list[int] = []
        self.tables: list[int] = []
        self._places: dict[tuple[int, ...], int] = {}

    def each(self, kind: str) -> str:
        """The type that has one of this kind in each lane."""
        return kind if self.lanes == 1 else f"<{self.lanes} x {kind}>"

    def literal(self, number: object, kind: str = "i64") -> str:
        """A number that is part of the code."""
        return str(number) if self.lanes == 1 else f"splat ({kind} {number})"

    def name(self) -> str:
        """A new name, for a register or a label."""
        self.count += 1
        return f"n{self.count}"

    def emit(self, instruction: str) -> str:
        """Write an instruction that has a result."""
        self.count += 1
        self.lines.append(f"%n{self.count} = {instruction}")
        return f"%n{self.count}"

    def variable(self, kind: str) -> str:
        """The address of a new variable. The optimiser keeps it in a register."""
        self.variables.append(f"%{(name := self.name())} = alloca {kind}")
        return f"%{name}"

    def label(self, name: str) -> None:
        """Go on to a place that can be jumped to."""
        self.lines.append(f"br label %{name}\n{name}:")

    def jump_if(self, flag: str, target: str, otherwise: str) -> None:
        """Jump, by whether a flag holds in any lane."""
        if self.lanes > 1:
            bits = self.emit(f"bitcast {self.flag} {flag} to i{self.lanes}")
            flag = self.emit(f"icmp ne i{self.lanes} {bits}, 0")
        self.lines.append(f"br i1 {flag}, label %{target}, label %{otherwise}")

    def masked(self, flag: str) -> str:
        """A flag, in the lanes that are in this block."""
        return flag if self.mask == self.everyone else self.emit(f"and {self.flag} {flag}, {self.mask}")

    def in_every_lane(self, number: str) -> str:
        """One number, copied."""
        if self.lanes == 1:
            return number
        first = self.emit(f"insertelement {self.whole} poison, i64 {number}, i64 0")
        return self.emit(f"shufflevector {self.whole} {first}, {self.whole} poison, {self.each('i32')} zeroinitializer")

    def constant(self, number: int) -> str:
        """A number that the scenario fixes. Those that only steer the rules stay in the code, where they fold away."""
        if number in (-1, 0, 1, NEVER):
            return self.literal(int(number))
        self.numbers.append(number)
        return self.in_every_lane(self.emit(f"load i64, ptr {self.address('%numbers', len(self.numbers) - 1)}"))

    def address(self, base: str, index: int | str, kind: str = "i64") -> str:
        """Where an entry of an array is."""
        return self.emit(f"getelementptr {kind}, ptr {base}, i64 {index}")

    def binary(self, op: str, a: str, b: str | int) -> str:
        """Arithmetic, which wraps at 64 bits."""
        return self.emit(f"{op} {self.whole} {a}, {b if isinstance(b, str) else self.literal(b)}")

    def compare(self, how: str, a: str, b: str | int) -> str:
        """A flag."""
        return self.binary(f"icmp {how}", a, b)

    def select(self, flag: str, a: str, b: str) -> str:
        """`a` where the flag holds. It must not become a jump: dice make the processor guess those wrong."""
        return self.emit(f"select {self.flag} {flag}, {self.whole} {a}, {self.whole} {b}, !unpredictable !0")

    def as_whole(self, flag: str) -> str:
        """A flag as 0 or 1."""
        return self.emit(f"zext {self.flag} {flag} to {self.whole}")

    def as_real(self, whole: str) -> str:
        """A whole number as a float, which is exact up to `LARGEST`."""
        return self.emit(f"sitofp {self.whole} {whole} to {self.real}")

    def as_stored_real(self, whole: str) -> str:
        """The bits of a record's float: NaN if it does not apply, and infinity for a time that never comes."""
        bits = self.emit(f"bitcast {self.real} {self.as_real(whole)} to {self.whole}")
        bits = self.select(self.compare("slt", whole, 0), self.literal(_NAN_BITS), bits)
        return self.select(self.compare("sge", whole, NEVER), self.literal(_INFINITY_BITS), bits)

    def least(self, a: str, b: str) -> str:
        """The smaller."""
        return self.select(self.compare("slt", a, b), a, b)

    def most(self, a: str, b: str) -> str:
        """The larger."""
        return self.select(self.compare("sgt", a, b), a, b)

    def operate(self, value: Value, args: Sequence[str]) -> str:
        """Any operation but a load."""
        match op := value.op:
            case _ if op in _PLAIN:
                return self.binary(op, *args)
            case _ if op in _COMPARISONS:
                return self.as_whole(self.compare(_COMPARISONS[op], *args))
            case "min":
                return self.least(*args)
            case "max":
                return self.most(*args)
            case "within":
                return self.least(self.most(args[0], args[1]), args[2])
            case "pick":
                return self.select(self.compare("ne", args[0], 0), args[1], args[2])
            case "div":
                return self._divide(*args)
            case "odds":
                return self._odds(*args)
            case "mix":
                return self.mix(args[0], args[1])
            case "draw":
                return self.binary("lshr", self.mix(args[0], args[1], PURPOSES, value.data), 11)
            case "die":
                return self.binary("add", self.binary("lshr", self.binary("mul", *args), 53), 1)
            case "lookup":
                return self.table(value.data, bounds(value.args[0])[0])(args[0])
            case "roll" | "soon":
                return self._roll(args[0], args[1], value.data)
        raise NotImplementedError(op)

    def mix(self, key: str, counter: str, times: int = 1, plus: int = 0) -> str:
        """`sim.dice.rolls.mix(key, counter * times + plus)`."""
        bits = self.binary("add", key, self.binary("mul", counter, times * GOLDEN % 2**64))
        bits = self.binary("add", bits, (plus + 1) * GOLDEN % 2**64)
        for shift, factor in ((30, FIRST), (27, SECOND)):
            bits = self.binary("mul", self.binary("xor", bits, self.binary("lshr", bits, shift)), factor)
        return self.binary("xor", bits, self.binary("lshr", bits, 31))

    def _rounded(self, real: str, up: bool) -> str:
        # A number past 64 bits can come up only where it is not used. `freeze` keeps LLVM from reasoning about that.
        cut = self.emit(f"fptosi {self.real} {real} to {self.whole}")
        cut = self.emit(f"freeze {self.whole} {cut}")
        is_off = self.emit(f"fcmp {'olt' if up else 'ogt'} {self.real} {self.as_real(cut)}, {real}")
        return self.binary("add" if up else "sub", cut, self.as_whole(is_off))

    def _ratio(self, top: str, bottom: str) -> str:
        return self.emit(f"fdiv {self.real} {self.as_real(top)}, {self.as_real(bottom)}")

    def _divide(self, top: str, bottom: str) -> str:
        """Floats divide far faster than whole numbers, and round down to the same."""
        quotient = self._rounded(self._ratio(top, bottom), up=False)
        return self.select(self.compare("eq", bottom, 0), self.literal(0), quotient)

    def _odds(self, top: str, bottom: str) -> str:
        share = self._ratio(self.most(self.least(top, bottom), self.literal(0)), self.most(bottom, self.literal(1)))
        return self._rounded(self.emit(f"fmul {self.real} {share}, {self.literal(f'{LARGEST}.0', 'double')}"), up=True)

    def table(self, entries: tuple[int, ...], low: int = 0) -> Callable[[str], str]:
        """What writes a look-up of an index in these entries, of which the first is for `low`."""
        if len(entries) > _RINGS[-1]:
            if entries not in self._places:
                self._places[entries] = len(self.tables)
                self.tables += entries
            start = self.constant(self._places[entries] - low)
            return lambda index: self._fetch(self.binary("add", index, start))
        self.numbers += [0] * (-len(self.numbers) % 8)  # so that a ring starts on a cache line
        ring = self.address("%numbers", len(self.numbers))
        if min(entries) >= -_NARROW and max(entries) < _NARROW:
            self.numbers += struct.unpack("16q", struct.pack("64h", *_as_ring(entries, low, 64)))
            return partial(self._narrow_entry, ring)
        size = next(size for size in _RINGS if size >= len(entries))
        self.numbers += _as_ring(entries, low, size)
        if self.lanes > 1:
            return partial(self._permute, ring, 0, size)
        return lambda index: self.emit(f"load i64, ptr {self.address(ring, self.binary('and', index, size - 1))}")

    def _narrow_entry(self, ring: str, index: str) -> str:
        """Side by side, one instruction picks from all 64 entries, by the low 16 bits of each lane."""
        if self.lanes == 1:
            entry = self.emit(f"load i16, ptr {self.address(ring, self.binary('and', index, 63), 'i16')}")
            return self.emit(f"sext i16 {entry} to i64")
        early, late = (self.emit(f"load <32 x i16>, ptr {self.address(ring, at)}, align 8") for at in (0, 8))
        places = self.emit(f"bitcast <8 x i64> {index} to <32 x i16>")
        arguments = f"<32 x i16> {early}, <32 x i16> {places}, <32 x i16> {late}"
        found = self.emit(f"call <32 x i16> @llvm.x86.avx512.vpermi2var.hi.512({arguments})")
        in_lanes = self.emit(f"bitcast <32 x i16> {found} to <8 x i64>")
        return self.binary("ashr", self.binary("shl", in_lanes, 48), 48)

    def _fetch(self, index: str) -> str:
        """An entry of `tables`. A lane that is not in this block may have any index, so it reads nothing."""
        if self.lanes == 1:
            return self.emit(f"load i64, ptr {self.address('%tables', index)}")
        places = self.emit(f"getelementptr i64, ptr %tables, {self.whole} {index}")
        arguments = f"<8 x ptr> {places}, i32 8, {self.flag} {self.mask}, {self.whole} zeroinitializer"
        return self.emit(f"call {self.whole} @llvm.masked.gather.v8i64.v8p0({arguments})")

    def _permute(self, ring: str, start: int, size: int, index: str) -> str:
        """AVX-512 picks from 16 entries in one instruction, far quicker than each lane can fetch one for itself."""
        if size > 16:
            early, late = (self._permute(ring, half, size // 2, index) for half in (start, start + size // 2))
            return self.select(self.compare("ne", self.binary("and", index, size // 2), 0), late, early)
        early, late = (self.emit(f"load <8 x i64>, ptr {self.address(ring, at)}, align 8") for at in (start, start + 8))
        arguments = f"<8 x i64> {early}, <8 x i64> {index}, <8 x i64> {late}"
        return self.emit(f"call <8 x i64> @llvm.x86.avx512.vpermi2var.q.512({arguments})")

    def _roll(self, draw: str, which: str, choices: tuple[Dice, ...]) -> str:
        """A binary search for the draw among the limits of the totals."""
        steps, starts, limits, totals = _searched(choices)
        limit_at, face = self.table(limits), self.table(starts)(which) if len(starts) > 1 else self.literal(0)
        for step in reversed(range(steps)):
            is_past = self.compare("sle", limit_at(self.binary("add", face, 2**step - 1)), draw)
            face = self.select(is_past, self.binary("add", face, 2**step), face)
        return self.table(totals)(face)


def _as_ring(entries: tuple[int, ...], low: int, size: int) -> tuple[int, ...]:
    padded, turn = entries + (0,) * size, -low % size
    return padded[turn:size] + padded[:turn]


@lru_cache(16)
def _searched(choices: tuple[Dice, ...]) -> tuple[int, tuple[int, ...], tuple[int, ...], tuple[int, ...]]:
    """The steps of a search, where each choice starts, and the limits and the totals, all padded to one length."""
    steps = max(4, *((len(dice.totals) - 1).bit_length() for dice in choices))
    length, starts, limits, totals = 2**steps, dict[Dice, int](), list[int](), list[int]()
    for dice in dict.fromkeys(choices):
        starts[dice] = len(limits)
        limits += (limits_of(dice) + [LARGEST] * length)[:length]
        totals += (dice.totals + (0,) * length)[:length]
    return steps, tuple(starts[dice] for dice in choices), tuple(limits), tuple(totals)

"""Reads the resources that a SPIR-V module declares, and renumbers their bindings."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from .tools import BenchError


class Op(IntEnum):
    NAME = 5
    MEMBER_NAME = 6
    TYPE_INT = 21
    TYPE_FLOAT = 22
    TYPE_VECTOR = 23
    TYPE_MATRIX = 24
    TYPE_IMAGE = 25
    TYPE_SAMPLER = 26
    TYPE_ARRAY = 28
    TYPE_RUNTIME_ARRAY = 29
    TYPE_STRUCT = 30
    TYPE_POINTER = 32
    CONSTANT = 43
    VARIABLE = 59
    DECORATE = 71
    MEMBER_DECORATE = 72


class Decoration(IntEnum):
    BUFFER_BLOCK = 3
    ROW_MAJOR = 4
    ARRAY_STRIDE = 6
    MATRIX_STRIDE = 7
    BINDING = 33
    DESCRIPTOR_SET = 34
    OFFSET = 35


class Descriptor(IntEnum):
    SAMPLER = 0
    SAMPLED_IMAGE = 2
    STORAGE_IMAGE = 3
    UNIFORM_TEXEL_BUFFER = 4
    STORAGE_TEXEL_BUFFER = 5
    UNIFORM_BUFFER = 6
    STORAGE_BUFFER = 7


PUSH_CONSTANT, STORAGE_BUFFER = 9, 12
DIM_BUFFER = 5
VIEW_TYPES = {(0, 0): 0, (1, 0): 1, (2, 0): 2, (3, 0): 3, (0, 1): 4, (1, 1): 5, (3, 1): 6}  # By Dim and Arrayed.


@dataclass
class Variable:
    name: str
    descriptor: Descriptor
    count: int | None = 1  # None for an unbounded array.
    view_type: int = 0
    stride: int = 0
    offsets: list[int] = field(default_factory=list)  # Of an element's scalars, in HLSL's order.
    members: dict[str, list[int]] = field(default_factory=dict)  # The same for a constant buffer.


def text(words: list[int]) -> str:
    return array("I", words).tobytes().split(b"\0")[0].decode()


class Module:
    def __init__(self, path: Path) -> None:
        self.words = array("I", path.read_bytes())
        self.names: dict[int | tuple[int, int], str] = defaultdict(str)
        self.types: dict[int, tuple[int, list[int]]] = {}
        self.constants: dict[int, int] = {}
        self.declared: list[list[int]] = []
        # For an id or a member, the place of each decoration's value among the words.
        self.places: dict[int | tuple[int, int], dict[int, int]] = defaultdict(dict)
        at = 5
        while at < len(self.words):
            count, op = divmod(self.words[at], 1 << 16)
            self.read(at, op, list(self.words[at + 1 : at + count]))
            at += count

    def read(self, at: int, op: int, operands: list[int]) -> None:
        if op == Op.NAME:
            self.names[operands[0]] = text(operands[1:])
        elif op == Op.MEMBER_NAME:
            self.names[operands[0], operands[1]] = text(operands[2:])
        elif op == Op.DECORATE:
            self.places[operands[0]][operands[1]] = at + 3
        elif op == Op.MEMBER_DECORATE:
            self.places[operands[0], operands[1]][operands[2]] = at + 4
        elif op == Op.CONSTANT:
            self.constants[operands[1]] = operands[2]
        elif op == Op.VARIABLE:
            self.declared.append(operands)
        elif Op.TYPE_INT <= op <= Op.TYPE_POINTER:
            self.types[operands[0]] = (op, operands[1:])

    def decoration(self, target: int | tuple[int, int], decoration: Decoration) -> int:
        return self.words[self.places[target][decoration]]

    def renumber(self) -> list[Variable]:
        """Puts each resource in set 0, at its place in the list: registers of two classes may share a number."""
        variables: list[Variable] = []
        for pointer, identity, storage, *_ in self.declared:
            if storage == PUSH_CONSTANT:
                raise BenchError("the peer has no push constants")
            if Decoration.BINDING in self.places[identity]:
                self.words[self.places[identity][Decoration.BINDING]] = len(variables)
                self.words[self.places[identity][Decoration.DESCRIPTOR_SET]] = 0
                variables.append(self.variable(self.names[identity], self.types[pointer][1][1], storage))
        return variables

    def variable(self, name: str, type_id: int, storage: int) -> Variable:
        op, operands = self.types[type_id]
        if op in (Op.TYPE_ARRAY, Op.TYPE_RUNTIME_ARRAY):
            element = self.variable(name, operands[0], storage)
            element.count = self.constants[operands[1]] if op == Op.TYPE_ARRAY else None
            return element
        if op == Op.TYPE_SAMPLER:
            return Variable(name, Descriptor.SAMPLER)
        if op == Op.TYPE_IMAGE:
            _, dim, _, arrayed, _, sampled, *_ = operands
            if dim == DIM_BUFFER:
                return Variable(name, Descriptor(Descriptor.UNIFORM_TEXEL_BUFFER + sampled - 1))
            return Variable(
                name, Descriptor(Descriptor.SAMPLED_IMAGE + sampled - 1), view_type=VIEW_TYPES[dim, arrayed]
            )
        if storage != STORAGE_BUFFER and Decoration.BUFFER_BLOCK not in self.places[type_id]:
            members = {self.names[type_id, i]: self.member_offsets(type_id, i) for i in range(len(operands))}
            return Variable(name or self.names[type_id], Descriptor.UNIFORM_BUFFER, members=members)
        buffer = Variable(name, Descriptor.STORAGE_BUFFER)
        if self.types[operands[0]][0] == Op.TYPE_RUNTIME_ARRAY:
            buffer.stride = self.decoration(operands[0], Decoration.ARRAY_STRIDE)
            buffer.offsets = self.offsets(self.types[operands[0]][1][0], (type_id, 0))
        return buffer

    def member_offsets(self, struct: int, index: int) -> list[int]:
        start = self.decoration((struct, index), Decoration.OFFSET)
        return [start + offset for offset in self.offsets(self.types[struct][1][index], (struct, index))]

    def offsets(self, type_id: int, member: tuple[int, int]) -> list[int]:
        op, operands = self.types[type_id]
        if op == Op.TYPE_STRUCT:
            return [offset for index in range(len(operands)) for offset in self.member_offsets(type_id, index)]
        if op == Op.TYPE_VECTOR:
            return [i * self.types[operands[0]][1][0] // 8 for i in range(operands[1])]
        if op == Op.TYPE_ARRAY:
            stride, inner = (self.decoration(type_id, Decoration.ARRAY_STRIDE), self.offsets(operands[0], member))
            return [i * stride + offset for i in range(self.constants[operands[1]]) for offset in inner]
        if op == Op.TYPE_MATRIX:  # An HLSL row is a SPIR-V column.
            scalar, columns = self.types[operands[0]][1]
            steps = [self.decoration(member, Decoration.MATRIX_STRIDE), self.types[scalar][1][0] // 8]
            row_step, column_step = steps[::-1] if Decoration.ROW_MAJOR in self.places[member] else steps
            return [row * row_step + column * column_step for row in range(operands[1]) for column in range(columns)]
        return [0]

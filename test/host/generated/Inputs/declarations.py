"""Writes a seeded sample of types, qualifiers, declarators and positions, with FileCheck's lines.

The program runs its cases on the host, or in a kernel if it is given an argument.
"""

import argparse
import itertools
import random
from dataclasses import dataclass

NUMBER_QUALIFIERS = ("", "const", "volatile", "const volatile")
POINTER_QUALIFIERS = [f"{cv} {r}" for cv in NUMBER_QUALIFIERS for r in ("", "__restrict__")]
DECLARATORS = ("{}", "& {}", "&& {}", "{}[2]", "{}[1][2]", "(&{})[2]")
POSITIONS = ("local", "parameter", "field", "packed", "base", "argument", "computed", "statement")


@dataclass(frozen=True)
class Type:
    name: str
    values: tuple[str, str]
    shown: tuple[str, str]
    shape: str = ""  # it then points to `pointed`


def all_types() -> list[Type]:
    types = []
    for cv in NUMBER_QUALIFIERS:
        types.append(Type(f"{cv} int", ("1", "2"), ("1", "2")))
        types.append(Type(f"float {cv}", ("1.5F", "2.5F"), ("1.5000", "2.5000")))
        types.append(Type(f"{cv} point", ("point{1}", "point{2}"), ("{x=1}", "{x=2}")))
    for pointee in ("void", "const float", "volatile int"):
        for qualifiers in POINTER_QUALIFIERS:
            values = (f"({pointee}*)0x10", f"({pointee}*)0x20")
            types.append(Type(f"{pointee}* {qualifiers}", values, ("0x10", "0x20")))
    for cv, qualifiers in itertools.product(NUMBER_QUALIFIERS, POINTER_QUALIFIERS):
        name = f"{cv} int* {qualifiers}"
        types.append(Type(name, ("pointed", "pointed"), ("7", "8"), "debug_print::shape(2), "))
    return types


@dataclass(frozen=True)
class Case:
    type: Type
    declarator: str
    position: str
    by_alias: bool

    def is_valid(self) -> bool:
        if self.type.shape:
            return "[" not in self.declarator and self.position in (
                "local",
                "parameter",
                "statement",
            )
        if self.position == "parameter" and self.declarator.startswith("{}["):
            return False  # it would be a pointer
        is_held = self.position in ("field", "packed", "base")
        # A field that refers to a struct shows its address, and a volatile struct has no copy.
        if "point" in self.type.name and "&" in self.declarator and is_held:
            return False
        return not (self.position == "packed" and "&" in self.declarator)

    def expected(self, name: str) -> list[str]:
        first, second = self.type.shown
        rank = 1 if self.type.shape else self.declarator.count("[")
        if self.position in ("field", "packed", "base"):
            value = "[" * rank + f"{first}, {second}" + "]" * rank if rank else first
            return [f"{name} = {{tag=9, f={value}}}"]
        if rank == 0:
            return [f"{name} = {first}"]
        return [f"name={name},", "[" * rank + f"{first}, {second}" + ", ]" * rank]

    def code(self, n: int) -> str:
        rank = self.declarator.count("[")
        first, second = self.type.values
        value = "{" * rank + f"{first}, {second}" + "}" * rank if rank else first
        whole = f"{self.type.name} {self.declarator}"
        head = f"using alias{n} = {whole.format('')};\n" * self.by_alias
        declare = (f"alias{n} {{}}" if self.by_alias else whole).format
        body = "int pointed[2] = {7, 8}; " * bool(self.type.shape)
        if "&" in self.declarator:
            body += f"{self.type.name} referent{'[2]' * rank} = {value}; "
            value = "referent"
        if "&&" in self.declarator:
            value = "static_cast<decltype(referent)&&>(referent)"
        mark = f"[[{self.type.shape}debug_print::at(init)]]"
        v = shown = f"v{n}"
        if self.position == "local":
            body += f"{mark} {declare(v)} = {value};"
        elif self.position == "parameter":
            head += f"FUNCTION void take{n}({mark} {declare(v)}) {{}}\n"
            body += f"take{n}({value});"
        elif self.position in ("field", "packed", "base"):
            packed = "__attribute__((packed))" * (self.position == "packed")
            head += f"struct {packed} s{n} {{ unsigned char tag; {declare('f')}; }};\n"
            if self.position == "base":
                head += f"struct d{n} : s{n} {{}};\n"
                body += f"{mark} d{n} {v}{{{{9, {value}}}}};"
            else:
                body += f"{mark} s{n} {v}{{9, {value}}};"
        else:
            body += f"{declare(v)} = {value}; "
            shown = f"({v})" if self.position == "computed" else v
            if self.position == "statement":
                body += f"[[{self.type.shape}debug_print({v})]];"
            else:
                body += f"[[debug_print]] take({shown});"
        lines = [f"call take({shown})"] * ("take(" in body) + self.expected(shown)
        checks = "".join(f"// CHECK-NEXT{{LITERAL}}: {line}\n" for line in lines)
        return f"{checks}{head}FUNCTION void case{n}() {{ {body} }}"


def sample(seed: int, count: int) -> list[Case]:
    """Takes the positions and declarators in turn, so that a small sample has them all."""
    dice = random.Random(seed)
    groups = []
    for position, declarator in itertools.product(POSITIONS, DECLARATORS):
        cases = [Case(t, declarator, position, a) for t in all_types() for a in (False, True)]
        cases = [case for case in cases if case.is_valid()]
        groups.append(dice.sample(cases, len(cases)))
    dice.shuffle(groups)
    return [case for turn in itertools.zip_longest(*groups) for case in turn if case][:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    cases = sample(options.seed, options.count)
    print("""#ifdef __CUDACC__
#define FUNCTION __host__ __device__
#else
#define FUNCTION
#endif
struct point { int x; };
template <class T> FUNCTION void take(T&&) {}
// CHECK: start""")
    for n, case in enumerate(cases):
        print(case.code(n))
    calls = " ".join(f"case{n}();" for n in range(len(cases)))
    print(f"""FUNCTION void run_all() {{ [[debug_print("start")]]; {calls} }}
#ifdef __CUDACC__
__global__ void kernel() {{ run_all(); }}
#endif
int main(int argc, char**) {{
#ifdef __CUDACC__
  if (argc > 1) {{
    kernel<<<1, 1>>>();
    return cudaDeviceSynchronize();
  }}
#endif
  run_all();
}}""")


if __name__ == "__main__":
    main()

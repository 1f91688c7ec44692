"""Run the user's own code: a function, or a fragment."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cyclelab import backends
from cyclelab.analysis.agreement import disagreement
from cyclelab.analysis.purposes import Purpose
from cyclelab.api.arguments import parse_arguments
from cyclelab.api.expectations import check_expectation
from cyclelab.api.options import Options
from cyclelab.api.programs import file_of, is_function, program_of, reference_options
from cyclelab.api.results import Run
from cyclelab.backends import checks, fragment
from cyclelab.backends.calls import calls_of
from cyclelab.cores import Core
from cyclelab.elf import Program
from cyclelab.errors import Finding, InputError
from cyclelab.files import display_path
from cyclelab.isa.conventions import unsupplied_argument
from cyclelab.records import Call, Instruction


def run_fragments(targets: Sequence[str], core: Core, options: Options) -> list[Run]:
    """Loops are all repeated equally often, so that their totals compare."""
    built = [_build_fragment(target, core, options) for target in targets]
    iterations = None
    if options.get("loop"):
        iterations = fragment.loop_iterations([len(body) for _, _, body in built], core)
    seed, runs = options.get("seed", 0), []
    for name, program, body in built:
        outcome = fragment.execute(program, body, core, iterations or 1)
        remarks = () if iterations else _not_called(name, program, body)
        runs.append(
            Run(
                name, core, seed, program, Call(""), outcome, iterations=iterations, remarks=remarks
            )
        )
    return runs


def _not_called(name: str, program: Program, body: list[Instruction]) -> tuple[str, ...]:
    """A remark for whoever forgot the :SYMBOL."""
    addresses = {each.address for each in body}
    return tuple(
        f"Each instruction ran once, in order; to call a function, give {name}:{each.name}."
        for each in program.functions
        if each.address in addresses
    )[:1]


def _build_fragment(
    target: str, core: Core, options: Options
) -> tuple[str, Program, list[Instruction]]:
    """Its name in reports, its program and the instructions to time."""
    if target != "-" and Path(target).suffix not in (".s", ".S"):
        raise InputError(f"name the function to run, as in {target.rstrip(':')}:SYMBOL")
    program, path = program_of(target, core, options), file_of(target)
    name = display_path(path) if target == "-" else target
    return name, program, fragment.body_of(program, path, options.get("region"), core)


def run_function(target: str, core: Core, options: Options, purpose: Purpose) -> Run:
    run = _call(target, core, options, purpose)
    checked = [check_expectation(text, run) for text in options.get("expect", ())]
    if name := options.get("reference"):
        if not is_function(name):
            raise InputError(f"--reference takes FILE:SYMBOL, not {name}")
        reference = _call(name, core, reference_options(run.program, core, options), Purpose.CHECK)
        if difference := disagreement(run, reference):
            raise difference
        checked.append(name)
    run = replace(run, checked_against=tuple(checked))
    if symbol := options.get("measure"):
        outcome = calls_of(symbol, _entry(run.program, symbol), run.outcome, run.program.name)
        run = replace(run, outcome=outcome, measured=symbol)
    return run


def _entry(program: Program, symbol: str) -> int:
    return checks.entry_address(program, symbol) & ~1


def _call(target: str, core: Core, options: Options, purpose: Purpose) -> Run:
    symbol, program = target.rpartition(":")[2], program_of(target, core, options)
    texts, seed = options.get("args", ()), options.get("seed", 0)
    call = Call(
        symbol,
        parse_arguments(texts, program, seed),
        clobbers=frozenset(options.get("clobbers", ())),
    )
    limit, inner = options.get("limit") or backends.DEFAULT_LIMIT, options.get("measure")
    measured = _entry(program, inner) if inner else None
    try:
        outcome = backends.execute(program, call, core, limit, measured, purpose.listeners(core))
    except Finding as finding:
        # A function that is short of an argument usually crashes, through no fault of its own.
        if finding.trace and (missing := unsupplied_argument(finding.trace, call)):
            raise InputError(_needs_argument(*missing, call), missing[0].source) from None
        raise
    missing = unsupplied_argument(outcome.opening, call) if outcome.opening else None
    remarks = [f"{missing[0].source}: {_needs_argument(*missing, call)}."] if missing else []
    if outcome.opening and (overrun := checks.first_overread(outcome.opening, outcome.places)):
        remarks.append(f"{overrun}.")
    return Run(target, core, seed, program, call, outcome, remarks=tuple(remarks))


def _needs_argument(reader: Instruction, register: str, call: Call) -> str:
    given = f"only {len(call.arguments)} --arg" if call.arguments else "no --arg"
    return f"`{reader.text}` reads the argument in {register}, but {call.symbol} was given {given}"

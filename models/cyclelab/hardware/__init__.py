"""Co-simulation: AVR firmware and an RTL accelerator in one SystemC simulation.

    rtl -> verilator -> the platform's program -+
    workloads -> firmware and operands ---------+-> platform -> Variant -> text, JSON, plot
    rtl -> yosys -> cells ----------------------+

`request` checks what is asked for, `study` goes through the variants, and `bench` runs each.
`scoreboard` runs an instruction stream on the issue core.
"""

from cyclelab.hardware.result import Cosimulation
from cyclelab.hardware.study import cosim

__all__ = ["Cosimulation", "cosim"]

"""Compiles the cores of cores.toml and the scheduler with XLS, for `cargo xtask verilog`."""

import argparse
import re
import tomllib
from pathlib import Path
from string import Template

import xls
from xls.raw import c_api

SOURCES = Path(__file__).parent
STANDARD_LIBRARY = Path(xls.__file__).parent / "_blob" / "dslx_stdlib"

HEADER = "// @generated from the DSLX in hls/ by `cargo xtask verilog`. Do not edit.\n"

# A priority encoder never reads its last input.
UNUSED_BITS = "/* verilator lint_off UNUSEDSIGNAL */\n{}/* verilator lint_on UNUSEDSIGNAL */\n"

SEVERAL_MODULES = "/* verilator lint_off DECLFILENAME */\n{}"

# XLS compiles a parametric proc only where another proc spawns it.
TOP = """
{imports}

proc Top {{
    config(commands: chan<{takes}> in, responses: chan<{gives}> out) {{
        spawn {proc}(commands, responses);
    }}
    init {{ }}
    next(state: ()) {{ }}
}}
"""

ROUND = """
import block;
import block_cipher;

fn round(turn: block::Turn) -> block::Block {{ block_cipher::turn<{cipher}>(turn) }}
"""

# With one stage, the only registers are the proc's state and the response.
SCHEDULING = 'pipeline_stages: 1 delay_model: "unit" multi_proc: true'

# XLS balances the stages. Its delay models for ASICs give cuts that take more LUTs.
ROUND_SCHEDULING = 'pipeline_stages: 4 delay_model: "unit"'

# The name of each block cipher in the DSLX, and the width and address bits of a unit's round keys.
BLOCK_CIPHERS = {"aes-block": ("AES", 128, 6), "sm4": ("SM4", 32, 7)}

# A core keeps its command in its own state, so it needs no register on its input. Resetting the
# data path clears the last response.
CODEGEN = """
generator: GENERATOR_KIND_PIPELINE
register_merge_strategy: STRATEGY_DONT_MERGE
module_name: "{top}"
use_system_verilog: false
add_invariant_assertions: false
reset: "rst"
reset_data_path: true
flop_inputs: false
flop_outputs: {flop_outputs}
flop_outputs_kind: IO_KIND_FLOP
streaming_channel_data_suffix: "_data"
streaming_channel_valid_suffix: "_valid"
streaming_channel_ready_suffix: "_ready"
"""


def convert(dslx: str) -> str:
    ir: str = c_api.xls_convert_dslx_to_ir(
        dslx, "top.x", "top", str(STANDARD_LIBRARY), [str(SOURCES)]
    )
    return ir


def generate(ir: str, entry: str, top: str, scheduling: str, flop_outputs: bool) -> str:
    package = c_api.xls_parse_ir_package(c_api.xls_optimize_ir(ir, entry))
    options = CODEGEN.format(top=top, flop_outputs=str(flop_outputs).lower())
    result = c_api.xls_schedule_and_codegen_package(package, scheduling, options)
    verilog = c_api.xls_schedule_and_codegen_result_get_verilog_text(result)
    # XLS puts the name of the parent's DSLX module before that of each port.
    return re.sub(r"\btop__", "", verilog)


def compile_proc(top: str, proc: str, takes: str, gives: str, flop_outputs: bool = True) -> str:
    """Gives the module `top`: one `proc`, with the types of its commands and responses."""
    modules = dict.fromkeys(re.findall(r"(\w+)::", takes + " " + proc))
    imports = "\n".join(f"import {name};" for name in modules)
    ir = convert(TOP.format(imports=imports, takes=takes, gives=gives, proc=proc))
    # Compiling the spawned proc, not its empty parent, gives a single module.
    (spawned,) = re.findall(rf"^proc (__{proc.partition('::')[0]}__\w+)", ir, re.MULTILINE)
    return generate(ir, spawned, top, SCHEDULING, flop_outputs)


def compile_block_core(top: str, cipher: str, units: int) -> str:
    """Gives the module `top`, after those of its frame and its round pipeline."""
    name, round_key_bits, key_address_bits = BLOCK_CIPHERS[cipher]
    constant, size = f"{{block_cipher::{name}}}", f"u32:{units}"
    frame = compile_proc(
        f"{top}_frame",
        f"block_core::Frame<{constant}, {size}>",
        f"block_core::Inputs<{size}>",
        f"block_core::Outputs<{size}>",
        flop_outputs=False,
    )
    round_ir = convert(ROUND.format(cipher=constant))
    rounds = generate(round_ir, "__top__round", f"{top}_round", ROUND_SCHEDULING, flop_outputs=True)
    wiring = Template((SOURCES / "block_wiring.v").read_text()).substitute(
        top=top, units=units, round_key_bits=round_key_bits, key_address_bits=key_address_bits
    )
    return SEVERAL_MODULES.format(UNUSED_BITS.format(frame + rounds + wiring))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the Verilog")
    folder: Path = parser.parse_args().folder
    for core in tomllib.loads((SOURCES / "cores.toml").read_text())["core"]:
        top = core["top"]
        if "units" in core:
            verilog = compile_block_core(top, core["cipher"], core["units"])
        else:
            verilog = compile_proc(top, core["proc"], "stream::Command", "stream::Response")
        (folder / f"{top}.v").write_text(HEADER + verilog)
    scheduler = compile_proc(
        "flexmesh_policies", "scheduler::Scheduler", "scheduler::Command", "scheduler::Response"
    )
    (folder / "flexmesh_policies.v").write_text(UNUSED_BITS.format(HEADER + scheduler))


if __name__ == "__main__":
    main()

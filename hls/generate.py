"""Compiles the cores of cores.toml and the scheduler with XLS, for `cargo xtask verilog`."""

import argparse
import re
import tomllib
from pathlib import Path

import xls
from xls.raw import c_api

SOURCES = Path(__file__).parent
STANDARD_LIBRARY = Path(xls.__file__).parent / "_blob" / "dslx_stdlib"

HEADER = "// @generated from the DSLX in hls/ by `cargo xtask verilog`. Do not edit.\n"

# A priority encoder never reads its last input.
UNUSED_BITS = "/* verilator lint_off UNUSEDSIGNAL */\n{}/* verilator lint_on UNUSEDSIGNAL */\n"

# XLS compiles a parametric proc only where another proc spawns it.
TOP = """
{imports}

proc Top {{
    config(commands: chan<{types}::Command> in, responses: chan<{types}::Response> out) {{
        spawn {proc}(commands, responses);
    }}
    init {{ }}
    next(state: ()) {{ }}
}}
"""

# With one stage, the only registers are the proc's state and the response.
SCHEDULING = 'pipeline_stages: 1 delay_model: "unit" multi_proc: true'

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
flop_outputs: true
flop_outputs_kind: IO_KIND_FLOP
streaming_channel_data_suffix: "_data"
streaming_channel_valid_suffix: "_valid"
streaming_channel_ready_suffix: "_ready"
"""


def compile_proc(top: str, proc: str, types: str) -> str:
    """Gives the module `top`: one `proc`, whose commands and responses `types` defines."""
    module = proc.partition("::")[0]
    imports = "\n".join(f"import {name};" for name in dict.fromkeys([types, module]))
    dslx = TOP.format(imports=imports, types=types, proc=proc)
    ir = c_api.xls_convert_dslx_to_ir(dslx, "top.x", "top", str(STANDARD_LIBRARY), [str(SOURCES)])
    # Compiling the spawned proc, not its empty parent, gives a single module.
    (spawned,) = re.findall(rf"^proc (__{module}__\w+)", ir, re.MULTILINE)
    package = c_api.xls_parse_ir_package(c_api.xls_optimize_ir(ir, spawned))
    result = c_api.xls_schedule_and_codegen_package(package, SCHEDULING, CODEGEN.format(top=top))
    verilog = c_api.xls_schedule_and_codegen_result_get_verilog_text(result)
    # XLS puts the name of the parent's DSLX module before that of each port.
    return HEADER + re.sub(r"\btop__", "", verilog)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the Verilog")
    folder: Path = parser.parse_args().folder
    for core in tomllib.loads((SOURCES / "cores.toml").read_text())["core"]:
        (folder / f"{core['top']}.v").write_text(compile_proc(core["top"], core["proc"], "stream"))
    scheduler = compile_proc("flexmesh_policies", "scheduler::Scheduler", "scheduler")
    (folder / "flexmesh_policies.v").write_text(UNUSED_BITS.format(scheduler))


if __name__ == "__main__":
    main()

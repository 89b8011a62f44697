// What the shims of the cores and the shell share.
#pragma once

#include <cstdint>

#include "verilated.h"

// A core's ports. ffi/core.rs has the same layout.
struct Pins {
    uint32_t command[9];
    uint32_t response[9];
    bool reset;
    bool command_valid;
    bool command_ready;
    bool response_valid;
    bool response_ready;
};

// A Verilated module with a context of its own.
template <class Top>
struct Simulation {
    // A context starts a thread for each CPU unless it is told otherwise.
    struct Context : VerilatedContext {
        Context() { threads(1); }
    } context;
    Top top{&context};

    // Verilator finds the context to unregister from through a thread-local.
    ~Simulation() { Verilated::threadContextp(&context); }
};

// A C interface to the Verilated scheduler on its own. scheduler.rs is its other half.

#include "model.h"
#include "scheduler/Vscheduler.h"

struct SchedulerPins {
    uint32_t now, written_offset, written_value, arrived_size, bin_count;
    uint16_t wants;
    uint8_t arrived_ticket, counted_bin, decided_ticket, decided_slot;
    bool reset, written, arrives, decides;
};

using Scheduler = Simulation<Vscheduler>;

extern "C" {

Scheduler* flexmesh_scheduler_new() noexcept { return new Scheduler; }

void flexmesh_scheduler_delete(Scheduler* scheduler) noexcept { delete scheduler; }

void flexmesh_scheduler_cycle(Scheduler* scheduler, SchedulerPins* pins) noexcept {
    Vscheduler& top = scheduler->top;
    top.rst = pins->reset;
    top.now = pins->now;
    top.written = pins->written;
    top.written_offset = pins->written_offset & 0xfff;
    top.written_value = pins->written_value;
    top.arrives = pins->arrives;
    top.arrived_ticket = pins->arrived_ticket;
    top.arrived_size = pins->arrived_size & 0x7ffff;
    top.wants = pins->wants;
    top.counted_bin = pins->counted_bin & 0x1f;
    top.clk = 0;
    top.eval();
    top.clk = 1;
    top.eval();
    pins->decides = top.decides;
    pins->decided_ticket = top.decided_ticket;
    pins->decided_slot = top.decided_slot;
    pins->bin_count = top.bin_count;
}
}

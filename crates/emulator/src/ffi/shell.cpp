// One C interface to the Verilated shells. shell.rs is its other half, with the same layouts.

#include <cstring>

#include "model.h"
#include "shells.h"

struct Address {
    uint64_t address;
    uint8_t length, id;
    bool valid;
};

struct Bridge {
    Address read, write;
    uint8_t write_data[32];
    uint32_t register_data;
    bool write_last, write_valid, register_write_ready, register_read_ready, register_data_valid;
    bool interrupt;

    uint8_t read_data[32];
    uint32_t register_value;
    uint16_t register_offset;
    bool register_write_valid, register_read_valid, read_ready, read_data_valid;
    uint8_t read_id;
    bool read_error, write_ready, write_data_ready, response_valid, response_error, interrupt_ack;
};

struct ShellPins {
    uint64_t cycles;
    Bridge bridge;
    Pins slots[16];
    uint16_t identities[16];
    uint16_t clock_mhz;
    bool reset, active;
};

struct Shell {
    virtual ~Shell() = default;
    virtual void cycle(ShellPins& pins) = 0;
};

namespace {

constexpr uint8_t SLAVE_ERROR = 2;

template <class Top>
class ShellOf final : public Shell, Simulation<Top> {
    using Simulation<Top>::top;

    void apply(const Bridge& in) {
        top.s_axil_awaddr = top.s_axil_araddr = in.register_offset;
        top.s_axil_wdata = in.register_value;
        top.s_axil_awvalid = top.s_axil_wvalid = in.register_write_valid;
        top.s_axil_arvalid = in.register_read_valid;
        top.s_axil_bready = top.s_axil_rready = 1;
        top.m_axi_arready = in.read_ready;
        top.m_axi_rid = in.read_id;
        std::memcpy(top.m_axi_rdata.data(), in.read_data, sizeof in.read_data);
        top.m_axi_rresp = in.read_error ? SLAVE_ERROR : 0;
        top.m_axi_rvalid = in.read_data_valid;
        top.m_axi_awready = in.write_ready;
        top.m_axi_wready = in.write_data_ready;
        top.m_axi_bresp = in.response_error ? SLAVE_ERROR : 0;
        top.m_axi_bvalid = in.response_valid;
        top.irq_ack = in.interrupt_ack;
    }

    void sample(Bridge& out) {
        out.read = {top.m_axi_araddr, top.m_axi_arlen, top.m_axi_arid, top.m_axi_arvalid != 0};
        out.write = {top.m_axi_awaddr, top.m_axi_awlen, 0, top.m_axi_awvalid != 0};
        std::memcpy(out.write_data, top.m_axi_wdata.data(), sizeof out.write_data);
        out.write_last = top.m_axi_wlast;
        out.write_valid = top.m_axi_wvalid;
        out.register_write_ready = top.s_axil_awready && top.s_axil_wready;
        out.register_read_ready = top.s_axil_arready;
        out.register_data = top.s_axil_rdata;
        out.register_data_valid = top.s_axil_rvalid;
        out.interrupt = top.irq;
    }

  public:
    static constexpr size_t WORDS = sizeof Pins::command / sizeof(uint32_t);
    static constexpr size_t SLOTS = sizeof top.commands_data / sizeof Pins::command;

    void cycle(ShellPins& pins) override {
        top.rst = pins.reset;
        top.cycles = pins.cycles;
        top.clock_mhz = pins.clock_mhz;
        apply(pins.bridge);
        std::memcpy(&top.slot_identity, pins.identities, SLOTS * sizeof(uint16_t));
        top.commands_ready = top.responses_valid = 0;
        for (size_t i = 0; i < SLOTS; i++) {
            const Pins& slot = pins.slots[i];
            top.commands_ready |= slot.command_ready << i;
            top.responses_valid |= slot.response_valid << i;
            std::memcpy(&top.responses_data[i * WORDS], slot.response, sizeof slot.response);
        }
        top.clk = 0;
        top.eval();
        top.clk = 1;
        top.eval();

        pins.active = top.active;
        sample(pins.bridge);
        for (size_t i = 0; i < SLOTS; i++) {
            Pins& slot = pins.slots[i];
            slot.command_valid = top.commands_valid >> i & 1;
            slot.response_ready = top.responses_ready >> i & 1;
            std::memcpy(slot.command, &top.commands_data[i * WORDS], sizeof slot.command);
        }
    }
};

}  // namespace

extern "C" {

Shell* flexmesh_shell_new(size_t slots, size_t pins_size) noexcept {
    if (pins_size != sizeof(ShellPins)) return nullptr;
#define NEW_IF_ENOUGH(name) \
    if (slots <= ShellOf<V##name>::SLOTS) return new ShellOf<V##name>;
    FOR_EACH_SHELL(NEW_IF_ENOUGH)
    return nullptr;
}

void flexmesh_shell_delete(Shell* shell) noexcept { delete shell; }

void flexmesh_shell_cycle(Shell* shell, ShellPins* pins) noexcept { shell->cycle(*pins); }
}

// One C interface to all the Verilated cores. core.rs is its other half.

#include <cstdint>
#include <cstring>
#include <string_view>

#include "cores.h"
#include "model.h"
#include "verilated_save.h"

using Sink = void (*)(void* target, const uint8_t* bytes, size_t length);

struct Model {
    virtual ~Model() = default;
    virtual void cycle(Pins& pins) = 0;
    virtual void save(VerilatedSerialize& serializer) = 0;
};

namespace {

template <class Top>
class ModelOf final : public Model, Simulation<Top> {
    using Simulation<Top>::top;

    static_assert(sizeof top.commands_data == sizeof Pins::command);
    static_assert(sizeof top.responses_data == sizeof Pins::response);

  public:
    void cycle(Pins& pins) override {
        top.clk = 0;
        top.rst = pins.reset;
        top.commands_valid = pins.command_valid;
        top.responses_ready = pins.response_ready;
        std::memcpy(top.commands_data.data(), pins.command, sizeof pins.command);
        top.eval();
        pins.command_ready = top.commands_ready;
        pins.response_valid = top.responses_valid;
        std::memcpy(pins.response, top.responses_data.data(), sizeof pins.response);
        top.clk = 1;
        top.eval();
    }

    void save(VerilatedSerialize& serializer) override { serializer << top; }
};

class SinkSerializer final : public VerilatedSerialize {
    Sink sink;
    void* target;

  public:
    SinkSerializer(Sink sink, void* target) : sink{sink}, target{target} {}

    void flush() override {
        sink(target, m_bufp, m_cp - m_bufp);
        m_cp = m_bufp;
    }
};

}  // namespace

extern "C" {

Model* flexmesh_model_new(const char* name, size_t length) noexcept {
#define NEW_IF_NAMED(top) \
    if (std::string_view{name, length} == #top) return new ModelOf<V##top>;
    FOR_EACH_CORE(NEW_IF_NAMED)
    return nullptr;
}

void flexmesh_model_delete(Model* model) noexcept { delete model; }

void flexmesh_model_cycle(Model* model, Pins* pins) noexcept { model->cycle(*pins); }

void flexmesh_model_save(Model* model, Sink sink, void* target) noexcept {
    SinkSerializer serializer{sink, target};
    model->save(serializer);
    serializer.flush();
}
}

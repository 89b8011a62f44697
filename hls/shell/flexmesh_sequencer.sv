// Feeds a core that has one context with its slot's requests, one after another.
module flexmesh_sequencer
  import flexmesh_steps::*;
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    input logic has_core,
    input key_change_t key_change,

    output logic is_idle,
    input logic starts,
    input ticket_t ticket,
    input beats_t first_place,
    input work_t new_work,

    output logic has_fetch,
    output fetch_t fetch,
    input logic fetches
);
  step_t step, next;
  logic is_working;

  // The key that the core will hold once it has taken all commands so far.
  logic has_key;
  key_t key;
  // Keys pass through the slot's FIFO, so a wipe fills all of it with DESTROY_KEY.
  logic [6:0] destroys_due;

  assign has_fetch = is_working || destroys_due != '0;
  assign is_idle = !has_fetch;

  always_comb begin
    next = step;
    fetch = destroying('0);
    if (is_working) begin
      next = next_step(step);
      fetch = fetch_for(step, next.op, '0);
    end
  end

  always_ff @(posedge clk) begin
    if (fetches && !is_working) begin
      destroys_due <= destroys_due - 1'b1;
      has_key <= 1'b0;
    end
    if (fetches && is_working) begin
      step <= next;
      if (step.op == OP_LOAD_KEY) {has_key, key} <= {1'b1, step.work.key};
      if (step.op == OP_FINISH) is_working <= 1'b0;
    end
    if (starts) begin
      is_working <= 1'b1;
      step <= first_step(
          new_work, ticket, first_place, has_key && key == new_work.key && destroys_due == '0
      );
    end
    if (key_change.flushes) destroys_due <= 7'(SLOT_BEATS);
    if (rst || !has_core || (key_change.valid && key_change.key == key)) has_key <= 1'b0;
    if (rst) {is_working, destroys_due} <= '0;
  end
endmodule

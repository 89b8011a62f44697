// One interrupt each time that the host arms it. The host says how many completions it has seen, so
// none that came meanwhile is missed.
module flexmesh_interrupts
  import flexmesh_interface::*;
(
    input logic clk,
    input logic rst,
    input logic written,
    input logic [11:0] written_offset,
    input logic [15:0] written_count,
    input logic [15:0] completions_written,
    output logic irq,
    input logic irq_ack,
    output logic interrupts_active
);
  logic [15:0] seen, unseen, count, delay, waited;
  logic is_armed, is_due, fires;

  // The host may see a completion before its write has been answered.
  assign unseen = completions_written - seen;
  assign is_due = is_armed && unseen != '0 && unseen <= 16'h8000;
  assign fires = is_due && !irq && (unseen >= count || waited >= delay);
  assign interrupts_active = is_due || irq;

  always_ff @(posedge clk) begin
    irq <= fires || (irq && !irq_ack);
    waited <= is_due ? waited + 1'b1 : '0;
    if (fires) is_armed <= 1'b0;
    if (written) begin
      case (32'(written_offset))
        REGISTER_INTERRUPT_ARM: {is_armed, seen} <= {1'b1, written_count};
        REGISTER_INTERRUPT_COUNT: count <= written_count;
        REGISTER_INTERRUPT_DELAY: delay <= written_count;
        default: ;
      endcase
    end
    if (rst) {irq, is_armed, seen, count, delay} <= '0;
  end
endmodule

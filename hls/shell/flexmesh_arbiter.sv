// Chooses in turn among the slots, or among a core's contexts.
module flexmesh_arbiter #(
    parameter int SLOTS = 2
) (
    input logic clk,
    input logic rst,
    input logic [SLOTS-1:0] wants,
    input logic has_room,
    output logic grants,
    output flexmesh_types::slot_t chosen
);
  logic [SLOTS-1:0] after_last, rivals;

  always_comb begin
    rivals = (wants & after_last) != '0 ? wants & after_last : wants;
    chosen = '0;
    // The test only spares the simulation the loop.
    if (wants != '0)
      for (int slot = SLOTS - 1; slot >= 0; slot--) if (rivals[slot]) chosen = 4'(slot);
  end
  assign grants = has_room && wants != '0;

  always_ff @(posedge clk) begin
    if (grants) after_last <= ~SLOTS'(1) << chosen;
    if (rst) after_last <= '0;
  end
endmodule

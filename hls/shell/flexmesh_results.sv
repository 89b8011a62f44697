// The results of a core that has one context, on their way to the writer in their order.
module flexmesh_results
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,

    output logic has_output_room,
    input logic starts,
    input logic [31:0] number,
    input span_t span,

    output logic has_room,
    input logic gets_result,
    // Above the data, whether the core has refused the request.
    input logic [256:0] new_result,

    output logic wants_burst,
    output burst_t next_burst,
    input logic claims_burst,
    output logic [256:0] result,
    input logic takes_result
);
  localparam int OUTPUTS = 16;

  logic [6:0] result_count;
  flexmesh_fifo #(257, SLOT_BEATS) results (
      .clk, .rst, .push(gets_result), .tail(new_result), .pop(takes_result), .head(result),
      .count(result_count)
  );
  assign has_room = result_count < 7'(SLOT_BEATS);

  // Where the results of the started requests go.
  logic [4:0] output_count;
  logic [31:0] output_number;
  span_t output_span;
  flexmesh_fifo #(32 + $bits(span_t), OUTPUTS) outputs (
      .clk, .rst, .push(starts), .tail({number, span}),
      .pop(claims_burst && next_burst.ends_request), .head({output_number, output_span}),
      .count(output_count)
  );
  assign has_output_room = output_count < 5'(OUTPUTS);

  // A burst ends at a multiple of 512 bytes, and starts only once all its data is here.
  beats_t claimed, unclaimed;
  logic [6:0] at_hand;
  logic [4:0] to_boundary;
  always_comb begin
    unclaimed = output_span.beats - claimed;
    next_burst.number = output_number;
    next_burst.core_context = '0;
    next_burst.offset = output_span.offset + offset_t'(claimed);
    to_boundary = 5'd16 - 5'(next_burst.offset[3:0]);
    next_burst.ends_request = unclaimed <= 14'(to_boundary);
    next_burst.beats = next_burst.ends_request ? unclaimed[4:0] : to_boundary;
  end
  assign wants_burst = output_count != '0 && at_hand >= 7'(next_burst.beats);

  always_ff @(posedge clk) begin
    at_hand <= at_hand + 7'(gets_result) - (claims_burst ? 7'(next_burst.beats) : '0);
    if (claims_burst) claimed <= next_burst.ends_request ? '0 : claimed + 14'(next_burst.beats);
    if (rst) {at_hand, claimed} <= '0;
  end
endmodule

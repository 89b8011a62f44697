// Sorts a block core's mingled results by context, so that they go to the writer in whole bursts.
module flexmesh_gatherer
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,

    input logic starts,
    input context_t new_context,
    input logic [31:0] number,
    input offset_t first_offset,

    output logic has_room,
    input logic gets_result,
    input context_t response_context,
    input logic [3:0] response_kind,
    input data_t response_data,

    output logic wants_burst,
    output burst_t next_burst,
    input logic claims_burst,
    // Above the data, whether the core has refused the request.
    output logic [256:0] result,
    input logic takes_result,

    // The writer has taken a request's last result.
    output logic ends,
    output context_t ended_context
);
  // A context has room for two bursts: so at most one may wait while a result is taken.
  localparam int BURSTS = 2;

  // A burst that is still growing.
  typedef struct packed {
    offset_t offset;
    logic [3:0] beats;
  } growing_t;

  logic [31:0] numbers[CONTEXTS];
  growing_t bursts[CONTEXTS];
  // By context, and by the low bits of a result's offset in the window.
  logic [256:0] results[CONTEXTS*BURSTS*16];

  burst_t grown;
  growing_t growing;
  offset_t offset;
  logic is_whole;
  always_comb begin
    {growing, grown, offset, is_whole} = '0;
    if (gets_result) begin
      growing = bursts[response_context];
      offset = growing.offset;
      offset[3:0] = growing.offset[3:0] + growing.beats;
      grown.number = numbers[response_context];
      grown.core_context = response_context;
      grown.ends_request = response_kind != KIND_MESSAGE;
      grown.offset = growing.offset;
      grown.beats = 5'(growing.beats) + 1'b1;
      // A burst ends at a multiple of 512 bytes.
      is_whole = grown.ends_request || offset[3:0] == '1;
    end
  end

  logic [1:0] count;
  logic [4:0] untaken;
  logic [8:0] next_out;
  logic takes_last;
  flexmesh_fifo #($bits(burst_t), BURSTS) whole (
      .clk, .rst, .push(is_whole), .tail(grown), .pop(takes_last), .head(next_burst), .count
  );
  // A start needs the write port of `bursts`.
  assign has_room = count < 2'(BURSTS) && !starts;
  assign wants_burst = count != '0 && untaken == '0;
  assign takes_last = takes_result && untaken == 5'd1;
  assign result = results[next_out];

  always_ff @(posedge clk) begin
    if (rst) begin
      {untaken, ends} <= '0;
    end else begin
      if (starts) numbers[new_context] <= number;
      if (starts || gets_result)
        bursts[starts ? new_context : response_context] <=
            starts ? {first_offset, 4'b0} :
            is_whole ? {offset + 1'b1, 4'b0} : {growing.offset, grown.beats[3:0]};
      if (gets_result)
        results[{response_context, offset[4:0]}] <= {response_kind == KIND_FAIL, response_data};

      untaken <= claims_burst ? next_burst.beats : untaken - 5'(takes_result);
      next_out <= claims_burst ? {next_burst.core_context, next_burst.offset[4:0]}
                               : next_out + 9'(takes_result);
      ends <= takes_last && next_burst.ends_request;
      ended_context <= next_burst.core_context;
    end
  end
endmodule
